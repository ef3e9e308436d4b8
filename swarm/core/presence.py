"""When a node last called from outside a run, which is all that we see of an external one."""

from swarm.base.actor import Actor
from swarm.base.instants import is_within, past
from swarm.core import node_state
from swarm.store.database import Store
from swarm.store.transaction import Tx

_PRECISION = 30  # seconds, so that a node that polls seldom writes


def note_presence(store: Store, actor: Actor) -> None:
    """Uses its own transaction, since a node that finds nothing to claim is there all the same."""
    with store.read(actor) as tx:
        if is_within(last_seen(tx, actor.name), tx.now, _PRECISION):
            return
    with store.write(actor) as tx:
        node_state.note(tx, actor.name, seen_at=tx.now)


def last_seen(tx: Tx, name: str) -> float | None:
    return past(node_state.of(tx, name).seen_at, tx.now) or None
