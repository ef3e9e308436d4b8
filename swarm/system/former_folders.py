"""The folders of a node that has been renamed, or has left the tree."""

import os
from pathlib import Path

from swarm.config.model import Config
from swarm.system.folders import (
    home_folder,
    logins_folder,
    node_of_home,
    records_folder,
    runs_folder,
    work_folder,
)
from swarm.system.paths import real, remove_tree


def former_homes_folder(config: Config) -> Path:
    return real(config.state_dir) / "former-homes"


def move_home(config: Config, name: str, now: float) -> Path:
    """Moves it to the node's new name if it was renamed, or else aside: a later node must not
    get it.
    """
    home = home_folder(config, name)
    new = config.renames.get(node := node_of_home(name))
    if new and not (target := home_folder(config, new + name.removeprefix(node))).exists():
        # Only by these records does the next run take back a login that a killed one left there.
        if (records := logins_folder(config, name)).exists():
            remove_tree(logins_folder(config, target.name))
            records.rename(logins_folder(config, target.name))
        return home.rename(target)
    former_homes_folder(config).mkdir(mode=0o700, exist_ok=True)
    aside = home.rename(former_homes_folder(config) / f"{name}-{os.urandom(3).hex()}")
    os.utime(aside, (now, now), follow_symlinks=False)  # retention counts from here
    return aside


def has_work_folders(config: Config, name: str) -> bool:
    return records_folder(config, name).exists() or work_folder(config, name).exists()


def hand_over_work(config: Config, old: str, new: str) -> None:
    """Gives the new name what the old one's killed runs left, and the records of that."""
    if _names_in(work_folder(config, old)) & _names_in(work_folder(config, new)):
        return  # until upkeep has put the new name's worktree away
    # Records go first, since a worktree without its record would be removed unsaved.
    for folder in (records_folder, work_folder):
        source, target = folder(config, old), folder(config, new)
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in _names_in(source) - _names_in(target):
            (source / name).rename(target / name)
        remove_tree(source)
    remove_tree(runs_folder(config, old))


def _names_in(folder: Path) -> set[str]:
    return {each.name for each in folder.glob("*")}
