"""Runs each named module's `measure()`, which yields rows, and prints them as a Markdown table."""

import compileall
import sys
from pathlib import Path

from bench.table import print_benchmarks

# Those whose figures docs/performance.md gives. The others run only when they are named.
IN_THE_MANUAL = (
    *("week", "briefing", "setup", "commands", "daemon", "triggers"),
    *("review", "search", "history", "memory", "forge"),
)


def benchmarks() -> list[str]:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [file.stem for file in files if "\ndef measure(" in file.read_text()]


def main(names: list[str]) -> int:
    known = benchmarks()
    if unknown := set(names) - set(known):
        print(f"no benchmark {', '.join(unknown)}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    compileall.compile_dir(Path(__file__).parents[1] / "swarm", quiet=1)  # as pip does
    return print_benchmarks([f"bench.{name}" for name in names or IN_THE_MANUAL])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
