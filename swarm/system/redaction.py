"""Masks known secrets in text and in streams."""

import json
from binascii import b2a_base64
from collections.abc import Iterable
from typing import BinaryIO
from urllib.parse import quote, unquote

from swarm.base.errors import Refused
from swarm.base.limits import MIB, SECRET_BYTES

MASK = "[redacted]"
SHORTEST_REDACTED = 6  # masking anything shorter would shred ordinary text
SHORTEST_REDACTED_LINE = 16


class Redactor:
    """Masks known values, also where they are escaped for JSON or a URL, or in base64."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._forms: tuple[str, ...] = ()
        self._mask = MASK
        for value in values:
            self.add(value)

    @property
    def knows_any(self) -> bool:
        return bool(self._forms)

    def masking_with(self, mask: str) -> "Redactor":
        """A copy, which learns on its own."""
        other = Redactor()
        other._forms, other._mask = self._forms, mask
        return other

    def add(self, value: str) -> None:
        value = value.strip()
        lines = [line.strip() for line in value.splitlines()]
        parts = {value, password_in(value)}
        parts.update(line for line in lines if len(line) >= SHORTEST_REDACTED_LINE)
        forms = {form for part in parts if len(part) >= SHORTEST_REDACTED for form in _forms(part)}
        self._forms = tuple(sorted(forms.union(self._forms), key=len, reverse=True))

    def text(self, text: str, *, keep_lines: bool = False) -> str:
        """With `keep_lines`, a secret of several lines leaves as many, so their numbers hold."""
        pieces, position = [], 0
        for start, end in self._spans(text):
            breaks = text.count("\n", start, end) if keep_lines else 0
            pieces += [text[position:start], "\n".join([self._mask] * (breaks + 1))]
            position = end
        return "".join([*pieces, text[position:]])

    def check_file(self, file: BinaryIO, name: object) -> None:
        """Checks a file on its way into the store, which masking would spoil. It is rewound."""
        if self.finds_one_in(file):
            raise Refused(f"{name} holds the value of a secret", "take it out of the file")
        file.seek(0)

    def finds_one_in(self, file: BinaryIO) -> bool:
        return self.finds_one_among(iter(lambda: file.read(MIB), b""))

    def finds_one_among(self, pieces: Iterable[bytes]) -> bool:
        forms = [form.encode(errors="replace") for form in self._forms]
        overlap, window = max(map(len, forms), default=0), b""
        for piece in pieces if forms else ():
            window = window[-overlap:] + piece.replace(b"\0", b"")  # UTF-16 has one in between
            if any(form in window for form in forms):
                return True
        return False

    def stream(self) -> "RedactedStream":
        return RedactedStream(self)

    def settled_length(self, text: str) -> int:
        """How much of `text` can be redacted now, whatever follows it."""
        settled = len(text)
        for form in self._forms:
            start = text.find(form[0], max(len(text) - len(form) + 1, 0), settled)
            while start >= 0 and not form.startswith(text[start:]):
                start = text.find(form[0], start + 1, settled)
            if start >= 0:
                settled = start
        return next((start for start, end in self._spans(text) if start < settled < end), settled)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """Finds where secrets stand, and joins overlapping ones so that no part of either shows."""
        found = []
        for form in self._forms:
            start = text.find(form)
            while start >= 0:
                found.append((start, start + len(form)))
                start = text.find(form, start + 1)
        spans: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans


class RedactedStream:
    """Redacts text that arrives in pieces, holding back only what may begin a secret."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._held = ""

    def feed(self, piece: str, *, final: bool = False) -> str:
        text = self._held + piece
        flood = len(self._held) > 8 * SECRET_BYTES  # one secret overlapping itself without end
        settled = len(text) if final or flood else self._redactor.settled_length(text)
        self._held = text[settled:]
        return self._redactor.text(text[:settled])


def password_in(url: str) -> str:
    login = url.partition("://")[2].partition("/")[0].rpartition("@")[0]
    return unquote(login.partition(":")[2])


def _forms(value: str) -> set[str]:
    raw = value.encode(errors="replace")
    forms = {value, quote(raw, safe=""), raw.decode()}
    # Without its last group, which depends on what follows (the newline of `echo`, say).
    forms.add(b2a_base64(raw[: len(raw) // 3 * 3], newline=False).decode())
    for ascii_only in (True, False):
        escaped = json.dumps(value, ensure_ascii=ascii_only)[1:-1]
        forms.update((escaped, json.dumps(escaped, ensure_ascii=ascii_only)[1:-1]))
    return forms
