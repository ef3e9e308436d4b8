"""A look at a task's pull request, and at what has happened to it on the forge."""

from swarm.core.outbox import payload_of
from swarm.core.pull_requests import PULL_REQUEST, known_for
from swarm.forge.client import open_forge
from swarm.forge.remote import Remote
from swarm.forge.token import find_forge, forge_of
from swarm.repo.outages import noting_outage
from swarm.repo.pull_requests.feedback import take_feedback
from swarm.repo.pull_requests.outcomes import (
    follow_its_end,
    follow_its_reopening,
    note_closed,
    show_on_task,
    stays_cancelled,
    stop_following,
)
from swarm.repo.pull_requests.surveys import has_lapsed, survey
from swarm.repo.pull_requests.visits import Visit, pull_requests_lock
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.outbox import Outbox
from swarm.tasks import changes, lifecycle
from swarm.tasks.changes import YET_TO_LAND

_WITHDRAWN = {"cancelled": "was cancelled", "done": "has ended with nothing left to change"}


def look_at_pull_request(swarm: Swarm, asked: Outbox) -> None:
    wanted = payload_of(asked)["pull_request"]
    if wanted.get("survey"):
        survey(swarm, wanted["task"])
    else:
        _look_for(swarm, wanted["task"])


def _look_for(swarm: Swarm, task_id: int) -> None:
    with pull_requests_lock(swarm), noting_outage(swarm, "look", task_id):
        with swarm.store.read() as tx:
            row, task = known_for(tx, task_id), tx.get(Handoff, task_id)
            row = None if row and has_lapsed(row, tx.now) else row
        if (
            row is None
            or task is None
            or (task.ended_at and not find_forge(swarm.config, task.receiver))
        ):
            with swarm.store.write() as tx:
                stop_following(tx, task_id)
        elif task.waiting_on != changes.MERGE:  # its landing looks for itself
            forge = forge_of(swarm.config, task.receiver)
            with open_forge(swarm.config, forge) as client:
                _look(Visit(swarm, client, Remote(swarm.config, forge), row), task)


def _look(visit: Visit, task: Handoff) -> None:
    swarm, pull = visit.swarm, visit.find()
    if visit.row.closed_at is not None:
        if pull is None or pull.state == "closed":
            return
        with swarm.store.write() as tx:
            task = tx.need(Handoff, task.id)
            if not stays_cancelled(tx, task):
                task = follow_its_reopening(tx, visit.row, pull)
        if task.status == "cancelled" and pull.state == "open":
            text = f"Task {task.id} stays cancelled, so no agent reads this until it is retried."
            visit.say_once(pull, text)
            return
    if pull and pull.state != "open":
        follow_its_end(visit, pull)
    elif task.status in _WITHDRAWN:
        if pull:
            visit.say_once(pull, f"Task {task.id} {_WITHDRAWN[task.status]}, so this is closed.")
            visit.client.close_pull(pull.number)
        with swarm.store.write() as tx:
            if pull:
                show_on_task(tx, task := tx.need(Handoff, task.id), pull)
                note_closed(tx, task, visit.row, pull)
            else:
                stop_following(tx, task.id)
    elif pull:
        take_feedback(visit, task, pull)
    else:  # `forge.url` names another repository now
        with swarm.store.write() as tx:
            if (task := tx.need(Handoff, task.id)).waiting_on == PULL_REQUEST:
                lifecycle.apply(tx, task, "pull_request_lost", YET_TO_LAND)
