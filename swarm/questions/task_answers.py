"""Answers to what a task asks: its review, its blocker, or the proposal that it is."""

from swarm.base.actor import SYSTEM
from swarm.base.errors import Refused
from swarm.base.letters import Said
from swarm.base.text import excerpt, one_line
from swarm.core import approvals, handoffs, showings
from swarm.core.handoffs import NOTICE, TASK
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval, Decision, TaskQuestionKind
from swarm.store.tables.handoffs import UNFINISHED, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import cards, comments, controls, notes, proposals, review, reviewers
from swarm.tasks.batches import STATUS_OF
from swarm.tasks.questions import blocker_version


def question_meant(
    tx: Tx, task: Handoff, kind: TaskQuestionKind, status: Decision, version: int | None
) -> Approval:
    """The task's open question, if the actor may answer it and has seen no other in its place."""
    if kind == "review":
        task = review.to_decide(tx, task, "accept" if status == "approved" else "return")
        if (held := _review_held(tx, task)) and notes.unread(tx, held):
            raise Refused(
                f"a note has come on your review, task {held.id}",
                "decide once you have it; if it does not follow this call, end the run",
            )
    else:
        controls.check_can_unblock(tx, task)
    question = approvals.open_about(tx, task.id)
    assert question is not None, f"task {task.id} is {task.status}, and asks nothing"
    seen = _last_seen(tx, task, kind) if version is None else version
    if seen not in (None, question.version) or _holds_an_earlier_review(tx, task):
        what = "result" if kind == "review" else "blocker"
        now = f", by: {one_line(question.summary, 300)}" if kind == "blocker" else ""
        raise Refused(
            f"the {what} of task {task.id} was replaced after you saw it{now}",
            f"read the new one first: cron-swarm handoff show {task.id}",
        )
    return question


def _last_seen(tx: Tx, task: Handoff, kind: TaskQuestionKind) -> int | None:
    """A run has also seen what its briefing holds: its review, and the reports that it reads."""
    last = showings.last_shown(tx, tx.actor.name, kind, task.id)
    seen = [last.version] if last else []
    if tx.actor.run_id and kind == "blocker":
        its_own = UNFINISHED & (Handoff.receiver == tx.actor.name)
        being_read = its_own & (Handoff.read_in == tx.actor.run_id)
        of_a_blocker = (Handoff.reply_to == task.id) & (Handoff.outcome == "blocked")
        reports = tx.all(Handoff.select().where(being_read & of_a_blocker))
        seen += [blocker_version(tx, task, report) for report in reports]
    elif kind == "review" and _review_held(tx, task):
        return None
    return max(seen, default=None)


def _review_held(tx: Tx, task: Handoff) -> Handoff | None:
    run = tx.need(Run, tx.actor.run_id) if tx.actor.run_id else None
    held = tx.get(Handoff, run.task_id) if run and run.task_id else None
    return held if held and held.review_of == task.id else None


def _holds_an_earlier_review(tx: Tx, task: Handoff) -> bool:
    """Its checkout is of that result, whatever it has been shown since."""
    held = _review_held(tx, task)
    return held is not None and task.status == "review" and reviewers.subject_of(tx, held) is None


def blocker_told_in(tx: Tx, task: Handoff, report: Handoff) -> Approval | None:
    same = (Approval.handoff_id == task.id) & (Approval.kind == "blocker")
    version = blocker_version(tx, task, report)
    return tx.one(Approval.select().where(same & (Approval.version == version)))


def follow_review(tx: Tx, question: Approval) -> None:
    task = approvals.task_of(tx, question)
    if question.status == "rejected":
        review.send_back(tx, task, question.reason or "")
    elif question.status == "approved":
        review.accept(tx, task, question.reason)
        if question.reason and task.receiver in tx.config.nodes:
            _leave_note(tx, task, question.reason)


def _leave_note(tx: Tx, task: Handoff, words: str) -> None:
    """The author's next run reads it. It wakes nobody, since there is nothing to do about it."""
    text = f"{tx.actor.name} has accepted {cards.label(tx, task)}, and writes:\n\n"
    text += excerpt(words, 20_000)
    handoffs.create(tx, NOTICE, SYSTEM, task.receiver, text, priority="low", **handoffs.about(task))


def follow_blocker(tx: Tx, question: Approval) -> None:
    if question.status == "approved":
        controls.unblock(tx, approvals.task_of(tx, question), question.reason or "")


def follow_proposal(tx: Tx, question: Approval) -> None:
    verdict = next((v for v, status in STATUS_OF.items() if status == question.status), "expired")
    proposals.decide(tx, approvals.task_of(tx, question), verdict, question.reason)


def outcome(swarm: Swarm, tx: Tx, question: Approval, said: Said) -> str:
    task = approvals.task_of(tx, question)
    if question.kind == "blocker":
        return f"Task {task.id} is unblocked, and {task.receiver} has your answer."
    if question.status == "approved":
        return f"Task {task.id} is accepted."
    return f"Task {task.id} is returned to {task.receiver}."


def late_reply(tx: Tx, question: Approval, said: Said) -> str:
    task = approvals.task_of(tx, question)
    return give_note(tx, task, said) if is_a_note(tx, task, said) else too_late(tx, task)


def is_a_note(tx: Tx, task: Handoff, said: Said) -> bool:
    """Whether a reply has words for a task that asks nothing now, and is still being worked on."""
    if task.kind != TASK or task.ended_at is not None or task.status == "blocked":
        return False
    return bool(said.words) and not said.is_thanks and notes.reach(tx, task) != "no-run"


def give_note(tx: Tx, task: Handoff, said: Said) -> str:
    reached = comments.comment(tx, task, said.typed, keep=False).reached
    return "Your note is on " + ".\nIt is also on ".join(notes.in_words(reached)) + "."


def too_late(tx: Tx, task: Handoff) -> str:
    """What the operator is told of a reply to something that the task asked earlier."""
    now = approvals.open_about(tx, task.id)
    if now is None or approvals.is_request(now):
        return f"Nothing was done: task {task.id} is {task.status} by now."
    what = "result" if now.kind == "review" else f"blocker: {one_line(now.summary, 300)}"
    how = (
        f"It waits for {now.asked_of}."
        if now.asked_of in tx.config.nodes
        else "Reply to the message about that."
    )
    return f"Nothing was done: task {task.id} has a newer {what}\n\n{how}"
