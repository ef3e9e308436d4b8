"""A node's `services`, for one agent or one round of checks.

Each has a sandbox and a network of its own, so that it outlasts the commands that use it. Every
command's gateway opens the same ports on that command's loopback, and passes connections on.
"""

import contextlib
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from swarm.base.durations import format_duration
from swarm.base.errors import SwarmError
from swarm.base.failures import what_failed
from swarm.base.text import listing
from swarm.config.model import Command, Service
from swarm.gateway.server import Relays
from swarm.gateway.traffic import Traffic
from swarm.system.logs import RunLog
from swarm.system.process import Finished

KEEPER = Path(__file__).parents[1] / "system/service_keeper.py"
_LOOK_EVERY = 0.05
_IDLE_LOOKS, _LONGEST_SETTLING = 3, 5.0
_PATIENCE = 30.0  # for the keeper of a running service to answer
_MOST_PORTS = 20  # of one service
_OUTPUT_LOGGED = 4000  # characters
_LOOPBACKS = ((b"4", "127.0.0.1"), (b"6", "::1"))


class Launch(NamedTuple):
    service: Service
    keeper_fd: int
    relays: Relays  # to the other services
    traffic: Traffic
    stop: threading.Event


class Breakdown(NamedTuple):
    service: Service
    ending: str  # such as "ended with exit code 1"
    finished: Finished | None  # None if its sandbox never started
    traffic: Traffic


class Services:
    """None starts before it is asked for: by `start`, or by a connection to its port."""

    def __init__(
        self,
        services: Sequence[Service],
        execute: Callable[[Launch], Finished],
        traffic: Traffic,
        log: RunLog,
        stop: threading.Event,
    ) -> None:
        self.prepared_by: list[Command] = []  # those of `setup` that have used one
        self.is_over = False
        self.connections = 0
        self.kept_waiting = 0  # connections that were given up before their service was ready
        self.stop_or_breakdown: threading.Event = _Either(stop, self)
        self._log = log
        self._servers = [
            _Server(each, execute, traffic.aside(), log, stop, partial(self._relays_for, each))
            for each in services
        ]

    def start(self) -> None:
        """Starts them in order, as far as the first that fails."""
        for server in self._servers:
            if not server.start():
                return

    def start_the_rest(self) -> None:
        for server in self._servers:
            server.start()

    @property
    def breakdowns(self) -> list[Breakdown]:
        """Of those that did not start, or that have ended by themselves."""
        return [server.breakdown for server in self._servers if server.breakdown]

    def relays(self) -> Relays:
        """For a command that starts now. A service may have opened more ports than it names."""
        others = {
            port: partial(self._connect, server, port)
            for server in self._servers
            for port in (() if self.is_over else server.open_ports())
        }
        return others | self._relays_for(None)

    def end(self) -> bool:
        """Returns False if some process could not be ended."""
        self.is_over = True
        for server in self._servers:
            server.hang_up()
        gone = [server.end() for server in self._servers]
        return all(gone)

    def _relays_for(self, client: Service | None) -> dict[int, Callable[..., socket.socket]]:
        return {
            server.service.port: partial(self._connect, server, server.service.port)
            for server in self._servers
            if server.service != client and not (server.breakdown or self.is_over)
        }

    def _connect(self, server: "_Server", port: int, client: socket.socket) -> socket.socket:
        self.connections += 1
        if not server.is_ready:
            self.kept_waiting += 1
            if server.start() and not _has_hung_up(client):
                self.kept_waiting -= 1
        return server.connect(port)


class _Either(threading.Event):
    """A command that waits for a broken service would wait until its own timeout."""

    def __init__(self, stop: threading.Event, services: Services) -> None:
        super().__init__()
        self._stop, self._services = stop, services

    def is_set(self) -> bool:
        return self._stop.is_set() or bool(self._services.breakdowns)


def _has_hung_up(client: socket.socket) -> bool:
    poll = select.poll()
    poll.register(client, select.POLLRDHUP)
    return bool(poll.poll(0))


class _Server:
    def __init__(
        self,
        service: Service,
        execute: Callable[[Launch], Finished],
        traffic: Traffic,
        log: RunLog,
        run_stop: threading.Event,
        relays: Callable[[], Relays],
    ) -> None:
        self.service = service
        self.is_ready = False
        self.breakdown: Breakdown | None = None
        self._execute, self._traffic, self._log = execute, traffic, log
        self._run_stop, self._relays = run_stop, relays
        self._stop = threading.Event()
        self._starting, self._asking = threading.Lock(), threading.Lock()
        self._keeper, self._keepers_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._finished: Finished | None = None

    def start(self) -> bool:
        """Only the first call starts it. Each waits, and returns whether it is running."""
        with self._starting:
            if self._thread.ident is None and not self._stop.is_set():
                self._log.note(f"service {self.service.name}: starting")
                self._thread.start()
                self._await_port()
        return self.is_ready and not self.breakdown

    def open_ports(self) -> list[int]:
        return self._listed_ports(_PATIENCE)[:_MOST_PORTS] if self.is_ready else []

    def connect(self, port: int) -> socket.socket:
        for question, address in _LOOPBACKS if self.is_ready else ():
            for descriptor in self._ask(question, _PATIENCE)[1]:
                connection = socket.socket(fileno=descriptor)
                if connection.family != socket.AF_UNIX and not connection.connect_ex(
                    (address, port)
                ):
                    return connection
                connection.close()
        raise ConnectionRefusedError(port)

    def hang_up(self) -> None:
        """Its sandbox is killed, since nothing that it could still save is wanted."""
        self._stop.set()
        with contextlib.suppress(OSError):
            self._keeper.shutdown(socket.SHUT_RDWR)

    def end(self) -> bool:
        with self._starting:
            if self._thread.is_alive():
                self._thread.join()
        with self._asking:
            self._keeper.close()
        self._keepers_end.close()
        return not (self._finished and self._finished.survivors)

    def _run(self) -> None:
        launch = Launch(
            self.service, self._keepers_end.fileno(), self._relays(), self._traffic, self._stop
        )
        ending = "could not be started"
        try:
            self._finished = finished = self._execute(launch)
            ending = f"ended with exit code {finished.exit_code}"
            if not self.is_ready:
                ending += f" before it opened port {self.service.port}"
            if output := what_failed(f"{finished.stdout}\n{finished.stderr}", _OUTPUT_LOGGED):
                self._log.note(f"service {self.service.name} has ended. It printed:\n{output}")
        except (SwarmError, OSError) as error:
            ending += f": {error}"
        finally:
            if not self._stop.is_set():
                self._break_down(ending)
            self._keepers_end.close()

    def _await_port(self) -> None:
        port, timeout = self.service.port, self.service.timeout
        deadline, ports = time.monotonic() + timeout, list[int]()
        while not (self.breakdown or self._stop.is_set() or self._run_stop.is_set()):
            if (left := deadline - time.monotonic()) <= 0:
                self.hang_up()
                self._thread.join()
                instead = f", but only {listing(map(str, ports))}" if ports else ""
                self._break_down(f"did not open port {port} in {format_duration(timeout)}{instead}")
            elif port in (ports := self._listed_ports(max(left, _PATIENCE))):
                self._let_it_settle()
                self.is_ready = True
                return
            else:
                self._stop.wait(_LOOK_EVERY)

    def _let_it_settle(self) -> None:
        """PostgreSQL, for one, opens its port first and turns clients away until it has started."""
        deadline, idle_looks = time.monotonic() + _LONGEST_SETTLING, 0
        while idle_looks < _IDLE_LOOKS and time.monotonic() < deadline:
            idle_looks = 0 if self._ask(b"!", _PATIENCE)[0] == b"busy" else idle_looks + 1
            self._stop.wait(_LOOK_EVERY / 2)

    def _break_down(self, ending: str) -> None:
        self.breakdown = Breakdown(self.service, ending, self._finished, self._traffic)

    def _listed_ports(self, patience: float) -> list[int]:
        return sorted(int(word) for word in self._ask(b"?", patience)[0].split() if word.isdigit())

    def _ask(self, question: bytes, patience: float) -> tuple[bytes, list[int]]:
        with self._asking:
            try:
                self._keeper.settimeout(patience)
                self._keeper.send(question)
                said, descriptors, _, _ = socket.recv_fds(
                    self._keeper, 4096, int(question.isdigit())
                )
            except TimeoutError:  # a late answer would pass for that to the next question
                self._keeper.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass
            else:
                return said, descriptors
        return b"", []
