"""Reads git as a person would, byte for byte."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from bench.month.project import SECRET, File, as_checked
from tests.support.git import git
from tests.support.programs import require


class Landing(NamedTuple):
    commit: str
    before: dict[str, File | None]  # the files that it changes
    after: dict[str, File | None]


def landings(repository: Path, peoples: set[str]) -> list[Landing]:
    """All that has reached the main branch, but for people's own commits."""
    commits = git(repository, "rev-list", "--reverse", "--first-parent", "main").split()
    return [_landing(repository, each) for each in commits if each not in peoples]


def fingerprint(repository: Path, commit: str) -> str:
    names = git(repository, "ls-tree", "-r", "--name-only", commit).splitlines()
    wanted = (name for name in names if name == "TODO" or name.endswith("/log.txt"))
    return as_checked(
        {name: _read(repository, "cat-file", "blob", f"{commit}:{name}") for name in wanted}
    )


def holds_a_secret(repository: Path) -> bool:
    """In any object, on a ref or not."""
    return SECRET.encode() in _read(repository, "cat-file", "--batch-all-objects", "--batch")


def _landing(repository: Path, commit: str) -> Landing:
    def file(mode: str, blob: str) -> File | None:
        return File(mode, _read(repository, "cat-file", "blob", blob)) if int(mode) else None

    landing = Landing(commit, {}, {})
    fields = git(repository, "diff-tree", "-r", "-z", f"{commit}^", commit).split("\0")[:-1]
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = about.removeprefix(":").split()
        landing.before[path], landing.after[path] = file(old_mode, old), file(new_mode, new)
    return landing


def _read(repository: Path, *words: str) -> bytes:
    command = [require("git"), "-c", "safe.directory=*", "-C", repository, *words]
    return subprocess.check_output(command)
