"""An opened swarm: its config, its store, and the secrets that must stay out of it."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TextIO

from swarm.base.actor import Actor
from swarm.base.errors import BadConfig
from swarm.config.load import load_for_tick
from swarm.config.model import Config
from swarm.core import problems
from swarm.core.events import record
from swarm.core.grants import end_grants, gone_with_grants
from swarm.core.receipts import Retry
from swarm.core.renames import apply_renames, renames_are_due
from swarm.core.runs import live_runs
from swarm.store.database import Store, open_store
from swarm.system.folders import node_of_home
from swarm.system.former_folders import hand_over_work, has_work_folders, move_home
from swarm.system.redaction import Redactor
from swarm.system.secrets import redactor_for


class Swarm:
    is_rehearsal = False  # its config and store are scratch copies

    def __init__(self, config: Config, store: Store, config_fault: BadConfig | None) -> None:
        self.config = config
        self.store = store
        self.config_fault = config_fault  # set when `config` is only the last good version

    @cached_property
    def redactor(self) -> Redactor:
        return redactor_for(self.config)

    @property
    def fault_text(self) -> str | None:
        return self.redact(self.config_fault.message) if self.config_fault else None

    def as_it_is_now(self) -> "Swarm":
        """A run keeps the config that it started with, and health must not be judged by that."""
        try:
            config, fault = load_for_tick(self.config.path)
        except BadConfig:
            return self
        return Swarm(config, Store(config, self.store.engine), fault)

    def redact(self, text: str) -> str:
        is_needed = self.config.secrets or "redactor" in self.__dict__
        return self.redactor.text(text) if is_needed else text


class Caller(NamedTuple):
    swarm: Swarm
    actor: Actor
    retry: Retry | None = None


class Forwarded(NamedTuple):
    caller: Caller
    arguments: list[str]
    stdin: bytes
    cwd: Path
    out: TextIO
    err: TextIO


Serve = Callable[[Forwarded], int]


def open_swarm(config: Config, config_fault: BadConfig | None = None) -> Swarm:
    store = open_store(config)
    take_over_old_names(store, config)
    _end_grants_of_those_gone(store)
    _end_problems_of_those_gone(store)
    _move_homes_of_those_gone(store)
    return Swarm(config, store, config_fault)


def take_over_old_names(store: Store, config: Config) -> None:
    if config.renames:
        with store.read() as tx:
            is_due = renames_are_due(tx)
        if is_due:
            with store.write() as tx:
                apply_renames(tx)
        _hand_over_folders(store, config)


def _hand_over_folders(store: Store, config: Config) -> None:
    if not (names := {old for old in config.renames if has_work_folders(config, old)}):
        return
    with store.write() as tx:
        for old in names - {run.node for run in live_runs(tx)}:
            with suppress(OSError):  # the next process tries again
                hand_over_work(config, old, config.renames[old])
    _move_homes_of_those_gone(store)


def _end_grants_of_those_gone(store: Store) -> None:
    with store.read() as tx:
        if not gone_with_grants(tx):
            return
    with store.write() as tx:
        for name in gone_with_grants(tx):
            end_grants(tx, name)


def _end_problems_of_those_gone(store: Store) -> None:
    with store.read() as tx:
        if not problems.outlived(tx):
            return
    with store.write() as tx:
        problems.end_outlived(tx)


def _move_homes_of_those_gone(store: Store) -> None:
    config = store.config
    try:
        homes = os.listdir(config.state_dir / "homes")  # noqa: PTH208
    except OSError:
        return
    gone = {name for name in homes if node_of_home(name) not in config.nodes}
    if not gone:
        return
    with store.write() as tx:
        running = {run.node for run in live_runs(tx)}
        for name in (name for name in gone if node_of_home(name) not in running):
            with suppress(OSError):  # another process was first, or the next one tries again
                moved = move_home(config, name, tx.now)
                if name == node_of_home(name):
                    record(tx, "node.home_moved", name, text=str(moved))
