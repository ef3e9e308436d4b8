"""A way to one provider, and how a CLI is sent along it."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from swarm.base.errors import SwarmError
from swarm.base.hosts import GATEWAY_PORT, LOOPBACK, Host
from swarm.gateway.providers import hosts_at

if TYPE_CHECKING:
    from swarm.gateway.authority import Authority

GATEWAY_URL = f"http://127.0.0.1:{GATEWAY_PORT}"
ACCESS_TOKEN_PREFIX = "at-"  # Codex knows its access tokens by this, so a placeholder keeps it
_SHORTEST_KEY = 12  # anything shorter, such as "ollama", may be an ordinary word


class Route(NamedTuple):
    host: Host
    is_plain: bool  # no TLS
    path: str  # of the provider's base URL, with no last slash
    keys: Mapping[str, str]  # by the placeholder that the run sees
    # The tokens of a subscription. Asked anew each time, since the CLI may have refreshed them.
    own_tokens: Callable[[], Collection[str]]
    # What the CLI reads there beside inference, such as its organisation's rules. Below `path`.
    documents: Collection[str] = ()
    # The CLI keeps the provider's address, and the gateway answers its TLS in that name.
    is_by_name: bool = False

    @property
    def entries(self) -> list[Host]:
        """What no tunnel may lead to."""
        is_shared = self.host.is_address or self.host.name in LOOPBACK
        return [self.host] if is_shared else [self.host, self.host._replace(port=None)]


class Routing:
    """Filled in for each start of a CLI. `keys` lasts for the whole run."""

    def __init__(self, keys: dict[str, str], *, may_search: bool = False) -> None:
        self.may_search = may_search  # the run may reach every public host, so its provider may too
        self.routes: dict[str, Route] = {}  # by the path at the gateway
        self.keys = keys  # by placeholder
        self.refresh_hosts: list[Host] = []
        self.direct: list[Host] = []  # a provider that the backend reaches by a tunnel
        self.inside: list[str] = []  # in words, the credentials that stay with the CLI
        self.kept_variables: list[str] = []  # of those, the ones that any other command lacks

    def route(
        self,
        base_url: str,
        placeholders: Iterable[str],
        own_tokens: Callable[[], Collection[str]] = tuple,
        *,
        documents: Collection[str] = (),
        by_name: bool = False,
    ) -> str:
        """Returns the base URL that the CLI gets in its place.

        `by_name` is for a CLI that behaves otherwise at any address but its maker's.
        """
        host = next(hosts_at([base_url]), None)
        if host is None or "@" in (parts := urlsplit(base_url.strip())).netloc or parts.query:
            raise SwarmError(
                "the backend's base URL is not one that a closed network can use",
                "write it as https://HOST/PATH, with no login or query",
            )
        is_plain = parts.scheme == "http"
        path = f"/model/{len(self.routes)}"
        keys = {each: self.keys[each] for each in placeholders}
        by_name = by_name and not is_plain and host.name not in LOOPBACK
        below = parts.path.rstrip("/")
        self.routes[path] = Route(host, is_plain, below, keys, own_tokens, documents, by_name)
        return base_url if by_name else GATEWAY_URL + path

    def routes_at(self, host: Host | None) -> dict[str, Route]:
        """Returns the routes by their paths at that name, or with None at the gateway itself."""
        if host is None:
            return self.routes
        # A workspace whose data stays in one region is sent to a name just below the usual one.
        names = (host, host._replace(name=host.name.partition(".")[2]))
        found = (each for each in self.routes.values() if each.is_by_name and each.host in names)
        return {each.path: each._replace(host=host) for each in found}

    @cached_property
    def authority(self) -> "Authority":
        # This loads the certificate library, which most runs do without.
        from swarm.gateway.authority import Authority  # noqa: PLC0415

        return Authority()

    def hide(self, key: str) -> str:
        """Returns the placeholder that the CLI gets in its place."""
        key = key.strip()
        if key in self.keys:
            return key
        if not (key.isascii() and key.isprintable()):
            raise SwarmError("the backend's key is not one line of ASCII", "copy it anew")
        known = (placeholder for placeholder, each in self.keys.items() if each == key)
        kind = ACCESS_TOKEN_PREFIX if key.startswith(ACCESS_TOKEN_PREFIX) else ""
        placeholder = next(known, f"{kind}cron-swarm-placeholder-{os.urandom(8).hex()}")
        self.keys[placeholder] = key
        return placeholder

    def masked(self, text: str) -> str:
        for placeholder, key in self.keys.items():
            if len(key) >= _SHORTEST_KEY:
                text = text.replace(key, placeholder)
        return text

    def reach_directly(self, urls: Iterable[str]) -> None:
        self.direct += hosts_at(urls)

    def keep_inside(self, what: str, refresh_hosts: Iterable[str] = ()) -> None:
        self.inside.append(what)
        self.refresh_hosts += [Host(name, 443) for name in refresh_hosts]
