"""A closed run's network, in the store: what it may reach, and what it did."""

import contextlib
from collections.abc import Iterator

from swarm.backends.outcome import Failure
from swarm.base.errors import StoreUnavailable
from swarm.base.text import one_line
from swarm.config.model import Node
from swarm.gateway.lockout import lockout_of
from swarm.network import requests
from swarm.network.allowed import with_allowed_hosts
from swarm.network.requests import request_refused
from swarm.runner.run_place import RunPlace
from swarm.store.database import Store
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.system.process import Finished
from swarm.tasks.run_endings import Execution, claim_of


def as_allowed(store: Store, node: Node) -> Node:
    """Returns the node with the hosts that the operator has allowed it."""
    if node.network is None:
        return node
    with store.read() as tx:
        return with_allowed_hosts(tx, node)


@contextlib.contextmanager
def recording_traffic(store: Store, place: RunPlace) -> Iterator[None]:
    try:
        yield
    finally:
        with contextlib.suppress(StoreUnavailable):  # the log has the refusals
            _record(store, place)


def locked_out(place: RunPlace, failure: Failure, finished: Finished) -> Execution | None:
    """The ending of a backend that we kept from its model. Its hosts will be requested.

    That is the fault of neither its account nor its task, so it starts no cool-down.
    """
    if place.network is None:
        return None
    traffic = place.network.traffic
    if (lockout := lockout_of(traffic.latest, failure, finished.stderr)) is None:
        return None
    traffic.wanted_for_model |= dict.fromkeys(host.entry for host in lockout.public)
    said = one_line(failure.message, 200)
    reason = f"{lockout.reason}; {lockout.fix(place.node.name)} (it said: {said})"
    waits = bool(lockout.public) and not lockout.local
    return Execution("failed", reason, excused=True, cause="start", awaits_hosts=waits)


def needed_hosts(place: RunPlace) -> tuple[str, ...]:
    """Of the hosts that it was refused, those that have made something fail."""
    traffic = place.network and place.network.traffic
    return (*traffic.needed, *traffic.wanted_for_model) if traffic else ()


def awaiting_hosts(tx: Tx, run: Run, execution: Execution) -> Execution:
    """Each further attempt would be paid for, and fail the same way, until the operator answers."""
    needed = execution.needed_hosts
    is_stuck = execution.rejected or execution.awaits_hosts
    if not (needed and is_stuck and (claim := claim_of(tx, run))):
        return execution._replace(awaits_hosts=False)
    asked = [each for each in requests.pending(tx, run.node) if each.title in needed]
    for approval in asked:
        requests.make_part(tx, tx.need(Handoff, claim.handoff_id), approval)
    return execution._replace(awaits_hosts=bool(asked))


def _record(store: Store, place: RunPlace) -> None:
    if place.network is None:
        return
    traffic, redact = place.network.traffic, place.redactor.text
    with store.write() as tx:
        if run := tx.get(Run, place.run_id):
            before = run.network or {"reached": [], "refused": []}  # by its `when`, for one
            reached = sorted({*before["reached"], *map(redact, traffic.reached.copy())})
            refused = sorted({*before["refused"], *map(redact, traffic.refused.copy())})
            tx.update(run, network={"reached": reached, "refused": refused})
        for hosts, for_model in (traffic.wanted_for_model, True), (traffic.wanted, False):
            if wanted := [host for host in hosts.copy() if redact(host) == host]:
                request_refused(tx, place.node, wanted, for_model=for_model)
