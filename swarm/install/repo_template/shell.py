"""Cuts a shell script into statements that can each be kept or left out."""

import re
import shlex
from collections.abc import Iterator

_OPAQUE = re.compile(
    r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\$\{[^{}\n]*\}|(?<![^\s;])#[^\n]*|"""
    r"""<<-? *['"]?(\w+)['"]?[^\n]*\n(?:[^\n]*\n)*?\t*\1(?=\n|\Z)""",
    re.DOTALL,
)
_MARK = re.compile(r"&&|\|\||[;|(){}\n]|[^\s;|(){}&]+")
_OPENS = ("if", "for", "while", "until", "case", "{")
_CLOSES = ("fi", "done", "esac", "}")
_BEFORE_A_COMMAND = ("&&", "||", ";", "|", "(", ")", "\n", "then", "do", "else", *_OPENS)
_LEADS_ON = re.compile(
    r"[!{]|if|then|elif|else|while|until|do|time|exec|env|xargs|-\w+|\w+=.*", re.DOTALL
)


def statements(script: str) -> Iterator[str]:
    """An `if`, a loop, a pipe and a list with `||` each stay whole."""
    text = re.sub(r"[ \t]*\\\n[ \t]*", " ", script)
    text = _OPAQUE.sub(lambda found: "" if found[0].startswith("#") else found[0], text) + "\n"
    start = blocks = brackets = 0
    previous, ands, has_or = "\n", [], False
    for mark in _MARK.finditer(masked(text)):
        word = mark[0]
        if word == "\n" and previous in ("&&", "||", "|"):
            continue
        if previous in _BEFORE_A_COMMAND:
            blocks = max(0, blocks + (word in _OPENS) - (word in _CLOSES))
        brackets = max(0, brackets + (word == "(") - (word == ")"))
        previous = word
        if blocks or brackets:
            continue
        has_or = has_or or word == "||"
        if word == "&&":
            ands.append(mark.start())
        elif word in ("\n", ";"):
            is_condition = has_or or text[start : mark.start()].lstrip().startswith(("[", "test "))
            for end in () if is_condition else ands:
                yield text[start:end].strip()
                start = end + len("&&")
            if last := text[start : mark.start()].strip():
                yield last
            start, ands, has_or = mark.end(), [], False
    if rest := text[start:].strip():
        yield rest


def commands(script: str) -> Iterator[list[str]]:
    """The words of each simple command, from its program on."""
    start = 0
    for end in re.finditer(r"[;|()\n]|(?<![<>])&|\Z", masked(script)):
        piece, start = script[start : end.start()], end.end()
        try:
            words = shlex.split(piece, comments=True)
        except ValueError:
            words = piece.split()
        while words and _LEADS_ON.fullmatch(words[0]):
            del words[0]
        if words and words[0] not in (*_CLOSES, "for", "case"):
            yield words


def is_plain(statement: str) -> bool:
    """Whether it means the same with no shell to run it."""
    return not re.search(r"[$`]", statement) and bool(
        re.fullmatch(r"[\w./-]+( [\w ./=:,@+%\[\]-]*)?", masked(statement))
    )


def masked(text: str) -> str:
    """With `_` for all that is quoted."""
    return _OPAQUE.sub(lambda found: "_" * len(found[0]), text)
