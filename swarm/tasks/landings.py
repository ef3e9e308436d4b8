"""What becomes of a task whose change is to land, by a merge or a pull request."""

from swarm.core import problems
from swarm.core.commits import record_commit
from swarm.core.events import record_on
from swarm.core.handoffs import ENDED
from swarm.core.problems import Subject
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.git.repository import Commit
from swarm.tasks import changes, lifecycle, red_bases, reports, reverts, reviewers
from swarm.tasks.states import TABLE, Event


def finish(tx: Tx, task: Handoff, commit: Commit | None) -> None:
    """Its change has landed, or it had none."""
    work = task.work or {}
    if commit:
        record_commit(tx, task.receiver, task.id, *commit)
        reverts.note_landed(tx, task, commit.sha)
        red_bases.request_looks(tx)
    if task.state in ENDED:  # cancelled in the last instant
        return
    left_out = f"\n\n{work['left_out']}" if "left_out" in work else ""
    if left_out and task.report and (report := tx.get(Handoff, task.report)):
        tx.update(report, text=report.text + left_out)
    changes.note_work(tx, task, diff=None, landing=None)
    lifecycle.apply(tx, task, "merged", (task.result or "") + left_out, branch=None)


def send_back(tx: Tx, task: Handoff, event: Event, why: str) -> None:
    """Its change cannot land as it is. The table says which of the causes spend an attempt."""
    record_on(tx, task, "handoff.conflict")
    lifecycle.apply(tx, task, event, why)


def note_wait(tx: Tx, task: Handoff, why: str, cure: str) -> None:
    """Tell the operator once why it cannot land. That ends when it waits no more."""
    text = f"Task {task.id} of {task.receiver} waits for its merge, which is tried again: {why}"
    notice = f"{text}; {cure}" if cure else text
    problems.report(tx, "merge", Subject(task=task.id), why, hint=cure, notice=notice)


def is_accepted(tx: Tx, task: Handoff, diff: str) -> bool:
    """Whether every reviewer has accepted the change as it is now. If not, they are asked."""
    if not reviewers.still_to_accept(tx, task):
        return True
    changes.note_work(tx, task, diff=diff)
    reviewers.begin(tx, task)
    lifecycle.apply(tx, task, "review_needed", task.result)
    return False


def pull_request_merged(tx: Tx, task: Handoff, url: str, commits: list[Commit]) -> None:
    ends_it = task.state not in ("done", "cancelled", "merge")
    last = commits[-1] if ends_it and commits else None
    for commit in commits[:-1] if last else commits:
        record_commit(tx, task.receiver, task.id, *commit)
    if ends_it:
        words = [task.result, f"Merged: {url}"]
        if "change" not in (task.work or {}) or task.status in ("blocked", "failed"):
            words.append(f"What it did after its last push stays on {task.branch} in forge.git.")
        if task.state in ENDED:
            lifecycle.apply(tx, task, "merged_late")
        tx.update(task, result="\n\n".join(filter(None, words)))
        finish(tx, task, last)
    elif task.state == "cancelled":
        if commits:
            reverts.note_landed(tx, task, commits[-1].sha)
        text = f"Task {task.id} is cancelled, but its pull request was merged: {url}"
        problems.report(
            tx, "landed-anyway", Subject(task=task.id), text, to=reports.answers_to(tx, task)
        )
    elif task.state == "merge":
        why = "what is left of its newer change gets a pull request of its own"
        lifecycle.apply(tx, task, "pull_request_lost", why)


def is_at_work(task: Handoff) -> bool:
    """The merge of its pull request then waits until that work is ready, or has come to nothing."""
    return task.state in ("in-progress", "review", "parts", "base")


def takes_feedback(task: Handoff) -> bool:
    """At any other time, what is new on its pull request waits on the forge."""
    return (task.state, "commented") in TABLE
