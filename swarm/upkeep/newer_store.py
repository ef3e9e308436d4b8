"""What a restore keeps of the store that it replaces: all that happened in the world since.

The rows are written into the scratch copy of the backup, before that takes the store's place.
"""

from collections.abc import Collection
from typing import Any

from swarm.core import keys, outbox, showings
from swarm.core.marks import RENAMES_APPLIED
from swarm.deploys.auto import is_auto
from swarm.holds import holds
from swarm.store.backups import Label
from swarm.store.orm import BLOB_DIGEST, Table, fn, peewee
from swarm.store.schema import columns_marked
from swarm.store.table_copy import replace_rows
from swarm.store.tables.access import Credential
from swarm.store.tables.approvals import Approval, Comparison, Deploy, FrozenFile, Showing
from swarm.store.tables.arrivals import Arrival, TriggerState
from swarm.store.tables.blobs import BlobChunk
from swarm.store.tables.board import Dependency, HandoffFile, Watcher
from swarm.store.tables.commits import NodeCommit
from swarm.store.tables.conversations import HeardComment, OutsideReply
from swarm.store.tables.events import Event
from swarm.store.tables.handoffs import UNFINISHED, Claim, Handoff, OutsidePart
from swarm.store.tables.holds import Hold
from swarm.store.tables.keys import ContextKey
from swarm.store.tables.lessons import Lesson
from swarm.store.tables.marks import Mark
from swarm.store.tables.nodes import AllowedHost, FormerName, NodeState
from swarm.store.tables.outbox import Outbox
from swarm.store.tables.problems import Problem
from swarm.store.tables.pull_requests import PullRequest
from swarm.store.tables.runs import Run
from swarm.store.tables.threads import Reply, Thread, ThreadToken
from swarm.store.tables.usage import BackendStart, Usage
from swarm.store.tables.words import HandoffWords
from swarm.store.transaction import Tx

# These say what was taken, spent, heard, pushed and revoked, so the store's stand whole.
OF_THE_WORLD: tuple[type[Table], ...] = (
    AllowedHost,
    Arrival,
    BackendStart,
    FormerName,
    Lesson,
    Mark,
    NodeCommit,
    NodeState,
    PullRequest,
    TriggerState,
    Usage,
)
# The backup's own questions need their threads, so the store's are added to those.
CONVERSATIONS: tuple[Any, ...] = (Thread.id, ThreadToken.id, Reply.id)
# The columns by which rows go along with a task, and with a request.
OF_A_TASK: tuple[Any, ...] = (
    Handoff.id,
    HandoffWords.id,
    Claim.handoff_id,
    OutsidePart.whole,
    Dependency.dependent,
    HandoffFile.handoff_id,
    Watcher.handoff_id,
    HeardComment.task_id,
    OutsideReply.task_id,
    Problem.task,
)
OF_A_REQUEST: tuple[Any, ...] = (
    Approval.id,
    Deploy.id,
    FrozenFile.approval_id,
    Comparison.approval_id,
)
_TREE = fn.COALESCE(Handoff.root, Handoff.id)
_AT_ONCE = 500
_LOST_VERSION = -1  # below every version, so that any full look replaces it


def keep_what_has_happened(store: Tx, backup: Tx, label: Label) -> None:
    if _was_left_behind(store, label):
        return
    if _last_id(store, Credential):
        _take_table(store, backup, Credential)
    if label.swarm != store.config.name:
        return
    _take_pauses(store, backup)
    if not _goes_on_from(store, backup, label):
        _take_arrivals(store, backup)
        _take_spending(store, backup)
        _take_lessons(store, backup)
        return
    deploys = _values(store, Deploy.id, Deploy.started_at.is_null(False))
    trees = _trees_that_touched_the_world(store, backup, label, deploys)
    tasks = _among(store, Handoff.id, _TREE, trees) | _among(backup, Handoff.id, _TREE, trees)
    requests = deploys | _among(store, OutsidePart.ref, OutsidePart.whole, tasks)
    for tx in (store, backup):
        requests |= _among(tx, Approval.id, Approval.handoff_id, tasks)
        requests |= _among(tx, OutsideReply.id, OutsideReply.task_id, tasks)
    _take_rows(store, backup, OF_A_TASK, tasks)
    _take_rows(store, backup, [Event.root], trees)
    _take_rows(store, backup, OF_A_REQUEST, requests)
    rows = store.all(Outbox.select())
    _take_rows(store, backup, [Outbox.id], {r.id for r in rows if outbox.task_of(r) in tasks})
    for column in CONVERSATIONS:
        _take_rows(store, backup, [column], _values(store, column))
    _take_showings(store, backup)
    _take_blobs(store, backup)
    _take_runs(store, backup)
    _take_ends_of_auto(store, backup)
    for table in OF_THE_WORLD:
        _take_table(store, backup, table)
    RENAMES_APPLIED.set(backup, None)  # the backup's own rows may have the old names


def _was_left_behind(store: Tx, label: Label) -> bool:
    """Whether the swarm moved to another database, so that the backup is the newer of the two."""
    latest = store.one(Event.select().order_by(Event.id.desc()).limit(1))
    return (
        label.swarm == store.config.name
        and label.last_event > _last_id(store, Event)
        and (latest is None or label.taken_at > latest.at)
    )


def _goes_on_from(store: Tx, backup: Tx, label: Label) -> bool:
    """Whether an id means the same in both. A store that was begun anew counts anew."""
    if _last_id(store, Event) < label.last_event:
        return False
    earlier = Event.select().where(Event.id <= label.last_event).order_by(Event.id.desc())
    event = store.one(earlier.limit(1))
    twin = event and backup.get(Event, event.id)
    return not (event and twin) or event.at == twin.at


def _trees_that_touched_the_world(
    store: Tx, backup: Tx, label: Label, deploys: set[int]
) -> set[int]:
    """Includes those that are tied to them by a dependency, which could otherwise wait for good."""
    shipped = _among(store, OutsidePart.whole, OutsidePart.ref, deploys)
    touching = (
        Handoff.commits.is_null(False)
        | Handoff.id.in_(Arrival.select(Arrival.task_id))
        | Handoff.card.cast("TEXT").contains('"pull_request"')
    )
    trees = _values(store, _TREE, touching) | _among(store, _TREE, Handoff.id, shipped)
    changed = _values(store, Event.root, Event.id > label.last_event)
    trees &= changed
    for tx in (store, backup):
        trees |= _among(store, _TREE, Handoff.id, _values(tx, PullRequest.task_id))
    ties = store.tuples(Dependency.select(Dependency.dependent, Dependency.prerequisite))
    pairs = [_among(store, _TREE, Handoff.id, tie) & changed for tie in ties]
    while more := {tree for pair in pairs if pair & trees for tree in pair} - trees:
        trees |= more
    return trees


def _take_runs(store: Tx, backup: Tx) -> None:
    """A run that the backup has reading reports stays live, so that its end frees them."""
    reading = _values(backup, Handoff.read_in, UNFINISHED)
    live = _values(backup, Run.id, Run.ended_at.is_null())
    later = _values(store, Run.id, Run.id > _last_id(backup, Run))
    _take_rows(store, backup, [Run.id], later | _among(store, Run.id, Run.id, live - reading))


def _take_showings(store: Tx, backup: Tx) -> None:
    """Whoever last saw a version that the restore takes away must look again before they answer."""
    for seen in store.all(Showing.select().order_by(Showing.id)):
        of_its_task = (Approval.kind == seen.kind) & (Approval.handoff_id == seen.ref)
        versions = _values(backup, Approval.version, of_its_task)
        is_kept = seen.kind == "rollback" or seen.version in versions
        showings.forget(backup, seen.viewer, seen.kind, seen.ref)
        version = seen.version if is_kept else _LOST_VERSION
        backup.insert(
            Showing, viewer=seen.viewer, kind=seen.kind, ref=seen.ref, version=version, at=seen.at
        )


def _take_pauses(store: Tx, backup: Tx) -> None:
    for hold in store.all(Hold.select().where(Hold.kind.in_([holds.PAUSE, holds.THROTTLE]))):
        if holds.is_in_force(store, hold):
            for old in holds.holds_on(backup, hold.node):
                if (old.kind, old.set_by) == (hold.kind, hold.set_by):
                    backup.delete(old)
            _add(backup, hold)


def _take_ends_of_auto(store: Tx, backup: Tx) -> None:
    """A `deploy_mode` that was changed or removed since does not come back as AUTO."""
    backup.engine.reserve_ids(Event._meta.table_name, _last_id(store, Event))  # these write events
    is_mode = ContextKey.name == keys.DEPLOY_MODE
    now = {key.node: key.value for key in store.all(ContextKey.select().where(is_mode))}
    for key in backup.all(ContextKey.select().where(is_mode)):
        value = now.get(store.config.renames.get(key.node, key.node))
        if is_auto(key.value) and value is None:
            keys.remove(backup, key)
    for node, value in now.items():
        old = keys.current(backup, node, keys.DEPLOY_MODE)
        if not (is_auto(value) or (old and old.value == value)) and node in store.config.nodes:
            keys.set_key(backup, node, keys.DEPLOY_MODE, value)


def _take_arrivals(store: Tx, backup: Tx) -> None:
    """Leaves out their tasks, whose ids mean others in the backup."""
    known = set(backup.tuples(Arrival.select(Arrival.node, Arrival.digest)))
    unfinished = _values(store, Handoff.id, UNFINISHED)
    for row in store.all(Arrival.select()):
        if (row.node, row.digest) not in known and row.task_id not in unfinished:
            backup.insert(Arrival, node=row.node, trigger=row.trigger, digest=row.digest)


def _take_lessons(store: Tx, backup: Tx) -> None:
    """A store that was begun anew never had the backup's, so its own are added to those."""
    known = set(backup.tuples(Lesson.select(Lesson.node, Lesson.text)))
    for row in store.all(Lesson.select().order_by(Lesson.id)):
        if (row.node, row.text) not in known:
            _add(backup, row)


def _take_spending(store: Tx, backup: Tx) -> None:
    """That of the days after the backup's last. It counts for no run, as those ids mean others."""
    tables: tuple[Any, ...] = (BackendStart, Usage)
    for table in tables:
        last_day = max(_values(backup, table.day), default="")
        for row in store.all(table.select().where(table.day > last_day)):
            _add(backup, row, "run_id")


def _take_blobs(store: Tx, backup: Tx) -> None:
    wanted = {each for column in columns_marked(BLOB_DIGEST) for each in _values(backup, column)}
    for digest in wanted - _values(backup, BlobChunk.digest):
        columns = (BlobChunk.position, BlobChunk.content)
        for position, content in store.tuples(
            BlobChunk.select(*columns).where(BlobChunk.digest == digest)
        ):
            backup.insert(BlobChunk, digest=digest, position=position, content=bytes(content))


def _take_table(store: Tx, backup: Tx, table: type[Table]) -> None:
    replace_rows(store.engine, backup.engine, table, lambda *_: None)


def _take_rows(store: Tx, backup: Tx, columns: Collection[Any], ids: Collection[int]) -> None:
    """The store's rows that have one of `ids` in such a column take the place of the backup's."""
    for column in columns:
        table = column.model
        for some in peewee.chunked(sorted(ids), _AT_ONCE):
            backup.execute(table.delete().where(column.in_(some)))
            for row in store.all(table.select().where(column.in_(some))):
                backup.execute(table.replace(**vars(row)))


def _add(backup: Tx, row: Table, *left_out: str) -> None:
    """Adds a row of the store's under a new id."""
    values = {name: value for name, value in vars(row).items() if name not in ("id", *left_out)}
    table: Any = type(row)
    backup.execute(table.insert(**values))


def _values(tx: Tx, column: Any, *conditions: Any) -> set[Any]:
    query = (Handoff if column is _TREE else column.model).select(column).distinct()
    rows = tx.tuples(query.where(*conditions) if conditions else query)
    return {value for (value,) in rows if value is not None}


def _among(tx: Tx, column: Any, key: Any, ids: Collection[int]) -> set[Any]:
    batches = peewee.chunked(ids, _AT_ONCE)
    return {value for some in batches for value in _values(tx, column, key.in_(some))}


def _last_id(tx: Tx, table: type[Table]) -> int:
    return tx.engine.last_id(table._meta.table_name)
