"""`setup` and `checks` for a Python project."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from swarm.base.nested import table
from swarm.install.repo_template.project import Project, Proposal

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
_NOT_CODE = ("setup.py", "manage.py", "noxfile.py")
_FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development")  # the leanest first
_REQUIREMENTS = (
    *("requirements-{}.txt", "requirements_{}.txt", "requirements/{}.txt"),
    *("{}-requirements.txt", "{}_requirements.txt", "{}/requirements.txt"),
)


def propose(project: Project) -> Proposal:
    pyproject = project.toml("pyproject.toml")
    extra = _for_tests(table(pyproject, "project", "optional-dependencies")) or _old_extra(project)
    group = _for_tests(table(pyproject, "dependency-groups"))
    if project.has("uv.lock"):
        setup, python = _with_uv(pyproject, extra, group), "uv run --no-sync python"
    elif uses_poetry(project):
        setup, python = _with_poetry(pyproject, extra), "poetry run python"
    else:
        setup, python = _with_pip(project, pyproject, extra, group), "python"
    is_django = project.has("manage.py") and not project.has("pytest.ini", "conftest.py")
    if is_django and not table(pyproject, "tool", "pytest"):
        return Proposal(setup, [f"{python} manage.py test"])
    code = [name for name in project.names if name.endswith(".py") and name not in _NOT_CODE]
    has_tests = any(re.search(r"(^|/)(test_?[^/]*|[^/]*_test)\.py$", name) for name in code)
    # pytest fails where it finds no test.
    is_untested = code and not has_tests and not table(pyproject, "tool", "pytest")
    return Proposal(setup, [] if is_untested else [f"{python} -m pytest -q"])


def uses_poetry(project: Project) -> bool:
    """Only Poetry reads the versions in its own tables and its lock."""
    poetry = table(project.settings("pyproject.toml"), "tool", "poetry")
    has_tables = poetry.keys() & {"dependencies", "dev-dependencies", "group"}
    return bool(has_tables or project.has("poetry.lock"))


def _with_poetry(pyproject: Any, extra: str | None) -> list[str]:
    groups = table(pyproject, "tool", "poetry", "group")
    group = _for_tests([name for name in groups if table(groups, name).get("optional")])
    install = "poetry install"
    install += f" --extras {extra}" if extra else ""
    install += f" --with {group}" if group else ""
    return [install, "poetry run pip install -q pytest"]


def _with_uv(pyproject: Any, extra: str | None, group: str | None) -> list[str]:
    sync = "uv sync --locked"
    sync += " --all-packages" if table(pyproject, "tool", "uv", "workspace") else ""
    sync += f" --extra {extra}" if extra else ""
    sync += f" --group {group}" if group else ""
    return [sync, "uv pip install pytest"]  # which does nothing if the lock has brought it


def _with_pip(project: Project, pyproject: Any, extra: str | None, group: str | None) -> list[str]:
    poetry, wanted = table(pyproject, "tool", "poetry"), []
    is_package = (
        project.has("setup.py")
        or table(pyproject, "build-system")
        or (table(pyproject, "project") and not project.has("requirements.txt"))
    )
    if is_package and poetry.get("package-mode") is not False:
        wanted += ["-e", f".[{extra}]" if extra else "."]
    for_tests = project.has(*(each.format(name) for name in _FOR_TESTS for each in _REQUIREMENTS))
    for name in (*project.has("requirements.txt"), *for_tests[:1]):
        wanted += ["-r", name]
    wanted += ["--group", group] if group else []
    return [shlex.join(["pip", "install", "-q", *wanted, "pytest"])]


def _for_tests(names: Iterable[str]) -> str | None:
    return next((name for name in _FOR_TESTS if name in names), None)


def _old_extra(project: Project) -> str | None:
    """Read from the text: `setup.py` is a program, and nothing is run outside the sandbox."""
    in_code = project.text("setup.py").partition("extras_require")[2]
    in_settings = project.text("setup.cfg").partition("[options.extras_require]")[2]
    return _for_tests(
        re.findall(r"""["'](\w+)["']\s*:""", in_code)
        + re.findall(r"(?m)^(\w+)\s*=", in_settings.partition("\n[")[0])
    )
