"""The entries of a `network` list, and the names and ports that they stand for."""

import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple

from swarm.base.errors import BadInput
from swarm.base.text import quoted

EVERY_PUBLIC_HOST = "*"
WEB_PORTS = (80, 443)  # of an entry that names none
GATEWAY_PORT = 61080  # on a closed run's own loopback
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_FIRST_FREE_PORT = 1024  # a run has no right to listen below it
_LABEL = r"[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9])?"
# The last label starts with a letter, since resolvers read 0x7f.1 and 2130706433 as addresses.
_NAME = rf"(?:{_LABEL}\.)*(?=[a-z]){_LABEL}"
_LOCAL_ENDINGS = ("localhost", "local", "localdomain", "internal", "lan", "home", "corp", "arpa")
# Private, but no place for a mirror: this machine's own, and where clouds hand out credentials.
_NO_LAN = ("0.", "127.", "169.254.", "192.0.0.")
_HINT = "write one such as example.org, '*.example.com' or localhost:11434"


class Host(NamedTuple):
    name: str  # in lower case; or an address in its shortest form; in an entry, maybe with `*`
    port: int | None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port is None else f"{name}:{self.port}"

    @property
    def entry(self) -> str:
        """The narrowest entry without a needless port that would let it be reached."""
        return str(self._replace(port=None) if self.port in WEB_PORTS else self)

    @property
    def is_address(self) -> bool:
        return ":" in self.name or self.name.rpartition(".")[2].isdigit()

    @property
    def is_public_name(self) -> bool:
        rest, _, ending = self.name.rpartition(".")
        return bool(rest) and not (self.is_address or "*" in rest or ending in _LOCAL_ENDINGS)

    @property
    def can_be_allowed(self) -> bool:
        """Whether the operator's `network allow` takes it. An agent asks only for a public name."""
        if not self.is_address:
            return "*" not in self.name and self.name.rpartition(".")[2] != "localhost"
        address = ipaddress.ip_address(self.name)
        is_private = address.version == 4 and address.is_private and not address.is_reserved
        return is_private and not self.name.startswith(_NO_LAN)

    def covers(self, host: "Host") -> bool:
        if host.port != self.port and not (self.port is None and host.port in WEB_PORTS):
            return False
        if self.name == EVERY_PUBLIC_HOST:  # the gateway judges an address
            return host.is_public_name
        if self.name.startswith("*."):
            return not host.is_address and host.name.endswith(self.name[1:])
        return self.name == host.name or (self.name in LOOPBACK and host.name in LOOPBACK)


def parse_host(text: str) -> Host | None:
    """`name`, `name:port` or an address. None for anything else, such as a name with a NUL."""
    found = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([^:]{1,254}))(?::([0-9]{1,5}))?", text.lower())
    if not (found and text.isascii()):
        return None
    port = int(found[3]) if found[3] else None
    if port is not None and not 0 < port < 2**16:
        return None
    if found[2] and re.fullmatch(_NAME, name := found[2].removesuffix(".")):
        return Host(name, port)
    try:
        return Host(str(ipaddress.ip_address(found[1] or found[2])), port)
    except ValueError:
        return None


def parse_entry(text: str) -> Host:
    written = text.strip()
    name, colon, port = written.partition(":")
    if name == EVERY_PUBLIC_HOST and (example := parse_host(f"example.org{colon}{port}")):
        return example._replace(name=name)
    host = parse_host(written.removeprefix("*."))
    if host is None:
        inner = parse_host(written.partition("://")[2].partition("/")[0])
        raise BadInput(f"{quoted(written)} is not a host", f"write {inner}" if inner else _HINT)
    if written.startswith("*."):
        if host.is_address or "." not in host.name:
            raise BadInput(f"{quoted(written)} is too wide", _HINT)
        return host._replace(name=f"*.{host.name}")
    if host.name in LOOPBACK and not can_be_forwarded(host):
        raise BadInput(
            f"{quoted(written)} needs a port from {_FIRST_FREE_PORT} up, other than {GATEWAY_PORT}",
            "write one such as localhost:11434",
        )
    return host


def can_be_forwarded(host: Host) -> bool:
    """Whether it is a port of this machine that can appear on a run's own loopback."""
    is_free = (host.port or 0) >= _FIRST_FREE_PORT and host.port != GATEWAY_PORT
    return host.name in LOOPBACK and is_free


def is_wide(entry: str) -> bool:
    """Whether it stands for every public host, on any port."""
    return entry.partition(":")[0] == EVERY_PUBLIC_HOST


def is_listed(host: Host, entries: Iterable[Host]) -> bool:
    return any(entry.covers(host) for entry in entries)
