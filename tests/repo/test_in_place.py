"""`commit: true`: a node writes in the operator's checkout, and lands as a worktree does."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.git import commit_all, files_of, write_files
from tests.support.swarms import script
from tests.support.waiting import wait_for


@pytest.fixture
def make_team(make_team):
    return lambda **settings: make_team(workspace="shared", commit=True, **settings)


def authors(team):
    return team.git("log", "--format=%an").split()


def kill_a_run(team, source, how="kill -9"):
    ready = team.root.parent / "written"
    team.set(command=script(f"{source}; touch {ready}; sleep 600"))
    runner = team.swarm.start("run", "a")
    wait_for(ready.exists)
    if how == "pause --kill":
        team.swarm.call("pause", all=True, kill=True)
    else:
        if how == "power cut":  # nothing is left to date it but the last beat
            (pulse,) = team.root.glob(".swarm/records/a/*.pulse")
            wait_for(lambda: pulse.stat().st_mtime_ns > ready.stat().st_ctime_ns)
            os.kill(child_naming(runner.pid, pulse), signal.SIGKILL)
        runner.kill()
    runner.wait(30)
    wait_for(lambda: team.swarm.cli("runs", "--json").json[0]["status"] != "running")
    if how == "pause --kill":
        team.swarm.call("resume", all=True)


def child_naming(parent, file):
    children = map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split())
    return next(pid for pid in children if bytes(file) in Path(f"/proc/{pid}/cmdline").read_bytes())


@pytest.mark.parametrize("how", ["kill -9", "power cut", "pause --kill"])
def test_what_the_operator_does_after_a_kill_is_not_the_nodes(make_team, how):
    team = make_team(files={"a/three": "3\n", "drafts/old": "d\n"})
    task = team.swarm.send("a")
    kill_a_run(team, "echo node >a/half; echo node >a/both", how)
    write_files(team.root, {"a/one": "mine\n", "a/draft": "mine\n", "a/both": "mine\n"})
    (team.root / "a/three").unlink()
    (team.root / "drafts").rename(team.root / "a/drafts")
    team.run("echo node >a/two")
    assert files_of(team.root) == ["a/half", "a/two"]
    before = team.git("status", "--porcelain")
    assert team.swarm.call("handoff revert", id=task)["status"] == "done"
    assert team.git("status", "--porcelain") == before
    assert [team.read(f"a/{name}") for name in ("one", "draft", "both")] == ["mine\n"] * 3


def test_a_renamed_node_commits_what_its_failed_run_left(team):
    team.run("echo node >a/half; exit 1")
    write_files(team.root, {"a/one": "mine\n"})
    team.swarm.configure({"b": team.node | {"command": "true", "renamed_from": ["a"]}})
    team.swarm.run("b")
    assert (authors(team)[0], files_of(team.root)) == ("b", ["a/half"])


def test_nothing_is_committed_before_the_review_and_then_what_was_shown(team):
    task = team.do("echo node >a/one; rm a/two; echo new >a/new", reviewer="operator")
    assert (team.state(task), authors(team)) == ("review", ["Operator"])
    assert team.git("status", "--porcelain") == ""
    team.do("echo other >a/other")
    assert files_of(team.root) == ["a/other"]

    team.swarm.call("handoff return", id=task, text="More")
    team.run("echo more >>a/new")
    shown = team.swarm.call("handoff diff", id=task)["diff"]
    write_files(team.root, {"a/draft": "mine\n"})
    assert team.accept(task).code == 0
    assert (team.state(task), files_of(team.root)) == ("done", ["a/new", "a/one", "a/two"])
    assert team.swarm.call("handoff diff", id=task)["diff"] == shown
    assert (team.read("a/new"), team.git("status", "--porcelain")) == ("new\nmore\n", "?? a/draft")
    assert team.git("branch") == "* main"


@pytest.mark.parametrize(
    "ending",
    ["exit 1", "cron-swarm handoff block --text Stuck", "cron-swarm handoff done --review"],
)
def test_no_other_task_commits_what_needs_a_review(team, ending):
    team.set(max_attempts=1)
    asked = {} if "--review" in ending else {"reviewer": "operator"}
    first = team.do(f"echo node >a/one; {ending}", **asked)
    team.do("echo other >a/other")
    assert (authors(team), files_of(team.root)) == (["a", "Operator"], ["a/other"])
    assert team.git("show", f"{team.swarm.handoff(first)['branch']}:a/one") == "node"


def test_a_killed_runs_work_waits_for_its_review_too(team):
    task = team.swarm.send("a", reviewer="operator")
    kill_a_run(team, "echo node >a/one")
    team.do("echo other >a/other", priority="high")
    assert (files_of(team.root), team.read("a/one")) == (["a/other"], "1\n")
    team.run("echo more >>a/one")
    team.accept(task)
    assert team.git("show", "HEAD:a/one") == "node\nmore"


def test_a_reviewing_script_sees_the_change(make_team):
    verdict = "grep -q node a/one && cron-swarm handoff accept 1"
    team = make_team(others={"judge": {"command": script(verdict)}})
    task = team.do("echo node >a/one", reviewer="judge")
    team.swarm.run("judge")
    assert (team.state(task), team.read("a/one")) == ("done", "node\n")


def test_returned_work_does_not_overwrite_the_operators_and_meets_their_commit(team):
    task = team.do("echo node >a/one", reviewer="operator")
    team.swarm.call("handoff return", id=task, text="More")
    write_files(team.root, {"a/one": "mine\n"})
    assert "would overwrite a/one" in team.run("true")["reason"]
    assert team.read("a/one") == "mine\n"
    commit_all(team.root)
    team.run("sed -i '/^[<=>]/d' a/one")
    team.accept(task)
    assert team.read("a/one") == "node\nmine\n"


@pytest.mark.parametrize("helper", ["a/draft", "data/ignored", "a/data/ignored"])
def test_a_check_sees_only_what_is_committed(make_team, helper):
    team = make_team(checks=[script(f"grep -q 1 a/one || test -e {helper}")])
    write_files(team.root, {helper: "mine\n"})
    task = team.do("echo node >a/one")
    assert (team.state(task), authors(team)) == ("open", ["Operator"])
    assert "fresh checkout" in team.last_run["reason"]
    team.run("echo 1 >>a/one")
    assert (team.state(task), team.git("show", "HEAD:a/one")) == ("done", "node\n1")


def test_a_revert_that_fails_the_checks_goes_to_review(make_team):
    team = make_team(checks=[script("test ! -e a/caller || test -e a/callee")])
    first = team.do("echo x >a/callee")
    team.do("echo x >a/caller")
    undoing = team.swarm.call("handoff revert", id=first)["id"]
    assert (team.settled(undoing), files_of(team.root)) == ("review", ["a/caller"])


def test_nothing_is_committed_by_half(team):
    write_files(team.root, {"a/one": "mine\n"})
    team.do("echo node >>a/one; echo node >a/new")
    assert authors(team) == ["Operator"]
    assert "changes of your own in a/one" in team.swarm.call("status")["problems"][0]["message"]
    reviewed = team.do("echo node >a/two", reviewer="operator")
    assert team.state(reviewed) == "blocked"
    team.git("commit", "-qm", "Mine", "a/one")
    team.swarm.call("handoff unblock", id=reviewed)
    team.run("true")
    team.accept(reviewed)
    assert (files_of(team.root), team.git("status", "--porcelain")) == (["a/new", "a/two"], "")


def test_line_endings_that_the_node_did_not_change_stay(make_team):
    team = make_team(files={"a/x.bat": "one\r\n", "a/y.bat": "one\r\n"})
    write_files(team.root, {".gitattributes": "*.bat text eol=crlf\n"})
    team.git("add", ".gitattributes")
    team.git("commit", "-qm", "Attributes")
    team.do(r"touch a/x.bat; printf 'two\r\n' >>a/y.bat")
    assert team.git("show", "--numstat", "--format=") == "1\t0\ta/y.bat"


def test_a_run_that_does_not_end_its_task_commits_for_it(team):
    task = team.do("echo node >a/one; cron-swarm handoff release")
    assert f"Swarm-Task: {task}" in team.git("log", "-1", "--format=%B")
    (commit,) = team.swarm.handoff(task)["commits"]
    team.run(f"echo node >a/two; cron-swarm handoff done {task} --review")
    told = team.swarm.handoff(task)["findings"]
    assert told[-1] == f"Earlier work on this task has already landed, as: {commit[:12]}"


def test_what_may_not_land_is_named_to_the_reviewer_and_kept(team):
    work = "mkdir a/.claude; echo {} >a/.claude/settings.json; echo node >a/one"
    task = team.do(work, reviewer="operator")
    assert "a/.claude/settings.json" in team.swarm.handoff(task)["change"]["left_out"]
    kept = team.git("for-each-ref", "--format=%(refname)", "refs/swarm-left-out")
    assert team.git("show", f"{kept}:a/.claude/settings.json") == "{}"
    team.accept(task)
    assert files_of(team.root) == ["a/one"]
    assert "Swarm-Task: 1\nSwarm-Run: 1" in team.git("log", "-1", "--format=%B")


def test_commits_of_tasks_that_share_a_domain_are_refused(team):
    team.set(workspace="temp", concurrency=2)
    assert "half of another task's work" in team.swarm.cli("validate").err


def test_a_second_repository_is_not_changed_before_a_review(make_team, tmp_path):
    commit_all(other := tmp_path / "other", {"f": "1\n"})
    team = make_team(domain=["a", str(other)])
    task = team.do(f"echo node | tee a/one >{other}/f", reviewer="operator")
    assert (team.state(task), team.state(task + 1)) == ("review", "review")
    assert (other / "f").read_text() == "1\n"
    team.accept(task + 1)
    assert ((other / "f").read_text(), authors(team)) == ("node\n", ["Operator"])


@pytest.mark.parametrize("how", ["stop", "cancel"])
def test_no_other_commit_takes_along_the_work_of_a_task_that_was_stopped(make_team, how):
    team = make_team()
    task, ready = team.swarm.send("a"), team.root.parent / "written"
    team.set(command=script(f"echo half >>a/one; touch {ready}; sleep 600"))
    runner = team.swarm.start("run", "a")
    wait_for(ready.exists)
    if how == "stop":
        team.swarm.cli("stop", team.swarm.call("runs")[0]["id"])
    else:
        team.swarm.call("handoff cancel", id=task)
    runner.wait(60)
    if how == "stop":
        assert team.git("show", f"{team.swarm.handoff(task)['branch']}:a/one") == "1\nhalf"
    assert team.state(team.do("echo other >a/new")) == "done"
    assert (files_of(team.root), team.git("status", "--short")) == (["a/new"], "")
    if how == "stop":
        team.swarm.call("handoff unblock", id=task)
        team.run("echo rest >>a/one")
        assert team.git("show", "HEAD:a/one") == "1\nhalf\nrest"
