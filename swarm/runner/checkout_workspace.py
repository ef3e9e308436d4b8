"""A workspace that is a checkout: a task's worktree, or one that is thrown away."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from swarm.config.model import Config, Node
from swarm.repo.checkouts import Checkout
from swarm.repo.destination import Destination
from swarm.repo.scope import Scope
from swarm.repo.worktrees import checkout_for
from swarm.runner.workspaces import Workspace, empty_folder
from swarm.system.git.command import GitFailed
from swarm.system.paths import real, repository_top, within
from swarm.system.view import Access, View


class CheckoutWorkspace(Workspace):
    is_checkout = True

    def __init__(
        self, node: Node, destination: Destination, checkout: Checkout, caches: Path | None = None
    ) -> None:
        """`node` works in it, and may be the reviewer of the destination's."""
        repository = destination.repository
        self._top, self._checkout = repository.top, checkout
        self.checkout_path = checkout.path
        self._caches = caches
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

    def adjust(self, view: View) -> None:
        view.add_checkout(self._top, self._checkout.path)
        view.hide_originals(self.originals)
        if self._caches:
            view.rules[self._caches] = Access.WRITE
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
