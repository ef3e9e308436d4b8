"""What becomes of a task when there is more to hear on its issue, or in its thread of mail."""

from collections.abc import Sequence
from typing import NamedTuple

from swarm.base.text import excerpt
from swarm.core.events import record_on
from swarm.store.tables.conversations import HeardComment, OutsideReply, Role
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import claims, conversations, lifecycle, notes, outside_replies, parts, rounds
from swarm.tasks.changes import is_on_its_way_in
from swarm.tasks.conversations import LONGEST_COMMENT
from swarm.tasks.states import TABLE

_MOST_QUOTED = 3  # in a task's history; its conversation has them all


class Words(NamedTuple):
    key: str
    role: Role
    name: str
    at: float
    text: str


def keep(tx: Tx, top: Handoff, said: Sequence[Words]) -> None:
    for each in said:
        tx.insert(
            HeardComment,
            task_id=top.id,
            thread=conversations.thread_of(top) or "",
            key=each.key,
            role=each.role,
            name=each.name,
            written_at=each.at,
            text=excerpt(each.text, LONGEST_COMMENT),
        )


def open_questions(tx: Tx, top: Handoff) -> list[OutsideReply]:
    """Those that have been put, or may have been."""
    replies = conversations.replies_of(tx, top)
    return [r for r in replies if r.is_open and r.status in ("sending", "sent", "unsure")]


def hear_comments(
    tx: Tx, top: Handoff, said: Sequence[Words], answered: Sequence[OutsideReply]
) -> bool:
    """Returns False if they must be offered again, since the task cannot take them just now."""
    tasks = conversations.at_work(tx, top)
    if any(task.state == "merge" for task in tasks):
        return False
    # A round is work that is done over. A task that has not begun, or is blocked, has none to do.
    begun = [t for t in tasks if t.status != "blocked" and claims.claims_on(tx, t.id)]
    writers = [each for each in said if each.role == "writer"]
    if writers and begun and rounds.count(tx, begun[0], _quoted(writers)) == "later":
        return False
    keep(tx, top, said)
    for each in writers[-conversations.MOST_SHOWN :] if top.ended_at is None else ():
        text = excerpt(each.text, LONGEST_COMMENT)
        notes.from_writer(tx, top, text, author=f"{each.name} on the issue")
    for task in begun if writers else ():
        _reopen(tx, tx.need(Handoff, task.id), "Someone with write access has commented.")
    _record(tx, top, said, answered)
    return True


def can_take_mail(tx: Tx, top: Handoff) -> bool:
    """A stranger's mail reopens no change that is on its way in, so that one starts a task."""
    tasks = conversations.at_work(tx, top) if top.ended_at is None else []
    return not all(map(is_on_its_way_in, tasks))


def hear_mail(tx: Tx, top: Handoff, mail: Words) -> None:
    keep(tx, top, [mail])
    tasks = conversations.at_work(tx, top)
    if any(task.state == "in-progress" for task in tasks):  # a note never holds a stranger's words
        text = f"Its sender has written again. Read that: cron-swarm handoff show {top.id}"
        notes.from_system(tx, top, text)
    for task in tasks:
        if not is_on_its_way_in(task):
            _reopen(tx, task, _quoted([mail]))
    _record(tx, top, [mail], open_questions(tx, top))


def _reopen(tx: Tx, task: Handoff, why: str) -> None:
    """Sees to it that a run follows, where the task would otherwise end without one."""
    if (task.state, "followed_up") in TABLE:
        lifecycle.apply(tx, task, "followed_up", why)
    elif task.state == "parts":
        for part in parts.outside_parts(tx, task):
            tx.update(part, relays=False)


def _record(tx: Tx, top: Handoff, said: Sequence[Words], answered: Sequence[OutsideReply]) -> None:
    record_on(tx, top, "handoff.heard", by=sorted({each.name for each in said}))
    for question in answered:
        task = outside_replies.waiting_task(tx, question)
        tx.update(question, is_open=False)
        if task:
            lifecycle.apply(tx, task, "answered", _quoted(said))


def _quoted(said: Sequence[Words]) -> str:
    """Each line is marked, so that none can pass for another's heading."""
    whose = {"author": "its author, a stranger", "writer": "who has write access"}
    return "\n\n".join(
        f"{each.name}, {whose[each.role]}, writes:"
        + "".join(f"\n> {line}" for line in excerpt(each.text, LONGEST_COMMENT).splitlines())
        for each in said[-_MOST_QUOTED:]
    )
