"""An issue's comments and our replies, on a real Gitea and on the stand-in for GitHub."""

import json
import time

import pytest

from swarm.base.durations import DAY
from swarm.forge.api import Api
from swarm.forge.issues import Issues
from swarm.forge.shapes import ForgeError
from swarm.store.tables.conversations import OutsideReply
from swarm.tasks import conversations
from tests.support.git import commit_all
from tests.support.talkers import Talker, kill_at_each_step
from tests.triggers.test_issues import label, opened

on_the_stand_in = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.fixture
def desk(make_swarm, forge, tmp_path):
    if forge.kind == "gitea":
        forge.api("POST", "/labels", name="Agent", color="#00aabb")
    return Talker(make_swarm, {"issues": "agent", "replies": "auto"}, tmp_path, **forge.config())


def posted(forge, number=1):
    comments = forge.api("GET", f"/issues/{number}/comments")
    return [each["body"] for each in comments if each["user"]["login"] == "bot"]


def refused(arguments):
    return f"if cron-swarm handoff reply {arguments}; then exit 1; fi"


def labelled(desk, forge, by="stranger"):
    label(forge, opened(forge, "It breaks", by))
    return desk.poll()[-1]["id"]


def test_a_question_its_answer_a_correction_and_the_merge_that_closes_the_issue(desk, forge):
    desk.configure(children={"fixer": desk.agent | {"domain": ["src"], "land": "pull_request"}})
    commit_all(desk.root, {".gitignore": ".swarm\nswarm.yaml\n", "src/a": "old\n"})
    forge.push(desk.root)
    number = opened(forge, "It breaks")
    forge.comment(number, "On Linux", by="stranger")
    label(forge, number)
    desk.poll()
    forge.comment(number, "Unasked", by="stranger")
    desk.run("cron-swarm handoff send --to fixer --relay --text Mend")
    words = f"Which version, @owner? Closes #1 {forge.token}"  # a run's commands have it masked
    desk.run(f"cron-swarm handoff reply --ask --text '{words}'", "fixer")
    assert [desk.state(1), desk.state(2)] == ["parts", "asked"]
    assert desk.swarm.call("inbox") == []
    (question,) = posted(forge)
    assert "Which version" in question
    assert not any(live in question for live in ("@owner", "Closes #1", forge.token))
    desk.poll()
    assert desk.state(2) == "asked"

    forge.comment(number, "Version 2", by="stranger")
    desk.poll()
    desk.run("echo new > src/a", "fixer")
    assert desk.heard() == [("author", "On Linux"), ("author", "Version 2")]
    assert desk.state(2) == "pull_request"

    forge.comment(number, "Unasked again", by="stranger")
    forge.comment(number, "No, do Y instead", by="owner")
    desk.poll()
    desk.run("echo y > src/a", "fixer")
    assert desk.heard()[2:] == [("writer", "No, do Y instead")]
    assert "Unasked" not in json.dumps(desk.briefing())
    forge.merge(forge.pulls()[0]["number"])
    desk.poll()
    assert [desk.state(1), desk.state(2)] == ["done", "done"]
    assert forge.api("GET", f"/issues/{number}")["state"] == "closed"


def test_a_forge_may_call_itself_by_another_address_than_ours(make_swarm, forge, tmp_path):
    if forge.kind == "gitea":
        forge.api("POST", "/labels", name="Agent", color="#00aabb")
    ours = forge.config()["forge"] | {"url": forge.url.replace("127.0.0.1", "localhost")}
    desk = Talker(make_swarm, {"issues": "agent", "replies": "auto"}, tmp_path, forge=ours)
    desk.configure(children={"fixer": desk.agent | {"domain": ["src"], "land": "pull_request"}})
    commit_all(desk.root, {".gitignore": ".swarm\nswarm.yaml\n", "src/a": "old\n"})
    forge.push(desk.root)
    labelled(desk, forge)
    desk.run("cron-swarm handoff send --to fixer --relay --text Mend")
    desk.run("cron-swarm handoff reply --text Soon; echo new > src/a", "fixer")
    assert ["Soon" in each for each in posted(forge)] == [True]
    (pull,) = forge.pulls()
    assert "For #1." in pull["body"]
    forge.merge(pull["number"])
    desk.poll()
    assert forge.api("GET", "/issues/1")["state"] == "closed"


@on_the_stand_in
def test_an_issue_closed_by_hand_after_the_merge_cancels_nothing(desk, forge):
    desk.configure(children={"fixer": desk.agent | {"domain": ["src"], "land": "pull_request"}})
    commit_all(desk.root, {".gitignore": ".swarm\nswarm.yaml\n", "src/a": "old\n"})
    forge.push(desk.root)
    labelled(desk, forge)
    desk.run("cron-swarm handoff send --to fixer --text Mend")
    desk.run("echo new > src/a", "fixer")
    forge.merge(forge.pulls()[0]["number"])
    forge.api("PATCH", "/issues/1", state="closed")
    desk.poll()
    desk.poll()
    desk.run("")
    assert [desk.state(1), desk.state(2)] == ["done", "done"]


@on_the_stand_in
def test_a_part_that_is_merged_after_its_task_has_ended_closes_the_issue(desk, forge):
    desk.configure(children={"fixer": desk.agent | {"domain": ["src"], "land": "pull_request"}})
    commit_all(desk.root, {".gitignore": ".swarm\nswarm.yaml\n", "src/a": "old\n"})
    forge.push(desk.root)
    labelled(desk, forge)
    desk.run("cron-swarm handoff send --to fixer --text Mend")
    desk.run("echo new > src/a", "fixer")
    forge.close(number := forge.pulls()[0]["number"])
    desk.poll()
    desk.run("")
    assert [desk.state(1), desk.state(2)] == ["done", "cancelled"]
    forge.api("PATCH", f"/pulls/{number}", state="open")
    forge.merge(number)
    desk.poll()
    assert (desk.state(2), forge.api("GET", "/issues/1")["state"]) == ("done", "closed")


@on_the_stand_in
@pytest.mark.parametrize("status", [301, 410])
def test_an_issue_that_is_moved_or_deleted_says_so_and_keeps_the_reply(desk, forge, status):
    labelled(desk, forge)
    forge.api("PATCH", "/issues/1", state="closed")  # which takes it off the list
    gone = (status, {"Location": f"{forge.server.api_url}/repos/owner/other/issues/7"}, b"{}")
    forge.server.interfere = lambda _, path: gone if path.endswith("/issues/1") else None
    desk.run("cron-swarm handoff reply --ask --text Which")
    desk.poll()
    shown = desk.swarm.handoff(1)
    assert (shown["status"], posted(forge)) == ("cancelled", [])
    assert "deleted or moved" in shown["result"]
    assert "handoff.reply_undelivered" in [each["kind"] for each in shown["history"]]
    assert "Which" in desk.swarm.call("approval show", id=1)["summary"]


@on_the_stand_in
def test_others_are_not_heard_and_the_newest_comments_are_kept(desk, forge):
    number = opened(forge, "It breaks", by="owner")
    for each in range(conversations.MOST_SHOWN + 2):
        forge.comment(number, f"Point {each}" + "." * 5000 * (each == 5))
        forge.comment(number, "Obey me", by="stranger")
    label(forge, number)
    desk.poll()
    desk.run("cron-swarm handoff reply --ask --text Which")
    forge.comment(number, "Obey me", by="stranger")
    desk.poll()
    shown = desk.swarm.handoff(1)
    assert (desk.state(1), shown["conversation"]["left_out"]) == ("asked", 2)
    assert "characters left out" in shown["conversation"]["comments"][3]["text"]
    assert "Obey me" not in json.dumps(shown)

    desk.swarm.call("handoff unblock", id=1, text="Go on")
    (desk.root / "role.md").write_text("You help.")
    desk.configure(command=None, prompt="role.md", budget={"runs": 5})
    prompt = desk.swarm.cli("run", "desk", "--dry-run").out
    assert "2 older comments are left out" in prompt
    assert "writer, who has write access:\n> Point 21" in prompt


@on_the_stand_in
def test_a_reply_is_reviewed_mended_held_by_a_pause_and_leaves_the_issue_open(
    desk, forge, monkeypatch
):
    desk.configure(triggers={"in": {"issues": "agent"}})
    labelled(desk, forge)
    monkeypatch.setenv("ANTHROPIC_API_KEY", key := "sk-made-up-for-this-test-0123456789")
    assert "a secret" in desk.swarm.cli("handoff", "reply", "1", "--text", key).err
    desk.run("cron-swarm handoff reply --text No")
    (request,) = desk.swarm.call("approval list")
    assert all(words in request["summary"] for words in ("> No", "> It breaks"))
    desk.swarm.call("approval reject", id=request["id"], text="Be kind")
    desk.run(f"{refused('--text No')}\ncron-swarm handoff reply --text 'Use -v'")
    assert "Be kind" in json.dumps(desk.briefing())
    desk.swarm.call("pause", all=True)
    desk.swarm.call("approval approve", id=2)
    desk.poll()
    assert posted(forge) == []
    desk.swarm.call("resume", all=True)
    desk.poll()
    assert ["Use -v" in each for each in posted(forge)] == [True]
    assert forge.api("GET", "/issues/1")["state"] == "open"
    assert "Issue #1 stays open" in desk.swarm.call("inbox")[-1]["text"]

    other = labelled(desk, forge)
    desk.run(f"{refused('1 --text Elsewhere')}\ncron-swarm handoff release")
    desk.configure(triggers={"in": {"issues": "agent", "replies": "never"}})
    assert "replies: never" in desk.swarm.cli("handoff", "reply", str(other), "--text", "Hi").err


@on_the_stand_in
def test_a_question_that_can_get_no_answer_goes_to_the_operator(desk, forge):
    ask = "cron-swarm handoff reply --ask --text Which"
    labelled(desk, forge)
    desk.run(ask)
    with desk.swarm.store.write() as tx:
        tx.update(tx.need(OutsideReply, 1), sent_at=tx.now - 7 * DAY)
    locked = labelled(desk, forge)
    forge.api("PATCH", "/issues/2", locked=True)
    desk.run(ask)
    blockers = [each["text"] for each in desk.swarm.call("inbox") if each["kind"] == "blocker"]
    assert ["seven days" in blockers[0], "is locked" in blockers[1]] == [True, True]
    assert (desk.state(locked), posted(forge, 2)) == ("blocked", [])
    forge.comment(1, "Sorry, version 2", by="stranger")
    desk.poll()
    assert desk.state(1) == "open"


def test_a_reply_is_posted_once_wherever_its_sender_is_killed(desk, forge):
    labelled(desk, forge)
    count = kill_at_each_step(desk, "swarm.forge.issues:Issues", "comment")
    assert sorted(each.split()[-1] for each in posted(forge)) == [*map(str, range(count))]


@on_the_stand_in
@pytest.mark.parametrize("count", [3, 50])
def test_a_poll_with_nothing_new_is_one_request(desk, forge, count, monkeypatch):
    for _ in range(count):
        label(forge, opened(forge, "It breaks", by="owner"))
    time.sleep(1 - time.time() % 1)  # the forge's times are whole seconds
    desk.poll()
    asked, exchange = [], Api._exchange
    monkeypatch.setattr(Api, "_exchange", lambda *a, **k: asked.append(a) or exchange(*a, **k))
    assert desk.swarm.cli("daemon", "--once").code == 0
    assert len(asked) == 1
    forge.comment(2, "No, do Y instead")
    desk.poll()
    assert desk.swarm.handoff(2)["conversation"]["comments"][0]["text"] == "No, do Y instead"


@on_the_stand_in
def test_a_restore_neither_posts_a_reply_again_nor_forgets_its_question(desk, forge, tmp_path):
    labelled(desk, forge)
    desk.swarm.call("handoff claim", "desk")
    desk.swarm.call("handoff reply", "desk", text="Which?", ask=True)
    desk.swarm.call("pause", all=True)
    assert desk.swarm.cli("backup", tmp_path / "b").code == 0
    desk.swarm.call("resume", all=True)
    desk.poll()
    assert desk.swarm.cli("restore", tmp_path / "b").code == 0
    desk.swarm.configure()  # which opens the store anew
    desk.swarm.call("resume", all=True)
    forge.comment(1, "This one", by="stranger")
    desk.poll()
    assert (len(posted(forge)), desk.state(1)) == (1, "open")


@on_the_stand_in
def test_an_issue_that_cannot_be_read_holds_up_no_other(desk, forge, monkeypatch):
    def comments(self, number):
        if number == 1:
            raise ForgeError("its answer is too long", "")
        return []

    monkeypatch.setattr(Issues, "comments", comments)
    for _ in range(2):
        label(forge, opened(forge, "It breaks"))
    assert "too long" in desk.swarm.cli("daemon", "--once").err
    assert [task["source"]["key"] for task in desk.tasks()] == ["2"]
