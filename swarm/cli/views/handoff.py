import json
from base64 import b64decode
from collections.abc import Sequence

from swarm.base.actor import OPERATOR
from swarm.base.limits import format_size
from swarm.base.text import one_line
from swarm.cli.screen import Screen, local_time
from swarm.core.events import EventRecord
from swarm.core.runs import time_taken
from swarm.health.results_text import spend_text
from swarm.health.task_costs import ShownHandoff
from swarm.health.usage import run_cost_text
from swarm.ops.catalog.handoff.board import (
    CommentedHandoff,
    FetchedFile,
    SimilarHandoff,
    WatchedTask,
)
from swarm.ops.catalog.handoff.changes import TaskDiff
from swarm.ops.catalog.handoff.claims import ClaimedTask
from swarm.ops.catalog.handoff.replies import WrittenReply
from swarm.store.shapes.card import FileEntry
from swarm.tasks.notes import in_words
from swarm.tasks.records import HandoffDetails, HandoffRecord, OutsidePartRecord, SentHandoff


def default(screen: Screen, handoff: HandoffRecord) -> None:
    stands = state(handoff)
    if handoff["status"] == "review":
        stands = f"in {stands}" + (f" with {handoff['reviewer']}" if "reviewer" in handoff else "")
    screen.line(f"{handoff['kind']} {handoff['id']} is {stands}")


def send(screen: Screen, sent: SentHandoff | list[SentHandoff]) -> None:
    for handoff in sent if isinstance(sent, list) else [sent]:
        screen.line(str(handoff["id"]))
        if handoff.get("repeated"):
            priority = f"{'is now' if handoff['raised'] else 'stays'} {handoff['priority']}"
            screen.note(f"It is the same {handoff['kind']} as before. Its priority {priority}.")
        if handoff["waiting_on"] == "capacity":
            screen.note(f"The queue of {handoff['to']} is full; this task waits for a place.")
        elif handoff["waiting_on"] == "time":
            screen.note(f"It opens at {local_time(handoff['at'])}.")
        elif screen.is_terminal:
            screen.note(f"To follow it: cron-swarm handoff show {handoff['id']}")
        for near in handoff.get("similar", ()):
            screen.note(
                f"warning: it is much like {near['id']} [{near['status']}] {near['title']}; "
                f"if it is the same: cron-swarm handoff merge {handoff['id']} --into {near['id']}"
            )


def done(screen: Screen, handoff: HandoffRecord) -> None:
    if handoff["status"] == "in-progress":
        screen.note(f"task {handoff['id']} will be done when this run ends, if its checks pass")
    else:
        default(screen, handoff)


def pass_(screen: Screen, handoff: HandoffRecord) -> None:
    whose = handoff.get("owner") or handoff["to"]
    screen.line(f"task {handoff['id']} is {state(handoff)}, for {whose}")


def comment(screen: Screen, handoff: CommentedHandoff) -> None:
    kept = f", and kept as digest {handoff['digest']}" if "digest" in handoff else ""
    screen.line(f"noted on {handoff['kind']} {handoff['id']}{kept}")
    for line in in_words(handoff["reaches"]) if "reaches" in handoff else ():
        screen.line(line)


def watch(screen: Screen, task: WatchedTask) -> None:
    how = "watch" if OPERATOR in task["watchers"] else "no longer watch"
    screen.line(f"you {how} task {task['id']}, which is {state(task)}")


def fetch(screen: Screen, file: FetchedFile) -> None:
    screen.content(b64decode(file["base64"]))


def diff(screen: Screen, change: TaskDiff) -> None:
    screen.line(change["diff"])


def revert(screen: Screen, undoing: HandoffRecord) -> None:
    screen.line(f"the revert is task {undoing['id']}, which is {state(undoing)}")
    if undoing["status"] != "done":
        screen.note(f"It has not landed yet. See why: cron-swarm handoff show {undoing['id']}")


def list_(screen: Screen, handoffs: list[HandoffRecord]) -> None:
    screen.table(
        ("id", "kind", "from", "to", "priority", "status", "text"),
        (
            (h["id"], h["kind"], h["from"], h["to"] or "(pool)", h["priority"], state(h), _gist(h))
            for h in handoffs
        ),
        "No handoffs.",
    )


def similar(screen: Screen, handoffs: list[SimilarHandoff]) -> None:
    screen.table(
        ("id", "score", "kind", "status", "text"),
        ((h["id"], f"{h['score']:.2f}", h["kind"], state(h), _gist(h)) for h in handoffs),
        "Nothing like it.",
    )


def show(screen: Screen, handoff: ShownHandoff) -> None:
    runs = (
        f"run {run['id']} of {run['node']}: "
        + ", ".join(filter(None, (run["status"], time_taken(run), run_cost_text(run))))
        for run in handoff.get("runs", ())
    )
    spent = spend_text(handoff["cost"]) if "cost" in handoff else ""
    wait, revert = handoff.get("wait"), handoff.get("revert_under_way")
    retry = f"cron-swarm handoff retry {handoff['id']}"
    changes = (
        f"task {part['id']} [{state(part)}]: cron-swarm handoff diff {part['id']}"
        for part in handoff.get("changing_parts", ())
    )
    replies = (
        f"reply {each['id']} [{each['status']}] {one_line(each['text'])}"
        for each in handoff.get("replies", ())
    )
    _details(
        screen,
        handoff,
        ("waits", wait["reason"] if wait else ""),
        ("cure", wait["hint"] if wait else ""),
        (
            "try now",
            retry if wait and wait["can_retry"] else "",
        ),
        ("revert", f"task {revert}, which has not landed yet" if revert else ""),
        ("parts' changes", "\n".join(changes)),
        ("replies", "\n".join(replies)),
        ("spent", spent),
        ("runs", "\n".join(runs)),
    )


def claim(screen: Screen, task: ClaimedTask) -> None:
    lease = ("lease token", task["lease_token"]), ("lease until", local_time(task["lease_until"]))
    _details(screen, task, *lease)


def _details(screen: Screen, handoff: HandoffDetails, *more: tuple[str, str]) -> None:
    proposal = handoff.get("proposal")
    verdicts = (
        f"{v['verdict']} by {v['by']}: {v['evidence']}" for v in handoff.get("verdicts", ())
    )
    screen.fields(
        [
            (handoff["kind"], handoff["id"]),
            ("title", handoff.get("title")),
            ("from", handoff["from"]),
            ("to", handoff["to"] or "(pool)"),
            ("priority", handoff["priority"]),
            ("status", state(handoff)),
            ("owner", handoff.get("owner")),
            ("reviewer", handoff.get("reviewer")),
            ("opens", local_time(handoff.get("at"))),
            ("due", local_time(handoff.get("due"))),
            ("attempts", handoff["attempts"] or None),
            ("reply to", handoff["reply_to"]),
            ("part of", handoff["part_of"]),
            ("merged into", handoff.get("merged_into")),
            *more,
            ("findings", "\n".join(handoff.get("findings", ()))),
            ("text", handoff["text"]),
            ("scope", handoff.get("scope")),
            ("exclude", "\n".join(handoff.get("exclude", ()))),
            ("criteria", "\n".join(handoff.get("criteria", ()))),
            ("evidence", "\n".join(handoff.get("evidence", ()))),
            ("expect", "\n".join(handoff.get("expect", ()))),
            ("needs", "\n".join(handoff.get("needs", ()))),
            ("watchers", "\n".join(handoff.get("watchers", ()))),
            ("proposal", proposal and proposal["stage"]),
            ("score", proposal and proposal["score"]),
            ("attachments", _files(handoff.get("attachments", ()))),
            ("depends on", _others(handoff.get("prerequisites", ()))),
            ("result", handoff["result"]),
            ("artifacts", _files(handoff.get("artifacts", ()))),
            ("confidence", handoff.get("confidence")),
            (
                "data",
                json.dumps(handoff["data"], ensure_ascii=False) if "data" in handoff else None,
            ),
            ("branch", handoff["branch"]),
            ("change", f"cron-swarm handoff diff {handoff['id']}" if "change" in handoff else None),
            ("commits", "\n".join(handoff.get("commits", ()))),
            ("pull request", handoff["pull_request"]["url"] if "pull_request" in handoff else None),
            ("verdicts", "\n".join(verdicts)),
            ("parts", _others(handoff["parts"])),
            ("history", "\n".join(map(_step, handoff["history"]))),
        ]
    )
    if "under_review" in handoff:
        screen.line("\nUnder review:")
        _details(screen, handoff["under_review"])


def state(handoff: HandoffRecord) -> str:
    status = " on ".join(filter(None, (handoff["status"], handoff["waiting_on"])))
    undone = f"reverted by {handoff['reverted_by']}" if "reverted_by" in handoff else None
    parts = (f"part {each} reverted" for each in handoff.get("reverted_parts", ()))
    return ", ".join(filter(None, (status, handoff.get("verification"), undone, *parts)))


def _gist(handoff: HandoffRecord | OutsidePartRecord) -> str:
    return str((handoff["kind"] == "task" and handoff.get("title")) or handoff["text"])


def _others(handoffs: Sequence[HandoffRecord | OutsidePartRecord]) -> str:
    return "\n".join(
        f"{each['kind']} {each['id']} [{each.get('standing', each['status'])}] "
        f"{one_line(_gist(each))}"
        + (f"\n  → {one_line(each['result'], 400)}" if each["result"] else "")
        for each in handoffs
    )


def _files(files: Sequence[FileEntry]) -> str:
    return "\n".join(f.get("url") or f"{f['name']} ({format_size(f['size'])})" for f in files)


def _step(event: EventRecord) -> str:
    said = f": {one_line(event['data']['text'], 400)}" if event["data"].get("text") else ""
    what = event["kind"].partition(".")[2]
    return f"{local_time(event['at'])}  {event['actor']}  {what}{said}"


def reply(screen: Screen, written: WrittenReply) -> None:
    screen.line(
        f"reply {written['id']} to {written['to']} is {written['status']}. {written['next']}"
    )
