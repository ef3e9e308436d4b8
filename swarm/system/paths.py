"""Paths that an agent may have tampered with: resolving and opening them without being misled."""

import contextlib
import functools
import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from swarm.base.errors import Refused

_MOST_LINKS = 40
_CLOSE_ON_EXEC = 1  # MFD_CLOEXEC


class Resolved(NamedTuple):
    path: Path
    links: dict[Path, str]  # every link on the way, with what it says


class PlantedLink(Refused):
    def __init__(self, path: Path, link: Path) -> None:
        super().__init__(
            f"{path} leads through the link {link}, which an agent can change",
            "remove the link, or name its target in swarm.yaml instead",
        )


def within(path: Path, folder: Path) -> bool:
    """Works like `is_relative_to`, at a tenth of the cost."""
    return path.parts[: len(folder.parts)] == folder.parts


def moved(path: Path, moves: Mapping[Path, Path]) -> Path:
    """Where `path` is once each of those folders is at its new place."""
    return next(
        (to / path.relative_to(old) for old, to in moves.items() if within(path, old)), path
    )


@functools.lru_cache(256)
def lineage(path: Path) -> tuple[Path, ...]:
    """The path and its parents, nearest first. Building paths is most of what a view costs."""
    if len(path.parts) > 32:  # an agent's path may be deeper than Python's stack, so it strides
        *near, far = path.parents[: len(path.parts) % 16 or 16]
        return (path, *near, *lineage(far))
    return (path, *lineage(path.parent)) if path.name else (path,)


def real(path: Path | str) -> Path:
    if str(path).startswith("/"):  # cheaper than realpath, and every run asks dozens of times
        with contextlib.suppress(PlantedLink):
            return resolve(path if isinstance(path, Path) else Path(path), lambda _: False).path
    return Path(os.path.realpath(path))


def repository_top(path: Path) -> Path | None:
    """The top of the git checkout that holds `path`, which need not exist yet."""
    return next((each for each in (path, *path.parents) if os.path.lexists(each / ".git")), None)


def stamp(path: Path | str) -> str:
    """Changes whenever the file does, whatever its dates are set to. Empty if there is none."""
    try:
        info = os.lstat(path)
    except OSError:
        return ""
    return f"{info.st_ino}:{info.st_size}:{info.st_mode}:{info.st_ctime_ns}"


def resolve(path: Path, agents_write: Callable[[Path], bool]) -> Resolved:
    """Follows the operator's links, and raises PlantedLink at one that an agent could have made."""
    links: dict[Path, str] = {}
    done, ahead, hops = "", str(path).split("/")[::-1], 0
    while ahead:
        if (name := ahead.pop()) in ("", ".", ".."):
            done = done.rpartition("/")[0] if name == ".." else done
            continue
        step = f"{done}/{name}"
        try:
            target = os.readlink(step)  # noqa: PTH115
        except OSError:
            done = step
            continue
        hops += 1
        if hops > _MOST_LINKS or agents_write(Path(done or "/")):
            raise PlantedLink(path, Path(step))
        links[Path(step)] = target
        ahead += reversed(target.split("/"))
        done = "" if target.startswith("/") else done
    return Resolved(path if done == str(path) else Path(done or "/"), links)


@contextlib.contextmanager
def open_folder(
    path: Path, *, create: bool = False, check: Callable[[int], None] | None = None
) -> Iterator[int]:
    """A descriptor of the folder, reached one name at a time. A link raises NotADirectoryError."""
    flags = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
    descriptor = os.open("/", flags)
    try:
        for name in path.parts[1:]:
            if create:
                with contextlib.suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            above, descriptor = descriptor, os.open(name, flags, dir_fd=descriptor)
            os.close(above)
            if check:
                check(descriptor)
        yield descriptor
    finally:
        os.close(descriptor)


def open_entry(path: Path, check: Callable[[int], None] | None = None) -> int:
    """A handle on whatever has that name, even a link or a FIFO, without opening it for real."""
    with open_folder(path.parent, check=check) as folder:
        return os.open(path.name or ".", os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)


def by_descriptor(descriptor: int) -> Path:
    """A name for exactly the open thing, whatever has been renamed since."""
    return Path(f"/proc/{os.getpid()}/fd/{descriptor}")


def read_plain_file(path: Path, limit: int) -> bytes | None:
    """The content of a small regular file, reached through no link; otherwise None."""
    try:
        entry = open_entry(path)
        try:
            info = os.fstat(entry)
            if not stat.S_ISREG(info.st_mode) or info.st_size > limit:
                return None
            with by_descriptor(entry).open("rb") as file:
                return file.read(limit)
        finally:
            os.close(entry)
    except OSError:
        return None


def write_private_file(path: Path, content: bytes) -> None:
    """Writes a private file in one step, through no link."""
    with open_folder(path.parent, create=True) as folder:
        draft = f".{path.name}.{os.urandom(6).hex()}"
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, path.name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError:
            with contextlib.suppress(OSError):
                os.unlink(draft, dir_fd=folder)
            raise


def memory_file() -> BinaryIO:
    """A file that is never on a disk, so it may hold secrets and needs no room."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("cron-swarm"), "w+b")
    # Only a Python that was built for an older glibc needs this library.
    import ctypes  # noqa: PLC0415

    descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"cron-swarm", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return os.fdopen(descriptor, "w+b")


def walk(
    top: Path, enters: Callable[[os.DirEntry[str]], bool] = lambda _: True
) -> Iterator[os.DirEntry[str]]:
    """All that is below a folder, parents first, through no link.

    Python 3.11's own walks call themselves for each level, and fail about 1,000 folders down.
    """
    ahead = [str(top)]
    while ahead:
        try:
            with os.scandir(ahead.pop()) as listing:
                entries = list(listing)
        except OSError:
            continue
        yield from entries
        ahead += (each.path for each in entries if is_folder(each) and enters(each))


def files_below(folder: Path) -> Iterator[str]:
    """Links too, which are not followed."""
    return (each.path.removeprefix(f"{folder}/") for each in walk(folder) if not is_folder(each))


def is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def make_folders(path: Path) -> None:
    """Works like `mkdir -p`, at any depth, which `Path.mkdir` cannot do."""
    missing = [*takewhile(lambda folder: not folder.is_dir(), chain([path], path.parents))]
    for folder in reversed(missing):
        folder.mkdir(exist_ok=True)


def remove_tree(path: Path) -> None:
    """Removes what an agent left, however deep or unreadable, as far as that can be done."""
    with contextlib.suppress(OSError, RecursionError):
        shutil.rmtree(path)
    if path.is_dir() and not path.is_symlink():
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    [*command, path], env={"PATH": os.defpath}, capture_output=True, timeout=600
                )
