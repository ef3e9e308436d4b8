"""The outbox's rows for an issue or a mail's sender. Each may be killed at any step."""

from swarm.base.actor import AS_SYSTEM
from swarm.channels.mail.answers import compose_answer, new_answer_id, send_answer
from swarm.channels.mail.smtp import smtp_session
from swarm.channels.shapes import ChannelError, LetterRefused
from swarm.config.model import Forge
from swarm.core import problems
from swarm.core.events import record_on
from swarm.core.outbox import payload_of
from swarm.core.problems import Subject
from swarm.forge.client import forge_at, open_forge
from swarm.session import Swarm
from swarm.store.shapes.card import IssueLink, MailLink
from swarm.store.tables.conversations import HeardComment, OutsideReply, ReplyStatus
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.outbox import Outbox
from swarm.tasks import cards, outside_replies
from swarm.tasks.outside_replies import WAIT

_GONE = "was deleted or moved"
_NO_FORGE = "is on no `forge` of swarm.yaml"


def deliver_reply(swarm: Swarm, row: Outbox) -> None:
    with swarm.store.write(AS_SYSTEM) as tx:
        if (reply := tx.get(OutsideReply, payload_of(row)["reply"]["reply"])) is None:
            return
        card = cards.of(tx.need(Handoff, reply.task_id))
        if reply.status == "queued" and (why := outside_replies.why_unwanted(tx, reply)):
            outside_replies.drop(tx, reply, why)
        elif reply.status == "sending" and "mail" in card:
            outside_replies.note_unsure(tx, reply)
        elif reply.sent_at and reply.is_open and tx.now < reply.sent_at + WAIT:
            outside_replies.call_for(tx, reply, due_at=reply.sent_at + WAIT)
        elif reply.sent_at:
            outside_replies.leave_to_operator(tx, reply, "No answer has come in seven days.")
    if reply.status in ("queued", "sending") and "mail" in card:
        _mail(swarm, reply, card["mail"])
    elif reply.status in ("queued", "sending"):
        _comment(swarm, reply, card["issue"])


def _comment(swarm: Swarm, reply: OutsideReply, link: IssueLink) -> None:
    """Its heading is its own, so the issue itself says whether an earlier try got through."""
    number = link["number"]
    if (forge := forge_at(swarm.config, link["url"], number)) is None:
        _undelivered(swarm, reply, f"issue #{number} {_NO_FORGE}")
        return
    with open_forge(swarm.config, forge) as client:
        if (issue := client.issues.find(number)) is None:
            _undelivered(swarm, reply, f"issue #{number} {_GONE}")
            return
        posted = next((c for c in client.issues.comments(number) if c.says(reply.body)), None)
        if posted is None and issue.is_locked:
            _undelivered(swarm, reply, f"issue #{number} is locked")
            return
        if posted is None:
            _mark(swarm, reply, "sending")
            posted = client.issues.comment(number, reply.body)
    _sent(swarm, reply, str(posted.id))


def _mail(swarm: Swarm, reply: OutsideReply, link: MailLink) -> None:
    config = swarm.config
    if config.mail is None:
        _undelivered(swarm, reply, "swarm.yaml has no `mail`")
        return
    with swarm.store.read() as tx:
        in_thread = HeardComment.select().where(HeardComment.thread == reply.thread)
        earlier = [each.key for each in tx.all(in_thread.order_by(HeardComment.id))]
    key = reply.key or new_answer_id(link["to"])
    try:
        mail = compose_answer(link["to"], link["sender"], link["subject"], reply.body, key, earlier)
        with smtp_session(config.mail, config.root) as smtp:
            _mark(swarm, reply, "sending", key)
            try:
                send_answer(smtp, mail, config.mail.address, link["sender"])
            except ChannelError:  # the server has said no, so nothing has gone
                _mark(swarm, reply, "queued", key)
                raise
            _sent(swarm, reply, key)
    except LetterRefused as refusal:
        _undelivered(swarm, reply, refusal.message)


def _mark(swarm: Swarm, reply: OutsideReply, status: ReplyStatus, key: str | None = None) -> None:
    with swarm.store.write(AS_SYSTEM) as tx:
        tx.update(tx.need(OutsideReply, reply.id), status=status, key=key)


def _sent(swarm: Swarm, reply: OutsideReply, key: str) -> None:
    with swarm.store.write(AS_SYSTEM) as tx:
        outside_replies.note_sent(tx, tx.need(OutsideReply, reply.id), key)


def _undelivered(swarm: Swarm, reply: OutsideReply, why: str) -> None:
    with swarm.store.write(AS_SYSTEM) as tx:
        outside_replies.note_undelivered(tx, tx.need(OutsideReply, reply.id), swarm.redact(why))


def close_issue(swarm: Swarm, row: Outbox) -> None:
    """A forge's closing words work only on its default branch, and only for a single change."""
    task_id = payload_of(row)["issue"]["task"]
    with swarm.store.read() as tx:
        task = tx.get(Handoff, task_id)
    if task is None or task.state != "done":
        return
    link = cards.of(task)["issue"]
    forge = forge_at(swarm.config, link["url"], link["number"])
    fault = _close(swarm, forge, link["number"]) if forge else _NO_FORGE
    fate = f"{fault}, so it was not closed" if fault else "is closed"
    text = f"Issue #{link['number']} {fate}."
    with swarm.store.write(AS_SYSTEM) as tx:
        kind = "handoff.issue_not_closed" if fault else "handoff.issue_closed"
        record_on(tx, tx.need(Handoff, task_id), kind, text=text)
        if fault:
            problems.report(tx, "undelivered", Subject(task=task_id), f"Task {task_id}: {text}")


def _close(swarm: Swarm, forge: Forge, number: int) -> str | None:
    with open_forge(swarm.config, forge) as client:
        if (issue := client.issues.find(number)) is None:
            return _GONE
        if issue.is_open:
            client.issues.close(number)
    return None
