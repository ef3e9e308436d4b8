"""Telegram discards what no daemon fetches in time, and tells nobody. So a gap is told of."""

from typing import TypedDict

from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.base.instants import is_within
from swarm.base.letters import note
from swarm.core import threads
from swarm.core.approvals import for_the_operator
from swarm.core.marks import Mark
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval, Deploy
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx

PRESS_KEPT, MESSAGE_KEPT = 150, DAY  # seconds
_RENEW_EVERY = MINUTE
# A laptop may wake many times in a night. A gap beyond this many is told of later.
_MOST_TOLD, _WITHIN = 3, 6 * HOUR
_MOST_ASKED_SINGLY, _MOST_LISTED = 3, 20
_PRESS_LOST = (
    "The swarm was not listening for a while, and Telegram keeps a button press for only "
    f"{PRESS_KEPT} seconds. If you pressed one and got no answer, press it again. "
    "A typed reply is kept for a day."
)
_MESSAGES_LOST = (
    "The swarm was not listening for over a day, and Telegram keeps a message no longer than that. "
    "If you wrote or pressed something and got no answer, do it again."
)


class _Heard(TypedDict):
    at: float  # when all updates had last been taken in
    untold_since: float | None  # the start of a gap that is yet to be told of
    told_at: list[float]


_HEARD = Mark[_Heard]("telegram-heard")


def note_caught_up(swarm: Swarm) -> None:
    """Call it once all updates are taken in, so that what they decided is not asked again."""
    with swarm.store.read() as tx:
        last = _HEARD.get(tx)
        if last and is_within(last["at"], tx.now, _RENEW_EVERY):
            return
    with swarm.store.write() as tx:
        last = _HEARD.get(tx)
        gap = tx.now - last["at"] if last else None
        since = last["untold_since"] if last else None
        if since is None and (gap is None or gap > PRESS_KEPT):
            since = last["at"] if last else tx.now - PRESS_KEPT
        told = [at for at in (last["told_at"] if last else ()) if is_within(at, tx.now, _WITHIN)]
        if gap is not None and gap > MESSAGE_KEPT:
            _tell(tx, _MESSAGES_LOST)
        if since is not None and len(told) < _MOST_TOLD:
            if waiting := _with_live_buttons(tx, since):
                _ask_again(tx, waiting)
                told.append(tx.now)
            since = None
        _HEARD.set(tx, {"at": tx.now, "untold_since": since, "told_at": told})


def _with_live_buttons(tx: Tx, since: float) -> list[Thread]:
    """Open questions, deploys of unknown outcome, and recent alerts, which offer a pause."""
    unknown = Deploy.select(Deploy.id).where(Deploy.status == "unknown")
    undecided = for_the_operator(tx)
    undecided += tx.all(Approval.select().where(Approval.id.in_(unknown)))
    asked = [each.thread_id for each in undecided if each.thread_id]
    is_alert = (Thread.kind == "node") & (Thread.created_at > since - DAY)
    is_old_enough = Thread.created_at < tx.now - PRESS_KEPT
    found = Thread.select().where((Thread.id.in_(asked) | is_alert) & is_old_enough)
    return [each for each in tx.all(found.order_by(Thread.id)) if "telegram" in each.last_ids]


def _ask_again(tx: Tx, waiting: list[Thread]) -> None:
    if len(waiting) <= _MOST_ASKED_SINGLY:
        for thread in waiting:
            threads.post(tx, thread, note(_PRESS_LOST), channel="telegram")
        return
    subjects = "\n".join(f"- {each.subject}" for each in waiting[-_MOST_LISTED:])
    _tell(tx, f"{_PRESS_LOST}\n\n{len(waiting)} messages have buttons. The newest:\n{subjects}")


def _tell(tx: Tx, text: str) -> None:
    thread = threads.open_thread(tx, "news", "An answer of yours may be lost")
    threads.post(tx, thread, note(text), channel="telegram")
