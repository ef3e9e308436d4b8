"""A person may check a task's branch out, and commit to it."""

import re

import pytest

from tests.support.git import commit_all, files_of, git, write_files
from tests.support.swarms import script
from tests.support.waiting import wait_for

RELEASE = "cron-swarm handoff release"
CREDIT = "Operator <operator@example.com>"


@pytest.fixture
def team(make_team):
    return make_team(reviewer="operator")


def on_its_branch(team, task):
    team.git("switch", "-q", branch := team.swarm.handoff(task)["branch"])
    return branch


def credited(team):
    return team.git(
        "log", "-1", "--format=%(trailers:key=Co-authored-by,valueonly)", "main"
    ).strip()


def accept_until_it_lands(team, task):
    for _ in range(2):
        if team.settled(task) == "review":
            team.accept(task)
    assert team.settled(task) == "done"


def test_a_commit_outside_the_domain_lands_with_work_that_is_done_in_place(make_team, tmp_path):
    team = make_team(workspace="shared", commit=True)
    task = team.do("echo first >a/one", reviewer="operator")
    team.git("worktree", "add", "-q", tmp_path / "side", team.swarm.handoff(task)["branch"])
    commit_all(tmp_path / "side", {"notes": "mine\n", "help": "mine\n", "a/two": "mine\n"})
    team.git("worktree", "remove", tmp_path / "side")
    for _ in range(2):
        team.swarm.call("handoff return", id=task, text="More")
        team.run("cat a/two >>a/one")
        assert team.git("status", "--short") == ""
        team.swarm.cli("handoff", "show", task)
    accept_until_it_lands(team, task)
    assert files_of(team.root) == ["a/one", "a/two", "help", "notes"]
    assert (team.root / "a/one").read_text() == "first\nmine\nmine\n"
    assert (credited(team), team.git("status", "--short")) == (CREDIT, "")


@pytest.mark.parametrize("use", ["commit", "checkout", "linked", "rebase"])
def test_a_cancelled_tasks_branch_is_kept_and_that_is_said_once(team, tmp_path, use):
    task = team.do("echo node >a/one")
    branch = on_its_branch(team, task)
    if use == "commit":
        commit_all(team.root, {"a/two": "mine\n"})
    if use == "rebase":
        team.git("rebase", "--force-rebase", "--exec", "false", "main", check=False)
    if use in ("commit", "linked"):
        team.git("switch", "-q", "main")
    if use == "linked":
        team.git("worktree", "add", "-q", tmp_path / "side", branch)
    tip = team.git("rev-parse", branch)
    team.swarm.cli("handoff", "cancel", task)
    assert f"so it is kept: git log {branch}" in team.notices
    other = team.do("echo other >a/new")
    team.run("true")
    team.accept(other)
    assert team.git("rev-parse", branch) == tip
    assert team.notices.count(f"so it is kept: git log {branch}") == 1
    assert files_of(team.root, "main") == ["a/new"]  # that branch was not the other's base


def test_accepting_with_the_branch_checked_out_lands_on_the_base_and_spares_the_checkout(team):
    task = team.do("echo node >a/one")
    branch = on_its_branch(team, task)
    tip = team.git("rev-parse", "HEAD")
    write_files(team.root, {"a/two": "unsaved\n"})
    team.accept(task)
    assert (team.state(task), files_of(team.root, "main"), credited(team)) == (
        "done",
        ["a/one"],
        "",
    )
    assert team.git("status", "-sb") == f"## {branch}\n M a/two"
    assert team.git("rev-parse", "HEAD") == tip
    assert f"{branch} is over, but it is checked out" in team.notices
    team.set(base=branch)
    team.do("true")
    assert "is a task's branch" in team.last_run["reason"]


@pytest.mark.parametrize("how", ["commit", "amend", "rebase", "merge"])
def test_peoples_commits_outlast_runs_and_land_with_credit(team, how):
    task = team.do(f"echo node >a/one; {RELEASE}")
    commit_all(team.root, {"a/base": "newer\n"})
    branch = on_its_branch(team, task)
    write_files(team.root, {"notes": "mine\n"})  # outside the node's domain
    team.git("commit", "-qa", *(["--amend", "--no-edit"] if how == "amend" else ["-m", "Mine"]))
    if how in ("rebase", "merge"):
        team.git(how, "main")
    mine = team.git("rev-parse", "HEAD")
    team.git("switch", "-q", "main")
    commit_all(team.root, {"a/base": "newest\n"})
    team.run("echo more >a/two; echo stray >notes")
    assert "+mine" in team.swarm.call("handoff diff", id=task)["diff"]
    team.accept(task)
    assert (files_of(team.root), credited(team)) == (["a/one", "a/two", "notes"], CREDIT)
    assert team.read("notes") == "mine\n"
    team.git("merge-base", "--is-ancestor", mine, branch)
    assert f"has commits by {CREDIT}" in team.notices


def test_a_conflict_in_a_persons_file_outside_the_domain_is_left_to_them(team):
    task = team.do(f"echo node >a/one; {RELEASE}")
    commit_all(team.root, {"notes": "on the base\n"})
    on_its_branch(team, task)
    commit_all(team.root, {"notes": "on the branch\n"})
    attempts = team.swarm.handoff(task)["attempts"]
    assert "conflicts with main in notes, which a may not change" in team.run("true")["reason"]
    blocked = team.swarm.handoff(task)
    assert (blocked["status"], blocked["owner"]) == ("blocked", "operator")
    assert (blocked["attempts"], team.swarm.call("status")["holds"]) == (attempts, [])
    team.git("merge", "main", check=False)
    commit_all(team.root, {"notes": "both\n"})
    team.git("switch", "-q", "main")
    assert team.swarm.handoff(team.do("echo other >a/two"))["status"] == "review"
    team.swarm.call("handoff unblock", id=task)
    team.run("true")
    team.accept(task)
    assert (team.read("a/one"), team.read("notes")) == ("node\n", "both\n")


def test_a_task_goes_on_while_its_branch_is_checked_out_and_loses_neither_side(team):
    task = team.do(f"echo first >a/one; {RELEASE}")
    on_its_branch(team, task)
    tip = team.git("rev-parse", "HEAD")
    team.run(f"echo second >>a/one; {RELEASE}")
    assert (team.git("rev-parse", "HEAD"), team.git("status", "-s")) == (tip, "")
    team.git("merge", "--ff-only", re.search(r"git merge (\S+)", team.notices)[1])
    assert team.read("a/one") == "first\nsecond\n"
    team.run("echo third >>a/one")
    commit_all(team.root, {"a/two": "mine\n"})
    mine = team.git("rev-parse", "HEAD")
    assert {"+third", "+mine"} <= set(team.swarm.call("handoff diff", id=task)["diff"].split())
    team.accept(task)
    assert team.settled(task) == "review"  # nobody had been shown that commit
    team.accept(task)
    assert team.git("show", "main:a/one", "main:a/two").split() == [
        "first",
        "second",
        "third",
        "mine",
    ]
    assert (team.git("rev-parse", "HEAD"), team.git("status", "-s")) == (mine, "")
    assert credited(team) == CREDIT


@pytest.mark.parametrize(("name", "state"), [("a/two", "review"), ("a/one", "open")])
def test_a_commit_that_is_made_during_a_run_joins_its_work(team, tmp_path, name, state):
    task = team.do(f"echo first >a/one; {RELEASE}")
    team.git("worktree", "add", "-q", side := tmp_path / "side", team.swarm.handoff(task)["branch"])
    write_files(side, {name: "mine\n"})
    commit = "git -c user.name=Operator -c user.email=operator@example.com commit -qam Mine"
    team.run(f"echo second >a/one; cd {side}; {commit}")
    assert team.state(task) == state
    if state == "open":
        team.run("sed -i '/^[<=>]/d' a/one")
    accept_until_it_lands(team, task)
    assert {"second", "mine"} <= set((team.read("a/one") + team.read("a/two")).split())
    assert (git(side, "log", "-1", "--format=%s"), git(side, "status", "-s")) == ("Mine", "")


def test_a_branch_that_a_restored_store_does_not_know_takes_its_checkout_along(team):
    on_its_branch(team, team.do("echo old >a/old"))
    commit_all(team.root, {"a/two": "mine\n"})
    mine = team.git("rev-parse", "HEAD")
    team.swarm.configure()
    for file in team.root.glob(".swarm/*.db*"):
        file.unlink()
    assert team.swarm.cli("restore", "--empty").code == 0
    assert team.swarm.cli("resume", "--swarm").code == 0
    team.accept(team.do("echo new >a/new"))
    assert files_of(team.root, "main") == ["a/new"]
    assert (team.git("rev-parse", "HEAD"), team.git("status", "-s")) == (mine, "")
    assert f"It is now {team.git('branch', '--show-current')}." in team.notices


def test_the_notice_of_a_checked_out_branch_ends_once_the_branch_moves_again(team):
    def is_told():
        return any("is checked out" in each["text"] for each in team.swarm.call("inbox"))

    task = team.do(f"echo first >a/one; {RELEASE}")
    on_its_branch(team, task)
    team.run(f"echo second >>a/one; {RELEASE}")
    assert is_told()
    team.git("switch", "-q", "main")
    team.run("echo third >>a/one")
    assert (team.swarm.handoff(task)["status"], is_told()) == ("review", False)


def test_a_stopped_run_keeps_its_work_for_a_person_to_take_over(team, tmp_path):
    swarm, started = team.swarm, tmp_path / "started"
    task = swarm.send("a")
    source = f"echo node >a/one; cron-swarm handoff done --text Ready; touch {started}; sleep 99"
    team.set(command=script(source))
    runner = swarm.start("run", "a")
    wait_for(started.exists)
    assert f"Task {task} is blocked for you" in swarm.cli("stop", 1).out
    runner.wait(60)
    shown = swarm.handoff(task)
    assert (shown["status"], shown["owner"], shown["attempts"]) == ("blocked", "operator", 0)
    assert shown["branch"] in team.why(task)
    assert "run 1 has already ended, as stopped" in swarm.cli("stop", 1).err

    def commit_and_see_it(name, word):
        on_its_branch(team, task)
        commit_all(team.root, {name: f"{word}\n"})
        team.git("switch", "-q", "main")
        assert {"+node", f"+{word}"} <= set(swarm.cli("handoff", "diff", task).out.split())

    commit_and_see_it("a/two", "mine")
    swarm.call("handoff unblock", id=task)
    team.run("true")
    commit_and_see_it("a/three", "in-review")
    accept_until_it_lands(team, task)
    assert (files_of(team.root), credited(team)) == (["a/one", "a/three", "a/two"], CREDIT)
