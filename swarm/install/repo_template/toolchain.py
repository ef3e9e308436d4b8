"""The interpreters and tools of this machine, and how `setup` gets one that it lacks."""

import functools
import glob
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from swarm.base.nested import table
from swarm.install.repo_template.project import Project

# CI gets these by an action or from its image. Each is also a package, of this name.
FROM_PYPI = {
    **{name: name for name in ("uv", "poetry", "pdm", "pipenv", "hatch", "pipx", "tox", "nox")},
    **{"pre-commit": "pre-commit", "prek": "prek", "uvx": "uv", "just": "rust-just"},
}
FROM_NPM = {"pnpm": "pnpm", "pnpx": "pnpm", "yarn": "yarn", "bun": "bun", "bunx": "bun"}
_PNPM_OF_LOCK = {"5": "7", "6": "8"}  # by the version of its format
_PATIENCE = 10  # seconds


class Python(NamedTuple):
    minor: int
    program: str


class Toolchain:
    def __init__(self) -> None:
        self._versions: dict[str, tuple[int, ...]] = {}

    def has(self, program: str) -> bool:
        return bool(shutil.which(program))

    def version(self, program: str) -> tuple[int, ...]:
        """Empty if it does not run."""
        if program not in self._versions:
            found = re.search(r"\d+(\.\d+)+", _output(program, "--version"))
            self._versions[program] = tuple(map(int, found[0].split("."))) if found else ()
        return self._versions[program]

    @functools.cached_property
    def pythons(self) -> dict[int, str]:
        """The program of each Python 3 that is installed, by its minor version."""
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        found = {}
        for folder in (
            *sorted(_readable(pyenv, "versions/3.*/bin")),
            *map(Path, os.get_exec_path()[::-1]),
        ):
            # A shim stands for every version, whether or not it would start that.
            for path in _readable(folder, "python3.*") if folder.name != "shims" else ():
                is_in_venv = (folder.parent / "pyvenv.cfg").exists()
                if (name := re.fullmatch(r"python3\.(\d+)", path.name)) and not is_in_venv:
                    found[int(name[1])] = str(path)
        return found

    @property
    def usual_minor(self) -> int:
        return (*self.version("python3"), 0, 0)[1]

    def has_locale(self, name: str) -> bool:
        return name in _output("locale", "-a")

    def lacking_packages(self, names: list[str]) -> list[str]:
        """None are known to be, on a system that is not of Debian's family."""
        listed = _output("dpkg-query", "-Wf", "${Package} ${Provides}\n") if names else ""
        return sorted(set(names) - set(re.split(r"[\s,]+", listed))) if listed else []

    def distance(self, key: str, value: str) -> int:
        """How far a value of a matrix is from this machine. It is 0 if it names no version."""
        if "node" in key and (major := re.match(r"v?(\d+)", value)):
            return abs(int(major[1]) - (*self.version("node"), 0)[0])
        pattern = r"(?:py)?3\.?(\d\d?)\b" if re.search("py|tox|^version", key) else r"py3(\d+)"
        if minor := re.match(pattern, value):
            gap = abs(int(minor[1]) - self.usual_minor)
            is_older = int(minor[1]) < self.usual_minor
            return 2 * gap + is_older + 20 * (gap > 0 and int(minor[1]) not in self.pythons)
        return 5 * ("node" in key and "version" in key)  # such as `lts/*`

    def python_for(self, project: Project, version: str) -> Python:
        """The nearest to the version that CI sets up, of those that the project allows."""
        pyproject = project.settings("pyproject.toml")
        poetry = table(pyproject, "tool", "poetry", "dependencies")
        allowed = str(table(pyproject, "project").get("requires-python") or poetry.get("python"))
        lowest = re.search(r"(?:>=?|[~=]=|[~^]) *3\.(\d\d?)", allowed)
        least, usual = int(lowest[1]) if lowest else 0, self.usual_minor
        asked = re.match(r"3\.(\d\d?)", version or project.sample(".python-version"))
        wanted = int(asked[1]) if asked else usual
        minor = min(
            (usual, *self.pythons), key=lambda each: (each < least, abs(each - wanted), -each)
        )
        # Where `python3` is a shim, the project's own file would send it to another version.
        if minor == usual and not project.has(".python-version"):
            return Python(minor, "python3")
        return Python(minor, self.pythons.get(minor, "python3"))

    def pypi_package(self, program: str, versions: dict[str, str]) -> str | None:
        """What to install for it, unless the machine has it."""
        version = versions.get(program, "")
        pin = f"=={version}" if re.fullmatch(r"\d+(\.\d+)+", version) else ""
        return None if self.version(program) else FROM_PYPI[program] + pin

    def npm_package(self, program: str, versions: dict[str, str], project: Project) -> str | None:
        """What to install for it, unless the machine has the version that the project names."""
        name = FROM_NPM[program]
        manifests = [
            each for each in project.names if re.fullmatch(r"([^/]+/)?package\.json", each)
        ]
        declared = (
            project.settings(each).get("packageManager") for each in sorted(manifests, key=len)
        )
        pinned = re.search(rf"\b{name}@(\d[\w.-]*)", " ".join(map(str, declared)))
        version = pinned[1] if pinned else versions.get(name, "")
        if not re.fullmatch(r"\d[\w.-]*", version):
            version = self._unstated_version(name, project)
        if name == "yarn" and "yarnPath" in project.sample(".yarnrc.yml"):
            version = ""  # any yarn hands over to that file
        here = self.version(name)
        if here and (not version or f"{'.'.join(map(str, here))}.".startswith(f"{version}.")):
            return None
        if name == "yarn" and version.partition(".")[0] not in ("", "1"):
            name = "@yarnpkg/cli-dist"
        return f"{name}@{version}" if version else name

    def _unstated_version(self, name: str, project: Project) -> str:
        if name == "yarn":
            return "4" if project.has(".yarnrc.yml") else ""
        if name != "pnpm":
            return ""
        lock = re.match(r"lockfileVersion: '?(\d+)", project.sample("pnpm-lock.yaml"))
        return _PNPM_OF_LOCK.get(lock[1] if lock else "") or ("" if self.version(name) else "10")


def _output(*command: str) -> str:
    """It runs away from the project, whose files could choose or download another program."""
    if not shutil.which(command[0]):
        return ""
    try:
        done = subprocess.run(
            command,
            cwd="/",
            env=os.environ | {"COREPACK_ENABLE_NETWORK": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _readable(folder: Path, pattern: str) -> list[Path]:
    """`Path.glob` raises for a folder that is closed to us, as another user's on PATH may be."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
