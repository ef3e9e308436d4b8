"""Before a run: which base, which commit of it, and which earlier work is really this task's."""

from typing import NamedTuple

from swarm.base.text import listing, storable
from swarm.core import problems
from swarm.core.problems import Subject
from swarm.repo.branches import Branch, merged, task_ids_with_branches
from swarm.repo.conflicts import Conflict
from swarm.repo.destination import Destination, place_of
from swarm.repo.endings import drop_branch
from swarm.repo.left_out import narrow
from swarm.repo.scope import Scope
from swarm.session import Caller
from swarm.store.shapes.work import Work
from swarm.store.tables.handoffs import Handoff
from swarm.system.git.command import GitFailed
from swarm.tasks import changes


class ForeignConflict(GitFailed):
    """It lies in a file that a person has committed, and that the node may not change."""


class Start(NamedTuple):
    base: str
    head: str
    conflicts: list[Conflict]
    carried: str | None  # the commit of a pull request's branch that the work builds on


def start_work(caller: Caller, destination: Destination, task: Handoff | None) -> Start:
    """Leaves the task's branch, if it has any work, on the base's present commit."""
    with destination.reaching(caller.swarm, "fetch"):
        return _start(caller, destination, task)


def _start(caller: Caller, destination: Destination, task: Handoff | None) -> Start:
    repository, news = destination.repository, []
    branch, place = Branch.of(repository, task), place_of(repository)
    land = repository.node.land
    work: Work = (task.work if task and task.branch else None) or {}
    if work.get("repository", place) != place:
        news.append(f"Any earlier work on {branch.name} stays in {work['repository']}.")
        work = {}
    elif work.get("land", land) != land:
        kept = "forge.git in the state folder" if land == "merge" else repository.top
        news.append(f"Any earlier work on {branch.name} stays in {kept}, as `land` has changed.")
        work = {}
    with repository.lock():
        _drop_spent_branches(caller, destination)
        for former in () if task else repository.node.renamed_from:
            news += branch.take_over_idle_work(former)
        tip = branch.tip()
        if task and tip and (not task.branch or branch.is_anothers(tip)):
            news.append(branch.set_aside(tip))
            tip = None
        branch.resume()
        with caller.swarm.store.write(caller.actor) as tx:
            for text in news:
                problems.report(tx, "kept-work", Subject(repository.node.name), text)
        base = destination.base_for(work.get("base") or (tip and branch.footing(tip).base) or None)
        head, carried = destination.head(base), None
        if task:
            carried = destination.catch_up(caller.swarm, task, work, base, head)
            with caller.swarm.store.write(caller.actor) as tx:
                task = tx.need(Handoff, task.id)
                tx.update(task, branch=branch.name, work={"repository": place, "base": base})
                changes.note_work(tx, task, carried=carried, reverts=work.get("reverts"))
                changes.note_work(tx, task, run=caller.actor.run_id, land=land)
                changes.note_work(tx, task, mends_base=work.get("mends_base"))
        branch.take_in_commits()
        scope = Scope(repository)
        narrow(branch, scope, base, head, carried)
        _refuse_peoples_conflicts(branch, scope, base, head)
        conflicts = branch.catch_up(base, head)
        narrow(branch, scope, base, head, carried)  # the merge follows the base's renames
        return Start(base, head, conflicts, carried)


def _refuse_peoples_conflicts(branch: Branch, scope: Scope, base: str, head: str) -> None:
    """People may commit files that the node may not change, so only they can resolve those."""
    repository = branch.repository
    if (tip := branch.tip()) is None:
        return
    onto = branch.onto(tip, head)
    if theirs := {name for name in repository.differences(onto, tip) if not scope.allows(name)}:
        marked = [name for each in branch.conflicts(tip) for name in branch.still_marked(tip, each)]
        if names := theirs.intersection([*marked, *merged(repository, tip, onto, head)[1]]):
            raise ForeignConflict(
                f"the work on {branch.name} conflicts with {base} in "
                f"{listing(map(storable, sorted(names)))}, which {repository.node.name} may not "
                "change",
                f"merge {base} into that branch or its pull request yourself and unblock the task, "
                "or cancel it",
            )


def _drop_spent_branches(caller: Caller, destination: Destination) -> None:
    """Those of tasks that were cancelled or have landed, and of reviews."""
    ids = task_ids_with_branches(destination.repository)
    with caller.swarm.store.read() as tx:
        ended = [task for each in ids if (task := tx.get(Handoff, each)) and task.ended_at]
    for task in ended:
        branch = Branch.of(destination.repository, task)
        if tip := branch.tip():
            identity = branch.footing(tip).identity
            is_its_own = identity == branch.identity or (identity is None and task.branch)
            has_landed = task.status == "done" and (task.work or {}).get("change") == tip
            is_unwanted = task.status == "cancelled" or task.review_of is not None
            if is_its_own and (has_landed or is_unwanted):
                drop_branch(caller.swarm, branch, task.id)
