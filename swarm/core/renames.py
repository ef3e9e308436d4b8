"""`renamed_from`: a node takes over all that was stored under its old name."""

import json
from typing import Any, get_args, get_type_hints

from swarm.core import keys, node_state
from swarm.core.events import record
from swarm.core.marks import RENAMES_APPLIED
from swarm.core.runs import live_runs
from swarm.store.orm import NODE_NAME, JsonField
from swarm.store.schema import all_tables, columns_marked
from swarm.store.shapes import card, work
from swarm.store.shapes.payloads import ONCE_FOR_A_NODE, Payloads
from swarm.store.shapes.renames import fields_of, holds_names, renamed
from swarm.store.tables.board import Watcher
from swarm.store.tables.nodes import FormerName
from swarm.store.tables.outbox import Outbox, OutboxKind
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx


def renames_are_due(tx: Tx) -> bool:
    return bool(tx.config.renames) and RENAMES_APPLIED.get(tx) != dict(tx.config.renames)


def names_of(tx: Tx, node: str) -> list[str]:
    """Today's, then all earlier ones: a stored digest cannot be renamed, so each is tried."""
    in_config = [old for old, new in tx.config.renames.items() if new == node]
    return list(dict.fromkeys([node, *in_config, *_stored_names(tx, node)]))


def _stored_names(tx: Tx, node: str) -> list[str]:
    its = FormerName.select().where(FormerName.node == node).order_by(FormerName.name)
    return [row.name for row in tx.all(its)]


def apply_renames(tx: Tx) -> None:
    # A run keeps its config, so it goes on writing under the old name: its rename waits.
    busy = {run.node for run in live_runs(tx)}
    ready = {old: new for old, new in tx.config.renames.items() if old not in busy}
    for old, new in ready.items():
        for name in sorted(
            {*names_of(tx, old), *names_of(tx, new)} - {new, *_stored_names(tx, new)}
        ):
            tx.insert(FormerName, node=new, name=name)
        node_state.make_way(tx, old, new)
        keys.make_way(tx, old, new)
        _give_way(tx, old, new)
        changed = sum(
            tx.execute(column.model.update({column: new}).where(column == old))
            for column in columns_marked(NODE_NAME)
        )
        rename_hidden(tx, old, new)
        if changed:
            record(tx, "node.renamed", new, renamed_from=old)
    RENAMES_APPLIED.set(tx, ready)


def _give_way(tx: Tx, old: str, new: str) -> None:
    """Where both names have a tick or a watch, the new name's stands."""
    watched = Watcher.select(Watcher.handoff_id).where(Watcher.name == new)
    tx.execute(Watcher.delete().where((Watcher.name == old) & Watcher.handoff_id.in_(watched)))
    ticks = Run.select(Run.tick).where(Run.node == new)
    tx.execute(Run.update(tick=None).where((Run.node == old) & Run.tick.in_(ticks)))


def rename_hidden(tx: Tx, old: str, new: str) -> None:
    for column in json_columns():
        _rename_within(tx, column, shape_of(column), old, new)
    for kind in get_args(OutboxKind):
        shape = fields_of(Payloads)[kind]
        _rename_within(tx, Outbox.payload, shape, old, new, Outbox.kind == kind)
    for_old = Outbox.kind.in_(ONCE_FOR_A_NODE) & (Outbox.once == old)
    tx.execute(Outbox.update(once=new).where(for_old))


def json_columns() -> list[JsonField[Any]]:
    fields = (field for table in all_tables() for field in table._meta.sorted_fields)
    return [field for field in fields if isinstance(field, JsonField)]


def shape_of(column: JsonField[Any]) -> Any:
    """A quoted shape is one of the card's module."""
    holder = type("Holder", (), {"__annotations__": {"shape": column.shape}})
    return get_type_hints(holder, vars(card) | vars(work), {}, include_extras=True)["shape"]


def _rename_within(tx: Tx, column: Any, shape: Any, old: str, new: str, *among: Any) -> None:
    if not holds_names(shape):
        return
    table = column.model
    mentions = column.cast("TEXT").contains(json.dumps(old)[1:-1])
    for row_id, text in tx.tuples(table.select(table.id, column).where(mentions, *among)):
        value = json.loads(text)
        if (mended := renamed(value, shape, old, new)) != value:
            tx.execute(table.update({column: mended}).where(table.id == row_id))
