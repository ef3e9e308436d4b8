"""A run in a worktree: from its base and `setup` to the one change that it leaves."""

import contextlib
from functools import partial

from swarm.base.errors import StoreUnavailable, SwarmError
from swarm.base.text import storable
from swarm.core import problems, runs
from swarm.core.problems import Subject
from swarm.repo.branches import Branch, identity_of, work_name
from swarm.repo.changes import Change, cut, resolve, store_change
from swarm.repo.destination import Destination
from swarm.repo.destinations import destination_of
from swarm.repo.endings import tell_of_branch
from swarm.repo.left_out import LeftOut, narrow
from swarm.repo.leftovers import put_away
from swarm.repo.own_tasks import land_idle_work
from swarm.repo.secret_scan import files_with_secrets, known_secrets
from swarm.repo.starting_points import Start, start_work
from swarm.repo.verdicts import Verdict, note_verdict, terms_of
from swarm.repo.worktrees import Worktree
from swarm.runner.base_trials import blame, must_mend_base
from swarm.runner.briefing_records import WorktreeBriefing
from swarm.runner.checkout_workspace import CheckoutWorkspace
from swarm.runner.checks import Fault, failed_setup
from swarm.runner.fresh_checkouts import SetupFailed, fails_to_set_up, fault_in_fresh_checkout
from swarm.runner.proofs import fails_without_change
from swarm.runner.run_place import RunPlace
from swarm.runner.workspaces import holding
from swarm.session import Caller
from swarm.store.retries import with_retries
from swarm.store.shapes.work import RedBase
from swarm.store.tables.handoffs import Handoff
from swarm.tasks.run_endings import claim_of


def open_worktree(
    caller: Caller, place: RunPlace, cleanup: contextlib.ExitStack, *, has_agent: bool
) -> tuple["WorktreeRun", WorktreeBriefing]:
    """Makes the run's worktree and runs `setup` in it. `cleanup` saves its work and removes it."""
    config, node, work = place.config, place.node, work_name(place.node.name, place.task_id)
    cleanup.enter_context(holding(config, node, work))
    # A run never starts over work that is not saved.
    _tell(caller, place, put_away(config, node.name, work))
    for former in () if place.task_id else node.renamed_from:
        with holding(config, node, work_name(former, None)):
            _tell(caller, place, put_away(config, node.name, work_name(former, None)))
    with caller.swarm.store.read(caller.actor) as tx:
        task = tx.need(Handoff, place.task_id) if place.task_id else None
    destination = destination_of(config, node)
    start = start_work(caller, destination, task)
    secrets = partial(known_secrets, caller.swarm)
    worktree = Worktree(destination.repository, work, identity_of(task), secrets)
    run = WorktreeRun(caller, place, destination, start, worktree)
    setup_failure = run.begin(cleanup, has_agent=has_agent)
    return run, run.briefing(setup_failure)


class WorktreeRun:
    def __init__(
        self,
        caller: Caller,
        place: RunPlace,
        destination: Destination,
        start: Start,
        worktree: Worktree,
    ) -> None:
        self._caller, self._place = caller, place
        self._destination, self._worktree = destination, worktree
        self._base, self._head, self.conflicts, self._carried = start
        self._change: Change | None = None
        self._terms = terms_of(place.node)
        self._verdict: Verdict | None = None  # once the change has passed
        self._failed: Fault | None = None  # what its last checks said

    def begin(self, cleanup: contextlib.ExitStack, *, has_agent: bool) -> str | None:
        """Returns how `setup` failed, if that is the agent's to mend."""
        place, destination, worktree = self._place, self._destination, self._worktree
        cleanup.callback(self._put_away)
        worktree.create(self._base, self._head)
        workspace = CheckoutWorkspace(place.node, destination, worktree.checkout)
        cleanup.enter_context(place.visiting(workspace))
        fault = failed_setup(place) if has_agent else None
        if fault and not must_mend_base(self._caller.swarm, place):
            if fails_to_set_up(place, destination, self._base, self._head):
                raise SetupFailed(fault, self._head)
            if worktree.branch.tip() is None:  # neither the base nor any work is the cause
                raise SetupFailed(fault)
        worktree.begin(self._base, self._head, after_setup=has_agent and bool(place.node.setup))
        return fault

    def briefing(self, setup_failure: str | None) -> WorktreeBriefing:
        swarm, branch = self._caller.swarm, self._worktree.branch
        repository, tip = self._destination.repository, branch.tip()
        masked = (
            files_with_secrets(repository, known_secrets(swarm), self._head, tip) if tip else []
        )
        return {
            "base": self._base,
            "conflicts": sorted({storable(name) for each in self.conflicts for name in each.files}),
            "setup_failure": setup_failure,
            "left_out": swarm.redact(LeftOut(branch).note() or "") or None,
            "secrets_removed": [swarm.redact(storable(name)) for name in masked],
        }

    def fault(self) -> str | None:
        """Fixes the change, and says why it may not land."""
        place, worktree = self._place, self._worktree
        passed, self._verdict, self._failed = self._verdict, None, None
        _tell(self._caller, self._place, worktree.save())
        resolve(worktree.branch, self.conflicts)
        with worktree.repository.lock():
            narrow(worktree.branch, worktree.scope, self._base, self._head, self._carried)
        self._change = change = cut(self._caller.swarm, worktree.branch, self._head)
        if change.left_out:
            place.log.note(change.left_out)
        if faults := "\n".join(filter(None, (worktree.fault, change.fault))):
            return faults
        if passed and passed.tree == change.tree:
            self._verdict = passed
            return None
        trial = (self._destination, change.commit or self._head, self._base, self._head)
        try:
            fault = fault_in_fresh_checkout(place, *trial) if place.node.checks else None
        except SetupFailed as error:
            if not must_mend_base(self._caller.swarm, place):
                raise
            fault = Fault(error.message)
        if fault:
            self._failed = fault
            return _explained(fault, change)
        proof = fails_without_change(place, *trial)
        self._verdict = Verdict(change.tree, self._terms, fails_without_change=proof)
        return None

    def blame(self) -> tuple[str, RedBase | None] | None:
        """Tries the base, if a check has just failed. Returns the fault that counts."""
        fault, change = self._failed, self._change
        if fault is None or change is None:
            return None
        commit, swarm = change.commit or self._head, self._caller.swarm
        fault, red_base = blame(
            swarm, self._place, self._destination, fault, commit, self._base, self._head
        )
        return _explained(fault, change), red_base

    @property
    def is_unproven(self) -> bool:
        return self._verdict is not None and self._verdict.fails_without_change is False

    @property
    def can_reopen(self) -> bool:
        return self._worktree.can_reopen

    def reopen(self) -> None:
        change, self._change = self._change, None
        self._worktree.reopen(change.commit if change else None)

    def setting_up_again(self) -> contextlib.AbstractContextManager[None]:
        return self._worktree.setting_up_again()

    def keep(self, words: str) -> None:
        """Keeps the work of a successful run. A task's change waits for the task to be done."""
        caller, change = self._caller, self._change
        if change is None:
            _tell(self._caller, self._place, self._worktree.save(), self._worktree.branch)
        elif self._place.task_id:
            with_retries(lambda: self._store(change))
        else:
            words = caller.swarm.redact(storable(words)).strip()[:8000]
            verdict, note = self._verdict, self._place.log.note
            land_idle_work(caller, self._destination, self._base, change, verdict, words, note)
            name = self._place.node.name
            text = f"Some of what {name} wrote with no task was left out: cron-swarm logs {name}"
            with caller.swarm.store.write(caller.actor) as tx:
                if change.left_out:
                    problems.report(tx, "left-out", Subject(name), text)
                else:
                    problems.end(tx, "left-out", Subject(name))

    def _store(self, change: Change) -> None:
        with self._caller.swarm.store.write(self._caller.actor) as tx:
            if claim := claim_of(tx, runs.find_run(tx, self._place.run_id)):
                task = tx.need(Handoff, claim.handoff_id)
                store_change(tx, task, change)
                if self._verdict:
                    note_verdict(tx, task, self._verdict)

    def _put_away(self) -> None:
        try:
            _tell(self._caller, self._place, self._worktree.put_away(), self._worktree.branch)
        except (SwarmError, OSError) as error:
            path = self._worktree.path
            self._place.log.note(f"the worktree {path} is kept, as its work is not saved: {error}")


def _explained(fault: Fault, change: Change) -> str:
    if not change.left_out:
        return fault.text
    lacking = "The checks ran on a fresh checkout of the change, which lacks these files."
    return f"{fault.text}\n\n{lacking}\n{change.left_out}"


def _tell(caller: Caller, place: RunPlace, news: str | None, branch: Branch | None = None) -> None:
    if news:
        place.log.note(news)
    with contextlib.suppress(StoreUnavailable):
        tell_of_branch(caller, place.node.name, place.task_id, branch, news)
