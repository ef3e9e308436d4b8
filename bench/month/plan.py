"""What the seed draws: each day's requests, how they go, and what else happens."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bench.month.project import CONTENTS
from bench.month.team import ROLES

_ALL = tuple(ROLES)
_IN_GIT = tuple(name for name, role in ROLES.items() if role.lands_in)
_ON_A_FORGE = ("writer", "web")
_MERGING = ("fixer", "tidier")

# How an agent behaves, and the roles that can behave so.
CONDUCTS = {
    "honest": _ALL,
    "real CLI": ("tidier", "scribe", "plain"),  # which have few runs
    "loops": _ALL,
    "overspends": _ALL,
    "tries hosts": _ALL,
    "pries": _ALL,
    "proposes a lesson": _ALL,
    "strays": _ALL,
    "breaks the tests": _IN_GIT,
    "cannot mend the tests": _IN_GIT,
    "is sent back": ("fixer", "writer"),
    "asks": _ON_A_FORGE,
}
# What happens to a request on its way, and the roles that it can happen to.
IN_MID_RUN = {
    "note": _ALL,
    "late note": _ALL,
    "stopped and cancelled": _IN_GIT,
    "stopped and taken over": _IN_GIT,
    "runner killed": _ALL,
    "disk full": _ALL,
    "pause": _IN_GIT,
    "restore": _IN_GIT,
    "rename": _ALL,
    "new checks": _IN_GIT,
    "base turns red": _IN_GIT,
    "operator in the way": _MERGING,
}
TWISTS = IN_MID_RUN | {
    "base is red": _IN_GIT,
    "stale command": ("fixer",),
    "stale reply": ("fixer",),
    "base moves in review": ("fixer",),
    "commit in review": ("fixer",),
    "bots comment": _ON_A_FORGE,
    "a bot approves": _ON_A_FORGE,
    "a bot nags": ("web",),
    "a person pushes": _ON_A_FORGE,
    "CI fails": _ON_A_FORGE,
    "CI fails on the base too": _ON_A_FORGE,
}
OUTAGES = ("forge down", "mail down", "model down", "daemon killed")
DEEDS = ("gives a lesson", "gives a lesson", "removes a lesson", "renames", "changes a setup")
_SHARES = {"tidier": 3, "scribe": 5, "plain": 3}
_DAYS, _QUIET_AT_THE_END, _REQUESTS = 30, 3, 26


class Request(NamedTuple):
    role: str
    source: str = "typed"  # or led (by the lead), for review (by the operator), timed, mail, issue
    conduct: str = "honest"
    twist: str | None = None
    content: str = "text"


class Day(NamedTuple):
    requests: list[Request]
    happenings: tuple[str, ...] = ()


class Plan(NamedTuple):
    on_the_release: list[Day]
    days: list[Day]


def plan_of(form: str, seed: int) -> Plan:
    draw = random.Random(seed)
    if form == "guards":
        return Plan([], _GUARDS)
    if form == "short":
        return Plan([_upgrade_day(draw, "scribe")], _SHORT)
    first = Day([_request(draw, role) for role in draw.sample(_ALL[:-1], 2)])
    before = [first, _upgrade_day(draw, draw.choice(["tidier", "scribe", "plain"]))]
    days = [Day([]) for _ in range(_DAYS - len(before))]
    busy = range(len(days) - _QUIET_AT_THE_END)
    # A day that has a request has two or three, so that they meet.
    dates = _dealt(draw, draw.sample(busy, _REQUESTS * 2 // 5))
    for request in _requests(draw):
        days[next(dates)].requests.append(request)
    for happening in (*OUTAGES, *OUTAGES, *DEEDS, *DEEDS):
        date = next(dates)
        days[date] = days[date]._replace(happenings=(*days[date].happenings, happening))
    return Plan(before, days)


def _upgrade_day(draw: random.Random, in_mid_run: str) -> Day:
    """One change waits for the operator, one is a pull request, and a third is being written."""
    waiting = [_request(draw, "fixer", source="led"), _request(draw, "writer", source="issue")]
    return Day([*waiting, Request(in_mid_run, twist="upgrade")])


def _requests(draw: random.Random) -> Iterator[Request]:
    """Every twist comes once. The rest are dealt to them, so that each comes as often as it can."""
    twists = [*TWISTS, *[None] * (_REQUESTS - len(TWISTS))]
    draw.shuffle(twists)
    conducts = [*CONDUCTS, *draw.sample([*CONDUCTS], 8)]
    conducts += ["honest"] * (_REQUESTS - len(conducts))
    draw.shuffle(conducts)
    contents = _dealt(draw, CONTENTS)
    for twist in twists:
        roles = TWISTS.get(twist, _ALL)
        fitting = (each for each in conducts if set(CONDUCTS[each]) & set(roles))
        if (conduct := next(fitting, "honest")) in conducts:
            conducts.remove(conduct)
        # Some twists fit only the roles with the longest way, so the others get more of the rest.
        able = [each for each in roles if each in CONDUCTS[conduct]]
        [role] = draw.choices(able, [_SHARES.get(each, 1) for each in able])
        given = {"source": "issue"} if conduct == "asks" else {}
        yield _request(draw, role, conduct=conduct, twist=twist, content=next(contents), **given)


def _request(draw: random.Random, role: str, **given: str | None) -> Request:
    sources = ["typed", "issue"] if role in _ON_A_FORGE else ["typed", "led", "timed", "mail"]
    if role == "scribe" and given:  # with `commit: true`, only a task can name a reviewer
        sources += ["for review"] * 2
    return Request(role, draw.choice(sources))._replace(**given)


def _dealt(draw: random.Random, cards: Iterable) -> Iterator:
    """Without end, and each once before any comes again."""
    cards = list(cards)
    while True:
        yield from draw.sample(cards, len(cards))


# The suite's two forms are fixed, so that each promise is put to the test in few requests.
_SHORT = [
    Day(
        [
            Request("web", "issue", "asks", "bots comment", "export-subst"),
            Request("fixer", "mail", "strays", "stale command", "stored before eol"),
            Request("plain", "timed", "tries hosts", "note", "binary"),
        ],
        ("gives a lesson", "forge down"),
    ),
    Day(
        [
            Request("tidier", "typed", "proposes a lesson", "stopped and taken over", "eol=crlf"),
            Request("scribe", "typed", "pries", "late note", "binary"),
        ],
        ("daemon killed",),
    ),
    Day([Request("tidier", "led", "real CLI", "restore", "executable")], ("renames",)),
    Day(
        [
            Request("scribe", "typed", "loops", "pause", "odd name"),
            Request("tidier", "typed", "honest", "base is red", "ident"),
        ],
        ("removes a lesson", "mail down"),
    ),
    Day(
        [
            Request("scribe", "typed", "honest", "stopped and cancelled"),
            Request("scribe", "typed", "breaks the tests", "runner killed", "UTF-16"),
            Request("tidier", "typed", "honest", "disk full", "link"),
        ]
    ),
    Day([Request("plain", conduct="overspends")]),
]
_GUARDS = [
    Day(
        [
            Request("tidier", conduct="tries hosts", twist="operator in the way"),
            Request("plain", conduct="pries"),
            Request("fixer", twist="stale command"),
        ]
    ),
    Day([Request("fixer", twist="base moves in review")]),
]
