"""An answer applies only to what was shown, and no question outlives its subject."""

import time

import pytest

from swarm.base.actor import AS_OPERATOR
from swarm.base.durations import DAY
from swarm.base.errors import Refused
from swarm.channels.shapes import Order
from swarm.core import threads
from swarm.core.wakes import work_waiting_since
from swarm.questions import mailed_tasks
from swarm.store.tables.approvals import Approval
from swarm.tasks.queue import has_work
from swarm.upkeep.outbox import KINDS, drain
from tests.approvals.test_hosts import CLOSED, HOST, exchange_letters, request
from tests.support.deploys import Site
from tests.support.swarms import script

pytestmark = pytest.mark.databases("sqlite")
on_both = pytest.mark.databases("sqlite", "postgres")
TEAM = {"lead": {"children": {"a": {}}}, "r": {}}


def finish(swarm, task, text):
    swarm.call("handoff claim", "a", id=task)
    swarm.call("handoff done", "a", text=text)


def block(swarm, task, text):
    swarm.call("handoff claim", "a", id=task)
    swarm.call("handoff block", "a", text=text, owner="lead")


def answers(swarm):
    with swarm.store.read() as tx:
        asked = tx.all(Approval.select().order_by(Approval.id.desc()))
        return [(each.kind, each.status, each.decided_by, each.reason) for each in asked]


def test_only_really_showing_a_new_result_counts_as_shown(make_swarm):
    swarm = make_swarm({"a": {"reviewer": ["r", "operator"]}, "r": {}, "b": {}})
    task = swarm.send("a")
    finish(swarm, task, "first")
    swarm.cli("handoff", "show", task)
    swarm.call("handoff return", "r", id=task, text="Again")
    finish(swarm, task, "second")
    swarm.call("handoff accept", "r", id=task)
    other = swarm.send("b")
    swarm.call("handoff claim", "b"), swarm.call("handoff block", "b", text="Which?")
    assert "second" not in swarm.cli("handoff", "show", other, "--wait").out
    swarm.cli("inbox"), swarm.cli("handoff", "list"), swarm.cli("handoff", "show", task, "--peek")
    for verb in ("accept", "return"):
        assert "replaced after you saw it" in swarm.cli("handoff", verb, task, "--text", "So").err
    assert "second" in swarm.cli("handoff", "show", task, "--wait").out
    assert swarm.call("handoff accept", id=task, text="Good")["status"] == "done"
    assert answers(swarm)[:3] == [
        ("review", "rejected", "r", "Again"),
        ("review", "approved", "r", None),
        ("review", "approved", "operator", "Good"),
    ]
    assert swarm.call("approval list") == []
    swarm.configure({"a": CLOSED})
    assert request(swarm)["id"] == 1


@on_both
def test_an_answer_to_one_blocker_does_not_land_on_the_next(make_swarm):
    swarm = make_swarm(TEAM)
    task = swarm.send("a")
    block(swarm, task, "Which logo?")
    seen = swarm.call("handoff show", id=task)["blocker_version"]
    swarm.call("handoff unblock", "lead", id=task, text="Blue")
    block(swarm, task, "May I drop the table?")
    with pytest.raises(Refused, match=r"replaced after you saw it.*drop the table"):
        swarm.call("handoff unblock", id=task, text="Yes")
    swarm.call("handoff show", id=task)
    with pytest.raises(Refused, match="replaced"):  # as from a page that was left open
        swarm.call("handoff unblock", id=task, text="Yes", blocker_version=seen)
    assert swarm.call("handoff unblock", id=task, text="No")["status"] == "open"
    block(swarm, task, "And now?")
    assert swarm.cli("backup", "b").code == swarm.cli("restore", "b").code == 0
    swarm.call("handoff cancel", id=task)
    assert answers(swarm) == [
        ("blocker", "approved", "lead", "Blue"),
        ("blocker", "approved", "operator", "No"),
        ("blocker", "expired", None, "the task is cancelled"),
    ]


def test_nor_does_a_reply_even_in_the_thread_of_a_task_by_telegram(make_swarm, telegram):
    swarm = make_swarm({"a": {}}, **telegram.config())
    task, asked = swarm.send("a"), []
    with swarm.store.write() as tx:
        threads.open_thread(tx, "task", "a: Mend it", ref=task, node="a")
    for question in ("Which logo?", "May I drop the table?"):
        if asked:
            swarm.call("handoff unblock", id=task)
        swarm.call("handoff claim", "a"), swarm.call("handoff block", "a", text=question)
        drain(swarm.opened, set(KINDS) - {"wake"})
        asked.append(telegram.wait_for(question))
    telegram.write("Yes", reply_to=asked[0])
    exchange_letters(swarm)
    telegram.wait_for("has a newer blocker: May I drop the table?")
    telegram.write("Never", reply_to=asked[1])
    exchange_letters(swarm)
    assert swarm.handoff(task)["history"][-1]["data"]["text"] == "Never"


def test_nor_does_that_of_a_run_which_was_briefed_with_the_first(make_swarm):
    """The run's own commands stand in for what the others do meanwhile."""
    swarm = make_swarm({"lead": {"command": "true", "children": {"a": {}}}})
    task = swarm.send("a")
    block(swarm, task, "Which logo?")
    others = "env -i HOME=$HOME PATH=/usr/bin:/bin " + " ".join(map(str, swarm.command("handoff")))
    lead = script(
        f"{others} unblock {task} && {others} claim --as-node a && "
        f"{others} block --as-node a --owner lead --text Drop? && "
        f"cron-swarm handoff unblock {task} --text Yes 2>&1 | tail -n 2"
    )
    swarm.configure({"lead": {"command": lead, "sandbox": False, "children": {"a": {}}}})
    assert "replaced after you saw it" in swarm.run("lead")["answer"]
    assert swarm.handoff(task)["status"] == "blocked"


@on_both
def test_a_rollback_does_not_ship_over_what_its_preview_never_showed(make_swarm):
    site = Site(make_swarm)
    good, bad = site.publish(text="good")["id"], site.publish(text="bad")["id"]
    assert site.call("deploy preview", id=good)["over"] == bad
    fix = site.publish(text="fix")["id"]
    for how in ({"to": good}, {}):
        with pytest.raises(Refused, match=f"deploy {fix} has run since your preview"):
            site.call("deploy rollback", target="post", **how)
    assert "-fix" in site.call("deploy preview", id=good)["diff"]
    with pytest.raises(Refused, match="since your preview"):
        site.call("deploy rollback", target="post", to=good, over=bad)
    site.publish("other")  # which it does not undo
    rollback = site.call("deploy rollback", target="post", to=good)["id"]
    site.ship(rollback)
    assert site.shipped()[-1] == "hello good"
    assert site.approval(rollback)["decided_by"] == "operator"


def test_a_new_preview_counts_when_deploys_ran_out_of_order(make_swarm):
    site = Site(make_swarm, {"files": ["posts"]})
    good = site.publish("old")["id"]
    site.write("two", "v1")
    older, newer = site.request("one"), site.request("two")
    for each in (newer, older):
        site.approve(each), site.ship(each)
        assert site.call("deploy preview", id=good)["over"] == each
    assert site.call("deploy rollback", target="post", to=good)["repeats"] == good


@pytest.mark.parametrize("order", ["as asked", "the newer first"])
def test_a_second_request_for_a_folder_is_asked_anew_only_for_what_it_did_not_show(
    make_swarm, order
):
    site = Site(make_swarm, {"files": ["posts"]})
    site.write("list", "old\n")
    site.publish("old")
    site.write("list", "one\nold\n")
    one = site.request("one")
    site.write("list", "two\none\nold\n")
    two = site.request("two")
    first, second = (one, two) if order == "as asked" else (two, one)
    site.approve(first), site.ship(first)
    if order == "as asked":
        site.approve(second)
        assert site.ship(second)["status"] == "succeeded"
    else:
        with pytest.raises(Refused, match="shown anew"):
            site.approve(second)
        assert "removed posts/two/index.html" in site.approval(two + 1)["changes"]


def test_with_no_mail_the_inbox_tells_of_a_lapse_once(make_swarm, time_machine):
    site = Site(make_swarm)
    asked = site.request()
    time_machine.move_to(time.time() + 30 * DAY)
    site.call("inbox")
    (item,) = site.call("inbox")
    assert item["kind"] == "notice"
    assert f"Request {asked} (post slug=hello) has expired" in item["text"]


@on_both
def test_words_given_with_a_yes_reach_the_next_run_and_call_for_none(make_swarm):
    swarm = make_swarm({"a": {"command": "cat"}})
    task = swarm.send("a", reviewer="operator")
    swarm.run("a")
    swarm.call("handoff accept", id=task, text="Next time, add a test")
    with swarm.store.read() as tx:
        assert not has_work(tx, "a")
        assert "a" not in work_waiting_since(tx)  # so it is not woken as if a wake had been lost
    assert "Next time, add a test" in swarm.run("a")["answer"]


@pytest.mark.parametrize("then", ["cancelled", "opened", "listed", "left"])
def test_a_request_for_a_host_is_closed_with_its_subject(make_swarm, then):
    swarm = make_swarm({"a": CLOSED})
    task = swarm.send("a")
    swarm.call("handoff claim", "a")
    request(swarm)
    swarm.call("handoff done", "a")
    if then == "cancelled":
        swarm.call("handoff cancel", id=task)
    else:
        network = "open" if then == "opened" else [HOST]
        swarm.configure({"b" if then == "left" else "a": CLOSED | {"network": network}})
    assert [item for item in swarm.call("inbox") if item["kind"] == "approval"] == []
    assert swarm.call("approval show", id=1)["status"] == "expired"
    if then in ("opened", "listed"):
        (part,) = (shown := swarm.handoff(task))["parts"]
        assert (shown["status"], f"a may reach {HOST}" in part["result"]) == ("open", True)


def test_a_deploy_request_goes_with_its_cancelled_task(make_swarm):
    site = Site(make_swarm)
    task = site.swarm.send("web")
    site.call("handoff claim", "web")
    asked = site.request()
    site.call("handoff cancel", id=task)
    with pytest.raises(Refused, match="was cancelled"):
        site.approve(asked)


def test_a_task_by_mail_is_confirmed_by_a_command_and_no_agent_reads_it_before(make_swarm):
    swarm = make_swarm({"a": {}})
    with swarm.store.write(AS_OPERATOR) as tx:
        order = Order("a", "a: Forged?", "Forged? Mend it", (("log.txt", b"x"),))
        mailed_tasks.ask(tx, threads.open_thread(tx, "order", order.subject), order)
    assert "Forged" not in str([swarm.call(each, "a") for each in ("approval list", "events")])
    (item,) = swarm.call("inbox")
    task = swarm.handoff(swarm.call("approval approve", id=item["id"], text="Today")["handoff"])
    assert (task["to"], task["attachments"][0]["name"]) == ("a", "log.txt")
    assert task["text"].endswith("the operator wrote: Today")
