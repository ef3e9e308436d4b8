"""What the checks show goes straight back to the agent, which still has its files and context."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from swarm.base.text import quoted_lines
from swarm.runner.acceptance import Acceptance
from swarm.runner.fallback import ModelRun
from swarm.tasks.run_endings import Execution

_CHANCES = ("you have two chances", "this is your last chance")
_SENT_BACK = """\
## Your work does not count yet
{fault}

Mend the cause, and never weaken a check: {chance} in this run. Your files are as you left them. \
Then give your answer again, for the whole of your work, since it replaces your last one.\
"""
_SAY_DONE_AGAIN = " Your `handoff done` is void too: give it again, with all that it handed in."
_PROVES_NOTHING = """\
## Your tests pass without the rest of your change
Your work counts, but whoever reviews it will be told that they do not prove it. For a fix or a \
feature, make a test fail without it. Otherwise change nothing, and say why none can. Then give \
your answer again, for the whole of your work, since it replaces your last one.\
"""


def mended(
    execution: Execution,
    model: ModelRun,
    acceptance: Acceptance,
    serving: Callable[[], AbstractContextManager[None]],
) -> Execution:
    """How the run ends, once the agent has had its chances. `execution` has been checked."""
    chances = iter(_CHANCES)
    execution = _until_it_passes(execution, model, acceptance, serving, chances)
    is_unproven = execution.status == "ok" and acceptance.is_unproven
    if not (is_unproven and model.can_go_on and acceptance.can_reopen):
        return execution
    acceptance.resume("told the agent that its tests do not prove its change")
    text = f"{_PROVES_NOTHING} {acceptance.restart_services()}".rstrip()
    with serving():
        again = model.go_on(text)
    # A finding stops nothing, so a limit or a fault that ends this turn does not fail the run.
    if again and (again.status in ("ok", "lost") or model.is_stopped):
        execution = again._replace(answer=again.answer or execution.answer)
    return _until_it_passes(acceptance.accept(execution), model, acceptance, serving, chances)


def _until_it_passes(
    execution: Execution,
    model: ModelRun,
    acceptance: Acceptance,
    serving: Callable[[], AbstractContextManager[None]],
    chances: Iterator[str],
) -> Execution:
    while execution.event == "checks_failed" and model.can_go_on and acceptance.can_reopen:
        if (chance := next(chances, None)) is None:
            break
        fault = execution.reason or ""
        had_said_done = acceptance.reopen(fault)
        text = _SENT_BACK.format(fault=quoted_lines(fault), chance=chance)
        text += _SAY_DONE_AGAIN if had_said_done else ""
        text = f"{text} {acceptance.restart_services()}".rstrip()
        with serving():
            again = model.go_on(text)
        if again is None:
            acceptance.stop()
            break
        execution = acceptance.accept(again._replace(answer=again.answer or execution.answer))
        if execution.status != "ok" and execution.event is None:  # the next run must know of it
            reason = f"{execution.reason}\nIt had been sent back, because {fault}"
            execution = execution._replace(reason=reason)
    return execution
