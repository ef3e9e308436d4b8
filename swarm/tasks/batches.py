"""Proposals as approvals, and the one message that asks about a node's whole batch."""

from typing import Final

from swarm.base.durations import DAY, HOUR
from swarm.base.letters import NO, YES, Block, Choice, Letter
from swarm.base.text import count_of
from swarm.core import approvals
from swarm.core.events import record_on
from swarm.core.handoffs import ENDED, TASK
from swarm.core.outbox import enqueue
from swarm.store.shapes.card import Stage
from swarm.store.tables.approvals import Decision
from swarm.store.tables.handoffs import UNFINISHED, Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards
from swarm.tasks.states import LANDING

KIND: Final = "proposal"  # of the approval, of its thread, and of the outbox row that sends a batch
EXPIRES = 14 * DAY
STATUS_OF: dict[str, Decision] = {
    "approve": "approved",
    "shelf": "rejected",
    "tweak": "superseded",
}


APPROVAL: Final = "approval"  # what a submitted proposal waits on
LONGEST_WAIT = 6 * HOUR  # of a submitted proposal, for the rest of its batch


def add(tx: Tx, proposal: Handoff, summary: str) -> None:
    title = proposal.title or ""
    approvals.ask(
        tx, KIND, proposal.sender, title, summary, expires=EXPIRES, handoff_id=proposal.id
    )


def withdraw(tx: Tx, proposal: Handoff) -> None:
    if (approval := approvals.open_about(tx, proposal.id)) and approval.kind == KIND:
        approvals.close(tx, approval, "expired", f"the proposal is {proposal.status}")


def send_at(tx: Tx, node: str, due_at: float) -> None:
    """The earliest time that has been asked for counts."""
    if tx.config.channels:
        enqueue(tx, KIND, {"node": node}, once=node, due_at=due_at)


def post(tx: Tx, node: str) -> None:
    pending = approvals.list_approvals(tx, status="pending", node=node, kind=KIND)
    batch = [each for each in pending if each.thread_id is None]
    if not batch:
        return
    subject = f"{node} has {count_of(len(batch), 'proposal')} for you"
    first = batch[0].id
    letter = Letter(
        tuple(Block("quote", each.summary, f"{each.id}. {each.title}") for each in batch),
        tuple(
            Choice(f"{verb.capitalize()} {each.id}", f"{each.id} {verb}")
            for each in batch
            for verb in ("approve", "shelf")
        ),
        f"Answer each on a line of its own, such as '{first} approve', '{first} shelf' or "
        f"'{first} tweak: what to change'. {YES} alone approves all, and {NO} shelves all.",
    )
    approvals.write_to_operator(tx, batch, subject, letter)


def set_stage(tx: Tx, task: Handoff, stage: Stage) -> None:
    cards.write(tx, task, proposal={**cards.of(task)["proposal"], "stage": stage})
    record_on(tx, task, "handoff.proposal", stage=stage)


def send_when_whole(tx: Tx, proposer: str) -> None:
    """The batch goes once none of the node's proposals is still being researched."""
    submitted = [task.waiting_on == APPROVAL for task in unfinished_proposals(tx, proposer)]
    if any(submitted):
        send_at(tx, proposer, tx.now if all(submitted) else tx.now + LONGEST_WAIT)


def unfinished_proposals(tx: Tx, name: str) -> list[Handoff]:
    own = UNFINISHED & (Handoff.receiver == name) & (Handoff.kind == TASK)
    tasks = tx.all(Handoff.select().where(own & (Handoff.sender == name)))
    return [task for task in tasks if cards.of(task).get("proposal")]


def follow(tx: Tx, task: Handoff) -> None:
    """Keep a proposal's stage, and its place in a batch, in step with its task."""
    stage = proposal["stage"] if (proposal := cards.of(task).get("proposal")) else None
    if stage is None or task.state in (APPROVAL, *LANDING):
        return
    if stage == "submitted":  # it left without a decision
        withdraw(tx, task)
    if task.state not in ENDED and stage != "research":
        set_stage(tx, task, "research")
    elif task.state in ENDED and stage in ("research", "submitted"):
        set_stage(tx, task, "dropped")
        send_when_whole(tx, task.sender)
