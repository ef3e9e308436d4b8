"""Format 3, which is not released yet. `tests/store/test_formats.py` prints any missing line."""

from swarm.store.migrations.changes import Changes
from swarm.store.migrations.to_3 import (
    conversations,
    leftovers,
    lessons,
    marks,
    problems,
    pull_requests,
    questions,
    spending,
    tasks,
    words,
    world,
)


def migrate(store: Changes) -> None:
    """Tasks come late, so that the other parts read them as format 2 has them."""
    for part in (
        leftovers,
        questions,
        problems,
        spending,
        marks,
        lessons,
        world,
        pull_requests,
        conversations,
        tasks,
        words,
    ):
        part.migrate(store)
