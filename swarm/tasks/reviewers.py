"""Who must accept a task's result, who has, and how each is asked.

A node gets the review as a task of its own, and the operator finds it in the inbox.
"""

from collections.abc import Iterator
from typing import cast

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.core import handoffs
from swarm.core.events import record_on
from swarm.core.handoffs import ENDED, TASK
from swarm.store.orm import Column
from swarm.store.shapes.work import Review
from swarm.store.tables.approvals import Approval
from swarm.store.tables.handoffs import Handoff, State
from swarm.store.transaction import Tx
from swarm.tasks import (
    cards,
    changes,
    claims,
    questions,
    reports,
    versions,
)
from swarm.tasks.parts import outside_parts
from swarm.tasks.states import Step
from swarm.tasks.strangers import could_spend_without_end


def state_of(task: Handoff) -> Review:
    return task.review or {}


def note(tx: Tx, task: Handoff, **fields: Column[Review]) -> None:
    tx.update(task, review=cast(Review, {**state_of(task), **fields}))


def standing(tx: Tx, task: Handoff) -> list[str]:
    """Those who must, whatever the sender said. Reviews and proposals are judged otherwise."""
    node, work, card = tx.config.nodes.get(task.receiver), task.work or {}, cards.of(task)
    if node is None or task.review_of:
        return []
    if changes.is_operators_revert(task):
        return [OPERATOR] if "failure" in work else []
    for_gates = [OPERATOR] if "gate_files" in work else []
    if "proposal" in card:
        return for_gates
    if "change" in work and _had_a_deploy_rejected(tx, task):
        return [*node.reviewers, OPERATOR]
    return [*node.reviewers, *for_gates]


def choose(tx: Tx, task: Handoff, *, is_wanted: bool) -> list[str]:
    """Chooses for a new result. `is_wanted` means that its author asks for the sender's review."""
    must = standing(tx, task)
    named = filter(None, (task.reviewer, reports.answers_to(tx, task)))
    asked = [next((name for name in named if _can_serve(tx, task, name)), OPERATOR)]
    if must:
        is_asked_for = task.reviewer or is_wanted
        asked = state_of(task).get("reviewers") or (asked if is_asked_for else [])
    return _in_turn(tx, task, [*must, *asked])


def still_to_accept(tx: Tx, task: Handoff) -> list[str]:
    """The operator's word stands for everyone's."""
    state = state_of(task)
    accepted = state.get("accepted_by", [])
    if OPERATOR in accepted:
        return []
    everyone = _in_turn(tx, task, [*standing(tx, task), *state.get("reviewers", [])])
    return [name for name in everyone if name not in accepted]


def void_acceptances(tx: Tx, task: Handoff) -> None:
    if task.reviewer:
        note(tx, task, reviewers=state_of(task).get("reviewers") or [task.reviewer], accepted_by=[])


def _in_turn(tx: Tx, task: Handoff, names: list[str]) -> list[str]:
    """One who cannot serve gives way to the operator, who comes last."""
    serving = (name if _can_serve(tx, task, name) else OPERATOR for name in names)
    return sorted(dict.fromkeys(serving), key=lambda name: name == OPERATOR)


def _can_serve(tx: Tx, task: Handoff, name: str) -> bool:
    return name == OPERATOR or (
        name in tx.config.nodes
        and name not in cards.authors(tx, task)
        and not cards.is_hidden_from(tx, name, task.sender, task.receiver)
        and not could_spend_without_end(tx, task, name)
    )


def _had_a_deploy_rejected(tx: Tx, task: Handoff) -> bool:
    """A request made with --detach is no part, but was made while the task was held."""
    if any(part.status == "rejected" for part in outside_parts(tx, task)):
        return True
    # One that the operator has reopened is superseded, and still says how it was answered.
    reopened = (Approval.status == "superseded") & Approval.via.is_null(False)
    rejected = (Approval.kind == "deploy") & ((Approval.status == "rejected") | reopened)
    return any(
        tx.value(
            Approval.select(Approval.id).where(
                rejected
                & (Approval.node == claim.holder)
                & Approval.created_at.between(claim.started_at, claim.ended_at or tx.now)
            )
        )
        for claim in claims.claims_on(tx, task.id)
    )


def subject_of(tx: Tx, task: Handoff) -> Handoff | None:
    """The task that waits for this review."""
    subject_id = task.review_of
    subject = tx.get(Handoff, subject_id) if subject_id else None
    return subject if subject and subject.review_task == task.id else None


def begin(tx: Tx, task: Handoff, *, is_wanted: bool = False) -> None:
    """Line up the reviewers of a new result."""
    in_turn = choose(tx, task, is_wanted=is_wanted)
    note(tx, task, reviewers=in_turn, accepted_by=[])
    tx.update(task, result_version=task.result_version + 1)
    tx.update(task, reviewer=in_turn[0])
    versions.add_version(tx, task)


def pass_to(tx: Tx, task: Handoff, reviewer: str) -> Iterator[Step]:
    tx.update(task, reviewer=reviewer, updated_at=tx.now)
    yield from ask(tx, task)


def ask(tx: Tx, task: Handoff) -> Iterator[Step]:
    questions.ask_review(tx, task)
    if task.reviewer is None or task.reviewer == OPERATOR:
        return
    review = handoffs.create(
        tx,
        TASK,
        SYSTEM,
        task.reviewer,
        f"Review {cards.label(tx, task)}, and accept or return it.",
        priority=task.priority,
        state="new",
        due=task.due,
        review_of=task.id,
        **handoffs.about(task),
    )
    tx.update(task, review_task=review.id)
    yield Step(review, "queued")


def follow(tx: Tx, task: Handoff, was: State) -> Iterator[Step]:
    """A review ends with its subject's wait, and a subject never waits for an ended review."""
    if was == "review":
        yield from end_review(tx, task, f"Task {task.id} is {task.status}, and needs no review.")
    elif task.state in ENDED and (subject := subject_of(tx, task)):
        tx.update(subject, review_task=None)
        text = f"Its review by {task.receiver} is {task.status}, so the operator decides."
        record_on(tx, subject, "handoff.escalated", text=text)
        yield from pass_to(tx, subject, OPERATOR)


def end_review(tx: Tx, task: Handoff, why: str) -> Iterator[Step]:
    """End the reviewer's own task: as done if this is its verdict, and else as cancelled."""
    review_id = task.review_task
    if review_id is None:
        return
    tx.update(task, review_task=None)
    review = tx.need(Handoff, review_id)
    claim = claims.live_claim(tx, review.id)
    is_its_own = claim is None or claim.run_id == tx.actor.run_id
    is_verdict = task.state == "review" and tx.actor.name == review.receiver
    if is_verdict and is_its_own and review.status != "blocked":
        tx.update(review, branch=None)  # a reviewer's own worktree has nothing to merge
        yield Step(review, "verdict_given", why)
    else:
        yield Step(review, "withdrawn", why)
