"""An agent's Markdown is rendered, and can do nothing else."""

from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from swarm.web.pages.command_links import with_links
from swarm.web.pages.markdown import markdown
from tests.support.model_nodes import ROLE, backend, model
from tests.web.browsing import visit, written

STAYS_TEXT = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[run](javascript:alert(1))",
    "<JavaScript:alert(1)>",
    "[data](data:text/html,x)",
    "[inside](/login#secret)",
    "[near](//example.com)",
    "&#x202e;",
    "[unseen]: https://example.com",
]
RENDERED = """# Title

**Bold**, [a link](https://example.com/a) and ![a picture](https://example.com/b.png)

| left | right |
|:--|--:|
| 1 | 2 |
"""
ATTRIBUTES = {"href", "title", "target", "rel", "class", "start", "value"}
TAGS = {"div", "p", "a", "em", "strong", "s", "code", "pre", "br", "hr", "blockquote", "li"}
TAGS |= {"ul", "ol", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def test_markdown_in_a_models_reports_results_and_artifacts(page, board, make_swarm):
    swarm = make_swarm({"lead": model("it")}, ROLE, backends={"it": backend("true")})
    text = "\n\n".join([RENDERED, *STAYS_TEXT])
    task = swarm.send("lead", "# Not a *title*")
    swarm.call("handoff claim", "lead")
    swarm.call("handoff done", "lead", text=text, artifact=[written(swarm, "notes.md", text)])
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    server = board(swarm)
    for path, count in (("inbox", 1), (f"handoffs/{task}", 2)):
        texts = visit(page, path).locator(".prose")
        expect(texts).to_have_count(count)
        for prose in texts.all():
            expect(prose.locator("h3, strong, td")).to_have_text(["Title", "Bold", "1", "2"])
            expect(prose.locator("a")).to_have_text(["a link", "a picture"])
            expect(prose.locator("img, script")).to_have_count(0)
            assert prose.locator("p").all_inner_texts()[1:] == STAYS_TEXT
    assert all(url.startswith(server.url) for url in asked)


class Vetting(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        assert set(dict(attributes)) <= ATTRIBUTES
        href = dict(attributes).get("href", "https://").lower()
        assert href.startswith(("https://", "http://", "mailto:"))


PIECES = [*STAYS_TEXT, RENDERED, *"[]()<>!\"'`*\\ \n", "javascript:", "https://a.b/", "```", "1. "]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_gets_other_tags_or_links(text):
    Vetting().feed(markdown(text))


def test_commands_in_our_own_sentences_become_links():
    said = with_links("<b>, after: cron-swarm resume a-1. Or `cron-swarm doctor`, or set `x`")
    assert said == (
        '&lt;b&gt;, after: <a class="link" href="/board/nodes/a-1">Resume a-1</a>. '
        "Or <code>cron-swarm doctor</code> (in a terminal), or set `x`"
    )
