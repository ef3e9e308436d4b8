import pytest

from tests.operating.steps import HOURLY
from tests.repo.team import Team
from tests.support.swarms import script

RELAY = "cron-swarm handoff send --to worker --text part --relay"


@pytest.fixture
def chain(make_swarm, clock):
    """External nodes, of which `lead` holds task 1."""

    def make(worker=None, **terms):
        swarm = make_swarm({"lead": {"children": {"worker": worker or {}, "other": {}}}})
        swarm.send("lead", **terms)
        swarm.call("handoff claim", "lead")

        def end(node, verb="done", *more):
            clock.shift(1)
            swarm.cli("--as-node", node, "handoff", "claim")
            ended = swarm.cli("--as-node", node, "handoff", verb, "--text", f"by {node}", *more)
            assert ended.code == 0, ended.err
            return swarm.handoff(1)

        return swarm, end

    return make


@pytest.mark.databases("sqlite", "postgres")
def test_a_result_finishes_the_task_and_leaves_nothing_to_read(chain):
    swarm, end = chain()
    swarm.send("worker", by="lead", relay=True)
    assert end("lead")["waiting_on"] == "parts"
    whole = end("worker")
    assert (whole["status"], whole["result"]) == ("done", "by worker")
    left = swarm.call("handoff list", status="unfinished")
    assert [(each["to"], each["text"]) for each in left] == [("operator", "by worker")]


@pytest.mark.parametrize(
    ("order", "status"), [(["other", "worker"], "done"), (["worker", "other"], "open")]
)
def test_it_must_be_the_last_to_end(chain, order, status):
    swarm, end = chain()
    swarm.send("other", by="lead"), swarm.send("worker", by="lead", relay=True)
    end("lead")
    assert [end(node)["status"] for node in order] == ["waiting", status]


@pytest.mark.parametrize("cancelled", [2, 3])
def test_any_part_that_does_not_succeed_reopens_it(chain, cancelled):
    swarm, end = chain()
    swarm.send("other", by="lead"), swarm.send("worker", by="lead", relay=True)
    end("lead")
    swarm.call("handoff cancel", id=cancelled)
    assert end("worker" if cancelled == 2 else "other")["status"] == "open"
    swarm.call("handoff claim", "lead")
    swarm.send("worker", "again", by="lead", relay=True)  # it has now seen that failure
    end("lead")
    assert end("worker")["status"] == "done"


def test_expect_holds_and_artifacts_come_along(chain):
    swarm, end = chain(expect=["post.md"])
    swarm.send("worker", by="lead", relay=True)
    end("lead")
    whole = end("worker")
    assert (whole["status"], whole["attempts"]) == ("open", 0)
    assert "post.md" in whole["history"][-1]["data"]["text"]
    swarm.call("handoff claim", "lead")
    swarm.send("worker", "again", by="lead", relay=True)
    end("lead")
    (swarm.root / "post.md").write_text("words")
    assert end("worker", "done", "--artifact", swarm.root / "post.md")["status"] == "done"
    assert swarm.call("handoff fetch", id=1)["name"] == "post.md"


def test_it_is_still_reviewed_and_a_return_goes_to_the_agent(chain):
    swarm, end = chain(reviewer="operator")
    swarm.send("worker", by="lead", relay=True)
    end("lead")
    assert end("worker")["status"] == "review"
    swarm.call("handoff return", id=1, text="no")
    assert swarm.handoff(1)["status"] == "open"


def test_a_private_result_is_not_passed_on_unread(chain):
    swarm, end = chain({"private": True})
    swarm.send("worker", by="lead", relay=True)
    end("lead")
    assert end("worker")["status"] == "open"


@pytest.mark.parametrize("more", [["--to", "worker", "--detach"], ["--to", "operator"]])
def test_what_is_no_part_cannot_be_relayed(chain, more):
    swarm, _ = chain()
    refused = swarm.cli("--as-node", "lead", "handoff", "send", "--text", "x", "--relay", *more)
    assert refused.code
    assert "--relay is for a part" in refused.err
    assert len(swarm.call("handoff list")) == 1


@pytest.mark.parametrize("passes", [True, False])
def test_checks_run_after_the_part_and_without_the_agent(make_swarm, serve, passes):
    work = f"{'touch made;' * passes} cron-swarm handoff done; echo the answer"
    lead = {"command": script(f"echo ran >> runs; {RELAY}"), "checks": ["test -e made"]}
    lead |= {"schedule": HOURLY, "max_attempts": 1}
    swarm = make_swarm(
        {"lead": lead | {"children": {"worker": {"command": script(work), "wake": True}}}}
    )
    whole = swarm.send("lead")
    swarm.run("lead")
    swarm.send("lead", "waits for a tick", priority="urgent")
    assert [run["node"] for run in serve(swarm)] == ["worker", "lead"]
    assert (swarm.root / "runs").read_text() == "ran\n"
    shown = swarm.handoff(whole)
    if passes:
        assert (shown["status"], shown["result"]) == ("done", "the answer")
    else:
        assert (shown["status"], shown["attempts"]) == ("open", 0)
        assert "test -e made" in shown["history"][-1]["data"]["text"]
    assert swarm.call("status")["holds"] == []


def test_a_worktrees_change_is_checked_reviewed_and_landed(make_swarm, serve):
    worker = {"command": "echo Fine", "wake": True}
    team = Team(
        make_swarm, children={"worker": worker}, checks=["grep new a/one"], reviewer="operator"
    )
    team.set(setup=["true"])
    task = team.do(f"echo new >> a/one; {RELAY}")
    assert [run["node"] for run in serve(team.swarm)] == ["worker", "a"]
    assert team.swarm.cli("logs", "a").out.count("setup: true") == 1  # for the checks alone
    assert (team.state(task), team.read("a/one")) == ("review", "1\n")
    team.accept(task)
    assert (team.settled(task), team.read("a/one")) == ("done", "1\nnew\n")
    team.assert_tidy()
