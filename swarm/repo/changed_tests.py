"""The part of a change that lies under its node's `tests`."""

import re
from collections.abc import Callable

from swarm.base.text import storable
from swarm.repo.scope import places_in
from swarm.system.git.repository import Repository


def tree_with_only_tests(repository: Repository, onto: str, tip: str) -> str | None:
    """`onto` with the change's tests. None unless it touches both those and other files."""
    changed, is_a_test = repository.differences(onto, tip), _matcher(repository)
    entries = [entry for name, entry in changed.items() if is_a_test(name)]
    if len(entries) in (0, len(changed)):
        return None
    return repository.tree_with(onto, entries)


def altered_tests(repository: Repository, onto: str, tip: str) -> list[str]:
    """Those that lost or changed a line. A file that has only moved among them has not."""
    if not repository.node.tests:
        return []
    compare = ("diff-tree", "-r", "-z", "--numstat", "-M", "--diff-filter=a", "--no-textconv")
    fields = iter(repository.git.lasting(*compare, onto, tip).split("\0")[:-1])
    altered, is_a_test = [], _matcher(repository)
    for field in fields:
        _, lost, name = field.split("\t", 2)
        old, new = (name, name) if name else (next(fields), next(fields))
        # Git counts no lines in a binary file, and says `-`.
        if is_a_test(old) and (lost != "0" or not is_a_test(new)):
            altered.append(storable(old))
    return sorted(altered)


def _matcher(repository: Repository) -> Callable[[str], object]:
    """In a path, `*` stands for any characters of one name, and `**/` for any folders."""
    names = places_in(repository.top, repository.node.tests).names
    patterns = (
        re.escape(name).replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*") for name in names
    )
    return re.compile(f"({'|'.join(patterns)})(/.*)?" if "." not in names else ".*", re.S).fullmatch
