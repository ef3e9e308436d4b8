"""A change file by file: which files, which of their lines, and what is new since a version."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from swarm.base.text import spelled_out
from swarm.repo.conflicts import merge
from swarm.repo.diffs import blob_sizes, counted_lines
from swarm.system.git.command import LARGE_FILE
from swarm.system.git.repository import Repository
from swarm.system.redaction import Redactor

ABSENT, SUBMODULE = "000000", "160000"  # git's modes
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# The operator's config and attributes must not change which lines are shown.
_ONLY_CHANGED_LINES = (
    *("--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--text"),
    *("--no-color", "--no-ext-diff", "--no-textconv"),
)
# Each merge leaves objects in the repository, and an open page asks again and again.
_moved: dict[tuple[str, str, str], tuple[str, list[str]]] = {}
_MOVED_KEPT = 100


class Span(NamedTuple):
    """What leads from one commit or tree to another."""

    repository: Repository
    old: str
    new: str


class Side(NamedTuple):
    """A file as it was, or as it is."""

    name: str
    mode: str
    blob: str

    @property
    def is_there(self) -> bool:
        return self.mode != ABSENT


class ChangedFile(NamedTuple):
    span: Span
    old: Side
    new: Side


class Measure(NamedTuple):
    old_bytes: int
    new_bytes: int
    lines: tuple[int, int] | None  # added and removed, unless git takes it for binary

    @property
    def is_too_large(self) -> bool:
        return max(self.old_bytes, self.new_bytes) > LARGE_FILE


class Line(NamedTuple):
    sign: Literal["+", "-", " "]
    old: int | None  # its number on each side
    new: int | None
    text: str  # with its ending


def changed_files(span: Span) -> list[ChangedFile]:
    listed = span.repository.git.lasting("diff-tree", "-r", "-z", "-M", span.old, span.new)
    fields, files = iter(listed.split("\0")[:-1]), []
    for record in fields:
        old_mode, new_mode, old_blob, new_blob, status = record.removeprefix(":").split()
        old_name = next(fields)
        new_name = next(fields) if status.startswith("R") else old_name
        old, new = Side(old_name, old_mode, old_blob), Side(new_name, new_mode, new_blob)
        files.append(ChangedFile(span, old, new))
    return files


def shown_name(name: str, secrets: Redactor) -> str:
    """The name by which a reviewer knows a file, and gives a remark its place."""
    return spelled_out(secrets.text(name))


def measured(files: Sequence[ChangedFile]) -> dict[ChangedFile, Measure]:
    """Reads only these files, however many more their change has."""
    measures: dict[ChangedFile, Measure] = {}
    # Among a few files git may find a rename that it did not find among all.
    groups = defaultdict(list)
    for file in files:
        groups[file.span, file.old.name != file.new.name].append(file)
    for ((repository, old, new), is_renamed), own in groups.items():
        git = repository.git
        sizes = blob_sizes(git, [side.blob for file in own for side in (file.old, file.new)])
        pairs = dict(zip(own, zip(sizes[::2], sizes[1::2], strict=True), strict=True))
        small = [file for file, pair in pairs.items() if max(pair) <= LARGE_FILE]
        paths = {f":(top,literal){side.name}" for file in small for side in (file.old, file.new)}
        counts = counted_lines(git, old, new, paths, finds_renames=is_renamed) if paths else {}
        measures |= {file: Measure(*pairs[file], counts.get(file.new.name)) for file in own}
    return measures


def lines_of(file: ChangedFile, secrets: Redactor) -> list[Line] | None:
    """Every line of both sides, masked and in a diff's order. A binary or huge file has none."""
    git = file.span.repository.git
    if max(blob_sizes(git, [file.old.blob, file.new.blob])) > LARGE_FILE:
        return None
    texts = [_text_of(file.span, side) for side in (file.old, file.new)]
    if any("\0" in text[:8000] for text in texts):  # as git tells them apart
        return None
    old, new = (_LINE.findall(secrets.text(text, keep_lines=True)) for text in texts)
    lines, at_old, at_new = list[Line](), 0, 0
    ending = (range(len(old), len(old)), range(len(new), len(new)))
    for removed, added in [*_edits(file, len(old), len(new)), ending]:
        same = zip(range(at_old, removed.start), range(at_new, added.start), strict=True)
        lines += [Line(" ", before + 1, after + 1, new[after]) for before, after in same]
        lines += [Line("-", index + 1, None, old[index]) for index in removed]
        lines += [Line("+", None, index + 1, new[index]) for index in added]
        at_old, at_new = removed.stop, added.stop
    return lines


def _text_of(span: Span, side: Side) -> str:
    if side.mode in (ABSENT, SUBMODULE):
        return f"Subproject commit {side.blob}\n" if side.is_there else ""
    with span.repository.git.output("cat-file", "blob", side.blob) as output:
        return output.read().decode("utf-8", "surrogateescape")


def _edits(file: ChangedFile, old_lines: int, new_lines: int) -> Iterator[tuple[range, range]]:
    """The indexes of each run of lines that was removed, and of those added in its place."""
    if {file.old.mode, file.new.mode} & {ABSENT, SUBMODULE}:
        yield range(old_lines), range(new_lines)
        return
    diff = file.span.repository.git("diff", *_ONLY_CHANGED_LINES, file.old.blob, file.new.blob)
    for old_start, old_count, new_start, new_count in _HUNK.findall(diff):
        yield _indexes(old_start, old_count), _indexes(new_start, new_count)


def _indexes(start: str, count: str) -> range:
    """Git names a run by its first line, and an empty one by the line before it."""
    first = int(start) - (count != "0")
    return range(first, first + int(count or 1))


def since(span: Span, commit: str, onto: str) -> tuple[Span, list[str]]:
    """What an earlier version lacks of `span`, once that version is moved onto the same base.

    The files in which it conflicts with that base are named, and have their whole change.
    """
    repository, key = span.repository, (commit, onto, span.old)
    moved = _moved.get(key)
    if not moved or repository.git.attempt("cat-file", "-e", moved[0])[0]:
        if len(_moved) >= _MOVED_KEPT:
            _moved.clear()
        moved = _moved[key] = _moved_onto(repository, *key)
    return span._replace(old=moved[0]), moved[1]


def _moved_onto(repository: Repository, commit: str, onto: str, base: str) -> tuple[str, list[str]]:
    tree, conflict = merge(repository, commit, onto, base)
    if conflict and conflict.marked:
        back = repository.differences(tree, base)
        tree = repository.tree_with(tree, (back[name] for name in conflict.marked))
    return tree, conflict.files if conflict else []
