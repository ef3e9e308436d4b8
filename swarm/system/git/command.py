"""Runs git so that it starts nothing else: no hook, filter, merge driver, monitor or transport."""

import contextlib
import functools
import os
import re
import resource
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

from swarm.base.errors import SwarmError
from swarm.base.limits import MIB
from swarm.base.text import one_line
from swarm.system.launch import absolute_entries
from swarm.system.paths import memory_file

TIMEOUT = 600.0
LOCK_PATIENCE = 20.0  # for the operator's own git to let go of the index or a branch
LARGE_FILE = 16 * MIB  # git streams a larger one instead of loading it
_OPEN_FILES = 4096  # twice the levels that a path can have
_SETTINGS = {
    "checkout.workers": "0",  # one for each core
    "core.bigFileThreshold": str(LARGE_FILE),
    "core.packedGitLimit": "32m",
    "core.packedGitWindowSize": "8m",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.ignoreStat": "false",
    "core.splitIndex": "false",
    "core.untrackedCache": "false",
    "gc.auto": "0",
    # Git LFS would ask the server that a `.lfsconfig` names, which an agent can write.
    "lfs.url": f"file://{os.devnull}",
    "lfs.skipDownloadErrors": "true",
    "log.showSignature": "false",  # it starts gpg, and puts its words into the log
    "maintenance.auto": "false",
    "merge.directoryRenames": "false",
    "protocol.allow": "never",
    "safe.bareRepository": "explicit",
    "submodule.recurse": "false",
}
# An agent's .gitattributes can call up any driver in the operator's config, and its command may be
# a script in a domain. Whoever stages files asks `unfiltered` which of them that affects.
_DRIVERS = r"^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.command)$"
_STOCK_LFS = ("git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process")
_INHERITED = ("HOME", "XDG_CONFIG_HOME", "TZ", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")


class GitFailed(SwarmError):
    """Git cannot do it now. No agent is to blame, and the operator can mend it."""

    code = "git"


def locked(file: Path | str) -> GitFailed:
    return GitFailed(f"git's lock {file} is not let go", "if no git is running, remove that file")


def _allow_deep_folders() -> None:
    """Git holds each level of a folder open. At the usual limit, it passes over the deeper ones."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < (wanted := min(_OPEN_FILES, hard)):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class Git:
    def __init__(self, top: Path, git_dir: Path | None = None) -> None:
        """With `git_dir`, the `.git` in `top` is not even read."""
        _allow_deep_folders()
        self.top = top
        self._answers: dict[tuple[str, ...], str] = {}
        self._env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._env |= {
            "PATH": absolute_entries(os.environ.get("PATH", "")) or os.defpath,
            "LC_ALL": "C",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_CEILING_DIRECTORIES": str(top.parent),
        }
        if git_dir:
            self._env |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(top)}

    def __call__(self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
        return self.attempt(*args, stdin=stdin, env=env, accept=(0,))[1]

    def names(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self(*args).split("\0")[:-1]

    def attempt(
        self,
        *args: str,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (0, 1),
    ) -> tuple[int, str]:
        full_env = {**self._env, **self._disarmed, **(env or {})}
        deadline = time.monotonic() + LOCK_PATIENCE
        while True:
            done = self._run(args, stdin, full_env)
            complaint = done.stderr.decode(errors="replace")
            is_locked = ".lock': File exists" in complaint
            if done.returncode in accept and not is_locked:
                return done.returncode, os.fsdecode(done.stdout).removesuffix("\n")
            if not is_locked:
                raise GitFailed(f"git {args[0]} failed in {self.top}: {one_line(complaint, 400)}")
            if time.monotonic() > deadline:
                raise locked(complaint.partition("': File exists")[0].rpartition(" '")[2])
            time.sleep(0.05)

    @contextlib.contextmanager
    def output(
        self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None
    ) -> Iterator[IO[bytes]]:
        """Streams the output of a command that prints files. Read it to its end."""
        with memory_file() as given, memory_file() as complaints:
            given.write(os.fsencode(stdin))
            given.seek(0)
            with self._starting(args):
                process = subprocess.Popen(
                    ["git", *args],
                    cwd=self.top,
                    env={**self._env, **self._disarmed, **(env or {})},
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=complaints,
                )
            assert process.stdout
            deadline = threading.Timer(TIMEOUT, process.kill)
            deadline.daemon = True
            deadline.start()
            try:
                with process:
                    yield process.stdout
            finally:
                deadline.cancel()
            if process.returncode:
                complaints.seek(0)
                why = one_line(complaints.read(4096).decode(errors="replace"), 400)
                why = why or f"it was killed, or took over {TIMEOUT:g} s"
                raise GitFailed(f"git {args[0]} failed in {self.top}: {why}")

    def objects(self, ids: Iterable[str]) -> Iterator[tuple[str, Iterator[bytes]]]:
        """Each object that is there, with its content in pieces, which last until the next."""
        with self.output("cat-file", "--batch", stdin="\n".join(ids)) as output:
            while heading := output.readline().split():
                if heading[-1].isdigit():
                    pieces = _pieces(output, int(heading[-1]))
                    yield heading[0].decode(), pieces
                    for _ in pieces:
                        pass
                    output.readline()

    def lasting(self, *args: str) -> str:
        """Remembers the answer, which cannot change if the question names objects only by their
        ids.
        """
        if any(not re.match(r"-|[0-9a-f]{40}", word) for word in args[1:]):
            return self(*args)
        if args not in self._answers:
            self._answers[args] = self(*args)
        return self._answers[args]

    def commit_at(self, name: str) -> str | None:
        return self.attempt("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")[1] or None

    def head_ref(self) -> str:
        """The branch that is checked out, as `refs/heads/NAME`. Empty if there is none."""
        return self.attempt("symbolic-ref", "--quiet", "HEAD")[1]

    def holds(self, commit: str, earlier: str) -> bool:
        is_ancestor = ("merge-base", "--is-ancestor", earlier, commit)
        return self.attempt(*is_ancestor, accept=(0, 1, 128))[0] == 0

    def unfiltered(self, names: Iterable[str]) -> list[str]:
        """The files that the operator's git would pass through a filter, and ours does not."""
        filters = {
            found[1]
            for variable, key in self._disarmed.items()
            if variable.startswith("GIT_CONFIG_KEY_")
            and (found := re.fullmatch(r"filter\.(.*)\.(clean|process)", key))
        }
        listed, affected = nul_ended(names), set[str]()
        # The agent may have changed the rules, in a file that does not land.
        for source in ((), ("--cached",)) if filters else ():
            asking = ("check-attr", *source, "-z", "--stdin", "filter")
            fields = self(*asking, stdin=listed).split("\0")
            pairs = zip(fields[:-1:3], fields[2::3], strict=True)
            affected.update(name for name, value in pairs if value in filters)
        return sorted(affected)

    def forget_config(self) -> None:
        self.__dict__.pop("_disarmed", None)

    @functools.cached_property
    def _disarmed(self) -> dict[str, str]:
        settings = dict(_SETTINGS)
        found = self._run(("config", "-z", "--get-regexp", _DRIVERS), "", self._env)
        for entry in os.fsdecode(found.stdout).split("\0")[:-1]:
            key, _, command = entry.partition("\n")
            if key.startswith("hook."):
                settings[key.removesuffix("command") + "enabled"] = "false"
            elif command not in _STOCK_LFS:
                settings[key] = "false" if key.startswith("merge.") else ""
        env = {"GIT_CONFIG_COUNT": str(len(settings))}
        for index, (key, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return env

    def _run(
        self, args: tuple[str, ...], stdin: str, env: Mapping[str, str]
    ) -> "subprocess.CompletedProcess[bytes]":
        with self._starting(args):
            return subprocess.run(
                ["git", *args],
                cwd=self.top,
                env=env,
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=TIMEOUT,
                start_new_session=True,  # killed along with us, it would leave its lock behind
            )

    @contextlib.contextmanager
    def _starting(self, args: tuple[str, ...]) -> Iterator[None]:
        try:
            yield
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git {args[0]} took over {TIMEOUT:g} s in {self.top}") from None
        except OSError as error:
            raise GitFailed(
                f"cannot run git in {self.top}: {error.strerror}",
                "install it: `sudo apt-get install git`",
            ) from error


def _pieces(output: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (piece := output.read(min(size, MIB))):
        size -= len(piece)
        yield piece


def nul_ended(items: Iterable[str]) -> str:
    return "".join(f"{item}\0" for item in items)
