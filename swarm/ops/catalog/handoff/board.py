"""The board's verbs. Each imports its part on use, which keeps `claim` and `list` quick."""

from base64 import b64encode
from typing import Annotated, NotRequired, TypedDict, cast

from swarm.base.errors import BadInput, TooLarge
from swarm.base.limits import HANDOFF_TEXT_BYTES, format_size
from swarm.board.similar import similar as similar_tasks
from swarm.core.approvals import task_of
from swarm.core.handoffs import find
from swarm.ops.common import Files, HeldId, Id, Limit, Token, Why
from swarm.ops.invoke import note_action
from swarm.ops.operation import Access, Param, operation
from swarm.ops.retries import write_once
from swarm.questions.answers import answer_about
from swarm.questions.task_answers import question_meant
from swarm.session import Caller
from swarm.store.tables.approvals import Decision
from swarm.store.transaction import Tx
from swarm.tasks import (
    cards,
    claims,
    comments,
    controls,
    duplicates,
    files,
    proposals,
    verification,
)
from swarm.tasks.notes import Reached
from swarm.tasks.records import HandoffRecord, handoff_json

Evidence = Annotated[str | None, Param("What you checked, and what you found.", stdin=True)]
Note = Annotated[str | None, Param("Any more words.", stdin=True)]
ResultVersion = Annotated[
    int | None, Param("The one that you read; by default the one last shown you.", metavar="N")
]
Remarks = Annotated[
    list[str] | None,
    Param(
        "On a line of its change: 'FILE:12: TEXT'. Also 12-15, -12 for a removed line, or no line.",
        metavar="REMARK",
    ),
]
Proof = Annotated[Files, Param("A file or a URL that shows it.", metavar="PATH", file=True)]


class SimilarHandoff(HandoffRecord):
    score: float


class CommentedHandoff(HandoffRecord):
    digest: NotRequired[int]
    reaches: NotRequired[list[Reached]]  # of a note: its task, and then each unfinished part


class WatchedTask(HandoffRecord):
    watchers: list[str]


class FetchedFile(TypedDict):
    name: str
    size: int
    sha256: str
    base64: str


@operation("handoff promote", "write", example="7", board=True)
def promote(tx: Tx, task_id: Id) -> HandoffRecord:
    """Move a task of yours into its queue, from the backlog or ahead of its time."""
    controls.promote(tx, task := cards.find_task(tx, task_id))
    return handoff_json(task)


@operation("handoff accept", "own", example="7", board=True)
def accept(
    caller: Caller,
    task_id: Id,
    text: Why = None,
    result_version: ResultVersion = None,
    remark: Remarks = None,
) -> HandoffRecord:
    """Accept a task that you review, which makes it done, unless its result was replaced."""
    return _give_verdict(caller, task_id, "approved", text, result_version, remark)


@operation("handoff return", "own", example='7 --text "The test is missing"', board=True)
def return_(
    caller: Caller,
    task_id: Id,
    text: Annotated[str | None, Param("What must change.", stdin=True)] = None,
    result_version: ResultVersion = None,
    remark: Remarks = None,
) -> HandoffRecord:
    """Send a task that you review back to its author, unless its result was replaced."""
    if text is None and not remark:
        raise BadInput("a return needs its reason", "say what must change with --text or --remark")
    return _give_verdict(caller, task_id, "rejected", text, result_version, remark)


@operation("handoff verify", "write", example='7 --evidence "I ran it again"', board=True)
def verify(
    tx: Tx, task_id: Id, evidence: Evidence = None, text: Note = None, artifact: Proof = None
) -> HandoffRecord:
    """Vouch for another's result, with evidence."""
    return _judge(tx, task_id, (evidence, text), artifact, holds=True)


@operation("handoff refute", "write", example='7 --evidence "Row 12 is wrong"', board=True)
def refute(
    tx: Tx, task_id: Id, evidence: Evidence = None, text: Note = None, artifact: Proof = None
) -> HandoffRecord:
    """Dispute another's result, with evidence. Its sender and its author are told."""
    return _judge(tx, task_id, (evidence, text), artifact, holds=False)


@operation("handoff pass", "write", example='7 --to designer --text "It needs a logo"', board=True)
def pass_(
    tx: Tx,
    to: Annotated[str, Param("Its sender, or a node that you can send to.", metavar="NODE")],
    task_id: HeldId = None,
    lease_token: Token = None,
    text: Why = None,
) -> HandoffRecord:
    """Hand a task back, or on to another node."""
    held = None
    if task_id is None or lease_token is not None or claims.live_claim(tx, task_id):
        held = claims.held_claim(tx, task_id, lease_token)
        task_id = held.handoff_id
    assert task_id is not None
    controls.pass_on(tx, task := cards.find_task(tx, task_id), held, to, text)
    return handoff_json(task)


@operation("handoff similar", "read", example='--text "Login times out"', board=True)
def similar(
    tx: Tx, text: Annotated[str, Param("The work in a few words.", stdin=True)], limit: Limit = 10
) -> list[SimilarHandoff]:
    """Find like tasks, finished and shelved ones too."""
    return [
        {**handoff_json(each), "score": score} for each, score in similar_tasks(tx, text, limit)
    ]


@operation("handoff merge", "write", example="9 --into 7", board=True)
def merge(
    tx: Tx,
    handoff_id: Id,
    into: Annotated[int, Param("The one to keep.", metavar="ID")],
    text: Why = None,
) -> HandoffRecord:
    """End a duplicate. What waited for it waits for the other."""
    duplicates.merge(tx, duplicate := find(tx, handoff_id), find(tx, into), text)
    return handoff_json(duplicate)


@operation("handoff comment", "write", example='7 --text "The cause was DNS" --keep', board=True)
def comment(
    tx: Tx,
    handoff_id: Id,
    text: Annotated[str, Param("Your note.", stdin=True)],
    keep: Annotated[bool, Param("Also store it as a digest, which outlives `retention`.")] = False,
) -> CommentedHandoff:
    """Add to a handoff's history. From the operator or a node above, it reaches a live run."""
    reached, digest = comments.comment(tx, handoff := find(tx, handoff_id), text, keep=keep)
    record = cast(CommentedHandoff, handoff_json(handoff))
    if reached:
        record["reaches"] = reached
    if digest:
        record["digest"] = digest.id
    return record


@operation("handoff watch", "write", access=Access.OPERATOR, example="7", board=True)
def watch(
    tx: Tx, task_id: Id, stop: Annotated[bool, Param("Stop watching it.")] = False
) -> WatchedTask:
    """Hear of a task's comments, blockers, review and end."""
    comments.watch(tx, task := cards.find_task(tx, task_id), tx.actor.name, stop=stop)
    return {**handoff_json(task), "watchers": comments.watchers(tx, task)}


@operation("handoff fetch", "read", example="7 report.md > report.md", board=True)
def fetch(
    tx: Tx,
    handoff_id: Id,
    name: Annotated[
        str | None, Param("The file's name or id, if there are several.", positional=True)
    ] = None,
) -> FetchedFile:
    """Print an attachment or an artifact."""
    file = files.find_file(tx, find(tx, handoff_id), name)
    content = b64encode(files.content_of(tx, file)).decode()
    return {"name": file.name, "size": file.size, "sha256": file.digest, "base64": content}


@operation("handoff submit", "write", example='7 --text "Three teams would pay"', board=True)
def submit(
    tx: Tx,
    task_id: Id,
    text: Annotated[
        str | None, Param("The case, as the operator will read it.", stdin=True)
    ] = None,
) -> HandoffRecord:
    """Put a researched proposal to the operator, in the next batch."""
    proposals.submit(tx, task := find(tx, task_id), text)
    return handoff_json(task)


def _give_verdict(
    caller: Caller,
    task_id: int,
    status: Decision,
    text: str | None,
    version: int | None,
    remarks: list[str] | None,
) -> HandoffRecord:
    if remarks:
        # This loads all of `repo`, which the other `handoff` commands do without.
        from swarm.repo.line_remarks import remarks_on  # noqa: PLC0415

        with caller.swarm.store.read(caller.actor) as tx:
            question = question_meant(tx, cards.find_task(tx, task_id), "review", status, version)
            task, version = task_of(tx, question), question.version
        told = remarks_on(caller.swarm, task, caller.actor.name, remarks)
        text = "\n\n".join([text or "See below.", *told])
        if len(text.encode()) > HANDOFF_TEXT_BYTES:
            limit = format_size(HANDOFF_TEXT_BYTES)
            raise TooLarge(f"with their lines, the remarks are over {limit}", "shorten some")

    def answer(tx: Tx) -> HandoffRecord:
        note_action(tx)
        task = cards.find_task(tx, task_id)
        return handoff_json(answer_about(tx, task, "review", status, text, version))

    return write_once(caller, answer)


def _judge(
    tx: Tx, task_id: int, words: tuple[str | None, ...], given: Files, *, holds: bool
) -> HandoffRecord:
    task = cards.find_task(tx, task_id)
    verification.judge(tx, task, "\n".join(filter(None, words)), given or (), holds=holds)
    return handoff_json(task)
