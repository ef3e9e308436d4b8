"""All the `setup` of a reviewed task, against one warm install by hand. It needs a registry."""

import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from bench.measure import CRON_SWARM, Row, run, scratch_home, scratch_swarm, sized, timed
from bench.runs import self_timed_in_runs
from swarm.base.limits import KIB, MIB
from swarm.system.paths import walk
from tests.support.git import commit_all, git, write_files
from tests.support.programs import require, require_sandbox

_MOST = 4
_TASKS = sized(10, 3)
_STAMP = "date +stamp=%s.%N"
_PYPROJECT = """\
[project]
name = "app"
version = "1.0"
requires-python = ">=3.11"
dependencies = ["click", "httpx", "pydantic"]

[dependency-groups]
dev = ["mypy", "pytest", "ruff"]

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""
_NODE_TOOLS = {"eslint": "9", "prettier": "3", "typescript": "5", "vitest": "3"}


class Project(NamedTuple):
    tool: str
    files: dict[str, str]
    locking: str
    installing: str


PROJECTS = (
    Project(
        "uv",
        {"pyproject.toml": _PYPROJECT, "src/app/__init__.py": "", ".gitignore": ".venv\n"},
        "uv lock",
        "uv sync --locked",
    ),
    Project(
        "pnpm",
        {
            "package.json": json.dumps({"name": "app", "devDependencies": _NODE_TOOLS}),
            "src/index.ts": "",
            ".gitignore": "node_modules\n",
        },
        "pnpm install --lockfile-only",
        "pnpm install --frozen-lockfile",
    ),
)


def measure() -> Iterator[Row]:
    require_sandbox()
    for project in PROJECTS:
        path = f"{os.environ['PATH']}:{require(project.tool).parent}"
        with scratch_home() as home, mock.patch.dict(os.environ, PATH=path):
            yield from _rows(project, home)


def _rows(project: Project, home: Path) -> Iterator[Row]:
    origin, by_hand = home / "origin", home / "by-hand"
    write_files(origin, project.files)
    run(project.locking.split(), cwd=origin)
    commit_all(origin)

    def installing() -> float:
        git(home, "clone", "-q", origin, by_hand)
        os.sync()
        return _timed(project.installing.split(), by_hand)

    removing = partial(_timed, ["rm", "-rf", by_hand], home)
    with (
        scratch_swarm(_team([_STAMP, project.installing, _STAMP])) as full,
        scratch_swarm(_team([])) as bare,
    ):
        for path in (full, bare):
            shutil.copytree(origin, path.parent, dirs_exist_ok=True)
        numbers, sizes, setups = itertools.count(), [], []

        def with_setup() -> float:
            seconds = _task(full, next(numbers))
            sizes.append(_size(full.parent / ".swarm"))
            setups.append(_seconds_of_setup(full.parent / ".swarm/logs"))
            return seconds

        whole, setup, rest, install, removal = self_timed_in_runs(
            with_setup,
            setups.pop,
            lambda: _task(bare, next(numbers)),
            installing,
            removing,
            rounds=1,
        )
        yield Row(
            f"all the `setup` of a reviewed task, with {project.tool}",
            f"{setup.ms}; {(setup / install).times(1)} a warm install by hand",
            f"within {_MOST}×",
            (setup / install).median <= _MOST,
        )
        yield Row(
            "all that this adds to the task, with the removal of what it installed",
            f"{((whole - rest) / (install + removal)).times(1)} one install and removal by hand",
        )
        while len(sizes) < _TASKS:
            with_setup()
    second, last = sizes[1], sizes[_TASKS - 1]
    yield Row(
        f"homes, caches and worktrees after task 2 and task {_TASKS}, with {project.tool}",
        f"{second / MIB:.1f} MiB, and {(last - second) / KIB:,.0f} KiB more",
        "no growth",
        last <= second,
    )


def _timed(argv: list[Any], cwd: Path) -> float:
    """Linux may share a busy CPU by session, and a sandbox has its own, so each side gets one."""
    return timed(partial(run, argv, cwd=cwd, start_new_session=True))


def _team(setup: list[str]) -> dict[str, Any]:
    both = {"wake": False, "setup": setup}
    author = {"command": ["sh", "-c", "date +%N >>src/notes"], "domain": ["src"]}
    return {
        "author": both | author | {"checks": ["true"], "reviewer": "judge"},
        "judge": both | {"command": ["sh", "-c", "cron-swarm handoff accept $SWARM_HANDOFF"]},
    }


def _task(config: Path, number: int) -> float:
    swarm = [CRON_SWARM, "--config", config]
    before = git(config.parent, "rev-parse", "HEAD")
    run([*swarm, "handoff", "send", "--to", "author", "--text", f"Task {number}"])
    os.sync()
    seconds = sum(_timed([*swarm, "run", node], config.parent) for node in ("author", "judge"))
    assert git(config.parent, "rev-parse", "HEAD") != before, "the change has not landed"
    return seconds


def _seconds_of_setup(logs: Path) -> float:
    """Those of the last task, from the end of the command before each install to the next."""
    last_runs = sorted(logs.glob("*.log"), key=lambda log: int(log.stem))[-2:]
    text = "".join(log.read_text() for log in last_runs)
    stamps = [float(each) for each in re.findall(r"^stamp=(.+)$", text, re.MULTILINE)]
    assert stamps, "no setup has run"
    return sum(stamps[1::2]) - sum(stamps[::2])


def _size(state: Path) -> int:
    """Leaves out the store and the logs, which keep a record of each task."""
    folders = (state / name for name in ("homes", "former-homes", "work", "records", "trash"))
    found = (entry.stat(follow_symlinks=False) for folder in folders for entry in walk(folder))
    return sum({each.st_ino: each.st_blocks * 512 for each in found}.values())
