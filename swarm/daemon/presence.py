"""That a daemon lives: a lock for this machine, and a mark in the store for `status`."""

from swarm.base.durations import MINUTE
from swarm.base.instants import is_within
from swarm.config.installed import this_host
from swarm.core.marks import DAEMON_SEEN
from swarm.session import Swarm

_RENEW_EVERY = 2 * MINUTE


def note_daemon_alive(swarm: Swarm, error: str | None) -> None:
    """`error` is why it cannot hear the operator."""
    with swarm.store.read() as tx:
        last = DAEMON_SEEN.get(tx)
        if last and last["error"] == error and is_within(last["at"], tx.now, _RENEW_EVERY):
            return
    with swarm.store.write() as tx:
        DAEMON_SEEN.set(tx, {"at": tx.now, "host": this_host(), "error": error})
