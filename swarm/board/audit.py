"""Whether the board is working: seven questions about a period, each answered with ids."""

import json
import statistics
from collections import defaultdict
from typing import Any

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.base.durations import iso
from swarm.base.text import listing, one_line
from swarm.board.records import Audit, Finding, Findings, ReviewWait, ReviewWaits
from swarm.core.handoffs import NOTICE, REPORT, TASK
from swarm.core.privacy import only_visible
from swarm.store.orm import fn
from swarm.store.tables.events import Event
from swarm.store.tables.handoffs import POOL, UNFINISHED, Claim, ClaimOutcome, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import claims, dependencies, pool
from swarm.tasks.parts import has_unfinished_parts

# A claim after one of these is the same work's next step.
_GOES_ON: tuple[ClaimOutcome, ...] = ("delegated", "waiting", "submitted")


def audit(tx: Tx, since: float, until: float, limit: int) -> Audit:
    """Each answer has its full `count`, and the first `limit` of its `ids` and `items`."""
    period, unfinished = (since, until), _tasks(tx, UNFINISHED)
    wrong = [_about(task, why) for task in unfinished if (why := _wrong_state(tx, task))]
    ownerless = [
        _about(task, f"{task.owner} has left the tree")
        for task in unfinished
        if task.state in ("blocked", "stranded") and task.owner not in (OPERATOR, *tx.config.nodes)
    ]
    return {
        "since": iso(since),
        "until": iso(until),
        "claimed_more_than_once": _answer(_claimed_again(tx, period), limit),
        "wrong_state": _answer(wrong, limit),
        "results_without_evidence": _answer(_bare_results(tx, period), limit),
        "attention_without_decision": _answer(_calls_for_nothing(tx, period), limit),
        "review_waits": _answer_on_waits(_review_waits(tx, period), limit),
        "blockers_without_owner": _answer(ownerless, limit),
        "workspace_collisions": _answer(_collisions(tx, period), limit),
    }


def _answer(found: list[Finding], limit: int) -> Findings:
    return {"count": len(found), "ids": _ids(found[:limit]), "items": found[:limit]}


def _answer_on_waits(waits: list[ReviewWait], limit: int) -> ReviewWaits:
    seconds = [each["seconds"] for each in waits]
    return {
        "count": len(waits),
        "ids": _ids(waits[:limit]),
        "items": waits[:limit],
        "median_seconds": statistics.median(seconds) if seconds else None,
        "longest_seconds": max(seconds, default=None),
    }


def _ids(items: list[Finding] | list[ReviewWait]) -> list[int]:
    return [each["id"] for each in items if each["id"]]


def _claimed_again(tx: Tx, period: tuple[float, float]) -> list[Finding]:
    counted = Claim.outcome.is_null() | Claim.outcome.not_in(_GOES_ON)
    again = (
        Claim.select(Claim.handoff_id)
        .where(counted)
        .group_by(Claim.handoff_id)
        .having((fn.COUNT(Claim.id) > 1) & fn.MAX(Claim.started_at).between(*period))
    )
    return [
        _about(task, listing(f"{c.holder} {c.outcome or 'holds it'}" for c in held))
        | {"claims": len(held)}
        for task in _tasks(tx, Handoff.id.in_(again))
        if (held := claims.claims_on(tx, task.id))
    ]


def _wrong_state(tx: Tx, task: Handoff) -> str | None:
    if task.status == "in-progress":
        claim = claims.live_claim(tx, task.id)
        if claim is None:
            return "in progress, and nobody holds it"
        run = tx.get(Run, claim.run_id) if claim.run_id else None
        if claim.run_id and (run is None or run.ended_at is not None):
            return f"still held by run {claim.run_id}, which has ended"
        if claim.lease_until is not None and claim.lease_until < tx.now:
            return f"still held by {claim.holder}, whose lease has run out"
    if task.waiting_on == "parts" and not has_unfinished_parts(tx, task):
        return "waits for parts that have all ended"
    if task.waiting_on == "prerequisites" and not dependencies.unmet(tx, task):
        return "waits for prerequisites that are all done"
    if task.receiver == POOL:
        needs = (task.needs or "").split("\n")
        return None if pool.takers(tx, task.sender, needs, task.reviewer) else "no node can take it"
    return None if task.receiver in tx.config.nodes else f"{task.receiver} has left the tree"


def _bare_results(tx: Tx, period: tuple[float, float]) -> list[Finding]:
    """Checks are taken from today's config."""
    checked = {name for name, node in tx.config.nodes.items() if node.checks}
    asked_for = (Handoff.sender != SYSTEM) & (Handoff.sender != Handoff.receiver)
    done = (Handoff.kind == TASK) & (Handoff.state == "done") & Handoff.ended_at.between(*period)
    query = Handoff.select(Handoff.id, Handoff.receiver, Handoff.card).where(done & asked_for)
    return [
        {"id": task_id, "node": node, "detail": "no artifact, and no checks"}
        for task_id, node, card in tx.tuples(_visible(tx, query))
        if node not in checked and "artifacts" not in json.loads(card or "{}")
    ]


def _calls_for_nothing(tx: Tx, period: tuple[float, float]) -> list[Finding]:
    """What came to the operator unasked, and asked nothing: no outcome, blocker or watched task."""
    unasked = Handoff.outcome.is_null() & Handoff.card.is_null()
    to_operator = (Handoff.receiver == OPERATOR) & Handoff.kind.in_((REPORT, NOTICE))
    query = Handoff.select().where(to_operator & unasked & Handoff.created_at.between(*period))
    return [
        _about(each, one_line(each.text)) | {"node": each.sender}
        for each in tx.all(_visible(tx, query))
    ]


def _review_waits(tx: Tx, period: tuple[float, float]) -> list[ReviewWait]:
    """Longest first. A task counts if it was in review at any time of the period."""
    lately = Handoff.reviewer.is_null(False) & (UNFINISHED | (Handoff.ended_at >= period[0]))
    roots = Handoff.select(fn.COALESCE(Handoff.root, Handoff.id)).where(lately)
    moves = Event.select().where(Event.root.in_(roots)).order_by(Event.id)
    began: dict[int | None, float] = {}
    spans: list[tuple[int | None, float, float]] = []
    for event in tx.all(only_visible(tx, moves, Event.node, Event.other)):
        if event.kind == "handoff.review":
            began[event.handoff_id] = event.at
        elif event.data.get("was") == "review" and event.handoff_id in began:
            spans.append((event.handoff_id, began.pop(event.handoff_id), event.at))
    waited: dict[int | None, float] = defaultdict(float)
    for task_id, start, end in (*spans, *((each, at, tx.now) for each, at in began.items())):
        if start <= period[1] and end >= period[0]:
            waited[task_id] += end - start
    return [
        {"id": task_id, "seconds": round(seconds), "is_waiting": task_id in began}
        for task_id, seconds in sorted(waited.items(), key=lambda pair: -pair[1])
    ]


def _collisions(tx: Tx, period: tuple[float, float]) -> list[Finding]:
    query = Event.select().where(
        Event.kind.in_(("handoff.conflict", "run.strayed")) & Event.at.between(*period)
    )
    found: list[Finding] = []
    for event in tx.all(only_visible(tx, query, Event.node, Event.other).order_by(Event.id)):
        run = tx.get(Run, event.run_id) if event.run_id else None
        paths = event.data.get("paths")
        detail = f"changed outside every domain: {listing(paths, 5)}" if paths else "merge conflict"
        task_id = event.handoff_id or (run.task_id if run else None)
        found.append({"id": task_id, "node": event.node, "run": event.run_id, "detail": detail})
    return found


def _tasks(tx: Tx, condition: Any) -> list[Handoff]:
    return tx.all(_visible(tx, Handoff.select().where(condition & (Handoff.kind == TASK))))


def _visible(tx: Tx, query: Any) -> Any:
    return only_visible(tx, query, Handoff.receiver, Handoff.sender).order_by(Handoff.id + 0)


def _about(handoff: Handoff, detail: str) -> Finding:
    node = None if handoff.receiver == POOL else handoff.receiver
    return {"id": handoff.id, "node": node, "detail": detail}
