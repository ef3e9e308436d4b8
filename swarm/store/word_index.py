"""What `--search` looks in: every word that has been on a handoff's page.

`Tx` adds to a handoff's words whenever it writes one of its texts, and each database indexes them.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from swarm.store.engine import Engine
from swarm.store.orm import SQL, peewee
from swarm.store.tables.handoffs import Handoff
from swarm.store.words import Term, words_of

_MOST_CHARACTERS = 200_000  # for one handoff; PostgreSQL's vector takes 1 MB
_MOST_COMPLETIONS = 12
_SAMPLE = 200  # handoffs
# For each table that has a handoff's texts: the column that names it, and those of the texts.
SOURCES = {
    "handoff": ("id", ("title", "text", "result", "card")),
    "event": ("handoff_id", ("data",)),
    "heard_comment": ("task_id", ("text",)),
    "outside_reply": ("task_id", ("text",)),
}
_KEYS_OF_TEXTS = (
    *("text", "scope", "exclude", "criteria", "evidence", "expect"),
    *("attachments", "artifacts", "name", "url"),
)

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


def create_word_index(engine: Engine) -> None:
    for statement in _POSTGRES if engine.is_shared else _SQLITE:
        engine.execute(statement)


def add_words(
    engine: Engine, table: str, row: Mapping[str, Any], written: Mapping[str, Any]
) -> None:
    """`written` has the columns of that row which are new."""
    owner, columns = SOURCES[table]
    text = " ".join(each for name in columns for each in _texts(written.get(name)))
    if not (text and row[owner] and (words := words_of(text))):
        return
    slot = engine.database.param
    select = f"SELECT words FROM handoff_words WHERE id = {slot}"
    known = engine.execute(select, [row[owner]]).fetchone()
    if known is None:
        statement = f"INSERT INTO handoff_words (words, id) VALUES ({slot}, {slot})"
        all_words = " ".join(sorted(words))
    elif new := words.difference(known[0].split(" ")):
        statement = f"UPDATE handoff_words SET words = {slot} WHERE id = {slot}"
        all_words = " ".join([known[0], *sorted(new)])
    else:
        return
    engine.execute(statement, [all_words[:_MOST_CHARACTERS].rstrip(" "), row[owner]])


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([value[key] for key in _KEYS_OF_TEXTS if key in value])
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)


def narrowed(engine: Engine, query: Any, terms: Sequence[Term], *, is_few: bool) -> tuple[Any, Any]:
    """A query of handoffs, kept to those that meet all the terms, and what to order it by."""
    if engine.is_shared:
        sought = " & ".join(f"({' | '.join(_lexemes(each))})" for each in terms)
        having = f"SELECT id FROM handoff_words WHERE {_VECTOR} @@ %s::tsquery"
        if is_few or _is_common(engine, sought):
            return query.where(Handoff.id.in_(SQL(f"({having})", [sought]))), Handoff.id
        # The planner takes any prefix for common, and would walk the table. This asks the index.
        return query.where(Handoff.id == SQL(f"ANY(ARRAY({having}))", [sought])), Handoff.id
    sought = " AND ".join(f"({' OR '.join(_tokens(engine, each))})" for each in terms)
    # The left side of a cross join leads. The index can, in order, so a limit ends it early.
    index, rowid = SQL("handoff_search_words"), SQL("handoff_search_words.rowid")
    left, right = (Handoff, index) if is_few else (index, Handoff)
    joined = query.from_(peewee.NodeList((left, SQL("CROSS JOIN"), right)))
    matches = joined.where(SQL("handoff_search_words MATCH ?", [sought]), Handoff.id == rowid)
    return matches, Handoff.id + 0 if is_few else rowid


def _is_common(engine: Engine, sought: str) -> bool:
    """Whether so many of the latest handoffs match that a walk from the end soon has a page."""
    latest = f"SELECT words FROM handoff_words ORDER BY id DESC LIMIT {_SAMPLE}"
    counting = f"SELECT count(*) FROM ({latest}) latest WHERE {_VECTOR} @@ %s::tsquery"
    return bool(engine.execute(counting, [sought]).fetchone()[0] >= _SAMPLE // 4)


def _lexemes(term: Term) -> list[str]:
    return [f"'{each}'" for each in term.words] + ([f"'{term.prefix}':*"] if term.prefix else [])


def _tokens(engine: Engine, term: Term) -> list[str]:
    return [f'"{each}"' for each in term.words] + _completions(engine, term.prefix)


def _completions(engine: Engine, prefix: str | None) -> list[str]:
    """SQLite reads all of a prefix's rows before it gives one. Whole words it reads as needed."""
    if prefix is None:
        return []
    found, least = [f'"{prefix}"'], f"{prefix}!"  # which is below any letter or digit
    following = "SELECT term FROM handoff_search_terms WHERE term >= ? LIMIT 1"
    while (row := engine.execute(following, [least]).fetchone()) and row[0].startswith(prefix):
        if len(found) == _MOST_COMPLETIONS:
            return [f'"{prefix}"*']
        found.append(f'"{row[0]}"')
        least = f"{row[0]}!"
    return found
