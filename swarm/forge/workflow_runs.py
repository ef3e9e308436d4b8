"""The runs of GitHub Actions on a commit.

A commit keeps every run that it has had. A workflow runs on it again when its pull request is
edited or reopened, and at each tick of a schedule, and then only the newest run counts.
"""

from typing import Any, NamedTuple

from swarm.forge.api import Api


class WorkflowRuns(NamedTuple):
    standing: list[Any]
    superseded: list[Any]


def workflow_runs(api: Api, commit: str) -> WorkflowRuns:
    found, tried = WorkflowRuns([], []), set()
    listed = api.each("/actions/runs", "workflow_runs", head_sha=commit)
    for run in sorted(listed, key=lambda run: run["run_number"], reverse=True):
        run["name"] = run["name"] or run["path"]
        kind = run["workflow_id"], run["event"]
        (found.superseded if kind in tried else found.standing).append(run)
        if run["conclusion"] != "skipped":  # which says nothing of an earlier failure
            tried.add(kind)
    return found
