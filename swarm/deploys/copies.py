"""The frozen copies that deploys ship: which are kept, and which one came before."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from swarm.holds.deploy_queue import place_in_queue
from swarm.store.blobs import drop_unused_blobs, read_blob
from swarm.store.tables.approvals import UNSETTLED, Comparison, Deploy, Details, FrozenFile
from swarm.store.transaction import Tx

COPIES_KEPT = 10  # of the same files, to roll back to
_OF_A_COMMIT = "/commit "  # no path starts with a slash
_SUCCEEDED = Deploy.status == "succeeded"


class CopiedFile(NamedTuple):
    path: str
    digest: str
    size: int
    is_executable: bool


class Version(NamedTuple):
    files: dict[str, CopiedFile]  # by path
    read: Callable[[CopiedFile], bytes]


NOTHING = Version({}, lambda _: b"")


def version_of(tx: Tx, approval_id: int) -> Version:
    files = {
        file.path: CopiedFile(file.path, file.digest, file.size, file.is_executable)
        for file in files_of(tx, approval_id)
    }
    return Version(files, lambda file: b"".join(read_blob(tx, file.digest)))


def files_of(tx: Tx, approval_id: int) -> list[FrozenFile]:
    query = FrozenFile.select().where(FrozenFile.approval_id == approval_id)
    return tx.all(query.order_by(FrozenFile.id))


def comparison_of(tx: Tx, approval_id: int) -> Comparison | None:
    return tx.one(Comparison.select().where(Comparison.approval_id == approval_id))


def paths_key(details: Details) -> str:
    """A commit is the same whatever the parameters, which may say where it goes."""
    where = [_OF_A_COMMIT + json.dumps(details["params"], sort_keys=True)]
    return "\n".join(details["paths"] + (where if "commit" in details else []))


def started_deploys(node: str, target: str) -> Any:
    """A query, newest first."""
    same = (Deploy.node == node) & (Deploy.target == target) & Deploy.started_at.is_null(False)
    return Deploy.select().where(same).order_by(Deploy.turn.desc(), Deploy.id.desc())


def live_deploy(
    tx: Tx, node: str, target: str, details: Details, *, starts_now: bool = False
) -> Deploy | None:
    """The one that such a request would replace. Until it starts, those ahead of it count too."""
    paths = paths_key(details)
    same = (Deploy.node == node) & (Deploy.target == target) & (Deploy.paths == paths)
    ahead = Deploy.select().where(UNSETTLED & same)
    last = None if starts_now else max(tx.all(ahead), key=place_in_queue, default=None)
    live: Deploy | None = last or tx.one(_shipped(node, target, paths).limit(1))
    if live is None and paths.startswith(_OF_A_COMMIT):  # the parameter may be a version's name
        of_a_commit = (Deploy.status == "succeeded") & Deploy.paths.startswith(_OF_A_COMMIT)
        live = tx.one(started_deploys(node, target).where(of_a_commit).limit(1))
    return live


def unsuccessful_since(tx: Tx, good: Deploy) -> list[Deploy]:
    """The deploys that have started since, with no success after them, oldest first.

    Each may have done any part of its work. They are those of the same files or, after the
    target's last success, of any: a parameter may pick a version's folder.
    """
    for of_its_files in (False, True):
        if tx.one(started_after(good, of_its_files).where(_SUCCEEDED).limit(1)) is None:
            return tx.all(started_after(good, of_its_files))
    return []


def started_after(deploy: Deploy, of_its_files: bool) -> Any:
    """A query, oldest first."""
    later = started_deploys(deploy.node, deploy.target).where(Deploy.turn >= deploy.turn)
    later = later.where((Deploy.turn > deploy.turn) | (Deploy.id > deploy.id))
    later = later.where(Deploy.paths == deploy.paths) if of_its_files else later
    return later.order_by(Deploy.turn, Deploy.id)


def drop_copies(tx: Tx, approval_ids: list[int]) -> None:
    tx.execute(Deploy.update(has_copy=False).where(Deploy.id.in_(approval_ids)))
    if tx.execute(FrozenFile.delete().where(FrozenFile.approval_id.in_(approval_ids))):
        drop_unused_blobs(tx)


def drop_old_copies(tx: Tx, newest: Deploy) -> None:
    """A failed deploy's copy tells what may be live, until one of the same files succeeds."""
    kept = started_deploys(newest.node, newest.target).where(Deploy.has_copy)
    same: list[Deploy] = tx.all(kept.where(Deploy.paths == newest.paths))
    shipped = [deploy for deploy in same if deploy.status == "succeeded"]
    failed = [deploy for deploy in same if deploy.status == "failed"]
    failures_kept = 0 if newest.status == "succeeded" else COPIES_KEPT
    if old := shipped[COPIES_KEPT:] + failed[failures_kept:]:
        drop_copies(tx, [deploy.id for deploy in old])


def _shipped(node: str, target: str, paths: str) -> Any:
    kept = (Deploy.status == "succeeded") & Deploy.has_copy
    return started_deploys(node, target).where(kept & (Deploy.paths == paths))
