"""A Python without some of Linux's calls, an old bubblewrap, and a system that is not Linux."""

import json
import os
import subprocess
import sys

import pytest

from swarm.base.packages import modules_in
from swarm.cli import commands
from swarm.system.git.command import Git
from tests.support.git import write_files
from tests.support.programs import require, require_sandbox
from tests.support.server import serving

# Takes away what macOS lacks before anything is imported, then runs each command line.
NOT_LINUX = """
import contextlib, fcntl, io, json, os, select, socket, sys, time
import urllib.request  # it would ask the real macOS for its proxies
for module, names in {
    os: "O_PATH O_TMPFILE O_NOATIME memfd_create pidfd_open pipe2 eventfd fdatasync getxattr "
        "sched_getaffinity posix_fallocate unshare setns",
    fcntl: "F_OFD_SETLK F_OFD_GETLK F_OFD_SETLKW",
    time: "CLOCK_BOOTTIME",
    select: "epoll",
    socket: "SO_PEERCRED SOCK_CLOEXEC",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
from swarm.cli.main import run_from_shell
results = {}
for line in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        results[line] = run_from_shell(line.split()), said.getvalue()
print(json.dumps(results))
"""
NODES = {"a": {"command": "true", "schedule": "hourly", "sandbox": True, "domain": ["d"]}, "b": {}}


def without_linux(folder, *lines, **env):
    argv = [sys.executable, "-P", "-c", NOT_LINUX, *lines]
    done = subprocess.run(argv, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_without_linux_a_config_can_be_checked_and_the_rest_says_why_not(make_swarm):
    swarm = make_swarm(NODES)
    working = ["--help", "validate", "plan --crontab none", "tree", "schema"]
    helps = [f"{name} --help" for name in modules_in(commands)]
    refused = ["status", "run a", "tick a", "install", "doctor", "demo", "daemon", "serve", "up"]
    refused += ["init new", "handoff send --to a --text x", "logs a", "backup b", "mcp --as-node b"]
    results = without_linux(swarm.root, *working, *helps, *refused)
    assert [line for line in (*working, *helps) if results[line][0]] == []
    assert "24 scheduled runs a day" in results["plan --crontab none"][1]
    for line in refused:
        code, said = results[line]
        assert (code, "needs Linux" in said, "VM" in said) == (1, True, True), (line, said)


def test_without_linux_the_client_steers_a_server(make_swarm, tmp_path):
    swarm = make_swarm(NODES)
    write_files(tmp_path, {"laptop/notes.txt": "notes"})
    lines = ["handoff send --to b --text hello --attach notes.txt", "status", "runs", "inbox"]
    with serving(swarm) as served:
        env = {"SWARM_URL": served.url, "SWARM_TOKEN": served.token("operator")}
        results = without_linux(tmp_path / "laptop", *lines, "events", "pause a", **env)
    assert [result for result in results.values() if result[0]] == []
    assert "notes.txt" in json.dumps(swarm.handoff(1))


def test_a_sandboxed_run_needs_no_memfd_create(make_swarm, monkeypatch):
    require_sandbox()
    monkeypatch.delattr(os, "memfd_create", raising=False)
    swarm = make_swarm({"a": NODES["a"] | {"command": "touch d/ran", "workdir": "."}})
    assert swarm.run("a")["status"] == "ok"
    assert (swarm.root / "d/ran").exists()


def test_nor_does_reading_a_file_from_git(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    git = Git(tmp_path)
    git("init")
    blob = git("hash-object", "-w", "--stdin", stdin="Hello")
    assert [b"".join(pieces) for _, pieces in git.objects([blob])] == [b"Hello"]


@pytest.mark.parametrize("option", ["--perms", "--ro-bind-fd"])
def test_an_old_bubblewrap_is_named_with_the_needed_version(make_swarm, monkeypatch, option):
    require_sandbox()
    old = f"""#!/bin/sh
    [ "$1" != --args ] || set -- {option}
    case "$*" in *{option}*) echo "bwrap: Unknown option {option}" >&2; exit 1;; esac
    exec {require("bwrap")} "$@"
    """
    swarm = make_swarm(NODES, {"old/bwrap": old})
    monkeypatch.setenv("PATH", f"{swarm.root}/old:{os.defpath}")
    for line in ("run a", "install --crontab crontab", "doctor --current-env --quick"):
        result = swarm.cli(*line.split())
        said = " ".join((result.out + result.err).split())
        assert result.code, line
        assert "version 0.10 or later" in said, said
