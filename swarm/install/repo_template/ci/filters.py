"""Whether the filters under one of a workflow's events let a branch through."""

import re
from fnmatch import fnmatchcase

from swarm.base.nested import Table
from swarm.install.repo_template.ci.expressions import text_of
from swarm.install.repo_template.ci.matrices import listed

_PIECE = re.compile(r"(\*\*|\*|\[[\w-]+\]|\\?.)([?+]?)")


def admits(filters: Table, branch: str) -> bool:
    paths = [text_of(each) for each in listed(filters.get("paths"))]
    if paths and all(path.startswith((".github/", ".gitea/", ".forgejo/")) for path in paths):
        return False
    if "branches" in filters:
        return _is_chosen(branch, filters["branches"])
    if "branches-ignore" in filters:
        return not _is_chosen(branch, filters["branches-ignore"])
    return "tags" not in filters and "tags-ignore" not in filters


def _is_chosen(branch: str, patterns: object) -> bool:
    written = map(text_of, listed(patterns))
    matching = [each for each in written if _matches(branch, each.removeprefix("!"))]
    return bool(matching) and not matching[-1].startswith("!")


def _matches(branch: str, pattern: str) -> bool:
    """`*` stops at a slash, and `?` and `+` repeat what precedes them.

    As one regular expression, a pattern with many stars would take years.
    """
    ends = {0}  # of the branch's beginnings that the pieces so far match
    for piece, repeat in _PIECE.findall(pattern):
        is_star = piece in ("*", "**")
        reached = set(ends) if is_star or repeat == "?" else set()
        for at, letter in enumerate(branch):
            goes_on = at in ends or (at in reached and (is_star or repeat == "+"))
            if goes_on and _takes(piece, letter):
                reached.add(at + 1)
        if not (ends := reached):
            return False
    return len(branch) in ends


def _takes(piece: str, letter: str) -> bool:
    if piece in ("*", "**"):
        return piece == "**" or letter != "/"
    return fnmatchcase(letter, piece) if piece.startswith("[") else letter == piece[-1]
