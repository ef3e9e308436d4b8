"""For `similar`: each database's own index of tasks and digests. It keeps itself up to date."""

import re
from collections.abc import Sequence

from swarm.store.engine import Engine

INDEXED_CHARACTERS = 2000
# SQLite's older Unicode splits words at these letters, and our index takes no phrases.
WORD = re.compile(r"[^\W_\u19b0-\u19c0\u19c8\u19c9\u1cf2\u1cf3]{1,60}")
_SAMPLE = 2000  # rows

_WANTED = "{row}kind IN ('task', 'digest')"
_WORDS = f"coalesce({{row}}title, '') || ' ' || substr({{row}}text, 1, {INDEXED_CHARACTERS})"
# PostgreSQL would keep a path or a host name whole, where SQLite and `similar` split it.
_VECTOR = f"to_tsvector('english', translate({_WORDS.format(row='')}, '/.@:-<>', '       '))"

_SQLITE = (
    "CREATE VIRTUAL TABLE handoff_search USING fts5"
    "(words, content='', columnsize=0, detail=none, tokenize='porter unicode61')",
    f"CREATE TRIGGER handoff_search_add AFTER INSERT ON handoff WHEN {_WANTED.format(row='new.')}"
    " BEGIN INSERT INTO handoff_search (rowid, words)"
    f" VALUES (new.id, {_WORDS.format(row='new.')}); END",
    f"CREATE TRIGGER handoff_search_drop AFTER DELETE ON handoff WHEN {_WANTED.format(row='old.')}"
    " BEGIN INSERT INTO handoff_search (handoff_search, rowid, words)"
    f" VALUES ('delete', old.id, {_WORDS.format(row='old.')}); END",
)
_POSTGRES = (
    f"CREATE INDEX handoff_search ON handoff USING gin ({_VECTOR})"
    f" WITH (fastupdate = off) WHERE {_WANTED.format(row='')}",
)


def create_search_index(engine: Engine) -> None:
    """A handoff's title and text never change, so inserts and deletes are all there is."""
    for statement in _POSTGRES if engine.is_shared else _SQLITE:
        engine.execute(statement)


def matching(engine: Engine, groups: Sequence[Sequence[str]], limit: int) -> list[list[int]]:
    """Finds, for each group of plain words, up to `limit` handoffs that have them all."""
    if not engine.is_shared:
        query = "SELECT rowid FROM handoff_search(?) ORDER BY rowid DESC LIMIT ?"
        terms = map(_all_of, groups)
        return [[row[0] for row in engine.execute(query, (each, limit))] for each in terms]
    query = (
        f"SELECT id FROM handoff WHERE {_WANTED.format(row='')}"
        f" AND {_VECTOR} @@ plainto_tsquery('english', %s) LIMIT %s"
    )
    # Under a limit the planner would rather read the table, parsing the text of every row.
    engine.execute("SET LOCAL enable_seqscan = off")
    # It gathers all of a word's rows before it gives any, and for a lone word a sample will do.
    sample = _SAMPLE if all(len(group) == 1 for group in groups) else 0
    engine.execute(f"SET LOCAL gin_fuzzy_search_limit = {sample}")
    found = [[row[0] for row in engine.execute(query, (" ".join(g), limit))] for g in groups]
    engine.execute("SET LOCAL enable_seqscan TO DEFAULT")
    return found


def _all_of(words: Sequence[str]) -> str:
    return " AND ".join(f'"{word}"' for word in words)
