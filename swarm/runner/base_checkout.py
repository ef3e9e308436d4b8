"""A lead's checkout of the base as it is on the forge, so that it plans on what its team gets."""

import contextlib

from swarm.config.model import Config, Node
from swarm.forge.shapes import ForgeError
from swarm.repo.branches import is_a_tasks
from swarm.repo.checkouts import Checkout
from swarm.repo.destination import Destination
from swarm.repo.destinations import destination_of
from swarm.runner.briefing_records import BaseBriefing
from swarm.runner.checkout_workspace import CheckoutWorkspace, throwaway
from swarm.runner.run_place import RunPlace
from swarm.runner.workspaces import Workspace
from swarm.session import Swarm
from swarm.system.git.command import GitFailed
from swarm.system.view import Access, View


def enter_base(swarm: Swarm, place: RunPlace, cleanup: contextlib.ExitStack) -> BaseBriefing | None:
    """Returns None where the node reads no base. An outage leaves it the last that was fetched."""
    config, node = place.config, place.node
    if (author := author_led_by(config, node)) is None:
        return None
    try:
        destination = destination_of(config, author)
        base, head, is_current = _newest_base(swarm, destination)
        # The same path in each run lets the provider's cache serve the prompt.
        name = "base" if node.concurrency == 1 else f"{place.run_id}-base"
        checkout = cleanup.enter_context(throwaway(config, node, destination, name))
        ref = f"refs/heads/{base}"
        checkout.create(head, ref, {ref: head})
        starts_there = _needs_no_other_folder(config, node)
        shown = _BaseWorkspace(place, destination, checkout, starts_there=starts_there)
    except (ForgeError, GitFailed) as error:
        place.log.note(f"there is no checkout of the base: {error}")
        return None
    cleanup.enter_context(place.visiting(shown))
    return {"name": base, "path": str(place.as_seen(checkout.path)), "is_current": is_current}


class _BaseWorkspace(Workspace):
    """The node's own workspace, with the base to read."""

    def __init__(
        self, place: RunPlace, destination: Destination, checkout: Checkout, *, starts_there: bool
    ) -> None:
        self._own, self._path = place.workspace, checkout.path
        self._base = CheckoutWorkspace(place.node, destination, checkout)
        self.checkout_path = checkout.path
        self.domain = self._own.domain
        self.workdir = self._base.workdir if starts_there else self._own.workdir
        if not starts_there:
            self._base.originals.clear()

    def adjust(self, view: View) -> None:
        self._own.adjust(view)
        self._base.show_files(view)
        view.rules.update(
            (path, Access.READ)
            for path, access in list(view.rules.items())
            if access is Access.WRITE and path.is_relative_to(self._path)
        )


def author_led_by(config: Config, node: Node) -> Node | None:
    """The first node below a model that opens pull requests on the model's own forge."""
    if node.kind != "model" or node.forge is None:
        return None
    below = (config.nodes[name] for child in node.children for name in config.subtree(child))
    return next((n for n in below if n.land == "pull_request" and n.forge == node.forge), None)


def _needs_no_other_folder(config: Config, node: Node) -> bool:
    """Whether no work of its own or of its team's lies in the folder where it would start."""
    team = (config.nodes[name] for name in config.subtree(node.name))
    is_all_on_the_forge = all(each.land == "pull_request" for each in team if each.has_domain)
    is_plain = node.workspace == "shared" and node.workdir == config.root and not node.checks
    return is_plain and is_all_on_the_forge


def _newest_base(swarm: Swarm, destination: Destination) -> tuple[str, str, bool]:
    """Its name, its commit, and whether the forge has just confirmed that."""
    repository = destination.repository
    try:
        with destination.reaching(swarm, "fetch"):
            base = destination.base_for(None)
            return base, destination.head(base), True
    except ForgeError:
        options = ("--sort=-committerdate", "--format=%(refname:strip=2)", "refs/heads")
        fetched = repository.git("for-each-ref", *options).splitlines()
        for base in fetched:
            is_the_base = repository.node.base in (None, base) and not is_a_tasks(base)
            if is_the_base and (head := repository.git.commit_at(f"refs/heads/{base}")):
                return base, head, False
        raise
