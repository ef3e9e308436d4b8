"""A workspace that is a checkout: a task's worktree, or one that is thrown away."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from swarm.config.model import Config, Node
from swarm.repo.checkouts import Checkout
from swarm.repo.destination import Destination
from swarm.repo.scope import Scope
from swarm.repo.worktrees import checkout_for
from swarm.runner.workspaces import Workspace, empty_folder
from swarm.system.folders import CHECKOUT_INSIDE, home_folder
from swarm.system.git.command import GitFailed
from swarm.system.package_stores import FOR_PNPM, FOR_UV, PackageStores
from swarm.system.paths import real, repository_top, within
from swarm.system.view import Access, View


class CheckoutWorkspace(Workspace):
    is_checkout = True

    def __init__(
        self, node: Node, destination: Destination, checkout: Checkout, home: str | None = None
    ) -> None:
        """`node` works in it, and may be the reviewer of the destination's.

        `home` names the folder with its caches, where that is not the node's own.
        """
        repository = destination.repository
        self._top, self._checkout = repository.top, checkout
        self.checkout_path = self._now_at = checkout.path
        self._caches = home_folder(repository.config, home) if home else None
        self._stores = PackageStores(repository.config, home or node.name) if node.sandbox else None
        root = real(repository.config.root)
        own = node.paths_it_changes(root)
        self.domain = tuple(map(self._moved, own)) if node.workspace == "worktree" else own
        workdir = real(repository.node.worktree_workdir)
        self.workdir = self._moved(workdir) if within(workdir, self._top) else checkout.path
        if not self.workdir.is_dir():
            raise GitFailed(
                f"the workdir {workdir} is not in the repository's last commit",
                "commit a file in it",
            )
        self.originals = self._not_to_be_seen(node, destination, root)
        checkout.overlook(Scope(repository.for_node(node)).hidden)
        self._variables = {"CI": "true"}
        if home:  # Poetry's cache lasts, and would hand the next checkout this one's environment
            self._variables["POETRY_VIRTUALENVS_PATH"] = "~/.virtualenvs"
        if self._stores:
            self._stores.prepare()
            self._variables |= FOR_UV
            if checkout.has_a_file_named("pnpm-lock.yaml"):  # elsewhere npm would warn of them
                self._variables |= FOR_PNPM

    def variables(self) -> dict[str, str]:
        return self._variables

    @contextlib.contextmanager
    def installing(self) -> Iterator[Callable[[View], None]]:
        if (stores := self._stores) is None:
            yield self.adjust
            return

        def adjust(view: View) -> None:
            self.adjust(view)
            stores.show_in_one_mount(view)

        with stores.beside(self._checkout.path) as there:
            self._now_at = there or self._checkout.path
            try:
                yield adjust if there else self.adjust
            finally:
                self._now_at = self._checkout.path

    def adjust(self, view: View) -> None:
        self.show_files(view)
        if self._stores:
            self._stores.show(view)
        if self._caches:
            view.rules[self._caches] = Access.WRITE

    def show_files(self, view: View) -> None:
        path = self._now_at
        view.add_checkout(self._top, path)
        view.moves[path] = CHECKOUT_INSIDE
        view.hide_originals(self.originals)
        for objects in self._checkout.borrowed:
            if within(objects, real(view.config.state_dir)):
                view.rules[objects] = Access.READ
            else:
                view.offer(objects)

    def _moved(self, path: Path) -> Path:
        return (
            self._checkout.path / path.relative_to(self._top) if within(path, self._top) else path
        )

    def _not_to_be_seen(self, node: Node, destination: Destination, root: Path) -> list[Path]:
        """Through an editable install, a check would test the operator's copy instead."""
        if destination.repository.node.forge_top:  # a checkout here is another repository's
            return [top] if (top := repository_top(root)) else []
        if node.name != destination.repository.node.name:
            return []
        if not destination.shows_checkout:
            return [self._top]
        named = [path for path in (*node.domain, *node.shares) if within(path, self._top)]
        folders = [root] if node.owns_the_rest else []
        folders += [path for path in named if path == self._top]
        tracked = [each / entry.name for each in folders for entry in self._moved(each).iterdir()]
        return [path for path in (*named, *tracked) if path != self._top and path.name != ".git"]


@contextlib.contextmanager
def throwaway(
    config: Config, node: Node, destination: Destination, name: str
) -> Iterator[Checkout]:
    """A place for a checkout, which the caller creates."""
    with empty_folder(config, node, name) as path:
        checkout = checkout_for(destination.repository.for_node(node), path.name)
        checkout.remove()
        try:
            yield checkout
        finally:
            checkout.remove()
