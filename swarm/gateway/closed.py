"""A run's closed network: for each of its commands, an environment and a gateway."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import assert_never

from swarm.backends.setups.login_variables import model_keys
from swarm.base.hosts import EVERY_PUBLIC_HOST, GATEWAY_PORT, LOOPBACK, Host, parse_entry
from swarm.config.clis import NO_LOGIN, Login
from swarm.config.model import Backend, CliName, Config, Node
from swarm.gateway.clis import claude, codex, opencode
from swarm.gateway.clis.start import Rerouter, Start
from swarm.gateway.observer import Observer
from swarm.gateway.policy import Policy
from swarm.gateway.providers import named_by
from swarm.gateway.routes import GATEWAY_URL, Routing
from swarm.gateway.server import Gateway, Relays
from swarm.gateway.traffic import Calls, Traffic
from swarm.system.environment import bare_python
from swarm.system.process import Finished, LaunchFailed

_LAUNCHER = Path(__file__).with_name("launcher.py")
NODE_PRELOAD = Path(__file__).with_name("node_proxy.cjs")
# A run's own servers. Each program understands some of these forms, and passes over the others.
_OWN = (*LOOPBACK, ".localhost", "0.0.0.0", "127.0.0.0/8")
_JAVA = {
    "http.proxyHost": "127.0.0.1",
    "http.proxyPort": GATEWAY_PORT,
    "https.proxyHost": "127.0.0.1",
    "https.proxyPort": GATEWAY_PORT,
    "http.nonProxyHosts": "localhost|*.localhost|127.*|[::1]|0.0.0.0",
    # Without these, Maven 3.9 and Maven 4 overlook the others.
    "aether.connector.http.useSystemProperties": "true",
    "aether.transport.apache.useSystemProperties": "true",
}


def _rerouter(cli: CliName) -> Rerouter:
    match cli:
        case "claude":
            return claude.REROUTER
        case "codex":
            return codex.REROUTER
        case "opencode":
            return opencode.REROUTER
        case _:
            assert_never(cli)


class ClosedNetwork:
    def __init__(
        self, config: Config, node: Node, note: Callable[[str], None], folder: Path, seen_at: Path
    ) -> None:
        """The run knows `folder` as `seen_at`, and cannot write it."""
        self.traffic = Traffic()
        self._listed = [parse_entry(each) for each in node.network or ()]
        self._may_search = EVERY_PUBLIC_HOST in (node.network or ())
        self._clis = {backend.cli for backend in node.backends if backend.cli}
        self._config, self._node = config, node
        self._note = note
        self._providers: list[Host] = []
        self._keys: dict[str, str] = {}
        self._folder, self._seen_at = folder, seen_at
        self._launcher = [str(bare_python()), "-IS", str(seen_at / _LAUNCHER.name)]

    def install_launcher(self) -> None:
        for file in (_LAUNCHER, NODE_PRELOAD):
            (self._folder / file.name).write_bytes(file.read_bytes())

    def start_of(
        self, argv: Sequence[str], env: Mapping[str, str], login: Login, home: Path
    ) -> Start:
        """A CLI is known by its name and login. Started without that, it is any other program."""
        cli = next((each for each in self._clis if login != NO_LOGIN and each == argv[0]), None)
        lent = [home / loan.name for loan in login.loans]
        return Start([*argv], {**env}, cli, lent)

    def run(
        self,
        start: Start,
        run_sandboxed: Callable[[list[str], dict[str, str], int], Finished],
        backend: Backend | None,
        observer: Observer | None,
        *,
        can_ask: bool,
        relays: Relays | None = None,
        traffic: Traffic | None = None,
    ) -> Finished:
        """`run_sandboxed` takes the command, its environment, and the launcher's descriptor.

        `backend` is the one that the command starts, if any. Only such a one has an `observer`.
        A service has `traffic` of its own.
        """
        traffic = traffic or self.traffic
        outside, program = dict(start.env), start.argv[0]
        routing = self._reroute(start)
        if backend is None and self._clis:
            start.hide(routing, *self._keys_by_other_names)
        if backend and backend.cli is None:
            routing.reach_directly(named_by(backend, outside))
        send_to_gateway(start.env, self._seen_at)
        if start.cli and any(route.is_by_name for route in routing.routes.values()):
            bundles = routing.authority.bundles(start.env, _rerouter(start.cli).trust_variable)
            for variable, content in bundles.items():
                (self._folder / f"{variable}.pem").write_bytes(content)
                start.env[variable] = str(self._seen_at / f"{variable}.pem")
        own = [host for route in routing.routes.values() for host in route.entries]
        self._providers += own
        listed = [*self._listed, *routing.refresh_hosts]
        # Checks stay shut out of every provider. A fallback may have to tunnel to an earlier one.
        shut = own if backend else self._providers
        policy = Policy(listed, shut, traffic, self._note, can_ask, routing.direct)
        traffic.latest = Calls([*own, *routing.direct], has_route=bool(routing.routes))
        with Gateway(policy, routing, observer, outside, relays) as gateway:
            descriptor, ports = gateway.launcher_end.fileno(), ",".join(map(str, gateway.ports))
            argv = [*self._launcher, str(descriptor), ports, *start.argv]
            finished = run_sandboxed(argv, start.env, descriptor)
        if gateway.launch_error is not None:
            raise LaunchFailed(program, gateway.launch_error)
        return finished

    def credentials_inside(
        self, argv: Sequence[str], env: Mapping[str, str], login: Login
    ) -> list[str]:
        """Names the credentials that a CLI would have to hold. Nothing is lent or started."""
        start = self.start_of(argv, env, login, Path.home())
        originals = [loan.original for loan in login.loans]
        return sorted(set(self._reroute(start._replace(lent=originals)).inside))

    @cached_property
    def _keys_by_other_names(self) -> set[str]:
        return model_keys(self._config, self._node)

    def _reroute(self, start: Start) -> Routing:
        """Changes `start` to what the command may see."""
        routing = Routing(self._keys, may_search=self._may_search)
        if start.cli:
            _rerouter(start.cli).reroute(start, routing)
        kept = {name: start.env.pop(name) for name in routing.kept_variables}
        # A check runs the agent's code, and a CLI has no use for another's key.
        for each in self._clis:
            start.hide(routing, *_rerouter(each).key_variables)
        start.argv[:] = map(routing.masked, start.argv)
        start.env.update({name: routing.masked(value) for name, value in start.env.items()})
        start.env.update(kept)
        return routing


def send_to_gateway(env: dict[str, str], folder: Path) -> None:
    """`folder` is where the run finds its copy of NODE_PRELOAD."""
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), GATEWAY_URL)
    for name, value in (proxies | {"no_proxy": ",".join(_OWN)}).items():
        env[name] = env[name.upper()] = value
    env["NODE_USE_ENV_PROXY"] = "1"
    # Yarn makes no exception for localhost, so its plain HTTP is left to the preload.
    env["YARN_HTTPS_PROXY"] = GATEWAY_URL
    # This outranks a proxy in a project's .npmrc, which the run could not reach.
    env["npm_config_https_proxy"] = GATEWAY_URL
    options = {
        "NODE_OPTIONS": f"--require {folder / NODE_PRELOAD.name}",
        "JAVA_TOOL_OPTIONS": " ".join(f"-D{name}={value}" for name, value in _JAVA.items()),
    }
    for name, ours in options.items():
        env[name] = f"{env.get(name, '')} {ours}".lstrip()  # last, so that ours win
