"""Runs a node's `setup` and `checks`, in its own sandbox and workspace, with its `services`."""

import contextlib
import shlex
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from swarm.base.durations import format_duration
from swarm.base.errors import SwarmError
from swarm.base.failures import what_failed
from swarm.base.hosts import Host
from swarm.base.text import listing, plain_text
from swarm.config.model import Command
from swarm.gateway.blame import hosts_it_speaks_of, shows_another_fault
from swarm.gateway.traffic import Calls, Traffic
from swarm.runner.run_place import RunPlace
from swarm.runner.services import Breakdown
from swarm.system.process import Finished, LaunchFailed

_OUTPUT_KEPT = 2500  # characters, so that the next briefing holds all of it
_Step = Literal["setup", "service", "check"]


class Ending(NamedTuple):
    """How a command has failed, for whoever looks for the cause."""

    step: _Step
    command: Command
    calls: Calls
    output: str = ""  # all of it
    blamed: Sequence[Host] = ()  # the refused hosts for want of which it failed
    timed_out: bool = False
    launch: LaunchFailed | None = None


class Fault(NamedTuple):
    text: str  # names the command, and has its output
    check: Command | None = None  # None if it was not a check that failed
    ending: Ending | None = None


def failing_checks(place: RunPlace) -> Iterator[Fault]:
    """Runs them in order, and goes on past a failure only if the caller asks for the next."""
    for command in place.node.checks:
        if fault := _fault_of(place, "check", command):
            ended = place.services.breakdowns if place.services else []
            text = "\n".join([fault.text, *(_in_words(place, each) for each in ended)])
            yield Fault(text, command, fault.ending)


def failed_check(place: RunPlace) -> str | None:
    """The first check that fails where the agent has worked. They get services of their own."""
    with contextlib.ExitStack() as visit:
        if place.node.services and (place.services is None or place.services.is_over):
            visit.enter_context(place.visiting(place.workspace))
            if fault := failed_setup(place, ()):
                return fault
        return next((each.text for each in failing_checks(place)), None)


def failed_setup(place: RunPlace, commands: Sequence[Command] | None = None) -> str | None:
    fault = setup_fault(place, commands)
    return fault.text if fault else None


def setup_fault(place: RunPlace, commands: Sequence[Command] | None = None) -> Fault | None:
    """Runs `setup`, or `commands` for it, and leaves new services running.

    Either may need the other. So a service starts when `setup` first connects to it, or else last.
    """
    services = place.renew_services()
    for command in place.node.setup if commands is None else commands:
        if services is None:
            fault = _fault_of(place, "setup", command)
        else:
            connections, kept_waiting = services.connections, services.kept_waiting
            fault = _fault_of(place, "setup", command)
            if fault and services.kept_waiting > kept_waiting and not _failed_start(place):
                place.log.note("it had given up on a service that was still starting")
                fault = _fault_of(place, "setup", command)
            if services.connections > connections:
                services.prepared_by.append(command)
            if services.breakdowns:
                break
        if fault:
            return fault
    return _failed_start(place)


def _failed_start(place: RunPlace) -> Fault | None:
    """Starts the services that nothing has asked for yet."""
    if place.services is None:
        return None
    if not place.services.breakdowns:
        place.services.start()
    _end_if_stopped(place, "the services did not get to start")
    for broken in place.services.breakdowns:
        ending = _ending(place, "service", broken.service.command, broken.traffic, broken.finished)
        return Fault(_in_words(place, broken) + _of_refusals(ending), ending=ending)
    return None


def _in_words(place: RunPlace, broken: Breakdown) -> str:
    output = _shown(place, broken.finished)
    return f"the service {broken.service.name} {broken.ending}{output}"


def _fault_of(place: RunPlace, step: _Step, command: Command) -> Fault | None:
    """Raises if the run was stopped meanwhile, which says nothing of the command."""
    shown, timeout = shlex.join(command), place.node.timeout
    place.log.note(f"{step}: {shown}")
    stop = place.services.stop_or_breakdown if place.services and step == "setup" else None
    traffic = place.network.traffic if place.network else Traffic()
    installing = place.workspace.installing if step == "setup" else contextlib.nullcontext
    try:
        with _requesting_nothing(traffic), installing() as adjust:
            finished = place.execute(command, stdin=b"", timeout=timeout, stop=stop, adjust=adjust)
    except LaunchFailed as error:
        ending = Ending(step, command, Calls(), launch=error)
        return Fault(f"the {step} `{shown}` did not start: {error}", ending=ending)
    if finished.timed_out:
        how = f"ran past {format_duration(timeout)}"
    elif finished.exit_code or finished.stopped:
        how = f"failed with exit code {finished.exit_code}"
    else:
        _acquit_hosts(traffic, command)
        return None
    _end_if_stopped(place, f"the {step} `{shown}` did not get to finish")
    ending = _ending(place, step, command, traffic, finished)
    text = f"the {step} `{shown}` {how}{_shown(place, finished)}{_of_refusals(ending)}"
    return Fault(text, ending=ending)


def _end_if_stopped(place: RunPlace, unfinished: str) -> None:
    if place.is_stopped:
        place.log.note("the run was stopped")
        raise SwarmError(unfinished)


def _output(place: RunPlace, finished: Finished | None) -> str:
    """A colour may have stood in the middle of a secret, so it is redacted again."""
    streams = (finished.stdout, finished.stderr) if finished else ()
    texts = (plain_text(each).rstrip().lstrip("\n") for each in streams)  # indentation stays
    return place.redactor.text("\n".join(filter(None, texts)))


def _shown(place: RunPlace, finished: Finished | None) -> str:
    output = what_failed(_output(place, finished), _OUTPUT_KEPT)
    return output and f":\n{output}"


@contextlib.contextmanager
def _requesting_nothing(traffic: Traffic) -> Iterator[None]:
    """A host is not requested merely because a command was refused it."""
    wanted = traffic.wanted.copy()
    try:
        yield
    finally:
        traffic.wanted = wanted


def _ending(
    place: RunPlace, step: _Step, command: Command, own: Traffic, finished: Finished | None
) -> Ending:
    """Also notes the hosts for want of which it has failed."""
    calls, output = own.latest, _output(place, finished)
    timed_out = bool(finished and finished.timed_out)
    ending = Ending(step, command, calls, output, timed_out=timed_out)
    refused = [*calls.refused.copy()]
    if not (place.network and refused and finished):
        return ending
    traffic = place.network.traffic
    is_innocent = shows_another_fault(refused, output)
    blamed = [] if is_innocent else hosts_it_speaks_of(refused, output, finished.exit_code)
    # In doubt an agent judges, and asks. Where there is none, the operator does.
    is_read_by_a_model = step == "check" and place.node.kind == "model"
    for host in blamed or (() if is_read_by_a_model or is_innocent else refused):
        if calls.entry_for(host) is None:
            traffic.want(host)
    traffic.needed |= {host.entry: command for host in blamed if host.entry in traffic.wanted}
    return ending._replace(blamed=blamed)


def _of_refusals(ending: Ending) -> str:
    hosts = listing((host.entry for host in ending.blamed or ending.calls.refused.copy()), 5)
    if not hosts:
        return ""
    if ending.blamed:
        return f"\nIt failed because the closed network refused it {hosts}."
    return (
        f"\nThe closed network refused it {hosts}, but its output does not give that as the cause."
    )


def _acquit_hosts(traffic: Traffic, command: Command) -> None:
    """A command that passes without a host does not need it, whatever it said before."""
    for host in [host for host, needer in traffic.needed.items() if needer == command]:
        del traffic.needed[host]
        traffic.wanted.pop(host, None)
