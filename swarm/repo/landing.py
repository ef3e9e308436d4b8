"""Lands the change of a task that waits on `merge`, once nothing speaks against it.

Every try judges anew from the store and the branch, so it may be killed at any step.
"""

from typing import NamedTuple

from swarm.base.errors import SwarmError
from swarm.base.text import listing, storable
from swarm.core import problems
from swarm.core.arrivals import origin_of
from swarm.core.commits import record_commit
from swarm.core.events import record_on
from swarm.core.problems import Subject
from swarm.repo import endings
from swarm.repo.branches import Branch, merged
from swarm.repo.changes import Change, conflict_text, cut, store_change
from swarm.repo.destination import Destination, Ready, place_of
from swarm.repo.destinations import destination_for
from swarm.repo.left_out import narrow
from swarm.repo.scope import Scope
from swarm.repo.secret_scan import known_secrets
from swarm.repo.verdicts import Verdict, needs_checks, note_verdict
from swarm.session import Swarm
from swarm.store.shapes.work import RedBase, Work
from swarm.store.tables.handoffs import Handoff
from swarm.system.git.messages import commit_message
from swarm.system.git.repository import Commit, Repository
from swarm.tasks import changes, landings, lifecycle, results, reviewers
from swarm.tasks.pauses import pause_over


class Unchecked(NamedTuple):
    """What would land, which must pass the checks first."""

    destination: Destination
    base: str
    head: str
    tree: str
    change: Change
    run_id: int
    is_revert: bool  # the operator's


def as_configured_now(swarm: Swarm) -> Swarm:
    """A run or a check may have lasted hours, and a landing obeys the config as it stands."""
    now = swarm if swarm.is_rehearsal else swarm.as_it_is_now()
    return swarm if now.config.digest == swarm.config.digest else now


def land(swarm: Swarm, task_id: int) -> Unchecked | None:
    """Raises, and tells the operator, if the task has to go on waiting."""
    with swarm.store.read() as tx:
        task = tx.get(Handoff, task_id)
    if task is None or task.waiting_on != changes.MERGE:
        if task and "landing" in (task.work or {}):
            _settle_broken_landing(swarm, task)
        return None
    swarm = as_configured_now(swarm)
    if _is_put_off(swarm, task):
        return None
    try:
        destination = destination_for(swarm.config, task)
        with destination.reaching(swarm, "push", task_id), destination.repository.lock():
            with swarm.store.read() as tx:
                task = changes.waiting_task(tx, task_id)
            return _Landing(swarm, destination, task).attempt() if task else None
    except SwarmError as error:
        note_wait(swarm, task_id, error)
        raise


def _is_put_off(swarm: Swarm, task: Handoff) -> bool:
    """A pause may begin during the checks. The landing then goes back to the outbox, to wait."""
    with swarm.store.write() as tx:
        if pause := pause_over(tx, task.receiver, task.id):
            changes.land_later(tx, task.id)
    return pause is not None


def _settle_broken_landing(swarm: Swarm, task: Handoff) -> None:
    """Records the commit of a landing that broke off before its task was cancelled."""
    destination, work = destination_for(swarm.config, task), task.work or {}
    repository, sha = destination.repository, work["landing"]
    with repository.lock():
        commit = (
            _commit_at(repository, sha)
            if repository.git.holds(destination.head(work["base"]), sha)
            else None
        )
        with swarm.store.write() as tx:
            task = tx.need(Handoff, task.id)
            if commit and sha not in (each["sha"] for each in task.commits or ()):
                record_commit(tx, task.receiver, task.id, *commit.redacted(swarm.redact))
                text = f"Task {task.id} had landed, as {sha[:12]}, when it was cancelled."
                problems.report(
                    tx,
                    "landed-anyway",
                    Subject(task=task.id),
                    f"{text} To undo: cron-swarm handoff revert {task.id}",
                )
            changes.note_work(tx, task, landing=None)


def _commit_at(repository: Repository, sha: str) -> Commit:
    message = repository.git("cat-file", "commit", sha).partition("\n\n")[2]
    return repository.described(sha, message, [*repository.differences(f"{sha}^", sha)])


def note_wait(swarm: Swarm, task_id: int, error: SwarmError) -> None:
    with swarm.store.write() as tx:
        if task := changes.waiting_task(tx, task_id):
            landings.note_wait(tx, task, swarm.redact(error.message), swarm.redact(error.hint))


def take_verdict(
    swarm: Swarm, task_id: int, unchecked: Unchecked, verdict: Verdict, red_base: RedBase | None
) -> None:
    """A failure of its own sends the task back to its agent, or a revert to the operator."""
    with swarm.store.write() as tx:
        task = changes.waiting_task(tx, task_id)
        if task is None or (task.work or {}).get("change") != unchecked.change.commit:
            return
        failure = verdict.failure and swarm.redact(verdict.failure)
        if red_base:
            changes.note_work(tx, task, red_base=red_base)
            lifecycle.apply(tx, task, "base_red", failure)
            return
        if failure and not unchecked.is_revert:
            when = f"With the newer commits of {unchecked.base}"
            if unchecked.head == unchecked.change.onto:
                when = "When it was about to land"
            landings.send_back(tx, task, "checks_failed", f"{when}, {failure}")
            return
        if failure and _what_failed(failure) != _what_failed((task.work or {}).get("failure", "")):
            reviewers.void_acceptances(tx, task)
        note_verdict(tx, task, verdict._replace(failure=failure))


def _what_failed(failure: str) -> str:
    """Its first line names the command and how it ended."""
    return failure.partition("\n")[0]


class _Landing:
    def __init__(self, swarm: Swarm, destination: Destination, task: Handoff) -> None:
        self._swarm, self._destination, self._task = swarm, destination, task
        self._repository = destination.repository
        self._branch = Branch.of(self._repository, task)
        self._work: Work = task.work or {}
        self._base = destination.base_for(self._work.get("base"))
        self._head = destination.head(self._base)
        redactor = known_secrets(swarm)
        words = "" if task.result == results.NO_WORDS else redactor.text(task.result or "")
        run_id = self._work.get("run") if self._repository.node.commit else None
        with swarm.store.read() as tx:
            event = origin_of(tx, task)
        self._message = commit_message(
            task.receiver,
            words,
            redactor.text(task.title or task.text),
            task_id=task.id,
            run_id=run_id,
            event=event,
            identity=self._branch.identity,
        )

    def attempt(self) -> Unchecked | None:
        swarm, repository, head, task = self._swarm, self._repository, self._head, self._task
        if (sha := self._work.get("landing")) and repository.git.holds(head, sha):
            self._finish(_commit_at(repository, sha))
            return None
        if self._own_tip() is None and (fault := self._why_it_is_not_done()):
            endings.send_back(swarm, task.id, "conflict", fault)
            return None
        scope = Scope(repository)
        narrow(self._branch, scope, self._base, head, self._work.get("carried"))
        change = cut(swarm, self._branch, head)
        if (current := self._store(change)) is None:
            return None
        if change.commit is None:
            self._finish(None)
            return None
        tree, conflicts = merged(repository, change.commit, change.onto, head)
        if fault := conflict_text(conflicts) if conflicts else change.fault:
            is_unresolved = bool(self._branch.conflicts(change.commit))
            endings.send_back(
                swarm,
                task.id,
                "conflict" if conflicts or is_unresolved else "change_refused",
                fault,
            )
        elif not (files := [*repository.differences(head, tree)]):
            self._finish(None)
        elif unseen := [name for name in files if name not in change.files]:
            return self._follow_moved_files(current, scope, unseen)
        else:
            message = self._branch.credited(self._message)
            ready = Ready(self._branch, self._base, head, tree, message, files)
            return self._deliver(current, change, ready)
        return None

    def _follow_moved_files(
        self, task: Handoff, scope: Scope, unseen: list[str]
    ) -> Unchecked | None:
        """The merge follows the base's renames, to files that no reviewer was shown."""
        if outside := [name for name in unseen if not scope.allows(name)]:
            why = f"newer commits have moved files that it changed out of {task.receiver}'s domain"
            endings.send_back(
                self._swarm, task.id, "conflict", f"{why}, to: {listing(map(storable, outside))}"
            )
            return None
        self._branch.catch_up(self._base, self._head)
        return self.attempt()

    def _deliver(self, task: Handoff, change: Change, ready: Ready) -> Unchecked | None:
        """Delivers a change that has been checked and accepted."""
        swarm, destination, node = self._swarm, self._destination, self._repository.node
        tree = destination.outcome(swarm, task, ready) if node.checks else ready.tree
        if needs_checks(node, self._work, tree):
            run_id, is_revert = self._work.get("run", 0), changes.is_operators_revert(task)
            return Unchecked(destination, self._base, self._head, tree, change, run_id, is_revert)
        if self._is_accepted(change.diff) and not _is_put_off(swarm, task):
            destination.deliver(swarm, task, ready)
        return None

    def _store(self, change: Change) -> Handoff | None:
        """Any change but the one on record has had neither checks nor a review."""
        with self._swarm.store.write() as tx:
            if (task := changes.waiting_task(tx, self._task.id)) is None:
                return None
            if (task.work or {}).get("change") != change.commit:
                record_on(tx, task, "handoff.altered", text="Its change has been altered.")
                store_change(tx, task, change)
            changes.note_work(
                tx,
                task,
                repository=place_of(self._repository),
                base=self._base,
                onto=change.onto,
                size=change.size,
                left_out=change.left_out,
                gate_files=[*change.gate_files] or None,
                altered_tests=[*change.altered_tests] or None,
            )
            self._work = task.work or {}
            return task

    def _own_tip(self) -> str | None:
        self._branch.take_in_commits()
        tip = self._branch.tip()
        if tip is None or not self._branch.is_anothers(tip):
            return tip
        news = self._branch.set_aside(tip)
        with self._swarm.store.write() as tx:
            problems.report(tx, "kept-work", Subject(self._repository.node.name), news)
        return None

    def _why_it_is_not_done(self) -> str | None:
        """Explains the state of a task that has no branch."""
        if not (change := self._work.get("change")):
            return None
        # It may have landed before the store was restored.
        if self._repository.git.commit_at(change):
            tree, conflicts = merged(self._repository, change, self._work["onto"], self._head)
            if tree == self._repository.tree_of(self._head) and not conflicts:
                return None
        return f"its branch {self._branch.name} is gone, and the work has not landed: do it again"

    def _is_accepted(self, diff: str) -> bool:
        """If it is not, the review is asked for."""
        with self._swarm.store.write() as tx:
            task = changes.waiting_task(tx, self._task.id)
            return task is not None and landings.is_accepted(tx, task, diff)

    def _finish(self, commit: Commit | None) -> None:
        with self._swarm.store.write() as tx:
            if task := changes.waiting_task(tx, self._task.id):
                landings.finish(tx, task, commit and commit.redacted(self._swarm.redact))
        endings.drop_branch(self._swarm, self._branch)
