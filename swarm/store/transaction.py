"""One transaction: its clock, its actor, and the only way to read and write rows."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from swarm.base.actor import Actor
from swarm.config.model import Config
from swarm.store.engine import Engine
from swarm.store.orm import BlobField, BooleanField, Column, JsonField, Table, peewee
from swarm.store.prepared import Bound, Prepared, Row, compile_query
from swarm.store.word_index import SOURCES, add_words

T = TypeVar("T", bound=Table)
if TYPE_CHECKING:
    Select: TypeAlias = peewee.ModelSelect[Row] | Bound[Row]


class Tx:
    def __init__(
        self, engine: Engine, config: Config, actor: Actor, now: float, *, may_write: bool = True
    ) -> None:
        self.engine = engine
        self.config = config
        self.actor = actor
        self.now = now
        self.filled_outbox = False
        self._may_write = may_write
        # One object for each row, so that no caller acts on a copy that another has outdated.
        self._rows: dict[tuple[type, int], Any] = {}

    def get(self, table: type[T], row_id: int) -> T | None:
        if row := self._rows.get((table, row_id)):
            return row  # type: ignore[no-any-return]
        return self.one(_by_id(table)(row_id))

    def need(self, table: type[T], row_id: int) -> T:
        """A row that another row refers to."""
        row = self.get(table, row_id)
        assert row is not None, f"{table.__name__} {row_id} is missing"
        return row

    def all(self, query: "Select[Row]") -> list[Row]:
        """Whole rows. For chosen columns, use `tuples`."""
        cursor, table = self._run(query)
        return [self._load(table, values) for values in cursor.fetchall()]

    def one(self, query: "Select[Row]") -> Row | None:
        rows = self.all(query)
        return rows[0] if rows else None

    def page(self, query: Any, key: Any, after: int | None, before: int | None = None) -> list[Any]:
        """Returns the first rows past `after` or, without it, the latest.

        The oldest comes first.
        """
        if before is not None:
            query = query.where(key < before)
        if after is None:
            return self.all(query.order_by(key.desc()))[::-1]
        return self.all(query.where(key > after).order_by(key))

    def tuples(self, query: Any) -> list[tuple[Any, ...]]:
        """Columns as the database gives them."""
        return list(self._run(query)[0].fetchall())

    def value(self, query: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.tuples(query)
        return rows[0][0] if rows else None

    def execute(self, query: Any) -> int:
        """Changes many rows at once, and says how many. Read again any that you hold."""
        self._rows.clear()
        return int(self._write(query).rowcount)

    def insert(self, table: type[T], **values: Column[T]) -> T:
        data = _defaults(table) | values
        returning = self.engine.is_shared  # on SQLite it would build a table for each insert
        cursor = self._write(_insertion(table, tuple(data), returning)(*_stored(table, data)))
        data["id"] = cursor.fetchone()[0] if returning else cursor.lastrowid
        row: T = self._remember(table, _nulls(table) | data)
        self._add_words(row, data)
        return row

    def update(self, row: T, **values: Column[T]) -> None:
        table, current = type(row), vars(row)
        as_json = _json(table)
        # Naming an unchanged column would still rewrite its indexes.
        changed = {k: v for k, v in values.items() if k in as_json or current[k] != v}
        if changed:
            self._write(_change(table, tuple(changed))(row.id, *_stored(table, changed)))
            current.update(changed)
            self._add_words(row, changed)

    def delete(self, row: Table) -> None:
        self._write(_deletion(type(row))(row.id))
        self._rows.pop((type(row), row.id), None)

    def _add_words(self, row: Table, written: dict[str, Any]) -> None:
        """It is here so that no writer of a handoff's text can forget the search."""
        if (name := row._meta.table_name) in SOURCES:
            add_words(self.engine, name, vars(row), written)

    def _write(self, query: Any) -> Any:
        # SQLite itself would allow it, out of turn.
        assert self._may_write, "a write inside `store.read()`"
        return self._run(query)[0]

    def _run(self, query: Any) -> tuple[Any, Any]:
        database = self.engine.database
        if isinstance(query, Bound):
            compiled = query.query.compiled(database, len(query.arguments))
            values = compiled.bind(query.arguments)
        else:
            compiled = compile_query(database, query)
            values = compiled.values
        return self.engine.execute(compiled.sql, values), compiled.table

    def _load(self, table: Any, values: tuple[Any, ...]) -> Any:
        data = dict(zip(table._meta.sorted_field_names, values, strict=True))
        for name, convert in _converters(table):
            if data[name] is not None:
                data[name] = convert(data[name])
        return self._remember(table, data)

    def _remember(self, table: Any, data: dict[str, Any]) -> Any:
        row = self._rows.get((table, data["id"]))
        if row is None:
            row = self._rows[table, data["id"]] = object.__new__(table)
        row.__dict__ = data
        return row


@cache
def _defaults(table: Any) -> dict[str, Any]:
    return {field.name: default for field, default in table._meta.defaults.items()}


@cache
def _nulls(table: Any) -> dict[str, Any]:
    return dict.fromkeys(table._meta.sorted_field_names)


@cache
def _json(table: Any) -> frozenset[str]:
    return frozenset(f.name for f in table._meta.sorted_fields if isinstance(f, JsonField))


@cache
def _converters(table: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    kinds = ((JsonField, json.loads), (BooleanField, bool), (BlobField, bytes))
    fields = table._meta.sorted_fields
    return [(f.name, convert) for kind, convert in kinds for f in fields if isinstance(f, kind)]


def _stored(table: Any, data: dict[str, Any]) -> Iterable[Any]:
    for name in _json(table).intersection(data):
        data = data | {name: getattr(table, name).db_value(data[name])}
    return data.values()


@cache
def _by_id(table: Any) -> Prepared[Any]:
    return Prepared(lambda row_id: table.select().where(table.id == row_id))


@cache
def _insertion(table: Any, names: tuple[str, ...], returning: bool) -> Prepared[Any]:
    def build(*slots: Any) -> Any:
        query = table.insert(**dict(zip(names, slots, strict=True)))
        return query.returning(table.id) if returning else query

    return Prepared(build)


@cache
def _change(table: Any, names: tuple[str, ...]) -> Prepared[Any]:
    return Prepared(
        lambda row_id, *slots: table.update(**dict(zip(names, slots, strict=True))).where(
            table.id == row_id
        )
    )


@cache
def _deletion(table: Any) -> Prepared[Any]:
    return Prepared(lambda row_id: table.delete().where(table.id == row_id))
