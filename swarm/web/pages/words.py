"""The word that the board shows for a state, and its colour."""

from swarm.core.approvals import ApprovalRecord
from swarm.ops.catalog.approval import StandingApproval
from swarm.tasks.findings import CHECKS_FAILED, CHECKS_PASSED, TESTS_PROVE_IT

_TONES = {
    word: tone
    for tone, words in {
        "good": "ok done approved allowed succeeded verified accepted live sent",
        "bad": "failed timeout lost unknown undelivered rejected disputed urgent blocked blocker "
        "backed-off",
        "warn": "limited pending unsure approval stale high paused throttled cooling-down "
        "over-budget",
        "busy": "started running in-progress queued sending",
        "review": "review",
    }.items()
    for word in words.split()
}
_DECISIONS = {
    ("proposal", "rejected"): "shelved",
    ("proposal", "superseded"): "sent back for a change",
    ("deploy", "superseded"): "replaced",
    ("lesson", "superseded"): "sent back for a change",
    ("reply", "superseded"): "edited",
    ("order", "approved"): "started",
    ("order", "rejected"): "dropped",
}
_WAYS = {"board": "the board", "command": "a command", "auto": "AUTO", "rollback": "a rollback"}


def tone(word: str) -> str:
    return _TONES.get(word, "plain")


def finding_tone(finding: str) -> str:
    if finding.startswith((CHECKS_PASSED, TESTS_PROVE_IT)):
        return "good"
    return "bad" if finding.startswith(CHECKS_FAILED) else "warn"


def decision(approval: ApprovalRecord) -> str:
    return _DECISIONS.get((approval["kind"], approval["status"]), approval["status"])


def standing(request: StandingApproval) -> str:
    """What has become of it, or else what was decided."""
    return request["standing"] or decision(request)


def way(via: str | None) -> str | None:
    return _WAYS.get(via or "", via)
