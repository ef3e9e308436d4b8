"""What every request passes before it reaches a route. Only what is listed here is public."""

import ipaddress
import logging
import time
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swarm.base.errors import Refused, SwarmError
from swarm.base.text import quoted
from swarm.web.responses import error_response, json_response
from swarm.web.site import Site

# None of these holds anything of the swarm's.
_PUBLIC = ("/healthz", "/openapi.json", "/login", "/")
_PUBLIC_FOLDERS = ("/static/", "/board/", "/hooks/")  # a webhook checks its own secret
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_log = logging.getLogger("cron-swarm")


def is_public(path: str) -> bool:
    return path in _PUBLIC or path.startswith(_PUBLIC_FOLDERS)


class Gate:
    def __init__(self, app: ASGIApp, site: Site, urls: Collection[str]) -> None:
        self._app = app
        self._site = site
        self._names = {"localhost", *(urlsplit(url).hostname for url in urls)}
        self._origins = {"://".join(urlsplit(url.lower())[:2]) for url in urls}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, has_answered = time.perf_counter(), False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                MutableHeaders(scope=message).update(_HEADERS)
                route = getattr(scope.get("route"), "path", "")
                self._site.metrics.count(route, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            await self._admit(Request(scope))
            await self._app(scope, receive, answer)
            return
        except ClientDisconnect:
            return
        except SwarmError as error:
            response = error_response(error, self._site.allowance.refill_seconds)
        except Exception:
            _log.exception("a request failed inside cron-swarm")
            fault = SwarmError("this failed inside cron-swarm", "see the output of `serve`")
            response = json_response(fault.as_json(), 500)
        if not has_answered:
            await response(scope, receive, answer)

    async def _admit(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Refused(
                f"this server does not answer to the name {quoted(host)}",
                "start `serve` with --url and that address",
            )
        origin = request.headers.get("origin", f"http://{host}").lower()
        if origin not in (f"http://{host}", f"https://{host}", *self._origins):
            raise Refused("a page of another site cannot call this server", "use the board itself")
        if not is_public(request.scope["path"]):
            holder, request.state.actor = await self._site.identify(request)
            request.state.holder = holder.name
            self._site.allowance.spend(holder.name)

    def _is_ours(self, host: str) -> bool:
        """A stranger's name may be pointed at this machine; a bare address cannot be."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
