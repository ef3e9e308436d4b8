"""Request deploys, and follow or undo them."""

from typing import Annotated, Literal, TypedDict

from swarm.base.errors import BadInput
from swarm.core.approvals import ApprovalRecord, approval_json
from swarm.deploys import copies, deploys, requests
from swarm.deploys.auto import auto_granted_on
from swarm.deploys.deploys import DeployRecord
from swarm.deploys.diffs import compare
from swarm.deploys.frozen_files import take_snapshot
from swarm.deploys.renewals import check_files_are_here, store_compared
from swarm.deploys.rollback import roll_back, shipment_again, shipped_over
from swarm.deploys.targets import parse_params, plan_shipment
from swarm.ops.common import DEFAULT_LIMIT, After, Limit, Offset, Relay, Tail, check_known
from swarm.ops.invoke import note_action
from swarm.ops.operation import Access, Param, operation
from swarm.ops.retries import write_once
from swarm.session import Caller
from swarm.store.tables.approvals import Comparison, DeployStatus
from swarm.store.transaction import Tx
from swarm.system.log_pages import read_page
from swarm.system.logs import deploy_log_path
from swarm.tasks import claims

Id = Annotated[int, Param("The deploy's id, which is its request's.", name="id", positional=True)]
Target = Annotated[str, Param("An entry of the node's `deploys`.", positional=True)]


class DeployDetails(DeployRecord):
    output: str | None
    log: str | None


class Rollback(DeployRecord):
    auto_suspended_on: str | None


class RollbackPreview(TypedDict):
    id: int
    node: str
    target: str
    command: list[str]
    commit: str | None
    compared_with: int | None
    over: int
    doubt: str | None  # why what is live is not known for sure
    commits: list[str]
    changes: list[str]
    diff: str
    suspends_auto_on: str | None


class DeployLogPage(TypedDict):
    text: str
    offset: int
    next_offset: int
    more: bool
    missing: bool


@operation(
    "deploy request",
    "own",
    access=Access.NODE,
    example='post --param slug=hello --summary "The launch post, proofread"',
)
def request(
    caller: Caller,
    target: Target,
    summary: Annotated[str, Param("What ships and why, for the operator.", stdin=True)],
    param: Annotated[list[str] | None, Param("A parameter.", metavar="NAME=VALUE")] = None,
    detach: Annotated[bool, Param("Do not make it a part of the task that you hold.")] = False,
    part_of: Annotated[
        int | None, Param("The task that it is a part of, if you hold several.", metavar="ID")
    ] = None,
    relay: Relay = False,
) -> ApprovalRecord:
    """Ask the operator to run one of your deploy targets.

    Its command, files and commit are frozen now. A task that you hold waits for the outcome.
    """
    swarm, actor = caller.swarm, caller.actor
    if not summary.strip():
        raise BadInput("the request has no summary", "say what ships and why with --summary")
    check_files_are_here(swarm.config, actor.name)
    planned = plan_shipment(swarm.config, actor.name, target, parse_params(param or ()))
    with take_snapshot(swarm.config, planned, swarm.redactor) as snapshot:
        shipment = planned._replace(files=snapshot.files)
        with swarm.store.read(actor) as tx:
            compared = compare(tx, shipment, snapshot.read, swarm.redact)

        def ask(tx: Tx) -> ApprovalRecord:
            note_action(tx)
            whole = None if detach else claims.current_task(tx, part_of)
            if relay:
                claims.check_can_relay(tx, whole.id if whole else None)
            approval = requests.identical_request(tx, shipment)
            if approval is None:
                snapshot.store(tx)
                approval = store_compared(tx, shipment, summary, compared)
                requests.submit(tx, approval)
            if whole:
                requests.make_part(tx, whole, approval, relay=relay)
            return approval_json(tx, approval)

        return write_once(caller, ask)


@operation("deploy list", "read", example="--target post")
def list_(
    tx: Tx,
    node: Annotated[str | None, Param("Only this node's.", metavar="NODE")] = None,
    target: Annotated[str | None, Param("Only this target's.", metavar="TARGET")] = None,
    status: Annotated[DeployStatus | None, Param("Only those in this state.")] = None,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
) -> list[DeployRecord]:
    """List deploys, oldest first. A request that waits is under `approval list`."""
    found = deploys.list_deploys(
        tx, node=node, target=target, status=status, after=after, limit=limit
    )
    check_known(tx, node, found)
    return [deploys.deploy_json(tx, deploy) for deploy in found]


@operation("deploy show", "read", example="7")
def show(tx: Tx, deploy_id: Id) -> DeployDetails:
    """Show a deploy, with the end of its output."""
    deploy = deploys.find(tx, deploy_id)
    has_log = tx.actor.is_operator and deploy.started_at
    log = str(deploy_log_path(tx.config.state_dir, deploy.id)) if has_log else None
    return {**deploys.deploy_json(tx, deploy), "output": deploy.output, "log": log}


@operation("deploy log", "read", access=Access.OPERATOR, example="7")
def log(tx: Tx, deploy_id: Id, offset: Offset = 0, tail: Tail = False) -> DeployLogPage:
    """Show all that a deploy has printed so far, 1 MiB at a time."""
    path = deploy_log_path(tx.config.state_dir, deploys.find(tx, deploy_id).id)
    page = read_page(path, offset, tail=tail)
    return {
        "text": page.text,
        "offset": page.start,
        "next_offset": page.end,
        "more": page.has_more,
        "missing": not path.exists(),
    }


@operation(
    "deploy preview", "own", access=Access.OPERATOR, only_reads=True, example="7", shows="full"
)
def preview(caller: Caller, deploy_id: Id) -> RollbackPreview:
    """Show what a rollback to this deploy would run, and change in what is live."""
    with caller.swarm.store.read(caller.actor) as tx:
        earlier = deploys.find(tx, deploy_id)
        shipment = shipment_again(tx, earlier.node, earlier.target, earlier)
        read = copies.version_of(tx, earlier.id).read
        compared = compare(tx, shipment, read, caller.swarm.redact, undoes_failures=True)
        comparison = Comparison(**compared.columns)
        return {
            "id": earlier.id,
            "node": earlier.node,
            "target": earlier.target,
            "command": list(shipment.command),
            "commit": shipment.commit,
            "compared_with": comparison.against,
            "over": shipped_over(tx, earlier),
            "doubt": deploys.doubt_about_live(tx, earlier.node, earlier.target, shipment.details),
            "commits": compared.commits,
            "changes": comparison.changes.splitlines(),
            "diff": comparison.diff,
            "suspends_auto_on": auto_granted_on(tx, earlier.node),
        }


@operation("deploy resolve", "write", access=Access.OPERATOR, example="7 --outcome succeeded")
def resolve(
    tx: Tx,
    deploy_id: Id,
    outcome: Annotated[Literal["succeeded", "failed"], Param("What you found.")] = "failed",
) -> DeployRecord:
    """Say how an unknown deploy went, which frees its target. It is not run again."""
    deploy = deploys.find(tx, deploy_id)
    deploys.resolve(tx, deploy, outcome)
    return deploys.deploy_json(tx, deploy)


@operation("deploy cancel", "write", access=Access.OPERATOR, example="7")
def cancel(tx: Tx, deploy_id: Id) -> DeployRecord:
    """Withdraw an approved deploy that has not started."""
    deploy = deploys.find(tx, deploy_id)
    deploys.cancel(tx, deploy, "the operator withdrew it", by_operator=True)
    return deploys.deploy_json(tx, deploy)


@operation("deploy rollback", "write", access=Access.OPERATOR, example="post")
def rollback(
    tx: Tx,
    target: Target,
    node: Annotated[str | None, Param("Whose, if several have it.", metavar="NODE")] = None,
    to: Annotated[int | None, Param("Ship this deploy's copy instead.", metavar="ID")] = None,
    over: Annotated[
        int | None, Param("The `over` of your preview; by default your last one's.", metavar="ID")
    ] = None,
) -> Rollback:
    """Ship a target's previous successful copy again, with no further approval.

    It suspends AUTO for the target's node. It is refused if a deploy has run since your preview.
    """
    deploy, suspended_on = roll_back(tx, target, node, to, over)
    return {**deploys.deploy_json(tx, deploy), "auto_suspended_on": suspended_on}
