"""Replies to strangers, a deploy's images, and what is shown after things have gone wrong."""

import os
import re
import signal
from base64 import b64decode

from playwright.sync_api import expect

from swarm.channels.shapes import Order
from swarm.core import threads
from swarm.deploys.upkeep import tend_deploys
from swarm.questions import mailed_tasks
from swarm.tasks import follow_ups
from swarm.tasks.sends import send_from_outside
from tests.approvals.test_commits import Project
from tests.repo.team import Team
from tests.support.deploys import Site
from tests.support.waiting import wait_for
from tests.web.browsing import do, press, tab_to, visit

PIXEL_AS_TEXT = "R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs="
PIXEL = b64decode(PIXEL_AS_TEXT)
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2" onload="top.wasRun = true">
<script>top.wasRun = true</script><image href="/from-the-svg.png"/>
<rect width="4" height="2" fill="#00f"/></svg>"""
COLOUR = "it => [...it.getContext('2d').getImageData(9, 9, 1, 1).data]"


def stranger_writes(swarm, node, replies):
    """Gives the task of an issue, whose node has written these replies."""
    with swarm.store.write() as tx:
        card = {"issue": {"number": 1, "url": "https://example.com/me/app/issues/1"}}
        task = send_from_outside(tx, node, "It breaks in <b>__init__.py</b>", (), card)
        follow_ups.keep(tx, task, [follow_ups.Words("1", "author", "ann", tx.now, "On Linux")])
    swarm.call("handoff claim", node, id=task.id)
    for text in replies:
        swarm.call("handoff reply", node, id=task.id, text=text)
    return task.id


def test_replies_are_sent_edited_or_rejected_beside_the_strangers_words(page, board, make_swarm):
    swarm = make_swarm({"desk": {}})
    task = stranger_writes(swarm, "desk", ["Which version?", "Not our\nfault", "Go away"])
    swarm.call("pause", node="desk")  # there is no forge to send them to
    board(swarm)
    main = visit(page, "inbox")
    theirs, ours = main.locator("#approval-1 .exchange > div").all()
    expect(theirs).to_contain_text("It breaks in <b>__init__.py</b>")
    expect(theirs).to_contain_text("ann adds: On Linux")
    expect(ours).to_contain_text("Which version?")
    assert theirs.bounding_box()["y"] == ours.bounding_box()["y"]
    expect(do(main.locator("#approval-1"), "Send")).to_contain_text("The reply will be sent")
    press(main.locator("#approval-2"), "Edit and send")
    expect(page.locator("#dialog textarea")).to_have_value("Not our\nfault")
    page.keyboard.press("Escape")
    do(main.locator("#approval-2"), "Edit and send", "Sorry about that")
    press(main, f"Task #{task}, with the whole conversation", "link")
    talk = main.locator("#conversation")
    do(talk.locator("#reply-3"), "Reject", "Too rude")
    do(talk, "Send a reply", "We are on it")
    expect(talk.locator(".pill")).to_have_text(["queued", "dropped", "dropped", "queued", "queued"])
    assert swarm.handoff(task)["replies"][3]["text"] == "Sorry about that"
    expect(visit(page, "approvals/2").locator("h1 .pill")).to_have_text("edited")


def test_a_lesson_and_a_task_by_mail_are_answered_in_the_inbox(page, board, make_swarm):
    swarm = make_swarm({"desk": {}})
    swarm.call("lesson add", "desk", text="Pin each version")
    with swarm.store.write() as tx:
        for text in ("Wire the money", "Sweep"):
            thread = threads.open_thread(tx, "order", text)
            mailed_tasks.ask(tx, thread, Order("desk", text, text, ()))
    board(swarm)
    main = visit(page, "inbox")
    expect(do(main.locator("#approval-1"), "Approve")).to_contain_text("the lesson is in force")
    expect(main.locator("#approval-2")).to_contain_text("Anyone can forge a sender")
    expect(do(main.locator("#approval-2"), "Drop")).to_contain_text("Dropped")
    expect(do(main.locator("#approval-3"), "Start")).to_contain_text("as a task of desk")
    assert [each["text"] for each in swarm.call("handoff list", kind="task")] == ["Sweep"]


def test_a_request_shows_its_frozen_images_and_runs_no_svg(page, board, make_swarm):
    site = Site(make_swarm)
    (
        site.write("hello", PIXEL, "same.gif"),
        site.write("hello", SVG.replace("00f", "0f0"), "a&b.SVG"),
    )
    site.publish()
    site.write("hello", SVG, "a&b.SVG"), site.write("hello", "<script>", "broken.png")
    request = site.request()
    site.write("hello", SVG.replace("00f", "f00"), "a&b.SVG")  # after it was frozen
    asked = []
    page.on("request", lambda it: asked.append(it.url))
    board(site.swarm)
    expect(visit(page, "inbox").locator("figure")).to_have_count(2)
    images = visit(page, f"approvals/{request}").locator("#images")
    expect(images.locator("canvas")).to_have_count(2)
    colours = [each.evaluate(COLOUR) for each in images.locator("canvas").all()]
    assert colours == [[0, 255, 0, 255], [0, 0, 255, 255]]
    expect(images.locator("figure").nth(1)).to_contain_text("cannot read it as an image")
    tab_to(images.locator("summary"))
    page.keyboard.press("Enter")
    expect(images.locator("img")).to_have_attribute("alt", "posts/hello/same.gif")
    assert not page.evaluate("window.wasRun")
    assert not [url for url in asked if "from-the-svg" in url]
    do(page.locator("#main"), "Approve")
    expect(page.locator("#main h1")).to_contain_text("live")
    expect(images.locator("canvas")).to_have_count(2)


def test_a_request_shows_the_images_of_its_commit(page, board, make_swarm):
    site = Project(make_swarm)
    site.commit("one", **{".gitignore": "*\n!/.git*\n!app.txt\n!*.svg\n!*.gif\n"})
    site.commit("green", **{"logo.svg": SVG.replace("00f", "0f0")})
    site.publish()
    (site.root / "new.gif").write_bytes(PIXEL)
    site.commit("blue", **{"logo.svg": SVG})
    request = site.request()
    site.commit("red", **{"logo.svg": SVG.replace("00f", "f00")})
    board(site.swarm)
    expect(visit(page, "inbox").locator("figure")).to_have_count(2)
    images = visit(page, f"approvals/{request}").locator("#images")
    expect(images.locator("canvas")).to_have_count(2)
    colours = [each.evaluate(COLOUR) for each in images.locator("canvas").all()]
    assert colours == [[0, 255, 0, 255], [0, 0, 255, 255]]
    expect(images.locator("img")).to_have_attribute("src", re.compile(re.escape(PIXEL_AS_TEXT)))


def test_after_a_killed_deploy_the_way_back_is_to_the_last_good_one(page, board, make_swarm):
    site = Site(make_swarm)
    site.publish(text="v1"), site.publish(text="v2")
    (site.root / "hold").touch()
    site.approve(site.request(text="v3"))
    process = site.swarm.start("ship", 3)
    wait_for(lambda: len(site.shipped()) == 3)
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    (site.root / "hold").unlink()
    wait_for(lambda: (tend_deploys(site.swarm.opened), site.deploy(3)["status"] == "unknown")[1])
    board(site.swarm)
    main = visit(page, "deploys")
    expect(main.locator(".pill")).to_have_text(["unknown", "succeeded", "last good", "succeeded"])
    press(main.locator("#approval-2"), "Roll back to this", "link")
    expect(main.locator("#why")).to_contain_text("Resolve it before you roll back")
    press(main, "Resolve")
    page.locator("#dialog select").select_option("failed")
    press(page.locator("#dialog"), "Resolve")
    expect(main.get_by_role("button", name="Roll back")).to_be_visible()
    press(visit(page, "approvals/3"), "Roll back to #2", "link")
    expect(main).to_contain_text("deploy 3 has failed, so what is live may be partly changed")
    expect(main.locator(".removed, .added")).to_have_text(["-v3", "+v2"])
    do(main, "Roll back")
    expect(main.locator("h1 .pill")).to_have_text(["succeeded", "live"])
    assert site.shipped()[-1] == "hello v2"


def test_a_parts_change_waits_lands_and_is_reverted_on_its_whole(page, board, make_swarm):
    team = Team(make_swarm, reviewer="operator")
    swarm, node = team.swarm, team.node | {"command": ["cp", "notes", "a/one"], "wake": False}
    swarm.configure({"lead": {"children": {"a": node}}})
    whole = swarm.send("lead", "Mend the shop")
    swarm.call("handoff claim", "lead")
    part = swarm.send("a", "Mend file one", "lead")
    swarm.run("a")
    (team.root / "a/one").write_text("mine\n")
    board(swarm)
    main = visit(page, f"handoffs/{part}")
    do(page.locator("#app"), "Accept")
    expect(main.locator("#wait")).to_contain_text("landing would overwrite or remove a/one")
    expect(main.locator("#wait")).to_contain_text("Commit, stash or remove your own changes")
    team.git("checkout", "a/one")
    press(main, "Try now")
    expect(main.locator("h1 .pill")).to_have_text("done")

    visit(page, f"handoffs/{whole}")
    expect(main.locator("#changing-parts")).to_contain_text("Mend file one")
    expect(main.locator("#change")).to_contain_text("What landed")
    expect(main.locator("#change")).to_contain_text("a/one")
    swarm.call("pause", node="lead")  # which does not hold the operator's revert
    (team.root / "a/one").write_text("mine\n")
    expect(do(main, "Revert")).to_contain_text("Not reverted yet")
    expect(main.get_by_role("button", name="Revert")).to_have_count(0)
    team.git("checkout", "a/one")
    press(main.locator("#revert"), f"task #{swarm.handoff(part)['revert_under_way']}", "link")
    press(main, "Try now")
    expect(main.locator("h1 .pill")).to_have_text("done")
    visit(page, f"handoffs/{whole}")
    expect(main.locator("h1")).to_contain_text(f"part #{part} reverted")
    expect(main.get_by_role("button", name="Revert")).to_have_count(0)
    expect(visit(page, "handoffs").locator(f"#handoff-{part}")).to_contain_text("reverted")


def test_a_task_that_waits_for_a_red_base_says_so_and_can_be_unblocked(page, board, make_swarm):
    team = Team(make_swarm, checks=[["test", "-e", "mended"]], wake=False)
    task = team.do("echo uno > a/one")
    board(team.swarm)
    main = visit(page, f"handoffs/{task}")
    expect(main.locator("#wait")).to_contain_text("`test -e mended` fails on main itself")
    expect(main.locator("#wait")).to_contain_text(f"mend it: Unblock, on task #{task}.")
    expect(do(main, "Unblock", "Make that check pass")).to_contain_text("is queued")
