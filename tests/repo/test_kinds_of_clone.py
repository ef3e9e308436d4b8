"""Tasks work in shallow, sparse and partial clones."""

import shutil
import subprocess

import pytest

from tests.repo.team import FILES
from tests.support.git import commit_all, files_of, git

KINDS = {
    "shallow": ["--depth=1"],
    "blobless and sparse": ["--filter=blob:none", "--sparse"],
    "treeless, shallow and sparse": ["--filter=tree:0", "--depth=1", "--sparse"],
    "small files, sparse index": ["--filter=blob:limit=1", "--sparse", "-c", "index.sparse=true"],
}


@pytest.fixture
def clone_team(make_team, tmp_path):
    def make(options, **settings):
        team = make_team(**settings)
        upstream, copy = tmp_path / "upstream", tmp_path / "copy"
        commit_all(upstream, FILES | {"a/one": "0\n", "lib/deep/code": "old\n"})
        commit_all(upstream, {"a/one": "1\n", "lib/deep/code": "lib\n"})
        git(upstream, "config", "uploadpack.allowFilter", "true")
        git(tmp_path, "clone", "-q", *options, upstream.as_uri(), copy)
        for name in (".git", "a"):
            shutil.rmtree(team.root / name)
        shutil.copytree(copy, team.root, dirs_exist_ok=True)
        team.git("update-index", "--refresh")
        return team

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_a_task_has_every_file_and_lands_and_is_reverted(clone_team, tmp_path, kind):
    team = clone_team(KINDS[kind], checks=["grep lib lib/deep/code"], reviewer="operator")
    task = team.do("git status -s; git log -1 --format=%an; echo 2 >>a/one; rm a/two; touch a/new")
    assert team.last_run["answer"] == "Operator", team.last_run
    commit_all(tmp_path / "upstream", {"lib/deep/code": "newer lib\n"})
    team.git("pull", "-q", "--ff-only")
    team.accept(task)
    assert (team.settled(task), files_of(team.root)) == ("done", ["a/new", "a/one", "a/two"])
    assert team.git("status", "--porcelain") == ""
    assert not (team.root / "lib").exists() if "sparse" in kind else team.read("a/one") == "1\n2\n"
    undoing = team.swarm.call("handoff revert", id=task)["id"]
    assert (team.settled(undoing), team.git("diff", "origin/main")) == ("done", "")


@pytest.mark.parametrize("kind", KINDS)
def test_init_reads_a_workflow_that_is_not_checked_out(make_swarm, tmp_path, kind):
    upstream, copy = tmp_path / "upstream", tmp_path / "copy"
    workflow = "on: pull_request\njobs: {test: {steps: [{run: sh ci/test.sh}]}}\n"
    commit_all(upstream, {".github/workflows/ci.yml": workflow, "ci/test.sh": "pytest\n"})
    git(upstream, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *KINDS[kind], upstream.as_uri(), copy)
    made = make_swarm({"a": {"command": "true"}}).cli("init", "--template=repo", copy, "--json")
    assert made.json["proposed"]["checks"] == ["sh ci/test.sh"]


def test_files_that_cannot_be_fetched_cost_no_attempt_and_the_cure_works(clone_team, tmp_path):
    team = clone_team(KINDS["blobless and sparse"])
    (tmp_path / "upstream").rename(tmp_path / "away")
    task = team.do("echo 2 >a/one")
    assert "is a partial clone that lacks files" in team.last_run["reason"]
    assert (team.state(task), team.swarm.handoff(task)["attempts"]) == ("open", 0)
    (tmp_path / "away").rename(tmp_path / "upstream")
    cure = team.last_run["reason"].split("`")[-2]
    subprocess.run(cure, shell=True, cwd=team.root, check=True, capture_output=True)
    shutil.rmtree(tmp_path / "upstream")
    team.run("echo 2 >a/one")
    assert team.state(task) == "done"


@pytest.mark.parametrize("kind", ["blobless and sparse", "treeless, shallow and sparse"])
def test_doctor_and_a_node_that_commits_in_place_work_too(clone_team, kind):
    team = clone_team(KINDS[kind], workspace="shared", commit=True)
    for name, checks in {"a/new": [], "a/checked": ["cat lib/deep/code"]}.items():
        team.set(checks=checks)
        task = team.do(f"echo new >{name}")
        assert (team.state(task), files_of(team.root)) == ("done", [name]), team.notices
    team.set(workspace="worktree", env={"KEY": {"command": "echo a-long-secret-value"}})
    found = team.swarm.cli("doctor", "--current-env", "--json").json["checks"]
    assert [each for each in found if each["status"] == "failed"] == []


def test_files_come_from_whichever_remote_has_them(clone_team, tmp_path):
    team = clone_team(KINDS["blobless and sparse"], checks=["grep lib lib/deep/code"])
    (tmp_path / "upstream").rename(tmp_path / "mirror")
    team.git("remote", "add", "mirror", (tmp_path / "mirror").as_uri())
    team.git("config", "remote.mirror.promisor", "yes")
    assert team.state(team.do("echo 2 >a/one")) == "done"
