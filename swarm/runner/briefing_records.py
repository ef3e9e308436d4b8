"""The shape of what a run is told."""

from typing import Literal, NotRequired, TypedDict

from swarm.board.records import BoardBriefing
from swarm.core import keys, runs
from swarm.core.commits import CommitRecord
from swarm.health.records import Health
from swarm.store.tables.handoffs import Priority, Status
from swarm.store.tables.runs import RunStatus
from swarm.tasks.records import HandoffDetails, HandoffRecord
from swarm.tasks.waiting_changes import WaitingChange

LAST_ANSWER_SHOWN = 500  # characters


class QueuedTask(TypedDict):
    id: int
    status: Status
    priority: Priority
    text: str


class Child(TypedDict):
    name: str
    description: str | None
    domain: list[str]
    lands: bool
    leads: list[str]
    handoff_limit: int
    queued: int
    queue: list[QueuedTask]
    last_status: RunStatus | None
    last_answer: str | None
    last_task: int | None
    next_run: str | None
    hours: str | None
    wakes: bool
    wake_priority: Literal["high"] | None


class Sides(TypedDict):
    """A merge that conflicts has a commit for each side, and one for where both started."""

    before: str
    yours: str
    theirs: str
    marked: list[str]  # files that hold both sides
    unmarked: list[str]  # those that take no markers, and are as `theirs` has them


class WorktreeBriefing(TypedDict):
    base: str
    conflicts: list[str]  # files in which earlier work met newer commits
    setup_failure: str | None  # by that earlier work, or on a base that it has to mend
    left_out: str | None  # of that earlier work
    secrets_removed: list[str]  # its files that have a mark in place of a secret


class ServiceBriefing(TypedDict):
    name: str
    port: int
    failure: str | None  # why it is not running


class Advice(TypedDict):
    node: str  # it holds for this node and those below it
    text: str


class BaseBriefing(TypedDict):
    """A lead's checkout of the branch that its team's pull requests start from."""

    name: str
    path: str
    is_current: bool  # or else it is as it was last fetched


class Briefing(TypedDict):
    node: str
    parent: str
    children: list[Child]
    domain: list[str]
    deploys: dict[str, dict[str, str]]
    now: str
    task: HandoffDetails | None
    reports: list[HandoffRecord]
    more_reports: int
    context: list[keys.KeyRecord]
    last_run: runs.RunRecord | None
    health: Health | None
    commits: list[CommitRecord]
    lessons: NotRequired[list[Advice]]
    from_strangers: NotRequired[list[int]]  # those handoffs in it that go back to a trigger
    results: NotRequired[list[str]]  # its subtree's, as lines of text
    waiting_changes: NotRequired[list[WaitingChange]]  # its own, which its files do not show
    board: NotRequired[BoardBriefing]
    worktree: NotRequired[WorktreeBriefing]
    conflicts: NotRequired[list[Sides]]  # in a worktree, or with `commit: true`
    base: NotRequired[BaseBriefing]
    services: NotRequired[list[ServiceBriefing]]
    in_checkout_of_change: NotRequired[bool]


class Preview(TypedDict):
    briefing: Briefing
    prompt: str
