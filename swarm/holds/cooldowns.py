"""A backend that cannot serve one node is kept from all, until its reset or the next probe."""

from collections.abc import Collection
from typing import Final

from swarm.base.actor import SYSTEM
from swarm.base.days import clock_time
from swarm.base.durations import HOUR, MINUTE, WEEK
from swarm.base.instants import is_future, is_within, past
from swarm.core.marks import OUTAGE_TOLD
from swarm.core.messages import notify
from swarm.core.wakes import wake_those_with_work
from swarm.holds import holds
from swarm.store.tables.holds import CoolDownCause, Hold
from swarm.store.transaction import Tx

LONGEST = WEEK
PROBE_EVERY = HOUR
FIRST_PROBE = 5 * MINUTE  # of an outage, which is often brief
_TELL_AGAIN_AFTER = 6 * HOUR  # of an outage: each notice costs a model run

LIMIT: Final = "limit"
LOGIN: Final = "login"
OUTAGE: Final = "outage"


def cool_downs(tx: Tx) -> list[Hold]:
    return [hold for hold in holds.holds_on(tx, None) if hold.kind == holds.COOL_DOWN]


def account_in(hold: Hold) -> str:
    return (hold.backend or "").partition("@")[0]


def cool_down(
    tx: Tx, scope: str, cause: CoolDownCause, reason: str, reset_at: float | None
) -> Hold:
    known = cool_downs(tx)
    old = next((hold for hold in known if hold.backend == scope), None)
    if old and holds.is_in_force(tx, old) and not _tells_more(cause, reset_at, old):
        return old  # runs that were under way meet the same failure
    believed = (hold for hold in known if not is_future(hold.renewed_at, tx.now))
    before = {(account_in(h), h.cause) for h in believed if h.is_guess or holds.is_in_force(tx, h)}
    strikes = old.strikes + 1 if old and old.cause == cause else 1
    wait = FIRST_PROBE * 2 ** min(strikes - 1, 10) if cause == OUTAGE else PROBE_EVERY
    until = tx.now + min(wait, PROBE_EVERY)
    if reset_at and reset_at > tx.now:
        until = min(reset_at, tx.now + LONGEST)
    hold = holds.place(
        tx,
        old,
        kind=holds.COOL_DOWN,
        backend=scope,
        set_by=SYSTEM,
        until=until,
        strikes=strikes,
        is_guess=cause != LIMIT or until != reset_at,
        cause=cause,
        reason=reason,
    )
    if (account_in(hold), cause) not in before:
        _tell_top_level(tx, hold)
        holds.request_health_check(tx)
    return hold


def backend_works(tx: Tx, scopes: Collection[str], started_at: float) -> None:
    """A start from before the failure proves nothing about now."""
    its_own = (hold for hold in cool_downs(tx) if hold.backend in scopes)
    over = [hold for hold in its_own if past(hold.renewed_at, tx.now) <= started_at]
    for hold in over:
        holds.lift(tx, hold)
    if over:
        wake_those_with_work(tx)
        holds.request_health_check(tx)


def probe_now(tx: Tx, hold: Hold) -> None:
    tx.update(hold, until=tx.now, is_guess=True)


def describe(tx: Tx, hold: Hold) -> str:
    assert hold.until is not None
    state = {LIMIT: "is at its limit", LOGIN: "is not logged in", OUTAGE: "is unavailable"}
    when = clock_time(hold.until, tx.config.timezone)
    ending = f"it is tried again from {when}" if hold.is_guess else f"it resets at {when}"
    return f"{hold.backend} {state[hold.cause or OUTAGE]} ({hold.reason}); {ending}"


def _tells_more(cause: str, reset_at: float | None, old: Hold) -> bool:
    if (cause == OUTAGE) != (old.cause == OUTAGE):
        return cause != OUTAGE
    return reset_at is not None


def _tell_top_level(tx: Tx, hold: Hold) -> None:
    if hold.cause == OUTAGE:
        mark = OUTAGE_TOLD.of(account_in(hold))
        if is_within(mark.get(tx), tx.now, _TELL_AGAIN_AFTER):
            return
        mark.set(tx, tx.now)
    text = f"The backend {describe(tx, hold)}. Nodes use their next backend, or wait."
    for name in tx.config.top_level:
        if tx.config.nodes[name].children:  # a lone worker has nobody to steer
            notify(tx, name, f"{text} No task is lost, and the operator has been told.")
