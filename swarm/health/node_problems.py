"""What can be wrong with a node."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from swarm.base.actor import RESERVED_NAMES
from swarm.base.days import clock_time
from swarm.base.durations import DAY, HOUR, MINUTE, format_duration
from swarm.base.hours import longest_break
from swarm.base.instants import past
from swarm.base.schedule import Schedule, latest_start, latest_tick, longest_gap
from swarm.base.text import count_of
from swarm.config.due import is_in_hours
from swarm.config.model import Node
from swarm.core import runs, wakes
from swarm.health.survey import Survey, Symptom
from swarm.holds import backoff, holds
from swarm.holds.obstacles import budget_obstacle, describe, obstacle
from swarm.store.tables.handoffs import POOL
from swarm.tasks import queue

GRACE = 10 * MINUTE
CATCH_UP_GRACE = 30 * MINUTE
STUCK_AFTER = DAY
_MOST_PASSES = 5  # of setup and checks in a run: three on its change, and two on its base


def overdue(survey: Survey) -> Iterator[Symptom]:
    """Judged from recorded ticks: a line in a crontab proves nothing."""
    tx, zone = survey.tx, survey.config.timezone

    @cache
    def last_due(schedule: Schedule, grace: float) -> tuple[float, float]:
        start = latest_start(schedule, zone, tx.now - grace)
        return start, latest_tick(schedule, zone, start)

    for node in survey.nodes.values():
        if node.schedule is None or node.kind == "external":
            continue
        last = runs.last_tick(tx, node.name)
        since = survey.installed and survey.installed.scheduled_since(node.name)
        if not (last or since):
            continue
        start, tick = last_due(node.schedule, CATCH_UP_GRACE if node.catch_up else GRACE)
        if start < past(since, tx.now) or (last and max(last.tick or 0, last.started_at) >= tick):
            continue
        if not all(is_in_hours(survey.config, node, at) for at in (start, tx.now)):
            continue
        made_up = survey.last_run(node.name)
        if made_up and made_up.trigger == "manual" and past(made_up.started_at, tx.now) >= start:
            continue
        seen = f"its last was at {clock_time(last.started_at, zone)}" if last else "it has had none"
        yield Symptom(
            "overdue",
            f"{node.name} missed its tick of {clock_time(start, zone)}; {seen}",
            "see whether cron runs: cron-swarm doctor",
            node.name,
        )


def failing(survey: Survey) -> Iterator[Symptom]:
    for hold in survey.holds:
        name = hold.node
        if hold.kind == holds.BACK_OFF and backoff.is_failing(hold):
            yield Symptom(
                "failing",
                f"{name} has failed {count_of(hold.strikes, 'time')} in a row: {hold.reason}",
                f"read `cron-swarm logs {name}`, then try `cron-swarm run {name}`",
                name,
            )
        elif hold.kind == holds.SURVIVORS:
            hint = f"end that process, then: cron-swarm resume {name}"
            yield Symptom("lost", describe(survey.tx, hold), hint, name)


def over_budget(survey: Survey) -> Iterator[Symptom]:
    for name in survey.nodes:
        if (cap := survey.budgets.tightest(name)) and cap.reaches(1):
            hint = f"it runs again at midnight, or after: cron-swarm resume {name}"
            yield Symptom("budget", budget_obstacle(survey.tx, cap).reason, hint, name)


def stuck(survey: Survey) -> Iterator[Symptom]:
    """Work waits, nothing holds the node, and still it does not run."""
    tx = survey.tx
    for name, since in survey.waiting_since.items():
        node = survey.nodes.get(name)
        if node is None or tx.now - since < STUCK_AFTER or not queue.open_tasks(tx, name):
            continue
        last = survey.last_run(name)
        patience = max(STUCK_AFTER, 2 * longest_gap(node.schedule) if node.schedule else 0)
        patience += longest_break(node.hours.spans) if node.hours else 0
        if tx.now - max(since, past(last.started_at, tx.now) if last else 0) < patience:
            continue
        if not _is_explained(survey, node):
            yield Symptom(
                "stuck",
                f"work has waited {format_duration(tx.now - since)} for {name}",
                f"see `cron-swarm handoff list --node {name}` and `cron-swarm runs --node {name}`",
                name,
            )


def hung(survey: Survey) -> Iterator[Symptom]:
    """A runner that is suspended or hangs keeps its lock, so its node would skip for ever."""
    tx = survey.tx
    for name, live in survey.live.items():
        if (node := survey.nodes.get(name)) is None:
            continue
        longest = node.timeout * (1 + _MOST_PASSES * len(node.commands_of_a_checkout)) + HOUR
        for run in live:
            if (run.lease_until or tx.now) < tx.now - GRACE:
                state = "has stopped answering"
            elif run.executed and tx.now - run.started_at > longest:
                state = "is far past its timeout"
            else:
                continue
            yield Symptom(
                "hung",
                f"run {run.id} of {name} {state}",
                f"end its cron-swarm process on {run.host}; its task then opens again",
                name,
            )
            break


def orphaned(survey: Survey) -> Iterator[Symptom]:
    for name, counts in survey.queues.items():
        is_known = name in survey.config.nodes or name in survey.config.renames
        if not is_known and name not in (*RESERVED_NAMES, POOL):
            yield Symptom(
                "orphaned",
                f"{name} has left the tree with {count_of(counts.total(), 'unfinished handoff')}",
                f"give another node `renamed_from: {name}`, "
                f"or cancel each of: cron-swarm handoff list --node {name}",
                name,
            )


def _is_explained(survey: Survey, node: Node) -> bool:
    tx = survey.tx
    last_tick = runs.last_tick(tx, node.name)
    return bool(
        node.name in survey.live
        or survey.queues.get(node.name, Counter())["in-progress"]
        or obstacle(tx, node, budgets=survey.budgets)
        or (last_tick and last_tick.excused)  # the hold has only just ended
        or (node.when is None and wakes.wake_asked_for(tx, node.name))
    )
