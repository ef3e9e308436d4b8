"""What follows when a task's parts have ended.

It opens again, unless its last part was sent with `--relay`: that part's result then finishes it,
with no model run.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from swarm.store.shapes.card import Delivery, FileEntry
from swarm.store.tables.handoffs import Claim, Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards, checklist, claims, dependencies, files, notes, results
from swarm.tasks.parts import Part, all_parts, close_done_reports, has_unfinished_parts
from swarm.tasks.states import Step

PARTS_ENDED = "every part has ended"
RELAYED = "its last part's result finishes it"
_SUCCEEDED = ("done", "succeeded")


class Relay(NamedTuple):
    parts: list[Part]
    result: str
    delivery: Delivery


def resume(tx: Tx, task: Handoff) -> Iterator[Step]:
    if task.state != "parts" or has_unfinished_parts(tx, task):
        return
    if (relay := relay_of(tx, task)) is None:
        yield Step(task, "parts_ended", PARTS_ENDED)
        return
    if fault := results.shortfall(tx, task, relay.delivery):
        yield Step(task, "parts_ended", f"{PARTS_ENDED}, but {fault.message}")
        return
    close_done_reports(tx, task)
    if len(tasks := [part for part in relay.parts if isinstance(part, Handoff)]) == len(
        relay.parts
    ):
        notes.take_as_read_by(tx, task, tasks)
    if (node := tx.config.nodes.get(task.receiver)) and node.is_gated:
        # Its checks and its worktree need a run, though not its agent.
        yield Step(task, "result_to_check", "its last part's result is to be checked")
        return
    yield Step(task, "result_relayed", RELAYED)
    claim = claims.begin(tx, task, run=None, lease=None)
    hand_in(tx, claim, relay)
    yield from checklist.next_steps(tx, task, checklist.Offer(claim, relay.result))


def relay_of(tx: Tx, task: Handoff) -> Relay | None:
    if not (parts := _to_relay(tx, task)):
        return None
    result = results.fitted("\n\n".join(part.result or "" for part in parts))
    return Relay(parts, result, _delivery(tx, task, parts))


def kept_result(tx: Tx, task: Handoff) -> Relay | None:
    """What its last holder had handed in, if the task has since waited on its base."""
    claim = claims.claims_on(tx, task.id)[-1]
    if claim.outcome != "waiting":
        return None
    return Relay([], claim.answer or "", _delivery(tx, task, []))


def hand_in(tx: Tx, claim: Claim, relay: Relay) -> None:
    """Put the parts' artifacts on the claim, as a holder's `done` would."""
    task = tx.need(Handoff, claim.handoff_id)
    artifacts = files.keep(tx, task, relay.delivery["artifacts"] or []) or None
    tx.update(claim, delivery={**relay.delivery, "artifacts": artifacts})


def _to_relay(tx: Tx, task: Handoff) -> list[Part]:
    """Nothing, unless all went well that its last holder has not seen the end of."""
    claim = next(reversed(claims.claims_on(tx, task.id)), None)
    if claim is None or claim.outcome != "delegated" or dependencies.unmet(tx, task):
        return []
    unseen = [
        part
        for part in all_parts(tx, task)
        if part.status != "superseded"
        and ((part.ended_at or inf) > claim.started_at or part.sent_in == (claim.run_id or 0))
    ]
    relayed = [part for part in unseen if part.relays]
    is_relayed = (
        relayed
        and max(each.ended_at or 0 for each in relayed) == max(e.ended_at or 0 for e in unseen)
        and all(part.status in _SUCCEEDED for part in unseen)
        and not any(_would_leak(tx, task, part) for part in relayed)
    )
    return relayed if is_relayed else []


def _would_leak(tx: Tx, task: Handoff, part: Part) -> bool:
    """Others can read the task, and nobody would have chosen what of a private result they see."""
    is_private = isinstance(part, Handoff) and cards.is_private(tx, part)
    return is_private and task.receiver not in tx.config.private_nodes


def _delivery(tx: Tx, task: Handoff, parts: list[Part]) -> Delivery:
    """What the parts handed in, and over that what the holder itself did."""
    handed = [cards.of(part) for part in parts if isinstance(part, Handoff)]
    only = handed[0] if len(handed) == 1 else {}
    own = claims.claims_on(tx, task.id)[-1].delivery or {}
    artifacts = [each for card in handed for each in card.get("artifacts", ())]
    return {
        **own,
        "artifacts": [*map(_untied, (*artifacts, *(own.get("artifacts") or ())))],
        "confidence": only.get("confidence")
        if own.get("confidence") is None
        else own["confidence"],
        "data": only.get("data") if own.get("data") is None else own["data"],
    }


def _untied(entry: FileEntry) -> FileEntry:
    entry = entry.copy()
    entry.pop("id", None)
    return entry
