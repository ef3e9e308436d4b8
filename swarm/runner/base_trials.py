"""A check or `setup` that fails on the base too is the base's fault, and the task waits.

A trial of the base is kept with each task that waits, and serves all with the same checks.
"""

import hashlib
import shlex
import threading

from swarm.base.actor import OPERATOR
from swarm.base.durations import DAY, HOUR
from swarm.base.errors import SwarmError
from swarm.base.instants import is_within
from swarm.config.model import Node
from swarm.network.allowed import with_allowed_hosts
from swarm.repo.destination import Destination
from swarm.repo.destinations import destination_for
from swarm.repo.verdicts import terms_of
from swarm.runner.checks import Fault
from swarm.runner.fresh_checkouts import SetupFailed, all_faults
from swarm.runner.place_openers import place_of_run
from swarm.runner.run_place import RunPlace
from swarm.session import Swarm
from swarm.store.shapes.work import BaseTrial, RedBase
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.locks import Lock
from swarm.tasks import changes, lifecycle, red_bases
from swarm.tasks.red_bases import BASE, red_base_of
from swarm.tasks.run_endings import Execution

_TRIED_EVERY = HOUR
_LONGEST_WAIT = DAY


def blame(
    swarm: Swarm,
    place: RunPlace,
    destination: Destination,
    fault: Fault,
    commit: str,
    base: str,
    head: str,
) -> tuple[Fault, RedBase | None]:
    """`fault` is the first that `commit` met. Returns one of its own, or else the base's."""
    checks = place.node.checks
    if fault.check is None or place.needs_a_host or must_mend_base(swarm, place):
        return fault, None
    with swarm.store.read() as tx:
        trial = _known_trial(tx, head, _terms(tx, place.node))
    if trial is None or trial["failing"] is None:  # `setup` has just worked, so it may there too
        trial = _try(swarm, place, destination, base, head)
    failing = trial["failing"]
    if failing is None or shlex.join(fault.check) not in failing:
        return fault, None
    later = checks[checks.index(fault.check) + 1 :]
    if commit != head and any(shlex.join(each) not in failing for each in later):
        place.log.note(f"that fails on {base} too, so the checks after it are tried on the change")
        for other in all_faults(place, destination, commit, base, head):
            if other.check and shlex.join(other.check) not in failing:
                return other, None
    with swarm.store.read() as tx:
        red: RedBase = {"check": shlex.join(fault.check), "since": tx.now, "trial": trial}
    return fault._replace(text=f"On {base} itself too, {fault.text}"), red


def must_mend_base(swarm: Swarm, place: RunPlace) -> bool:
    with swarm.store.read() as tx:
        task = tx.get(Handoff, place.task_id or 0)
        return task is not None and red_bases.answers_for_its_base(tx, task)


def red_setup(swarm: Swarm, place: RunPlace, error: SetupFailed) -> RedBase | None:
    """None unless the failure is the base's, which a task can wait on."""
    if error.head is None or place.needs_a_host or place.node.workspace != "worktree":
        return None
    with swarm.store.read() as tx:
        terms = _terms(tx, place.node)
        trial: BaseTrial = {"commit": error.head, "terms": terms, "at": tx.now, "failing": None}
        return {"check": None, "since": tx.now, "trial": trial}


def ended_by_setup(
    swarm: Swarm, place: RunPlace, error: SetupFailed, execution: Execution
) -> Execution:
    red_base = red_setup(swarm, place, error)
    return execution._replace(
        status="failed",
        reason=str(error),
        excused=True,
        rejected=True,
        cause="base" if red_base else "start",
        red_base=red_base if place.task_id else None,
    )


def look_at_base(swarm: Swarm, task: Handoff, lock: Lock) -> None:
    """Lets the task go on if its base is mended, and blocks it if it has waited too long."""
    trouble = ""
    try:
        _try_again(swarm, task, lock)
    except Exception as error:  # one bad task must not block the line
        fault = error if isinstance(error, SwarmError) else SwarmError(repr(error))
        trouble = swarm.redact(f" It could not be tried again: {fault}")
    with swarm.store.write() as tx:
        task = tx.get(Handoff, task.id) or task
        if task.state != BASE or (red := red_base_of(task)) is None:
            return
        # A wait that began while the clock was ahead counts from now.
        changes.note_work(tx, task, red_base={**red, "since": min(red["since"], tx.now)})
        if tx.now - red["since"] >= _LONGEST_WAIT:
            base, command = (task.work or {})["base"], red_bases.what_fails(red)
            why = (
                f"For a day {command} has failed on {base} itself.{trouble}\n"
                f"Mend {base} or that command, and unblock this task. If it still fails then, "
                "its agent has to make it pass, and spends attempts as usual."
            )
            lifecycle.apply(tx, task, "base_stayed_red", why, owner=OPERATOR)


def _try_again(swarm: Swarm, task: Handoff, lock: Lock) -> None:
    node, work = swarm.config.node(task.receiver), task.work or {}
    destination = destination_for(swarm.config, task)
    with destination.reaching(swarm, "fetch"), destination.repository.lock():
        base = destination.base_for(work["base"])
        head = destination.head(base)
    with swarm.store.read() as tx:
        terms = _terms(tx, node)
        trial = _known_trial(tx, head, terms)
    if trial is None:
        # What it prints goes to the log of the run that made the change.
        run_id = work.get("run", 0)
        with place_of_run(swarm, node, run_id, task.id, lock, threading.Event()) as place:
            trial = _try(swarm, place, destination, base, head)
    with swarm.store.write() as tx:
        for each, red in red_bases.held_tasks(tx):
            if each.state == BASE and _is_alike(tx, each, task, terms):
                _take_trial(tx, each, red, trial)


def _is_alike(tx: Tx, task: Handoff, other: Handoff, terms: str) -> bool:
    node, own, its = tx.config.nodes.get(task.receiver), task.work or {}, other.work or {}
    if node is None or (own["repository"], own["base"]) != (its["repository"], its["base"]):
        return False
    return node.land == tx.config.node(other.receiver).land and _terms(tx, node) == terms


def _terms(tx: Tx, node: Node) -> str:
    """Those of a verdict, and the limits that may have made a command fail."""
    hosts = with_allowed_hosts(tx, node).network
    limits = (hosts and sorted(set(hosts)), node.timeout, node.read, node.hide)
    return hashlib.sha256(ascii((terms_of(node), limits)).encode()).hexdigest()[:16]


def _take_trial(tx: Tx, task: Handoff, red: RedBase, trial: BaseTrial) -> None:
    work = task.work or {}
    if trial["failing"] is None or red["check"] in trial["failing"]:
        changes.note_work(tx, task, red_base={**red, "trial": trial})
        return
    why = f"{red_bases.what_fails(red)} no longer fails on {work['base']}"
    # A change is on record only if it had passed its checks once, and was about to land.
    lifecycle.apply(tx, task, "change_ready" if "change" in work else "base_mended", why)


def _known_trial(tx: Tx, head: str, terms: str) -> BaseTrial | None:
    for _, red in red_bases.held_tasks(tx):
        trial = red["trial"]
        is_the_same = (trial["commit"], trial["terms"]) == (head, terms)
        if is_the_same and is_within(trial["at"], tx.now, _TRIED_EVERY):
            return trial
    return None


def _try(
    swarm: Swarm, place: RunPlace, destination: Destination, base: str, head: str
) -> BaseTrial:
    with swarm.store.read() as tx:
        terms = _terms(tx, place.node)
    place.log.note(f"trying the checks on {base} alone, at {head[:12]}")
    faults = all_faults(place, destination, head, base, head)
    failing = [shlex.join(each.check) for each in faults if each.check]
    with swarm.store.read() as tx:
        is_set_up = len(failing) == len(faults)
        return {
            "commit": head,
            "terms": terms,
            "at": tx.now,
            "failing": failing if is_set_up else None,
        }
