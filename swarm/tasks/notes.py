"""A task's notes: the comments that steer it, which a model must read before its result counts.

A note is a `handoff.comment` event that says whose it is. A `handoff.notes_read` event says how far
runs have been given them, so both follow the task's history through a rename or a restore.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from swarm.base.errors import Refused
from swarm.base.text import excerpt, one_line, quoted_lines
from swarm.core.events import record_on
from swarm.core.handoffs import TASK
from swarm.store.prepared import prepared
from swarm.store.tables.events import Event
from swarm.store.tables.handoffs import POOL, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import cards, claims, parts
from swarm.tasks.changes import is_on_its_way_in
from swarm.tasks.strangers import card_of_send

COMMENT, _READ = "handoff.comment", "handoff.notes_read"
LONGEST_SHOWN = 4_000  # characters

Reach = Literal["live", "after-run", "next-run", "history", "no-run"]
REACHES: dict[Reach, str] = {
    "live": "its agent is at work, and reads it after the tool call that is under way (with "
    "its CLI's hooks off, a further run does)",
    "after-run": "its agent takes no note while it works, so a further run reads it before the "
    "result counts",
    "next-run": "its next run reads it",
    "history": "a script or an external node finds it in the task's history",
    "no-run": "its work is handed in, so no agent reads it unless the task is sent back",
}

_events = prepared(
    lambda root, task_id, one, other: (
        Event.select()
        .where((Event.root == root) & (Event.handoff_id == task_id))
        .where((Event.kind == one) | (Event.kind == other))
        .order_by(Event.id)
    )
)


class Reached(TypedDict):
    task: int
    how: Reach


def may_steer(tx: Tx, handoff: Handoff) -> bool:
    """Whether the actor's comment on it is a note."""
    if handoff.kind != TASK:
        return False
    is_a_nodes = handoff.receiver in tx.config.nodes
    is_above = is_a_nodes and tx.actor.name in tx.config.ancestors(handoff.receiver)
    return tx.actor.is_operator or is_above


def from_actor(tx: Tx, task: Handoff, text: str) -> list[Reached]:
    """Only for an actor who `may_steer`."""
    if tx.actor.is_operator:
        return _give(tx, task, text, note="operator")
    return _give(tx, task, text, note="node", **(card_of_send(tx, None) or {}))


def from_writer(tx: Tx, task: Handoff, text: str, *, author: str) -> list[Reached]:
    """The caller has made sure that `author` may write to the task's repository."""
    return _give(tx, task, text, note="writer", author=one_line(author, 100))


def from_system(tx: Tx, task: Handoff, text: str) -> list[Reached]:
    return _give(tx, task, text, note="system")


def _give(tx: Tx, task: Handoff, text: str, **whose: object) -> list[Reached]:
    """People name the task that they sent, but its parts do the work, so those get it too."""
    if task.ended_at is not None:
        raise Refused(
            f"task {task.id} is {task.status}, so no run would read a note",
            f"to have it done again: cron-swarm handoff retry {task.id} --text T; "
            "to put words on record only, add --keep",
        )
    below = () if cards.is_private(tx, task) else parts.tasks_below(tx, task)
    tasks = [task, *(part for part in below if part.ended_at is None)]
    for each in tasks:
        record_on(tx, each, COMMENT, text=text, on=None if each is task else task.id, **whose)
    return [{"task": each.id, "how": reach(tx, each)} for each in tasks]


def reach(tx: Tx, task: Handoff) -> Reach:
    """How a note that is given now gets to whoever works on this unfinished task."""
    if task.state in ("review", "approval") or is_on_its_way_in(task):
        return "no-run"
    if task.receiver != POOL and not _is_a_models(tx, task):
        return "history"
    claim = claims.live_claim(tx, task.id)
    if claim is None or claim.run_id is None:
        return "next-run"
    at_work, backends = tx.need(Run, claim.run_id).backend, tx.config.node(task.receiver).backends
    backend = next((each for each in backends if at_work in (None, each.name)), None)
    return "live" if backend and backend.cli else "after-run"


def in_words(reached: list[Reached]) -> list[str]:
    first, *below = reached
    lines = [f"task {first['task']}: {REACHES[first['how']]}"]
    return lines + [f"its part {each['task']}: {REACHES[each['how']]}" for each in below]


def unread(tx: Tx, task: Handoff) -> list[Event]:
    """The notes that no run of a model has been given. Other nodes look for themselves."""
    if not _is_a_models(tx, task):
        return []
    given, through = _notes(tx, task)
    return [each for each in given if each.id > through]


def take(tx: Tx, task: Handoff) -> None:
    """The acting run has all of them, in its briefing."""
    if waiting := unread(tx, task):
        mark_read(tx, task, waiting[-1].id)


def take_as_read_by(tx: Tx, task: Handoff, relayed: Sequence[Handoff]) -> None:
    """Where its result is that of these parts, a note that each of them has read is acted on."""
    waiting = unread(tx, task)
    given = {(each.at, each.data["text"]) for each in waiting}
    if waiting and relayed and all(given <= _notes_read(tx, part) for part in relayed):
        mark_read(tx, task, waiting[-1].id)


def _notes_read(tx: Tx, task: Handoff) -> set[tuple[float, str]]:
    """Each as its time and its words, which the copies on a task's parts share."""
    given, through = _notes(tx, task)
    return {(each.at, each.data["text"]) for each in given if each.id <= through}


def _notes(tx: Tx, task: Handoff) -> tuple[list[Event], int]:
    """All of them, and the id up to which they have been read."""
    events = tx.all(_events(task.tree, task.id, COMMENT, _READ))
    through = max((each.data["through"] for each in events if each.kind == _READ), default=0)
    return [each for each in events if "note" in each.data], through


def mark_read(tx: Tx, task: Handoff, through: int) -> None:
    record_on(tx, task, _READ, through=through)


def as_read(task_id: int, actor: str, data: Mapping[str, Any], *, to_reviewer: bool = False) -> str:
    """Only the heading says whose it is, and no line of the quoted words can pass for one."""
    if data["note"] == "operator":
        whose = "the operator"
    elif data["note"] == "system":
        whose = "cron-swarm"
    elif data["note"] == "writer":
        whose = f"{data['author']}, who may write to the repository but is not the operator"
    else:
        doubt = " (it may repeat a stranger's words)" if "from_stranger" in data else ""
        whose = f"the node {actor}, above {'its author' if to_reviewer else 'you'}{doubt}"
    if to_reviewer:
        about = f"task {data['on']}, of which this is a part" if "on" in data else "this task"
    else:
        about = f"task {data['on']}, of which yours is a part" if "on" in data else "your task"
    text = f"A note on {about}, from {whose}:\n{quoted_lines(excerpt(data['text'], LONGEST_SHOWN))}"
    if len(data["text"]) > LONGEST_SHOWN:
        text += f"\nRead all of it: cron-swarm handoff show {task_id} --json"
    return text


def _is_a_models(tx: Tx, task: Handoff) -> bool:
    node = tx.config.nodes.get(task.receiver)
    return node is not None and node.kind == "model"
