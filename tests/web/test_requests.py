"""Replies to strangers, a deploy's images, and what is shown after things have gone wrong."""

from base64 import b64decode

from playwright.sync_api import expect

from swarm.tasks import follow_ups
from swarm.tasks.sends import send_from_outside
from tests.repo.team import Team
from tests.web.browsing import do, press, visit

PIXEL = b64decode("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=")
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
    expect(do(main.locator("#approval-1"), "Send")).to_contain_text("The reply is on its way")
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
