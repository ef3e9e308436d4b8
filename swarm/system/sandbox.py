"""Runs a command under bubblewrap, and says what to do where that cannot be done."""

import contextlib
import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from swarm.base.errors import SwarmError
from swarm.base.linux import require_linux
from swarm.system import apparmor
from swarm.system.launch import absolute_entries
from swarm.system.logs import RunLog
from swarm.system.mounts import Mounts
from swarm.system.output import OnLine
from swarm.system.paths import memory_file, open_folder
from swarm.system.process import Finished, LaunchFailed, Supervisor, check_launchable

# fmt: off
_ISOLATION = (
    "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc",
    "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
)
# fmt: on
_OWN_NETWORK = ("--unshare-net",)
# PostgreSQL and others refuse to run as root. Inside, root's files are then that user's own.
_AS_NOBODY = ("--unshare-user", "--uid", "65534", "--gid", "65534")
_NEEDED_VERSION = "0.10"  # for --bind-fd, which distributions have also added to older builds
_OPT_OUT = "or set `sandbox: false` under `defaults:` to run agents without boundaries"


class SandboxUnavailable(SwarmError):
    """The sandbox could not be set up, so the command never started. No task is to blame."""

    code = "sandbox"


def sandbox_fault(search_path: str | None = None) -> SwarmError | None:
    """Tries bubblewrap, and returns why it cannot run here, with the fix as the hint."""
    try:
        require_linux("the sandbox")
        probe = _probe(find_bubblewrap(search_path))
    except SwarmError as fault:
        return fault
    except (OSError, subprocess.TimeoutExpired) as error:
        return SandboxUnavailable(f"bubblewrap cannot run here: {error}", _fix(search_path))
    if probe.returncode == 0:
        return None
    complaint = probe.stderr.decode(errors="replace").strip() or f"exit {probe.returncode}"
    if "Unknown option" in complaint:
        return SandboxUnavailable(
            f"this bubblewrap is too old ({complaint})",
            f"install version {_NEEDED_VERSION} or later, or your distribution's latest update "
            f"of it; {_OPT_OUT}",
        )
    return SandboxUnavailable(f"bubblewrap cannot run here ({complaint})", _fix(search_path))


def _probe(bubblewrap: str) -> "subprocess.CompletedProcess[bytes]":
    """Tries the newest options that a run may need, since a version number does not tell."""
    with open_folder(Path("/")) as top:
        newest = ["--perms", "1777", "--tmpfs", "/tmp", "--ro-bind-fd", str(top), "/tmp/top"]
        return subprocess.run(
            [bubblewrap, *_ISOLATION, *newest, "--", "/bin/sh", "-c", ":"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd="/",
            timeout=60,
            pass_fds=[top],
        )


def find_bubblewrap(search_path: str | None = None) -> str:
    path = os.environ.get("PATH", os.defpath) if search_path is None else search_path
    if program := shutil.which("bwrap", path=absolute_entries(path)):
        return program
    raise SandboxUnavailable(
        "the sandbox needs bubblewrap (bwrap), which is not on PATH",
        f"install it: `sudo apt-get install bubblewrap` (or dnf, or pacman -S); {_OPT_OUT}",
    )


def run_sandboxed(
    argv: Sequence[str],
    make_mounts: Callable[[], Mounts],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes,
    timeout: float,
    log: RunLog | None = None,
    on_line: OnLine | None = None,
    stop: threading.Event | None = None,
    keep_fds: Sequence[int] = (),
    gateway_fd: int | None = None,
    keeper_fd: int | None = None,
) -> Finished:
    """`run_process`, inside the sandbox.

    With a `gateway_fd`, which the command inherits, the sandbox has a network of its own. A
    service inherits its `keeper_fd` too, and is never root.
    """
    check_launchable(argv, env)
    bubblewrap = find_bubblewrap()
    with memory_file() as settings, memory_file() as status, contextlib.ExitStack() as stack:

        def start_supervisor(*more: int) -> Supervisor:
            descriptors = [settings.fileno(), status.fileno(), *more]
            descriptors += [each for each in (gateway_fd, keeper_fd) if each is not None]
            return stack.enter_context(Supervisor(bubblewrap, Path("/"), keep_fds, descriptors))

        supervisor = start_supervisor()
        mounts = stack.enter_context(contextlib.closing(make_mounts()))
        if mounts.descriptors:  # rare, and too late for the first one to inherit
            supervisor = start_supervisor(*mounts.descriptors)
        # The environment goes in a file: on the command line every user could read its secrets,
        # and as bubblewrap's own, an LD_PRELOAD would act outside the sandbox.
        options = [*_ISOLATION, *mounts.options, "--chdir", str(cwd)]
        options += () if gateway_fd is None else _OWN_NETWORK
        options += _AS_NOBODY if keeper_fd is not None and os.geteuid() == 0 else ()
        for name, value in env.items():
            options += ["--setenv", name, value]
        options += ["--json-status-fd", str(status.fileno())]
        settings.write(os.fsencode("\0".join([*options, ""])))
        settings.seek(0)
        command = [bubblewrap, "--args", str(settings.fileno()), "--", *argv]
        finished = supervisor.run(command, {}, stdin, timeout, log, on_line, stop)
        status.seek(0)
        # bubblewrap gives an exit code only for a command that it started, so no agent can pass
        # its own failure off as the sandbox's.
        started = b'"exit-code"' in status.read()
    if started or finished.timed_out or finished.stopped or finished.exit_code != 1:
        return finished
    raise _failure_to_start(argv[0], finished.stderr.strip())


def _failure_to_start(program: str, complaint: str) -> SwarmError:
    if complaint.startswith("bwrap: execvp"):
        reason = complaint.rpartition(": ")[2]
        return LaunchFailed(program, next((n for n in range(134) if os.strerror(n) == reason), 2))
    hint = "check the node's `domain`, `workdir`, `read` and `hide`"
    if complaint.startswith(("bwrap: loopback", "bwrap: Creating new namespace")):
        # Where the rest of the sandbox works, it is the network's namespace that is denied.
        hint = "allow network namespaces here, or give the node `network: open`"
    return sandbox_fault() or SandboxUnavailable(
        f"the sandbox could not be set up ({complaint})", hint
    )


def _fix(search_path: str | None) -> str:
    advice = apparmor.advice(find_bubblewrap(search_path)) or (
        "allow user namespaces: `sudo sysctl user.max_user_namespaces=15000` (on older Debian also "
        "kernel.unprivileged_userns_clone=1); "
        f"for Docker, `{apparmor.docker_options('unconfined')}`"
    )
    return f"{advice}; {_OPT_OUT}"
