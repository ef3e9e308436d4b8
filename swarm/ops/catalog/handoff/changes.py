"""A task's change in git. Each imports its part on use, which keeps `claim` and `list` quick."""

from typing import NotRequired, TypedDict

from swarm.base.errors import Refused
from swarm.base.text import listing
from swarm.core.handoffs import find
from swarm.core.privacy import can_read_change
from swarm.ops.common import Id, Why
from swarm.ops.operation import Access, operation
from swarm.ops.retries import write_once
from swarm.session import Caller
from swarm.store.tables.handoffs import Handoff, Status
from swarm.tasks.parts import tasks_below
from swarm.tasks.records import HandoffRecord, handoff_json
from swarm.upkeep.outbox import drain


class TaskDiff(TypedDict):
    id: int
    status: Status
    landed: bool
    commits: list[str]
    diff: str
    result_version: NotRequired[int]


@operation("handoff diff", "own", example="7", only_reads=True, board=True, shows="full")
def diff(caller: Caller, task_id: Id) -> TaskDiff:
    """Show a task's change, before or after it has landed."""
    # This loads all of `repo`, which the other `handoff` commands do without.
    from swarm.repo.history import task_diff  # noqa: PLC0415

    task = _changer(caller, task_id, "diff", or_its_only_part=True)
    with caller.swarm.store.read(caller.actor) as tx:
        if not can_read_change(tx, task):
            raise Refused(f"task {task.id} changes another repository", f"ask {task.receiver}")
    commits, text = task_diff(caller.swarm, task)
    landed = commits == [each["sha"] for each in task.commits or ()]
    record = TaskDiff(id=task.id, status=task.status, landed=landed, commits=commits, diff=text)
    if version := task.result_version:
        record["result_version"] = version
    return record


@operation(
    "handoff revert",
    "own",
    access=Access.OPERATOR,
    example='7 --text "It broke the login"',
    board=True,
)
def revert(caller: Caller, task_id: Id, text: Why = None) -> HandoffRecord:
    """Undo a task's change with a new commit, and tell its node and that node's parent.

    The undoing lands as any work of that node does, as a task of its own, which is returned.
    """
    # This loads all of `repo`, which the other `handoff` commands do without.
    from swarm.repo import history  # noqa: PLC0415

    task = _changer(caller, task_id, "revert")
    with history.reverting(caller.swarm, task, text) as make_task:
        undoing = write_once(caller, lambda tx: handoff_json(make_task(tx)))
    drain(caller.swarm, ["merge", "recheck"])
    caller.swarm.store.filled_outbox = True  # the front sends the notices
    with caller.swarm.store.read(caller.actor) as tx:
        return handoff_json(find(tx, undoing["id"]))


def _changer(caller: Caller, task_id: int, verb: str, *, or_its_only_part: bool = False) -> Handoff:
    """People name the task that they sent, but its change is often made by a part of it."""
    with caller.swarm.store.read(caller.actor) as tx:
        task = find(tx, task_id)
        if task.branch or task.commits:
            return task
        parts = [part for part in tasks_below(tx, task) if part.branch or part.commits]
    if or_its_only_part and len(parts) == 1:
        return parts[0]
    if parts:
        commands = listing(f"cron-swarm handoff {verb} {part.id}" for part in parts)
        raise Refused(f"task {task.id} has no change of its own", f"for its parts: {commands}")
    return task
