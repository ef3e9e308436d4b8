"""The swarm as a whole: the frame of every page, the overview, keys, usage and results."""

from collections import Counter, defaultdict

from swarm.base.actor import OPERATOR
from swarm.core.events import EventRecord
from swarm.core.keys import KeyRecord
from swarm.health.results import Results
from swarm.health.status import queue_counts
from swarm.health.usage import UsageReport
from swarm.holds.hold_list import HoldRecord
from swarm.web.pages import words
from swarm.web.pages.pagination import ROWS, part_of
from swarm.web.pages.visit import Context, Visit

_NODES = 300
_KEYS = 300
_ROUTINE = ("run.skipped", "link.", "session.")
_FREE = ("idle", "queued", "running", "external")


def frame(visit: Visit) -> Context:
    held = {n["name"]: n["state"] for n in visit.status["nodes"] if n["state"] not in _FREE}
    return {
        "status": visit.status,
        "inbox_count": visit.inbox_size,
        "query": visit.query,
        "zone": visit.zone,
        "held_states": held,
        "swarm_pause": next(filter(_stops_all, visit.status["holds"]), None),
    }


def _stops_all(hold: HoldRecord) -> bool:
    return hold["kind"] == "pause" and hold["node"] is None


def overview(visit: Visit) -> Context:
    nodes, depths = visit.status["nodes"], {OPERATOR: -1}
    tasks: Counter[str] = Counter()
    for node in nodes:
        depths[node["name"]] = depths[node["parent"]] + 1
        tasks.update(queue_counts(node))
    holds = defaultdict(list)
    for hold in visit.status["holds"]:
        holds[hold["node"]].append(hold)
    today: UsageReport = visit.call("usage", days=1)
    events: list[EventRecord] = visit.call("events", limit=100)
    shown = [event for event in events if not event["kind"].startswith(_ROUTINE)][:-12:-1]
    return {
        **part_of(visit, nodes, _NODES),
        "depths": depths,
        "troubles": {problem["node"]: problem for problem in visit.status["problems"]},
        "holds": sorted(visit.status["holds"], key=_stops_all, reverse=True),
        "holds_on": dict(holds),
        "stumbled": [
            node["name"]
            for node in nodes
            if node["last_run"] and words.tone(node["last_run"]["status"]) == "bad"
        ],
        "tasks": tasks,
        "running": sum(len(node["running"] or ()) for node in nodes),
        "today": today["total"],
        "events": [(event, _verb(visit, event)) for event in shown],
    }


def _verb(visit: Visit, event: EventRecord) -> str:
    """Uses the word of the record's own page."""
    verb = event["kind"].partition(".")[2]
    if event["kind"] in ("approval.rejected", "approval.superseded"):
        found = visit.call("approval list", after=event["data"]["approval"] - 1, limit=1)
        return words.decision(found[0]) if found and found[0]["status"] == verb else verb
    return verb


def keys(visit: Visit) -> Context:
    node, name = visit.query.get("node"), visit.query.get("key")
    found: list[KeyRecord] = visit.call("ctx list", node=node)
    if node and name:
        return {
            "versions": visit.call("ctx history", node=node, key=name)[::-1],
            "current": next((key for key in found if key["key"] == name), None),
        }
    return part_of(visit, found, _KEYS)


def usage(visit: Visit) -> Context:
    days = _days(visit)
    return {"days": days, "usage": visit.call("usage", days=days, node=visit.query.get("node"))}


def results(visit: Visit) -> Context:
    days = _days(visit)
    found: Results = visit.call("results", days=days, node=visit.query.get("node"))
    return {"days": days, "found": found, **part_of(visit, found["results"][::-1], ROWS)}


def _days(visit: Visit) -> int:
    return min(visit.number("days") or 7, 90)
