"""The versions of a task's change that have been put up for review, and which the operator read."""

from swarm.store.shapes.work import Version
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx

_KEPT = 20


def versions_of(task: Handoff) -> list[Version]:
    return (task.review or {}).get("versions", [])


def add_version(tx: Tx, task: Handoff) -> None:
    """Its result has just been given a new number."""
    work = (task.work if task.branch else None) or {}
    if "change" in work:
        new = Version(
            number=task.result_version, commit=work["change"], onto=work["onto"], is_read=False
        )
        _write(tx, task, [*versions_of(task), new][-_KEPT:])


def is_unread(task: Handoff, number: int) -> bool:
    return any(each["number"] == number and not each["is_read"] for each in versions_of(task))


def note_read(tx: Tx, task: Handoff, number: int) -> None:
    """The operator has opened its files, or has given a verdict on it."""
    if tx.actor.is_operator and is_unread(task, number):
        versions = [each.copy() for each in versions_of(task)]
        for each in versions:
            each["is_read"] |= each["number"] == number
        _write(tx, task, versions)


def last_read(task: Handoff) -> Version | None:
    """The newest that the operator has read, of those before the present one."""
    earlier = [each for each in versions_of(task) if each["number"] < task.result_version]
    return next((each for each in reversed(earlier) if each["is_read"]), None)


def _write(tx: Tx, task: Handoff, versions: list[Version]) -> None:
    tx.update(task, review={**(task.review or {}), "versions": versions})
