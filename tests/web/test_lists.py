"""Nothing is cut or hidden without a word, and figures are the command line's."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine
from playwright.sync_api import expect

from swarm.base.days import day_of
from swarm.base.durations import DAY
from swarm.board.columns import column
from swarm.board.inbox import inbox_size
from swarm.core import runs
from swarm.deploys import deploys
from swarm.store.tables.usage import BackendStart
from swarm.system.logs import deploy_log_path, run_log_path
from swarm.tasks.run_endings import Execution, settle
from tests.support.dates import zone_far_from_midnight
from tests.support.deploys import Site
from tests.support.tasks import fail_for_good
from tests.web.browsing import PHONE, do, press, tab_to, visit, written

AT_THE_END = "it => it.scrollTop > 0 && it.scrollHeight - it.scrollTop - it.clientHeight < 2"


def test_columns_search_and_the_way_back(page, board, make_swarm):
    swarm = make_swarm({"a": {"handoff_limit": 99}, "b": {}})
    with time_machine.travel(time.time() - 9 * DAY):
        old = swarm.send("b", "Mend the ancient login")
    slow, quick = swarm.send("b", "Slow"), [swarm.send("b", f"Quick {n}") for n in range(9)]
    for each in (*quick, slow):
        swarm.call("handoff claim", "b", id=each), swarm.call("handoff done", "b", id=each)
    swarm.send("a", "Urgent login fault", priority="urgent")
    low = [swarm.send("a", f"Low {n}", priority="low") for n in range(26)]
    page.set_viewport_size(PHONE)
    board(swarm)
    main = visit(page, "handoffs")
    expect(main.locator("#column-open .card").first).to_contain_text("Urgent login fault")
    expect(main.locator("#column-done .card").first).to_contain_text("Slow")
    card = main.locator(f"#handoff-{low[12]}")
    tab_to(card)
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(main.locator("h1")).to_contain_text("Low 12")
    page.go_back()
    expect(card).to_be_focused()
    assert page.evaluate("scrollY") == place > 500
    press(main.locator("#column-open"), "See all", "link")
    rows = main.locator("tbody tr")
    expect(rows).to_have_count(28)
    expect(rows.first).to_contain_text("Urgent login fault")

    search = visit(page, "handoffs").get_by_label("Search")
    tab_to(search)
    for words, found in ((f"#{old}", ["ancient"]), ("logins", ["Urgent", "ancient"])):
        search.fill(words)
        page.keyboard.press("Enter")
        expect(rows).to_have_count(len(found))
        expect(rows).to_contain_text(found)
        expect(search).to_be_focused()
    tab_to(since := main.get_by_label("Since"))
    since.fill(time.strftime("%Y-%m-%d", time.gmtime(time.time() - DAY)))
    expect(rows).to_have_count(1)


def test_a_search_takes_a_prefix_a_sign_or_a_number(page, board, swarm):
    task = swarm.send("lead", "The first")
    swarm.call("handoff comment", id=task, text="Zanzibar 的财务报告?")
    for number in range(60):
        swarm.send("operator", f"Report n{number} on task {task}", by="lead")
    board(swarm)
    main = visit(page, "handoffs")
    for words, count in (("Zanz", 1), (str(task), 51), ("财务", 1), ("!", 0), ("?", 1)):
        tab_to(search := main.get_by_label("Search"))
        search.fill(words)
        page.keyboard.press("Enter")
        expect(main.locator("tbody tr")).to_have_count(count)
        expect(main.locator("tbody tr, .empty").first).to_contain_text(
            "The first" if count else "Nothing matches"
        )


@pytest.mark.databases("sqlite", "postgres")
def test_a_nodes_failed_tasks_are_listed_last_first(swarm):
    tasks = [swarm.send(node, f"Work {n}") for n, node in enumerate(("lead", "lead", "editor"))]
    for each in reversed(tasks):
        fail_for_good(swarm, each)
    with swarm.store.read() as tx:
        assert [each["id"] for each in column(tx, "failed", "lead", 9, 0)] == tasks[:2]
        assert inbox_size(tx) == 3


def test_every_item_of_a_long_inbox_is_reached_and_counted(page, board, swarm):
    sent = {f"report-{swarm.send('operator', f'News {n}', by='lead')}" for n in range(216)}
    board(swarm)
    main, seen = visit(page, "inbox"), set()
    expect(main.locator("h1")).to_contain_text("216 items")
    for first in range(1, 217, 25):
        expect(main.locator("#more")).to_contain_text(f"{first}–{min(first + 24, 216)} of 216")
        seen |= set(main.locator("article").evaluate_all("all => all.map(it => it.id)"))
        if first < 200:
            main.get_by_role("link", name="Next page").press("Enter")
    assert seen == sent
    assert "There may be more" in swarm.cli("inbox").err
    swarm.call("handoff read", through=215)
    expect(visit(page, "inbox?skip=50")).to_contain_text("News 215")


def test_a_deploys_whole_log_shows_while_it_runs_and_after_it_is_lost(page, board, make_swarm):
    site = Site(make_swarm)
    site.approve(request := site.request(text="line\n" * 300))
    with site.swarm.store.write() as tx:
        deploys.start(tx, deploys.find(tx, request), "elsewhere", 600)
    log = deploy_log_path(site.swarm.config.state_dir, request)
    log.parent.mkdir(exist_ok=True)
    log.write_text("Starting")
    page.set_viewport_size(PHONE)
    board(site.swarm)
    main = visit(page, f"approvals/{request}")
    expect(main.locator("#lines")).to_have_text("Starting")
    log.write_text(text := "".join(f"step {n}\n" for n in range(82)))
    expect(main.locator("#lines")).to_have_text(text)
    with site.swarm.store.write() as tx:
        deploys.distrust_unsettled(tx, "it was killed")
    expect(main.locator("h1 .pill")).to_have_text("unknown")
    for each in ("h1 .pill", "#why", "#lines"):
        expect(main.locator(each)).to_be_in_viewport()
    assert site.swarm.cli("deploy", "log", request).out == text


def test_a_long_live_log_is_followed_at_its_end(page, board, make_swarm):
    swarm = make_swarm({"job": {"command": "true"}})
    with swarm.store.write() as tx:
        runs.start_run(tx, run := runs.queue_run(tx, "job", "manual", None, "elsewhere"))
    log = run_log_path(swarm.config.state_dir, run.id)
    log.parent.mkdir(exist_ok=True)
    log.write_text("The start\n" + f"{'word ' * 30}\n" * 8000)
    board(swarm)
    lines = visit(page, f"runs/{run.id}").locator("#lines")
    with log.open("a") as file:
        file.write("more\n" * 50 + "99%")
    page.wait_for_function("() => document.getElementById('lines').textContent.endsWith('99%')")
    assert lines.evaluate(AT_THE_END)
    press(page, "Read from the start", "link")
    page.get_by_role("link", name="Next page").wait_for()
    assert lines.text_content().startswith("The start")


def test_each_attempts_files_stay_on_the_page(page, board, swarm):
    task = swarm.send("writer")
    board(swarm)
    main = visit(page, f"handoffs/{task}")
    for text in ("# First", "# Second"):
        if text == "# Second":
            do(main, "Retry")
        swarm.call("handoff claim", "writer")
        swarm.call("handoff done", "writer", artifact=[written(swarm, "report.md", text)])
        expect(main.locator("#document-1 h3")).to_have_text(text[2:])
    with page.expect_download() as download:
        main.locator("#earlier button").press("Enter")
    assert download.value.path().read_text() == "# First"


def test_usage_and_runs_keep_to_their_period_and_the_swarms_zone(page, board, make_swarm):
    name, zone = "a-node-with-a-name-that-is-much-too-long-for-a-phone", zone_far_from_midnight()
    budget = {"usd": 2, "runs": 10, "tokens": 5000}
    swarm = make_swarm({name: {"command": "true", "budget": budget}}, timezone=zone)
    with swarm.store.write() as tx:
        spent = {"tokens": 1200, "cost_usd": 0.0031, "is_whole": True}
        tx.insert(BackendStart, day=day_of(tx.now, zone), node=name, backend="claude", **spent)
        for tx.now in (time.time() - 9 * DAY, time.time() - 60):
            runs.start_run(tx, run := runs.queue_run(tx, name, "manual", None, "here"))
            settle(tx, run, Execution("ok"))
    page.set_viewport_size(PHONE)
    board(swarm)
    main, told = visit(page, "usage"), swarm.cli("usage").out
    expect(main.locator("[aria-current]")).to_have_text("7 days")
    expect(main.locator("header")).to_contain_text(f"{told.partition(':')[0]}, in {zone}")
    cost = main.locator("tr", has_text=name).first.locator(".price")
    expect(cost).to_have_text("$0.0031")
    assert (box := cost.bounding_box())["x"] + box["width"] <= PHONE["width"]
    caps = main.locator("#budgets .muted").all_inner_texts()
    assert len(caps) == 3
    assert all(" left" in each and each in told for each in caps)

    rows = visit(page, "runs").locator("#runs tbody tr")
    for period, count in (("All", 2), ("6 hours", 1), ("7 days", 1)):
        press(main, period, "link")
        expect(main.locator("[aria-current]")).to_have_text(period)
        expect(rows).to_have_count(count)
    marks = main.locator(".axis text").evaluate_all(
        "all => all.map(it => [it.getAttribute('datetime'), it.textContent])"
    )
    days = [(datetime.fromisoformat(at).astimezone(ZoneInfo(zone)), text) for at, text in marks]
    assert {(at.hour, at.minute, text == f"{at:%b} {at.day}") for at, text in days} == {
        (0, 0, True)
    }
