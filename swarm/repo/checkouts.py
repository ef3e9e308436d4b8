"""A commit's files in a folder that an agent may write all of.

The folder's `.git` is the agent's: a repository of its own, which borrows the operator's objects.
We never read it. Our git looks at the same files through a folder that no agent can reach.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from swarm.config.model import Config
from swarm.repo.clones import agents_write_config, origin_of, write_git_folder
from swarm.repo.partial_clones import fetch_missing_files
from swarm.repo.scope import Places
from swarm.system.disk import disk_fault
from swarm.system.git.command import Git, nul_ended
from swarm.system.git.places import git_folders
from swarm.system.paths import files_below, real, remove_tree

_STATUS = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all")
# Running the tests writes it, and not every project ignores it.
_NEW_BYTECODE = re.compile(r"\?\? (.*/)?__pycache__/[^/]+\.pyc")
_NOTING_WHAT_IT_READ = {"GIT_OPTIONAL_LOCKS": "1"}  # in our index, or each file is read again


class Changes(NamedTuple):
    files: list[str]
    ignored: list[str]


class Checkout:
    def __init__(
        self,
        config: Config,
        store: Path,
        original: Path,
        path: Path,
        ours: Path,
        origin: str | None = None,
    ) -> None:
        """`store` is the git folder with the objects, and `original` the operator's checkout.

        That has the URL of the `origin`, unless one is given.
        """
        self.path = path
        self.git = Git(path, ours)
        self.borrowed = [store / "objects"]  # what its git must see
        self._config = config
        self._store = store
        self._original = original
        self._ours = ours
        self._origin = origin

    def create(self, commit: str, head: str, refs: Mapping[str, str]) -> None:
        """The agent's git is on `head`, a commit or one of `refs`, and knows those and the tags."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        fetch_missing_files(self._config, self._store, commit)
        self.attach(commit)
        self.git("read-tree", "--reset", "-u", commit)
        self._give_a_repository(commit, head, refs)
        self.add_submodules()

    def add_submodules(self) -> None:
        for name, pinned in self.submodules().items():
            inner = self._submodule(name)
            if inner and Git(inner._store, inner._store).commit_at(pinned):
                remove_tree(inner._ours)
                inner.create(pinned, pinned, {})
                self.borrowed += inner.borrowed

    def attach(self, commit: str | None = None) -> None:
        """Says anew where the objects are, since the folders may have been moved or copied."""
        self._ours.mkdir(mode=0o700, parents=True, exist_ok=True)
        pointer, wanted = self._ours / "commondir", bytes(self._store) + b"\n"
        if not pointer.exists() or pointer.read_bytes() != wanted:
            pointer.write_bytes(wanted)
        if commit:
            (self._ours / "HEAD").write_text(f"{commit}\n")
            if (self._store / "reftable").is_dir():  # where git does not read that file
                remove_tree(self._ours / "reftable")  # and any lock in it
                (self._ours / "reftable").mkdir()
                self.git("update-ref", "--no-deref", "HEAD", commit)
        (self._ours / "index.lock").unlink(missing_ok=True)

    def changes(self) -> Changes:
        """A repository that the agent has made inside counts as its files."""
        env = {} if disk_fault(self._ours) else _NOTING_WHAT_IT_READ
        while True:
            status = self.git("status", *_STATUS, "--ignored=matching", env=env)
            lines = status.split("\0")[:-1]
            inner = [self.path / line[3:] / ".git" for line in lines if _is_repository(line)]
            if not [each for each in inner if _removed(each)]:
                break
        lines = [f"!!{line[2:]}" if _NEW_BYTECODE.fullmatch(line) else line for line in lines]
        return Changes(
            [line[3:] for line in lines if line[0] != "!" and not _is_repository(line)],
            [line[3:] for line in lines if line[0] == "!"],
        )

    def changes_in_submodules(self) -> Iterator[str]:
        for name in self.submodules():
            folder, inner = self.path / name, self._submodule(name)
            if real(folder) != folder or not folder.is_dir():
                yield name
                continue
            if inner and inner._ours.is_dir():
                inner.attach()
                found = [*inner.changes().files, *inner.changes_in_submodules()]
            else:
                found = [*files_below(folder)]
            yield from (f"{name}/{each}" for each in found if ".git" not in each.split("/"))

    def submodules(self) -> dict[str, str]:
        """Each one's folder, with its commit."""
        if not self.git("ls-files", "--", ".gitmodules"):
            return {}
        entries = (line for line in self.git.names("ls-files", "-sz") if line.startswith("160000"))
        return {line.partition("\t")[2]: line.split()[1] for line in entries}

    def has_a_file_named(self, name: str) -> bool:
        """Looks at the committed files, in any folder."""
        pattern = f":(glob)**/{name}"
        return bool(self.git("ls-files", "--", pattern, env={"GIT_LITERAL_PATHSPECS": "0"}))

    def has_stash(self) -> bool:
        return os.path.lexists(self.path / ".git/refs/stash")

    def overlook(self, hidden: Places) -> None:
        """Call this before the agent starts, whose git must not take what it cannot see for
        deleted.
        """
        if names := hidden.names and self.git.names("ls-files", "-z", "--", *hidden.names):
            theirs = {"GIT_INDEX_FILE": str(self.path / ".git/index")}
            flagging = ("update-index", "--skip-worktree", "-z", "--stdin")
            self.git(*flagging, stdin=nul_ended(names), env=theirs)

    def delete(self, name: str) -> None:
        path = self.path / name.removesuffix("/")
        if real(path.parent) == path.parent:
            _removed(path)

    def remove(self) -> None:
        remove_tree(self.path)
        remove_tree(self._ours)

    def _submodule(self, name: str) -> "Checkout | None":
        """Returns None unless the operator's checkout has it: nothing is fetched."""
        folders = git_folders(self._original / name)
        if folders is None or agents_write_config(self._config, folders.common):
            return None
        ours = self._ours / f"module-{crc32(os.fsencode(name)):08x}"
        return Checkout(self._config, folders.common, self._original / name, self.path / name, ours)

    def _give_a_repository(self, commit: str, head: str, refs: Mapping[str, str]) -> None:
        origin = self._origin or origin_of(self.git, self._store, self._original)
        write_git_folder(self.git, self._store, origin, commit, head, refs)
        shutil.copy2(self._ours / "index", self.path / ".git/index")
        with contextlib.suppress(FileNotFoundError):
            further = os.fsdecode((self._store / "objects/info/alternates").read_bytes())
            self.borrowed += [real(self._store / "objects" / each) for each in further.splitlines()]


def _is_repository(line: str) -> bool:
    return line.startswith("??") and line.endswith("/")


def _removed(path: Path) -> bool:
    was_there = os.path.lexists(path)
    with contextlib.suppress(OSError):
        path.unlink()
    remove_tree(path)
    return was_there and not os.path.lexists(path)
