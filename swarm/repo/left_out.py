"""What an agent wrote and may not land. It is kept in a commit of its own, and named."""

import contextlib
import json
from collections.abc import Iterator, Sequence

from swarm.base.text import listing, one_line
from swarm.repo.branches import Branch
from swarm.repo.manifests import changes_only_dependencies
from swarm.repo.scope import Places, Scope
from swarm.system.git.command import nul_ended

_MOST_NAMES = 1000


class LeftOut:
    def __init__(self, branch: Branch) -> None:
        self._branch, self._repository = branch, branch.repository
        self._git = branch.repository.git
        name = branch.name.removeprefix("swarm/")
        self._ref = f"refs/swarm-left-out/{name}-{branch.identity}"

    @contextlib.contextmanager
    def adding(
        self, kept: Sequence[str], lost: Sequence[str] = (), overruled: Sequence[str] = ()
    ) -> Iterator[dict[str, str]]:
        """Yields an index for the files. Those that are `lost` are only named."""
        last = self._git.commit_at(self._ref)
        names = self._names(last)
        for fate, more in (("kept", kept), ("lost", lost), ("overruled", overruled)):
            names[fate] = list(dict.fromkeys([*names.get(fate, ()), *more]))[:_MOST_NAMES]
        with self._repository.draft_index(last) as draft:
            yield draft
            tree = self._git("write-tree", "--missing-ok", env=draft)
        message = f"Left out\n\n{json.dumps(names)}\n"
        self._git("update-ref", self._ref, self._repository.commit_tree(tree, [last], message))

    def note(self) -> str | None:
        last = self._git.commit_at(self._ref)
        if last is None:
            return None
        names = self._names(last)
        if names.get("lost") and (tip := self._branch.tip()):
            # A later run may have made such a file again, where git does not ignore it.
            held = Places(self._repository.differences(self._branch.onto(tip, tip), tip))
            names["lost"] = [n for n in names["lost"] if not held.lie_below(n.removesuffix("/"))]
        headings = {
            "kept": f"Left out, as outside the domain, and kept in commit {last[:12]}",
            "lost": "Left out and not kept, as under a git filter, ignored by git or too large",
            "overruled": f"Left out after a conflict, and kept in commit {last[:12]}",
        }
        return "\n".join(
            f"{heading}: {listing(one_line(name, 200) for name in names[fate])}"
            for fate, heading in headings.items()
            if names.get(fate)
        )

    def close(self) -> str | None:
        """The note, for work with no task. The next such work starts with none."""
        note = self.note()
        if note and (last := self._git.commit_at(self._ref)):
            moves = f"update {self._ref}-{last[:8]} {last}\ndelete {self._ref}\n"
            self._git("update-ref", "--stdin", stdin=moves)
        return note

    def _names(self, commit: str | None) -> dict[str, list[str]]:
        if commit is None:
            return {}
        return dict(json.loads(self._git("cat-file", "commit", commit).rpartition("\n")[2]))


def narrow(branch: Branch, scope: Scope, base: str, head: str, carried: str | None) -> None:
    """Takes off the branch what the node may not change now.

    What is `carried`, or what people have committed, is not its doing.
    """
    repository, tip = branch.repository, branch.tip()
    if tip is None:
        return
    onto = branch.onto(tip, head)
    changes = repository.differences(onto, tip)
    outside = {name for name in changes if not scope.allows(name)}
    if manifests := scope.guarded_manifests & changes.keys():
        for conflict in branch.conflicts(tip):  # it is judged once the agent has resolved that
            manifests.difference_update(branch.still_marked(tip, conflict))
        outside |= {n for n in manifests if not changes_only_dependencies(repository, n, onto, tip)}
    if outside:
        outside.difference_update(branch.people(tip).files)
    if outside and carried:
        theirs = repository.differences(branch.onto(carried, head), carried)
        outside -= theirs.keys()
    if not outside:
        return
    with LeftOut(branch).adding(sorted(outside)) as draft:
        lines = nul_ended(line for name, line in changes.items() if name in outside)
        repository.git("update-index", "-z", "--index-info", stdin=lines, env=draft)
    inside = (line for name, line in changes.items() if name not in outside)
    branch.write(repository.tree_with(onto, inside), onto, base)
