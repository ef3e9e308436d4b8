"""What a node's HOME borrows of the operator's while an agent CLI runs."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from swarm.base.errors import SwarmError
from swarm.base.limits import MIB
from swarm.config.clis import Login
from swarm.config.model import Config, Node
from swarm.system import folders
from swarm.system.logins import LentFile, learn_tokens, take_back_logins
from swarm.system.logs import RunLog
from swarm.system.paths import PlantedLink, open_folder, read_plain_file, real
from swarm.system.redaction import Redactor
from swarm.system.refresh_lock import RefreshLock
from swarm.system.view import Access, View

_SYNC_INTERVAL = 0.1


class Lender:
    def __init__(
        self,
        config: Config,
        node: Node,
        log: RunLog,
        redactor: Redactor,
        is_alone: Callable[[], bool],
    ) -> None:
        self._home = folders.home_folder(config, node.name)
        self._records = folders.logins_folder(config, node.name)
        self._is_sandboxed = node.sandbox
        self._log = log
        self._redactor = redactor
        self._is_alone = is_alone

    def clear(self) -> None:
        take_back_logins(self._home, self._records, self._redactor, self._is_alone)

    @contextlib.contextmanager
    def lending(self, login: Login, timeout: float, stop: threading.Event) -> Iterator[None]:
        """Without a sandbox nothing is copied, but runs still refresh one at a time."""
        with contextlib.ExitStack() as undo:
            locks, files = [], []
            try:
                for loan in login.loans:
                    locks.append(lock := RefreshLock(loan, timeout if self._is_sandboxed else 0))
                    undo.callback(lock.release)
                    lock.take(stop, self._log.note)
                    learn_tokens(read_plain_file(real(loan.original), MIB), self._redactor)
                    if self._is_sandboxed:
                        file = LentFile(loan, self._home, self._records, self._redactor)
                        files.append(file)
                        file.lend(as_expired=lock.is_early)
                        undo.callback(self._warning_of_faults, file.take_back, self._is_alone)
                for name, original in login.links:
                    undo.enter_context(self._link(self._home / name, original))
            except OSError as error:
                raise SwarmError(
                    f"cannot share the backend's login with the node: {error}",
                    "delete the node's folder under homes/ in the state folder",
                ) from error
            if locks:
                undo.enter_context(self._keeping_in_step(files, locks))
            yield

    @contextlib.contextmanager
    def _keeping_in_step(
        self, files: Sequence[LentFile], locks: Sequence[RefreshLock]
    ) -> Iterator[None]:
        """Copies back while the CLI runs, since until then others hold a spent refresh token."""
        over = threading.Event()

        def keep_in_step() -> None:
            while not over.wait(_SYNC_INTERVAL):
                for file in files:
                    with contextlib.suppress(OSError, SwarmError):
                        file.sync()
                for lock in locks:
                    lock.release_if_done()

        thread = threading.Thread(target=keep_in_step, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
            for file in files:
                self._warning_of_faults(file.sync)

    @contextlib.contextmanager
    def _link(self, link: Path, original: Path) -> Iterator[None]:
        """What the node keeps under that name stays."""
        with open_folder(link.parent, create=True) as folder, contextlib.suppress(FileExistsError):
            os.symlink(original, link.name, dir_fd=folder)
        try:
            yield
        finally:
            with contextlib.suppress(OSError), open_folder(link.parent) as folder:
                if os.readlink(link.name, dir_fd=folder) == str(original) and self._is_alone():
                    os.unlink(link.name, dir_fd=folder)

    def _warning_of_faults(self, step: Callable[..., None], *arguments: object) -> None:
        try:
            step(*arguments)
        except (OSError, SwarmError) as error:
            self._log.note(f"could not keep the backend's login in step: {error}")


def show_borrowed(view: View, login: Login) -> None:
    for path in login.shown:
        with contextlib.suppress(PlantedLink):
            view.offer(path)
    for folder in login.scratch:
        if view.access(folder) is Access.READ and folder.is_dir() and not folder.is_symlink():
            view.rules[folder] = Access.SCRATCH  # what it adds is gone with the run
            for entry in folder.iterdir():
                if entry.is_symlink():
                    view.links[entry] = str(entry.readlink())
                else:
                    view.rules.setdefault(entry, Access.READ)
