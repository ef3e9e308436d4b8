"""Health: a swarm is healthy while no check finds a problem."""

from collections.abc import Callable, Iterator
from typing import TypedDict

from swarm.core.privacy import can_see
from swarm.health import (
    node_problems,
    swarm_problems,
    triggers,
    work_problems,
)
from swarm.health.survey import Survey, Symptom

# Ticks run these, so they import nothing heavy.
CHECKS: tuple[Callable[[Survey], Iterator[Symptom]], ...] = (
    swarm_problems.config,
    swarm_problems.configs_differ,
    swarm_problems.disk,
    swarm_problems.backends,
    swarm_problems.daemon,
    swarm_problems.outbox,
    work_problems.forge_outage,
    triggers.failing,
    work_problems.unknown_deploys,
    work_problems.uncommitted,
    work_problems.red_bases,
    node_problems.overdue,
    node_problems.failing,
    node_problems.over_budget,
    node_problems.stuck,
    node_problems.hung,
    node_problems.orphaned,
)


def find_problems(survey: Survey) -> list[Symptom]:
    """Those that the actor may see."""
    return [each for check in CHECKS for each in check(survey) if can_see(survey.tx, each.node)]


class ProblemRecord(TypedDict):
    kind: str
    node: str | None
    message: str
    hint: str


def problem_json(problem: Symptom) -> ProblemRecord:
    return {
        "kind": problem.kind,
        "node": problem.node,
        "message": problem.message,
        "hint": problem.hint,
    }
