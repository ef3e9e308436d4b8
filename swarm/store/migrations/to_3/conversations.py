"""An issue's comments, follow-up mail and replies are new."""

from swarm.store.migrations.changes import Changes


def migrate(store: Changes) -> None:
    store.define_table(
        "heard_comment",
        task_id="BIGINT NOT NULL",
        thread="TEXT NOT NULL",
        key="TEXT NOT NULL",
        role="TEXT NOT NULL",
        name="TEXT NOT NULL",
        written_at="DOUBLE NOT NULL",
        text="TEXT NOT NULL",
    )
    store.define_index("heard_comment", "task", "task_id")
    store.define_index("heard_comment", "thread", "thread")
    store.define_index("heard_comment", "name", "name")
    store.define_table(
        "outside_reply",
        task_id="BIGINT NOT NULL",
        part_id="BIGINT NOT NULL",
        thread="TEXT NOT NULL",
        recipient="TEXT NOT NULL",
        status="TEXT NOT NULL",
        is_open="BOOL NOT NULL",
        blocker="BIGINT",
        heard="BIGINT NOT NULL",
        key="TEXT",
        created_at="DOUBLE NOT NULL",
        sent_at="DOUBLE",
        text="TEXT NOT NULL",
        body="TEXT NOT NULL",
    )
    store.define_index("outside_reply", "task", "task_id")
    store.define_index("outside_reply", "thread", "thread")
    store.define_index("outside_reply", "recipient", "recipient")
