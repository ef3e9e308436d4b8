import os
import time

import pytest

from swarm.base.durations import DAY, HOUR
from swarm.base.errors import SwarmError
from swarm.system.logs import run_log_path
from tests.operating.steps import HOURLY, daemon_round, tick
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.swarms import script
from tests.support.waiting import wait_for


def kept_logs(swarm):
    return sorted(int(path.stem) for path in (swarm.config.state_dir / "logs").glob("[0-9]*.log"))


def test_follow_prints_as_it_comes_and_ends_with_the_run(make_swarm):
    source = "cd work; echo one; touch started; until test -e go; do sleep 0.05; done; printf two"
    swarm = make_swarm({"worker": {"command": script(source), "domain": ["work"]}})
    swarm.start("run", "worker")
    wait_for((swarm.root / "work/started").exists)
    follower = swarm.start("logs", "worker", "--follow")
    assert follower.stdout.readline() == "one\n"
    (swarm.root / "work/go").touch()
    assert follower.communicate(timeout=60) == ("two", "run 1 of worker: ok\n")


def test_follow_ends_when_the_runner_is_killed(make_swarm):
    swarm = make_swarm({"worker": {"command": script("echo one; touch started; exec sleep 600")}})
    runner = swarm.start("run", "worker")
    wait_for((swarm.root / "started").exists)
    follower = swarm.start("logs", "worker", "--follow")
    assert follower.stdout.readline() == "one\n"
    runner.kill()
    assert "lost: its runner died" in follower.communicate(timeout=60)[1]


def test_a_long_log_comes_whole_and_cannot_drive_the_terminal(make_swarm):
    swarm = make_swarm({"worker": {"command": script(r"seq 400000; printf '\033[2J\n'")}})
    swarm.run("worker")
    numbers = "".join(f"{number}\n" for number in range(1, 400_001))
    assert swarm.cli("logs", "worker").out == numbers + "\n"
    assert swarm.cli("logs", "--run", 1, "--json").json["text"] == numbers + "\x1b[2J\n"


def test_a_private_nodes_log_and_its_parents_are_closed_to_others(make_swarm):
    node = {"command": "cat"}
    lead = node | {"children": {"vault": node | {"private": True}, "other": node}}
    swarm = make_swarm({"lead": lead})
    ids = {name: swarm.run(name)["id"] for name in ("vault", "lead", "other")}
    for arguments in ({"node": "vault"}, {"run": ids["vault"]}, {"node": "lead"}):
        with pytest.raises(SwarmError):
            swarm.call("logs", "other", **arguments)
        assert swarm.call("logs", "lead", **arguments)["text"]
    assert [n["node"] for n in swarm.call("usage", "other")["by_node"]] == ["lead", "other"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("logs", 2),
        ("logs worker", 4),
        ("logs wroker", 4),
        ("logs --run 9", 4),
        ("usage --days 0", 2),
    ],
)
def test_a_slip_is_explained(make_swarm, line, code):
    result = make_swarm({"worker": {}}).cli(*line.split())
    assert (result.code, result.err.startswith("error: ")) == (code, True)


@pytest.mark.databases("sqlite", "postgres")
def test_usage_by_node_backend_and_day_in_the_swarms_zone(make_swarm, clock):
    backends = {
        "paid": backend(f"{report(input_tokens=100, cost_usd=0.25)}; echo done"),
        "plan": backend(f"{report(output_tokens=50)}; echo done"),
    }
    nodes = {"lead": model("paid", children={"ann": model("plan")})}
    swarm = make_swarm(nodes, ROLE, backends=backends, timezone="America/New_York")
    swarm.run("lead")
    clock.shift(6 * HOUR)
    swarm.run("lead"), swarm.run("ann")
    used = swarm.call("usage", days=2)

    def rows(by):
        return [(row["runs"], row["tokens"], row["cost_usd"]) for row in used[f"by_{by}"]]

    assert rows("node") == rows("backend") == [(2, 200, 0.5), (1, 50, None)]
    assert rows("day") == [(1, 100, 0.25), (2, 150, 0.25)]
    assert swarm.call("usage", node="ann")["total"]["tokens"] == 50
    shown = swarm.cli("usage").out
    assert "3 runs, 250 tokens, cost $0.50 + unknown" in shown
    assert f" {'█' * 16}\n" in shown


def test_old_logs_go_except_those_of_unfinished_tasks(make_swarm, time_machine):
    nodes = {"fine": {"command": "echo ok"}, "failing": {"command": "false"}}
    swarm = make_swarm(nodes, retention={"logs": "2d"})
    swarm.send("failing")
    for age, name in ((3, "fine"), (3, "failing"), (1, "fine")):
        written = time.time() - age * DAY
        os.utime(run_log_path(swarm.config.state_dir, swarm.run(name)["id"]), (written, written))
    time_machine.move_to(time.time() + HOUR)
    daemon_round(swarm)
    assert kept_logs(swarm) == [2, 3]
    assert "it was pruned" in swarm.cli("logs", "--run", 1).err


def test_past_the_size_cap_the_oldest_logs_go(make_swarm, time_machine):
    swarm = make_swarm({"loud": {"command": "seq 70000"}}, retention={"log_size": "1MiB"})
    for _ in range(4):
        swarm.run("loud")
    time_machine.move_to(time.time() + HOUR)
    daemon_round(swarm)
    assert kept_logs(swarm) == [3, 4]


@pytest.mark.databases("sqlite", "postgres")
@pytest.mark.parametrize("retention", [{"logs": "150m"}, {"log_size": "1MiB"}])
def test_skips_go_with_their_events_but_each_latest_tick_stays(
    make_swarm, clock, monkeypatch, retention
):
    monkeypatch.setattr("swarm.upkeep.retention.BYTES_PER_SKIP", (1 << 20) // 3)
    node = {"command": "true", "schedule": HOURLY}
    swarm = make_swarm({"rare": node, "often": node}, retention=retention)
    swarm.call("pause", all=True)
    rare = tick(swarm, "rare")["id"]
    often = []
    for _ in range(6):
        clock.shift(HOUR)
        often.append(tick(swarm, "often")["id"])
    events = [e["run"] for e in swarm.call("events") if e["kind"] == "run.skipped"]
    assert [run["id"] for run in swarm.call("runs")] == events == [rare, *often[-3:]]
    assert swarm.call("usage")["total"]["skipped"] == 7


def test_old_handoffs_go_where_retention_says_so_but_no_unfinished_one(make_swarm, clock):
    swarm = make_swarm({"worker": {}}, retention="2d")
    old, unfinished = swarm.send("worker", "old"), swarm.send("worker", "unfinished")
    swarm.call("handoff cancel", id=old)
    clock.shift(3 * DAY)
    daemon_round(swarm)
    assert [each["id"] for each in swarm.call("handoff list")] == [unfinished]
