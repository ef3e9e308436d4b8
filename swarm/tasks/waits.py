"""Why a task does not move, where its state alone does not say, and what cures that."""

from typing import TypedDict

from swarm.base.durations import iso
from swarm.base.errors import Refused
from swarm.core import outbox, problems
from swarm.core.events import record_on
from swarm.core.problems import Subject
from swarm.holds.obstacles import describe
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.problems import Problem
from swarm.store.transaction import Tx
from swarm.tasks import changes, red_bases
from swarm.tasks.pauses import pause_over


class WaitRecord(TypedDict):
    """If it `can_retry`, `handoff retry` tries it again now. `tried_at` is the last try."""

    reason: str
    hint: str
    tried_at: str | None
    can_retry: bool


def wait_of(tx: Tx, task: Handoff) -> WaitRecord | None:
    is_landing = task.waiting_on == changes.MERGE
    is_ready = is_landing or task.status == "open" or task.waiting_on in ("pull_request", "base")
    if is_ready and (pause := pause_over(tx, task.receiver, task.id)):
        cure = f"lift the pause: cron-swarm resume {pause.node or '--swarm'}"
        return _wait(describe(tx, pause), cure)
    if task.waiting_on == "pull_request":
        for problem in problems.standing(tx, "pull-request", Subject(task=task.id)):
            return _wait(problem.message, problem.hint)
    if task.state == red_bases.BASE and (red := red_bases.red_base_of(task)):
        reason, tried_at = red_bases.describe(task, red), iso(red["trial"]["at"])
        return _wait(reason, red_bases.cure(task), tried_at, can_retry=True)
    if not is_landing:
        return None
    if outbox.rows_about(tx, "recheck", task.id):
        return _wait("its checks have yet to pass on what would land", "it then lands by itself")
    if obstacle := why_it_cannot_land(tx, task.id):
        return _wait(obstacle.message, obstacle.hint, iso(obstacle.seen_at), can_retry=True)
    return _wait("its landing has not been tried yet", "that happens by itself", can_retry=True)


def why_it_cannot_land(tx: Tx, task_id: int) -> Problem | None:
    return next(iter(problems.standing(tx, "merge", Subject(task=task_id))), None)


def try_landing_now(tx: Tx, task: Handoff, words: str | None) -> None:
    if (wait := wait_of(tx, task)) and not wait["can_retry"]:
        raise Refused(f"task {task.id} cannot land now: {wait['reason']}", wait["hint"])
    record_on(tx, task, "handoff.landing_retried", text=words)
    if task.state == red_bases.BASE:
        red_bases.try_now(tx, task)
    elif not outbox.hasten(tx, changes.MERGE, task.id):
        changes.request_landing(tx, task)


def _wait(
    reason: str, hint: str, tried_at: str | None = None, *, can_retry: bool = False
) -> WaitRecord:
    return {"reason": reason, "hint": hint, "tried_at": tried_at, "can_retry": can_retry}
