"""A task that waits because a check fails on its base too. `runner/base_trials.py` tries that."""

from typing import Final

from swarm.base.durations import MINUTE
from swarm.base.text import one_line
from swarm.core.outbox import enqueue
from swarm.holds.holds import request_health_check
from swarm.store.prepared import prepared
from swarm.store.shapes.work import RedBase
from swarm.store.tables.arrivals import Arrival
from swarm.store.tables.handoffs import UNFINISHED, Handoff, State
from swarm.store.transaction import Tx
from swarm.tasks import changes
from swarm.tasks.states import Event

BASE: Final = "base"  # what such a task waits on

_HELD_IN: tuple[State, ...] = (BASE, "blocked")
_may_be_held = prepared(
    lambda: (
        Handoff.select().where(UNFINISHED & Handoff.state.in_(_HELD_IN)).order_by(Handoff.id + 0)
    )
)


def red_base_of(task: Handoff) -> RedBase | None:
    return (task.work or {}).get("red_base")


def held_tasks(tx: Tx) -> list[tuple[Handoff, RedBase]]:
    """Those that wait, and those that have been blocked for waiting too long."""
    return [(task, red) for task in tx.all(_may_be_held()) if (red := red_base_of(task))]


def answers_for_its_base(tx: Tx, task: Handoff) -> bool:
    """Whether a red base is this task's to mend, so that its failures spend attempts."""
    if (task.work or {}).get("mends_base"):
        return True
    arrival = tx.one(Arrival.select().where(Arrival.task_id == task.tree))
    node = tx.config.nodes.get(arrival.node) if arrival else None
    trigger = node.triggers.get(arrival.trigger) if node and arrival else None
    return trigger is not None and trigger.kind == "ci"


def describe(task: Handoff, red: RedBase) -> str:
    base, commit = (task.work or {})["base"], red["trial"]["commit"][:12]
    return f"{what_fails(red)} fails on {base} itself, at {commit}"


def what_fails(red: RedBase) -> str:
    if red["check"] is None or red["trial"]["failing"] is None:
        return "`setup`"
    return f"the check `{one_line(red['check'], 200)}`"


def cure(task: Handoff) -> str:
    base, unblock = (task.work or {})["base"], f"cron-swarm handoff unblock {task.id}"
    if task.state != BASE:
        return f"mend {base} or that command, and then run: {unblock}"
    return (
        f"mend {base} or that command, and the work goes on by itself; to have its agent mend it: "
        f'{unblock} --text "Make that pass"'
    )


def try_now(tx: Tx, task: Handoff) -> None:
    """The cause may have lain outside the repository, so no earlier trial counts."""
    for each, red in held_tasks(tx):
        changes.note_work(tx, each, red_base={**red, "trial": {**red["trial"], "terms": ""}})
    request_look(tx, task)


def request_look(tx: Tx, task: Handoff, after: float = 0) -> None:
    due_at, once = tx.now + after, f"base-{task.id}"
    enqueue(tx, "recheck", {"task": task.id}, once=once, node=task.receiver, due_at=due_at)


def request_looks(tx: Tx) -> None:
    """A change has landed, which may have mended a base."""
    for task, _ in held_tasks(tx):
        if task.state == BASE:
            request_look(tx, task)


def look_later(tx: Tx, task: Handoff) -> None:
    """A look runs no check unless something has changed, but on a forge it costs a fetch."""
    node = tx.config.nodes.get(task.receiver)
    request_look(tx, task, MINUTE if node and node.land == "merge" else 5 * MINUTE)


def follow(tx: Tx, task: Handoff, event: Event) -> None:
    """Call it after each change of a task's state."""
    if red_base_of(task) is None:
        return
    request_health_check(tx)
    if task.state == BASE:
        look_later(tx, task)
    elif event != "base_stayed_red":
        changes.note_work(tx, task, red_base=None, mends_base=event == "unblocked" or None)
