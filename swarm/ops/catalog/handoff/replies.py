from typing import Annotated, TypedDict

from swarm.base.errors import BadInput, Refused
from swarm.base.text import printable
from swarm.channels.tokens import find_tokens
from swarm.ops.common import HeldId, Token
from swarm.ops.operation import Param, operation
from swarm.ops.retries import write_once
from swarm.session import Caller
from swarm.store.tables.conversations import ReplyStatus
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks import cards, claims, conversations, outside_replies
from swarm.tasks.outside_replies import LONGEST_REPLY


class WrittenReply(TypedDict):
    id: int  # of its request
    task: int
    to: str
    status: ReplyStatus
    next: str


@operation("handoff reply", "own", example='7 --text "Which version do you run?" --ask')
def reply(
    caller: Caller,
    text: Annotated[str, Param("What to write to them.", stdin=True)],
    task_id: HeldId = None,
    ask: Annotated[bool, Param("Block your task until they answer.")] = False,
    lease_token: Token = None,
    instead_of: Annotated[
        int | None, Param("For the operator: the pending reply that this replaces.", metavar="ID")
    ] = None,
) -> WrittenReply:
    """Write to whoever a task came from: on its issue, or by mail to its sender.

    The operator approves it first, unless the trigger has `replies: auto`.
    """
    # These load git's and Markdown's code, which the other handoff commands do without.
    from swarm.forge.safe_text import markdown  # noqa: PLC0415
    from swarm.repo.secret_scan import known_secrets  # noqa: PLC0415

    if instead_of is not None and (ask or not caller.actor.is_operator):
        raise Refused("only the operator replaces a reply, and without --ask", "write a new one")
    text = printable(text.replace("\r\n", "\n")).strip()
    if not text:
        raise BadInput("the reply has no text", "give it with --text")
    if len(text) > LONGEST_REPLY:
        raise BadInput(f"a reply holds {LONGEST_REPLY} characters at most", "shorten it")
    # Every argument has had the config's secrets masked. This also knows the CLIs' logins.
    if known_secrets(caller.swarm).text(text) != text or find_tokens(text):
        raise Refused("the reply holds a secret or a token of this swarm's", "write it without")

    def write(tx: Tx) -> WrittenReply:
        task = _task_meant(tx, task_id, lease_token, asks=ask)
        is_issue = "issue" in cards.of(conversations.top_of(tx, task))
        cleaned = markdown(text) if is_issue else text
        if instead_of is None:
            written = outside_replies.write(tx, task, text, cleaned, asks=ask)
        else:
            old = outside_replies.find(tx, task, instead_of)
            written = outside_replies.rewrite(tx, old, text, cleaned)
        sending = "once the operator approves" if written.status == "pending" else "once"
        going_on = "Your task waits for the answer: end your run." if ask else "Do not wait for it."
        return {
            "id": written.id,
            "task": task.id,
            "to": written.recipient,
            "status": written.status,
            "next": f"It is sent {sending}. {going_on}",
        }

    return write_once(caller, write)


def _task_meant(tx: Tx, task_id: int | None, token: str | None, *, asks: bool) -> Handoff:
    """A node writes only from its own task, so one stranger cannot have it write to another."""
    if tx.actor.is_operator and task_id is not None and not asks:
        return cards.find_task(tx, task_id)
    held = [claim.handoff_id for claim in claims.own_claims(tx)]
    if tx.actor.run_id and not (held or asks):  # it has said `done` first
        own = tx.need(Run, tx.actor.run_id).task_id
        if own and cards.find_task(tx, task_id or own).tree == tx.need(Handoff, own).tree:
            return tx.need(Handoff, own)
    if task_id is not None and task_id not in held:
        tree = cards.find_task(tx, task_id).tree
        task_id = next((each for each in held if tx.need(Handoff, each).tree == tree), task_id)
    return tx.need(Handoff, claims.held_claim(tx, task_id, token).handoff_id)
