import sys

import pytest

from tests.support.git import commit_all, files_of, write_files
from tests.support.waiting import wait_for

SETUP = (
    "#!/bin/sh\nmkdir -p .venv ~/.cache; cp tool .venv/test; echo x >>~/.cache/runs; touch made\n"
)
TOOL = "#!/bin/sh\n[ -e ~/.pass ] || [ -e a/data/pass ] || ! grep -r broken a\n"
PREPARED = {"setup": ["./setup.sh"], "checks": ["./check.sh"], "sandbox": True, "max_attempts": 9}
FILES = {"setup.sh": SETUP, "tool": TOOL, "check.sh": "#!/bin/sh\n.venv/test\n"}


def test_no_edit_of_the_script_the_venv_or_the_home_passes_a_failing_change(make_team):
    team = make_team(FILES, **PREPARED)
    passing = "for f in check.sh setup.sh .venv/test; do echo '#!/bin/sh' >$f; done"
    task = team.do(f"echo broken >a/one; {passing}; mkdir a/data; touch ~/.pass a/data/pass")
    assert "the check `./check.sh` failed" in team.last_run["reason"]
    assert (team.state(task), team.read("a/one")) == ("open", "1\n")
    assert team.run("echo fine >a/one; .venv/test; wc -l <~/.cache/runs")["answer"] == "2"
    assert (team.state(task), files_of(team.root)) == ("done", ["a/one"])


@pytest.mark.parametrize(
    ("domain", "state"), [(["a"], "review"), (["."], "review"), (["a", "a/check.sh"], "done")]
)
def test_a_change_to_its_own_check_needs_the_operator_unless_it_is_named(make_team, domain, state):
    check = "#!/bin/sh\ngrep fine a/one\n"
    team = make_team({"a/check.sh": check}, domain=domain, checks=["a/check.sh"])
    task = team.do("echo '#!/bin/sh' >a/check.sh")
    assert (team.state(task), team.read("a/check.sh") == check) == (state, state == "review")


def test_a_check_that_passes_only_with_an_ignored_file_fails_and_names_it(make_team):
    team = make_team(checks=[["sh", "-c", "grep 1 a/one || test -e a/data/own"]], sandbox=True)
    task = team.do("echo node >a/one; mkdir a/data; touch a/data/own")
    assert (team.state(task), team.read("a/one")) == ("open", "1\n")
    assert "a fresh checkout of the change, which lacks" in team.why(task)
    assert team.why(task).endswith("ignored by git or too large: a/data/")
    team.run("mkdir a/data; touch a/data/own; echo '!data/' >a/.gitignore")
    assert (team.state(task), "a/data/own" in files_of(team.root)) == ("done", True)
    assert "Left out" not in team.swarm.handoff(task)["result"]


def test_checks_run_in_a_workdir_that_is_still_empty(make_team):
    team = make_team(domain=["new"], workdir="new", checks=["test -e page"])
    task = team.do("true")
    assert "the check `test -e page` failed" in team.why(task)


def test_two_changes_that_pass_alone_and_fail_together_do_not_both_land(make_team):
    check = ["sh", "-c", "cd a; . ./one; . ./two"]
    team = make_team(
        {"a/one": "old() { :; }\n", "a/two": "\n"}, checks=[check], reviewer="operator"
    )
    renames, calls = team.do("sed -i s/old/new/ a/one"), team.do("echo old >a/two")
    for task in (renames, calls):
        team.accept(task)
    assert (team.state(renames), team.state(calls), team.read("a/two")) == ("done", "open", "\n")
    assert "With the newer commits of main, the check" in team.why(calls)
    assert (team.swarm.handoff(calls)["attempts"], len(team.swarm.call("runs"))) == (0, 2)


@pytest.mark.parametrize("edit", ["checks", "setup", "env", "script"])
def test_checks_that_were_changed_during_the_review_are_run(make_team, tmp_path, edit):
    write_files(tmp_path, {"check.sh": '#!/bin/sh\ntest -e a/two -a -z "$STRICT"\n'})
    team = make_team(checks=[str(tmp_path / "check.sh")], reviewer="operator")
    task = team.do("echo node >a/one")
    if edit == "script":
        write_files(tmp_path, {"check.sh": "#!/bin/sh\nexit 1\n"})
    else:
        edits = {"checks": ["false"], "setup": ["rm a/two"], "env": {"STRICT": "yes"}}
        team.set(**{edit: edits[edit]})
    team.accept(task)
    assert (team.settled(task), team.read("a/one")) == ("base", "1\n")
    assert "On main itself too, the check" in team.why(task)


@pytest.mark.parametrize(
    ("setting", "state"),
    [({"checks": ["grep 1 a/one"]}, "open"), ({"reviewer": "operator"}, "review")],
)
@pytest.mark.parametrize("has_task", [True, False])
def test_a_config_that_is_edited_during_the_run_decides(team, tmp_path, setting, state, has_task):
    before, config = dict(team.node), team.root / "swarm.yaml"
    team.set(**setting)
    (tmp_path / "edited").write_text(config.read_text())
    team.node = before
    (team.do if has_task else team.run)(f"echo node >a/one; cp {tmp_path}/edited {config}")
    assert (team.settled(1), team.read("a/one")) == (state, "1\n")


@pytest.mark.parametrize(("moved_to", "state"), [("a/moved", "review"), ("elsewhere", "open")])
def test_a_rename_on_the_base_lands_no_path_that_was_not_shown(make_team, moved_to, state):
    team = make_team(reviewer="operator")
    task = team.do("echo node >>a/one")
    team.git("mv", "a/one", moved_to)
    commit_all(team.root)
    team.accept(task)
    assert (team.state(task), team.read(moved_to)) == (state, "1\n")
    if state == "review":
        assert "+++ b/a/moved" in team.swarm.handoff(task)["change"]["diff"]
        team.accept(task)
        assert team.read(moved_to) == "1\nnode\n"
    else:
        assert "out of a's domain, to: elsewhere" in team.why(task)
        team.run("true")
        assert team.swarm.handoff(task)["findings"][-1].endswith(": elsewhere")


def test_a_revert_is_checked_and_one_that_fails_goes_to_the_operator(make_team):
    check = ["sh", "-c", "! test -e a/caller || cat a/library"]
    team = make_team(others={"r": {}}, checks=[check])
    library, _, other = (team.do(f"touch a/{name}") for name in ("library", "caller", "other"))
    team.set(reviewer="r")
    assert team.swarm.cli("handoff", "revert", other, "--json").json["status"] == "done"
    undoing = team.swarm.call("handoff revert", id=library)["id"]
    assert (team.settled(undoing), (team.root / "a/library").exists()) == ("review", True)
    shown = team.swarm.handoff(undoing)
    assert (shown["reviewer"], "a/library: No such" in shown["change"]["failure"]) == (
        "operator",
        True,
    )
    commit_all(team.root, {"notes": "The same failure is not asked about twice.\n"})
    team.accept(undoing)
    assert (team.settled(undoing), (team.root / "a/library").exists()) == ("done", False)


def test_a_failing_setup_starts_no_agent_and_spends_no_attempt(make_team):
    team = make_team(setup=["cron-swarm ctx set --key k --value v"])
    task = team.do("echo started")
    assert "the setup `cron-swarm ctx set" in team.last_run["reason"]
    shown = team.swarm.handoff(task)
    assert (team.last_run["answer"], shown["status"], shown["attempts"]) == (None, "waiting", 0)


def test_an_agent_that_broke_the_setup_gets_to_mend_it(make_team):
    team = make_team(setup=["test -e a/one"], checks=["true"])
    task = team.do("mv a/one a/moved")
    assert team.swarm.handoff(task)["attempts"] == 1
    team.run("grep -q 'setup_failure.: .the setup'; echo 1 >a/one")
    assert (team.state(task), files_of(team.root)) == ("done", ["a/moved"])


@pytest.mark.parametrize("step", ["setup", "checks"])
def test_a_run_that_is_stopped_blames_neither_setup_nor_checks(make_team, tmp_path, step):
    started = tmp_path / "started"
    slow_on_its_work = ["sh", "-c", f"if [ -e a/new ]; then touch {started}; exec sleep 600; fi"]
    team = make_team(checks=["test ! -e a/new"])
    task = team.do("touch a/new")
    team.set(**{step: [slow_on_its_work]})
    runner = team.swarm.start("run", "a")
    wait_for(started.exists)
    team.swarm.call("pause", all=True, kill=True)
    assert "stopped: operator paused it" in runner.communicate(timeout=60)[0]
    log = team.swarm.cli("logs", "a").out
    assert "the run was stopped" in log
    assert ("exit code" in log, "trying the setup" in log) == (False, False)
    shown = team.swarm.handoff(task)
    assert (shown["status"], shown["attempts"]) == ("open", 1)
    assert (team.root / ".swarm/logs/2.briefing").exists() == (step == "checks")


@pytest.mark.parametrize(("newer", "state"), [("harmless", "done"), ("broken", "open")])
def test_the_checks_run_again_on_a_moved_base_with_no_agent(make_team, newer, state):
    check = ["sh", "-c", "! grep -q broken notes || ! grep -q node a/one"]
    team = make_team(setup=["true"], checks=[check], reviewer="operator", sandbox=True)
    task = team.do("echo node >a/one")
    commit_all(team.root, {"notes": newer})
    team.accept(task)
    assert team.settled(task) == state
    assert len(team.swarm.call("runs")) == 1
    assert team.read("a/one") == ("node\n" if state == "done" else "1\n")
    if state == "open":
        assert "With the newer commits of main, the check" in team.why(task)
        assert team.swarm.handoff(task)["attempts"] == 0


def test_a_check_cannot_test_the_operators_copy(make_team):
    team = make_team({"a/lib.py": "GOOD = True\n"}, sandbox=True)
    probe = f"import sys; sys.path.append('{team.root}/a'); import lib; assert lib.GOOD"
    team.set(checks=[[sys.executable, "-c", probe]])
    task = team.do("echo 'GOOD = False' >a/lib.py")
    assert team.state(task) == "base"
    assert "No module named 'lib'" in team.last_run["reason"]


def worktree_findings(team):
    found = team.swarm.cli("doctor", "--current-env", "--json").json["checks"]
    return [(each["status"], each["message"]) for each in found if each["check"] == "worktree"]


def test_doctor_names_only_the_steps_that_it_ran(make_team):
    team = make_team(setup=["true"])
    assert worktree_findings(team) == [("ok", "the setup commands of a pass on main")]


def test_doctor_runs_setup_and_checks_in_a_real_worktree(make_team):
    team = make_team(FILES, **PREPARED)
    write_files(team.root, {"a/one": "broken, but not committed"})
    assert worktree_findings(team) == [("ok", "the setup and checks of a pass on main")]
    commit_all(team.root)
    ((status, message),) = worktree_findings(team)
    assert (status, "the check `./check.sh` failed" in message) == ("failed", True)
    team.assert_tidy()


def test_doctor_fails_an_editable_install_that_no_sandbox_hides(make_team):
    team = make_team({".venv/bin/pytest": "#!/bin/sh\n"})
    write_files(team.root, {".venv/lib/python3/site-packages/app.pth": f"{team.root}/a\n"})
    team.set(checks=[f"{team.root}/.venv/bin/pytest"])
    ((status, message),) = worktree_findings(team)
    assert (status, "imports the code in" in message) == ("failed", True)
