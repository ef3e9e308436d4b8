"""The record that tasks and messages share: creating, finding and listing one."""

import re
from typing import Any, Final, Literal, get_args

from swarm.base.durations import DAY
from swarm.base.errors import BadInput, NotFound
from swarm.base.text import quoted
from swarm.core.events import record_on
from swarm.core.privacy import can_see, only_visible
from swarm.store.orm import Column, columns_of, where_given
from swarm.store.tables.handoffs import (
    ENDED_UNDONE,
    IN_LINE,
    OF_A_RARE_KIND,
    UNFINISHED,
    Handoff,
    HandoffKind,
    Priority,
    State,
    has_status,
)
from swarm.store.tables.handoffs import Status as Status  # for the fronts
from swarm.store.transaction import Tx
from swarm.store.word_index import narrowed
from swarm.store.words import terms_of

TASK: Final = "task"
REPORT: Final = "report"
NOTICE: Final = "notice"
DIGEST: Final = "digest"
ENDED: Final = ("done", "failed", "cancelled", "shelved")
RANKS: dict[Priority, int] = {
    priority: rank for rank, priority in enumerate(reversed(get_args(Priority)))
}
# Each day of waiting raises a task one step, up to `high`: only a sender makes one urgent.
AGEING_STEP = DAY
AGED_RANK = RANKS["high"]


_LONGEST_SEARCH = 500  # characters


def create(
    tx: Tx,
    kind: HandoffKind,
    sender: str,
    receiver: str,
    text: str,
    *,
    priority: Priority = "normal",
    state: State = "open",
    **columns: Column[Handoff],
) -> Handoff:
    """Store a handoff, and nothing more: the rules are its callers'."""
    rank = RANKS[priority]
    handoff = tx.insert(
        Handoff,
        kind=kind,
        sender=sender,
        receiver=receiver,
        text=text,
        priority=priority,
        rank=rank,
        state=state,
        ages_at=first_ageing(tx, rank) if kind == TASK and state in IN_LINE else None,
        created_at=tx.now,
        ended_at=tx.now if state in ENDED else None,
        updated_at=tx.now,
        **columns,
    )
    record_on(tx, handoff, "handoff.sent", kind=kind, status=handoff.status, **{"from": sender})
    return handoff


def write_state(tx: Tx, handoff: Handoff, state: State, **changes: Column[Handoff]) -> None:
    """Only the two tables call this: that of a task, and that of a message."""
    ended_at = tx.now if state in ENDED else None
    tx.update(handoff, state=state, updated_at=tx.now, ended_at=ended_at, **changes)


def about(task: Handoff) -> dict[str, Column[Handoff]]:
    """The columns that tie another handoff to this one."""
    return columns_of(Handoff, reply_to=task.id, root=task.tree)


def find(tx: Tx, handoff_id: int) -> Handoff:
    """One that the actor may not see does not exist."""
    handoff = tx.get(Handoff, handoff_id)
    if handoff is None or not can_see(tx, handoff.receiver, handoff.sender):
        raise NotFound(
            f"there is no handoff {handoff_id}", "list them with: cron-swarm handoff list"
        )
    return handoff


def list_handoffs(
    tx: Tx,
    *,
    node: str | None = None,
    status: Literal[Status, "unfinished"] | None = None,
    kind: HandoffKind | None = None,
    after: int | None = None,
    before: int | None = None,
    since: float | None = None,
    search: str | None = None,
    limit: int,
) -> list[Handoff]:
    query = only_visible(tx, Handoff.select(), Handoff.receiver, Handoff.sender).limit(limit)
    query = where_given(query, (Handoff.receiver, node), (Handoff.kind, kind))
    # What is rare has an index of its own, which these conditions bring into use.
    if kind in (NOTICE, DIGEST):
        query = query.where(OF_A_RARE_KIND)
    if status in ENDED and status != "done":
        query = query.where(ENDED_UNDONE)
    order: Any = Handoff.id
    if status is not None and status != "unfinished":
        query = query.where(has_status(status))
    if status not in (None, *ENDED):
        # The sum keeps the planner on the small index of unfinished rows, off the whole history.
        query, order = query.where(UNFINISHED), Handoff.id + 0
    if since is not None:
        ended = Handoff.select(Handoff.id).where(Handoff.ended_at >= since)
        changed = Handoff.select(Handoff.id).where(UNFINISHED & (Handoff.updated_at >= since))
        query = query.where(Handoff.id.in_(ended + changed))
    if search is None or not search.strip():
        return tx.page(query, order, after, before)

    is_few = status not in (None, *ENDED)
    return search_page(tx, query, search, after, before, limit, is_few=is_few)


def first_ageing(tx: Tx, rank: int) -> float | None:
    return tx.now + AGEING_STEP if rank > AGED_RANK else None


def number_in(search: str) -> int | None:
    """The id that a search such as `45` or `#45` names."""
    found = re.fullmatch(r"#?([0-9]{1,18})", search.strip())
    return int(found[1]) if found else None


def search_page(
    tx: Tx,
    query: Any,
    text: str,
    after: int | None,
    before: int | None,
    limit: int,
    *,
    is_few: bool,
) -> list[Handoff]:
    """Works like `tx.page`. `is_few` says that the query has few rows of its own."""
    if len(text) > _LONGEST_SEARCH:
        raise BadInput(
            f"cannot search for {quoted(text)}", f"give at most {_LONGEST_SEARCH} characters"
        )
    if not (terms := terms_of(text)):
        return []
    found = []
    if (number := number_in(text)) is not None:
        found = tx.page(query.where(Handoff.id == number), Handoff.id, after, before)
        if "#" in text:
            return found
    matches, order = narrowed(tx.engine, query, terms, is_few=is_few)
    others = [each for each in tx.page(matches, order, after, before) if each not in found]
    if after is not None:  # paging on must leave nothing out
        return sorted(found + others, key=lambda each: each.id)[:limit]
    return sorted(found + others[::-1][: limit - len(found)], key=lambda each: each.id)
