"""`handoff accept`, `retry` and `revert` land the change first, to say what became of it."""

import contextlib
from collections.abc import Iterator
from typing import Any

from swarm.base.errors import SwarmError
from swarm.cli.invocation import Invocation
from swarm.cli.views import handoff as views
from swarm.core.handoffs import find
from swarm.holds.obstacles import describe
from swarm.runner.rechecks import carry_out, rechecks_of, take_the_line
from swarm.store.shapes.work import TaskCommit
from swarm.system.locks import Lock
from swarm.tasks.changes import MERGE
from swarm.tasks.pauses import pause_over
from swarm.tasks.records import HandoffRecord, handoff_json


def call_and_land(operation: str, invocation: Invocation, arguments: dict[str, Any]) -> None:
    with _line_if_free(invocation) as line:
        task: HandoffRecord = invocation.call(operation, arguments)
        is_ours_to_land = _is_ours_to_land(invocation, task)
        task, landed = _after_landing(invocation, task, line) if is_ours_to_land else (task, [])
    invocation.show(task, views.default)
    if not is_ours_to_land or invocation.wants_json:
        return
    if task["status"] == "done" and landed:
        undo = f"To undo it: cron-swarm handoff revert {task['id']}"
        invocation.screen.note(f"It has landed as {landed[-1]['sha'][:8]}. {undo}")
    elif task["status"] not in ("done", "waiting"):
        invocation.screen.note(f"It has not landed. See why: cron-swarm handoff show {task['id']}")


def revert_and_land(invocation: Invocation, arguments: dict[str, Any]) -> None:
    with _line_if_free(invocation) as line:
        task: HandoffRecord = invocation.call("handoff revert", arguments)
        if _is_ours_to_land(invocation, task):
            task, _ = _after_landing(invocation, task, line)
    invocation.show(task, views.revert)


@contextlib.contextmanager
def _line_if_free(invocation: Invocation) -> Iterator[Lock | None]:
    """With the lock of the rechecks, this command runs its task's checks itself."""
    if invocation.remote or invocation.inside or not (line := take_the_line(invocation.swarm)):
        yield None
        return
    try:
        with line:
            yield line
    finally:
        invocation.swarm.store.filled_outbox = True  # others may have joined the line meanwhile


def _is_ours_to_land(invocation: Invocation, task: HandoffRecord) -> bool:
    """A server or a run lands it later, so there it does still wait."""
    return task["waiting_on"] == MERGE and not (invocation.remote or invocation.inside)


def _after_landing(
    invocation: Invocation, task: HandoffRecord, line: Lock | None
) -> tuple[HandoffRecord, list[TaskCommit]]:
    with contextlib.suppress(SwarmError):  # the next tick goes on
        _land(invocation, task, line)
    with contextlib.suppress(SwarmError), invocation.swarm.store.read(invocation.actor) as tx:
        # Not by `handoff show`: a result that has replaced this one must not count as seen.
        now = find(tx, task["id"])
        return handoff_json(now), now.commits or []
    return task, []


def _land(invocation: Invocation, task: HandoffRecord, line: Lock | None) -> None:
    swarm, note = invocation.swarm, invocation.screen.note
    with swarm.store.read() as tx:
        if pause := pause_over(tx, task["to"], task["id"]):
            note(f"It lands when the pause ends: {describe(tx, pause)}")
    invocation.drain_outbox()
    for row in rechecks_of(swarm, task["id"]):
        if line:
            note(f"Running the checks of {task['to']} on what would land.")
            carry_out(swarm, row, line)
        else:
            note("It waits in line for its checks, and lands when they pass.")
