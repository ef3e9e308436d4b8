"""A task says why it waits and what cures that, and whether its change still stands."""

import pytest

from swarm.base.errors import Refused
from tests.repo.team import Team


@pytest.fixture
def team(make_swarm):
    return Team(make_swarm, reviewer="operator", others={"lead": {}})


def test_a_landing_that_waits_gives_its_reason_and_can_be_tried_now(team):
    task = team.do("echo uno > a/one")
    (team.root / "a/one").write_text("mine\n")
    team.accept(task)
    wait = team.swarm.handoff(task)["wait"]
    assert wait["reason"].startswith("landing would overwrite or remove a/one")
    assert wait["hint"].startswith("commit, stash or remove")
    assert f"handoff retry {task}" in team.swarm.cli("handoff", "show", task).out
    for _ in range(2):
        assert "waiting on merge" in team.swarm.cli("handoff", "retry", task).out
    (problem,) = team.swarm.call("status")["problems"]
    assert problem["message"].startswith(f"task {task} of a cannot land: landing would")
    assert team.read("a/one") == "mine\n"
    team.git("checkout", "a/one")
    assert f"task {task} is done" in team.swarm.cli("handoff", "retry", task).out
    assert team.read("a/one") == "uno\n"
    assert "wait" not in team.swarm.handoff(task)
    assert team.swarm.call("status")["healthy"]


def test_a_pause_is_the_reason_and_is_not_got_round(team):
    task, queued = team.do("echo uno > a/one"), team.swarm.send("a")
    team.swarm.call("pause", node="a", reason="Release day")
    team.accept(task)
    for each in (task, queued):
        assert team.swarm.handoff(each)["wait"]["reason"].endswith("Release day")
    with pytest.raises(Refused, match="cron-swarm resume a"):
        team.swarm.call("handoff retry", id=task)


def test_a_whole_names_its_parts_changes_and_their_reverts(make_swarm):
    team = Team(make_swarm)
    team.swarm.configure(
        {"lead": {"children": {"a": team.node | {"command": ["cp", "notes", "a/one"]}}}}
    )
    whole = team.swarm.send("lead")
    team.swarm.call("handoff claim", "lead")
    part = team.swarm.send("a", "Do it", "lead")
    team.swarm.run("a")
    assert team.settled(part) == "done"
    assert f"handoff diff {part}" in team.swarm.cli("handoff", "show", whole).out
    revert = team.swarm.call("handoff revert", id=part)["id"]
    assert f"part {part} reverted" in team.swarm.cli("handoff", "list").out
    team.swarm.call("handoff revert", id=revert)
    assert "reverted_parts" not in team.swarm.handoff(whole)
