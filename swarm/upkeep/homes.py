"""Retention in agents' homes: what their CLIs and package managers pile up, and nothing else."""

import os
from contextlib import suppress
from pathlib import Path

from swarm.config.clis import CLIS
from swarm.core.runs import live_runs
from swarm.store.database import Store
from swarm.system.folders import THROWAWAY, home_folder, node_of_home, records_folder, work_folder
from swarm.system.former_folders import former_homes_folder
from swarm.system.paths import real, remove_tree

# Each goes whole: a cache that has lost only its older files is a broken one.
_DISPOSABLE = (
    *(pile for cli in CLIS for pile in cli.piles),
    *(".cache/go-build", ".cache/pip", ".cache/uv", ".cache/yarn", ".npm/_cacache", ".npm/_logs"),
)


def prune_homes(store: Store) -> None:
    config = store.config
    with store.read() as tx:
        now = tx.now
    before, former = now - config.retention.logs, former_homes_folder(config)
    for home in former.glob("*"):
        if _holds_only_caches(home) or home.lstat().st_mtime < before:
            remove_tree(home)
    trash = real(config.state_dir) / "trash"
    for home in home_folder(config, "*").parent.glob("*"):
        stamp = records_folder(config, home.name) / "home-swept"
        if not stamp.exists() or (stamp.stat().st_mtime < before and _sweep(store, home, trash)):
            stamp.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stamp.touch()
            os.utime(stamp, (now, now))
    if trash.exists():
        remove_tree(trash)


def _holds_only_caches(home: Path) -> bool:
    return home.name != node_of_home(home.name)


def _sweep(store: Store, home: Path, trash: Path) -> bool:
    """Returns False while the node runs. No run can start during a write, and renaming is quick."""
    node, patterns = node_of_home(home.name), ("*",) if _holds_only_caches(home) else _DISPOSABLE
    with store.write() as tx:
        is_checking = any(work_folder(store.config, node).glob(f"{THROWAWAY}*"))  # with no run
        if is_checking or any(run.node == node for run in live_runs(tx)):
            return False
        trash.mkdir(mode=0o700, exist_ok=True)
        for path in [each for pattern in patterns for each in home.glob(pattern)]:
            if real(path) == path:  # an agent's link may lead to the operator's files
                with suppress(OSError):
                    path.rename(trash / os.urandom(8).hex())
    return True
