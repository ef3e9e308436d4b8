import time
from collections.abc import Iterator
from typing import Any

import click

from swarm.base.text import one_line, plain_text, printable
from swarm.cli.generated import command_for
from swarm.cli.invocation import Invocation, open_for_watching, reap_dead_runs
from swarm.ops.catalog.logs import LogPage
from swarm.ops.registry import find_operation

_POLL = 0.25


def _logs(invocation: Invocation, arguments: dict[str, Any], follow: bool) -> None:
    open_for_watching(invocation)
    screen, texts, offsets = invocation.screen, [], []
    for page in _pages(invocation, arguments, follow):
        if not invocation.wants_json:
            text = page["text"] if arguments["raw"] else plain_text(page["text"])
            screen.out.write(printable(text) if screen.is_terminal else text)
        elif not follow:
            texts.append(page["text"])
            offsets.append(page["offset"])
        elif page["text"] or page["run"]["ended_at"]:
            screen.json(page, one_line=True)
        screen.out.flush()
    if not invocation.wants_json:
        screen.note(_ending(page))
    elif not follow:
        screen.json(page | {"text": "".join(texts), "offset": offsets[0]})


def _pages(invocation: Invocation, arguments: dict[str, Any], follow: bool) -> Iterator[LogPage]:
    while True:
        page: LogPage = invocation.call("logs", arguments)
        yield page
        arguments = arguments | {"node": None, "run": page["run"]["id"]}
        arguments["offset"] = page["next_offset"]
        if not page["more"]:
            if not follow or page["run"]["ended_at"]:
                return
            time.sleep(_POLL)
            reap_dead_runs(invocation)


def _ending(page: LogPage) -> str:
    run = page["run"]
    line = f"run {run['id']} of {run['node']}: {run['status']}"
    line += f": {one_line(run['reason'], 200)}" if run["reason"] else ""
    if page["missing"] and run["status"] != "skipped":
        line += f"\nIt has no log here: it wrote none, it was pruned, or it is on {run['host']}."
    return line


command = command_for(
    find_operation("logs"),
    [click.Option(["--follow"], is_flag=True, help="Go on until the run ends.")],
    _logs,
)
