"""A handoff in its public form."""

from typing import Literal, NotRequired, TypedDict, cast, final

from swarm.base.durations import iso
from swarm.core.events import EventRecord
from swarm.store.shapes.card import Card
from swarm.store.shapes.work import Size
from swarm.store.tables.handoffs import (
    NO_DUE_DATE,
    POOL,
    ClaimOutcome,
    Handoff,
    HandoffKind,
    PartKind,
    Priority,
    Status,
    WaitingOn,
)

_Parties = TypedDict("_Parties", {"from": str, "to": str | None})


class BoardFields(Card, total=False):
    title: str
    reviewer: str
    due: str
    at: str  # it does not open before this instant
    review_of: int
    review_task: int
    result_version: int  # counts those that have been put up for review


class HandoffRecord(_Parties, BoardFields):
    """A task in the pool has no `to`. The board's fields are there only where they are set."""

    id: int
    kind: HandoffKind
    text: str
    priority: Priority
    status: Status
    waiting_on: WaitingOn | None
    attempts: int
    reply_to: int | None
    outcome: str | None
    part_of: int | None
    root: int
    branch: str | None
    result: str | None
    created_at: str
    updated_at: str
    ended_at: str | None
    owner: NotRequired[str]


class NearMatch(TypedDict):
    id: int
    status: Status
    title: str
    score: float


class SentHandoff(HandoffRecord):
    repeated: NotRequired[bool]  # it was there already
    raised: NotRequired[bool]  # and now has this send's priority
    similar: NotRequired[list[NearMatch]]


@final
class OutsidePartRecord(TypedDict):
    """A part of a task that is not a handoff, such as a deploy."""

    id: int
    kind: PartKind
    text: str
    status: str
    result: str | None
    standing: NotRequired[str]  # what has become of its request since, as `approval show` says


class ClaimRecord(TypedDict):
    holder: str
    run: int | None
    started_at: str
    lease_until: str | None
    ended_at: str | None
    outcome: ClaimOutcome | None
    note: str | None
    answer: str | None


class CommentRecord(TypedDict):
    by: str
    role: Literal["author", "writer", "us"]  # only a thread of mail has what we have sent
    at: str
    text: str


# `with` is an issue's URL or an address, and `left_out` counts the older comments.
Conversation = TypedDict(
    "Conversation",
    {"with": str, "can_reply": bool, "comments": list[CommentRecord], "left_out": int},
)


class Related(TypedDict, total=False):
    prerequisites: list[HandoffRecord]
    under_review: "HandoffDetails"
    watchers: list[str]
    conversation: Conversation


class ChangeRecord(TypedDict):
    """What would land: `commit` is a change to `onto`. `diff` may be an excerpt."""

    base: str
    commit: str
    onto: str
    size: Size | None  # null if an earlier release put it up for review
    diff: str
    left_out: str | None
    gate_files: list[str]
    failure: str | None  # of its checks; only the operator's revert comes to review with one


class CheckRecord(TypedDict):
    command: str
    passed: bool


class Checked(TypedDict):
    """What cron-swarm itself has found out about a change."""

    commit: str | None  # null if all of the work was left out
    checks: list[CheckRecord]  # those that have run
    fails_without_change: bool | None  # whether its tests do; null if that is not known
    altered_tests: list[str]  # files under `tests` that lost or changed a line
    gate_files: list[str]
    left_out: str | None


class InGit(TypedDict, total=False):
    change: ChangeRecord
    checked: Checked
    findings: list[str]  # the same in words, while the change has yet to land
    commits: list[str]


class Blocker(TypedDict, total=False):
    blocker_version: int  # counts the times that it has been blocked


class HandoffDetails(HandoffRecord, Related, InGit, Blocker):
    parts: list[HandoffRecord | OutsidePartRecord]
    claims: list[ClaimRecord]
    history: list[EventRecord]


def handoff_json(handoff: Handoff) -> HandoffRecord:
    record: HandoffRecord = {
        "id": handoff.id,
        "kind": handoff.kind,
        "from": handoff.sender,
        "to": None if handoff.receiver == POOL else handoff.receiver,
        "text": handoff.text,
        "priority": handoff.priority,
        "status": handoff.status,
        "waiting_on": handoff.waiting_on,
        "attempts": handoff.attempts,
        "reply_to": handoff.reply_to,
        "outcome": handoff.outcome,
        "part_of": handoff.whole,
        "root": handoff.tree,
        "branch": handoff.branch,
        "result": handoff.result,
        "created_at": iso(handoff.created_at),
        "updated_at": iso(handoff.updated_at),
        "ended_at": iso(handoff.ended_at),
    }
    if handoff.owner:
        record["owner"] = handoff.owner
    return {**record, **_board_fields(handoff)}


def _board_fields(handoff: Handoff) -> BoardFields:
    due = None if handoff.due == NO_DUE_DATE else iso(handoff.due)
    fields = {
        "title": handoff.title,
        "reviewer": handoff.reviewer,
        "due": due,
        "at": iso(handoff.opens_at),
        "review_of": handoff.review_of,
        "review_task": handoff.review_task,
        "result_version": handoff.result_version or None,
        **(handoff.card or {}),
    }
    return cast("BoardFields", {name: value for name, value in fields.items() if value is not None})
