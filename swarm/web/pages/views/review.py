"""A task's change on its page. The list of files and each file's lines come in pieces."""

import hashlib
import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from swarm.base.errors import NotFound, Refused, SwarmError
from swarm.base.limits import KIB
from swarm.core.handoffs import find
from swarm.repo import changed_files as changes
from swarm.repo.changed_files import SUBMODULE, ChangedFile, Line, Span
from swarm.repo.diffs import size_of
from swarm.repo.history import task_spans
from swarm.repo.secret_scan import known_secrets
from swarm.store.shapes.work import Size
from swarm.tasks import versions
from swarm.tasks.records import HandoffDetails
from swarm.web.pages.code import as_html, depth
from swarm.web.pages.visit import Context, Visit

_FIRST_FILES, _MORE_FILES = 30, 200
_ROWS, _CHARACTERS = 500, 256 * KIB  # in one piece of a file
_AROUND, _UNFOLDED = 3, 20  # unchanged lines: beside a change, and for each tap
_SHORT = 300  # changed lines, up to which a change starts with its files open
_KINDS = {"100644": "plain file", "100755": "executable", "120000": "link", SUBMODULE: "submodule"}


class Fold(NamedTuple):
    """A run of unchanged lines that is not shown."""

    start: int
    stop: int


class Reading:
    """A task's change as an address names it: all of it, or what is new `since` a version."""

    def __init__(self, visit: Visit, task_id: int) -> None:
        self.task = visit.read(find, task_id)
        self.secrets = known_secrets(visit.swarm)
        self.whole = self.spans = task_spans(visit.swarm, self.task)
        self.is_in_review = self.task.status == "review"
        self.earlier = {
            each["number"]: each
            for each in versions.versions_of(self.task)
            if self.is_in_review and self.whole and each["number"] < self.task.result_version
        }
        self.since, self.conflicts = visit.number("since"), list[str]()
        if compared := self.compared_with(self.since):
            self.spans, self.conflicts = compared
        else:
            self.since = None

    def compared_with(self, number: int | None) -> tuple[list[Span], list[str]] | None:
        """There is nothing to compare with once git has cleared that version away."""
        version = self.earlier.get(number or 0)
        if not (version and self.whole[0].repository.git.commit_at(version["commit"])):
            return None
        span, conflicts = changes.since(self.whole[0], version["commit"], version["onto"])
        return [span, *self.whole[1:]], conflicts

    @cached_property
    def key(self) -> str:
        """Names exactly what is shown, so that no piece of another version can join it."""
        ends = [(span.old, span.new) for span in self.spans]
        return _digest(ends, self.since, self.is_in_review and self.task.result_version)

    @cached_property
    def files(self) -> list[ChangedFile]:
        return _files_in(self.spans)

    def size(self) -> Size:
        work, ends = self.task.work or {}, [(span.old, span.new) for span in self.spans]
        if "size" in work and ends == [(work.get("onto"), work.get("change"))]:
            return work["size"]
        sizes = [size_of(span.repository.git, span.old, span.new) for span in self.spans]
        return Size(
            files=len(self.files),
            added=sum(each["added"] for each in sizes),
            removed=sum(each["removed"] for each in sizes),
        )

    def address(self, piece: str, **query: int) -> str:
        named = {"key": self.key, "since": self.since or ""} | query
        return f"/pages/handoffs/{self.task.id}/{piece}?{urlencode(named)}"


def change_of(visit: Visit, task: HandoffDetails) -> Context | None:
    if not (task["branch"] or task.get("commits")):
        return None
    try:
        reading = Reading(visit, task["id"])
        if not reading.whole:
            return None
        size, read = reading.size(), versions.last_read(reading.task)
        commits = [span.new for span in reading.whole]
        return _files(reading, 0, _FIRST_FILES) | {
            "key": reading.key,
            "size": size,
            "is_short": size["added"] + size["removed"] <= _SHORT,
            "commits": commits,
            "landed": commits == task.get("commits"),
            "earlier": [*reading.earlier],
            "last_read": read["number"] if read and reading.earlier else None,
            "since": reading.since,
            "is_gone": visit.number("since") in reading.earlier and not reading.since,
            "conflicts": [changes.shown_name(name, reading.secrets) for name in reading.conflicts],
        }
    except SwarmError as error:  # its repository may be on another machine
        return {"fault": error.message}


def change_files(visit: Visit) -> Context:
    return _files(_same_reading(visit), visit.number("start") or 0, _MORE_FILES)


def _files(reading: Reading, start: int, most: int) -> Context:
    files, read = reading.files[start : start + most], versions.last_read(reading.task)
    compared = reading.compared_with(read["number"]) if read and not reading.since else None
    news = _files_in(compared[0]) if compared else []
    new_names = {side.name for file in news for side in (file.old, file.new)}
    in_whole = {file.new.name for file in (_files_in(reading.whole) if reading.since else files)}
    measures = changes.measured(files)
    rows = [
        {
            "id": _digest(file.new.name, reading.spans.index(file.span)),
            "content": _digest(file.old, file.new),
            "name": changes.shown_name(file.new.name, reading.secrets),
            "notes": [*_notes(reading, file)],
            "measure": measures[file],
            "is_new": file.new.name in new_names,
            "is_undone": file.new.name not in in_whole,
            "address": reading.address("lines", file=index),
        }
        for index, file in enumerate(files, start)
    ]
    left = max(len(reading.files) - start - most, 0)
    return {"files": rows, "left": left, "next": reading.address("files", start=start + most)}


def _files_in(spans: list[Span]) -> list[ChangedFile]:
    return [file for span in spans for file in changes.changed_files(span)]


def _notes(reading: Reading, file: ChangedFile) -> Iterator[str]:
    """Says what has happened to a file, beside what its lines show."""
    old, new = file.old, file.new
    if old.name != new.name:
        yield f"renamed from {changes.shown_name(old.name, reading.secrets)}"
    if not new.is_there:
        yield "deleted"
    elif not old.is_there:
        yield "new" if new.mode == "100644" else f"new {_KINDS.get(new.mode, new.mode)}"
    elif old.mode != new.mode:
        yield f"{_KINDS.get(old.mode, old.mode)} → {_KINDS.get(new.mode, new.mode)}"
    elif new.mode in ("120000", SUBMODULE):
        yield _KINDS[new.mode]
    if len(reading.spans) > 1:
        yield f"in commit {file.span.new[:12]}"


def change_lines(visit: Visit) -> Context:
    """Gives a file's changes from `start` on or, with a `stop`, the unchanged lines of a fold."""
    reading, index = _same_reading(visit), visit.number("file") or 0
    if index >= len(reading.files):
        raise NotFound("the change has no such file", "reload the page")
    file = reading.files[index]
    if reading.is_in_review and "read" in visit.query:
        _note_read(visit, reading)
    lines = changes.lines_of(file, reading.secrets)
    if lines is None:
        return {"rows": [], "file": file, "measure": changes.measured([file])[file]}
    start, stop = visit.number("start") or 0, visit.number("stop")
    rest = (
        _changes(lines, start) if stop is None else _unfolded(start, min(stop, len(lines)), lines)
    )
    rows, length, next_start = list[int | Fold](), 0, None
    for row in rest:
        if isinstance(row, int):
            if len(rows) >= _ROWS or length > _CHARACTERS:
                next_start = row
                break
            length += len(lines[row].text)
        rows.append(row)
    more = {} if stop is None else {"stop": stop}
    return {
        "rows": rows,
        "lines": lines,
        "html": as_html(file.new.name, lines, [row for row in rows if isinstance(row, int)]),
        "depth": depth,
        "unfold": lambda fold: reading.address("lines", file=index, **fold._asdict()),
        "next": next_start and reading.address("lines", file=index, start=next_start, **more),
        "takes_remarks": reading.is_in_review,
    }


def _changes(lines: list[Line], start: int) -> Iterator[int | Fold]:
    changed = (index for index, line in enumerate(lines) if line.sign != " ")
    near = {index + step for index in changed for step in range(-_AROUND, _AROUND + 1)}
    for is_shown, run in itertools.groupby(range(start, len(lines)), near.__contains__):
        indexes = [*run]
        is_worth_a_fold = not is_shown and len(indexes) > _AROUND
        yield from [Fold(indexes[0], indexes[-1] + 1)] if is_worth_a_fold else indexes


def _unfolded(start: int, stop: int, lines: list[Line]) -> Iterator[int | Fold]:
    """A long fold opens at the ends that touch a change."""
    first = start + _UNFOLDED if start else start
    last = stop - _UNFOLDED if stop < len(lines) else stop
    if last - first < _UNFOLDED or (first, last) == (start, stop):
        yield from range(start, stop)
    else:
        yield from (*range(start, first), Fold(first, last), *range(last, stop))


def _note_read(visit: Visit, reading: Reading) -> None:
    number = reading.task.result_version
    if versions.is_unread(reading.task, number):
        visit.write(lambda tx: versions.note_read(tx, find(tx, reading.task.id), number))


def _same_reading(visit: Visit) -> Reading:
    reading = Reading(visit, visit.number("id") or 0)
    if reading.key != visit.query.get("key"):
        raise Refused("this change has been replaced meanwhile", "reload the page")
    return reading


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
