"""Which hosts a run has reached, and which it was refused."""

import copy
from collections.abc import Callable, Sequence

from swarm.base.hosts import Host, is_listed

MOST_KEPT = 100  # of each kind


class Calls:
    """How one command of the run fared at its gateway."""

    def __init__(self, providers: Sequence[Host] = (), *, has_route: bool = False) -> None:
        self.providers = providers
        self.has_route = has_route  # the gateway stands in for its provider
        self.refused: dict[Host, None] = {}  # but for its providers
        self.reached_any = False
        self.reached_its_provider = False
        self.had_unknown_key = False  # the gateway would not pass it on
        self.unanswered: dict[Host, str] = {}  # hosts that it may reach, with what went wrong
        self.private: dict[Host, str] = {}  # listed names, with the entry that their address lacks

    def entry_for(self, refused: Host) -> str | None:
        """The entry that it lacks. None for a public name, which can be asked for."""
        return self.private.get(refused) or (None if refused.is_public_name else refused.entry)


class Traffic:
    def __init__(self) -> None:
        # Dictionaries, for their order.
        self.reached: dict[str, None] = {}
        self.refused: dict[str, None] = {}
        # Refused to commands that could not ask for them, such as checks.
        self.wanted: dict[str, None] = {}
        # Refused to a backend, which then could not reach its model.
        self.wanted_for_model: dict[str, None] = {}
        # The cause of a failure of `setup` or a check, each with that command.
        self.needed: dict[str, tuple[str, ...]] = {}
        self.latest = Calls()

    def aside(self) -> "Traffic":
        """For a service, whose calls count for the run but not for the command beside it."""
        other = copy.copy(self)
        other.wanted, other.latest = {}, Calls()
        return other

    def reach(self, host: Host) -> None:
        _keep(self.reached, host)
        self.latest.reached_any = True
        self.latest.reached_its_provider |= is_listed(host, self.latest.providers)

    def refuse(self, host: Host, why: str, note: Callable[[str], None]) -> None:
        if _keep(self.refused, host):
            note(f"network: {why}")
        if host.entry in self.refused and not is_listed(host, self.latest.providers):
            self.latest.refused[host] = None

    def refuse_address(self, host: Host, entry: str) -> None:
        if len(self.latest.private) < MOST_KEPT:
            self.latest.private[host] = entry

    def miss(self, host: Host, why: str) -> None:
        if len(self.latest.unanswered) < MOST_KEPT:
            self.latest.unanswered[host] = why

    def want(self, host: Host) -> None:
        _keep(self.wanted, host)


def _keep(hosts: dict[str, None], host: Host) -> bool:
    if is_new := host.entry not in hosts and len(hosts) < MOST_KEPT:
        hosts[host.entry] = None
    return is_new
