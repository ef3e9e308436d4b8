from typing import Any

import click

from swarm.base.text import listing
from swarm.board.inbox import InboxItem, is_news
from swarm.cli.generated import call_and_show, command_for
from swarm.cli.invocation import Invocation, open_for_watching
from swarm.ops.catalog.inbox import USUAL_LIMIT
from swarm.ops.registry import find_operation


def _inbox(invocation: Invocation, arguments: dict[str, Any], clear: bool) -> None:
    open_for_watching(invocation)
    items: list[InboxItem] = call_and_show(invocation, "inbox", arguments)
    if len(items) == (arguments.get("limit") or USUAL_LIMIT) and not invocation.wants_json:
        invocation.screen.note("\nThere may be more: raise --limit.")
    if clear and (news := [item["id"] for item in items if is_news(item)]):
        invocation.call("handoff read", {"id": news})
    if clear and (kept := [str(item["id"]) for item in items if "trouble" in item]):
        invocation.screen.note(
            f"\nFailures and lapsed requests stay: {listing(kept)}. "
            "Close each with: cron-swarm handoff done ID"
        )


command = command_for(
    find_operation("inbox"),
    [
        click.Option(
            ["--clear"],
            is_flag=True,
            help="Then close the reports and notices shown, except failures.",
        )
    ],
    _inbox,
)
