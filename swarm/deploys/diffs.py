"""How a copy differs from the one that was shipped last, for a person to judge."""

from collections import Counter
from collections.abc import Callable, Iterator
from difflib import unified_diff
from itertools import islice
from math import inf
from typing import NamedTuple

from swarm.base.limits import KIB, format_size
from swarm.base.text import printable, storable
from swarm.deploys import commits, copies
from swarm.deploys.copies import NOTHING, CopiedFile, Version
from swarm.deploys.requests import Shipment
from swarm.store.orm import Column, columns_of
from swarm.store.tables.approvals import Approval, Comparison
from swarm.store.transaction import Tx

LARGEST_COMPARED = 512 * KIB
MOST_LINES = 5_000  # comparing can take the square of this
LONGEST_DIFF = 512 * KIB
MOST_OF_A_COMMIT = 300  # files in the diff: each takes two calls of git
_NAME_AT = len("changed ")
_TOO_LONG = "=== too long:"


class Compared(NamedTuple):
    columns: dict[str, Column[Comparison]]
    commits: list[str]


def compare(
    tx: Tx,
    shipment: Shipment,
    read: Callable[[CopiedFile], bytes],
    redact: Callable[[str], str],
    *,
    starts_now: bool = False,
    undoes_failures: bool = False,
) -> Compared:
    """Every changed file is listed, even where the diff is cut.

    With `undoes_failures`, it also shows all that the deploys since the last success may have done.
    """
    node, target = shipment.node, shipment.target.name
    live = copies.live_deploy(tx, node, target, shipment.details, starts_now=starts_now)
    before = copies.version_of(tx, live.id) if live else NOTHING
    after = Version({file.path: file for file in shipment.files}, read)
    since = copies.unsuccessful_since(tx, live) if live and undoes_failures else []
    for failed in since:
        if live and failed.paths == live.paths and (failed.has_copy or not shipment.paths):
            live, before = failed, _at_worst(before, copies.version_of(tx, failed.id), after)
    changes, sections = _differences(before, after, redact)
    log = []
    if shipment.commit:
        git = commits.git_of(tx.config)
        was = git.commit_at(tx.need(Approval, live.id).details["commit"]) if live else None
        log = commits.commits_between(git, was, shipment.commit)
        before = commits.version_at(git, was) if was else NOTHING
        after = commits.version_at(git, shipment.commit)
        listed, shown = _differences(before, after, redact, MOST_OF_A_COMMIT)
        changes, sections = changes + listed, sections + shown
    columns = columns_of(
        Comparison,
        against=live.id if live else None,
        changes=redact("\n".join(changes)),
        diff="\n".join(sections),
    )
    return Compared(columns, [*map(redact, log)])


def _at_worst(before: Version, tried: Version, wanted: Version) -> Version:
    """A failed deploy may have left either version of a file. This takes one that is not wanted."""
    files = {}
    for path in {*before.files, *tried.files}:
        has_another = tried.files.get(path) != wanted.files.get(path)
        if file := (tried if has_another else before).files.get(path):
            files[path] = file
    return Version(files, tried.read)


def goes_beyond(now: Compared, shown: Comparison, commits_shown: list[str]) -> bool:
    """Whether it has a commit, a file or a changed line that was not shown."""
    files_shown = {line[_NAME_AT:] for line in shown.changes.splitlines()}
    files = {line[_NAME_AT:] for line in now.columns["changes"].splitlines()}
    lines_shown, lines = _changed_lines(shown.diff), _changed_lines(now.columns["diff"])
    is_cut = any(heading.startswith(_TOO_LONG) for heading, _ in lines)
    return is_cut or not (
        set(now.commits) <= set(commits_shown) and files <= files_shown and lines <= lines_shown
    )


def _changed_lines(diff: str) -> Counter[tuple[str, str]]:
    """Each with its file's heading. Where a line stands, and what is around it, may differ."""
    found: Counter[tuple[str, str]] = Counter()
    heading = ""
    for line in filter(None, diff.split("\n")):
        heading = line if line.startswith("=== ") else heading
        if not line.startswith((" ", "@@ -")):
            found[heading, line] += 1
    return found


def _differences(
    before: Version, after: Version, redact: Callable[[str], str], most: float = inf
) -> tuple[list[str], list[str]]:
    changes: list[str] = []
    sections: list[str] = []
    length = 0
    for path in sorted({*before.files, *after.files}):
        old, new = before.files.get(path), after.files.get(path)
        if (change := _change(old, new)) is None:
            continue
        name = _shown(storable(path)).replace("\n", r"\n")
        changes.append(f"{change} {name}")
        if length <= LONGEST_DIFF and len(sections) < most:
            lines = _lines(_text(old, before.read), _text(new, after.read), old, new)
            sections.append(redact("\n".join([f"=== {name}", *lines])))
            length += len(sections[-1])
    if left_out := len(changes) - len(sections):
        sections.append(f"{_TOO_LONG} {left_out} more changed files are not shown")
    return changes, sections


def _change(old: CopiedFile | None, new: CopiedFile | None) -> str | None:
    if old is None or new is None:
        return "added  " if new else "removed"
    is_same = (old.digest, old.is_executable) == (new.digest, new.is_executable)
    return None if is_same else "changed"


def _text(file: CopiedFile | None, read: Callable[[CopiedFile], bytes]) -> str | None:
    """Returns None for what is not text, or is too large to compare."""
    if file is None:
        return ""
    if file.size > LARGEST_COMPARED:
        return None
    try:
        text = read(file).decode()
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _lines(
    old_text: str | None, new_text: str | None, old: CopiedFile | None, new: CopiedFile | None
) -> Iterator[str]:
    if new and new.is_executable != bool(old and old.is_executable):
        yield "@@ now executable" if new.is_executable else "@@ no longer executable"
    if old and new and old.digest == new.digest:
        return
    if old_text is None or new_text is None:
        sizes = (format_size(file.size) if file else "nothing" for file in (old, new))
        yield "@@ binary or large, and not shown: was {}, is {}".format(*sizes)
        return
    before, after = _split(old_text), _split(new_text)
    if old and new and (before == after or _endings(old_text) != _endings(new_text)):
        yield f"@@ line endings differ: were {_endings(old_text)}, are {_endings(new_text)}"
    if before != after and min(len(before), len(after)) > MOST_LINES:
        yield f"@@ too many lines to compare: was {len(before):,}, is {len(after):,}"
    else:
        yield from map(_shown, islice(unified_diff(before, after, n=2, lineterm=""), 2, None))


def _split(text: str) -> list[str]:
    """Splits as a program reads it.

    Splitting at U+2028 too would hide a line joined to a comment.
    """
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _endings(text: str) -> str:
    crlf = text.count("\r\n")
    kind = "LF" if not crlf else "CRLF" if crlf == text.count("\n") else "mixed"
    return kind if text.endswith("\n") else f"{kind} with none at the end"


def _shown(line: str) -> str:
    """Shows it on one line, so that no content can pose as a heading."""
    return printable(line).replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
