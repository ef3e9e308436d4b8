"""One node, and one of its triggers."""

from collections.abc import Sequence

from swarm.core.runs import RunRecord
from swarm.health.records import NodeStatus
from swarm.holds.hold_list import HoldRecord
from swarm.ops.catalog.trigger import TriggerDetails
from swarm.web.pages.pagination import ROWS
from swarm.web.pages.visit import Context, Visit

_RUNS, _LATEST = 5, 10  # of tasks and keys; each list links to its own page


def node(visit: Visit) -> Context:
    """A node that has left the tree still has its runs and tasks, and pages that name it."""
    name, status = visit.query["name"], visit.status
    here = next((each for each in status["nodes"] if each["name"] == name), None)
    if here is None:
        tasks = visit.call("handoff list", node=name, limit=_LATEST)  # it refuses an unknown name
        return {"name": name, "it": None, "tasks": tasks[::-1]}
    above = visit.read(lambda tx: [*tx.config.ancestors(name)])
    runs: list[RunRecord] = visit.call("runs", node=name, limit=_RUNS)
    tasks = visit.call("handoff list", node=name, kind="task", status="unfinished", limit=_LATEST)
    return {
        "name": name,
        "it": here,
        "holds": [hold for hold in status["holds"] if _is_over(hold, here, above)],
        "children": [each["name"] for each in status["nodes"] if each["parent"] == name],
        "runs": runs[::-1],
        "tasks": tasks[::-1],
        "node_keys": visit.call("ctx list", node=name),
        "most_keys": _LATEST,
        "lessons": visit.call("lesson list", node=name),
        "network": visit.call("network list", node=name)[0],
        "requests": visit.call("approval list", node=name, status="pending"),
        "usage": visit.call("usage", days=1, node=name),
    }


def _is_over(hold: HoldRecord, node: NodeStatus, above: Sequence[str]) -> bool:
    if hold["backend"]:
        return node["state"] == "cooling-down"
    return hold["node"] == node["name"] or (hold["subtree"] and hold["node"] in (*above, None))


def trigger(visit: Visit) -> Context:
    it: TriggerDetails = visit.call(
        "trigger show",
        node=visit.query["name"],
        name=visit.query["trigger"],
        limit=ROWS + 1,
        before=visit.number("before"),
    )
    tasks = it["tasks"][::-1]
    return {
        "it": it,
        "rows": tasks[:ROWS],
        "next_page": {"before": tasks[ROWS - 1]["id"]} if tasks[ROWS:] else None,
        "refused": it["refused"][::-1][:ROWS],
        "has_older_refusals": len(it["refused"]) > ROWS,
    }
