"""The stores from which uv and pnpm install, by hard links, into a sandboxed checkout.

A link cannot cross from one mount to another. So for each command of `setup` the checkout is moved
beside the stores, and one mount shows both. Commands see the same paths at all other times.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from swarm.config.model import Config
from swarm.system.folders import (
    CHECKOUT_INSIDE,
    home_folder,
    node_of_home,
    records_folder,
    runs_folder,
)
from swarm.system.locks import is_held, try_lock
from swarm.system.paths import by_descriptor, is_folder, open_folder, remove_tree, walk
from swarm.system.view import Access, View

STORES_INSIDE = CHECKOUT_INSIDE.with_name("packages")
FOR_UV = {
    "UV_CACHE_DIR": str(STORES_INSIDE / "uv"),
    "UV_PYTHON_INSTALL_DIR": str(STORES_INSIDE / "python"),
}
# The first is read up to pnpm 10, and the second from then on.
FOR_PNPM = dict.fromkeys(
    ("npm_config_store_dir", "pnpm_config_store_dir"), str(STORES_INSIDE / "pnpm")
)
_UNPACKED = "uv/archive-v*"
_BUILT = ("uv/sdists-v*/editable", "uv/sdists-v*/path")


class PackageStores:
    def __init__(self, config: Config, home: str) -> None:
        """They go with that home, so that nothing passes from an agent to its checks."""
        self.folder = home_folder(config, f"{home}+packages")
        self.path = self.folder / STORES_INSIDE.name
        self._records = records_folder(config, self.folder.name)
        self._runs = runs_folder(config, node_of_home(home))

    def prepare(self) -> None:
        """Call this before the first command in a checkout."""
        self._make()
        with contextlib.suppress(OSError):
            if sum(map(is_held, self._runs.glob("*.lock"))) <= 1:  # no other may be building
                self._drop_built_projects()
        self._drop(_UNPACKED, _is_edited)

    def show(self, view: View) -> None:
        view.rules[self.path] = Access.WRITE
        view.moves[self.path] = STORES_INSIDE

    def show_in_one_mount(self, view: View) -> None:
        """Call this while a checkout is `beside` them."""
        for part in (self.path, self.folder / CHECKOUT_INSIDE.name):
            del view.rules[part], view.moves[part]
        view.rules[self.folder] = Access.WRITE
        view.moves[self.folder] = STORES_INSIDE.parent

    @contextlib.contextmanager
    def beside(self, checkout: Path) -> Iterator[Path | None]:
        """Yields where the checkout is meanwhile. If another has the place, files get copied."""
        there = self.folder / CHECKOUT_INSIDE.name
        lock = try_lock(self._records / "in-use.lock")
        with lock or contextlib.nullcontext():
            if not (lock and self._take_in(checkout, there)):
                yield None
                return
            try:
                checkout.mkdir(mode=0o700)  # by which upkeep finds the rest of a killed run
                yield there
            finally:
                self.folder.chmod(0o700)
                if _is_real_folder(there):
                    there.chmod(0o700)
                    there.rename(checkout)
                self._clear()

    def _take_in(self, checkout: Path, there: Path) -> bool:
        try:
            self._clear()
            checkout.rename(there)
        except OSError:  # it is on another disk, say
            return False
        return True

    def _clear(self) -> None:
        """Nothing but the stores may be above the next checkout."""
        self._make()
        for entry in self.folder.iterdir():
            if entry != self.path:
                _remove(entry)

    def _make(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        if not _is_real_folder(self.path):
            self.path.unlink(missing_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)

    def _drop(self, pattern: str, is_unwanted: Callable[[Path], bool]) -> None:
        """Takes entries out of the folders that match. uv makes a missing one again."""
        trash = self._records / "trash"
        for folder in self.path.glob(pattern):
            with contextlib.suppress(OSError), open_folder(folder) as descriptor:
                for entry in filter(is_unwanted, by_descriptor(descriptor).iterdir()):
                    trash.mkdir(mode=0o700, parents=True, exist_ok=True)
                    entry.rename(trash / os.urandom(8).hex())
        remove_tree(trash)

    def _drop_built_projects(self) -> None:
        """uv builds the project anew for each checkout, and would keep every build."""
        links = (each for kind in _BUILT for each in self.path.glob(f"{kind}/*/*/*"))
        unpacked = {link.readlink().name for link in links if link.is_symlink()}
        self._drop(_UNPACKED, lambda package: package.name in unpacked)
        for kind in _BUILT:
            self._drop(kind, lambda _: True)


def _is_edited(package: Path) -> bool:
    """An edit of an installed file changes the store's too. pnpm sees that, and uv does not.

    uv moves a package's folder into place once it is whole, so no file in it is newer than that.
    """
    placed = package.lstat().st_ctime_ns
    files = (entry for entry in walk(package) if not is_folder(entry))
    return _is_real_folder(package) and any(
        file.stat(follow_symlinks=False).st_mtime_ns > placed for file in files
    )


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _remove(path: Path) -> None:
    if _is_real_folder(path):
        remove_tree(path)
    else:
        path.unlink()
