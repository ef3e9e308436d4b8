"""A deploy's life: queued by an approval, started at most once, and ended."""

from typing import Literal, TypedDict

from swarm.base.durations import iso
from swarm.base.errors import NotFound, Refused
from swarm.base.text import listing
from swarm.core import approvals
from swarm.core.events import last_seq, record
from swarm.core.privacy import can_see, only_visible
from swarm.deploys import copies, news
from swarm.deploys.auto import suspend_auto
from swarm.holds.deploy_queue import call_deploys, unsettled_deploys, why_it_waits
from swarm.store.orm import Column, where_given
from swarm.store.tables.approvals import Approval, Decision, Deploy, DeployStatus, Details
from swarm.store.transaction import Tx

# Nothing leads back to `queued` or `running`: that is the whole of "at most once".
_MOVES = {
    "queued": ("running", "failed", "cancelled"),
    "running": ("succeeded", "failed", "unknown"),
    "unknown": ("succeeded", "failed"),
}


def decide_unasked(
    tx: Tx, approval: Approval, status: Decision, reason: str | None, via: str | None = None
) -> None:
    """Decides for AUTO, a rollback, and a request that another replaces."""
    approvals.close(tx, approval, status, reason, via)
    follow_decision(tx, approval)


def follow_decision(tx: Tx, approval: Approval) -> None:
    if approval.status != "approved":
        news.tell_of_refusal(tx, approval)
        copies.drop_copies(tx, [approval.id])
        return
    assert approval.target is not None
    tx.insert(
        Deploy,
        id=approval.id,
        node=approval.node,
        target=approval.target,
        paths=copies.paths_key(approval.details),
        repeats=approval.details.get("repeats"),
        status="queued",
        created_at=tx.now,
    )
    record(tx, "deploy.queued", approval.node, deploy=approval.id, text=approval.title)
    call_deploys(tx)


def standing(tx: Tx, approval: Approval) -> str | None:
    deploy = tx.get(Deploy, approval.id)
    return deploy.status if deploy else None


def start(tx: Tx, deploy: Deploy, host: str, timeout: float) -> None:
    tx.update(deploy, turn=last_seq(tx))
    _move(tx, deploy, "running", None, host=host, started_at=tx.now, deadline=tx.now + timeout)


def end(
    tx: Tx,
    deploy: Deploy,
    status: DeployStatus,
    reason: str | None,
    *,
    by_operator: bool = False,
    **columns: Column[Deploy],
) -> None:
    was_unknown = deploy.status == "unknown"
    _move(tx, deploy, status, reason, ended_at=None if status == "unknown" else tx.now, **columns)
    went_wrong = status in ("failed", "unknown") and not was_unknown
    suspended_on = suspend_auto(tx, deploy.node) if went_wrong else None
    news.tell_of_outcome(tx, deploy, suspended_on, is_known=by_operator)
    if status in ("succeeded", "failed") and deploy.started_at:
        copies.drop_old_copies(tx, deploy)
    elif status != "unknown":
        copies.drop_copies(tx, [deploy.id])
    call_deploys(tx)


def resolve(tx: Tx, deploy: Deploy, outcome: Literal["succeeded", "failed"]) -> None:
    if deploy.status != "unknown":
        raise Refused(f"deploy {deploy.id} is {deploy.status}", "only an unknown one is resolved")
    end(tx, deploy, outcome, "the operator looked, and says so", by_operator=True)


def cancel(tx: Tx, deploy: Deploy, why: str, *, by_operator: bool = False) -> None:
    if deploy.status != "queued":
        raise Refused(f"deploy {deploy.id} is {deploy.status}", "only a queued one is cancelled")
    end(tx, deploy, "cancelled", why, by_operator=by_operator)


def distrust_unsettled(tx: Tx, why: str) -> None:
    """After a restore, whatever had not ended in the backup may have run since."""
    for deploy in unsettled_deploys(tx):
        if deploy.status != "unknown":
            end(tx, deploy, "cancelled" if deploy.status == "queued" else "unknown", why)


def find(tx: Tx, deploy_id: int) -> Deploy:
    deploy = tx.get(Deploy, deploy_id)
    if deploy is None or not can_see(tx, deploy.node):
        raise NotFound(
            f"there is no deploy {deploy_id}",
            f"a request has one once it is approved: cron-swarm approval show {deploy_id}",
        )
    return deploy


def list_deploys(
    tx: Tx,
    *,
    node: str | None = None,
    target: str | None = None,
    status: str | None = None,
    after: int | None = None,
    limit: int,
) -> list[Deploy]:
    query = only_visible(tx, Deploy.select(), Deploy.node).limit(limit)
    query = where_given(
        query, (Deploy.node, node), (Deploy.target, target), (Deploy.status, status)
    )
    return tx.page(query, Deploy.id, after)


class DeployRecord(TypedDict):
    """`is_live`: it has succeeded, and no deploy of the same files has started since. `is_latest`:
    nor of any files. `doubt`: it is the last success, but a later deploy may have changed things.
    """

    id: int
    node: str
    target: str
    status: DeployStatus
    waiting_on: str | None
    params: dict[str, str]
    command: list[str]
    commit: str | None
    via: str | None
    repeats: int | None
    is_live: bool
    is_latest: bool
    doubt: str | None
    has_copy: bool
    exit_code: int | None
    reason: str | None
    host: str | None
    created_at: str
    started_at: str | None
    ended_at: str | None


def deploy_json(tx: Tx, deploy: Deploy) -> DeployRecord:
    approval, is_good = tx.need(Approval, deploy.id), deploy.status == "succeeded"
    return {
        "id": deploy.id,
        "node": deploy.node,
        "target": deploy.target,
        "status": deploy.status,
        "waiting_on": why_it_waits(tx, deploy) if deploy.status == "queued" else None,
        "params": approval.details["params"],
        "command": approval.command or [],
        "commit": approval.details.get("commit"),
        "via": approval.via,
        "repeats": deploy.repeats,
        "is_live": is_good and _is_last(tx, deploy, of_its_files=True),
        "is_latest": is_good and _is_last(tx, deploy, of_its_files=False),
        "doubt": doubt_about(tx, deploy),
        "has_copy": deploy.has_copy,
        "exit_code": deploy.exit_code,
        "reason": deploy.reason,
        "host": deploy.host,
        "created_at": iso(deploy.created_at),
        "started_at": iso(deploy.started_at),
        "ended_at": iso(deploy.ended_at),
    }


def doubt_about(tx: Tx, deploy: Deploy) -> str | None:
    """Says why what is live may differ from this deploy, though none has succeeded since."""
    since = copies.unsuccessful_since(tx, deploy) if deploy.status == "succeeded" else []
    if not since:
        return None
    fates = {"failed": "has failed", "running": "is running", "unknown": "has an unknown outcome"}
    later = listing((f"deploy {each.id} {fates[each.status]}" for each in since), 5)
    return f"since deploy {deploy.id}, {later}, so what is live may be partly changed"


def doubt_about_live(tx: Tx, node: str, target: str, details: Details) -> str | None:
    """The same, of the last success that such a request would replace."""
    live = copies.live_deploy(tx, node, target, details, starts_now=True)
    return doubt_about(tx, live) if live else None


def _is_last(tx: Tx, deploy: Deploy, *, of_its_files: bool) -> bool:
    return tx.one(copies.started_after(deploy, of_its_files).limit(1)) is None


def _move(
    tx: Tx, deploy: Deploy, status: DeployStatus, reason: str | None, **columns: Column[Deploy]
) -> None:
    if status not in _MOVES.get(deploy.status, ()):
        raise Refused(f"deploy {deploy.id} is {deploy.status}, and cannot become {status}")
    tx.update(deploy, status=status, reason=reason, **columns)
    record(tx, f"deploy.{status}", deploy.node, deploy=deploy.id, text=reason)
