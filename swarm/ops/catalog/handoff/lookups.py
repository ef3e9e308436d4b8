from typing import Annotated, Literal

from swarm.base.actor import OPERATOR
from swarm.base.errors import BadInput, Refused
from swarm.board import inbox
from swarm.core import messages
from swarm.core.handoffs import NOTICE, REPORT, find, list_handoffs
from swarm.core.privacy import can_see
from swarm.health.task_costs import ShownHandoff, shown_handoff
from swarm.ops.common import (
    DEFAULT_LIMIT,
    After,
    Before,
    Id,
    Limit,
    Peek,
    Since,
    check_known,
    instant,
)
from swarm.ops.operation import Access, Param, operation
from swarm.store.tables.handoffs import POOL, Status
from swarm.store.transaction import Tx
from swarm.tasks import queue
from swarm.tasks.records import HandoffRecord, handoff_json


@operation(
    "handoff list",
    "read",
    example="--node worker --status open",
    looks_for_work=True,
    shows="glance",
)
def list_(
    tx: Tx,
    node: Annotated[str | None, Param("Only those sent to this node.", metavar="NODE")] = None,
    status: Annotated[
        Literal[Status, "unfinished"] | None, Param("Only those in this state.")
    ] = None,
    kind: Annotated[
        Literal["task", "report", "notice", "digest"] | None, Param("Only this kind.")
    ] = None,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
    before: Before = None,
    since: Since = None,
    search: Annotated[
        str | None,
        Param("Only those with all these words or beginnings, or with this id.", metavar="WORDS"),
    ] = None,
    pool: Annotated[bool, Param("Only those that lie in the pool.", board=True)] = False,
    in_order: Annotated[
        bool,
        Param("The node's open tasks, in the order that it takes them.", name="queue", board=True),
    ] = False,
) -> list[HandoffRecord]:
    """List handoffs, oldest first."""
    if pool and node is not None:
        raise BadInput("a task in the pool has no node", "give --pool or --node")
    whose = POOL if pool else node
    if not in_order:
        found = list_handoffs(
            tx,
            node=whose,
            status=status,
            kind=kind,
            after=after,
            before=before,
            since=instant(tx, since),
            search=search,
            limit=limit,
        )
    elif {status, kind, after, before, since, search} != {None} or not (whose or tx.actor.is_node):
        raise BadInput("--queue lists the open tasks of one node", "give it --node and no filter")
    else:
        tasks = queue.open_tasks(tx, whose or tx.actor.name, limit)
        found = [task for task in tasks if can_see(tx, task.receiver, task.sender)]
    check_known(tx, node, found)
    return [handoff_json(handoff) for handoff in found]


@operation("handoff show", "read", example="7", shows="full")
def show(tx: Tx, handoff_id: Id, peek: Peek = False) -> ShownHandoff:
    """Show a handoff with its parts, claims, history, runs and cost."""
    return shown_handoff(tx, find(tx, handoff_id))


@operation("handoff read", "write", access=Access.OPERATOR, example="--through 120", board=True)
def read(
    tx: Tx,
    through: Annotated[int | None, Param("The newest to close.", metavar="ID")] = None,
    ids: Annotated[list[int] | None, Param("Only this one.", name="id", metavar="ID")] = None,
) -> list[HandoffRecord]:
    """Close your inbox's reports and notices. Failures and lapsed requests stay."""
    if through is None and not ids:
        raise BadInput("say which to close", "give --through ID, or --id ID for each")
    found = inbox.unread_news(tx, through, ids)
    for each in found:
        messages.acknowledge(tx, each)
    return [handoff_json(each) for each in found]


@operation("handoff unread", "write", access=Access.OPERATOR, example="--id 7", board=True)
def unread(
    tx: Tx, ids: Annotated[list[int], Param("A report or a notice.", name="id", metavar="ID")]
) -> list[HandoffRecord]:
    """Put reports and notices back in your inbox."""
    found = [find(tx, each) for each in ids]
    for each in found:
        if each.receiver != OPERATOR or each.kind not in (REPORT, NOTICE):
            raise Refused(
                f"{each.kind} {each.id} is no report to you", "`handoff retry` reopens it"
            )
        if each.ended_at is not None:
            messages.apply(tx, each, "reopened", "Marked as unread.")
    return [handoff_json(each) for each in found]
