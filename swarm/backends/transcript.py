"""A model run's log as a person would read it."""

from collections.abc import Iterable, Iterator

from swarm.backends.acp import reader as acp
from swarm.backends.events import Entry, parse_event, text_at
from swarm.backends.launch import driver_of
from swarm.base.text import count_of, plain_text, printable
from swarm.config.clis import CLIS

_OUTPUT_LINES_SHOWN = 12
_LINE_WIDTH = 400
_MARKS = {"says": "", "thinks": "(thinking) ", "note": "", "error": "error: "}
_DRIVERS = [driver_of(cli.name) for cli in CLIS]
_SILENT_EVENTS = {kind for driver in _DRIVERS for kind in driver.event_types}.union(acp.EVENT_TYPES)
_TRANSCRIBERS = [*(driver.transcribe for driver in _DRIVERS), acp.transcribe]


def transcript(lines: Iterable[str]) -> Iterator[str]:
    """One run can hold several CLIs' events; each CLI knows its own. Other lines stay as is."""
    for line in lines:
        event = parse_event(line) or {}
        entries = [entry for transcribe in _TRANSCRIBERS for entry in transcribe(event)]
        if not entries and text_at(event, "type") not in _SILENT_EVENTS:
            entries = [Entry("note", line)]
        yield from (_render(entry) for entry in entries if entry.text.strip())


def _render(entry: Entry) -> str:
    is_output = entry.kind in ("gets", "note", "error")
    text = (plain_text if is_output else printable)(entry.text).strip("\n")
    if entry.kind not in ("gets", "calls"):
        return _MARKS[entry.kind] + text
    lines = text.split("\n")
    shown = [_clipped(line) for line in lines[:_OUTPUT_LINES_SHOWN]]
    if len(lines) > len(shown):
        shown.append(f"… {count_of(len(lines) - len(shown), 'more line')}")
    return ("> " if entry.kind == "calls" else "    ") + "\n    ".join(shown)


def _clipped(line: str) -> str:
    return line if len(line) <= _LINE_WIDTH else line[:_LINE_WIDTH] + "…"
