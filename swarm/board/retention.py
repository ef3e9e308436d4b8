"""Retention: old handoffs go with their claims, events and files. Digests stay."""

from typing import Any

from swarm.core.approvals import IS_REQUEST
from swarm.core.handoffs import DIGEST, TASK
from swarm.store.blobs import drop_unused_blobs
from swarm.store.database import Store
from swarm.store.orm import fn
from swarm.store.tables.approvals import Approval, Showing
from swarm.store.tables.board import Dependency, HandoffFile, Watcher
from swarm.store.tables.conversations import HeardComment, OutsideReply
from swarm.store.tables.events import Event
from swarm.store.tables.handoffs import UNFINISHED, Claim, Handoff, OutsidePart
from swarm.store.tables.words import HandoffWords
from swarm.store.transaction import Tx

_AT_ONCE = 500  # other writers get their turn between batches
_BELONGINGS: tuple[Any, ...] = (
    Claim.handoff_id,
    OutsidePart.whole,
    Dependency.dependent,
    Dependency.prerequisite,
    Watcher.handoff_id,
    HeardComment.task_id,
    OutsideReply.task_id,
    HandoffWords.id,
    Handoff.id,
)


def prune_handoffs(store: Store, before: float) -> int:
    """A tree stays whole while it has a task that is unfinished or awaited, or any recent news."""
    pruned = files = cursor = 0
    while True:
        with store.write() as tx:
            columns = (Handoff.id, Handoff.root, Handoff.kind, Handoff.created_at, Handoff.ended_at)
            batch = Handoff.select(*columns).where(Handoff.id > cursor).order_by(Handoff.id)
            rows = [row for row in tx.tuples(batch.limit(_AT_ONCE)) if row[3] < before]
            roots = {
                each: root or each
                for each, root, kind, _, ended_at in rows
                if kind != DIGEST and ended_at is not None and ended_at < before
            }
            kept = _trees_in_use(tx, set(roots.values()), before) if roots else set()
            if ids := [each for each, root in roots.items() if root not in kept]:
                in_trees = Event.root.in_(list({roots[each] for each in ids}))
                tx.execute(Event.delete().where(in_trees & Event.handoff_id.in_(ids)))
                files += tx.execute(HandoffFile.delete().where(HandoffFile.handoff_id.in_(ids)))
                # The last of them stays, so that its id is never given out again.
                last = tx.value(Approval.select(fn.MIN(Approval.id))) or 0
                asked = ~IS_REQUEST & Approval.handoff_id.in_(ids) & (Approval.id != last)
                tx.execute(Approval.delete().where(asked))
                seen = (Showing.kind != "rollback") & Showing.ref.in_(ids)
                tx.execute(Showing.delete().where(seen))
                for column in _BELONGINGS:
                    tx.execute(column.model.delete().where(column.in_(ids)))
                pruned += len(ids)
            if not rows:
                if files:
                    drop_unused_blobs(tx)
                return pruned
            cursor = rows[-1][0]


def _trees_in_use(tx: Tx, roots: set[int], before: float) -> set[int]:
    root = fn.COALESCE(Handoff.root, Handoff.id)
    is_unfinished = UNFINISHED & (Handoff.kind == TASK)
    awaited = Dependency.select(Dependency.prerequisite).where(
        Dependency.dependent.in_(Handoff.select(Handoff.id).where(is_unfinished))
    )
    queries = (
        Handoff.select(root).where(is_unfinished),
        Handoff.select(root).where(Handoff.id.in_(awaited)),
        Event.select(Event.root).where(Event.root.in_(list(roots)) & (Event.at >= before)),
    )
    return {each for query in queries for (each,) in tx.tuples(query.distinct())}
