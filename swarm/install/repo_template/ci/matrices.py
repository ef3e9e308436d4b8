"""The entries of a job's matrix, the nearest to this machine first."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from swarm.base.nested import Table, table
from swarm.install.repo_template.ci.expressions import Open, text_of
from swarm.install.repo_template.jobs import UNKNOWN
from swarm.install.repo_template.toolchain import Toolchain

MOST_ENTRIES = 256  # as on GitHub
_MOST_READ = 64
_UNUSUAL = re.compile(
    r"pypy|graal|nightly|canary|beta|alpha|\bdev\b|\bpre\b|\bmin|lowest|oldest|experimental|"
    r"\bmain\b|\bnext\b|\dt\b|\barm|aarch|musl|alpine|x86\b|mysql|maria|oracle|mssql",
    re.IGNORECASE,
)


def entries(matrix: Any, toolchain: Toolchain) -> list[Table]:
    """Of a matrix that another job works out, only the versions are known: they are ours."""
    python, node = f"3.{toolchain.usual_minor}", str((*toolchain.version("node"), 0)[0])
    ours = {"python": python, "python-version": python, "node": node, "node-version": node}
    if UNKNOWN in (matrix, table(matrix).get("include")):
        return [Open(**ours)]
    known = {k: ours.get(k, v) if v == UNKNOWN else v for k, v in table(matrix).items()}
    return sorted(_expanded(known), key=lambda entry: _distance(entry, toolchain))[:_MOST_READ]


def listed(value: Any) -> list[Any]:
    """YAML may give one item in place of a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _expanded(matrix: Table) -> list[Table]:
    axes = {key: listed(each) for key, each in matrix.items() if key not in ("include", "exclude")}
    products = itertools.islice(itertools.product(*axes.values()), MOST_ENTRIES) if axes else ()
    excluded = [table(each).items() for each in listed(matrix.get("exclude"))[:MOST_ENTRIES]]
    found = [dict(zip(axes, values, strict=True)) for values in products]
    found = [
        entry
        for entry in found
        if not any(rule and all(entry.get(k) == v for k, v in rule) for rule in excluded)
    ]
    added = []
    for extra in map(table, listed(matrix.get("include"))[:MOST_ENTRIES]):
        fitting = [e for e in found if all(e[k] == v for k, v in extra.items() if k in axes)]
        for entry in fitting:
            entry.update(extra)
        if not fitting:
            added.append(extra)
    return found + added or [{}]


def _distance(entry: Table, toolchain: Toolchain) -> tuple[int, int]:
    values = list(_flattened(entry))
    unusual = sum(
        bool(_UNUSUAL.search(key if text == "true" else text)) and len(text) < 40
        for key, text in values
    )
    return unusual, sum(toolchain.distance(key, text) for key, text in values)


def _flattened(entry: Table, above: str = "") -> Iterator[tuple[str, str]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{above}{key} ")
        else:
            yield f"{above}{key}".lower(), text_of(value)
