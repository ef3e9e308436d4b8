"""A node's proposal of a lesson. It is a question, and reaches no briefing before a yes."""

from typing import Final

from swarm.base.durations import DAY, iso
from swarm.base.errors import Refused
from swarm.base.instants import past
from swarm.base.letters import NO, YES, Block, Choice, Letter
from swarm.base.text import count_of
from swarm.core import approvals
from swarm.core.messages import notify
from swarm.core.outbox import enqueue
from swarm.lessons import in_force
from swarm.lessons.in_force import LessonRecord
from swarm.store.tables.approvals import Approval
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx
from swarm.tasks import claims
from swarm.tasks.strangers import has_read_a_stranger

KIND: Final = "lesson"  # of the question, of its thread, and of the outbox row that sends a batch
PENDING_PER_NODE = 10
EXPIRES = 14 * DAY
_WARNING = "It comes from work on a STRANGER'S task, and may be the stranger's own words."


def propose(tx: Tx, node: str, text: str) -> Approval:
    """One that is pending already is returned."""
    proposer = tx.actor.name
    if node not in tx.config.subtree(proposer):
        raise Refused(
            f"{proposer} can propose a lesson only for itself and the nodes below it",
            "leave out --node, or report the rule to your parent",
        )
    in_force.check_can_add(tx, node, text)
    last = _last_proposal(tx, node, text)
    if last and approvals.status_of(tx, last) == "pending":
        return last
    if last and last.status == "rejected":
        why = f": {last.reason}" if last.reason else ""
        raise Refused(f"the operator has rejected that lesson{why}", "do not propose it again")
    if sum(each.node == proposer for each in pending(tx)) >= PENDING_PER_NODE:
        raise Refused(
            f"{proposer} already has {PENDING_PER_NODE} lessons waiting for the operator",
            "wait for those to be decided",
        )
    from_stranger = has_read_a_stranger(tx)
    during = "".join(f", during task {each.handoff_id}" for each in claims.own_claims(tx)[:1])
    summary = f"{proposer} proposes it for {node} and the nodes below{during}."
    asked = approvals.ask(
        tx,
        KIND,
        proposer,
        text,
        f"{summary} {_WARNING}" if from_stranger else summary,
        expires=EXPIRES,
        details={"for_node": node, "from_stranger": from_stranger},
    )
    _send_at(tx, _next_letter(tx))
    return asked


def pending(tx: Tx) -> list[Approval]:
    return approvals.list_approvals(tx, status="pending", kind=KIND)


def proposal_json(asked: Approval) -> LessonRecord:
    return {
        "id": None,
        "request": asked.id,
        "node": asked.details["for_node"],
        "text": asked.title,
        "proposed_by": asked.node,
        "from_stranger": asked.details["from_stranger"],
        "created_at": iso(asked.created_at),
    }


def post(tx: Tx) -> None:
    """Asks about all that have not been asked yet, in one letter."""
    batch = [each for each in pending(tx) if each.thread_id is None]
    if not batch:
        return
    if (due := _next_letter(tx)) > tx.now:
        _send_at(tx, due)
        return
    first = batch[0].id
    letter = Letter(
        (
            Block("text", "A lesson that you approve stands in every later briefing of its nodes."),
            *(Block("quote", each.title, f"{each.id}. {each.summary}") for each in batch),
        ),
        tuple(
            Choice(f"{verb.capitalize()} {each.id}", f"{each.id} {verb}")
            for each in batch
            for verb in ("approve", "reject")
        ),
        f"{YES} alone approves all, and {NO} rejects all. Or answer each on a line of its own, "
        f"such as '{first} approve', '{first} reject' or '{first} tweak: what to change'.",
    )
    approvals.write_to_operator(tx, batch, f"{count_of(len(batch), 'lesson')} proposed", letter)


def why_gone(tx: Tx, asked: Approval) -> str | None:
    node = _node_of(tx, asked)
    if node not in tx.config.nodes:
        return f"it is void, since {node} has left the tree"
    twin = in_force.twin_of(tx, node, asked.title)
    return f"it is lesson {twin.id} already" if twin else None


def follow_decision(tx: Tx, asked: Approval) -> None:
    """A notice costs the proposer a run, so it gets one only if the operator has written to it."""
    if asked.status == "approved":
        in_force.add(
            tx,
            _node_of(tx, asked),
            asked.title,
            proposed_by=asked.node,
            from_stranger=asked.details["from_stranger"],
        )
    if asked.decided_by and asked.reason and asked.node in tx.config.nodes:
        fate = "to be changed and proposed anew" if asked.status == "superseded" else asked.status
        news = f"The lesson that you proposed ({asked.title}) is {fate}. The operator writes:"
        notify(tx, asked.node, f"{news}\n\n{asked.reason}")


def standing(tx: Tx, asked: Approval) -> str | None:
    if asked.status != "approved":
        return None
    return "in force" if in_force.twin_of(tx, _node_of(tx, asked), asked.title) else "removed"


def _node_of(tx: Tx, asked: Approval) -> str:
    node = asked.details["for_node"]
    return tx.config.renames.get(node, node)


def _last_proposal(tx: Tx, node: str, text: str) -> Approval | None:
    same = Approval.select().where((Approval.kind == KIND) & (Approval.title == text))
    found = tx.all(same.order_by(Approval.id.desc()))
    return next((each for each in found if _node_of(tx, each) == node), None)


def _next_letter(tx: Tx) -> float:
    last = tx.one(Thread.select().where(Thread.kind == KIND).order_by(Thread.id.desc()).limit(1))
    return max(past(last.created_at, tx.now) + DAY, tx.now) if last else tx.now


def _send_at(tx: Tx, due_at: float) -> None:
    if tx.config.channels:
        enqueue(tx, KIND, once=KIND, due_at=due_at)
