"""A swarm in a repository with a forge, whose clock, processes and agents the test controls.

Runs, scripts, checks, git and kills are real. Two things happen in this process instead: an agent's
commands are invoked as its run, and the work of a background process waits for `catch_up`.
"""

import contextlib
import itertools
import os
import signal
import threading
import time
import warnings
from contextlib import contextmanager, suppress

from swarm.base.actor import Actor
from swarm.base.durations import DAY, HOUR
from swarm.core import runs
from swarm.ops.invoke import invoke
from swarm.runner import run
from swarm.runner.rechecks import work_off_rechecks
from swarm.store.database import Store
from swarm.store.tables.handoffs import Handoff
from swarm.system import launch
from swarm.upkeep.housekeeping import upkeep
from swarm.upkeep.outbox import drain
from tests.support.forges import Hosted
from tests.support.git import commit_all
from tests.support.patches import replace_everywhere
from tests.support.swarms import ScratchSwarm, script

LIMIT = 2
FILES = {".gitignore": ".swarm\nswarm.yaml\n", "app/shared": "0\n", "lib/shared": "0\n"}
# `coder` lands by a merge once `critic` has accepted, and `fixer` by a pull request.
DOMAINS = {"coder": "app", "fixer": "lib"}


class World:
    def __init__(self, folder, github, clock, patch):
        self.folder, self.clock = folder, clock
        clock.move_to((time.time() // DAY + 1) * DAY + HOUR)
        self.forge = Hosted(github, folder)
        self.names = {role: role for role in ("lead", "coder", "fixer", "critic", "helper")}
        self.former = {role: [] for role in self.names}
        self.runs_a_day = 1000
        self.trigger = "in"
        self.numbers = itertools.count(1)
        self.meanwhile = None  # It is called with the run's actor when a script has ended.
        for name in ("events", "passed", "agent.sh"):
            (folder / name).write_text("")
        self.swarm = ScratchSwarm(
            folder / "swarm",
            self._nodes(),
            defaults={"handoff_limit": LIMIT, "max_attempts": 2},
            **self.forge.config(),
        )
        self.root = self.swarm.root
        commit_all(self.root, FILES)
        self.forge.push(self.root)
        replace_everywhere(launch.start_detached, lambda *_: 0, patch)
        patch(run, "listening", self._with_meanwhile(run.listening))

    def _nodes(self):
        trigger = {"command": ["cat", str(self.folder / "events")]}
        coder = {"reviewer": self.names["critic"], "triggers": {self.trigger: trigger}}
        children = {
            "coder": self._author("coder") | {"workspace": "worktree"} | coder,
            "fixer": self._author("fixer") | {"land": "pull_request"},
            "critic": {},
            "helper": {"concurrency": 2},
        }
        for role, node in children.items():
            if self.former[role]:
                node["renamed_from"] = self.former[role]
        named = {self.names[role]: node for role, node in children.items()}
        return {"lead": {"team": "open", "budget": {"runs": self.runs_a_day}, "children": named}}

    def _author(self, role):
        """Its check writes down the whole of each tree that it passes."""
        domain = DOMAINS[role]
        note = f"echo $(grep -r '' {domain}) >>{self.folder}/passed"
        return {
            "command": ["sh", "-e", str(self.folder / "agent.sh")],
            "schedule": "* * * * *",
            "domain": [domain],
            "checks": [script(f"test ! -e {domain}/broken; test ! -e {domain}/red; {note}")],
        }

    def _with_meanwhile(self, listening):
        """It happens when the agent has ended, and before its work is checked."""

        @contextlib.contextmanager
        def serving(path, caller, *more):
            with listening(path, caller, *more):
                yield
                if self.meanwhile:
                    with caller.swarm.store.read() as tx:
                        held = runs.find_run(tx, caller.actor.run_id).task_id
                    self.meanwhile(caller.actor, held)

        return serving

    def reconfigure(self):
        self.swarm.configure(self._nodes())

    def role_of(self, name):
        roles = (r for r, now in self.names.items() if name in (now, *self.former[r]))
        return next(roles, name)

    def call(self, operation, by="operator", **arguments):
        actor = by if isinstance(by, Actor) else Actor(self.names.get(by, by))
        return invoke(self.swarm.opened, actor, operation, arguments)

    def command(self, *arguments):
        result = self.swarm.cli(*arguments)
        assert "Traceback" not in result.err, result.err
        return result

    def rows(self, table):
        with self.swarm.store.read() as tx:
            return tx.all(table.select().order_by(table.id))

    def tasks(self):
        return {each.id: each for each in self.rows(Handoff) if each.kind == "task"}

    def catch_up(self):
        upkeep(self.swarm.opened)
        faults = drain(self.swarm.opened)
        work_off_rechecks(self.swarm.opened)
        assert not [each for each in faults if "Error(" in str(each)], "a handler has crashed"

    def kill_during(self, work, commits):
        """Do it in a fork, which gets SIGKILL in place of that commit of a transaction."""
        self.reconfigure()  # A connection to the store must not cross a fork.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # The forge has a thread.
            child = os.fork()
        if child == 0:
            try:
                Store.write = _dying(Store.write, commits)
                work()
            finally:
                os._exit(0)
        try:
            os.waitpid(child, 0)
        except BaseException:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            raise


def _dying(write, commits):
    count = itertools.count(1)

    @contextmanager
    def writing(*arguments, **options):
        with write(*arguments, **options) as tx:
            yield tx
            if threading.current_thread() is threading.main_thread() and next(count) == commits:
                os.kill(os.getpid(), signal.SIGKILL)

    return writing
