"""Carries out the table in `states.py`. Nothing else moves a task, and lint sees to that.

An event and all that follows from it share one transaction, whoever reports it.
"""

from collections.abc import Iterable, Iterator
from typing import cast

from swarm.base.errors import Refused
from swarm.core import handoffs, problems
from swarm.core.events import record_on
from swarm.core.handoffs import ENDED
from swarm.core.wakes import request_wake, wake_for_priority
from swarm.store.orm import Column
from swarm.store.tables.handoffs import (
    IN_LINE,
    PLACED,
    POOL,
    TAKEABLE,
    UNPLACED,
    Handoff,
    State,
)
from swarm.store.transaction import Tx
from swarm.tasks import (
    batches,
    changes,
    claims,
    comments,
    conversations,
    dependencies,
    parts,
    pool,
    questions,
    queue,
    red_bases,
    relays,
    reports,
    results,
    reviewers,
    timers,
)
from swarm.tasks.states import (
    BLOCKED,
    HELD,
    LANDING,
    MOST_REOPENINGS,
    MOST_ROUNDS,
    QUEUES,
    TABLE,
    Event,
    Rule,
    Step,
)


def apply(
    tx: Tx,
    task: Handoff,
    event: Event,
    why: str | None = None,
    *,
    answer: str | None = None,
    **columns: Column[Handoff],
) -> None:
    """Report what has happened to a task.

    `why` is kept in its history, and is its result if it ends. A claim that ends keeps `answer`,
    or else `why`. The `columns` change with the state.
    """
    was, status, former = task.state, task.status, task.receiver
    rule = _rule_for(task, event)
    if rule.needs_node:
        check_node_is_here(tx, task, columns.get("receiver", former))
    if rule.claim and was in HELD:
        claims.close(tx, task, rule.claim, (why if answer is None else answer) or None)
    if limit := _limit_reached(tx, task, rule, why):
        rule, why = _rule_for(task, limit.event), limit.why
    else:
        tx.update(task, **columns)
        _pay(tx, task, rule)
    if rule.to in QUEUES:
        _prepare_for_queue(tx, task)
        if broken := dependencies.note_broken(tx, task):
            rule, why = _rule_for(task, "prerequisite_broken"), broken
    state = _place(tx, task, rule, former) if rule.to in QUEUES else cast(State, rule.to)
    _write(tx, task, state, why, columns.get("owner"))
    record_on(tx, task, f"handoff.{task.status}", was=status, waiting_on=task.waiting_on, text=why)
    problems.follow_task(tx, task.id)
    red_bases.follow(tx, task, rule.event)
    _call_whoever_is_next(tx, task)
    apply_all(tx, _consequences(tx, task, rule, was, former, why or ""))


def apply_all(tx: Tx, steps: Iterable[Step]) -> None:
    """Each step is carried out in full before the next is asked for."""
    for step in steps:
        apply(tx, step.task, step.event, step.why, answer=step.answer)


def check_node_is_here(tx: Tx, handoff: Handoff, node: str) -> None:
    config = tx.config
    if node != POOL and node not in config.nodes and node not in config.renames:
        raise Refused(
            f"{node} has left the tree, so nobody would take {handoff.kind} {handoff.id}",
            f"send it anew to another node, or bring {node} back in swarm.yaml, by that name or "
            "under `renamed_from`",
        )


def _rule_for(task: Handoff, event: Event) -> Rule:
    if rule := TABLE.get((task.state, event)):
        return rule
    on = f" on {task.waiting_on}" if task.waiting_on else ""
    raise Refused(
        f"task {task.id} is {task.status}{on}, so `{event}` cannot happen to it",
        f"see its history with: cron-swarm handoff show {task.id}",
    )


def _limit_reached(tx: Tx, task: Handoff, rule: Rule, why: str | None) -> Step | None:
    node = tx.config.nodes.get(task.receiver)
    if rule.attempt == "spent" and node and task.attempts >= node.max_attempts:
        return Step(task, "out_of_attempts", f"Attempt {task.attempts} was the last: {why}")
    if rule.reopens and task.reopenings >= MOST_REOPENINGS and task.state not in ENDED:
        text = f"It was reopened {MOST_REOPENINGS} times, which is the most. The last time: {why}"
        return Step(task, "out_of_reopenings", text)
    return None


def _pay(tx: Tx, task: Handoff, rule: Rule) -> None:
    attempts = task.attempts
    if rule.attempt == "starts":
        attempts += 1
    elif rule.attempt == "given back":
        attempts = max(attempts - 1, 0)
    elif rule.attempt == "all given back":
        attempts = 0
    is_go_ahead = rule.event in ("unblocked", "retried") and tx.actor.is_operator
    if is_go_ahead and task.rounds > MOST_ROUNDS:
        tx.update(task, rounds=1)  # the one that has waited for their answer
    reopenings = task.reopenings
    if rule.event == "retried" and tx.actor.is_operator:  # only they can lift the limit
        reopenings = 0
    tx.update(task, attempts=attempts, reopenings=reopenings + rule.reopens)


def _prepare_for_queue(tx: Tx, task: Handoff) -> None:
    if task.state in ("review", "approval", "base", *LANDING, *ENDED):
        results.forget(tx, task)
    if task.state in HELD and pool.takes_back(tx, task):
        tx.update(task, receiver=POOL)


def _place(tx: Tx, task: Handoff, rule: Rule, former: str) -> State:
    """Says where a task goes that is sent to the queue.

    If that is full, it waits ahead of new ones.
    """
    if dependencies.unmet(tx, task):
        return "prerequisites"
    if timers.is_early(tx, task):
        return "time"
    if task.status in ("backlog", "waiting") and parts.has_unfinished_parts(tx, task):
        return "parts"
    with_a_place, without = QUEUES[rule.to]
    had_a_place = task.state in PLACED
    if had_a_place and task.receiver == former:
        return with_a_place
    return with_a_place if queue.has_room(tx, task.receiver, besides=had_a_place) else without


def _write(tx: Tx, task: Handoff, state: State, why: str | None, owner: str | None) -> None:
    is_in_line = state in IN_LINE
    handoffs.write_state(
        tx,
        task,
        state,
        owner=(owner or reports.answers_to(tx, task)) if state in BLOCKED else None,
        result=why if state in ENDED else task.result,
        is_new=task.is_new and not (is_in_line or state in HELD),
        ages_at=(task.ages_at or handoffs.first_ageing(tx, task.rank)) if is_in_line else None,
    )


def _call_whoever_is_next(tx: Tx, task: Handoff) -> None:
    if task.state in TAKEABLE and task.receiver == POOL:
        pool.wake_takers(tx, task)
    elif task.state in TAKEABLE:
        request_wake(tx, task.receiver)
    elif task.state in UNPLACED:
        wake_for_priority(tx, task.receiver)
    elif task.state == "time":
        timers.set_timer(tx, task)
    elif task.state == "merge":
        changes.request_landing(tx, task)
    elif task.state == "cancelled":
        changes.abandon(tx, task)


def _consequences(
    tx: Tx, task: Handoff, rule: Rule, was: State, former: str, why: str
) -> Iterator[Step]:
    """Tell those whom the rule names, and yield the events that follow, for this task or others."""
    state = task.state
    questions.follow(tx, task, was, why)
    if was in BLOCKED:
        reports.close_blocker_reports(tx, task)
    yield from reviewers.follow(tx, task, was)
    batches.follow(tx, task)
    conversations.follow(tx, task)
    if "watchers" in rule.tells:
        comments.tell_of_state(tx, task)
    if (state in ENDED) != (was in ENDED):
        for dependent in dependencies.dependents(tx, task):
            yield from dependencies.reconsider(tx, dependent)
    if "reviewer" in rule.tells:
        yield from reviewers.ask(tx, task)
    if "owner" in rule.tells:
        why = reports.tell_owner(tx, task, why)
    if "sender" in rule.tells:
        reports.tell_sender(tx, task, rule.event, why)
    if state == "parts" and rule.event != "split":  # which comes before the part is made
        yield from relays.resume(tx, task)
    if state in ENDED and task.whole and (whole := tx.get(Handoff, task.whole)):
        yield from relays.resume(tx, whole)
    if rule.event not in ("displaced", "place_freed"):  # these are the giving of places itself
        yield from queue.admissions(tx, former)
    if state == "cancelled":
        yield from parts.withdraw_all(tx, task)
