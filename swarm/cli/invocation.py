"""One use of the command line, from a shell or forwarded from inside a run."""

import contextlib
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swarm.base.actor import AS_OPERATOR, OPERATOR, Actor
from swarm.base.errors import BadConfig, BadInput, Refused, StoreUnavailable
from swarm.base.limits import HANDOFF_TEXT_BYTES
from swarm.base.linux import require_linux
from swarm.cli.screen import Screen
from swarm.config.load import find_config, is_plainly_the_real_one, load_config, load_for_tick
from swarm.config.model import Config
from swarm.config.shared_stores import shared_store_warning
from swarm.config.state import STATE_DIR_VARIABLE
from swarm.session import Caller, Swarm, open_swarm
from swarm.upkeep.outbox import drain_without_waiting
from swarm.upkeep.recovery import recover

if TYPE_CHECKING:
    from swarm.cli.remote import Remote


class Invocation:
    """Commands use this for all input and output: several may be served at once, by threads."""

    def __init__(
        self,
        screen: Screen,
        read_stdin: Callable[[int], bytes],
        cwd: Path,
        environ: Mapping[str, str],
        inside: Caller | None = None,
    ) -> None:
        self.screen = screen
        self.cwd = cwd
        self.environ = environ
        self.inside = inside  # the run that forwarded this
        self.wants_json = False
        self.config_option: str | None = None
        self.named_actors: set[str] = set()
        self._read_stdin = read_stdin

    @cached_property
    def config_path(self) -> Path:
        try:
            return find_config(self.config_option, self.cwd, self.environ)
        except BadConfig:
            if not self.environ.get("SWARM_URL"):
                raise
            raise BadConfig(
                "this command needs swarm.yaml, and cannot work through SWARM_URL",
                "run it on the swarm's own machine",
            ) from None

    @cached_property
    def config(self) -> Config:
        """The file as it is now; a fault in it is raised."""
        return self.inside.swarm.config if self.inside else load_config(self.config_path)

    @cached_property
    def swarm(self) -> Swarm:
        return self.inside.swarm if self.inside else self._open(None)

    def use_last_good_config(self, *, quietly: bool = False) -> Swarm:
        """Opens the swarm even while swarm.yaml is broken. Call it before using `swarm`."""
        if not self.inside:
            self.config, fault = load_for_tick(self.config_path)
            self.swarm = self._open(fault, quietly=quietly)
        return self.swarm

    def _open(self, fault: BadConfig | None, *, quietly: bool = False) -> Swarm:
        require_linux("opening a swarm's store")
        self.warn_of_a_shared_store(self.config)
        swarm = open_swarm(self.config, fault)
        if (backup := swarm.store.migration_backup) and not quietly:
            self.screen.note(f"The store was migrated to a new format. Its backup is {backup}")
        return swarm

    def warn_of_a_shared_store(self, config: Config) -> None:
        """An installed line is not warned: its file is the real one whatever its name."""
        if (
            STATE_DIR_VARIABLE not in self.environ
            and not is_plainly_the_real_one(config)
            and (warning := shared_store_warning(config))
        ):
            self.screen.note(warning)

    @property
    def can_ask(self) -> bool:
        """Whether a person at a terminal would see a question, and could answer it."""
        return not self.wants_json and self.screen.is_terminal and sys.stdin.isatty()

    @property
    def actor(self) -> Actor:
        if self.inside:
            own = self.inside.actor
            if other := next(iter(self.named_actors - {own.name}), None):
                raise Refused(
                    f"this run is {own.name}, and cannot act as {other}",
                    "leave out --as-node and --from",
                )
            return own
        name = self._named_actor
        if name is None or name == OPERATOR:
            return AS_OPERATOR
        return Actor(self.config.node(name).name)

    @property
    def _named_actor(self) -> str | None:
        if len(self.named_actors) > 1:
            raise BadInput("--from and --as-node name different nodes", "give one of them")
        return next(iter(self.named_actors), None)

    @cached_property
    def remote(self) -> "Remote | None":
        """The server that SWARM_URL names. `--config` means this machine's swarm all the same."""
        if self.config_option or not self.environ.get("SWARM_URL", "").strip():
            return None
        # This loads the HTTP library, which a local command does without.
        from swarm.cli.remote import Remote  # noqa: PLC0415

        return Remote(self.environ, self._named_actor)

    def call(self, operation: str, arguments: Mapping[str, Any]) -> Any:
        if self.remote:
            # This loads the HTTP library, which a local command does without.
            from swarm.cli.remote import with_uploads  # noqa: PLC0415

            return self.remote.call(operation, with_uploads(operation, arguments, self.cwd))
        # A tick does without the operations, which load most of the package.
        from swarm.ops.invoke import invoke  # noqa: PLC0415

        return invoke(self.swarm, self.actor, operation, arguments, cwd=self.cwd)

    def show(self, result: Any, view: Callable[[Screen, Any], None]) -> None:
        if self.wants_json:
            self.screen.json(result)
        else:
            view(self.screen, result)

    def stdin_text(self) -> str:
        """Drops a BOM and the last line ending. Just enough is read to know it is too large."""
        text = self._read_stdin(HANDOFF_TEXT_BYTES + 8).decode("utf-8-sig", errors="replace")
        return text.removesuffix("\n").removesuffix("\r")

    def drain_outbox(self) -> None:
        """Carries out what this invocation's writes have set going. A run does its own."""
        if "swarm" in self.__dict__ and not self.inside and self.swarm.store.filled_outbox:
            self.screen.out.flush()
            for fault in drain_without_waiting(self.swarm):
                self.screen.note(f"warning: {fault} (it is kept, and will be tried again)")


def open_for_watching(invocation: Invocation) -> None:
    """They matter most when something is wrong, so a broken config does not stop them."""
    if not invocation.remote:
        invocation.use_last_good_config()
    reap_dead_runs(invocation)


def reap_dead_runs(invocation: Invocation) -> None:
    """A killed run must not be shown, or followed, as running."""
    if not (invocation.remote or invocation.inside):
        with contextlib.suppress(StoreUnavailable):  # a full disk can still be read
            recover(invocation.swarm)
