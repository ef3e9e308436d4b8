"""The pull requests that we follow, and the asking for a look at them."""

from typing import Final

from swarm.core.outbox import enqueue
from swarm.forge.token import find_forge
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.pull_requests import PullRequest
from swarm.store.transaction import Tx

PULL_REQUEST: Final = "pull_request"  # what a task waits on, and the outbox kind of a look


def known_for(tx: Tx, task_id: int) -> PullRequest | None:
    """It may be closed."""
    return tx.one(PullRequest.select().where(PullRequest.task_id == task_id))


def followed_for(tx: Tx, task_id: int) -> PullRequest | None:
    row = known_for(tx, task_id)
    return row if row and row.closed_at is None else None


def all_known(tx: Tx) -> list[PullRequest]:
    return tx.all(PullRequest.select().order_by(PullRequest.id))


def by_forge(tx: Tx) -> dict[str | None, list[tuple[PullRequest, Handoff | None]]]:
    """Each with its task, by its forge's address. That is None if the forge or the task is gone."""
    found: dict[str | None, list[tuple[PullRequest, Handoff | None]]] = {}
    for row in all_known(tx):
        task = tx.get(Handoff, row.task_id)
        forge = find_forge(tx.config, task.receiver) if task else None
        found.setdefault(forge.url if forge else None, []).append((row, task))
    return found


def request_survey(tx: Tx, task: Handoff) -> None:
    once = f"survey-{task.id}"
    enqueue(tx, PULL_REQUEST, {"task": task.id, "survey": True}, once=once, node=task.receiver)


def request_look(tx: Tx, task_id: int) -> None:
    if known_for(tx, task_id):
        task = tx.get(Handoff, task_id)
        node = task.receiver if task else None
        enqueue(tx, PULL_REQUEST, {"task": task_id}, once=str(task_id), node=node)


def note_heard(tx: Tx, task_id: int, keys: list[str]) -> None:
    if row := known_for(tx, task_id):
        tx.update(row, heard=list(dict.fromkeys([*row.heard, *keys])))
