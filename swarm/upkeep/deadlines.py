"""A deadline that was set while the clock was ahead runs from when the clock was put back.

It may be the present clock that is wrong, as just after a boot, and a deadline that was moved
then would pass as soon as the clock is right. So the clock must first keep its new time a while.
"""

from typing import Any

from swarm.base.durations import HOUR
from swarm.base.instants import SLACK, is_future
from swarm.core.handoffs import AGEING_STEP
from swarm.core.marks import CLOCK_PUT_BACK
from swarm.holds import holds
from swarm.holds.pauses import release_waiting_work
from swarm.store.database import Store
from swarm.store.tables.access import Credential
from swarm.store.tables.approvals import PENDING, Approval
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.holds import Hold
from swarm.store.tables.keys import ContextKey
from swarm.store.transaction import Tx

BELIEVED_AFTER = HOUR

# The columns that say when each was set and when it ends, and which rows count.
_DEADLINES: tuple[tuple[Any, ...], ...] = (
    (Approval.created_at, Approval.expires_at, PENDING),
    (Hold.renewed_at, Hold.until, Hold.kind.in_([holds.PAUSE, holds.THROTTLE])),
    (ContextKey.updated_at, ContextKey.expires_at),
    (Credential.created_at, Credential.expires_at),
)


def bring_deadlines_back(store: Store) -> None:
    """It only reads unless the clock has been wrong."""
    with store.read() as tx:
        if not (_set_ahead(tx) or _ageing_late(tx) or CLOCK_PUT_BACK.get(tx)):
            return
    with store.write() as tx:
        _bring_back(tx)


def _set_ahead(tx: Tx) -> list[tuple[Any, str, str]]:
    """Each row, with the names of its two columns."""
    soon = tx.now + SLACK
    return [
        (row, start.name, end.name)
        for start, end, *only in _DEADLINES
        for row in tx.all(start.model.select().where(start > soon, end.is_null(False), *only))
    ]


def _ageing_late(tx: Tx) -> list[Handoff]:
    return tx.all(Handoff.select().where(Handoff.ages_at > tx.now + SLACK + AGEING_STEP))


def _bring_back(tx: Tx) -> None:
    ahead, unaged, since = _set_ahead(tx), _ageing_late(tx), CLOCK_PUT_BACK.get(tx)
    if not (ahead or unaged):
        CLOCK_PUT_BACK.set(tx, None)
    elif since is None or is_future(since, tx.now):
        CLOCK_PUT_BACK.set(tx, tx.now)
    elif tx.now - since >= BELIEVED_AFTER:
        for row, start, end in ahead:
            length = getattr(row, end) - getattr(row, start)
            tx.update(row, **{start: since, end: since + length})
        for task in unaged:
            tx.update(task, ages_at=since + AGEING_STEP)
        CLOCK_PUT_BACK.set(tx, None)
        release_waiting_work(tx)  # its wakes were put off to the old end of a hold
