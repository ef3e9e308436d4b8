"""A reviewer's verdict on a task: it is accepted, or returned."""

from swarm.base.actor import OPERATOR
from swarm.base.errors import BadInput, Refused
from swarm.base.text import listing
from swarm.core.events import record_on
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards, checklist, lifecycle, reviewers, versions
from swarm.tasks.parts import tasks_below
from swarm.tasks.reviewers import subject_of


def accept(tx: Tx, task: Handoff, text: str | None) -> Handoff:
    task, name = to_decide(tx, task, "accept"), tx.actor.name
    record_on(tx, task, "handoff.accepted", text=text)
    versions.note_read(tx, task, task.result_version)
    lifecycle.apply_all(tx, reviewers.end_review(tx, task, f"Accepted by {name}."))
    reviewers.note(tx, task, accepted_by=[*reviewers.state_of(task).get("accepted_by", []), name])
    lifecycle.apply_all(tx, checklist.next_steps(tx, task))
    return task


def send_back(tx: Tx, task: Handoff, text: str) -> Handoff:
    """Two agents could go round for long, so a node's return of the last attempt ends the task."""
    if not text.strip():
        raise BadInput("a return needs its reason", "say what must change with --text")
    task = to_decide(tx, task, "return")
    versions.note_read(tx, task, task.result_version)
    lifecycle.apply_all(tx, reviewers.end_review(tx, task, f"Returned by {tx.actor.name}."))
    why = f"Returned by {tx.actor.name}: {text}"
    lifecycle.apply(tx, task, "returned" if tx.actor.is_node else "returned_by_operator", why)
    return task


def to_decide(tx: Tx, task: Handoff, verb: str) -> Handoff:
    """`task` may also be the reviewer's own task."""
    task, name = subject_of(tx, task) or task, tx.actor.name
    if task.status != "review":
        hint = f"you can {verb} only one in review"
        if parts := [
            f"task {part.id}" for part in tasks_below(tx, task) if part.status == "review"
        ]:
            hint += f", such as {listing(parts)} among its parts"
        elif (verb, task.status) == ("return", "done") and name in (task.sender, OPERATOR):
            hint += f"; to have it done again: cron-swarm handoff retry {task.id} --text T"
        raise Refused(f"task {task.id} is {task.status}", hint)
    if name in cards.authors(tx, task):
        raise Refused(
            f"{name} worked on task {task.id}, and nobody reviews their own work",
            f"leave it to {task.reviewer}",
        )
    if tx.actor.is_node and name != task.reviewer:
        raise Refused(
            f"{name} cannot {verb} task {task.id}",
            f"only its reviewer, {task.reviewer}, or the operator can",
        )
    return task
