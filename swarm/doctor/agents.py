"""Whether the sandbox holds, and whether each backend answers from inside it."""

import contextlib
import time
from collections.abc import Iterator
from datetime import UTC
from functools import partial
from typing import get_args

from swarm.backends.accounts import model_of
from swarm.backends.launch import launch_of
from swarm.backends.setups.lookup import cli_users, find_setup, personal_files
from swarm.backends.setups.shell import WITHHELD_FIX, shell_variables
from swarm.base.errors import SwarmError
from swarm.base.text import listing, one_line
from swarm.config.clis import cli_named
from swarm.config.model import Backend, Config, Env, Node, Personal
from swarm.config.state import ensure_state_dir
from swarm.doctor.as_scheduled import as_scheduled
from swarm.doctor.findings import Finding, tried
from swarm.gateway.lockout import lockout_of
from swarm.runner.backend_setup import launch_in
from swarm.runner.place_openers import place_without_run
from swarm.runner.run_place import RunPlace
from swarm.runner.traffic import as_allowed
from swarm.store.database import open_store
from swarm.system.enforcement import not_enforced
from swarm.system.sandbox import sandbox_fault

_TRIAL_RUN = 0
_BACKEND_PATIENCE = 120.0
_PROMPT = b"This is a connection test. Use no tool, and answer with the one word: ready"
_BOUNDARY_TRIAL = """
touch /tmp/trial "$HOME" || echo "cannot write its HOME and /tmp"
test -w "$1" && echo "can write the config"
test -e "$2" && echo "can read the state folder"
"""
_MISSING_PROGRAMS = 'for each; do command -v "$each" >/dev/null || echo "$each"; done'
_LIMITS = ("usage_limit", "rate_limit", "overload")
SETUP_CHECK = "setup"


def try_sandbox(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    for text in not_enforced(config):
        yield Finding("sandbox", "warning", text, "remove `sandbox: false` where bubblewrap runs")
    node = next((node for node in nodes if node.sandbox), None)
    if node is None:
        return
    if fault := sandbox_fault():
        raise fault
    with trial_place(config, node) as place:
        argv = ["/bin/sh", "-c", _BOUNDARY_TRIAL, "sh", str(config.path), str(place.log.path)]
        faults = place.execute(argv, stdin=b"", timeout=60).stdout.splitlines()
    if faults:
        raise SwarmError(f"a run of {node.name} {listing(faults)}", "check its `domain` and `read`")
    yield Finding("sandbox", "ok", f"a run of {node.name} cannot write the config or see the store")


def try_programs(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    """Each program is looked for once, where the first node that needs it would look."""
    seen: set[str] = set()
    for node in nodes:
        commands = [
            command
            for command in (node.command, node.when, *node.commands_of_a_checkout)
            if command
        ]
        if programs := {command[0] for command in commands if "/" not in command[0]} - seen:
            seen |= programs
            if absent := _missing(config, node, programs, "programs"):
                yield absent


def _missing(
    config: Config, node: Node, programs: set[str], check: str, env: Env | None = None
) -> Finding | None:
    with trial_place(config, node) as place:
        argv = ["/bin/sh", "-c", _MISSING_PROGRAMS, "sh", *sorted(programs)]
        missing = place.execute(argv, stdin=b"", timeout=60, env=env or {}).stdout.splitlines()
    if not missing:
        return None
    message = f"a run of {node.name} does not find {listing(missing)}"
    return Finding(check, "failed", message, "put it on your PATH, then run `cron-swarm install`")


def try_backends(config: Config, nodes: list[Node], *, quick: bool) -> Iterator[Finding]:
    users: dict[tuple[str, bool], tuple[Node, Backend]] = {}
    for node in nodes:
        for backend in node.backends:
            way = (model_of(backend, node.env), quick or node.network is None)
            users.setdefault(way, (node, backend))
    for node, backend in users.values():
        yield from tried("backend", partial(_try_backend, config, node, backend, quick))


def _try_backend(config: Config, node: Node, backend: Backend, quick: bool) -> Iterator[Finding]:
    name = f"{backend.name} ({backend.model})" if backend.model else backend.name
    if quick:
        launch = launch_of(backend, sandboxed=node.sandbox)
        program = (backend.command or launch.argv)[0]
        absent = _missing(config, node, {program}, "backend", launch.env)
        yield absent or Finding("backend", "skipped", f"{name} was not called")
        return
    with trial_place(config, node) as place:
        launch = launch_in(place, backend)
        reader = launch.reader(UTC, place.home)

        def read(stream: str, line: str) -> bool:
            reader.read(stream, line, time.time())
            return reader.is_hopeless(time.time())

        finished = place.execute(
            launch.argv,
            stdin=_PROMPT,
            timeout=_BACKEND_PATIENCE,
            env=launch.env,
            login=launch.login,
            on_line=read,
            backend=backend,
        )
    was_ended = finished.timed_out or finished.stopped
    fault = reader.finish(None if was_ended else finished.exit_code, time.time()).failure
    if fault is None:
        how = " through its gateway" if place.network else ""
        yield Finding("backend", "ok", f"{name} answered in a run of {node.name}{how}")
        return
    log_in = f"`{cli_named(backend.cli).login_command}`" if backend.cli else "to it"
    fixes = dict.fromkeys(_LIMITS, "wait, or list a second backend") | {
        "auth": f"log in as this user ({log_in}), or give a key in the backend's `env`",
        "quota": "add credit to the account",
        "network": "check the server and the network; after a change of proxy, `install` again",
    }
    calls = place.network and place.network.traffic.latest
    if calls and (lockout := lockout_of(calls, fault, finished.stderr)):
        fixes[fault.kind] = f"{lockout.reason}; {lockout.fix(node.name)}"
    yield Finding(
        "backend",
        "warning" if fault.kind in _LIMITS else "failed",
        f"{name}: {one_line(fault.message, 300)}",
        fixes.get(fault.kind, f"check its settings, and try `cron-swarm run {node.name}`"),
    )


@contextlib.contextmanager
def trial_place(config: Config, node: Node) -> Iterator[RunPlace]:
    """The node's own sandbox, but with no socket, and nothing of its domain to write."""
    ensure_state_dir(config)
    node = node._replace(domain=(), shares=(), workdir=config.root, workspace="shared")
    if node.network is not None:
        with contextlib.closing(open_store(config)) as store:
            node = as_allowed(store, node)
    with place_without_run(config, node, _TRIAL_RUN, "doctor", 300) as place:
        yield place


def try_setups(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    """Without a sandbox a CLI has the operator's home, and lacks nothing."""
    users = cli_users(node for node in nodes if node.sandbox)
    found = (tried(SETUP_CHECK, partial(_try_setup, config, *user)) for user in users)
    yield from dict.fromkeys(finding for each in found for finding in each)


def _try_setup(config: Config, node: Node, backend: Backend) -> Iterator[Finding]:
    situation = find_setup(config, node, backend, node.workdir)
    setup = situation.setup
    for what, fix in setup.gaps:
        yield Finding(SETUP_CHECK, "warning", f"{backend.name}: {what}", fix)
    for kind in get_args(Personal):
        files = [path.name for path in personal_files(situation, kind).values()]
        names = list(dict.fromkeys(setup.mcp_servers if kind == "mcp" else files))
        if names and kind not in backend.inherit:
            message = f"{backend.name} leaves out your {kind} ({listing(names, 10)})"
            yield Finding(SETUP_CHECK, "ok", f"{message}; `inherit: [{kind}]` would bring them")


def try_shell(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    """Asked in the operator's shell: what a CLI works by there, and a scheduled run lacks."""
    variables = shell_variables(config, nodes)
    argv, env = as_scheduled(config)
    fixes = {WITHHELD_FIX: variables.withheld, "run `cron-swarm install`": [*variables.carried]}
    for fix, names in fixes.items():
        if lost := [name for name in names if name not in env and f"{name}=" not in argv[-1]]:
            message = f"a scheduled run lacks your shell's {listing(lost, 10)}"
            yield Finding(SETUP_CHECK, "warning", message, fix)
