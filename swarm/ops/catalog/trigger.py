"""What comes in from outside: a trigger's tasks, and what it has refused."""

from typing import Annotated, TypedDict

from swarm.base.durations import iso
from swarm.base.errors import NotFound
from swarm.base.text import listing, quoted
from swarm.core import arrivals
from swarm.health.triggers import TriggerStatus, trigger_status
from swarm.ops.common import DEFAULT_LIMIT, Before, Limit
from swarm.ops.operation import Access, Param, operation
from swarm.store.transaction import Tx
from swarm.tasks.records import HandoffRecord, handoff_json


class RefusedEvent(TypedDict):
    at: str
    reason: str


class TriggerDetails(TriggerStatus):
    hint: str | None  # the way out of its `error`
    tasks: list[HandoffRecord]
    refused: list[RefusedEvent]


@operation("trigger show", "read", access=Access.OPERATOR, example="support tickets")
def show(
    tx: Tx,
    node: Annotated[str, Param("The node that has it.", positional=True)],
    name: Annotated[str, Param("An entry of the node's `triggers`.", positional=True)],
    limit: Limit = DEFAULT_LIMIT,
    before: Before = None,
) -> TriggerDetails:
    """Show a trigger's latest tasks, and what it has refused and why."""
    owner = tx.config.node(node)
    if name not in owner.triggers:
        raise NotFound(
            f"{node} has no trigger {quoted(name)}",
            f"its triggers: {listing(owner.triggers) or 'none'}",
        )
    state, waiting = arrivals.state_of(tx, node, name), arrivals.count_waiting(tx, node, name)
    tasks = arrivals.latest_tasks(tx, node, name, limit, before)
    return {
        **trigger_status(owner, owner.triggers[name], state, waiting),
        "hint": state.hint if state.error else None,
        "tasks": [handoff_json(task) for task in tasks],
        "refused": [
            {"at": iso(event.at), "reason": event.data["text"]}
            for event in arrivals.latest_refusals(tx, node, name, limit)
        ],
    }
