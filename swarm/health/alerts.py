"""One alert when a problem starts, and one when it ends; fewer if it comes and goes."""

from collections.abc import Collection
from typing import cast
from zlib import crc32

from swarm.base.durations import HOUR, format_duration
from swarm.base.instants import is_within
from swarm.base.text import count_of, one_line
from swarm.config.model import Secret
from swarm.core import problems
from swarm.core.events import record
from swarm.core.machines import this_machine
from swarm.core.messages import tell_operator
from swarm.core.outbox import enqueue
from swarm.core.problem_kinds import RULES
from swarm.core.problems import Subject
from swarm.health.survey import Symptom
from swarm.store.tables.problems import Problem, ProblemKind
from swarm.store.transaction import Tx

# A problem that starts so often in a day is not called over until it has stayed away so long.
_UNSTEADY_AT = 3
_STEADY_AFTER = 6 * HOUR
_MOST_LISTED = 30


def raise_alerts(tx: Tx, symptoms: list[Symptom], other_hosts: Collection[str]) -> None:
    """Machines can judge differently, so while the one that saw a problem lives, it ends it."""
    current = {(each.kind, each.subject.identity): each for each in symptoms}
    alerted = [each for each in problems.all_problems(tx) if each.alert]
    known = {_key(each) for each in alerted}
    # Ticks that one outage cost come back one by one, which is one piece of news.
    outages = {p.since for p in alerted if p.kind == "overdue" and _key(p) in current}
    for problem in alerted:
        if RULES[problem.kind].life == "found":
            is_of_an_outage = problem.kind == "overdue" and problem.since in outages
            stands = _key(problem) in current or problem.alerted_by in other_hosts
            gone_at = min(problem.gone_at or tx.now, tx.now)
            tx.update(problem, gone_at=None if stands or is_of_an_outage else gone_at)
    if ended := [each for each in alerted if _is_over(tx, each)]:
        _tell_of_ends(tx, ended)
    if started := [_start(tx, each) for key, each in current.items() if key not in known]:
        _tell_of_starts(tx, started)


def broadcast(tx: Tx, subject: str, text: str, *, node: str | None = None) -> None:
    """Sends by mail, Telegram and `notify:`. A reply of `pause` acts on `node`."""
    tell_operator(tx, subject, text, about=("node", node) if node else None)
    _push(tx, subject, text)


def target_id(target: str | Secret) -> int:
    """Names an entry of `notify:` without storing it, since it may hold a password."""
    return crc32(repr(target).encode())


def _key(problem: Problem) -> tuple[str, Subject]:
    return problem.kind, problems.subject_of(problem).identity


def _is_unsteady(problem: Problem) -> bool:
    return len(problem.alerted_at) >= _UNSTEADY_AT


def _is_over(tx: Tx, problem: Problem) -> bool:
    if problem.gone_at is None:
        return False
    return not (_is_unsteady(problem) and is_within(problem.gone_at, tx.now, _STEADY_AFTER))


def _start(tx: Tx, symptom: Symptom) -> Symptom:
    """Returns it as it is to be told."""
    kind, subject = cast(ProblemKind, symptom.kind), symptom.subject
    reported = problems.standing(tx, kind, subject)
    problem = (
        reported[0]
        if reported
        else problems.report(tx, kind, subject, symptom.message, hint=symptom.hint)
    )
    alerted_at = [*problems.recent_alerts(tx, problem), tx.now]
    tx.update(problem, alert=symptom.message, alerted_by=this_machine(tx), alerted_at=alerted_at)
    record(tx, "alert.started", symptom.node, problem=kind, message=symptom.message)
    if _is_unsteady(problem):
        quiet = format_duration(_STEADY_AFTER)
        more = f"It keeps coming back, so you hear of it next when it has stayed away for {quiet}."
        symptom = symptom._replace(hint=f"{symptom.hint}\n  {more}")
    if kind == "backend" and not tx.config.channels:
        problems.tell(tx, problem, f"The backend {symptom.message}; {symptom.hint}")
    return symptom


def _tell_of_starts(tx: Tx, symptoms: list[Symptom]) -> None:
    for each in symptoms:
        if each.is_mailed:
            _push(tx, *_worded("Problem", [f"{each.message}\n  {each.hint}"]))
    if news := [each for each in symptoms if not each.is_mailed]:
        nodes = {each.node for each in news}
        node = nodes.pop() if len(nodes) == 1 else None
        subject, text = _worded("Problem", [f"{each.message}\n  {each.hint}" for each in news])
        broadcast(tx, subject, text, node=node if node in tx.config.nodes else None)


def _tell_of_ends(tx: Tx, ended: list[Problem]) -> None:
    items = []
    for problem in ended:
        record(tx, "alert.ended", problem.node, problem=problem.kind, message=problem.alert)
        lasted = format_duration(max((problem.gone_at or 0) - problem.since, 0))
        items.append(f"{problem.alert}\n  This is over, after {lasted}.")
        tx.update(problem, alert=None, alerted_by=None)
        problems.close(tx, problem)
    broadcast(tx, *_worded("Resolved", items))


def _worded(word: str, items: list[str]) -> tuple[str, str]:
    more = f" (and {count_of(len(items) - 1, 'other')})" if len(items) > 1 else ""
    subject = f"{word}: {one_line(items[0].splitlines()[0], 70)}{more}"
    return subject, "\n\n".join([*items[:_MOST_LISTED], "For the whole picture: cron-swarm status"])


def _push(tx: Tx, subject: str, text: str) -> None:
    for target in tx.config.notify:
        enqueue(tx, "notify", {"target": target_id(target), "subject": subject, "text": text})
