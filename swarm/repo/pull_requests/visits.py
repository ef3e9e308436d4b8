"""One visit to a task's pull request."""

import contextlib
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from swarm.core.pull_requests import note_heard
from swarm.forge.client import Client
from swarm.forge.remote import Remote
from swarm.forge.shapes import Pull, unless_answered
from swarm.session import Swarm
from swarm.store.tables.pull_requests import PullRequest
from swarm.system.git.command import TIMEOUT
from swarm.system.locks import lock_file, wait_for_lock


class Visit(NamedTuple):
    swarm: Swarm
    client: Client
    remote: Remote
    row: PullRequest

    def find(self) -> Pull | None:
        """Its number may be unknown, or be another's if `forge.url` has changed."""
        if self.row.number:
            with unless_answered(404):
                if (pull := self.client.pull(self.row.number)).branch == self.row.branch:
                    return pull
        return self.client.pull_from(self.row.branch)

    def say_once(self, pull: Pull, text: str) -> None:
        """It is recorded first, so that it never passes for the word of the token's owner."""
        with self.swarm.store.write() as tx:
            note_heard(tx, self.row.task_id, [as_ours(text)])
        if all(as_ours(each.text) != as_ours(text) for each in self.client.comments(pull.number)):
            self.client.issues.comment(pull.number, text)


def as_ours(text: str) -> str:
    """How a comment of ours is recorded."""
    words = " ".join(text.split()).encode(errors="replace")
    return f"ours-{hashlib.sha256(words).hexdigest()[:20]}"


@contextlib.contextmanager
def pull_requests_lock(swarm: Swarm) -> Iterator[None]:
    """A look must not take a pull request for gone while it is being opened."""
    lock = wait_for_lock(lock_file(swarm.config.state_dir, "pull-requests"), TIMEOUT)
    with lock:
        yield
