"""The kinds of question: how each is answered, what follows, and when it no longer stands."""

from collections.abc import Callable
from typing import NamedTuple, assert_never

from swarm.base.letters import NO, YES, Said
from swarm.deploys import deploys, renewals
from swarm.deploys import replies as deploy_replies
from swarm.lessons import proposals as lessons
from swarm.network import requests as hosts
from swarm.questions import mailed_tasks, task_answers
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval, ApprovalKind, Decision
from swarm.store.transaction import Tx
from swarm.tasks import outside_replies

_YES_OR_NO = ("approval approve {}", "approval reject {}")
_HOW_TO_REPLY = f"To approve it, reply {YES} alone on the first line. To reject it, reply {NO}."


def _nothing(*_: object) -> None:
    return None


def _plainly(swarm: Swarm, tx: Tx, question: Approval, said: Said) -> str:
    return f"Request {question.id} ({question.title}) is {question.status}."


def _too_late(tx: Tx, question: Approval, said: Said) -> str:
    return f"Nothing was done: request {question.id} is already {question.status}."


class Kind(NamedTuple):
    # What follows once it is closed, in the same transaction. Its status says how it was closed.
    follow: Callable[[Tx, Approval], None]
    # What the reply that has decided it is told, or None if news is sure to follow.
    outcome: Callable[[Swarm, Tx, Approval, Said], str | None] = _plainly
    # Why its subject is gone. Every tick asks, so it reads only the store and the config.
    why_gone: Callable[[Tx, Approval], str | None] = _nothing
    # Why it can never be carried out. It is asked before an answer, and may read files.
    why_void: Callable[[Tx, Approval], str | None] = _nothing
    # If a yes would now do something that was not shown, it asks anew and returns that question.
    renew: Callable[[Swarm, Tx, Approval], Approval | None] = _nothing
    # How things stand now, in a word, where that may have changed since it was decided.
    standing: Callable[[Tx, Approval], str | None] = _nothing
    # What a reply does once it is closed, and what it is told.
    late_reply: Callable[[Tx, Approval, Said], str | None] = _too_late
    # What a reply other than a yes decides. Without it a no rejects, and other words are passed on.
    words_mean: Decision | None = None
    how_to_reply: str = _HOW_TO_REPLY
    commands: tuple[str, ...] = _YES_OR_NO
    # A node has asked it. The node gets the operator's words, and the operator hears of a lapse.
    is_from_node: bool = True


_DEPLOY = Kind(
    follow=deploys.follow_decision,
    outcome=deploy_replies.outcome,
    why_gone=renewals.why_gone,
    why_void=renewals.why_void_here,
    renew=renewals.renew,
    standing=deploys.standing,
    late_reply=deploy_replies.late_reply,
)
_HOST = Kind(
    follow=hosts.follow_decision,
    outcome=hosts.outcome,
    why_gone=hosts.why_gone,
    standing=hosts.standing,
    late_reply=hosts.late_reply,
)
_REPLY = Kind(
    follow=outside_replies.follow_decision,
    outcome=outside_replies.outcome,
    why_gone=outside_replies.why_gone,
    standing=outside_replies.standing,
)
_PROPOSAL = Kind(
    follow=task_answers.follow_proposal, commands=(*_YES_OR_NO, "approval tweak {} --text T")
)
_LESSON = Kind(follow=lessons.follow_decision, why_gone=lessons.why_gone, standing=lessons.standing)
_MAILED_TASK = Kind(
    follow=mailed_tasks.follow_decision,
    outcome=mailed_tasks.outcome,
    late_reply=mailed_tasks.late_reply,
    how_to_reply=f"Reply {YES} to start the task, or {NO} to drop it.",
    is_from_node=False,
)
_REVIEW = Kind(
    follow=task_answers.follow_review,
    outcome=task_answers.outcome,
    late_reply=task_answers.late_reply,
    words_mean="rejected",
    how_to_reply=f"Reply {YES} to accept it.",
    commands=("handoff accept {}", "handoff return {} --text T"),
)
_BLOCKER = Kind(
    follow=task_answers.follow_blocker,
    outcome=task_answers.outcome,
    late_reply=task_answers.late_reply,
    words_mean="approved",
    how_to_reply="Reply with your answer to unblock it.",
    commands=("handoff unblock {} --text T", "handoff cancel {}"),
)


def kind_named(kind: ApprovalKind) -> Kind:
    match kind:
        case "deploy":
            return _DEPLOY
        case "network":
            return _HOST
        case "reply":
            return _REPLY
        case "proposal":
            return _PROPOSAL
        case "lesson":
            return _LESSON
        case "order":
            return _MAILED_TASK
        case "review":
            return _REVIEW
        case "blocker":
            return _BLOCKER
        case _:
            assert_never(kind)
