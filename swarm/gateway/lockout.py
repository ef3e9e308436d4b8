"""Tells a backend that our own gateway kept from its model from one whose provider failed."""

import re
from typing import NamedTuple

from swarm.backends.outcome import Failure
from swarm.base.hosts import GATEWAY_PORT, Host, parse_host
from swarm.gateway.traffic import Calls

_OUR_ANSWER = re.compile(r"403|(?i:forbidden|proxy|is not allowed)")
_LOCAL_PORT = re.compile(r"(?:localhost|127\.0\.0\.1|::1)\D{1,24}([1-9][0-9]{3,4})\b")


class Lockout(NamedTuple):
    refused: list[Host]
    local: list[str]  # the entries that cannot be asked for
    for_its_key: bool = False

    @property
    def public(self) -> list[Host]:
        return [host for host in self.refused if host.is_public_name]

    @property
    def reason(self) -> str:
        hosts = ", ".join(host.entry for host in self.refused)
        what = f"it was refused {hosts}" if hosts else "it did not use the gateway"
        if self.for_its_key:
            what = "the gateway does not know the key that it sent"
        return f"its closed network kept it from its model: {what}"

    def fix(self, node: str) -> str:
        if self.for_its_key:
            return "give that key in the backend's `env`"
        if self.local:
            return (allowing if all(map(can_be_allowed, self.local)) else adding)(node, self.local)
        if self.public:
            return allowing(node, [host.entry for host in self.public])
        return (
            f"for a model on this machine, add `network: [localhost:PORT]` to {node} in "
            "swarm.yaml; a program that ignores the proxy variables needs `network: open`"
        )


def can_be_allowed(entry: str) -> bool:
    return (host := parse_host(entry)) is not None and host.can_be_allowed


def allowing(node: str, hosts: list[str]) -> str:
    return f"cron-swarm network allow {' '.join(hosts)} --node {node}"


def adding(node: str, entries: list[str]) -> str:
    listed = ", ".join(f'"{each}"' if "[" in each else each for each in dict.fromkeys(entries))
    return f"add `network: [{listed}]` to {node} in swarm.yaml"


def local_ports(output: str) -> list[int]:
    """Lists the ports of the run's loopback that a program names, but for the gateway's."""
    return [port for port in map(int, _LOCAL_PORT.findall(output)) if port != GATEWAY_PORT]


def lockout_of(calls: Calls, failure: Failure, stderr: str) -> Lockout | None:
    """Looks for the cause when a backend failed before it had done anything."""
    if calls.had_unknown_key and failure.kind == "auth":
        return Lockout([], [], for_its_key=True)
    if not _is_ours(calls, failure):
        return None
    refused = [*calls.refused]
    local = [entry for host in refused if (entry := calls.entry_for(host))]
    if failure.kind == "network":
        # The run's loopback is its own, so the gateway never sees a call to a port there.
        ports = local_ports(f"{failure.message}\n{stderr[-2000:]}")
        local += [f"localhost:{port}" for port in ports]
    return Lockout(refused, list(dict.fromkeys(local)))


def _is_ours(calls: Calls, failure: Failure) -> bool:
    """A CLI is often refused a host that it can do without, so a refusal alone proves nothing."""
    if calls.unanswered or calls.reached_its_provider:
        return False
    if failure.kind == "network":
        return bool(calls.refused) or not calls.reached_any
    if failure.kind not in ("auth", "error", "empty"):  # our 403 reads as a failed login
        return False
    if calls.reached_any:
        return any(host.name in failure.message for host in calls.refused)
    return bool(calls.refused) and (
        not calls.has_route or bool(_OUR_ANSWER.search(failure.message))
    )
