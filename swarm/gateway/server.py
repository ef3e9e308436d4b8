"""The gateway of one command: threads in its runner, on listeners that come from its sandbox."""

import contextlib
import selectors
import socket
import threading
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from swarm.base.hosts import GATEWAY_PORT, Host, can_be_forwarded, is_listed
from swarm.gateway.connections import Connections
from swarm.gateway.observer import Observer
from swarm.gateway.policy import Policy
from swarm.gateway.routes import Routing

if TYPE_CHECKING:
    from swarm.gateway.proxy import Service

MOST_AT_ONCE = 256  # connections; more wait their turn
_LAST_WORDS = 2.0  # seconds for the threads to end
# Ports of the run's own services. Each takes a client's connection, and gives the service's end.
Relays = Mapping[int, Callable[[socket.socket], socket.socket]]


class Gateway:
    def __init__(
        self,
        policy: Policy,
        routing: Routing,
        observer: Observer | None,
        env: Mapping[str, str],
        relays: Relays | None = None,
    ) -> None:
        self._policy = policy
        self._routing = routing
        self._observer = observer
        self._env = env
        self._connections = Connections()
        self._service: Service | None = None
        # The machine's own ports that are listed appear on the run's loopback.
        self._forwarded = {
            entry.port: entry
            for entry in (*policy.listed, *policy.chosen)
            if entry.port and can_be_forwarded(entry) and not is_listed(entry, policy.providers)
        }
        self._relays = {
            port: connect
            for port, connect in (relays or {}).items()
            if can_be_forwarded(Host("localhost", port)) and port not in self._forwarded
        }
        self.ports = [GATEWAY_PORT, *self._forwarded, *self._relays]
        self._channel, self.launcher_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.launch_error: int | None = None  # the errno, if the command could not be started
        self._room = threading.Semaphore(MOST_AT_ONCE)
        # A pool of idle connections to a database must not keep a model from being asked.
        self._room_for_relays = threading.Semaphore(MOST_AT_ONCE)
        self._threads: set[threading.Thread] = set()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self) -> "Gateway":
        self._acceptor.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.launcher_end.shutdown(socket.SHUT_RDWR)
        self._connections.hang_up()
        self._acceptor.join()
        self.launcher_end.close()
        deadline = time.monotonic() + _LAST_WORDS
        for thread in self._threads.copy():  # so that the observer has heard all
            thread.join(max(deadline - time.monotonic(), 0))

    def _accept(self) -> None:
        if self._routing.routes:  # a model will be asked, and its CLI is still starting
            self._load_service()
        with selectors.DefaultSelector() as selector, contextlib.ExitStack() as listeners:
            selector.register(listeners.enter_context(self._channel), selectors.EVENT_READ)
            while True:
                for key, _ in selector.select():
                    if key.data:
                        self._take_call(key.data)
                        continue
                    said, descriptors, _, _ = socket.recv_fds(self._channel, 16, 1)
                    if not said:
                        return
                    if not descriptors:
                        self.launch_error = int(said)
                        continue
                    listener = listeners.enter_context(socket.socket(fileno=descriptors[0]))
                    listener.setblocking(False)
                    selector.register(listener, selectors.EVENT_READ, listener)

    def _take_call(self, listener: socket.socket) -> None:
        room = self._room_for_relays if listener.getsockname()[1] in self._relays else self._room
        if not room.acquire(timeout=0.1):
            return
        try:
            connection = listener.accept()[0]
        except OSError:
            room.release()
            time.sleep(0.01)  # descriptors may have run out
            return
        service = self._load_service()
        thread = threading.Thread(target=self._serve, args=(service, connection, room), daemon=True)
        self._threads.add(thread)
        thread.start()

    def _serve(
        self, service: "Service", connection: socket.socket, room: threading.Semaphore
    ) -> None:
        try:
            if connect := self._relays.get(port := connection.getsockname()[1]):
                service.relay(connection, connect)
            else:
                service.serve(connection, self._forwarded.get(port))
        finally:
            self._threads.discard(threading.current_thread())
            room.release()

    def _load_service(self) -> "Service":
        """Makes the service when the first connection needs it."""
        if self._service is None:
            # This loads h11 and TLS, which a run that opens no connection does without.
            from swarm.gateway import proxy, upstream  # noqa: PLC0415

            dialler = upstream.Dialler(self._policy, self._env, self._connections)
            self._service = proxy.Service(self._policy, self._routing, self._observer, dialler)
        return self._service
