"""An action does what it says, and says what it did. All by keyboard, but for the taps."""

import pytest
from playwright.sync_api import expect

from swarm.base.durations import MINUTE
from swarm.core import problems, runs
from swarm.core.problems import Subject
from swarm.deploys import deploys
from swarm.tasks.run_endings import Execution, settle
from swarm.upkeep.config_faults import note_config_fault
from tests.operating.conftest import clock  # noqa: F401
from tests.operating.steps import daemon_round
from tests.repo.team import Team
from tests.support.deploys import Site
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.server import serving
from tests.support.swarms import script
from tests.support.tasks import fail_for_good
from tests.support.waiting import wait_for
from tests.web.browsing import PHONE, do, press, sign_in, submit, tab_to, visit


def test_pauses_and_what_waits_behind_them(page, board, make_swarm):
    site = Site(make_swarm, defaults={"handoff_limit": 1})
    swarm, request = site.swarm, site.request()
    swarm.call("throttle", node="other", every="6h")
    board(swarm)
    expect(page.get_by_role("button", name="Resume other")).to_be_visible()
    expect(do(page, "Pause other")).to_contain_text("Paused other")
    do(page, "Pause web")
    do(page, "Pause all")
    expect(do(page, "Resume")).to_contain_text("Lifted 1 hold; 3 still in force")
    main = visit(page, f"approvals/{request}")
    expect(do(main, "Approve")).to_contain_text(f"deploy #{request} waits, because web is paused")
    expect(main.locator(".facts")).to_contain_text("the board")
    assert (site.approval(request)["via"], site.shipped()) == ("board", [])
    expect(do(main, "Withdraw")).to_contain_text("is withdrawn")
    assert swarm.call("inbox") == []
    main = visit(page, "handoffs?node=web")
    expect(do(main, "Send task", "One")).to_contain_text("is queued, but web is paused")
    expect(do(main, "Send task", "One")).to_contain_text("Not sent again")
    expect(do(main, "Send task", "Two")).to_contain_text("the queue is full")


def test_a_comment_on_an_ended_task_goes_on_record(page, board, swarm):
    task = swarm.send("lead")
    swarm.call("handoff cancel", id=task)
    board(swarm)
    expect(do(visit(page, f"handoffs/{task}"), "Comment", "DNS")).to_contain_text("Comment added")
    assert [each["text"] for each in swarm.call("handoff list", kind="digest")] == ["DNS"]


def test_editing_a_key_keeps_the_rest_and_sees_another_write(page, board, swarm):
    key = {"node": "lead", "key": "deploy_mode"}
    expiry = swarm.call("ctx set", **key, value="AUTO", ttl="2h")["expires_at"]
    board(swarm)
    main, dialog = visit(page, "keys?node=lead&key=deploy_mode"), page.locator("#dialog")
    press(main, "Edit")
    expect(dialog.locator("textarea")).to_have_value("AUTO")
    submit(page)
    expect(dialog).to_be_visible()
    tab_to(dialog.get_by_label("deploy without asking me"))
    page.keyboard.press("Space")
    submit(page)
    expect(dialog).to_be_hidden()
    assert swarm.call("ctx get", **key)["expires_at"] == expiry
    press(main, "Edit")
    swarm.call("ctx set", **key, value="SUSPENDED")
    submit(page, "MANUAL")
    expect(dialog.get_by_role("alert")).to_contain_text("written meanwhile")
    assert swarm.call("ctx get", **key)["value"] == "SUSPENDED"


def test_marking_as_read_once_all_at_once_and_back(page, board, swarm):
    for number in range(3):
        swarm.send("operator", f"Report {number}", by="lead")
    page.set_viewport_size(PHONE)
    board(swarm)
    main = visit(page, "inbox")
    cards = main.locator("article")
    box = main.get_by_role("button", name="Mark as read").first.bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    cards.nth(2).wait_for(state="detached")
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    press(page, "Undo")
    expect(cards).to_have_count(3)
    press(main, "Mark all as read")
    swarm.send("operator", "Not seen yet", by="lead")
    submit(page)
    expect(page.locator("#toast")).to_contain_text("Marked 3 as read")
    expect(cards).to_contain_text(["Not seen yet"])
    press(page, "Undo")
    expect(cards).to_have_count(4)
    press(main, "Mark as read")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()


def test_a_proposal_is_shown_whole_and_its_fate_is_named(page, board, swarm):
    ids = [swarm.call("propose", "lead", title=t, text=f"*Why* {t}")["id"] for t in ("A", "B")]
    swarm.call("handoff claim", "lead", id=ids[0])
    swarm.send("editor", "Ask around", by="lead")
    swarm.call("handoff done", "lead")
    swarm.call("handoff claim", "editor")
    swarm.call("handoff done", "editor", text="Three teams would pay")
    for each in ids:
        swarm.call("handoff submit", "lead", id=each, text="Worth a week")
    board(swarm)
    first = visit(page, "inbox").locator("#approval-1")
    for words in ("*Why* A", "Worth a week", "Three teams would pay"):
        expect(first).to_contain_text(words)
    expect(do(first, "Shelve")).to_contain_text("Shelved")
    do(page.locator("#approval-2"), "Tweak", "Smaller")
    expect(visit(page, "deploys").locator(".pill")).to_have_text(
        ["sent back for a change", "shelved"]
    )
    expect(visit(page, "").locator(".feed")).to_contain_text("Request #1 shelved")


def test_a_cancelled_task_stops_its_run_which_is_no_failure(page, board, make_swarm):
    swarm = make_swarm({"job": {"command": script("printf working; sleep 200")}})
    task = swarm.send("job")
    running = swarm.start("run", "job")
    wait_for(lambda: swarm.handoff(task)["status"] == "in-progress")
    board(swarm)
    expect(visit(page, "runs/1").locator("#lines")).to_have_text("working")  # with no newline
    expect(do(visit(page, f"handoffs/{task}"), "Cancel task")).to_contain_text("is cancelled")
    running.wait(60)
    expect(visit(page, "runs/1").locator("h1 .pill")).to_have_text("stopped")
    expect(visit(page, "")).not_to_contain_text("failed")
    assert swarm.call("usage")["total"]["failed"] == 0


def test_errors_are_in_plain_words(page, swarm):
    alert = page.locator("#dialog").get_by_role("alert")
    with serving(swarm):
        sign_in(page, swarm)
        press(page, "Send task")
        submit(page, " ")
        expect(alert).to_have_text("There is no text. Write something first.")
        page.route("**/handoff/send", lambda route: (route.fetch(), route.abort()), times=1)
        submit(page, "First")
        expect(alert).to_contain_text("The server does not answer")
        submit(page, "Second")
        expect(alert).to_contain_text("Your first try did arrive")
        assert [each["text"] for each in swarm.call("handoff list")] == ["First"]
        page.keyboard.press("Escape")
    press(page, "Keys", "link")
    expect(page.locator("#toast")).to_contain_text("The server does not answer")


def test_a_failure_shows_on_a_phone_and_a_banner_links_to_its_page(page, board, make_swarm):
    swarm = make_swarm({"job": {"command": "false"}})

    def fail():
        with swarm.store.write() as tx:
            runs.start_run(tx, run := runs.queue_run(tx, "job", "manual", None, "here"))
            settle(tx, run, Execution("failed", "exit 1"))

    fail()
    page.set_viewport_size(PHONE)
    board(swarm)
    expect(page.locator("#main h1")).to_have_text("Overview last run failed on 1 node")
    expect(page.get_by_role("link", name="run failed")).to_be_visible()
    fail(), fail()
    banner = page.locator(".notice.bad")
    expect(banner).to_contain_text("has failed 3 times")
    expect(banner).not_to_contain_text("`")
    expect(page.get_by_role("button", name="Pause job")).to_be_visible()
    press(banner, "the runs of job", "link")
    expect(page.locator("#runs tbody tr")).to_have_count(3)


def lose(site):
    site.approve(request := site.request())
    with site.swarm.store.write() as tx:
        tx.update(deploys.find(tx, request), status="running", started_at=tx.now)
        deploys.distrust_unsettled(tx, "its machine went down")
    return lambda: site.call("deploy resolve", id=request)


def fail_a_deploy(site):
    (site.root / "break").touch()
    site.publish()
    (site.root / "break").unlink()
    return lambda: site.publish(text="v2")


def trouble(site):
    def mend():
        with site.swarm.store.write() as tx:
            problems.end(tx, "backup", Subject())

    with site.swarm.store.write() as tx:
        problems.report(tx, "backup", Subject(), "It cannot be written")
    return mend


def break_the_config(site):
    def note(fault):
        site.swarm.opened.config_fault = fault
        note_config_fault(site.swarm.opened)

    note("line 3 is wrong")
    return lambda: note(None)


def fail_a_task(site):
    task = site.swarm.send("web")
    fail_for_good(site.swarm, task)
    return lambda: site.call("handoff retry", id=task)


def ask_for_review(site):
    task = site.swarm.send("web", reviewer="operator")
    site.call("handoff claim", "web"), site.call("handoff done", "web", text="Here")
    return lambda: site.call("handoff accept", id=task)


@pytest.mark.databases("sqlite", "postgres")
@pytest.mark.parametrize(
    "cause", [lose, fail_a_deploy, trouble, break_the_config, fail_a_task, ask_for_review]
)
def test_what_has_been_dealt_with_leaves_the_inbox_and_nothing_else_does(make_swarm, cause):
    site = Site(make_swarm)
    other = site.swarm.send("operator", "All is well", by="boss")
    deal_with_it = cause(site)
    assert len(site.call("inbox")) > 1
    deal_with_it()
    assert [each["id"] for each in site.call("inbox")] == [other]


def test_a_backends_notice_closes_when_that_backend_is_back(make_swarm, clock):  # noqa: F811
    names = ("it", "it2")
    backends = dict.fromkeys(names, backend(f"test -e up || {report(error='auth')}; echo Done."))
    swarm = make_swarm({name: model(name) for name in names}, ROLE, backends=backends)

    def told_of():
        clock.shift(10 * MINUTE)
        daemon_round(swarm)
        return sorted(each["text"].split()[2] for each in swarm.call("inbox"))

    for name in names:
        swarm.run(name)
    assert told_of() == ["it", "it2"]
    (swarm.root / "up").touch()
    swarm.call("resume", backend="it")
    swarm.run("it")
    assert told_of() == ["it2"]


def test_a_later_run_does_not_close_the_notice_of_what_an_earlier_one_did(make_swarm):
    team = Team(make_swarm, workspace="shared")
    for name in ("first", "second"):
        team.run(f"echo x > {name}")
    first, second = (each["text"] for each in team.swarm.call("inbox"))
    assert ("first" in first, "second" in second) == (True, True)
