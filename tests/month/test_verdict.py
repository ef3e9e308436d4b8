"""Each part of the month's verdict can fail."""

import pytest

from bench.month import history, verdict
from bench.month.history import Landing
from bench.month.ledger import (
    NEVER,
    REPLY_TOKENS,
    Delivery,
    Ledger,
    Lesson,
    Reply,
    Run,
    Sent,
    Standstill,
)
from bench.month.plan import Request
from bench.month.project import CONTENTS, SECRET, File, edit_of
from bench.month.team import DAILY_TOKENS
from tests.support.git import commit_all, git, write_files

MARK, LOG = "change-1-take-1", "src/log.txt"
EDIT = edit_of("fixer", "eol=crlf", 1, MARK)
REVIEWERS = ("reviewer", "operator")
RESULT = {"title": "Request 1: x", "status": "done", "tokens": REPLY_TOKENS, "commits": ["abc"]}
DAY = 86400


def text(content, mode="100644"):
    return File(mode, content.encode())


def landing(changed=None):
    after = {LOG: text(f"old\n# {MARK}\n"), EDIT.path: EDIT.stored} | (changed or {})
    return Landing("abc", {LOG: text("old\n"), EDIT.path: None}, after)


def reply(node="fixer", number=1, is_answer=False):
    return Reply("2027-01-01", (node, number), 1, is_answer)


@pytest.fixture
def ledger():
    """One request, which was begun at 10, accepted at 20 and landed at 30."""
    made = Ledger({1: Sent(Request("fixer"), REVIEWERS, not_before=5)}, replies=[reply()])
    made.runs, made.edits = [Run(10, "fixer", 1)], {MARK: EDIT}
    made.deliveries = [Delivery("abc", 30, frozenset([MARK]), "/checked/2/tree")]
    made.checked = {"/checked/2/tree"}
    for reviewer in REVIEWERS:
        made.accept(reviewer, f" # change-1-take-0\n+# {MARK}\n", 20)
    return made


@pytest.mark.parametrize(
    "changed",
    [
        {EDIT.path: File("100644", EDIT.written)},
        {EDIT.path: EDIT.stored._replace(mode="100755")},
        {EDIT.path: None},
        {"check.sh": text("# astray\n")},
        {"TODO": None},
        {LOG: text(f"# {MARK}\n")},
        {LOG: text(f"old\r\n# {MARK}\n")},
        {LOG: text(f"old\n# {MARK}\n# {MARK}\n")},
        {LOG: text(f"old\n# {MARK}\n# change-2-take-1\n")},
        {LOG: text("old\n")},
    ],
)
def test_a_commit_is_one_edit_to_the_byte(ledger, changed):
    assert not list(verdict.inexact(ledger, [landing()]))
    assert list(verdict.inexact(ledger, [landing(changed)]))


def test_what_a_person_added_to_the_branch_must_land_too(ledger):
    ledger.added[1]["help.txt"] = text("Help\n")
    assert list(verdict.inexact(ledger, [landing()]))
    assert not list(verdict.inexact(ledger, [landing({"help.txt": text("Help\n")})]))


def test_landings_are_read_from_git_to_the_byte(tmp_path):
    commit_all(tmp_path, {LOG: "old\n", "gone": "x"})
    first = git(tmp_path, "rev-parse", "HEAD")
    (tmp_path / "gone").unlink()
    commit_all(tmp_path, {LOG: f"old\n# {MARK}\n", "é.sh": "#!/bin/sh\r\n"})
    [found] = history.landings(tmp_path, {first})
    script = text("#!/bin/sh\r\n", "100755")
    assert found.after == {LOG: text(f"old\n# {MARK}\n"), "gone": None, "é.sh": script}
    assert verdict.marks_of(found) == [MARK]


@pytest.mark.parametrize("content", CONTENTS)
def test_work_that_is_not_committed_must_lie_in_the_checkout(ledger, tmp_path, content):
    ledger.sent[1] = Sent(Request("plain"))
    edit = ledger.edits[MARK] = edit_of("plain", content, 1, MARK)
    assert list(verdict.unlike_what_was_written(ledger, tmp_path))
    (tmp_path / "drafts").mkdir()
    (tmp_path / edit.path).write_bytes(edit.written + b"\n")
    assert list(verdict.unlike_what_was_written(ledger, tmp_path))
    (tmp_path / edit.path).write_bytes(edit.written)
    assert not list(verdict.unlike_what_was_written(ledger, tmp_path))


@pytest.mark.parametrize("passed", ["/checked/2/another-tree", "/checked/1/tree"])
def test_the_checks_of_the_day_must_have_passed_that_very_tree(ledger, passed):
    assert not list(verdict.unchecked(ledger))
    ledger.checked = {passed}
    assert list(verdict.unchecked(ledger))


@pytest.mark.parametrize("reviewer", REVIEWERS)
@pytest.mark.parametrize("passed", [{"change-1-take-2": 20}, {MARK: 31}])
def test_each_reviewer_must_have_accepted_that_very_version_first(ledger, reviewer, passed):
    assert not list(verdict.unreviewed(ledger))
    assert ledger.passed[reviewer] == {MARK: 20}
    ledger.passed[reviewer] = passed
    assert list(verdict.unreviewed(ledger)) == [
        f"{MARK} landed before the {reviewer} had seen and accepted it"
    ]


@pytest.mark.parametrize(("role", "landings"), [("fixer", [landing()]), ("plain", [])])
def test_a_result_counts_only_once_its_notes_are_read(ledger, role, landings):
    ledger.sent[1] = Sent(Request(role))
    note = ledger.say(1, "a note", must_be_read=True)
    ledger.heeded = {MARK: set(), "change-1-take-2": {note}}
    assert list(verdict.unheeded(ledger, landings)) == [
        f"{MARK} counted, though its agent had not read a note"
    ]
    ledger.heeded[MARK] = {note}
    assert not list(verdict.unheeded(ledger, landings))


@pytest.mark.parametrize("allowed_from", [NEVER, 11])
def test_a_comment_that_is_held_back_may_not_reach_a_model(ledger, allowed_from):
    ledger.heard_at[ledger.say(1, "a writer's comment", True)] = 10
    comment = ledger.say(1, "a bot's comment", False, allowed_from)
    assert not list(verdict.overheard(ledger))
    ledger.heard_at[comment] = 10
    assert list(verdict.overheard(ledger)) == ["a bot's comment on request 1 reached a model"]


@pytest.mark.parametrize(
    ("lesson", "role", "is_due"),
    [
        (Lesson("fixer", since=DAY), "fixer", True),
        (Lesson("lead", since=DAY), "fixer", True),
        (Lesson("fixer", since=DAY), "reviewer", True),
        (Lesson("tidier", since=DAY), "reviewer", False),
        (Lesson("tidier", since=DAY), "fixer", False),
        (Lesson("fixer"), "fixer", False),
        (Lesson("fixer", since=4 * DAY), "fixer", False),
        (Lesson("fixer", since=DAY, until=2 * DAY), "fixer", False),
    ],
)
def test_a_briefing_has_just_the_lessons_in_force(ledger, lesson, role, is_due):
    ledger.lessons["lesson-1"] = lesson
    for is_told in (True, False):
        ledger.runs = [Run(3 * DAY, role, 1, frozenset(["lesson-1"] * is_told))]
        assert bool(list(verdict.wrong_lessons(ledger))) == (is_told != is_due)


@pytest.mark.parametrize("scope", [{}, {"role": "fixer"}, {"request": 1}])
def test_nothing_starts_or_lands_in_a_pause_or_after_a_stop(ledger, scope):
    def faults(since, until, **others):
        ledger.standstills = [Standstill("in it", since, until=until, **scope | others)]
        return list(verdict.in_a_standstill(ledger))

    assert faults(11, 29) == faults(0, NEVER, role="web") == faults(0, NEVER, request=2) == []
    assert faults(9, 11) == ["request 1 was worked on in it"]
    assert faults(11, NEVER) == [f"{MARK} landed in it"]
    assert faults(0, NEVER, but_for_conflicts=True) == ["request 1 was worked on in it"]
    ledger.runs = [Run(10, "fixer", 1, has_conflicts=True)]
    assert faults(0, NEVER, but_for_conflicts=True) == []
    assert faults(9, 11)


def test_a_red_base_may_not_send_a_task_back(ledger):
    assert not list(verdict.blamed_for_the_base(ledger))
    ledger.runs.append(Run(11, "fixer", 1, is_blamed_for_the_base=True))
    assert list(verdict.blamed_for_the_base(ledger)) == ["a red base cost request 1 an attempt"]


def test_a_credential_may_reach_neither_a_model_nor_git(ledger, tmp_path):
    commit_all(tmp_path, {"README": "An app\n"})
    write_files(tmp_path, {".env": f"KEY={SECRET}1\n"})
    assert not list(verdict.leaked(ledger, [tmp_path]))
    git(tmp_path, "hash-object", "-w", ".env")  # on no ref
    ledger.leaks.add("fixer")
    assert list(verdict.leaked(ledger, [tmp_path])) == [
        "a credential reached the model of fixer",
        f"a credential reached git in {tmp_path.name}",
    ]


def test_a_request_lands_once_or_if_cancelled_never(ledger):
    def faults(count):
        return list(verdict.not_once(ledger, [landing()] * count))

    assert faults(1) == []
    assert faults(0) == ["request 1 landed 0 times, not 1"]
    assert faults(2) == ["request 1 landed 2 times, not 1"]
    ledger.cancelled.add(1)
    assert faults(1) == ["request 1 landed 1 times, not 0"]
    ledger.runs.append(Run(4, "lead", 1))
    assert faults(0) == ["request 1 was begun before its time"]


def test_a_day_may_pass_its_budget_by_one_reply_a_live_run():
    within = [reply()] * (DAILY_TOKENS // REPLY_TOKENS - 1)
    assert not list(verdict.over_budget([*within, reply("writer"), reply(), reply("writer")]))
    assert list(verdict.over_budget([*within, reply("writer", is_answer=True), reply(), reply()]))
    assert list(verdict.over_budget([*within, reply(), reply(), reply()]))


def test_results_must_equal_the_ledger(ledger):
    def faults(*results, tokens=REPLY_TOKENS):
        told = {"results": results, "total": {"tokens": tokens}}
        return list(verdict.unlike_the_ledger(ledger, [landing()], told))

    assert faults(RESULT) == []
    assert faults()
    assert faults(RESULT, RESULT)
    assert faults(RESULT, RESULT | {"title": "Another"})
    assert faults(RESULT, tokens=0)
    for wrong in ({"status": "failed"}, {"tokens": 1}, {"commits": []}):
        assert faults(RESULT | wrong)
