"""No problem outlives its cause, and none ends before it."""

import re
from pathlib import Path
from typing import get_args

import pytest

import swarm as product
from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.core import problems
from swarm.core.problem_kinds import RULES
from swarm.core.problems import SWARM, Subject
from swarm.store.tables.problems import ProblemKind
from tests.operating import steps

TRIGGERS = {"feed": {"command": "true", "every": "1h"}}
ANN = {"command": "true", "triggers": TRIGGERS}


def report(swarm, kind, subject, message, **more):
    with swarm.store.write() as tx:
        problems.report(tx, kind, subject, message, **more)


def end(swarm, kind, subject):
    with swarm.store.write() as tx:
        problems.end(tx, kind, subject)


def inbox(swarm):
    return [each["text"] for each in swarm.call("inbox")]


def rows(swarm):
    with swarm.store.read() as tx:
        return [(each.kind, each.node) for each in problems.all_problems(tx)]


def test_each_kind_has_a_rule_and_nothing_tells_the_operator_another_way():
    assert RULES.keys() == set(get_args(ProblemKind))
    sources = Path(product.__file__).parent.rglob("*.py")
    direct = re.compile(r"notify\(\s*tx,\s*OPERATOR")
    assert [path.name for path in sources if direct.search(path.read_text())] == []


def test_what_stands_is_told_once_and_known_by_its_subject_not_its_words(make_swarm):
    swarm = make_swarm({"ann": {}})
    here, there = Subject(topic="here"), Subject(topic="there")
    for figure in (1, 2):
        report(swarm, "backup", here, "No room", notice=f"No room: {figure}")
    report(swarm, "backup", there, "No room")
    assert inbox(swarm) == ["No room: 1", "No room"]
    report(swarm, "backup", here, "Not yours")
    assert inbox(swarm) == ["No room", "Not yours"]
    end(swarm, "backup", here)
    assert inbox(swarm) == ["No room"]
    swarm.call("handoff done", id=swarm.call("inbox")[0]["id"])
    report(swarm, "backup", there, "No room")
    assert inbox(swarm) == []
    end(swarm, "backup", there)
    assert rows(swarm) == []
    report(swarm, "backup", there, "No room")
    assert inbox(swarm) == ["No room"]


def test_a_problem_follows_a_rename_and_goes_with_its_trigger_node_or_setting(make_swarm):
    swarm = make_swarm({"ann": ANN, "bob": {}})
    report(swarm, "left-out", Subject("ann"), "first")
    report(swarm, "left-out", Subject("ann"), "second")
    report(swarm, "refused-event", Subject("ann", trigger="feed"), "refused")
    report(swarm, "kept-work", Subject("ann"), "its work")
    report(swarm, "backup", SWARM, "no backup")
    swarm.configure({"amy": ANN | {"renamed_from": "ann"}})
    report(swarm, "left-out", Subject("amy"), "second")
    assert inbox(swarm) == ["no backup", "first", "second", "refused", "its work"]
    swarm.configure({"amy": {"command": "true"}}, retention={"backups": 0})
    assert inbox(swarm) == ["first", "second", "its work"]
    swarm.configure({"bob": {}})
    assert inbox(swarm) == ["its work"]  # the work is still there
    swarm.call("handoff done", id=swarm.call("inbox")[0]["id"])
    steps.daemon_round(swarm)
    assert rows(swarm) == []


def test_one_row_gives_the_notice_the_status_and_the_alert(make_swarm, clock, monitor):
    swarm = make_swarm({"ann": {}}, **monitor.settings)
    good = swarm.path.read_text()
    swarm.opened  # noqa: B018
    swarm.path.write_text("nodes: [")
    swarm.cli("daemon", "--keep")
    assert (rows(swarm), len(inbox(swarm))) == ([("config", None)], 1)
    swarm.path.write_text(good)
    clock.shift(10 * MINUTE)
    swarm.cli("daemon", "--keep")
    assert [title.partition(":")[0] for title in monitor.titles] == ["Problem", "Resolved"]
    assert inbox(swarm) == []
    clock.shift(DAY)
    swarm.cli("daemon", "--keep")
    assert rows(swarm) == []


@pytest.mark.databases("postgres")
def test_a_machines_problem_goes_when_the_machine_has(make_swarm, clock, monkeypatch):
    swarm = make_swarm({"ann": {}})
    monkeypatch.setenv("SWARM_HOST", "old")
    steps.daemon_round(swarm)
    report(swarm, "config", Subject(host="old"), "broken there")
    monkeypatch.setenv("SWARM_HOST", "new")
    for hours, told in ((1, ["broken there"]), (26, [])):
        clock.shift(hours * HOUR)
        steps.daemon_round(swarm)
        assert inbox(swarm) == told


def test_a_tasks_problems_end_in_the_step_that_ends_their_cause(make_swarm):
    swarm = make_swarm({"lead": {"children": {"ann": {}}}})
    task = swarm.send("ann", by="lead")
    report(swarm, "checked-out", Subject("ann", task), "it is checked out")
    swarm.call("handoff cancel", id=task)
    assert inbox(swarm) == []
    report(swarm, "kept-branch", Subject(task=task), "it is kept")
    unread = {"kind": "notice", "status": "open"}
    assert len(swarm.call("handoff list", **unread)) == 2  # the other tells lead of the cancel
    swarm.call("handoff retry", id=task)
    assert (swarm.call("handoff list", **unread), rows(swarm)) == ([], [])


def test_a_worktree_that_cannot_be_saved_is_told_of_once_and_until_it_is_gone(make_swarm, clock):
    swarm = make_swarm({"ann": {}})
    (stray := swarm.config.state_dir / "work/gone/task-1").mkdir(parents=True)
    for _ in range(2):
        clock.shift(HOUR)
        steps.daemon_round(swarm)
    (told,) = inbox(swarm)
    assert f"The worktree {stray} is kept" in told
    stray.rmdir()
    assert swarm.cli("inbox", "--json").json == []
