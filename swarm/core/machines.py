"""The machines that share a store: which config each runs, and whose daemon is the active one."""

from swarm.base.durations import DAY, HOUR
from swarm.base.instants import is_within
from swarm.config.installed import this_host
from swarm.core.events import record
from swarm.core.marks import LEAD
from swarm.store.tables.machines import Machine
from swarm.store.transaction import Tx

DAEMON_LEASE = 60.0
_FORGOTTEN_AFTER = DAY + 2 * HOUR


def this_machine(tx: Tx) -> str:
    """A store of one machine does not name it, so that the host may be renamed."""
    return this_host() if tx.engine.is_shared else ""


def sightings(tx: Tx) -> dict[str, Machine]:
    known = tx.all(Machine.select().order_by(Machine.id))
    return {each.host: each for each in known if abs(tx.now - each.seen) < _FORGOTTEN_AFTER}


def sighting_is_due(tx: Tx, host: str) -> bool:
    known = sightings(tx)
    own = known.get(host)
    if own is None or own.digest != tx.config.digest or not is_within(own.seen, tx.now, HOUR):
        return True
    return any(
        each.digest != own.digest and own.seen < each.since <= tx.now for each in known.values()
    )


def note_sighting(tx: Tx, host: str) -> None:
    tx.execute(Machine.delete().where(Machine.host.not_in(list(sightings(tx)))))
    digest = tx.config.digest
    if own := sightings(tx).get(host):
        since = min(own.since, tx.now) if own.digest == digest else tx.now
        tx.update(own, digest=digest, since=since, seen=tx.now)
    else:
        tx.insert(Machine, host=host, digest=digest, since=tx.now, seen=tx.now)


def differing_configs(tx: Tx) -> list[list[str]]:
    """Hosts by config, the newest config first; empty if they agree.

    A machine that has not been seen since the newest config appeared may well have it too.
    """
    if not tx.engine.is_shared:
        return []
    known = sightings(tx)
    first_seen: dict[str, float] = {}
    for each in sorted(known.values(), key=lambda each: each.since):
        first_seen.setdefault(each.digest, each.since)
    newest = max(first_seen.values(), default=0)
    groups = [
        sorted(
            host for host, each in known.items() if each.digest == digest and each.seen >= newest
        )
        for digest in reversed(first_seen)
    ]
    groups = [group for group in groups if group]
    return groups if len(groups) > 1 else []


def active_daemon_host(tx: Tx) -> str | None:
    lead = LEAD.get(tx)
    # A lease that ends too far ahead was taken before the clock was put back.
    return lead["host"] if lead and abs(lead["renewed"] - tx.now) < DAEMON_LEASE else None


def take_the_lead(tx: Tx, name: str, host: str) -> bool:
    if not _leads(tx, name):
        if active_daemon_host(tx):
            return False
        record(tx, "daemon.active", host=host)
    LEAD.set(tx, {"name": name, "host": host, "renewed": tx.now})
    return True


def give_up_the_lead(tx: Tx, name: str) -> None:
    if _leads(tx, name):
        LEAD.set(tx, None)


def _leads(tx: Tx, name: str) -> bool:
    lead = LEAD.get(tx)
    return lead is not None and lead["name"] == name


def forget_machines(tx: Tx) -> None:
    tx.execute(Machine.delete())
    LEAD.set(tx, None)
