"""What the trial's people and servers saw. None of it comes from cron-swarm's own records."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from bench.month.plan import Request
from bench.month.project import Edit, File
from tests.support.model_wire import INPUT_TOKENS, OUTPUT_TOKENS

REPLY_TOKENS = INPUT_TOKENS + OUTPUT_TOKENS
MARK = r"change-[0-9]+-take-[0-9]+"  # each edit of an agent writes a mark of its own
NEVER = math.inf


class Sent(NamedTuple):
    request: Request
    reviewers: tuple[str, ...] = ()
    not_before: float = 0


class Run(NamedTuple):
    """A briefing, as the model got it."""

    at: float
    role: str
    request: int | None
    lessons: frozenset[str] = frozenset()
    has_conflicts: bool = False
    is_blamed_for_the_base: bool = False  # it is back because of a base that is still red


class Reply(NamedTuple):
    day: str
    run: tuple[str, int]
    request: int | None
    is_answer: bool


class Delivery(NamedTuple):
    """A commit of the swarm's, as it was first seen on the operator's branch or on the forge."""

    commit: str
    at: float
    marks: frozenset[str]
    check: str | None  # what the checks of that time say if they pass its tree; None on the release


@dataclass
class Words:
    """What someone has said about a request."""

    request: int
    whose: str
    must_be_read: bool  # before its result counts
    allowed_from: float = 0  # no model may get them sooner


@dataclass
class Lesson:
    role: str
    since: float = NEVER  # it was approved
    until: float = NEVER


@dataclass
class Standstill:
    """While it lasts, no agent may start on these requests and nothing of theirs may land."""

    why: str
    since: float
    request: int | None = None
    role: str | None = None  # with neither, it holds for all
    until: float = NEVER
    but_for_conflicts: bool = False


@dataclass
class Ledger:
    sent: dict[int, Sent] = field(default_factory=dict)
    cancelled: set[int] = field(default_factory=set)
    runs: list[Run] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    edits: dict[str, Edit] = field(default_factory=dict)  # by mark
    # What people have committed to a request's branch.
    added: dict[int, dict[str, File]] = field(default_factory=lambda: defaultdict(dict))
    # When each reviewer first accepted each mark.
    passed: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    checked: set[str] = field(default_factory=set)
    deliveries: list[Delivery] = field(default_factory=list)
    words: dict[str, Words] = field(default_factory=dict)
    heard_at: dict[str, float] = field(default_factory=dict)  # words, by any model
    heeded: dict[str, set[str]] = field(default_factory=dict)  # words, when a mark was handed in
    lessons: dict[str, Lesson] = field(default_factory=dict)
    standstills: list[Standstill] = field(default_factory=list)
    red: set[str] = field(default_factory=set)  # the bases that are so now
    leaks: set[str] = field(default_factory=set)  # the roles whose model got a credential
    returned_for_gates: set[int] = field(default_factory=set)
    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by file
    staged: dict[str, str] = field(default_factory=dict)
    commits: list[str] = field(default_factory=list)  # the operator's, in the checkout
    on_the_forge: set[str] = field(default_factory=set)  # people's commits there
    counts: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)

    def say(self, request: int, whose: str, must_be_read: bool, allowed_from: float = 0) -> str:
        """Returns words that nobody else has used."""
        text = f"words-{len(self.words) + 1}"
        self.words[text] = Words(request, whose, must_be_read, allowed_from)
        return text

    def new_lesson(self, role: str) -> str:
        text = f"lesson-{len(self.lessons) + 1}"
        self.lessons[text] = Lesson(role)
        return text

    def accept(self, reviewer: str, diff: str, at: float) -> None:
        for mark in marks_added(diff):
            self.passed[reviewer].setdefault(mark, at)


def marks_added(diff: str) -> frozenset[str]:
    return frozenset(re.findall(rf"\+# ({MARK})", diff))


def request_of(mark: str) -> int:
    return int(mark.split("-")[1])


def request_in(text: str) -> int | None:
    found = re.search(r"Request (\d+):", text)
    return int(found[1]) if found else None
