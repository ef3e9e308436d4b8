"""What the store knows of a task's work in a repository, and of its review."""

from typing import TypedDict

from swarm.store.shapes.strings import NodeName, Text


class CheckResult(TypedDict):
    command: Text
    passed: bool


class Size(TypedDict):
    """A change's count of files, and of the lines in those that are text."""

    files: int
    added: int
    removed: int


class BaseTrial(TypedDict):
    commit: Text
    terms: Text  # a digest of the checks
    at: float
    failing: list[Text] | None  # the commands of checks; None if `setup` failed


class RedBase(TypedDict):
    check: Text | None  # what failed on the task's change, and on its base; None for `setup`
    since: float
    trial: BaseTrial  # the latest


class Work(TypedDict, total=False):
    repository: Text  # from the config's folder
    base: Text
    land: Text  # as its node had it then
    run: int  # the last that worked on it
    carried: Text  # a commit, of people's or of its pull request, that the work goes on from
    reverts: int  # a task
    red_base: RedBase  # while it waits on its base, or is blocked for that
    mends_base: bool  # it was unblocked from that wait, so the failure is now its own
    # Once the agent has finished:
    change: Text  # the commit that is checked and reviewed; absent if nothing has changed
    onto: Text  # the commit that it is a change to
    checked: Text  # the tree that last passed the checks, unless there is a `failure`
    checked_with: Text  # a digest of those checks
    checks: list[CheckResult]  # those that ran on that tree, in order
    fails_without_change: bool  # whether its tests do; absent if that is not known
    failure: Text  # what they said of the operator's revert, who may land it all the same
    files: list[Text]  # the first few that it changes
    size: Size
    diff: Text  # an excerpt, until it lands
    left_out: Text
    gate_files: list[Text]  # those of the change, for which the operator reviews it
    altered_tests: list[Text]  # the files of tests that lost or changed a line
    landing: Text  # the commit that the base is about to be moved to
    # What the closing of its pull request has cut short, in case that is reopened:
    answer: Text
    run_is_due: bool
    blocker: Text
    blocker_owner: NodeName


class TaskCommit(TypedDict):
    sha: Text
    subject: Text
    repository: Text


class Version(TypedDict):
    """A change as it was put up for review."""

    number: int  # the task's `result_version` then
    commit: Text
    onto: Text
    is_read: bool  # by the operator


class Review(TypedDict, total=False):
    reviewers: list[NodeName]  # each must accept, in turn
    accepted_by: list[NodeName]
    versions: list[Version]  # the last few
