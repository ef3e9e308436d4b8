"""Where a node's work starts from, and where it goes: all that its `land` decides."""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from swarm.config.model import Config
from swarm.repo import endings
from swarm.repo.base_moves import borrowed_branch, move_base, repair_landings
from swarm.repo.branches import Branch, is_a_tasks
from swarm.repo.outages import Doing
from swarm.repo.partial_clones import fetch_missing_files
from swarm.session import Swarm
from swarm.store.shapes.work import Work
from swarm.store.tables.handoffs import Handoff
from swarm.system.git.command import GitFailed
from swarm.system.git.repository import Commit, Repository
from swarm.system.paths import real, within
from swarm.tasks import changes, landings


class Ready(NamedTuple):
    """A change as it would be delivered."""

    branch: Branch
    base: str
    head: str
    tree: str  # the change, merged onto `head`
    message: str
    files: list[str]


class Destination:
    """One commit on a branch of the operator's repository. Other ways differ from it."""

    shows_checkout = True  # to the node's runs

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def reaching(
        self, swarm: Swarm, doing: Doing, task_id: int | None = None
    ) -> AbstractContextManager[None]:
        """Surrounds work that fails when the destination is out of reach."""
        return nullcontext()

    def base_for(self, recorded: str | None) -> str:
        """A task keeps its base while that exists."""
        named = self.repository.node.base
        if named and is_a_tasks(named):
            raise GitFailed(
                f"the base {named} is a task's branch, whose work has not been accepted",
                f"give {self.repository.node.name} another `base`",
            )
        if recorded and (named in (None, recorded) or self.has_branch(recorded)):
            return recorded
        return named or self.default_base()

    def has_branch(self, name: str) -> bool:
        return self.repository.git.commit_at(f"refs/heads/{name}") is not None

    def default_base(self) -> str:
        repository = self.repository
        ref = repository.git.head_ref()
        name = ref.removeprefix("refs/heads/") or borrowed_branch(repository.git_dir)
        if base := name and self._base_of(name):
            return base
        what = f"only {name}, a task's branch," if name else "no branch"
        raise GitFailed(
            f"{what} is checked out in {repository.top}",
            f"switch to another, or give {repository.node.name} a `base`",
        )

    def _base_of(self, name: str) -> str | None:
        """A task's branch stands for its base, and any other for itself."""
        passed: set[str] = set()
        while is_a_tasks(name):
            branch = Branch(self.repository, name, "")
            base = (tip := branch.tip()) and branch.footing(tip).base
            if not base or base in passed:
                return None
            passed.add(name := base)
        return name

    def head(self, base: str) -> str:
        git, top = self.repository.git, self.repository.top
        repair_landings(self.repository)
        if head := git.commit_at(f"refs/heads/{base}"):
            if self.repository.node.workspace == "worktree":  # a merge reads them too
                fetch_missing_files(self.repository.config, self.repository.store, head)
            return head
        if not git.commit_at("HEAD"):
            raise GitFailed(f"{top} has no commit to branch from", "commit once")
        raise GitFailed(
            f"the base {base} is not a branch of {top}",
            f"make it with `git branch {base}`, or give {self.repository.node.name} another `base`",
        )

    def catch_up(self, swarm: Swarm, task: Handoff, work: Work, base: str, head: str) -> str | None:
        """Brings people's commits into the task's work before a run, and returns their last."""
        return work.get("carried")

    def outcome(self, swarm: Swarm, task: Handoff, ready: Ready) -> str:
        """The tree that delivering would leave there, which is the one to check."""
        return ready.tree

    def deliver(self, swarm: Swarm, task: Handoff, ready: Ready) -> None:
        address = self.repository.operators_address()
        sha = self.repository.commit_tree(ready.tree, [ready.head], ready.message, address)
        with swarm.store.write() as tx:
            if (current := changes.waiting_task(tx, task.id)) is None:
                return
            changes.note_work(tx, current, landing=sha)
        commit = self.land(ready, sha)
        with swarm.store.write() as tx:
            landings.finish(tx, tx.need(Handoff, task.id), commit.redacted(swarm.redact))
        endings.drop_branch(swarm, ready.branch)

    def land(self, ready: Ready, sha: str) -> Commit:
        move_base(self.repository, ready.base, ready.head, sha)
        return self.repository.described(sha, ready.message, ready.files)


def place_of(repository: Repository) -> str:
    """Relative where it can be, so that it holds when the folder is moved or copied."""
    root, top = real(repository.config.root), repository.top
    return os.path.relpath(top, root) if within(root, top) or within(top, root) else str(top)


def top_at(config: Config, place: str | None) -> Path | None:
    return real(real(config.root) / place) if place else None
