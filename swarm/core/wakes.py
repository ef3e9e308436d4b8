"""Starting a node as soon as work arrives for it, within its rate."""

from typing import Any

from swarm.base.days import day_of, next_midnight
from swarm.base.durations import MINUTE
from swarm.base.instants import is_future
from swarm.config.model import Node
from swarm.core import node_state
from swarm.core.outbox import enqueue
from swarm.store.orm import fn
from swarm.store.prepared import prepared
from swarm.store.tables.handoffs import IN_LINE, POOL, TAKEABLE, UNFINISHED, Handoff
from swarm.store.tables.outbox import Outbox
from swarm.store.transaction import Tx

# A wake that is put off for less is waited for by a process; for more, by the outbox alone.
SHORT_DELAY = 10 * MINUTE


def calls_for_a_run() -> Any:
    """A condition that every handoff meets but two, which leave their reader nothing to do.

    One is the report that a part is done, while its whole has yet to be taken again. The other is
    a notice of low priority that tells no outcome, such as a reviewer's words with a yes.
    """
    can_wait = (Handoff.kind == "notice") & (Handoff.priority == "low") & Handoff.outcome.is_null()
    part, whole = Handoff.alias(), Handoff.alias()
    still_waits = (
        part.select(part.id)
        .join(whole, on=whole.id == part.whole)
        .where((part.id == Handoff.reply_to) & (Handoff.outcome == "done"))
        .where(whole.state.in_(("parts", *IN_LINE)) & (whole.receiver == Handoff.receiver))
    )
    return ~can_wait & ~fn.EXISTS(still_waits)


_waiting_since = prepared(
    lambda: (
        Handoff.select(fn.MIN(Handoff.receiver), fn.MIN(Handoff.updated_at))
        .where(UNFINISHED & Handoff.state.in_(TAKEABLE) & calls_for_a_run())
        .group_by(Handoff.receiver.concat(""))  # keeps the planner on the unfinished rows
    )
)
_relayed = prepared(
    lambda name: (
        Handoff.select()
        .where(UNFINISHED & (Handoff.receiver == name) & (Handoff.state == "relayed"))
        .limit(1)
    )
)
_asked = prepared(
    lambda name: Outbox.select(fn.MIN(Outbox.due_at)).where(
        (Outbox.kind == "wake") & (Outbox.once == name)
    )
)


def request_wake(tx: Tx, name: str, at: float | None = None) -> None:
    node = tx.config.nodes.get(name)
    if node and (node.wake or relayed_task(tx, node)):
        enqueue(tx, "wake", once=name, node=name, due_at=at)


def relayed_task(tx: Tx, node: Node) -> Handoff | None:
    """One that a run must only check. That costs no tokens, so it wakes any node."""
    return tx.one(_relayed(node.name)) if node.is_gated else None


def wake_for_priority(tx: Tx, name: str) -> None:
    """A node with `wake: high` must also make room for a task that waits for a place."""
    if (node := tx.config.nodes.get(name)) and node.wake_priority:
        request_wake(tx, name)


def wake_asked_for(tx: Tx, name: str) -> float | None:
    """When the wake that waits in the outbox is due."""
    return tx.value(_asked(name))  # type: ignore[no-any-return]


def work_waiting_since(tx: Tx) -> dict[str, float]:
    """Each that may have an open handoff to take, and since when the oldest has been open."""
    waiting: dict[str, float] = dict(tx.tuples(_waiting_since()))
    if pooled := waiting.pop(POOL, None):
        offering = (node.name for node in tx.config.nodes.values() if node.offers)
        waiting |= {name: min(pooled, waiting.get(name, tx.now)) for name in offering}
    return waiting


def wake_those_with_work(tx: Tx) -> None:
    for name in work_waiting_since(tx):
        request_wake(tx, name)


def count_wake(tx: Tx, node: Node) -> None:
    node_state.note(tx, node.name, woken_at=tx.now, wakes=_wakes_today(tx, node)[1] + 1)


def earliest_wake(tx: Tx, node: Node) -> float:
    last, count = _wakes_today(tx, node)
    after_gap = last + node.wake_gap
    if count >= node.wake_cap:
        return max(after_gap, next_midnight(tx.now, tx.config.timezone))
    return after_gap


def _wakes_today(tx: Tx, node: Node) -> tuple[float, int]:
    state = node_state.of(tx, node.name)
    last, count = state.woken_at or 0.0, state.wakes or 0
    if is_future(last, tx.now):  # the clock was set back
        return 0.0, 0
    zone = tx.config.timezone
    return last, count if count and day_of(last, zone) == day_of(tx.now, zone) else 0
