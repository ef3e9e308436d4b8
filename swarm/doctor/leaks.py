"""Whether an earlier release has left a secret in git, where every node can read it."""

import contextlib
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from swarm.base.errors import SwarmError
from swarm.base.text import count_of, listing
from swarm.config.model import Config
from swarm.doctor.findings import Finding
from swarm.repo.large_files import content_of
from swarm.repo.secret_scan import objects_holding, with_logins
from swarm.system.git.command import Git
from swarm.system.git.places import git_folders
from swarm.system.paths import real, repository_top
from swarm.system.redaction import Redactor
from swarm.system.secrets import redactor_for, reveal

CHECK = "leaks"
_OURS = ("refs/heads/swarm/", "refs/swarm-left-out/")
_THEIRS = (*(f"--exclude={prefix}*" for prefix in _OURS), "--glob=refs/*")
_BY_A_NODE = ("--extended-regexp", r"--committer=\.invalid>$")
_ANY = tuple(range(256))  # exit codes: a damaged repository still shows what it can


def try_leaks(config: Config) -> Iterator[Finding]:
    secrets = with_logins(redactor_for(config))
    for secret in config.secrets:
        if secret.kind == "command":
            with contextlib.suppress(SwarmError):  # another trial reports that
                secrets.add(reveal(secret, config.root))
    for store in _stores(config) if secrets.knows_any else ():
        yield from _Search(store, secrets).findings()


def _stores(config: Config) -> list[Path]:
    places = {config.root, *(path for node in config.nodes.values() for path in node.domain)}
    tops = {top for place in places if (top := repository_top(place))}
    stores = {folders.common for top in tops if (folders := git_folders(top))}
    return sorted(stores.union(real(config.state_dir).glob("forge*.git")))


class _Search:
    def __init__(self, store: Path, secrets: Redactor) -> None:
        self._store, self._secrets = store, secrets
        self._git = Git(store, store)

    def findings(self) -> Iterator[Finding]:
        yield from self._in_kept_work()
        yield from self._in_history()

    def _in_kept_work(self) -> Iterator[Finding]:
        refs = self._git("for-each-ref", "--format=%(refname)", *_OURS).splitlines()
        # An earlier state of a task's branch lasts in a reflog, or as an object on no ref.
        logged = self._git("rev-list", "--reflog", *_BY_A_NODE, "--not", *_THEIRS).split()
        listed = self._git.attempt("fsck", "--unreachable", "--connectivity-only", accept=_ANY)[1]
        loose = re.findall(r"^unreachable \w+ (\w+)$", listed, re.MULTILINE)
        if not (found := self._holding([*self._objects_of([*refs, *logged]), *loose])):
            return
        holding = [ref for ref in refs if not found.isdisjoint(self._objects_of([ref]))]
        logs = [
            ref
            for ref in ("HEAD", *refs)
            if ref not in holding and not found.isdisjoint(self._objects_of(self._log_of(ref)))
        ]
        steps = [self._deletion(ref) for ref in holding]
        steps += [self._command("reflog", "expire", "--expire-unreachable=now", r) for r in logs]
        steps.append(self._command("gc", "--prune=now"))
        for _, pieces in self._git.objects(sorted(found)):
            if content := content_of(self._store, next(pieces, b"")):
                steps.append(shlex.join(["rm", "-f", str(content)]))
        where = listing(holding) or "objects that are on no branch"
        yield Finding(
            CHECK,
            "failed",
            f"{self._store} holds the value of a secret, which nodes can read, in {where}",
            "give the secret a new value. To remove the old one, with any work on those refs and "
            f"every object on no ref, wait until no run is live: `{' && '.join(steps)}`",
        )

    def _in_history(self) -> Iterator[Finding]:
        shown = ("--format=%H", "--raw", "-t", "--root", "--no-abbrev", "--no-renames")
        made_by: dict[str, str] = {}
        commit = ""
        for line in filter(None, self._git("log", *shown, *_BY_A_NODE, *_THEIRS).split("\n")):
            commit = commit if line.startswith(":") else line
            made_by[line.split()[3] if line.startswith(":") else line] = commit
        if commits := sorted({made_by[each][:12] for each in self._holding(made_by)}):
            yield Finding(
                CHECK,
                "failed",
                f"the history in {self._store} holds the value of a secret, in "
                f"{count_of(len(commits), 'commit')} by nodes: {listing(commits)}",
                "give the secret a new value; only rewriting your history removes the old one",
            )

    def _holding(self, ids: Iterable[str]) -> set[str]:
        return set(objects_holding(self._git, self._store, self._secrets, dict.fromkeys(ids)))

    def _objects_of(self, tips: list[str]) -> list[str]:
        """Leaves out the objects of the operator's own history."""
        options = ("--objects", "--no-object-names", "--stdin", "--not", *_THEIRS)
        return self._git("rev-list", *options, stdin="\n".join(tips)).split() if tips else []

    def _log_of(self, ref: str) -> list[str]:
        return self._git.attempt("rev-list", "--walk-reflogs", ref, "--", accept=_ANY)[1].split()

    def _deletion(self, ref: str) -> str:
        if ref.startswith("refs/heads/"):  # this refuses a branch that is checked out
            return self._command("branch", "-D", ref.removeprefix("refs/heads/"))
        return self._command("update-ref", "-d", ref)

    def _command(self, *words: str) -> str:
        return shlex.join(["git", f"--git-dir={self._store}", *words])
