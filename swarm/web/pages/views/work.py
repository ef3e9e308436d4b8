"""The inbox, the handoffs, and one handoff."""

from base64 import b64decode
from typing import Any

from swarm.base.errors import SwarmError
from swarm.board.columns import column
from swarm.board.inbox import InboxItem, is_news
from swarm.core.handoffs import ENDED, Status, number_in
from swarm.health.task_costs import ShownHandoff
from swarm.store.shapes.card import FileEntry
from swarm.tasks.records import HandoffDetails
from swarm.web.pages import markdown
from swarm.web.pages.pagination import ROWS, counted, latest
from swarm.web.pages.views.images import first_new_images
from swarm.web.pages.views.review import change_of
from swarm.web.pages.visit import Context, Visit

_CARDS = 25
_ENDED_CARDS = 8
_DOCUMENTS = 5  # shown on the page; the others are there to download
_COLUMNS: tuple[Status, ...] = (
    *("backlog", "open", "in-progress", "waiting"),
    *("blocked", "review", "failed", "done"),
)
_ALWAYS_SHOWN = ("open", "in-progress", "done")


def inbox(visit: Visit) -> Context:
    page = counted(visit, visit.inbox_size, _CARDS)
    items: list[InboxItem] = visit.call("inbox", limit=_CARDS, skip=page["start"])
    news = [item for item in items if is_news(item)]
    items = items[: len(items) - len(news)] + news[::-1]
    shows = {"approval": "approval show", "deploy": "deploy show"}
    rows = [(i, visit.call(shows.get(i["kind"], "handoff show"), id=i["id"])) for i in items]
    for item, shown in rows:
        if "blocker_version" in item:  # the page has the item's words, so its button answers those
            shown["blocker_version"] = item["blocker_version"]
        if item["kind"] == "approval":
            shown["images"] = first_new_images(visit, shown)
    proposals = {it["id"]: proposal_of(visit, it) for i, it in rows if i["kind"] == "approval"}
    return page | {"rows": rows, "proposals": proposals, "news": news[::-1]}


def proposal_of(visit: Visit, request: Context) -> HandoffDetails | None:
    is_one = request["kind"] == "proposal"
    return _if_there(visit, "handoff show", id=request["handoff"]) if is_one else None


def handoffs(visit: Visit) -> Context:
    filters = {n: visit.query.get(n) for n in ("node", "status", "kind", "search", "since")}
    node, state, kind, search, since = filters.values()
    if kind == "task" and state in _COLUMNS and not (search or since):  # a whole column
        skip = visit.number("skip") or 0
        found = visit.read(column, state, node, ROWS + 1, skip)
        return {"rows": found[:ROWS], "next_page": found[ROWS:] and {"skip": skip + ROWS}}
    if state or kind or search or since:
        return _listed(visit, filters | {"kind": None if kind == "all" else kind})
    columns = []
    for status in _COLUMNS:
        most = _ENDED_CARDS if status in ENDED else _CARDS
        found = visit.read(column, status, node, most + 1, 0)
        if found or status in _ALWAYS_SHOWN:
            columns.append({"status": status, "cards": found[:most], "more": len(found) > most})
    return {"columns": columns}


def _listed(visit: Visit, filters: dict[str, str | None]) -> Context:
    """The handoff whose number is sought comes first, ahead of those that only mention it."""
    page = latest(visit, "handoff list", **filters)
    if (number := number_in(filters["search"] or "")) is None:
        return page
    others = [each for each in page["rows"] if each["id"] != number]
    if "before" in visit.query:
        return page | {"rows": others}
    return page | {
        "rows": visit.call("handoff list", **filters | {"search": f"#{number}"}) + others
    }


def handoff(visit: Visit) -> Context:
    shown: ShownHandoff = visit.call("handoff show", id=visit.number("id"))
    artifacts = shown.get("artifacts") or []
    changer = _changer(visit, shown)
    return {
        "h": shown,
        "changer": changer,
        "change": change_of(visit, changer) if changer else None,
        "documents": _documents(visit, shown["id"], artifacts),
        "earlier": [
            event
            for event in shown["history"]
            if event["kind"] == "handoff.result"
            and event["data"].get("artifacts") not in (None, artifacts)
        ],
    }


def _changer(visit: Visit, task: ShownHandoff) -> ShownHandoff | None:
    """The task whose change the page shows: itself, or a part to which it has left the work."""
    parts = [part["id"] for part in task.get("changing_parts", ())]
    chosen = visit.number("part")
    if chosen not in parts and (task["branch"] or task.get("has_landed")):
        return task
    if not parts:
        return None
    part: ShownHandoff = visit.call("handoff show", id=chosen if chosen in parts else parts[0])
    return part


def _documents(visit: Visit, task: int, files: list[FileEntry]) -> list[tuple[str, str]]:
    readable = [
        file
        for file in files
        if file["name"].lower().endswith(".md") and 0 < file.get("size", 0) <= markdown.LONGEST
    ]
    fetched = (
        visit.call("handoff fetch", id=task, name=str(f["id"])) for f in readable[:_DOCUMENTS]
    )
    return [(f["name"], b64decode(f["base64"]).decode("utf-8-sig", "replace")) for f in fetched]


def _if_there(visit: Visit, operation: str, **arguments: object) -> Any:
    """The page stands without it."""
    try:
        return visit.call(operation, **arguments)
    except SwarmError:
        return None
