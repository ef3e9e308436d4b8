"""Reads files that an agent names: only regular ones that it could read, following no link."""

import contextlib
import functools
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from swarm.base.errors import BadInput, NotFound, Refused
from swarm.config.model import Config, Node
from swarm.system.folders import CHECKOUT_INSIDE, checkout_link
from swarm.system.hidden_credentials import line_that_shows, withheld_from
from swarm.system.paths import by_descriptor, moved, open_entry, real
from swarm.system.view import View

_LONGEST_PATH = 4096


class NodeFiles:
    """One node's files; keep it while reading many. Relative paths start at the config's folder."""

    def __init__(self, config: Config, node: Node, run_id: int | None = None) -> None:
        self._view = View(config, node)
        # The operator's own links, on the way to these folders, are the only ones followed.
        named = sorted({config.root, config.state_dir, *node.domain, *node.read}, reverse=True)
        self._named = {path: real(path) for path in named}
        if run_id is not None and (link := checkout_link(config, node.name, run_id)).is_symlink():
            self._named = {CHECKOUT_INSIDE: link.readlink()} | self._named

    def open(self, path: Path | str) -> BinaryIO:
        named = self._absolute(path)
        with self._entry(named) as entry:
            if not stat.S_ISREG(os.fstat(entry).st_mode):
                raise Refused(f"{named} is a folder", "name a file in it")
            return by_descriptor(entry).open("rb")

    def walk(self, path: Path | str) -> Iterator[Path]:
        """`path` if it is a file, else the files below it in order, leaving out any `.git`."""
        ahead = [self._absolute(path)]
        while ahead:
            named = ahead.pop()
            with self._entry(named) as entry:
                is_folder = stat.S_ISDIR(os.fstat(entry).st_mode)
                names = [each.name for each in by_descriptor(entry).iterdir()] if is_folder else []
            ahead += [named / name for name in sorted(names, reverse=True) if name != ".git"]
            if not is_folder:
                yield named

    @functools.cached_property
    def _credentials(self) -> set[Path]:
        return withheld_from(self._view)

    def _absolute(self, path: Path | str) -> Path:
        if "\0" in str(path):
            raise BadInput("a path cannot hold a NUL", "name a file")
        if len(str(path)) > _LONGEST_PATH:
            raise BadInput(f"a path holds {_LONGEST_PATH} characters at most", "name a file")
        return Path("/", *Path(os.path.normpath(self._view.config.root / path)).parts[1:])

    @contextlib.contextmanager
    def _entry(self, named: Path) -> Iterator[int]:
        path = moved(named, self._named)
        if not self._view.can_name(path):
            node = self._view.node
            raise Refused(
                f"{named} is not among the files that {node.name} can hand over",
                f"put it beside swarm.yaml, or have its folder added to `read` of {node.name}"
                if node.kind == "external"
                else "put the file in your domain or your HOME (each run's /tmp is its own)",
            )
        if path in self._credentials:
            config, node = self._view.config, self._view.node
            raise Refused(
                f"{named} looks like a credential, and is hidden from {node.name}",
                f"leave it out, or have `{line_that_shows(config, [path])}` added to {node.name}",
            )
        try:
            entry = open_entry(path, lambda folder: _check_permitted(folder, os.X_OK))
            try:
                _check_plain(named, os.fstat(entry).st_mode)
                _check_permitted(entry, os.R_OK)
                yield entry
            finally:
                os.close(entry)
        except FileNotFoundError:
            raise NotFound(f"there is no file {named}", "create it, or correct the path") from None
        except NotADirectoryError:
            raise Refused(
                f"{named} leads through a link or a file, and no link is followed",
                "name the real path",
            ) from None
        except OSError as error:
            raise Refused(
                f"cannot read {named}: {error.strerror}", "name a file you can read"
            ) from None


def open_for_node(
    config: Config, node: Node, path: Path | str, run_id: int | None = None
) -> BinaryIO:
    return NodeFiles(config, node, run_id).open(path)


def _check_plain(path: Path, mode: int) -> None:
    if stat.S_ISLNK(mode):
        raise Refused(f"{path} is a link, and no link is followed", "replace it with a real file")
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise Refused(f"{path} is not a regular file", "remove it, or name a regular file")


def _check_permitted(descriptor: int, wanted: int) -> None:
    """Root may open anything, but its agents have no capabilities and go by the mode bits."""
    if os.geteuid() == 0:
        info = os.fstat(descriptor)
        in_group = info.st_gid in (os.getegid(), *os.getgroups())
        if not info.st_mode >> (6 if info.st_uid == 0 else 3 if in_group else 0) & wanted:
            raise PermissionError(13, os.strerror(13))
