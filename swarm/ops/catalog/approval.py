"""See and decide what waits for the operator."""

from base64 import b64encode
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from swarm.base.errors import BadInput, NotFound, Refused, TooLarge
from swarm.base.limits import MIB, format_size
from swarm.base.text import quoted
from swarm.core import approvals
from swarm.core.approvals import ApprovalRecord
from swarm.deploys import renewals
from swarm.deploys.commits import version_shipped
from swarm.deploys.copies import NOTHING, Version, comparison_of, files_of, version_of
from swarm.deploys.deploys import DeployRecord, deploy_json, doubt_about_live
from swarm.deploys.diffs import compare
from swarm.deploys.frozen_files import take_snapshot
from swarm.deploys.laying_out import lay_out
from swarm.ops.common import DEFAULT_LIMIT, After, Before, Limit, check_known
from swarm.ops.operation import Access, Param, operation
from swarm.ops.retries import write_once
from swarm.questions import answers
from swarm.questions.kinds import kind_named
from swarm.session import Caller
from swarm.store.tables.approvals import Approval, ApprovalStatus, Decision, Deploy
from swarm.store.tables.conversations import OutsideReply
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks.outside_replies import ReplyRecord, reply_json, their_words

LARGEST_FETCHED = 10 * MIB

Id = Annotated[int, Param("The request's id.", name="id", positional=True)]
Words = Annotated[str | None, Param("Words for the requester.", stdin=True)]


class StandingApproval(ApprovalRecord):
    """`standing` is what has become of it: its deploy's or its reply's status, `allowed` or
    `revoked` for a host, and `in force` or `removed` for a lesson.
    """

    standing: str | None


class ApprovalWithDeploy(StandingApproval):
    deploy: DeployRecord | None


class ApprovalDetails(ApprovalWithDeploy):
    compared_with: int | None
    commits: list[str]
    changes: list[str]
    diff: str | None
    doubt: str | None  # why what is live may differ from the deploy that it is compared with
    reply: ReplyRecord | None
    they_wrote: str | None  # what a reply answers, with what they have added since


class CopyEntry(TypedDict):
    path: str
    in_commit: bool  # it is a file of the commit that a target's `ref` ships
    size: int
    change: Literal["added", "changed", "same"]
    compared_with: int | None  # the request whose copy has the earlier version


class FetchedCopy(TypedDict):
    path: str
    size: int
    base64: str


class ExportedCopy(TypedDict):
    id: int
    folder: str
    files: int


@operation("approval list", "read", example="--status pending", lists_questions=True)
def list_(
    tx: Tx,
    status: Annotated[ApprovalStatus | None, Param("Only those in this state.")] = None,
    node: Annotated[str | None, Param("Only this node's.", metavar="NODE")] = None,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
    before: Before = None,
) -> list[StandingApproval]:
    """List requests, oldest first."""
    found = approvals.list_approvals(
        tx, status=status, node=node, after=after, before=before, limit=limit
    )
    check_known(tx, node, found)
    return [_as_it_stands(tx, approval) for approval in found]


@operation("approval show", "read", example="7", lists_questions=True)
def show(tx: Tx, approval_id: Id) -> ApprovalDetails:
    """Show a request. The operator and its requester also see its diff."""
    approval = approvals.find(tx, approval_id)
    # The requester may read files that are hidden from other nodes.
    is_party = tx.actor.is_operator or tx.actor.name == approval.node
    comparison = comparison_of(tx, approval.id) if is_party else None
    reply = tx.get(OutsideReply, approval.id)
    doubt = None
    if approval.kind == "deploy" and approval.status == "pending":
        doubt = doubt_about_live(tx, approval.node, approval.target or "", approval.details)
    return {
        **_with_deploy(tx, approval),
        "compared_with": comparison.against if comparison else None,
        "commits": approval.details.get("commits", []) if is_party else [],
        "changes": comparison.changes.splitlines() if comparison else [],
        "diff": comparison.diff if comparison else None,
        "doubt": doubt,
        "reply": reply_json(tx, reply) if reply else None,
        "they_wrote": their_words(tx, tx.need(Handoff, reply.task_id)) if reply else None,
    }


@operation("approval files", "read", access=Access.OPERATOR, example="7")
def files(
    tx: Tx,
    approval_id: Id,
    against: Annotated[
        int | None, Param("Compare with this deploy, not the one in its diff.", metavar="ID")
    ] = None,
) -> list[CopyEntry]:
    """List a request's frozen files and those of its commit, and which are new or changed."""
    approval = approvals.find(tx, approval_id)
    if against is None and (comparison := comparison_of(tx, approval.id)):
        against = comparison.against
    earlier, entries = tx.get(Approval, against or 0), list[CopyEntry]()
    for in_commit in (False, True):
        before = _version(tx, earlier, in_commit) if earlier else NOTHING
        digests = {file.path: file.digest for file in before.files.values()}
        entries += [
            {
                "path": file.path,
                "in_commit": in_commit,
                "size": file.size,
                "change": _change(digests.get(file.path), file.digest),
                "compared_with": against if file.path in digests else None,
            }
            for file in _version(tx, approval, in_commit).files.values()
        ]
    return entries


def _version(tx: Tx, approval: Approval, of_its_commit: bool) -> Version:
    return version_shipped(tx, approval) if of_its_commit else version_of(tx, approval.id)


def _change(old: str | None, new: str) -> Literal["added", "changed", "same"]:
    return "added" if old is None else "same" if old == new else "changed"


@operation("approval fetch", "read", access=Access.OPERATOR, example="7 site/logo.png > logo.png")
def fetch(
    tx: Tx,
    approval_id: Id,
    path: Annotated[str, Param("As `approval files` lists it.", positional=True)],
    in_commit: Annotated[bool, Param("Take it from the commit that it ships.")] = False,
) -> FetchedCopy:
    """Print one of a request's frozen files, of up to 10 MiB."""
    approval = approvals.find(tx, approval_id)
    copy = _version(tx, approval, in_commit)
    if (file := copy.files.get(path)) is None:
        raise NotFound(
            f"request {approval_id} has no file {quoted(path)}",
            f"list them with: cron-swarm approval files {approval_id}",
        )
    if file.size > LARGEST_FETCHED:
        raise TooLarge(
            f"{quoted(path)} has {format_size(file.size)}, and the limit is 10 MiB",
            f"check out commit {approval.details['commit']} to see it"
            if in_commit
            else f"write it out with: cron-swarm approval export {approval_id} FOLDER",
        )
    return {"path": path, "size": file.size, "base64": b64encode(copy.read(file)).decode()}


@operation("approval export", "read", access=Access.OPERATOR, local=True, example="7 /tmp/review")
def export(
    tx: Tx, approval_id: Id, folder: Annotated[str, Param("A new folder.", positional=True)]
) -> ExportedCopy:
    """Write out a request's frozen files, to look at what a diff cannot show."""
    approval, path = approvals.find(tx, approval_id), Path(folder).absolute()
    if not (count := len(files_of(tx, approval.id))):
        raise NotFound(
            f"request {approval.id} has no files",
            "a copy is kept while it may ship, and after it has succeeded",
        )
    if path.exists():
        raise BadInput(f"{path} exists already", "name a new folder")
    lay_out(tx, approval, path)
    return {"id": approval.id, "folder": str(path), "files": count}


@operation("approval approve", "own", access=Access.OPERATOR, example="7")
def approve(caller: Caller, approval_id: Id, text: Words = None) -> ApprovalWithDeploy:
    """Approve a request. Its deploy starts in the background."""
    return _decide(caller, approval_id, "approved", text)


@operation("approval reject", "own", access=Access.OPERATOR, example='7 --text "Not on a Friday"')
def reject(caller: Caller, approval_id: Id, text: Words = None) -> ApprovalWithDeploy:
    """Reject a request. The same request is then refused, unless you `reopen` it."""
    return _decide(caller, approval_id, "rejected", text)


@operation("approval reopen", "own", access=Access.OPERATOR, example="7")
def reopen(caller: Caller, approval_id: Id) -> ApprovalWithDeploy:
    """Take back the rejection of a deploy. It waits for you again, as a new request.

    Its commit is the same. Its files are copied again, and it says so if they have changed.
    """
    swarm = caller.swarm
    with swarm.store.read(caller.actor) as tx:
        planned = renewals.plan_reopening(tx, approvals.find(tx, approval_id))
    with take_snapshot(swarm.config, planned, swarm.redactor) as snapshot:
        shipment = planned._replace(files=snapshot.files)
        with swarm.store.read(caller.actor) as tx:
            compared = compare(tx, shipment, snapshot.read, swarm.redact)

        def ask_again(tx: Tx) -> ApprovalWithDeploy:
            snapshot.store(tx)
            rejected = approvals.find(tx, approval_id)
            return _with_deploy(tx, renewals.reopen(tx, rejected, shipment, compared))

        return write_once(caller, ask_again)


@operation(
    "approval tweak", "own", access=Access.OPERATOR, example='7 --text "Only for CSV"', board=True
)
def tweak(
    caller: Caller, approval_id: Id, text: Annotated[str, Param("What to change.", stdin=True)]
) -> ApprovalWithDeploy:
    """Send a proposal or a lesson back to be changed. `reject` shelves one."""
    with caller.swarm.store.read(caller.actor) as tx:
        if approvals.find(tx, approval_id).kind not in ("proposal", "lesson") or not text.strip():
            raise BadInput("a tweak takes a proposal and words", "approve or reject anything else")
    return _decide(caller, approval_id, "superseded", text)


def _decide(
    caller: Caller, approval_id: int, status: Decision, text: str | None
) -> ApprovalWithDeploy:
    swarm, via = caller.swarm, caller.actor.via

    def refusal(tx: Tx) -> Refused | None:
        return answers.refusal_if_stale(swarm, tx, approvals.find(tx, approval_id), status, via)

    def decide(tx: Tx) -> ApprovalWithDeploy:
        if refusal(tx):
            raise Refused(f"request {approval_id} has changed just now", "try again, to see how")
        approval = approvals.find(tx, approval_id)
        answers.answer(tx, approval, status, text, via)
        return _with_deploy(tx, approval)

    with swarm.store.write(caller.actor) as tx:  # committed, though the decision is then refused
        refused = refusal(tx)
    if refused:
        raise refused
    return write_once(caller, decide)


def _with_deploy(tx: Tx, approval: Approval) -> ApprovalWithDeploy:
    deploy = tx.get(Deploy, approval.id)
    shown = _as_it_stands(tx, approval)
    return {**shown, "deploy": deploy_json(tx, deploy) if deploy else None}


def _as_it_stands(tx: Tx, approval: Approval) -> StandingApproval:
    standing = kind_named(approval.kind).standing(tx, approval)
    return {**approvals.approval_json(tx, approval), "standing": standing}
