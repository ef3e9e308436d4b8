"""What one command may reach, and what it is told of the rest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from swarm.base.hosts import EVERY_PUBLIC_HOST, Host, is_listed
from swarm.gateway.addresses import is_neighbour, is_public, is_this_machine
from swarm.gateway.refusal import Refusal
from swarm.gateway.traffic import Traffic


class Policy(NamedTuple):
    listed: Sequence[Host]
    providers: Sequence[Host]  # reached only for inference, whatever is listed
    traffic: Traffic
    note: Callable[[str], None]
    can_ask: bool  # it has the run's socket
    chosen: Sequence[Host] = ()  # a provider that the operator named, so any address will do

    def check_name(self, host: Host) -> None:
        if is_listed(host, self.providers):
            raise self._refusal(host, "is the model's provider, which takes only its inference")
        if is_listed(host, [*self.listed, *self.chosen]) or self._is_any_public_address(host):
            return
        if not host.is_public_name:
            raise self._refusal(host, "is not allowed, and only a public name can be asked for")
        if self.can_ask:
            ask = f"cron-swarm network request {host.entry} --summary WHY"
            raise self._refusal(host, f"is not allowed; to ask for it: {ask}")
        self.traffic.want(host)
        raise self._refusal(host, "is not allowed until the operator allows it")

    def permitted(self, host: Host, addresses: Sequence[str]) -> list[str]:
        """Those of a listed name's addresses that may be dialled."""
        if found := [each for each in addresses if self._may_dial(host, Host(each, host.port))]:
            return found
        entry = Host(addresses[0], host.port).entry
        self.traffic.refuse_address(host, entry)
        raise self._refusal(host, f"leads to {entry}, which the operator must allow as well")

    def _is_any_public_address(self, host: Host) -> bool:
        wide = [
            each._replace(name=host.name) for each in self.listed if each.name == EVERY_PUBLIC_HOST
        ]
        return host.is_address and is_listed(host, wide) and is_public(host.name)

    def _may_dial(self, host: Host, address: Host) -> bool:
        if is_listed(address, self.providers):
            return False
        if is_listed(address, self.listed) or is_listed(host, self.chosen):
            return True
        is_outside = is_public(address.name) and not is_this_machine(address.name)
        is_named = is_listed(host, (e for e in self.listed if e.name != EVERY_PUBLIC_HOST))
        return is_outside and (is_named or not is_neighbour(address.name))

    def check_tls_name(self, host: Host, asked_for: str | None) -> None:
        """One address often serves many names."""
        if asked_for and not host.is_address and asked_for.lower().rstrip(".") != host.name:
            raise self._refusal(host, "was asked, in TLS, for another host")

    def _refusal(self, host: Host, why: str) -> Refusal:
        self.traffic.refuse(host, f"{host.entry} {why}", self.note)
        return Refusal(403, f"{host.entry} {why}")
