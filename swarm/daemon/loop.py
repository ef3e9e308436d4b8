"""The daemon: hears the operator's replies, and does upkeep and the outbox as they fall due."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable

from swarm.base.errors import StoreUnavailable, SwarmError
from swarm.config.installed import has_keeper, this_host
from swarm.core import machines
from swarm.daemon.listener import Listener, hear_once
from swarm.daemon.polls import TriggerTimer, is_needed, poll_pull_requests
from swarm.daemon.presence import note_daemon_alive
from swarm.daemon.renewal import Renewal
from swarm.session import Swarm
from swarm.store.liveness import daemon_lock_path
from swarm.system.launch import start_detached
from swarm.system.locks import Lock, is_held, try_lock
from swarm.triggers.polls import poll_triggers
from swarm.upkeep.housekeeping import upkeep
from swarm.upkeep.outbox import drain, drain_without_waiting

ROUND_SECONDS = 2.0
_LISTENER_GRACE = 2.0

_log = logging.getLogger("cron-swarm")
_ASK_EVERY = machines.DAEMON_LEASE / 4


class Leadership:
    def __init__(self, swarm: Swarm) -> None:
        self.swarm = swarm
        # A state folder has one daemon, so a restarted one need not wait for its own old lease.
        self._name = f"{this_host()} {os.uname().nodename} {swarm.config.state_dir}"
        self._renewed: float | None = None

    def hold(self) -> bool:
        """Whether this daemon is the active one. Ask several times in each lease."""
        store, asked = self.swarm.store, time.monotonic()
        if not store.engine.is_shared:
            return True
        if self._renewed is None or asked - self._renewed > _ASK_EVERY:
            with contextlib.suppress(StoreUnavailable):
                with store.write() as tx:
                    is_ours = machines.take_the_lead(tx, self._name, this_host())
                self._renewed = asked if is_ours else None
        return self._renewed is not None and asked - self._renewed < machines.DAEMON_LEASE

    def resign(self) -> None:
        """Lets a standby take over at once."""
        was_ours, self._renewed = self._renewed is not None, None
        if was_ours:
            with contextlib.suppress(StoreUnavailable), self.swarm.store.write() as tx:
                machines.give_up_the_lead(tx, self._name)


def keep(swarm: Swarm) -> None:
    """The crontab's keeper line. What fails here shows in `status`, not in a mail from cron."""
    if is_needed(swarm.config) and not is_held(daemon_lock_path(swarm.config)):
        start_detached(swarm.config, "daemon", "--kept")
    upkeep(swarm)
    poll_pull_requests(swarm)
    poll_triggers(swarm)
    drain_without_waiting(swarm)


def once(swarm: Swarm) -> list[SwarmError]:
    """One pass over all that the daemon does. It is safe beside a running daemon."""
    faults = hear_once(swarm)
    upkeep(swarm)
    poll_pull_requests(swarm, every=0)
    return faults + poll_triggers(swarm, even_if_early=True) + drain(swarm)


class Daemon:
    """One on each machine works, and of those one listens.

    A second on the same machine waits to take over or, if `kept`, ends.
    """

    def __init__(self, swarm: Swarm, *, kept: bool = False) -> None:
        self._swarm = swarm
        self._kept = kept  # the keeper line started it, and will again
        self._had_keeper = has_keeper(swarm.config)
        self.is_stopping = False
        self._news = threading.Event()
        self._lock: Lock | None = None
        self._leadership = Leadership(swarm)
        self._listeners: list[Listener] = []
        self._triggers = TriggerTimer(swarm)
        self._last_warning = ""

    def stop(self) -> None:
        """Safe in a signal handler."""
        self.is_stopping = True
        threading.Thread(target=self._news.set).start()  # its lock may be held right now

    def run(self, each_round: Callable[[], None] = lambda: None) -> bool:
        """Returns True if a new process should take its place."""
        renewal = Renewal(self._swarm)
        try:
            while not self.is_stopping:
                self._news.clear()
                try:
                    state_is_gone = self._lock and not self._lock.path.exists()
                    if state_is_gone or renewal.is_due():
                        return True
                    self._round()
                    each_round()
                except (SwarmError, OSError) as error:
                    self._warn(str(error))
                if not self.is_stopping:
                    self._news.wait(ROUND_SECONDS)
            return False
        finally:
            self._stop_listening()
            self._leadership.resign()
            if self._lock:
                self._lock.release()

    def _round(self) -> None:
        swarm = self._swarm
        self._lock = self._lock or try_lock(daemon_lock_path(swarm.config))
        uninstalled = self._had_keeper and not has_keeper(swarm.config)
        if self._kept and (uninstalled or not (self._lock and is_needed(swarm.config))):
            self.is_stopping = True
        elif self._lock is None:
            self._warn("another daemon is running on this machine; this one stands by")
        else:
            if self._leadership.hold():
                self._listen()
            else:
                self._stop_listening()
            upkeep(swarm)
            poll_pull_requests(swarm)
            self._triggers.look()
            for fault in drain_without_waiting(swarm):
                self._warn(f"{fault} (it is kept, and will be tried again)")

    def _listen(self) -> None:
        if not self._listeners:
            channels = self._swarm.config.reply_channels
            self._listeners = [Listener(self._swarm, name, self._news) for name in channels]
            for listener in self._listeners:
                listener.start()
        if self._listeners:
            faults = [listener.fault for listener in self._listeners if listener.fault]
            note_daemon_alive(self._swarm, "; ".join(faults) or None)

    def _stop_listening(self) -> None:
        """A listener that is cut off loses nothing: what it has not stored, it gets again."""
        listeners, self._listeners = self._listeners, []
        for listener in listeners:
            listener.stop.set()
        for listener in listeners:
            listener.join(_LISTENER_GRACE)

    def _warn(self, text: str) -> None:
        if text != self._last_warning:
            self._last_warning = text
            _log.warning("%s", self._swarm.redact(text))
