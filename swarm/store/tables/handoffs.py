from typing import Any, Literal, get_args

from swarm.store.orm import (
    NODE_NAME,
    SQL,
    BigIntegerField,
    BooleanField,
    DoubleField,
    IntegerField,
    JsonField,
    Table,
    TextField,
    WordField,
)
from swarm.store.shapes.card import Declared, Delivery, StoredCard
from swarm.store.shapes.work import Review, TaskCommit, Work
from swarm.store.tables.approvals import ApprovalStatus, DeployStatus

NO_DUE_DATE = 1e18  # not NULL, which the two databases sort differently
POOL = "*"  # the receiver of a task that any node with the right `offers` may take

HandoffKind = Literal["task", "report", "notice", "digest"]
Status = Literal[
    "backlog",
    "open",
    "in-progress",
    "waiting",
    "blocked",
    "review",
    "done",
    "failed",
    "cancelled",
    "shelved",
]
WaitingOn = Literal[
    "capacity", "parts", "prerequisites", "approval", "merge", "pull_request", "time", "base"
]
# What a task waits on is part of its state. `swarm.tasks.states` explains each.
State = Literal[
    "new",
    "backlog",
    "prerequisites",
    "time",
    "capacity",
    "open",
    "relayed-capacity",
    "relayed",
    "in-progress",
    "parts",
    "blocked",
    "asked",
    "stranded",
    "review",
    "approval",
    "base",
    "merge",
    "pull_request",
    "done",
    "failed",
    "cancelled",
    "shelved",
]
# The public `status` and `waiting_on` of each state.
PUBLIC: dict[State, tuple[Status, WaitingOn | None]] = {
    **{status: (status, None) for status in get_args(Status) if status != "waiting"},
    **{what: ("waiting", what) for what in get_args(WaitingOn)},
    "new": ("waiting", None),
    "asked": ("blocked", None),
    "stranded": ("blocked", None),
    "relayed": ("open", None),
    "relayed-capacity": ("waiting", "capacity"),
}
TAKEABLE: tuple[State, ...] = ("open", "relayed")
PLACED: tuple[State, ...] = (*TAKEABLE, "in-progress")  # these count toward `handoff_limit`
UNPLACED: tuple[State, ...] = ("capacity", "relayed-capacity")
IN_LINE: tuple[State, ...] = (*TAKEABLE, *UNPLACED)
Priority = Literal["low", "normal", "high", "urgent"]
ClaimOutcome = Literal[
    "done",
    "delegated",
    "waiting",
    "review",
    "submitted",
    "passed",
    "blocked",
    "released",
    "interrupted",
    "failed",
    "cancelled",
]
PartKind = Literal["deploy", "network"]
PartStatus = ApprovalStatus | DeployStatus


class Handoff(Table):
    kind = WordField[HandoffKind]()
    sender = TextField(help_text=NODE_NAME)
    receiver = TextField(help_text=NODE_NAME)
    state = WordField[State]()
    priority = WordField[Priority]()
    rank = IntegerField()  # the priority as the queue sees it, lowest first; waiting lowers it
    ages_at = DoubleField(null=True)  # when `rank` is next lowered
    due = DoubleField(default=NO_DUE_DATE)
    is_new = BooleanField(default=True)  # it has never had a place in the queue
    attempts = IntegerField(default=0)
    reopenings = IntegerField(default=0)
    whole = BigIntegerField(null=True)  # the task that this is a part of
    root = BigIntegerField(null=True)  # the top of its tree; NULL on the top itself
    reply_to = BigIntegerField(null=True)
    # On the one report that tells how `reply_to` went.
    outcome = WordField[Status | None](null=True)
    sent_in = BigIntegerField(null=True)  # a run
    read_in = BigIntegerField(null=True)  # the run that has a report or notice
    branch = TextField(null=True)  # in git, with work that is not merged yet
    digest = TextField(null=True)  # finds a repeated send
    needs = TextField(null=True)  # of a pool task, one a line; it returns there when let go
    reviewer = TextField(null=True, help_text=NODE_NAME)
    owner = TextField(null=True, help_text=NODE_NAME)  # who must decide, while it is blocked
    created_at = DoubleField()
    updated_at = DoubleField()
    ended_at = DoubleField(null=True)
    # Long columns come last, so that the others can be read without them.
    title = TextField(null=True)
    # What was asked and handed in, public as it stands. It holds nothing of the task's state.
    card = JsonField[StoredCard | None](null=True)
    result = TextField(null=True)
    text = TextField()
    review = JsonField[Review | None](null=True)
    commits = JsonField[list[TaskCommit] | None](null=True)  # those that landed for it
    work = JsonField[Work | None](null=True)
    relays = BooleanField(default=False)  # its result may finish its whole
    report = BigIntegerField(null=True)  # one that its holder sent up, which tells of its end
    opens_at = DoubleField(null=True)  # it does not open before then
    result_version = IntegerField(default=0)  # counts the results that were put up for review
    review_task = BigIntegerField(null=True)  # the task in which a node now reviews it
    review_of = BigIntegerField(null=True)  # on such a task, the one that it reviews
    rounds = IntegerField(default=0)  # of comments on the forge; see `tasks/rounds.py`

    @property
    def status(self) -> Status:
        return PUBLIC[self.state][0]

    @property
    def waiting_on(self) -> WaitingOn | None:
        return PUBLIC[self.state][1]

    @property
    def tree(self) -> int:
        """The id of the top of its tree, which may be its own."""
        return self.root or self.id


UNFINISHED = Handoff.ended_at.is_null()
ENDED_UNDONE = Handoff.ended_at.is_null(False) & (Handoff.state != SQL("'done'"))
OF_A_RARE_KIND = Handoff.kind.in_(SQL("('notice', 'digest')"))
WAITS_FOR_A_PLACE = Handoff.state.in_(SQL("('capacity', 'relayed-capacity')"))
QUEUE_ORDER = (Handoff.rank, Handoff.due, Handoff.id)
Handoff.indexed(
    "queue",
    *(Handoff.receiver, Handoff.kind, Handoff.state, Handoff.rank, Handoff.due, Handoff.id),
    where=UNFINISHED,
)
Handoff.indexed(
    "waiting",
    *(Handoff.receiver, Handoff.is_new, Handoff.rank, Handoff.due, Handoff.id),
    where=WAITS_FOR_A_PLACE,
)
Handoff.indexed("ageing", Handoff.receiver, Handoff.ages_at, where=Handoff.ages_at.is_null(False))
Handoff.indexed("repeats", Handoff.digest, where=UNFINISHED & Handoff.digest.is_null(False))
Handoff.indexed("parts", Handoff.whole, where=Handoff.whole.is_null(False))
Handoff.indexed("sent_in", Handoff.sent_in, where=Handoff.sent_in.is_null(False))
Handoff.indexed("received", Handoff.receiver, Handoff.id)
Handoff.indexed("undone", Handoff.state, Handoff.id, where=ENDED_UNDONE)
Handoff.indexed("ended", Handoff.ended_at, where=Handoff.ended_at.is_null(False))
Handoff.indexed(
    "ended_by", Handoff.receiver, Handoff.ended_at, where=Handoff.ended_at.is_null(False)
)
Handoff.indexed("rare", Handoff.kind, Handoff.id, where=OF_A_RARE_KIND)


def has_status(status: Status) -> Any:
    """The condition for a public status, which may stand for several states."""
    return Handoff.state.in_([state for state, public in PUBLIC.items() if public[0] == status])


class Claim(Table):
    handoff_id = BigIntegerField()
    holder = TextField(help_text=NODE_NAME)
    token = TextField()
    run_id = BigIntegerField(null=True)
    lease = DoubleField(null=True)  # its length; a run's claim lives as long as the run
    lease_until = DoubleField(null=True)
    started_at = DoubleField()
    ended_at = DoubleField(null=True)
    outcome = WordField[ClaimOutcome | None](null=True)
    # The agent's `done`, kept until the runner has checked it.
    declared = JsonField[Declared | None](null=True)
    # What that `done` handed in beside its words.
    delivery = JsonField[Delivery | None](null=True)
    note = TextField(null=True)  # its latest progress
    answer = TextField(null=True)  # what it ended with


Claim.indexed("task", Claim.handoff_id)
Claim.indexed("live", Claim.handoff_id, unique=True, where=Claim.ended_at.is_null())


class OutsidePart(Table):
    """A part of a task that is not a handoff, such as a deploy."""

    whole = BigIntegerField()
    kind = WordField[PartKind]()
    ref = BigIntegerField()  # its id among those of its kind
    sent_in = BigIntegerField(null=True)
    status = WordField[PartStatus]()
    ended_at = DoubleField(null=True)
    text = TextField()
    result = TextField(null=True)
    relays = BooleanField(default=False)


OutsidePart.indexed("whole", OutsidePart.whole)
OutsidePart.indexed("ref", OutsidePart.kind, OutsidePart.ref)
