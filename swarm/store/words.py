"""A text's words, as a search knows them. They are split here, so that both databases agree."""

import re
import unicodedata
from typing import NamedTuple

from swarm.base.text import plain_text

_LONGEST_WORD = 60
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean join words with no space between.
_JOINED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003ffff"
)
_SIGN = "§"  # and a code in hex stands for punctuation or a symbol, which an index would skip


class Term(NamedTuple):
    """A handoff meets it with one of the words, or with any that begins with the prefix."""

    words: tuple[str, ...]
    prefix: str | None = None


def words_of(text: str) -> set[str]:
    """Joined letters count one by one and in pairs, so that any stretch of them is found."""
    words, joined, signs = _split(text)
    return {*words, *signs, *(each for run in joined for each in (*run, *_pairs(run)))}


def terms_of(search: str) -> list[Term]:
    """Punctuation counts only where it stands by itself."""
    found: list[Term] = []
    for written in search.split():
        words, joined, signs = _split(written)
        pairs = [each for run in joined for each in _pairs(run) or [run]]
        found += map(_term, words)
        found += [Term((each,)) for each in (pairs if words or pairs else signs)]
    return list(dict.fromkeys(found))


def _split(text: str) -> tuple[list[str], list[str], list[str]]:
    """Gives its words, its stretches of joined letters, and its signs, with no case or accent."""
    text, joined = (plain_text(text) if "\x1b" in text else text).casefold(), []
    if not text.isascii():
        bare = re.sub("[\u0300-\u036f\ufe0f]", "", unicodedata.normalize("NFKD", text))
        pieces = re.split(f"([{_JOINED}]+)", unicodedata.normalize("NFC", bare).casefold())
        text, joined = " ".join(pieces[::2]), pieces[1::2]
    words = [word[:_LONGEST_WORD] for word in re.findall(r"[^\W_]+", text)]
    signs = [
        f"{_SIGN}{ord(each):x}" for each in set(text) if not (each.isalnum() or each.isspace())
    ]
    return words, joined, signs


def _pairs(letters: str) -> list[str]:
    return [letters[at : at + 2] for at in range(len(letters) - 1)]


def _term(word: str) -> Term:
    """A letter or a short number begins too many words to be sought as a prefix."""
    if len(word) < (4 if word.isdigit() else 2):
        return Term((word,))
    return Term(_english_forms(word), word)


def _english_forms(word: str) -> tuple[str, ...]:
    """`logins` also finds `login`, and `running` finds `run`."""
    stems: list[str] = []
    if found := re.fullmatch(r"([a-z]{3,}?)(ies|ied|ing|ed|(?<=[hsxz])es|(?<!s)s)", word):
        stem, ending = found.groups()
        stems = [f"{stem}y"] if ending in ("ies", "ied") else [stem]
        if ending in ("ing", "ed", "es"):
            stems.append(stem[:-1] if stem[-1] == stem[-2] else f"{stem}e")
    elif re.fullmatch("[a-z]{3,}[ey]", word):
        stems = [word]
    forms = {stem + ending for stem in stems for ending in ("", "s", "es", "ed", "ing")}
    forms |= {f"{stem[:-1]}ing" for stem in stems if stem.endswith("e")}
    forms |= {stem[:-1] + e for stem in stems if stem.endswith("y") for e in ("ies", "ied")}
    return tuple(sorted(each for each in forms if not each.startswith(word)))
