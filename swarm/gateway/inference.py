"""A request to the model's provider: checked, given the real key, and its reply streamed back."""

import contextlib
import json
import re
import select
from collections.abc import Iterator
from functools import partial

import h11

from swarm.base.hosts import Host
from swarm.base.limits import MIB
from swarm.gateway.observer import Inference, Observer, Reply
from swarm.gateway.policy import Policy
from swarm.gateway.provider_tools import reaches_out
from swarm.gateway.refusal import Refusal
from swarm.gateway.routes import Route, Routing
from swarm.gateway.upstream import Dialler, Proxy
from swarm.gateway.wire import Client, Headers, Server, passed_on, reaching

LARGEST_BODY = 32 * MIB  # Anthropic's own limit

_INFERENCE = re.compile(r"POST (/v1)?/(messages|responses|responses/compact|chat/completions)")
_AROUND_INFERENCE = re.compile(r"POST (/v1)?/messages/count_tokens|GET (/v1)?/models")
_QUERY = re.compile(r"([?&](beta|client_version|api-version|limit)=[\w.-]*)*")
_CREDENTIALS = (b"authorization", b"x-api-key", b"api-key", b"x-goog-api-key")
# Those that we write ourselves, or that could change whose request it is or where it goes.
_DROPPED = re.compile(
    rb"content-length|transfer-encoding|accept-encoding|cookie|forwarded"
    rb"|x-(forwarded|original|rewrite|http-method|method)\b.*"
)


class ModelRelay:
    """Serves one connection from the run, and keeps one to the provider for it."""

    def __init__(
        self, policy: Policy, routing: Routing, observer: Observer | None, dialler: Dialler
    ) -> None:
        self._policy = policy
        self._routing = routing
        self._observer = observer
        self._dialler = dialler
        self._held = contextlib.ExitStack()
        self._kept: tuple[Route, Server, Proxy | None] | None = None

    def close(self) -> None:
        self._held.close()

    def serve(self, client: Client, request: h11.Request, asked_at: Host | None = None) -> None:
        """`asked_at` is the provider in whose name the gateway has answered, if it has."""
        target, mark, query = request.target.decode().partition("?")
        routes = self._routing.routes_at(asked_at)
        base = max((each for each in routes if target.startswith(f"{each}/")), default=None)
        if base is None:
            raise Refusal(404, "this is a proxy, and has no page of its own")
        route, below = routes[base], target.removeprefix(base)
        if b"upgrade" in dict(request.headers):
            raise Refusal(426, "the model is reached by plain HTTP")  # Codex then does that
        path, query = route.path + below, mark + query
        call = f"{request.method.decode()} {below}"
        is_inference = _INFERENCE.fullmatch(call)
        is_document = request.method == b"GET" and below in route.documents
        is_passed = is_inference or is_document or _AROUND_INFERENCE.fullmatch(call)
        if not (is_passed and _QUERY.fullmatch(query)):
            raise Refusal(404, "only inference is passed on to the provider")
        headers = self._headers(request, route)
        body = _whole_body(client, request)
        inference = Inference(path, _checked(body) if body or request.method == b"POST" else {})
        self._check_fetching(inference.body, route)
        observer = self._observer if is_inference else None
        if observer and (why := observer.before(inference)):
            # Each is the status at which that API's CLIs give up at once.
            raise Refusal(403 if path.endswith("/messages") else 400, why)

        with reaching(route.host):
            server = self._send(route, request.method, path + query, headers, body)
            reply = server.reply()
            parts = server.body()
            if reply.status_code >= 300:
                reply, parts = self._without_keys(reply, parts)
            if observer is None:
                return client.relay(reply, parts)
            kind = dict(reply.headers).get(b"content-type", b"").decode("latin-1")
            watcher = observer.reply(inference, reply.status_code, kind)
            shown = _shown(parts, watcher)
            return client.relay(reply, shown, partial(_hear_out, shown, watcher))

    def _check_fetching(self, body: dict[str, object], route: Route) -> None:
        is_wide = self._routing.may_search
        if is_wide and route.host.is_public_name:  # a provider on the LAN could fetch from that
            return
        if what := reaches_out(body, to_the_web=is_wide):
            closed = "the machine and its LAN are" if is_wide else "the network is"
            raise Refusal(400, f"{closed} closed, so the provider may not fetch for it ({what})")

    def _headers(self, request: h11.Request, route: Route) -> Headers:
        headers = [(b"accept-encoding", b"identity")]  # so that the reply can be counted
        for name, value in passed_on(request.headers):
            if name in _CREDENTIALS:
                headers.append((name, self._credential(value.decode("latin-1"), route).encode()))
            elif not _DROPPED.fullmatch(name):
                headers.append((name, value))
        return headers

    def _credential(self, value: str, route: Route) -> str:
        token = value.removeprefix("Bearer ")
        if token in route.keys:
            return value.removesuffix(token) + route.keys[token]
        own = {each.strip().removeprefix("Bearer ") for each in route.own_tokens()}
        if not value or token in own:
            return value
        self._policy.traffic.latest.had_unknown_key = True
        raise Refusal(403, "the provider is reached with the run's own login, and no other")

    def _send(
        self, route: Route, method: bytes, target: str, headers: Headers, body: bytes
    ) -> Server:
        if not (self._kept and self._kept[0] == route and _is_fresh(self._kept[1])):
            self.close()
            self._kept = None
            connection, proxy = self._dialler.to_provider(route.host, plain=route.is_plain)
            self._held.enter_context(self._dialler.holding(connection))
            self._kept = (route, Server(connection), proxy)
        _, server, proxy = self._kept
        authority = str(route.host).removesuffix(":80" if route.is_plain else ":443")
        headers = [(b"host", authority.encode()), *headers, *(proxy.login if proxy else [])]
        if body:
            headers.append((b"content-length", b"%d" % len(body)))
        target = f"http://{authority}{target}" if proxy else target
        request = h11.Request(method=method, target=target, headers=headers)
        server.send(request, h11.Data(body), h11.EndOfMessage())
        return server

    def _without_keys(
        self, reply: h11.Response, parts: Iterator[bytes]
    ) -> tuple[h11.Response, Iterator[bytes]]:
        """An error may quote the key that it was given."""

        def masked(data: bytes) -> bytes:
            return self._routing.masked(data.decode("latin-1")).encode("latin-1")

        body = b""
        for data in parts:
            if len(body := body + data) > MIB:
                raise ConnectionError("its error is over 1 MiB long")
        headers = [(n, masked(value)) for n, value in reply.headers if n != b"content-length"]
        return h11.Response(status_code=reply.status_code, headers=headers), iter([masked(body)])


def _is_fresh(server: Server) -> bool:
    """An idle connection with something to read has been closed."""
    poll = select.poll()
    poll.register(server.socket, select.POLLIN)
    return server.begin_again() and not poll.poll(0)


def _shown(parts: Iterator[bytes], watcher: Reply) -> Iterator[bytes]:
    for data in parts:
        watcher.chunk(data)
        yield data


def _hear_out(rest: Iterator[bytes], watcher: Reply) -> None:
    """The usage comes last, and is owed also for a reply that the run has walked away from."""
    try:
        for _ in rest:
            pass
    finally:
        watcher.end()


def _whole_body(client: Client, request: h11.Request) -> bytes:
    headers = dict(request.headers)
    too_large = Refusal(413, f"a request to the model may hold {LARGEST_BODY // MIB} MiB at most")
    if b"content-encoding" in headers:
        raise Refusal(415, "a request to the model cannot be compressed")
    if int(headers.get(b"content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    for data in client.body():
        body += data
        if len(body) > LARGEST_BODY:
            raise too_large
    return bytes(body)


def _checked(body: bytes) -> dict[str, object]:
    try:
        fields = json.loads(body.decode(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refusal(400, "a request to the model is one JSON object, with no field twice")
    if fields.get("background"):
        raise Refusal(400, "a reply in the background could not be counted")
    return fields


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The provider might read the one that we did not."""
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError
    return fields
