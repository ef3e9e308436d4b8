"""Which of the project's credentials are hidden from a node: all but those that it made itself."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal

from swarm.base.errors import SwarmError
from swarm.base.limits import MIB
from swarm.config.model import Config, Node
from swarm.system import folders
from swarm.system.credentials import Credentials, credentials_in
from swarm.system.locks import is_held
from swarm.system.paths import read_plain_file, real, repository_top, within, write_private_file
from swarm.system.sandbox import SandboxUnavailable
from swarm.system.view import Access, View

_MOST_COVERED = 1000  # each takes a mount, and bubblewrap takes 9,000 arguments
_LARGEST_RECORDED = 64 * MIB
_COVERED = "covered.json"
_Kind = Literal["made", "hidden"]
# Yarn looks for these in each folder above its own, and fails on one that it cannot read.
_SOUGHT_UPWARDS = (".npmrc", ".yarnrc", ".yarnrc.yml")


def always_hides_credentials(node: Node) -> bool:
    """Any other script sees them, except while it reviews a checkout, with an agent's code."""
    is_exposed = node.kind == "model" or (node.kind == "script" and node.workspace == "worktree")
    return node.sandbox and is_exposed


def hidden_from(view: View) -> Credentials:
    """What was hidden once stays so, though the agent removes the link by which it was found."""
    known = _unchanged(view.config, view.node, "hidden")
    found = credentials_in(view, known=known)
    return found.without(_unchanged(view.config, view.node, "made"))


def withheld_from(view: View) -> set[Path]:
    """What a node may not name either. What a live run has just made is not on record yet."""
    covered = list(_covered_in_live_runs(view.config, view.node))
    if not (covered or always_hides_credentials(view.node)):
        return set()
    return {
        path
        for path in hidden_from(view).paths
        if view.access(path) is not Access.WRITE or all(path in each for each in covered)
    }


def line_that_shows(config: Config, paths: Iterable[Path]) -> str:
    """Returns the line to write in swarm.yaml."""
    return f"read: [{', '.join(_quoted(name_of(config, path)) for path in paths)}]"


def name_of(config: Config, path: Path) -> str:
    root = real(config.root)
    return str(path.relative_to(root) if within(path, root) else path)


class Covers:
    """Hides them from one run's commands, and records the ones that those commands make."""

    def __init__(self, config: Config, node: Node, live_folder: Path) -> None:
        self._config = config
        self._node = node
        self._folder = live_folder
        self._under_way: tuple[View, set[Path]] | None = None  # a command's view, and its covers

    def put_on(self, view: View, workdir: Path, needed: Iterable[Path]) -> dict[Path, Path]:
        """Returns the files that only lose a password, each with the copy that is shown for it.

        Any other cannot be opened. Shown as empty, it could be copied and shipped as that.
        """
        hidden = hidden_from(view).without(map(real, needed))
        if len(hidden.paths) > _MOST_COVERED:
            raise SandboxUnavailable(
                f"over {_MOST_COVERED:,} files look like credentials, such as "
                f"{sorted(hidden.paths)[len(hidden.paths) // 2]}, and so many cannot be hidden",
                "list their folder under `hide`, or commit them if they are no secret",
            )
        for path in hidden.files:
            is_sought = path.name in _SOUGHT_UPWARDS and within(workdir, path.parent)
            view.rules[path] = Access.HIDDEN if is_sought else Access.SEALED
        view.frozen.update(path.parent for path in hidden.paths)
        # A project's first `.env` is most likely to be saved in one of these.
        root = real(self._config.root)
        view.frozen.update((root, repository_top(root) or root, real(self._node.workdir)))
        copies = {path: self._folder / f"cleaned-{n}" for n, path in enumerate(hidden.cleaned)}
        for path, copy in copies.items():
            copy.write_bytes(hidden.cleaned[path])
        self._under_way = view, hidden.paths
        if view.domain:
            _record(self._config, self._node, "hidden", hidden.files)
        draft = self._folder / f"{_COVERED}.new"
        draft.write_text(json.dumps([*map(str, hidden.paths)]))
        draft.replace(self._folder / _COVERED)
        return copies

    def __enter__(self) -> None:
        """A command starts."""

    def __exit__(self, *_: object) -> None:
        """If it cannot be recorded that the command made a file, that file gets hidden."""
        under_way, self._under_way = self._under_way, None
        if under_way is None:
            return
        its_view, covered = under_way
        with contextlib.suppress(OSError, SwarmError):
            (self._folder / _COVERED).unlink()
            view = View(self._config, self._node, "")
            made = credentials_in(view, only=view.domain).files - covered
            # A command in a checkout is not shown the domain, so nothing there was covered.
            made = {path for path in made if its_view.access(path) is Access.WRITE}
            _record(self._config, self._node, "made", made)


def _record(config: Config, node: Node, kind: _Kind, paths: set[Path]) -> None:
    """Adds them, as they are now."""
    if paths:
        digests = {str(path): _digest(path) for path in paths | _unchanged(config, node, kind)}
        if digests != _recorded(config, node.name, kind):
            write_private_file(_record_file(config, node.name, kind), json.dumps(digests).encode())


def _unchanged(config: Config, node: Node, kind: _Kind) -> set[Path]:
    return {
        Path(path)
        for name in (node.name, *node.renamed_from)
        for path, digest in _recorded(config, name, kind).items()
        if digest and digest == _digest(Path(path))
    }


def _recorded(config: Config, node: str, kind: _Kind) -> dict[str, str | None]:
    try:
        return dict(json.loads(_record_file(config, node, kind).read_bytes()))
    except (OSError, ValueError):
        return {}


def _record_file(config: Config, node: str, kind: _Kind) -> Path:
    return folders.records_folder(config, node) / f"{kind}.credentials"


def _digest(path: Path) -> str | None:
    content = read_plain_file(path, _LARGEST_RECORDED)
    return None if content is None else sha256(content).hexdigest()


def _covered_in_live_runs(config: Config, node: Node) -> Iterator[set[Path]]:
    for file in folders.runs_folder(config, node.name).glob(f"*/{_COVERED}"):
        with contextlib.suppress(FileNotFoundError):
            if is_held(file.parent.with_suffix(".lock")):
                yield set(map(Path, json.loads(file.read_bytes())))


def _quoted(name: str) -> str:
    is_plain = all(letter.isalnum() or letter in "._-/" for letter in name)
    return name if is_plain else json.dumps(name)
