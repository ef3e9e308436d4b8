import re
import shutil
import time

import pytest
import time_machine

from swarm.base import limits
from swarm.store.liveness import run_lock_path
from swarm.system.locks import is_held
from swarm.upkeep.housekeeping import upkeep
from tests.support.git import commit_all, files_of, git, write_files
from tests.support.programs import require_sandbox
from tests.support.swarms import ScratchSwarm, script
from tests.support.waiting import wait_for

RELEASE = "cron-swarm handoff release"


def kept_commit(text):
    return re.search(r"kept in commit (\w+)", text)[1]


def test_work_waits_on_its_branch_and_lands_as_one_commit(team):
    first = team.do(f"echo first >a/new; {RELEASE}")
    assert not (team.root / "a/new").exists()
    commit_all(team.root, {"a/two": "newer\n"})
    write_files(team.root, {"notes": "staged\n"})
    team.git("add", "notes")
    assert team.run("cat a/new a/two; rm a/one")["answer"] == "first\nnewer"
    assert team.state(first) == "done"
    assert files_of(team.root) == ["a/new", "a/one"]
    assert team.git("log", "--format=%an %s", "-2") == "a first\nOperator The operator's commit"
    assert team.git("status", "--porcelain") == "M  notes"
    assert team.swarm.handoff(first)["commits"] == [team.git("rev-parse", "HEAD")]
    team.assert_tidy()


def test_a_conflict_lands_only_once_its_markers_are_gone(team):
    task = team.do(f"echo node >a/one; {RELEASE}")
    commit_all(team.root, {"a/one": "operator\n"})
    run = team.run("cat a/one")
    assert run["answer"].splitlines()[1:4] == ["node", "=======", "operator"]
    assert "conflicts with newer commits in: a/one" in run["reason"]
    assert (team.swarm.handoff(task)["attempts"], team.read("a/one")) == (1, "operator\n")
    team.run("echo both >a/one")
    assert team.read("a/one") == "both\n"
    team.assert_tidy()


def test_everyday_git_works_and_only_the_domain_lands(make_team):
    other = {"b": {"domain": ["b"], "private": True, "env": {"KEY": {"file": "key"}}}}
    team = make_team({"b/ledger": "42\n", "key": "k"}, other, sandbox=True)
    team.git("tag", "v1")
    task = team.do(
        'test -z "$(git status -s)"; test "$(git describe --tags)" = v1; '
        "echo x >a/one; git checkout -- a/one; echo 3 >a/two; git stash -q; git stash pop -q; "
        "git commit -qam mine; git switch -qc other; sed -i s/n/stray/ notes; "
        "mkdir a/.claude a/data; echo {} >a/.claude/settings.json; touch a/data/big; "
        f"git init -q a/lib; echo x >a/lib/f; ! cat b/ledger; ! cat key; ! cat {team.root}/a/one; "
        f"! touch {team.root}/a/one; ! touch {team.root}/.git/objects/x; echo Worked"
    )
    assert team.last_run["answer"] == "Worked", team.last_run
    assert files_of(team.root) == ["a/lib/f", "a/two"]
    (report,) = team.swarm.call("handoff list", kind="report")
    assert report["text"] == team.swarm.handoff(task)["result"]
    assert ": notes, a/.claude/settings.json\n" in report["text"]
    assert report["text"].endswith("ignored by git or too large: a/data/")
    assert team.git("show", f"{kept_commit(report['text'])}:notes") == "stray"
    team.assert_tidy()


def test_no_hook_filter_or_driver_runs_whoever_wrote_it(team, tmp_path):
    ran = tmp_path / "ran"
    tool = f"#!/bin/sh\ntouch {ran}\n"
    hooks = ("post-checkout", "post-merge", "reference-transaction", "post-index-change", "tool")
    write_files(team.root, {f".git/hooks/{name}": tool for name in hooks})
    for key in ("merge.own.driver", "filter.own.smudge", "filter.own.clean", "diff.own.textconv"):
        team.git("config", key, team.root / ".git/hooks/tool")
    second = team.do("echo other >a/one", reviewer="operator")
    own = f"git config core.fsmonitor {team.root}/.git/hooks/tool"
    rules = r"printf '* merge=own diff=own\ntwo filter=own\n' >a/.gitattributes"
    team.do(f"echo node >a/one; touch a/two; {rules}; {own}")
    team.accept(second)
    assert "conflicts" in team.why(second)
    team.run("true")
    assert team.read("a/one") == "node\n"
    assert not ran.exists()


def test_a_file_that_has_a_filter_never_lands_without_it(make_team):
    team = make_team({".gitattributes": "*.enc filter=crypt\n", "a/old.enc": "x\n"}, base="main")
    team.git("config", "filter.crypt.clean", "rev")
    task = team.do("echo plain | tee a/new.enc stray.enc; echo node >a/one; rm .gitattributes")
    assert (team.state(task), team.read("a/one")) == ("open", "1\n")
    assert "git filter, so nothing lands; the work is kept without a/new.enc" in team.why(task)
    assert "+plain" not in team.git("log", "--all", "-p")
    team.run("mv a/old.enc a/moved.enc")
    assert (team.state(task), team.read("a/moved.enc")) == ("done", "x\n")


def test_submodules_are_there_and_what_is_written_in_one_is_kept_and_named(make_team, tmp_path):
    team = make_team(sandbox=True)
    commit_all(tmp_path / "library", {"code": "lib\n"})
    team.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "a/lib")
    commit_all(team.root)
    task = team.do(
        "cat a/lib/code; git -C a/lib log --format=%an; echo patch | tee a/lib/code >a/one"
    )
    result = team.swarm.handoff(task)["result"]
    assert result.startswith("lib\nOperator\n\nLeft out")
    assert team.git("show", f"{kept_commit(result)}:a/lib/code") == "patch"
    assert (files_of(team.root), team.read("a/lib/code")) == (["a/one"], "lib\n")


def test_the_whole_folder_as_domain_leaves_out_what_is_not_the_nodes(make_team):
    guarded = ["b/f", "job.sh", "role.md", "swarm.yaml"]
    team = make_team(
        dict.fromkeys(guarded[:-1], "#!/bin/sh\n") | {".gitignore": ""},
        {"b": {"prompt": "role.md", "domain": ["b"]}, "job": {"command": "./job.sh"}},
        domain=["."],
        sandbox=True,
    )
    team.do(f"for f in notes new {' '.join(guarded)}; do echo 'exit 1' >$f; done")
    assert files_of(team.root) == ["new", "notes"]
    team.set(domain=[".", ".github/workflows"])
    team.do("mkdir -p .github/workflows; echo on >.github/workflows/ci.yml")
    assert files_of(team.root) == [".github/workflows/ci.yml"]


def test_two_nodes_that_share_a_file_both_land(make_team):
    shared = {"shares": ["CHANGELOG.md"], "reviewer": "operator"}
    other = {"b": {"command": script("sed -i '$a last' CHANGELOG.md"), "domain": ["b"], **shared}}
    team = make_team({"CHANGELOG.md": "1\n2\n3\n"}, other, **shared)
    tasks = [team.do("sed -i '1i first' CHANGELOG.md"), team.swarm.send("b")]
    team.swarm.run("b")
    assert [team.accept(task).code for task in tasks] == [0, 0]
    assert team.read("CHANGELOG.md") == "first\n1\n2\n3\nlast\n"


def test_a_domain_of_one_file_that_is_not_there_yet(make_team):
    team = make_team(domain=["CHANGELOG.md"], sandbox=True)
    team.do("echo old >CHANGELOG.md; sed -i s/old/new/ CHANGELOG.md")
    assert team.read("CHANGELOG.md") == "new\n"
    team.set(workspace="shared")
    shown = team.swarm.cli("validate")
    assert "write workspace: worktree" in shown.out + shown.err


def test_a_domain_that_is_its_own_repository(make_swarm):
    require_sandbox()
    node = {"command": script("echo 2 >two; git status -s"), "workspace": "worktree"}
    swarm = make_swarm({"a": node | {"domain": ["a"], "sandbox": True}})
    assert "git init" in swarm.run("a")["reason"]
    (swarm.root / "a").mkdir(exist_ok=True)
    git(swarm.root / "a", "init", "-q")
    assert "commit once" in swarm.run("a")["reason"]
    commit_all(swarm.root / "a", {"one": "1\n"})
    assert swarm.run("a")["answer"] == "?? two"
    assert files_of(swarm.root / "a") == ["two"]


@pytest.mark.parametrize("workspace", ["shared", "worktree"])
@pytest.mark.parametrize("layout", ["linked", "subfolder"])
def test_git_works_in_ordinary_layouts_under_the_home(tmp_path, monkeypatch, layout, workspace):
    require_sandbox()
    monkeypatch.setenv("HOME", str(home := tmp_path / "operator"))
    commit_all(home / "app", {"team/a/one": "1\n", "a/one": "1\n"})
    git(home / "app", "worktree", "add", "-qb", "side", home / "linked")
    root = home / ("linked" if layout == "linked" else "app/team")
    node = {
        "command": script("echo 2 >a/one; git status -s a; git log --format=%an"),
        "commit": True,
    }
    swarm = ScratchSwarm(
        root, {"a": node | {"domain": ["a"], "workspace": workspace, "sandbox": True}}
    )
    try:
        assert swarm.run("a")["answer"] == " M a/one\nOperator"
    finally:
        swarm.close()
    assert git(root, "show", "HEAD:./a/one") == "2"


def test_a_new_task_with_an_old_id_starts_clean(team):
    team.do("echo old >a/failed; false")
    team.swarm.configure()
    for file in team.root.glob(".swarm/*.db*"):
        file.unlink()
    assert team.swarm.cli("restore", "--empty").code == 0
    assert team.swarm.cli("resume", "--swarm").code == 0
    assert team.do("echo new >a/new") == 1
    assert files_of(team.root) == ["a/new"]
    aside = re.search(r"It is now (\S+)\.", team.notices)[1]
    assert team.git("show", f"{aside}:a/failed") == "old"


def test_upkeep_saves_and_removes_the_worktree_of_a_killed_run(team):
    run = paused_while(team, "echo x >a/one; git stash -q; echo half >a/half")
    run.kill()
    run.wait()
    wait_for(lambda: upkeep(team.swarm.opened) or team.state(1) == "open")
    with time_machine.travel(time.time() + 600):
        team.swarm.cli("daemon", "--once")
    assert not list((team.root / ".swarm/work/a").iterdir())
    team.run("true")
    assert "git stash" in team.swarm.handoff(1)["result"]
    assert (team.state(1), files_of(team.root)) == ("done", ["a/half"])


@pytest.mark.parametrize("has_task", [True, False])
def test_a_node_that_is_renamed_after_a_kill_carries_on(team, has_task):
    run = paused_while(team, "echo half >a/half", has_task)
    run.kill()
    run.wait()
    wait_for(lambda: not is_held(run_lock_path(team.swarm.config, 1)))
    renamed = {"command": script("cat a/half >a/whole"), "renamed_from": ["a"]}
    team.swarm.configure({"b": team.node | renamed})
    assert team.swarm.run("b")["status"] == "ok"
    assert files_of(team.root) == ["a/half", "a/whole"]
    assert not list(team.root.glob(".swarm/work/*/*")) + list(team.root.glob(".swarm/*/a"))
    assert team.git("branch", "--format=%(refname:short)") == "main"


def paused_while(team, source, has_task=True):
    if has_task:
        team.swarm.send("a")
    team.set(command=script(f"{source}; touch {team.root.parent}/ready; sleep 300"))
    run = team.swarm.start("run", "a")
    wait_for((team.root.parent / "ready").exists)
    return run


def test_a_copy_made_during_a_run_saves_its_own_work_and_spares_the_original(team, tmp_path):
    paused_while(team, "echo half >a/half")
    shutil.copytree(team.root, tmp_path / "copy", ignore=shutil.ignore_patterns("socket"))
    copy = ScratchSwarm(tmp_path / "copy", {"a": team.node | {"command": "true"}})
    try:
        copy.run("a")
    finally:
        copy.close()
    assert files_of(copy.root) == ["a/half"]
    assert team.read(".swarm/work/a/task-1/a/half") == "half\n"
    assert team.git("branch") == "* main"
    assert files_of(team.root) != ["a/half"]


def test_a_full_disk_is_freed_of_what_a_dead_run_left(team, monkeypatch):
    run = paused_while(team, "echo half >a/half; mkdir a/data; truncate -s 20M a/data/x a/huge")
    run.kill()
    run.wait()
    monkeypatch.setattr(limits, "FREE_DISK_FLOOR_BYTES", 1 << 60)
    wait_for(lambda: upkeep(team.swarm.opened) or not list(team.root.glob(".swarm/work/a/*")))
    monkeypatch.setattr(limits, "FREE_DISK_FLOOR_BYTES", 0)
    wait_for(lambda: upkeep(team.swarm.opened) or team.state(1) == "open")
    team.run("true")
    assert files_of(team.root) == ["a/half"]
    assert "too large: a/data/, a/huge" in team.swarm.handoff(1)["result"]
