"""Carries what a node writes in the operator's checkout to a task's branch, and back.

From the branch on, the change goes the way of a worktree's: checks, review and landing.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from swarm.base.actor import OPERATOR
from swarm.base.errors import SwarmError
from swarm.base.text import listing, storable
from swarm.repo.branches import Branch, is_a_tasks
from swarm.repo.changes import Change, cut, resolve
from swarm.repo.checkouts import Checkout
from swarm.repo.conflicts import Conflict
from swarm.repo.destination import Destination, place_of
from swarm.repo.endings import drop_branch, tell_of_branch
from swarm.repo.left_out import narrow
from swarm.repo.originals import Originals
from swarm.repo.own_tasks import task_for
from swarm.repo.scope import Scope
from swarm.repo.secret_scan import known_secrets, secret_in
from swarm.repo.starting_points import start_work
from swarm.session import Caller
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.git.command import GitFailed
from swarm.system.git.domain_changes import DomainChanges
from swarm.system.git.repository import Repository
from swarm.tasks import changes, reviewers


class HoldsASecret(SwarmError):
    """Unlike git's own troubles, this is the agent's to mend."""


def needs_review(tx: Tx, task: Handoff) -> bool:
    return task.status != "done" and bool(task.reviewer or reviewers.standing(tx, task))


class InPlace:
    """A node's work in one checkout."""

    def __init__(self, caller: Caller, repository: Repository) -> None:
        self._caller = caller
        self.repository = repository
        self.destination = Destination(repository)
        self.files = DomainChanges(repository)
        self._starts: dict[str, str | None] = {}  # of each branch, the commit that the files hold
        self.files_match_branch = True  # no person's commit came in when they were last saved

    @property
    def has_changes(self) -> bool:
        return bool(self.files.record.own or self.files.record.mixed)

    def has_branch_of(self, task: Handoff) -> bool:
        here = place_of(self.repository)
        return bool(task.branch) and (task.work or {}).get("repository", here) == here

    def may_hold(self, task: Handoff) -> bool:
        """A task has one branch, in one repository."""
        if self.repository.node.workspace == "worktree":
            return False
        return not task.branch or self.has_branch_of(task)

    def resume(self, task: Handoff) -> list[Conflict]:
        """Brings the task's work back while the files are `running`, and returns its conflicts."""
        base, head, conflicts, _ = start_work(self._caller, self.destination, task)
        if self.repository.current_branch() != f"refs/heads/{base}":
            raise GitFailed(
                f"the work of task {task.id} is for {base}, which is not checked out in "
                f"{self.repository.top}",
                "switch to it",
            )
        branch = Branch.of(self.repository, task)
        self._starts[branch.name] = tip = branch.tip()
        if tip:
            self.files.put_in(head, tip, Scope(self.repository).allows)
        return conflicts

    def save(self, task: Handoff | None, shown: Sequence[Conflict] = ()) -> tuple[str, Change]:
        """Puts the node's files on the task's branch, or on that for work with no task.

        Returns the base and the change. Raises if that cannot be done whole. A run that has
        finished gives the conflicts that it was `shown`.
        """
        repository, swarm = self.repository, self._caller.swarm
        self.files.refresh()
        self.files.refuse_mixed()
        with repository.lock():
            base = repository.current_branch().removeprefix("refs/heads/")
            if is_a_tasks(base):
                raise GitFailed(
                    f"{base}, a task's branch, is checked out in {repository.top}",
                    "switch to another",
                )
            head = self._head(base)
            tree = self._tree(head)
        if task and not task.branch:
            start_work(self._caller, self.destination, task)
        with repository.lock():
            branch = Branch.of(repository, task)
            last = (tip := branch.tip()) and (branch.footing(tip).own or tip)
            start = self._starts.pop(branch.name, last)
            self.files_match_branch = start == tip
            if start:
                tree = self._with_peoples_files(tree, head, branch, start)
            news = branch.write_since(start, tree, head, base)
            narrow(branch, Scope(repository), base, head, None)
            self.files.note_saved(task is not None)
        tell_of_branch(self._caller, repository.node.name, task.id if task else None, branch, news)
        resolve(branch, shown)
        return base, cut(swarm, branch, head)

    def go_on_from(self, change: Change, task: Handoff | None) -> None:
        """The files hold what was saved as that change, and will be saved again."""
        self._starts[Branch.of(self.repository, task).name] = change.commit

    def offer_for_review(self, task: Handoff, base: str, change: Change, words: str) -> None:
        """Makes a task of a change that cannot be on the branch of `task`."""
        text = f"What {task.receiver} changed in {self.repository.top} for task {task.id}."
        with self.repository.lock():
            with self._caller.swarm.store.write(self._caller.actor) as tx:
                own = task_for(tx, self.destination, base, change, text, words or text)
                changes.note_work(tx, own, run=self._caller.actor.run_id)
                reviewers.note(tx, own, reviewers=[task.reviewer or OPERATOR], accepted_by=[])
            drop_branch(self._caller.swarm, Branch.of(self.repository, None))

    def set_down(self, task: Handoff) -> None:
        """Moves the task's work out of the checkout, so that no other commit takes it along."""
        if self.has_changes and not self.files.record.is_saved:
            if self.may_hold(task):
                self.save(task)
            else:
                self.offer_for_review(task, *self.save(None), "")
        with self.repository.lock():
            self.files.take_out()

    def _with_peoples_files(self, tree: str, head: str, branch: Branch, start: str) -> str:
        """What people have committed outside the domain is on the branch, not in the checkout."""
        repository, scope = self.repository, Scope(self.repository)
        onto, people = branch.onto(start, head), branch.people(start).files
        changes = repository.differences(onto, start)
        if not (theirs := [n for n in changes if n in people and not scope.allows(n)]):
            return tree
        if moved := repository.differences(onto, head).keys() & theirs:
            raise GitFailed(
                f"{listing(map(storable, moved))} changed both on {branch.name} and, during the "
                "run, on its base",
                "unblock its task",
            )
        return repository.tree_with(tree, (changes[name] for name in theirs))

    def _head(self, base: str) -> str:
        """A change needs a commit to be a change to, so a new repository gets an empty one."""
        repository, ref = self.repository, f"refs/heads/{base}"
        # This fails on a stale lock, before the work has gone anywhere, and makes a missing index.
        repository.git("update-index", "--force-write-index")
        if repository.git.commit_at(ref) is None:
            empty, address = repository.git("mktree"), repository.operators_address()
            first = repository.commit_tree(empty, [], "Start the history\n", address)
            repository.git("update-ref", ref, first, "")
        return self.destination.head(base)

    def _tree(self, head: str) -> str:
        """The operator's index stays as it is: our git sees their files through its own folder."""
        repository, names = self.repository, sorted(self.files.record.own)
        config, top, secrets = repository.config, repository.top, known_secrets(self._caller.swarm)
        with tempfile.TemporaryDirectory(prefix="index-", dir=config.state_dir) as folder:
            checkout = Checkout(config, repository.store, top, top, Path(folder))
            checkout.attach(head)
            checkout.git("read-tree", head)
            originals = Originals(checkout.git, Path(folder), names)
            if unfiltered := originals.needing_a_filter(names):
                raise GitFailed(
                    f"a git filter applies to {listing(map(storable, unfiltered))}, and "
                    "cron-swarm runs none",
                    "commit those files yourself, or discard them",
                )
            originals.stage(names, secrets)
            tree = checkout.git("write-tree", "--missing-ok")  # a partial clone lacks files
        if fault := secret_in(repository, secrets, head, tree):
            raise HoldsASecret(fault)
        return tree
