"""Where one run's commands execute: its folders, environment, log and sandbox."""

import contextlib
import functools
import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from swarm.backends.acp.command import bridge_needs
from swarm.client import DEFAULT_SOCKET
from swarm.config.clis import NO_LOGIN, Login
from swarm.config.model import Backend, Config, Node, Secret
from swarm.gateway.closed import ClosedNetwork
from swarm.gateway.observer import Observer
from swarm.runner.live_notes import LiveNotes
from swarm.runner.services import KEEPER, Launch, Services
from swarm.runner.workspaces import Workspace, open_workspace
from swarm.system import environment, folders
from swarm.system.guard import Guard
from swarm.system.hidden_credentials import Covers, always_hides_credentials
from swarm.system.lent_files import Lender, show_borrowed
from swarm.system.logs import RunLog, run_log_path
from swarm.system.mounts import Mounts
from swarm.system.output import OnLine
from swarm.system.paths import by_descriptor, moved, open_folder, real
from swarm.system.process import Finished, run_process
from swarm.system.sandbox import SandboxUnavailable, run_sandboxed
from swarm.system.secrets import is_named_as_secret, redactor_for, reveal
from swarm.system.tool_homes import tool_homes
from swarm.system.view import Access, View, written_in_place

SOCKET_INSIDE = Path(DEFAULT_SOCKET.decode())
CLIENT_INSIDE = Path("/run/cron-swarm/bin")
_LONGEST_SOCKET_PATH = 100
_SETUP_ATTEMPTS = 3


@contextlib.contextmanager
def open_place(
    config: Config,
    node: Node,
    run_id: int,
    task_id: int | None,
    *,
    lock_fd: int,
    stop: threading.Event,
) -> Iterator["RunPlace"]:
    with contextlib.ExitStack() as cleanup:
        with preparing(node):
            place = RunPlace(config, node, run_id, task_id, lock_fd, stop, cleanup)
            place.prepare()
        yield place


@contextlib.contextmanager
def preparing(node: Node) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SandboxUnavailable(
            f"cannot prepare the folders of {node.name}: {error}",
            "check that they are yours, and that the disk has room",
        ) from error


class RunPlace:
    def __init__(
        self,
        config: Config,
        node: Node,
        run_id: int,
        task_id: int | None,
        lock_fd: int,
        stop: threading.Event,
        cleanup: contextlib.ExitStack,
    ) -> None:
        self.config = config
        self.node = node
        self.run_id = run_id
        self.task_id = task_id
        self.redactor = redactor_for(config)
        self.home = folders.home_folder(config, node.name) if node.sandbox else Path.home()
        self.workspace = Workspace(node)
        self.network: ClosedNetwork | None = None
        self.services: Services | None = None  # those of the present visit
        self.notes: LiveNotes | None = None  # while its socket answers an agent's hooks
        self._lock_fd = lock_fd
        self._stop = stop
        self._cleanup = cleanup
        self._revealed: dict[Secret, str] = {}
        self._tool_homes = tool_homes(os.environ.get("PATH", ""))
        self._is_swept = True

    def prepare(self) -> None:
        """Opens the log and makes the folders. Nothing may execute before this."""
        log = RunLog(run_log_path(self.config.state_dir, self.run_id), self.redactor)
        self.log = self._cleanup.enter_context(log)
        self._make_live_folder()
        self._make_home()
        self._make_domains()
        self._begin_guard()
        self._cleanup.callback(self.end_services)

    def _make_live_folder(self) -> None:
        config, node, enter = self.config, self.node, self._cleanup.enter_context
        self._folder = enter(folders.live_folder(config, node.name, self.run_id))
        (self._folder / "empty").touch()
        self._covers = Covers(config, node, self._folder)
        programs = self._folder / "bin"
        self._client = CLIENT_INSIDE if node.sandbox else programs
        environment.install_client(programs, self._client)
        if node.network is not None:
            self.network = ClosedNetwork(config, node, self.log.note, programs, self._client)
            self.network.install_launcher()
        self.socket_path = self._folder / "socket"
        if len(bytes(self.socket_path)) > _LONGEST_SOCKET_PATH:
            self.socket_path = by_descriptor(enter(open_folder(self._folder))) / "socket"

    def _make_home(self) -> None:
        if self.node.sandbox:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._tool_homes.furnish(real(self.home))
        self._lender = Lender(
            self.config, self.node, self.log, self.redactor, lambda: self.is_alone
        )
        self._lender.clear()

    def _make_domains(self) -> None:
        config, node = self.config, self.node
        for path in View(config, node, "").domain:
            if not path.exists():
                path.mkdir(parents=True, exist_ok=True)
        for name in config.private_nodes if node.sandbox else ():
            for path in config.nodes[name].domain:  # Only what exists can be covered.
                with contextlib.suppress(OSError):
                    path.mkdir(parents=True, exist_ok=True)

    def _begin_guard(self) -> None:
        guarded = written_in_place(self.config, self.node) if self.node.sandbox else ()
        records = folders.records_folder(self.config, self.node.name)
        self._guard = Guard(guarded, records / "domain.guard")
        self._guard.begin()
        self._cleanup.callback(self._end_guard)

    @property
    def workdir(self) -> Path:
        return self.workspace.workdir

    def as_seen(self, path: Path) -> Path:
        """Where its commands find that."""
        return moved(path, self._moves)

    @property
    def _moves(self) -> dict[Path, Path]:
        checkout = self.workspace.checkout_path
        return {checkout: folders.CHECKOUT_INSIDE} if checkout and self.node.sandbox else {}

    @property
    def programs(self) -> tuple[Path, Path]:
        """The folder of the run's `cron-swarm`, and where its commands see that."""
        return self._folder / "bin", self._client

    @property
    def is_alone(self) -> bool:
        """Whether no other run of the node is under way."""
        return not folders.other_live_runs(self._folder)

    @property
    def needs_a_host(self) -> bool:
        """Whether a command has failed for want of one, which only the operator can give."""
        return bool(self.network and self.network.traffic.needed)

    @property
    def is_stopped(self) -> bool:
        return self._stop.is_set()

    def enter_workspace(self) -> None:
        """Moves to the node's kind of workspace. Until then commands run in the shared one."""
        with preparing(self.node):
            self.workspace = open_workspace(self.config, self.node, self.run_id, self._cleanup)

    @contextlib.contextmanager
    def visiting(self, workspace: Workspace, home: Path | None = None) -> Iterator[None]:
        """Meanwhile commands run there. Services that start meanwhile end with the visit."""
        before = self.workspace, self.home, self.services
        self.workspace, self.home, self.services = workspace, home or self.home, None
        if home:
            self._tool_homes.furnish(home)
        try:
            self._link_checkout()
            yield
        finally:
            self.end_services()
            self.workspace, self.home, self.services = before
            with contextlib.suppress(OSError):  # a full disk must not keep work from being saved
                self._link_checkout()

    def _link_checkout(self) -> None:
        link = folders.checkout_link(self.config, self.node.name, self.run_id)
        link.unlink(missing_ok=True)
        for checkout in self._moves:
            link.symlink_to(checkout)

    def renew_services(self) -> Services | None:
        """From now on its commands find new ones at their ports. None has started yet."""
        self.end_services()
        if self.node.services and self.network:
            (self.programs[0] / KEEPER.name).write_bytes(KEEPER.read_bytes())
            self.services = Services(
                self.node.services, self._serve, self.network.traffic, self.log, self._stop
            )
        return self.services

    def end_services(self) -> bool:
        """Returns False if some process could not be ended."""
        return self.services is None or self.services.end()

    def _serve(self, launch: Launch) -> Finished:
        """Runs a service to its end. What it adds to its folder or its HOME goes with it."""
        assert self.network is not None
        self._is_swept = False
        command, env = launch.service.command, self.environment({}, NO_LOGIN)
        folder = self._folder / "services" / launch.service.name
        folder.mkdir(parents=True, exist_ok=True)
        covers = Covers(self.config, self.node, folder)
        mounts = functools.partial(
            self._mounts, command, env, NO_LOGIN, covers, disposable=(self.workdir, self.home)
        )
        python, keeper = environment.bare_python(), self._client / KEEPER.name
        argv = [str(python), "-IS", str(keeper), str(launch.keeper_fd), *command]
        start = self.network.start_of(argv, env, NO_LOGIN, self.home)
        # Its output is redacted, but not mixed into that of the command beside it.
        with RunLog(Path(os.devnull), self.redactor) as nowhere:
            how = {"cwd": self.as_seen(self.workdir), "stdin": b"", "timeout": math.inf}
            how |= {"log": nowhere, "stop": launch.stop, "keep_fds": [self._lock_fd]}
            run = functools.partial(_sandboxed, mounts, how | {"keeper_fd": launch.keeper_fd})
            return self.network.run(
                start, run, None, None, can_ask=False, relays=launch.relays, traffic=launch.traffic
            )

    def disarm(self) -> list[Path]:
        """Quarantines the git and CLI settings that commands have left, and returns them."""
        if not self._is_swept:
            self._guard.sweep()
        self._is_swept = True
        found, self._guard.quarantined = self._guard.quarantined, []
        return found

    def _end_guard(self) -> None:
        for path in self.disarm():
            self.log.note(f"{path} could run outside the sandbox, and is quarantined")
        if self.is_alone:
            self._guard.end()

    def execute(
        self,
        argv: Sequence[str],
        *,
        stdin: bytes,
        timeout: float,
        env: Mapping[str, str | Secret] | None = None,
        login: Login = NO_LOGIN,
        on_line: OnLine | None = None,
        stop: threading.Event | None = None,
        backend: Backend | None = None,
        observer: Observer | None = None,
        adjust: Callable[[View], None] | None = None,
    ) -> Finished:
        """Runs a command as the node. Its output is logged, and redacted wherever it goes.

        On a closed network only a `backend` reaches its model, and `observer` sees what it asks.
        `adjust` takes the place of the workspace's own.
        Raises SandboxUnavailable or LaunchFailed if the command never started.
        """
        self._is_swept = False
        full_env = self.environment(env or {}, login)
        how: dict[str, Any] = {
            "cwd": self.as_seen(self.workdir),
            "stdin": stdin,
            "timeout": timeout,
            "log": self.log,
            "on_line": on_line,
            "stop": stop or self._stop,
            "keep_fds": [self._lock_fd],
        }
        mounts = functools.partial(self._mounts, argv, full_env, login, self._covers, adjust)
        run = functools.partial(_sandboxed, mounts, how)
        with (
            self._lender.lending(login, timeout, how["stop"]),
            self._covers,
            folders.leaving_room(self._folder),
        ):
            if not self.node.sandbox:
                return run_process(argv, env=full_env, **how)
            if self.network is None:
                return run(argv, full_env, None)
            start = self.network.start_of(argv, full_env, login, self.home)
            can_ask = self.socket_path.exists()
            relays = self.services.relays() if self.services else None
            return self.network.run(start, run, backend, observer, can_ask=can_ask, relays=relays)

    def environment(self, extra: Mapping[str, str | Secret], login: Login) -> dict[str, str]:
        """A command's, before a closed network takes its keys out."""
        env = environment.inherited_environment(login.env_names)
        env["HOME"] = str(self.home)
        env.update(self.workspace.variables())
        env.update((name, str(folder)) for name, folder in self._tool_homes.folders.items())
        env.update(
            (name, self._reveal(value)) for name, value in {**self.node.env, **extra}.items()
        )
        if self.node.sandbox:  # Java takes the home from /etc/passwd, and that one is closed
            options = f'"-Duser.home={self.home}" {env.get("JAVA_TOOL_OPTIONS", "")}'
            env["JAVA_TOOL_OPTIONS"] = options.rstrip()
        for name in login.env_names:
            if is_named_as_secret(name):
                self.redactor.add(env.get(name, ""))
        env["PATH"] = f"{self._client}:{env['PATH']}"
        if type(self.workspace) is Workspace and not (self.config.root / ".git").exists():
            env["GIT_DISCOVERY_ACROSS_FILESYSTEM"] = "1"  # the repository may be above a mount
        env["SWARM_NODE"] = self.node.name
        env["SWARM_RUN"] = str(self.run_id)
        env["SWARM_HANDOFF"] = "" if self.task_id is None else str(self.task_id)
        env["SWARM_SOCKET"] = str(SOCKET_INSIDE if self.node.sandbox else self.socket_path)
        return env

    def _reveal(self, value: str | Secret) -> str:
        if isinstance(value, str):
            return value
        if value not in self._revealed:
            self._revealed[value] = reveal(value, self.config.root)
            self.redactor.add(self._revealed[value])
        return self._revealed[value]

    def _mounts(
        self,
        argv: Sequence[str],
        env: dict[str, str],
        login: Login,
        covers: Covers,
        adjust: Callable[[View], None] | None = None,
        disposable: Sequence[Path] = (),
    ) -> Mounts:
        view = View(self.config, self.node, env["PATH"])
        bridge = bridge_needs(argv)
        for program in (environment.bare_python(), *map(Path, argv[:1]), *bridge.programs):
            if program.is_absolute():
                view.show_program(program)
        for certificates in environment.trusted_certificates(env):
            view.offer(certificates)
        for folder in (*self._tool_homes.folders.values(), *bridge.folders):
            view.offer(folder)
        view.rules.update(
            (path, Access.READ) for path in self._guard.read_only() if view.shows(path)
        )
        (adjust or self.workspace.adjust)(view)
        view.disposable.update(view.source_of(self.as_seen(real(path))) for path in disposable)
        show_borrowed(view, login)
        view.rules[self.home] = Access.WRITE
        view.rules[real(self.config.state_dir) / ".gitignore"] = Access.READ
        extra = {SOCKET_INSIDE: self._folder / "socket", CLIENT_INSIDE: self._folder / "bin"}
        if always_hides_credentials(self.node) or self.workspace.is_checkout:
            extra |= covers.put_on(view, self.as_seen(self.workdir), login.shown)
        return Mounts(view, extra, self._folder / "empty")


def _sandboxed(
    mounts: Callable[[], Mounts],
    how: Mapping[str, Any],
    argv: Sequence[str],
    env: dict[str, str],
    gateway_fd: int | None,
) -> Finished:
    for _ in range(_SETUP_ATTEMPTS - 1):
        # A socket or file that is to be covered may vanish while the sandbox is built.
        with contextlib.suppress(SandboxUnavailable):
            return run_sandboxed(argv, mounts, env=env, gateway_fd=gateway_fd, **how)
    return run_sandboxed(argv, mounts, env=env, gateway_fd=gateway_fd, **how)
