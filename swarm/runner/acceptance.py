"""What happens to a run's work between the agent's end and the settling."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from swarm.base.errors import StoreUnavailable, SwarmError
from swarm.base.text import listing, one_line, storable
from swarm.core import problems, runs
from swarm.core.events import record
from swarm.core.problems import Subject
from swarm.repo.conflicts import Conflict
from swarm.runner.agents_services import restart_services, start_services
from swarm.runner.base_checkout import enter_base
from swarm.runner.base_trials import ended_by_setup
from swarm.runner.briefing_records import Briefing, Sides
from swarm.runner.checks import failed_check
from swarm.runner.fresh_checkouts import SetupFailed
from swarm.runner.in_place_run import InPlaceRun
from swarm.runner.review_checkout import enter_review
from swarm.runner.run_place import RunPlace, preparing
from swarm.runner.worktree_run import WorktreeRun, open_worktree
from swarm.session import Caller
from swarm.store.retries import with_retries
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.problems import ProblemKind
from swarm.system.guard import QUARANTINE_SUFFIX
from swarm.system.strays import StrayWatch
from swarm.tasks import attempts, parts
from swarm.tasks.run_endings import Execution, claim_of
from swarm.upkeep.leftovers import free_leftovers


class Acceptance:
    """Decides whether a run's work stands, and keeps it."""

    def __init__(self, caller: Caller, place: RunPlace, *, has_agent: bool) -> None:
        """A run with no agent only checks, so nothing is set up for one."""
        self._has_agent = has_agent
        self._caller = caller
        self._place = place
        self._in_place: InPlaceRun | None = None
        self._worktree: WorktreeRun | None = None
        self._is_in_review = False
        self._strays: StrayWatch | None = None

    def begin(self, briefing: Briefing, cleanup: contextlib.ExitStack) -> None:
        """Enters the workspace and notes how things are, before the agent starts."""
        caller, place = self._caller, self._place
        with preparing(place.node):
            free_leftovers(caller.swarm, [place.node.name])
            self._enter(briefing, cleanup)
        briefing["domain"] = [str(place.as_seen(path)) for path in place.workspace.domain]
        if place.node.commit:
            self._in_place = InPlaceRun(caller, place)
            self._in_place.begin(cleanup)
        works = (work for work in (self._worktree, self._in_place) if work)
        if conflicts := [_sides_of(each) for work in works for each in work.conflicts]:
            briefing["conflicts"] = conflicts
        if place.node.services and self._has_agent:
            cleanup.callback(place.end_services)
            briefing["services"] = start_services(place)
        self._watch_for_strays()

    def _watch_for_strays(self) -> None:
        place = self._place
        if not place.node.sandbox:
            self._strays = StrayWatch(place.config, besides=place.workspace.domain)
            if self._strays.is_partial:
                place.log.note("the project is too large to watch all of it for stray writes")

    def _enter(self, briefing: Briefing, cleanup: contextlib.ExitStack) -> None:
        caller, place, task = self._caller, self._place, briefing["task"]
        if task and "under_review" in task and "change" in task["under_review"]:
            with caller.swarm.store.read(caller.actor) as tx:
                subject = tx.need(Handoff, task["under_review"]["id"])
            if enter_review(place, subject, cleanup):
                self._is_in_review = briefing["in_checkout_of_change"] = True
                return
        if place.node.workspace == "worktree":
            self._worktree, briefing["worktree"] = open_worktree(
                caller, place, cleanup, has_agent=self._has_agent
            )
            return
        place.enter_workspace()
        if base := enter_base(caller.swarm, place, cleanup):
            briefing["base"] = base
        if task and task["branch"] and not (place.node.commit and place.node.domain):
            with caller.swarm.store.write(caller.actor) as tx:
                tx.update(tx.need(Handoff, task["id"]), branch=None, work=None)
                text = f"{place.node.name} has no worktree now, and starts task {task['id']} anew."
                text = f"{text} Any earlier work on it stays on {task['branch']}."
                problems.report(tx, "kept-work", Subject(place.node.name), text)

    def accept(self, execution: Execution) -> Execution:
        if not self._place.end_services():
            execution = execution._replace(
                status="lost", reason="a service could not be ended", cause="survivors"
            )
        try:
            return self._checked_and_kept(execution)
        except SetupFailed as error:
            return ended_by_setup(self._caller.swarm, self._place, error, execution)
        except (SwarmError, OSError) as error:
            return execution._replace(
                status="failed", reason=str(error), excused=True, rejected=True, cause="start"
            )
        finally:
            self._report_what_it_left()

    def excused_by_base(self, execution: Execution) -> Execution:
        """Call this last. A check that still fails, and does so on the base too, costs nothing."""
        worktree = self._worktree
        if (work := worktree or self._in_place) is None or execution.event != "checks_failed":
            return execution
        try:
            if (blamed := work.blame()) is None:
                return execution
            fault, red_base = blamed
            if red_base is None:
                return execution._replace(reason=fault)
            if self._place.task_id or worktree is None:
                return execution._replace(
                    reason=fault, excused=True, cause="base", red_base=red_base
                )
            worktree.keep(execution.answer)  # It becomes a task, which can wait.
            return execution._replace(status="ok", reason=fault, rejected=False, event=None)
        except (SwarmError, OSError) as error:
            self._place.log.note(f"the base could not be tried: {error}")
            return execution._replace(excused=self._place.is_stopped)

    @property
    def can_reopen(self) -> bool:
        """Whether the agent could mend, where it is, what has just been refused."""
        if self._place.needs_a_host:
            return False
        return all(work.can_reopen for work in (self._worktree, self._in_place) if work)

    @property
    def is_unproven(self) -> bool:
        """Whether a task's tests pass without the rest of its change. Other work has landed."""
        return bool(self._place.task_id and self._worktree and self._worktree.is_unproven)

    def reopen(self, fault: str) -> bool:
        """Lets the agent go on with work that was refused. Returns whether it had said `done`."""
        self.resume(f"sent back to the agent: {fault}")
        return with_retries(lambda: self._void_done(fault))

    def resume(self, why: str) -> None:
        """Gives the agent its files again. Its work must then be accepted anew."""
        self._place.log.note(why)
        for work in (self._worktree, self._in_place):
            if work:
                work.reopen()
        self._watch_for_strays()

    def restart_services(self) -> str:
        """Returns what the agent is to be told of that."""
        if not self._place.node.services:
            return ""
        try:
            with self._worktree.setting_up_again() if self._worktree else contextlib.nullcontext():
                return restart_services(self._place)
        except SwarmError as error:  # the run was stopped, as the agent's next start will find
            return f"Your services are not running: {error}"

    def stop(self) -> None:
        """Call this if the agent did not go on after all."""
        self._place.end_services()
        self._report_what_it_left()
        if self._in_place:
            self._in_place.stop()

    def _void_done(self, fault: str) -> bool:
        """What it handed in was of the work that failed. A review that it asked for stands."""
        swarm = self._caller.swarm
        with swarm.store.write(self._caller.actor) as tx:
            run = runs.still_live(tx, self._place.run_id)
            why = one_line(swarm.redact(storable(fault)), 200)
            record(tx, "run.sent_back", run.node, run_id=run.id, reason=why)
            claim = claim_of(tx, run)
            if claim is None or claim.declared is None:
                return False
            wants_review = (claim.delivery or {}).get("review", False)
            tx.update(claim, declared=None, delivery={"review": wants_review})
            return True

    def _checked_and_kept(self, execution: Execution) -> Execution:
        place = self._place
        if not (place.node.checks or self._in_place or self._worktree):
            return execution
        if execution.status == "lost":  # some process may still be writing
            return execution._replace(rejected=True)
        if self._in_place:
            self._report_what_it_left()  # what is quarantined is never committed
            self._in_place.stop()
        ends_task, declared = with_retries(self._standing)
        if execution.status != "ok" and declared is None:
            return execution
        lands_now = self._in_place is not None and self._in_place.lands_with_the_run
        lands_now |= self._worktree is not None and place.task_id is None
        if self._is_in_review and not lands_now:  # its checks are for its own work
            return execution
        if (ends_task or lands_now) and (fault := self._fault(ends_task=ends_task)):
            return execution._replace(
                status="failed", reason=fault, excused=False, rejected=True, event="checks_failed"
            )
        if self._worktree:
            self._worktree.keep(declared or execution.answer)
        if self._in_place and not with_retries(self._is_overtaken):  # keeping would commit it
            self._in_place.keep(declared or execution.answer)
        return execution

    def _fault(self, *, ends_task: bool) -> str | None:
        if not (self._worktree or self._in_place):
            return failed_check(self._place)
        fault = self._worktree.fault() if self._worktree else None
        return fault or (self._in_place.fault(ends_task=ends_task) if self._in_place else None)

    def _is_overtaken(self) -> bool:
        with self._caller.swarm.store.read(self._caller.actor) as tx:
            claim = claim_of(tx, runs.find_run(tx, self._place.run_id))
            return claim is not None and attempts.is_overtaken(tx, claim)

    def _standing(self) -> tuple[bool, str | None]:
        """Whether settling would end the task, and the words of the agent's own `done`."""
        with self._caller.swarm.store.read(self._caller.actor) as tx:
            claim = claim_of(tx, runs.find_run(tx, self._place.run_id))
            if claim is None:
                return False, None
            said_done = claim.declared is not None
            ends_task = not parts.has_delegated(tx, claim, said_done=said_done)
            return ends_task, (claim.declared["text"] or "") if claim.declared else None

    def _report_what_it_left(self) -> None:
        name = self._place.node.name
        if disarmed := self._place.disarm():
            text = f"{name} left settings that could run outside the sandbox"
            self._report("quarantined", f"{text}; each now ends in {QUARANTINE_SUFFIX}", disarmed)
        if self._strays and (strays := self._strays.changed()):
            text = f"These changed outside every domain while {name} ran without a sandbox"
            self._report("strayed", text, strays)
        self._strays = None

    def _report(self, kind: ProblemKind, text: str, paths: list[Path]) -> None:
        swarm, root, name = self._caller.swarm, self._place.config.root, self._place.node.name
        shown = [swarm.redact(storable(str(path).removeprefix(f"{root}/"))) for path in paths]
        text = f"{text}: {listing(shown)}"
        self._place.log.note(text)
        with contextlib.suppress(StoreUnavailable), swarm.store.write(self._caller.actor) as tx:
            record(tx, f"run.{kind}", name, paths=shown[:100], count=len(shown))
            problems.report(tx, kind, Subject(name), text)


def _sides_of(conflict: Conflict) -> Sides:
    return {
        "before": conflict.before,
        "yours": conflict.yours,
        "theirs": conflict.theirs,
        "marked": [*map(storable, conflict.marked)],
        "unmarked": [*map(storable, conflict.unmarked)],
    }


@contextlib.contextmanager
def accepting(
    caller: Caller, place: RunPlace, briefing: Briefing, *, has_agent: bool
) -> Iterator[Acceptance]:
    with contextlib.ExitStack() as cleanup:
        acceptance = Acceptance(caller, place, has_agent=has_agent)
        acceptance.begin(briefing, cleanup)
        yield acceptance
