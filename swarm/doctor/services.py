"""Whether a node's `services` start, where no trial of a worktree shows it."""

import contextlib
from collections.abc import Iterator
from functools import partial

from swarm.base.text import listing
from swarm.config.model import Config, Node
from swarm.doctor.agents import trial_place
from swarm.doctor.causes import Failure, cause_of
from swarm.doctor.findings import Finding, tried
from swarm.doctor.lacking_files import Lacking
from swarm.runner.checks import setup_fault
from swarm.runner.traffic import recording_traffic
from swarm.runner.workspaces import Workspace
from swarm.store.database import open_store

CHECK = "services"


def try_services(config: Config, nodes: list[Node], *, quick: bool) -> Iterator[Finding]:
    for node in nodes:
        if not node.services or node.workspace == "worktree" or node.setup:
            continue
        if quick:
            yield Finding(CHECK, "skipped", f"the services of {node.name} were not started")
        else:
            yield from tried(CHECK, partial(_try, config, node))


def _try(config: Config, node: Node) -> Iterator[Finding]:
    with (
        contextlib.closing(open_store(config)) as store,
        trial_place(config, node) as place,
        recording_traffic(store, place),
        place.visiting(Workspace(node if node.workdir.is_dir() else place.node)),
    ):
        fault = setup_fault(place)
    if fault is None:
        names = listing(each.name for each in node.services)
        yield Finding(CHECK, "ok", f"the services of {node.name} start: {names}")
    else:
        assert fault.ending
        cause = cause_of(Failure(node, "", fault.ending, Lacking([], [], []), None))
        yield Finding(CHECK, "failed", f"for {node.name}: {cause.told_in(fault.text)}", cause.fix)
