"""A short life that leaves rows in every table."""

from swarm.base.actor import Actor
from swarm.base.spending import Spending, Tokens
from swarm.core import machines, marks, node_state, problems, spending, threads
from swarm.core.commits import record_commit
from swarm.core.receipts import Retry
from swarm.ops.invoke import invoke
from swarm.store.tables.arrivals import Arrival, TriggerState, UnconfirmedTask
from swarm.store.tables.conversations import HeardComment, OutsideReply
from swarm.store.tables.nodes import AllowedHost, FormerName
from swarm.store.tables.pull_requests import PullRequest
from swarm.store.tables.runs import Run
from swarm.store.tables.threads import Reply
from tests.support.deploys import Site, site_nodes
from tests.support.swarms import script

NODES = site_nodes() | {"robot": {"command": script("echo 'Checked 12 links — 100% fine'")}}
SPENT = Spending(Tokens(input=1000, output=200), cost_usd=0.25)


def live_a_little(make_swarm, **top):
    site = Site(make_swarm, **top)
    swarm, call = site.swarm, site.call
    swarm.configure(NODES)

    swarm.send("robot", "Check the links")
    assert swarm.run("robot")["status"] == "ok"
    assert site.publish("hello", "<h1>Hello</h1>")["status"] == "succeeded"

    whole = swarm.send("web", "Publish the second post")
    call("handoff claim", "web")
    request = site.request("second", "<h1>Second</h1>")
    call("handoff done", "web")

    held = swarm.send("other", "Draw a logo", attach=[str(site.write("brief", "Blue, round"))])
    call("handoff claim", "other")
    call("handoff watch", id=held)
    swarm.send("other", "Print the logo", depends_on=[held])
    for value in ("v1", "v2"):
        call("ctx set", "boss", key="theme", value=value)
    call("lesson add", node="boss", text="Write plainly")
    reviewed = swarm.send("boss", "Choose a name")
    call("handoff claim", "boss", id=reviewed)
    call("handoff done", "boss", id=reviewed, text="Heron", review=True)
    call("handoff show", id=reviewed)
    call("pause", node="robot")
    call("token create", node="other")
    given = {"key": "mood", "value": "calm"}
    invoke(swarm.opened, Actor("other"), "ctx set", given, remote=True, retry=Retry("key", "one"))

    # What needs git, a mail server, a model or a second machine.
    with swarm.store.write() as tx:
        record_commit(tx, "web", whole, "site", "0" * 40, "Add a post", ["posts/second"])
        onto = "0" * 40
        tx.insert(PullRequest, task_id=whole, branch="post", first_onto=onto, heard=[])
        thread = threads.open_thread(tx, "deploy", "Approve deploy", ref=request, node="web")
        threads.admit_token(tx, thread, "token")
        tx.insert(Reply, identity="mail:<1@example.com>", thread_id=thread.id)
        tx.insert(Arrival, node="web", trigger="bugs", digest="0" * 32, task_id=whole)
        tx.insert(UnconfirmedTask, thread_id=thread.id, node="web", text="Fix it", files=[])
        tx.insert(TriggerState, node="web", trigger="bugs", polled_at=tx.now, task_id=whole)
        _converse(tx, whole)
        tx.insert(AllowedHost, node="web", host="example.com", allowed_at=tx.now)
        tx.insert(FormerName, node="web", name="site")
        spending.book(tx, spending.begin(tx, tx.need(Run, 1), "claude"), SPENT)
        problems.report(tx, "left-out", problems.Subject(node="web"), "A file was left out.")
        node_state.note(tx, "other", seen_at=tx.now)
        machines.note_sighting(tx, "box")
        marks.BOARD_URL.set(tx, "http://localhost:8765")
    return swarm


def _converse(tx, task):
    issue = "https://forge.example.com/me/site/issues/1"
    both = {"task_id": task, "thread": issue}
    tx.insert(
        HeardComment,
        **both,
        key="1",
        role="author",
        name="author",
        written_at=tx.now,
        text="Any news?",
    )
    sent = {
        "recipient": issue,
        "status": "sent",
        "key": "2",
        "created_at": tx.now,
        "sent_at": tx.now,
    }
    words = {"text": "Soon", "body": "Soon"}
    tx.insert(OutsideReply, **both, **sent, **words, id=100, part_id=task, is_open=False, heard=1)
