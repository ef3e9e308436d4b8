"""Makes a command out of an operation."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from swarm.base.packages import modules_in
from swarm.cli import views
from swarm.cli.frame import BoardOption, Command, Group
from swarm.cli.invocation import Invocation
from swarm.cli.screen import Screen
from swarm.ops import catalog
from swarm.ops.operation import Access, Operation, Parameter
from swarm.ops.registry import operations_under

_ALSO_UNDER = {"handoff": ("propose", "nodes")}
_CAN_WAIT = ("handoff send", "handoff show")
# Runs and the server go on with the last good config, so what reins them in must do so too.
_DESPITE_A_BROKEN_CONFIG = (
    *("pause", "resume", "throttle", "stop", "handoff cancel", "approval reject", "deploy cancel"),
    *("network revoke", "token revoke", "logout"),
)
_WAIT = "For the operator: follow the task until it ends or needs you."


def command_for_word(word: str) -> Command | None:
    """The operation of that name, or the group of those whose names start with it."""
    operations = operations_under(word)
    if not operations:
        return None
    if operations[0].name == word:
        return command_for(operations[0])
    by_verb = {each.name.rpartition(" ")[2]: each for each in operations}
    makers: dict[str, Callable[[], Command | None]] = {
        **{verb: partial(command_for, each) for verb, each in by_verb.items()},
        **{verb: partial(command_for_word, verb) for verb in _ALSO_UNDER.get(word, ())},
    }
    about = importlib.import_module(f"{catalog.__name__}.{word}").__doc__
    first = min(by_verb, key=lambda verb: verb not in ("send", "set", "request"))
    return Group(word, makers, help=about, example=f"{first} {by_verb[first].example}")


def command_for(
    operation: Operation,
    extra: list[click.Parameter] | None = None,
    instead: Callable[..., int | None] | None = None,
) -> Command:
    """`instead(invocation, arguments, **extra)` replaces the plain call and view."""

    def run(invocation: Invocation, /, **values: Any) -> int | None:
        arguments = {}
        for parameter in operation.parameters:
            value = values.pop(parameter.name)
            from_stdin = parameter.about.stdin and value == "-"
            arguments[parameter.name] = invocation.stdin_text() if from_stdin else value
        if operation.name in _DESPITE_A_BROKEN_CONFIG and not invocation.remote:
            invocation.use_last_good_config()
        if instead:
            return instead(invocation, arguments, **values)
        call_and_show(invocation, operation.name, arguments)
        return None

    if operation.name in _CAN_WAIT:
        extra, instead = [click.Option(["--wait"], is_flag=True, help=_WAIT)], _waiting(operation)
    elif operation.name in ("handoff accept", "handoff retry"):
        # This loads git and the runner, which other commands do without.
        from swarm.cli.landings import call_and_land  # noqa: PLC0415

        instead = partial(call_and_land, operation.name)
    elif operation.name == "handoff revert":
        # This loads git and the runner, which other commands do without.
        from swarm.cli.landings import revert_and_land  # noqa: PLC0415

        instead = revert_and_land
    command = Command(
        operation.name.rpartition(" ")[2],
        help=operation.help,
        example=operation.example,
        for_nodes=operation.access is not Access.OPERATOR,
        params=[*map(_click_parameter, operation.parameters), *(extra or [])],
        callback=click.pass_obj(run),
    )
    command.of_the_board = operation.board
    return command


def _waiting(operation: Operation) -> Callable[..., int | None]:
    def call(invocation: Invocation, arguments: dict[str, Any], wait: bool) -> int | None:
        if not wait:
            call_and_show(invocation, operation.name, arguments)
            return None
        # This loads all of `health`, which other commands do without.
        from swarm.cli.waits import call_and_follow  # noqa: PLC0415

        return call_and_follow(invocation, operation.name, arguments)

    return call


def call_and_show(invocation: Invocation, operation: str, arguments: dict[str, Any]) -> Any:
    result = invocation.call(operation, arguments)
    invocation.show(result, lambda screen, value: _view_of(operation)(screen, value))
    return result


def _click_parameter(parameter: Parameter) -> click.Parameter:
    about = parameter.about
    kind: Any = parameter.type
    if parameter.choices:
        kind = click.Choice(parameter.choices, case_sensitive=False)
    shared = {"type": kind, "required": parameter.required, "metavar": about.metavar}
    if about.positional:
        if about.metavar and not parameter.required:
            shared["metavar"] = f"[{about.metavar}]"
        return click.Argument([parameter.name], nargs=-1 if parameter.repeats else 1, **shared)
    names = [f"--{parameter.name.replace('_', '-')}", parameter.name]
    option = BoardOption if about.board else click.Option
    if parameter.type is bool:
        return option(names, is_flag=True, help=about.help)
    text = about.help
    if about.stdin:
        text += " `-` reads stdin."
    if parameter.repeats:
        text += " May repeat."
    if parameter.default not in (None, ""):
        text += f"  [default: {parameter.default}]"
    return option(names, multiple=parameter.repeats, help=text, **shared)


def _view_of(operation: str) -> Callable[[Screen, Any], None]:
    word, verb = operation.partition(" ")[0], operation.rpartition(" ")[2]
    if word not in modules_in(views):
        return _plain_view
    module = vars(importlib.import_module(f"{views.__name__}.{word}"))
    named = (module.get(name) for name in (f"{verb}_", verb, "default"))
    return next(filter(None, named), _plain_view)


def _plain_view(screen: Screen, result: Any) -> None:
    if isinstance(result, list):
        heads = list(result[0]) if result else []
        screen.table(heads, ([row.get(head) for head in heads] for row in result), "Nothing.")
    else:
        screen.fields(result.items())
