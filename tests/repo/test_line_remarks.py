"""A change read file by file, and the remarks on its lines that a verdict carries."""

import pytest

from swarm.repo import changed_files
from swarm.repo.changed_files import Span
from swarm.repo.destinations import destination_of
from swarm.repo.diffs import size_of
from swarm.system.redaction import Redactor
from tests.repo.team import Team
from tests.support.git import commit_all

TEN = "".join(f"line {number}\n" for number in range(1, 11))


@pytest.fixture
def team(make_swarm):
    return Team(make_swarm, {"a/ten": TEN}, reviewer="operator")


def span_of(team, old, new):
    config = team.swarm.opened.config
    repository = destination_of(config, config.node("a")).repository
    return Span(repository, *(team.git("rev-parse", each) for each in (old, new)))


def changed_lines(span):
    return {
        file.new.name: [
            line.sign + line.text.strip()
            for line in changed_files.lines_of(file, Redactor())
            if line.sign != " "
        ]
        for file in changed_files.changed_files(span)
    }


def test_remarks_reach_the_author_with_their_place_and_lines(team):
    task = team.do("sed -i 's/line 5/five/' a/ten; echo new > 'a/ten:2: größe'")
    remarks = ["a/ten:5: Why a word?\nSay.", "a/ten:-5: Keep", "./a/ten:7-8 Both", "a/ten: All"]
    remarks += ["a/ten:2: größe:1: " + "Long. " * 1500 + "The end."]
    flags = [word for each in remarks for word in ("--remark", each)]
    assert team.swarm.cli("handoff", "return", task, *flags).code == 0
    told = team.why(task)
    assert (
        "operator wrote, on a/ten:5\n> Why a word?\n> Say.\nThe diff up to there:\n"
        ">  line 3\n>  line 4\n> -line 5\n> +five\n"
    ) in told
    for place in ("a/ten:5, before the change\n> Keep", "a/ten:7-8\n> Both", "a/ten\n> All"):
        assert f"operator wrote, on {place}" in told
    assert "on a/ten:2: größe:1\n> Long." in told
    briefing = team.swarm.cli("run", "a", "--dry-run").out
    assert briefing.count("Long.") == 1500


def test_a_remark_without_a_place_changes_nothing_and_one_may_go_with_a_yes(team):
    task = team.do("sed -i 's/line 5/five/' a/ten")
    for remarks, complaint in (
        (["a/one:1: Unchanged"], "the files are a/ten"),
        (["a/ten:11: Past its end"], "has no a/ten:11"),
        (["a/ten:0: Before its start"], "has no a/ten"),
        (["a/ten:8-7: Backwards"], "has no a/ten:8-7"),
        (["a/ten:5: "], "has no text"),
        (["a/ten:5: " + "x" * 10_001], "10,000 characters"),
        (["a/ten:5: x"] * 201, "at most 200"),
        ([], "needs its reason"),
    ):
        flags = [word for each in remarks for word in ("--remark", each)]
        assert complaint in team.swarm.cli("handoff", "return", task, *flags).err
    assert "replaced" in team.accept(task, "--result-version", 7, "--remark", "gone:1: x").err
    assert team.state(task) == "review"
    team.accept(task, "--remark", "a/ten:5: Next time a digit")
    assert "on a/ten:5\n> Next time a digit" in team.notices


def test_the_lines_of_a_file_make_up_both_its_sides(team):
    sides = {
        "top": ("b\nc\n", "a\nb\nc\n"),
        "end": ("a\nb", "a\nb\nc"),
        "crlf": ("a\nb\n", "a\r\nb\n"),
        "emptied": ("gone\n", ""),
        "breaks": ("a\fb\rc\n@@ -1 +1 @@\n", "a\fb\rd\n@@ -9 +9 @@\nz\n"),
        "far": (TEN * 3, f"x\n{TEN}{TEN[7:]}y\n{TEN}"),
    }
    team.git("config", "diff.interHunkContext", "9")
    commit_all(team.root, {".gitattributes": "far -diff\n"})
    for side in (0, 1):
        for name, texts in sides.items():
            (team.root / name).write_bytes(texts[side].encode())
        commit_all(team.root)
    found = {}
    for file in changed_files.changed_files(span_of(team, "HEAD^", "HEAD")):
        lines = changed_files.lines_of(file, Redactor())
        old, new = ([line for line in lines if line.sign != other] for other in "+-")
        assert [line.old for line in old] == [*range(1, len(old) + 1)]
        assert [line.new for line in new] == [*range(1, len(new) + 1)]
        found[file.new.name] = tuple("".join(line.text for line in each) for each in (old, new))
    assert found == sides


def test_a_secret_of_several_lines_is_masked_and_moves_no_line(team):
    commit_all(team.root, {"key": "before\nBEGIN\nabc\nEND\nafter\n"})
    span = span_of(team, "HEAD^", "HEAD")
    lines = changed_files.lines_of(
        *changed_files.changed_files(span), Redactor(["BEGIN\nabc\nEND"])
    )
    assert [line.text for line in lines] == ["before\n", *["[redacted]\n"] * 3, "after\n"]
    assert size_of(span.repository.git, span.old, span.new) == {
        "files": 1,
        "added": 5,
        "removed": 0,
    }


def test_what_is_new_since_a_version_has_nothing_of_the_moved_base(team):
    def commit(start, **files):
        team.git("checkout", "-q", "--detach", start)
        commit_all(team.root, {f"a/{name}": text for name, text in files.items()})
        return team.git("rev-parse", "HEAD")

    old_base = team.git("rev-parse", "HEAD")
    first = commit(old_base, ten=TEN.replace("line 1\n", "mine\n"), one="mine\n", dropped="x\n")
    moved = TEN.replace("line 10", "theirs")
    new_base = commit(old_base, ten=moved, one="theirs\n", two="theirs\n")
    ten = moved.replace("line 1\n", "mine\n").replace("line 5", "new")
    second = commit(new_base, ten=ten, one="theirs\nmine\n")
    span, conflicts = changed_files.since(span_of(team, new_base, second), first, old_base)
    assert conflicts == ["a/one"]
    assert changed_lines(span) == {
        "a/ten": ["-line 5", "+new"],
        "a/one": ["+mine"],
        "a/dropped": ["-x"],
    }
