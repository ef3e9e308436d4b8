"""The marks that were kept for each node, trigger or machine become rows of tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from swarm.store.migrations.changes import Changes

# For each prefix of a node's mark, the columns that take its values.
_NODE_STATE = {
    "seen:": ("seen_at",),
    "wakes:": ("woken_at", "wakes"),
    "backlog:": ("backlog_task", "backlog_run"),
    "budget:": ("forgiven_day", "forgiven_runs", "forgiven_tokens", "forgiven_usd"),
}


def migrate(store: Changes) -> None:
    _define_tables(store)
    _hosts(store)
    _nodes(store)
    _triggers(store)
    for _, machines in _taken(store, "machines"):
        for host, (digest, since, seen) in machines.items():
            store.insert("machine", host=host, digest=digest, since=since, seen=seen)
    for work, turns in _taken(store, "round:"):
        for host, at in turns.items():
            store.insert("last_upkeep", work=work, host=host, at=at)


def _define_tables(store: Changes) -> None:
    store.define_table(
        "allowed_host", node="TEXT NOT NULL", host="TEXT NOT NULL", allowed_at="DOUBLE NOT NULL"
    )
    store.define_index("allowed_host", "host", "node host", unique=True)
    store.define_table("former_name", node="TEXT NOT NULL", name="TEXT NOT NULL")
    store.define_index("former_name", "name", "node name", unique=True)
    store.define_table(
        "node_state",
        node="TEXT NOT NULL",
        seen_at="DOUBLE",
        woken_at="DOUBLE",
        wakes="BIGINT",
        backlog_run="BIGINT",
        backlog_task="BIGINT",
        forgiven_day="TEXT",
        forgiven_runs="DOUBLE",
        forgiven_tokens="DOUBLE",
        forgiven_usd="DOUBLE",
    )
    store.define_index("node_state", "node", "node", unique=True)
    store.define_table(
        "trigger_state",
        node="TEXT NOT NULL",
        trigger="TEXT NOT NULL",
        began_at="DOUBLE",
        polled_at="DOUBLE",
        failures="BIGINT NOT NULL",
        error="TEXT",
        hint="TEXT",
        event_at="DOUBLE",
        task_id="BIGINT",
        mail_place="TEXT",
        counted_to="DOUBLE",
        source="TEXT",
        former_names="TEXT",
    )
    store.define_index("trigger_state", "trigger", "node trigger", unique=True)
    store.define_table(
        "machine",
        host="TEXT NOT NULL",
        digest="TEXT NOT NULL",
        since="DOUBLE NOT NULL",
        seen="DOUBLE NOT NULL",
    )
    store.define_index("machine", "host", "host", unique=True)
    store.define_table(
        "last_upkeep", work="TEXT NOT NULL", host="TEXT NOT NULL", at="DOUBLE NOT NULL"
    )
    store.define_index("last_upkeep", "work", "work host", unique=True)


def _taken(store: Changes, prefix: str) -> Iterator[tuple[str, Any]]:
    """Removes the marks that begin so, and gives the rest of each one's name and its value."""
    for mark in list(store.rows("mark", "name LIKE ?", f"{prefix}%", json=["value"])):
        store.sql("DELETE FROM mark WHERE id = ?", mark["id"])
        yield mark["name"].removeprefix(prefix), mark["value"]


def _hosts(store: Changes) -> None:
    events = store.rows("event", "kind = ?", "network.allowed")
    last_allowed = {event["node"]: event["at"] for event in events}
    for node, hosts in _taken(store, "network:"):
        for host in dict.fromkeys(hosts):
            store.insert("allowed_host", node=node, host=host, allowed_at=last_allowed.get(node, 0))


def _nodes(store: Changes) -> None:
    for node, names in _taken(store, "former:"):
        for name in dict.fromkeys(names):
            store.insert("former_name", node=node, name=name)
    states: dict[str, dict[str, Any]] = defaultdict(dict)
    for prefix, columns in _NODE_STATE.items():
        for node, value in _taken(store, prefix):
            values = value if isinstance(value, list) else [value]
            states[node].update(zip(columns, values, strict=True))
    for node, state in states.items():
        store.insert("node_state", node=node, **state)


def _triggers(store: Changes) -> None:
    states: dict[str, dict[str, Any]] = defaultdict(lambda: {"failures": 0})
    for name, state in _taken(store, "trigger:"):
        states[name].update(task_id=state.pop("task", None), **state)
    for name, place in _taken(store, "trigger-mail:"):
        states[name]["mail_place"] = place
    for name, state in states.items():
        trigger, _, node = name.rpartition(":")
        store.insert("trigger_state", node=node, trigger=trigger, **state)
