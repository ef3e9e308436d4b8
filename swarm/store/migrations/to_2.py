"""Format 2, of release 0.2.0. It is frozen, so it names nothing in today's code."""

from collections import defaultdict
from typing import Any

from swarm.store.migrations.changes import Changes

_TEXT, _NUMBER, _FLAG = "TEXT NOT NULL", "BIGINT NOT NULL", "BOOL NOT NULL DEFAULT FALSE"
_COLUMNS = {
    "handoff": {
        "review": "TEXT",
        "commits": "TEXT",
        "work": "TEXT",
        "relays": _FLAG,
        "is_relayed": _FLAG,
    },
    "outside_part": {"relays": _FLAG},
    "run": {"network": "TEXT", "estimated_usd": "DOUBLE", "unpriced": _FLAG},
    "usage": {
        "estimated": "BIGINT NOT NULL DEFAULT 0",
        "estimated_usd": "DOUBLE NOT NULL DEFAULT 0",
        "rehearsed": _FLAG,
    },
}


def migrate(store: Changes) -> None:
    store.define_table("arrival", node=_TEXT, trigger=_TEXT, digest=_TEXT, task_id="BIGINT")
    store.define_table("unconfirmed_task", thread_id=_NUMBER, node=_TEXT, text=_TEXT, files=_TEXT)
    store.define_table(
        "pull_request",
        task_id=_NUMBER,
        branch=_TEXT,
        first_onto=_TEXT,
        number="BIGINT",
        heard=_TEXT,
    )
    for table, columns in _COLUMNS.items():
        for name, definition in columns.items():
            store.define_column(table, name, definition)
    has_task, has_ended = '("task_id" IS NOT NULL)', '("ended_at" IS NOT NULL)'
    store.define_index("arrival", "digest", "digest")
    store.define_index("arrival", "task", "task_id", where=has_task)
    store.define_index("pull_request", "task", "task_id", unique=True)
    store.define_index("run", "started", "started_at")
    store.define_index("run", "task", "task_id", where=has_task)
    store.define_index("handoff", "ended", "ended_at", where=has_ended)
    store.define_index("handoff", "ended_by", "receiver ended_at", where=has_ended)
    for row in store.rows("outbox", "kind IN ('mail', 'telegram')", json=["payload"]):
        store.update("outbox", row["id"], payload=_letter_by_name(row["payload"]))
    for task_id, commits in _commits_by_task(store).items():
        store.update("handoff", task_id, commits=[*commits.values()])


def _commits_by_task(store: Changes) -> dict[int, dict[str, dict[str, str]]]:
    """Format 1 has a node's latest commits in full, and of the others events with no repository."""
    select = "SELECT node, task_id, sha, subject, repository FROM node_commit ORDER BY id"
    latest = store.sql(select).fetchall()
    repositories = {node: repository for node, *_, repository in latest}
    events = store.rows("event", "kind = 'git.committed'", json=["data"])
    told = [
        (node, data.get("task"), data["sha"], data["subject"], repositories.get(node))
        for node, data in ((event["node"], event["data"]) for event in events)
    ]
    by_task: dict[int, dict[str, dict[str, str]]] = defaultdict(dict)
    for _, task_id, sha, subject, repository in [*told, *latest]:
        if task_id and repository:
            by_task[task_id][sha] = {"sha": sha, "subject": subject, "repository": repository}
    return by_task


def _letter_by_name(payload: dict[str, Any]) -> dict[str, Any]:
    blocks, choices, how_to_answer = payload["letter"]
    letter = {
        "blocks": [{"style": style, "text": text, "label": label} for style, text, label in blocks],
        "choices": [{"label": label, "words": words} for label, words in choices],
        "how_to_answer": how_to_answer,
    }
    return payload | {"letter": letter}
