"""What a node's checks have said of a tree. It counts for that tree and those checks alone."""

import hashlib
import shlex
from pathlib import Path
from typing import NamedTuple

from swarm.config.model import Node
from swarm.config.scripts import named_scripts
from swarm.store.shapes.work import CheckResult, Work
from swarm.store.tables.handoffs import Handoff
from swarm.store.transaction import Tx
from swarm.system.paths import real, stamp
from swarm.tasks import changes

# It stands for a checkout, and lies deep enough that no `..` leads out of it.
_CHECKOUT = Path("/dev/null", *["checkout"] * 32)


class Verdict(NamedTuple):
    tree: str
    terms: str  # as they stood when the checks began
    failure: str | None = None


def terms_of(node: Node) -> str:
    """A digest of all that decides what the checks say, besides the tree."""
    commands = (*node.setup, *node.checks)
    scripts = (Path(path) for each in commands for path in named_scripts(each, _CHECKOUT))
    outside = [stamp(real(path)) for path in scripts if not path.is_relative_to("/dev/null")]
    terms = (
        node.setup,
        node.checks,
        node.worktree_workdir,
        node.sandbox,
        sorted(node.env.items()),
        outside,
    )
    return hashlib.sha256(ascii(terms).encode()).hexdigest()[:16]


def needs_checks(node: Node, work: Work, tree: str) -> bool:
    stands = work.get("checked") == tree and work.get("checked_with") == terms_of(node)
    return bool(node.checks) and not stands


def note_verdict(tx: Tx, task: Handoff, verdict: Verdict) -> None:
    tree, terms, failure = verdict
    node = tx.config.nodes.get(task.receiver)
    commands = node.checks if node and not failure else ()
    checks: list[CheckResult] = [{"command": shlex.join(each), "passed": True} for each in commands]
    changes.note_work(
        tx, task, checked=tree, checked_with=terms, checks=checks or None, failure=failure
    )
