"""One exact change: what is checked, what is reviewed, and what lands."""

from collections.abc import Sequence
from typing import NamedTuple

from swarm.base.text import listing, storable
from swarm.core.commits import FILES_KEPT
from swarm.repo.branches import Branch
from swarm.repo.changed_tests import altered_tests
from swarm.repo.conflicts import Conflict
from swarm.repo.diffs import diff_of, size_of
from swarm.repo.gates import gate_files
from swarm.repo.left_out import LeftOut
from swarm.repo.secret_scan import known_secrets, secret_in
from swarm.session import Swarm
from swarm.store.shapes.work import Size
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.git.command import nul_ended
from swarm.tasks import changes, reviewers

DIFF_KEPT = 30_000  # characters, for those who review it; `handoff diff` has it all


class Change(NamedTuple):
    commit: str | None  # None if nothing has changed
    onto: str
    tree: str
    files: list[str]
    diff: str
    left_out: str | None
    fault: str | None  # what the agent must mend before anyone looks at it
    gate_files: Sequence[str] = ()
    altered_tests: Sequence[str] = ()
    size: Size | None = None

    @property
    def first_files(self) -> list[str] | None:
        return [*map(storable, self.files[:FILES_KEPT])] or None


def cut(swarm: Swarm, branch: Branch, head: str) -> Change:
    """The change that the branch holds now."""
    repository, tip = branch.repository, branch.tip()
    left_out = (note := LeftOut(branch).note()) and swarm.redact(note)
    if tip is None:
        return Change(None, head, repository.tree_of(head), [], "", left_out, None)
    onto, redactor = branch.onto(tip, head), known_secrets(swarm)
    files = [*repository.differences(onto, tip)]
    left = [
        n for each in branch.conflicts(tip) for n in branch.still_marked(tip, each) or each.files
    ]
    fault = conflict_text(left) if left else secret_in(repository, redactor, onto, tip)
    diff = diff_of(repository.git, onto, tip, redactor, DIFF_KEPT)
    gates, altered = gate_files(repository, onto, tip), altered_tests(repository, onto, tip)
    size = size_of(repository.git, onto, tip)
    return Change(
        tip, onto, repository.tree_of(tip), files, diff, left_out, fault, gates, altered, size=size
    )


def resolve(branch: Branch, shown: Sequence[Conflict]) -> None:
    """A run that was shown these has finished: what it left stands, unless that is a marker."""
    repository = branch.repository
    with repository.lock():
        branch.take_in_commits()
        if not shown or (tip := branch.tip()) is None:
            return
        conflicts, base = branch.conflicts(tip), branch.footing(tip).base
        done = [each for each in conflicts if each in shown and not branch.still_marked(tip, each)]
        if not (done and base):
            return
        onto = branch.onto(tip, tip)
        for each in done:
            _name_what_gave_way(branch, each, onto, tip)
        rest = [each for each in conflicts if each not in done]
        branch.write(repository.tree_of(tip), onto, base, rest)


def _name_what_gave_way(branch: Branch, conflict: Conflict, onto: str, tip: str) -> None:
    """A file that the agent left as it found it holds nothing of its earlier work."""
    differences = branch.repository.differences
    changed = differences(conflict.theirs, tip).keys() & differences(onto, tip).keys()
    earlier = differences(conflict.theirs, conflict.yours)
    if lines := {n: earlier[n] for n in conflict.unmarked if n in earlier and n not in changed}:
        with LeftOut(branch).adding([], overruled=[*lines]) as draft:
            entries = nul_ended(lines.values())
            branch.repository.git("update-index", "-z", "--index-info", stdin=entries, env=draft)


def store_change(tx: Tx, task: Handoff, change: Change) -> None:
    """No check or acceptance of an earlier one counts for it."""
    changes.note_work(
        tx,
        task,
        change=change.commit,
        onto=change.onto,
        files=change.first_files,
        size=change.size,
        checked=None,
        checks=None,
        fails_without_change=None,
        failure=None,
        diff=change.diff or None,
        left_out=change.left_out,
        gate_files=[*change.gate_files] or None,
        altered_tests=[*change.altered_tests] or None,
        landing=None,
    )
    reviewers.void_acceptances(tx, task)


def conflict_text(files: list[str]) -> str:
    return (
        f"the work conflicts with newer commits in: {listing(map(storable, files))}; the next "
        "run is given both sides of each, between <<<<<<< and >>>>>>> lines where the file takes "
        "them: edit each file to what it should be"
    )
