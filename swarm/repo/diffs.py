"""A diff for people and agents to read: masked, and no longer than they can take."""

import io
from collections.abc import Iterable, Iterator, Sequence

from swarm.base.limits import MIB, format_size
from swarm.base.text import excerpt_of, printable, storable
from swarm.store.shapes.work import Size
from swarm.system.git.command import LARGE_FILE, Git
from swarm.system.redaction import Redactor

# A diff starts with every file's name, so that an excerpt hides none.
DIFF_OPTIONS = ("-p", "--stat=200", "--summary", "-M", "--no-ext-diff", "--no-textconv")
# Paths may have git's magic words, and names are printed in their own letters.
_WITH_MAGIC = {"GIT_LITERAL_PATHSPECS": "0", "GIT_CONFIG_PARAMETERS": "'core.quotePath'='false'"}


def diff_of(
    git: Git,
    old: str,
    new: str,
    secrets: Redactor,
    length: int,
    options: Sequence[str] = DIFF_OPTIONS,
) -> str:
    """It is masked before it is cut, so that no part of a secret shows at a cut."""

    def pieces() -> Iterator[str]:
        masked = secrets.stream()
        large = _large_files(git, old, new)
        for name, sizes in large.items():
            shown = printable(secrets.text(name)).replace("\n", r"\n")
            yield " {} | too large to show: was {}, is {}\n".format(shown, *map(format_size, sizes))
        rest = (f":(top,literal,exclude){name}" for name in large)
        with git.output("diff-tree", *options, old, new, "--", *rest, env=_WITH_MAGIC) as output:
            text = io.TextIOWrapper(output, "utf-8", "surrogateescape", newline="")
            while piece := text.read(MIB):
                yield storable(masked.feed(piece))
        yield storable(masked.feed("", final=True))

    return excerpt_of(pieces(), length).removesuffix("\n")


def size_of(git: Git, old: str, new: str) -> Size:
    rest = (f":(top,literal,exclude){name}" for name in _large_files(git, old, new))
    counts = counted_lines(git, old, new, rest).values()
    return Size(
        files=git.lasting("diff-tree", "-r", "-z", "-M", "--name-only", old, new).count("\0"),
        added=sum(added for added, _ in counts),
        removed=sum(removed for _, removed in counts),
    )


def counted_lines(
    git: Git, old: str, new: str, paths: Iterable[str], *, finds_renames: bool = True
) -> dict[str, tuple[int, int]]:
    """The lines added to and removed from each text file, by its new name."""
    options = ("-r", "-z", "--numstat", "-M" if finds_renames else "--no-renames")
    listed = git("diff-tree", *options, old, new, "--", *paths, env=_WITH_MAGIC)
    fields, counts = iter(listed.split("\0")[:-1]), {}
    for record in fields:
        added, removed, name = record.split("\t", 2)
        if not name:  # both names of a renamed file follow
            _, name = next(fields), next(fields)
        if added.isdecimal():
            counts[name] = int(added), int(removed)
    return counts


def blob_sizes(git: Git, blobs: Iterable[str]) -> list[int]:
    """One that is not there, such as a new file's earlier state, has the size 0."""
    answers = git("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs)).splitlines()
    return [int(each) if each.isdecimal() else 0 for each in answers]


def _large_files(git: Git, old: str, new: str) -> dict[str, tuple[int, int]]:
    """Lists them with their sizes before and after. Git would load each only to call it binary."""
    fields = git.lasting("diff-tree", "-r", "-z", "--no-renames", old, new).split("\0")[:-1]
    sizes = blob_sizes(git, [blob for record in fields[::2] for blob in record.split()[2:4]])
    pairs = zip(fields[1::2], zip(sizes[::2], sizes[1::2], strict=True), strict=True)
    return {name: pair for name, pair in pairs if max(pair) > LARGE_FILE}
