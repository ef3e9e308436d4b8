"""A task's change as it is now, or as it landed; and the undoing of one that has landed."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from swarm.base.errors import Refused
from swarm.base.limits import MIB
from swarm.base.text import listing, storable
from swarm.repo.branches import Branch, merged
from swarm.repo.changed_files import Span
from swarm.repo.changes import Change
from swarm.repo.destination import Destination
from swarm.repo.destinations import destination_for, destination_of
from swarm.repo.diffs import diff_of
from swarm.repo.own_tasks import task_for
from swarm.repo.secret_scan import known_secrets
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.git.command import GitFailed
from swarm.system.git.repository import Repository
from swarm.tasks import changes, reverts

_LONGEST_DIFF = 4 * MIB


def task_spans(swarm: Swarm, task: Handoff) -> list[Span]:
    """What it has changed. In review it is that change, with what people have added."""
    if not task.branch:
        landed = [(at.repository, sha) for at, sha in _landed(swarm, task)]
        return [Span(repository, _before(repository, sha), sha) for repository, sha in landed]
    work, repository = task.work or {}, destination_for(swarm.config, task).repository
    branch = Branch.of(repository, task)
    tip = branch.tip()
    ends_with_a_person = tip is not None and branch.footing(tip).own != tip
    if task.status in ("review", "waiting") and "change" in work and not ends_with_a_person:
        tip = work["change"]
    spans = [Span(repository, branch.onto(tip, "HEAD"), tip)] if tip else []
    if theirs := branch.commits_left_behind():
        spans.append(Span(repository, *theirs))
    return spans


def task_diff(swarm: Swarm, task: Handoff) -> tuple[list[str], str]:
    """Its commits and their diff."""
    work, secrets = task.work or {}, known_secrets(swarm)
    try:
        spans = task_spans(swarm, task)
        diff = "\n".join(
            diff_of(repository.git, old, new, secrets, _LONGEST_DIFF // len(spans))
            for repository, old, new in spans
        )
        commits = [span.new for span in spans]
    except GitFailed:
        if "diff" not in work:
            raise
        # Its repository is on another machine.
        diff, commits = secrets.text(work["diff"]), [work["change"]]
    if not commits:
        raise Refused(f"task {task.id} has no change", "only a worktree or `commit` makes one")
    return commits, diff


@contextlib.contextmanager
def reverting(swarm: Swarm, task: Handoff, why: str | None) -> Iterator[Callable[[Tx], Handoff]]:
    """Yields what makes the task by which the undoing lands, or finds the one that is under way."""
    if not (landed := _landed(swarm, task)):
        hint = f"stop it with: cron-swarm handoff cancel {task.id}"
        raise Refused(f"task {task.id} has landed nothing", "" if task.ended_at else hint)
    destination = landed[0][0]
    repository = destination.repository
    if any(at.repository.top != repository.top for at, _ in landed):
        raise Refused(f"task {task.id} changed several repositories", "use `git revert` in each")
    with repository.lock():
        with swarm.store.read() as tx:
            reverts.refuse_if_reverted(tx.need(Handoff, task.id))
            under_way = reverts.revert_under_way(tx, task)
        if under_way:
            yield lambda tx: tx.need(Handoff, under_way.id)
            return
        base = destination.base_for((task.work or {}).get("base"))
        head = state = destination.head(base)
        for _, sha in reversed(landed):
            undoing = repository.commit_tree(_before(repository, sha), [sha], "Undo")
            tree, conflicts = merged(repository, undoing, sha, state)
            if conflicts:
                raise Refused(
                    f"later commits have changed {listing(map(storable, conflicts))}",
                    f"run `git revert {sha[:12]}` yourself, or send {task.receiver} a task",
                )
            state = repository.commit_tree(tree, [state], "Undo")
        if tree == repository.tree_of(head):
            raise Refused(f"nothing of task {task.id} is left on {base}", "it is undone already")
        subject = (task.commits or [])[-1]["subject"]
        undone = listing(sha for _, sha in landed)
        text = f'Revert "{subject}"\n\nThis reverts task {task.id}, commit {undone}.\n{why or ""}'
        title = text.partition("\n")[0]
        change = Change(state, head, tree, [], "", None, None)

        def make_task(tx: Tx) -> Handoff:
            own = task_for(tx, destination, base, change, text.strip(), text.strip(), title)
            changes.note_work(tx, own, reverts=task.id, carried=(own.work or {}).get("change"))
            return own

        yield make_task


def _before(repository: Repository, sha: str) -> str:
    """The tree that a commit changed. `commit: true` may have made a repository's first."""
    parent = repository.git.commit_at(f"{sha}^")
    return repository.tree_of(parent) if parent else repository.git("mktree")


def _landed(swarm: Swarm, task: Handoff) -> list[tuple[Destination, str]]:
    node = swarm.config.node(task.receiver)
    return [
        (
            destination_for(swarm.config, task)
            if task.work
            else destination_of(swarm.config, node, Path(each["repository"])),
            each["sha"],
        )
        for each in task.commits or ()
    ]
