"""One checkout of the operator's, and the part of it that a node may commit."""

import contextlib
import copy
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from swarm.base.text import storable
from swarm.config.model import Config, Node
from swarm.system.git.command import TIMEOUT, Git, GitFailed, nul_ended
from swarm.system.git.index_lines import is_gone
from swarm.system.git.places import checkout_of, git_folders
from swarm.system.guard import QUARANTINE_SUFFIX
from swarm.system.locks import Lock, lock_file, wait_for_lock
from swarm.system.paths import real, repository_top, within
from swarm.system.view import Access, View

_UNFINISHED = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "BISECT_LOG": "a bisection",
}


class Commit(NamedTuple):
    repository: str
    sha: str
    subject: str
    files: list[str]

    def redacted(self, redact: Callable[[str], str]) -> "Commit":
        return self._replace(subject=redact(self.subject), files=[*map(redact, self.files)])


class Repository:
    def __init__(
        self,
        config: Config,
        node: Node,
        top: Path,
        store: Path | None = None,
        origin: str | None = None,
    ) -> None:
        """With `store`, a bare copy of `origin`, git works there, and `top` only places paths."""
        if node.private and not any(within(top, p) for p in node.domain):
            raise GitFailed(
                f"{node.name} is private, and every node can read the history of {top}",
                "make its domain a repository of its own, with `git init` there",
            )
        self.config = config
        self.node = node
        self.top = top
        self.origin = origin
        self.git = Git(store, store) if store else Git(top)
        self.git_dir, self.store = (store, store) if store else _folders_of(top)
        self.domain = [str(path.relative_to(top)) for path in node.domain if within(path, top)]
        self._view = View(config, node, "")

    def for_node(self, node: Node) -> "Repository":
        """Returns the repository as a node sees it that only looks, such as a reviewer."""
        other = copy.copy(self)
        other.node = node
        return other

    def lock(self) -> Lock:
        """Keeps our own runs in line. The operator's git is met by git's own locks."""
        name = f"git-{crc32(bytes(self.top)):08x}"
        lock = wait_for_lock(lock_file(self.config.state_dir, name), TIMEOUT)
        self.git.forget_config()  # a run can last hours
        return lock

    def may_commit(self, name: str) -> bool:
        """Refuses a nested repository, what is in quarantine, and what is hidden from the node."""
        if name.endswith("/") or f"{QUARANTINE_SUFFIX}/" in f"{name}/":
            return False
        return self._view.access(self.top / name) is Access.WRITE

    def changes(self, git: Git) -> dict[str, bool]:
        """The domain's uncommitted files in that checkout, and whether each is staged."""
        if not self.domain:
            return {}
        options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all")
        changes: dict[str, bool] = {}
        for line in git.names("status", *options, "--", *self.domain):
            if self.may_commit(name := line[3:]):
                changes[name] = changes.get(name, False) or line[0] not in " ?" or line[1] == "A"
        return changes

    def current_branch(self) -> str:
        """The branch that is checked out, if it can take a commit now."""
        refuse_unfinished(self.top, self.git_dir)
        if branch := self.git.head_ref():
            return branch
        raise GitFailed(f"no branch is checked out in {self.top}", "switch to one")

    @contextlib.contextmanager
    def draft_index(self, commit: str | None) -> Iterator[dict[str, str]]:
        """The variables that give git an index of our own, holding that commit."""
        with tempfile.TemporaryDirectory(prefix="index-", dir=self.config.state_dir) as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", commit or "--empty", env=env)
            yield env

    def tree_with(self, start: str, lines: Iterable[str]) -> str:
        """The tree of `start`, changed by those lines of `differences`."""
        removals_first = nul_ended(sorted(lines, key=is_gone, reverse=True))
        with self.draft_index(start) as draft:
            self.git("update-index", "-z", "--index-info", stdin=removals_first, env=draft)
            return self.git("write-tree", "--missing-ok", env=draft)  # a partial clone lacks files

    def differences(self, old: str | None, new: str) -> dict[str, str]:
        """Each changed file, with the line that makes an index hold its new state."""
        old = old or self.git("hash-object", "-t", "tree", "--stdin")
        listed = self.git.lasting("diff-tree", "-r", "-z", "--no-renames", old, new)
        fields = listed.split("\0")[:-1]
        return {
            name: f"{record.split()[1]} {record.split()[3]}\t{name}"
            for record, name in zip(fields[::2], fields[1::2], strict=True)
        }

    def tree_of(self, commit: str) -> str:
        return self.git.lasting("rev-parse", "--verify", f"{commit}^{{tree}}")

    def commit_tree(
        self, tree: str, parents: list[str | None], message: str, address: str | None = None
    ) -> str:
        """A commit that lands is given a real `address`, since hosts and rules check that."""
        address = address or f"{self.node.name}@{self.config.name}.invalid"
        env: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": self.node.name, f"GIT_{role}_EMAIL": address}
        options = [word for parent in parents if parent for word in ("-p", parent)]
        return self.git("commit-tree", tree, *options, stdin=storable(message), env=env)

    def operators_address(self) -> str | None:
        git = Git(self.top) if self.top.is_dir() else self.git
        return git.attempt("config", "user.email")[1] or None

    def described(self, sha: str, message: str, files: list[str]) -> Commit:
        return Commit(str(self.top), sha, message.partition("\n")[0], [*map(storable, files)])


def refuse_unfinished(top: Path, git_dir: Path) -> None:
    for marker, what in _UNFINISHED.items():
        if (git_dir / marker).exists():
            raise GitFailed(f"{what} is under way in {top}", "finish or abort it")


def _folders_of(top: Path) -> tuple[Path, Path]:
    if (found := git_folders(top)) is None:
        raise GitFailed(f"{top}/.git is not a repository", "see what `git status` says there")
    other = checkout_of(found.own) if found.own != found.common else None
    if other and other != top and other.exists():
        raise GitFailed(
            f"{top} is a copy of the linked worktree {other}, and git would change that one",
            "make the copy with `git clone` or `git worktree add`",
        )
    return found


def repositories_of(config: Config, node: Node) -> list[Repository]:
    """Those that hold the node's domain."""
    tops = [top for top in dict.fromkeys(map(repository_top, node.domain)) if top]
    if node.domain and not tops:
        raise no_repository(node, node.domain[0])
    return [Repository(config, node, top) for top in tops]


def no_repository(node: Node, path: Path) -> GitFailed:
    return GitFailed(
        f"{node.name} works with git, but {path} is in no repository",
        "run `git init` and commit once, or take `commit` and `workspace: worktree` off the node "
        "(under `concurrency`, write `workspace: temp`)",
    )


def is_file_or_link(path: Path) -> bool:
    return real(path.parent) == path.parent and (path.is_symlink() or path.is_file())
