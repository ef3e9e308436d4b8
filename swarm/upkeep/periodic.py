"""Work that each machine does every so often, by whichever process comes by."""

from swarm.base.durations import DAY, MINUTE
from swarm.base.instants import is_within
from swarm.core.machines import this_machine
from swarm.store.prepared import prepared
from swarm.store.tables.machines import LastUpkeep
from swarm.store.transaction import Tx

HEALTH_CHECK = "health"
_GONE_AFTER = 20 * MINUTE

_of_work = prepared(lambda name: LastUpkeep.select().where(LastUpkeep.work == name))


def is_due(tx: Tx, name: str, every: float) -> bool:
    return not is_within(last_done(tx, name), tx.now, every)


def last_done(tx: Tx, name: str) -> float | None:
    return _done_at_by_host(tx, name).get(this_machine(tx))


def note_done(tx: Tx, name: str) -> None:
    is_over = (LastUpkeep.host == this_machine(tx)) | ~LastUpkeep.at.between(
        tx.now - DAY, tx.now + DAY
    )
    tx.execute(LastUpkeep.delete().where((LastUpkeep.work == name) & is_over))
    tx.insert(LastUpkeep, work=name, host=this_machine(tx), at=tx.now)


def others_at_work(tx: Tx, name: str) -> set[str]:
    done_at = _done_at_by_host(tx, name).items()
    return {host for host, at in done_at if abs(tx.now - at) < _GONE_AFTER} - {this_machine(tx)}


def _done_at_by_host(tx: Tx, name: str) -> dict[str, float]:
    return {row.host: row.at for row in tx.all(_of_work(name))}
