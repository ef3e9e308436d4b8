import time

import pytest

from swarm.base.durations import HOUR, MINUTE, from_iso
from swarm.base.errors import Refused
from tests.operating.steps import HOURLY, problems, tick
from tests.support.swarms import script
from tests.support.waiting import wait_for

NODE = {"command": "true", "schedule": HOURLY}


@pytest.fixture
def swarm(make_swarm, clock):
    lead = NODE | {"children": {"ann": NODE, "bob": NODE}}
    return make_swarm({"boss": NODE | {"children": {"lead": lead}}})


def ran(swarm, *names):
    return [name for name in names if tick(swarm, name)["status"] == "ok"]


@pytest.mark.databases("sqlite", "postgres")
def test_a_pause_covers_the_subtree_until_its_time_is_up(swarm, clock):
    assert swarm.cli("pause", "lead", "--for", "1h", "--reason", "audit").code == 0
    assert ran(swarm, "boss", "lead", "ann") == ["boss"]
    assert "lead is paused by operator until" in swarm.run("ann")["reason"]
    (hold,) = swarm.call("status")["holds"]
    assert (hold["scope"], from_iso(hold["until"])) == ("lead", time.time() + HOUR)
    assert hold["reason"].endswith("audit")
    assert problems(swarm) == []
    clock.shift(HOUR)
    assert ran(swarm, "lead", "ann") == ["lead", "ann"]


def test_alone_spares_the_children_and_all_spares_nobody(swarm, clock):
    swarm.call("pause", node="lead", alone=True)
    assert ran(swarm, "lead", "ann") == ["ann"]
    swarm.call("pause", all=True)
    assert ran(swarm, "boss", "bob") == []
    refusal = swarm.cli("resume", "bob")
    assert (refusal.code, "resume --swarm" in refusal.err) == (3, True)
    assert len(swarm.call("resume", all=True)["lifted"]) == 2
    clock.shift(HOUR)
    assert ran(swarm, "boss", "lead") == ["boss", "lead"]


@pytest.mark.parametrize("target", [{"node": "lead"}, {"node": "boss"}, {"all": True}])
@pytest.mark.parametrize("verb", ["pause", "resume"])
def test_a_node_steers_only_those_below_it(swarm, verb, target):
    with pytest.raises(Refused, match="only the nodes below it"):
        swarm.call(verb, "lead", **target)


@pytest.mark.parametrize("above", ["operator", "boss"])
def test_a_node_cannot_lift_or_shorten_a_hold_from_above(swarm, clock, above):
    swarm.call("pause", above, node="ann")
    swarm.call("pause", "lead", node="ann", for_="1s")
    assert len(swarm.call("resume", "lead", node="ann")["lifted"]) == 1
    with pytest.raises(Refused, match=f"paused by {above}"):
        swarm.call("resume", "lead", node="ann")
    assert ran(swarm, "ann") == []


def test_a_throttle_thins_the_ticks_but_not_a_run_by_hand(swarm, clock):
    swarm.call("throttle", "boss", node="ann", every="3h", for_="8h")
    hours = []
    for hour in range(10):
        hours += [hour] * len(ran(swarm, "ann"))
        clock.shift(HOUR - 1)  # cron's starts are never exactly an hour apart
    assert hours == [0, 3, 6, 9]
    swarm.call("throttle", node="ann", every="3h")
    assert swarm.run("ann")["status"] == "ok"


def test_failures_in_a_row_back_a_node_off_for_longer_each_time(make_swarm, clock):
    swarm = make_swarm({"flaky": {"command": "test -e mended", "schedule": "every 5m"}})
    tried = []
    for minute in range(0, 120, 5):
        tried += [minute] * (tick(swarm, "flaky")["status"] == "failed")
        clock.shift(5 * MINUTE)
    assert tried == [0, 5, 10, 25, 55, 115]
    assert problems(swarm) == [("failing", "flaky")]
    (swarm.root / "mended").touch()
    assert swarm.run("flaky")["status"] == "ok"
    assert (problems(swarm), swarm.call("status")["holds"]) == ([], [])


def test_a_clock_that_was_far_ahead_leaves_no_node_waiting_for_it(make_swarm, clock):
    swarm = make_swarm({"failing": NODE | {"command": "false"}, "idle": NODE | {"idle": "skip"}})
    swarm.call("throttle", node="idle", every="2h")
    for name in ("idle", "failing", "failing", "failing"):
        swarm.run(name)
    clock.shift(-1000 * HOUR)
    assert [tick(swarm, name)["status"] for name in ("failing", "idle")] == ["failed", "ok"]


def test_kill_ends_the_live_run_and_spends_no_attempt(make_swarm):
    swarm = make_swarm({"worker": {"command": script("touch started; exec sleep 600")}})
    task = swarm.send("worker")
    runner = swarm.start("run", "worker")
    wait_for((swarm.root / "started").exists)
    assert swarm.call("pause", all=True, kill=True)["stopped_runs"] == [1]
    assert "stopped: operator paused it" in runner.communicate(timeout=60)[0]
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("open", 0)


def test_a_pause_works_while_the_config_is_broken(swarm):
    swarm.call("status")
    swarm.path.write_text("nodes: [")
    assert swarm.cli("pause", "--all").code == 0
    assert ran(swarm, "boss") == []
    assert swarm.cli("resume", "--all").code == 0


def test_what_takes_something_back_works_while_the_config_is_broken(swarm):
    task = swarm.call("handoff send", to="boss", text="Work")["id"]
    swarm.call("token create", node="boss")
    good = swarm.path.read_text()
    swarm.path.write_text("nodes: [")
    for line in (f"handoff cancel {task}", "token revoke boss", "logout"):
        assert swarm.cli(*line.split()).code == 0, line
    for line in ("stop 99", "approval reject 99", "deploy cancel 99"):
        assert swarm.cli(*line.split()).code == 4, line  # it gets as far as looking for that
    swarm.path.write_text(good)
    assert (swarm.handoff(task)["status"], swarm.call("token list")) == ("cancelled", [])


def test_a_hold_follows_a_rename(make_swarm):
    swarm = make_swarm({"old": NODE})
    swarm.call("pause", node="old")
    swarm.configure({"new": NODE | {"renamed_from": "old"}})
    assert swarm.run("new")["status"] == "skipped"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("pause", 2),
        ("pause ann --all", 2),
        ("pause ann --for soon", 2),
        ("pause anne", 4),
        ("throttle ann --every 0s", 2),
        ("resume", 2),
        ("resume --backend nothing", 4),
    ],
)
def test_a_slip_is_explained_and_holds_nothing(swarm, line, code):
    result = swarm.cli(*line.split())
    assert (result.code, result.err.startswith("error: ")) == (code, True)
    assert swarm.call("status")["holds"] == []
