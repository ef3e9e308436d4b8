"""How a text is shown follows from who wrote it, and is decided only here.

A model's words are Markdown. All else stays as it was written, which is also what a text gets
whose author is not known.
"""

import re
from typing import Any

from markupsafe import Markup

from swarm.base.text import excerpt, one_line, plain_text, printable
from swarm.board.authors import model_texts
from swarm.store.transaction import Tx
from swarm.web.pages.command_links import with_links
from swarm.web.pages.markdown import markdown

_LAID_OUT = re.compile(r"^[ \t]|\t|   ", re.MULTILINE)
_DRAWS_OVER = re.compile(r"\r\n?|\x1b\[[01]?G")
_HIDING = re.compile("([\b\u202a-\u202e\u2066-\u2069]|\x1b[]PX^_])")


class _ByAModel(str):
    length: int  # cron-swarm has added the rest


class _ByUs(str):
    """It may name a command, and may quote anyone."""


def mark_authors(tx: Tx, operation: str, result: Any) -> None:
    """Notes on an operation's result who wrote its texts, for `said`."""
    if operation == "handoff show":
        _mark_handoff(tx, result)
        for part in result["parts"]:
            if part["kind"] == "task":
                _mark_handoff(tx, part)
    elif operation == "inbox":
        for item in result:
            if item["kind"] == "blocker":
                item["text"] = _marked(item["text"], model_texts(tx, item["id"]))
    elif operation == "logs":
        run = result["run"]
        run["reason"] = run["reason"] and _ByUs(run["reason"])
        if run["backend"]:
            run["answer"] = _marked(run["answer"], {run["answer"]})


def _mark_handoff(tx: Tx, handoff: dict[str, Any]) -> None:
    by_models = model_texts(tx, handoff["id"])
    for name in ("text", "result"):
        handoff[name] = _marked(handoff[name], by_models)
    if handoff["kind"] == "notice":
        handoff["text"] = _ByUs(handoff["text"])
    for event in handoff.get("history", ()):
        if "text" in event["data"]:
            event["data"] = event["data"] | {"text": _marked(event["data"]["text"], by_models)}


def _marked(text: str | None, by_models: set[str]) -> str | None:
    starts = [each for each in by_models if each and f"{text}\n".startswith(f"{each}\n")]
    if not text or not starts:
        return text
    marked = _ByAModel(text)
    marked.length = max(map(len, starts))
    return marked


def said(text: str | None, most: int | None = None) -> Markup:
    """Any text of more than a line. Past `most` characters, its middle is left out."""

    def cut(part: str) -> str:
        return excerpt(part, most) if most else part

    if isinstance(text, _ByAModel):
        return document(cut(text[: text.length])) + said(text[text.length :].strip("\n"), most)
    if not text:
        return Markup()
    shown = cut(_uncoloured(text))
    return Markup('<p class="text{}">{}</p>').format(
        " laid-out" if _LAID_OUT.search(shown) else "",
        with_links(shown, as_written=True) if isinstance(text, _ByUs) else shown,
    )


def document(text: str) -> Markup:
    """Markdown, with its source wherever the two differ."""
    source = _uncoloured(text)
    html = markdown(source)
    if html.striptags() == " ".join(source.split()) and not _LAID_OUT.search(source):
        return html
    return html + Markup(
        '<details class="source"><summary>Source</summary><p class="text laid-out">{}</p></details>'
    ).format(source)


def line_of(text: str, width: int = 80) -> str:
    return one_line(_uncoloured(text[: width * 40]), width)


def _uncoloured(text: str) -> str:
    """What would hide words on a terminal must not hide them here, since an agent reads them."""
    pieces = _HIDING.split(_DRAWS_OVER.sub("\n", text))
    pieces[::2] = map(plain_text, pieces[::2])
    return printable("".join(pieces))
