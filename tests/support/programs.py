"""System programs and outside samples that some tests need, and the skip when one is absent."""

import functools
import os
import shutil
import socket
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("SWARM_TEST_TOOLS", REPO / ".tools"))
SAMPLES = REPO.parent / "shared" / "samples"
# CI fails on any skip whose reason starts with this.
MISSING = "missing program"
NOT_QUICK = "not a quick test"
is_quick = False  # `pytest --quick` sets it.

_NPM = ".ci/install agents"
_CONDA = ".ci/install kubernetes"
INSTALL_LINES = {
    "bwrap": "sudo apt-get install bubblewrap",
    "busybox": "sudo apt-get install busybox-static",
    "chromium": "sudo apt-get install chromium",
    "cron": "sudo apt-get install cron",
    "crontab": "sudo apt-get install cron",
    "curl": "sudo apt-get install curl",
    "dovecot": "sudo apt-get install dovecot-imapd",
    "faketime": "sudo apt-get install faketime",
    "firefox-esr": "sudo apt-get install firefox-esr",
    "geckodriver": ".ci/install geckodriver",
    "WebKitWebDriver": "sudo apt-get install webkit2gtk-driver",
    "xvfb-run": "sudo apt-get install xvfb xauth",
    "git": "sudo apt-get install git",
    "git-lfs": "sudo apt-get install git-lfs",
    "ip": "sudo apt-get install iproute2",
    "mvn": "sudo apt-get install maven",
    "nft": "sudo apt-get install nftables",
    "node": "sudo apt-get install nodejs",
    "npm": "sudo apt-get install npm",
    "postgres": "sudo apt-get install postgresql",
    "redis-server": "sudo apt-get install redis-server",
    "apparmor_parser": "sudo apt-get install apparmor",
    "systemd-analyze": "sudo apt-get install systemd",
    "ssh": "sudo apt-get install openssh-client",
    "unshare": "sudo apt-get install util-linux",
    "claude": _NPM,
    "codex": _NPM,
    "gemini": _NPM,
    "opencode": _NPM,
    "pnpm": _NPM,
    "yarn": _NPM,
    "uv": ".ci/install python",
    "gitea": ".ci/install gitea",
    "etcd": _CONDA,
    "kube-apiserver": _CONDA,
    "kube-controller-manager": _CONDA,
    "kubectl": _CONDA,
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def require(program):
    """The program's path, or a skip that prints how to install it."""
    if is_quick:
        pytest.skip(NOT_QUICK)
    folders = [
        TOOLS / "agents/node_modules/.bin",
        TOOLS / "gemini/node_modules/.bin",
        TOOLS / "yarn/node_modules/.bin",
        TOOLS / "kubernetes/bin",
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        *os.get_exec_path(),
        "/usr/sbin",
        TOOLS / "geckodriver/bin",
        TOOLS / "newest/bin",
        TOOLS / "gitea/bin",  # last, since it brings a git and more of its own
    ]
    found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
    if found is None:
        pytest.skip(f"{MISSING} {program}; install it with: {INSTALL_LINES[program]}")
    return Path(found)


def require_root(why):
    if os.geteuid() != 0:
        pytest.skip(f"needs root, to {why}")


def sample(relative):
    """A file or folder among the outside samples, read in place."""
    path = SAMPLES / relative
    if not path.exists():
        pytest.skip(f"the outside samples are absent: {relative}")
    return path


@functools.cache
def _sandbox_fault():
    from swarm.system.sandbox import sandbox_fault

    return sandbox_fault()


def require_sandbox():
    require("bwrap")
    if fault := _sandbox_fault():
        pytest.skip(fault.message)
