"""What a run is told. A script gets it as JSON, and a model as text after its role."""

import json
import os
from collections.abc import Iterator

from swarm.base.actor import OPERATOR, Actor
from swarm.base.durations import iso
from swarm.base.text import excerpt, one_line
from swarm.board.briefing import board_briefing
from swarm.board.records import BoardBriefing
from swarm.config.model import Config, Node
from swarm.config.next_runs import next_runs
from swarm.core import keys, runs
from swarm.core.commits import childrens_commits
from swarm.core.privacy import can_see
from swarm.health.results import has_spent, results_of
from swarm.health.results_text import in_brief
from swarm.health.status import health_for
from swarm.health.task_costs import present_details
from swarm.health.usage import last_days
from swarm.lessons.in_force import lessons_for
from swarm.runner.briefing_records import LAST_ANSWER_SHOWN, Briefing, Child, Preview
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import queue, reports
from swarm.tasks.records import HandoffDetails, handoff_json
from swarm.tasks.strangers import from_strangers
from swarm.tasks.teams import is_in_open_team
from swarm.tasks.waiting_changes import waiting_change_json, waiting_changes

_QUEUED_SHOWN = 5
_CHANGES_SHOWN = 20


def gather(
    tx: Tx,
    node: Node,
    task: Handoff | None,
    to_read: list[Handoff],
    left_over: int,
    config_fault: str | None = None,
) -> Briefing:
    last = runs.last_executed(tx, node.name)
    details = present_details(tx, task) if task else None
    briefing: Briefing = {
        "node": node.name,
        "parent": node.parent,
        "children": [_child(tx, tx.config.node(name)) for name in node.children],
        "domain": [str(path) for path in node.paths_it_changes(tx.config.root)],
        "deploys": {name: dict(target.params) for name, target in node.deploys.items()},
        "now": iso(tx.now),
        "task": details,
        "reports": [handoff_json(report) for report in to_read],
        "more_reports": left_over,
        "context": _context(tx, node),
        "last_run": runs.run_json(tx, last) if last else None,
        "health": health_for(tx, node, config_fault),
        "commits": childrens_commits(tx, node.name),
    }
    if others := [each for each in waiting_changes(tx, node) if not task or each.id != task.id]:
        briefing["waiting_changes"] = [*map(waiting_change_json, others[-_CHANGES_SHOWN:])]
    reviewed = details["under_review"]["to"] if details and "under_review" in details else None
    if lessons := lessons_for(tx, node.name, reviewed):
        briefing["lessons"] = [{"node": each.node, "text": each.text} for each in lessons]
    if strangers := from_strangers(tx, _handoffs_quoted(briefing)):
        briefing["from_strangers"] = strangers
    if board := _board(tx, node, details):
        briefing["board"] = board
    return briefing


def _handoffs_quoted(briefing: Briefing) -> Iterator[int | None]:
    if task := briefing["task"]:
        yield task["id"]
        yield from (each["id"] for each in task.get("prerequisites", ()))
    yield from (report["id"] for report in briefing["reports"])
    yield from (each["id"] for each in briefing.get("waiting_changes", ()))
    for child in briefing["children"]:
        yield from (each["id"] for each in child["queue"])
        yield child["last_task"]


def add_results(swarm: Swarm, node: Node, briefing: Briefing) -> None:
    """Tells the head of a tree what it has spent.

    This reads a week, so never call it in a write.
    """
    if node.parent != OPERATOR or not node.children:
        return
    with swarm.store.read(Actor(node.name)) as tx:
        days, nodes = last_days(tx, 7), list(tx.config.subtree(node.name))
        if has_spent(tx, days, [name for name in nodes if name != node.name]):
            briefing["results"] = in_brief(results_of(tx, days, nodes))


def _context(tx: Tx, node: Node) -> list[keys.KeyRecord]:
    """Its own keys first, then its parent's, then its children's."""
    nodes = keys.nodes_in_briefing(tx, node.name)
    place = {name: index for index, name in enumerate(nodes)}
    found = sorted(keys.list_keys(tx, nodes), key=lambda key: place[key.node])
    return [keys.key_json(tx, key) for key in found]


def _board(tx: Tx, node: Node, task: HandoffDetails | None) -> BoardBriefing | None:
    """Nothing, where neither the node nor its task uses the board."""
    has_files = task and any(
        {"attachments", "artifacts", "under_review", "prerequisites"}.intersection(each)
        for each in (task, *task["parts"])
    )
    has_offers = any(tx.config.node(name).offers for name in node.children)
    if not (has_files or has_offers or node.rubric or is_in_open_team(tx.config, node.name)):
        return None
    return board_briefing(tx, node, task)


def prompt_for(config: Config, node: Node, briefing: Briefing) -> str:
    """What the agent reads on stdin."""
    if node.kind == "script":
        return json.dumps(briefing)
    # This loads Jinja, which a script node does without.
    from swarm.config.prompts import render_prompt  # noqa: PLC0415
    from swarm.runner.briefing_text import briefing_text  # noqa: PLC0415

    role = render_prompt(config, node, briefing)
    return f"{role}\n\n{briefing_text(node, briefing)}".lstrip()


def preview(swarm: Swarm, name: str) -> Preview:
    """What a run would be told now. It takes nothing."""
    node = swarm.config.node(name)
    with swarm.store.read(Actor(name)) as tx:
        task = next(iter(queue.open_tasks(tx, name)), None)
        briefing = gather(tx, node, task, *reports.next_to_read(tx, name))
    add_results(swarm, node, briefing)
    return {"briefing": briefing, "prompt": prompt_for(swarm.config, node, briefing)}


def _child(tx: Tx, child: Node) -> Child:
    last, root = runs.last_executed(tx, child.name), tx.config.root
    starts = child.schedule and next_runs(
        child.schedule, child.hours, tx.config.timezone, tx.now, 1
    )
    return {
        "name": child.name,
        "description": child.description,
        "domain": [
            os.path.relpath(path, child.forge_top or root) for path in child.paths_it_changes(root)
        ],
        "lands": child.workspace == "worktree",
        "leads": [name for name in child.children if can_see(tx, name)],
        "handoff_limit": child.handoff_limit,
        "queued": queue.places_taken(tx, child.name),
        "queue": [
            {"id": t.id, "status": t.status, "priority": t.priority, "text": one_line(t.text)}
            for t in queue.queued_tasks(tx, child.name, _QUEUED_SHOWN)
        ],
        "last_status": last.status if last else None,
        "last_answer": excerpt(last.answer or last.reason or "", LAST_ANSWER_SHOWN)
        if last
        else None,
        "last_task": last.task_id if last else None,
        "next_run": iso(starts[0]) if starts else None,
        "hours": child.hours.text if child.hours else None,
        "wakes": child.wake,
        "wake_priority": child.wake_priority,
    }
