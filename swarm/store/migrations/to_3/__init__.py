"""Format 3, of release 0.3.0. It is frozen, so it names nothing in today's code."""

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
