"""What is stored of each trigger: how its polls went, and which tasks came from it."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from swarm.config.model import Config, Node, Trigger
from swarm.core.privacy import only_visible
from swarm.core.renames import names_of
from swarm.store.orm import SQL, Column, blank, fn
from swarm.store.prepared import prepared
from swarm.store.tables.arrivals import Arrival, TriggerState
from swarm.store.tables.events import OF_A_REFUSAL, Event
from swarm.store.tables.handoffs import UNFINISHED, WAITS_FOR_A_PLACE, Handoff
from swarm.store.transaction import Tx

MOST_WAITING = 100  # tasks of one trigger that have no place in the queue


def _from(node: Any, trigger: Any) -> Any:
    """A subquery for each handoff, which keeps the planner off the trigger's whole history."""
    is_its = (Arrival.task_id == Handoff.id) & (Arrival.node == node) & (Arrival.trigger == trigger)
    return fn.EXISTS(Arrival.select(Arrival.id).where(is_its))


_state = prepared(
    lambda node, trigger: TriggerState.select().where(
        (TriggerState.node == node) & (TriggerState.trigger == trigger)
    )
)
_waiting = prepared(
    lambda node, trigger: Handoff.select(fn.COUNT(SQL("*"))).where(
        (Handoff.receiver == node) & WAITS_FOR_A_PLACE & _from(node, trigger)
    )
)


def all_triggers(config: Config) -> Iterator[tuple[Node, Trigger]]:
    for name in config.triggered_nodes:
        node = config.nodes[name]
        yield from ((node, trigger) for trigger in node.triggers.values())


def state_of(tx: Tx, node: str, trigger: str) -> TriggerState:
    return tx.one(_state(node, trigger)) or blank(TriggerState)


def note_state(tx: Tx, node: str, trigger: str, /, **changes: Column[TriggerState]) -> None:
    state = tx.one(_state(node, trigger)) or tx.insert(TriggerState, node=node, trigger=trigger)
    tx.update(state, **changes)


def count_waiting(tx: Tx, node: str, trigger: str) -> int:
    return int(tx.value(_waiting(node, trigger)))


def unfinished_tasks(tx: Tx, node: str, trigger: str) -> list[Handoff]:
    return tx.all(Handoff.select().where(UNFINISHED & _from(node, trigger)))


def latest_tasks(tx: Tx, node: str, trigger: str, limit: int, before: int | None) -> list[Handoff]:
    """Lists them oldest first."""
    its_own = (Arrival.node == node) & (Arrival.trigger == trigger) & Arrival.task_id.is_null(False)
    tasks = Handoff.select().where(Handoff.id.in_(Arrival.select(Arrival.task_id).where(its_own)))
    visible = only_visible(tx, tasks, Handoff.receiver, Handoff.sender)
    return tx.page(visible.limit(limit), Handoff.id, None, before)


def latest_refusals(tx: Tx, node: str, trigger: str, limit: int) -> list[Event]:
    """Lists them oldest first. An event keeps the name that its trigger had then."""
    names = {trigger, *(state_of(tx, node, trigger).former_names or ())}
    of_node = Event.select().where(OF_A_REFUSAL & (Event.node == node)).limit(limit)
    found: list[Event] = []
    before = None
    while len(found) < limit and (page := tx.page(of_node, Event.id, None, before)):
        found[:0] = [event for event in page if event.data["trigger"] in names]
        before = page[0].id
    return found[-limit:]


def origin_of(tx: Tx, task: Handoff) -> str | None:
    """Names the event that the task goes back to, for its commit to say."""
    arrival = tx.one(Arrival.select().where(Arrival.task_id == task.tree))
    return f"{arrival.node} {arrival.trigger} {arrival.digest}" if arrival else None


def note_taken(tx: Tx, origin: str) -> None:
    """Records an event that a commit names, unless the store knows of it."""
    match origin.split():
        case [node, trigger, digest]:
            node = tx.config.renames.get(node, node)
            known = tx.all(Arrival.select().where(Arrival.digest == digest))
            if not any(each.node in names_of(tx, node) for each in known):
                tx.insert(Arrival, node=node, trigger=trigger, digest=digest)


def follow_renamed_triggers(tx: Tx, node: Node) -> None:
    """A new trigger takes over from one that watched the same source under another name."""
    names = names_of(tx, node.name)
    sources = {name: _source_of(trigger) for name, trigger in node.triggers.items()}
    for name, source in sources.items():
        if state_of(tx, node.name, name).source is not None:
            continue
        alike = TriggerState.node.in_(names) & (TriggerState.source == source)
        for old in tx.all(TriggerState.select().where(alike)):
            if old.trigger == name or sources.get(old.trigger) != source:
                _take_over(tx, node.name, name, old)
    for name, source in sources.items():
        note_state(tx, node.name, name, source=source)


def _take_over(tx: Tx, node: str, name: str, old: TriggerState) -> None:
    former = {
        *(state_of(tx, node, name).former_names or ()),
        old.trigger,
        *(old.former_names or ()),
    }
    note_state(
        tx,
        node,
        name,
        former_names=sorted(former - {name}),
        mail_place=old.mail_place,
        event_at=old.event_at,
        task_id=old.task_id,
        counted_to=old.counted_to,
    )
    if old.trigger != name:
        tx.delete(old)
        its_own = (Arrival.node == old.node) & (Arrival.trigger == old.trigger)
        tx.execute(Arrival.update(trigger=name).where(its_own))


def _source_of(trigger: Trigger) -> str:
    """A digest, since a command may hold a secret. A webhook's address holds its own name."""
    watches = "" if trigger.kind == "webhook" else trigger.watches
    return sha256(f"{trigger.kind} {watches}".encode(errors="surrogatepass")).hexdigest()[:16]
