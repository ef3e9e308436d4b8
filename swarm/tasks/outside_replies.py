"""A reply to whoever a task came from: its approval, its fate, and the wait for an answer.

`swarm.upkeep.reply_delivery` sends it. Only a trigger's `replies` spares it the operator's review.
"""

import re
from typing import Final, TypedDict

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.base.durations import DAY, iso
from swarm.base.errors import NotFound, Refused
from swarm.base.letters import NO, YES, Block, Choice, Letter, Said
from swarm.base.text import excerpt, one_line
from swarm.core import approvals, handoffs, messages, problems
from swarm.core.events import record_on
from swarm.core.outbox import enqueue
from swarm.core.problems import Subject
from swarm.session import Swarm
from swarm.store.shapes.payloads import ReplyStep
from swarm.store.tables.approvals import Approval
from swarm.store.tables.conversations import OutsideReply, ReplyStatus
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards, conversations, lifecycle, reports
from swarm.tasks.questions import blocker_version

KIND: Final = "reply"  # of the approval, and of the outbox row
LONGEST_REPLY = 10_000  # characters
MOST_IN_A_THREAD = 10
WAIT = 7 * DAY  # for the operator's decision, and then for the answer to a question
# A responder that starts a new thread each time is stopped by counting what its address was sent.
_UNREVIEWED_WITHIN = 30 * DAY
_HEADING = re.compile(r"From `[^`\n]+`, through cron-swarm \(task \d+, reply \d+\):")
_WASTED: tuple[ReplyStatus, ...] = ("dropped", "undelivered")


def is_ours(comment: str) -> bool:
    """The token may be a person's own, so the heading tells. It also knows another swarm's."""
    return _HEADING.match(comment) is not None


def write(tx: Tx, task: Handoff, text: str, cleaned: str, *, asks: bool) -> OutsideReply:
    """`cleaned` is the text as it may be posted. A repeat, as by a second attempt, is the same."""
    top = conversations.top_of(tx, task)
    _check_can_be_answered(tx, task, top)
    heard = len(conversations.comments_of(tx, top))
    earlier = conversations.replies_of(tx, top)
    reply = next((r for r in reversed(earlier) if (r.text, r.heard) == (text, heard)), None)
    if (
        reply
        and tx.actor.is_node
        and (approval := tx.need(Approval, reply.id)).status == "rejected"
    ):
        why = f": {approval.reason}" if approval.reason else ""
        raise Refused(f"the operator has rejected this reply{why}", "write another, or none")
    if reply is None or reply.status in _WASTED:
        if "issue" in cards.of(top):
            which = f"task {top.id}, reply {len(earlier) + 1}"
            cleaned = f"From `{tx.actor.name}`, through cron-swarm ({which}):\n\n{cleaned}"
        reply = _request(tx, task, top, text, cleaned, heard)
    if asks:
        why = f"It has asked {reply.recipient}:\n\n{text}"
        lifecycle.apply(tx, task, "asked", why, owner=SYSTEM)
        tx.update(reply, is_open=True, part_id=task.id, blocker=blocker_version(tx, task))
        if reply.sent_at:
            call_for(tx, reply, due_at=reply.sent_at + WAIT)
    return reply


def rewrite(tx: Tx, old: OutsideReply, text: str, cleaned: str) -> OutsideReply:
    """Sends the operator's words in place of a pending reply. A task that asked goes on waiting."""
    task, is_open, blocker = tx.need(Handoff, old.part_id), old.is_open, old.blocker
    why = "the operator has sent other words in its place"
    approvals.close(tx, tx.need(Approval, old.id), "superseded", why, tx.actor.via)
    if unwanted := why_unwanted(tx, old):
        raise Refused(f"reply {old.id} is no longer wanted: {unwanted}", "reject it")
    tx.update(old, status="dropped", is_open=False)
    new = write(tx, task, text, cleaned, asks=False)
    tx.update(new, is_open=is_open, blocker=blocker, part_id=task.id)
    news = f"Reply {old.id} was not sent. In its place:\n\n{_quoted(text)}"
    record_on(tx, task, "handoff.reply_edited", approval=new.id, text=news)
    return new


def find(tx: Tx, task: Handoff, reply_id: int) -> OutsideReply:
    reply = tx.get(OutsideReply, reply_id)
    if reply is None or reply.task_id != task.tree:
        raise NotFound(f"task {task.id} has no reply {reply_id}", "see: cron-swarm approval list")
    return reply


class ReplyRecord(TypedDict):
    """`text` is as it was written, and `body` exactly as it is sent."""

    id: int  # of its request
    task: int  # the one that came from outside
    to: str
    status: ReplyStatus
    asks: bool  # a task waits for the answer
    text: str
    body: str
    at: str


def reply_json(tx: Tx, reply: OutsideReply) -> ReplyRecord:
    approval = tx.need(Approval, reply.id)
    return {
        "id": reply.id,
        "task": reply.task_id,
        "to": reply.recipient,
        "status": "dropped" if approvals.is_overdue(tx, approval) else reply.status,
        "asks": reply.is_open,
        "text": reply.text,
        "body": reply.body,
        "at": iso(reply.sent_at or reply.created_at),
    }


def _check_can_be_answered(tx: Tx, task: Handoff, top: Handoff) -> None:
    instead = "say it in your answer, or ask with: cron-swarm handoff block --text T"
    if conversations.thread_of(top) is None:
        raise Refused(
            f"task {task.id} came from no issue, and from no mail with one sender", instead
        )
    if conversations.reply_mode(tx, top) == "never":
        raise Refused(f"the trigger of task {top.id} has `replies: never`", instead)
    if top.state == "cancelled":
        raise Refused(f"task {top.id} is cancelled", "retry it first")


def _request(tx: Tx, task: Handoff, top: Handoff, text: str, body: str, heard: int) -> OutsideReply:
    thread, recipient = conversations.thread_of(top) or "", conversations.recipient_of(top)
    counted = OutsideReply.select().where(OutsideReply.status != "dropped")
    if len(tx.all(counted.where(OutsideReply.thread == thread))) >= MOST_IN_A_THREAD:
        raise Refused(
            f"this thread has had {MOST_IN_A_THREAD} replies, which is the most",
            "leave it to the operator: cron-swarm handoff block --text T",
        )
    is_recent = OutsideReply.created_at > tx.now - _UNREVIEWED_WITHIN
    lately = tx.all(counted.where((OutsideReply.recipient == recipient) & is_recent))
    theirs = their_words(tx, top)
    approval = approvals.ask(
        tx,
        KIND,
        reports.speaker(task),
        f"to {recipient}",
        f"The reply:\n{_quoted(body)}\n\nThey wrote:\n{_quoted(theirs)}",
        expires=WAIT,
        target=recipient,
    )
    reply = tx.insert(
        OutsideReply,
        id=approval.id,
        task_id=top.id,
        part_id=task.id,
        thread=thread,
        recipient=recipient,
        status="pending",
        is_open=False,
        heard=heard,
        created_at=tx.now,
        text=text,
        body=body,
    )
    record_on(tx, task, "handoff.reply_written", approval=approval.id)
    is_auto = conversations.reply_mode(tx, top) == "auto" and len(lately) < MOST_IN_A_THREAD
    if tx.actor.is_operator or is_auto:
        via = tx.actor.via if tx.actor.is_operator else "auto"
        approvals.close(tx, approval, "approved", via=via)
        _queue(tx, reply)
    else:
        _ask_operator(tx, approval, body, theirs)
    return reply


def their_words(tx: Tx, top: Handoff) -> str:
    comments = conversations.comments_of(tx, top)["mail" in cards.of(top) :]
    latest = (f"{each.name} adds: {excerpt(each.text, 1500)}" for each in comments[-3:])
    return "\n\n".join([excerpt(top.text, 3000), *latest])


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _ask_operator(tx: Tx, approval: Approval, body: str, theirs: str) -> None:
    letter = Letter(
        (
            Block("text", f"{approval.node} asks to send a reply in the swarm's name."),
            Block("code", approval.target or "", "To"),
            Block("quote", body, "The reply, exactly"),
            Block("quote", theirs, "They wrote (a stranger's words)"),
        ),
        (Choice("Send", YES), Choice("Reject", NO)),
        f"Reply {YES} to send it, or {NO} and what to change.",
    )
    approvals.write_to_operator(tx, [approval], f"Approve reply {approval.id}", letter)


def _queue(tx: Tx, reply: OutsideReply) -> None:
    tx.update(reply, status="queued")
    call_for(tx, reply)


def call_for(tx: Tx, reply: OutsideReply, due_at: float | None = None) -> None:
    """The row sends the reply, and later ends the wait for its answer."""
    node = tx.need(Handoff, reply.part_id).receiver
    payload: ReplyStep = {"task": reply.task_id, "reply": reply.id}
    enqueue(tx, KIND, payload, once=str(reply.id), node=node, due_at=due_at)


def waiting_task(tx: Tx, reply: OutsideReply) -> Handoff | None:
    """The task that is blocked by this question, for its answer or by now for the operator."""
    task = tx.get(Handoff, reply.part_id) if reply.is_open else None
    is_blocked = task and task.status == "blocked" and blocker_version(tx, task) == reply.blocker
    return task if is_blocked else None


def why_gone(tx: Tx, approval: Approval) -> str | None:
    reply = tx.get(OutsideReply, approval.id)
    return why_unwanted(tx, reply) if reply else "its task is no longer kept"


def why_unwanted(tx: Tx, reply: OutsideReply) -> str | None:
    for task in (tx.need(Handoff, reply.task_id), tx.need(Handoff, reply.part_id)):
        if task.state == "cancelled":
            return f"task {task.id} was cancelled"
    if reply.blocker is not None and waiting_task(tx, reply) is None:
        return f"task {reply.part_id} waits for no answer any more"
    if conversations.reply_mode(tx, tx.need(Handoff, reply.task_id)) == "never":
        return "its trigger has `replies: never`"
    return None


def follow_decision(tx: Tx, approval: Approval) -> None:
    if (reply := tx.get(OutsideReply, approval.id)) is None:
        return
    task = tx.need(Handoff, reply.part_id)
    if approval.status == "approved":
        _queue(tx, reply)
        if approval.reason and task.receiver in tx.config.nodes:
            text = f"The operator has approved reply {reply.id}, and writes:\n\n{approval.reason}"
            messages.notify(tx, task.receiver, text, **handoffs.about(task))
    elif approval.status == "rejected":
        _follow_rejection(tx, reply, task, approval.reason)
    else:
        drop(tx, reply, approval.reason or "it has expired")


def _follow_rejection(tx: Tx, reply: OutsideReply, task: Handoff, words: str | None) -> None:
    """Words ask for a better one, so a task that has done nothing but answer opens again."""
    why = f"The operator has rejected this reply, so it was not sent:\n\n{_quoted(reply.text)}"
    why += f"\n\nThe operator writes: {words}" if words else ""
    waiting, top = waiting_task(tx, reply), tx.need(Handoff, reply.task_id)
    tx.update(reply, status="dropped", is_open=False)
    has_only_answered = top.state == "done" and not any(
        map(conversations.has_landed, conversations.tree_of(tx, top))
    )
    if waiting:
        lifecycle.apply(tx, waiting, "answered", why)
    elif words and has_only_answered and top.receiver in tx.config.nodes:
        lifecycle.apply(tx, top, "retried", why)
    else:
        record_on(tx, task, "handoff.reply_rejected", approval=reply.id, text=why)


def standing(tx: Tx, approval: Approval) -> str | None:
    reply = tx.get(OutsideReply, approval.id) if approval.status == "approved" else None
    return reply.status if reply else None


def outcome(swarm: Swarm, tx: Tx, approval: Approval, said: Said) -> str:
    fate = "is on its way" if approval.status == "approved" else "is not sent"
    return f"Reply {approval.id}, {approval.title}, {fate}."


def drop(tx: Tx, reply: OutsideReply, why: str) -> None:
    _give_up(tx, reply, "dropped", f"Reply {reply.id} was not sent: {why}")


def note_sent(tx: Tx, reply: OutsideReply, key: str) -> None:
    tx.update(reply, status="sent", key=key, sent_at=tx.now)
    record_on(
        tx,
        tx.need(Handoff, reply.part_id),
        "handoff.replied",
        approval=reply.id,
        text=f"Reply {reply.id} is sent.",
    )
    if reply.is_open:
        call_for(tx, reply, due_at=tx.now + WAIT)


def note_unsure(tx: Tx, reply: OutsideReply) -> None:
    """A mail cannot be asked after, and the same one twice is worse than the operator's look."""
    tx.update(reply, status="unsure", sent_at=tx.now)
    task = tx.need(Handoff, reply.part_id)
    text = f"Reply {reply.id} was cut off, and may or may not have been sent. It is not sent again."
    record_on(tx, task, "handoff.reply_unsure", approval=reply.id, text=text)
    _tell_operator(tx, reply, task, text)
    if reply.is_open:
        call_for(tx, reply, due_at=tx.now + WAIT)


def note_undelivered(tx: Tx, reply: OutsideReply, why: str) -> None:
    text = f"Reply {reply.id} has not arrived: {one_line(why, 400)}"
    _tell_operator(tx, reply, tx.need(Handoff, reply.part_id), text)
    _give_up(tx, reply, "undelivered", text)


def _tell_operator(tx: Tx, reply: OutsideReply, task: Handoff, text: str) -> None:
    if cards.is_private(tx, task):  # other nodes can list the operator's notices
        text = f"Reply {reply.id} may not have arrived. See why: cron-swarm handoff show {task.id}"
    text += f"\n\nIts text is kept: cron-swarm approval show {reply.id}"
    problems.report(tx, "undelivered", Subject(task=task.id), text)


def _give_up(tx: Tx, reply: OutsideReply, status: ReplyStatus, why: str) -> None:
    task = tx.need(Handoff, reply.part_id)
    record_on(tx, task, f"handoff.reply_{status}", approval=reply.id, text=why)
    leave_to_operator(tx, reply, why)
    tx.update(reply, status=status, is_open=False)


def leave_to_operator(tx: Tx, reply: OutsideReply, why: str) -> None:
    """No answer is to be expected. One that comes all the same still unblocks the task."""
    if (task := waiting_task(tx, reply)) and task.state == "asked":
        text = f"{why}\n\nIt had asked {reply.recipient}:\n\n{reply.text}"
        lifecycle.apply(tx, task, "unanswered", text, owner=OPERATOR)
        tx.update(reply, blocker=blocker_version(tx, task))


def distrust_queued(tx: Tx) -> None:
    """After a restore from a backup alone, what was queued then may have been sent since."""
    tx.execute(OutsideReply.update(status="sending").where(OutsideReply.status == "queued"))
