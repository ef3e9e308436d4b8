"""Changes that come with no task: a node's idle work, and a revert. Each gets one to land by."""

import contextlib
from collections.abc import Callable

from swarm.base.actor import SYSTEM
from swarm.base.text import listing, storable
from swarm.core import handoffs, problems, runs
from swarm.core.commits import record_commit
from swarm.core.handoffs import TASK
from swarm.core.problems import Subject
from swarm.repo.branches import Branch, merged
from swarm.repo.changes import Change
from swarm.repo.destination import Destination, Ready, place_of
from swarm.repo.endings import drop_branch
from swarm.repo.landing import as_configured_now
from swarm.repo.left_out import LeftOut
from swarm.repo.verdicts import Verdict, note_verdict
from swarm.session import Caller
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.git.command import GitFailed
from swarm.system.git.messages import commit_message
from swarm.system.git.repository import Repository
from swarm.tasks import changes, lifecycle
from swarm.tasks.changes import YET_TO_LAND
from swarm.tasks.pauses import pause_over
from swarm.tasks.waiting_changes import waiting_changes


def task_for(
    tx: Tx,
    destination: Destination,
    base: str,
    change: Change,
    text: str,
    result: str,
    title: str | None = None,
) -> Handoff:
    """Call this under the repository's lock. If the transaction fails, the branch is nobody's."""
    repository = destination.repository
    task = handoffs.create(tx, TASK, SYSTEM, repository.node.name, text, state="new", title=title)
    branch = Branch.of(repository, task)
    if stranger := branch.tip():
        problems.report(tx, "kept-work", Subject(task.receiver), branch.set_aside(stranger))
    people = branch.people(change.commit) if change.commit and change.files else None
    tip = branch.write(change.tree, change.onto, base, people=people)
    tx.update(task, branch=branch.name)
    changes.note_work(tx, task, repository=place_of(repository), base=base, onto=change.onto)
    changes.note_work(tx, task, change=tip, files=change.first_files, left_out=change.left_out)
    lifecycle.apply(tx, task, "change_ready", YET_TO_LAND, result=result)
    return task


def land_idle_work(
    caller: Caller,
    destination: Destination,
    base: str,
    change: Change,
    verdict: Verdict | None,
    words: str,
    note: Callable[[str], None],
) -> None:
    """It needs no task if it can land at once. With no `verdict` it has yet to pass its checks."""
    swarm, repository, run_id = caller.swarm, destination.repository, caller.actor.run_id
    node, branch = repository.node, Branch.of(repository, None)
    assert run_id is not None
    with repository.lock():
        with swarm.store.read(caller.actor) as tx:
            task_id = runs.still_live(tx, run_id).task_id  # one that goes on, with `commit: true`
            is_paused = pause_over(tx, node.name) is not None
            waiting = waiting_changes(tx, node)
        commit = None
        if twin := next((t for t in waiting if _holds(repository, t, base, change)), None):
            note(f"its change is dropped, since task {twin.id} waits with the same")
            change = change._replace(commit=None)
        needs_nobody = node.land == "merge" and not (node.reviewers or change.gate_files)
        if change.commit and needs_nobody and not is_paused and as_configured_now(swarm) is swarm:
            with contextlib.suppress(GitFailed):  # the task will say why
                head = destination.head(base)
                tree, conflicts = merged(repository, change.commit, change.onto, head)
                files = [*repository.differences(head, tree)]
                is_checked = (verdict and tree == verdict.tree) or not node.checks
                if files and not conflicts and is_checked and set(files) <= set(change.files):
                    title = f"Update {listing(map(storable, files), 3)}"
                    message = commit_message(
                        node.name, words, title, task_id=task_id, run_id=run_id
                    )
                    message, address = branch.credited(message), repository.operators_address()
                    sha = repository.commit_tree(tree, [head], message, address)
                    commit = destination.land(Ready(branch, base, head, tree, message, files), sha)
        with swarm.store.write(caller.actor) as tx:
            if commit:
                record_commit(tx, node.name, task_id, *commit.redacted(swarm.redact))
                note(f"committed {commit.sha[:12]} in {commit.repository}")
            elif change.commit:
                what = f"for task {task_id}" if task_id else "with no task"
                text = f"Work that {node.name} did {what}, in run {run_id}."
                task = task_for(tx, destination, base, change, text, words)
                if verdict:
                    note_verdict(tx, task, verdict)
                changes.note_work(tx, task, run=run_id)
                runs.note_acted(tx)
                note(f"its change lands as task {task.id}")
        drop_branch(swarm, branch)
        LeftOut(branch).close()


def _holds(repository: Repository, task: Handoff, base: str, change: Change) -> bool:
    """Whether nothing would be left of `change` once the task's waiting change had landed."""
    work = task.work or {}
    if not change.commit or (work.get("repository"), work.get("base")) != (
        place_of(repository),
        base,
    ):
        return False
    try:
        tree, conflicts = merged(repository, work["change"], work["onto"], change.onto)
        landed = repository.commit_tree(tree, [change.onto], "What would land")
        return not conflicts and merged(repository, change.commit, change.onto, landed) == (
            tree,
            [],
        )
    except GitFailed:  # its commit is in another copy of the repository
        return False
