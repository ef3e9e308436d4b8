"""What stands behind a task's name: a package's script, or a recipe of make or just."""

import posixpath
import re

from swarm.base.nested import table
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.shell import commands

FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all")
_RULE = re.compile(r"(?m)^@?(\w[\w.-]*)[^:=\n]*:(?![:=])([^\n]*)((?:\n[ \t][^\n]*)*)")
_MOST_FOLLOWED = 50


def recipes(project: Project, folder: str, runner: str) -> dict[str, str]:
    """The script of each task, which starts with a call of those that it depends on."""
    if runner not in FILES:
        scripts = table(project.settings(posixpath.join(folder, "package.json")), "scripts")
        return {name: str(script) for name, script in scripts.items()}
    files = project.has(*(posixpath.join(folder, name) for name in FILES[runner]))
    text = project.sample(files[0]).replace("\\\n", " ").replace("$(MAKE)", "make") if files else ""
    return {
        name: f"{runner} {needed}" + re.sub(r"\n\s*[@-]*", "\n", body)
        for name, needed, body in _RULE.findall(text)
    }


def commands_behind(statement: str, project: Project, folder: str) -> list[list[str]]:
    """The statement's commands, and those of each task that they name."""
    found, seen = list(commands(statement)), set()
    for program, *arguments in found:  # which grows meanwhile
        if program in FILES or program in _PACKAGE_RUNNERS:
            known = recipes(project, folder, program)
            for name in arguments:
                if name in known and known[name] not in seen and len(seen) < _MOST_FOLLOWED:
                    seen.add(known[name])
                    found.extend(commands(known[name]))
    return found
