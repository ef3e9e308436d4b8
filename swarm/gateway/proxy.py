"""One connection from the run: a tunnel, plain HTTP, or a request for its model."""

import contextlib
import re
import socket
from collections.abc import Callable
from functools import partial

import h11

from swarm.base.hosts import Host, parse_host
from swarm.gateway.inference import ModelRelay
from swarm.gateway.observer import Observer
from swarm.gateway.policy import Policy
from swarm.gateway.refusal import Refusal
from swarm.gateway.routes import Routing
from swarm.gateway.tunnel import tunnel
from swarm.gateway.upstream import Dialler
from swarm.gateway.wire import PATIENCE, Client, Server, passed_on, reaching

ESTABLISHED = h11.Response(status_code=200, reason=b"Connection established", headers=[])


class Service:
    def __init__(
        self, policy: Policy, routing: Routing, observer: Observer | None, dialler: Dialler
    ) -> None:
        self._policy = policy
        self._routing = routing
        self._observer = observer
        self._dialler = dialler

    def serve(self, connection: socket.socket, forward_to: Host | None) -> None:
        dialler = self._dialler
        with contextlib.suppress(OSError, Refusal, h11.ProtocolError), dialler.holding(connection):
            if forward_to is None:
                self._serve_http(Client(connection))
                return
            with dialler.holding(dialler.to_listed(forward_to)[0]) as outside:
                tunnel(connection, outside)

    def relay(
        self, connection: socket.socket, connect: Callable[[socket.socket], socket.socket]
    ) -> None:
        """Passes a connection on to one of the run's own `services`."""
        holding = self._dialler.holding
        with contextlib.suppress(OSError), holding(connection), holding(connect(connection)) as end:
            tunnel(connection, end)

    def _serve_http(self, client: Client, asked_at: Host | None = None) -> None:
        model = ModelRelay(self._policy, self._routing, self._observer, self._dialler)
        with contextlib.closing(model):
            try:
                while request := client.request():
                    if asked_at or request.target.startswith(b"/"):
                        model.serve(client, request, asked_at)
                    elif request.method == b"CONNECT":
                        self._connect(client, tunnels_end(client, request))
                    else:
                        serve_plain(client, request, self._dialler)
                    if not client.begin_again():
                        return
            except Refusal as refusal:
                client.refuse(refusal)

    def _connect(self, client: Client, host: Host) -> None:
        """A tunnel to the provider ends here, so that each request in it is checked."""
        if not self._routing.routes_at(host):
            serve_tunnel(client, host, self._policy, self._dialler)
            return
        client.send(ESTABLISHED)
        client.socket.settimeout(PATIENCE)
        tls = self._routing.authority.server_for(host.name)
        with self._dialler.holding(tls.wrap_socket(client.socket.dup(), server_side=True)) as inner:
            self._serve_http(Client(inner), host)


def tunnels_end(client: Client, request: h11.Request) -> Host:
    host = _host(request.target.decode(), 443)
    for _ in client.body():
        raise Refusal(400, "CONNECT takes no body")
    return host


def serve_tunnel(client: Client, host: Host, policy: Policy, dialler: Dialler) -> None:
    with dialler.holding(dialler.to_listed(host)[0]) as outside:
        client.send(ESTABLISHED)
        check = partial(policy.check_tls_name, host)
        tunnel(client.socket, outside, check, client.http.trailing_data[0])


def serve_plain(client: Client, request: h11.Request, dialler: Dialler) -> None:
    found = re.fullmatch(r"http://([^/?#]*)/?(.*)", request.target.decode(), re.IGNORECASE)
    if found is None:
        raise Refusal(400, "the gateway takes http:// addresses, and CONNECT for the rest")
    host = _host(found[1], 80)
    connection, proxy = dialler.to_listed(host, plain=True)
    # Both are written anew from what was checked, so that the far side reads no other host.
    authority = str(host).removesuffix(":80")
    target = f"{f'http://{authority}' if proxy else ''}/{found[2]}"
    headers = [(b"host", authority.encode()), *passed_on(request.headers)]
    headers += [(b"connection", b"close"), *(proxy.login if proxy else [])]
    with dialler.holding(connection), reaching(host):
        server = Server(connection)
        server.send(h11.Request(method=request.method, target=target, headers=headers))
        for data in client.body():
            server.send(h11.Data(data))
        server.send(h11.EndOfMessage())
        client.relay(server.reply(), server.body())


def _host(authority: str, usual_port: int) -> Host:
    host = parse_host(authority)
    if host is None:
        raise Refusal(400, "that is not a host's name")
    return host._replace(port=host.port or usual_port)
