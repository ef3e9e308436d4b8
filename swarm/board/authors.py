"""Which of a handoff's texts a model wrote.

A node's name on a text does not say so: a failure's report has a check's output, a relayed result
is a script's, and the runner ends a claim in its holder's name.
"""

from swarm.core.events import history_of
from swarm.store.tables.handoffs import Claim, Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.tasks.claims import claims_on
from swarm.tasks.parts import part_tasks

_HANDED_IN = ("done", "review", "delegated", "waiting", "submitted")
_LET_GO = ("blocked", "released", "passed")
# The text of these events is their actor's own.
_SPOKEN = ("comment", "progress", "accepted", "verified", "refuted")


def model_texts(tx: Tx, handoff_id: int) -> set[str]:
    """Where one of them is shown, cron-swarm may have added lines to its end."""
    handoff = tx.get(Handoff, handoff_id)
    if handoff is None:
        return set()
    texts = _answers(tx, handoff)
    if handoff.outcome and (task := tx.get(Handoff, handoff.reply_to or 0)):
        texts |= _answers(tx, task)
    for event in history_of(tx, handoff):
        verb = event.kind.partition(".")[2]
        if not _is_a_model(tx, event.actor):
            continue
        if verb == "sent" and event.actor == handoff.sender and not handoff.outcome:
            texts.add(handoff.text)
        elif verb in _SPOKEN and "author" not in event.data and event.data.get("note") != "system":
            texts.add(event.data.get("text", ""))
    return texts


def _answers(tx: Tx, task: Handoff) -> set[str]:
    """What its holders ended with, and those of the parts whose results it relays."""
    found = {c.answer for c in claims_on(tx, task.id) if c.answer and _is_a_models_word(tx, c)}
    return found.union(*(_answers(tx, part) for part in part_tasks(tx, task) if part.relays))


def _is_a_models_word(tx: Tx, claim: Claim) -> bool:
    if not _is_a_model(tx, claim.holder):
        return False
    run = tx.get(Run, claim.run_id) if claim.run_id else None
    if run is None:  # it was taken by hand, or else a relay has finished it
        return claim.lease is not None and claim.outcome in (*_HANDED_IN, *_LET_GO)
    if run.ended_at is not None and not run.executed:
        return False
    is_the_runners = claim.ended_at == run.ended_at
    return claim.outcome in _HANDED_IN or (claim.outcome in _LET_GO and not is_the_runners)


def _is_a_model(tx: Tx, name: str) -> bool:
    """An external node may as well be a person or a program."""
    node = tx.config.nodes.get(name)
    return node is not None and node.kind == "model"
