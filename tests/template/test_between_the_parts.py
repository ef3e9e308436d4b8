"""What the template met once worktrees, reviews and briefings were used together."""

from tests.repo.team import Team
from tests.support.git import files_of
from tests.support.model_nodes import ROLE, backend, model
from tests.support.swarms import script


def test_bytecode_that_tests_leave_does_not_land_though_nothing_ignores_it(make_swarm):
    team = Team(make_swarm, {"a/__pycache__/old.pyc": ""})
    team.do("cd a; echo 3 >one; rm __pycache__/old.pyc; echo x >__pycache__/new.pyc")
    assert files_of(team.root) == ["a/__pycache__/old.pyc", "a/one"]


def test_a_fixer_and_its_reviewer_are_told_what_they_could_not_guess(make_swarm, tmp_path):
    prompt = tmp_path / "prompt"
    reviewer = model("reads", setup=["echo ready"])
    reading = {"backends": {"reads": backend(f"cat >{prompt}; echo Read")}}
    team = Team(make_swarm, ROLE | {"package.json": "{}"}, {"r": reviewer}, reading, reviewer="r")
    task = team.do("cron-swarm handoff block --text Which")
    team.swarm.call("handoff unblock", id=task, text="The second, and rename it")
    team.run("echo 3 >a/two")
    team.swarm.run("r")
    assert "since been told:\n> The second, and rename it" in prompt.read_text()
    assert "of its own:\n  echo ready" in prompt.read_text()

    team.swarm.send("a", "More", reviewer="r")
    del team.node["command"]
    team.set(**model("reads"), domain=["."], setup=["npm ci"], checks=[script("cd a; make")])
    told = team.swarm.cli("run", "a", "--dry-run").out
    assert "left out, such as role.md, swarm.yaml." in told
    assert "needs the operator's review" in told
    assert "of its own:\n  npm ci" in told
    assert "passes: sh -ec 'cd a; make'" in told
    assert "--artifact" not in told
