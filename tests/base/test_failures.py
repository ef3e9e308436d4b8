"""A program's output becomes plain text, and a long one keeps what says what failed."""

import random

import pytest

from swarm.base.failures import what_failed
from swarm.base.text import plain_text

PASSED = [f"tests/test_a.py::test_error_{n} PASSED [ 50%]" for n in range(300)]
TICKED = [f"  ✓ throws Error {n} (1 ms)" for n in range(300)]
LOGGED = [f"ERROR could not reach the queue, try {n}" for n in range(300)]
COVERED = [f"src/module_{n}.py   120   12   90%   1-12" for n in range(300)]
TABLE = [f" module{n}.js |   50 |   100 |   0 |   100 | 3" for n in range(300)]
WORDS = random.Random(1).sample(range(26**4), 600)
PROSE = ["step " + "".join(chr(97 + n // 26**i % 26) for i in range(4)) * 5 for n in WORDS]
FAILURES = {
    "pytest": [">       assert total() == 3", "E       assert 2 == 3", "a.py:7: AssertionError"],
    "unittest": ["FAIL: test_total (t.T)", '  File "t.py", line 7', "AssertionError: 2 != 3"],
    "ruff": ["F401 [*] `os` imported but unused", " --> pkg/a.py:1:8", "1 | import os"],
    "mypy": ['pkg/a.py:3: error: Name "x" is not defined  [name-defined]'],
    "tsc": ["a.ts(1,14): error TS2322: Type 'number' is not assignable to type 'string'."],
    "jest": ["  ● adds up", "    expect(received).toBe(expected)", "    Received: 2"],
    "vitest": [" FAIL  a.spec.ts > adds up", "AssertionError: expected 2 to be 3", " a.ts:3:40"],
    "eslint": ["/src/a.js", "  1:7  error  'x' is never used  no-unused-vars"],
    "node": ["not ok 7 - adds up", "  error: 2 !== 3"],
    "cargo": ["error[E0308]: mismatched types", " --> src/main.rs:2:5"],
    "go": ["--- FAIL: TestTotal (0.00s)", "    a_test.go:9: got 2, want 3"],
}


@pytest.mark.parametrize(
    ("output", "plain"),
    [
        ("\x1b[1;31mred\x1b[0m \x1b(B\x1b[mtext", "red text"),
        ("10%\r50%\r\x1b[Kdone\r\nnext\r\n", "done\nnext\n"),
        ("|\x1b[1G/\x1b[1G\x1b[0Kadded", "added"),
        ("\x1b]8;;https://a.example\x1b\\link\x1b]8;;\x1b\\\x1b]0;title\x07", "link"),
        ("b\x08bold\x07\u202e\tcafé\x1b", "bold\tcafé"),
    ],
)
def test_plain_text_is_what_a_terminal_would_leave(output, plain):
    assert plain_text(output) == plain


@pytest.mark.parametrize("tool", FAILURES)
@pytest.mark.parametrize(
    ("before", "after"), [(PASSED, COVERED), (TICKED, TABLE), (LOGGED, LOGGED), (PROSE, PROSE)]
)
def test_the_error_and_the_summary_outlast_all_around_them(tool, before, after):
    lines = [*before, *FAILURES[tool], *after, "1 failed, 300 passed"]
    shown = what_failed("".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in lines), 1000)
    assert "\n".join(FAILURES[tool]) in shown
    assert shown.endswith("\n1 failed, 300 passed")


def test_an_unknown_programs_complaint_is_found():
    assert "widget: no such size" in what_failed(
        "\n".join([*PROSE, "widget: no such size", *PROSE]), 500
    )


def test_of_many_errors_the_first_come_whole():
    errors = [f"m{n}.py:3: error: Name is not defined" for n in range(500)]
    assert what_failed("\n".join(errors), 1000).startswith("\n".join(errors[:10]))


@pytest.mark.parametrize("seed", range(30))
def test_the_limit_holds_and_every_missing_line_is_counted(seed):
    draw = random.Random(seed)
    kinds = [PASSED, LOGGED, PROSE, ["", "|", "x" * 5000], *FAILURES.values()]
    lines = [
        "start",
        *(draw.choice(draw.choice(kinds)) for _ in range(draw.randint(1, 300))),
        "end",
    ]
    shown = what_failed("\n".join(lines), limit := draw.choice([100, 500, 2500]))
    counts = [int(each.split()[1]) if each.startswith("[…") else 1 for each in shown.split("\n")]
    assert (len(shown) <= limit, sum(counts)) == (True, len(lines))
