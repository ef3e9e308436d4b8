"""What can be done to a task after it is sent: cancel, retry, unblock, pass on, promote."""

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.base.errors import Refused
from swarm.core import handoffs, messages, problems
from swarm.core.events import record_on
from swarm.core.handoffs import DIGEST, ENDED, TASK
from swarm.core.pull_requests import known_for
from swarm.core.wakes import request_wake
from swarm.forge.token import find_forge
from swarm.store.tables.handoffs import IN_LINE, Claim, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import (
    cards,
    changes,
    claims,
    comments,
    dependencies,
    lifecycle,
    queue,
    reports,
    sends,
    teams,
    timers,
    waits,
)
from swarm.tasks.parts import has_unfinished_parts
from swarm.tasks.red_bases import BASE
from swarm.tasks.states import MOST_REOPENINGS, MOST_ROUNDS
from swarm.tasks.strangers import check_capped


def cancel(tx: Tx, handoff: Handoff, text: str | None) -> None:
    check_sender(tx, handoff, "cancel")
    if handoff.status in ENDED:
        raise Refused(f"handoff {handoff.id} is already {handoff.status}", "nothing is left to do")
    why = f"Cancelled by {tx.actor.name}" + (f": {text}" if text else ".")
    if handoff.outcome and tx.actor.is_node:
        raise Refused(
            f"report {handoff.id} is the outcome of task {handoff.reply_to}, and must arrive",
            "send another report to correct it",
        )
    if handoff.kind != TASK:
        messages.apply(tx, handoff, "cancelled", why)
    else:
        lifecycle.apply(tx, handoff, "cancelled", why)


def retry(tx: Tx, handoff: Handoff, text: str | None) -> None:
    check_sender(tx, handoff, "retry")
    if handoff.waiting_on in (changes.MERGE, BASE):
        waits.try_landing_now(tx, handoff, text)
        return
    if handoff.status not in ENDED:
        raise Refused(
            f"handoff {handoff.id} is {handoff.status}", "only one that has ended can be retried"
        )
    if handoff.kind == DIGEST or handoff.review_of is not None:
        raise Refused(f"handoff {handoff.id} is not work to do again", "retry the task it is about")
    if handoff.status == "shelved" and tx.actor.is_node:
        raise Refused(f"proposal {handoff.id} is shelved", "only the operator can take it up again")
    why = text or f"retried by {tx.actor.name}"
    messages.close_failure_reports(tx, handoff)
    if handoff.kind != TASK:
        if handoff.receiver != OPERATOR:
            lifecycle.check_node_is_here(tx, handoff, handoff.receiver)
        messages.apply(tx, handoff, "reopened", why, attempts=0, read_in=None, result=None)
        problems.follow_task(tx, handoff.id)
        request_wake(tx, handoff.receiver)
        return
    if not tx.actor.is_operator and handoff.reopenings >= MOST_REOPENINGS:
        raise Refused(
            f"task {handoff.id} has been reopened {MOST_REOPENINGS} times",
            "report it up: only the operator can retry it now",
        )
    lifecycle.apply(tx, handoff, "retried", why)


def check_can_unblock(tx: Tx, task: Handoff) -> None:
    if tx.actor.name not in (task.owner, reports.answers_to(tx, task)):
        check_sender(tx, task, "unblock")
    if task.status != "blocked" and task.state != BASE:
        raise Refused(f"handoff {task.id} is {task.status}", "only a blocked task is unblocked")
    if task.rounds > MOST_ROUNDS and not tx.actor.is_operator:
        raise Refused(
            f"task {task.id} has had {MOST_ROUNDS} rounds on the forge",
            "only the operator can let it go on, and they have been asked",
        )
    if tx.actor.is_node and _was_stopped_by_hand(tx, task):
        raise Refused(
            f"the operator has stopped task {task.id}, and may be working on it",
            "leave it until they unblock it",
        )


def _was_stopped_by_hand(tx: Tx, task: Handoff) -> bool:
    run_ids = [claim.run_id for claim in claims.claims_on(tx, task.id)[-1:] if claim.run_id]
    runs = (tx.get(Run, each) for each in run_ids)
    return task.owner == OPERATOR and any(run and run.stopped_by_hand for run in runs)


def unblock(tx: Tx, task: Handoff, text: str) -> None:
    check_can_unblock(tx, task)
    dependencies.waive_broken(tx, task)
    lifecycle.apply(tx, task, "unblocked", text)


def check_sender(tx: Tx, handoff: Handoff, verb: str) -> None:
    if tx.actor.is_node and tx.actor.name != handoff.sender:
        hint = f"only its sender, {handoff.sender}, and the operator can"
        if handoff.outcome and handoff.receiver == tx.actor.name:
            hint = (
                f"it is the {handoff.kind} on task {handoff.reply_to}, so name that: "
                f"cron-swarm handoff {verb} {handoff.reply_to} --text T"
            )
        raise Refused(f"{tx.actor.name} cannot {verb} handoff {handoff.id}", hint)


def pass_on(tx: Tx, task: Handoff, claim: Claim | None, to: str, text: str | None) -> None:
    """It stays the same task, with its sender, its contract and its history."""
    name = tx.actor.name
    if task.sender == SYSTEM or cards.of(task).get("proposal"):
        raise Refused(
            f"task {task.id} is for {task.receiver} alone", "block it if you cannot do it"
        )
    if claim is None:
        _check_unheld(tx, task)
    why = f"Passed by {name} to {to}" + (f": {text}" if text else ".")
    if to == OPERATOR:  # who takes no tasks, but can decide about one
        lifecycle.apply(tx, task, "blocked", why, owner=OPERATOR)
        return
    _check_receiver(tx, task, to)
    if find_forge(tx.config, to) != find_forge(tx.config, task.receiver):
        _leave_its_forge(tx, task, to)
    if task.branch:  # it holds changes to one node's domain, which no other may land
        why += f" What {task.receiver} has changed so far will not be merged."
    record_on(tx, task, "handoff.passed", to=to)
    lifecycle.apply(
        tx, task, "passed", why, answer=text or "", receiver=to, needs=None, branch=None, work=None
    )
    if tx.config.node(to).kind == "external" and task.receiver == to:
        # It lists its work from a cursor, which this task's id may lie behind.
        news = comments.news(tx, task, f"was passed to you by {name}", text)
        messages.notify(tx, to, news, **handoffs.about(task))


def _leave_its_forge(tx: Tx, task: Handoff, to: str) -> None:
    """A pull request is followed on the forge of its task's node, so it cannot go along."""
    if (row := known_for(tx, task.id)) is None:
        return
    if row.closed_at is None:
        raise Refused(
            f"task {task.id} has an open pull request, and {to} does not work on that repository",
            "block it instead, or have it cancelled, which closes that, and sent anew",
        )
    tx.delete(row)


def _check_unheld(tx: Tx, task: Handoff) -> None:
    if tx.actor.is_node and tx.actor.name not in (task.sender, task.receiver):
        raise Refused(f"task {task.id} is not yours", "only its holder or its sender can pass it")
    if task.state not in IN_LINE:
        raise Refused(f"task {task.id} is {task.status}", "pass one that you hold, or an open one")


def _check_receiver(tx: Tx, task: Handoff, to: str) -> None:
    tx.config.node(to)
    if to == task.receiver:
        raise Refused(f"task {task.id} is already for {to}", "name another node with --to")
    if task.receiver in tx.config.private_nodes:
        raise Refused(
            f"{task.receiver} is private, and passing task {task.id} would show it to others",
            "block it instead, or have it cancelled and sent anew",
        )
    if to == task.sender:
        return
    teams.kind_of_send(tx, to)
    check_capped(tx, task, to)
    if to == task.reviewer:
        raise Refused(f"{to} reviews task {task.id}, so it cannot also do it", "name another node")
    if cards.is_hidden_from(tx, to, task.sender, task.receiver):
        raise Refused(f"task {task.id} is private", f"pass it back to {task.sender}")


def promote(tx: Tx, task: Handoff) -> None:
    check_sender(tx, task, "promote")
    if task.waiting_on == timers.TIME:
        tx.update(task, opens_at=None)
    elif task.status != "backlog":
        raise Refused(
            f"task {task.id} is {task.status}",
            "only a task in the backlog, or one that waits for its time, is promoted",
        )
    is_ready = not (
        dependencies.unmet(tx, task) or timers.is_early(tx, task) or has_unfinished_parts(tx, task)
    )
    if is_ready and not sends.make_room(tx, task.receiver, task.priority) and tx.actor.is_node:
        raise queue.queue_is_full(tx, task.receiver)
    lifecycle.apply(tx, task, "promoted")


def open_if_due(tx: Tx, task_id: int) -> float | None:
    """Open a task that waits for its time, or return that time if it is still to come."""
    task = tx.get(Handoff, task_id)
    if task is None or task.state != timers.TIME:
        return None
    if timers.is_early(tx, task):
        return task.opens_at
    lifecycle.apply_all(tx, queue.admissions(tx, task.receiver))  # they have waited longer
    lifecycle.apply(tx, task, "time_came")
    return None
