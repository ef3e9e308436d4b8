"""Output, errors and people's words stay as they were written. Only a model's are Markdown."""

import pytest
from playwright.sync_api import expect

from swarm.web.pages.command_links import with_links
from swarm.web.pages.markdown import markdown
from swarm.web.pages.texts import said
from tests.support.model_nodes import ROLE, backend, model
from tests.support.swarms import script
from tests.web.browsing import tab_to, visit

WORDS = (
    "  shop/__init__.py: 2*3*4\n    logs/*.log or tmp/*.log\n# `x` <b> **no**\n3. a\n7. b\n12. c"
)
LIST = "**Left** to do:\n\n3. a\n7. b\n12. c"
FILES = ROLE | {"output": f"\x1b[31mFAILED\x1b[0m\n{WORDS}\n", "words": WORDS, "list": LIST}


def test_each_text_is_shown_by_who_wrote_it(page, board, make_swarm):
    nodes = {
        "checked": model("it", checks=[script("cat output; exit 1")], max_attempts=1),
        "writer": model("it"),
        "job": {"command": script("cat words")},
    }
    swarm = make_swarm(nodes, FILES, backends={"it": backend("cat list")})
    tasks = {name: swarm.send(name, WORDS) for name in nodes}
    swarm.call("handoff comment", id=tasks["job"], text=f"See:\n{WORDS}")
    runs = {name: swarm.run(name)["id"] for name in nodes}
    board(swarm)
    # How often a page has the words whole, and how many of its texts are Markdown.
    for path, whole, rendered in (
        ("inbox", 2, 1),
        (f"handoffs/{tasks['checked']}", 2, 0),
        (f"handoffs/{tasks['job']}", 3, 0),
        (f"runs/{runs['checked']}", 1, 1),
        (f"runs/{runs['job']}", 1, 0),
        (f"handoffs/{tasks['writer']}", 1, 1),
    ):
        main = visit(page, path)
        assert main.inner_text().count(WORDS) >= whole, path
        assert "[31m" not in main.inner_text(), path
        assert main.locator(".prose").count() == rendered, path
    result = main.locator("#result")
    expect(result.locator("strong")).to_have_text("Left")
    assert result.locator("li").evaluate_all("all => all.map(it => it.value)") == [3, 7, 12]
    tab_to(result.get_by_text("Source"))
    page.keyboard.press("Enter")
    assert result.locator(".source p").inner_text() == LIST


def test_a_scripts_result_stays_its_own_when_a_model_relays_it(page, board, make_swarm):
    send = "cron-swarm handoff send --to job --relay --text Count; echo Sent."
    nodes = {"lead": model("it", children={"job": {"command": script("cat words")}})}
    swarm = make_swarm(nodes, FILES, backends={"it": backend(send)})
    task = swarm.send("lead")
    swarm.run("lead"), swarm.run("job")
    board(swarm)
    assert WORDS in visit(page, f"handoffs/{task}").locator("#result").inner_text()
    assert WORDS in visit(page, "inbox").inner_text()


@pytest.mark.parametrize(
    "text", ["shop/__init__.py", "__main__", "2*3*4", "a**2 + b**2", "logs/*.log or tmp/*.log"]
)
def test_names_and_sums_survive_in_a_models_markdown(text):
    assert markdown(text).striptags() == text
    assert markdown(f"**{text} is it**, *so*.").count("<strong>") == 1


def test_an_error_that_one_of_our_sentences_quotes_keeps_its_lines():
    shown = with_links("It failed:\n  \x1b[1m`x`\x1b[0m in cron-swarm status")
    link = '<a class="link" href="/">cron-swarm status</a>'
    assert shown == f'<span class="text">It failed:\n  `x` in {link}</span>'


def test_colours_go_but_no_control_character_hides_a_word():
    shown = said("\x1b[31mone\x1b[0m\rtwo\b \x1b]0;three\x07")
    assert shown == '<p class="text">one\ntwo\\x08 \\x1b]0;three</p>'
