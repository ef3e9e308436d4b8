"""Which uncommitted files of the operator's checkout are a node's.

A file is the node's if it changed during one of the node's runs, and has not changed since. A
record in the state folder carries that knowledge from run to run.
"""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from swarm.base.text import listing, storable
from swarm.system import folders
from swarm.system.git.command import GitFailed, nul_ended
from swarm.system.git.index_lines import is_file
from swarm.system.git.repository import Repository, is_file_or_link
from swarm.system.paths import stamp, write_private_file

# It outlives a killed runner, to date the kill. After a power cut, its last beat does that.
_PULSE = """
import os, select, sys
while not select.select([0], [], [], 0.25)[0]:
    os.utime(sys.argv[1])
os.utime(sys.argv[1])
"""


class Record(NamedTuple):
    own: dict[str, str]  # with the state in which a run left each
    mixed: list[str]  # a run changed them while they held the operator's work
    before: dict[str, str] | None = None  # what was uncommitted when the live run began
    run_id: int | None = None
    task_id: int | None = None
    is_saved: bool = False  # a branch holds all that is `own`


class DomainChanges:
    """One process at a time may use it for a node."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._git, self._top = repository.git, repository.top
        self._algorithm = self._git("rev-parse", "--show-object-format")
        node, name = repository.node, f"uncommitted-{crc32(bytes(self._top)):08x}.json"
        self._file = folders.records_folder(repository.config, node.name) / name
        self._pulse = self._file.with_suffix(".pulse")
        self.record = self._read()

    def refresh(self) -> None:
        """Brings the record up to date between runs, also after one that was killed."""
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._collect(until=self._pulse.stat().st_mtime_ns if self._pulse.exists() else 0)

    def note_saved(self, is_saved: bool) -> None:
        self._write(self.record._replace(is_saved=is_saved))

    @contextlib.contextmanager
    def running(self, run_id: int, task_id: int | None) -> Iterator[None]:
        """What changes meanwhile is the node's."""
        before, _ = self._uncommitted()
        self._pulse.touch()
        self._write(self.record._replace(before=before, run_id=run_id, task_id=task_id))
        with subprocess.Popen(
            [sys.executable, "-IS", "-c", _PULSE, self._pulse],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ):
            try:
                yield
            finally:
                self._collect(until=None)

    def refuse_mixed(self) -> None:
        if names := self.record.mixed:
            raise GitFailed(
                f"you have uncommitted changes of your own in {listing(map(storable, names))}, "
                "which it has changed too",
                "commit those files yourself, or discard them",
            )

    def disown(self) -> None:
        """The files stay, as the operator's."""
        self._write(Record({}, []))

    def take_out(self) -> None:
        """Undoes the node's changes, which a branch holds."""
        self.refresh()
        if self.record.own:
            self._check_out(self._git.commit_at("HEAD"), self.record.own)
        self.disown()

    def put_in(self, head: str, commit: str, is_its_own: Callable[[str], bool]) -> None:
        """Makes the node's changes that lead from `head` to `commit`. Call it while `running`."""
        changes = set(filter(is_its_own, self.repository.differences(head, commit)))
        uncommitted, _ = self._uncommitted()
        new = changes - self._files_of(head).keys()  # an ignored file may be there
        in_the_way = changes & uncommitted.keys()
        in_the_way |= {name for name in new if is_file_or_link(self._top / name)}
        if in_the_way:
            raise GitFailed(
                f"the task's earlier work would overwrite {listing(map(storable, in_the_way))} "
                f"in {self._top}",
                "commit, stash or remove your own changes there",
            )
        self._check_out(commit, changes)

    def _check_out(self, commit: str | None, names: Iterable[str]) -> None:
        """It leaves the operator's index alone, and never forces its way through another file."""
        wanted = self._files_of(commit)
        for path in filter(is_file_or_link, (self._top / name for name in names)):
            path.unlink()
            with contextlib.suppress(OSError):
                for folder in path.parents:
                    if folder == self._top or folder in self.repository.node.domain:
                        break
                    folder.rmdir()
        present = nul_ended(name for name in names if name in wanted and is_file(wanted[name]))
        with self.repository.draft_index(commit) as draft:
            self._git("checkout-index", "-z", "--stdin", stdin=present, env=draft)

    def _collect(self, until: int | None) -> None:
        """A run that the record has as live ended at `until`, or else just now."""
        record = self.record
        now, staged = self._uncommitted()
        own = {name: state for name, state in record.own.items() if now.get(name) == state}
        mixed = [name for name in record.mixed if name in now]
        if record.before is not None:
            for name, state in now.items():
                if state == record.before.get(name) or self._changed_after(name, until):
                    continue
                if name not in record.before or name in record.own:
                    own[name] = state
                elif name not in mixed:
                    mixed.append(name)
            if not self.repository.node.sandbox:  # such an agent can run `git add` itself
                self._unstage(staged & own.keys())
                staged -= own.keys()
        own = {name: state for name, state in own.items() if name not in staged}
        self._write(record._replace(own=own, mixed=mixed, before=None))

    def _unstage(self, names: set[str]) -> None:
        if names:
            committed = self._files_of(self._git.commit_at("HEAD"))
            no_blob = "0" * hashlib.new(self._algorithm).digest_size * 2
            lines = nul_ended(committed.get(name, f"0 {no_blob}\t{name}") for name in names)
            self._git("update-index", "-z", "--index-info", stdin=lines)

    def _files_of(self, commit: str | None) -> dict[str, str]:
        return self.repository.differences(None, commit) if commit else {}

    def _changed_after(self, name: str, moment: int | None) -> bool:
        if moment is None:
            return False
        places = (self._top / each for each in (Path(name), *Path(name).parents))
        nearest, *above = (each.lstat() for each in places if os.path.lexists(each))
        # Moving a folder dates the folder alone, and unlike a new file in it, not its contents.
        moved = (info for info in above if info.st_ctime_ns != info.st_mtime_ns)
        return any(info.st_ctime_ns > moment for info in (nearest, *moved))

    def _uncommitted(self) -> tuple[dict[str, str], set[str]]:
        """Each such file of the domain with its state, and those that are staged."""
        self._git.forget_config()  # a run can last hours
        changes = self.repository.changes(self._git)
        staged = {name for name, is_staged in changes.items() if is_staged}
        states = {name: state_of(self._top / name, self._algorithm) for name in changes}
        # Git also lists a file that it would store otherwise today, as under a new `eol`.
        for line in self._git.names("ls-files", "-sz") if changes else ():
            entry, _, name = line.partition("\t")
            if name not in staged and states.get(name) == entry.rpartition(" ")[0]:
                del states[name]
        return states, staged

    def _read(self) -> Record:
        try:
            return Record(**json.loads(self._file.read_bytes()))
        except (OSError, ValueError):
            return Record({}, [])

    def _write(self, record: Record) -> None:
        write_private_file(self._file, json.dumps(record._asdict()).encode())
        self.record = record


def state_of(path: Path, algorithm: str) -> str:
    """Its mode, and the id that git gives to its very bytes. Empty if there is no file."""
    if not is_file_or_link(path):
        return ""
    try:
        info = path.lstat()
        digest = hashlib.new(algorithm, b"blob %d\0" % info.st_size)
        if path.is_symlink():
            digest.update(os.readlink(bytes(path)))  # noqa: PTH115 (a Path drops "." parts)
            return f"120000 {digest.hexdigest()}"
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    except OSError:
        return stamp(path)
    return f"{'100755' if info.st_mode & 0o100 else '100644'} {digest.hexdigest()}"
