"""One task as `handoff show` gives it: how it stands, and its family's runs and cost."""

from typing import cast

from swarm.core.privacy import only_visible
from swarm.core.runs import RunRecord, run_json
from swarm.health.families import Families, batches
from swarm.health.spend import Spend, spend_json
from swarm.questions.kinds import kind_named
from swarm.store.tables.approvals import Approval
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks.conversations import replies_of, top_of
from swarm.tasks.details import handoff_details
from swarm.tasks.outside_replies import ReplyRecord, reply_json
from swarm.tasks.parts import tasks_below
from swarm.tasks.records import HandoffDetails, HandoffRecord, handoff_json
from swarm.tasks.reverts import revert_under_way
from swarm.tasks.waits import WaitRecord, wait_of

_RUNS_LISTED = 50


class ShownHandoff(HandoffDetails, total=False):
    """A task that has had runs has `cost`, and the latest 50 `runs`, its parts' included."""

    runs: list[RunRecord]
    cost: Spend
    wait: WaitRecord
    has_landed: bool  # it has commits of its own, beside any of its parts'
    changing_parts: list[HandoffRecord]  # those below it, at any depth, that have a change
    revert_under_way: int  # the task that is to undo its change
    replies: list[ReplyRecord]  # to whoever it came from


def shown_handoff(tx: Tx, handoff: Handoff) -> ShownHandoff:
    shown = cast(ShownHandoff, present_details(tx, handoff))
    if handoff.kind != "task":
        return shown
    families = Families(tx, [handoff], None)
    runs: list[Run] = []
    for ids in batches([task.id for task in families.members(handoff)]):
        runs += tx.all(only_visible(tx, Run.select(), Run.node).where(families.runs_of(ids)))
    if runs:
        runs.sort(key=lambda run: run.id)
        shown["runs"] = [run_json(tx, run) for run in runs[-_RUNS_LISTED:]]
        shown["cost"] = spend_json(families.sums()(handoff))
    if commits := families.commits()(handoff):
        shown["commits"] = commits
    _add_how_it_stands(tx, handoff, shown)
    return shown


def _add_how_it_stands(tx: Tx, task: Handoff, shown: ShownHandoff) -> None:
    if wait := wait_of(tx, task):
        shown["wait"] = wait
    if parts := [part for part in tasks_below(tx, task) if part.branch or part.commits]:
        shown["changing_parts"] = [handoff_json(part) for part in parts]
    if task.commits:
        shown["has_landed"] = True
    if task.commits and (revert := revert_under_way(tx, task)):
        shown["revert_under_way"] = revert.id
    if "conversation" in shown and (replies := replies_of(tx, top_of(tx, task))):
        shown["replies"] = [reply_json(tx, reply) for reply in replies]


def present_details(tx: Tx, handoff: Handoff) -> HandoffDetails:
    """Its details, with what has since become of the deploys and hosts that it asked for."""
    details = handoff_details(tx, handoff)
    for part in details["parts"]:
        if "to" not in part and (now := _standing_of(tx, part["id"])):
            part["standing"] = now
    return details


def _standing_of(tx: Tx, request_id: int) -> str | None:
    request = tx.get(Approval, request_id)
    return kind_named(request.kind).standing(tx, request) if request else None
