"""Context keys: a node writes its own, and everyone reads them."""

from collections.abc import Sequence
from typing import Any, TypedDict

from swarm.base import limits
from swarm.base.actor import OPERATOR
from swarm.base.durations import iso
from swarm.base.errors import BadInput, NotFound, Refused, TooLarge
from swarm.base.instants import SLACK, past
from swarm.base.text import listing, quoted
from swarm.core.events import record
from swarm.core.privacy import check_visible, only_visible
from swarm.store.orm import columns_of, fn
from swarm.store.prepared import prepared
from swarm.store.tables.keys import ContextKey, KeyVersion
from swarm.store.transaction import Tx

DEPLOY_MODE = "deploy_mode"
VERSIONS_KEPT = 100
LONGEST_NAME = 200

_named = prepared(
    lambda node, name: ContextKey.select().where(
        (ContextKey.node == node) & (ContextKey.name == name)
    )
)
_versions = prepared(
    lambda node, name, limit: (
        KeyVersion.select()
        .where((KeyVersion.node == node) & (KeyVersion.name == name))
        .order_by(KeyVersion.version.desc())
        .limit(limit)
    )
)
_changed_by_another = prepared(
    lambda node, since, soon, reader: (
        KeyVersion.select(KeyVersion.id)
        .where(
            (KeyVersion.node == node)
            & (KeyVersion.updated_at > since)
            & (KeyVersion.updated_at <= soon)
            & (KeyVersion.updated_by != reader)
        )
        .limit(1)
    )
)


def current(tx: Tx, node: str, name: str) -> ContextKey | None:
    """The key unless it has expired, whoever asks."""
    key = tx.one(_named(node, name))
    return key if key and (key.expires_at is None or key.expires_at > tx.now) else None


def get_key(tx: Tx, node: str, name: str) -> ContextKey:
    check_visible(tx, node)
    if key := current(tx, node, _checked(name)):
        return key
    tx.config.node(node)
    known = listing(key.name for key in list_keys(tx, [node]))
    raise NotFound(
        f"{node} has no key {quoted(name)}", f"its keys: {known}" if known else "it has none yet"
    )


def list_keys(tx: Tx, nodes: Sequence[str] | None = None) -> list[ContextKey]:
    query = ContextKey.select().where(_unexpired(tx)).order_by(ContextKey.node, ContextKey.name)
    if nodes is not None:
        query = query.where(ContextKey.node.in_(nodes))
    return tx.all(only_visible(tx, query, ContextKey.node))


def set_key(
    tx: Tx,
    node: str,
    name: str,
    value: str,
    *,
    ttl: float | None = None,
    if_version: int | None = None,
) -> ContextKey:
    name = _checked(name)
    tx.config.node(node)
    _check_writer(tx, node, name)
    limits.check_size("a key's value", value, limits.KEY_VALUE_BYTES)
    key = current(tx, node, name)
    _check_version(node, name, key.version if key else 0, if_version)
    written = columns_of(
        ContextKey,
        updated_at=tx.now,
        updated_by=tx.actor.name,
        expires_at=tx.now + ttl if ttl else None,
    )
    if key and key.value == value:
        tx.update(key, **written)
        return key
    version = _add_version(tx, node, name, value)
    record(tx, "key.set", node, key=name, version=version)
    if key:
        tx.update(key, value=value, version=version, **written)
        return key
    _make_room(tx, node)
    return tx.insert(ContextKey, node=node, name=name, value=value, version=version, **written)


def delete_key(tx: Tx, node: str, name: str, *, if_version: int | None = None) -> ContextKey:
    _check_writer(tx, node, _checked(name))
    key = get_key(tx, node, name)
    _check_version(node, key.name, key.version, if_version)
    remove(tx, key)
    return key


def remove(tx: Tx, key: ContextKey) -> None:
    _add_version(tx, key.node, key.name, None)
    tx.delete(key)
    record(tx, "key.deleted", key.node, key=key.name)


def key_history(tx: Tx, node: str, name: str) -> list[KeyVersion]:
    """Lists the versions oldest first."""
    check_visible(tx, node)
    versions = tx.all(_versions(node, _checked(name), VERSIONS_KEPT))
    if not versions:
        get_key(tx, node, name)
    return versions[::-1]


def make_way(tx: Tx, old: str, new: str) -> None:
    """Prepares a rename. Where both names have had a key, the new name's stands unless only the
    old name's is live, and the other's versions come before its own in one history.
    """
    last = {node: _last_versions(tx, node) for node in (old, new)}
    for name in last[old].keys() & last[new].keys():
        only_old_is_live = current(tx, old, name) and not current(tx, new, name)
        earlier, later = (new, old) if only_old_is_live else (old, new)
        if displaced := tx.one(_named(earlier, name)):
            tx.delete(displaced)
        for table in (KeyVersion, ContextKey):
            moved_on = table.update({table.version: table.version + last[earlier][name]})
            tx.execute(moved_on.where((table.node == later) & (table.name == name)))


def _last_versions(tx: Tx, node: str) -> dict[str, int]:
    latest = KeyVersion.select(KeyVersion.name, fn.MAX(KeyVersion.version))
    return dict(tx.tuples(latest.where(KeyVersion.node == node).group_by(KeyVersion.name)))


def nodes_in_briefing(tx: Tx, reader: str) -> list[str]:
    """Whose keys a node is shown: its own, its parent's and its children's."""
    node = tx.config.node(reader)
    names = (reader, node.parent, *node.children)
    return [name for name in names if name != OPERATOR and not tx.config.is_hidden(name, reader)]


def changed_for(tx: Tx, reader: str, since: float) -> bool:
    """Whether someone else has changed a key of this node's briefing."""
    return any(
        tx.value(_changed_by_another(node, since, tx.now + SLACK, reader))
        for node in nodes_in_briefing(tx, reader)
    )


def is_stale(tx: Tx, key: ContextKey) -> bool:
    node = tx.config.nodes.get(key.node)
    if key.updated_by == OPERATOR or node is None or node.stale_after is None:
        return False
    return bool(tx.now - past(key.updated_at, tx.now) > node.stale_after)


class _Written(TypedDict):
    node: str
    key: str
    version: int
    updated_at: str
    updated_by: str


class KeyVersionRecord(_Written):
    value: str | None  # None: deleted


class KeyRecord(_Written):
    value: str
    age: int
    stale: bool
    expires_at: str | None


def key_json(tx: Tx, key: ContextKey) -> KeyRecord:
    return {
        **version_json(key),
        "value": key.value,
        "age": round(max(tx.now - key.updated_at, 0)),
        "stale": is_stale(tx, key),
        "expires_at": iso(key.expires_at),
    }


def version_json(key: ContextKey | KeyVersion) -> KeyVersionRecord:
    return {
        "node": key.node,
        "key": key.name,
        "value": key.value,
        "version": key.version,
        "updated_at": iso(key.updated_at),
        "updated_by": key.updated_by,
    }


def _unexpired(tx: Tx) -> Any:
    return ContextKey.expires_at.is_null() | (ContextKey.expires_at > tx.now)


def _checked(name: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise BadInput(
            f"{quoted(name)} cannot name a key",
            f"use one line of 1 to {LONGEST_NAME} characters, such as sprint_status",
        )
    return DEPLOY_MODE if name.lower().replace("-", "_") == DEPLOY_MODE else name


def _check_version(node: str, name: str, version: int, expected: int | None) -> None:
    if expected not in (None, version):
        raise Refused(
            f"{name} on {node} is at version {version}, not {expected}",
            "read it again, then decide anew",
        )


def _check_writer(tx: Tx, node: str, name: str) -> None:
    if not tx.actor.is_node:
        return
    if name == DEPLOY_MODE:
        raise Refused(f"only the operator changes {DEPLOY_MODE}", "ask for it in a report")
    if tx.actor.name != node:
        raise Refused(
            f"{tx.actor.name} cannot write the keys of {node}",
            "set a key of your own, or send a handoff",
        )


def _add_version(tx: Tx, node: str, name: str, value: str | None) -> int:
    last = tx.one(_versions(node, name, 1))
    version = last.version + 1 if last else 1
    writer = columns_of(KeyVersion, updated_at=tx.now, updated_by=tx.actor.name)
    tx.insert(KeyVersion, node=node, name=name, version=version, value=value, **writer)
    if version > VERSIONS_KEPT:
        same = (KeyVersion.node == node) & (KeyVersion.name == name)
        tx.execute(
            KeyVersion.delete().where(same & (KeyVersion.version <= version - VERSIONS_KEPT))
        )
    return version


def _make_room(tx: Tx, node: str) -> None:
    on_node = ContextKey.node == node
    tx.execute(ContextKey.delete().where(on_node & (ContextKey.expires_at <= tx.now)))
    if tx.value(ContextKey.select(fn.COUNT(ContextKey.id)).where(on_node)) >= limits.KEYS_PER_NODE:
        raise TooLarge(
            f"{node} is at the limit of {limits.KEYS_PER_NODE:,} keys",
            "remove some with `ctx delete`, or reuse one",
        )
