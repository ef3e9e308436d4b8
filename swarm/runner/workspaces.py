"""The folder that a run works in: the shared checkout or an empty one, unless it is a checkout."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from swarm.config.model import Config, Node
from swarm.system import folders
from swarm.system.locks import wait_for_lock
from swarm.system.paths import remove_tree
from swarm.system.view import Access, View

_HANDOVER = 120.0  # for the task's last run to put its worktree away


class Workspace:
    """The shared checkout. The other kinds differ from it."""

    is_checkout = False
    checkout_path: Path | None = None  # of one that the node works in, or only reads

    def __init__(self, node: Node) -> None:
        self.workdir = node.workdir
        self.domain = node.domain

    def adjust(self, view: View) -> None:
        """Changes the node's view to fit."""

    def variables(self) -> dict[str, str]:
        return {}

    @contextlib.contextmanager
    def installing(self) -> Iterator[Callable[[View], None]]:
        """Surrounds a command of `setup`, and yields what to call in place of `adjust` for it."""
        yield self.adjust


class TempWorkspace(Workspace):
    def __init__(self, node: Node, path: Path) -> None:
        super().__init__(node)
        self.workdir = path

    def adjust(self, view: View) -> None:
        view.rules[self.workdir] = Access.WRITE


def open_workspace(
    config: Config, node: Node, run_id: int, cleanup: contextlib.ExitStack
) -> Workspace:
    if node.workspace != "temp":
        return Workspace(node)
    return TempWorkspace(node, cleanup.enter_context(empty_folder(config, node, str(run_id))))


@contextlib.contextmanager
def empty_folder(config: Config, node: Node, name: str) -> Iterator[Path]:
    """One that is thrown away, also after a kill."""
    path = folders.work_folder(config, node.name) / f"{folders.THROWAWAY}{name}"
    with holding(config, node, path.name):
        remove_tree(path)
        path.mkdir(mode=0o700, parents=True)
        try:
            yield path
        finally:
            remove_tree(path)


@contextlib.contextmanager
def holding(config: Config, node: Node, work: str) -> Iterator[None]:
    """A workspace that nobody holds is a killed run's, which upkeep puts away."""
    with wait_for_lock(folders.workspace_lock(config, node.name, work), _HANDOVER) as lock:
        try:
            yield
        finally:
            lock.path.unlink(missing_ok=True)
