"""The jobs of a `.gitlab-ci.yml` that a merge request would run. Its `include` is not followed."""

import re
from collections.abc import Iterator
from typing import Any

from swarm.base.nested import Table, merged, table
from swarm.install.repo_template.ci.documents import document
from swarm.install.repo_template.ci.expressions import text_of
from swarm.install.repo_template.ci.matrices import entries, listed
from swarm.install.repo_template.jobs import (
    DEPLOYS,
    MAY_FAIL,
    NOT_FOR_A_CHANGE,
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
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


def gitlab_jobs(project: Project, toolchain: Toolchain) -> Iterator[Variants]:
    if not project.has(NAME):
        return
    file = document(project, NAME)
    shared = {key: file.get(key) for key in ("image", "services", "before_script", "variables")}
    for key in file:
        job = merged(shared, table(file, "default"), _extended(file, key, _DEEPEST))
        if "script" in job and not key.startswith("."):
            matrix: Any = next(iter(listed(table(job, "parallel").get("matrix"))), {})
            yield [_job(file, key, job, entry) for entry in entries(matrix, toolchain)]


def _extended(file: Table, key: str, depth: int) -> Table:
    job = table(file, key)
    parents = listed(job.get("extends"))[:10] if depth else []
    return merged(*(_extended(file, text_of(each), depth - 1) for each in parents), job)


def _job(file: Table, key: str, job: Table, entry: Table) -> Job:
    given = table(job, "variables") | entry
    known = {name: text_of(table(each).get("value", each)) for name, each in given.items()}
    known["CI_PROJECT_DIR"] = TOP
    env = {
        name: _VARIABLE.sub(lambda m: known.get(m[1] or m[2], UNKNOWN)[:500], known[name][:4000])
        for name in given
    }
    # They share one shell, so a `cd` in one holds for the next.
    script = "\n".join(_lines(file, [job.get("before_script"), job["script"]], _DEEPEST))
    found = Job(
        f"{NAME}: {key}",
        [Step(script.replace("$CI_PROJECT_DIR", TOP), key, env=env)],
        fault=_fault(job),
    )
    if python := re.search(r"python:(3\.\d+)", str(job.get("image"))):
        found.versions["python"] = python[1]
    for service in listed(job.get("services")):
        image = text_of(table(service).get("name", service))
        name = text_of(table(service).get("alias")) or image.partition(":")[0].replace("/", "-")
        found.containers.append(Container(name, image, env, []))
    return found


def _lines(file: Table, script: Any, depth: int) -> Iterator[str]:
    if not isinstance(script, list):
        yield text_of(script)
    elif len(script) == 2 and isinstance(file.get(text_of(script[0])), dict):  # a `!reference`
        if depth > 1:
            yield from _lines(file, file[script[0]].get(text_of(script[1])), 1)
    else:
        for each in script:
            yield from _lines(file, each, depth)


def _fault(job: Table) -> str:
    if job.get("environment") or job.get("secrets") or job.get("release"):
        return DEPLOYS
    if text_of(job.get("allow_failure")).lower() == "true":
        return MAY_FAIL
    rules = [
        r for r in map(table, listed(job.get("rules"))) if r.get("when") not in ("never", "manual")
    ]
    elsewhere = r"\$CI_COMMIT_TAG\b(?! *== *null)|schedule|BRANCH *== "
    is_ruled_out = "rules" in job and all(
        re.search(elsewhere, text := text_of(rule.get("if"))) and "merge_request" not in text
        for rule in rules
    )
    only = listed(table(job, "only").get("refs") if table(job, "only") else job.get("only"))
    is_for_others = only and "merge_requests" not in only and "branches" not in only
    if job.get("when") == "manual" or is_ruled_out or is_for_others:
        return NOT_FOR_A_CHANGE
    return ""
