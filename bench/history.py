"""The everyday commands, on an empty store and on one with a million handoffs and runs."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.commands import idle_tick_of
from bench.measure import CRON_SWARM, Row, run, scratch_swarm, sized, timed
from bench.runs import RUNS, self_timed_in_runs
from swarm.base.actor import AS_OPERATOR
from swarm.base.durations import DAY, WEEK
from swarm.config.load import load_config
from swarm.ops.invoke import invoke
from swarm.session import open_swarm
from swarm.store.transaction import Tx
from swarm.store.words import words_of

HISTORY = sized(1_000_000, 1000)
SPAN = 365 * DAY
ROUNDS = 3
TARGETS = {"rehearse": 2.0, "results": 2.0}  # times an empty store's, where that is not 1.25
NODES = {
    "w0": {"external": True, "concurrency": 64},
    **{
        f"w{number}": {"command": "true", "schedule": "hourly", "idle": "skip", "sandbox": False}
        for number in range(1, 11)
    },
}


def measure() -> Iterator[Row]:
    with scratch_swarm(NODES) as empty, scratch_swarm(NODES) as full:
        store = open_swarm(load_config(full)).store
        with store.write() as tx:
            write_history(tx, HISTORY, SPAN, age=WEEK)
        store.close()
        on_empty, on_full = _commands(empty), _commands(full)
        for name in on_empty:
            before, after = self_timed_in_runs(on_empty[name], on_full[name], rounds=ROUNDS)
            most = TARGETS.get(name, 1.25)
            yield Row(
                f"`{name}` after a million handoffs and runs",
                f"{after.ms}; {(after / before).times()} an empty store's",
                f"within {most:g}×",
                (after / before).median <= most,
            )


def _commands(path: Path) -> dict[str, Callable[[], float]]:
    swarm = open_swarm(load_config(path))
    for number in range(RUNS * ROUNDS + 1):
        invoke(swarm, AS_OPERATOR, "handoff send", {"to": "w0", "text": f"job {number}"})
    swarm.store.close()

    def command(line: str) -> Callable[[], float]:
        return partial(timed, partial(run, [CRON_SWARM, "--config", path, *line.split()]))

    return {
        "handoff claim": command("handoff claim --as-node w0"),
        "tick": idle_tick_of(path, "w1"),
        "status": command("status"),
        "handoff list": command("handoff list"),
        "results": command("results"),
        "rehearse": command("rehearse w1 --text job"),
    }


def write_history(tx: Tx, count: int, span: float, age: float = 0) -> None:
    """Ended work, spread over the nodes: each task has its claim, run and event."""
    at = f"({tx.now - age - span} + n * {span / count})"
    node, text = "'w' || (n % 11)", "'Some words about the work, number ' || n"
    _fill(
        tx,
        count,
        "handoff",
        **{"kind": "'task'", "sender": "'operator'", "receiver": node, "state": "'done'"},
        **{"priority": "'normal'", "rank": 2, "due": 1e18, "is_new": 0, "attempts": 1},
        **{"created_at": at, "updated_at": at, "ended_at": at, "text": text, "result": "'ok'"},
    )
    words = " ".join(sorted(words_of("Some words about the work, number ok")))
    _fill(tx, count, "handoff_words", words=f"'{words} ' || n")
    _fill(
        tx,
        count,
        "claim",
        **{"handoff_id": "n", "holder": node, "token": "hex(randomblob(16))", "run_id": "n"},
        **{"started_at": at, "ended_at": at, "outcome": "'done'"},
    )
    _fill(
        tx,
        count,
        "run",
        **{"node": node, "trigger": "'schedule'", "tick": at, "status": "'ok'", "host": "'bench'"},
        **{"started_at": at, "ended_at": at, "task_id": "n", "executed": 1},
    )
    _fill(
        tx,
        count,
        "backend_start",
        **{"run_id": "n", "day": f"date({at}, 'unixepoch')", "node": node, "tokens": 1000},
        **{"backend": "'claude'", "cost_usd": 0.01, "is_whole": 1},
    )
    _fill(
        tx,
        count,
        "event",
        **{"at": at, "kind": "'handoff.done'", "actor": node, "node": node, "handoff_id": "n"},
        **{"root": "n", "run_id": "n", "data": "'{}'"},
    )


def _fill(tx: Tx, count: int, table: str, **columns: Any) -> None:
    described = tx.engine.execute(f"PRAGMA table_info({table})").fetchall()
    required = [name for _, name, _, not_null, _, is_key in described if not_null and not is_key]
    columns = dict(zip(required, itertools.repeat(0))) | columns
    names = ", ".join(f'"{name}"' for name in columns)
    tx.engine.execute(
        f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers "
        f'WHERE n < {count}) INSERT INTO "{table}" ({names}) '
        f"SELECT {', '.join(map(str, columns.values()))} FROM numbers"
    )
