"""Small projects with CI files, and what `init` would propose for them on a known machine."""

import textwrap

from swarm.install.repo_template.project import Project
from swarm.install.repo_template.proposals import propose
from swarm.install.repo_template.toolchain import Toolchain
from swarm.system.git.command import Git
from tests.support.git import commit_all, git
from tests.support.repo_team import as_typed

CI = ".github/workflows/ci.yml"
MACHINE = {"python3": (3, 11), "node": (20, 1), "uv": (0, 9), "pnpm": (9, 0), "yarn": (1, 22)}


def workflow(jobs, on="pull_request"):
    return f"on: {on}\njobs:\n{textwrap.indent(textwrap.dedent(jobs), '  ')}\n"


def job(*steps, name="test", **settings):
    """A step is a command, or a map as YAML's flow style has it."""
    lines = [f"{key.replace('_', '-')}: {value}" for key, value in settings.items()]
    for step in steps:
        script = f"run: |\n{textwrap.indent(step, '    ')}"
        lines.append(f"- {step if step.startswith('{') else script}")
    lines.insert(len(settings), "steps:")
    return f"{name}:\n" + textwrap.indent("\n".join(lines), "  ") + "\n"


class Proposal:
    def __init__(self, found):
        self.found = found
        self.commands = [each.command for each in (*found.setup, *found.checks)]
        # Without the lines that only make the folder for tools.
        self.setup = as_typed(each.command for each in found.setup if "." in each.source)
        self.checks = as_typed(each.command for each in found.checks)

    def why(self, words):
        """The reason for leaving out what those words name."""
        [reason] = {o.reason for o in self.found.left_out if words in f"{o.source} {o.what}"}
        return reason


def proposal_fixture(tmp_path, monkeypatch):
    machine = dict(MACHINE)
    monkeypatch.setattr(Toolchain, "version", lambda _, program: machine.get(program, ()))
    monkeypatch.setattr(Toolchain, "has", lambda _, program: program != "hadolint")
    monkeypatch.setattr(Toolchain, "pythons", {11: "/opt/python3.11", 13: "/opt/python3.13"})

    def proposal(files, folder="", lacking=()):
        for name in lacking:
            del machine[name]
        top = tmp_path / "project"
        top.mkdir(exist_ok=True)
        git(top, "init", "-q", "-b", "main")
        commit_all(top, {CI: workflow(files)} if isinstance(files, str) else files)
        return Proposal(propose(Project(Git(top), "main", folder), "main", sandbox=True))

    return proposal
