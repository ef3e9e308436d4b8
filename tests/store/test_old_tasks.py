"""Format 2's `status`, `waiting_on` and `is_relayed` arrive as one state."""

import contextlib

from swarm.config.load import load_config
from swarm.store.database import engine_for
from swarm.store.migrations.changes import Changes
from swarm.store.tables.handoffs import PUBLIC, Handoff
from swarm.store.tables.runs import Run
from tests.store.formats import swarm_from_dump
from tests.store.formats.history import NODES
from tests.support.deploys import SCRIPT


def test_a_task_in_each_state_arrives_whole(request, database):
    swarm = swarm_from_dump(request, 2, NODES, {"deploy/ship.sh": SCRIPT})
    engine, ids = engine_for(load_config(swarm.path)), {}
    with contextlib.closing(engine), engine.transaction(write=True) as now:
        store = Changes(engine, now)
        like = next(store.rows("handoff", "id = 1"))
        del like["id"]
        for state, (status, waiting_on) in PUBLIC.items():
            old = {"status": status, "waiting_on": waiting_on, "is_relayed": "relayed" in state}
            if state not in ("new", "asked", "base"):  # format 2 stored none of them
                ids[state] = store.insert("handoff", **like | old)
        store.update("handoff", ids["pull_request"], work={"base": "main", "report": 2})
        store.update("handoff", ids["stranded"], card={"broken_prerequisites": [1]})
        store.update("handoff", ids["time"], card={"at": "2001-09-09T01:46:40Z", "scope": "docs"})
        store.update(
            "handoff", ids["review"], card={"result_version": 2, "review_task": ids["open"]}
        )
        store.update("handoff", ids["open"], card={"review_of": ids["review"]})
        row = {"created_at": now, "due_at": 1e12, "failures": 0}
        store.insert("outbox", kind="merge", payload={"task": ids["merge"], "report": 3}, **row)
        why = "operator paused it"
        store.update("run", 1, status="failed", stop_requested=why, reason=f"stopped: {why}")
    with swarm.store.read() as tx:
        tasks = {state: tx.need(Handoff, each) for state, each in ids.items()}
        run = tx.need(Run, 1)
    assert [task.state for task in tasks.values()] == list(ids)
    assert (tasks["pull_request"].work, tasks["pull_request"].report) == ({"base": "main"}, 2)
    assert tasks["merge"].report == 3
    assert (tasks["time"].opens_at, tasks["time"].card) == (1e9, {"scope": "docs"})
    shown = swarm.handoff(ids["open"])
    assert (shown["review_of"], shown["under_review"]["result_version"]) == (ids["review"], 2)
    assert (run.status, run.reason) == ("stopped", why)
