"""What keeps a node from running now: its holds, hours, budgets and its backends' cool-downs."""

from collections.abc import Iterator
from typing import NamedTuple

from swarm.backends.accounts import account_of, model_of
from swarm.base.days import clock_time, next_midnight
from swarm.base.durations import DAY, MINUTE, format_duration
from swarm.base.hours import next_opening
from swarm.base.instants import is_future
from swarm.base.text import count_of
from swarm.config.model import Backend, Node
from swarm.core import runs
from swarm.core.wakes import earliest_wake
from swarm.holds import cooldowns, holds
from swarm.holds.budgets import IDLE_SHARE, Budgets, Cap
from swarm.store.tables.handoffs import TAKEABLE, UNFINISHED, Handoff
from swarm.store.tables.holds import Hold
from swarm.store.transaction import Tx

# Two starts by cron are never exactly their interval apart.
_JITTER = MINUTE
HOURS = "hours"  # a kind of obstacle that is no hold


class Obstacle(NamedTuple):
    kind: str
    reason: str
    until: float | None  # None: until someone lifts it


def obstacle(
    tx: Tx,
    node: Node,
    *,
    by_hand: bool = False,
    is_idle: bool = False,
    budgets: Budgets | None = None,
) -> Obstacle | None:
    """Returns the obstacle that lasts longest."""
    found = [
        *_held(tx, node, by_hand),
        *(() if by_hand else _outside_hours(tx, node)),
        *_over_budget(tx, node, is_idle, budgets or Budgets(tx)),
        *_without_backend(tx, node, by_hand),
    ]
    return max(found, key=lambda each: each.until or float("inf"), default=None)


def wake_time(tx: Tx, node: Node) -> float | None:
    """The soonest that a wake may start the node. None: not before a hold is lifted."""
    in_the_way = obstacle(tx, node)
    if in_the_way and in_the_way.until is None:
        return None
    return max(earliest_wake(tx, node), (in_the_way and in_the_way.until) or tx.now)


def scopes_of(node: Node, backend: Backend) -> tuple[str, str]:
    return account_of(backend, node.env), model_of(backend, node.env)


def cool_down_of(tx: Tx, node: Node, backend: Backend, *, by_hand: bool = False) -> Hold | None:
    """A run by hand may probe a login or an outage, which the operator may have just mended."""
    in_force = [
        hold
        for hold in cooldowns.cool_downs(tx)
        if holds.is_in_force(tx, hold)
        and hold.backend in scopes_of(node, backend)
        and (hold.cause == cooldowns.LIMIT or not by_hand)
    ]
    return max(in_force, key=lambda hold: hold.until or 0, default=None)


def is_unresolved(tx: Tx, cool_down: Hold) -> bool:
    """A printed reset is believed. A guess stands until a probe works, or none is to come."""
    assert cool_down.until is not None
    if is_future(cool_down.renewed_at, tx.now):
        return False
    if not cool_down.is_guess:
        return bool(tx.now < cool_down.until)
    return bool(tx.now < cool_down.until + DAY) or any(
        cool_down.backend in scopes_of(node, node.backends[0])
        for node in tx.config.nodes.values()
        if node.kind == "model" and node.schedule
    )


def describe(tx: Tx, hold: Hold) -> str:
    if hold.kind == holds.COOL_DOWN:
        return cooldowns.describe(tx, hold)
    until = f" until {clock_time(hold.until, tx.config.timezone)}" if hold.until else ""
    state = {
        holds.PAUSE: f"paused by {hold.set_by}",
        holds.THROTTLE: f"throttled by {hold.set_by} to every {format_duration(hold.every or 0)}",
        holds.BACK_OFF: f"backed off after {count_of(hold.strikes, 'failure')}",
        holds.SURVIVORS: "held",
    }[hold.kind]
    # A failure's words may be private, and `status` gives them to those who may read them.
    why = f": {hold.reason}" if hold.reason and hold.kind != holds.BACK_OFF else ""
    return f"{hold.node or 'the swarm'} is {state}{until}{why}"


def budget_obstacle(tx: Tx, cap: Cap) -> Obstacle:
    rest = "" if cap.reaches(1) else ", and keeps the rest for handoffs"
    reason = f"{cap.node} has used {cap} of its daily budget{rest}"
    return Obstacle(holds.BUDGET, reason, next_midnight(tx.now, tx.config.timezone))


def _held(tx: Tx, node: Node, by_hand: bool) -> Iterator[Obstacle]:
    for hold in holds.holds_over(tx, node.name):
        if by_hand and hold.kind in (holds.THROTTLE, holds.BACK_OFF):
            continue
        # Only work with no task is backed off for a red base, since a task may mend that.
        if hold.kind == holds.BACK_OFF and hold.cause == "base" and _has_a_task(tx, node):
            continue
        until = _throttled_until(tx, node, hold) if hold.kind == holds.THROTTLE else hold.until
        if until is None or until > tx.now:
            yield Obstacle(hold.kind, describe(tx, hold), until)


def _has_a_task(tx: Tx, node: Node) -> bool:
    is_ready = (
        (Handoff.receiver == node.name) & (Handoff.kind == "task") & Handoff.state.in_(TAKEABLE)
    )
    return tx.one(Handoff.select().where(UNFINISHED & is_ready)) is not None


def _outside_hours(tx: Tx, node: Node) -> Iterator[Obstacle]:
    if (
        node.hours
        and (opens := next_opening(node.hours.spans, tx.config.timezone, tx.now)) > tx.now
    ):
        yield Obstacle(HOURS, f"outside its hours: {node.hours.text}", opens)


def _throttled_until(tx: Tx, node: Node, hold: Hold) -> float:
    assert hold.every is not None
    running = [run for run in runs.live_runs(tx, node.name) if run.executed]
    starts = [run.started_at for run in (*running, runs.last_executed(tx, node.name)) if run]
    free_at = (
        max((at for at in starts if at <= tx.now), default=0)
        + hold.every
        - min(_JITTER, hold.every / 10)
    )
    return float(min(free_at, hold.until or free_at))


def _over_budget(tx: Tx, node: Node, is_idle: bool, budgets: Budgets) -> Iterator[Obstacle]:
    for name in (node.name, *tx.config.ancestors(node.name)):
        if (cap := budgets.tightest(name)) and cap.reaches(IDLE_SHARE if is_idle else 1):
            yield budget_obstacle(tx, cap)


def _without_backend(tx: Tx, node: Node, by_hand: bool) -> Iterator[Obstacle]:
    if node.kind != "model":
        return
    cooling = []
    for backend in node.backends:
        if (hold := cool_down_of(tx, node, backend, by_hand=by_hand)) is None:
            return
        cooling.append(hold)
    first_back = min(cooling, key=lambda hold: hold.until or 0)
    yield Obstacle(holds.COOL_DOWN, describe(tx, first_back), first_back.until)
