"""Finds the project's own credentials, such as its `.env`.

They are found by looking, since nobody lists them. A file that git tracks is none of them,
because every node can read it in the history anyway.
"""

import collections
import contextlib
import fnmatch
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from swarm.base.limits import KIB, MIB
from swarm.config.model import Config, Node
from swarm.system.closed_places import operator_homes
from swarm.system.git.command import Git, GitFailed
from swarm.system.git.passwords import files_without_passwords
from swarm.system.git.places import git_folders, is_git_folder
from swarm.system.paths import read_plain_file, real, repository_top, within
from swarm.system.redaction import Redactor, password_in
from swarm.system.secrets import is_named_as_secret
from swarm.system.view import View

_NAMES = (
    *(".env*", "*.env", ".dev.vars*", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", "[._]netrc"),
    *(".pgpass", ".my.cnf", ".git-credentials", "credentials", "credentials.json"),
    *("*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.tfvars", "*.tfstate*"),
    *(".secrets", "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "auth.json"),
    *("client_secret*.json", ".htpasswd", ".vault-token", ".s3cfg", "kubeconfig", "*.kubeconfig"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
)
_NAMED_BY_FOLDER = ("/.docker/config.json", "/.kube/config")
_SECRET_FOLDER = re.compile(r"\.env.*|\.secrets.*|secrets", re.IGNORECASE)
_MARKS_OF_CODE = {"bin", "__init__.py"}  # a virtual environment may be called `.env` too
# Any other `id_*` has no suffix, so that `id_generator.py` stays in sight.
_NAMED = re.compile("|".join([*map(fnmatch.translate, _NAMES), r"id_[^.]*\Z"]), re.IGNORECASE)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----")
# The files that are searched for a private key, by suffix, with the largest size of each.
_SEARCHED = {
    **dict.fromkeys(("pem", "crt", "cer", "cert", "p8", "asc", "priv"), MIB),
    **dict.fromkeys(("", "json", "txt", "bak", "old"), 16 * KIB),
}
_PACKAGES = ("node_modules", "site-packages")  # their files are published, and very many
_SYSTEM = tuple(map(Path, ("/usr", "/proc", "/sys", "/dev", "/nix", "/snap")))
_MOST_LINKED_FOLDERS = 10_000  # an agent can make a link to any tree
_CLAUDE_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
_VARIABLE = re.compile(r'"([A-Z][A-Z0-9_]*)"\s*:\s*"([^"]+)"')
_ANTHROPIC_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_MASK = "REDACTED"  # which leaves the YAML or JSON valid
_LARGEST = 64 * MIB


class Credentials(NamedTuple):
    files: set[Path]
    cleaned: dict[Path, bytes]  # those that hold a password, with their content less that

    @property
    def paths(self) -> set[Path]:
        return self.files | self.cleaned.keys()

    def without(self, paths: Iterable[Path]) -> "Credentials":
        shown = set(paths)
        cleaned = {path: text for path, text in self.cleaned.items() if path not in shown}
        return Credentials(self.files - shown, cleaned)


def credentials_in(
    view: View, *, only: Sequence[Path] | None = None, known: Iterable[Path] = ()
) -> Credentials:
    """Those that the view shows, by their real paths, but for what the node's settings name.

    The whole project is searched, or `only` those folders. The `known` need not be found again.
    """
    search = _Search(view)
    places = _places_of(view.config) if only is None else only
    opened = (path for path in view.rules if any(within(path, place) for place in places))
    search.walk([*places, *opened])
    tops = [top for place in places if (top := repository_top(place))]
    search.git_folders.update(real(each) for top in tops for each in git_folders(top) or ())
    cleaned = files_without_passwords(search.git_folders, tops)
    cleaned |= settings_without_keys(view.config, view.node)
    found = Credentials(untracked(search.files.union(known)), cleaned)
    named = map(real, (*view.node.read, *view.node.domain))
    return found.without([*named, *(path for path in found.paths if not view.shows(path))])


def _places_of(config: Config) -> set[Path]:
    """The config's folder and each node's, widened to the checkouts that hold them."""
    nodes = config.nodes.values()
    named = {path for node in nodes for path in (node.workdir, *node.domain, *node.shares)}
    places = set(map(real, (config.root, *named)))
    tops = {top for place in places if (top := repository_top(place))}
    return places | tops.difference(operator_homes())


class _Search:
    def __init__(self, view: View) -> None:
        self.files: set[Path] = set()
        self.git_folders: set[Path] = set()
        self._view = view
        self._state = real(view.config.state_dir)
        self._seen: set[Path] = set()
        self._linked: list[Path] = []

    def walk(self, starts: list[Path]) -> None:
        for path in filter(os.path.isfile, starts):
            self._look_at(str(path))
        self._walk(starts, None)
        for target in self._linked:  # which grows meanwhile
            if not within(self._view.config.root, target):
                self._walk([target], _MOST_LINKED_FOLDERS)

    def _walk(self, starts: list[Path], most: int | None) -> None:
        ahead = collections.deque((path, False) for path in starts)
        before = len(self._seen)
        while ahead and (most is None or len(self._seen) - before < most):
            folder, is_all_secret = ahead.popleft()
            if (folder in self._seen and not is_all_secret) or not self._is_searched(folder):
                continue
            self._seen.add(folder)
            entries = _entries(folder)
            if is_git_folder(entries.keys()):
                self.git_folders.add(folder)
                continue
            if _SECRET_FOLDER.fullmatch(folder.name) and _MARKS_OF_CODE.isdisjoint(entries):
                is_all_secret = True
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    ahead.append((folder / name, is_all_secret))
                elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                    self._linked.append(real(entry.path))
                else:
                    self._look_at(entry.path, is_all_secret)

    def _is_searched(self, folder: Path) -> bool:
        if folder.name in _PACKAGES or folder in _SYSTEM or within(folder, self._state):
            return False
        return self._view.shows(folder)

    def _look_at(self, file: str, is_secret: bool = False) -> None:
        """A link counts by its own name, and what it leads to is the credential."""
        name = file.rpartition("/")[2]
        if name.endswith(".pub"):
            return
        is_named = _NAMED.match(name) or file.endswith(_NAMED_BY_FOLDER)
        if is_secret or is_named or _holds_a_private_key(file, name):
            with contextlib.suppress(OSError):
                if (path := real(file)).is_file():
                    self.files.add(path)


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return {entry.name: entry for entry in entries}
    return {}


def _holds_a_private_key(file: str, name: str) -> bool:
    suffix = name.lstrip(".").partition(".")[2].rpartition(".")[2].lower()
    largest = _SEARCHED.get(suffix, _SEARCHED[""] if name.startswith("id_") else 0)
    try:
        is_small = largest > 0 and os.path.getsize(file) <= largest  # noqa: PTH202
    except OSError:
        return False
    return is_small and bool(_PRIVATE_KEY.search(read_plain_file(real(file), largest) or b""))


def untracked(files: set[Path]) -> set[Path]:
    tops = {repository_top(path.parent) for path in files}
    tracked = {name for top in tops if top for name in _tracked_in(top)}
    return {path for path in files if str(path) not in tracked}


def _tracked_in(top: Path) -> Iterator[str]:
    """Nothing is tracked where git cannot say.

    A file that is only staged is not in the history yet.
    """
    with contextlib.suppress(GitFailed):
        names = Git(top).names("ls-tree", "-rz", "--name-only", "HEAD")
        yield from (f"{top}/{name}" for name in names)


def settings_without_keys(config: Config, node: Node) -> dict[Path, bytes]:
    """Each file that holds one, with its content less that."""
    cleaned = _without(real(config.path), _keys_in_config(config))
    has_gateway = node.network is not None and all(backend.cli for backend in node.backends)
    folders = {config.root, *(each.workdir for each in config.nodes.values())}
    for path in {real(folder / name) for folder in folders for name in _CLAUDE_SETTINGS}:
        cleaned |= _without(path, _keys_in_claude_settings(path, has_gateway))
    return cleaned


def _keys_in_claude_settings(path: Path, has_gateway: bool) -> Iterator[str]:
    """Claude Code takes its model's login from the file, unless the gateway holds that."""
    text = _text_of(path)
    login = ("ANTHROPIC_", "CLAUDE_CODE_", *(("AWS_",) if "CLAUDE_CODE_USE_" in text else ()))
    for name, value in _VARIABLE.findall(text):
        is_at_gateway = has_gateway and name in _ANTHROPIC_KEYS
        is_anothers = _is_key(name, value) and not name.startswith(login)
        if is_at_gateway or (is_anothers and untracked({path})):
            yield value


def _keys_in_config(config: Config) -> Iterator[str]:
    """Those that are written out in it. A `notify:` or heartbeat URL is its own password."""
    yield from (url for url in (*config.notify, config.heartbeat_url) if isinstance(url, str))
    if isinstance(config.store, str) and _has_password(config.store):
        yield config.store
    for node in config.nodes.values():
        envs = [node.env, *(backend.env for backend in node.backends)]
        for env in (*envs, *(target.env for target in node.deploys.values())):
            for name, value in env.items():
                if isinstance(value, str) and _is_key(name, value):
                    yield value


def _is_key(variable: str, value: str) -> bool:
    return is_named_as_secret(variable) or _has_password(value)


def _has_password(url: str) -> bool:
    return bool(password_in(url)) or "password=" in url


def _without(path: Path, keys: Iterable[str]) -> dict[Path, bytes]:
    text = _text_of(path)
    clean = Redactor(set(keys)).masking_with(_MASK).text(text)
    return {} if clean == text else {path: os.fsencode(clean)}


def _text_of(path: Path) -> str:
    return os.fsdecode(read_plain_file(path, _LARGEST) or b"")
