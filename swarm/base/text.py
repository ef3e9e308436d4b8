"""Text from users and agents, made safe to store and to show."""

import re
import shlex
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
NAME_HINT = "use up to 64 letters, digits, dots, - and _, starting with a letter or digit"
# C0 and C1 controls except tab and newline, and the overrides that reorder a line on screen.
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\uffa0"  # Unicode counts them as printable
# What a program sends to a terminal, as ECMA-48 has it: sequences, strings, and short escapes.
_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
)


def storable(text: str) -> str:
    """Replace what a database cannot hold: NUL, and bytes that were not UTF-8."""
    if text.isascii() and "\x00" not in text:
        return text
    return re.sub("[\x00\ud800-\udfff]", "\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot drive a terminal."""
    text = storable(text).replace("\r\n", "\n")
    return re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], text)


def plain_text(output: str) -> str:
    """A program's output as a terminal would leave it: no colours, and no line drawn over."""
    text = re.sub(r"\x1b\[[01]?G", "\r", storable(output))  # both go back to the line's start
    lines = re.sub(_ESCAPES, "", text).split("\n")
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
    return re.sub(_CONTROLS, "", re.sub(".\x08", "", text))


def is_invisible(character: str) -> bool:
    """Whether it draws nothing, passes for a space, or moves the text around it."""
    return not character.isprintable() or character in _BLANK_LETTERS


def spelled_out(text: str) -> str:
    """Spell out all that is invisible, and each byte that was not UTF-8."""

    def spelled(character: str) -> str:
        is_a_byte = "\udc80" <= character <= "\udcff"
        return f"\\x{ord(character) & 0xFF:x}" if is_a_byte else ascii(character)[1:-1]

    return "".join(spelled(each) if is_invisible(each) else each for each in text)


def one_line(text: str, width: int = 80) -> str:
    line = " ".join(printable(text[: width * 20]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def quoted(text: str) -> str:
    """A short quotation of someone's input, for an error message."""
    return f"'{one_line(text, 60)}'"


def excerpt(text: str, length: int) -> str:
    """Keep the head and the tail of a long text, and say how much is missing."""
    return excerpt_of([text], length)


def excerpt_of(pieces: Iterable[str], length: int) -> str:
    """The same, for a text that is never held whole."""
    head, tail = length * 3 // 4, length // 4
    start, end, total = "", "", 0
    for piece in pieces:
        start += piece[: length - len(start)]
        end = (end + piece[-tail:])[-tail:]
        total += len(piece)
    if total <= length:
        return start
    return f"{start[:head]}\n[… {total - head - tail} characters left out …]\n{end}"


def quoted_lines(text: str) -> str:
    """Mark each line of another's words, so that none can pass for our own."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for."""
    return next(iter(get_close_matches(word[:100].lower(), list(known), n=1)), None)


def listing(words: Iterable[str], most: int = 20) -> str:
    items = list(words)
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def count_of(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def as_typed(command: str | Sequence[str]) -> str:
    """A command as a person would type it: without the `sh -ec` around a line of shell."""
    if isinstance(command, str):
        return command
    return command[2] if len(command) == 3 and command[1] == "-ec" else shlex.join(command)
