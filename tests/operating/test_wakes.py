import time

import pytest

from swarm.base.durations import DAY, HOUR, MINUTE, from_iso
from swarm.upkeep.outbox import drain
from tests.operating.steps import daemon_round
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.swarms import script
from tests.support.waiting import processes_naming, wait_for


@pytest.fixture
def serve(started_wakes, monkeypatch):
    """Carries out every wake that is due, and says how many runs there have been."""
    monkeypatch.setattr("swarm.upkeep.wakes.wait_for_delayed_wake", lambda *_: None)

    def wakes(swarm):
        daemon_round(swarm)
        for _ in range(20):
            if not started_wakes:
                return len(swarm.call("runs"))
            swarm.cli("wake", started_wakes.pop())
        raise AssertionError("the wakes spin")

    return wakes


def test_a_wake_within_the_gap_comes_by_itself_with_no_tick_or_daemon(make_swarm):
    swarm = make_swarm({"worker": {"command": "true", "wake": True, "wake_gap": "3s"}})
    swarm.send("worker", "one")
    last = swarm.send("worker", "two")
    drain(swarm.opened)
    wait_for(lambda: swarm.handoff(last)["status"] == "done")
    first, second = (from_iso(run["started_at"]) for run in swarm.call("runs"))
    assert second - first >= 2.99


def test_a_wake_over_the_daily_cap_comes_the_next_day(make_swarm, clock, serve):
    swarm = make_swarm({"worker": {"command": "true", "wake": True, "wake_cap": 2}})
    counts = []
    for number in range(3):
        swarm.send("worker", f"job {number}")
        counts.append(serve(swarm))
        clock.shift(HOUR)
    clock.shift(DAY - 3 * HOUR)
    assert [*counts, serve(swarm)] == [1, 2, 2, 3]


def test_a_small_step_back_of_the_clock_does_not_lift_the_cap(make_swarm, clock, serve):
    swarm = make_swarm({"worker": {"command": "true", "wake": True, "wake_cap": 1}})
    swarm.send("worker", "first")
    assert serve(swarm) == 1
    clock.shift(-30)
    swarm.send("worker", "second")
    assert serve(swarm) == 1


@pytest.mark.parametrize("timed", [False, True])
def test_a_held_wake_comes_when_the_hold_ends(make_swarm, clock, serve, timed):
    swarm = make_swarm({"lead": {"children": {"worker": {"command": "true", "wake": True}}}})
    swarm.call("pause", node="lead", for_="1h" if timed else None)
    swarm.send("worker")
    clock.shift(30 * MINUTE)
    assert serve(swarm) == 0
    clock.shift(30 * MINUTE) if timed else swarm.call("resume", node="lead")
    assert serve(swarm) == 1


@pytest.mark.parametrize("address", [{"to": "worker"}, {"needs": ["python"]}])
def test_a_lost_wake_is_asked_for_again(make_swarm, clock, serve, started_wakes, address):
    swarm = make_swarm({"worker": {"command": "true", "wake": True, "offers": ["python"]}})
    swarm.call("handoff send", text="work", **address)
    assert swarm.call("status")["healthy"]
    daemon_round(swarm)
    started_wakes.clear()
    assert serve(swarm) == 0
    clock.shift(5 * MINUTE)
    assert serve(swarm) == 1


@pytest.mark.parametrize(
    ("command", "most_runs"),
    [(backend(report(error="auth")), 2), ({"command": "no-such-cli"}, 6)],
)
def test_failures_that_spend_no_attempt_do_not_spin(make_swarm, clock, serve, command, most_runs):
    swarm = make_swarm({"worker": model("it", wake=True)}, ROLE, backends={"it": command})
    task, end = swarm.send("worker"), time.time() + 2 * HOUR
    while time.time() < end:
        count = serve(swarm)
        clock.shift(2 * MINUTE)
    assert count == most_runs
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("open", 0)


@pytest.fixture
def no_company(monkeypatch):
    """Follow-on runs stay in this process, which follows the clock."""
    monkeypatch.setattr("swarm.runner.run.start_detached", lambda *_: None)


@pytest.mark.usefixtures("no_company")
def test_one_wake_drains_the_backlog_that_it_found_and_no_more(make_swarm, clock, serve):
    settings = {"wake": True, "concurrency": 2, "wake_cap": 2, "wake_gap": "1m"}
    swarm = make_swarm({"worker": {"command": "true", "handoff_limit": 9, **settings}})
    for number in range(3):
        swarm.send("worker", f"job {number}")
    assert serve(swarm) == 3
    swarm.send("worker", "later", priority="urgent")
    swarm.cli("wake", "worker", "--parallel")
    assert serve(swarm) == 3
    clock.shift(MINUTE)
    assert serve(swarm) == 4


@pytest.mark.usefixtures("no_company")
@pytest.mark.databases("sqlite", "postgres")
def test_a_task_that_keeps_coming_back_needs_a_wake_each_time(make_swarm, clock, serve):
    settings = {"wake": True, "concurrency": 2, "wake_cap": 2, "wake_gap": "1m"}
    swarm = make_swarm({"worker": {"command": "cron-swarm handoff release", **settings}})
    swarm.send("worker")
    counts = []
    for _ in range(3):
        counts.append(serve(swarm))
        clock.shift(MINUTE)
    assert counts == [1, 2, 2]


def test_two_nodes_that_feed_each_other_stop_at_their_wake_caps(make_swarm):
    def feeding(other):
        source = (
            f'cron-swarm handoff done; cron-swarm handoff send --to {other} --text "$SWARM_RUN"'
        )
        return {"command": script(source), "wake": True, "concurrency": 4, "wake_cap": 2}

    swarm = make_swarm({"ping": feeding("pong"), "pong": feeding("ping")}, team="open")
    swarm.send("ping")
    drain(swarm.opened)
    wait_for(lambda: len(swarm.call("runs", status="ok")) >= 4)
    wait_for(lambda: not processes_naming(f"--config\0{swarm.path}\0"))
    assert len(swarm.call("runs", status="ok")) == 4
    assert [
        task["to"] for task in swarm.call("handoff list", status="open") if task["kind"] == "task"
    ] == ["ping"]
