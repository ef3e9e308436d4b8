"""Claim and complete through the operations: one process, then 18 and 64 at once.

It works through 2,000 open tasks, and the peer through a third as many, in one warm process. Our
pair also reports to the sender. Each pair waits for two synced commits, so the disk matters.
"""

import multiprocessing
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench.measure import Row, ms, scratch_swarm, sized
from bench.peer import peer
from bench.runs import RUNS, Runs
from swarm.base.actor import AS_OPERATOR, Actor
from swarm.base.errors import NotFound
from swarm.config.load import load_config
from swarm.ops.invoke import invoke
from swarm.session import open_swarm
from swarm.tasks.sends import send

TASKS = sized(2000, 40)
CROWDS = sized((18, 64), (3,))
_WARM_UP = 2  # pairs, in which a process compiles its queries


class Outcome(NamedTuple):
    rate: float
    smallest_share: float  # of an even one
    longest_wait: float


def measure() -> Iterator[Row]:
    rounds, their_rates = [], []
    for _ in range(RUNS):
        with peer() as other:
            their_rates.append(other.pairs_a_second(TASKS // 3))
        rounds.append({size: contend(size) for size in (1, *CROWDS)})
    single, theirs = Runs(each[1].rate for each in rounds), Runs(their_rates)
    yield Row(
        "claim and complete, 1 process",
        f"{single.median:,.0f} pairs a second; {(single / theirs).times()} the peer's "
        f"{theirs.median:,.0f}; two bare commits allow {_bare_pairs_a_second():,.0f}",
    )
    for size in CROWDS:
        share = Runs(each[size].rate for each in rounds) / single
        smallest = min(each[size].smallest_share for each in rounds)
        longest = max(each[size].longest_wait for each in rounds)
        yield Row(
            f"the same, {size} processes",
            f"{share.times()} the single rate; the least served got {smallest:.0%} of an even "
            f"share; slowest pair {ms(longest)}",
            "0.75×; none starved",
            share.median >= 0.75 and smallest > 0,
        )


def contend(processes: int, **top: Any) -> Outcome:
    # Every task is open from the start, as the peer's are.
    node = {"external": True, "concurrency": processes, "handoff_limit": 2 * TASKS}
    with scratch_swarm({"worker": node}, **top) as path:
        swarm = open_swarm(load_config(path))
        with swarm.store.write(AS_OPERATOR) as tx:
            for number in range(TASKS + processes * _WARM_UP):
                send(tx, "worker", f"job {number}")
        swarm.store.close()
        context = multiprocessing.get_context("fork")
        ready, results = context.Barrier(processes), context.SimpleQueue()
        workers = [
            context.Process(target=_work, args=(path, ready, results), daemon=True)
            for _ in range(processes)
        ]
        for worker in workers:
            worker.start()
        counts, starts, ends, waits = zip(*(results.get() for _ in workers), strict=True)
        for worker in workers:
            worker.join()
    assert sum(counts) == TASKS, f"{sum(counts)} of {TASKS} tasks were done"
    return Outcome(TASKS / (max(ends) - min(starts)), min(counts) * processes / TASKS, max(waits))


def _work(path: Path, ready: Any, results: Any) -> None:
    swarm, actor = open_swarm(load_config(path)), Actor("worker")

    def pair() -> None:
        task = invoke(swarm, actor, "handoff claim", {})
        invoke(swarm, actor, "handoff done", {"id": task["id"], "lease_token": task["lease_token"]})

    for _ in range(_WARM_UP):
        pair()
    ready.wait()
    count, longest = 0, 0.0
    started = last = time.perf_counter()
    try:
        while True:
            pair()
            now = time.perf_counter()
            count, longest, last = count + 1, max(longest, now - last), now
    except NotFound:
        pass
    finally:
        results.put((count, started, last, longest))
    ready.wait()  # leaving would take the processor from those still at work


def _bare_pairs_a_second() -> float:
    with scratch_swarm({}) as path:
        database = sqlite3.connect(path.with_name("bare.db"), isolation_level=None)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (n)"
        )
        started = time.perf_counter()
        for number in range(2 * TASKS):
            database.execute("INSERT INTO t VALUES (?)", [number])
        return TASKS / (time.perf_counter() - started)
