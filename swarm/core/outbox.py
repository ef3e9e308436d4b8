"""What must follow a change, stored with it. `swarm.upkeep.outbox` carries it out."""

from collections.abc import Mapping
from typing import cast

from swarm.base.durations import HOUR, MINUTE
from swarm.store.prepared import prepared
from swarm.store.shapes.payloads import Payloads
from swarm.store.tables.outbox import Outbox, OutboxKind
from swarm.store.transaction import Tx

TAKEN_FOR = 5 * MINUTE  # after this, whoever took a row is thought dead
FIRST_RETRY = 15
LONGEST_RETRY = HOUR

_untaken = prepared(
    lambda kind, once: Outbox.select().where(
        (Outbox.kind == kind) & (Outbox.once == once) & Outbox.taken_until.is_null()
    )
)
_due = prepared(
    lambda now: Outbox.select().where(Outbox.due_at <= now).order_by(Outbox.due_at, Outbox.id)
)


def enqueue(
    tx: Tx,
    kind: OutboxKind,
    payload: Mapping[str, object] | None = None,
    *,
    once: str | None = None,
    node: str | None = None,
    due_at: float | None = None,
) -> None:
    due_at = tx.now if due_at is None else due_at
    if once is not None and (waiting := tx.one(_untaken(kind, once))):
        tx.update(waiting, due_at=min(waiting.due_at, due_at))
    else:
        tx.insert(
            Outbox,
            created_at=tx.now,
            due_at=due_at,
            kind=kind,
            once=once,
            node=node,
            payload=payload or {},
        )
    tx.filled_outbox = True


def payload_of(row: Outbox) -> Payloads:
    """Its payload, under its kind: `payload_of(row)["merge"]`."""
    return cast("Payloads", {row.kind: row.payload})


def task_of(row: Outbox) -> int | None:
    """The task that the row is about, if it is about one."""
    return cast("int | None", row.payload.get("task"))


def due_rows(tx: Tx) -> list[Outbox]:
    return [row for row in tx.all(_due(tx.now)) if (row.taken_until or 0) < tx.now]


def due_of_kind(tx: Tx, kind: OutboxKind) -> list[Outbox]:
    """Includes the rows that another process has taken."""
    return [row for row in tx.all(_due(tx.now)) if row.kind == kind]


def rows_about(tx: Tx, kind: OutboxKind, task_id: int) -> list[Outbox]:
    of_kind = tx.all(Outbox.select().where(Outbox.kind == kind))
    return [row for row in of_kind if task_of(row) == task_id]


def hasten(tx: Tx, kind: OutboxKind, task_id: int) -> bool:
    """Makes a task's rows of this kind due now. Returns whether it has any."""
    rows = rows_about(tx, kind, task_id)
    for row in rows:
        tx.update(row, due_at=min(row.due_at, tx.now))
        tx.filled_outbox = True
    return bool(rows)


def take(tx: Tx, row_id: int) -> Outbox | None:
    """Returns None if another process has it, or has done it."""
    row = tx.get(Outbox, row_id)
    if row is None or row.due_at > tx.now or (row.taken_until or 0) >= tx.now:
        return None
    tx.update(row, taken_until=tx.now + TAKEN_FOR)
    return row


def complete(tx: Tx, row_id: int) -> None:
    if row := tx.get(Outbox, row_id):
        tx.delete(row)


def postpone(tx: Tx, row_id: int, error: str, at_least: float = 0) -> None:
    if row := tx.get(Outbox, row_id):
        due_at = tx.now + max(
            min(FIRST_RETRY * 2 ** min(row.failures, 20), LONGEST_RETRY), at_least
        )
        tx.update(row, taken_until=None, failures=row.failures + 1, error=error, due_at=due_at)
