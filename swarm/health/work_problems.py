"""What keeps finished work from reaching the world: git, the forge, a red base, unknown deploys."""

from collections.abc import Iterator

from swarm.base.text import listing, one_line
from swarm.core import problems
from swarm.core.machines import this_machine
from swarm.core.problem_kinds import has_cause
from swarm.health.survey import Survey, Symptom
from swarm.holds.deploy_queue import unsettled_deploys
from swarm.store.shapes.work import RedBase
from swarm.store.tables.handoffs import Handoff
from swarm.tasks.red_bases import cure, describe, held_tasks


def forge_outage(survey: Survey) -> Iterator[Symptom]:
    """However many calls fail on this machine, they are one problem, in the latest one's words."""
    tx = survey.tx
    calls = problems.standing(tx, "forge-call") if survey.config.forges else []
    if failed := [each for each in calls if each.host == this_machine(tx) and has_cause(tx, each)]:
        latest = max(failed, key=lambda each: each.seen_at)
        yield Symptom("forge", f"work on the forge waits: {latest.message}", latest.hint)


def unknown_deploys(survey: Survey) -> Iterator[Symptom]:
    for deploy in unsettled_deploys(survey.tx):
        if deploy.status == "unknown":
            yield Symptom(
                "deploy",
                f"deploy {deploy.id} of {deploy.node} may or may not have taken effect, "
                f"and other deploys of {deploy.target} wait",
                f"look, then run: cron-swarm deploy resolve {deploy.id} --outcome succeeded|failed",
                deploy.node,
                deploy=deploy.id,
                is_mailed=True,
            )


def uncommitted(survey: Survey) -> Iterator[Symptom]:
    for fault in problems.standing(survey.tx, "git"):
        if (node := survey.nodes.get(fault.node or "")) and node.commit:
            yield Symptom(
                "git",
                f"the work of {node.name} cannot be committed: {one_line(fault.message, 300)}",
                f"{fault.hint or 'mend that'}; its next successful run commits it",
                node.name,
                is_mailed=True,
            )


def red_bases(survey: Survey) -> Iterator[Symptom]:
    """A base is one problem, however many tasks it holds up."""
    by_base: dict[str, list[tuple[Handoff, RedBase]]] = {}
    for task, red in held_tasks(survey.tx):
        if task.receiver in survey.nodes and task.work:
            topic = f"{task.work['repository']} {task.work['base']}"
            by_base.setdefault(topic, []).append((task, red))
    for topic, held in by_base.items():
        task, red = max(held, key=lambda each: each[1]["trial"]["at"])
        names = listing(f"task {each.id}" for each, _ in held)
        message = f"{describe(task, red)}, which holds up {names}"
        yield Symptom("base", message, cure(task), task.receiver, topic)
