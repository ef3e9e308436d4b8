"""What waits for the operator: failures, decisions and reports. No routine progress."""

from typing import Any, Literal, NotRequired, TypedDict

from swarm.base.durations import iso
from swarm.base.text import excerpt, one_line, plain_text
from swarm.core import approvals, problems
from swarm.core.messages import UNREAD
from swarm.core.privacy import can_see
from swarm.core.problem_kinds import RULES
from swarm.holds.deploy_queue import unsettled_deploys
from swarm.questions.kinds import kind_named
from swarm.store.orm import SQL, fn
from swarm.store.tables.approvals import Approval
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards
from swarm.tasks.findings import findings_of

Trouble = Literal["failed", "lapsed"]

InboxItem = TypedDict(
    "InboxItem",
    {
        "kind": str,
        "id": int,
        "from": str,
        "text": str,
        "since": str | None,
        "commands": list[str],
        "trouble": NotRequired[Trouble],
        "title": NotRequired[str],  # of what has failed or lapsed
        "reply_to": NotRequired[int | None],
        "outcome": NotRequired[str | None],
        "findings": NotRequired[list[str]],
        "result_version": NotRequired[int],
        "blocker_version": NotRequired[int],
    },
)
_LONGEST_TEXT = 2000


def inbox(tx: Tx, limit: int, skip: int = 0) -> list[InboxItem]:
    """What has gone wrong, then what needs a decision, each oldest first; then the latest news."""
    troubles, decisions = _troubles(tx), _decisions(tx)
    items = [_trouble(tx, *each) for each in list(troubles.items())[skip : skip + limit]]
    skip = max(skip - len(troubles), 0)
    items += decisions[skip : skip + limit - len(items)]
    latest = Handoff.select().where(_is_news(tx, decisions)).order_by((Handoff.id + 0).desc())
    latest = latest.offset(max(skip - len(decisions), 0)).limit(min(limit, 10**9) - len(items))
    return items + [_message(each) for each in tx.all(latest)[::-1]]


def inbox_size(tx: Tx) -> int:
    decisions = _decisions(tx)
    counting = Handoff.select(fn.COUNT(SQL("*"))).where(_to_read(decisions))
    return len(decisions) + int(tx.value(counting))


def is_news(item: InboxItem) -> bool:
    """Only such items are closed in bulk."""
    return item["kind"] in ("report", "notice") and "trouble" not in item


def unread_news(tx: Tx, through: int | None, ids: list[int] | None) -> list[Handoff]:
    """The news that the inbox lists, up to that id and among those."""
    query = Handoff.select().where(_is_news(tx, _decisions(tx)))
    if through is not None:
        query = query.where(Handoff.id + 0 <= through)
    found, wanted = tx.all(query.order_by(Handoff.id + 0)), set(ids or ())
    return [each for each in found if each.id in wanted or not wanted]


def _troubles(tx: Tx) -> dict[int, Trouble]:
    """The unread reports of tasks that have failed, and notices of other failures, by their id."""
    told = _failure_notices(tx)
    is_one = (Handoff.outcome == "failed") | (Handoff.id + 0).in_(list(told))
    found = Handoff.select(Handoff.id).where(UNREAD & is_one).order_by(Handoff.id + 0)
    return {each: told.get(each, "failed") for (each,) in tx.tuples(found)}


def _failure_notices(tx: Tx) -> dict[int, Trouble]:
    return {
        each.notice_id: "lapsed" if each.kind == "lapsed" else "failed"
        for each in problems.all_problems(tx)
        if each.notice_id and RULES[each.kind].is_failure
    }


def _is_news(tx: Tx, decisions: list[InboxItem]) -> Any:
    is_no_failure = Handoff.outcome.is_null() | (Handoff.outcome != "failed")
    return _to_read(decisions) & is_no_failure & Handoff.id.not_in(list(_failure_notices(tx)))


def _trouble(tx: Tx, message_id: int, trouble: Trouble) -> InboxItem:
    message = tx.need(Handoff, message_id)
    item, task = _message(message), tx.get(Handoff, message.reply_to or 0)
    opening = one_line(plain_text(message.text.partition("\n")[0]), 140)
    item["trouble"] = trouble
    item["title"] = cards.headline(task) if task and message.outcome else opening
    return item


def _message(it: Handoff) -> InboxItem:
    item = _item(it.kind, it.id, it.sender, it.text, it.created_at, "handoff done {}")
    item["reply_to"], item["outcome"] = it.reply_to, it.outcome
    return item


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
