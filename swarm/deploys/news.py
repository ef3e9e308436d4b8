"""What the operator and the requester are told about a deploy."""

import shlex
from datetime import datetime
from itertools import takewhile
from typing import Final
from zoneinfo import ZoneInfo

from swarm.base.durations import format_duration
from swarm.base.letters import NO, YES, Block, Choice, Letter
from swarm.base.text import excerpt
from swarm.core import approvals, problems, threads
from swarm.core.approvals import warning_about
from swarm.core.messages import notify
from swarm.core.problems import Subject
from swarm.deploys.auto import how_to_resume_auto
from swarm.deploys.copies import comparison_of, started_deploys
from swarm.store.tables.approvals import Approval, Deploy
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx
from swarm.tasks.outside_parts import end_part

PART: Final = "deploy"
THREAD: Final = "deploy"
# Gmail hides what comes after about 100 kB of HTML.
_MAILED_DIFF = (400, 20_000)  # lines, characters
_MAILED_CHANGES = (30, 3_000)
_MAILED_SUMMARY = 3_000
_TRIES_LOOKED_AT = 20


def ask_operator(tx: Tx, approval: Approval, replaced: list[Approval]) -> None:
    comparison = comparison_of(tx, approval.id)
    blocks = [
        Block("text", f"{approval.node} asks to deploy {approval.target}."),
        Block("quote", excerpt(approval.summary, _MAILED_SUMMARY), "It says"),
        _command(approval, "This will run"),
        *_what_is_frozen(approval),
        *(Block("fact", f"request {each.id}", "Replaces") for each in replaced),
        Block("fact", _expiry(tx, approval), "Expires"),
    ]
    if comparison:
        since = f"since deploy {comparison.against}" if comparison.against else "(first deploy)"
        if "commit" in approval.details:
            log = _head("\n".join(approval.details["commits"]), *_MAILED_CHANGES, approval)
            blocks.append(Block("code", log or "There is no new commit.", f"Commits {since}"))
        changes = _head(comparison.changes, *_MAILED_CHANGES, approval) or "No file has changed."
        blocks.append(Block("code", changes, f"Files {since}"))
    if comparison and comparison.diff:
        blocks.append(Block("diff", _head(comparison.diff, *_MAILED_DIFF, approval), "Changes"))
    letter = Letter(
        tuple(blocks),
        (Choice("Approve", YES), Choice("Reject", NO)),
        f"Reply {YES} to approve, or {NO} and your reason to reject. "
        f"Other words go to {approval.node}, and nothing runs.",
    )
    approvals.write_to_operator(tx, [approval], _subject(approval), letter)


def tell_of_refusal(tx: Tx, approval: Approval) -> None:
    news = refusal_in_words(approval)
    end_part(tx, PART, approval.id, approval.status, news)
    if approval.status != "superseded":  # a newer request stands for it
        _tell_requester(tx, approval, news)


def refusal_in_words(approval: Approval) -> str:
    what = {"rejected": "was rejected", "expired": "has expired", "superseded": "is superseded"}
    why = f": {approval.reason}" if approval.reason else "."
    return f"Nothing ran. Request {approval.id} ({approval.title}) {what[approval.status]}{why}"


def outcome_in_words(approval: Approval, deploy: Deploy) -> str:
    what = {
        "queued": "is approved, and queued",
        "running": "is running",
        "unknown": "may or may not have taken effect, and will not be run again",
        "cancelled": "was cancelled before it started",
    }.get(deploy.status, deploy.status)
    why = f": {deploy.reason}" if deploy.reason else "."
    return f"Deploy {deploy.id} ({approval.title}) {what}{why}"


def tell_of_outcome(tx: Tx, deploy: Deploy, suspended_on: str | None, *, is_known: bool) -> None:
    """`is_known`: the operator has brought it about."""
    approval = tx.need(Approval, deploy.id)
    news = outcome_in_words(approval, deploy)
    is_noted = approval.reason and approval.via != "auto"
    noted = f"With the approval, the operator wrote: {approval.reason}" if is_noted else None
    with_output = "\n\n".join(filter(None, (news, noted, deploy.output)))
    is_relayed = deploy.status != "unknown" and end_part(tx, PART, deploy.id, deploy.status, news)
    if noted or not (is_relayed and deploy.status == "succeeded"):  # reading it would cost a run
        _tell_requester(tx, approval, with_output)
    for each in (deploy, *_made_good(tx, deploy)):  # its own said that its outcome is unknown
        problems.end(tx, "deploy-failed", Subject(deploy=each.id))
    if tx.config.channels:
        threads.post(tx, _thread(tx, approval), _outcome(approval, deploy, suspended_on))
    is_untold = approval.via == "auto" and not tx.config.channels
    if not is_known and (is_untold or deploy.status != "succeeded"):
        # Other nodes can list the operator's notices.
        told = f"Deploy {deploy.id}: {deploy.status}." if _is_private(tx, deploy) else news
        problems.report(
            tx,
            "deployed" if deploy.status == "succeeded" else "deploy-failed",
            Subject(deploy.node, deploy=deploy.id),
            f"{told}\nSee: cron-swarm deploy show {deploy.id}",
            is_mailed=False,  # its thread has it
        )


def _made_good(tx: Tx, deploy: Deploy) -> list[Deploy]:
    """The failed tries at the same files that came just before a success."""
    if deploy.status != "succeeded":
        return []
    tries = started_deploys(deploy.node, deploy.target).where(Deploy.paths == deploy.paths)
    earlier = tx.all(tries.where(Deploy.id != deploy.id).limit(_TRIES_LOOKED_AT))
    return list(takewhile(lambda each: each.status == "failed", earlier))


def _outcome(approval: Approval, deploy: Deploy, suspended_on: str | None) -> Letter:
    blocks = [Block("text", outcome_in_words(approval, deploy))]
    if approval.via == "auto":
        blocks.append(Block("text", f"{approval.node} is on AUTO, so you were not asked."))
        blocks.append(Block("quote", excerpt(approval.summary, _MAILED_SUMMARY), "It says"))
    blocks += [_command(approval, "Command"), *_what_is_frozen(approval)]
    if deploy.output:
        blocks.append(Block("code", deploy.output, "The end of its output"))
    if suspended_on:
        again = how_to_resume_auto(suspended_on)
        blocks.append(Block("code", again, "AUTO is suspended. To turn it on again"))
    if deploy.status != "unknown":
        return Letter(tuple(blocks))
    return Letter(
        tuple(blocks),
        (Choice("It succeeded", "succeeded"), Choice("It failed", "failed")),
        f"Other deploys of {deploy.target} wait. Look at what it did, then reply succeeded or "
        f"failed, or run: cron-swarm deploy resolve {deploy.id} --outcome succeeded",
    )


def _is_private(tx: Tx, deploy: Deploy) -> bool:
    return deploy.node in tx.config.private_nodes


def _tell_requester(tx: Tx, approval: Approval, text: str) -> None:
    if approval.node in tx.config.nodes:
        notify(tx, approval.node, text)


def _thread(tx: Tx, approval: Approval) -> Thread:
    """A deploy that was never asked about has none until its outcome."""
    if approval.thread_id and (thread := tx.get(Thread, approval.thread_id)):
        return thread
    subject = _subject(approval)
    thread = threads.open_thread(tx, THREAD, subject, ref=approval.id, node=approval.node)
    tx.update(approval, thread_id=thread.id)
    return thread


def _subject(approval: Approval) -> str:
    verb = {None: "Approve deploy", "rollback": "Rollback"}.get(approval.via, "Deploy")
    return f"{verb} {approval.id}: {approval.title}"


def _command(approval: Approval, label: str) -> Block:
    return Block("code", shlex.join(approval.command or ()), label)


def _what_is_frozen(approval: Approval) -> list[Block]:
    facts = {"Commit": approval.details.get("commit"), "Warning": warning_about(approval)}
    return [Block("fact", text, label) for label, text in facts.items() if text]


def _expiry(tx: Tx, approval: Approval) -> str:
    assert approval.expires_at is not None
    at = datetime.fromtimestamp(approval.expires_at, ZoneInfo(tx.config.timezone))
    return f"{at:%a %-d %b, %H:%M %Z} (in {format_duration(round(approval.expires_at - tx.now))})"


def _head(text: str, lines: int, characters: int, approval: Approval) -> str:
    head = "\n".join(text[:characters].split("\n")[:lines])
    more = f"\n[cut here; the rest: cron-swarm approval show {approval.id}]"
    return head if head == text else head + more
