"""The end of a run: what becomes of its task and of the reports that it read."""

from typing import NamedTuple

from swarm.base.actor import OPERATOR
from swarm.base.errors import Refused
from swarm.base.text import excerpt, storable
from swarm.core import messages
from swarm.core.events import record
from swarm.core.wakes import request_wake
from swarm.holds.backoff import after_run
from swarm.store.shapes.work import RedBase
from swarm.store.tables.handoffs import Claim, Handoff
from swarm.store.tables.holds import BackOffCause
from swarm.store.tables.runs import Run, RunStatus
from swarm.store.transaction import Tx
from swarm.tasks import attempts, changes, claims, lifecycle, reports, results
from swarm.tasks.checklist import Offer
from swarm.tasks.queue import has_work
from swarm.tasks.states import Event

_LEFT_FOR_THE_NEXT_ATTEMPT = 4000


class Execution(NamedTuple):
    """How a run's agent ended."""

    status: RunStatus
    reason: str | None = None
    answer: str = ""
    excused: bool = False  # the failure is not the task's
    backend: str | None = None
    model: str | None = None
    rejected: bool = False  # its work failed the checks, or was never checked
    cause: BackOffCause | None = None
    is_relay: bool = False  # no agent ran: a result that was there already was checked
    event: Event | None = None  # what the runner has found, for the task's table
    needed_hosts: tuple[str, ...] = ()  # for want of which `setup`, a check or a backend failed
    awaits_hosts: bool = False  # the requests for those are now parts of the task
    red_base: RedBase | None = None  # the command that failed does so on the base too


def claim_of(tx: Tx, run: Run) -> Claim | None:
    claim = claims.live_claim(tx, run.task_id) if run.task_id else None
    return claim if claim and claim.run_id == run.id else None


def stop_by_hand(tx: Tx, run: Run) -> None:
    """Its runner ends it within a second or so, and its settling blocks the task."""
    if run.ended_at is not None:
        about = f"handoff show {run.task_id}" if run.task_id else "runs --status running"
        raise Refused(
            f"run {run.id} has already ended, as {run.status}",
            f"see how things stand: cron-swarm {about}",
        )
    tx.update(run, stop_requested="the operator stopped it", stopped_by_hand=True)


def settle(tx: Tx, run: Run, execution: Execution) -> None:
    """Does nothing to a run that has ended, so it is safe to repeat."""
    if run.ended_at is not None:
        return
    answer = results.fitted(storable(execution.answer).rstrip().lstrip("\r\n"))
    reason = execution.reason and results.fitted(storable(execution.reason))
    if execution.status == "failed" and run.stop_requested:  # before its runner had noticed
        execution = execution._replace(status="stopped")
    ok = execution.status == "ok"
    if (claim := claim_of(tx, run)) and run.stopped_by_hand:
        _block_for_the_operator(tx, run, tx.need(Handoff, claim.handoff_id))
    elif claim:
        _end_claim(tx, claim, execution._replace(answer=answer, reason=reason))
    elif ok and answer:
        _pass_on_answer(tx, run, answer)
    has_read_them = ok or (execution.red_base is not None and execution.event != "setup_red")
    reports.end_reading(tx, run.node, run.id, ok=has_read_them, excused=execution.excused)
    tx.update(
        run,
        status=execution.status,
        reason=reason,
        answer=answer or None,
        excused=execution.excused,
        backend=execution.backend or run.backend,
        model=execution.model or run.model,
        executed=not execution.is_relay,
        ended_at=tx.now,
        lease_until=None,
    )
    record(tx, f"run.{run.status}", run.node, run_id=run.id, reason=reason)
    if not execution.is_relay:
        after_run(tx, run, execution.cause)
    if has_work(tx, run.node):
        request_wake(tx, run.node)  # a wake that came during the run found the node busy


def _block_for_the_operator(tx: Tx, run: Run, task: Handoff) -> None:
    """Even a result that was ready does not go on: they may have stopped it for that."""
    why = f"The operator stopped run {run.id}. Its work so far is kept."
    if task.branch:
        place = (task.work or {}).get("repository", ".")
        where = "" if place == "." else f" in {place}"
        why += (
            f" Commits on the branch {task.branch}{where} become part of it. If the run has "
            "changed nothing, that branch does not exist yet."
        )
    lifecycle.apply(tx, task, "stopped", why, owner=OPERATOR)


def _end_claim(tx: Tx, claim: Claim, execution: Execution) -> None:
    task, node = tx.need(Handoff, claim.handoff_id), tx.config.nodes.get(claim.holder)
    text = claim.declared["text"] if claim.declared else None
    offer = Offer(claim, text, execution.answer, said_done=claim.declared is not None)
    why = execution.reason or execution.status
    if execution.status == "stopped" and execution.event is None:
        why = f"stopped: {why}"
    if execution.is_relay:
        why = f"the result that was handed in did not finish it: {why}"
    elif execution.answer:
        why += f"\nIts last words: {excerpt(execution.answer, _LEFT_FOR_THE_NEXT_ATTEMPT)}"
    rejected = execution.rejected and node and node.is_gated
    if (offer.said_done or execution.status == "ok") and not rejected:
        attempts.finish(tx, offer)
    elif execution.event == "foreign_conflict":
        lifecycle.apply(tx, task, execution.event, why, owner=OPERATOR)
    elif execution.awaits_hosts:
        lifecycle.apply(tx, task, "hosts_refused", why)
    elif execution.red_base:
        changes.note_work(tx, task, red_base=execution.red_base)
        if execution.event == "setup_red":  # no agent has run, so there is no result to keep
            lifecycle.apply(tx, task, execution.event, why)
        else:
            sent_up = reports.sent_up(tx, claim)
            words = text or (sent_up.text if sent_up else execution.answer)
            lifecycle.apply(tx, task, "base_red", execution.reason, answer=words)
    elif execution.excused or execution.is_relay:
        lifecycle.apply(tx, task, "interrupted", why)
    elif execution.event == "checks_failed":
        attempts.finish(tx, offer._replace(failure=why))
    else:
        lifecycle.apply(tx, task, "attempt_failed", why)


def _pass_on_answer(tx: Tx, run: Run, answer: str) -> None:
    node = tx.config.nodes.get(run.node)
    if run.task_id:
        _fill_in_result(tx, run, tx.need(Handoff, run.task_id), answer)
    elif node and node.kind == "script":
        messages.deliver(tx, run.node, node.parent, answer, sent_in=run.id)


def _fill_in_result(tx: Tx, run: Run, task: Handoff, answer: str) -> None:
    """If the agent said `done` with no words, its final answer is the result."""
    claim = claims.claims_on(tx, task.id)[-1]
    if claim.run_id != run.id or claim.outcome not in ("done", "review") or claim.answer:
        return
    tx.update(claim, answer=answer)
    if task.state in ("done", "review", "merge"):
        tx.update(task, result=answer)
    for report in messages.sent_in(tx, run.id):
        if (report.reply_to, report.outcome) == (task.id, "done"):
            tx.update(report, text=answer)
