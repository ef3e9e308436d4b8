"""Mail servers that refuse, hang or answer oddly."""

import itertools
import socket
import socketserver
import threading
import time

import pytest
import time_machine

from swarm.daemon.listener import hear_once
from swarm.store.tables.outbox import Outbox
from swarm.upkeep.delivery import send_letter
from swarm.upkeep.outbox import drain
from tests.support.mail import text_of
from tests.support.swarms import script
from tests.support.waiting import wait_for

pytestmark = pytest.mark.databases("sqlite")


def waiting(swarm):
    with swarm.store.read() as tx:
        return tx.all(Outbox.select().where(Outbox.kind == "mail"))


def test_a_mail_refused_with_554_is_given_up_and_stays_in_the_inbox(make_swarm, post):
    swarm = make_swarm({"web": {}}, **post.config())
    swarm.send("operator", "Cheap pills ANSWER-554", "web")
    swarm.send("operator", "All is well", "web")
    assert drain(swarm.opened) == waiting(swarm) == []
    (notice,) = (each for each in swarm.call("inbox") if each["kind"] == "notice")
    assert "554 looks like spam" in notice["text"]
    assert "Cheap pills" in notice["text"]
    good, pointer = map(text_of, post.received())
    assert "All is well" in good
    assert f"handoff show {notice['id']}" in pointer
    assert "outbox" not in swarm.cli("status", "--json").out


@pytest.mark.parametrize(
    ("text", "address", "said"),
    [("ANSWER-451", "me@example.org", "451 looks"), ("Hello", "nobody@example.org", "550 no such")],
)
def test_a_refusal_that_may_pass_or_be_mended_keeps_the_mail(make_swarm, post, text, address, said):
    swarm = make_swarm({"web": {}}, **post.config() | {"operator": {"email": address}})
    swarm.send("operator", text, "web")
    for hours in range(3):
        with time_machine.travel(time.time() + hours * 3600):
            drain(swarm.opened)
    (problem,) = (each for each in swarm.call("status")["problems"] if said in each["message"])
    assert "network" not in problem["message"]
    assert len(waiting(swarm)) == 1


def test_one_refused_address_is_told_once_to_the_others(make_swarm, post, monkeypatch):
    ids = itertools.count()  # Gmail's refusals each have their own
    monkeypatch.setattr("swarm.channels.mail.smtp.one_line", lambda s, _: f"{s} {next(ids) % 5}")
    operator = {"email": [post.operator, "nobody@example.org"]}
    swarm = make_swarm({"web": {}}, **post.config() | {"operator": operator})
    for text in ("One", "Two"):
        swarm.send("operator", text, "web")
        assert drain(swarm.opened, ["message"]) == []
        for row in waiting(swarm):
            send_letter("mail", swarm.opened, row)
    (notice,) = (each for each in swarm.call("inbox") if each["kind"] == "notice")
    assert "nobody@example.org (550 no such user" in notice["text"]
    assert drain(swarm.opened) == waiting(swarm) == []
    assert ["do not reach" in text_of(each) for each in post.received()] == [False, True, False]


def test_no_command_run_or_agents_call_waits_for_a_server_that_hangs(make_swarm, post):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        smtp = f"smtp://127.0.0.1:{silent.getsockname()[1]}"
        nodes = {"web": {"command": script("cron-swarm handoff block --text Why")}, "ann": {}}
        swarm = make_swarm(nodes, **post.config(smtp=smtp))
        tasks = [swarm.send("ann"), swarm.send("web")]
        swarm.call("handoff claim", "ann")
        assert swarm.process("handoff", "block", "--text", "Why", "--as-node", "ann").code == 0
        assert swarm.process("run", "web").code == 0
        assert [swarm.handoff(each)["status"] for each in tasks] == ["blocked"] * 2
        wait_for(lambda: waiting(swarm)[0].taken_until, "the first mail to be on its way")
        # Had either waited, its mail would have timed out by now.
        assert [row.failures for row in waiting(swarm)] == [0, 0]


def test_an_agents_mail_goes_out_during_its_run_with_no_daemon(make_swarm, post):
    source = "cron-swarm handoff send --to operator --text Hello; exec sleep 600"
    swarm = make_swarm({"web": {"command": script(source)}}, **post.config())
    run = swarm.start("run", "web")
    post.wait_for("Hello")
    assert run.poll() is None


class _EmptyBridge(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"* OK ready\r\n")
        for line in self.rfile:
            tag, command = line.split()[:2]
            data = {b"CAPABILITY": b"* CAPABILITY IMAP4rev1\r\n"}
            data[b"EXAMINE"] = b"* 0 EXISTS\r\n* OK [UIDVALIDITY 1] ok\r\n"
            status = self.server.to_a_search if command == b"UID" else b"OK done"
            self.wfile.write(b"%s%s %s\r\n" % (data.get(command, b""), tag, status))


def test_proton_bridges_no_such_message_is_an_empty_mailbox(make_swarm, post):
    with socketserver.TCPServer(("127.0.0.1", 0), _EmptyBridge) as bridge:
        threading.Thread(target=bridge.serve_forever, args=(0.02,), daemon=True).start()
        imap = f"imap://127.0.0.1:{bridge.server_address[1]}"
        swarm = make_swarm({"web": {}}, **post.config(imap=imap))
        bridge.to_a_search = b"NO no such message"
        assert hear_once(swarm.opened) == []
        bridge.to_a_search = b"NO the index is broken"
        assert "the index is broken" in str(hear_once(swarm.opened)[0])
        bridge.shutdown()


def test_telegram_gives_up_what_it_will_never_take(make_swarm, telegram, monkeypatch):
    monkeypatch.setattr("swarm.channels.telegram.messages._ROOM", 10_000)  # over Telegram's limit
    swarm = make_swarm({"web": {}}, **telegram.config())
    swarm.send("operator", "long " * 1000, "web")
    assert drain(swarm.opened) == []
    assert "Not sent by telegram" in swarm.call("inbox")[0]["text"]
    telegram.wait_for("handoff show")
