"""Each task gets its one state."""

from datetime import datetime

from swarm.store.migrations.changes import Changes

_CARD_COLUMNS = ("result_version", "review_task", "review_of")


def migrate(store: Changes) -> None:
    for index in ("handoff_queue", "handoff_waiting", "handoff_undone"):
        store.drop_index(index)
    store.rename_column("handoff", "status", "state")
    store.sql("UPDATE handoff SET state = waiting_on WHERE waiting_on IS NOT NULL")
    for state, relayed in (("open", "relayed"), ("capacity", "relayed-capacity")):
        store.sql("UPDATE handoff SET state = ? WHERE is_relayed AND state = ?", relayed, state)
    store.drop_column("handoff", "waiting_on")
    store.drop_column("handoff", "is_relayed")
    _move_reports(store)
    _move_out_of_cards(store)
    _name_stopped_runs(store)
    store.define_column("run", "stopped_by_hand", "BOOL NOT NULL DEFAULT FALSE")
    store.define_index(
        "handoff", "queue", "receiver kind state rank due id", where='("ended_at" IS NULL)'
    )
    store.define_index(
        "handoff",
        "waiting",
        "receiver is_new rank due id",
        where="(\"state\" IN ('capacity', 'relayed-capacity'))",
    )
    store.define_index(
        "handoff",
        "undone",
        "state id",
        where='(("ended_at" IS NOT NULL) AND ("state" != \'done\'))',
    )


def _move_reports(store: Changes) -> None:
    """A report that waits with its task's change was in its `work`, or in an outbox row."""
    store.define_column("handoff", "report", "BIGINT")
    for task in store.rows("handoff", "work IS NOT NULL", json=["work"]):
        if report := task["work"].pop("report", None):
            store.update("handoff", task["id"], work=task["work"], report=report)
    for row in store.rows("outbox", "kind = ?", "merge", json=["payload"]):
        if report := row["payload"].pop("report", None):
            store.update("handoff", row["payload"]["task"], report=report)
        store.update("outbox", row["id"], payload=row["payload"])


def _move_out_of_cards(store: Changes) -> None:
    """A card also held what decides a task's next state, and an empty one was a flag."""
    store.define_column("handoff", "opens_at", "DOUBLE")
    store.define_column("handoff", "result_version", "INT NOT NULL DEFAULT 0")
    store.define_column("handoff", "review_task", "BIGINT")
    store.define_column("handoff", "review_of", "BIGINT")
    for task in store.rows("handoff", "card IS NOT NULL", json=["card"]):
        card = task["card"]
        moved = {key: card.pop(key) for key in _CARD_COLUMNS if key in card}
        if "at" in card:
            moved["opens_at"] = datetime.fromisoformat(card.pop("at")).timestamp()
        if task["state"] == "blocked" and card.get("broken_prerequisites"):
            moved["state"] = "stranded"
        if moved or not card:
            store.update("handoff", task["id"], card=card or None, **moved)


def _name_stopped_runs(store: Changes) -> None:
    """They were stored as failed, and only their reason or the request for the stop said more."""
    stopped = "status = 'failed' AND (stop_requested IS NOT NULL OR reason LIKE ?)"
    for run in store.rows("run", stopped, "stopped: %"):
        reason = run["reason"] and run["reason"].removeprefix("stopped: ")
        store.update("run", run["id"], status="stopped", reason=reason)
