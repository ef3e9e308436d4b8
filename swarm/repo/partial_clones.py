"""A partial clone lacks files that nobody has checked out. Our git never fetches one in passing."""

import os
import re
import shlex
from pathlib import Path

from swarm.base.text import one_line
from swarm.config.model import Config
from swarm.repo.clones import agents_write_config, without_credentials
from swarm.system.environment import NETWORK_VARIABLES
from swarm.system.git.command import Git, GitFailed

_TRANSPORTS = ("file", "git", "http", "https", "ssh")
_FOR_LOGGING_IN = ("SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "DBUS_SESSION_BUS_ADDRESS")
_ONLY_THOSE = (
    *("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
    *("--no-auto-maintenance", "--filter=blob:none", "--stdin"),
)


def fetch_missing_files(config: Config | None, store: Path, commit: str) -> None:
    """Fetches that commit's, as the operator's own `git worktree add` would.

    `init` has no `config` yet, and so no agent that could have written git's settings.
    """
    if not any(store.glob("objects/pack/*.promisor")):
        return
    git, asked = Git(store, store), set[str]()
    while missing := _missing(git, commit):  # a folder names its files only once it is here
        remotes = _promisors(git)
        if not remotes or missing <= asked or (config and agents_write_config(config, store)):
            raise _incomplete(store, [*remotes, "origin"][0], "they cannot be fetched")
        asked |= missing
        _fetch(git, store, remotes, missing)


def _fetch(git: Git, store: Path, remotes: list[str], missing: set[str]) -> None:
    """From the first remote that has them, which need not be the one that was cloned."""
    settings = [f"protocol.{each}.allow=always" for each in _TRANSPORTS]
    settings.append("fetch.negotiationAlgorithm=noop")
    options = [word for each in settings for word in ("-c", each)]
    env = {n: os.environ[n] for n in (*NETWORK_VARIABLES, *_FOR_LOGGING_IN) if n in os.environ}
    complaints = []
    for remote in remotes:
        try:
            git(*options, "fetch", *_ONLY_THOSE, remote, stdin="\n".join(missing), env=env)
        except GitFailed as error:
            complaints.append(error.message.partition(f"{store}: ")[2] or "it took too long")
        else:
            return
    said = " ".join(map(without_credentials, one_line(complaints[0], 300).split()))
    raise _incomplete(store, remotes[0], f"fetching them failed ({said})")


def _missing(git: Git, commit: str) -> set[str]:
    listed = git("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
    return {line[1:] for line in listed.splitlines() if line.startswith("?")}


def _promisors(git: Git) -> list[str]:
    """Any of three settings makes a remote one. An old git wrote only the last."""
    marked = git.attempt("config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$")[1]
    filtered = git.attempt("config", "--get-regexp", r"^remote\..*\.partialclonefilter$")[1]
    names = re.findall(
        r"(?m)^remote\.(\S+)\.(?:promisor true|partialclonefilter )", f"{marked}\n{filtered}"
    )
    names += git.attempt("config", "extensions.partialClone")[1].split()
    return list(dict.fromkeys(names))


def _incomplete(store: Path, remote: str, why: str) -> GitFailed:
    name = shlex.quote(remote)
    return GitFailed(
        f"{store} is a partial clone that lacks files which a worktree needs, and {why}",
        f"make it whole: `git config --unset remote.{name}.partialclonefilter; "
        f"git fetch --refetch {name}`",
    )
