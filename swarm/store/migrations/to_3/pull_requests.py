"""Rounds are counted, and a pull request is looked at only when something may have changed."""

from swarm.store.migrations.changes import Changes


def migrate(store: Changes) -> None:
    store.define_column("handoff", "rounds", "INT NOT NULL DEFAULT 0")
    store.define_column("pull_request", "closed_at", "DOUBLE")
    store.define_column("pull_request", "head", "TEXT")
    store.define_column("pull_request", "head_seen_at", "DOUBLE")
    store.define_column("pull_request", "settled_for", "DOUBLE")
