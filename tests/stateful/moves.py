"""All that can be drawn. To add a feature, add a method under `@move`.

A move that names the states it is `on` gets a task in one of them. Each further keyword lists the
values of an argument. The product may refuse any move, and the ledger is checked after each.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from swarm.base.durations import DAY, HOUR, MINUTE, iso
from swarm.base.errors import BadInput, NotFound, Refused
from tests.stateful.ledger import ENDED, Ledger
from tests.stateful.world import DOMAINS
from tests.support.git import commit_all, git

AUTHORS = tuple(DOMAINS)
OUTSIDERS = ("lead", "helper")
READY = ("open", "relayed")
HELD = ("in-progress",)
LIVE = (*READY, *HELD, "capacity", "prerequisites", "parts", "review", "merge", "pull_request")
LIVE += ("base",)
# What an author's script does after it has written its file.
SCRIPTS = {
    "work": "",
    "clash": "echo {number} >{domain}/shared",
    "break": "echo x >{domain}/broken",
    "crash": "exit 1",
}


class Move(NamedTuple):
    weight: int
    on: tuple[str, ...]
    of: tuple[str, ...]
    when: Callable
    choices: dict


MOVES = {}


def move(weight, on=(), of=(), when=lambda task: True, **choices):
    """`of` names the roles that the task may be for, and `when` is any further condition on it."""

    def register(method):
        MOVES[method.__name__] = Move(weight, on, of, when, choices)
        return method

    return register


class Player:
    def __init__(self, world):
        self.world, self.ledger, self.call = world, Ledger(world), world.call
        self.backup = None
        self.days_with_a_run = set()
        self.played = []

    def play(self, name, task=None, **arguments):
        """Return whether the product took it."""
        self.played.append((name, task, arguments))
        subject = [self.ledger.tasks[task]] if task else []
        is_taken = False
        with suppress(Refused, NotFound, BadInput):
            getattr(self, name)(*subject, **arguments)
            is_taken = True
        if name != "idle":
            self.ledger.check()
        return is_taken

    def tasks_for(self, name):
        _, on, of, when, _ = MOVES[name]
        fitting = (each for each in self.ledger.tasks.values() if each.state in on and when(each))
        return [each.id for each in fitting if not of or self.role(each) in of]

    def role(self, task):
        return self.world.role_of(task.receiver)

    def words(self):
        return f"words {next(self.world.numbers)}"

    # Time, and what goes on in the background.

    @move(1)
    def idle(self):
        """It comes first, since Hypothesis begins with a walk of nothing but the first choice."""

    @move(3, seconds=(0, 10 * MINUTE, 2 * HOUR, DAY))
    def wait(self, seconds=0):
        self.world.clock.shift(seconds)
        self.world.catch_up()

    @move(1)
    def poll(self):
        """The daemon looks at the triggers and the pull requests."""
        self.world.clock.shift(20 * MINUTE)
        self.world.command("daemon", "--once")

    @move(12, on=("merge",), killed_at=(0, 0, 0, 0, 2, 3, 4, 5, 6, 7, 8))
    def land(self, task, killed_at=0):
        if killed_at:
            self.world.kill_during(self.world.catch_up, killed_at)
        else:
            self.wait(20 * MINUTE)

    # Sending.

    @move(
        9,
        to=(*AUTHORS, *AUTHORS, *OUTSIDERS),
        by=("operator", "lead"),
        how=("plain", "plain", "low", "backlog", "later", "urgent", "reviewed", "artifact"),
    )
    def send(self, to, by="operator", how="plain", **more):
        terms = {
            "backlog": {"backlog": True},
            "later": {"at": iso(time.time() + HOUR)},
            "low": {"priority": "low"},
            "urgent": {"priority": "urgent"},
            "reviewed": {"reviewer": self.world.names["critic"]},
            "artifact": {"expect": ["notes.md"]},
        }.get(how, {})
        self.call("handoff send", by, to=self.world.names[to], text=self.words(), **terms, **more)

    @move(2, on=(*LIVE, "failed"), to=("coder", "helper"))
    def send_dependent(self, task, to):
        self.send(to, depends_on=[task.id])

    @move(2, on=("open", "capacity"))
    def split(self, task):
        self.send("helper", part_of=task.id)

    @move(1, key=(1, 2, 3))
    def trigger(self, key):
        event = json.dumps({"key": str(key), "text": f"event {key}"})
        (self.world.folder / "events").write_text(event + "\n")
        self.poll()
        same = [each for each in self.world.tasks().values() if f"event {key}" in each.text]
        assert len([each for each in same if not each.review_of]) <= 1, f"twice: event {key}"

    # The runs of the two authors.

    @move(
        16,
        on=READY,
        of=AUTHORS,
        script=("work", "work", "work", "clash", "clash", "break", "crash"),
        meanwhile=(
            *[None] * 8,
            *["relay"] * 4,
            "part",
            "block",
            "pause",
            "stop",
            "cancel",
            "take over",
        ),
        killed_at=(*[0] * 15, 3, 5, 7, 9, 12),
    )
    def run(self, task, script="work", meanwhile=None, killed_at=0):
        """A tick of its node, which takes whichever task is first."""
        world, role, number = self.world, self.role(task), next(self.world.numbers)
        domain = DOMAINS[role]
        file, started = f"{domain}/work{number}", world.folder / "started"
        lines = [
            f"echo $SWARM_HANDOFF >{started}",
            f"rm -f {domain}/broken; echo {number} | tee {file}",
            f"if grep -q '^<<<' {domain}/shared; then echo {number} >{domain}/shared; fi",
            SCRIPTS[script].format(number=number, domain=domain),
        ]
        (world.folder / "agent.sh").write_text("\n".join(lines))
        world.clock.shift(20 * MINUTE)
        today = time.time() // DAY
        is_spent = world.runs_a_day == 1 and today in self.days_with_a_run
        is_held = is_spent or self.ledger.is_paused(role)
        if killed_at:
            world.meanwhile = None
            world.kill_during(lambda: world.command("tick", task.receiver), killed_at)
        else:
            world.meanwhile = lambda actor, held: self._during_a_run(meanwhile, actor, held)
            world.command("tick", task.receiver)
        if started.exists():
            assert not is_held, f"held: {role} has run"
            self.days_with_a_run.add(today)
            held = int(started.read_text().strip() or max(world.tasks()))
            self.ledger.written[held].add(file)
            self.ledger.asking["review", held] = number
            started.unlink()

    def _during_a_run(self, what, actor, held):
        self.ledger.check_landings()
        if held is None:
            return
        with suppress(Refused):
            if what in ("relay", "part"):
                self.send("helper", by=actor, relay=what == "relay")
            elif what == "block":
                self.block(self.world.tasks()[held], by=actor)
            elif what == "pause":
                self.pause(self.world.role_of(actor.name))
            elif what == "stop":
                self.call("pause", node=actor.name, kill=True)
                self.ledger.paused.add(self.world.role_of(actor.name))
            elif what == "take over":
                self.call("stop", run=actor.run_id)
                self.ledger.asking["blocker", held] = actor.run_id
            elif what == "cancel":
                self.call("handoff cancel", id=held)

    # The outside agents.

    @move(8, on=READY, of=(*OUTSIDERS, "critic"))
    def claim(self, task):
        self.call("handoff claim", task.receiver, id=task.id)

    @move(8, on=HELD, of=OUTSIDERS, review=(False, False, True))
    def done(self, task, review=False, **more):
        words = self.words()
        self.call("handoff done", task.receiver, id=task.id, text=words, review=review, **more)
        self.ledger.asking["review", task.id] = words

    @move(30, on=HELD, of=("lead",), to=(*AUTHORS, "helper", "helper"), relay=(True, True, False))
    def delegate(self, task, to, relay):
        self.send(to, by="lead", relay=relay, part_of=task.id)
        self.call("handoff done", "lead", id=task.id)

    @move(2, on=HELD, of=(*OUTSIDERS, "critic"))
    def block(self, task, by=None):
        words = self.words()
        self.call("handoff block", by or task.receiver, id=task.id, text=words)
        self.ledger.asking["blocker", task.id] = words

    @move(3, on=HELD, of=(*OUTSIDERS, "critic"))
    def release(self, task):
        self.call("handoff release", task.receiver, id=task.id)

    @move(2, on=HELD, of=OUTSIDERS)
    def dither(self, task):
        """It lets go and takes it again for as long as it is offered."""
        for _ in range(60):
            self.release(task)
            if self.world.tasks()[task.id].state != "open":
                return
            self.claim(task)

    @move(2, on=("open", "capacity"), to=(*AUTHORS, "helper"))
    def pass_on(self, task, to):
        self.call("handoff pass", id=task.id, to=self.world.names[to])

    @move(2)
    def propose(self):
        proposal = self.call("propose", "lead", title=self.words())
        if proposal["status"] != "waiting":
            self.call("handoff submit", "lead", id=proposal["id"])

    # Decisions.

    @move(3, on=("review", "blocked"))
    def look(self, task):
        self.call("handoff show", id=task.id)
        key = ("review" if task.state == "review" else "blocker", task.id)
        self.ledger.shown[key] = self.ledger.asking.get(key)

    @move(12, on=("review",), by=("operator", "critic"))
    def accept(self, task, by="operator"):
        self.call("handoff accept", by, id=task.id)
        self.ledger.note_decision("review", task, by)
        self.ledger.accepted |= self.ledger.written[task.id]

    @move(4, on=("review",), by=("operator", "critic"))
    def send_back(self, task, by="operator"):
        self.call("handoff return", by, id=task.id, text=self.words())
        self.ledger.note_decision("review", task, by)

    @move(3, on=("blocked", "stranded", "base"), by=("operator", "operator", "lead"))
    def unblock(self, task, by="operator"):
        self.call("handoff unblock", by, id=task.id, text=self.words())
        if task.state == "blocked":
            self.ledger.note_decision("blocker", task, by)

    @move(8, on=("approval",), verb=("approve", "reject", "tweak"))
    def decide(self, task, verb="approve"):
        pending = self.call("approval list", status="pending")
        self.call(f"approval {verb}", id=pending[0]["id"], text=self.words())

    @move(2, on=("backlog", "time"))
    def promote(self, task):
        self.call("handoff promote", id=task.id)

    @move(2, on=LIVE)
    def cancel(self, task):
        self.call("handoff cancel", id=task.id)

    @move(2, on=ENDED)
    def retry(self, task):
        self.call("handoff retry", id=task.id)

    @move(3, on=("done",), when=lambda task: task.commits)
    def revert(self, task):
        self.call("handoff revert", id=task.id)

    # People, in git and on the forge.

    @move(8, on=("review", "merge"), of=("coder",), file=("shared", "other"))
    def commit(self, task, file):
        commit_all(self.world.root, {f"app/{file}": f"{next(self.world.numbers)}\n"})
        self.ledger.by_a_person(git(self.world.root, "rev-parse", "HEAD"))

    @move(2, on=(*READY, "review"), of=("coder",))
    def break_base(self, task):
        commit_all(self.world.root, {"app/red": f"{next(self.world.numbers)}\n"})
        self.ledger.by_a_person(git(self.world.root, "rev-parse", "HEAD"))

    @move(6, on=("base", "blocked", "failed"), of=("coder",))
    def mend_base(self, task=None):
        if (red := self.world.root / "app/red").exists():
            red.unlink()
            commit_all(self.world.root)
            self.ledger.by_a_person(git(self.world.root, "rev-parse", "HEAD"))
        self.wait(10 * MINUTE)

    @move(
        24,
        on=(*LIVE, "failed"),
        when=lambda task: "pull_request" in (task.card or {}),
        what=("merge", "merge", "close", "comment", "comment", "fail", "fail", "clash"),
    )
    def on_the_forge(self, task, what="merge"):
        forge, number = self.world.forge, task.card["pull_request"]["number"]
        pull = forge.api("GET", f"/pulls/{number}")
        if pull["state"] != "open":
            pass
        elif what == "merge":
            forge.request("PUT", f"/pulls/{number}/merge", merge_method="squash")
        elif what == "close":
            forge.close(number)
        elif what == "comment":
            forge.review(number, self.words())
        elif what == "fail":
            forge.status(pull["head"]["sha"], "failure", self.words())
        else:
            forge.commit("main", {"lib/shared": f"{next(self.world.numbers)}\n"})
        self.ledger.by_a_person(forge.tip("main"))
        self.poll()

    # Holds, budgets and the config.

    @move(1, role=("swarm", *AUTHORS))
    def pause(self, role):
        self.call("pause", **{"all": True} if role == "swarm" else {"node": self.world.names[role]})
        self.ledger.paused.add(role)

    @move(3)
    def resume(self):
        self.call("resume", all=True)
        self.ledger.paused.clear()
        self.days_with_a_run.clear()  # It also forgives what a full budget has counted.

    @move(1, runs=(1, 1000, 1000))
    def budget(self, runs):
        self.world.runs_a_day = runs
        self.world.reconfigure()

    @move(2, role=(*AUTHORS, "critic", "helper", "trigger"))
    def rename(self, role):
        world, name = self.world, f"{role}{next(self.world.numbers)}"
        if role == "trigger":
            world.trigger = name
        else:
            world.former[role].append(world.names[role])
            world.names[role] = name
        world.reconfigure()

    @move(1)
    def back_up(self):
        self.backup = self.world.folder / f"backup{next(self.world.numbers)}"
        assert self.world.command("backup", self.backup).code == 0

    @move(2)
    def restore(self):
        if self.backup is None:
            self.back_up()
            return
        self.world.reconfigure()
        result = self.world.command("restore", self.backup)
        assert result.code == 0, result.err
        self.ledger.note_restore()

    # The end of every walk.

    def drain(self):
        """Everyone does their part, and nobody cancels. That must end every task."""
        self.play("budget", runs=1000)
        self.play("resume")
        self.play("mend_base")
        for _ in range(15):
            self.play("wait", seconds=7 * HOUR)
            self.play("poll")
            live = [each.id for each in self.ledger.tasks.values() if each.state not in ENDED]
            if not live:
                return
            for task in live:
                for _ in range(3):
                    self._move_on(self.ledger.tasks[task])
        left = {each.id: each.state for each in self.ledger.tasks.values() if not each.ended_at}
        assert not left, f"stuck: {left}"

    def _move_on(self, task):
        if task.review_of and task.state != "blocked":
            return  # It ends with the verdict on its subject.
        if task.state == "pull_request":
            self.play("on_the_forge", task.id)
        elif task.state in HELD and self.role(task) in OUTSIDERS:
            if not self.play("done", task.id):
                self.play("hand_in_notes", task.id)
        else:
            for name in ("run", "claim", "promote", "look", "accept", "unblock", "decide", "land"):
                if task.id in self.tasks_for(name):
                    self.play(name, task.id)

    def hand_in_notes(self, task):
        notes = self.world.root.parent / "notes.md"
        notes.write_text("Notes\n")
        self.done(task, artifact=[str(notes)])
