"""`setup` and `checks` on a fresh checkout, where nothing that an agent left can sway them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from swarm.base.errors import SwarmError
from swarm.config.model import Node
from swarm.gateway.traffic import Traffic
from swarm.repo.destination import Destination
from swarm.runner.checkout_workspace import CheckoutWorkspace, throwaway
from swarm.runner.checks import Fault, failed_setup, failing_checks
from swarm.runner.run_place import RunPlace
from swarm.runner.workspaces import empty_folder
from swarm.system import folders
from swarm.system.paths import open_folder, real, within

# All of the checks' HOME that lasts. Settings and installed programs do not.
_CACHES = (
    *(".cache", ".npm", ".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository"),
    *(".gradle/caches", ".local/share/pnpm/store", ".yarn/berry/cache", ".bun/install/cache"),
)


class SetupFailed(SwarmError):
    def __init__(self, fault: str, head: str | None = None) -> None:
        """`head` is the base's commit, if it has failed on a fresh checkout of that alone."""
        super().__init__(fault, "mend `setup`, and try it with `cron-swarm doctor`")
        self.head = head


def fault_in_fresh_checkout(
    place: RunPlace, destination: Destination, commit: str, base: str, head: str
) -> Fault | None:
    """Why `commit` may not land. Raises if `setup` fails on the base alone too."""
    with fresh_checkout(place, destination, commit, base, head):
        if (fault := failed_setup(place)) is None:
            return next(failing_checks(place), None)
    if commit == head or fails_to_set_up(place, destination, base, head):
        raise SetupFailed(fault, head)
    return Fault(fault)


def all_faults(
    place: RunPlace, destination: Destination, commit: str, base: str, head: str
) -> list[Fault]:
    """Those of every check, or else that of `setup`. It is for comparing commits."""
    traffic = place.network.traffic if place.network else Traffic()
    wanted, needed = traffic.wanted.copy(), traffic.needed.copy()
    try:
        with fresh_checkout(place, destination, commit, base, head):
            return [Fault(fault)] if (fault := failed_setup(place)) else [*failing_checks(place)]
    except (SwarmError, OSError) as error:  # as when that commit lacks the workdir
        if place.is_stopped:
            raise
        place.log.note(str(error))
        return [Fault(str(error))]
    finally:  # The hosts that this commit needs say nothing of those that the change does.
        traffic.wanted, traffic.needed = wanted, needed


def fails_to_set_up(place: RunPlace, destination: Destination, base: str, head: str) -> bool:
    place.log.note(f"trying the setup on {base} alone")
    with fresh_checkout(place, destination, head, base, head):
        return failed_setup(place) is not None


@contextlib.contextmanager
def fresh_checkout(
    place: RunPlace, destination: Destination, commit: str, base: str, head: str
) -> Iterator[None]:
    """Meanwhile the place's commands run there, with a HOME of their own."""
    config, node = place.config, place.node
    caches = f"{node.name}+checks"
    with (
        throwaway(config, node, destination, f"{place.run_id}-checks") as checkout,
        empty_folder(config, node, f"{place.run_id}-home") as home,
    ):
        _link_caches(home, folders.home_folder(config, caches))
        checkout.create(commit, commit, {f"refs/heads/{base}": head})
        _make_workdir(node, destination.repository.top, checkout.path)
        workspace = CheckoutWorkspace(node, destination, checkout, caches)
        with place.visiting(workspace, home):
            yield


def _make_workdir(node: Node, top: Path, checkout: Path) -> None:
    """Git holds no empty folder, and the agent may have put nothing in its domain yet."""
    workdir = real(node.worktree_workdir)
    if within(workdir, top) and workdir in (*node.domain, *node.shares):
        with open_folder(checkout / workdir.relative_to(top), create=True):
            pass


def _link_caches(home: Path, caches: Path) -> None:
    for name in _CACHES:
        lasting = caches / name.replace("/", "-")
        with contextlib.suppress(FileExistsError):
            lasting.mkdir(mode=0o700, parents=True)
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(lasting)
