"""Runs a service inside its sandbox, and lets the runner reach the network that it has there.

It runs as `python -IS service_keeper.py FD COMMAND...`, so it uses the standard library alone.
The runner asks on FD: `?` for the ports that the service listens on, `!` for whether it is busy,
and `4` or `6` for a new socket, which stays in the network namespace where it was made. When FD
closes, the sandbox ends.
"""

import contextlib
import ctypes
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
LISTENING = "0A"
FAMILIES = {b"4": socket.AF_INET, b"6": socket.AF_INET6}


def open_ports() -> set[int]:
    tables = (path for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists())
    rows = (line.split() for table in tables for line in table.read_text().splitlines())
    return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == LISTENING}


def is_busy() -> bool:
    """Whether any thread in the sandbox, but for our own, wants the processor or the disk."""
    files = (f for f in Path("/proc").glob("[0-9]*/task/*/stat") if f.parts[2] != str(os.getpid()))
    return any(file.read_bytes().rpartition(b")")[2].split()[0] in b"RD" for file in files)


def reply(question: bytes, of_the_gateway: set[int]) -> str:
    if question == b"?":
        return " ".join(["ports", *map(str, open_ports() - of_the_gateway)])
    try:
        return "busy" if is_busy() else "idle"
    except OSError:  # a process has just ended
        return "busy"


def answer(runner: socket.socket, of_the_gateway: set[int]) -> None:
    with contextlib.suppress(OSError):
        while question := runner.recv(1):
            if question not in FAMILIES:
                runner.send(reply(question, of_the_gateway).encode())
                continue
            try:
                with socket.socket(FAMILIES[question]) as made:
                    socket.send_fds(runner, [b"+"], [made.fileno()])
            except OSError:  # the machine has no IPv6
                runner.send(b"-")
    os._exit(0)


def main(descriptor: str, *command: str) -> int:
    """A server that puts itself in the background lasts for as long as any of its processes."""
    runner = socket.socket(fileno=int(descriptor))
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    threading.Thread(target=answer, args=(runner, open_ports()), daemon=True).start()
    # Some servers end when their input does, so that stays open.
    service = subprocess.Popen(
        ["/bin/sh", "-c", 'exec "$@"', "sh", *command], stdin=subprocess.PIPE
    )
    if code := service.wait():
        return code if code > 0 else 128 - code
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
