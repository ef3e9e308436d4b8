"""What cron-swarm itself says of a change, and where a reviewer finds that."""

import html
import shlex
import sys

import pytest

from swarm.config.check_purposes import gates_named, telling_words
from swarm.upkeep.outbox import drain
from tests.support.git import commit_all
from tests.support.mail import mail_servers, post, text_of  # noqa: F401
from tests.support.swarms import script
from tests.support.telegram import telegram  # noqa: F401

# Each file under a/tests is a script that must pass.
SUITE = script("for each in a/tests/*; do sh $each || exit; done")
FILES = {"a/tests/old": "grep -q 2 a/two\n", "a/tests/other": "true\n"}
FIX, REAL_TEST = "echo fixed >a/one", "echo 'grep fixed a/one' >a/tests/new"
EMPTY_TEST = "echo true >a/tests/new"
# It fails on a test that names what the code lacks, as a checker of types does.
LINT = "! test -e a/tests/new || grep fixed a/one"


@pytest.fixture
def team(make_team):
    files = FILES | {"lint.sh": LINT, "unit.sh": SUITE[-1]}
    return make_team(files, checks=["sh unit.sh"], tests=["a/tests"], reviewer="operator")


def checked(team, task):
    return team.swarm.handoff(task)["checked"]


def test_the_record_is_of_the_commit_that_is_shown_and_follows_a_new_version(team):
    task = team.do(f"{FIX}; {EMPTY_TEST}; echo true >a/tests/old; touch elsewhere")
    first = checked(team, task)
    assert first | {"left_out": None} == {
        "commit": team.swarm.handoff(task)["change"]["commit"],
        "checks": [{"command": "sh unit.sh", "passed": True}],
        "fails_without_change": False,
        "altered_tests": ["a/tests/old"],
        "gate_files": [],
        "left_out": None,
    }
    assert first["left_out"].endswith("elsewhere")
    team.swarm.call("handoff return", id=task, text="Prove it")
    assert "checked" not in team.swarm.handoff(task)
    team.run(f"{REAL_TEST}; git checkout main a/tests/old")
    second = checked(team, task)
    assert (second["fails_without_change"], second["altered_tests"]) == (True, [])
    assert second["commit"] != first["commit"]


def test_it_follows_a_base_that_has_moved(team):
    task = team.do(f"echo node >>a/two; {FIX}; {REAL_TEST}")
    assert checked(team, task)["fails_without_change"] is True
    commit_all(team.root, {"a/one": "fixed\n", "notes": "newer\n"})
    team.accept(task)
    assert (team.settled(task), checked(team, task)["fails_without_change"]) == ("done", False)


@pytest.mark.parametrize(
    ("settings", "work", "found"),
    [
        ({"checks": ["sh lint.sh", "sh unit.sh"]}, EMPTY_TEST, False),
        ({"checks": ["sh lint.sh", "sh unit.sh"]}, REAL_TEST, True),
        ({"checks": ["sh lint.sh"]}, REAL_TEST, None),
        ({"checks": [script("sh lint.sh && sh unit.sh")]}, EMPTY_TEST, None),
        ({"checks": [["grep", "fixed", "a/one"]]}, EMPTY_TEST, None),  # the base fails it anyway
        ({"setup": ["sh lint.sh"]}, REAL_TEST, None),
        ({"tests": ["**/tes*/n*"]}, REAL_TEST, True),
        ({}, "true", None),
        ({"tests": []}, REAL_TEST, None),
    ],
)
def test_only_a_check_that_tests_and_that_the_base_passes_proves_anything(
    team, settings, work, found
):
    team.set(**settings)
    assert checked(team, team.do(f"{FIX}; {work}"))["fails_without_change"] is found


def test_a_test_is_altered_when_it_loses_a_line_or_leaves_the_tests(team):
    commit_all(team.root, {f"a/tests/{n}": f"echo {n}\n" for n in ("gone", "out", "moved é")})
    task = team.do(
        "cd a/tests; echo true >>old; rm gone; mv out ..; mv 'moved é' here; echo : >other"
    )
    assert checked(team, task)["altered_tests"] == ["a/tests/gone", "a/tests/other", "a/tests/out"]


def test_work_with_no_task_has_its_findings_and_its_size(team):
    team.run(f"{FIX}; {REAL_TEST}")
    assert team.settled(1) == "review"
    assert checked(team, 1)["fails_without_change"] is True
    assert team.swarm.handoff(1)["change"]["size"] == {"files": 2, "added": 2, "removed": 1}


def test_it_says_that_there_are_no_checks_or_that_nothing_has_changed(team):
    team.set(checks=[])
    findings = [team.swarm.handoff(team.do(work))["findings"] for work in (FIX, "true")]
    assert findings == [["Nothing was run on it: a has no checks."], ["It has no change to land."]]


def test_they_lead_a_review_as_it_arrives_by_mail_and_on_telegram(team, post, telegram):  # noqa: F811
    team.swarm.configure({"a": team.node}, **post.config(), **telegram.config())
    team.set(checks=[["bash", "-ec", "test 'a b' && sh unit.sh"]])
    team.do(f"{FIX}; {EMPTY_TEST}; echo All is proven")
    drain(team.swarm.opened, ["mail", "telegram"])
    mail, message = post.wait_for("All is"), telegram.wait_for("All is")
    for text in text_of(mail), html.unescape(message["text"]):
        said = ("`test 'a b' && sh unit.sh`", "they do not prove it", "All is proven")
        places = [" ".join(text.split()).index(each) for each in said]
        assert places == sorted(places)


def test_a_revert_that_fails_lists_the_checks_that_have_run(team):
    task = team.do(FIX)
    team.accept(task)
    team.set(checks=["true", "grep fixed a/one", "false"])
    revert = team.swarm.cli("handoff", "revert", task, "--json").json["id"]
    assert team.settled(revert) == "review"
    assert checked(team, revert)["checks"] == [
        {"command": "true", "passed": True},
        {"command": "grep fixed a/one", "passed": False},
    ]


@pytest.mark.parametrize(
    ("command", "gates"),
    [
        (f"{sys.executable} -m pytest tests/types", {"tests"}),
        ("uv run --group lint pytest", {"tests"}),
        ("uv run --with pytest mypy src tests", {"types"}),
        ("npx eslint src test", {"lint"}),
        ("ruff format --check tests", {"format"}),
        ("npm run test:types", {"tests", "types"}),
        ("make check", set()),
    ],
)
def test_a_commands_words_tell_what_it_checks(command, gates):
    assert gates_named(" ".join(telling_words(shlex.split(command)))) == gates
