"""What the operator's reply does to a blocker, a report or an alert."""

import re

from swarm.base.actor import OPERATOR
from swarm.base.durations import parse_duration
from swarm.base.letters import Said
from swarm.base.text import excerpt
from swarm.core import messages
from swarm.holds import pauses
from swarm.holds.resume import resume_node
from swarm.questions import task_answers
from swarm.questions.replies import for_an_agent, reply_to
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx
from swarm.tasks import sends
from swarm.tasks.questions import tells_of_a_later_blocker

_PAUSE = re.compile(r"pause(?:\s+(?:for\s+)?(\d[\w .]*?))?[.!]?", re.IGNORECASE)
_RESUME = re.compile(r"resume[.!]?", re.IGNORECASE)
_QUOTED = 2_000


def answer_alert(swarm: Swarm, tx: Tx, thread: Thread, said: Said) -> str:
    return _steer(tx, thread.node or "", said) or (
        f"Nothing was done. Reply pause, pause 2d or resume to steer {thread.node}."
    )


def answer_handoff(swarm: Swarm, tx: Tx, thread: Thread, said: Said) -> str | None:
    report = tx.get(Handoff, thread.ref or 0)
    if report is None:
        return "Nothing was done: that report is no longer kept."
    return _answer_report(swarm, tx, report, said)


def answer_task(swarm: Swarm, tx: Tx, thread: Thread, said: Said) -> str | None:
    """In the thread of a task by mail, a reply is a note, or answers the latest report there."""
    task = tx.get(Handoff, thread.ref or 0)
    if task and task_answers.is_a_note(tx, task, said):
        return _steer(tx, task.receiver, said) or task_answers.give_note(tx, task, said)
    since = (Handoff.receiver == OPERATOR) & (Handoff.id > thread.ref)
    on_it = Handoff.select().where(since & (Handoff.reply_to == thread.ref))
    for report in tx.all(on_it.order_by(Handoff.id.desc())):
        if not tells_of_a_later_blocker(tx, report):
            return _answer_report(swarm, tx, report, said)
    return f"Nothing was done: task {thread.ref} has no report to answer, and no note was given."


def _answer_report(swarm: Swarm, tx: Tx, report: Handoff, said: Said) -> str | None:
    is_from_node = report.sender in tx.config.nodes
    if is_from_node and (steered := _steer(tx, report.sender, said)):
        return steered
    words = for_an_agent(said)
    if not words:
        return "Nothing was done: your reply has no words of its own."
    task = tx.get(Handoff, report.reply_to) if report.reply_to else None
    is_a_note = task is not None and task_answers.is_a_note(tx, task, said)
    if task and report.outcome == "blocked" and not is_a_note:
        question = task_answers.blocker_told_in(tx, task, report)
        return reply_to(swarm, tx, question, said) if question else task_answers.too_late(tx, task)
    if report.ended_at is None:
        messages.acknowledge(tx, report)
    if said.is_thanks:
        return f"{report.kind.capitalize()} {report.id} is closed."
    if task and is_a_note:
        return task_answers.give_note(tx, task, said)
    if not is_from_node:
        return f"Notice {report.id} is closed. It came from no agent, so none got your words."
    quote = excerpt(report.text, _QUOTED)
    text = f"{words}\n\nThis answers your report {report.id}, which said:\n{quote}"
    return f"{report.sender} has your answer, as task {sends.send(tx, report.sender, text).id}."


def _steer(tx: Tx, node: str, said: Said) -> str | None:
    """Returns None unless the first line is `pause`, `pause 2d` or `resume`."""
    line, _, rest = said.typed.partition("\n")
    line = line.strip()
    unused = " Only your first line was used: send the rest in a reply of its own." if rest else ""
    if pause := _PAUSE.fullmatch(line):
        pauses.pause(tx, node, parse_duration(pause[1]) if pause[1] else None)
        how_long = f"for {pause[1]}" if pause[1] else "until you reply resume"
        return f"{node} and the nodes below it are paused {how_long}.{unused}"
    if _RESUME.fullmatch(line):
        resume_node(tx, node)
        return f"{node} is resumed.{unused}"
    return None
