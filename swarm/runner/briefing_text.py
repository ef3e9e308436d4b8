"""The standard briefing as a model reads it. What never changes comes first, to be cached."""

import os
import shlex
from collections import defaultdict
from functools import cache
from itertools import zip_longest
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from swarm.base.durations import format_duration
from swarm.base.text import as_typed, excerpt, one_line, quoted_lines
from swarm.config.model import Node
from swarm.core.events import EventRecord
from swarm.core.keys import KeyRecord
from swarm.runner.briefing_records import LAST_ANSWER_SHOWN, Briefing
from swarm.tasks import notes, relays
from swarm.tasks.changes import YET_TO_LAND
from swarm.tasks.records import HandoffDetails, HandoffRecord

# What an event with words was, by the status that it led to, or by that and the one before.
_HAPPENINGS = {
    "review": "handed it in for review",
    "blocked": "blocked it",
    "waiting": "left it waiting",
    "done": "finished it",
    "comment": "commented",
    "progress": "noted",
    "open from review": "returned it",
    "open from blocked": "answered",
    "open from done": "sent it back",
    "open": "reopened it",
}
_SET_ASIDE = ("handoff.waiting", "handoff.blocked")
# These say only what the rest of the briefing shows, and would pass for somebody's words.
_BOOKKEEPING = (relays.PARTS_ENDED, relays.RELAYED, YET_TO_LAND)


def briefing_text(node: Node, briefing: Briefing) -> str:
    return _template().render(_each_thing_once(briefing), settings=node)


def _each_thing_once(briefing: Briefing) -> Briefing:
    """A result stays where it is fullest: under the task's parts, or else in its report."""
    task, last, reports = briefing["task"], briefing["last_run"], briefing["reports"]
    parts = [part for part in (task["parts"] if task else ()) if "to" in part and part["result"]]
    results = {(part["id"], part["result"]) for part in parts}
    told_of = {part["id"] for part in parts} | {r["reply_to"] for r in reports if r["outcome"]}
    said = {(report["from"], excerpt(report["text"], LAST_ANSWER_SHOWN)) for report in reports}
    children = [child.copy() for child in briefing["children"]]
    for child in children:
        is_told = child["last_task"] in told_of or (child["name"], child["last_answer"]) in said
        if is_told and child["last_status"] == "ok":
            child["last_status"] = None
    reports = [each for each in reports if (each["reply_to"], each["text"]) not in results]
    if task:
        task = {**task, "history": _worth_telling(task["history"])}
        if "under_review" in task:
            work = task["under_review"].copy()
            work["history"] = _worth_telling(work["history"])
            task["under_review"] = work
        told = [event for event in task["history"] if event["data"].get("text")][-10:]
        if last and any(event["data"]["text"] == last["answer"] for event in told):
            last = {**last, "answer": None}
        if last and last["status"] == "ok" and last["task"] not in (None, task["id"]):
            last = {**last, "answer": None}  # it would pass for words on this task
        reports = [each for each in reports if not _repeats_an_acceptance(each, task["id"], told)]
        task["parts"] = [part.copy() for part in task["parts"]]
        for part in task["parts"]:
            if "to" not in part and (notice := _notice_of(part["result"], reports)):
                part["result"] = notice["text"]  # it has a deploy's output too
                reports.remove(notice)
    return {**briefing, "task": task, "children": children, "reports": reports, "last_run": last}


def _worth_telling(history: list[EventRecord]) -> list[EventRecord]:
    return [event for event in history if event["data"].get("text") not in _BOOKKEEPING]


def _repeats_an_acceptance(report: HandoffRecord, task_id: int, told: list[EventRecord]) -> bool:
    words = tuple(f"\n\n{e['data']['text']}" for e in told if e["kind"] == "handoff.accepted")
    is_about_it = report["kind"] == "notice" and report["reply_to"] == task_id
    return is_about_it and report["text"].endswith(words)


def _notice_of(result: str | None, reports: list[HandoffRecord]) -> HandoffRecord | None:
    notices = (each for each in reports if each["kind"] == "notice")
    return next((n for n in notices if f"{n['text']}\n\n".startswith(f"{result}\n\n")), None)


def _happening(event: EventRecord) -> str:
    to = event["kind"].partition(".")[2]
    words = _HAPPENINGS.get(f"{to} from {event['data'].get('was')}") or _HAPPENINGS.get(to)
    return f"{event['actor']} {words}" if words else f"{event['actor']}, {to}"


def _quote(text: str | None, length: int | None = None) -> str:
    return quoted_lines(excerpt(text or "", length) if length else text or "")


def _fair_share(keys: list[KeyRecord], most: int) -> list[KeyRecord]:
    """Nodes take turns, newest key first, so that one with many crowds out no other."""
    by_node = defaultdict(list)
    for index in sorted(range(len(keys)), key=lambda each: keys[each]["age"]):
        by_node[keys[index]["node"]].append(index)
    in_turn = [each for turn in zip_longest(*by_node.values()) for each in turn if each is not None]
    return [keys[index] for index in sorted(in_turn[:most])]


def _off_limits(node: Node) -> str:
    """Those that it would come across. Nobody would guess that a deploy's `package.json` is one."""
    paths = sorted(set(node.off_limits).difference(node.domain, node.shares))
    return ", ".join(os.path.relpath(path, node.workdir) for path in paths if path.is_file())


def _was_corrected(task: HandoffDetails) -> bool:
    """Whether it has come back with words from a review, here or on its pull request.

    A run that has since ended with the task waiting had its turn to propose a lesson.
    """
    sources = ("review", "waiting") if "pull_request" in task else ("review",)
    for event in reversed(task["history"]):
        data = event["data"]
        if data.get("was") == "in-progress" and event["kind"] in _SET_ASIDE:
            return False
        is_back = event["kind"] == "handoff.open" or data.get("waiting_on") == "capacity"
        if is_back and data.get("was") in sources and data.get("text"):
            return True
    return False


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"quote": _quote, "line": one_line, "duration": format_duration}
    environment.filters |= {"fair_share": _fair_share, "off_limits": _off_limits}
    environment.filters |= {"as_typed": as_typed, "exactly": shlex.join}
    environment.filters |= {"as_a_note": notes.as_read, "happening": _happening}
    environment.filters["was_corrected"] = _was_corrected
    return environment.get_template("briefing.md.j2")
