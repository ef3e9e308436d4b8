"""What a step of the migration can do, alike on both databases and inside its one transaction.

Tables and columns go by name, since the code's own may have changed or gone by the time that a
step runs. Only the unreleased step may take what it adds from today's tables.
"""

from collections.abc import Iterator, Sequence
from json import dumps, loads
from typing import Any

from swarm.store.engine import Engine
from swarm.store.orm import BELOW_EVERY_ID, Table, peewee
from swarm.store.prepared import compile_query
from swarm.store.table_copy import column_names

Row = dict[str, Any]

_BATCH = 500


class Changes:
    def __init__(self, engine: Engine, now: float) -> None:
        self.engine = engine
        self.now = now

    def sql(self, statement: str, *values: Any) -> Any:
        """Returns a cursor. Each `?` takes a value, and so must any text with a `%`."""
        slots = statement.replace("?", self.engine.database.param)
        return self.engine.execute(slots, [*map(_stored, values)])

    def rows(
        self, table: str, where: str = "TRUE", *values: Any, json: Sequence[str] = ()
    ) -> Iterator[Row]:
        """Yields them oldest first, with the columns in `json` parsed.

        SQLite gives 0 or 1 for a flag.
        """
        names, last = column_names(self.engine, table), BELOW_EVERY_ID
        select = f'SELECT {_quoted(names)} FROM "{table}" WHERE ({where}) AND id > ? ORDER BY id'
        while batch := self.sql(f"{select} LIMIT {_BATCH}", *values, last).fetchall():
            for stored in batch:
                row = dict(zip(names, stored, strict=True))
                last = row["id"]
                yield row | {name: row[name] and loads(row[name]) for name in json}

    def insert(self, table: str, /, **values: Any) -> int:
        """Returns the row's id. No default is filled in."""
        slots = ", ".join("?" * len(values))
        insert = f'INSERT INTO "{table}" ({_quoted([*values])}) VALUES ({slots}) RETURNING id'
        ((row_id,),) = self.sql(insert, *values.values()).fetchall()
        if "id" in values:
            self.engine.reserve_ids(table, row_id)
        return int(row_id)

    def update(self, table: str, row_id: int, /, **values: Any) -> None:
        columns = ", ".join(f'"{name}" = ?' for name in values)
        self.sql(f'UPDATE "{table}" SET {columns} WHERE id = ?', *values.values(), row_id)

    def define_table(self, table: str, /, **columns: str) -> None:
        """Each column's definition begins with Peewee's name for its type, such as `DOUBLE`."""
        key = "BIGAUTO NOT NULL PRIMARY KEY" + ("" if self.engine.is_shared else " AUTOINCREMENT")
        defined = (f'"{name}" {self._typed(each)}' for name, each in {"id": key, **columns}.items())
        self.sql(f'CREATE TABLE "{table}" ({", ".join(defined)})')

    def define_column(self, table: str, name: str, definition: str) -> None:
        """Old rows get its `DEFAULT`. No table is rebuilt, so a long history costs nothing."""
        self.sql(f'ALTER TABLE "{table}" ADD COLUMN "{name}" {self._typed(definition)}')
        if self.engine.is_shared:  # SQLite cannot drop it, and no insert relies on it
            self.sql(f'ALTER TABLE "{table}" ALTER COLUMN "{name}" DROP DEFAULT')

    def define_index(
        self, table: str, name: str, columns: str, *, unique: bool = False, where: str = ""
    ) -> None:
        """Spaces part the columns. Its whole name is `TABLE_NAME`, and it replaces one of that."""
        self.drop_index(f"{table}_{name}")
        kind, only = "UNIQUE INDEX" if unique else "INDEX", where and f" WHERE {where}"
        self.sql(f'CREATE {kind} "{table}_{name}" ON "{table}" ({_quoted(columns.split())}){only}')

    def drop_column(self, table: str, name: str) -> None:
        """Drop the indexes that use it first."""
        self.sql(f'ALTER TABLE "{table}" DROP COLUMN "{name}"')

    def rename_column(self, table: str, old: str, new: str) -> None:
        self.sql(f'ALTER TABLE "{table}" RENAME COLUMN "{old}" TO "{new}"')

    def drop_index(self, name: str) -> None:
        """A backup may have none."""
        self.sql(f'DROP INDEX IF EXISTS "{name}"')

    def add_table(self, table: type[Table]) -> None:
        """Adds it as it is today, with its indexes."""
        create_table(self.engine, table)

    def add_column(self, column: Any) -> None:
        """Adds it as it is today. Old rows get its default."""
        table, name = column.model._meta.table_name, column.column_name
        definition = column.field_type + ("" if column.null else " NOT NULL")
        if column.default is not None:
            default = peewee.Value(column.db_value(column.default), converter=False)
            definition += f" DEFAULT {_spelt_out(self.engine, default)}"
        self.define_column(table, name, definition)

    def add_index(self, table: type[Table], name: str) -> None:
        """Adds it as it is today, by its whole name, such as `run_live`.

        It replaces one of that name.
        """
        (index,) = (each for each in table._meta.fields_to_index() if each._name == name)
        self.drop_index(name)
        self.engine.execute(_spelt_out(self.engine, index))

    def _typed(self, definition: str) -> str:
        kind, space, rest = definition.partition(" ")
        dialect: Any = self.engine.database
        return f"{dialect._field_types[kind]}{space}{rest}"


def create_table(engine: Engine, table: type[Table]) -> None:
    manager: Any = peewee.SchemaManager(table, engine.database)
    engine.execute(*manager._create_table(safe=False).query())
    for index in table._meta.fields_to_index():
        engine.execute(_spelt_out(engine, index))


def _spelt_out(engine: Engine, node: Any) -> str:
    return compile_query(engine.database, peewee.ValueLiterals(node)).sql


def _stored(value: Any) -> Any:
    return dumps(value, separators=(",", ":")) if isinstance(value, dict | list) else value


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
