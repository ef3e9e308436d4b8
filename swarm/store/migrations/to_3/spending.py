"""Spending moves from the runs and the days' totals to one row for each start of a backend.

A run's figures do not say which backend spent what, and a day's do not say which run did. So each
gives rows of its own, which count for that run or for that day alone.
"""

from collections.abc import Iterator
from typing import Any

from swarm.store.migrations.changes import Changes

# A run with no price is known to be free only if its provider turned it away.
_OF_RUNS = """
INSERT INTO backend_start (run_id, node, backend, rehearsed, tokens, token_detail,
    cost_usd, estimated_usd, is_whole, assumed_usd)
SELECT id, node, COALESCE(backend, ''), FALSE, tokens, token_detail, cost_usd, estimated_usd,
    NOT unpriced AND (cost_usd IS NOT NULL OR estimated_usd IS NOT NULL
        OR excused AND COALESCE(tokens, 0) = 0), 0
FROM run WHERE backend IS NOT NULL OR tokens IS NOT NULL OR cost_usd IS NOT NULL ORDER BY id
"""
_AMOUNTS = ("tokens", "cost_usd", "estimated_usd", "unpriced")


def migrate(store: Changes) -> None:
    store.define_table(
        "backend_start",
        run_id="BIGINT",
        day="TEXT",
        node="TEXT NOT NULL",
        backend="TEXT NOT NULL",
        rehearsed="BOOL NOT NULL",
        tokens="BIGINT",
        token_detail="TEXT",
        cost_usd="DOUBLE",
        estimated_usd="DOUBLE",
        is_whole="BOOL NOT NULL",
        assumed_usd="DOUBLE NOT NULL",
    )
    store.define_index("backend_start", "run", "run_id")
    store.define_index("backend_start", "day", "day")
    store.sql(_OF_RUNS)
    for totals in store.rows("usage", "backend != ''"):
        for start in _starts_in(totals):
            store.insert("backend_start", **start)
    store.sql("DELETE FROM usage WHERE backend != ''")
    store.drop_index("usage_day")
    for column in (*_AMOUNTS, "backend", "starts", "priced", "estimated"):
        store.drop_column("usage", column)
    store.define_index("usage", "day", "day node")
    for column in (*_AMOUNTS, "token_detail"):
        store.drop_column("run", column)


def _starts_in(totals: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Makes as many starts of each kind as were counted: estimated, then unknown, and priced
    last.
    """
    count = max(totals["starts"], 1)
    estimated, unpriced = totals["estimated"], totals["unpriced"]
    with_the_estimate = 0 if unpriced else count - 1
    for n in range(count):
        is_last = n == count - 1
        cost = 0.0 if n >= max(count - totals["priced"], estimated) else None
        estimate = 0.0 if n < estimated else None
        yield {
            **{name: totals[name] for name in ("day", "node", "backend")},
            "rehearsed": bool(totals["rehearsed"]),
            "tokens": totals["tokens"] if is_last else 0,
            "cost_usd": (is_last and totals["cost_usd"]) or cost,
            "estimated_usd": (n == with_the_estimate and totals["estimated_usd"]) or estimate,
            "is_whole": not estimated <= n < unpriced,
            "assumed_usd": 0.0,
        }
