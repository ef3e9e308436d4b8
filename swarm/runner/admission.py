"""Records a run, or why there is none. This is all that a tick with nothing to do costs."""

import os
import threading
import time
from typing import NamedTuple

from swarm.base.durations import MINUTE
from swarm.base.instants import is_within
from swarm.base.schedule import latest_start, latest_tick
from swarm.config.installed import this_host
from swarm.config.model import Config, Node
from swarm.core import messages, runs
from swarm.core.wakes import request_wake
from swarm.holds.obstacles import wake_time
from swarm.runner.backlog import task_for
from swarm.runner.decide import Skip, reason_to_skip, skip
from swarm.session import Swarm
from swarm.store.liveness import run_lock_path
from swarm.store.tables.runs import Run, RunCause
from swarm.store.transaction import Tx
from swarm.system.locks import Lock, lock_file, try_lock
from swarm.tasks import queue
from swarm.tasks.claims import has_free_hands
from swarm.tasks.queue import is_worth_a_wake

_POLL = 0.25
_HELD_BACK = 15 * MINUTE  # a runner may land its change and wake others before it exits


class _Overrun(NamedTuple):
    tick: float
    reason: str


def admit_run(
    swarm: Swarm, node: Node, trigger: RunCause, tick: float | None
) -> tuple[Run | None, Lock | None]:
    """A queued run with its lock, or a skipped one, or none where there is nothing to record."""
    lock = None
    try:
        with swarm.store.write() as tx:
            overrun = _overrun(tx, node) if trigger == "schedule" else None
            tick = overrun.tick if overrun else tick
            if tick is not None and runs.run_of_tick(tx, node.name, tick):
                return None, None
            renaming = _reason_its_rename_waits(tx, node)
            if renaming and trigger == "wake":  # that run's end wakes only the old name
                request_wake(tx, node.name, tx.now + MINUTE)
            busy = renaming or (overrun.reason if overrun else _reason_it_is_busy(tx, node))
            if trigger in ("wake", "parallel") and (busy or not _is_wanted(tx, node, trigger)):
                return None, None
            if trigger == "wake" and _put_off(tx, node):
                return None, None
            run = runs.queue_run(tx, node.name, trigger, tick, this_host())
            if why := Skip(busy) if busy else reason_to_skip(tx, node, run):
                skip(tx, node, run, why)
            else:
                # Taken before the commit, so that nobody sees the run without its lock.
                lock = try_lock(run_lock_path(swarm.config, run.id))
                if lock is None:
                    runs.skip_run(tx, run, "a process from an earlier store still has its number")
    except BaseException:
        if lock:
            lock.release()
        raise
    return run, lock


def could_use_another_run(tx: Tx, node: Node) -> bool:
    return _reason_it_is_busy(tx, node) is None and _is_wanted(tx, node, "parallel")


def _put_off(tx: Tx, node: Node) -> bool:
    at = wake_time(tx, node)
    if is_early := at is not None and at > tx.now:
        request_wake(tx, node.name, at)
    return is_early


def _reason_its_rename_waits(tx: Tx, node: Node) -> str | None:
    """Until then its holds, ticks and tasks are still under the old name."""
    for old in node.renamed_from:
        if live := runs.live_runs(tx, old):
            return f"run {live[0].id} is still going, as {old}"
    return None


def _reason_it_is_busy(tx: Tx, node: Node) -> str | None:
    live = runs.live_runs(tx, node.name)
    is_full = len(live) >= node.concurrency
    if live and (is_full or not queue.open_tasks(tx, node.name)):
        return f"run {live[0].id} is still going"
    if tx.config.host_concurrency and (queued := [r for r in live if r.status == "queued"]):
        return f"run {queued[0].id} is already waiting for a slot"
    return None


def _overrun(tx: Tx, node: Node) -> _Overrun | None:
    """The tick that came during the run of an earlier one, if this start stands for such a tick.

    Cron starts it on time, and it is skipped. systemd holds it back until that run has ended.
    """
    last = runs.last_executed(tx, node.name)
    if node.schedule is None or not (last and is_within(last.ended_at, tx.now, _HELD_BACK)):
        return None
    start = latest_start(node.schedule, tx.config.timezone, time.time())
    tick = latest_tick(node.schedule, tx.config.timezone, start)
    run = runs.last_begun_before(tx, node.name, start)
    if run is None or run.trigger not in ("schedule", "parallel") or run.tick == tick:
        return None
    # A lost run is given the end at which it was found, which may be long after its machine's.
    was_going = run.status != "lost" and start < (run.ended_at or 0)
    if not was_going or (node.concurrency > 1 and queue.open_tasks(tx, node.name)):
        return None
    return _Overrun(tick, f"run {run.id} was still going")


def _is_wanted(tx: Tx, node: Node, trigger: RunCause) -> bool:
    if trigger == "wake" and node.wake_priority and not is_worth_a_wake(tx, node):
        return False
    if task_for(tx, node, trigger) and has_free_hands(tx, node.name):
        return True
    return trigger == "wake" and messages.any_waiting(tx, node.name)


def wait_for_slot(config: Config, stop: threading.Event) -> Lock | None:
    """Returns None if there is no cap, or if the run is stopped while it waits."""
    host = os.uname().nodename.replace("/", "_")  # machines may share the folder
    while config.host_concurrency:
        for number in range(config.host_concurrency):
            if slot := try_lock(lock_file(config.state_dir, f"slot-{host}-{number}")):
                return slot
        if stop.wait(_POLL):
            break
    return None
