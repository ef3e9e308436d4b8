"""A store that the release wrote is migrated once and whole, with a backup, and carries on."""

import lzma
import subprocess
import sys
from contextlib import closing

import pytest
import time_machine

from swarm.config.load import load_config
from swarm.store.database import engine_for
from swarm.store.migrations.changes import Changes
from swarm.store.schema import current_version, stored_version, tables_with_rows
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.marks import Mark
from swarm.store.tables.runs import Run
from swarm.system import disk
from swarm.upkeep.outbox import KINDS, drain
from tests.operating.conftest import monitor  # noqa: F401
from tests.store.formats import dump_path, swarm_from_dump
from tests.store.formats.busy_1 import NODES, NOTIFY, WRITTEN_AT
from tests.store.test_formats import shape
from tests.support.deploys import SCRIPT
from tests.support.git import commit_all, git
from tests.support.mail import mail_servers, post, text_of  # noqa: F401
from tests.support.telegram import telegram  # noqa: F401
from tests.support.waiting import wait_for

FILES = {"deploy/ship.sh": SCRIPT}
_KILLED_IN = """
import os, sys
from swarm.cli.main import run_from_shell
from swarm.store.migrations import upgrade
real = getattr(upgrade, sys.argv[1])
setattr(upgrade, sys.argv[1], lambda *given: (real(*given), os.kill(os.getpid(), 9)))
run_from_shell(sys.argv[2:])
"""


@pytest.fixture
def old(request, database):
    return swarm_from_dump(request, "1-busy", NODES, FILES)


def as_stored(swarm):
    """The format, and every row, without migrating."""
    with closing(engine_for(load_config(swarm.path))) as engine:
        version = stored_version(engine)
        with engine.transaction(write=False):
            select = 'SELECT * FROM "{}" ORDER BY id'.format
            names = tables_with_rows(engine)
            return version, {name: engine.execute(select(name)).fetchall() for name in names}


def backups(swarm):
    return list((swarm.root / ".swarm").glob("*before-migration*"))


def migrations(swarm):
    return [e["data"] for e in swarm.call("events", limit=1000) if e["kind"] == "store.migrated"]


def test_queued_work_and_a_pending_approval_carry_on(old, post, telegram, monitor, monkeypatch):  # noqa: F811
    old.configure(**post.config(), **telegram.config(), **NOTIFY)
    commit_all(old.root, {"src/page": "old\n"})
    monkeypatch.setenv("NOTIFY_URL", monitor.settings["notify"][0])
    with time_machine.travel(WRITTEN_AT + 3600):
        with old.store.read() as tx:
            branch = tx.need(Handoff, 1).branch
            queued = {kind for (kind,) in tx.engine.execute("SELECT kind FROM outbox")}
        assert len(queued) == 9
        git(old.root, "switch", "-qc", branch)
        commit_all(old.root, {"src/page": "new\n"})
        git(old.root, "switch", "-q", "main")

        assert drain(old.opened, set(KINDS) - {"deploy", "wake"}) == []
        assert (old.root / "src/page").read_text() == "new\n"
        assert old.handoff(1)["status"] == "done"
        assert "Bring a bucket." in text_of(post.wait_for("the roof leaks"))
        assert "A shop" in text_of(post.wait_for("1 proposal"))
        assert "Problem: the roof leaks" in monitor.titles
        assert telegram.wait_for("Second — café")["reply_markup"]["inline_keyboard"]
        request = post.wait_for("Approve deploy 2:")
        assert "+<h1>Second — café</h1>" in text_of(request)
        post.reply(request, "!")
        assert old.cli("daemon", "--once").code == 0
    wait_for(lambda: old.call("deploy show", id=2)["status"] == "succeeded", "the deploy")
    shipped = (old.root / "shipped").read_text().splitlines()
    assert shipped == ["first <h1>First</h1>", "second <h1>Second — café</h1>"]
    wait_for(lambda: old.call("handoff list", node="robot", status="done"), "the woken run")


def test_the_backup_is_named_and_restores(old):
    said = old.cli("handoff", "list").err
    (backup,) = backups(old)
    assert str(backup) in said
    assert backup.name in old.cli("status", "--json").out
    assert migrations(old) == [{"from": 1, "to": current_version(), "backup": str(backup)}]
    assert old.cli("handoff", "list").err == ""
    before = old.handoff(2)
    later = old.send("other")
    assert old.cli("restore", backup).code == 0
    restored = old.handoff(2)
    assert "the store was restored" in restored.pop("wait")["reason"]
    assert restored == before
    assert old.send("other") > later


def test_a_backup_of_the_release_restores_over_a_store_of_the_release(old):
    content = lzma.decompress(dump_path("1-busy", "backup").read_bytes())
    (old.root / "kept.backup").write_bytes(content)
    restored = old.cli("restore", "kept.backup", "--json").json
    assert old.call("approval show", id=2)["title"] == "post slug=second"
    assert old.cli("restore", restored["previous"]).code == 0


def test_without_room_for_the_backup_nothing_changes(old, monkeypatch):
    before = as_stored(old)
    with monkeypatch.context() as patch:
        patch.setattr(disk, "free_bytes", lambda _: disk.limits.FREE_DISK_FLOOR_BYTES + 1000)
        refused = old.cli("status")
    assert refused.code == 1
    assert "must be backed up" in refused.err
    assert "make room" in refused.err
    assert (as_stored(old), backups(old)) == (before, [])
    assert len(migrations(old)) == 1


def test_kills_leave_the_old_format_whole_and_many_starts_migrate_once(old):
    before = as_stored(old)
    for step in ("write_backup_in_turn", "run_migrations"):
        command = [sys.executable, "-c", _KILLED_IN, step, "--config", old.path, "runs"]
        assert subprocess.run(command).returncode == -9
        assert as_stored(old) == before
    starts = [old.start("runs") for _ in range(6)]
    said = [each.communicate(timeout=180)[1] for each in starts]
    assert [each.returncode for each in starts] == [0] * 6, said
    assert sum("was migrated" in each for each in said) == 1
    assert len(migrations(old)) == len(backups(old)) == 1


def test_each_kind_of_change_gives_what_a_fresh_store_has(unopened):
    unopened.send("ann")
    fresh = shape(unopened)
    with unopened.store.write() as tx:
        run = tx.insert(Run, node="ann", trigger="manual", status="ok", host="h", started_at=1)
        store = Changes(tx.engine, tx.now)
        store.drop_index("run_live")
        store.sql("DROP TABLE mark")
        for column in ("excused", "network"):
            store.drop_column("run", column)
        store.rename_column("run", "answer", "said")
    assert shape(unopened) != fresh
    with unopened.store.write() as tx:
        store = Changes(tx.engine, tx.now)
        store.rename_column("run", "said", "answer")
        store.add_table(Mark)
        store.add_column(Run.excused)
        store.add_column(Run.network)
        store.add_index(Run, "run_live")
        tx.engine.execute_many(
            f"INSERT INTO mark (name, value) VALUES ({tx.engine.database.param}, '[1]')",
            [[f"m{number}"] for number in range(1100)],
        )
        for row in store.rows("mark", "name != ?", "m0", json=["value"]):
            store.update("mark", row["id"], value=[*row["value"], "100%"])
        assert store.insert("mark", id=5000, name="given", value=[2]) == 5000
        assert store.insert("mark", name="next", value=[3]) == 5001
    assert shape(unopened) == fresh
    with unopened.store.read() as tx:
        assert tx.need(Run, run.id).excused is False
        values = [mark.value for mark in tx.all(Mark.select().order_by(Mark.id))]
        assert values == [[1]] + [[1, "100%"]] * 1099 + [[2], [3]]
