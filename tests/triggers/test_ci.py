"""The `ci` trigger, on a real Gitea and on the stand-in for GitHub."""

import time

import pytest

from swarm.base.durations import HOUR, MINUTE
from swarm.store.tables.outbox import Outbox
from tests.support.git import commit_all
from tests.support.model_nodes import ROLE, model
from tests.support.model_server import ModelServer, Shell, path_with
from tests.support.programs import require_sandbox
from tests.support.talkers import Talker
from tests.support.triggers import Desk


@pytest.fixture
def desk(make_swarm, forge):
    node = model("claude", domain=["src"], land="pull_request", budget={"usd": 5}, **forge.config())
    forge.status(forge.commit("main", {"src/a": "good\n"}), "success")
    return Desk(make_swarm, {"ci": "main"}, node, ROLE)


def statuses(desk):
    return [each["status"] for each in sorted(desk.poll(), key=lambda task: task["id"])]


def mender(request):
    """It mends only what it was told of, and only in a checkout that has the breakage."""
    is_told = "test_a failed" in request.prompt
    return [Shell("sed -i s/broken/mended/ src/a"), "Mend it"] if is_told else ["All is well."]


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_a_red_main_gets_its_fix_from_the_real_claude(desk, forge, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("PATH", path_with("claude"))
    green = forge.tip("main")
    assert desk.poll() == []
    untested = forge.commit("main", {"src/a": "broken\n"})
    assert desk.poll() == []
    red = forge.commit("main", {"README": "Hello\n"})
    forge.status(red, "failure", "test_a failed", context="unit")
    [task] = desk.poll()
    text = desk.swarm.handoff(task["id"])["text"]
    assert text.startswith("CI fails on main: unit")
    assert "test_a failed" in text
    listed = text.partition(f"green at {green[:12]}, newest first:\n")[2].partition("\n\n")[0]
    assert [line[:12] for line in listed.splitlines()] == [red[:12], untested[:12]]

    with ModelServer(mender) as server:
        backends = {"claude": server.backend("claude")}
        desk.swarm.configure(backends=backends, defaults={"sandbox": True})
        assert desk.swarm.run("desk")["status"] == "ok"
    forge.merge(1)
    forge.status(forge.tip("main"), "success")
    desk.poll()  # which may see the green branch before it sees the merge
    with desk.swarm.store.write() as tx:
        for row in tx.all(Outbox.select()):
            tx.update(row, due_at=tx.now, taken_until=None)
    assert (statuses(desk), forge.file("main", "src/a")) == (["done"], "mended")

    desk.swarm.configure({"desk": desk.node | {"triggers": {"in": {"ci": "no/such"}}}})
    assert desk.swarm.cli("daemon", "--once").code == 1
    assert desk.said("trigger.failed") == [f"{forge.url} has no branch no/such"]


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_one_task_for_each_turn_to_red_and_one_request_while_nothing_is_new(
    desk, forge, monkeypatch
):
    def job(conclusion):
        fields = {"name": "unit", "head_sha": forge.tip("main"), "log": "assert 1 == 2"}
        forge.api("POST", "/check-runs", status="completed", conclusion=conclusion, **fields)

    def later(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    forge.commit("main", {"src/a": "broken\n"})
    job("failure")
    [task] = desk.poll()
    assert "assert 1 == 2" in desk.swarm.handoff(task["id"])["text"]
    job("success")  # it was run again
    assert statuses(desk) == ["cancelled"]

    later(11 * MINUTE)
    forge.server.requests.clear()
    job("failure")  # as a nightly job does, with no push
    assert (statuses(desk), len(forge.server.requests)) == (["cancelled"], 1)
    later(HOUR)
    assert statuses(desk) == ["cancelled", "open"]

    desk.swarm.call("handoff cancel", id=max(each["id"] for each in desk.tasks()))
    forge.commit("main", {"src/a": "still broken\n"})
    job("failure")
    assert statuses(desk) == ["cancelled", "cancelled"]


@pytest.mark.parametrize("forge", ["github"], indirect=True)
@pytest.mark.parametrize("knows_of_the_merge", [False, True])
def test_a_task_whose_part_has_mended_the_branch_is_not_cancelled(
    make_swarm, forge, tmp_path, knows_of_the_merge
):
    desk = Talker(make_swarm, {"ci": "main"}, tmp_path, **forge.config())
    desk.configure(children={"fixer": desk.agent | {"domain": ["src"], "land": "pull_request"}})
    commit_all(desk.root, {".gitignore": ".swarm\nswarm.yaml\n", "src/a": "broken\n"})
    forge.push(desk.root)
    forge.status(forge.tip("main"), "failure", "test_a failed")
    desk.poll()
    desk.run("cron-swarm handoff send --to fixer --text Mend")
    desk.run("echo mended > src/a", "fixer")
    forge.merge(1)
    if knows_of_the_merge:
        desk.poll()
    forge.status(forge.tip("main"), "success")
    desk.poll()
    desk.run("")
    assert [desk.state(1), desk.state(2)] == ["done", "done"]
