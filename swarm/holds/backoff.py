"""What a run's ending means for its node's next runs."""

from swarm.base.actor import SYSTEM
from swarm.base.durations import HOUR, MINUTE
from swarm.base.text import one_line
from swarm.core import usage
from swarm.holds import holds
from swarm.store.tables.holds import BackOffCause, Hold
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx

STRIKES = 3
FIRST_WAIT = 15 * MINUTE
LONGEST_WAIT = 6 * HOUR


def after_run(tx: Tx, run: Run, cause: BackOffCause | None) -> None:
    if run.status == "ok":
        forgive(tx, run.node)
        return
    if run.status != "stopped":
        usage.count(tx, run.node, failed=1)
    reason = one_line(run.reason or run.status, 300)
    if cause == "survivors":
        reason = f"a process of run {run.id} could not be ended"
        holds.place(tx, None, kind=holds.SURVIVORS, node=run.node, set_by=SYSTEM, reason=reason)
        holds.request_health_check(tx)
    elif cause == "base" and run.task_id:  # the task waits instead
        return
    elif cause not in ("backend", "stopped"):  # a cool-down covers the first
        _strike(tx, run.node, cause, reason)


def forgive(tx: Tx, node: str, only: BackOffCause | None = None) -> None:
    if (hold := _back_off_of(tx, node)) and only in (None, hold.cause):
        if is_failing(hold):
            holds.request_health_check(tx)
        holds.lift(tx, hold)


def is_failing(hold: Hold) -> bool:
    """What cannot even start will not mend itself, so once is enough."""
    return hold.strikes >= STRIKES or hold.cause is not None


def _strike(tx: Tx, node: str, cause: BackOffCause | None, reason: str) -> None:
    old = _back_off_of(tx, node)
    strikes = old.strikes + 1 if old else 1
    wait = FIRST_WAIT * 2 ** min(strikes - STRIKES, 10) if strikes >= STRIKES else 0
    hold = holds.place(
        tx,
        old,
        kind=holds.BACK_OFF,
        node=node,
        set_by=SYSTEM,
        until=tx.now + min(wait, LONGEST_WAIT) if wait else 0,
        strikes=strikes,
        cause=cause or (old.cause if old and old.cause != "base" else None),
        reason=reason,
    )
    if is_failing(hold):
        holds.request_health_check(tx)


def _back_off_of(tx: Tx, node: str) -> Hold | None:
    return next((h for h in holds.holds_on(tx, node) if h.kind == holds.BACK_OFF), None)
