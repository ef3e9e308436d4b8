"""The gates that a project's task runners offer, for a project whose CI does not say."""

import re
from collections.abc import Iterable, Iterator

from swarm.base.nested import table
from swarm.config.check_purposes import Gate
from swarm.install.repo_template import purposes
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.python_tasks import nox_sessions, tox_environments, tox_file
from swarm.install.repo_template.recipes import FILES, commands_behind, recipes

# The usual names of a task, the likeliest first.
_NAMES: dict[Gate, tuple[str, ...]] = {
    "lint": ("lint", "lint-check", "check-lint", "lint-ci", "ci-lint", "style", "flake8", "ruff"),
    "format": (
        "format-check",
        "check-format",
        "fmt-check",
        "check-fmt",
        "prettier-check",
        "format",
    ),
    "types": ("typecheck", "type-check", "check-types", "types", "typing", "type", "mypy", "tsc"),
    "tests": ("test", "tests", "test-unit", "pytest", "py"),
}


def tasks(project: Project, manager: str | None) -> Iterator[tuple[str, str]]:
    """A command and its file, for each gate of each language. `manager` is Node's, if any."""
    common = _chosen(project, _of_make_and_just(project), set())
    yield from common.values()
    yield from _chosen(project, _of_python(project), set(common)).values()
    if manager:
        scripts = recipes(project, "", manager)
        # `npm init` writes a test script that only fails.
        names = [name for name, text in scripts.items() if "no test specified" not in text]
        found = _chosen(project, [("package.json", f"{manager} run", names)], set(common))
        if "build" in names and "tests" not in common:
            yield f"{manager} run build", "package.json"
        yield from found.values()


_Runner = tuple[str, str, Iterable[str]]  # its file, the command before a name, and the names


def _chosen(
    project: Project, runners: Iterable[_Runner], covered: set[Gate]
) -> dict[Gate, tuple[str, str]]:
    found: dict[Gate, tuple[str, str]] = {}
    for file, start, names in runners:
        by_plain_name = {re.sub("[:_]", "-", name): name for name in names}
        for gate, usual in _NAMES.items():
            offered = []
            for name in (by_plain_name[each] for each in usual if each in by_plain_name):
                command = f"{start} {name}".replace("pre-commit run lint", "pre-commit run -a")
                behind = commands_behind(command, project, "")
                # A task called `format` mends the files, unless it can be seen not to.
                mends = name == "format" and not purposes.only_looks(behind)
                if gate not in covered and not mends and not purposes.fault_of(command, [], behind):
                    offered.append((purposes.rewrites(behind), command))
            if offered:  # one with `--fix` passes on all that it can mend, so it comes last
                found.setdefault(gate, (min(offered, key=lambda each: each[0])[1], file))
    return {gate: found[gate] for gate in _NAMES if gate in found}


def _of_make_and_just(project: Project) -> Iterator[_Runner]:
    for runner, files in FILES.items():
        for file in project.has(*files)[:1]:
            yield file, runner, recipes(project, "", runner)


def _of_python(project: Project) -> Iterator[_Runner]:
    tool = table(project.settings("pyproject.toml"), "tool")
    yield "pyproject.toml", "poe", table(tool, "poe", "tasks")
    yield "pyproject.toml", "pdm run", table(tool, "pdm", "scripts")
    yield "pyproject.toml", "hatch run", table(tool, "hatch", "envs", "default", "scripts")
    yield tox_file(project), "tox -e", tox_environments(project)
    yield "noxfile.py", "nox -s", nox_sessions(project)
    if project.has(".pre-commit-config.yaml"):
        yield ".pre-commit-config.yaml", "pre-commit run", ["lint"]
