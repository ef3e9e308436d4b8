import time

import pytest
import time_machine

from swarm.upkeep.outbox import drain
from tests.support.git import commit_all, files_of, git, write_files
from tests.support.programs import require_sandbox
from tests.support.swarms import script
from tests.support.waiting import wait_for

GAMES = ("polybreak", "chronostone", "voidrunner", "dreadnought")
WAIT_FOR = "until [ -e {} ]; do sleep 0.1; done"


def notices(swarm):
    return [each["text"] for each in swarm.call("handoff list", kind="notice")]


def test_four_nodes_at_once_give_four_clean_commits_that_their_parent_is_told_of(make_swarm):
    require_sandbox()
    work = 'echo fixed >"games/$SWARM_NODE/input.lua"; ' + WAIT_FOR.format("go")
    game = {"command": script(f"{work}; echo Fix stuck keys"), "commit": True, "sandbox": True}
    children = {name: game | {"domain": [f"games/{name}"]} for name in GAMES}
    studio = {"prompt": "role.md", "children": children}
    swarm = make_swarm({"studio": studio}, {"role.md": "Lead.", "notes": "old"})
    commit_all(root := swarm.root, {".gitignore": "go\n"})
    write_files(root, {"notes": "staged", "draft": "untracked"})
    git(root, "add", "notes")
    runs = [swarm.start("run", name) for name in GAMES]
    wait_for(lambda: len(list(root.glob("games/*/input.lua"))) == 4)
    (root / "go").touch()
    assert [run.wait(120) for run in runs] == [0] * 4

    made = dict(line.split() for line in git(root, "log", "-4", "--format=%an %H").splitlines())
    assert {name: files_of(root, sha) for name, sha in made.items()} == {
        name: [f"games/{name}/input.lua"] for name in GAMES
    }
    assert git(root, "status", "--porcelain") == "M  notes\n?? draft"
    told = swarm.cli("run", "studio", "--dry-run", "--json").json
    assert {each["node"]: each["sha"] for each in told["briefing"]["commits"]} == made
    for name, sha in made.items():
        assert f"{sha[:12]} {name}: Fix stuck keys (games/{name}/input.lua)" in told["prompt"]

    swarm.configure({"studio": {"command": "true", "children": children}})
    swarm.run("studio")
    assert swarm.cli("run", "studio", "--dry-run", "--json").json["briefing"]["commits"] == []


def test_a_commit_that_cannot_be_made_fails_no_task_and_is_told_once(make_swarm):
    swarm = make_swarm({"a": {"command": script("date >a/f"), "domain": ["a"], "commit": True}})
    task = swarm.send("a")
    assert [swarm.run("a")["status"] for _ in range(2)] == ["ok", "ok"]
    assert swarm.handoff(task)["status"] == "done"
    (notice,) = notices(swarm)
    assert "git init" in notice


def test_the_operator_hears_what_was_quarantined_and_it_is_not_committed(make_swarm):
    require_sandbox()
    node = {"command": script("git init -q a/lib; echo x >a/lib/f"), "domain": ["a"]}
    swarm = make_swarm({"a": node | {"commit": True, "sandbox": True}})
    commit_all(swarm.root)
    swarm.run("a")
    assert files_of(swarm.root) == ["a/lib/f"]
    (notice,) = notices(swarm)
    assert notice.endswith(": a/lib/.git")


def in_worktrees(make_swarm, command, **settings):
    node = {"command": script(command), "domain": ["a"], "workspace": "worktree"} | settings
    swarm = make_swarm({"a": node, "reviewer": {}})
    commit_all(swarm.root, {"a/page": "old\n"})
    return swarm


def test_eighteen_tasks_at_once_get_eighteen_clean_worktrees(make_swarm, tmp_path):
    require_sandbox()
    work = 'test -z "$(git status --porcelain)"; ls a >/tmp/seen; mv /tmp/seen a/$SWARM_HANDOFF; '
    work += WAIT_FOR.format(tmp_path / "swarm/signals/go")
    swarm = in_worktrees(make_swarm, work, concurrency=18, sandbox=True)
    (swarm.root / "signals").mkdir()  # a run sees no file that is added at the top of the project
    tasks = [swarm.send("a", f"Task {number}") for number in range(18)]
    swarm.start("run", "a")
    wait_for(lambda: len(list(swarm.root.glob(".swarm/work/a/*/a/[0-9]*"))) == 18, timeout=180)
    (swarm.root / "signals/go").touch()
    wait_for(lambda: all(swarm.handoff(task)["status"] == "done" for task in tasks), timeout=180)
    assert {(swarm.root / f"a/{task}").read_text() for task in tasks} == {"page\n"}
    assert git(swarm.root, "log", "--format=%an").split() == ["a"] * 18 + ["Operator"]
    assert git(swarm.root, "status", "--porcelain") == "?? signals/"
    assert git(swarm.root, "branch") == "* main"
    assert len(git(swarm.root, "worktree", "list").splitlines()) == 1


def test_a_conflict_reopens_the_task_and_spends_no_attempt(make_swarm):
    swarm = in_worktrees(make_swarm, "echo node >a/page; cron-swarm handoff release")
    task = swarm.send("a")
    swarm.run("a")
    meanwhile = f"cd {swarm.root}; echo operator >a/page; "
    meanwhile += "git -c user.name=o -c user.email=o@example.com commit -qm edit a/page"
    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"command": script(meanwhile)}})
    swarm.run("a")
    shown = swarm.handoff(task)
    assert (shown["status"], shown["attempts"]) == ("open", 0)
    assert "conflicts with newer commits in: a/page" in shown["history"][-1]["data"]["text"]
    assert swarm.call("handoff list", kind="report") == []

    resolve = "sed -i '/^[<=>]/d' a/page; echo Kept both"
    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"command": script(resolve)}})
    swarm.run("a")
    assert (swarm.root / "a/page").read_text() == "node\noperator\n"
    assert [each["text"] for each in swarm.call("handoff list", kind="report")] == ["Kept both"]


def test_a_merge_waits_for_the_operators_uncommitted_file(make_swarm):
    swarm = in_worktrees(make_swarm, "echo node >a/page")
    write_files(swarm.root, {"a/page": "unsaved\n"})
    task = swarm.send("a")
    swarm.run("a")
    assert swarm.handoff(task)["waiting_on"] == "merge"
    assert "commit, stash or remove" in notices(swarm)[0]
    git(swarm.root, "stash")
    with time_machine.travel(time.time() + 3600):
        assert drain(swarm.opened, ["merge"]) == []
    assert swarm.handoff(task)["status"] == "done"
    assert (swarm.root / "a/page").read_text() == "node\n"


def test_checks_come_before_the_review_and_the_merge_after_it(make_swarm):
    not_just_one = ["sh", "-c", 'test "$(grep -c x a/page)" != 1']
    swarm = in_worktrees(make_swarm, "echo x >>a/page", checks=[not_just_one])
    task = swarm.send("a", reviewer="reviewer")
    swarm.run("a")
    assert swarm.handoff(task)["status"] == "open"
    swarm.run("a")
    shown = swarm.handoff(task)
    assert shown["status"] == "review"
    assert git(swarm.root, "diff", "--name-only", f"HEAD...{shown['branch']}") == "a/page"
    assert (swarm.root / "a/page").read_text() == "old\n"
    assert swarm.cli("handoff", "accept", task, "--as-node", "reviewer").code == 0
    assert swarm.handoff(task)["status"] == "done"
    assert (swarm.root / "a/page").read_text() == "old\nx\nx\n"


def test_idle_work_merges_at_once_and_a_cancelled_tasks_branch_is_dropped(make_swarm):
    swarm = in_worktrees(make_swarm, 'echo x >"a/f$SWARM_HANDOFF"; test -z "$SWARM_HANDOFF"')
    task = swarm.send("a")
    swarm.run("a")
    assert "task-1" in git(swarm.root, "branch")
    swarm.call("handoff cancel", id=task)
    swarm.run("a")
    assert files_of(swarm.root) == ["a/f"]
    assert git(swarm.root, "branch") == "* main"


@pytest.mark.parametrize(("workspace", "path"), [("worktree", "a/result"), ("temp", "result")])
def test_an_artifact_outlives_the_workspace_that_it_was_made_in(make_swarm, workspace, path):
    require_sandbox()
    work = f"echo 42 >{path}; cron-swarm handoff done --artifact {path}"
    swarm = in_worktrees(make_swarm, work, workspace=workspace, sandbox=True)
    task = swarm.send("a")
    assert swarm.run("a")["status"] == "ok"
    assert swarm.handoff(task)["status"] == "done"
    assert swarm.process("handoff", "fetch", task).out == "42\n"
