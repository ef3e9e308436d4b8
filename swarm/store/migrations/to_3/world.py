"""A task that was reverted says so itself. In format 2, only the revert knew.

What a trigger has refused gets an index.
"""

from swarm.store.migrations.changes import Changes


def migrate(store: Changes) -> None:
    store.define_index("event", "refusals", "node id", where="(\"kind\" = 'trigger.refused')")
    landed = store.rows("handoff", "work IS NOT NULL AND commits IS NOT NULL", json=["work"])
    undoes = {row["id"]: row["work"]["reverts"] for row in landed if "reverts" in row["work"]}
    reverted_by: dict[int, int | None] = {}
    for revert in undoes:
        task, stands = undoes.get(revert), False
        while task:
            reverted_by[task] = None if stands else revert
            task, stands = undoes.get(task), not stands
    for task, undoing in reverted_by.items():
        for row in [*store.rows("handoff", "id = ?", task, json=["card"])] if undoing else ():
            store.update("handoff", task, card=(row["card"] or {}) | {"reverted_by": undoing})
            _tell_wholes(store, task, row["whole"])
    if "handoff_search" in store.engine.table_names():
        _index_anew(store)


def _tell_wholes(store: Changes, part: int, whole: int | None) -> None:
    for row in [*store.rows("handoff", "id = ?", whole, json=["card"])] if whole else ():
        card = row["card"] or {}
        card["reverted_parts"] = [*card.get("reverted_parts", ()), part]
        store.update("handoff", row["id"], card=card)
        _tell_wholes(store, part, row["whole"])


def _index_anew(store: Changes) -> None:
    """A revert got its title after SQLite had indexed it, so deleting it would break the index."""
    store.sql("INSERT INTO handoff_search (handoff_search) VALUES ('delete-all')")
    store.sql(
        "INSERT INTO handoff_search (rowid, words)"
        " SELECT id, coalesce(title, '') || ' ' || substr(text, 1, 2000)"
        " FROM handoff WHERE kind IN ('task', 'digest')"
    )
