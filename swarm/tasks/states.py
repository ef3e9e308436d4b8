"""The table of a task's life: for a state and an event, the next state, the cost, and who is told.

`lifecycle.apply` carries it out, and `make docs` draws it into docs/architecture.md.
"""

from typing import Literal, NamedTuple, get_args

from swarm.core.handoffs import ENDED
from swarm.store.tables.handoffs import IN_LINE, ClaimOutcome, Handoff, State

MOST_REOPENINGS = 50
MOST_ROUNDS = 5

STATES: dict[State, str] = {
    "new": "It is being made. No transaction ends with a task in this state.",
    "backlog": "It waits to be promoted.",
    "prerequisites": "It waits for the tasks that it depends on.",
    "time": "It waits for its `--at`.",
    "capacity": "It waits for a place in its node's queue.",
    "open": "Its node can take it.",
    "relayed-capacity": "It waits for a place, and will then be `relayed`.",
    "relayed": "A run with no agent can take it, to check a result that is there already.",
    "in-progress": "Someone holds a claim on it.",
    "parts": "It waits for the tasks, deploys and hosts that were asked for during it.",
    "blocked": "It waits for its owner's answer.",
    "asked": "It waits for the answer of whoever its issue or its mail came from.",
    "stranded": "A prerequisite has ended undone. It waits for a retry of that, or for its owner.",
    "review": "It waits for its reviewer.",
    "approval": "It is a proposal, and waits for the operator.",
    "base": "A check or `setup` fails on its base too, and it waits for that to pass.",
    "merge": "Its change waits to be merged or pushed.",
    "pull_request": "Its pull request is open.",
    "done": "It has ended well.",
    "failed": "It has ended, out of attempts or reopenings.",
    "cancelled": "It was ended from outside.",
    "shelved": "It was a proposal that was not taken up.",
}

Event = Literal[
    "queued",
    "promoted",
    "time_came",
    "prerequisites_changed",
    "prerequisite_broken",
    "place_freed",
    "displaced",
    "split",
    "taken",
    "released",
    "interrupted",
    "attempt_failed",
    "hosts_refused",
    "blocked",
    "foreign_conflict",
    "stopped",
    "passed",
    "note_unread",
    "delegated",
    "parts_ended",
    "result_to_check",
    "result_relayed",
    "artifact_missing",
    "checks_failed",
    "setup_red",
    "base_red",
    "base_mended",
    "base_stayed_red",
    "review_needed",
    "returned",
    "returned_by_operator",
    "change_ready",
    "finished",
    "verdict_given",
    "conflict",
    "change_refused",
    "pushed",
    "commented",
    "pull_request_lost",
    "pull_request_closed",
    "pull_request_reopened",
    "blocked_again",
    "out_of_rounds",
    "merged_late",
    "merged",
    "submitted",
    "tweaked",
    "shelved",
    "asked",
    "answered",
    "unanswered",
    "followed_up",
    "unblocked",
    "retried",
    "cancelled",
    "withdrawn",
    "out_of_attempts",
    "out_of_reopenings",
]

# A task that is sent to the queue gets the first state that holds of `prerequisites`, `time` and
# `parts`. Otherwise it gets the first of these two or, if its node's queue is full, the second.
Queue = Literal["queue", "queue to be checked"]
QUEUES: dict[State | Queue, tuple[State, State]] = {
    "queue": ("open", "capacity"),
    "queue to be checked": ("relayed", "relayed-capacity"),
}

# An attempt is counted when it starts, so that a holder that crashes at once still spends it.
Attempt = Literal["starts", "spent", "given back", "all given back"]
Told = Literal["sender", "owner", "reviewer", "watchers"]


class Rule(NamedTuple):
    event: Event
    sources: tuple[State, ...]
    to: State | Queue
    attempt: Attempt | None = None
    reopens: bool = False  # it counts toward MOST_REOPENINGS
    tells: tuple[Told, ...] = ()
    claim: ClaimOutcome | None = None  # how the claim ends, if the task was held
    needs_node: bool = False  # someone asked for it, and is refused if the node has left the tree


class Step(NamedTuple):
    """An event that follows from another. Modules below `lifecycle` hand these up to it."""

    task: Handoff
    event: Event
    why: str | None = None
    answer: str | None = None


HELD: tuple[State, ...] = ("in-progress",)
BLOCKED: tuple[State, ...] = ("blocked", "asked", "stranded")
LANDING: tuple[State, ...] = ("merge", "pull_request")
LIVE: tuple[State, ...] = tuple(each for each in get_args(State) if each not in ENDED)
_UNHELD = tuple(each for each in LIVE if each not in HELD)
_UNSTARTED: tuple[State, ...] = (*IN_LINE, "prerequisites", "time", "parts")
_ENDING: tuple[Told, ...] = ("sender", "watchers")
_BLOCKER: tuple[Told, ...] = ("owner", "sender", "watchers")

RULES = (
    # Into the queue.
    Rule("queued", ("new",), "queue"),
    Rule("promoted", ("backlog", "time"), "queue", needs_node=True),
    Rule("time_came", ("time",), "queue"),
    Rule("prerequisites_changed", (*IN_LINE, "prerequisites", "stranded"), "queue"),
    Rule("place_freed", ("capacity",), "open"),
    Rule("place_freed", ("relayed-capacity",), "relayed"),
    Rule("displaced", ("open",), "capacity"),
    Rule("displaced", ("relayed",), "relayed-capacity"),
    Rule("split", IN_LINE, "parts"),
    # An attempt.
    Rule("taken", ("open", "relayed"), "in-progress", "starts"),
    Rule("released", HELD, "queue", "given back", reopens=True, claim="released"),
    Rule("interrupted", HELD, "queue", "given back", claim="interrupted"),
    Rule("attempt_failed", HELD, "queue", "spent", reopens=True, claim="failed"),
    Rule("hosts_refused", HELD, "parts", "given back", claim="interrupted"),
    Rule("blocked", HELD, "blocked", "given back", tells=_BLOCKER, claim="blocked"),
    Rule("blocked", IN_LINE, "blocked", tells=_BLOCKER),
    Rule("foreign_conflict", HELD, "blocked", "given back", tells=_BLOCKER, claim="blocked"),
    Rule("stopped", HELD, "blocked", "given back", tells=_BLOCKER, claim="blocked"),
    Rule(
        "passed",
        (*HELD, *IN_LINE),
        "queue",
        "all given back",
        reopens=True,
        claim="passed",
        needs_node=True,
    ),
    # Finishing, in the order of `checklist.py`.
    Rule("note_unread", HELD, "queue", "given back", reopens=True, claim="interrupted"),
    Rule("delegated", HELD, "parts", "given back", claim="delegated"),
    Rule("parts_ended", ("parts",), "queue", reopens=True),
    Rule("result_to_check", ("parts",), "queue to be checked", reopens=True),
    Rule("result_relayed", ("parts",), "in-progress", "starts"),
    Rule("artifact_missing", HELD, "queue", "spent", reopens=True, claim="failed"),
    Rule("checks_failed", (*HELD, "pull_request"), "queue", "spent", reopens=True, claim="failed"),
    Rule("checks_failed", ("merge",), "queue", "given back", reopens=True),  # they passed before
    Rule(
        "review_needed", (*HELD, "merge"), "review", tells=("reviewer", "watchers"), claim="review"
    ),
    Rule("returned", ("review",), "queue", "spent", reopens=True),
    Rule("returned_by_operator", ("review",), "queue", reopens=True, needs_node=True),
    Rule("change_ready", ("new", *HELD, "review", "approval", "base"), "merge", claim="done"),
    Rule("finished", (*HELD, "review", "approval"), "done", tells=_ENDING, claim="done"),
    Rule("verdict_given", (*HELD, *_UNSTARTED), "done", tells=("watchers",), claim="done"),
    # A check that fails on the base too.
    Rule("setup_red", HELD, "base", "given back", reopens=True, claim="interrupted"),
    Rule("base_red", HELD, "base", "given back", reopens=True, claim="waiting"),
    Rule("base_red", ("merge",), "base", reopens=True),
    Rule("base_mended", ("base",), "queue to be checked"),
    Rule("base_stayed_red", ("base",), "blocked", tells=_BLOCKER),
    # Landing.
    Rule("conflict", LANDING, "queue", "given back", reopens=True),
    Rule("change_refused", ("merge",), "queue", "spent", reopens=True),
    Rule("pushed", ("merge",), "pull_request"),
    Rule("commented", ("pull_request", "failed"), "queue", "all given back"),
    Rule(
        "out_of_rounds",
        (*IN_LINE, "pull_request", "failed"),
        "blocked",
        "all given back",
        tells=_BLOCKER,
    ),
    Rule("pull_request_lost", LANDING, "merge"),
    Rule("pull_request_closed", LIVE, "cancelled", tells=_ENDING, claim="cancelled"),
    Rule("pull_request_reopened", ("cancelled",), "pull_request"),
    Rule("blocked_again", ("cancelled",), "blocked", tells=_BLOCKER),
    Rule("merged_late", ("failed", "shelved"), "pull_request"),
    Rule("merged", _UNHELD, "done", tells=_ENDING),
    # A proposal.
    Rule(
        "submitted",
        (*HELD, *IN_LINE, "done", "failed", "cancelled"),
        "approval",
        "all given back",
        claim="submitted",
    ),
    Rule("tweaked", ("approval",), "queue"),
    Rule("shelved", ("approval",), "shelved", tells=("watchers",)),
    # The conversation on its issue, or in its thread of mail.
    Rule("asked", HELD, "asked", "given back", tells=("watchers",), claim="blocked"),
    Rule("answered", ("asked", "blocked"), "queue", reopens=True),
    Rule("unanswered", ("asked",), "blocked", tells=_BLOCKER),
    Rule(
        "followed_up",
        ("relayed", "relayed-capacity", "review", "base", "pull_request"),
        "queue",
        "all given back",
    ),
    # From outside.
    Rule("unblocked", (*BLOCKED, "base"), "queue", reopens=True, needs_node=True),
    Rule("retried", ENDED, "queue", "all given back", reopens=True, needs_node=True),
    Rule("cancelled", LIVE, "cancelled", tells=_ENDING, claim="cancelled"),
    Rule("withdrawn", LIVE, "cancelled", tells=("watchers",), claim="cancelled"),
    # These take the place of an event that would have sent the task to the queue.
    Rule("out_of_attempts", (*HELD, "review", *LANDING), "failed", tells=_ENDING),
    Rule("out_of_reopenings", LIVE, "failed", tells=_ENDING),
    Rule("prerequisite_broken", (*LIVE, *ENDED), "stranded", tells=_BLOCKER),
)

TABLE = {(state, rule.event): rule for rule in RULES for state in rule.sources}
