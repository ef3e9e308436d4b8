"""`when`: a cheap command that says whether there is anything to run for."""

from swarm.base.durations import MINUTE
from swarm.base.errors import SwarmError
from swarm.base.text import one_line, plain_text
from swarm.runner.decide import Skip
from swarm.runner.endings import process_ending
from swarm.runner.run_place import RunPlace
from swarm.tasks.run_endings import Execution

LONGEST = 2 * MINUTE


def ask_when(place: RunPlace) -> Skip | Execution | None:
    """Returns None to go on; an `Execution` is its failure."""
    assert place.node.when is not None
    timeout = min(place.node.timeout, LONGEST)
    try:
        finished = place.execute(place.node.when, stdin=b"", timeout=timeout)
    except SwarmError as error:
        return Execution("failed", f"`when` failed: {error}", excused=True, cause="when")
    ending = process_ending(finished, timeout)
    if ending.status == "ok":
        return None
    if refused := _shut_out_of(place):  # so its "no" says nothing of whether there is work
        ending = ending._replace(reason=f"it was refused {refused}: {ending.reason}")
    elif ending.status == "failed" and finished.exit_code == 1 and not finished.stopped:
        said = one_line(plain_text(finished.stdout), 200)
        return Skip("`when` said no" + (f": {said}" if said else ""), is_needless=True)
    return ending._replace(
        status="lost" if finished.survivors else "failed",
        reason=f"`when` failed: {ending.reason}",
        excused=True,
        cause=ending.cause or "when",
    )


def _shut_out_of(place: RunPlace) -> str:
    """The hosts that it was refused, if it reached none. The public ones will be requested."""
    if place.network is None or place.network.traffic.reached:
        return ""
    traffic = place.network.traffic
    for host in traffic.latest.refused:
        if host.is_public_name:
            traffic.want(host)
    return ", ".join(traffic.refused)
