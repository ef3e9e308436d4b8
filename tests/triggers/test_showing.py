"""`trigger show`, and the operator's own words in place of a reply."""

import pytest

from swarm.base.errors import NotFound, Refused
from tests.support.mail import text_of
from tests.support.talkers import Talker, mail_to
from tests.support.triggers import PRINTS_EVENTS, Desk, fresh_mail


@pytest.mark.databases("sqlite", "postgres")
def test_a_trigger_shows_its_own_tasks_and_refusals_across_a_rename(make_swarm):
    other = {"command": ["cat", "others"]}
    triggers = {"triggers": {"in": PRINTS_EVENTS, "other": other}}
    desk = Desk(make_swarm, PRINTS_EVENTS, triggers, {"others": ""})
    desk.poll()
    desk.print_events("one", "two")
    with (desk.root / "events").open("a") as events:
        events.write("not JSON\n")
    (desk.root / "others").write_text('{"key": "x", "text": "X"}\nbad\nworse\nworst\n')
    desk.poll()
    desk.node["triggers"] = {"news": PRINTS_EVENTS, "other": other}
    desk.swarm.configure({"lead": {"children": {"desk": desk.node}}})
    desk.poll()
    shown = desk.swarm.call("trigger show", node="desk", name="news", limit=2)
    assert [task["source"]["key"] for task in shown["tasks"]] == ["one", "two"]
    (refused,) = shown["refused"]
    assert refused["reason"][:20] in desk.swarm.cli("trigger", "show", "desk", "news").out
    with pytest.raises(NotFound, match="its triggers: news, other"):
        desk.swarm.call("trigger show", node="desk", name="in")


def test_an_edited_question_is_sent_once_and_its_answer_still_unblocks(make_swarm, post, tmp_path):
    top, sender = post.config() | {"daily_summary": False}, "edited@example.net"
    desk = Talker(make_swarm, {"mail": "help@example.com"}, tmp_path, **top)
    post.deliver(fresh_mail(sender, "help@example.com", "It breaks"))
    (task,) = desk.poll()
    desk.run("cron-swarm handoff reply --ask --text 'Version?!'")
    edit = {"id": task["id"], "text": "Which version, please?", "instead_of": 1}
    with pytest.raises(Refused, match="only the operator"):
        desk.swarm.call("handoff reply", "desk", **edit)
    desk.swarm.call("handoff reply", **edit)
    with pytest.raises(Refused, match="already superseded"):
        desk.swarm.call("handoff reply", **edit)
    desk.poll()
    (question,) = mail_to(post, sender)
    assert text_of(question).startswith("Which version, please?")
    assert desk.state(task["id"]) == "asked"
    assert [r["status"] for r in desk.swarm.handoff(task["id"])["replies"]] == ["dropped", "sent"]
    thread = {"In_Reply_To": question["Message-ID"]}
    post.deliver(fresh_mail(sender, "help@example.com", "Re: It breaks", "Two", **thread))
    assert [each["status"] for each in desk.poll()] == ["open"]
