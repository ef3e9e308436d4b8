"""A node's page, a trigger's, and steering a run or a timed task, by keyboard."""

from playwright.sync_api import expect

from tests.support.swarms import script
from tests.support.triggers import PRINTS_EVENTS, Desk
from tests.support.waiting import wait_for
from tests.web.browsing import do, press, submit, tab_to, visit

JOB = {"command": "true", "sandbox": True, "network": ["listed.example.org"]}


def test_a_nodes_page_has_its_runs_keys_lessons_hosts_and_budget(page, board, make_swarm):
    plain = {"command": script("echo Swept")}
    swarm = make_swarm({"lead": {"budget": {"runs": 7}, "children": {"job": JOB, "plain": plain}}})
    swarm.call("ctx set", node="job", key="theme", value="dark")
    swarm.call("lesson add", node="lead", text="Write short commits")
    for text in ("Pin each version", "Skip the tests"):
        swarm.call("lesson add", "job", text=text)
    swarm.call("network request", "job", host="asked.example.org", summary="To install pytest")
    swarm.send("plain"), swarm.run("plain")
    swarm.call("throttle", node="job", every="1h"), swarm.call("pause", node="lead", reason="Off")
    board(swarm)
    main = page.locator("#main")
    press(main.locator("#tree"), "job", "link")
    expect(main.locator(".notice")).to_contain_text(["job is throttled", "lead is paused"])
    expect(main.locator("#keys")).to_contain_text("themedark")
    expect(main.locator("#budget")).to_contain_text("set on lead")

    hosts = main.locator("#hosts")
    expect(hosts).to_contain_text("listed.example.org in swarm.yaml")
    do(hosts.locator("#asked-3"), "Allow")
    press(hosts, "Allow a host")
    tab_to(page.locator("#dialog [name=host]"))
    page.keyboard.type("*.example.org\n")
    expect(page.locator("#dialog .problem")).to_contain_text("not one exact name")
    page.locator("#dialog [name=host]").fill("typed.example.org")
    submit(page)
    expect(hosts.get_by_role("button", name="Revoke")).to_have_count(2)
    expect(do(hosts, "Revoke")).to_contain_text("Revoked, from the next run of job")
    assert swarm.call("network list", node="job")[0]["allowed"] == ["typed.example.org"]

    lessons = main.locator("#lessons")
    do(lessons.locator("#lesson-proposed-1"), "Approve")
    do(lessons.locator("#lesson-proposed-2"), "Tweak", "Only the slow ones")
    do(lessons.locator("#lesson-1"), "Remove")
    do(lessons, "Add a lesson", "Name each host")
    expect(lessons.locator(".text")).to_have_text(["Pin each version", "Name each host"])

    # The request of the revoked host says so, and can allow it again.
    expect(visit(page, "deploys").locator("#approval-3 .pill")).to_have_text("revoked")
    expect(visit(page, "approvals/3").locator("h1 .pill")).to_have_text("revoked")
    do(main, "Allow")
    expect(main.locator("h1 .pill")).to_have_text("allowed")

    press(visit(page, "runs").locator("#runs"), "plain", "link")
    expect(main.locator("h1")).to_contain_text("plain")
    expect(main.locator("#runs")).to_contain_text("Swept")
    swarm.configure({"lead": {"children": {"job": JOB}}})
    expect(visit(page, "nodes/plain").locator("h1")).to_contain_text("not in the tree")
    expect(visit(page, "nodes/nobody").locator("h1")).to_have_text("Not found")


def test_a_timed_task_is_promoted_and_its_run_gets_a_note_and_is_stopped(page, board, make_swarm):
    swarm = make_swarm({"job": {"command": script("touch began; sleep 600"), "wake": False}})
    task = swarm.send("job", "Sweep", at="2d")
    board(swarm)
    main = visit(page, f"handoffs/{task}")
    expect(do(main, "Promote")).to_contain_text("is queued")
    runner = swarm.start("run", "job")
    wait_for(lambda: list(swarm.root.rglob("began")))
    press(main.locator(".facts"), "job", "link")
    press(main.locator("#runs"), "Run #1", "link")
    expect(do(main, "Send a note", "Use the broom")).to_contain_text("only in the task's history")
    assert swarm.handoff(task)["history"][-1]["data"]["note"] == "operator"
    expect(do(main, "Stop")).to_contain_text(f"task #{task} will wait for you")
    expect(main.locator("h1 .pill")).to_have_text("stopped")
    runner.communicate()
    expect(main.get_by_role("button", name="Stop")).to_have_count(0)
    assert swarm.handoff(task)["status"] == "blocked"


def test_a_triggers_page_has_its_tasks_and_why_it_refused_the_rest(page, board, make_swarm):
    desk = Desk(make_swarm, PRINTS_EVENTS, {"wake": False})
    desk.poll()
    desk.print_events("outage")
    with (desk.root / "events").open("a") as events:
        events.write("<b>not JSON\n")
    desk.poll()
    board(desk.swarm)
    main = page.locator("#main")
    press(main.locator("#triggers"), "in", "link")
    expect(main.locator("#refused")).to_contain_text(desk.said()[0])
    press(main.locator("#tasks"), "Look at outage", "link")
    press(main.locator(".facts"), "in", "link")
    expect(main.locator("h1")).to_have_text("in ok")
