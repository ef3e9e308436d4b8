"""Retention in the store: each step removes a batch, and says how many rows that was."""

from typing import Any

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.base.durations import DAY
from swarm.core import node_state
from swarm.core.events import last_seq
from swarm.core.machines import differing_configs
from swarm.core.outbox import payload_of
from swarm.store.orm import fn
from swarm.store.tables.approvals import PENDING, UNSETTLED, Approval, Deploy
from swarm.store.tables.events import Event
from swarm.store.tables.handoffs import UNFINISHED, Handoff
from swarm.store.tables.keys import ContextKey, KeyVersion
from swarm.store.tables.outbox import Outbox
from swarm.store.tables.threads import Reply, Thread, ThreadToken
from swarm.store.transaction import Tx

KEPT_FOR = 90 * DAY
STRAY_REPLIES_KEPT = 1000  # those that belong to no thread
_AT_ONCE = 500


def prune_threads(tx: Tx) -> int:
    """Its replies go only with its tokens, so reading one of them again can do nothing."""
    asking = Approval.select(Approval.thread_id).where(PENDING & Approval.thread_id.is_null(False))
    unsettled = Deploy.select(Deploy.id).where(UNSETTLED)
    unfinished = Handoff.select(Handoff.id).where(UNFINISHED)
    blockers = Handoff.select(Handoff.id).where(Handoff.reply_to.in_(unfinished))
    answered = Reply.select(Reply.thread_id).where(Reply.answered_at > tx.now - KEPT_FOR)
    awaited = Thread.select(Thread.id).where(
        Thread.id.in_(asking)
        | (Thread.kind == "deploy") & Thread.ref.in_(unsettled)
        | Thread.kind.in_(["handoff", "review", "task"])
        & (Thread.ref.in_(unfinished) | Thread.ref.in_(blockers))
        | Thread.id.in_(answered)
        | Thread.id.in_(_threads_in_use(tx))
    )
    old = (Thread.created_at < tx.now - KEPT_FOR) & Thread.id.not_in(awaited)
    ids = [each for (each,) in tx.tuples(Thread.select(Thread.id).where(old).limit(_AT_ONCE))]
    columns: tuple[Any, ...] = (ThreadToken.thread_id, Reply.thread_id, Thread.id)
    for column in columns if ids else ():
        tx.execute(column.model.delete().where(column.in_(ids)))
    return len(ids)


def _threads_in_use(tx: Tx) -> list[int]:
    """Those with a letter still to be sent."""
    letters: list[Outbox] = tx.all(Outbox.select().where(Outbox.kind.in_(["mail", "telegram"])))
    return [
        payload_of(row)["mail" if row.kind == "mail" else "telegram"]["thread"] for row in letters
    ]


def prune_stray_replies(tx: Tx) -> int:
    strays = Reply.select(Reply.id).where(Reply.thread_id.is_null()).order_by(Reply.id.desc())
    old = Reply.id.in_(strays.offset(STRAY_REPLIES_KEPT).limit(_AT_ONCE))
    # Today's answers are counted, to stop an exchange with an autoresponder.
    is_counted = fn.COALESCE(Reply.answered_at, 0) > tx.now - DAY
    return tx.execute(Reply.delete().where(old & ~is_counted))


def prune_events(tx: Tx) -> int:
    """A handoff's go with it. The last one stays, since streams go on from its number."""
    if (kept_for := tx.config.retention.handoffs) is None:
        return 0
    old = Event.handoff_id.is_null() & (Event.at < tx.now - kept_for) & (Event.id < last_seq(tx))
    batch = Event.select(Event.id).where(old).order_by(Event.id).limit(_AT_ONCE)
    return tx.execute(Event.delete().where(Event.id.in_(batch)))


def prune_dead_keys(tx: Tx) -> int:
    """The versions of keys that were deleted, or have expired."""
    before = tx.now - KEPT_FOR
    tx.execute(ContextKey.delete().where(ContextKey.expires_at < before))
    same = (ContextKey.node == KeyVersion.node) & (ContextKey.name == KeyVersion.name)
    is_dead = ~fn.EXISTS(ContextKey.select(ContextKey.id).where(same))
    old = KeyVersion.select(KeyVersion.id).where(is_dead & (KeyVersion.updated_at < before))
    return tx.execute(KeyVersion.delete().where(KeyVersion.id.in_(old.limit(_AT_ONCE))))


def prune_former_nodes(tx: Tx) -> int:
    """What is kept for nodes that have left. Where machines differ, another may still have one."""
    if differing_configs(tx):
        return 0
    known = {*tx.config.nodes, *tx.config.renames, OPERATOR, SYSTEM}
    return node_state.forget_others(tx, known)


STEPS = (prune_threads, prune_stray_replies, prune_events, prune_dead_keys, prune_former_nodes)
