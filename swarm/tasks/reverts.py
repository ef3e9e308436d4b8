"""Whether a task's change stands. `reverted_by` on its card says so, and every view reads that."""

from swarm.base.errors import Refused
from swarm.core import messages
from swarm.core.events import record_on
from swarm.store.tables.handoffs import UNFINISHED, Handoff
from swarm.store.transaction import Tx
from swarm.tasks import cards


def note_landed(tx: Tx, landed: Handoff, sha: str) -> None:
    """Its change stands. If that is a revert of a revert, what they had undone stands again too."""
    _mark(tx, landed, None)
    first = task = _undone_by(tx, landed)
    stands, how = False, f"by task {landed.id}, in commit {sha[:12]}"
    while task:
        if stands:
            _mark(tx, task, None)
            record_on(tx, task, "handoff.reapplied", text=f"Brought back {how}.")
        else:
            _mark(tx, task, landed.id)
            record_on(tx, task, "handoff.reverted", text=f"Undone {how}.")
        task, stands = _undone_by(tx, task), not stands
    if first:
        name = landed.receiver
        text = f"The operator has reverted task {first.id} of {name}, in commit {sha[:12]}."
        for told in (name, tx.config.node(name).parent):
            if told in tx.config.nodes:
                messages.notify(tx, told, f"{text}\n\n{landed.text}", reply_to=first.id)


def _mark(tx: Tx, task: Handoff, revert: int | None) -> None:
    """People look at the task that they sent, so each whole above it says so too."""
    cards.write(tx, task, reverted_by=revert)
    above = task.whole
    while above and (whole := tx.get(Handoff, above)):
        others = [each for each in cards.of(whole).get("reverted_parts", ()) if each != task.id]
        cards.write(tx, whole, reverted_parts=([*others, task.id] if revert else others) or None)
        above = whole.whole


def refuse_if_reverted(task: Handoff) -> None:
    if revert := cards.of(task).get("reverted_by"):
        raise Refused(
            f"task {task.id} is undone already, by task {revert}",
            f"to bring it back: cron-swarm handoff revert {revert}",
        )


def revert_under_way(tx: Tx, task: Handoff) -> Handoff | None:
    landing = UNFINISHED & (Handoff.receiver == task.receiver) & Handoff.work.is_null(False)
    others = tx.all(Handoff.select().where(landing))
    return next((each for each in others if (each.work or {}).get("reverts") == task.id), None)


def _undone_by(tx: Tx, task: Handoff) -> Handoff | None:
    undone = (task.work or {}).get("reverts")
    return tx.get(Handoff, undone) if undone else None
