"""A handoff's card, which holds the board's fields, and what a claim hands in for it."""

from typing import Annotated, Literal, NotRequired, TypedDict

from swarm.store.shapes.strings import NodeName, Opaque, Text

Stage = Literal["research", "submitted", "approved", "shelved", "expired", "dropped"]


class FileEntry(TypedDict):
    """A stored copy, or a link with only a `url`."""

    id: NotRequired[int]
    name: Text
    size: NotRequired[int]
    sha256: NotRequired[Text]
    url: NotRequired[Text]
    content: NotRequired[Text]  # only in a briefing


class Verdict(TypedDict):
    by: NodeName
    verdict: Literal["verified", "refuted"]
    evidence: Text
    artifacts: list[FileEntry]
    at: Text


class Scoring(TypedDict):
    score: float | None
    threshold: float | None
    scores: dict[Text, float]


class Proposal(Scoring):
    stage: Stage


class PullRequestLink(TypedDict):
    number: int
    url: Text


class EventSource(TypedDict):
    """The trigger that made a task, and its event's key."""

    trigger: Text
    key: Text


class IssueLink(TypedDict):
    number: int
    url: Text


class MailLink(TypedDict):
    sender: Text
    to: Text  # the trigger's address, from which it is answered
    subject: Text
    follows: NotRequired[int]  # the first task of its thread


class Card(TypedDict, total=False):
    # The contract.
    scope: Text
    exclude: list[Text]
    criteria: list[Text]
    evidence: list[Text]
    expect: list[Text]
    needs: list[Text]
    attachments: list[FileEntry]
    # Where it comes from.
    source: EventSource
    issue: IssueLink
    mail: MailLink
    from_stranger: bool  # it may repeat the words of a task that has a `source`
    # Other tasks.
    depends_on: list[int]
    broken_prerequisites: list[int]
    merged: list[int]
    merged_into: int
    reverted_by: int  # for as long as its change stays undone
    reverted_parts: list[int]  # those below it, at any depth, whose change is undone
    # The result.
    artifacts: list[FileEntry]
    confidence: float
    data: Opaque
    verification: Literal["verified", "disputed"]
    verdicts: list[Verdict]
    proposal: Proposal
    pull_request: PullRequestLink
    decision: Text  # on the task that hands a proposal back
    watched: bool  # on a notice to a watcher


class Declared(TypedDict):
    text: Text | None


class Delivery(TypedDict, total=False):
    artifacts: list[FileEntry] | None
    confidence: float | None
    data: Opaque
    review: bool
    unreadable: Text  # why an artifact could not be read


def judged(verdicts: list[Verdict]) -> Card:
    """Each node's latest verdict counts, and one that refutes makes the result disputed."""
    latest = list({each["by"]: each for each in verdicts}.values())
    kept = [each for each in verdicts if any(each is last for last in latest)]
    is_disputed = any(each["verdict"] == "refuted" for each in kept)
    return {"verdicts": kept, "verification": "disputed" if is_disputed else "verified"}


def judged_anew(card: Card, old: str, new: str) -> Card:
    """A renamed node may have given a verdict under each of its names."""
    return card | judged(card["verdicts"]) if "verdicts" in card else card


StoredCard = Annotated[Card, judged_anew]
