"""What the well-known actions of GitHub's workflows do, as commands of this machine."""

import re
import shlex
from typing import NamedTuple

from swarm.install.repo_template.jobs import UNKNOWN, Container, Job
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.services import PORTS

_SETS_UP = {
    "setup-python": ("python", "python-version"),
    "setup-uv": ("python", "python-version"),
    "setup-pdm": ("python", "python-version"),
    "setup-pnpm": ("pnpm", "version"),
    "setup-bun": ("bun", "bun-version"),
    "install-poetry": ("poetry", "version"),
    "actions-poetry": ("poetry", "poetry-version"),
}
# These fetch a tool or carry files between jobs, so a proposal misses nothing without them.
_ROUTINE = re.compile(
    r"checkout|cache|-artifact|(^|[-/])(setup|install)|toolchain|harden-runner|^pypa/hatch"
)
# Some actions take an input under an older name too.
_RENAMED = {"extra_args": "extra-args", "sortPaths": "sort-paths", "isortVersion": "isort-version"}


class _Tool(NamedTuple):
    command: str  # which begins with its package's name
    arguments: dict[str, str]  # the inputs that follow it, with their defaults
    options: tuple[str, ...] = ()  # the inputs that are passed on as options of the same name


_RUNS = {
    "ruff-action": _Tool("ruff", {"args": "check", "src": ""}),
    "psf/black": _Tool("black", {"options": "--check --diff", "src": "."}),
    "isort-action": _Tool("isort", {"configuration": "--check-only --diff", "sort-paths": "."}),
    "py-actions/flake8": _Tool(
        "flake8", {"args": "", "path": "."}, ("ignore", "exclude", "max-line-length")
    ),
    "pyright-action": _Tool("pyright", {"extra-args": ""}, ("project", "warnings")),
    "pre-commit/action": _Tool("pre-commit run", {"extra-args": "--all-files"}),
    "prek-action": _Tool("prek run", {"extra-args": "--all-files"}),
}


def script_of(action: str, inputs: dict[str, str], job: Job, project: Project) -> str | None:
    """None for an action that is not known. Notes in `job` the versions that it sets up."""
    name = action.partition("@")[0].lower()
    short = "setup-pnpm" if name.startswith("pnpm/") else name.rpartition("/")[2]
    if short in _SETS_UP:
        tool, key = _SETS_UP[short]
        # Of one step's versions the last is on PATH. A later step's is for some chore.
        version = ["", *inputs.get(key, "").replace(UNKNOWN, "").split()][-1]
        job.versions[tool] = job.versions.get(tool) or version
    if tool_named := re.search(
        r"(?:setup|install|actions)-(?:cached-)?(uv|pdm|poetry|just|pnpm)$", short
    ):
        job.tools.add(tool_named[1])
    if known := _RUNS.get(name) or _RUNS.get(short):
        return _script_running(known, inputs, project)
    if short == "setup-uv" and inputs.get("activate-environment") == "true":
        return 'uv venv\necho "$PWD/.venv/bin" >> $GITHUB_PATH'
    if short == "install-poetry":
        return "echo VENV=.venv/bin/activate >> $GITHUB_ENV"
    if short == "setup-pnpm" and inputs.get("run_install", "") not in ("", "false"):
        return "pnpm install"
    if short == "cargo":
        return f"cargo {inputs.get('command', '')} {inputs.get('args', '')}"
    if short == "golangci-lint-action":
        return f"golangci-lint run {inputs.get('args', '')}"
    if server := re.search("redis|postgres|mongo", short):
        job.containers.append(_server(server[0], inputs))
        return ""
    if "retry" in short or "xvfb" in short:
        return inputs.get("command") or inputs.get("run")
    return "" if _ROUTINE.search(name) else None


def _script_running(tool: _Tool, given: dict[str, str], project: Project) -> str:
    inputs = given | {new: given[old] for old, new in _RENAMED.items() if given.get(old)}
    package = tool.command.split()[0]
    version = inputs.get("version") or inputs.get(f"{package}-version", "")
    install = shlex.join(["pip", "install", _requirement(package, version, project)])
    if inputs.get("install-only") == "true":
        return install
    words = [tool.command]
    for key in tool.options:
        if (value := inputs.get(key, "")) not in ("", "none", "false"):
            words.append(f"--{key}" if value == "true" else f"--{key} {shlex.quote(value)}")
    words += [inputs.get(key, default) for key, default in tool.arguments.items()]
    return f"{install}\n{' '.join(' '.join(words).split())}"


def _server(kind: str, inputs: dict[str, str]) -> Container:
    env = {
        "POSTGRES_USER": inputs.get("username", ""),
        "POSTGRES_DB": inputs.get("database", "postgres"),
    }
    ports = [f"{port}:{PORTS[kind]}" for key, port in inputs.items() if re.search(r"\bport$", key)]
    return Container(kind, kind, env, ports)


def _requirement(package: str, version: str, project: Project) -> str:
    """Another version of a linter has other opinions, so the project's own is looked for."""
    if re.fullmatch(r"v?[\d.]+", version):
        return f"{package}=={version.lstrip('v')}"
    if re.fullmatch(r"[<>=~][<>=~,\d. ]+", version):
        return package + version.replace(" ", "")
    for name in project.has("uv.lock", "poetry.lock", "pdm.lock"):
        if locked := re.search(rf'name = "{package}"\s+version = "([\d.]+)"', project.sample(name)):
            return f"{package}=={locked[1]}"
    declared = re.search(
        rf"""["']({package} *[<>=~][<>=~,\d. ]+)["']""", project.sample("pyproject.toml")
    )
    return declared[1].replace(" ", "") if declared else package
