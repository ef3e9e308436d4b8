"""The folders that runs get inside the state folder."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from swarm.base.limits import MIB
from swarm.config.model import Config
from swarm.system.disk import disk_fault
from swarm.system.locks import is_held, try_lock, wait_for_lock
from swarm.system.paths import real, remove_tree

THROWAWAY = "run-"  # starts the name of a workspace in which nothing is to be kept
# Where a sandbox shows its checkout, so that tools which look upward find nothing of the project's.
CHECKOUT_INSIDE = Path("/run/cron-swarm/work/repo")
_RESERVE, _RESERVE_BYTES = "reserve", 8 * MIB


def home_folder(config: Config, node: str) -> Path:
    """The node's lasting HOME in the sandbox."""
    return real(config.state_dir) / "homes" / node


def node_of_home(name: str) -> str:
    """Beside a node's own there are homes such as `NODE+checks`, which hold only caches."""
    return name.partition("+")[0]


def work_folder(config: Config, node: str) -> Path:
    """Holds the node's worktrees and temporary workspaces."""
    return real(config.state_dir) / "work" / node


def runs_folder(config: Config, node: str) -> Path:
    """Holds a folder for each of the node's live runs, with its socket and client."""
    return real(config.state_dir) / "live" / node


def checkout_link(config: Config, node: str, run_id: int) -> Path:
    """Leads to what the run sees at `CHECKOUT_INSIDE`, while it sees anything there."""
    return runs_folder(config, node) / str(run_id) / "checkout"


def records_folder(config: Config, node: str) -> Path:
    """What one of the node's runs must know of the last, out of every agent's reach."""
    return real(config.state_dir) / "records" / node


def logins_folder(config: Config, node: str) -> Path:
    """Holds the records of the logins that lie in the node's home."""
    return real(config.state_dir) / "logins" / node


def workspace_lock(config: Config, node: str, work: str) -> Path:
    return records_folder(config, node) / f"{work}.lock"


@contextlib.contextmanager
def live_folder(config: Config, node: str, run_id: int) -> Iterator[Path]:
    """A folder for as long as the run lives. Those of the node's killed runs are removed."""
    folder = runs_folder(config, node) / str(run_id)
    for other in folder.parent.glob("*.lock"):
        if dead := try_lock(other):
            with dead:
                remove_tree(other.with_suffix(""))
                other.unlink()
    with wait_for_lock(folder.with_suffix(".lock"), 30) as lock:
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
            with contextlib.suppress(OSError), (folder / _RESERVE).open("wb") as reserve:
                os.posix_fallocate(reserve.fileno(), 0, _RESERVE_BYTES)
            yield folder
        finally:
            remove_tree(folder)
            lock.path.unlink(missing_ok=True)


@contextlib.contextmanager
def leaving_room(folder: Path) -> Iterator[None]:
    """Around a command of that live folder's run, which may fill the disk between two looks.

    The folder holds some room in reserve, so that the run can still be recorded and settled.
    """
    try:
        yield
    finally:
        if disk_fault(folder):
            (folder / _RESERVE).unlink(missing_ok=True)


def other_live_runs(folder: Path) -> bool:
    return any(lock.stem != folder.name and is_held(lock) for lock in folder.parent.glob("*.lock"))
