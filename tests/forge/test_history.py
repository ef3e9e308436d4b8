"""Another base, large files, and the upkeep of the forge's copy."""

import pytest

from swarm.forge import remote
from tests.support.git import git, use_lfs
from tests.support.waiting import wait_for

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.mark.parametrize(
    ("forge", "is_in_time"), [("gitea", True), ("github", False)], indirect=["forge"]
)
def test_a_pull_request_that_is_pointed_at_another_base_goes_on_from_it(team, forge, is_in_time):
    task, branch = team.open_one()
    number = forge.pulls()[-1]["number"]
    forge.commit("next", {"README": "Next\n"}, start="main")
    forge.commit("main", {"only-on-main": "x\n"})
    forge.comment(number, "More, please")
    if not is_in_time:
        team.poll()
    forge.api("PATCH", f"/pulls/{number}", base="next")
    team.poll()
    if not is_in_time:
        team.run("touch src/b.txt")
        assert "next" in team.last_word(task)
    assert team.run("touch src/b.txt; cat README", says="")["answer"] == "Next"
    assert team.state(task) == "pull_request"
    changed = git(forge.bare, "diff", "--name-only", f"next...{branch}")
    assert changed.split() == ["src/a.txt", "src/b.txt"]


@on_github
def test_a_large_file_is_refused_and_nothing_is_pushed(team, forge, monkeypatch):
    use_lfs(team.swarm.root, monkeypatch)
    forge.push(team.swarm.root)
    task = team.send()
    team.run("echo large >src/x.bin")
    assert (team.state(task), forge.branches()) == ("open", ["main"])
    assert "Git LFS files cannot be pushed, so put back: src/x.bin" in team.last_word(task)
    team.run("mv src/x.bin src/x.txt")
    assert team.state(task) == "pull_request"


@on_github
def test_the_copy_is_repacked_and_loses_nothing(team, forge, monkeypatch):
    team.open_one()
    copy = remote.copy_of_the_forge(team.swarm.config, team.swarm.config.forge)
    listing = ("cat-file", "--batch-all-objects", "--batch-check")
    before = set(git(copy, *listing).splitlines())
    monkeypatch.setattr(remote, "_MOST_LOOSE", 3)
    forge.commit("main", {"README": "Newer\n"})
    remote.Remote(team.swarm.config, team.swarm.config.forge).fetch_base("main")
    assert int(git(copy, "count-objects").split()[0]) <= 3 < len(before)
    assert before < set(git(copy, *listing).splitlines())


@on_github
@pytest.mark.parametrize("moves", ["the base", "its branch"])
def test_what_is_pushed_has_passed_the_checks_with_what_others_pushed(team, forge, moves):
    check = ["sh", "-c", "! grep -q clash README || ! test -e src/new"]
    team.configure(checks=[check], reviewer="operator")
    task = team.send()
    team.run("echo first >src/first")
    team.swarm.cli("handoff", "accept", task)
    pull = forge.pulls()[-1]
    branch = pull["head"]["ref"]
    forge.review(pull["number"], "Add more")
    team.poll()
    team.run("touch src/new")
    forge.commit("main" if moves == "the base" else branch, {"README": "clash\n"})
    pushed = forge.tip(branch)
    team.swarm.cli("handoff", "accept", task)
    wait_for(lambda: team.state(task) != "merge", timeout=120)
    assert (team.state(task), forge.tip(branch)) == ("open", pushed)
    assert "the check `sh -c" in team.last_word(task)


@on_github
def test_a_workflow_is_pushed_only_after_the_operators_review(team, forge):
    team.configure(domain=["."])
    task = team.send()
    team.run("mkdir -p .gitea/workflows .claude; touch .gitea/workflows/ci .claude/settings.json")
    assert (team.state(task), forge.branches()) == ("review", ["main"])
    team.swarm.cli("handoff", "accept", task)
    (pull,) = forge.pulls()
    assert "the operator reviews it: .gitea/workflows/ci" in pull["body"]
    assert ".claude/settings.json" in pull["body"]


@on_github
def test_a_worktree_has_the_forge_as_its_origin_and_its_tags(team, forge):
    git(forge.bare, "tag", "-am", "First", "v1", "main")
    team.send()
    run = team.run("git remote get-url origin; git describe origin/main", says="")
    assert run["answer"].split() == [f"{forge.url}.git", "v1"]
