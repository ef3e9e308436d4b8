"""`command: …`: each line `{"key": …, "text": …}` that it prints, in the node's sandbox."""

import contextlib
import json
from typing import NamedTuple

from swarm.base.durations import MINUTE, format_duration
from swarm.base.errors import SwarmError
from swarm.base.limits import format_size
from swarm.base.text import count_of, one_line, plain_text, quoted
from swarm.config.model import Config, Node, Trigger
from swarm.runner.place_openers import place_without_run
from swarm.runner.traffic import as_allowed, recording_traffic
from swarm.store.database import Store, open_store
from swarm.system.output import LONGEST_LINE
from swarm.triggers.contents import Contents
from swarm.triggers.intake import Event, Intake

LONGEST = 2 * MINUTE
OUTPUT_BYTES = LONGEST_LINE  # all of it may be one line
_MOST_REFUSALS = 20  # in one poll
_NO_RUN = -1
_SHAPE = 'it must print lines such as {"key": "42", "text": "What to do"}'


class _Printed(NamedTuple):
    events: dict[str, Event]  # by identity
    broken: dict[str, str]  # by identity, the complaint
    fault: SwarmError | None


def poll(intake: Intake) -> None:
    """What it printed before it failed still counts."""
    swarm = intake.swarm
    printed = _run(swarm.config, swarm.store, intake.node, intake.trigger)
    for each in intake.unseen(printed.broken)[:_MOST_REFUSALS]:
        intake.refuse(each, f"{printed.broken[each]}; {_SHAPE}")
    for each in intake.unseen(printed.events):
        intake.take(printed.events[each])
    if printed.fault:
        raise printed.fault


def trial(config: Config, node: Node, trigger: Trigger) -> str:
    with contextlib.closing(open_store(config)) as store:
        printed = _run(config, store, node, trigger)
    if printed.fault:
        raise printed.fault
    if printed.broken:
        raise SwarmError(next(iter(printed.broken.values())), _SHAPE)
    return f"the command prints {count_of(len(printed.events), 'event')}"


def _run(config: Config, store: Store, node: Node, trigger: Trigger) -> _Printed:
    lines: list[str] = []
    size = 0

    def keep(stream: str, line: str) -> bool:
        nonlocal size
        if stream == "stdout" and (size := size + len(line.encode()) + 1) <= OUTPUT_BYTES:
            lines.append(line.removeprefix("\ufeff").strip())
        return size > OUTPUT_BYTES

    timeout = min(node.timeout, LONGEST)
    node = as_allowed(store, node)
    with (
        place_without_run(config, node, _NO_RUN, "poll-command", 2 * LONGEST) as place,
        recording_traffic(store, place),
    ):
        finished = place.execute(trigger.command, stdin=b"", timeout=timeout, on_line=keep)
    fault = None
    if size > OUTPUT_BYTES:
        limit = format_size(OUTPUT_BYTES)
        fault = SwarmError(f"the command prints over {limit}", "leave out its old events")
    elif finished.timed_out:
        fault = SwarmError(f"the command ran past {format_duration(timeout)}", "make it faster")
    elif finished.exit_code:
        said = one_line(plain_text(finished.stderr)[-200:], 200)
        fault = SwarmError(
            f"the command exited with {finished.exit_code}" + (f": {said}" if said else "")
        )
    return _parsed(lines, fault)


def _parsed(lines: list[str], fault: SwarmError | None) -> _Printed:
    printed = _Printed({}, {}, fault)
    for line in filter(None, lines):
        try:
            found = json.loads(line)
        except (ValueError, RecursionError):
            found = None
        match found:
            case {"key": str() | int() as key, "text": str(text)} if key != "" and text.strip():
                identity = f"key {key}"
                printed.events.setdefault(identity, Event(str(key), Contents(text), identity))
            case _:
                printed.broken[f"line {line}"] = f"the line {quoted(line)} is no event"
    return printed
