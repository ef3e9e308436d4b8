"""The templates' environment. Every value is escaped, and cannot reorder the text around it."""

import json
import math
import shlex
from functools import partial
from typing import Any, get_args
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from swarm.base.actor import OPERATOR, SYSTEM
from swarm.base.durations import format_duration
from swarm.base.limits import format_size
from swarm.base.text import count_of, excerpt, plain_text, printable
from swarm.core.handoffs import Status
from swarm.core.runs import RunStatus, time_taken
from swarm.health.spend import price_text
from swarm.health.usage import budget_text, cost_text, run_cost_text
from swarm.ops.uploads import is_url
from swarm.tasks.findings import CHECKS_PASSED
from swarm.web.pages import texts, words
from swarm.web.pages.command_links import with_links
from swarm.web.pages.visit import Context


def render(name: str, context: Context) -> str:
    return _environment.get_template(f"{name}.html").render(context)


def _shown(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return "" if value is None else value


def _address(page: str, query: Context | None = None, /, **changes: Any) -> str:
    """A page's address, with a query in which None drops a parameter."""
    given = {**(query or {}), **changes}
    kept = {k: v for k, v in given.items() if v is not None and k not in ("id", "held")}
    path = f"/board/{page}" if page else "/"
    return f"{path}?{urlencode(kept, errors='replace')}" if kept else path


def _compact(number: float | None) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number and number >= size * 0.9995:
            return f"{number / size:.3g}{letter}"
    return "" if number is None else f"{number:g}"


def _round_up(number: float) -> float:
    """The top of a chart's axis: a round figure whose half is round too."""
    unit = 10.0 ** math.floor(math.log10(number)) if number > 0 else 1
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= number)


def _diff_line(line: str) -> str:
    return {"+": "added", "-": "removed", "@": "hunk", "=": "heading"}.get(line[:1], "")


def _log_line(line: str) -> str:
    marks = {"> ": "calls", "    ": "gets", "(thinking) ": "thinks", "error: ": "removed"}
    return next((kind for mark, kind in marks.items() if line.startswith(mark)), "")


_environment = Environment(
    loader=PackageLoader("swarm.web"),
    autoescape=True,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {
    "address": _address,
    "count_of": count_of,
    "CHECKS_PASSED": CHECKS_PASSED,
    "HANDOFF_STATUSES": get_args(Status),
    "RUN_STATUSES": get_args(RunStatus),
}
_environment.tests["node"] = lambda name: bool(name) and name not in (OPERATOR, SYSTEM, "*")
_environment.tests["url"] = is_url
_environment.filters |= {
    "budget": budget_text,
    "command": shlex.join,
    "compact": _compact,
    "cost": cost_text,
    "decision": words.decision,
    "diff_line": _diff_line,
    "document": texts.document,
    "duration": format_duration,
    "excerpt": excerpt,
    "finding_tone": words.finding_tone,
    "json": partial(json.dumps, indent=2, ensure_ascii=False),
    "log_line": _log_line,
    "one_line": texts.line_of,
    "plain": plain_text,
    "price": price_text,
    "round_up": _round_up,
    "run_cost": run_cost_text,
    "said": texts.said,
    "size": format_size,
    "standing": words.standing,
    "tone": words.tone,
    "took": time_taken,
    "way": words.way,
    "with_links": with_links,
}
