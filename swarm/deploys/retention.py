"""Retention: the copies of files that have not been shipped for long, and old diffs."""

from collections import defaultdict

from swarm.deploys.copies import drop_copies, paths_key
from swarm.store.tables.approvals import PENDING, UNSETTLED, Approval, Comparison, Deploy
from swarm.store.transaction import Tx

_AT_ONCE = 500


def prune_copies(tx: Tx) -> int:
    """A set of files goes with all its versions, so a rollback never skips one."""
    keep = tx.config.retention
    columns = (Deploy.id, Deploy.node, Deploy.target, Deploy.paths, Deploy.ended_at)
    shipped = Deploy.select(*columns).where((Deploy.status == "succeeded") & Deploy.has_copy)
    targets: dict[tuple[str, str], dict[str, list[tuple[int, float]]]] = defaultdict(dict)
    for each, node, target, paths, at in tx.tuples(
        shipped.order_by(Deploy.turn.desc(), Deploy.id.desc())
    ):
        targets[node, target].setdefault(paths, []).append((each, at))
    in_use = _in_use(tx)
    old = [
        each
        for target, sets in targets.items()
        for paths, versions in list(sets.items())[keep.copies :]
        if versions[0][1] < tx.now - keep.logs and (*target, paths) not in in_use
        for each, _ in reversed(versions)
    ]
    is_stale = Deploy.has_copy & (Deploy.ended_at < tx.now - keep.logs)
    failed = Deploy.select(Deploy.id).where((Deploy.status == "failed") & is_stale)
    old = [*old, *(each for (each,) in tx.tuples(failed))][:_AT_ONCE]
    if old:
        drop_copies(tx, old)
    return len(old)


def prune_diffs(tx: Tx) -> int:
    """A diff can be as large as its copy. The list of changed files stays."""
    old = Approval.select(Approval.id).where(
        (Approval.decided_at < tx.now - tx.config.retention.logs)
        & Approval.id.not_in(Deploy.select(Deploy.id).where(Deploy.has_copy | UNSETTLED))
    )
    with_a_diff = (Comparison.diff != "") & Comparison.approval_id.in_(old)
    batch = Comparison.select(Comparison.id).where(with_a_diff).limit(_AT_ONCE)
    return tx.execute(Comparison.update(diff="").where(Comparison.id.in_(batch)))


def _in_use(tx: Tx) -> set[tuple[str, str | None, str]]:
    """The files of which a new version is on its way: it may have to be rolled back."""
    coming = PENDING | Approval.id.in_(Deploy.select(Deploy.id).where(UNSETTLED))
    requests: list[Approval] = tx.all(Approval.select().where(coming & (Approval.kind == "deploy")))
    return {(each.node, each.target, paths_key(each.details)) for each in requests}
