"""What we, and never its agent, have to say of a change: as a record, and in words."""

import shlex
from collections.abc import Iterable, Iterator

from swarm.base.text import as_typed, listing, one_line
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks.records import Checked

_MOST_NAMES = 100
# How the findings begin that are good or bad news. The others only ask for a closer look.
CHECKS_PASSED = "Its checks passed"
TESTS_PROVE_IT = "Its tests fail without the rest of the change, and pass with it."
CHECKS_FAILED = "This revert fails its checks"


def checked_of(task: Handoff) -> Checked | None:
    """None until its agent has finished, and for a task that has no work in git."""
    work = task.work or {}
    if "onto" not in work:
        return None
    return {
        "commit": work.get("change"),
        "checks": work.get("checks", []),
        "fails_without_change": work.get("fails_without_change"),
        "altered_tests": work.get("altered_tests", []),
        "gate_files": work.get("gate_files", []),
        "left_out": work.get("left_out"),
    }


def findings_of(tx: Tx, task: Handoff, known_as: str | None = None) -> list[str]:
    """Every reviewer reads these first. A pull request knows the change as another commit."""
    findings = []
    if task.branch and (checked := checked_of(task)):
        if commit := checked["commit"]:
            findings.append(_of_the_checks(tx, task, checked, (known_as or commit)[:12]))
        else:
            findings.append("It has no change to land.")
        findings += _of_the_files(checked)
    if task.commits:  # as with `commit: true`, before anyone asked for a review
        commits = listing(each["sha"][:12] for each in task.commits)
        findings.append(f"Earlier work on this task has already landed, as: {commits}")
    return findings


def _of_the_checks(tx: Tx, task: Handoff, checked: Checked, commit: str) -> str:
    if failure := (task.work or {}).get("failure"):
        return f"{CHECKS_FAILED}: {failure}"
    if checked["checks"]:
        commands = _names(f"`{as_typed(shlex.split(c['command']))}`" for c in checked["checks"])
        return f"{CHECKS_PASSED} at {commit}: {commands}"
    node = tx.config.nodes.get(task.receiver)
    if node and node.checks:
        return "Its checks have yet to run. It lands only if they pass."
    return f"Nothing was run on it: {task.receiver} has no checks."


def _of_the_files(checked: Checked) -> Iterator[str]:
    if checked["fails_without_change"]:
        yield TESTS_PROVE_IT
    elif checked["fails_without_change"] is False:
        yield "Its tests pass without the rest of the change too, so they do not prove it."
    if names := _names(checked["altered_tests"]):
        yield f"It changes or removes lines of existing tests: {names}"
    if names := _names(checked["gate_files"]):
        yield f"It changes what checks or CI run, so the operator reviews it: {names}"
    if checked["left_out"]:
        yield checked["left_out"]


def _names(names: Iterable[str]) -> str:
    return listing((one_line(name, 200) for name in names), _MOST_NAMES)
