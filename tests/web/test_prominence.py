"""What has gone wrong, and the swarm's pause, are never buried."""

from playwright.sync_api import expect

from swarm.base.durations import DAY
from swarm.questions.answers import tend_questions
from tests.operating.conftest import clock  # noqa: F401
from tests.support.deploys import Site
from tests.support.tasks import fail_for_good
from tests.web.browsing import do, visit


def crowded(make_swarm, clock):  # noqa: F811
    """A failed task and a lapsed request, under a waiting request and 60 reports."""
    site = Site(make_swarm)
    fail_for_good(site.swarm, site.swarm.send("web", "Work", title="Renew the certificate"))
    site.request()
    clock.shift(40 * DAY)
    tend_questions(site.swarm.opened)
    site.request(text="again")
    for number in range(60):
        site.swarm.send("operator", f"News {number}", by="boss")
    return site.swarm


def test_failures_lead_the_inbox_and_mark_all_closes_only_the_news_shown(
    page,
    board,
    make_swarm,
    clock,  # noqa: F811
):
    swarm = crowded(make_swarm, clock)
    board(swarm)
    main = visit(page, "inbox")
    pills, titles = (main.locator(f"article > header > {each}") for each in (".pill", "h2"))
    assert pills.all_inner_texts()[:4] == ["failed", "lapsed", "deploy", "report"]
    expect(titles.first).to_have_text("Renew the certificate")
    expect(titles.nth(1)).to_contain_text(swarm.call("approval show", id=1)["title"])
    expect(do(main, "Mark all as read")).to_contain_text("Marked 22 as read")
    left = swarm.call("inbox")
    assert [each.get("trouble") for each in left[:3]] == ["failed", "lapsed", None]
    assert [each["text"] for each in left[3:]] == [f"News {n}" for n in range(38)]


def test_the_inbox_command_leads_with_failures_and_never_clears_them(make_swarm, clock):  # noqa: F811
    swarm = crowded(make_swarm, clock)
    pages = [swarm.call("inbox", limit=2, skip=skip) for skip in range(0, 64, 2)]
    assert len({(each["kind"], each["id"]) for page in pages for each in page}) == 63
    told = swarm.cli("inbox", "--clear", "--limit", "10")
    _, failed, lapsed, *_ = told.out.splitlines()
    assert (failed.split()[0], lapsed.split()[0]) == ("failed", "lapsed")
    assert "Renew the certificate" in failed
    assert "Failures and lapsed requests stay" in told.err
    assert len(swarm.call("handoff read", through=10**6)) == 53
    first, *rest = swarm.call("inbox")
    swarm.call("handoff done", id=first["id"])
    assert swarm.call("inbox") == rest != []


def test_the_swarms_pause_is_in_every_heading(page, board, swarm):
    for node in ("writer", "editor"):
        swarm.call("pause", node=node)
    swarm.call("pause", all=True, reason="An audit")
    board(swarm)
    expect(page.locator("#main h1")).to_have_text("Overview the swarm is paused")
    expect(page.locator("#notices > .notice.warn").first).to_contain_text("An audit")
    expect(visit(page, "runs").locator("header.top")).to_contain_text("The swarm is paused")
