import json

import pytest

from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.core import runs
from swarm.runner.admission import admit_run
from swarm.upkeep.housekeeping import upkeep
from swarm.upkeep.outbox import drain
from tests.operating.steps import HOURLY, daemon_round, notes, problems, tick
from tests.support.marks import set_mark
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.swarms import script

NODE = {"command": "true", "schedule": HOURLY}


def install(swarm):
    assert swarm.cli("install", "--crontab", swarm.root / "crontab").code == 0


def test_a_swarm_that_was_never_started_is_healthy_and_says_so(make_swarm, clock):
    swarm = make_swarm({"lead": NODE | {"children": {"ann": NODE, "bob": {}}}})
    swarm.send("ann")
    shown = swarm.cli("status", "--check")
    assert shown.code == 0
    assert "├─ ann" in shown.out
    assert "1/5 tasks" in shown.out
    assert notes(swarm) == [("not-installed", None), ("unenforced", None)]


def test_a_tick_is_overdue_after_its_grace_and_a_run_by_hand_makes_up_for_it(make_swarm, clock):
    swarm = make_swarm({"worker": NODE})
    tick(swarm, "worker")
    clock.shift(39 * MINUTE)
    assert problems(swarm) == []
    clock.shift(2 * MINUTE)
    assert problems(swarm) == [("overdue", "worker")]
    swarm.run("worker")
    assert problems(swarm) == []


def test_an_edited_schedule_needs_an_install(make_swarm, clock):
    swarm = make_swarm({"worker": NODE})
    install(swarm)
    swarm.configure({"worker": NODE | {"schedule": "daily"}})
    assert problems(swarm) == [("drift", None)]
    install(swarm)
    assert problems(swarm) == []


def test_status_works_while_the_config_is_broken(make_swarm):
    swarm = make_swarm({"worker": {}})
    swarm.call("status")
    swarm.path.write_text("nodes: [")
    result = swarm.cli("status", "--check", "--json")
    assert (result.code, result.json["problems"][0]["kind"]) == (1, "config")


def test_work_that_nobody_takes_is_stuck_unless_a_hold_explains_it(make_swarm, clock):
    swarm = make_swarm({"away": {}, "paused": {}})
    swarm.send("away"), swarm.send("paused")
    swarm.call("pause", node="paused")
    clock.shift(DAY - 1)
    assert problems(swarm) == []
    clock.shift(2)
    assert problems(swarm) == [("stuck", "away")]


def test_handoffs_of_a_node_that_left_are_a_problem(make_swarm):
    swarm = make_swarm({"old": {}})
    task = swarm.send("old")
    swarm.configure({"new": {}})
    assert problems(swarm) == [("orphaned", "old")]
    swarm.call("handoff cancel", id=task)
    assert problems(swarm) == []


def test_full_queues_and_stale_keys_are_notes(make_swarm, clock):
    swarm = make_swarm({"worker": {"handoff_limit": 1, "stale_after": "1h"}})
    swarm.send("worker")
    swarm.call("ctx set", "worker", key="plan", value="a")
    clock.shift(2 * HOUR)
    assert (notes(swarm), problems(swarm)) == ([("full", "worker"), ("stale", "worker")], [])


def test_a_silent_or_deaf_daemon_is_a_problem(make_swarm, clock):
    swarm = make_swarm({"worker": {}}, telegram={"token": {"env": "UNUSED"}, "chat_id": 1})
    for error, age, expected in ((None, 14, 0), (None, 16, 1), ("login refused", 0, 1)):
        with swarm.store.write() as tx:
            set_mark(tx, "daemon", {"at": tx.now - age * MINUTE, "error": error})
        assert problems(swarm) == [("daemon", None)] * expected


def test_low_disk_is_a_problem_before_it_stops_the_runs(make_swarm, monkeypatch):
    swarm = make_swarm({"worker": {}})
    monkeypatch.setattr("swarm.health.swarm_problems.free_bytes", lambda path: 300 << 20)
    assert problems(swarm) == [("disk", None)]


def test_only_the_top_level_is_briefed_on_health_and_not_on_what_is_private(make_swarm):
    failing = {"command": script("echo the secret plan >&2; exit 2")}
    lead = {"command": "cat", "children": {"ann": failing, "bob": failing | {"private": True}}}
    swarm = make_swarm({"boss": model("claude", children={"lead": lead})}, ROLE)
    for name in ["bob"] * 3:
        swarm.run(name)
    assert "secret plan" not in json.dumps(swarm.call("status", "boss"))
    assert problems(swarm, "lead") == [("failing", "bob")]
    for name in ["ann"] * 3:
        swarm.run(name)
    prompt = swarm.cli("run", "boss", "--dry-run").out
    assert "ann has failed 3 times in a row" in prompt
    assert "bob" not in prompt
    assert json.loads(swarm.run("lead")["answer"])["health"] is None


def test_problems_that_start_together_are_one_alert_and_one_all_clear(make_swarm, clock, monitor):
    swarm = make_swarm({"ann": NODE, "bob": NODE}, **monitor.settings)
    install(swarm)
    for _ in range(3):
        clock.shift(HOUR)
        daemon_round(swarm)
    for name in ("ann", "bob"):
        assert [title[:30] for title in monitor.titles] == ["Problem: ann missed its tick o"]
        clock.shift(10 * MINUTE)
        tick(swarm, name)
    assert len(monitor.titles) == 2
    assert monitor.titles[1].startswith("Resolved: ann missed")
    assert "bob missed" in monitor.bodies[1]


def test_a_provider_that_comes_and_goes_raises_no_storm(make_swarm, clock, monitor):
    flaky = backend(f"test -e down && {report(error='overload')}; echo Done.")
    nodes = {"lead": {"children": {"ann": model("it")}}}
    swarm = make_swarm(nodes, ROLE, backends={"it": flaky}, **monitor.settings)
    for _ in range(6):
        for change in ((swarm.root / "down").touch, (swarm.root / "down").unlink):
            change()
            swarm.run("ann")
            clock.shift(20 * MINUTE)
    assert len(swarm.call("handoff list", node="lead", kind="notice")) == 1
    assert problems(swarm) == []
    assert "keeps coming back" in monitor.bodies[-1]
    for hours, count in ((5, 5), (1, 6)):
        clock.shift(hours * HOUR)
        daemon_round(swarm)
        assert [title[0] for title in monitor.titles] == list("PRPRPR"[:count])
    assert "after 2h 20m" in monitor.bodies[-1]


@pytest.mark.parametrize(("order", "stands"), [(("it", "spare"), True), (("spare", "it"), False)])
def test_an_expired_login_is_not_called_over_between_rare_runs(make_swarm, clock, order, stands):
    backends = {"it": backend(report(error="auth")), "spare": backend("echo Done.")}
    nodes = {"rare": model(*order, schedule="weekly"), "once": model("it")}
    swarm = make_swarm(nodes, ROLE, backends=backends)
    swarm.run("once")
    clock.shift(3 * DAY)
    daemon_round(swarm)
    assert problems(swarm) == [("backend", None)] * stands


@pytest.mark.parametrize(
    ("renews", "setup", "minutes"), [(False, [], 12), (True, [], 90), (True, ["true"], 240)]
)
def test_a_run_that_never_ends_is_a_problem(make_swarm, clock, renews, setup, minutes):
    swarm = make_swarm({"worker": {"command": "true", "timeout": "30m", "setup": setup}})
    run, lock = admit_run(swarm.opened, swarm.config.node("worker"), "manual", None)
    with lock:
        with swarm.store.write() as tx:
            runs.start_run(tx, run)
        for wait, expected in ((minutes * MINUTE, []), (1, [("hung", "worker")])):
            clock.shift(wait)
            if renews:
                with swarm.store.write() as tx:
                    runs.renew_lease(tx, run)
            daemon_round(swarm)
            assert problems(swarm) == expected
    daemon_round(swarm)
    assert problems(swarm) == []


def test_an_alert_that_cannot_be_sent_is_kept_and_shown(make_swarm, clock, monitor):
    swarm = make_swarm({"worker": {"command": "no-such-program"}}, **monitor.settings)
    monitor.status = 500
    swarm.run("worker")
    for _ in range(2):
        clock.shift(MINUTE)
        assert daemon_round(swarm)
    assert ("outbox", None) in problems(swarm)
    monitor.status = 200
    clock.shift(MINUTE)
    daemon_round(swarm)
    assert monitor.titles[0].startswith("Problem: worker has failed")
    assert problems(swarm) == [("failing", "worker")]


def test_the_heartbeat_is_pinged_only_while_all_is_healthy(make_swarm, clock, monitor):
    swarm = make_swarm({"worker": NODE}, heartbeat_url=monitor.url)
    tick(swarm, "worker"), tick(swarm, "worker")
    assert monitor.pings == 1
    clock.shift(HOUR)
    daemon_round(swarm)
    assert monitor.pings == 1
    clock.shift(10 * MINUTE)
    monitor.status = 404
    assert tick(swarm, "worker")["status"] == "ok"
    assert (monitor.pings, ("heartbeat", None) in notes(swarm)) == (2, True)


@pytest.mark.parametrize("wanted", [True, False])
def test_a_summary_of_yesterday_comes_once_each_morning(make_swarm, clock, monitor, wanted):
    swarm = make_swarm({"worker": {"command": "true"}}, **monitor.settings)
    swarm.configure(daily_summary=wanted)
    swarm.run("worker")
    hours = []
    for hour in range(0, 60, 4):
        daemon_round(swarm)
        hours += [hour] * (len(monitor.titles) - len(hours))
        clock.shift(4 * HOUR)
    assert hours == [32, 56] * wanted
    assert [body[:6] for body in monitor.bodies] == ["1 run,", "0 runs"] * wanted


def test_an_alert_comes_by_mail_and_a_reply_pauses_its_node(make_swarm, post):
    swarm = make_swarm({"worker": {"command": "no-such-program"}}, **post.config())
    swarm.run("worker"), swarm.run("worker")
    (alert,) = post.received()
    assert "Problem: worker has failed" in alert["Subject"]
    post.reply(alert, "pause")
    assert swarm.cli("daemon", "--once").code == 0
    assert swarm.call("status")["nodes"][0]["state"] == "paused"


@pytest.mark.databases("postgres")
def test_a_problem_of_one_machine_is_not_ended_by_another(make_swarm, clock, monitor, monkeypatch):
    swarm = make_swarm({"worker": {}}, **monitor.settings)

    def round_on(host, free):
        monkeypatch.setenv("SWARM_HOST", host)
        monkeypatch.setattr("swarm.health.swarm_problems.free_bytes", lambda path: free)
        clock.shift(5 * MINUTE)
        assert daemon_round(swarm) == []
        return [title.partition(":")[0] for title in monitor.titles]

    for _ in range(2):
        assert round_on("full", 0) == round_on("roomy", 1 << 40) == ["Problem"]
    assert round_on("full", 1 << 40) == ["Problem", "Resolved"]


def test_a_process_with_an_older_config_raises_no_false_alarm(make_swarm, clock, monitor):
    swarm = make_swarm({"worker": NODE}, **monitor.settings)
    long_run = swarm.opened
    swarm.configure({"worker": NODE, "new": NODE})
    install(swarm)
    swarm.send("new")
    upkeep(long_run)
    assert (drain(long_run), monitor.titles) == ([], [])
    long_run.store.close()
