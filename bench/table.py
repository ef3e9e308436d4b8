"""Prints benchmarks as one table. Each has its own process, so a failure stops no other."""

import importlib
import multiprocessing
import signal
import sys
import time
import traceback
from collections.abc import Iterable

from bench.measure import Row
from swarm.base.text import one_line

MOST_SECONDS = 360  # for one module
_TO_CLEAN_UP = 30
_FAILURE_PRINTED = 3
_HEAD = "| work | measured |\n|---|---|"


def print_benchmarks(modules: list[str]) -> int:
    """Returns 1 if any could not be run to its end. A missed target is only noted."""
    print(_HEAD, flush=True)
    has_failed = False
    for module in modules:
        started = time.monotonic()
        process = multiprocessing.get_context("fork").Process(target=_print_rows, args=(module,))
        process.start()
        process.join(MOST_SECONDS + _TO_CLEAN_UP)
        process.kill()
        process.join()
        if process.exitcode not in (0, _FAILURE_PRINTED):
            _print_failure(module, f"exit {process.exitcode}")
        has_failed |= process.exitcode != 0
        print(f"{module} took {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
    return int(has_failed)


def print_trial(rows: Iterable[Row]) -> int:
    """Returns 1 if a target is missed."""
    found = list(rows)
    print(_HEAD)
    for row in found:
        _print(row)
    return int(any(row.met is False for row in found))


def _print_rows(module: str) -> None:
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(MOST_SECONDS)
    try:
        for row in importlib.import_module(module).measure():
            _print(row)
    except BaseException as error:  # pytest's skip, for a missing program, is no Exception
        traceback.print_exc()
        _print_failure(module, f"{type(error).__name__}: {error}")
        sys.exit(_FAILURE_PRINTED)


def _give_up(*_: object) -> None:
    raise SystemExit(f"not done in {MOST_SECONDS} s")  # no `except Exception` swallows it


def _print_failure(module: str, cause: str) -> None:
    cause = one_line(cause, 200).replace("|", "\\|")
    _print(Row(f"`{module}`", f"failed: {cause}"))


def _print(row: Row) -> None:
    print(f"| {row.work} | {row.measured} |", flush=True)
    if row.met is False:
        print(f"That misses its target: {row.target}", file=sys.stderr, flush=True)
