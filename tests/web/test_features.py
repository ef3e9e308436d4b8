"""Rollback, changes, results, hosts, triggers and briefings on the board, by keyboard."""

from playwright.sync_api import expect

from swarm.core import runs
from swarm.core.handoffs import find
from swarm.tasks import cards
from tests.repo.team import Team
from tests.support.deploys import Site
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.triggers import PRINTS_EVENTS, Desk
from tests.web.browsing import do, press, visit


def test_a_rollback_shows_what_it_ships_and_moves_the_live_mark(page, board, make_swarm):
    site = Site(make_swarm)
    good, bad = (site.publish(text=text)["id"] for text in ("good", "bad"))
    site.call("ctx set", node="web", key="deploy_mode", value="AUTO")
    assert "+good" in site.swarm.cli("deploy", "preview", good).out
    board(site.swarm)
    main = visit(page, "deploys")
    live = main.locator("tr", has=page.get_by_text("live", exact=True))
    expect(live).to_have_id(f"approval-{bad}")
    press(main, "Roll back to this", "link")
    expect(main.locator(".removed, .added")).to_have_text(["-bad", "+good"])
    expect(main).to_contain_text("AUTO on web is suspended")
    assert site.shipped() == ["hello good", "hello bad"]
    expect(do(main, "Roll back")).to_contain_text("AUTO is suspended on web")
    expect(main.locator("h1 .pill")).to_have_text(["succeeded", "live"])
    assert site.shipped()[2:] == ["hello good"]
    visit(page, "deploys")
    expect(live).to_have_id(f"approval-{bad + 1}")


def test_a_change_is_reviewed_and_reverted_on_its_task(page, board, make_swarm):
    team = Team(make_swarm, reviewer="operator")
    task = team.do("echo uno > a/one")
    with team.swarm.store.write() as tx:
        link = {"number": 7, "url": "https://forge.example/pulls/7"}
        cards.write(tx, find(tx, task), pull_request=link)
    board(team.swarm)
    expect(visit(page, "inbox").locator(".added").last).to_have_text("+uno")
    main = visit(page, f"handoffs/{task}")
    expect(main.locator("#change")).to_contain_text("What would land on main")
    expect(main.get_by_role("link", name="#7")).to_have_attribute("href", link["url"])
    do(main, "Accept")
    expect(main.locator("#change")).to_contain_text("What landed")
    expect(main.locator(".row.in code")).to_have_text("uno")
    expect(main.locator(".facts")).to_contain_text(team.git("rev-parse", "HEAD")[:12])
    expect(do(main, "Revert", "It broke")).to_contain_text("Reverted, by task")
    assert team.read("a/one") == "1\n"
    expect(visit(page, "results").locator(f"#result-{task}")).to_contain_text("reverted by")


def test_from_results_to_a_tasks_cost_and_its_runs_briefing(page, board, make_swarm):
    backends = {"it": backend(f"{report(input_tokens=1_000_000)}; echo done")}
    swarm = make_swarm({"worker": model("it", model="gpt-5")}, ROLE, backends=backends)
    swarm.send("worker", "Count the geese")
    run = swarm.run("worker")["id"]
    with swarm.store.write() as tx:
        hosts = {"reached": ["example.org"], "refused": ["tracker.example"]}
        tx.update(runs.find_run(tx, run), network=hosts)
    board(swarm)
    press(page, "Results", "link")
    main = page.locator("#main")
    for each in ("#results", "#spending"):
        expect(main.locator(each)).to_contain_text("$1.25 estimated")
    press(main, "Count the geese", "link")
    expect(main.locator(".facts")).to_contain_text("$1.25 estimated, in 1 run")
    press(main.get_by_role("table"), f"run #{run}", "link")
    expect(main.locator(".facts")).to_contain_text("Hosts reachedexample.org")
    expect(main.locator(".facts")).to_contain_text("Hosts refusedtracker.example")
    expect(main).to_contain_text("$1.25 estimated")
    press(main, "Briefing", "link")
    expect(main.locator("#lines")).to_contain_text("Count the geese")
    expect(visit(page, "usage")).to_contain_text("$1.25 estimated")
    expect(main.locator("svg[aria-label='Cost a day'] rect")).to_have_count(1)


def test_a_host_is_allowed_from_the_inbox(page, board, make_swarm):
    swarm = make_swarm({"job": {"command": "true", "sandbox": True, "network": []}})
    swarm.call("network request", "job", host="example.org", summary="To install pytest")
    board(swarm)
    card = visit(page, "inbox").locator("article")
    expect(card).to_contain_text("job asks to reach example.org")
    expect(do(card, "Allow")).to_contain_text("Allowed, from the next run of job")
    assert swarm.call("network list")[0]["allowed"] == ["example.org"]


def test_triggers_are_on_the_overview(page, board, make_swarm):
    desk = Desk(make_swarm, PRINTS_EVENTS)
    desk.poll()
    desk.print_events("outage")
    (task,) = desk.poll()
    board(desk.swarm)
    expect(page.locator("#triggers")).to_contain_text("cat events")
    press(page.locator("#triggers"), f"#{task['id']}", "link")
    expect(page.locator("#main")).to_contain_text("Look at outage")
