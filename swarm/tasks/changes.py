"""What the store knows of a task's change in git. The task is not done until that has landed."""

from typing import Final, cast

from swarm.core.outbox import enqueue
from swarm.core.pull_requests import request_look
from swarm.store.orm import Column
from swarm.store.shapes.work import Work
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks.states import LANDING

YET_TO_LAND = "its change has yet to land"
MERGE: Final = "merge"  # what the task waits on, and the kind of its outbox row


def waiting_task(tx: Tx, task_id: int) -> Handoff | None:
    task = tx.get(Handoff, task_id)
    return task if task and task.waiting_on == MERGE else None


def is_on_its_way_in(task: Handoff) -> bool:
    """Whether its change lands with no further run, at once or when its base is mended."""
    return task.state in LANDING or (task.state == "base" and "change" in (task.work or {}))


def is_operators_revert(task: Handoff) -> bool:
    """Whether its change is still just what `handoff revert` made."""
    work = task.work or {}
    return "reverts" in work and "change" in work and work.get("carried") == work["change"]


def note_work(tx: Tx, task: Handoff, **fields: Column[Work]) -> None:
    """None removes a field."""
    merged = {**(task.work or {}), **fields}
    work = cast(Work, {name: value for name, value in merged.items() if value is not None})
    if work != task.work:
        tx.update(task, work=work)


def request_landing(tx: Tx, task: Handoff) -> None:
    enqueue(tx, MERGE, {"task": task.id}, node=task.receiver)


def land_later(tx: Tx, task_id: int, after: float = 0) -> None:
    if task := waiting_task(tx, task_id):
        due_at, once = tx.now + after, f"task-{task_id}"
        enqueue(tx, MERGE, {"task": task_id}, once=once, node=task.receiver, due_at=due_at)


def abandon(tx: Tx, task: Handoff) -> None:
    """The task has been cancelled, so its pull request and its branch need a look."""
    if task.branch:
        request_look(tx, task.id)
        enqueue(tx, "branch", {"task": task.id}, node=task.receiver)
