"""Connections to the outside: direct, or through the operator's own proxy."""

import base64
import contextlib
import socket
import ssl
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from http import HTTPStatus
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import h11

from swarm.base.hosts import LOOPBACK, Host
from swarm.gateway.connections import Connections
from swarm.gateway.policy import Policy
from swarm.gateway.refusal import Refusal
from swarm.gateway.wire import PATIENCE, Headers, Server, reaching

_CA_FILES = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CODEX_CA_CERTIFICATE")
_PATIENCE_WITH_ONE_OF_MANY = 5.0


class Proxy(NamedTuple):
    host: Host
    login: Headers


class Dialler:
    def __init__(self, policy: Policy, env: Mapping[str, str], connections: Connections) -> None:
        """`env` is what the command would have had on an open network."""
        self._policy = policy
        self._env = env
        self.holding = connections.holding

    def to_listed(self, host: Host, *, plain: bool = False) -> tuple[socket.socket, Proxy | None]:
        """Checks the name, resolves it once, and dials an address that it has checked.

        With a proxy in the result, the connection is to that, for a `plain` request.
        """
        self._policy.check_name(host)
        proxy = self._proxy_for(host, plain)
        with self._reaching(host):
            try:
                addresses = self._policy.permitted(host, _resolve(host))
            except socket.gaierror:
                if proxy is None:  # else only the proxy may know the names outside
                    raise
                addresses = []
            connection = _through(proxy, host, plain) if proxy else _connect(addresses, host)
        self._policy.traffic.reach(host)
        return connection, proxy if plain else None

    def to_provider(self, host: Host, *, plain: bool) -> tuple[socket.socket, Proxy | None]:
        """The operator chose it, so any address will do."""
        with self._reaching(host):
            proxy = self._proxy_for(host, plain)
            connection = _through(proxy, host, plain) if proxy else _connect(_resolve(host), host)
            if not plain:
                connection = self._tls.wrap_socket(connection, server_hostname=host.name)
        self._policy.traffic.reach(host)
        return connection, proxy if plain else None

    @contextlib.contextmanager
    def _reaching(self, host: Host) -> Iterator[None]:
        try:
            with reaching(host):
                yield
        except Refusal as refusal:
            if refusal.status == HTTPStatus.BAD_GATEWAY:
                self._policy.traffic.miss(host, refusal.why.removeprefix("connection error: "))
            raise

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        for path in {self._env.get(name) for name in _CA_FILES} - {None, ""}:
            with contextlib.suppress(FileNotFoundError):  # as the CLIs do
                context.load_verify_locations(path)
        if folder := self._env.get("SSL_CERT_DIR"):
            context.load_verify_locations(capath=folder)
        if certificate := self._env.get("CLAUDE_CODE_CLIENT_CERT"):
            passphrase = self._env.get("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", "")
            context.load_cert_chain(
                certificate, self._env.get("CLAUDE_CODE_CLIENT_KEY"), passphrase
            )
        return context

    def _proxy_for(self, host: Host, plain: bool) -> Proxy | None:
        def setting(name: str) -> str:
            return self._env.get(name) or self._env.get(name.upper(), "")

        url = setting("http_proxy" if plain else "https_proxy") or setting("all_proxy")
        if not url or host.name in LOOPBACK or is_exempt(host, setting("no_proxy")):
            return None
        return _proxy_at(url)


def is_exempt(host: Host, no_proxy: str) -> bool:
    """Reads `no_proxy` as curl does: parted by commas or spaces, with `*.` and address ranges."""
    for entry in no_proxy.replace(",", " ").split():
        with contextlib.suppress(ValueError):
            if ip_address(host.name) in ip_network(entry, strict=False):
                return True
        if proxy_bypass_environment(str(host), {"no": entry.removeprefix("*.")}):
            return True
    return False


def _proxy_at(url: str) -> Proxy:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme == "http" and parts.hostname:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            header = (b"proxy-authorization", b"Basic " + base64.b64encode(login))
            return Proxy(
                Host(parts.hostname, parts.port or 80), ([header] if parts.username else [])
            )
    raise Refusal(502, "connection error: the operator's proxy must be an http:// address")


def _through(proxy: Proxy, host: Host, plain: bool) -> socket.socket:
    with reaching(f"the proxy {proxy.host}"), contextlib.ExitStack() as on_failure:
        connection = on_failure.enter_context(_connect(_resolve(proxy.host), proxy.host))
        if not plain:
            server = Server(connection)
            headers = [(b"host", str(host).encode()), *proxy.login]
            request = h11.Request(method="CONNECT", target=str(host), headers=headers)
            server.send(request, h11.EndOfMessage())
            if (status := server.reply(PATIENCE, bytewise=True).status_code) >= 300:
                raise Refusal(502, f"connection error: the proxy answers {status} for {host}")
        on_failure.pop_all()
    return connection


def _resolve(host: Host) -> list[str]:
    # In bytes, or Python would load its codec for international names.
    found = socket.getaddrinfo(host.name.encode(), host.port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def _connect(addresses: Sequence[str], host: Host) -> socket.socket:
    *others, last = addresses
    for address in others:
        with contextlib.suppress(OSError):
            return socket.create_connection((address, host.port), _PATIENCE_WITH_ONE_OF_MANY)
    return socket.create_connection((last, host.port), PATIENCE)
