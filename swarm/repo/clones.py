"""The `.git` of a checkout, as a fresh clone has it: with an `origin`, branches and tags."""

import contextlib
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from swarm.config.model import Config
from swarm.repo.branches import is_a_tasks
from swarm.system.git.command import Git
from swarm.system.paths import within
from swarm.system.view import written_in_place

_ORIGIN = "refs/remotes/origin"
# Over HTTP a token may stand in the user's place, or in the query.
_SECRET_PARTS = re.compile(r"(?<=://)[^/]*@|[?#].*", re.DOTALL)
_SSH_PASSWORD = re.compile(r"(?<=://)([^/:]*):[^/]*@")
_CONFIG = """[core]
repositoryformatversion = 1
bare = false
[extensions]
objectformat = {format}
[user]
name = agent
email = agent@cron-swarm.invalid
[gc]
auto = 0
[remote "origin"]
url = {url}
pushurl = cron-swarm-lands-your-files-so-do-not-push
fetch = +refs/heads/*:refs/remotes/origin/*
"""
_TRACKING = """[branch {name}]
remote = origin
merge = {ref}
"""


def write_git_folder(
    git: Git, store: Path, origin: str, commit: str, head: str, refs: Mapping[str, str]
) -> None:
    """Writes it in `git.top`. It is on `head`, a commit or one of `refs`, and borrows objects."""
    listed = git("for-each-ref", "--format=%(refname) %(objectname)", "refs/tags", _ORIGIN)
    known = dict(line.split(" ") for line in listed.splitlines()) | dict(refs)
    known.pop(f"{_ORIGIN}/HEAD", None)
    config = _CONFIG.format(format="sha1" if len(commit) == 40 else "sha256", url=_quoted(origin))
    files = {
        "HEAD": f"ref: {head}\n" if head in refs else f"{head}\n",
        "objects/info/alternates": f"{store}/objects\n",
    }
    for ref, tip in refs.items():
        if not is_a_tasks(base := ref.removeprefix("refs/heads/")):
            # What is compared with the base must show this change alone, pushed or not.
            known[f"{_ORIGIN}/{base}"] = tip
            files[f"{_ORIGIN}/HEAD"] = f"ref: {_ORIGIN}/{base}\n"
            config += _TRACKING.format(name=_quoted(base), ref=_quoted(ref))
    files["config"] = config
    files["packed-refs"] = "".join(f"{tip} {ref}\n" for ref, tip in known.items())
    theirs = git.top / ".git"
    for folder in ("objects/info", "refs/heads", "refs/tags", _ORIGIN, "info", "hooks"):
        (theirs / folder).mkdir(parents=True)
    for name, text in files.items():
        (theirs / name).write_bytes(os.fsencode(text))
    for name in ("shallow", "info/exclude"):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(store / name, theirs / name)


def origin_of(git: Git, store: Path, original: Path) -> str:
    """The operator's `origin`, with no credential. With none, it is a clone of their own."""
    url = git.attempt("config", "--local", "remote.origin.url")[1]
    if not url:
        return str(store)
    is_a_path = ":" not in url.partition("/")[0]
    return os.path.normpath(original / url) if is_a_path else without_credentials(url)


def without_credentials(url: str) -> str:
    if "ssh://" in url:  # whose user is no secret, and is needed
        return _SSH_PASSWORD.sub(r"\1@", url)
    return _SECRET_PARTS.sub("", url)


def agents_write_config(config: Config, store: Path) -> bool:
    """Whether that git folder lies in a domain, so that its settings may be an agent's."""
    nodes = config.nodes.values()
    return any(within(store, path) for node in nodes for path in written_in_place(config, node))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n") + '"'
