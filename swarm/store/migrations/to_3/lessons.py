"""Format 2 has no lessons."""

from swarm.store.migrations.changes import Changes


def migrate(store: Changes) -> None:
    store.define_table(
        "lesson",
        node="TEXT NOT NULL",
        text="TEXT NOT NULL",
        added_at="DOUBLE NOT NULL",
        proposed_by="TEXT",
        from_stranger="BOOL NOT NULL",
    )
