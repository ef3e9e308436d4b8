"""A node's request for one host. Only the operator decides it: AUTO is for deploys."""

import contextlib
from collections.abc import Iterable
from typing import Final

from swarm.base.durations import DAY
from swarm.base.errors import Refused
from swarm.base.letters import NO, YES, Block, Choice, Letter, Said
from swarm.base.text import excerpt
from swarm.config.model import Node
from swarm.core import approvals
from swarm.core.messages import notify
from swarm.core.wakes import request_wake
from swarm.holds import backoff
from swarm.network import allowed
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.tasks.outside_parts import add_part, end_part, wholes_of

KIND: Final = "network"  # of the approval, of its thread, and of the part that a task waits for
PENDING_PER_NODE = 10
EXPIRES = 7 * DAY
_SHOWN_SUMMARY = 3000
_UNASKED = (
    "It was refused to a command of `setup`, `checks`, `when` or a trigger. "
    "If those work, it is not needed."
)
_FOR_ITS_MODEL = "It was refused to the node's backend, which then could not reach its model."


def request_host(tx: Tx, node: Node, host: str, summary: str) -> Approval:
    """One that is pending already is returned."""
    if allowed.can_reach(tx, node, host):
        raise Refused(
            f"{node.name} is allowed {host} already",
            "if that is new, it holds from the next run; else see what the refusal said",
        )
    last = last_request(tx, node.name, host)
    if last and approvals.status_of(tx, last) == "pending":
        return last
    if last and last.status == "rejected":
        why = f": {last.reason}" if last.reason else ""
        raise Refused(f"the operator has rejected {host}{why}", "do without it")
    if len(pending(tx, node.name)) >= PENDING_PER_NODE:
        raise Refused(
            f"{node.name} already has {PENDING_PER_NODE} hosts waiting for the operator",
            "wait for those to be decided",
        )
    approval = approvals.ask(tx, KIND, node.name, host, summary, expires=EXPIRES, target=host)
    _ask_operator(tx, approval)
    return approval


def request_refused(tx: Tx, node: Node, hosts: Iterable[str], *, for_model: bool) -> None:
    """Asks on behalf of commands that cannot ask."""
    for host in hosts:
        with contextlib.suppress(Refused):
            request_host(tx, node, host, _FOR_ITS_MODEL if for_model else _UNASKED)


def pending(tx: Tx, node: str) -> list[Approval]:
    return approvals.list_approvals(tx, status="pending", node=node, kind=KIND)


def make_part(tx: Tx, whole: Handoff, approval: Approval) -> None:
    add_part(tx, whole, KIND, approval.id, f"reach {approval.title}")


def last_request(tx: Tx, node: str, host: str) -> Approval | None:
    same = (Approval.kind == KIND) & (Approval.node == node) & (Approval.target == host)
    return tx.one(Approval.select().where(same).order_by(Approval.id.desc()).limit(1))


def why_gone(tx: Tx, approval: Approval) -> str | None:
    if _can_reach(tx, approval):
        return "it is no longer needed"
    if _is_orphaned(tx, approval):
        return "the task that needed it has ended"
    return None


def follow_decision(tx: Tx, approval: Approval) -> None:
    node, is_allowed = approval.node, approval.status == "approved"
    if is_allowed:
        allowed.allow(tx, node, approval.title)
    news = _in_words(tx, approval)
    if _can_reach(tx, approval):
        backoff.forgive(tx, node)  # it may have been failing for want of the host
        request_wake(tx, node)
        # A notice costs a run of the model, which did not ask and has nothing to do about a yes.
        has_asked = approval.summary not in (_UNASKED, _FOR_ITS_MODEL)
        is_told = has_asked or (is_allowed and approval.reason is not None)
    else:
        is_told = approval.decided_by is not None or not _is_orphaned(tx, approval)
    if is_told and node in tx.config.nodes:
        notify(tx, node, news)
    end_part(tx, KIND, approval.id, approval.status, news)


def standing(tx: Tx, approval: Approval) -> str | None:
    if approval.status == "pending":
        return None
    if _can_reach(tx, approval):
        return "allowed"
    return "revoked" if approval.status == "approved" and approval.node in tx.config.nodes else None


def outcome(swarm: Swarm, tx: Tx, approval: Approval, said: Said) -> str:
    return _in_words(tx, approval)


def late_reply(tx: Tx, approval: Approval, said: Said) -> str:
    change = f"cron-swarm network allow|revoke {approval.title} --node {approval.node}"
    return f"Nothing was done: request {approval.id} is {approval.status}. Use: {change}"


def _can_reach(tx: Tx, approval: Approval) -> bool:
    node = tx.config.nodes.get(approval.node)
    return node is not None and allowed.can_reach(tx, node, approval.title)


def _is_orphaned(tx: Tx, approval: Approval) -> bool:
    wholes = wholes_of(tx, KIND, approval.id)
    return bool(wholes) and all(whole.ended_at is not None for whole in wholes)


def _in_words(tx: Tx, approval: Approval) -> str:
    may = "may reach" if _can_reach(tx, approval) else "may not reach"
    why = f": {approval.reason}" if approval.reason else "."
    return (
        f"{approval.node} {may} {approval.title}. Request {approval.id} is {approval.status}{why}"
    )


def _ask_operator(tx: Tx, approval: Approval) -> None:
    node, host = approval.node, approval.title
    letter = Letter(
        (
            Block(
                "text", f"{node} asks to reach a host, to which it could send all that it reads."
            ),
            Block("code", host, "Host"),
            Block("quote", excerpt(approval.summary, _SHOWN_SUMMARY), "Why"),
            Block("code", f"cron-swarm network revoke {host} --node {node}", "To undo it later"),
        ),
        (Choice("Allow", YES), Choice("Reject", NO)),
        f"Reply {YES} to allow it from the next run on, or {NO} and your reason to reject.",
    )
    subject = f"Allow host {approval.id}: {host} for {node}"
    approvals.write_to_operator(tx, [approval], subject, letter)
