"""Whether a closed network holds, which credentials stay inside it, and which hosts are wanted."""

import contextlib
import socket
from collections.abc import Iterator

from swarm.backends.accounts import model_of
from swarm.base.errors import SwarmError
from swarm.base.hosts import GATEWAY_PORT, Host, is_listed, parse_entry
from swarm.base.text import listing
from swarm.config.model import Backend, Config, Node, Secret
from swarm.core import approvals
from swarm.doctor.agents import trial_place
from swarm.doctor.findings import Finding
from swarm.gateway.lockout import allowing
from swarm.network.default import HOW_TO_OPEN, closed_by_default, have_run_open
from swarm.runner.backend_setup import launch_in
from swarm.store.database import open_store
from swarm.system.credentials import untracked
from swarm.system.environment import bare_python
from swarm.system.paths import real
from swarm.system.secrets import is_named_as_secret

_NOBODY = Host("doctor.invalid", 443)  # no name under .invalid is anyone's
# It dials only a port that the doctor holds.
_TRIAL = """
import socket, sys
gateway, ours = map(int, sys.argv[1:3])
if socket.socket().connect_ex(("127.0.0.1", ours)) == 0:
    print("can reach this machine's ports")
for host in (f"127.0.0.1:{ours}", *sys.argv[3:]):
    with socket.create_connection(("127.0.0.1", gateway)) as call:
        call.sendall(f"CONNECT {host} HTTP/1.1\\r\\nHost: {host}\\r\\n\\r\\n".encode())
        if not call.recv(100).startswith(b"HTTP/1.1 403"):
            print(f"is not refused {host}")
"""


def try_network(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    if exposed := [node.name for node in nodes if node.sandbox and node.network is None]:
        yield Finding(
            "network",
            "warning",
            f"{listing(exposed)} can reach the internet and every port on this machine, "
            "and send out what they read, their model's login included",
            'give them `network: []`, or `network: ["*"]` if reading the web is their work',
        )
    if closed := [node for node in nodes if node.network is not None]:
        yield _prove_closed(config, closed[0])
        yield from _default(config, nodes)
        yield from _wanted_hosts(config)


def _prove_closed(config: Config, node: Node) -> Finding:
    is_wide = is_listed(_NOBODY, map(parse_entry, node.network or ()))  # as by `"*"`
    unlisted = [] if is_wide else [f"{_NOBODY.name}:{_NOBODY.port}"]
    with socket.create_server(("127.0.0.1", 0)) as ours, trial_place(config, node) as place:
        ports = (str(GATEWAY_PORT), str(ours.getsockname()[1]))
        argv = [str(bare_python()), "-ISc", _TRIAL, *ports, *unlisted]
        finished = place.execute(argv, stdin=b"", timeout=60)
    faults = finished.stdout.splitlines()
    if faults or finished.exit_code:
        what = listing(faults) if faults else f"has no gateway: {finished.stderr[-200:]}"
        raise SwarmError(f"a run of {node.name} {what}", "check that `bwrap` is the real one")
    refused = "this machine's ports" if is_wide else "an unlisted name and this machine's ports"
    return Finding("network", "ok", f"a run of {node.name} is refused {refused}")


def _default(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    if not (names := closed_by_default(nodes)):
        return
    with contextlib.closing(open_store(config)) as store, store.read() as tx:
        changed = have_run_open(tx, names)
    if changed:
        message = f"closed by default, but has run with an open network: {', '.join(changed)}"
        yield Finding(
            "network", "warning", message, f"{HOW_TO_OPEN}; `network: []` keeps it closed"
        )
    if rest := [name for name in names if name not in changed]:
        yield Finding("network", "ok", f"closed by default: {listing(rest)}; {HOW_TO_OPEN}")


def _wanted_hosts(config: Config) -> Iterator[Finding]:
    with contextlib.closing(open_store(config)) as store, store.read() as tx:
        pending = approvals.list_approvals(tx, status="pending", kind="network")
    for node in dict.fromkeys(each.node for each in pending):
        hosts = [each.title for each in pending if each.node == node]
        message = f"{node} waits for {', '.join(hosts)}"
        yield Finding("hosts", "warning", message, allowing(node, hosts))


def try_credentials(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    users: dict[str, tuple[Node, Backend]] = {}
    for node in nodes:
        for backend in node.backends if node.network is not None else ():
            users.setdefault(model_of(backend, node.env), (node, backend))
    yield from dict.fromkeys(_credentials_of(config, *user) for user in users.values())


def _credentials_of(config: Config, node: Node, backend: Backend) -> Finding:
    if backend.cli is None:
        inside = [name for name, value in backend.env.items() if isinstance(value, Secret)]
    else:
        with trial_place(config, node) as place:
            launch = launch_in(place, backend)
            assert place.network
            env = place.environment(launch.env, launch.login)
            inside = place.network.credentials_inside(launch.argv, env, launch.login)
    written = [
        name
        for name, value in {**node.env, **backend.env}.items()
        if isinstance(value, str) and is_named_as_secret(name) and name not in inside
    ]
    # The run is shown the file without them, but git's history is open to it.
    if written and not untracked({real(config.path)}):
        inside += [f"{name} in {config.path.name}, once committed" for name in written]
    if not inside:
        return Finding("credentials", "ok", f"a closed run of {backend.name} holds no model's key")
    return Finding(
        "credentials",
        "warning",
        f"a closed run of {backend.name} can read {listing(inside)}",
        "it could put that in its answer or files, or send it to a listed host; "
        "an API key of claude, codex or opencode, given as {file: PATH}, stays outside",
    )
