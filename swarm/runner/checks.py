"""Runs a node's `setup` and `checks`, in its own sandbox and workspace."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from swarm.base.durations import format_duration
from swarm.base.errors import SwarmError
from swarm.base.text import excerpt
from swarm.config.model import Command
from swarm.runner.run_place import RunPlace
from swarm.system.process import LaunchFailed

_OUTPUT_KEPT = 3000  # characters, so that the next briefing holds all of it


class Fault(NamedTuple):
    text: str  # names the command, and has its output
    check: Command | None = None  # None if it was not a check that failed


def failing_checks(place: RunPlace) -> Iterator[Fault]:
    """Runs them in order, and goes on past a failure only if the caller asks for the next."""
    for command in place.node.checks:
        if fault := _first_fault(place, "check", (command,)):
            yield Fault(fault, command)


def failed_check(place: RunPlace) -> str | None:
    """The first check that fails, with its output."""
    return next((each.text for each in failing_checks(place)), None)


def failed_setup(place: RunPlace) -> str | None:
    return _first_fault(place, "setup", place.node.setup)


def _first_fault(place: RunPlace, what: str, commands: tuple[Command, ...]) -> str | None:
    """Raises if the run was stopped meanwhile, which says nothing of the command."""
    for command in commands:
        shown = shlex.join(command)
        place.log.note(f"{what}: {shown}")
        if fault := _fault_of(place, command):
            if place.is_stopped:
                place.log.note("the run was stopped")
                raise SwarmError(f"the {what} `{shown}` did not get to finish")
            return f"the {what} `{shown}` {fault}"
    return None


def _fault_of(place: RunPlace, command: Command) -> str | None:
    timeout = place.node.timeout
    try:
        finished = place.execute(command, stdin=b"", timeout=timeout)
    except LaunchFailed as error:
        return f"did not start: {error}"
    if finished.timed_out:
        ending = f"ran past {format_duration(timeout)}"
    elif finished.exit_code or finished.stopped:
        ending = f"failed with exit code {finished.exit_code}"
    else:
        return None
    streams = [text for text in (finished.stdout.strip(), finished.stderr.strip()) if text]
    if streams:
        ending += ":"
    return "\n".join([ending, *(excerpt(text, _OUTPUT_KEPT // len(streams)) for text in streams)])
