"""What a task asks while it is in review or blocked. Each result and each blocker is asked anew."""

import shlex

from swarm.base.actor import OPERATOR
from swarm.base.letters import YES, Block, Choice, Letter
from swarm.base.text import excerpt
from swarm.core import approvals, showings
from swarm.core.events import history_of
from swarm.core.showings import Shown
from swarm.store.tables.approvals import Approval, TaskQuestionKind
from swarm.store.tables.handoffs import POOL, Handoff, State
from swarm.store.transaction import Tx
from swarm.tasks import cards
from swarm.tasks.findings import findings_of
from swarm.tasks.states import BLOCKED

_LONGEST_SUMMARY = 2000


def ask_review(tx: Tx, task: Handoff) -> None:
    """Asks its present reviewer. A node is also given a task for that, which is not made here."""
    summary, version = f"{task.title or task.text}: {task.result}", task.result_version
    question = _ask(tx, task, "review", summary, version, task.reviewer)
    if question.asked_of == OPERATOR and tx.config.channels:
        subject = f"Review task {task.id}: {question.title}"
        approvals.write_to_operator(tx, [question], subject, _review_letter(tx, task), ref=task.id)


def follow(tx: Tx, task: Handoff, was: State, why: str) -> None:
    """A task that moves on withdraws what it was asking. A blocker's report is its letter."""
    if was in ("review", *BLOCKED):
        _withdraw(tx, task, f"the task is {task.status}")
    if task.status == "blocked":
        summary = why or task.title or task.text
        _ask(tx, task, "blocker", summary, blocker_version(tx, task), task.owner)


def blocker_version(tx: Tx, task: Handoff, told_in: Handoff | None = None) -> int:
    """How often it has been blocked by now, or had been when that report was made."""
    blocks = [event.id for event in history_of(tx, task) if event.kind == "handoff.blocked"]
    made = history_of(tx, told_in)[:1] if told_in else []
    return sum(all(block < event.id for event in made) for block in blocks)


def tells_of_a_later_blocker(tx: Tx, report: Handoff) -> bool:
    """It needs a thread of its own, or an answer to the first blocker would land on it."""
    task = tx.get(Handoff, report.reply_to or 0) if report.outcome == "blocked" else None
    return task is not None and blocker_version(tx, task, report) > 1


def _ask(
    tx: Tx, task: Handoff, kind: TaskQuestionKind, summary: str, version: int, whom: str | None
) -> Approval:
    _withdraw(tx, task, "it is asked anew")
    question = approvals.ask(
        tx,
        kind,
        task.sender if task.receiver == POOL else task.receiver,
        cards.headline(task),
        excerpt(summary, _LONGEST_SUMMARY),
        handoff_id=task.id,
        version=version,
        asked_of=whom or OPERATOR,
    )
    if question.asked_of == OPERATOR and tx.config.channels:
        showings.note(tx, OPERATOR, Shown(kind, task.id, version, "glance"))
    return question


def _withdraw(tx: Tx, task: Handoff, why: str) -> None:
    if question := approvals.open_about(tx, task.id):
        approvals.close(tx, question, "expired", why)


def _review_letter(tx: Tx, task: Handoff) -> Letter:
    work, card = task.work or {}, cards.of(task)
    findings = "\n".join(findings_of(tx, task))
    blocks = [Block("quote", findings, "What cron-swarm found")] if findings else []
    blocks.append(Block("quote", excerpt(task.text, 2000), f"{task.sender} asked"))
    terms: dict[str, str | list[str] | None] = {
        "Scope": card.get("scope"),
        "Exclude": card.get("exclude"),
        "Criteria": card.get("criteria"),
        "Evidence": card.get("evidence"),
    }
    for name, value in terms.items():
        if value:
            text = value if isinstance(value, str) else "\n".join(value)
            blocks.append(Block("quote", excerpt(text, 2000), name))
    blocks.append(Block("quote", excerpt(task.result or "", 4000), f"{task.receiver} says"))
    ways = [
        each.get("url")
        or shlex.join(["cron-swarm", "handoff", "fetch", str(task.id), each["name"]])
        for each in cards.of(task).get("artifacts") or ()
    ]
    if task.branch:
        ways.append(f"cron-swarm handoff diff {task.id}")
    if ways:
        blocks.append(Block("code", "\n".join(ways), "The work"))
    if "diff" in work:
        blocks.append(Block("diff", work["diff"], f"What would land on {work['base']}"))
    how = f"Reply {YES} to accept it. Other words return it to {task.receiver}."
    return Letter(tuple(blocks), (Choice("Accept", YES),), how)
