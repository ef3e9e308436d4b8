"""The files that a failed command names, which the operator has and a run does not."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from swarm.runner.run_place import RunPlace
from swarm.system.hidden_credentials import hidden_from
from swarm.system.paths import real, within
from swarm.system.view import View

_MOST_TRIED = 500
_COMPLAINT = re.compile(
    r"(?i)no such file|not found|ENOENT|EACCES|cannot (?:find|open|read|access|stat)"
    r"|can't open|not exist|could not (?:find|open|read|load)|permission denied|missing"
)
_PATH = re.compile(r"[\w@+./-]{2,400}")


class Lacking(NamedTuple):
    credentials: list[Path]
    uncommitted: list[str]  # from the top of the repository
    hidden: list[Path]


def lacking_files(place: RunPlace, top: Path, output: str) -> Lacking:
    """The place is still in the copy of `top` where the command ran."""
    view, checkout = View(place.config, place.node), place.workspace.checkout_path
    assert checkout
    seen_at, workdir = place.as_seen(checkout), place.as_seen(place.workdir)
    complaints = " ".join(line[:1000] for line in output.splitlines() if _COMPLAINT.search(line))
    words = (word.rstrip(".") for word in _PATH.findall(complaints))
    # A bare word, such as "build", is more likely prose.
    names = [*dict.fromkeys(word for word in words if "." in word or "/" in word)][:_MOST_TRIED]
    credentials = hidden_from(view).files if names else set()
    found = Lacking([], [], [])
    for path in dict.fromkeys(Path(os.path.normpath(workdir / name)) for name in names):
        below = path.relative_to(seen_at) if within(path, seen_at) else None
        ours = top / below if below else path
        if not os.path.lexists(ours) or (below and os.path.lexists(checkout / below)):
            continue
        if real(ours) in credentials:
            found.credentials.append(ours)
        elif below:
            found.uncommitted.append(str(below))
        elif place.node.sandbox and _is_hidden(view, ours):
            found.hidden.append(ours)
    return found


def _is_hidden(view: View, path: Path) -> bool:
    """Of the rest, a run has its own, or must never be shown ours."""
    is_ours = within(path, view.config.state_dir) or path.parts[1:2] in [("run",), ("proc",)]
    return len(path.parts) > 2 and not (is_ours or view.shows(real(path)))
