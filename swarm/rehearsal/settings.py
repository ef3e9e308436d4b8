"""The config of a rehearsal: the same nodes on the copy, closed in, with no way to the operator."""

from collections.abc import Mapping
from pathlib import Path

from swarm.backends.setups.login_variables import login_names
from swarm.base.errors import BadInput, NotFound
from swarm.base.hosts import is_wide
from swarm.base.text import listing, quoted
from swarm.config.model import Backend, Budget, Command, Config, Env, Forge, Node, Secret
from swarm.rehearsal.files import Mirror
from swarm.system.credentials import credentials_in
from swarm.system.paths import real, within
from swarm.system.secrets import secret_path
from swarm.system.view import Access, View


def on_backend(config: Config, node: Node, name: str, known: Mapping[str, Backend]) -> Config:
    if node.kind != "model":
        raise BadInput(f"{node.name} runs a command, and has no backend", "leave out --backend")
    backends = {**known, **{each.name: each for each in node.backends}}  # with the node's `model`
    if not (backend := backends.get(name) or backends.get(name.lower())):
        raise NotFound(f"there is no backend {quoted(name)}", f"write {listing(backends)}")
    return config._replace(nodes={**config.nodes, node.name: node._replace(backends=(backend,))})


def bound_by(config: Config, live: Config) -> Config:
    """A draft file lifts no budget of the real one, and lays open nothing that it closes."""
    nodes = {}
    for name, node in config.nodes.items():
        real_one = live.nodes.get(name)
        private = (each for each in live.private_nodes if each not in config.private_nodes)
        closed = (path for each in private if each != name for path in live.nodes[each].domain)
        budget = _tighter(node.budget, real_one.budget if real_one else None)
        nodes[name] = node._replace(budget=budget, hide=(*node.hide, *closed))
    secrets = (
        _anchored(each, live.root) if live.root != config.root else each for each in live.secrets
    )
    return config._replace(
        nodes=nodes,
        secrets=(*config.secrets, *secrets),
        live_domains=(*config.live_domains, *_domains(live)),
    )


def _domains(config: Config) -> list[Path]:
    return [real(path) for node in config.nodes.values() for path in (*node.domain, *node.shares)]


def _tighter(one: Budget | None, other: Budget | None) -> Budget | None:
    if one is None or other is None:
        return one or other
    pairs = zip(one, other, strict=True)
    return Budget._make(min((c for c in caps if c is not None), default=None) for caps in pairs)


def scratch_config(config: Config, mirror: Mirror, state_dir: Path) -> Config:
    return config._replace(
        path=mirror.moved(config.path),
        state_dir=state_dir,
        store=None,
        mail=None,
        telegram=None,
        notify=(),
        heartbeat_url=None,
        forge=config.forge and _anchored_forge(config.forge, config.root),
        forges=tuple(_anchored_forge(each, config.root) for each in config.forges),
        host_concurrency=None,
        live_domains=(*config.live_domains, *_domains(config)),
        nodes={name: _scratch_node(config, node, mirror) for name, node in config.nodes.items()},
        secrets=tuple(_anchored(secret, config.root) for secret in config.secrets),
    )


def _scratch_node(config: Config, node: Node, mirror: Mirror) -> Node:
    def command(words: Command) -> Command:
        return tuple(map(mirror.reworded, words))

    view = View(config, node._replace(sandbox=True), "")
    sealed = [path for path, access in view.rules.items() if access is Access.SEALED]
    hidden = [*map(real, node.hide), *sealed]
    originals = sorted(credentials_in(view).paths)  # a run finds only their copies
    read = [mirror.moved(p) for p in node.read if not any(within(real(p), s) for s in sealed)]
    if node.land != "pull_request":  # which never sees the checkout
        read += map(mirror.moved, filter(view.shows, mirror.places))
        read += filter(view.shows, mirror.linked)
    env: dict[str, str | Secret] = {
        name: mirror.reworded(value) for name, value in node.env.items() if isinstance(value, str)
    }
    backends = []
    for backend in node.backends:
        # MCP servers hold keys.
        bare = backend._replace(inherit=tuple(kind for kind in backend.inherit if kind != "mcp"))
        login = login_names(config, node, bare)
        env |= _anchored_env({n: v for n, v in node.env.items() if n in login}, config.root)
        own = {n: v for n, v in bare.env.items() if n in login or isinstance(v, str)}
        backends.append(
            bare._replace(
                command=bare.command and command(bare.command),
                args=command(bare.args),
                env=_anchored_env(own, config.root),
            )
        )
    return node._replace(
        sandbox=True,
        network=tuple(entry for entry in node.network or () if not is_wide(entry)),
        env=env,
        backends=tuple(backends),
        domain=tuple(mirror.moved(real(path)) for path in node.domain),
        shares=tuple(mirror.moved(real(path)) for path in node.shares),
        off_limits=tuple(map(mirror.moved, node.off_limits)),
        workdir=mirror.moved(real(node.workdir)),
        read=tuple(read),
        hide=(*hidden, *map(mirror.moved, hidden), *originals),
        command=node.command and command(node.command),
        when=node.when and command(node.when),
        setup=tuple(map(command, node.setup)),
        checks=tuple(map(command, node.checks)),
        services=tuple(each._replace(command=command(each.command)) for each in node.services),
        tests=tuple(mirror.moved(real(path)) for path in node.tests),
        concurrency=1,  # a second run would be a process of its own, on the live store
        wake_priority=None,
        host=None,
        forge=node.forge and _anchored_forge(node.forge, config.root),
    )


def _anchored_forge(forge: Forge, root: Path) -> Forge:
    return forge._replace(token=_anchored(forge.token, root))


def _anchored_env(env: Env, root: Path) -> Env:
    return {name: v if isinstance(v, str) else _anchored(v, root) for name, v in env.items()}


def _anchored(secret: Secret, root: Path) -> Secret:
    """It is fetched from the real project, since no secret is copied."""
    match secret.kind:
        case "file":
            return Secret("file", (str(secret_path(secret.source[0], root)),))
        case "command":
            return Secret("command", ("env", f"--chdir={root}", *secret.source))
        case _:
            return secret
