"""The pool: tasks with no receiver, which the first node whose `offers` cover them takes."""

from collections.abc import Iterable
from typing import Any

from swarm.base.actor import OPERATOR
from swarm.base.errors import Refused
from swarm.base.text import listing
from swarm.core.handoffs import TASK
from swarm.core.wakes import request_wake
from swarm.store.orm import SQL, fn
from swarm.store.prepared import prepared
from swarm.store.tables.handoffs import POOL, QUEUE_ORDER, UNFINISHED, Handoff
from swarm.store.transaction import Tx
from swarm.tasks.teams import may_assign

MOST_FROM_ONE_NODE = 200

_OPEN = UNFINISHED & (Handoff.receiver == POOL) & (Handoff.kind == TASK) & (Handoff.state == "open")
_first = prepared(
    lambda limit: (
        Handoff.select(Handoff.id, Handoff.sender, Handoff.needs, Handoff.reviewer)
        .where(_OPEN)
        .order_by(*QUEUE_ORDER)
        .limit(limit)
    )
)
_count_from = prepared(
    lambda sender: Handoff.select(fn.COUNT(SQL("*"))).where(_OPEN & (Handoff.sender == sender))
)


def skills(words: Iterable[str]) -> list[str]:
    """Returns them as they are compared: `Python, SQL` is `python` and `sql`."""
    each = (" ".join(part.casefold().split()) for word in words for part in word.split(","))
    return sorted(set(filter(None, each)))


def covers(tx: Tx, node: str, needs: Iterable[str]) -> bool:
    return set(needs) <= set(skills(tx.config.node(node).offers))


def takers(tx: Tx, sender: str, needs: list[str], reviewer: str | None) -> list[str]:
    return [n for n in _assignable(tx, sender) if n != reviewer and covers(tx, n, needs)]


def check_takers(tx: Tx, needs: list[str], reviewer: str | None) -> None:
    """A task that nobody could take would wait for good."""
    sender = tx.actor.name
    if takers(tx, sender, needs, reviewer):
        return
    offers = {name: skills(tx.config.node(name).offers) for name in _assignable(tx, sender)}
    known = listing(f"{name} offers {' + '.join(each)}" for name, each in offers.items() if each)
    raise Refused(
        f"no node that {sender} can send to offers {' + '.join(needs)}"
        + (", except the reviewer" if takers(tx, sender, needs, None) else ""),
        known or "name a receiver with --to; the pool needs `offers` in swarm.yaml",
    )


def check_room(tx: Tx) -> None:
    if tx.actor.is_node and tx.value(_count_from(tx.actor.name)) >= MOST_FROM_ONE_NODE:
        raise Refused(
            f"{tx.actor.name} has {MOST_FROM_ONE_NODE} open tasks in the pool, which is the most",
            "wait until one is taken, or cancel one",
        )


def wake_takers(tx: Tx, task: Handoff) -> None:
    for name in takers(tx, task.sender, (task.needs or "").split("\n"), task.reviewer):
        request_wake(tx, name)


def pool_tasks(tx: Tx, node: str, limit: int) -> list[Handoff]:
    fits: dict[tuple[Any, ...], bool] = {}
    looked_at = min(limit, 1_000_000) + 50
    while True:
        rows, found = tx.tuples(_first(looked_at)), []
        for row in rows:
            if row[1:] not in fits:
                fits[row[1:]] = misfit(tx, node, *row[1:]) is None
            if fits[row[1:]]:
                found.append(row[0])
        if len(found) >= limit or len(rows) < looked_at:
            return [tx.need(Handoff, each) for each in found[:limit]]
        looked_at *= 10


def misfit(tx: Tx, node: str, sender: str, needs: str, reviewer: str | None) -> str | None:
    if node == sender:
        return "it posted it"
    if node == reviewer:
        return "it is its reviewer"
    if not may_assign(tx.config, sender, node):
        return f"it is outside the team of {sender}"
    wanted = needs.split("\n")
    return None if covers(tx, node, wanted) else f"it does not offer {' + '.join(wanted)}"


def _assignable(tx: Tx, sender: str) -> list[str]:
    config = tx.config
    if sender == OPERATOR:
        return list(config.nodes)
    node = config.nodes.get(sender)
    near = (*node.children, *config.children_of(node.parent)) if node else ()
    return [name for name in near if may_assign(config, sender, name)]


def takes_back(tx: Tx, task: Handoff) -> bool:
    """A pool task that is let go returns there, unless its work is private or on a branch."""
    return bool(task.needs) and not task.branch and task.receiver not in tx.config.private_nodes
