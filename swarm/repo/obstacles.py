"""What of the operator's a landing would overwrite or remove. Git itself spares no ignored file."""

import os
from collections.abc import Mapping
from pathlib import Path

from swarm.repo.originals import as_stored
from swarm.repo.scope import Places, folders_of
from swarm.system.git.command import Git, nul_ended
from swarm.system.git.index_lines import is_file, is_gone
from swarm.system.git.repository import is_file_or_link
from swarm.system.paths import files_below

_MOST_PATHSPECS = 50


class Survey:
    """`before` and `after` have an index line for each changed file. `draft` is the index's copy,
    and is left holding the files as they are after."""

    def __init__(
        self,
        git: Git,
        commits: tuple[str, str],
        before: Mapping[str, str],
        after: Mapping[str, str],
        draft: dict[str, str],
    ) -> None:
        self._git, self._draft = git, draft
        old, new = commits
        removed = {name for name, line in after.items() if is_gone(line) and is_file(before[name])}
        changed = Places(after)
        staged = {name for name in staged_against(git, old) if changed.meet(name)}
        absent = self._drop_flags(before)
        found = staged | (self._modified(before) - absent)
        for name, line in before.items():
            if is_gone(line) or (is_file(after[name]) and not is_file(line)):
                found.update(_in_the_way(git.top, name, removed))
        self._apply(after)
        self.done: set[str] = set()  # as the landing wants them already
        if found:
            unlike = self._modified(after) | (staged & staged_against(git, new))
            unlike |= {name for name in removed if is_file_or_link(git.top / name)}
            self.done = (found & after.keys()) - unlike
        self.obstacles = sorted(found - self.done)

    def _drop_flags(self, before: Mapping[str, str]) -> set[str]:
        """`assume-unchanged` and `skip-worktree` hide edits. Returns what is not checked out."""
        entries = self._git("ls-files", "-zv", env=self._draft).split("\0")[:-1]
        flagged = [each[2:] for each in entries if each[0] != "H" and each[2:] in before]
        if flagged:
            self._apply({name: before[name] for name in flagged})
        return {name for name in flagged if not os.path.lexists(self._git.top / name)}

    def _apply(self, lines: Mapping[str, str]) -> None:
        stdin = nul_ended(lines.values())
        self._git("update-index", "-z", "--index-info", stdin=stdin, env=self._draft)

    def _modified(self, names: Mapping[str, str]) -> set[str]:
        if not self._touched(names):
            return set()
        refresh(self._git, self._draft)  # compares their contents
        touched = self._touched(names)
        return touched - as_stored(self._git, {name: names[name] for name in touched})

    def _touched(self, names: Mapping[str, str]) -> set[str]:
        only = names if len(names) <= _MOST_PATHSPECS else ()
        options = ("-z", "--name-only", "--ignore-submodules=all", "--", *only)
        return names.keys() & self._git("diff-files", *options, env=self._draft).split("\0")


def refresh(git: Git, index: dict[str, str]) -> None:
    options = ("-q", "--ignore-submodules", "--unmerged", "--refresh")
    git.attempt("update-index", *options, env=index, accept=(0, 1, 128))


def staged_against(git: Git, commit: str) -> set[str]:
    return set(git.names("diff-index", "--cached", "-z", "--name-only", "--no-renames", commit))


def _in_the_way(top: Path, name: str, removed: set[str]) -> list[str]:
    """Finds what stands in the way of a new file."""
    for step in (*folders_of(name), name):
        path = top / step
        if path.is_symlink() or not path.is_dir():
            return [step] if os.path.lexists(path) and step not in removed else []
    return [each for file in files_below(top / name) if (each := f"{name}/{file}") not in removed]
