"""The map of the code stays true."""

import re
import tomllib
from pathlib import Path

from swarm.store.tables.handoffs import PUBLIC
from tests.docs import states

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text()


def test_every_path_that_the_page_names_exists():
    paths = re.findall(r"`([\w./-]+(?:/|\.py|\.toml|\.md|\.j2))`", PAGE)
    assert "runner/ticks.py" in paths
    # Of a pattern such as cli/views/WORD.py, the folder must exist.
    paths = {re.sub(r"(WORD|NAME).*", "", path) for path in paths}
    missing = [p for p in paths if not (ROOT / p).exists() and not (ROOT / "swarm" / p).exists()]
    assert missing == []


def test_the_layers_are_those_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    contract = settings["tool"]["importlinter"]["contracts"][0]
    unlisted = {"__main__", "client"}
    enforced = [set(re.findall(r"\w+", layer)) - unlisted for layer in contract["layers"]]
    table = PAGE.partition("| packages in")[2].partition("\n\n")[0]
    shown = [set(re.findall(r"\w+", row.split("|")[1])) for row in table.splitlines()[2:]]
    assert shown == [layer for layer in enforced if layer]


def test_the_states_and_events_are_those_of_the_table():
    assert states.page() == PAGE, "run `make docs`"


def test_the_picture_of_a_tasks_life_shows_real_statuses():
    concepts = (ROOT / "docs/concepts.md").read_text()
    picture = concepts.partition("## A task's life")[2].split("```")[1]
    drawn = set(re.findall(r"\[(.+?)\]", picture))
    real = {" on ".join(filter(None, shown)) for shown in PUBLIC.values()}
    assert {"open", "done"} <= drawn <= real
