"""Files, JSON and dates: what is kept, and what is refused whole."""

import base64
import os

import pytest

from swarm.base.actor import Actor
from swarm.base.errors import Refused
from swarm.ops.invoke import invoke
from tests.support.swarms import script

pytestmark = pytest.mark.databases("sqlite")
BINARY = bytes(range(256)) * 5000


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("done --artifact missing.md", 4, "there is no file"),
        ("done --artifact folder", 3, "is a folder"),
        ("done --artifact link", 3, "no link is followed"),
        ("done --artifact pipe", 3, "not a regular file"),
        ("done --artifact .swarm/swarm.db", 3, "not among the files"),
        ("done --artifact empty.md", 3, "missing or empty"),
        ("done --artifact https://example.com/report.md", 3, "missing or empty"),
        ("done --artifact report.md --confidence 1.5", 2, "out of range"),
        ("done --artifact report.md --confidence nan", 2, "out of range"),
        ("done --artifact report.md --data {rows:3}", 2, "not valid JSON"),
        ("done --artifact report.md --data [NaN]", 2, "not valid JSON"),
        ("done --artifact report.md --data 1e999", 2, "not valid JSON"),
        ("done --artifact report.md --data " + "[" * 500 + "]" * 500, 2, "too deep"),
        ("send --to bob --text t --due 2030-13-01", 2, "not a date"),
        ("send --to bob --text t --attach report.md --attach missing.md", 4, "there is no file"),
        ("send --to lead --text t --attach report.md", 3, "is a report"),
        ("send --to * --text t", 4, "there is no node"),
        ("send --text t", 2, "no receiver"),
        ("send --needs rust --text t", 3, "bob offers python"),
        ("send --needs , --text t", 2, "names no skill"),
        ("send --to bob --text t" + f" --criteria {'x' * 100_000}" * 3, 2, "contract is over"),
        ("acept 1", 2, "did you mean accept"),
        ("note 1", 2, "did you mean comment"),
        ("reject 1", 2, "did you mean return"),
        ("block --owner nobody", 4, "known nodes"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_is_refused_with_its_cause_and_changes_nothing(team, words, code, cause):
    (team.root / "report.md").write_text("Report")
    (team.root / "empty.md").touch()
    (team.root / "folder").mkdir()
    (team.root / "link").symlink_to("report.md")
    os.mkfifo(team.root / "pipe")
    team.send("ann", "work", "lead", expect=["*.md"])
    team.call("handoff claim", "ann")
    before = team.call("events")
    refused = team.cli("handoff", *words.split(), "--as-node", "ann")
    assert (refused.code, cause in refused.err) == (code, True), refused.err
    assert team.call("events") == before


def test_a_file_outlives_its_source_and_reaches_a_run_byte_for_byte(make_swarm):
    source = """
        cd out; cron-swarm handoff fetch "$SWARM_HANDOFF" >copy.bin
        cron-swarm handoff done --artifact copy.bin; rm copy.bin
    """
    swarm = make_swarm({"worker": {"command": script(source), "domain": ["out"]}})
    (swarm.root / "in.bin").write_bytes(BINARY)
    task = swarm.send("worker", attach=["in.bin"])
    (swarm.root / "in.bin").unlink()
    assert swarm.run("worker")["status"] == "ok"
    assert (
        base64.b64decode(swarm.call("handoff fetch", id=task, name="copy.bin")["base64"]) == BINARY
    )
    fetched = swarm.process("handoff", "fetch", task, "in.bin", text=False)
    assert fetched.out == BINARY


def test_an_external_node_is_told_how_to_hand_over_files_from_its_own_project(
    make_swarm, tmp_path_factory
):
    project = tmp_path_factory.mktemp("project")
    (notes := project / "notes.md").write_text("Notes")
    for settings, code in (({}, 3), ({"read": [str(project)]}, 0)):
        swarm = make_swarm({"ann": {"sandbox": True, **settings}, "bob": {}}, team="open")
        words = ("--to", "bob", "--text", "Read", "--attach", notes, "--as-node", "ann")
        sent = swarm.cli("handoff", "send", *words)
        assert (sent.code, "added to `read` of ann" in sent.err) == (code, code == 3)


def test_a_remote_caller_gives_content_and_never_a_path(team):
    def send(attach):
        given = {"to": "bob", "text": "work", "attach": [attach]}
        return invoke(team.opened, Actor("ann"), "handoff send", given, remote=True)

    with pytest.raises(Refused, match="file on the server"):
        send("swarm.yaml")
    task = send({"name": "../notes.md", "text": "Notes"})["id"]
    assert team.cli("handoff", "fetch", task, "notes.md", "--as-node", "bob").out == "Notes"


def test_a_file_that_holds_a_secret_is_not_stored(make_swarm, monkeypatch):
    monkeypatch.setenv("THE_KEY", "a-long-secret-value")
    nodes = {"worker": {"command": ["true"], "env": {"KEY": {"env": "THE_KEY"}}}}
    swarm = make_swarm(nodes, {"log.txt": "key=a-long-secret-value"})
    with pytest.raises(Refused, match="secret"):
        swarm.send("worker", attach=["log.txt"])


@pytest.mark.parametrize(
    ("given", "due"),
    [
        ("2030-01-31", "2030-01-31T22:59:59.000Z"),
        (" 2030-07-01 17:00 ", "2030-07-01T15:00:00.000Z"),
        ("2030-07-01t17:00z", "2030-07-01T17:00:00.000Z"),
    ],
)
def test_a_due_date_is_read_in_the_swarms_time_zone(team, given, due):
    team.configure(timezone="Europe/Berlin")
    assert team.handoff(team.send("ann", due=given))["due"] == due


def test_a_plain_swarm_never_sees_the_board(make_swarm):
    swarm = make_swarm({"lead": {"prompt": "p.md", "children": {"ann": {}}}}, {"p.md": "Lead."})
    task = swarm.send("lead")
    prompt = swarm.cli("run", "lead", "--dry-run").out
    assert [word for word in ("artifact", "review", "propose", "--needs") if word in prompt] == []
    assert not {"title", "reviewer", "artifacts"} & set(swarm.handoff(task))
    plain, _, board = swarm.cli("handoff", "send", "--help").out.partition("Board options:")
    assert ("--priority" in plain, "--reviewer" in plain, "--reviewer" in board) == (
        True,
        False,
        True,
    )
    plain, _, board = swarm.cli("handoff", "--help").out.partition("Board commands:")
    assert ("  claim" in plain, "  accept" in plain, "  accept" in board) == (True, False, True)
