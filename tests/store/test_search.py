"""A search finds what is on a handoff's page, alike on both databases."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.board.retention import prune_handoffs
from swarm.store.tables.words import HandoffWords
from swarm.store.words import terms_of, words_of
from tests.store.formats import RELEASED, swarm_from_dump
from tests.store.formats.history import NODES
from tests.support.deploys import SCRIPT

SOUGHT = [
    *("Zanz", "zanzibar FERRY", "ferries", "财务", "财", "务报告", "?", "🙂", "'", '"', "\\", "%"),
    *("__init__.py", "grosse", "Größe", "cafe", "failed", "tail", "45,", "timetable", "quay"),
    *("run", "runs", "3fa9", "ferry ?"),
]


def found(swarm, search, **filters):
    return [each["id"] for each in swarm.call("handoff list", search=search, **filters)]


def test_every_text_of_a_handoff_is_found(make_swarm, database, tmp_path):
    swarm = make_swarm({"a": {}})
    swarm.send("a", "Nothing of the sort")
    text = "The Zanzibar ferry " + "and so on " * 900 + "tail run 45"
    task = swarm.send("a", text, criteria=["A timetable"])
    swarm.call("handoff comment", id=task, text='这是财务报告吗? 🙂 It\'s "100%" C:\\ café')
    swarm.call("handoff claim", "a", id=task)
    swarm.call("handoff progress", "a", text="At the quay")
    swarm.call("handoff done", "a", text="\x1b[31mFAILED\x1b[0m shop/__init__.py größe 3fa9c1e")
    report = swarm.send("operator", "Pelicans", by="a")

    def check():
        assert {s: found(swarm, s, kind="task") for s in SOUGHT} == {s: [task] for s in SOUGHT}
        assert found(swarm, "pelican") == [report]
        for search in (
            "anzibar",
            "财报",
            "ferry pelicans",
            "!",
            "*",
            ":*",
            "NEAR(",
            "\u0301",
            "\0",
        ):
            assert found(swarm, search) == [], search

    check()
    assert (
        swarm.cli("backup", tmp_path / "b").code == swarm.cli("restore", tmp_path / "b").code == 0
    )
    check()
    prune_handoffs(swarm.store, 1e12)
    with swarm.store.read() as tx:
        assert task not in [each.id for each in tx.all(HandoffWords.select())]


def test_a_prefix_of_many_words_finds_them_all(make_swarm, database):
    swarm = make_swarm({"a": {}})
    sent = [swarm.send("a", f"zan{letter}") for letter in "abcdefghijklmnopé"]
    assert found(swarm, "zan") == found(swarm, "zan", status="unfinished") == sent
    sent += [swarm.send("operator", f"zanzibar {number}", by="a") for number in range(40)]
    assert found(swarm, "zan", limit=99) == sent  # which is now a common word


@pytest.mark.parametrize("version", RELEASED)
def test_an_old_stores_rows_are_found(request, database, version):
    swarm = swarm_from_dump(request, version, NODES, {"deploy/ship.sh": SCRIPT})
    assert 1 in found(swarm, "Check 12 links — fine")
    for handoff in swarm.call("handoff list"):
        said = [event["data"].get("text") for event in swarm.handoff(handoff["id"])["history"]]
        for text in filter(None, (handoff["text"], *said)):
            assert handoff["id"] in found(swarm, " ".join(text.split()[:9])), text


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="\x1b", exclude_categories=["Cs"])))
def test_a_text_is_found_by_itself(text):
    words = words_of(f"before {text} after")
    assert all(term.prefix in words or term.words[0] in words for term in terms_of(text))
    assert not any(set(word) & set(" '\"\\") for word in words)
