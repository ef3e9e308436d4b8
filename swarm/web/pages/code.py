"""A file's lines as HTML: coloured, with the changed words marked, and nothing invisible."""

import itertools
import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

from swarm.base.limits import KIB
from swarm.base.text import is_invisible, spelled_out
from swarm.repo.changed_files import Line

# A lexer is slow on a long text, and can be very slow on a long line.
_LONGEST_COLOURED, _LONGEST_LINE, _SECONDS_TO_COLOUR = 512 * KIB, 2000, 1.5
_COLOURS = {
    Token.Comment: "aside",
    Token.String: "string",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.Number: "constant",
    Token.Name.Function: "constant",
    Token.Name.Class: "constant",
    Token.Name.Decorator: "constant",
    Token.Generic.Heading: "constant",
    Token.Generic.Subheading: "constant",
}
Pieces = list[tuple[str, str]]  # of one line, each with its colour


def as_html(name: str, lines: Sequence[Line], wanted: Sequence[int]) -> dict[int, Markup]:
    """Gives the `wanted` of all a file's lines, by index. Those before decide their colours."""
    upto = range(max(wanted, default=-1) + 1)
    pieces: dict[int, Pieces] = {}
    for signs, other in (("-", "+"), ("+ ", "-")):  # each side is read as a file of its own
        if any(lines[index].sign in signs for index in wanted):
            side = [index for index in upto if lines[index].sign != other]
            texts = [line.text for line in lines if line.sign != other]
            pieces |= zip(side, _coloured(name, texts), strict=False)
    marks = dict(_changed_words(lines))
    return {i: _line(lines[i].text, pieces.get(i, []), marks.get(i, range(0))) for i in wanted}


def depth(text: str) -> int:
    """How far a line is indented, in steps of four columns. A phone has room for four steps."""
    start = text[:16].expandtabs(4)[:16]
    return -(-(len(start) - len(start.lstrip(" "))) // 4)


@lru_cache(256)
def _lexer(file_name: str) -> Lexer | None:
    kind = find_lexer_class_for_filename(file_name)
    return kind() if kind else None


def _coloured(name: str, texts: list[str]) -> Iterator[Pieces]:
    lexer, lengths = _lexer(PurePosixPath(name).name), [*map(len, texts)]
    if not lexer or sum(lengths) > _LONGEST_COLOURED or max(lengths, default=0) > _LONGEST_LINE:
        return
    deadline, line = time.monotonic() + _SECONDS_TO_COLOUR, Pieces()
    source = "".join(f"{_without_ending(text)}\n" for text in texts)
    for _, kind, token in lexer.get_tokens_unprocessed(source):
        if time.monotonic() > deadline:
            return
        colour = next((_COLOURS[each] for each in kind.split() if each in _COLOURS), "")
        *ended, rest = token.split("\n")
        for text in ended:
            yield [*line, (text, colour)]
            line = []
        line.append((rest, colour))


def _changed_words(lines: Sequence[Line]) -> Iterator[tuple[int, range]]:
    """Where as many lines were added as removed, the part in which each differs from its twin."""
    runs = [[*run] for _, run in itertools.groupby(range(len(lines)), lambda i: lines[i].sign)]
    for before, after in itertools.pairwise(runs):
        if len(before) == len(after) and lines[before[0]].sign + lines[after[0]].sign == "-+":
            for pair in zip(before, after, strict=True):
                texts = [_without_ending(lines[index].text) for index in pair]
                start = _alike(*texts)
                end = _alike(*(text[start:][::-1] for text in texts))
                if 3 * (start + end) > max(map(len, texts)):
                    for index, text in zip(pair, texts, strict=True):
                        yield index, range(start, len(text) - end)


def _alike(one: str, other: str) -> int:
    """The length of the words and signs with which both begin."""
    words = zip(*(re.finditer(r"\w+|\W", text) for text in (one, other)), strict=False)
    return sum(len(a[0]) for a, _ in itertools.takewhile(lambda it: it[0][0] == it[1][0], words))


def _without_ending(text: str) -> str:
    return text.removesuffix("\r\n") if text.endswith("\r\n") else text.removesuffix("\n")


def _line(text: str, pieces: Pieces, marked: range) -> Markup:
    body = _without_ending(text)
    if "".join(piece for piece, _ in pieces) != body:  # a lexer must never alter what is shown
        pieces = [(body, "")]
    html, at = [], 0
    for colour, run in itertools.groupby(pieces, lambda piece: piece[1]):
        piece = "".join(words for words, _ in run)
        start, stop = (max(edge - at, 0) for edge in (marked.start, marked.stop))
        inner = _visible(piece)
        if piece[start:stop]:
            parts = map(_visible, (piece[:start], piece[start:stop], piece[stop:]))
            inner = "{}<mark>{}</mark>{}".format(*parts)
        html.append(f'<span class="{colour}">{inner}</span>' if colour and inner else inner)
        at += len(piece)
    if ending := {"\r\n": "CRLF", "": "no newline"}.get(text[len(body) :]):
        html.append(f'<i class="ending">{ending}</i>')
    return Markup("".join(html))


def _visible(text: str) -> str:
    if text.isascii() and text.isprintable():
        return str(escape(text))
    return "".join(
        f'<b class="odd">{spelled_out(each)}</b>'
        if each != "\t" and is_invisible(each)
        else str(escape(each))
        for each in text
    )
