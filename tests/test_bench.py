"""The benchmarks' own machinery. Their figures are not tested."""

import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench.__main__ import IN_THE_MANUAL, benchmarks
from bench.measure import growth_row
from bench.runs import Runs, split_into_runs

MODULES = {
    "raising": "yield Row('before', '1')\n    raise RuntimeError('a | b\\nc')",
    "dying": "os._exit(7)",
    "hanging": "time.sleep(600)",
    "missing": "yield Row('slow', '3 s', '1 s', False)",
}


@pytest.mark.parametrize("name", [each.name for each in pkgutil.iter_modules(bench.__path__)])
def test_every_module_imports(name):
    module = importlib.import_module(f"bench.{name}")
    assert hasattr(module, "measure") == (name in benchmarks())


def table_of(folder, *names):
    for name in names:
        head = "import os, time\nfrom bench.measure import Row\ndef measure():\n    "
        (folder / f"{name}.py").write_text(head + MODULES[name])
    script = (
        f"import sys, bench.table as table; sys.path.append({str(folder)!r});"
        f"table.MOST_SECONDS = 2; sys.exit(table.print_benchmarks({names}))"
    )
    top = Path(bench.__file__).parents[1]
    return subprocess.run([sys.executable, "-c", script], cwd=top, capture_output=True, text=True)


def test_a_failure_is_a_row_and_stops_no_other_module(tmp_path):
    done = table_of(tmp_path, *MODULES)
    assert done.returncode == 1
    assert done.stdout.splitlines()[2:] == [
        "| before | 1 |",
        "| `raising` | failed: RuntimeError: a \\| b c |",
        "| `dying` | failed: exit 7 |",
        "| `hanging` | failed: SystemExit: not done in 2 s |",
        "| slow | 3 s |",
    ]
    assert "missing took" in done.stderr


def test_a_missed_target_is_noted_and_is_no_failure(tmp_path):
    done = table_of(tmp_path, "missing")
    assert (done.returncode, "That misses its target: 1 s" in done.stderr) == (0, True)


def test_the_manuals_benchmarks_exist():
    assert set(IN_THE_MANUAL) <= set(benchmarks())


def test_a_ratio_is_taken_run_by_run():
    ours = split_into_runs((1, 2, 90, 4, 4, 4, 3, 3, 3, 8, 8, 8, 5, 5, 5))
    assert (ours / Runs([1, 1, 1, 8, 1])).times() == "3.00× (1.00 to 5.00)"


def test_a_folded_row_is_judged_by_its_worst_case():
    row = growth_row("pages", {"a": [1, 1], "b": [1, 3], "c": [1, 1.5]}, 2)
    assert (row.measured, row.met) == ("1.00 to 3.00×; the worst, b, takes 3000 ms", False)
