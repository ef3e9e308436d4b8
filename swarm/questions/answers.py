"""Answering a question, and what happens to one that has gone stale.

A question never changes. It goes stale in one of three ways: its time runs out or its subject
goes, and it is `expired`; or a yes would do something that it did not show, and it is
`superseded` by one that shows it. Nothing is done on a stale question.
"""

from collections import defaultdict
from collections.abc import Container

from swarm.base.errors import Refused
from swarm.base.letters import note
from swarm.core import approvals, problems, showings, threads
from swarm.core.machines import differing_configs
from swarm.core.problems import Subject
from swarm.questions import task_answers
from swarm.questions.kinds import kind_named
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval, Decision, TaskQuestionKind
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx

_TOO_LATE = "nobody decided it in time"


def answer(
    tx: Tx, question: Approval, status: Decision, words: str | None, via: str | None
) -> None:
    """Closes it, with all that follows. Call `close_if_stale` first for a request."""
    approvals.close(tx, question, status, words, via)
    if question.kind in ("review", "blocker") and question.handoff_id:
        showings.forget(tx, tx.actor.name, question.kind, question.handoff_id)
    kind_named(question.kind).follow(tx, question)


def answer_about(
    tx: Tx,
    task: Handoff,
    kind: TaskQuestionKind,
    status: Decision,
    words: str | None,
    version: int | None,
) -> Handoff:
    """Serves a command that names only the task. Without a `version`, it is the one last shown."""
    question = task_answers.question_meant(tx, task, kind, status, version)
    answer(tx, question, status, words, tx.actor.via)
    return approvals.task_of(tx, question)


def close_if_stale(
    swarm: Swarm, tx: Tx, question: Approval, via: str, *, is_a_yes: bool
) -> Approval | None:
    """Returns the question that is asked in its place, if there is one."""
    if question.status != "pending":
        return None
    kind = kind_named(question.kind)
    why = _why_over(swarm, tx, question)
    if why := why or (None if swarm.config_fault else kind.why_void(tx, question)):
        answer(tx, question, "expired", why, via)
        return None
    return kind.renew(swarm, tx, question) if is_a_yes else None


def refusal_if_stale(
    swarm: Swarm, tx: Tx, question: Approval, status: Decision, via: str
) -> Refused | None:
    """It is returned, not raised, so that the closing of the question can be committed."""
    if anew := close_if_stale(swarm, tx, question, via, is_a_yes=status == "approved"):
        return Refused(
            f"request {question.id} is not approved: {question.reason}",
            f"look at that one: cron-swarm approval show {anew.id}",
        )
    return None if question.status == "pending" else approvals.already_closed(tx, question)


def tend_questions(swarm: Swarm) -> None:
    """Closes the requests whose time has run out or whose subject is gone. Mostly it only reads."""
    with swarm.store.read() as tx:
        if not any(_why_over(swarm, tx, each) for each in approvals.open_requests(tx)):
            return
    with swarm.store.write() as tx:
        lapsed = []
        for question in approvals.open_requests(tx):
            if question.status == "pending" and (why := _why_over(swarm, tx, question)):
                answer(tx, question, "expired", why, None)
                if why == _TOO_LATE:  # else the operator has ended its subject
                    lapsed.append(question)
        _tell_of_lapses(tx, lapsed)


def lapse_all(tx: Tx, why: str) -> None:
    """A review or a blocker stays, since its task still waits."""
    for question in approvals.open_requests(tx):
        if question.status == "pending":
            answer(tx, question, "expired", why, None)


def _why_over(swarm: Swarm, tx: Tx, question: Approval) -> str | None:
    if approvals.is_overdue(tx, question):
        return _TOO_LATE
    if not approvals.is_request(question) or swarm.config_fault:
        return None
    if question.node in tx.config.nodes:
        why = kind_named(question.kind).why_gone(tx, question)
    elif question.node not in tx.config.renames:
        why = f"it is void, since {question.node} has left the tree"
    else:
        return None
    # Another machine's swarm.yaml may still have what this one's lacks.
    return None if why and differing_configs(tx) else why


def _tell_of_lapses(tx: Tx, lapsed: list[Approval]) -> None:
    """Tells in the inbox, and in the thread in which they were asked."""
    by_thread: dict[int | None, list[Approval]] = defaultdict(list)
    for question in lapsed:
        if kind_named(question.kind).is_from_node:
            by_thread[question.thread_id if tx.config.channels else None].append(question)
    for thread_id, questions in by_thread.items():
        thread = tx.get(Thread, thread_id) if thread_id else None
        if thread:
            threads.post(tx, thread, note(_lapses(questions, untitled=())))
        # Other nodes can list the operator's notices.
        text = _lapses(questions, untitled=tx.config.private_nodes)
        problems.report(tx, "lapsed", Subject(), text, is_mailed=thread is None)


def _lapses(questions: list[Approval], untitled: Container[str]) -> str:
    lines = []
    for each in questions:
        name = f"Request {each.id}" + ("" if each.node in untitled else f" ({each.title})")
        lines.append(f"Nothing ran. {name} has expired: {each.reason}")
    return "\n".join(lines)
