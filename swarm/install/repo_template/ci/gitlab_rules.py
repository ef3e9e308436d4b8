"""Whether GitLab runs a job for a change: in its merge request's pipeline, or in its branch's."""

import re
from collections.abc import Iterator
from typing import Any

from swarm.base.nested import Table, table
from swarm.install.repo_template.ci.expressions import Context, holds, surely_holds, text_of
from swarm.install.repo_template.ci.matrices import listed
from swarm.install.repo_template.jobs import MAY_FAIL, NOT_FOR_A_CHANGE, UNKNOWN

_TOKEN = re.compile(
    r"""\$(\w+)(?: *([=!])~ *(?:/(?:\\.|[^/\\])*/\w*|\$\w+))?|"([^"]*)"|'([^']*)'"""
)
_BRANCH = "swarm/task"
_OF_BOTH = {"CI_COMMIT_REF_NAME": _BRANCH, "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_TAG": ""}
# Each pipeline's variables, under the words by which `only` and `except` name it.
_PIPELINES = {
    ("merge_requests",): {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_BRANCH": ""},
    ("branches", "pushes"): {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": _BRANCH},
}


def fault_of_rules(job: Table, rules: list[Table], variables: dict[str, str]) -> str:
    """Empty if the job has to pass."""
    outcomes = [
        job | rule
        for words, own in _PIPELINES.items()
        if _is_among_refs(job, words)
        for rule in _deciding(rules if "rules" in job else [{}], variables | _OF_BOTH | own)
    ]
    runs = [each for each in outcomes if each.get("when") not in ("never", "manual", "on_failure")]
    if not runs:
        return NOT_FOR_A_CHANGE
    may_fail = all(text_of(each.get("allow_failure")).lower() == "true" for each in runs)
    return MAY_FAIL if may_fail else ""


def _is_among_refs(job: Table, words: tuple[str, ...]) -> bool:
    only, but = (
        set(map(text_of, listed(table(job, key).get("refs") if table(job, key) else job.get(key))))
        for key in ("only", "except")
    )
    if "rules" in job:
        return True
    return not (only or {"branches"}).isdisjoint(words) and but.isdisjoint(words)


def _deciding(rules: list[Table], variables: dict[str, str]) -> Iterator[Table]:
    """The first rule that matches decides. These are all that may be the first."""
    for rule in rules:
        condition, context = _translated(text_of(rule.get("if")) or "true", variables)
        if holds(condition, context):
            yield rule
            if surely_holds(condition, context) and not rule.keys() & {"changes", "exists"}:
                return


def _translated(condition: str, variables: dict[str, str]) -> tuple[str, Context]:
    """As an expression of GitHub's, whose operators are the same but for those of patterns."""
    values: list[Any] = []

    def looked_up(found: re.Match[str]) -> str:
        name, sign = found[1], found[2]
        if name is None:
            value: Any = found[3] or found[4] or ""
        else:
            value = variables.get(name, UNKNOWN if name.startswith(("CI", "GITLAB_")) else "")
        values.append((UNKNOWN if value else sign == "!") if sign else value)
        return f"values[{len(values) - 1}]"

    return _TOKEN.sub(looked_up, condition[:4000]), {"values": values}
