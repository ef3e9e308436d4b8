"""pre-commit's hooks as commands.

pre-commit clones each hook from its forge, for every fresh checkout. To allow a node that host
would give it a way out, so the well-known hooks come from the package index instead.
"""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from swarm.base.errors import BadInput
from swarm.base.nested import Table, table
from swarm.install.repo_template.ci.documents import document
from swarm.install.repo_template.ci.expressions import text_of
from swarm.install.repo_template.ci.matrices import listed
from swarm.install.repo_template.project import Project

FILE = ".pre-commit-config.yaml"
_PYTHON = ("*.py", "*.pyi")
_FILES_OF_TYPE = {"python": "*.py", "pyi": "*.pyi", "jupyter": "*.ipynb"}
# pre-commit fails a hook that mends a file. Without these options the tool fails by itself.
_MENDS = re.compile(
    r" (--(unsafe-|show-)?fix(es)?|--exit-non-zero-on-fix|--write(-changes)?|-w)(?!\S)"
)
_FORMATS = re.compile(r"\b(ruff format|black|isort|prettier)(?!\S)(?!.*--check)")
_MOST_HOOKS = 100


class _Tool(NamedTuple):
    package: str
    options: str
    files: tuple[str, ...] = _PYTHON
    usual_args: tuple[str, ...] = ()


_RUFF = _Tool("ruff", "check --no-fix --force-exclude")
_TOOLS = {
    "ruff": _RUFF,
    "ruff-check": _RUFF,
    "ruff-format": _Tool("ruff", "format --check --force-exclude"),
    "black": _Tool("black", "--check"),
    "isort": _Tool("isort", "--check --filter-files"),
    "flake8": _Tool("flake8", "", ("*.py",)),
    "mypy": _Tool("mypy", "", _PYTHON, ("--ignore-missing-imports", "--scripts-are-modules")),
    "codespell": _Tool("codespell", "", ()),
}


class Hooks(NamedTuple):
    commands: list[str]
    others: list[str]  # the ids of those that only pre-commit can run


def hooks_of(project: Project, words: list[str], skipped: str) -> Hooks | None:
    """For `pre-commit run` with those words. None if it had better run as it is."""
    try:
        config = document(project, FILE)
    except BadInput:
        return None
    every = [
        (repo, table(hook))
        for repo in map(table, listed(config.get("repos")))
        for hook in listed(repo.get("hooks"))
    ][:_MOST_HOOKS]
    if all(repo.get("repo") in ("local", "meta") for repo, _ in every):
        return None
    named = [each for each in every if not _names(each[1]).isdisjoint(words)]
    asked = re.search(r"--(?:hook-)?stage[= ](\S+)", " ".join(words))
    stage = asked[1].removeprefix("pre-") if asked else "commit"
    found = Hooks([], [])
    for repo, hook in named or every:
        name = text_of(hook.get("id"))
        stages = listed(hook.get("stages") or config.get("default_stages") or stage)
        is_due = stage in (text_of(each).removeprefix("pre-") for each in stages)
        if is_due and _names(hook).isdisjoint(map(str.strip, skipped.split(","))):
            if command := _command(project, config, repo, hook):
                found.commands.append(command)
            else:
                found.others.append(name)
    return found if found.commands else None


def _names(hook: Table) -> set[str]:
    return {text_of(hook.get(key)) for key in ("id", "alias")} - {""}


def _files(hook: Table, usual: tuple[str, ...]) -> list[str]:
    """The patterns of the types that it asks for, as far as they are Python's."""

    def of(*keys: str) -> list[str]:
        types = (text_of(each) for key in keys for each in listed(hook.get(key)))
        return [_FILES_OF_TYPE[each] for each in types if each in _FILES_OF_TYPE]

    wanted = of("types") or (usual and of("types_or")) or usual
    return [*wanted, *(f":!{each}" for each in of("exclude_types"))]


def _command(project: Project, config: Table, repo: Table, hook: Table) -> str | None:
    takes_files = text_of(hook.get("pass_filenames")).lower() not in ("false", "no", "off")
    files: tuple[str, ...] = _PYTHON
    if repo.get("repo") == "local":
        is_for_python = "python" in str((hook.get("types"), hook.get("types_or")))
        is_plain = hook.get("language") in ("system", "unsupported")
        if not is_plain or (takes_files and not is_for_python):
            return None
        start, usual = text_of(hook.get("entry")).strip(), []
    else:
        tool, version = _TOOLS.get(text_of(hook.get("id"))), _version(project, repo)
        if not tool or not version or hook.get("entry", tool.package) != tool.package:
            return None
        more = (["--with", text_of(each)] for each in listed(hook.get("additional_dependencies")))
        words = ["uvx", *(word for pair in more for word in pair), f"{tool.package}@{version}"]
        start, usual = shlex.join(words + tool.options.split()), [*tool.usual_args]
        files = tool.files
    given = map(text_of, listed(hook.get("args", usual)))
    command = _FORMATS.sub(r"\1 --check", _MENDS.sub("", f"{start} {shlex.join(given)}".strip()))
    if not takes_files:
        return command
    listing = shlex.join(["git", "ls-files", "-z", *_files(hook, files)])
    return " | ".join((listing, *_filters(config), *_filters(hook), f"xargs -0r {command}"))


def _version(project: Project, repo: Table) -> str | None:
    """A hook that is pinned to a commit has its version in a comment."""
    rev = text_of(repo.get("rev"))
    noted = re.search(rf"{re.escape(rev)}['\"]? *# *(?:frozen: *)?(\S+)", project.sample(FILE))
    versions = (re.fullmatch(r"v?(\d+\.[\d.]+)", each) for each in (rev, noted[1] if noted else ""))
    return next((each[1] for each in versions if each), None)


def _filters(settings: Table) -> Iterator[str]:
    for key, options in (("files", "-zP"), ("exclude", "-zvP")):
        pattern = text_of(settings.get(key)).strip()
        if pattern.startswith("(?x)"):  # grep takes one line
            pattern = re.sub(r"\s+(#.*)?", "", pattern.removeprefix("(?x)"))
        if pattern:
            yield shlex.join(["grep", options, "-e", pattern])
