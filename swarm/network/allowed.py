"""What a node may reach: its `network`, and the hosts allowed since."""

from swarm.base.errors import BadInput, NotFound, Refused
from swarm.base.hosts import is_listed, parse_entry
from swarm.config.model import Node
from swarm.core.events import record
from swarm.store.tables.nodes import AllowedHost
from swarm.store.transaction import Tx

MOST_ALLOWED = 1000  # for one node


def allowed_hosts(tx: Tx, node: str) -> list[str]:
    its = AllowedHost.select().where(AllowedHost.node == node).order_by(AllowedHost.id)
    return [row.host for row in tx.all(its)]


def with_allowed_hosts(tx: Tx, node: Node) -> Node:
    if node.network is None:
        return node
    return node._replace(network=(*node.network, *allowed_hosts(tx, node.name)))


def can_reach(tx: Tx, node: Node, host: str) -> bool:
    return _lists(with_allowed_hosts(tx, node), host)


def _lists(node: Node, host: str) -> bool:
    asked = parse_entry(host)
    asked = asked._replace(port=asked.port or 443)
    return node.network is None or is_listed(asked, map(parse_entry, node.network))


def public_name(text: str) -> str:
    host = parse_entry(text)
    if not host.is_public_name:
        raise BadInput(
            f"{host} is not one exact public name",
            "an agent cannot ask for a pattern, an address or a local name; tell the operator",
        )
    return host.entry


def exact_host(text: str) -> str:
    host = parse_entry(text)
    if not host.can_be_allowed:
        raise BadInput(
            f"{host} is not one exact name or private IPv4 address",
            "a pattern, localhost or any other address can only be listed in swarm.yaml",
        )
    return host.entry


def allow(tx: Tx, node: str, host: str) -> None:
    hosts = allowed_hosts(tx, node)
    if host in hosts:
        return
    if len(hosts) >= MOST_ALLOWED:
        raise Refused(f"{node} has {MOST_ALLOWED} allowed hosts already", "revoke some")
    tx.insert(AllowedHost, node=node, host=host, allowed_at=tx.now)
    record(tx, "network.allowed", node, text=host)


def revoke(tx: Tx, node: Node, host: str) -> None:
    hosts = allowed_hosts(tx, node.name)
    if _lists(node, host):
        raise Refused(f"swarm.yaml lets {node.name} reach {host}", "change its `network` there")
    if host not in hosts:
        raise NotFound(f"{host} is not allowed for {node.name}", "see: cron-swarm network list")
    its = (AllowedHost.node == node.name) & (AllowedHost.host == host)
    tx.execute(AllowedHost.delete().where(its))
    record(tx, "network.revoked", node.name, text=host)
