from typing import Annotated, cast

from swarm.base.errors import BadInput
from swarm.board.similar import near_matches
from swarm.core.handoffs import find
from swarm.ops.common import Files, Id, Relay, Why
from swarm.ops.operation import Json, Param, operation
from swarm.questions.answers import answer_about
from swarm.store.tables.handoffs import POOL, Handoff, Priority
from swarm.store.transaction import Tx
from swarm.tasks import claims, controls, sends, teams
from swarm.tasks.contracts import Contract
from swarm.tasks.contracts import send as send_contract
from swarm.tasks.records import HandoffRecord, SentHandoff, handoff_json

Lines = list[str] | None


def _term(about: str, metavar: str | None = None) -> Param:
    return Param(about, metavar=metavar, board=True)


@operation("handoff send", "write", example='--to worker --text "Write a post"')
def send(
    tx: Tx,
    to: Annotated[
        Lines, Param("A parent or child; for the operator, any node.", metavar="NODE")
    ] = None,
    text: Annotated[str | None, Param("What is wanted, or what you report.", stdin=True)] = None,
    priority: Annotated[Priority, Param("Its place in the queue.")] = "normal",
    detach: Annotated[bool, Param("Do not make it a part of the task that you hold.")] = False,
    part_of: Annotated[
        int | None, Param("The task of yours that it is a part of.", metavar="ID")
    ] = None,
    relay: Relay = False,
    title: Annotated[str | None, _term("The one outcome, in a line.")] = None,
    scope: Annotated[str | None, _term("What may be changed.")] = None,
    exclude: Annotated[Lines, _term("What must be left alone.")] = None,
    criteria: Annotated[Lines, _term("What must be true when it is done.")] = None,
    evidence: Annotated[Lines, _term("What the result must show.")] = None,
    expect: Annotated[Lines, _term("An artifact without which it is sent back.", "NAME")] = None,
    due: Annotated[str | None, _term("A date, a time, or a duration such as 3d.", "WHEN")] = None,
    at: Annotated[
        str | None, _term("It waits until then: tomorrow 9:00, a date, or 2h.", "WHEN")
    ] = None,
    attach: Annotated[
        Files, Param("A file to copy, or a URL.", metavar="PATH", file=True, board=True)
    ] = None,
    backlog: Annotated[bool, _term("Not ready: it waits for `promote`.")] = False,
    depends_on: Annotated[list[int] | None, _term("A task that must be done first.", "ID")] = None,
    reviewer: Annotated[str | None, _term("Who must accept the result.", "NODE")] = None,
    needs: Annotated[Lines, _term("With no --to: for any node that offers it.", "SKILL")] = None,
) -> SentHandoff | list[SentHandoff]:
    """Send a task to a child, or a report to your parent.

    A task sent while you hold one is a part of it: yours waits, and opens again with the results.
    Each of several receivers gets a task of its own, and the answer is then a list.
    """
    if not (to or needs):
        raise BadInput("the handoff has no receiver", "name one with --to")
    for name in to or ():
        teams.kind_of_send(tx, name)
    given = {
        **{"title": title, "scope": scope, "exclude": exclude, "criteria": criteria},
        **{"evidence": evidence, "expect": expect, "due": due, "attach": attach, "needs": needs},
        **{"backlog": backlog or None, "depends_on": depends_on, "reviewer": reviewer},
        "at": at,
    }
    terms: Json = {name: value for name, value in given.items() if value is not None}
    how: Json = {"priority": priority, "detach": detach, "part_of": part_of}
    receivers = list(dict.fromkeys(to or [POOL]))
    latest = sends.latest_id(tx)
    if terms:
        sent = [send_contract(tx, each, text or "", Contract(**terms), **how) for each in receivers]
    else:
        sent = [sends.send(tx, each, text or "", **how) for each in receivers]
    for part in sent if relay else ():
        claims.check_can_relay(tx, part.whole)
        tx.update(part, relays=True)
    found = [_sent_json(tx, each, priority, is_repeat=each.id <= latest) for each in sent]
    if (terms or teams.is_in_open_team(tx.config, tx.actor.name)) and (
        near := near_matches(tx, sent[0], {each.id for each in sent})
    ):
        found[0]["similar"] = near
    return found if to and len(to) > 1 else found[0]


def _sent_json(tx: Tx, handoff: Handoff, priority: Priority, *, is_repeat: bool) -> SentHandoff:
    is_raised = is_repeat and sends.raise_priority(tx, handoff, priority)
    sent = cast(SentHandoff, handoff_json(handoff))
    if is_repeat:
        sent["repeated"], sent["raised"] = True, is_raised
    return sent


@operation("handoff cancel", "write", example="7")
def cancel(tx: Tx, handoff_id: Id, text: Why = None) -> HandoffRecord:
    """Cancel a handoff that you sent, with its parts. A run that is working on it is stopped."""
    handoff = find(tx, handoff_id)
    controls.cancel(tx, handoff, text)
    return handoff_json(handoff)


@operation("handoff retry", "write", example='7 --text "The link is still broken"')
def retry(
    tx: Tx,
    handoff_id: Id,
    text: Why = None,
    if_waiting: Annotated[bool, Param("Leave it as it is if it has ended.", board=True)] = False,
) -> HandoffRecord:
    """Reopen a handoff of yours that has ended, with fresh attempts.

    For a task that waits on its merge or its base, it tries that now.
    """
    handoff = find(tx, handoff_id)
    if not (if_waiting and handoff.ended_at):
        controls.retry(tx, handoff, text)
    return handoff_json(handoff)


@operation("handoff unblock", "write", example='7 --text "Use the blue logo"')
def unblock(
    tx: Tx,
    handoff_id: Id,
    text: Annotated[str, Param("Your answer.", stdin=True)] = "Go on.",
    blocker_version: Annotated[
        int | None, _term("The one that you read; by default the one last shown you.", "N")
    ] = None,
) -> HandoffRecord:
    """Answer a blocked task, which opens it again, unless its blocker was replaced.

    A task that waits on its base is given to its agent, which then has to make the check pass.
    """
    task = find(tx, handoff_id)
    if task.waiting_on == "base":  # It asks no question.
        controls.unblock(tx, task, text)
        return handoff_json(task)
    return handoff_json(answer_about(tx, task, "blocker", "approved", text, blocker_version))
