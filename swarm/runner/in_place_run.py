"""`commit: true`: a run in the operator's checkout, and the one change that it leaves."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from swarm.base.actor import OPERATOR
from swarm.base.errors import SwarmError
from swarm.base.text import listing, storable
from swarm.core import problems, runs
from swarm.core.problems import Subject
from swarm.repo.branches import Branch
from swarm.repo.changes import Change, store_change
from swarm.repo.conflicts import Conflict
from swarm.repo.endings import drop_branch
from swarm.repo.in_place import HoldsASecret, InPlace, needs_review
from swarm.repo.landing import land
from swarm.repo.own_tasks import land_idle_work
from swarm.repo.verdicts import Verdict, note_verdict, terms_of
from swarm.runner.base_trials import blame
from swarm.runner.checks import Fault, failed_check
from swarm.runner.fresh_checkouts import fault_in_fresh_checkout
from swarm.runner.run_place import RunPlace
from swarm.runner.workspaces import holding
from swarm.session import Caller
from swarm.store.retries import with_retries
from swarm.store.shapes.work import RedBase
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.runs import Run
from swarm.system.git.repository import repositories_of
from swarm.system.view import written_in_place
from swarm.tasks import attempts
from swarm.tasks.run_endings import claim_of

_ONLY_THE_COMMIT = (
    "The checks ran on a fresh checkout of the commit, with no ignored or uncommitted files."
)


class _Saved(NamedTuple):
    part: InPlace
    base: str
    change: Change
    is_the_tasks: bool  # it is on the task's branch, and lands when the task is done


def _explained(fault: Fault, change: Change) -> str:
    return f"{fault.text}\n\n{_ONLY_THE_COMMIT}\n{change.left_out or ''}".rstrip()


class InPlaceRun:
    def __init__(self, caller: Caller, place: RunPlace) -> None:
        self._caller, self._place = caller, place
        self._parts: list[InPlace] = []
        self._saved: list[_Saved] = []
        self._fault: SwarmError | None = None
        self._failed: tuple[_Saved, Fault] | None = None  # what its last checks said
        self._ends_task = False
        self._terms = terms_of(place.node)
        self.conflicts: list[Conflict] = []
        self._running = contextlib.ExitStack()

    def begin(self, cleanup: contextlib.ExitStack) -> None:
        """Starts to record what changes in each repository. `cleanup` ends that."""
        caller, place = self._caller, self._place
        if not (domain := written_in_place(place.config, place.node)):
            return
        cleanup.enter_context(holding(place.config, place.node, "in-place"))
        with self._troubles_noted():
            repositories = repositories_of(place.config, place.node._replace(domain=domain))
            parts = [InPlace(caller, each) for each in repositories]
            for part in parts:
                part.files.refresh()
            self._parts = parts
        cleanup.callback(self._end)
        cleanup.callback(self.stop)
        for part in self._parts:
            self._begin(part)

    @property
    def lands_with_the_run(self) -> bool:
        """Whether a successful run's work reaches the operator's branch, done or not."""
        task, is_reviewed = self._task(self._place.run_id)
        return bool(self._parts) and not (is_reviewed or (task and task.branch))

    def stop(self) -> None:
        """Call this once the agent has ended. Nothing that changes later is the node's."""
        with self._troubles_noted():
            self._running.close()

    def fault(self, *, ends_task: bool) -> str | None:
        """Fixes the change, and says why it may not land."""
        place, self._ends_task, self._failed = self._place, ends_task, None
        task, _ = self._task(place.run_id)
        parts = [p for p in self._parts if p.has_changes or (task and p.has_branch_of(task))]
        if not parts and place.node.checks and place.node.workspace != "worktree":
            parts, task = self._parts[:1], None  # the checks must pass with no change too
        for part in parts:
            task = task and self._task(place.run_id)[0]  # the last part may have taken its branch
            holder = task if task and ends_task and part.may_hold(task) else None
            with self._troubles_noted():
                try:
                    saved = part.save(holder, self.conflicts)
                except HoldsASecret as error:
                    if task is None:  # no later run would be told, so the operator is
                        raise
                    return error.message
                self._saved.append(_Saved(part, *saved, holder is not None))
        fault = next(filter(None, (each.change.fault for each in self._saved)), None)
        return fault or self._failed_check()

    def blame(self) -> tuple[str, RedBase | None] | None:
        """Tries the base, if a check has just failed on a change that can wait on its branch."""
        if self._failed is None or not self._failed[0].is_the_tasks:
            return None
        (part, base, change, _), fault = self._failed
        trial = (change.commit or change.onto, base, change.onto)
        fault, red_base = blame(self._caller.swarm, self._place, part.destination, fault, *trial)
        return _explained(fault, change), red_base

    @property
    def can_reopen(self) -> bool:
        return self._fault is None and all(part.files_match_branch for part in self._parts)

    def reopen(self) -> None:
        """What changes is the node's again."""
        place, saved, self._saved = self._place, self._saved, []
        task, _ = self._task(place.run_id)
        for part, _base, change, is_the_tasks in saved:
            part.go_on_from(change, task if is_the_tasks else None)
        for part in self._parts:
            with self._troubles_noted():
                part.files.refresh()
                self._running.enter_context(part.files.running(place.run_id, place.task_id))
                part.files.note_saved(False)

    def keep(self, words: str) -> None:
        """Keeps the work of a successful run. A task's change waits for the task to be done."""
        words = self._caller.swarm.redact(storable(words)).strip()[:8000]
        task, is_reviewed = self._task(self._place.run_id)
        for part, base, change, is_the_tasks in self._saved if not self._fault else ():
            if is_the_tasks:
                continue
            if task and is_reviewed and change.commit:
                part.offer_for_review(task, base, change, words)
            else:
                verdict, note = Verdict(change.tree, self._terms), self._place.log.note
                land_idle_work(self._caller, part.destination, base, change, verdict, words, note)
            with self._troubles_noted():  # what has not landed is on a task's branch
                part.files.take_out()
        with_retries(self._record)

    def _begin(self, part: InPlace) -> None:
        place = self._place
        is_still_here = not self._clear(part)
        self._running.enter_context(part.files.running(place.run_id, place.task_id))
        task, _ = self._task(place.run_id)
        if task and task.branch and part.may_hold(task) and not is_still_here:
            part.files.note_saved(True)  # if this breaks off, the branch has more than the checkout
            self.conflicts = part.resume(task)
        part.files.note_saved(False)

    def _clear(self, part: InPlace) -> bool:
        """Moves aside what only its own task may land. False if this run must go on from it."""
        record, swarm = part.files.record, self._caller.swarm
        last, is_reviewed = self._task(record.run_id, record.task_id)
        if record.is_saved and (last is None or last.status == "done"):
            part.files.disown()  # it has landed, so the operator has brought back what is there
        if not (part.has_changes and last):
            return True
        if not (is_reviewed or part.has_branch_of(last) or self._was_halted(record.run_id, last)):
            return True
        with contextlib.suppress(SwarmError):  # the task says why
            land(swarm, last.id)
        try:
            part.set_down(last)
        except SwarmError as error:
            if last.id == self._place.task_id:
                return False
            names = listing(map(storable, [*record.own, *record.mixed]))
            text = (
                f"What {last.receiver} did for task {last.id} cannot be put on a branch: "
                f"{error.message}. It stays in {part.repository.top}, for you to commit or "
                f"discard: {names}"
            )
            with swarm.store.write(self._caller.actor) as tx:
                problems.report(tx, "kept-work", Subject(last.receiver), swarm.redact(text))
            part.files.disown()
        return True

    def _end(self) -> None:
        """A change that waits for a person is on its branch, and not in the checkout."""
        for part in self._parts:
            with self._troubles_noted():
                drop_branch(self._caller.swarm, Branch.of(part.repository, None))
                task, is_reviewed = self._task(run_id := self._place.run_id)
                if task and part.has_changes and (is_reviewed or self._was_halted(run_id, task)):
                    part.set_down(task)

    def _was_halted(self, run_id: int | None, task: Handoff) -> bool:
        """What someone has stopped or cancelled must not go into the node's next commit."""
        with self._caller.swarm.store.read() as tx:
            run = tx.get(Run, run_id or 0)
        return task.status == "cancelled" or bool(run and run.stopped_by_hand)

    def _failed_check(self) -> str | None:
        place = self._place
        if not place.node.checks:
            return None
        if self._fault or not self._parts:  # nothing is committed
            return None if place.node.workspace == "worktree" else failed_check(place)
        for saved in self._saved:
            part, base, change, _ = saved
            commit, head = change.commit or change.onto, change.onto
            if fault := fault_in_fresh_checkout(place, part.destination, commit, base, head):
                self._failed = saved, fault
                return _explained(fault, change)
        return None

    def _task(self, run_id: int | None, task_id: int | None = None) -> tuple[Handoff | None, bool]:
        """A run's task, which it may have claimed on its way, and whether that needs a review."""
        with self._caller.swarm.store.read() as tx:
            run = tx.get(Run, run_id or 0)
            task = tx.get(Handoff, task_id or (run and run.task_id) or 0)
            claim = claim_of(tx, run) if run else None
            is_wanted = bool(claim and (claim.delivery or {}).get("review"))
            return task, task is not None and (is_wanted or needs_review(tx, task))

    def _record(self) -> None:
        swarm, name, fault = self._caller.swarm, self._place.node.name, self._fault
        hint = f"; {fault.hint}" if fault and fault.hint else ""
        trouble = f"The work of {name} is not committed: {fault.message}{hint}" if fault else None
        _, is_reviewed = self._task(self._place.run_id)
        with swarm.store.write(self._caller.actor) as tx:
            if fault:
                problems.report(
                    tx, "git", Subject(name), fault.message, hint=fault.hint, notice=trouble
                )
            else:
                problems.end(tx, "git", Subject(name))
            for each in self._saved:
                if each.change.left_out and not each.is_the_tasks:  # a task's report says it
                    text = f"Not all that {name} wrote is committed. {each.change.left_out}"
                    problems.report(tx, "left-out", Subject(name), text)
            claim = claim_of(tx, runs.find_run(tx, self._place.run_id))
            if claim is None or not self._ends_task:
                return
            task = tx.need(Handoff, claim.handoff_id)
            # A worktree's own change is whole, whatever became of a domain in another repository.
            is_in_place = self._place.node.workspace != "worktree"
            if trouble and is_in_place and (task.branch or (is_reviewed and self._parts)):
                attempts.block(tx, claim, trouble, OPERATOR)  # there is no whole change to show
                return
            for each in self._saved:
                if each.is_the_tasks:
                    store_change(tx, task, each.change)
                    note_verdict(tx, task, Verdict(each.change.tree, self._terms))

    @contextlib.contextmanager
    def _troubles_noted(self) -> Iterator[None]:
        """The files are safe where they are, so the operator is told and the run goes on."""
        try:
            yield
        except (SwarmError, OSError) as error:
            self._place.log.note(str(error))
            message = self._caller.swarm.redact(storable(getattr(error, "message", str(error))))
            self._fault = SwarmError(message, getattr(error, "hint", ""))
