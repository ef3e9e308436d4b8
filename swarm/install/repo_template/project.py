"""A project's files as they are committed, since a worktree holds no others."""

import functools
import json
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from swarm.base.errors import BadInput
from swarm.base.limits import MIB
from swarm.base.nested import Table, table
from swarm.system.git.command import Git

LARGEST_MANIFEST = MIB
_LARGEST_SEARCHED = 4 * MIB
_PACKAGE_FILES = ("package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml")


class Proposal(NamedTuple):
    setup: list[str]
    checks: list[str]


class Project:
    def __init__(self, git: Git, commit: str, folder: str) -> None:
        """`folder` is from the top of the repository: empty, or with a slash at its end."""
        self._git, self._commit, self.folder = git, commit, folder
        self._texts: dict[str, str] = {}
        self._settings: dict[str, Table] = {}

    @functools.cached_property
    def _sizes(self) -> dict[str, int]:
        listed = self._git.names("ls-tree", "-zrl", self._commit, "--", self.folder or ".")
        entries = (entry.split("\t", 1) for entry in listed)
        return {
            name.removeprefix(self.folder): int(facts.split()[3])
            for facts, name in entries
            if facts.split()[1] == "blob"
        }

    @property
    def names(self) -> list[str]:
        return list(self._sizes)

    @functools.cached_property
    def _folders(self) -> set[str]:
        return {str(folder) for name in self._sizes for folder in PurePosixPath(name).parents}

    @functools.cached_property
    def _parts(self) -> set[str]:
        paths = map(PurePosixPath, self._sizes)
        folders = {
            path.parent for path in paths if path.name in _PACKAGE_FILES and path.parent.name
        }
        return {name for folder in folders for name in (str(folder), folder.name)}

    def has_folder(self, name: str) -> bool:
        return name in self._folders

    def has_part(self, name: str) -> bool:
        """Whether it is the path or the name of a folder that holds a package."""
        return name in self._parts

    def whole(self) -> "Project":
        """The repository of which this is a folder."""
        return Project(self._git, self._commit, "") if self.folder else self

    def size(self, name: str) -> int:
        return self._sizes.get(name, 0)

    def has(self, *names: str) -> list[str]:
        return [name for name in names if name in self._sizes]

    def holding(self, *names: str) -> list["Project"]:
        """The folders directly below that have one of those files."""
        found = {name.partition("/")[0] for name in self._sizes if name.partition("/")[2] in names}
        return [Project(self._git, self._commit, f"{self.folder}{each}/") for each in sorted(found)]

    def text(self, name: str) -> str:
        if self.size(name) > LARGEST_MANIFEST:
            raise BadInput(f"{self.folder}{name} is over 1 MiB")
        return self.sample(name)

    def sample(self, name: str) -> str:
        """The text of a file that is only searched for a hint, and may be too large for that."""
        if name not in self._texts and 0 < self.size(name) <= _LARGEST_SEARCHED:
            text = self._git("cat-file", "blob", f"{self._commit}:{self.folder}{name}")
            self._texts[name] = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return self._texts.get(name, "")

    def settings(self, name: str) -> Table:
        """A TOML or JSON file that is only asked for a hint. One that cannot be read has none."""
        if name not in self._settings:
            try:
                read = self.toml(name) if name.endswith(".toml") else self.json(name)
            except BadInput:
                read = None
            self._settings[name] = table(read)
        return self._settings[name]

    def toml(self, name: str) -> Any:
        return self._parsed(name, tomllib.loads)

    def json(self, name: str) -> Any:
        return self._parsed(name, json.loads)

    def _parsed(self, name: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self.text(name))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{self.folder}{name} cannot be read ({error})") from None
