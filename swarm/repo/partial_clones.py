"""A partial clone lacks files that nobody has checked out. Our git never fetches one in passing."""

import os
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
        remote = _promisor(git)
        if remote is None or missing <= asked or (config and agents_write_config(config, store)):
            raise _incomplete(store, remote, "they cannot be fetched")
        asked |= missing
        settings = [f"protocol.{each}.allow=always" for each in _TRANSPORTS]
        settings.append("fetch.negotiationAlgorithm=noop")
        options = [word for each in settings for word in ("-c", each)]
        env = {n: os.environ[n] for n in (*NETWORK_VARIABLES, *_FOR_LOGGING_IN) if n in os.environ}
        try:
            git(*options, "fetch", *_ONLY_THOSE, remote, stdin="\n".join(missing), env=env)
        except GitFailed as error:
            said = error.message.partition(f"{store}: ")[2] or "it took too long"
            said = " ".join(map(without_credentials, one_line(said, 300).split()))
            raise _incomplete(store, remote, f"fetching them failed ({said})") from None


def _missing(git: Git, commit: str) -> set[str]:
    listed = git("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
    return {line[1:] for line in listed.splitlines() if line.startswith("?")}


def _promisor(git: Git) -> str | None:
    found = git.attempt("config", "--get-regexp", r"^remote\..*\.promisor$", "true")[1]
    return found.partition(".promisor ")[0].removeprefix("remote.") or None


def _incomplete(store: Path, remote: str | None, why: str) -> GitFailed:
    name = shlex.quote(remote or "origin")
    return GitFailed(
        f"{store} is a partial clone that lacks files which a worktree needs, and {why}",
        f"make it whole: `git config --unset remote.{name}.partialclonefilter; "
        f"git fetch --refetch {name}`",
    )
