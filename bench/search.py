"""`handoff list --search`, without a process's start, as the handoffs grow a hundredfold."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.history import NODES, SPAN, write_history
from bench.measure import Row, growth_row, medians, scratch_swarm, sized
from swarm.base.actor import AS_OPERATOR
from swarm.config.load import load_config
from swarm.ops.invoke import invoke
from swarm.session import Swarm, open_swarm

SEARCHES = {
    "a word that all have": {"search": "work"},
    "a word that none has": {"search": "zebra"},
    "the beginning of a word that all have": {"search": "wor"},
    "Chinese that none has": {"search": "财务"},
    "a sign that all have": {"search": ","},
    "a number": {"search": "777"},
    "a common word among the unfinished": {"search": "work", "status": "unfinished"},
}


def measure() -> Iterator[Row]:
    with scratch_swarm(NODES) as small, scratch_swarm(NODES) as large:
        swarms = _filled(small, 1000), _filled(large, sized(100_000, 1000))
        pairs = {
            name: medians(*(partial(invoke, s, AS_OPERATOR, "handoff list", given) for s in swarms))
            for name, given in SEARCHES.items()
        }
        yield growth_row(f"{len(pairs)} searches of 100,000 handoffs, against 1,000", pairs, 2)
        for swarm in swarms:
            swarm.store.close()


def _filled(path: Path, count: int) -> Swarm:
    swarm = open_swarm(load_config(path))
    with swarm.store.write() as tx:
        write_history(tx, count, SPAN)
    for number in range(20):
        invoke(swarm, AS_OPERATOR, "handoff send", {"to": "w0", "text": f"More work, {number}"})
    return swarm
