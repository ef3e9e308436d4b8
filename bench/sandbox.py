"""What the sandbox adds to a run.

It is held against `python -c pass`. The sandbox mounts each tool folder of the home, checks each
listening socket, and scans the domain for the settings of git and the agent CLIs.
"""

import sys
from collections.abc import Iterator
from functools import partial

from bench.measure import CRON_SWARM, Row, medians, ms, run, scratch_swarm, sized
from bench.runs import in_runs
from swarm.system.sandbox import sandbox_fault

LARGE_DOMAIN = sized(10_000, 10)


def measure() -> Iterator[Row]:
    if fault := sandbox_fault():
        yield Row("added to a run by the sandbox", f"not run: {fault.message}")
        return
    node = {"command": "true", "wake": False}
    with (
        scratch_swarm({"a": node | {"domain": ["a"], "sandbox": False}}) as open_swarm,
        scratch_swarm({"a": node | {"domain": ["a"]}}) as closed_swarm,
    ):
        runs = [
            partial(run, [CRON_SWARM, "--config", path, "run", "a"])
            for path in (open_swarm, closed_swarm)
        ]
        bare = partial(run, [sys.executable, "-c", "pass"])
        python, without, within = in_runs(bare, *runs, rounds=9)
        added = within - without
        yield Row(
            "added to a run by the sandbox",
            f"{added.ms}, to {without.ms}; {(added / python).times()} Python's start",
        )
        for number in range(LARGE_DOMAIN):
            folder = closed_swarm.parent / "a" / str(number // 10)
            folder.mkdir(exist_ok=True)
            (folder / str(number)).touch()
        without, within = medians(*runs, rounds=7)
        yield Row(f"the same with {LARGE_DOMAIN:,} files in the domain", ms(within - without))
