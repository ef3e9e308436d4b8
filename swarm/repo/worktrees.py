"""A checkout of a task's work that lasts for one run. What the run did stays on the branch."""

import contextlib
import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from swarm.config.model import names_a_file
from swarm.repo.branches import Branch, branch_name
from swarm.repo.checkouts import Checkout
from swarm.repo.left_out import LeftOut
from swarm.repo.originals import Originals
from swarm.repo.room import LARGEST_KEPT, Room
from swarm.repo.scope import Places, Scope
from swarm.repo.secret_scan import misnamed_text, secrets_of_a_dead_run
from swarm.system import folders
from swarm.system.git.command import GitFailed
from swarm.system.git.repository import Repository
from swarm.system.git.staging import REMOVED, stage
from swarm.system.paths import open_folder, stamp, write_private_file
from swarm.system.redaction import Redactor

MOST_KEPT = 1000
_CACHE = re.compile(r"(^|/)(__pycache__|node_modules|\.\w+_cache|\.coverage|[^/]+\.egg-info)(/|$)")
_NO_NAME_FOR_GIT = re.compile(r"(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)", re.IGNORECASE)


class Record(NamedTuple):
    """Written once the agent may start, so that anyone can save its work after a kill."""

    identity: str
    base: str
    onto: str
    tip: str | None
    made: dict[str, str]  # what `setup` left, with each file's stamp
    made_folders: list[str]
    is_reopened: bool = False  # `tip` holds an earlier state of these files


def checkout_for(repository: Repository, work: str) -> Checkout:
    config, name = repository.config, repository.node.name
    ours = folders.records_folder(config, name) / f"{work}.git"
    path = folders.work_folder(config, name) / work
    return Checkout(config, repository.store, repository.top, path, ours, repository.origin)


def record_file(repository: Repository, work: str) -> Path:
    return folders.records_folder(repository.config, repository.node.name) / f"{work}.json"


class Worktree:
    def __init__(
        self, repository: Repository, work: str, identity: str, secrets: Callable[[], Redactor]
    ) -> None:
        """`secrets` is asked when the work is saved, since a run learns more on its way."""
        self.repository = repository
        self.branch = Branch(repository, branch_name(repository.config, work), identity)
        self.checkout = checkout_for(repository, work)
        self.path = self.checkout.path
        self.scope = Scope(repository)
        self.fault: str | None = None  # why what was saved is not the whole change
        self._room = Room(self.checkout, repository.store)
        self._secrets = secrets
        self._file = record_file(repository, work)
        self._git_dir = self._file.with_suffix(".git")
        self._record: Record | None = None
        self._saved: Record | None = None  # the last, if the branch then held just these files

    @classmethod
    def left_behind(cls, repository: Repository, work: str) -> "Worktree":
        secrets = partial(secrets_of_a_dead_run, repository.config, repository.node)
        try:
            record = Record(**json.loads(record_file(repository, work).read_bytes()))
        except FileNotFoundError:  # no agent had started, or its work is saved
            return cls(repository, work, "", secrets)
        worktree = cls(repository, work, record.identity, secrets)
        worktree._record = record
        worktree.checkout.attach()
        return worktree

    def create(self, base: str, head: str) -> None:
        """The branch is on `head` already."""
        start = self.branch.tip() or head
        refs = {f"refs/heads/{base}": head, self.branch.ref: start}
        self.checkout.create(start, self.branch.ref, refs)
        for name in self.scope.named.names:
            path = self.path / name
            is_file = names_a_file(self.repository.top / name) or os.path.lexists(path)
            with open_folder(path.parent if is_file and name != "." else path, create=True):
                pass

    def begin(self, base: str, head: str, *, after_setup: bool) -> None:
        """From here on, what changes is the agent's work."""
        made = self._stamps() if after_setup else {}
        made_folders: list[str] = []
        if made:
            options = ("-z", "--others", "--exclude-standard", "--directory")
            new = (n[:-1] for n in self.checkout.git.names("ls-files", *options) if n[-1] == "/")
            filled = Places(made)
            made_folders = [n for n in new if filled.meet(n) and not self.scope.named.lie_below(n)]
        self._write(Record(self.branch.identity, base, head, self.branch.tip(), made, made_folders))

    def save(self) -> str | None:
        """Puts the work on the branch; nothing that changes later counts. Returns any news."""
        news = None
        if self._record and self.path.is_dir():
            is_alone = self.branch.tip() == self._record.tip
            self._saved = self._record if is_alone else None
            try:
                news = self._save(self._record)
            except (GitFailed, PermissionError):  # the agent may have made a file unreadable
                opening_up = ["chmod", "-R", "u+rwX", str(self.path)]
                subprocess.run(opening_up, env={"PATH": os.defpath}, capture_output=True)
                news = self._save(self._record)
        self._file.unlink(missing_ok=True)  # first, or half a checkout would pass for deletions
        self._record = None
        return news

    @property
    def can_reopen(self) -> bool:
        """It cannot if the files lack a person's commit, or saving them has cost some."""
        return self._saved is not None and self._room.fault is None

    def reopen(self, tip: str | None) -> None:
        """What changes is the agent's work again. `tip` is the commit that holds its files."""
        if self._saved:
            self._write(self._saved._replace(tip=tip, is_reopened=True))

    @contextlib.contextmanager
    def setting_up_again(self) -> Iterator[None]:
        """What changes meanwhile is not the agent's work, but for files that it has changed too."""
        record = self._record
        assert record is not None
        its_own = {name for name, mark in self._stamps().items() if record.made.get(name) != mark}
        try:
            yield
        finally:
            made = {name: mark for name, mark in self._stamps().items() if name not in its_own}
            self._write(record._replace(made=record.made | made))

    def put_away(self) -> str | None:
        news = self.save()
        self.checkout.remove()
        return news

    def _save(self, record: Record) -> str | None:
        git = self.checkout.git
        if record.is_reopened:  # the index must say what was checked out, not what was saved
            git("read-tree", "--reset", "HEAD")
        files, ignored = self.checkout.changes()
        files = [name for name in files if record.made.get(name) != stamp(self.path / name)]
        lost = [name for name in ignored if name not in record.made and not _CACHE.search(name)]
        lost += filter(_NO_NAME_FOR_GIT.search, files)
        files = [name for name in files if not _NO_NAME_FOR_GIT.search(name)]
        files = self._room.make(files, ignored)
        secrets = self._secrets()
        mask = secrets.masking_with(REMOVED).text
        originals = Originals(git, self._git_dir, files)
        files = [name for name in files if not originals.is_untouched(name)]
        by_setup = Places(record.made_folders)
        inside = {name for name in files if self.scope.allows(name) and not by_setup.hold(name)}
        unfiltered = set(originals.needing_a_filter(files))
        why = "only the operator can commit a file that has a git filter"
        self._room.give_up(sorted(inside & unfiltered), why)
        lost += [*self._room.lost, *sorted(unfiltered - inside)]
        files, inside = [name for name in files if name not in unfiltered], inside - unfiltered
        misnamed = {n for n in inside if mask(n) != n and os.path.lexists(self.path / n)}
        inside -= misnamed
        self.fault = misnamed_text(map(mask, sorted(misnamed))) if misnamed else self._room.fault
        outside = [name for name in files if name not in inside]
        outside = [*outside, *self.checkout.changes_in_submodules()]
        outside = [name for name in outside if not _CACHE.search(name)]
        kept = [name for name in outside if not self._is_large(name)][:MOST_KEPT]
        lost += sorted(set(outside).difference(kept))
        if self.checkout.has_stash():
            lost.append("(the agent's git stash)")
        if kept or lost:
            with LeftOut(self.branch).adding([*map(mask, kept)], [*map(mask, lost)]) as draft:
                stage(git, kept, secrets, draft)
        if not (inside or record.is_reopened):
            return None
        originals.stage(sorted(inside), secrets)
        tree = git("write-tree")
        with self.repository.lock():
            return self.branch.write_since(record.tip, tree, record.onto, record.base)

    def _stamps(self) -> dict[str, str]:
        """Gives each changed file its stamp, and each ignored one none."""
        files, ignored = self.checkout.changes()
        return {name: stamp(self.path / name) for name in files} | dict.fromkeys(ignored, "")

    def _is_large(self, name: str) -> bool:
        try:
            return (self.path / name).lstat().st_size > LARGEST_KEPT
        except OSError:
            return False

    def _write(self, record: Record) -> None:
        write_private_file(self._file, json.dumps(record._asdict()).encode())
        self._record = record
