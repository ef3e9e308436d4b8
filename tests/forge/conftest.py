import shlex

import pytest

from swarm.core.pull_requests import all_known
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.outbox import Outbox
from tests.support.git import commit_all

LINES = "".join(f"line {number}\n" for number in range(1, 21))


class Team:
    """A checkout whose main branch is on the forge, and a `fixer` that does as it is told."""

    def __init__(self, make_swarm, forge, folder):
        self.forge, self.script = forge, folder / "agent.sh"
        self.script.write_text("")
        self.fixer = {"command": ["sh", "-e", str(self.script)], "domain": ["src"]}
        self.fixer |= {"land": "pull_request", "max_attempts": 2}
        self.swarm = make_swarm({"lead": {"children": {"fixer": self.fixer}}}, **forge.config())
        files = {".gitignore": ".swarm\nswarm.yaml\n", "src/a.txt": LINES, "README": "Hello\n"}
        commit_all(self.swarm.root, files)
        forge.push(self.swarm.root)

    def configure(self, **settings):
        self.swarm.configure({"lead": {"children": {"fixer": self.fixer | settings}}})

    def send(self, **more):
        return self.swarm.send("fixer", f"Fix it {len(self.forge.branches())}", by="lead", **more)

    def run(self, commands="", says="Mend it"):
        self.script.write_text(f"{commands}\nprintf %s {shlex.quote(says)}\n")
        return self.swarm.run("fixer")

    def open_one(self, commands="sed -i 's/^line 1$/one/' src/a.txt", **more):
        """Returns the task, and its branch on the forge."""
        task = self.send()
        assert self.run(commands, **more)["status"] == "ok"
        assert self.state(task) == "pull_request"
        return task, self.forge.pulls()[-1]["head"]["ref"]

    def make_all_due(self):
        with self.swarm.store.write() as tx:
            for row in tx.all(Outbox.select()):
                tx.update(row, due_at=tx.now, taken_until=None)

    def poll(self, fails=False):
        self.make_all_due()
        result = self.swarm.cli("daemon", "--once")
        assert bool(result.code) == fails, result.err
        return result

    def is_following(self):
        with self.swarm.store.read() as tx:
            return any(each.closed_at is None for each in all_known(tx))

    def state(self, task):
        shown = self.swarm.handoff(task)
        return shown["waiting_on"] or shown["status"]

    def last_word(self, task):
        history = self.swarm.handoff(task)["history"]
        return [event["data"]["text"] for event in history if "text" in event["data"]][-1]

    def told(self, name):
        with self.swarm.store.read() as tx:
            sent = tx.all(Handoff.select().where(Handoff.receiver == name))
        return "\n".join(each.text for each in sent)

    def problems(self):
        problems = self.swarm.cli("status", "--json").json["problems"]
        return " ".join(each["message"] for each in problems if each["kind"] == "forge")


@pytest.fixture
def team(make_swarm, forge, tmp_path):
    return Team(make_swarm, forge, tmp_path)
