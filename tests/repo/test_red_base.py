"""A check that fails on the base too is the base's fault."""

import time

import pytest
import time_machine

from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.holds.obstacles import obstacle
from swarm.runner.rechecks import work_off_rechecks
from swarm.store.tables.handoffs import Handoff
from swarm.system import launch
from swarm.tasks import follow_ups
from swarm.upkeep.outbox import drain
from tests.support.git import commit_all, files_of
from tests.support.patches import replace_everywhere
from tests.support.swarms import script
from tests.support.waiting import wait_for

GREEN = "test ! -e a/red"


class Red:
    """A team whose base fails its first check. That counts how often it meets the bare base."""

    def __init__(self, make_team, folder, clock, *more_checks, **settings):
        self.trials, self.clock = folder / "trials", clock
        self.trials.touch()
        count = script(f"ls a/work* || echo >>{self.trials}; {GREEN}")
        settings = {"checks": [count, *more_checks], "max_attempts": 1} | settings
        self.team = make_team({"a/red": ""}, **settings)
        self.swarm, self.state = self.team.swarm, self.team.state

    def do(self, source="", **more):
        return self.team.do(f"touch a/work$SWARM_RUN; {source}\necho My answer", **more)

    def later(self, seconds=2 * MINUTE):
        self.clock.shift(seconds)
        drain(self.swarm.opened, ["merge"])
        work_off_rechecks(self.swarm.opened)

    def mend(self):
        self.team.git("rm", "-q", "a/red")
        commit_all(self.team.root)

    def go_on(self):
        """The agent must not run again."""
        self.team.run("exit 9")

    @property
    def tried(self):
        return len(self.trials.read_text())

    @property
    def problems(self):
        return {each["kind"]: each for each in self.swarm.call("status")["problems"]}


@pytest.fixture
def make_red(make_team, tmp_path, monkeypatch):
    replace_everywhere(launch.start_detached, lambda *_: 0, monkeypatch.setattr)
    with time_machine.travel(time.time()) as clock:
        yield lambda *checks, **settings: Red(make_team, tmp_path, clock, *checks, **settings)


@pytest.fixture
def red(make_red):
    return make_red()


def test_tasks_wait_at_no_cost_until_one_that_mends_the_base_has_landed(red):
    tasks = [red.do(), red.do(), red.do()]
    assert [red.state(each) for each in tasks] == ["base"] * 3
    shown = red.swarm.handoff(tasks[0])
    assert shown["attempts"] == 0
    assert "fails on main itself" in shown["wait"]["reason"]
    assert red.swarm.call("status")["holds"] == []
    assert red.problems.keys() == {"base"}
    assert "holds up task 1, task 2, task 3" in red.problems["base"]["message"]
    red.later()
    assert red.tried == 1
    red.later(HOUR)
    assert red.tried == 2

    assert red.state(red.do("rm a/red")) == "done"
    red.later(0)
    assert not red.problems
    for each in tasks:
        red.go_on()
        shown = red.swarm.handoff(each)
        assert (shown["status"], shown["result"]) == ("done", "My answer")
    assert len(list(red.team.root.glob("a/work*"))) == 4


def test_work_that_is_committed_in_place_waits_too(make_red):
    red = make_red(workspace="shared", commit=True)
    tasks = [red.do(), red.do()]
    assert [(red.state(n), red.swarm.handoff(n)["attempts"]) for n in tasks] == [("base", 0)] * 2
    assert red.problems.keys() == {"base"}
    red.team.git("rm", "-q", "a/red")
    red.team.git("commit", "-qm", "Mend the base", "a/red")
    red.later()
    for each in tasks:
        red.go_on()
        shown = red.swarm.handoff(each)
        assert (shown["status"], shown["result"]) == ("done", "My answer")
        assert len(files_of(red.team.root)) == 1
    assert len(red.team.git("ls-files", "a/work*").split()) == 2
    assert red.team.git("status", "--short", "a") == ""


def test_after_a_day_it_is_blocked_and_once_unblocked_it_spends_attempts(red):
    task = red.do()
    red.later(DAY - HOUR)
    assert red.state(task) == "base"
    red.later(HOUR)
    shown = red.swarm.handoff(task)
    assert (shown["status"], shown["owner"]) == ("blocked", "operator")
    assert "base" in red.problems
    red.swarm.call("handoff unblock", id=task)
    assert not red.problems
    red.team.run("true")
    assert red.state(task) == "failed"


def test_the_operator_may_give_the_base_to_the_agent_at_once(red):
    task = red.do()
    red.swarm.call("handoff unblock", id=task, text="Mend main")
    assert "Mend main" in red.team.run("cat; rm a/red")["answer"]
    assert red.state(task) == "done"


def test_a_second_check_that_the_change_breaks_is_its_own_fault(make_red):
    red = make_red("test ! -e a/mine")
    task = red.do("touch a/mine")
    assert red.state(task) == "failed"
    assert "`test '!' -e a/mine` failed" in red.swarm.handoff(task)["result"]
    assert red.state(red.do()) == "base"


def test_a_failure_that_the_red_base_had_hidden_goes_to_the_agent(make_red):
    red = make_red(checks=[script(f"{GREEN} && test ! -e a/mine")])
    task = red.do("touch a/mine")
    red.mend()
    red.later()
    red.go_on()
    assert (red.state(task), red.swarm.handoff(task)["attempts"]) == ("open", 0)
    red.team.run("rm a/mine")
    assert red.state(task) == "done"


def test_a_conflict_with_the_mended_base_goes_to_the_agent(red):
    task = red.do("echo mine >a/red")
    red.mend()
    red.later()
    red.go_on()
    assert red.state(task) == "open"
    assert "conflicts with newer commits in: a/red" in red.team.why(task)


def test_an_accepted_change_waits_for_a_base_that_has_turned_red_and_is_not_asked_again(make_red):
    red = make_red(reviewer="operator")
    red.mend()
    task = red.do()
    commit_all(red.team.root, {"a/red": ""})
    red.team.accept(task)
    assert red.state(task) == "base"
    red.mend()
    red.later()
    red.later()
    assert (red.state(task), red.swarm.handoff(task)["result"]) == ("done", "My answer")


def test_so_does_an_accepted_change_that_was_made_in_place(make_red):
    red = make_red(workspace="shared", commit=True)
    red.mend()
    task = red.do(reviewer="operator")
    commit_all(red.team.root, {"a/red": ""})
    red.team.accept(task)
    assert red.state(task) == "base"
    red.mend()
    red.later()
    red.later()
    assert (red.state(task), files_of(red.team.root)) == ("done", ["a/work1"])


@pytest.mark.parametrize(
    ("role", "is_accepted", "state"),
    [("author", False, "open"), ("author", True, "base"), ("writer", True, "open")],
)
def test_words_from_outside_are_read_before_a_waiting_result_counts(
    make_red, role, is_accepted, state
):
    red = make_red(reviewer="operator")
    if is_accepted:
        red.mend()
    task = red.do()
    if is_accepted:
        commit_all(red.team.root, {"a/red": ""})
        red.team.accept(task)
    words = follow_ups.Words("key", role, "Ann", time.time(), "Do it the other way")
    with red.swarm.opened.store.write() as tx:
        top = tx.need(Handoff, task)
        if role == "writer":
            assert follow_ups.hear_comments(tx, top, [words], [])
        elif is_accepted:  # A stranger's mail starts a task of its own.
            assert not follow_ups.can_take_mail(tx, top)
        else:
            follow_ups.hear_mail(tx, top, words)
    assert red.state(task) == state
    if state == "open":
        red.mend()
        red.team.run("echo The other way")
        assert red.swarm.handoff(task)["result"] == "The other way"


def test_a_flaky_check_costs_an_hour_and_no_attempt(make_red, tmp_path):
    red = make_red(checks=[script(f"cd {tmp_path}; test -e steady"), "test ! -e a/mine"])
    task = red.do()
    (tmp_path / "steady").touch()
    assert [red.state(each) for each in (task, red.do("touch a/mine"))] == ["base", "failed"]
    red.later(HOUR + MINUTE)
    red.go_on()
    assert (red.state(task), red.problems.get("base")) == ("done", None)


def test_a_setup_that_failed_a_while_ago_hides_no_red_check(make_red, tmp_path):
    red = make_red(setup=[script(f"cd {tmp_path}; test -e up")])
    first = red.do()
    (tmp_path / "up").touch()
    assert [red.state(each) for each in (first, red.do())] == ["base", "base"]


def test_work_with_no_task_becomes_one_that_waits(red):
    assert red.team.run("touch a/work")["status"] == "ok"
    red.later()
    assert (red.state(1), red.swarm.call("status")["holds"]) == ("base", [])
    red.mend()
    red.later()
    red.later()
    assert (red.team.root / "a/work").exists()


def test_a_setup_that_fails_on_the_base_keeps_it_waiting_and_a_new_config_frees_it(red):
    task = red.do()
    red.team.set(setup=["false"])
    red.later()
    assert red.problems["base"]["message"].startswith("`setup` fails on main itself")
    red.team.set(setup=["rm a/red"])
    red.later()
    assert red.state(task) == "open"


def test_a_setup_that_fails_on_the_base_holds_tasks_and_never_their_node(make_red):
    red = make_red(setup=[GREEN], checks=["true"])
    tasks = [red.do(), red.do(), red.do()]
    assert [red.state(each) for each in tasks] == ["base"] * 3
    assert (red.swarm.call("status")["holds"], red.team.last_run["answer"]) == ([], None)
    assert red.problems["base"]["message"].startswith("`setup` fails on main itself")
    red.swarm.call("handoff unblock", id=tasks[2])
    red.team.run("grep -q 'setup_failure.: .the setup' && rm a/red")
    assert red.state(tasks[2]) == "done"
    red.later(0)
    red.team.run("touch a/work; echo Its own answer")
    assert (red.swarm.handoff(tasks[0])["result"], red.problems) == ("Its own answer", {})


def test_one_that_has_to_mend_the_setup_spends_attempts(make_red):
    red = make_red(setup=[GREEN], checks=["true"])
    task = red.do()
    red.swarm.call("handoff unblock", id=task)
    red.team.run("touch a/work")
    assert red.state(task) == "failed"


def test_runs_with_no_task_are_backed_off_for_the_setup_and_hold_no_task(make_red):
    red = make_red(setup=[GREEN])
    for _ in range(3):
        red.team.run("true")

    def is_held():
        with red.swarm.opened.store.read() as tx:
            return obstacle(tx, tx.config.node("a")) is not None

    assert is_held()
    red.swarm.send("a")
    assert not is_held()


@pytest.mark.parametrize("when", ["during the run", "during the review"])
def test_finished_work_outlasts_a_setup_that_breaks(make_red, tmp_path, when):
    down = tmp_path / "down"
    setup = [script(f"cd {tmp_path}; test ! -e down")]
    red = make_red(setup=setup, checks=["true"], reviewer="operator")
    task = red.do(f"touch {down}" if when == "during the run" else "")
    if when == "during the review":
        down.touch()
        red.mend()
        red.team.accept(task)
    assert (red.state(task), red.swarm.call("status")["holds"]) == ("base", [])
    down.unlink()
    red.later(HOUR + MINUTE)
    if when == "during the run":
        red.go_on()
        red.team.accept(task)
    red.later()
    assert (red.team.settled(task), red.swarm.handoff(task)["result"]) == ("done", "My answer")


def test_a_new_limit_has_the_base_tried_at_once(red):
    red.do()
    red.team.set(timeout="2h")
    red.later()
    assert red.tried == 2


def test_a_cause_outside_the_repository_is_tried_on_request(make_red, tmp_path):
    red = make_red(checks=[script(f"cd {tmp_path}; test -e up")])
    task = red.do()
    (tmp_path / "up").touch()
    red.later()
    assert red.state(task) == "base"
    red.swarm.call("handoff retry", id=task)
    red.later(0)
    assert red.state(task) == "open"


def test_it_outlasts_a_restore_its_pause_and_a_rename(red, tmp_path):
    task = red.do()
    assert red.swarm.cli("backup", tmp_path / "backup").code == 0
    assert red.swarm.cli("restore", tmp_path / "backup").code == 0
    red.mend()
    red.later(2 * DAY)
    assert (red.state(task), red.tried) == ("base", 1)
    red.swarm.configure({"b": red.team.node | {"renamed_from": ["a"], "command": "false"}})
    red.swarm.call("resume", all=True)
    red.later()
    red.swarm.run("b")
    assert red.state(task) == "done"


def test_a_cancel_ends_the_problem_and_the_trials(red):
    task = red.do()
    red.swarm.call("handoff cancel", id=task)
    red.later(2 * HOUR)
    assert (red.problems, red.tried) == ({}, 1)
    red.swarm.call("handoff retry", id=task)
    red.team.run("touch a/work")
    assert red.state(task) == "base"


def test_a_trial_that_is_killed_is_made_again(make_red, tmp_path):
    slow, started = tmp_path / "slow", tmp_path / "started"
    red = make_red(setup=[script(f"if [ -e {slow} ]; then touch {started}; exec sleep 600; fi")])
    task = red.do()
    red.mend()
    slow.touch()
    red.swarm.call("handoff retry", id=task)
    trial = red.swarm.start("recheck")
    wait_for(started.exists)
    trial.kill()
    trial.communicate()
    slow.unlink()
    assert red.state(task) == "base"
    wait_for(lambda: red.later(0) or red.state(task) == "open")
