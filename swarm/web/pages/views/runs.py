"""The runs of a period, and one run."""

from collections import defaultdict
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from swarm.base.durations import HOUR, from_iso, iso
from swarm.base.errors import NotFound
from swarm.core.runs import RunRecord
from swarm.web.pages.pagination import latest
from swarm.web.pages.visit import Context, Visit

_TIMELINE_RUNS = 1000
_MOST_LANES = 60
_STEPS = [hours * HOUR for hours in (1 / 60, 1 / 12, 1 / 4, 1, 2, 4, 12, 24, 48, 168)]


def runs(visit: Visit) -> Context:
    """0 hours is all time, which has no timeline."""
    node, asked = visit.query.get("node"), visit.number("hours")
    hours = 24 if asked is None else min(asked, 24 * 31)
    end = from_iso(visit.status["now"])
    start = end - hours * HOUR
    since = iso(start) if hours else None
    page = latest(visit, "runs", node=node, status=visit.query.get("status"), since=since)
    if not hours:
        return page | {"hours": hours}
    recent: list[RunRecord] = visit.call("runs", node=node, limit=_TIMELINE_RUNS)
    oldest = from_iso(recent[0]["started_at"]) if len(recent) == _TIMELINE_RUNS else start
    names = [each["name"] for each in visit.status["nodes"]]
    return page | {
        "hours": hours,
        # An empty stretch would say that nothing ran.
        "timeline": timeline(recent, names, min(max(start, oldest), end - 1), end, visit.zone),
        "only_latest": _TIMELINE_RUNS if oldest > start else None,
    }


def run(visit: Visit) -> Context:
    run_id, offset = visit.number("id"), visit.number("offset")
    where = visit.place_in_log
    if "briefing" not in visit.query:
        return {"log": visit.call("logs", run=run_id, raw="raw" in visit.query, **where)}
    try:
        return {"log": visit.call("logs", run=run_id, briefing=True, offset=offset)}
    except NotFound as absent:
        return {"log": visit.call("logs", run=run_id, raw=True, **where), "absent": absent.hint}


def timeline(
    runs: list[RunRecord], order: list[str], start: float, end: float, zone: str
) -> Context:
    def place(instant: float) -> float:
        return round(100 * (max(instant, start) - start) / (end - start), 3)

    lanes = defaultdict(list)
    for run in runs:
        ended = from_iso(run["ended_at"]) if run["ended_at"] else end
        if ended >= start:
            left = place(from_iso(run["started_at"]))
            width = max(place(ended) - left, 0.15 if run["status"] == "skipped" else 0.5)
            lanes[run["node"]].append({"run": run, "x": min(left, 100 - width), "width": width})
    step = next(each for each in _STEPS if (end - start) / each <= 7)
    # Added on the wall clock, so that a day's line stays at midnight when the clocks change.
    midnight = datetime.fromtimestamp(start, ZoneInfo(zone)).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    steps = range(int((end - midnight.timestamp()) // step) + 2)
    marks = [(midnight + timedelta(seconds=n * step)).timestamp() for n in steps]
    names = [name for name in dict.fromkeys((*order, *lanes)) if name in lanes]
    return {
        "lanes": [(name, lanes[name]) for name in names[:_MOST_LANES]],
        "marks": [(x, iso(at)) for at in marks if 4 < (x := place(at)) < 96],
        "left_out": len(names[_MOST_LANES:]),
        "in_days": step >= 24 * HOUR,
    }
