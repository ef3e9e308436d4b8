"""axe-core on every page, busy. With SWARM_TEST_SHOTS=FOLDER it also saves their pictures."""

import os

import pytest

from swarm.deploys.process import ship
from swarm.triggers.polls import poll_triggers
from swarm.web.pages.routes import PAGES
from tests.server.studio import GAMES, META, WEB, busy_studio
from tests.support.git import commit_all
from tests.support.programs import MISSING, TOOLS
from tests.support.swarms import script
from tests.web.browsing import PHONE, visit, written
from tests.web.test_markdown import RENDERED
from tests.web.test_requests import SVG, stranger_writes

AXE = TOOLS / "axe/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => [each.id, each.nodes.slice(0, 3).map((it) => it.html + it.failureSummary)])"""
TOO_WIDE = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.innerText)"
LOOKS = {"dark": PHONE, "light": {"width": 1360, "height": 860}}
LONG = "Move " + "the_settings_of_every_game_" * 3 + " to one place, and say so in the notes"
KEEPER = "keeper-of-the-shared-settings-of-all-games"
PANELS = {
    "": ["#triggers .trouble", "h1:has-text('1 trigger failing'):not(:has-text('healthy'))"],
    "inbox": ["article:has-text('asks to reach')", "article:has-text('The case')"],
    "usage": ["#budgets"],
}


def add_keeper(swarm):
    """A node with triggers and budgets. Gives its task, whose change waits for review."""
    event = '{"key": "1", "text": "%s"}' % ("https://example.com/" + "outage" * 20)
    keeper = {
        "command": script(f"echo {LONG} {LONG} > shared/{'settings_' * 9}"),
        "domain": ["shared"],
        "workspace": "worktree",
        "reviewer": "operator",
        "budget": {"usd": 2, "runs": 10, "tokens": 5000},
        "triggers": {"news": {"command": ["cat", "events"]}, "broken": {"command": ["cat", LONG]}},
    }
    defaults = swarm.settings["defaults"] | {"wake": False}
    keeper |= {"sandbox": False, "network": "open"}
    swarm.configure(swarm.settings["nodes"] | {KEEPER: keeper}, defaults=defaults)
    commit_all(swarm.root, {"shared/settings": "old\n", "events": ""})
    task = swarm.send(KEEPER, LONG, title=LONG)
    swarm.run(KEEPER)
    poll_triggers(swarm.opened)
    (swarm.root / "events").write_text(f"{event}\n")
    poll_triggers(swarm.opened, even_if_early=True)
    return task


def crowd(swarm):
    """Adds what the studio's story lacks, and gives each page with what it must show."""
    request = {"target": "post", "param": ["slug=polybreak-0-9"], "summary": "The release post."}
    shipped = []
    for text in ("A first try\n", "A second try\n", "A third try\n"):
        (swarm.root / "staging/content/polybreak-0-9/index.html").write_text(text)
        (swarm.root / "staging/content/polybreak-0-9/cover.svg").write_text(SVG + " " * len(text))
        shipped.append(swarm.call("deploy request", WEB, detach=True, **request)["id"])
        if "third" not in text:
            swarm.call("approval approve", id=shipped[-1])
            ship(swarm.opened, shipped[-1])
    task = swarm.send(GAMES, RENDERED, title="Report on the playtest")
    swarm.call("handoff claim", GAMES, id=task)
    notes = written(swarm, "playtest.md", f"{RENDERED}\n- one\n- `two`\n\n> Too hard")
    swarm.call("handoff done", GAMES, id=task, text=RENDERED, artifact=[notes])
    swarm.call("lesson add", WEB, text=LONG), swarm.call("lesson add", node=WEB, text="Be brief")
    swarm.call("network allow", node=WEB, host=["example.org"])
    swarm.call("throttle", node=META, every="6h")
    swarm.call("network request", WEB, host=f"{'downloads' * 6}.example.com", summary=LONG)
    proposal = swarm.call("propose", GAMES, title=LONG, text=RENDERED)["id"]
    swarm.call("handoff submit", GAMES, id=proposal, text=LONG)
    change = f"handoffs/{add_keeper(swarm)}"
    ids = {"handoffs": task, "runs": swarm.call("runs", status="ok")[-1]["id"]}
    named = {"name": KEEPER, "trigger": "news"}
    pages = list(PAGES)[:-1]
    paths = [each.format(id=ids.get(each.split("/")[0], shipped[0]), **named) for each in pages]
    paths += [f"nodes/{WEB}", f"handoffs/{stranger_writes(swarm, GAMES, [LONG])}"]
    paths += [f"approvals/{shipped[-1]}"]
    paths += ["handoffs?search=the", f"keys?node={WEB}&key=theme", "nowhere"]
    return dict.fromkeys(paths, ()) | PANELS | {change: ["#change .file"]}


def test_no_page_has_a_serious_fault_or_is_too_wide(page, board, make_swarm):
    if not AXE.exists():
        pytest.skip(f"{MISSING} axe-core; install it with: .ci/install axe")
    swarm, faults = busy_studio(make_swarm), {}
    paths = crowd(swarm)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    server = board(swarm)
    page.evaluate(AXE.read_text())

    def look(name, scheme):
        if found := page.evaluate(SERIOUS):
            faults[name, scheme] = found
        if found := page.locator("html, .panel, #menu nav, dialog").evaluate_all(TOO_WIDE):
            faults[name, scheme, "too wide"] = found
        if folder := os.environ.get("SWARM_TEST_SHOTS"):
            file = f"{folder}/{scheme}-{name.replace('/', '-') or 'overview'}.png"
            page.screenshot(path=file, full_page=name != "dialog")

    for scheme, size in LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        for path, panels in paths.items():
            title = visit(page, path).locator("h1").inner_text()
            assert (title in ("Not found", "That did not work")) == (path == "nowhere"), path
            assert [each for each in panels if not page.locator(each).count()] == []
            look(path, scheme)
        visit(page, "keys").get_by_role("button", name="Set key").click()
        page.locator("#dialog [name=key]").fill("deploy_mode")
        page.locator("#dialog [name=value]").fill("AUTO")
        look("dialog", scheme)
        page.keyboard.press("Escape")
    assert not faults
    assert all(url.startswith(server.url) for url in asked)
