"""The hosts that a node with a closed network may reach."""

from typing import Annotated, TypedDict

from swarm.base.errors import BadInput, Refused
from swarm.config.model import Node
from swarm.core import approvals
from swarm.core.approvals import ApprovalRecord
from swarm.network import allowed, requests
from swarm.ops.operation import Access, Param, operation
from swarm.questions.answers import answer
from swarm.store.transaction import Tx
from swarm.tasks import claims

_EXACT = "A name or a private IPv4 address, maybe with :PORT."
PublicName = Annotated[
    str, Param("One public name, or NAME:PORT.", metavar="HOST", positional=True)
]
HostName = Annotated[str, Param(_EXACT, metavar="HOST", positional=True)]
HostNames = Annotated[list[str], Param(_EXACT, name="host", metavar="HOST...", positional=True)]
NodeName = Annotated[str, Param("The node.", metavar="NODE")]


class NodeNetwork(TypedDict):
    """`listed` is in swarm.yaml, and null for an open network. `allowed` was allowed since."""

    node: str
    listed: list[str] | None
    allowed: list[str]
    requested: list[str]


@operation(
    "network list", "read", access=Access.OPERATOR, example="--node worker", lists_questions=True
)
def list_(
    tx: Tx, node: Annotated[str | None, Param("Only this node's.", metavar="NODE")] = None
) -> list[NodeNetwork]:
    """List what each node may reach, and has asked for."""
    nodes = [tx.config.node(node)] if node else tx.config.nodes.values()
    return [_network_of(tx, each) for each in nodes if node or each.kind != "external"]


@operation("network allow", "write", access=Access.OPERATOR, example="example.org --node worker")
def allow(tx: Tx, hosts: HostNames, node: NodeName) -> NodeNetwork:
    """Let a node reach some hosts, from its next run on."""
    closed = _closed(tx, node)
    for host in dict.fromkeys(map(allowed.exact_host, hosts)):
        request = requests.last_request(tx, node, host)
        if request and approvals.status_of(tx, request) == "pending":
            answer(tx, request, "approved", None, tx.actor.via)
        elif not allowed.can_reach(tx, closed, host):
            allowed.allow(tx, node, host)
    return _network_of(tx, closed)


@operation("network revoke", "write", access=Access.OPERATOR, example="example.org --node worker")
def revoke(tx: Tx, host: HostName, node: NodeName) -> NodeNetwork:
    """Take back a host that you allowed, from the node's next run on."""
    closed = _closed(tx, node)
    allowed.revoke(tx, closed, allowed.exact_host(host))
    return _network_of(tx, closed)


@operation(
    "network request",
    "write",
    access=Access.NODE,
    example='example.org --summary "To install pytest"',
)
def request(
    tx: Tx,
    host: PublicName,
    summary: Annotated[str, Param("Why you need it, for the operator.", stdin=True)],
    detach: Annotated[bool, Param("Do not make it a part of the task that you hold.")] = False,
) -> ApprovalRecord:
    """Ask the operator for a host that the network refuses.

    A task that you hold waits for the answer. An allowed host can be reached from the next run on.
    """
    if not summary.strip():
        raise BadInput("the request has no summary", "say why you need the host with --summary")
    node, host = _closed(tx, tx.actor.name), allowed.public_name(host)
    approval = requests.request_host(tx, node, host, summary)
    if whole := None if detach else claims.current_task(tx, None):
        requests.make_part(tx, whole, approval)
    return approvals.approval_json(tx, approval)


def _closed(tx: Tx, name: str) -> Node:
    node = tx.config.node(name)
    if node.network is None:
        raise Refused(f"the network of {name} is open", "`network: []` in swarm.yaml closes it")
    return node


def _network_of(tx: Tx, node: Node) -> NodeNetwork:
    return {
        "node": node.name,
        "listed": None if node.network is None else list(node.network),
        "allowed": allowed.allowed_hosts(tx, node.name),
        "requested": [each.title for each in requests.pending(tx, node.name)],
    }
