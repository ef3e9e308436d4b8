"""A reviewer's checkout of the change, which is thrown away."""

import contextlib
import os

from swarm.config.words import script_positions
from swarm.repo.checkouts import Checkout
from swarm.repo.destinations import destination_for
from swarm.runner.checkout_workspace import CheckoutWorkspace, throwaway
from swarm.runner.checks import failed_setup
from swarm.runner.run_place import RunPlace
from swarm.store.tables.handoffs import Handoff
from swarm.system.git.command import GitFailed
from swarm.system.git.repository import Repository
from swarm.system.guard import is_armed_name

# What the agent CLIs read as their instructions, in any folder.
_INSTRUCTIONS = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", "context.md")


def enter_review(place: RunPlace, subject: Handoff, cleanup: contextlib.ExitStack) -> bool:
    """Returns False where the reviewer gets only the diff."""
    config, node, work = place.config, place.node, subject.work or {}
    author = config.nodes.get(subject.receiver)
    if author is None:
        return False
    try:
        destination = destination_for(config, subject)
        shown = _with_the_bases_instructions(destination.repository, work["onto"], work["change"])
    except GitFailed as error:  # on another machine, say
        place.log.note(f"there is no checkout of the change: {error}")
        return False
    checkout = cleanup.enter_context(throwaway(config, node, destination, f"{place.run_id}-review"))
    _create(checkout, subject, shown)
    _anchor_script(place)
    cleanup.enter_context(place.visiting(CheckoutWorkspace(node, destination, checkout)))
    if fault := failed_setup(place):  # the change may be why, which is for the reviewer to judge
        place.log.note(fault)
    return True


def _create(checkout: Checkout, subject: Handoff, shown: str) -> None:
    """HEAD is the base, so the change is what `git diff HEAD` shows."""
    work = subject.work or {}
    base = f"refs/heads/{work['base']}"
    checkout.create(
        shown, base, {base: work["onto"], f"refs/heads/{subject.branch}": work["change"]}
    )


def _with_the_bases_instructions(repository: Repository, onto: str, change: str) -> str:
    """The change must not instruct its own reviewer."""
    undone = [
        line
        for name, line in repository.differences(change, onto).items()
        if is_armed_name(name) or name.rpartition("/")[2].lower() in _INSTRUCTIONS
    ]
    if not undone:
        return change
    return repository.commit_tree(repository.tree_with(change, undone), [onto], "To review")


def _anchor_script(place: RunPlace) -> None:
    """The reviewer's script is the operator's copy, never the change's."""
    node = place.node
    if node.command:
        words = list(node.command)
        for index in script_positions(node.command):
            if (node.workdir / words[index]).is_file():
                words[index] = os.path.normpath(node.workdir / words[index])
        place.node = node._replace(command=tuple(words))
