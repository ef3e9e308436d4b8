"""The jobs of a `.gitlab-ci.yml` that a merge request would run. Its `include` is not followed."""

import re
from collections.abc import Iterator
from typing import Any

from swarm.base.nested import Table, merged, table
from swarm.install.repo_template.ci.documents import document
from swarm.install.repo_template.ci.expressions import text_of
from swarm.install.repo_template.ci.gitlab_rules import fault_of_rules
from swarm.install.repo_template.ci.matrices import entries, listed
from swarm.install.repo_template.jobs import (
    DEPLOYS,
    TOP,
    UNKNOWN,
    Container,
    Job,
    Step,
    Variants,
)
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.toolchain import Toolchain

NAME = ".gitlab-ci.yml"
_DEEPEST = 4
_MOST_RULES = 50
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


def gitlab_jobs(project: Project, toolchain: Toolchain) -> Iterator[Variants]:
    if not project.has(NAME):
        return
    file = document(project, NAME)
    for key in file:
        job = _with_inherited(file, _extended(file, key, _DEEPEST))
        if "script" in job and not key.startswith("."):
            matrix: Any = next(iter(listed(table(job, "parallel").get("matrix"))), {})
            yield [_job(file, key, job, entry) for entry in entries(matrix, toolchain)]


def _extended(file: Table, key: str, depth: int) -> Table:
    job = table(file, key)
    parents = listed(job.get("extends"))[:10] if depth else []
    return merged(*(_extended(file, text_of(each), depth - 1) for each in parents), job)


def _with_inherited(file: Table, job: Table) -> Table:
    def inherited(kind: str, offered: Table) -> Table:
        wanted = table(job, "inherit").get(kind)
        if isinstance(wanted, list):
            return {key: each for key, each in offered.items() if key in wanted}
        return {} if text_of(wanted).lower() == "false" else offered

    at_the_top = {key: file.get(key) for key in ("image", "services", "before_script")}
    variables = inherited("variables", table(file, "variables")) | table(job, "variables")
    return (
        inherited("default", at_the_top | table(file, "default")) | job | {"variables": variables}
    )


def _job(file: Table, key: str, job: Table, entry: Table) -> Job:
    given = _texts(table(job, "variables") | entry)
    known = given | {"CI_PROJECT_DIR": TOP}
    env = {name: _expanded(each, known) for name, each in given.items()}
    # They share one shell, so a `cd` in one holds for the next.
    lines = _items(file, [job.get("before_script"), job["script"]], _DEEPEST)
    script = "\n".join(map(text_of, lines)).replace("$CI_PROJECT_DIR", TOP)
    rules = [table(each) for each in _items(file, job.get("rules"), _DEEPEST)][:_MOST_RULES]
    deploys = job.get("environment") or job.get("secrets") or job.get("release")
    fault = DEPLOYS if deploys else fault_of_rules(job, rules, env)
    found = Job(f"{NAME}: {key}", [Step(script, key, env=env)], fault=fault)
    if python := re.search(r"python:(3\.\d+)", _expanded(str(job.get("image")), known)):
        found.versions["python"] = python[1]
    for service in _items(file, listed(job.get("services")), _DEEPEST):
        settings = table(service) or {"name": service}
        image = _expanded(text_of(settings.get("name")), known)
        path = re.sub(r":[^/]*", "", image)
        aliases = text_of(settings.get("alias")).replace(",", " ").split()
        hosts = [*aliases, path.replace("/", "-"), path.replace("/", "__")]
        own = {k: _expanded(v, known) for k, v in _texts(table(settings, "variables")).items()}
        found.containers.append(Container(hosts[0], image, env | own, [], tuple(hosts[1:])))
    return found


def _texts(variables: Table) -> dict[str, str]:
    return {name: text_of(table(each).get("value", each)) for name, each in variables.items()}


def _expanded(text: str, known: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda m: known.get(m[1] or m[2], UNKNOWN)[:500], text[:4000])


def _items(file: Table, given: Any, depth: int) -> Iterator[Any]:
    """A list's items, with those of the lists within it and of each `!reference`."""
    if not isinstance(given, list):
        yield from listed(given)
    elif len(given) == 2 and isinstance(file.get(text_of(given[0])), dict):
        if depth > 1:
            yield from _items(file, file[given[0]].get(text_of(given[1])), 1)
    else:
        for each in given:
            yield from _items(file, each, depth)
