"""Everything about one handoff: its parts, its claims and its history."""

from swarm.core.events import event_json, history_of
from swarm.core.privacy import can_read_change, can_see
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import comments, conversations, dependencies, reviewers
from swarm.tasks.claims import claim_json, claims_on
from swarm.tasks.findings import checked_of, findings_of
from swarm.tasks.parts import outside_parts, part_tasks
from swarm.tasks.questions import blocker_version
from swarm.tasks.records import (
    Blocker,
    HandoffDetails,
    HandoffRecord,
    InGit,
    OutsidePartRecord,
    Related,
    handoff_json,
)

_ELSEWHERE = "[It is a change to another repository.]"


def handoff_details(tx: Tx, handoff: Handoff) -> HandoffDetails:
    parts: list[HandoffRecord | OutsidePartRecord] = [
        handoff_json(part)
        for part in part_tasks(tx, handoff)
        if can_see(tx, part.receiver, part.sender)
    ]
    parts += [
        {"id": p.ref, "kind": p.kind, "text": p.text, "status": p.status, "result": p.result}
        for p in outside_parts(tx, handoff)
    ]
    return {
        **handoff_json(handoff),
        "parts": parts,
        "claims": [claim_json(claim) for claim in claims_on(tx, handoff.id)],
        "history": [event_json(event) for event in history_of(tx, handoff)],
        **_related(tx, handoff),
        **_in_git(tx, handoff),
        **_blocker(tx, handoff),
    }


def _blocker(tx: Tx, handoff: Handoff) -> Blocker:
    return {"blocker_version": blocker_version(tx, handoff)} if handoff.status == "blocked" else {}


def _in_git(tx: Tx, handoff: Handoff) -> InGit:
    details: InGit = {}
    work = (handoff.work if handoff.branch else None) or {}
    is_finished = handoff.status == "review" or handoff.waiting_on == "merge"
    is_under_way = is_finished or handoff.waiting_on == "pull_request"
    if is_under_way and (findings := findings_of(tx, handoff)):
        details["findings"] = findings
    if (is_under_way or handoff.status == "done") and (checked := checked_of(handoff)):
        details["checked"] = checked
    if is_finished and "change" in work:
        details["change"] = {
            "base": work["base"],
            "commit": work["change"],
            "onto": work["onto"],
            "size": work.get("size"),
            "diff": work.get("diff", "") if can_read_change(tx, handoff) else _ELSEWHERE,
            "left_out": work.get("left_out"),
            "gate_files": work.get("gate_files", []),
            "failure": work.get("failure"),
        }
    if handoff.commits:
        details["commits"] = [each["sha"] for each in handoff.commits]
    return details


def _related(tx: Tx, task: Handoff) -> Related:
    found: Related = {}
    if prerequisites := dependencies.prerequisites_json(tx, task):
        found["prerequisites"] = prerequisites
    subject = reviewers.subject_of(tx, task)
    if subject and can_see(tx, subject.receiver, subject.sender):
        found["under_review"] = handoff_details(tx, subject)
    if watchers := comments.watchers(tx, task):
        found["watchers"] = watchers
    if conversation := conversations.conversation_json(tx, task):
        found["conversation"] = conversation
    return found
