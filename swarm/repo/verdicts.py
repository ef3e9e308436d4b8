"""What a node's checks have said of a tree. It counts for that tree and those checks alone."""

import hashlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from swarm.config.model import Command, Node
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
    failed_check: Command | None = None
    fails_without_change: bool | None = None


def terms_of(node: Node) -> str:
    """A digest of all that decides what the checks say, besides the tree."""
    commands = node.commands_of_a_checkout
    scripts = (Path(path) for each in commands for path in named_scripts(each, _CHECKOUT))
    outside = [stamp(real(path)) for path in scripts if not path.is_relative_to("/dev/null")]
    terms = (
        [(each.command, each.port) for each in node.services],
        node.setup,
        node.checks,
        node.tests,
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
    changes.note_work(
        tx,
        task,
        checked=verdict.tree,
        checked_with=verdict.terms,
        checks=[*_results(tx.config.nodes.get(task.receiver), verdict)] or None,
        fails_without_change=verdict.fails_without_change,
        failure=verdict.failure,
    )


def _results(node: Node | None, verdict: Verdict) -> Iterator[CheckResult]:
    """None runs after one has failed, or after `setup` has."""
    if node is None or (verdict.failure and not verdict.failed_check):
        return
    for check in node.checks:
        yield {"command": shlex.join(check), "passed": check != verdict.failed_check}
        if check == verdict.failed_check:
            return
