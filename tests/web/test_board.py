"""The web board, in Chromium."""

import itertools
import re

from playwright.sync_api import expect

from swarm.deploys import deploys
from swarm.web.pages.routes import PAGES
from tests.server.studio import empty_studio
from tests.support.deploys import Site
from tests.support.server import serving
from tests.support.swarms import script
from tests.web.browsing import PHONE, confirm, sign_in, visit

MARKUP = "<img src=x onerror=alert(1)><b id=injected>\"'&amp;</b>{{7*7}}"


def test_signing_in_and_out(page, server, swarm):
    page.goto(server.url)
    expect(page.locator("#door")).to_contain_text("cron-swarm login")
    link = sign_in(page, swarm)
    assert (page.url, page.context.cookies()) == (f"{server.url}/", [])
    confirm(page, "Sign out")
    expect(page.locator("#door")).to_be_visible()
    assert swarm.call("logout") == {"signed_out": 0}
    page.goto(link)
    expect(page.locator("#door")).to_contain_text("has been used")
    sign_in(page, swarm)
    swarm.call("logout")
    expect(page.locator("#main")).to_have_count(0)


def test_sending_a_task_and_following_it_live(page, server, swarm):
    sign_in(page, swarm)
    page.get_by_role("link", name="Handoffs").click()
    page.get_by_role("button", name="Send task", exact=True).click()
    dialog = page.locator("#dialog")
    dialog.locator("[name=to]").select_option("writer")
    dialog.locator("textarea").fill(" ")
    dialog.locator("[type=submit]").click()
    expect(dialog.get_by_role("alert")).to_contain_text("no text")
    dialog.locator("textarea").fill("Write\nthe post")
    swarm.send("editor", "Meanwhile")  # what is typed must outlive the refresh
    expect(page.locator("#column-open")).to_contain_text("Meanwhile")
    dialog.get_by_text("More options").click()
    brief = {"name": "brief.html", "mimeType": "text/html", "buffer": b"\xff<script>\r\n"}
    dialog.get_by_label("Attachments").set_input_files(brief)
    dialog.get_by_label("I want to review").check()
    dialog.locator("[type=submit]").click()
    expect(page.locator("#column-open")).to_contain_text("Write the post")
    task = swarm.call("handoff claim", "writer")
    assert (task["text"], task["reviewer"]) == ("Write\nthe post", "operator")
    page.locator("#column-in-progress .card").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="brief.html").click()
    assert download.value.path().read_bytes() == brief["buffer"]
    swarm.call("handoff done", "writer", text="A draft")
    confirm(page, "Return", "Shorter, please")
    expect(page.locator(".history")).to_contain_text("Shorter, please")
    swarm.call("handoff claim", "writer")
    swarm.call("handoff done", "writer", text="Short")
    page.get_by_role("button", name="Read it").click()
    confirm(page, "Accept")
    assert swarm.handoff(task["id"])["status"] == "done"
    page.reload()
    page.go_back()
    expect(page.locator("#column-done")).to_contain_text("Write the post")


def test_deciding_from_the_inbox_on_a_phone(page, make_swarm, serve):
    site = Site(make_swarm)
    swarm = site.swarm
    site.publish(text="old line")
    wanted, unwanted = site.request(text="new line"), site.request("other")
    proposal = swarm.call("propose", "other", title="Dark mode", text="People ask for it")["id"]
    swarm.call("handoff submit", "other", id=proposal)
    blocked = swarm.send("boss")
    swarm.call("handoff claim", "boss")
    swarm.call("handoff block", "boss", text="Which logo?")
    serve(swarm)
    page.set_viewport_size(PHONE)
    sign_in(page, swarm)
    page.locator("#menu").get_by_role("link", name="Inbox").click()
    request = page.locator(f"#approval-{wanted}")
    expect(request.locator(".removed")).to_have_text("-old line")
    expect(request.locator(".added")).to_have_text("+new line")
    confirm(page.locator(f"#approval-{unwanted}"), "Reject", "Not yet")
    confirm(request, "Approve")
    confirm(page.locator(f"#blocker-{blocked}"), "Answer", "The blue one")
    confirm(page.locator("article", has_text="Dark mode"), "Shelve")
    site.wait_until(wanted, "succeeded")
    assert site.shipped() == ["hello old line", "hello new line"]
    assert site.approval(unwanted)["reason"] == "Not yet"
    assert [swarm.handoff(each)["status"] for each in (blocked, proposal)] == ["open", "shelved"]
    swarm.send("operator", "All is well", by="boss")
    report = page.locator("article", has_text="All is well")
    report.get_by_role("button", name="Mark as read").click()
    expect(report).to_have_count(0)


def test_pausing_and_outliving_a_restart_of_the_server(page, swarm):
    row = page.locator("#node-writer")
    with serving(swarm) as server:
        sign_in(page, swarm)
        confirm(page, "Pause lead")
        expect(row).to_contain_text("paused")
        confirm(page, "Resume lead")
        expect(row).not_to_contain_text("paused")
        assert swarm.call("status")["holds"] == []
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    swarm.call("pause", all=True)
    with serving(swarm, port=server.http.base_url.port):
        expect(row).to_contain_text("paused")
        expect(page.get_by_text("Reconnecting")).to_be_hidden()


def test_markup_in_an_agents_text_shows_as_text(page, make_swarm, serve):
    site = Site(make_swarm)
    swarm = site.swarm
    (swarm.root / "said").write_text(MARKUP)
    swarm.configure({**swarm.settings["nodes"], "job": {"command": script("cat said")}})
    run = swarm.run("job")["id"]
    site.write("hello", "x", name=MARKUP.replace("/", ""))
    request = site.request(text=MARKUP, summary=MARKUP)
    task = swarm.send("other", MARKUP, title=MARKUP, criteria=[MARKUP], reviewer="operator")
    swarm.call("handoff claim", "other")
    swarm.call("handoff done", "other", text=MARKUP, artifact=['https://example.com/"><b>'])
    swarm.call("ctx set", "other", key=MARKUP, value=f"{MARKUP}\u202e")
    serve(swarm)
    sign_in(page, swarm)
    paths = ("inbox", "handoffs", "handoffs?kind=all", f"handoffs/{task}", "runs", f"runs/{run}")
    for path in (*paths, "deploys", f"approvals/{request}", "keys"):
        main = visit(page, path)
        expect(main).to_contain_text(MARKUP)
        expect(main.locator("img, b")).to_have_count(0)
    expect(main).to_contain_text("\\u202e")
    main.locator("td a").first.click()
    confirm(page, "Delete")
    assert swarm.call("ctx list") == []


def test_every_empty_page_fits_a_phone_and_loads_nothing_from_elsewhere(page, make_swarm, serve):
    swarm = empty_studio(make_swarm)
    server, asked = serve(swarm), []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size(PHONE)
    sign_in(page, swarm)
    for path in reversed(PAGES):
        title = visit(page, re.sub("{.*}", "2", path)).locator("h1")
        assert (title.inner_text() == "Not found") == ("{" in path), path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    assert all(url.startswith(server.url) for url in asked)


def test_rare_records_and_odd_addresses_get_a_page(make_swarm, serve):
    site = Site(make_swarm, team="open", defaults={"offers": ["python"]})
    swarm, request = site.swarm, site.request()
    site.approve(request)
    with swarm.store.write() as tx:
        tx.update(deploys.find(tx, request), status="running", started_at=tx.now)
        deploys.distrust_unsettled(tx, "its machine went down")
    pooled = swarm.call("handoff send", text="For anyone", needs=["python"])["id"]
    first = swarm.send("other", "First", reviewer="boss")
    later = swarm.send("other", "Later", depends_on=[first], due="2d")
    swarm.call("handoff claim", "other", id=first)
    swarm.call("handoff done", "other", data='{"pages": ["<5"]}', confidence=0)
    review = swarm.call("handoff list", node="boss", kind="task")[0]["id"]
    server = serve(swarm)
    for path, said in {
        "inbox": "Resolve",
        "runs": ">queued</option>",
        "handoffs?kind=all": ">shelved</option>",
        f"approvals/{request}": "its machine went down",
        f"handoffs/{pooled}": "the pool",
        f"handoffs/{first}": "&lt;5",
        f"handoffs/{later}": "Prerequisites",
        f"handoffs/{review}": "Under review",
    }.items():
        assert said in server.get(f"/pages/{path}").text, path
    names = (
        "node",
        "status",
        "kind",
        "before",
        "skip",
        "hours",
        "days",
        "offset",
        "search",
        "since",
    )
    for path, value in itertools.product(PAGES, ("0", "<b>\0", "9" * 18)):
        for query in (dict.fromkeys(each, value) for each in (names, names[3:8], names[8:9])):
            answer = server.get(f"/pages/{re.sub('{.*}', '1', path)}", **query)
            assert answer.text.lstrip().startswith('<div id="app"'), (path, query)
