"""A reviewer's remarks on a change's lines, put to its author as those of a pull request are."""

import re
from collections.abc import Sequence
from functools import cache

from swarm.base.errors import BadInput, TooLarge
from swarm.base.text import listing, printable, quoted
from swarm.forge.shapes import Remark, place_of
from swarm.repo.changed_files import ChangedFile, Line, changed_files, lines_of, shown_name
from swarm.repo.history import task_spans
from swarm.repo.pull_requests.remarks import LONGEST_TEXT, with_its_lines
from swarm.repo.secret_scan import known_secrets
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff

MOST_REMARKS = 200
_LINES_BEFORE, _LONGEST_LINE = 3, 500
_AFTER_THE_NAME = re.compile(r":(?:(-?)(\d{1,9})(?:-(\d{1,9}))?(?::|\s|$))?(.*)", re.DOTALL)
_FORM = "write it as 'FILE:LINE: TEXT', with a minus before a line as it was before the change"


def remarks_on(swarm: Swarm, task: Handoff, author: str, given: Sequence[str]) -> list[str]:
    """Each is given as `FILE: TEXT`, `FILE:12: TEXT`, `FILE:12-15: TEXT` or `FILE:-12: TEXT`."""
    if len(given) > MOST_REMARKS:
        raise TooLarge(f"a review has at most {MOST_REMARKS} remarks", "join some, or use the text")
    secrets = known_secrets(swarm)
    found = [file for span in task_spans(swarm, task) for file in changed_files(span)]
    if not found:
        raise BadInput(f"task {task.id} has no change to remark on", "say it all in the text")
    files = {shown_name(file.old.name, secrets): file for file in reversed(found)}
    files |= {shown_name(file.new.name, secrets): file for file in reversed(found)}

    @cache
    def read(file: ChangedFile) -> list[Line]:
        return lines_of(file, secrets) or []

    told = []
    for each in given:
        each = each.removeprefix("./")
        # A name may have a colon in it, so the names say where one ends.
        name = max((name for name in files if each.startswith(f"{name}:")), key=len, default="")
        if not (name and (parts := _AFTER_THE_NAME.match(each, len(name)))):
            raise BadInput(
                f"the remark {quoted(each)} starts with no file of task {task.id}'s change",
                f"{_FORM}; the files are {listing(sorted(files), 10)}",
            )
        is_old, first, last = bool(parts[1]), int(parts[2] or 0), int(parts[3] or parts[2] or 0)
        place, text = place_of(name, first, last, is_old=is_old), parts[4].strip()
        if not text:
            raise BadInput(f"the remark on {place} has no text", _FORM)
        if len(text) > LONGEST_TEXT:
            raise TooLarge(
                f"the remark on {place} is over the limit of {LONGEST_TEXT:,} characters",
                "shorten it, and say the rest in the text",
            )
        hunk = _hunk(read(files[name]), first, last, is_old) if parts[2] else ""
        if hunk is None:
            raise BadInput(f"the change of task {task.id} has no {place}", _FORM)
        told.append(with_its_lines(Remark("", author, text, place=place, hunk=hunk)))
    return told


def _hunk(lines: list[Line], first: int, last: int, is_old: bool) -> str | None:
    """The diff that ends at those lines, if the file has them."""
    indexes = {line.old if is_old else line.new: index for index, line in enumerate(lines)}
    if not (first <= last and first in indexes and last in indexes):
        return None
    shown = lines[max(indexes[first] - _LINES_BEFORE, 0) : indexes[last] + 1]
    return "\n".join(line.sign + _shortened(line.text) for line in shown)


def _shortened(text: str) -> str:
    text = printable(text).removesuffix("\n")
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
