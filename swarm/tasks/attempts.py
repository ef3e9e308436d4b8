"""An attempt at a task: how it is taken, and the ways in which its holder lets go of it."""

from swarm.base.durations import HOUR, iso
from swarm.base.errors import NotFound, Refused
from swarm.base.text import listing
from swarm.core import handoffs
from swarm.core.handoffs import TASK
from swarm.store.tables.handoffs import POOL, Claim, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import (
    checklist,
    claims,
    lifecycle,
    notes,
    pool,
    queue,
    relays,
)
from swarm.tasks.checklist import Offer
from swarm.tasks.claims import (
    has_free_hands,
    live_claim,
    own_claims,
)

DEFAULT_LEASE = 6 * HOUR


def say_done(tx: Tx, claim: Claim, text: str | None) -> Handoff:
    """The holder's own word. It waits for the run's end if the runner must first act."""
    node = tx.config.nodes.get(claim.holder)
    task = tx.need(Handoff, claim.handoff_id)
    relays_its_answer = task.relays and not text  # which the run has yet to give
    if claim.run_id and (relays_its_answer or (node and node.is_gated) or is_overtaken(tx, claim)):
        tx.update(claim, declared={"text": text})
    else:
        finish(tx, Offer(claim, text))
    return task


def is_overtaken(tx: Tx, claim: Claim) -> bool:
    """Whether its run's result cannot count now: a note is unread, or the run is being stopped."""
    is_stopped = claim.run_id is not None and tx.need(Run, claim.run_id).stopped_by_hand
    return is_stopped or bool(notes.unread(tx, tx.need(Handoff, claim.handoff_id)))


def finish(tx: Tx, offer: Offer) -> None:
    task = tx.need(Handoff, offer.claim.handoff_id)
    lifecycle.apply_all(tx, checklist.next_steps(tx, task, offer))


def block(tx: Tx, claim: Claim, text: str, owner: str | None = None) -> Handoff:
    """`owner` must decide; by default it is whoever hears of the task's outcome."""
    task = tx.need(Handoff, claim.handoff_id)
    lifecycle.apply(tx, task, "blocked", text, owner=owner)
    return task


def release(tx: Tx, claim: Claim, text: str | None) -> Handoff:
    task = tx.need(Handoff, claim.handoff_id)
    lifecycle.apply(tx, task, "released", text or "released", answer=text or "")
    return task


def fail_attempt(tx: Tx, claim: Claim, why: str, *, excused: bool = False) -> Handoff:
    """An `excused` failure is not the task's, and spends nothing."""
    task = tx.need(Handoff, claim.handoff_id)
    lifecycle.apply(tx, task, "interrupted" if excused else "attempt_failed", why)
    return task


def expire_leases(tx: Tx) -> None:
    for claim in claims.expired_claims(tx):
        fail_attempt(tx, claim, "the lease ran out")


def take(tx: Tx, task: Handoff, holder: str, *, run: Run | None, lease: float | None) -> Claim:
    lifecycle.apply(tx, task, "taken", receiver=holder)
    return claims.begin(tx, task, run=run, lease=lease)


def claim(tx: Tx, task_id: int | None, lease: float | None) -> Claim:
    """The actor takes the named task, or its next one."""
    node = tx.actor.name
    run = tx.need(Run, tx.actor.run_id) if tx.actor.run_id else None
    if run and run.task_id:
        held = own_claims(tx)
        if held and task_id in (None, run.task_id):
            return held[0]
        raise Refused(
            f"a run takes one task, and this one took {run.task_id}",
            "end the run; the next one takes the next task",
        )
    if run and tx.config.node(node).workspace == "worktree":
        raise Refused("each task gets a worktree of its own", "end the run; the next one takes it")
    task = next_task(tx, node) if task_id is None else _claimable(tx, task_id)
    if task is None:
        raise NotFound(f"{node} has no open task to claim", "try again later")
    if run and task.branch:
        raise Refused(
            f"task {task.id} has earlier work, which only a run that starts with it gets",
            "end the run; the next one takes it",
        )
    if not has_free_hands(tx, node):
        held_ids = listing(str(each.handoff_id) for each in claims.held_by(tx, node))
        raise Refused(
            f"{node} already holds task {held_ids}, which is all that its `concurrency` allows",
            "finish or release one first",
        )
    return take(tx, task, node, run=run, lease=None if run else lease or DEFAULT_LEASE)


def _claimable(tx: Tx, task_id: int) -> Handoff:
    task = handoffs.find(tx, task_id)
    if task.kind != TASK:
        raise Refused(
            f"handoff {task.id} is a {task.kind}, and only tasks are claimed",
            f"once it is read, close it with: cron-swarm handoff done {task.id}",
        )
    if held := live_claim(tx, task.id):
        until = f" until {iso(held.lease_until)}" if held.lease_until else ""
        raise Refused(f"task {task.id} is held by {claims.holder_of(held)}{until}", "claim another")
    if task.receiver == POOL:
        _check_fit(tx, task)
    elif task.receiver != tx.actor.name:
        raise Refused(f"task {task.id} is for {task.receiver}", "claim one of your own")
    if task.status != "open":
        on = f" on {task.waiting_on}" if task.waiting_on else ""
        raise Refused(f"task {task.id} is {task.status}{on}", "only an open task can be claimed")
    return task


def next_task(tx: Tx, node: str) -> Handoff | None:
    queue.age(tx, node)
    lifecycle.apply_all(tx, queue.admissions(tx, node))  # the limit may have been raised
    return next(iter(queue.open_tasks(tx, node)), None)


def take_to_check(tx: Tx, task: Handoff, run: Run) -> str | None:
    """Take a relayed task, and return the result to check. None if a part has been retried."""
    if (relay := relays.kept_result(tx, task) or relays.relay_of(tx, task)) is None:
        return None
    relays.hand_in(tx, take(tx, task, task.receiver, run=run, lease=None), relay)
    return relay.result


def _check_fit(tx: Tx, task: Handoff) -> None:
    node = tx.actor.name
    if why := pool.misfit(tx, node, task.sender, task.needs or "", task.reviewer):
        raise Refused(f"{node} cannot take task {task.id}: {why}", "claim another")
    if not queue.has_room(tx, node):
        raise Refused(f"{node} is at its handoff_limit", "finish one of your own tasks first")
