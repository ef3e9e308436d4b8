"""A page that renews itself stays where it is read, and a phone's menu can be read."""

import itertools

import pytest
from playwright.sync_api import expect

from swarm.core import runs
from swarm.system.logs import run_log_path
from tests.web.browsing import PHONE, tab_to, visit

# Selects a word, and keeps a way to ask what is selected and where that is.
SELECT = """(element, word) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(word));
    const node = texts.currentNode, start = node.data.indexOf(word);
    getSelection().setBaseAndExtent(node, start, node, start + word.length);
}"""
SELECTED = (
    "[`${getSelection()}`, Math.round(getSelection().getRangeAt(0).getBoundingClientRect().top)]"
)


@pytest.mark.parametrize("size", [100, 3000])
def test_a_live_log_stays_where_it_is_read(page, board, make_swarm, size):
    swarm = make_swarm({"job": {"command": "true"}})
    with swarm.store.write() as tx:
        runs.start_run(tx, run := runs.queue_run(tx, "job", "manual", None, "elsewhere"))
    log = run_log_path(swarm.config.state_dir, run.id)
    log.parent.mkdir(exist_ok=True)

    def grow_to(count):
        log.write_text("".join(f"line {n}: {'word ' * 18}\n" for n in range(count)))

    def wait_for_line(number):
        has_it = "(it) => document.getElementById('lines').textContent.includes(it)"
        page.wait_for_function(has_it, arg=f"line {number}:")

    grow_to(size)
    board(swarm)
    lines = visit(page, f"runs/{run.id}").locator("#lines")
    lines.evaluate("it => (it.scrollTop -= 300)")
    lines.evaluate(SELECT, f"line {size - 30}")
    before = page.evaluate(SELECTED)
    grow_to(size + 3000)
    wait_for_line(size + 2999)
    assert page.evaluate(SELECTED) == before
    page.evaluate("getSelection().removeAllRanges()")
    tab_to(lines)
    page.keyboard.press("End")
    at_the_end = "it => it.scrollHeight - it.scrollTop - it.clientHeight < 2"
    page.wait_for_function(at_the_end, arg=lines.element_handle())
    grow_to(size + 3100)
    wait_for_line(size + 3099)
    assert lines.evaluate(at_the_end)


def test_a_list_keeps_its_place_and_selection_as_items_come_and_go(page, board, swarm):
    sent = [swarm.send("operator", f"Report number {n}.", by="lead") for n in range(15)]
    page.set_viewport_size(PHONE)
    board(swarm)
    main = visit(page, "inbox")
    # Safari does not keep the place by itself.
    page.evaluate("document.documentElement.style.overflowAnchor = 'none'")
    main.locator(f"#report-{sent[5]}").scroll_into_view_if_needed()
    main.evaluate(SELECT, "number 5")
    before = page.evaluate(SELECTED)
    swarm.call("handoff read", id=sent[-3:])
    swarm.call("pause", all=True)
    swarm.send("operator", "The latest", by="lead")
    expect(main).to_contain_text("The latest")
    assert page.evaluate(SELECTED) == pytest.approx(before, abs=1)


def test_a_phones_menu_is_readable(page, board, swarm):
    board(swarm)
    labels = """all => all.map((it) => [
        parseFloat(getComputedStyle(it).fontSize), it.getBoundingClientRect().toJSON()])"""
    for width in (320, 360, 375, 390):
        page.set_viewport_size({"width": width, "height": 700})
        sizes, boxes = zip(*page.locator("#menu nav a span").evaluate_all(labels), strict=True)
        assert min(sizes) >= 12
        assert all(
            box["left"] >= 0 and box["right"] <= width and box["bottom"] <= 700 for box in boxes
        )
        rows = itertools.pairwise(boxes)
        assert all(b["left"] - a["right"] >= 6 for a, b in rows if a["top"] == b["top"])
