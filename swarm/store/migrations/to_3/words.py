"""A search looks in all of a handoff's texts. In format 2 it knew only the opening of a task."""

from swarm.store.migrations.changes import Changes
from swarm.store.tables.words import HandoffWords
from swarm.store.word_index import add_words, create_word_index


def migrate(store: Changes) -> None:
    store.add_table(HandoffWords)
    create_word_index(store.engine)
    for row in store.rows("handoff", json=["card"]):
        add_words(store.engine, "handoff", row, row)
    with_a_text = "handoff_id IS NOT NULL AND data LIKE ?"
    for row in store.rows("event", with_a_text, '%"text"%', json=["data"]):
        add_words(store.engine, "event", row, row)
