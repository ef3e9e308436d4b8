"""What stands behind a task's name: a package's script, a recipe, or a shell script."""

import posixpath
import re
from collections.abc import Iterator

from swarm.base.nested import table
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.purposes import installs
from swarm.install.repo_template.python_tasks import nox_sessions, tox_environments
from swarm.install.repo_template.shell import commands, statements

FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all")
_RULE = re.compile(r"(?m)^@?(\w[\w.-]*)[^:=\n]*:(?![:=])([^\n]*)((?:\n[ \t][^\n]*)*)")
_WRAPPERS = ("uv", "poetry", "pdm", "pipenv")
_MOST_FOLLOWED, _LONGEST_FOLLOWED = 50, 10_000


def recipes(project: Project, folder: str, runner: str) -> dict[str, str]:
    """The script of each task, which starts with a call of those that it depends on."""
    if runner not in FILES:
        scripts = table(project.settings(posixpath.join(folder, "package.json")), "scripts")
        # All but the later Yarns also run `pretest` and `posttest` for `test`.
        return {
            name: "\n".join(str(scripts[key]) for key in around if key in scripts)
            for name in scripts
            for around in [(f"pre{name}", name, f"post{name}")]
        }
    files = project.has(*(posixpath.join(folder, name) for name in FILES[runner]))
    text = project.sample(files[0]).replace("\\\n", " ").replace("$(MAKE)", "make") if files else ""
    return {
        name: (f"{runner} {needed}" if needed.strip() else "") + re.sub(r"\n\s*[@-]*", "\n", body)
        for name, needed, body in _RULE.findall(text)
    }


def commands_behind(statement: str, project: Project, folder: str) -> list[list[str]]:
    """The statement's commands, and those of each task that they name."""
    found = list(commands(statement))
    seen: set[str] = set()
    for words in found:  # which grows meanwhile
        for script in _scripts_named(words, project, folder):
            if script not in seen and len(seen) < _MOST_FOLLOWED:
                seen.add(script)
                found.extend(commands(script[:_LONGEST_FOLLOWED]))
    return found


def is_a_runner(words: list[str]) -> bool:
    return not {*FILES, "tox", "nox"}.isdisjoint(words)


def _scripts_named(words: list[str], project: Project, folder: str) -> Iterator[str]:
    program, *arguments = (
        words[2:] if words[1:2] == ["run"] and words[0] in _WRAPPERS and words[2:] else words
    )
    # `npm ci` installs, though the package may have a script of that name too.
    if program in FILES or (program in _PACKAGE_RUNNERS and not installs([words])):
        known = recipes(project, folder, program)
        names = [*known][:1] if words == ["make"] else arguments
        yield from (known[name] for name in names if name in known)
    for runner, tasks in (("tox", tox_environments), ("nox", nox_sessions)):
        if runner in words and not folder:
            known, after = tasks(project), words[words.index(runner) :]
            yield from (known[name] for name in ",".join(after).split(",") if name in known)
    for file in arguments[:1] if program in ("sh", "bash") else [program] if "/" in program else []:
        text = project.sample(posixpath.normpath(posixpath.join(folder, file)))
        if file.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", text):
            yield "\n".join(statements(text[:_LONGEST_FOLLOWED]))
