"""What one node sees of the file system: the one rule for its sandbox and for files that it names.

Everything is readable until a rule says otherwise, and the rule on the deepest path wins.
"""

import contextlib
import enum
import functools
import os
from pathlib import Path

from swarm.config.model import Config, Node
from swarm.system import folders, tools
from swarm.system.closed_places import (
    moved_cli_folders,
    private_places,
    sealed_places,
    secret_files,
)
from swarm.system.git.places import git_folders
from swarm.system.paths import PlantedLink, lineage, moved, real, repository_top, resolve, within


class Access(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()
    SCRATCH = enum.auto()  # an empty, writable stand-in
    HIDDEN = enum.auto()  # an empty stand-in
    SEALED = enum.auto()  # hidden, and no setting opens anything inside it


_ROOT = Path("/")
_SCRATCH = ("/tmp", "/var/tmp")
_KERNEL = ("/proc", "/dev", "/sys")


class View:
    def __init__(self, config: Config, node: Node, search_path: str | None = None) -> None:
        self.config = config
        self.node = node
        self.rules: dict[Path, Access] = {}
        self.links: dict[Path, str] = {}  # the operator's, on the way to something shown
        self.frozen: set[Path] = set()  # read-only folders whose entries stay as they first were
        self.disposable: set[Path] = set()  # folders whose new entries go with the sandbox
        self.absent: set[Path] = set()  # hidden files that a frozen folder does not even list
        self.moves: dict[Path, Path] = {}  # folders that are shown at another path
        self._closed: list[Path] = []
        self._programs: set[Path] = set()

        for path in private_places():
            self.rules[path] = Access.HIDDEN
        for path in map(real, _SCRATCH):
            self.rules[path] = Access.SCRATCH if node.sandbox else Access.READ
        for path in map(real, sealed_places(config, node)):
            self.rules[path] = Access.SEALED
        self._show_root()
        for path in map(real, moved_cli_folders(node)):
            if path not in self.rules and self.shows(path) and not self.agents_write(path):
                self.rules[path] = Access.HIDDEN
        for path in map(real, node.hide):
            if self.rules.get(path) is not Access.SEALED:
                self.rules[path] = Access.HIDDEN
                self._closed.append(path)
        # An editor saves by replacing a file, which would take the cover away with it.
        covered = map(real, (*secret_files(config), *node.hide))
        self.frozen.update(path.parent for path in covered if not os.path.isdir(path))  # noqa: PTH112
        for path in node.read:
            self.show(path)
        self.domain = tuple(self.show(p, Access.WRITE) for p in written_in_place(config, node))
        for path in (*node.domain, *node.shares) if node.workspace == "worktree" else ():
            self.show(path)
        if node.workspace != "temp":
            with contextlib.suppress(PlantedLink):
                self.offer(node.workdir)
        self._show_history()
        self._search_path = (
            os.environ.get("PATH", os.defpath) if search_path is None else search_path
        )
        self._show_tools(self._search_path)
        self.offer(Path("/etc/resolv.conf"))

    def access(self, path: Path) -> Access:
        return self.rule_over(path)[1]

    def rule_over(self, path: Path) -> tuple[Path, Access]:
        for each in lineage(path):
            if access := self.rules.get(each):
                return each, access
        return _ROOT, Access.READ

    def source_of(self, seen: Path) -> Path:
        """Where that lies which the node sees there."""
        return moved(seen, {inside: path for path, inside in self.moves.items()})

    def shows(self, path: Path) -> bool:
        return self.access(path) in (Access.READ, Access.WRITE)

    def can_name(self, path: Path) -> bool:
        """Whether the node sees at `path` what we see there."""
        if within(path, folders.home_folder(self.config, self.node.name)):
            return True
        if within(path, work := folders.work_folder(self.config, self.node.name)):
            top = worktree_top(self.config, self.node)
            below = path.relative_to(work).parts[1:]
            return not top or not any(within(top.joinpath(*below), p) for p in self.closed_in(top))
        return self.shows(path) and not any(within(path, Path(each)) for each in _KERNEL)

    def show(self, path: Path, access: Access = Access.READ) -> Path:
        """Opens a path that the operator named, and returns where it really is."""
        return self._open(*resolve(path, self.agents_write), access)

    def _open(self, path: Path, links: dict[Path, str], access: Access) -> Path:
        self.links.update(links)
        sealed = any(self.rules.get(each) is Access.SEALED for each in lineage(path))
        if (
            not sealed
            and path not in self._closed
            and (access is Access.WRITE or not self.shows(path))
        ):
            self.rules[path] = access
        return path

    def closed_in(self, top: Path) -> list[Path]:
        """What is hidden below a checkout, besides the state folder."""
        state = real(self.config.state_dir)
        closed = (p for p, access in self.rules.items() if access in (Access.HIDDEN, Access.SEALED))
        return [p for p in closed if p != top and within(p, top) and not within(p, state)]

    def add_checkout(self, top: Path, copy: Path) -> None:
        """Another checkout of `top`: all writable, but for what is hidden there."""
        closed = self.closed_in(top)
        for path, access in list(self.rules.items()):
            if any(within(path, each) for each in closed):
                there = copy / path.relative_to(top)
                if real(there) == there:
                    self.rules[there] = Access.WRITE if self.shows(path) else access
        self.rules[copy] = Access.WRITE

    def hide_originals(self, paths: list[Path]) -> None:
        """The node's own script, its `read` paths and its tools stay in sight."""
        scripts = (Path(word) for word in self.node.command or () if word.startswith("/"))
        wanted = [*filter(os.path.isfile, scripts), *self.node.read]
        wanted = [real(path) for path in wanted if self.shows(real(path))]
        state = real(self.config.state_dir)
        for path in paths:
            if self.shows(path) and not path.is_symlink():
                for each, access in list(self.rules.items()):
                    if access is Access.READ and within(each, path) and not within(each, state):
                        del self.rules[each]
                self.rules[path] = Access.HIDDEN
                if path.is_file():  # a HOME lies below it, and tools fail on an empty manifest
                    self.absent.add(path)
                    self.frozen.add(path.parent)
        self.rules.update((path, Access.READ) for path in wanted if not self.shows(path))
        programs, self._programs = self._programs, set()
        self._show_tools(self._search_path)
        for program in programs:
            self.show_program(program)

    def show_program(self, program: Path) -> None:
        if program in self._programs:
            return
        self._programs.add(program)
        with contextlib.suppress(PlantedLink):
            target, links = resolve(program, self.agents_write)
            if target.is_file():
                self.links.update(links)
                # A venv's python is a link, and needs the venv as well as the interpreter.
                for each in (*(link for link in links if link.name == program.name), target):
                    if not self.shows(each):
                        for part in tools.installation_of_program(each):
                            self.offer(part)
                        for python in tools.python_of(each):
                            self.show_program(python)

    def agents_write(self, path: Path) -> bool:
        """Whether `path` is in any node's domain, HOME or workspace."""
        return not self._agents_places.isdisjoint(lineage(path))

    @functools.cached_property
    def _agents_places(self) -> set[Path]:
        name = self.node.name
        places = {folders.home_folder(self.config, name).parent}
        places.add(folders.work_folder(self.config, name).parent)
        places.update(self.config.live_domains)
        return places.union(
            real(path)
            for node in self.config.nodes.values()
            for path in (*node.domain, *node.shares)
        )

    def offer(self, path: Path) -> None:
        """Shows something that the operator did not name, unless that would undo a rule."""
        if not os.path.lexists(path):
            return
        target, links = resolve(path, self.agents_write)
        if target not in self.rules and not any(within(target, each) for each in self._closed):
            self._open(target, links, Access.READ)

    def _show_root(self) -> None:
        root, links = resolve(self.config.root, lambda _: False)
        self.links.update(links)
        if root not in self.rules:
            self.show(root)
        elif not self.shows(root):
            # swarm.yaml lies directly in the home or /tmp, whose dot files stay hidden.
            for entry in root.iterdir():
                if not entry.name.startswith(".") and not entry.is_symlink():
                    self.offer(entry)

    def _show_history(self) -> None:
        """Git's folders may lie above the config's, or beside it. A home's own stay hidden."""
        top = repository_top(real(self.config.root))
        if top and self.rules.get(top) is not Access.HIDDEN and (found := git_folders(top)):
            with contextlib.suppress(PlantedLink):
                for path in dict.fromkeys((top / ".git", found.common)):
                    self.offer(path)

    def _show_tools(self, search_path: str) -> None:
        for folder in tools.added_folders(search_path):
            with contextlib.suppress(PlantedLink):
                target, links = resolve(folder, self.agents_write)
                if self.agents_write(target):
                    continue
                self.links.update(links)
                if not self.shows(target):
                    for part in tools.installation_of_folder(target):
                        self.offer(part)
                for program in (*tools.linked_programs(target), *tools.wrapped_programs(target)):
                    self.show_program(program)


def who_can_read(config: Config, path: Path) -> str | None:
    """One node stands for all that open and hide the same paths."""
    sandboxed = [n for n in config.nodes.values() if n.sandbox and n.kind != "external"]
    unlike = {(node.read, node.hide): node for node in reversed(sandboxed)}
    owners = [node for node in sandboxed if any(map(path.is_relative_to, node.domain))]
    return next((n.name for n in (*owners, *unlike.values()) if View(config, n).shows(path)), None)


def worktree_origin(config: Config, node: Node) -> Path:
    """A node's worktrees are of the repository that holds this."""
    return (
        real(config.root) if node.owns_the_rest else (*node.domain, *node.shares, node.workdir)[0]
    )


def worktree_top(config: Config, node: Node) -> Path | None:
    """The top of that repository, below which its files are named."""
    return node.forge_top or repository_top(worktree_origin(config, node))


def written_in_place(config: Config, node: Node) -> tuple[Path, ...]:
    """The paths of its domain for which no worktree stands in."""
    top = node.workspace == "worktree" and worktree_top(config, node)
    return tuple(path for path in node.domain if not (top and within(path, top)))
