"""Checks a finished change again, with no model, since what would land is not what was checked.

Changes take turns, or each landing would void the checks of all the others. The line is the
outbox's rows of the kind `recheck`, and whoever holds its lock works them off. The row of a task
that waits on its base is a look at that base.
"""

import threading

from swarm.base.durations import MINUTE
from swarm.base.errors import SwarmError
from swarm.core import outbox
from swarm.repo import landing
from swarm.repo.verdicts import Verdict, terms_of
from swarm.runner.base_trials import blame, look_at_base, must_mend_base, red_setup
from swarm.runner.checks import Fault
from swarm.runner.fresh_checkouts import SetupFailed, fault_in_fresh_checkout
from swarm.runner.place_openers import place_of_run
from swarm.runner.proofs import fails_without_change
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.outbox import Outbox
from swarm.store.transaction import Tx
from swarm.system.locks import Lock, try_lock
from swarm.tasks import changes, red_bases
from swarm.upkeep.outbox import drain_without_waiting, due_here, worker_lock

_MOST_ROUNDS = 5  # on a base that keeps moving
_TRY_AGAIN_AFTER = 5 * MINUTE


def work_off_rechecks(swarm: Swarm) -> None:
    """It looks again without the lock, for a row whose writer saw that held."""
    while due_here(swarm, ["recheck"]) and (lock := take_the_line(swarm)):
        with lock:
            while rows := due_here(swarm, ["recheck"]):
                carry_out(swarm, rows[0], lock)
                drain_without_waiting(swarm)


def rechecks_of(swarm: Swarm, task_id: int) -> list[Outbox]:
    return [row for row in due_here(swarm, ["recheck"]) if outbox.task_of(row) == task_id]


def take_the_line(swarm: Swarm) -> Lock | None:
    return try_lock(worker_lock(swarm, "recheck"))


def carry_out(swarm: Swarm, row: Outbox, lock: Lock) -> None:
    """The lock keeps others off the row, so after a kill it is due again at once."""
    task_id = outbox.payload_of(row)["recheck"]["task"]
    with swarm.store.read() as tx:
        task = _waiting_on_base(tx, task_id)
    if task:
        look_at_base(landing.as_configured_now(swarm), task, lock)
    is_over = task is not None or recheck(swarm, task_id, lock)
    with swarm.store.write() as tx:
        outbox.complete(tx, row.id)
        if task := _waiting_on_base(tx, task_id):
            red_bases.look_later(tx, task)
        elif not is_over:
            changes.land_later(tx, task_id, after=_TRY_AGAIN_AFTER)


def _waiting_on_base(tx: Tx, task_id: int) -> Handoff | None:
    task = tx.get(Handoff, task_id)
    return task if task and task.state == red_bases.BASE else None


def recheck(swarm: Swarm, task_id: int, lock: Lock) -> bool:
    """Checks the change and lands it. False if that has to be tried again."""
    try:
        for _ in range(_MOST_ROUNDS):
            swarm = landing.as_configured_now(swarm)
            if (unchecked := landing.land(swarm, task_id)) is None:
                return True
            _check(swarm, task_id, unchecked, lock)
    except Exception as error:  # one bad task must not block the line
        fault = error if isinstance(error, SwarmError) else SwarmError(repr(error))
        landing.note_wait(swarm, task_id, fault)
    return False


def _check(swarm: Swarm, task_id: int, unchecked: landing.Unchecked, lock: Lock) -> None:
    destination, base, head, tree, _, run_id, is_revert = unchecked
    repository = destination.repository
    terms = terms_of(repository.node)
    # What it prints goes to the log of the run that made the change.
    with place_of_run(swarm, repository.node, run_id, task_id, lock, threading.Event()) as place:
        place.log.note(f"checking the change of task {task_id} on {base} at {head[:12]}")
        commit = repository.commit_tree(tree, [head], "What would land")
        verdict, red_base = Verdict(tree, terms), None
        try:
            fault = fault_in_fresh_checkout(place, destination, commit, base, head)
        except SetupFailed as error:
            fault = Fault(error.message)
            # A broken base must not keep the operator from reverting.
            is_its_own = is_revert or must_mend_base(swarm, place)
            if not is_its_own and (red_base := red_setup(swarm, place, error)) is None:
                raise
        else:
            if fault and not is_revert:
                fault, red_base = blame(swarm, place, destination, fault, commit, base, head)
        if fault:
            verdict = verdict._replace(failure=fault.text, failed_check=fault.check)
        elif not is_revert:
            proof = fails_without_change(place, destination, commit, base, head)
            verdict = verdict._replace(fails_without_change=proof)
    landing.take_verdict(swarm, task_id, unchecked, verdict, red_base)
