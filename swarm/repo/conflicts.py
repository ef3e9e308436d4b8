"""Merges a change onto newer commits. A conflict is what git lists as one."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from swarm.system.git.command import Git, GitFailed, nul_ended
from swarm.system.git.index_lines import is_gone
from swarm.system.git.repository import Repository

_BEFORE, _YOURS, _THEIRS = "123"  # git's stages


class Conflict(NamedTuple):
    """What one merge could not decide, with a commit for each side and for their start."""

    before: str
    yours: str
    theirs: str
    marked: list[str]  # files that hold both sides
    unmarked: list[str]  # those that take no markers, and are as `theirs` has them
    labels: list[str]  # what follows each of its markers

    @property
    def files(self) -> list[str]:
        return [*self.marked, *self.unmarked]


class Merge(NamedTuple):
    tree: str
    conflict: Conflict | None


class _Listing(NamedTuple):
    tree: str
    modes: dict[str, dict[str, str]]  # of each file that conflicts, by stage
    involved: set[str]  # those files, and the names that they had before git moved them


def merge(repository: Repository, change: str, onto: str, head: str) -> Merge:
    """The tree of `head` with what `change` did to `onto`.

    `head` need not descend from `onto`: what the operator has dropped since must not come back.
    """
    if head == onto:
        return Merge(repository.tree_of(change), None)
    yours = repository.commit_tree(repository.tree_of(change), [onto], "Your work")
    theirs = repository.commit_tree(repository.tree_of(head), [onto], "Newer commits")
    listing = _listing(repository.git_dir, yours, theirs)
    if not listing.involved:
        return Merge(listing.tree, None)
    mine, newer = repository.differences(onto, yours), repository.differences(onto, theirs)
    real = listing.involved & (mine.keys() | newer.keys())  # git makes up names such as `a~SIDE`
    on_both = [name for name in real if {_YOURS, _THEIRS} <= listing.modes.get(name, {}).keys()]
    marked = with_markers(repository.git, listing.tree, on_both, [yours])
    unmarked = listing.involved.difference(marked)
    back = repository.differences(listing.tree, theirs)
    if any(name in mine and not is_gone(mine[name]) for name in unmarked):
        # If the work has renamed a file, git lists the new name alone.
        unmarked |= {name for name in back if name in newer and is_gone(mine.get(name, ""))}
    folders = tuple(f"{name}/" for name in unmarked)
    unmarked |= {name for name in back if name.startswith(folders)}
    lines = [line for name, line in back.items() if name in unmarked]
    with repository.draft_index(listing.tree) as draft:
        git = repository.git
        lines.sort(key=is_gone, reverse=True)
        git("update-index", "-z", "--index-info", stdin=nul_ended(lines), env=draft)
        for name in marked:
            if _BEFORE not in (modes := listing.modes[name]):  # both added it, and git took ours
                blob = git("rev-parse", f"{listing.tree}:{name}")
                git("update-index", "--cacheinfo", modes[_THEIRS], blob, name, env=draft)
        tree = git("write-tree", "--missing-ok", env=draft)
    named = sorted(unmarked & (mine.keys() | newer.keys()))
    return Merge(tree, Conflict(onto, yours, theirs, marked, named, [yours, theirs]))


def conflicts_between(git_dir: Path, branch: str, head: str) -> list[str]:
    """The files that conflict when two commits are merged as their history has it."""
    return sorted(_listing(git_dir, branch, head).modes)


def with_markers(git: Git, tree: str, names: list[str], labels: Iterable[str]) -> list[str]:
    """Those of the files in which git has written a marker with one of these labels."""
    patterns = [word for label in labels for word in ("-e", f"^[<>][<>]* {label}")]
    found: list[str] = []
    for start in range(0, len(names) if patterns else 0, 200):
        search = ("grep", "-Glaz", *patterns, tree, "--", *names[start : start + 200])
        found += git.attempt(*search)[1].split("\0")[:-1]
    return sorted(each.removeprefix(f"{tree}:") for each in found)


def _listing(git_dir: Path, yours: str, theirs: str) -> _Listing:
    with _with_attributes_of(git_dir, theirs) as git:
        code, output = git.attempt("merge-tree", "--write-tree", "-z", yours, theirs)
    fields = iter(output.split("\0"))
    tree = next(fields)
    modes: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in iter(lambda: next(fields, ""), ""):
        about, _, name = entry.partition("\t")
        mode, _, stage = about.split()
        modes[name][stage] = mode
    involved = set(modes)
    while (count := next(fields, "")).isdecimal():  # advice on submodules may follow
        *names, kind, _ = [next(fields) for _ in range(int(count) + 2)]
        if kind.startswith("CONFLICT"):
            involved.update(names)
    if not tree or (code and not involved):
        raise GitFailed(f"git cannot merge {yours[:12]} and {theirs[:12]}", "merge them yourself")
    return _Listing(tree, dict(modes), involved if code else set())


@contextlib.contextmanager
def _with_attributes_of(git_dir: Path, commit: str) -> Iterator[Git]:
    """Git takes them from the files around it, which may be another branch's, or none."""
    with tempfile.TemporaryDirectory(prefix="cron-swarm-merge-") as folder:
        (top := Path(folder, "files")).mkdir()
        git, index = Git(top, git_dir), {"GIT_INDEX_FILE": f"{folder}/index"}
        entries = git.names("ls-tree", "-rz", commit)
        if found := [e for e in entries if e.endswith(("\t.gitattributes", "/.gitattributes"))]:
            git("update-index", "-z", "--index-info", stdin=nul_ended(found), env=index)
            git("checkout-index", "--all", env=index)
        yield git
