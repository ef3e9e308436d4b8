"""A search looks in all of a handoff's texts. In format 2 it knew only the opening of a task.

The table is left empty, for `migrations/handoff_words.py` to fill after the last step.
"""

from swarm.store.migrations.changes import Changes

_VECTOR = "array_to_tsvector(string_to_array(words, ' '))"
_ADD = "INSERT INTO handoff_search_words (rowid, words) VALUES (new.id, new.words);"
_DROP = (
    "INSERT INTO handoff_search_words (handoff_search_words, rowid, words)"
    " VALUES ('delete', old.id, old.words);"
)
_SQLITE = (
    "CREATE VIRTUAL TABLE handoff_search_words USING fts5"
    "(words, content='', columnsize=0, detail=none, tokenize='ascii')",
    "CREATE VIRTUAL TABLE handoff_search_terms USING fts5vocab(handoff_search_words, instance)",
    f"CREATE TRIGGER handoff_words_add AFTER INSERT ON handoff_words BEGIN {_ADD} END",
    f"CREATE TRIGGER handoff_words_change AFTER UPDATE ON handoff_words BEGIN {_DROP} {_ADD} END",
    f"CREATE TRIGGER handoff_words_drop AFTER DELETE ON handoff_words BEGIN {_DROP} END",
)
_POSTGRES = (
    f"CREATE INDEX handoff_search_words ON handoff_words USING gin ({_VECTOR})"
    " WITH (fastupdate = off)",
)


def migrate(store: Changes) -> None:
    store.define_table("handoff_words", words="TEXT NOT NULL")
    for statement in _POSTGRES if store.engine.is_shared else _SQLITE:
        store.sql(statement)
