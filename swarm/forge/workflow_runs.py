"""The runs of GitHub Actions on a commit.

A commit keeps every run that it has had. A workflow runs on it again when its pull request is
edited or reopened, and at each tick of a schedule, and then only the newest run counts. The tip
of the default branch also gets the runs of chores, such as Dependabot's, which judge no code.
"""

from typing import Any, NamedTuple

from swarm.forge.api import Api

_EVENTS_OF_CHORES = ("issues", "issue_comment", "discussion", "discussion_comment", "fork", "watch")
_DEPENDABOT = "dynamic/dependabot/"


class WorkflowRuns(NamedTuple):
    standing: list[Any]
    passed_over: list[Any]


def workflow_runs(api: Api, commit: str) -> WorkflowRuns:
    found, tried = WorkflowRuns([], []), set()
    listed = api.each("/actions/runs", "workflow_runs", head_sha=commit)
    for run in sorted(listed, key=lambda run: run["run_number"], reverse=True):
        run["name"] = run["name"] or run["path"]
        kind = run["workflow_id"], run["event"]
        is_chore = run["event"] in _EVENTS_OF_CHORES or run["path"].startswith(_DEPENDABOT)
        (found.passed_over if is_chore or kind in tried else found.standing).append(run)
        if run["conclusion"] != "skipped":  # which says nothing of an earlier failure
            tried.add(kind)
    return found
