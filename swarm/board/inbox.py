"""What waits for the operator: decisions, reviews, blockers and reports. No routine progress."""

from typing import Any, NamedTuple, NotRequired, TypedDict

from swarm.base.durations import iso
from swarm.base.text import excerpt
from swarm.core import approvals
from swarm.core.messages import UNREAD
from swarm.core.privacy import can_see
from swarm.holds.deploy_queue import unsettled_deploys
from swarm.questions.kinds import kind_named
from swarm.store.orm import SQL, fn
from swarm.store.tables.approvals import Approval
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks.findings import findings_of

InboxItem = TypedDict(
    "InboxItem",
    {
        "kind": str,
        "id": int,
        "from": str,
        "text": str,
        "since": str | None,
        "commands": list[str],
        "reply_to": NotRequired[int | None],
        "outcome": NotRequired[str | None],
        "findings": NotRequired[list[str]],
        "result_version": NotRequired[int],
        "blocker_version": NotRequired[int],
    },
)
_LONGEST_TEXT = 2000


def inbox(tx: Tx, limit: int, skip: int = 0) -> list[InboxItem]:
    """What needs a decision comes first, oldest first; then the latest reports."""
    decisions = _decisions(tx)
    items = decisions[skip : skip + limit]
    latest = Handoff.select().where(_to_read(decisions)).order_by((Handoff.id + 0).desc())
    latest = latest.offset(max(skip - len(decisions), 0)).limit(min(limit, 10**9) - len(items))
    reports = [
        _item(each.kind, each.id, each.sender, each.text, each.created_at, "handoff done {}")
        | {"reply_to": each.reply_to, "outcome": each.outcome}
        for each in tx.all(latest)
    ]
    return items + reports[::-1]


class InboxSize(NamedTuple):
    items: int
    to_read: int  # of them, reports and notices
    newest_to_read: int | None


def inbox_size(tx: Tx) -> InboxSize:
    decisions = _decisions(tx)
    counting = Handoff.select(fn.COUNT(SQL("*")), fn.MAX(Handoff.id + 0))
    count, newest = tx.tuples(counting.where(_to_read(decisions)))[0]
    return InboxSize(len(decisions) + count, count, newest)


def unread(tx: Tx, through: int) -> list[Handoff]:
    """The reports and notices that the inbox lists, up to that id."""
    found = Handoff.select().where(_to_read(_decisions(tx)) & (Handoff.id + 0 <= through))
    return tx.all(found.order_by(Handoff.id + 0))


def _decisions(tx: Tx) -> list[InboxItem]:
    """Requests and unknown deploys, then reviews, then blockers."""
    asked = approvals.for_the_operator(tx)
    requests = [_request(each) for each in asked if approvals.is_request(each)]
    of_tasks = [_of_a_task(tx, each) for each in asked if not approvals.is_request(each)]
    of_tasks.sort(key=lambda item: (item["kind"] == "blocker", item["id"]))
    return [*requests, *_unknown_deploys(tx), *of_tasks]


def _to_read(decisions: list[InboxItem]) -> Any:
    """A blocker that is listed stands for its report."""
    blocked = [each["id"] for each in decisions if each["kind"] == "blocker"]
    is_other = Handoff.outcome.is_null() | (Handoff.outcome != "blocked")
    return UNREAD & (is_other | Handoff.reply_to.not_in(blocked)) if blocked else UNREAD


def _request(asked: Approval) -> InboxItem:
    text = f"{asked.kind} {approvals.headline(asked)}: {asked.summary}"
    verbs = kind_named(asked.kind).commands
    return _item("approval", asked.id, asked.node, text, asked.created_at, *verbs)


def _unknown_deploys(tx: Tx) -> list[InboxItem]:
    return [
        _item(
            "deploy",
            each.id,
            each.node,
            f"{each.target} may or may not have taken effect: {each.reason}",
            each.started_at,
            "deploy resolve {} --outcome succeeded|failed",
        )
        for each in unsettled_deploys(tx)
        if each.status == "unknown"
    ]


def _of_a_task(tx: Tx, asked: Approval) -> InboxItem:
    """Where it has replaced another, its first command says which one it answers."""
    task, version = approvals.task_of(tx, asked), asked.version or 0
    is_review = asked.kind == "review"
    verbs = list(kind_named(asked.kind).commands)
    if version > 1:
        verbs[0] += f" --result-version {version}" if is_review else f" --blocker-version {version}"
    if is_review and task.branch:
        verbs.append("handoff diff {}")
    item = _item(asked.kind, task.id, asked.node, asked.summary, asked.created_at, *verbs)
    item["result_version" if is_review else "blocker_version"] = version
    if is_review and (findings := findings_of(tx, task)):
        item["findings"] = findings
    return item


def count_reviews(tx: Tx) -> int:
    """Those that wait for the operator, and that the actor may see."""
    asked = approvals.for_the_operator(tx)
    tasks = (approvals.task_of(tx, each) for each in asked if each.kind == "review")
    return sum(can_see(tx, task.receiver, task.sender) for task in tasks)


def _item(kind: str, ref: int, node: str, text: str, since: float | None, *verbs: str) -> InboxItem:
    return {
        "kind": kind,
        "id": ref,
        "from": node,
        "text": excerpt(text, _LONGEST_TEXT),
        "since": iso(since),
        "commands": [f"cron-swarm {verb.format(ref)}" for verb in verbs],
    }
