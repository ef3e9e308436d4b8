"""Read and write context keys: named values on a node."""

from typing import Annotated

from swarm.base.errors import BadInput
from swarm.core import keys
from swarm.core.keys import KeyRecord, KeyVersionRecord
from swarm.core.privacy import check_visible
from swarm.ops.common import check_known, seconds
from swarm.ops.operation import Param, operation
from swarm.store.transaction import Tx

Key = Annotated[str, Param("The key's name.", metavar="K")]
Subject = Annotated[str | None, Param("Whose key; a node's own by default.", metavar="NODE")]
IfVersion = Annotated[
    int | None, Param("Only if it is at this version; 0 means that it does not exist.")
]


@operation("ctx set", "write", example='--node lead --key theme --value "v1.6.0"')
def set_(
    tx: Tx,
    key: Key,
    value: Annotated[str, Param("The value.", metavar="V", stdin=True)],
    node: Subject = None,
    ttl: Annotated[str | None, Param("Drop it after this long.", metavar="DURATION")] = None,
    if_version: IfVersion = None,
    keep_ttl: Annotated[bool, Param("Without --ttl, keep the expiry that it has.")] = False,
) -> KeyRecord:
    """Write a key. An equal value only refreshes its age."""
    subject, lasts = _subject(tx, node), seconds(ttl)
    if keep_ttl and not lasts and (old := keys.current(tx, subject, key.strip())):
        lasts = old.expires_at and old.expires_at - tx.now
    written = keys.set_key(tx, subject, key, value, ttl=lasts, if_version=if_version)
    return keys.key_json(tx, written)


@operation("ctx get", "read", example="--node lead --key theme")
def get(tx: Tx, key: Key, node: Subject = None) -> KeyRecord:
    """Read a key."""
    return keys.key_json(tx, keys.get_key(tx, _subject(tx, node), key))


@operation("ctx delete", "write", example="--node lead --key theme")
def delete(tx: Tx, key: Key, node: Subject = None, if_version: IfVersion = None) -> KeyRecord:
    """Delete a key. Its history stays."""
    return keys.key_json(tx, keys.delete_key(tx, _subject(tx, node), key, if_version=if_version))


@operation("ctx history", "read", example="--node lead --key theme")
def history(tx: Tx, key: Key, node: Subject = None) -> list[KeyVersionRecord]:
    """List a key's last 100 versions, oldest first. A deletion has no value."""
    return [keys.version_json(each) for each in keys.key_history(tx, _subject(tx, node), key)]


@operation("ctx list", "read", example="--node lead")
def list_(
    tx: Tx, node: Annotated[str | None, Param("Only this node's.", metavar="NODE")] = None
) -> list[KeyRecord]:
    """List keys, with their age."""
    if node is not None:
        check_visible(tx, node)
    found = keys.list_keys(tx, None if node is None else [node])
    check_known(tx, node, found)
    return [keys.key_json(tx, key) for key in found]


def _subject(tx: Tx, node: str | None) -> str:
    if node is None and not tx.actor.is_node:
        raise BadInput("a key belongs to a node", "say which with --node NODE")
    return tx.actor.name if node is None else node
