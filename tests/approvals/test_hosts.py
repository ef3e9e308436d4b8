"""Requests for a host, and the operator's own commands."""

import time

import pytest
import time_machine

from swarm.base.errors import SwarmError
from swarm.daemon.listener import hear_once
from swarm.network.requests import EXPIRES, PENDING_PER_NODE
from swarm.upkeep.outbox import KINDS, drain
from tests.support.git import commit_all, git
from tests.support.internet import internet_fixture
from tests.support.mail import text_of
from tests.support.programs import require_sandbox
from tests.support.swarms import script
from tests.support.waiting import wait_for

pytestmark = pytest.mark.databases("sqlite")
internet = pytest.fixture(internet_fixture)

HOST = "packages.example.com"
CLOSED = {"command": "true", "sandbox": True, "network": ["*.listed.example.com"]}
FETCH = f"curl -fsS https://{HOST}/hello"


def request(swarm, host=HOST, by="a"):
    return swarm.call("network request", by, host=host, summary="For its packages")


def network_of(swarm, node="a"):
    return swarm.call("network list", node=node)[0]


def exchange_letters(swarm):
    assert hear_once(swarm.opened) == []
    assert drain(swarm.opened, set(KINDS) - {"wake"}) == []


def mail_with(swarm, post, words):
    """A sender that `run_on` has left finds no mail server there, and puts letters off."""

    def sent():
        with time_machine.travel(time.time() + 600):
            drain(swarm.opened, ["mail"])
        return [each for each in post.received() if words in each["Subject"] + text_of(each)]

    return wait_for(sent, f"a mail with {words!r}")[-1]


def run_on(internet, swarm, node="a"):
    require_sandbox()
    env = {"HOME": str(swarm.root.parent), "PATH": "/usr/bin:/bin"}
    return internet.run(swarm.command("run", node, "--json"), env).json


def test_a_refused_host_is_requested_allowed_by_mail_and_reached(make_swarm, post, internet):
    fetch_or_ask = script(f"{FETCH} || cron-swarm network request {HOST} --summary 'A greeting'")
    nodes = {name: CLOSED | {"command": fetch_or_ask} for name in "ab"}
    swarm = make_swarm(nodes, **post.config())
    exchange_letters(swarm)
    swarm.call("ctx set", node="a", key="deploy_mode", value="AUTO")
    task = swarm.send("a")
    assert run_on(internet, swarm)["network"] == {"reached": [], "refused": [HOST]}
    assert (swarm.handoff(task)["status"], network_of(swarm)["requested"]) == ("waiting", [HOST])

    asked = mail_with(swarm, post, f"Allow host 1: {HOST} for a")
    assert "A greeting" in text_of(asked)
    post.reply(asked, "!")
    assert hear_once(swarm.opened) == []
    mail_with(swarm, post, f"a may reach {HOST}")
    assert run_on(internet, swarm)["network"] == {"reached": [HOST], "refused": []}
    assert swarm.handoff(task)["result"] == "hello from outside"
    assert run_on(internet, swarm, "b")["network"]["refused"] == [HOST]

    assert swarm.cli("network", "revoke", HOST, "--node", "a").code == 0
    assert run_on(internet, swarm)["network"]["refused"] == [HOST]


def test_hosts_refused_to_checks_are_requested_and_offered_together(make_swarm, internet):
    check = script(f"curl -s https://other.example.com http://11.77.0.1; {FETCH}")
    agent = script("curl -s http://own.example.com")  # which could have asked, and did not
    swarm = make_swarm({"a": CLOSED | {"command": agent, "checks": [check], "max_attempts": 1}})
    tasks = [swarm.send("a", text) for text in ("One", "Two")]
    for task in tasks:
        assert run_on(internet, swarm)["status"] == "failed"
        assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("waiting", 0)
    assert network_of(swarm)["requested"] == ["other.example.com", HOST]
    checks = swarm.cli("doctor", "--current-env", "--quick", "--json").json["checks"]
    (offer,) = [each["fix"] for each in checks if each["check"] == "hosts"]
    for command in offer.split(" && "):
        assert swarm.cli(*command.split()[1:]).code == 0
    assert {each["status"] for each in swarm.call("approval list")} == {"approved"}
    assert run_on(internet, swarm)["status"] == "ok"
    assert [swarm.handoff(task)["status"] for task in tasks] == ["done", "open"]


def test_once_its_host_is_rejected_a_failing_check_spends_attempts(make_swarm):
    require_sandbox()
    swarm = make_swarm({"a": CLOSED | {"checks": [FETCH], "max_attempts": 1}})
    task = swarm.send("a")
    swarm.run("a")
    swarm.call("approval reject", id=1, text="Do without it")
    swarm.run("a")
    assert swarm.handoff(task)["status"] == "failed"


def test_a_host_refused_to_setup_is_requested_and_then_the_work_lands(make_swarm, internet):
    work = {"command": script("echo made > work/file"), "domain": ["work"], "setup": [FETCH]}
    swarm = make_swarm({"a": CLOSED | work})
    git(swarm.root, "init")
    commit_all(swarm.root, {"work/file": ""})
    task = swarm.send("a")
    assert run_on(internet, swarm)["excused"]
    (asked,) = swarm.call("approval list")
    assert (asked["kind"], asked["target"]) == ("network", HOST)
    swarm.call("approval approve", id=asked["id"])
    assert swarm.call("status")["holds"] == []
    assert run_on(internet, swarm)["network"] == {"reached": [HOST], "refused": []}
    assert swarm.handoff(task)["status"] == "done"


def test_by_telegram_words_decide_nothing_and_a_rejection_stands(make_swarm, telegram):
    swarm = make_swarm({"a": CLOSED}, **telegram.config())
    request(swarm), request(swarm, "other.example.com:22")
    exchange_letters(swarm)
    first, second = telegram.sent
    telegram.write("what for?", reply_to=first)
    telegram.press(second, "Allow")
    exchange_letters(swarm)
    assert network_of(swarm)["requested"] == [HOST]
    telegram.write("no: use the mirror", reply_to=first)
    telegram.press(first, "Allow")
    exchange_letters(swarm)
    assert network_of(swarm)["allowed"] == ["other.example.com:22"]
    with pytest.raises(SwarmError, match=r"rejected .*: use the mirror"):
        request(swarm)
    assert f"network allow {HOST} --node a" in swarm.cli("approval", "reopen", 1).err
    assert swarm.call("network allow", host=HOST, node="a")["allowed"][-1] == HOST


@pytest.mark.databases("sqlite", "postgres")
def test_requests_are_one_each_and_few_and_expire(make_swarm):
    swarm = make_swarm({"a": CLOSED})
    first = request(swarm)["id"]
    assert request(swarm, f"{HOST.upper()}:443")["id"] == first
    for number in range(PENDING_PER_NODE - 1):
        request(swarm, f"host{number}.example.com")
    with pytest.raises(SwarmError, match="already has 10 hosts waiting"):
        request(swarm, "other.example.com")
    with time_machine.travel(time.time() + EXPIRES + 1):
        assert swarm.cli("approval", "approve", first).code != 0
        assert request(swarm)["id"] != first
        assert network_of(swarm)["allowed"] == []


def test_what_cannot_be_asked_for_or_changed(make_swarm):
    swarm = make_swarm({"a": CLOSED, "free": {"command": "true"}})
    for host in ("*.example.com", "10.0.0.1", "localhost:8080", "db.internal", "router"):
        with pytest.raises(SwarmError, match="not one exact public name"):
            request(swarm, host)
    with pytest.raises(SwarmError, match="already"):
        request(swarm, "a.listed.example.com")
    with pytest.raises(SwarmError, match="is open"):
        request(swarm, by="free")
    with pytest.raises(SwarmError, match="operator"):
        swarm.call("network allow", "a", host=HOST, node="a")
    assert "swarm.yaml" in swarm.cli("network", "revoke", "a.listed.example.com", "--node", "a").err
    assert f"write {HOST}" in swarm.cli("network", "allow", f"https://{HOST}/x", "--node", "a").err
    assert swarm.call("approval list") == []


def test_the_operator_allows_a_mirror_but_only_the_file_opens_more(make_swarm):
    swarm = make_swarm({"a": CLOSED})
    mirror = ["nexus.corp", "nexus:8081", "10.0.0.5", "192.168.1.9:8081"]
    assert swarm.call("network allow", host=mirror, node="a")["allowed"] == mirror
    assert swarm.call("network revoke", host="10.0.0.5", node="a")["allowed"].count("10.0.0.5") == 0
    wider = ["*", "*.example.com", "localhost:8080", "a.localhost", "127.0.0.2", "0.0.0.0"]
    wider += ["169.254.0.7", "192.0.0.7", "100.64.0.7", "11.77.0.1", "[fd00::7]", "[::ffff:a00:5]"]
    for host in wider:
        with pytest.raises(SwarmError, match="not one exact name"):
            swarm.call("network allow", host=host, node="a")


def test_allowed_hosts_follow_a_rename(make_swarm):
    swarm = make_swarm({"a": CLOSED})
    swarm.call("network allow", host=HOST, node="a")
    swarm.configure({"b": CLOSED | {"renamed_from": "a"}})
    assert swarm.cli("network", "list", "--json").json[0]["allowed"] == [HOST]
