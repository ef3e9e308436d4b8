"""One request for a page."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from swarm.base.actor import Actor
from swarm.base.errors import BadInput
from swarm.base.text import quoted
from swarm.board.inbox import inbox_size
from swarm.daemon.resident import Resident
from swarm.health.records import SwarmStatus
from swarm.store.transaction import Tx
from swarm.web.pages.texts import mark_authors

Context = dict[str, Any]
T = TypeVar("T")


class Visit:
    def __init__(self, resident: Resident, actor: Actor, query: Mapping[str, str]) -> None:
        self._resident = resident
        self._actor = actor
        self.query = query
        self.swarm = resident.swarm
        self.zone = resident.swarm.config.timezone

    def call(self, operation: str, **arguments: Any) -> Any:
        # A page renews itself, perhaps with nobody looking; its buttons name the result it shows.
        result = self._resident.call(self._actor, operation, arguments, look="glance")
        self.read(mark_authors, operation, result)
        return result

    def read(self, view: Callable[..., T], *arguments: Any) -> T:
        """Reads the store for an order or a count that only the board needs."""
        with self._resident.swarm.store.read(self._actor) as tx:
            return view(tx, *arguments)

    def write(self, change: Callable[[Tx], None]) -> None:
        """Stores what has been read on the board."""
        with self.swarm.store.write(self._actor) as tx:
            change(tx)

    def number(self, name: str) -> int | None:
        text = self.query.get(name)
        if text is not None and not (text.isascii() and text.isdigit() and len(text) < 19):
            raise BadInput(f"{quoted(text)} is not a number", "check the address")
        return None if text is None else int(text)

    @property
    def place_in_log(self) -> Context:
        """A log shows its end. The script asks for `held` to keep the start where it is read."""
        offset = self.number("offset" if "offset" in self.query else "held")
        return {"offset": offset, "tail": offset is None}

    @cached_property
    def status(self) -> SwarmStatus:
        status: SwarmStatus = self.call("status")
        return status

    @cached_property
    def inbox_size(self) -> int:
        return self.read(inbox_size)
