"""Each kind of problem: how the operator is told of it, and how long its cause lasts."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from swarm.base.durations import HOUR
from swarm.base.instants import is_within
from swarm.core.machines import differing_configs, sightings, this_machine
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.problems import FoundKind, Problem, ProblemKind
from swarm.store.tables.pull_requests import PullRequest
from swarm.store.transaction import Tx

_FORGE_IS_TRIED_WITHIN = 2 * HOUR  # whatever is still wanted is tried at least hourly

Life = Literal[
    "found",  # The health check finds it, alerts, and ends it when it finds it no more.
    "standing",  # It stays wrong until it is ended. New words replace its notice.
    "once",  # It has happened. Each report is a notice, which stays until it is read or ended.
    "recurring",  # It may happen at each run. Only new words are news, and no end undoes it.
]
Condition = Callable[[Tx, Problem], bool]


class Rule(NamedTuple):
    life: Life
    lasts: Condition | None = None  # besides that its subject exists
    has_notice: bool = True
    outlasts_subject: bool = False  # it tells of work or files that are still there
    is_failure: bool = False  # its notice leads the inbox, and is never closed with others


def _task_is(test: Callable[[Handoff], bool]) -> Condition:
    return lambda tx, problem: test(tx.need(Handoff, problem.task or 0))


def _is_followed(tx: Tx, problem: Problem) -> bool:
    followed = PullRequest.select(PullRequest.id).where(PullRequest.task_id == problem.task)
    return tx.value(followed) is not None


_is_unfinished = _task_is(lambda task: task.ended_at is None)
_waits_for_its_merge = _task_is(lambda task: task.waiting_on == "merge")


def _has_pull_request(tx: Tx, problem: Problem) -> bool:
    return _is_unfinished(tx, problem) and _is_followed(tx, problem)


def _forge_is_wanted(tx: Tx, problem: Problem) -> bool:
    if not (tx.config.forges and is_within(problem.seen_at, tx.now, _FORGE_IS_TRIED_WITHIN)):
        return False
    if problem.topic == "push":
        return _waits_for_its_merge(tx, problem)
    return problem.task is None or _is_followed(tx, problem)


def _worktree_is_there(tx: Tx, problem: Problem) -> bool:
    return problem.host != this_machine(tx) or Path(problem.topic or "").exists()


def _node_commits(tx: Tx, problem: Problem) -> bool:
    node = tx.config.nodes.get(problem.node or "")
    return node is None or node.commit  # with no node here, it is being renamed or is elsewhere


_FOUND = Rule("found", has_notice=False, outlasts_subject=True, is_failure=True)
RULES: dict[ProblemKind, Rule] = {
    **dict.fromkeys(get_args(FoundKind), _FOUND),
    # Of the swarm, or of one machine.
    "backup": Rule("standing", lambda tx, _: tx.config.retention.backups > 0, is_failure=True),
    "config": Rule("standing", is_failure=True),
    "forge-call": Rule("standing", _forge_is_wanted, has_notice=False),
    "heartbeat": Rule("standing", lambda tx, _: bool(tx.config.heartbeat_url), has_notice=False),
    "lapsed": Rule("once", is_failure=True),
    "letter-refused": Rule("once", is_failure=True),
    "refused-address": Rule("standing", lambda tx, problem: problem.topic in tx.config.channels),
    # Of a node, or of its trigger.
    "git": Rule("standing", _node_commits),
    "left-out": Rule("recurring"),
    "lost-grants": Rule("once", outlasts_subject=True),
    "quarantined": Rule("recurring", outlasts_subject=True),
    "refused-event": Rule("once"),
    "strayed": Rule("recurring", outlasts_subject=True),
    # Of a task, or of its work.
    "cancelled": Rule("once", _task_is(lambda task: task.status == "cancelled")),
    "checked-out": Rule("standing", lambda tx, it: it.task is None or _is_unfinished(tx, it)),
    "kept-branch": Rule("once", lambda tx, it: it.task is None or not _is_unfinished(tx, it)),
    "kept-work": Rule("once", outlasts_subject=True),
    "landed-anyway": Rule("once", is_failure=True),
    "merge": Rule("standing", _waits_for_its_merge, is_failure=True),
    "pull-request": Rule("standing", _has_pull_request),
    "set-aside": Rule("once", _task_is(lambda report: report.status == "failed"), is_failure=True),
    "undelivered": Rule("once", is_failure=True),
    "unsaved-worktree": Rule("standing", _worktree_is_there),
    # Of a deploy.
    "deploy-failed": Rule("once", is_failure=True),
    "deployed": Rule("once", outlasts_subject=True),
}


def has_cause(tx: Tx, problem: Problem) -> bool:
    rule = RULES[problem.kind]
    if not (rule.outlasts_subject or subject_exists(tx, problem)):
        return False
    return rule.lasts is None or rule.lasts(tx, problem)


def subject_exists(tx: Tx, problem: Problem) -> bool:
    if problem.task is not None and tx.get(Handoff, problem.task) is None:
        return False
    if problem.host not in (None, this_machine(tx)) and problem.host not in sightings(tx):
        return False
    # Where machines differ, another may have what this one's config lacks.
    return _is_in_config(tx, problem) or bool(differing_configs(tx))


def _is_in_config(tx: Tx, problem: Problem) -> bool:
    if problem.node is None:
        return True
    node = tx.config.nodes.get(tx.config.renames.get(problem.node, problem.node))
    return node is not None and problem.trigger in (None, *node.triggers)
