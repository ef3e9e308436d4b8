"""Asks for a survey of each forge's pull requests. The outbox makes it, and tries again."""

import time

from swarm.base.durations import MINUTE
from swarm.config.model import Config
from swarm.core.pull_requests import all_known, by_forge, request_look, request_survey
from swarm.session import Swarm
from swarm.system.launch import start_detached
from swarm.tasks.pauses import pause_over
from swarm.triggers import due
from swarm.upkeep.periodic import is_due, note_done

POLL_EVERY = 2 * MINUTE
_WORK = "pull-requests"


def poll_pull_requests(swarm: Swarm, every: float = POLL_EVERY) -> None:
    with swarm.store.read() as tx:
        if not (all_known(tx) and is_due(tx, _WORK, every)):
            return
    with swarm.store.write() as tx:
        note_done(tx, _WORK)
        forges = by_forge(tx)
        for row, _ in forges.pop(None, ()):
            request_look(tx, row.task_id)
        for rows in forges.values():
            # Its node's machine has the token, and a pause of that node would hold the survey.
            free = (task for _, task in rows if task and not pause_over(tx, task.receiver, task.id))
            if task := next(free, None):
                request_survey(tx, task)


def is_needed(config: Config) -> bool:
    """Whether a daemon has more to do than the keeper line does by itself."""
    return bool(config.reply_channels) or due.outpaces_keeper(config)


class TriggerTimer:
    """The daemon leaves each poll to a process of its own: a source may hang, or be large."""

    def __init__(self, swarm: Swarm) -> None:
        self._swarm = swarm
        self._not_before = 0.0

    def look(self) -> None:
        config = self._swarm.config
        if (
            config.triggered_nodes
            and time.monotonic() >= self._not_before
            and due.any_due(self._swarm)
        ):
            # One that dies before it has noted its poll is not started again at once.
            shortest = min(each.every or MINUTE for _, each in due.polled_here(config))
            self._not_before = time.monotonic() + min(shortest, MINUTE) / 2
            start_detached(config, "daemon", "--poll")
