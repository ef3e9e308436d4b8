"""What stands between a result and `done`: notes, parts, artifacts, checks, reviews, landing.

The list is gone through when a holder finishes, and again after each acceptance or approval. The
first item that is not met says what happens to the task.
"""

from collections.abc import Iterable
from typing import NamedTuple

from swarm.core.events import record_on
from swarm.store.tables.handoffs import Claim, Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards, notes, parts, reports, results, reviewers
from swarm.tasks.changes import YET_TO_LAND
from swarm.tasks.states import Step

Unmet = Iterable[Step] | None


class Offer(NamedTuple):
    """What a holder finishes with."""

    claim: Claim
    text: str | None = None  # the words of its `done`
    answer: str = ""  # its run's final answer
    said_done: bool = True
    failure: str | None = None  # what the runner's checks have against it


def next_steps(tx: Tx, task: Handoff, offer: Offer | None = None) -> Iterable[Step]:
    """There is no `offer` once the task has left its holder, which met the first four items."""
    for item in (_notes, _parts, _artifacts, _checks, _reviews, _landing):
        if (steps := item(tx, task, offer)) is not None:
            return steps
    return [Step(task, "finished", *_result(tx, task, offer))]


def _notes(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    if offer is None or offer.failure or not notes.unread(tx, task):
        return None
    why = "A note came too late for this result, which does not count until the note is acted on."
    words = offer.text or offer.answer
    return [Step(task, "note_unread", f"{why}\nIt was: {words}" if words else why)]


def _parts(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    if offer is None or offer.failure:  # work that has failed its checks is not left to wait
        return None
    if parts.has_delegated(tx, offer.claim, said_done=offer.said_done):
        return [Step(task, "delegated", offer.text or offer.answer or None)]
    return None


def _artifacts(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    if offer and (fault := results.shortfall(tx, task, offer.claim.delivery or {})):
        why = "\n".join(filter(None, (f"Sent back: {fault}", offer.failure)))
        return [Step(task, "artifact_missing", why)]
    return None


def _checks(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    return [Step(task, "checks_failed", offer.failure)] if offer and offer.failure else None


def _reviews(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    if offer is None:
        others = reviewers.still_to_accept(tx, task) if task.state == "review" else []
        return reviewers.pass_to(tx, task, others[0]) if others else None
    is_wanted = (offer.claim.delivery or {}).get("review", False)
    if not (task.reviewer or is_wanted or reviewers.standing(tx, task)):
        return None
    result, answer = _result(tx, task, offer)
    tx.update(task, report=None)  # the sender hears once it has been accepted
    reviewers.begin(tx, task, is_wanted=is_wanted)
    return [Step(task, "review_needed", result, answer)]


def _landing(tx: Tx, task: Handoff, offer: Offer | None) -> Unmet:
    if task.branch is None:
        return None
    _, answer = _result(tx, task, offer)
    return [Step(task, "change_ready", YET_TO_LAND, answer)]


def _result(tx: Tx, task: Handoff, offer: Offer | None) -> tuple[str, str]:
    """Put an offer on the task. Return the result, and as much of it as the holder said itself.

    It is the words of `done`, else the report that the run sent up, else the run's answer.
    """
    if offer is None:
        return task.result or "", ""
    sent_up = None if offer.text else reports.sent_up(tx, offer.claim)
    words = offer.text or (sent_up.text if sent_up else offer.answer)
    tx.update(task, result=words or results.NO_WORDS, report=sent_up.id if sent_up else None)
    delivery = offer.claim.delivery or {}
    artifacts, confidence = delivery.get("artifacts"), delivery.get("confidence")
    cards.write(tx, task, artifacts=artifacts, confidence=confidence, data=delivery.get("data"))
    if (artifacts, confidence, delivery.get("data")) != (None, None, None):
        record_on(tx, task, "handoff.result", artifacts=artifacts, confidence=confidence)
    return words or results.NO_WORDS, words
