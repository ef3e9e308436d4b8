"""Turns a node's view into bubblewrap's mount options."""

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from swarm.system.paths import moved, open_entry, real, within
from swarm.system.view import Access, View

_SHOWN = (Access.READ, Access.WRITE)
_MOST_FROZEN_ENTRIES = 500  # each takes a mount


class Mounts:
    """`options` hold while `descriptors` are open."""

    def __init__(self, view: View, extra: Mapping[Path, Path], empty_file: Path) -> None:
        """`extra` maps paths inside to what is shown there read-only, if it exists."""
        self.options: list[str] = []
        self.descriptors: list[int] = []
        self._view = view
        self._empty_file = empty_file
        self._blanked: list[Path] = []
        self._state = real(view.config.state_dir)

        rules = dict(view.rules)
        rules.update((path, Access.SEALED) for path in _listening_sockets() if view.shows(path))
        rules = {path: access for path, access in rules.items() if self._matters(path, access)}
        for path in list(rules):
            rules.update((each, Access.WRITE) for each in self._folders_to_pin(path))
        frozen = entries_to_freeze(view)
        disposable = _entries_within_limit(view, view.disposable, _SHOWN)
        listed = (entry for each in (frozen | disposable).values() for entry in each)
        entries = set(listed).difference(rules, extra)
        absent = {path for path in view.absent if path.parent in frozen and not view.shows(path)}
        try:
            for path in sorted({*rules, *frozen, *disposable, *entries} - absent, key=self._inside):
                if path in disposable:
                    self.options += ["--tmpfs", str(self._inside(path))]
                elif path in frozen:
                    self.options += self._mount(path, Access.HIDDEN)
                elif path in entries:
                    self.options += self._mount_entry(path)
                else:
                    self.options += self._mount(path, rules[path])
        except BaseException:
            self.close()
            raise
        if frozen or disposable:  # such a folder is a file system of its own
            self.options += ["--setenv", "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1"]
        for link, target in view.links.items():
            if view.access(link.parent) in (Access.HIDDEN, Access.SCRATCH):
                self.options += ["--symlink", target, str(self._inside(link))]
        for inside, source in extra.items():
            self.options += ["--ro-bind-try", str(source), str(self._inside(inside))]
        for path in self._blanked:
            self.options += ["--remount-ro", str(self._inside(path))]

    def close(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.pop())

    def _inside(self, path: Path) -> Path:
        return moved(path, self._view.moves)

    def _matters(self, path: Path, access: Access) -> bool:
        if not os.path.lexists(path):
            return False
        if access in (Access.WRITE, Access.SCRATCH):
            return True
        around = self._view.access(path.parent)
        if access is Access.READ:
            return around is not Access.READ
        # Below a private /tmp too, so that a write to the home fails instead of vanishing.
        return around in _SHOWN or (around is Access.SCRATCH and path.is_dir())

    def _folders_to_pin(self, path: Path) -> Iterator[Path]:
        """A mount point cannot be renamed, so what is guarded below it keeps its path."""
        top, access = self._view.rule_over(path.parent)
        if access is Access.WRITE:
            yield from (each for each in path.parents if each != top and within(each, top))

    def _mount(self, path: Path, access: Access) -> list[str]:
        inside = str(self._inside(path))
        if access is Access.SCRATCH:
            return ["--perms", "1777", "--tmpfs", inside]
        if access in _SHOWN:
            bind = "--bind" if access is Access.WRITE else "--ro-bind"
            if not self._is_in_reach_of_others(path):
                return [bind, str(path), inside]
            self.descriptors.append(open_entry(path))
            if stat.S_ISLNK(os.fstat(self.descriptors[-1]).st_mode):
                return []
            return [f"{bind}-fd", str(self.descriptors[-1]), inside]
        if path.is_dir():
            self._blanked.append(path)
            return ["--tmpfs", inside]
        # /dev/null cannot be opened on such a mount. A `hide` file reads as empty instead, because
        # git gives up on a tracked file that it cannot read.
        stand_in = self._empty_file if access is Access.HIDDEN else os.devnull
        return ["--ro-bind", str(stand_in), inside]

    def _mount_entry(self, path: Path) -> list[str]:
        """It may go at any moment, as git's locks do."""
        inside = str(self._inside(path))
        with contextlib.suppress(FileNotFoundError):
            if path.is_symlink():
                return ["--symlink", str(path.readlink()), inside]
            access = self._view.access(path)
            if access is Access.WRITE or self._is_in_reach_of_others(path):
                return self._mount(path, access)
            return ["--ro-bind-try", str(path), inside]
        return []

    def _is_in_reach_of_others(self, path: Path) -> bool:
        """Whether a running agent could put a link there before bubblewrap looks."""
        view = self._view
        if view.disposable and view.access(path.parent) is Access.WRITE:
            return True  # a service starts beside the commands of its own run
        if path in view.moves:
            return True  # another run's `setup` may write the folder above a package store
        if within(path, self._state) or view.access(path.parent) is Access.WRITE:
            return False
        return view.agents_write(path.parent)


def entries_to_freeze(view: View) -> dict[Path, list[Path]]:
    return _entries_within_limit(view, view.frozen, (Access.READ,))


def _entries_within_limit(
    view: View, folders: set[Path], accesses: tuple[Access, ...]
) -> dict[Path, list[Path]]:
    """Each of the folders with what is in it, the outermost first, up to a limit."""
    found, room = {}, _MOST_FROZEN_ENTRIES
    below_the_top = (folder for folder in folders if folder.name)
    for folder in sorted(below_the_top, key=lambda path: (len(path.parts), path)):
        with contextlib.suppress(OSError):
            if view.access(folder) in accesses and len(entries := [*folder.iterdir()]) <= room:
                found[folder] = entries
                room -= len(entries)
    return found


def _listening_sockets() -> set[Path]:
    """A read-only mount does not stop a connection, so each visible socket file is covered."""
    try:
        table = os.fsdecode(Path("/proc/net/unix").read_bytes())
    except OSError:
        return set()
    names = {line.split(None, 7)[-1] for line in table.splitlines() if " /" in line}
    paths = {real(name) for name in names if not name.startswith(("/proc/", "/dev/", "/run/"))}
    return {path for path in paths if os.access(path, os.W_OK) and path.is_socket()}
