"""An agent's Markdown as HTML, with no raw HTML, no images and only safe links."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from swarm.base.limits import KIB
from swarm.base.text import printable

LONGEST = 200 * KIB  # a longer text is shown as it was written
_MARKS = re.compile(r"\*+|_+")
_JOINS_BEFORE = re.compile(r"[A-Za-z0-9/.)\]]")
_JOINS_AFTER = re.compile(r"[A-Za-z0-9/(]")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Any other link stays text. A relative one would lead into the board."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


# An entity could spell a control character, and a reference's definition would be hidden.
_parser = _Parser("js-default", {"html": False, "breaks": True})
_parser.disable(["image", "entity", "reference"])


def _marks_as_text(state: StateInline, silent: bool) -> bool:
    """Keeps `__init__.py`, `2*3*4` and `logs/*.log` whole: only stars around words emphasise."""
    marks = _MARKS.match(state.src, state.pos, state.posMax)
    if marks is None or silent:
        return False
    before, after = (
        state.src[marks.start() - 1 : marks.start()],
        state.src[marks.end() : marks.end() + 1],
    )
    opens = not _JOINS_BEFORE.match(before) and after not in (".", "/")
    closes = before != "/" and not _JOINS_AFTER.match(after)
    if marks[0] == "_" or (marks[0][0] == "*" and (opens or closes)):
        return False
    state.pending += marks[0]
    state.pos = marks.end()
    return True


_parser.inline.ruler.before("emphasis", "marks_as_text", _marks_as_text)


def markdown(text: str | None) -> Markup:
    text = printable(text or "")
    if len(text) > LONGEST:
        return Markup('<p class="text">{}</p>').format(text)
    tokens = _parser.parse(text)
    for token in _each(tokens):
        token.attrs.pop("style", None)  # a column's alignment, which the content policy refuses
        if token.type == "link_open":
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
            token.attrs["title"] = token.attrs["href"]
        elif token.type == "list_item_open" and token.info:  # a browser would count on
            token.attrs["value"] = token.info
        elif token.type.startswith("heading_"):  # below the page's own headings
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    html = _parser.renderer.render(tokens, _parser.options, {})
    return Markup(f'<div class="prose">{html}</div>' if html else "")


def _each(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _each(token.children or [])
