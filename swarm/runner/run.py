"""One run, from its slot to its settling: decide, claim, brief, execute, settle."""

import contextlib
from functools import partial
from typing import NamedTuple

from swarm.base.actor import Actor
from swarm.base.errors import SwarmError
from swarm.config.model import Node
from swarm.core import messages, runs, usage
from swarm.core.wakes import count_wake, earliest_wake
from swarm.holds import backoff
from swarm.repo.changes import conflict_text
from swarm.repo.starting_points import ForeignConflict
from swarm.runner.acceptance import accepting
from swarm.runner.admission import could_use_another_run, wait_for_slot
from swarm.runner.backlog import note_backlog, task_for
from swarm.runner.base_trials import ended_by_setup
from swarm.runner.briefing import add_results, gather, prompt_for
from swarm.runner.briefing_records import Briefing
from swarm.runner.decide import Skip, reason_to_skip, skip
from swarm.runner.endings import process_ending
from swarm.runner.fallback import ModelRun
from swarm.runner.fresh_checkouts import SetupFailed
from swarm.runner.live_notes import LiveNotes
from swarm.runner.mending import mended
from swarm.runner.place_openers import place_of_run
from swarm.runner.precondition import ask_when
from swarm.runner.run_place import RunPlace
from swarm.runner.socket_server import listening
from swarm.runner.traffic import awaiting_hosts, needed_hosts
from swarm.runner.watch import Watch
from swarm.session import Caller, Serve, Swarm
from swarm.store.retries import with_retries
from swarm.store.tables.runs import Run
from swarm.system.launch import start_detached
from swarm.system.locks import Lock
from swarm.system.logs import keep_briefing
from swarm.tasks import attempts, claims, notes, reports
from swarm.tasks.attempts import take_to_check
from swarm.tasks.run_endings import Execution, settle
from swarm.upkeep.outbox import drain


class Assignment(NamedTuple):
    briefing: Briefing
    relayed: str | None  # a result that is there already, which stands in for the agent's answer


def carry_out(swarm: Swarm, node: Node, run: Run, lock: Lock, serve: Serve) -> Run:
    caller = Caller(swarm, Actor(node.name, run.id))
    watch = Watch(swarm, node, run.id)
    assigned = None
    with watch.watching(), wait_for_slot(swarm.config, watch.stop) or contextlib.nullcontext():
        try:
            verdict = _when(caller, node, run.id, lock, watch, serve) if node.when else None
            if isinstance(verdict, Execution):
                execution = verdict
            else:
                run, assigned = _claim(caller, node, run.id, watch, verdict)
                if assigned is None:
                    return run
                execution = _work(caller, node, run, assigned, lock, watch, serve)
        except ForeignConflict as error:  # it holds up this task, and none of the node's others
            execution = Execution(
                "stopped",
                str(error),
                excused=True,
                rejected=True,
                cause="stopped",
                event="foreign_conflict",
            )
        except SwarmError as error:
            execution = _never_started(error)
        is_relay = assigned is not None and assigned.relayed is not None
        return _settle(caller, run.id, watch.explain(execution)._replace(is_relay=is_relay))


def _never_started(error: SwarmError) -> Execution:
    """That is no fault of the agent's task."""
    return Execution("failed", str(error), excused=True, rejected=True, cause="start")


def _when(
    caller: Caller, node: Node, run_id: int, lock: Lock, watch: Watch, serve: Serve
) -> Skip | Execution | None:
    swarm = caller.swarm
    if watch.reason:
        return None
    with (
        place_of_run(swarm, node, run_id, None, lock, watch.stop) as place,
        listening(place.socket_path, caller, serve, place.log.note),
    ):
        verdict = ask_when(place)
    if isinstance(verdict, Execution):
        return verdict
    with swarm.store.write(caller.actor) as tx:
        if runs.still_live(tx, run_id).task_id:
            return Execution("failed", "`when` must not claim a task", excused=True, cause="when")
        backoff.forgive(tx, node.name, only="when")
    return verdict


def _claim(
    caller: Caller, node: Node, run_id: int, watch: Watch, why: Skip | None
) -> tuple[Run, Assignment | None]:
    with caller.swarm.store.write(caller.actor) as tx:
        run = runs.still_live(tx, run_id)
        task = task_for(tx, node, run.trigger) if claims.has_free_hands(tx, node.name) else None
        has_work = task or (run.trigger == "wake" and messages.any_waiting(tx, node.name))
        if stopped := watch.reason or run.stop_requested:
            why = Skip(stopped, is_held=True)
        elif run.trigger in ("wake", "parallel") and not has_work:
            why = Skip("other runs took every open task")
        elif run.trigger == "wake" and (earliest := earliest_wake(tx, node)) > tx.now:
            why = Skip("another wake came first", until=earliest)
        if why := why or reason_to_skip(tx, node, run):
            skip(tx, node, run, why)
            return run, None
        runs.start_run(tx, run)
        if (
            task
            and task.state == "relayed"
            and ((result := take_to_check(tx, task, run)) is not None)
        ):
            return run, Assignment(gather(tx, node, task, [], 0), result)
        usage.count(tx, node.name, runs=1)
        if run.trigger == "wake":
            count_wake(tx, node)
        note_backlog(tx, node, run)
        if task:
            attempts.take(tx, task, node.name, run=run, lease=None)
        briefing = gather(
            tx, node, task, *reports.begin_reading(tx, node.name, run.id), caller.swarm.fault_text
        )
        if task:
            notes.take(tx, task)  # the briefing holds them all
        wants_company = node.concurrency > 1 and could_use_another_run(tx, node)
    if wants_company:  # each run starts at most one more, so they never stampede
        start_detached(caller.swarm.config, "wake", node.name, "--parallel")
    return run, Assignment(briefing, None)


def _work(
    caller: Caller,
    node: Node,
    run: Run,
    assigned: Assignment,
    lock: Lock,
    watch: Watch,
    serve: Serve,
) -> Execution:
    drain(caller.swarm, ["wake"])
    with place_of_run(caller.swarm, node, run.id, run.task_id, lock, watch.stop) as place:
        try:
            execution = _work_in(place, caller, node, assigned, watch, serve)
        except SetupFailed as error:
            unstarted = Execution("failed", event="setup_red")
            execution = ended_by_setup(caller.swarm, place, error, unstarted)
        return execution._replace(needed_hosts=needed_hosts(place))


def _work_in(
    place: RunPlace, caller: Caller, node: Node, assigned: Assignment, watch: Watch, serve: Serve
) -> Execution:
    briefing = assigned.briefing
    with accepting(caller, place, briefing, has_agent=assigned.relayed is None) as acceptance:
        place.notes = LiveNotes(caller, node, place.run_id, place.log.note)
        serve = place.notes.serving(serve)
        # Only while the agent runs, so that no check can act as the node.
        serving = partial(listening, place.socket_path, caller, serve, place.log.note)
        if assigned.relayed is not None:
            place.log.note("no agent runs: the result that was handed in is checked")
            execution = Execution("ok", answer=assigned.relayed)
            if conflicts := briefing.get("conflicts"):  # only an agent may resolve them
                files = [name for each in conflicts for name in each["marked"] + each["unmarked"]]
                execution = Execution("failed", conflict_text(files), rejected=True)
            execution = acceptance.accept(execution)
        elif command := place.node.command:  # a review has anchored its script there
            prompt = _brief(caller, place, briefing).encode()
            with serving():
                finished = place.execute(command, stdin=prompt, timeout=node.timeout)
            ending = process_ending(finished, node.timeout)._replace(answer=finished.stdout)
            execution = acceptance.accept(ending)
        else:
            with contextlib.closing(ModelRun(caller, place, watch.stop)) as model:
                with serving():
                    execution = model.start(_brief(caller, place, briefing))
                execution = mended(acceptance.accept(execution), model, acceptance, serving)
        execution = acceptance.excused_by_base(execution)
        if execution.reason:
            place.log.note(f"{execution.status}: {execution.reason}")
        return execution


def _settle(caller: Caller, run_id: int, execution: Execution) -> Run:
    redact = caller.swarm.redact
    execution = execution._replace(
        answer=redact(execution.answer), reason=execution.reason and redact(execution.reason)
    )

    def transaction() -> Run:
        with caller.swarm.store.write(caller.actor) as tx:
            run = runs.find_run(tx, run_id)
            settle(tx, run, awaiting_hosts(tx, run, execution))
        return run

    return with_retries(transaction)


def _brief(caller: Caller, place: RunPlace, briefing: Briefing) -> str:
    node = place.node
    add_results(caller.swarm, node, briefing)
    prompt = prompt_for(place.config, node, briefing)
    keep_briefing(place.config.state_dir, place.run_id, place.redactor, prompt)
    return prompt
