"""Findings on a real package and on each channel, and a red base on a forge."""

import sys

import pytest

from swarm.base.letters import letter_from
from swarm.channels.plain import blocks_text
from swarm.runner.rechecks import work_off_rechecks
from swarm.store.tables.outbox import Outbox
from tests.support.git import git
from tests.support.repo_team import inflection

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)

# Nothing drains these letters: the test reads them in the outbox.
CHANNELS = {
    "operator": {"email": "me@example.com"},
    "mail": {"address": "swarm@example.com", "smtp": "smtp://127.0.0.1:1"},
    "telegram": {"token": {"file": "token"}, "chat_id": 1, "api_url": "http://127.0.0.1:1"},
}
FIX = """echo "_irregular('goose', 'geese')" >>inflection/__init__.py"""
ADD_TEST = "printf '\\n\\ndef test_goose():\\n    assert %s\\n' \"{}\" >>test_inflection.py"
WEAKEN = "sed -i 's/assert plural == inflection.pluralize(singular)/pass/' test_inflection.py"
PROVES = "Its tests fail without the rest of the change, and pass with it."
PROVES_NOTHING = "Its tests pass without the rest of the change too, so they do not prove it."
ALTERS = "It changes or removes lines of existing tests: test_inflection.py"


@on_github
def test_three_fixes_of_a_real_package_are_told_apart_on_every_channel(
    make_swarm, forge, tmp_path, monkeypatch
):
    monkeypatch.setattr("swarm.upkeep.outbox._is_for_here", lambda _, row: row.kind == "merge")
    agent = tmp_path / "agent.sh"
    agent.touch()
    fixer = {
        "command": ["sh", "-e", str(agent)],
        "domain": ["inflection", "test_inflection.py"],
        "land": "pull_request",
        "checks": [[sys.executable, "-m", "pytest", "-q", "--assert=plain"]],
        "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        "tests": ["test_inflection.py"],
        "reviewer": ["critic", "operator"],
    }
    files = {".gitignore": ".swarm\nswarm.yaml\ntoken\n", "p.md": "Review", "token": "1:secret"}
    nodes = {"fixer": fixer, "critic": {"prompt": "p.md"}}
    swarm = make_swarm(nodes, files, **CHANNELS, **forge.config())
    inflection(swarm.root, tmp_path / "sdists")
    forge.push(swarm.root)

    def letters():
        with swarm.store.read() as tx:
            rows = tx.all(Outbox.select().order_by(Outbox.id))
        latest = {row.kind: row.payload["letter"] for row in rows if "letter" in row.payload}
        return [blocks_text(letter_from(latest[kind]).blocks) for kind in ("mail", "telegram")]

    for test, expected in (
        (ADD_TEST.format("inflection.pluralize('goose') == 'geese'"), [PROVES]),
        (ADD_TEST.format("inflection.pluralize('goose')"), [PROVES_NOTHING]),
        (WEAKEN, [PROVES_NOTHING, ALTERS]),
    ):
        agent.write_text(f"{FIX}\n{test}\necho All is proven\n")
        task = swarm.send("fixer", f"The plural of goose {len(forge.pulls())}")
        swarm.run("fixer")
        passed, *findings = swarm.handoff(task)["findings"]
        assert (passed.startswith("Its checks passed at"), findings) == (True, expected)
        briefing = swarm.cli("run", "critic", "--dry-run").out.partition("## Under review")[2]
        assert briefing.splitlines()[1] == "What cron-swarm found:"
        swarm.cli("handoff", "accept", task, "--as-node", "critic")
        inbox = swarm.cli("inbox")
        views = [briefing, swarm.cli("handoff", "show", task).out, *letters()]
        swarm.cli("handoff", "accept", task)
        for view in (*views, forge.pulls()[-1]["body"]):
            places = [view.index(each) for each in ("Its checks passed", *expected, "All is pro")]
            assert places == sorted(places)
        assert all(each in inbox.err for each in expected)


def test_a_later_push_renews_the_findings_and_keeps_what_a_person_has_added(team, forge):
    team.configure(checks=["grep line src/a.txt"], tests=["src/a.txt"])
    task, branch = team.open_one()
    body = forge.api("GET", "/pulls/1")["body"]
    assert f"Its checks passed at {forge.tip(branch)[:12]}" in body
    assert "existing tests: src/a.txt" in body
    forge.api("PATCH", "/pulls/1", body=f"Mine\r\n{body}\r\nMine too")
    forge.review(1, "Leave that test alone")
    team.poll()
    team.run("git checkout main src/a.txt; touch src/new")
    body = forge.api("GET", "/pulls/1")["body"]
    assert (body[:4], body[-8:], "existing tests" in body) == ("Mine", "Mine too", False)
    comment = forge.api("GET", "/issues/1/comments")[-1]["body"]
    assert comment.startswith("cron-swarm found:")
    for text in (body, comment):
        assert f"Its checks passed at {forge.tip(branch)[:12]}" in text
    team.poll()
    assert team.state(task) == "pull_request"


@on_github
def test_a_pull_requests_next_round_waits_for_the_forges_base(team, forge, monkeypatch):
    monkeypatch.setattr("swarm.upkeep.outbox._start_rechecks", lambda _: None)
    team.configure(checks=["grep -q Hello README"])
    task, branch = team.open_one()
    forge.commit("main", {"README": "Broken\n"})
    forge.review(1, "More")
    team.poll()
    team.run("touch src/more", says="Add more")
    assert team.state(task) == "base"
    forge.commit("main", {"README": "Hello again\n"})
    team.make_all_due()
    work_off_rechecks(team.swarm.opened)
    team.run("exit 9")
    assert team.state(task) == "pull_request"
    assert git(forge.bare, "log", "-1", "--format=%s", branch) == "Add more"


@on_github
def test_the_task_of_a_ci_trigger_spends_attempts_on_a_red_base(team, forge):
    team.configure(checks=["false"], triggers={"red": {"ci": "main"}})
    forge.status(forge.tip("main"), "failure", "It is broken")
    team.poll()
    team.run("touch src/guess")
    assert (team.state(1), team.swarm.handoff(1)["attempts"]) == ("open", 1)
