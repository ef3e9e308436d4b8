"""The `repo` template on real projects, from a task to a merged pull request on a real Gitea."""

import re
import shlex

import pytest

from tests.support.git import git
from tests.support.model_server import ModelServer, Shell, path_with
from tests.support.package_index import PackageIndex
from tests.support.programs import require_sandbox
from tests.support.repo_team import Players, node_project, python_project, use_stand_ins
from tests.support.waiting import wait_for


@pytest.mark.timeout(600)
@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
@pytest.mark.parametrize("make_project", [python_project, node_project])
def test_from_a_task_to_a_merge(make_project, make_swarm, forge, tmp_path, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("PATH", path_with("claude"))
    monkeypatch.setattr(
        "swarm.upkeep.outbox.start_wake", lambda *_: None
    )  # the test picks the order
    swarm, players = make_swarm({"none": {}}), Players()
    swarm.path.unlink()
    with PackageIndex(tmp_path / "index") as index, ModelServer(players) as model:
        project = make_project(swarm.root, index)
        git(swarm.root, "remote", "add", "origin", f"{forge.url}.git")
        forge.push(swarm.root)
        made = swarm.cli("init", "--template", "repo", "--forge-token", forge.token_file)
        assert (made.code, made.err) == (0, "")
        use_stand_ins(swarm.path, model, index)
        index.asked.clear()
        [check] = map(shlex.join, swarm.config.node("fixer").checks)

        def fix(line, *first):
            """Returns the run, and the prompt."""
            steps = [*first, f"echo '{line}' >>{project.source}", check]
            players.fix = [Shell("; ".join(steps)), f"Add {line}\n\nIt was missing."]
            return swarm.run("fixer"), players.last["fixer"].prompt

        def pushes(name, *first):
            run, prompt = fix(project.addition.format(name), *first)
            assert run["status"] == "ok", run
            assert (state(), run["network"]["refused"]) == ("review", [])
            assert project.passed in players.last["fixer"].results[0]
            assert swarm.run("reviewer")["status"] == "ok"
            assert state() == "pull_request"
            return prompt

        def state():
            task = swarm.handoff(part)
            return task["waiting_on"] or task["status"]

        def reopens():
            wait_for(lambda: swarm.cli("daemon", "--once") and state() != "pull_request")
            return state() == "open"

        whole = swarm.send("lead", "Add a constant")
        assert swarm.run("lead")["status"] == "ok"
        [part] = (each["id"] for each in swarm.handoff(whole)["parts"])
        if make_project is node_project:  # in which a setup costs a tenth of a venv
            assert "this is your last chance" in fix(project.breakage)[1]
            assert (state(), swarm.handoff(part)["attempts"], forge.pulls()) == ("open", 1, [])
            players.review = [Shell(check)]
            assert f"the check `{check}` failed" in pushes("one", f"sed -i '$d' {project.source}")
            assert project.passed in players.last["reviewer"].results[0]
            players.review = []
        else:
            swarm.path.write_text(re.sub(r"setup: \*\w+", "", swarm.path.read_text()))  # reviewer's
            pushes("one")
        [pull] = forge.pulls()
        branch = pull["head"]["ref"]

        forge.review(1, "Add a second too", lines=[(project.source, 1, "Here")])
        assert reopens()
        assert "Add a second too" in pushes("two")
        assert "Add a second too" in players.last["reviewer"].prompt
        forge.status(forge.tip(branch), "failure", "A third is missing")
        assert reopens()
        assert "A third is missing" in pushes("three")
        assert git(forge.bare, "rev-list", "--count", f"main..{branch}") == "3"
        assert git(forge.bare, "diff", "--name-only", "main", branch) == project.source

        asked = len(model.requests)
        forge.merge(1)
        assert not reopens()
        assert (state(), swarm.handoff(whole)["status"]) == ("done", "done")
        assert (len(model.requests), len(forge.pulls())) == (asked, 1)
        added = [project.addition.format(name) for name in ("one", "two", "three")]
        assert forge.file("main", project.source).splitlines()[-3:] == added
        assert any(path.startswith("/files/") for path in index.asked)
        assert git(swarm.root, "status", "--short") == "?? .swarm-prompts/\n?? swarm.yaml"
