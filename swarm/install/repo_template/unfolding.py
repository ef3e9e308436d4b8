"""Statements that do not do here what they do in CI, and those that stand in for them."""

import re
from collections.abc import Callable

from swarm.base.text import listing
from swarm.install.repo_template import purposes
from swarm.install.repo_template.hooks import hooks_of
from swarm.install.repo_template.job_shell import Statement
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.python_tasks import BARE_TOX, tox_environments, tox_legs
from swarm.install.repo_template.recipes import commands_behind, is_a_runner

_PRE_COMMIT = re.compile(r"(.* )?(pre[-_]commit|prek) run\b")


def unfolded(
    statement: Statement, project: Project, python: str, leave_out: Callable[[str, str], None]
) -> list[Statement]:
    """`python` is the version that the job sets up."""
    if statement.folder:
        return [statement]
    return [
        each
        for whole in _with_other_legs(statement, project, python)
        for each in _without_pre_commit(whole, project, leave_out)
    ]


def _with_other_legs(statement: Statement, project: Project, python: str) -> list[Statement]:
    """A plugin of tox may run the linters with only one of the matrix's versions."""
    bare = BARE_TOX.fullmatch(statement.text)
    if not bare or "install" in statement.text.split() or not (legs := tox_legs(project)):
        return [statement]
    elsewhere = {name for names in legs.values() for name in names} - set(legs.get(python, ()))
    others = [
        statement._replace(text=f"{bare[1]} -e {name}")
        for name in sorted(elsewhere & tox_environments(project).keys())
        if purposes.gates_named(name) - {"tests"}
    ]
    # The plugin chooses the environments only where it finds this.
    return [*others, statement._replace(env=statement.env | {"GITHUB_ACTIONS": "true"})]


def _without_pre_commit(
    statement: Statement, project: Project, leave_out: Callable[[str, str], None]
) -> list[Statement]:
    work = [
        words
        for words in commands_behind(statement.text, project, "")
        if not (is_a_runner(words) or purposes.is_plumbing([words]) or purposes.installs([words]))
    ]
    if len(work) != 1 or not _PRE_COMMIT.match(" ".join(work[0])):
        return [statement]
    after_run = work[0][len(work[0]) - work[0][::-1].index("run") :] if "run" in work[0] else []
    if not (hooks := hooks_of(project, after_run, statement.env.get("SKIP", ""))):
        return [statement]
    if hooks.others:
        leave_out(f"hooks {listing(hooks.others)}", "pre-commit would clone them at every check")
    return [statement._replace(text=each) for each in hooks.commands]
