"""The environments of tox and the sessions of nox, read as text. Neither is run to list them."""

import re

from swarm.base.nested import Table, table
from swarm.config.check_purposes import gates_named
from swarm.install.repo_template.project import Project

BARE_TOX = re.compile(r"((?:.* )?tox(?: run| r)?)(?: -v+| --[\w-]+(?:[= ](?:true|false|yes|no))?)*")


def tox_environments(project: Project) -> dict[str, str]:
    """The commands of each one that has a section. The plain one is called `py`."""
    found = {}
    sections = r"(?m)^\[testenv:?([\w.-]*)\]((?:\n(?!\[).*)*)"
    for name, body in re.findall(sections, project.sample("tox.ini")):
        commands = re.search(r"(?m)^commands *=(.*(?:\n[ \t].*)*)", body)
        found[name or "py"] = commands[1] if commands else ""
    settings = _tox_settings(project)
    plain = {"py": settings["env_run_base"]} if "env_run_base" in settings else {}
    for name, env in (plain | table(settings, "env")).items():
        given = table(env).get("commands")
        lists = (
            [each for each in given if isinstance(each, list)] if isinstance(given, list) else []
        )
        found[name] = "\n".join(" ".join(w for w in each if isinstance(w, str)) for each in lists)
    return found


def tox_file(project: Project) -> str:
    return (*project.has("tox.ini", "tox.toml"), "pyproject.toml")[0]


def tox_legs(project: Project) -> dict[str, list[str]]:
    """What its plugin for GitHub runs with each version of Python."""
    legs = table(_tox_settings(project), "gh", "python")
    found = {version: re.findall(r"[\w.-]+", str(names)) for version, names in legs.items()}
    for name in ("tox.ini", "setup.cfg", "pyproject.toml"):
        section = re.search(r"(?m)^\[gh(?:-actions)?\]((?:\n(?!\[).*)*)", project.sample(name))
        for version, names in re.findall(
            r"(?m)^\s+([\w.-]+) *[:=](.*)", section[1] if section else ""
        ):
            found[version] = re.findall(r"[\w.-]+", names)
    return found


def tox_repeats(project: Project, minor: int) -> str:
    """A pattern for the environments that only repeat the tests with another Python.

    It is empty where skipping those would leave no tests, or would lose another gate.
    """
    settings = _tox_settings(project)
    texts = "\n".join(map(project.sample, ("tox.ini", "setup.cfg")))
    in_ini = re.search(r"(?m)^env_?list *=(.*(?:\n[ \t].*)*)", texts)
    listed = in_ini[1] if in_ini else str(settings.get("env_list") or settings.get("envlist"))
    names = re.findall(r"(?:[\w.-]|\{[^{}]*\})+", re.sub("#.*", "", listed))
    by_python = [name for name in names if re.match(r"(py)?[\d{]", name)]
    has_ours = any(re.search(rf"(3\.?|[{{, ]){minor}\b", name) for name in by_python)
    if not has_ours or any(gates_named(name) - {"tests"} for name in by_python):
        return ""
    return rf"pypy|(?!(py)?3\.?{minor}\b)(py[23]\.?|[23]\.)\d"


def nox_sessions(project: Project) -> dict[str, str]:
    """The commands of each, as far as they are written out."""
    sessions = r"(?m)^@(?:nox\.)?session\b([^@]{0,500}?)^def (\w+).*((?:\n(?![\w@]).*)*)"
    return {
        [*re.findall(r"""\bname *= *["']([\w.-]+)""", options), function][0]: "\n".join(
            " ".join(re.findall(r"""["']([\w./-]+)["']""", call)) or "unknown"
            for call in re.findall(r"\.run\(([^()]*)", body)
        )
        for options, function, body in re.findall(sessions, project.sample("noxfile.py"))
    }


def _tox_settings(project: Project) -> Table:
    return project.settings("tox.toml") or table(project.settings("pyproject.toml"), "tool", "tox")
