"""The store's format: its version, its tables, and the steps from older versions."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from swarm.base.errors import SwarmError
from swarm.store import tables
from swarm.store.engine import Engine
from swarm.store.migrations import handoff_words, to_2, to_3
from swarm.store.migrations.changes import Changes, create_table
from swarm.store.orm import Table
from swarm.store.search import create_search_index
from swarm.store.word_index import create_word_index

# MIGRATIONS[n] takes a store from version n to n + 1. A released step never changes.
MIGRATIONS: dict[int, Callable[[Changes], None]] = {1: to_2.migrate, 2: to_3.migrate}


def current_version() -> int:
    return len(MIGRATIONS) + 1


def all_tables() -> list[type[Table]]:
    for module in pkgutil.iter_modules(tables.__path__):
        importlib.import_module(f"{tables.__name__}.{module.name}")
    return sorted(Table.__subclasses__(), key=lambda table: table._meta.table_name)


def columns_marked(mark: str) -> list[Any]:
    return [f for table in all_tables() for f in table._meta.sorted_fields if f.help_text == mark]


def stored_version(engine: Engine) -> int:
    with engine.transaction(write=False):
        return known_version(engine)


def bring_up_to_date(engine: Engine) -> None:
    """Migrates at once, with no backup. A swarm's own store is migrated by `open_store`."""
    if stored_version(engine) == current_version():
        return
    # The write lock lets one of many first starts do the work, whole or not at all.
    with engine.transaction(write=True) as now:
        version = known_version(engine)
        if version == 0:
            create_tables(engine)
        elif version < current_version():
            run_migrations(engine, version, now)


def run_migrations(engine: Engine, version: int, now: float) -> None:
    # A table that is built anew forgets the ids that it has given out.
    last_ids = {name: engine.last_id(name) for name in tables_with_rows(engine)}
    for step in range(version, current_version()):
        MIGRATIONS[step](Changes(engine, now))
    handoff_words.fill_if_empty(Changes(engine, now))
    for name in last_ids.keys() & engine.table_names():
        engine.reserve_ids(name, last_ids[name])
    engine.write_version(current_version())


def tables_with_rows(engine: Engine) -> list[str]:
    """Lists them in whatever format the store has. The search indexes are made from the others."""
    return [name for name in engine.table_names() if not name.startswith("handoff_search")]


def create_tables(engine: Engine) -> None:
    engine.write_version(current_version())
    for table in all_tables():
        create_table(engine, table)
    create_search_index(engine)
    create_word_index(engine)


def known_version(engine: Engine) -> int:
    version = engine.read_version()
    if version > current_version():
        raise SwarmError(
            f"the store has format {version}, and this cron-swarm knows up to {current_version()}",
            "upgrade cron-swarm; nothing was changed",
        )
    return version
