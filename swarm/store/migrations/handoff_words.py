"""The words that a search finds are derived from the texts, so today's code makes them.

It does so after the last step. A step that changes how words are split only empties their table.
"""

from swarm.store.migrations.changes import Changes
from swarm.store.word_index import add_words


def fill_if_empty(store: Changes) -> None:
    if store.sql("SELECT 1 FROM handoff_words LIMIT 1").fetchall():
        return
    for row in store.rows("handoff", json=["card"]):
        add_words(store.engine, "handoff", row, row)
    with_a_text = "handoff_id IS NOT NULL AND data LIKE ?"
    for row in store.rows("event", with_a_text, '%"text"%', json=["data"]):
        add_words(store.engine, "event", row, row)
    for table in ("heard_comment", "outside_reply"):
        for row in store.rows(table):
            add_words(store.engine, table, row, row)
