"""Each way of asking the operator becomes a question."""

from typing import Any

from swarm.store.migrations.changes import Changes

_THREE_DAYS = 3 * 24 * 3600
_HEAD, _TAIL = 1500, 500  # of a long summary, whose whole text is on its task
Row = dict[str, Any]


def migrate(store: Changes) -> None:
    store.define_table(
        "showing",
        viewer="TEXT NOT NULL",
        kind="TEXT NOT NULL",
        ref="BIGINT NOT NULL",
        version="BIGINT NOT NULL",
        at="DOUBLE NOT NULL",
    )
    store.define_index("showing", "subject", "kind ref")
    store.define_column("approval", "handoff_id", "BIGINT")
    store.define_column("approval", "version", "INT")
    store.define_column("approval", "asked_of", "TEXT NOT NULL DEFAULT 'operator'")
    store.define_column("approval", "decided_by", "TEXT")
    store.define_column("approval", "thread_id", "BIGINT")
    store.define_index("approval", "task", "handoff_id", where='("handoff_id" IS NOT NULL)')
    store.define_index("approval", "thread", "thread_id", where='("thread_id" IS NOT NULL)')
    _carry_requests(store)
    _ask_about_mailed_tasks(store)
    for task in store.rows("handoff", "status = ?", "review", json=["card", "review"]):
        _ask_review(store, task)
    for task in store.rows("handoff", "status = ?", "blocked"):
        _ask_blocker(store, task)
    _carry_showings(store)


def _carry_requests(store: Changes) -> None:
    threads = {
        (each["kind"], each["ref"]): each["id"]
        for each in store.rows("thread", "kind IN ('deploy', 'network')")
    }
    for request in store.rows("approval", json=["details"]):
        details = request["details"]
        task, thread = details.pop("handoff", None), details.pop("thread", None)
        is_answered = request["status"] != "expired" and request["via"] not in (None, "auto")
        store.update(
            "approval",
            request["id"],
            details=details,
            handoff_id=task,
            thread_id=thread or threads.get((request["kind"], request["id"])),
            decided_by="operator" if is_answered else None,
        )


def _ask_about_mailed_tasks(store: Changes) -> None:
    threads = {each["id"]: each for each in store.rows("thread", "kind = ?", "order")}
    for held in store.rows("unconfirmed_task"):
        if thread := threads.get(held["thread_id"]):
            _ask(
                store,
                kind="order",
                node=held["node"],
                title=thread["subject"],
                summary=held["text"],
                created_at=thread["created_at"],
                expires_at=thread["created_at"] + _THREE_DAYS,
                asked_of="operator",
                thread_id=thread["id"],
            )


def _ask_review(store: Changes, task: Row) -> None:
    """Only the last letter about it can be about its present result."""
    letters = [
        each["id"] for each in store.rows("thread", "kind = ? AND ref = ?", "review", task["id"])
    ]
    thread = (task["review"] or {}).get("thread", max(letters, default=0))
    summary = f"{task['title'] or task['text']}: {task['result']}"
    version = (task["card"] or {}).get("result_version", 0)
    _ask_about(store, task, "review", summary, version, task["reviewer"], thread or None)


def _ask_blocker(store: Changes, task: Row) -> None:
    its_own = "root = ? AND handoff_id = ? AND kind = 'handoff.blocked'"
    blocks = list(
        store.rows("event", its_own, task["root"] or task["id"], task["id"], json=["data"])
    )
    why = blocks[-1]["data"].get("text") if blocks else None
    summary = why or task["title"] or task["text"]
    _ask_about(store, task, "blocker", summary, len(blocks), task["owner"], None)


def _ask_about(
    store: Changes,
    task: Row,
    kind: str,
    summary: str,
    version: int,
    whom: str | None,
    thread: int | None,
) -> None:
    ((lowest,),) = store.sql("SELECT MIN(id) FROM approval").fetchall()
    _ask(
        store,
        id=min(lowest or 0, 0) - 1,
        kind=kind,
        node=task["sender"] if task["receiver"] == "*" else task["receiver"],
        title=task["title"] or " ".join(task["text"].split())[:80],
        summary=_shortened(summary),
        created_at=task["updated_at"],
        handoff_id=task["id"],
        version=version,
        asked_of=whom or "operator",
        thread_id=thread,
    )


def _shortened(text: str) -> str:
    if (over := len(text) - _HEAD - _TAIL) <= 0:
        return text
    return f"{text[:_HEAD]}\n[… {over} characters left out …]\n{text[-_TAIL:]}"


def _ask(store: Changes, **columns: Any) -> None:
    store.insert("approval", status="pending", details={}, **columns)


def _carry_showings(store: Changes) -> None:
    for task in store.rows("handoff", "review IS NOT NULL", json=["review"]):
        review = task["review"]
        review.pop("thread", None)
        for each in review.pop("shown", []):
            seen = {"viewer": each["to"], "version": each["version"], "at": task["updated_at"]}
            store.insert("showing", kind="review", ref=task["id"], **seen)
        store.update("handoff", task["id"], review=review)
