"""A swarm that a release left in the middle of everything is migrated whole, and carries on."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import get_args

import pytest
import time_machine
import yaml

from swarm.base.durations import DAY, HOUR
from swarm.base.errors import Refused
from swarm.store.tables.handoffs import Handoff, State
from swarm.upkeep.outbox import KINDS, drain
from tests.support.forges import Hosted
from tests.support.git import files_of, git
from tests.support.release import RELEASES, source_of
from tests.support.waiting import wait_for

EVERY_STATE = Path(__file__).with_name("formats") / "every_state.py"
# No task is stored as new, and no release could ask a stranger.
STATES = {2: {*get_args(State)} - {"new", "asked", "base"}}
STATES[1] = STATES[2] - {"time", "pull_request", "relayed", "relayed-capacity"}


class Upgraded:
    """The swarm under today's code, with all that the release last showed of it."""

    def __init__(self, request, version, make_swarm, tmp_path):
        self.version, self.signs = version, tmp_path
        top, remote = {"store": None}, []
        if request.getfixturevalue("database") == "postgres":
            top["store"] = request.getfixturevalue("postgres").unused_url()
        if version > 1:
            self.forge = Hosted(request.getfixturevalue("github"), tmp_path)
            top |= self.forge.config()
            login = f"://owner:{self.forge.server.tokens['owner']}@"
            remote = [self.forge.url.replace("://", login) + ".git"]
        self.swarm = swarm = make_swarm({"a": {}}, **top)
        source = source_of(RELEASES[version], request.getfixturevalue("tmp_path_factory"))
        command = [sys.executable, "-P", EVERY_STATE, swarm.root, json.dumps(top), *remote]
        env = os.environ | {"PYTHONPATH": str(source)}
        self.before = json.loads(subprocess.check_output(command, env=env, cwd=source))
        self.tasks, self.asked = self.before["tasks"], self.before["asked"]
        swarm.settings = yaml.safe_load(swarm.path.read_text())
        (tmp_path / "upgraded").touch()

    def state(self, name):
        return state_of(self.swarm.handoff(self.tasks[name]))

    def do(self, verb, name, by="operator", **more):
        return self.swarm.call(f"handoff {verb}", by, id=self.tasks[name], **more)

    def finish(self, name, by="maker"):
        self.do("claim", name, by)
        self.do("done", name, by, text="Finished")
        assert self.state(name) == "done", name

    def drain(self):
        return drain(self.swarm.opened, set(KINDS) - {"wake"})

    def landed(self, name):
        wait_for(lambda: self.drain() is not None and self.state(name) != "merge", name)
        task = self.swarm.handoff(self.tasks[name])
        assert task["status"] == "done", task
        return files_of(self.swarm.root, *task["commits"])


def state_of(task):
    return task["waiting_on"] or task["status"]


def differences(before, after, path=""):
    """Where something that was shown is gone or has changed. Additions pass."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in before.items():
            yield from differences(value, after.get(key), f"{path}.{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) <= len(after):
        for number, pair in enumerate(zip(before, after, strict=False)):
            yield from differences(*pair, f"{path}[{number}]")
    elif before != after:
        yield f"{path}: {before!r} became {after!r}"


@pytest.mark.parametrize("version", RELEASES)
def test_all_is_kept_and_comes_to_its_end(request, version, make_swarm, tmp_path):
    old = Upgraded(request, version, make_swarm, tmp_path)
    wait_for(lambda: old.swarm.cli("whoami").code == 0, "the killed run's processes to end")
    with old.swarm.store.read() as tx:
        tasks = tx.all(Handoff.select().where(Handoff.kind == "task"))
    assert {each.state for each in tasks} == STATES[version]
    all_is_kept(old)
    questions_are_answered(old)
    the_board_is_cleared(old)
    changes_land(old)
    unfinished = [
        (each["text"], state_of(each))
        for each in old.swarm.call("handoff list", kind="task", limit=1000)
        if each["status"] not in ("done", "cancelled", "shelved")
    ]
    assert unfinished == []
    assert old.swarm.call("approval list", status="pending") == []
    problems_have_ended(old)
    inbox = (each for each in old.swarm.call("inbox") if each["kind"] != "report")
    left = [each for each in inbox if "so it is kept" not in each["text"]]
    assert [each["text"].partition("\n")[0] for each in left] == [
        "Deploy 3 (post slug=failed) failed: it exited with 3"
    ]
    for backup in (tmp_path / "kept.backup", *old.swarm.root.glob(".swarm/before-migration-*")):
        it_restores(old, backup, make_swarm({"a": {}}))


def problems_have_ended(old):
    """The release's alerts are not raised again, and each gets its all-clear."""
    events = old.swarm.call("events", limit=1000)
    upgrade = next(at for at, each in enumerate(events) if each["kind"] == "store.migrated")

    def alerts(kind, events):
        return {(each["data"]["problem"], each["node"]) for each in events if each["kind"] == kind}

    raised = alerts("alert.started", events[:upgrade])
    assert raised
    assert raised & alerts("alert.started", events[upgrade:]) == set()
    assert raised - alerts("alert.ended", events) == set()


def it_restores(old, backup, elsewhere):
    """The release's own backup, and the one that the migration took."""
    assert elsewhere.cli("restore", backup).code == 0
    for task in old.before["shown"]:
        kept = {name: task[name] for name in ("from", "to", "text")}
        assert kept.items() <= elsewhere.handoff(task["id"]).items()
    assert elsewhere.call("runs", status="ok") == old.runs


def all_is_kept(old):
    swarm, before = old.swarm, old.before
    after = {
        "shown": [swarm.handoff(each["id"]) for each in before["shown"]],
        "approval list": [swarm.call("approval show", id=a["id"]) for a in before["approval list"]],
        **{name: swarm.call(name) for name in ("runs", "usage")},
    }
    inbox = {(each["kind"], each["id"]): each for each in swarm.call("inbox")}
    after["inbox"] = [inbox.get((each["kind"], each["id"])) for each in before["inbox"]]
    assert not (lost := [*differences({name: before[name] for name in after}, after)]), str(lost)
    old.runs, status = swarm.call("runs", status="ok"), swarm.call("status")
    assert [*differences(before["status"]["holds"], status["holds"])] == []
    told = {(each["kind"], each["node"]) for each in before["status"]["problems"]}
    assert told
    assert told <= {(each["kind"], each["node"]) for each in status["problems"]}


def questions_are_answered(old):
    swarm, call, asked = old.swarm, old.swarm.call, old.asked
    call("approval approve", id=asked["pending"])
    old.drain()
    wait_for(lambda: call("deploy show", id=asked["pending"])["status"] == "succeeded")
    assert (swarm.root / "shipped").read_text().endswith("pending The pending post\n")
    old.finish("deploy", "web")
    with pytest.raises(Refused, match="Not this one"):
        call("deploy request", "web", target="post", param=["slug=rejected"], summary="Again")

    (proposal,) = (each for each in call("approval list") if each["kind"] == "proposal")
    call("approval approve", id=proposal["id"])
    old.tasks["approved"] = call("handoff list", node="lead", kind="task", status="open")[0]["id"]
    old.finish("approved", "lead")
    old.do("done", "in-progress", "maker", text="Finished")
    old.do("unblock", "blocked", text="Blue")
    old.finish("blocked")
    old.do("accept", "review")
    old.do("accept", "judged", "critic")
    assert old.state("review") == old.state("judged") == "done"
    if old.version > 1:
        call("approval approve", id=asked["host"])
        (order,) = call("approval list", status="pending")
        call("approval approve", id=order["id"])
        opened = call("handoff list", node="maker", status="open")
        (old.tasks["order"],) = (each["id"] for each in opened if "Fix the roof" in each["text"])
        old.finish("order")
        assert all(f"{h}.example.com" in str(call("network list")) for h in ("asked", "allowed"))


def the_board_is_cleared(old):
    swarm = old.swarm
    old.do("unblock", "stranded", text="Go on without it")
    old.do("promote", "backlog")
    for name, by in [
        *(("part", "maker"), ("parts", "lead"), ("backlog", "maker"), ("stranded", "maker")),
        *(("open", "busy"), ("capacity", "busy"), ("prerequisites", "maker")),
    ]:
        old.finish(name, by)
    old.do("retry", "failed")
    assert swarm.run("broken")["status"] == "ok"
    # What it had spent counts: a second run uses up its budget.
    for expected in ("ok", "skipped"):
        task = swarm.send("thinker", f"Think, and be {expected}")
        assert swarm.run("thinker")["status"] == expected
    swarm.call("handoff cancel", id=task)
    swarm.send("spender", "Think, on the budget that was resumed")
    assert swarm.run("spender")["status"] == "ok"
    if old.version > 1:
        assert swarm.run("reader")["task"]
        for name in ("relayed", "relayed-capacity"):
            # The resume wakes the node, so that run or one of ours may take the task.
            swarm.call("resume", node=name)
            wait_for(lambda name=name: swarm.run(name) and old.state(name) == "done", name)
        assert swarm.handoff(old.tasks["relayed-capacity"])["result"] == "Helped"


def changes_land(old):
    swarm = old.swarm
    git(swarm.root, "checkout", "waits/f")
    old.do("accept", "reviewed")
    stacked = ["stacked"] if old.version > 1 else []
    for name in (*stacked, "goes-on", "killed", "commits"):
        assert swarm.run(name)["status"] == "ok", name
    assert "conflicts with newer commits in: clashes/f" in swarm.run("clashes")["reason"]
    (old.signs / "resolve").touch()
    assert swarm.run("clashes")["status"] == "ok"
    with time_machine.travel(time.time() + DAY + HOUR):
        assert old.landed("goes-on") == ["goes-on/f", "goes-on/more"]
        assert "Co-authored-by: " in git(swarm.root, "log", "-1", "--", "goes-on")
        for name in (*stacked, "waits", "reviewed", "killed", "clashes", "commits"):
            assert old.landed(name) == [f"{name}/f"]
            assert (swarm.root / name / "f").read_text() in ("node\n", "both\n")
        if old.version > 1:
            old.finish("time")
            old.forge.merge(1)
    with time_machine.travel(time.time() + 2 * DAY):
        swarm.cli("daemon", "--once")
    if old.version > 1:
        assert old.state("pull_request") == "done"
        assert len(swarm.call("handoff list", node="reader", kind="task")) == 1
    has_a_persons_commit = f"swarm/test/task-{old.tasks['goes-on']}"
    assert git(swarm.root, "branch").split() == ["*", "main", has_a_persons_commit]
    assert len(git(swarm.root, "worktree", "list").splitlines()) == 1
