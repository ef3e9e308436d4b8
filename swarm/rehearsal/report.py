"""Reads what a rehearsal did out of its scratch store, before that is thrown away."""

import json
from typing import cast

from swarm.backends.transcript import transcript
from swarm.base.limits import MIB
from swarm.base.spending import sum_of_known
from swarm.base.text import excerpt, plain_text
from swarm.core.approvals import IS_REQUEST, approval_json
from swarm.core.keys import key_json
from swarm.core.runs import RunRecord, run_json
from swarm.core.spending import starts_of
from swarm.rehearsal.diffs import LONGEST_DIFF, worktree_diffs
from swarm.rehearsal.records import Rehearsal, RehearsedRun
from swarm.rehearsal.runs import Play
from swarm.repo.pull_requests.rehearsed import withheld_pulls
from swarm.store.tables.approvals import Approval
from swarm.store.tables.keys import ContextKey
from swarm.store.tables.runs import Run
from swarm.system.logs import run_log_path
from swarm.tasks.records import handoff_json

LONGEST_LOG = MIB  # in characters


def report_of(play: Play) -> Rehearsal:
    swarm = play.swarm
    with swarm.store.read() as tx:
        runs = [tx.need(Run, each) for each in play.run_ids]
        shown = [run_json(tx, run) for run in runs]
        starts = [start for run in runs for start in starts_of(tx, run)]
        touched = play.following.touched(tx)
        is_new = IS_REQUEST & (Approval.id > play.last_approval)
        asked = Approval.select().where(is_new).order_by(Approval.id)
        requests = [approval_json(tx, each) for each in tx.all(asked)]
        written = ContextKey.select().where(ContextKey.updated_at >= play.began_at)
        context = [key_json(tx, key) for key in tx.all(written.order_by(ContextKey.id))]
        pulls = withheld_pulls(tx)
    worked_on = [(run.node, run.task_id) for run in runs if run.executed]
    worked_on += [(pull["node"], pull["task"]) for pull in pulls]
    diffs = [*play.in_place.diffs(), *worktree_diffs(swarm, play.last_commit, worked_on)]
    records = [_with_log(play, run) for run in shown]
    traffic = [run.network for run in runs if run.network]
    report: Rehearsal = {
        "runs": records,
        "diff": excerpt(swarm.redact("\n".join(filter(None, diffs))), LONGEST_DIFF),
        "pull_requests": pulls,
        "handoffs": [handoff_json(each) for each in touched],
        "requests": requests,
        "context": context,
        "network": {
            "reached": sorted({host for each in traffic for host in each["reached"]}),
            "refused": sorted({host for each in traffic for host in each["refused"]}),
        },
        "notes": play.notes,
        "tokens": sum(start.tokens or 0 for start in starts),
        "cost_usd": sum_of_known(*(start.cost_usd for start in starts)) if starts else 0.0,
        "estimated_usd": sum_of_known(*(start.estimated_usd for start in starts)),
        "cost_is_unknown": any(each["cost_is_unknown"] for each in records),
    }
    # Every path in it becomes the real one.
    return cast("Rehearsal", json.loads(json.dumps(report).replace(str(play.mirror.folder), "")))


def _with_log(play: Play, run: RunRecord) -> RehearsedRun:
    path = run_log_path(play.swarm.config.state_dir, run["id"])
    log = path.read_text(errors="replace") if path.exists() else ""
    if run["backend"]:
        log = "".join(f"{entry}\n" for entry in transcript(log.split("\n")))
    return {**run, "log": excerpt(play.swarm.redact(plain_text(log)), LONGEST_LOG)}
