"""Each kind of worktree behaves as a fresh clone does in CI."""

import json

import pytest

from tests.support.git import commit_all, files_of, write_files
from tests.support.swarms import script

# As esbuild, tsc, uv, pytest and node's resolver do, it looks in each folder above.
LIKE_A_CLONE = """#!/bin/sh -ex
test "$CI" = true
test "$(git remote get-url origin)" = https://forge.example/me/app.git
test "$(git rev-parse origin/HEAD)" = "$(git rev-parse main)"
test "$(git rev-parse main@{upstream})" = "$(git rev-parse origin/main)"
git rev-parse --verify origin/stable
git describe | grep ^v1
if grep -r hunter2 .git; then exit 1; fi
test -d .git/hooks
while cd .. && [ "$PWD" != / ]; do
  for name in .git .gitignore .npmrc node_modules pyproject.toml tsconfig.test.json swarm.yaml; do
    test ! -e $name
  done
done
"""
PROJECT = {"like-a-clone": LIKE_A_CLONE, "pyproject.toml": "", "tsconfig.test.json": "{}"}


def test_the_agent_the_checks_a_reviewer_and_doctor_each_get_a_clone(make_team):
    judge = script("./like-a-clone; cron-swarm handoff accept 1")
    reviewer = {"r": {"command": judge, "sandbox": True, "setup": ["./like-a-clone"]}}
    steps = {"setup": ["./like-a-clone"], "checks": ["./like-a-clone"]}
    team = make_team(PROJECT, reviewer, domain=["."], sandbox=True, reviewer="r", **steps)
    write_files(team.root, {"node_modules/left/index.js": "", ".npmrc": "token=hunter2"})
    team.git("remote", "add", "origin", "https://me:hunter2@forge.example/me/app.git")
    team.git("update-ref", "refs/remotes/origin/stable", "HEAD")
    team.git("tag", "-am", "First", "v1")
    found = team.swarm.cli("doctor", "--current-env", "--json").json["checks"]
    assert {each["status"] for each in found if each["check"] == "worktree"} == {"ok"}
    task = team.do("./like-a-clone; echo node >a/one")
    assert team.state(task) == "review", team.last_run
    assert team.swarm.run("r")["status"] == "ok"
    assert (team.settled(task), files_of(team.root)) == ("done", ["a/one"])


@pytest.mark.parametrize(
    ("url", "seen"),
    [
        ("https://hunter2@forge.example/app?token=hunter2", "https://forge.example/app"),
        ("https://me:p@ss@forge.example/a@b", "https://forge.example/a@b"),
        ("ssh://git:hunter2@forge.example:22/app", "ssh://git@forge.example:22/app"),
        ("git@forge.example:me/app.git", "git@forge.example:me/app.git"),
        ('/srv/a "b" \\ #c', '/srv/a "b" \\ #c'),
    ],
)
def test_origin_holds_no_credential(team, url, seen):
    team.git("remote", "add", "origin", url)
    assert team.run("git remote get-url origin")["answer"] == seen


def test_with_no_remote_origin_is_the_operators_repository_and_takes_no_push(team):
    run = team.run("git fetch -q origin main; git push origin HEAD:pushed || echo refused")
    assert run["answer"] == "refused"
    team.assert_tidy()


def test_a_node_can_turn_ci_off_and_a_shared_workspace_has_none(make_team):
    team = make_team(env={"CI": "false"})
    assert team.run("echo $CI")["answer"] == "false"
    team.set(env={}, workspace="shared")
    assert team.run("echo ${CI-unset}")["answer"] == "unset"


def test_the_paths_that_a_run_sees_are_those_that_it_is_told_and_hands_over(make_team):
    team = make_team(sandbox=True, hide=["a/two"])
    task = team.do(
        "cat >/tmp/briefing; echo 1 >a/near; echo 2 >a/far; "
        "if cron-swarm handoff done --artifact $PWD/a/two; then exit 1; fi; cd a; "
        'cron-swarm handoff done --artifact near --artifact $PWD/far --text "$PWD"; '
        "cat /tmp/briefing"
    )
    shown = team.swarm.handoff(task)
    assert [each["name"] for each in shown["artifacts"]] == ["near", "far"]
    assert shown["result"] == "/run/cron-swarm/work/repo/a"
    assert json.dumps(shown["result"]) in team.swarm.cli("logs", "a").out


def test_no_empty_stand_in_lies_above_the_home(make_team):
    team = make_team(domain=["."], sandbox=True)
    commit_all(team.root, {"package.json": "{}"})
    assert team.run(f"test -e package.json -a ! -e {team.root}/package.json")["status"] == "ok"
