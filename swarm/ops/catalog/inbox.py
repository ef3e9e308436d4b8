from typing import Annotated

from swarm.board.inbox import InboxItem
from swarm.board.inbox import inbox as waiting
from swarm.ops.common import Limit, Peek
from swarm.ops.operation import Access, Param, operation
from swarm.store.transaction import Tx

USUAL_LIMIT = 200


@operation("inbox", "read", access=Access.OPERATOR, example="", shows="full", lists_questions=True)
def inbox(
    tx: Tx,
    limit: Limit = USUAL_LIMIT,
    skip: Annotated[int, Param("Leave out so many, to reach older reports.", metavar="K")] = 0,
    peek: Peek = False,
) -> list[InboxItem]:
    """List what waits for you: failures first, then decisions, reviews, blockers and reports."""
    return waiting(tx, limit, skip)
