"""The part of a program's output that says what failed, wherever it stands."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise

from swarm.base.text import count_of, plain_text

_LONGEST_LINE = 400
_GAP = "[… {} left out …]"
_GAP_ROOM = 32  # for that mark
_FARTHEST = 40  # lines around a failure
_MOST_FAILURES = 30

# What a test runner, a linter or a compiler says of a failure.
_VERDICT = (
    r"^E {2,}|^_{3,} .+ _{3,}$|^\W*(?:FAIL(?:ED|URE)?|not ok)\b|^ERROR:? \S+(?:\.py| \()"
    r"|^\s*[●✕✖✗✘\u00d7] (?!Console)|^\s*\d+\) \S|Assert\w*(?:Error|Failed)|panicked at"
    r"|^\S+[:(]\d+[:,)].*\berror\b|^\S+\.\w+:\d+:\d+: \S|^\s+\d+:\d+\s+error\b"
    r"|^error(?:\[\w+\])?:|^[A-Z]+\d+ \S"
)
# Passing tests log such lines too, so they count for less.
_COMPLAINT = (
    r"\w(?:Error|Exception)\b|^Traceback |\bERR!|(?i:\b(?:error|fatal|panic|fail(?:ed|s|ure)?"
    r"|cannot|could not|not found|no such|denied|refused|expected|would reformat)\b)"
)
# Passing tests, progress, rows of coverage, and the frames of libraries.
_FILLER = (
    r"^\s*(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN)|\b(?:PASSED|SKIPPED|XFAIL)\b|\.\.\. ok$"
    r"|\[ *\d+%\]$|^\S+(?: +\d+){2,} +[\d.]+%|(?:\| *[\d.]+ *){4}\|"
    r"|^\s+at .*(?:node_modules|node:internal)"
)


def what_failed(output: str, length: int) -> str:
    """Plain text of at most `length` characters, with each gap marked.

    The first failures are kept with the lines around them, then the last ones and the summary.
    """
    text = plain_text(output).strip()
    if len(text) <= length:
        return text
    lines = [_shortened(line.rstrip()) for line in text.split("\n")]
    costs: dict[int, float] = {}
    for index, cost in _candidates(lines):
        costs[index] = min(cost, costs.get(index, cost))
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def gap(before: int, after: int) -> int:
        return min(starts[after] - starts[before + 1], _GAP_ROOM)

    kept, room = [-1, len(lines)], length - _GAP_ROOM
    for index in sorted(costs, key=lambda each: (costs[each], each)):
        at = bisect(kept, index)
        before, after = kept[at - 1], kept[at]
        size = len(lines[index]) + 1 + gap(before, index) + gap(index, after) - gap(before, after)
        if size <= room:
            kept.insert(at, index)
            room -= size
        elif room < _LONGEST_LINE // 4:
            break
    return "\n".join(_with_gaps(lines, kept))


def _shortened(line: str) -> str:
    line = re.sub(r"([^\w\s]|_)\1{9,}", r"\1" * 5, line)  # a rule across the terminal
    if len(line) <= _LONGEST_LINE:
        return line
    return f"{line[: _LONGEST_LINE * 3 // 4]} … {line[-_LONGEST_LINE // 4 :]}"


def _candidates(lines: list[str]) -> Iterator[tuple[int, float]]:
    """Lines with a cost each, of which the lowest are kept."""
    telling = _telling(lines)
    is_telling = set(telling)
    verdicts = [index for index in telling if re.search(_VERDICT, lines[index])]
    complaints = [index for index in telling if re.search(_COMPLAINT, lines[index])]
    weak = (complaints[:2] + complaints[-2:], 12, 2) if verdicts else (complaints, 1, _FARTHEST)
    for places, weight, reach in (verdicts, 1, _FARTHEST), weak:
        first = ((at, rank + 1) for rank, at in enumerate(places[:_MOST_FAILURES]))
        last = ((at, 4 * rank + 2) for rank, at in enumerate(places[:-_MOST_FAILURES:-1]))
        for at, rank in (*first, *last):
            for near in is_telling.intersection(range(at - reach, at + reach)):
                # The next line often says where, or what, so it costs no more.
                distance = max(near - at, 1) if near >= at else 2 * (at - near) + 1
                yield near, weight * rank * distance
    yield len(lines) - 1, 0
    ends = 8 if verdicts else 10 * _FARTHEST  # with no verdict, the ends may be all there is
    for step, index in enumerate(reversed(telling[-ends:]), 1):
        yield index, step**2
    for step, index in enumerate(() if verdicts else telling[:ends], 5):
        yield index, 4 * step**2


def _telling(lines: list[str]) -> list[int]:
    """The numbers of the lines that are no filler. One that only repeats itself counts thrice."""
    seen: dict[str, int] = {}
    found = []
    for index, line in enumerate(lines):
        shape = re.sub(r"\d+", "0", line)
        seen[shape] = seen.get(shape, 0) + 1
        is_repeat = seen[shape] > 3 and len(line) > 20 and not re.search(_VERDICT, line)
        if line and not (is_repeat or re.search(_FILLER, line)):
            found.append(index)
    return found


def _with_gaps(lines: list[str], kept: list[int]) -> Iterator[str]:
    """`kept` begins and ends with a number that lies just outside."""
    for before, index in pairwise(kept):
        missing = lines[before + 1 : index]
        if len("\n".join(missing)) < _GAP_ROOM:  # no longer than its mark
            yield from missing
        else:
            yield _GAP.format(count_of(len(missing), "line"))
        yield from lines[index : index + 1]
