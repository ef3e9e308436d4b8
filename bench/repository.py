"""A task's git work in a large repository, against the same by hand.

Ours is a sandboxed run that edits one file, lands it and removes its worktree, less the same run
without git. Plain git does `worktree add`, the edit, `add -A`, `commit` and `merge`.
"""

import itertools
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import CRON_SWARM, Row, run, scratch_swarm, sized, timed
from bench.runs import self_timed_in_runs
from swarm.system.sandbox import sandbox_fault

FILES = sized(50_000, 200)
_MOST = 1.5
_EDIT = "date +%N >>src/0/0"


def measure() -> Iterator[Row]:
    node = {"command": ["sh", "-c", _EDIT], "wake": False, "sandbox": not sandbox_fault()}
    with (
        scratch_swarm({"a": node | {"domain": ["src"], "workspace": "worktree"}}) as large,
        scratch_swarm({"a": node | {"domain": ["src"]}}) as without_git,
    ):
        root, numbers = large.parent, itertools.count()
        _fill(root)
        (without_git.parent / "src/0").mkdir(parents=True)
        side = root / ".swarm/by-hand"

        def run_on_a_task(path: Path) -> float:
            swarm = [CRON_SWARM, "--config", path]
            run([*swarm, "handoff", "send", "--to", "a", "--text", f"Task {next(numbers)}"])
            os.sync()  # or this would wait for what the one before has written
            return timed(partial(run, [*swarm, "run", "a"]))

        def landing() -> float:
            before, seconds = (root / "src/0/0").read_text(), run_on_a_task(large)
            assert (root / "src/0/0").read_text() != before, "the run ended before it had landed"
            return seconds

        def by_hand() -> None:
            _git(root, "worktree", "add", "-qB", "by-hand", side)
            run(["sh", "-c", _EDIT], cwd=side)
            _git(side, "add", "-A")
            _git(side, "commit", "-qm", "By hand")
            _git(root, "merge", "-q", "by-hand")

        def merging() -> float:
            os.sync()
            return timed(by_hand)

        removing = partial(timed, partial(_git, root, "worktree", "remove", side))
        whole, rest, plain, removal = self_timed_in_runs(
            landing, partial(run_on_a_task, without_git), merging, removing, rounds=1
        )
    ours = whole - rest
    yield Row(
        f"a task's git work in {FILES:,} files",
        f"{ours.ms}; {(ours / plain).times()} plain git, or {(ours / (plain + removal)).times()} "
        "if that removes its worktree too",
        f"within {_MOST}× add, commit and merge",
        (ours / plain).median <= _MOST,
    )


def _fill(root: Path) -> None:
    for number in range(FILES):
        folder = root / "src" / str(number // 100)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / str(number)).write_text(f"line of file {number}\n" * 40)
    _git(root, "init", "-qb", "main")
    _git(root, "add", "-A")
    _git(root, "commit", "-qm", "Start")
    _git(root, "gc", "-q")


def _git(folder: Path, *args: object) -> str:
    settings = ("user.name=operator", "user.email=operator@example.com", "gc.auto=0")
    return run(["git", *(word for each in settings for word in ("-c", each)), *args], cwd=folder)
