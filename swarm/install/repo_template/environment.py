"""Stands in for CI's machine, on which `pip install` just works and a tool is one action away.

What CI installs for the whole machine goes into a folder of the worktree, which is put on PATH.
"""

import posixpath
import re
import shlex
from dataclasses import replace
from typing import NamedTuple

from swarm.install.repo_template.lines import CHOOSE_TASKS, Line, Reading
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.python_tasks import BARE_TOX, tox_legs, tox_repeats
from swarm.install.repo_template.services import is_for_a_service, localized
from swarm.install.repo_template.shell import is_plain
from swarm.install.repo_template.tool_installs import with_pip
from swarm.install.repo_template.toolchain import FROM_NPM, FROM_PYPI, Toolchain

Command = str | list[str]

# These make `.venv` themselves, and remove from it what the project does not declare.
_OWNS_THE_VENV = re.compile(
    r"uv (sync|run|venv)|poetry |pdm |pipenv |.*(venv|virtualenv) \S*\.venv"
)
_USES_PYTHON = re.compile(r"(pip|python)[\d.]*( |$)|pipx install|uv (tool install|pip .*--system)")
_INSTALLS_A_TOOL = re.compile(
    r"((python[\d.]* -I?m )?pip[3x]?|uv tool|uv pip(?=.*--system)) install"
)
_GLOBAL_NPM = re.compile(r"npm (?=.*(?<!\S)(-g|--global)\b)(\S+ )*?(i|install|add)\b")
_WHOLE_INSTALL = re.compile(r"(npm|pnpm|yarn|bun)( (ci|i|install))?( --(?!filter)\S+)*")
_PYTHON_OPTION = re.compile(
    r"""( (?:--python|-p)[ =])(["']?)(3\.[\d.]+|\$\(cat \S*python-version\S*\))\2(?!\S)"""
)
_FLAKE8_FILES = (".flake8", "setup.cfg", "tox.ini")
_LOCALE = re.compile(r"""\b((?:LANG|LC_[A-Z]+)=["']?)([a-z]{2}_[A-Z]{2})[\w.-]*""")


class Proposed(NamedTuple):
    command: Command
    source: str


class Environment:
    def __init__(
        self, readings: list[Reading], project: Project, within: str, toolchain: Toolchain
    ) -> None:
        self._project, self._within, self._toolchain = project, within, toolchain
        # The job with the tests decides the versions, and the quicker jobs are checked first.
        self._readings = sorted(readings, key=lambda each: "tests" not in each.gates)
        self._versions = {
            k: v for r in self._readings[::-1] for k, v in r.job.versions.items() if v
        }
        self._python = toolchain.python_for(project, self._versions.get("python", ""))
        lines = [line for each in self._readings for line in each.setup]
        lines += [line for each in self._readings for line in each.checks]
        self._commands = [" ".join(words) for line in lines for words in _outside_tox(line)]
        self.programs = {each.partition(" ")[0] for each in self._commands}
        self._from_pypi, self._from_npm = self._lacking()
        self._is_managed = any(map(_OWNS_THE_VENV.match, self._commands))
        self._has_venv = bool(self._from_pypi) or any(map(self._uses_python, readings))
        self._folder = self._choose_folder()
        self.env = self._for_services()

    def setup(self) -> list[Proposed]:
        found = self._preparation()
        seen: set[tuple[str, str]] = set()
        for reading in self._readings:
            for line in reading.setup:
                whole = _WHOLE_INSTALL.fullmatch(line.text)
                if (key := (whole[1] if whole else line.text, line.folder)) not in seen:
                    if line.text.startswith("uv sync") and any("uv sync" in s for s, _ in seen):
                        line = replace(line, text=f"{line.text} --inexact")  # jobs share the venv
                    seen.add(key)
                    found.append(self._proposed(line, reading))
        return found

    def checks(self) -> list[Proposed]:
        found: dict[tuple[str, ...], Proposed] = {}
        for reading in sorted(self._readings, key=lambda each: "tests" in each.gates):
            for line in reading.checks:
                found.setdefault(line.identity, self._proposed(line, reading))
        return list(found.values())

    def _lacking(self) -> tuple[list[str], list[str]]:
        installed: set[str] = set()
        lacking = {tool for each in self._readings for tool in each.job.tools}
        for command in self._commands:
            if not command.startswith("pipx install"):  # which pip does here
                lacking |= {command.partition(" ")[0]} - installed
            if found := _INSTALLS_A_TOOL.match(command):
                installed.update(
                    re.findall(r"[\w-]+", command[found.end() :].replace("uv", "uv uvx"))
                )
        toolchain, versions = self._toolchain, self._versions
        from_pypi = (
            toolchain.pypi_package(name, versions) for name in sorted(lacking & FROM_PYPI.keys())
        )
        from_npm = (
            toolchain.npm_package(name, versions, self._project)
            for name in sorted((self.programs | lacking) & FROM_NPM.keys())
        )
        return sorted(set(filter(None, from_pypi))), sorted(set(filter(None, from_npm)))

    def _uses_python(self, reading: Reading) -> bool:
        behind = [
            words for line in (*reading.setup, *reading.checks) for words in _outside_tox(line)
        ]
        if any(_USES_PYTHON.match(" ".join(words)) for words in behind):
            return True
        if not self._is_managed and any(words[:2] == ["uv", "pip"] for words in behind):
            return True
        # A script of the project's may call pip, and a tool may look for this version on PATH.
        is_hidden = any("/" in words[0] or words[0] in ("make", "sh", "bash") for words in behind)
        return "python" in reading.job.versions and (is_hidden or self._python.program != "python3")

    def _choose_folder(self) -> str:
        project = self._project
        settings = " ".join(project.sample(name) for name in _FLAKE8_FILES)
        has_flake8 = self._has_venv and any(
            re.search("flake8(?!@)", each) for each in self._commands
        )
        if has_flake8 and (self._is_managed or ".venv" not in settings):
            return ".tox/ci"  # it reads no `.gitignore`, and would lint any other folder's packages
        is_taken = self._is_managed or project.has_folder(f"{self._within}.venv")
        return ".venv" if self._has_venv and not is_taken else ".tools"

    def _for_services(self) -> dict[str, str]:
        """The agent needs these too, to run the tests."""
        return {
            name: localized(name, value, reading.job.containers)
            for reading in self._readings[::-1]
            for line in reading.checks
            for name, value in line.env.items()
            if reading.job.containers and is_for_a_service(name) and "$" not in value
        }

    def _has_folder(self) -> bool:
        return self._has_venv or bool(self._from_npm) or any(map(_GLOBAL_NPM.match, self._commands))

    def _preparation(self) -> list[Proposed]:
        folder, found = self._folder, []
        if self._has_venv:
            venv = shlex.join([self._python.program, "-m", "venv", folder])
            found.append(Proposed(venv, "a Python to install into"))
        has_groups = any(re.search(r"(?<!uv )pip3? install.* --group", e) for e in self._commands)
        from_pypi = self._from_pypi + (["pip>=25.1"] if has_groups else [])
        for start, wanted in (
            (f"{folder}/bin/pip install -q", from_pypi),
            (f"npm install -g --prefix {folder}", self._from_npm),
        ):
            if wanted:
                found.append(Proposed(f"{start} {shlex.join(wanted)}", "what this machine lacks"))
        if self._has_folder():
            hide = f'mkdir -p {folder}; echo "*" > {folder}/.gitignore'
            found.append(Proposed(["sh", "-ec", hide], "so that git and linters pass over it"))
        return found

    def _proposed(self, line: Line, reading: Reading) -> Proposed:
        folder = posixpath.relpath(f"/{line.folder}", f"/{self._within}")
        text = self._adapted(
            line.text, posixpath.relpath(f"/{self._within}{self._folder}", f"/{line.folder}")
        )
        env = {
            name: value
            for name, given in (line.env | self._variables_for(line, reading)).items()
            if self.env.get(name) != (value := localized(name, given, reading.job.containers))
        }
        steps = [*line.prelude, text]
        if folder != ".":
            steps.insert(0, f"cd {shlex.quote(f'./{folder}')}")
        if env:
            steps.insert(0, "export " + " ".join(f"{k}={_quoted(v)}" for k, v in env.items()))
        if self._has_folder():
            is_active = self._has_venv and not self._is_managed
            path = f"PATH=$PWD/{self._folder}/bin:$PATH"
            steps.insert(0, f". {self._folder}/bin/activate" if is_active else path)
        if any("GITHUB_WORKSPACE" in each for each in steps):
            steps.insert(0, "GITHUB_WORKSPACE=$PWD" + "/.." * self._within.count("/"))
        script = _LOCALE.sub(
            lambda m: m[0] if self._toolchain.has_locale(m[2]) else f"{m[1]}C.UTF-8",
            "; ".join(steps),
        )
        is_alone = len(steps) == 1 and is_plain(text)
        return Proposed(text if is_alone else ["bash", "-ec", script], line.source)

    def _variables_for(self, line: Line, reading: Reading) -> dict[str, str]:
        programs, theirs = {words[0] for words in line.behind}, reading.job.versions.get("python")
        env = {
            name: f"3.{self._python.minor}"
            for name, each in line.env.items()
            if each == theirs and each
        }
        env |= {k: self._with_our_python(v) for k, v in line.env.items() if k in CHOOSE_TASKS}
        # tox would go on to look for the other Pythons, or to download them.
        if self._runs_all_of_tox(line) and (
            others := tox_repeats(self._project, self._python.minor)
        ):
            env["TOX_SKIP_ENV"] = others
        pinned = self._project.sample(posixpath.join(line.folder, ".python-version")).strip()
        pinned = pinned or self._project.sample(".python-version").strip()
        if programs & {"uv", "uvx"} and pinned not in ("", f"3.{self._python.minor}"):
            env["UV_PYTHON"] = f"3.{self._python.minor}"
        if "poetry" in programs:  # HOME does not last from `setup` to the agent
            env["POETRY_VIRTUALENVS_IN_PROJECT"] = "true"
        if "pipenv" in programs:
            env["PIPENV_VENV_IN_PROJECT"] = "1"
        return env

    def _runs_all_of_tox(self, line: Line) -> bool:
        is_chosen = line.env.keys() & {*CHOOSE_TASKS, "TOX_SKIP_ENV"} or tox_legs(self._project)
        return bool(line.gates and BARE_TOX.fullmatch(line.text) and not (is_chosen or line.folder))

    def _adapted(self, text: str, folder: str) -> str:
        """`folder` is ours, as the line's own folder reaches it."""
        text = with_pip(text)
        if re.search(r"\bpip3? (-\S+ )*install", text):
            text = re.sub(r" --(user|break-system-packages)\b", "", text)
            text = re.sub(r" --system\b", f" --python {folder}" if self._is_managed else "", text)
            # The agent's edits must count without another install.
            text = re.sub(
                r"""(?<!-e)(?<!--editable)(?<!-r) (["']?\.(\[[^]]*\])?["']?)(?!\S)""",
                r" -e \1",
                text,
            )
        if _GLOBAL_NPM.match(text):
            text += f" --prefix {folder}"
        if re.match(r"uv venv\b", text):
            text += " --allow-existing"
        return self._with_our_python(text)

    def _with_our_python(self, text: str) -> str:
        minor = str(self._python.minor)
        if re.search(r"\b[tn]ox\b|^py3", text):  # as in `py39-lint` and `tests-3.9`
            text = re.sub(r"(\bpy3\.?|[a-z]-3\.)\d\d?\b", lambda found: found[1] + minor, text)
        text = _PYTHON_OPTION.sub(lambda found: f"{found[1]}3.{minor}", text)
        return re.sub(r"(?<![\w/=-])(?<!--python )(python|pip)3\.\d+\b", r"\1", text)


def _outside_tox(line: Line) -> list[list[str]]:
    """tox and nox install for themselves what their tasks run."""
    runners = (at for at, words in enumerate(line.behind) if {"tox", "nox"} & set(words))
    return line.behind if line.is_install else line.behind[: next(runners, len(line.behind)) + 1]


def _quoted(value: str) -> str:
    """CI fills in no variable here but its own folder."""
    pieces = (shlex.quote(each) if each else "" for each in value.split("$GITHUB_WORKSPACE"))
    return '"$GITHUB_WORKSPACE"'.join(pieces)
