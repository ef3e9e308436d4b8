"""What a command checks, as far as its words tell."""

import re
from collections.abc import Sequence
from typing import Literal

Gate = Literal["tests", "lint", "format", "types"]

_WORDS: dict[Gate, str] = {
    "tests": r"tests?|pytest|unittests?|runtests|doctests?|testing|unit|specs?|vitest|jest|mocha|"
    r"ava|tap|uvu|nextest|nose2|stestr|trial|behave|py3?\d*|cov|coverage",
    "lint": r"lint|linte?rs?|linting|\w+lint|ruff|flake8|pyflakes|pycodestyle|pydocstyle|bandit|"
    r"codespell|precommit|prek|biome|xo|standard|knip|clippy|vet|style|shellcheck|deptry",
    "format": r"format|formatting|fmt|black|isort|prettier|dprint|oxfmt|gofmt|rustfmt|yapf",
    "types": r"types?|typing|typings|typechecks?|typechecking|mypy|\w*pyright|pyrefly|ty|tsc|tsd|"
    r"tsgo|attw|tstyche|flow",
}
_TEST_RUNNERS = "pytest|unittest|vitest|jest|mocha"
_READERS = r"ruff|mypy|flake8|black|isort|pylint|\w*pyright|pyrefly|ty|eslint|prettier|biome|tsc"
_NOT_VALUES = re.compile(
    r"--(only-|no-)?(group|extra|with|package|filter|project|directory|workspace)"
)


def gates_named(text: str) -> frozenset[Gate]:
    """It is empty for words such as `make check`, which could mean any of them."""
    words = re.findall(r"[a-z0-9]+", text.lower().replace("pre-commit", "precommit"))

    def says(pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words)

    found = {gate for gate, pattern in _WORDS.items() if says(pattern)}
    if "format" in found and says("ruff") and not says("check"):
        found.discard("lint")
    # In `mypy src tests` and `pytest types` the last word is a folder.
    if says(_READERS) and not says(_TEST_RUNNERS):
        found.discard("tests")
    elif says(_TEST_RUNNERS) and not says(_READERS):
        found = {"tests"}
    return frozenset(found)


def telling_words(words: Sequence[str]) -> list[str]:
    """The words that may name a tool or a task, which options and most paths do not."""
    telling = []
    for before, word in zip(["", *words], words, strict=False):
        if word == "--test" or word.startswith(("--env=", "--session=")):
            telling.append(word)
        elif not re.search(r"^-|\s", word) and not _NOT_VALUES.fullmatch(before):
            name = re.sub(r"\.(py|sh|[cm]?[jt]s)$", "", word.rpartition("/")[2])
            telling += [] if re.search(r"\.[a-z]", name) else [name]
    return telling
