"""Runs a command to its end, and leaves none of its descendants behind."""

import contextlib
import errno
import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from swarm.base.errors import SwarmError
from swarm.system.logs import RunLog
from swarm.system.output import OnLine
from swarm.system.process_watch import ProcessWatch

GRACE = 3.0  # between SIGTERM and SIGKILL
_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_LAUNCH_HINTS = {
    errno.ENOENT: "install it (and the interpreter on its #! line), or correct its name or PATH",
    errno.EACCES: "make it executable (chmod +x), or put its interpreter in front",
    errno.ENOEXEC: "give it a #! line, or put its interpreter in front",
    errno.E2BIG: "one argument or variable may hold 128 KiB at most: pass it in a file",
}


class Finished(NamedTuple):
    exit_code: int  # negative for a signal; under bubblewrap, 128 plus the signal
    timed_out: bool
    stopped: bool  # by `stop` or by `on_line`
    stdout: str
    stderr: str
    survivors: bool  # some descendant could not be confirmed dead


class LaunchFailed(SwarmError):
    """The command never started."""

    def __init__(self, program: str, number: int) -> None:
        super().__init__(
            f"cannot start {program}: {os.strerror(number)}", _LAUNCH_HINTS.get(number, "")
        )
        self.number = number


def run_process(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes,
    timeout: float,
    log: RunLog | None = None,
    on_line: OnLine | None = None,
    stop: threading.Event | None = None,
    keep_fds: Sequence[int] = (),
) -> Finished:
    """Runs `argv` under a supervisor, which ends every descendant even if we are killed.

    `on_line` gets each line without its ending, and ends the process by returning True. With a
    `log`, its redactor also covers those lines and the result. `keep_fds` stay open until the last
    descendant is gone, out of the command's reach.
    """
    check_launchable(argv, env)
    with Supervisor(argv[0], cwd, keep_fds) as supervisor:
        return supervisor.run(argv, env, stdin, timeout, log, on_line, stop)


class Supervisor:
    """Starts at once, so that the caller can prepare its one command meanwhile."""

    def __init__(
        self, program: str, cwd: Path, keep_fds: Sequence[int], sandbox_fds: Sequence[int] = ()
    ) -> None:
        """`sandbox_fds` are bubblewrap's to read."""
        self._settings = ([*keep_fds], bool(sandbox_fds), GRACE)
        self._is_used = False
        self._channel, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.callback(self._channel.close)
            self._process = _start_supervisor(program, cwd, theirs, [*keep_fds, *sandbox_fds])
            on_failure.pop_all()

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._is_used:
            self._channel.close()
            self._process.kill()
            self._process.communicate()

    def run(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        stdin: bytes,
        timeout: float,
        log: RunLog | None,
        on_line: OnLine | None,
        stop: threading.Event | None,
    ) -> Finished:
        watch = ProcessWatch(self._process, self._channel, stdin, log, on_line)
        request = marshal.dumps(([*map(str, argv)], {**env}, *self._settings))
        self._is_used = True
        try:
            with contextlib.suppress(ConnectionError):
                self._channel.sendall(len(request).to_bytes(4) + request)
            watch.until_over(time.monotonic() + timeout, stop)
        finally:
            self._channel.close()
            watch.close()
        if "error" in watch.reports:
            raise LaunchFailed(argv[0], watch.reports["error"])
        stdout, stderr = (output.text() for output in watch.outputs.values())
        if "pid" not in watch.reports:
            complaint = stderr.strip()[-300:]
            raise SwarmError(f"cannot start {argv[0]}: its supervisor failed: {complaint}")
        exit_code = watch.reports.get("exit", -signal.SIGKILL)
        survivors = "gone" not in watch.reports
        return Finished(exit_code, watch.timed_out, watch.stopped, stdout, stderr, survivors)


def check_launchable(argv: Sequence[str], env: Mapping[str, str]) -> None:
    if not argv or not argv[0]:
        raise SwarmError("the command is empty", "name a program")
    if any("\0" in str(word) for word in argv):
        raise SwarmError(f"cannot start {argv[0]!r}: an argument holds a NUL", "take it out")
    for name, value in env.items():
        if not name or "=" in name or "\0" in name + value:
            raise SwarmError(
                f"cannot start {argv[0]}: {name!r} cannot be an environment variable",
                "a name holds no =, and neither name nor value a NUL",
            )


def _start_supervisor(
    program: str, cwd: Path, channel: socket.socket, descriptors: list[int]
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            [sys.executable, "-IS", _SUPERVISOR, str(channel.fileno())],
            cwd=cwd,
            env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[channel.fileno(), *descriptors],
            start_new_session=True,  # a signal to our group must leave it alive to clean up
        )
    except OSError as error:
        raise SwarmError(
            f"cannot start {program} in {cwd}: {error.strerror}",
            "" if os.access(cwd, os.X_OK) else "create that folder, or correct `workdir`",
        ) from error
