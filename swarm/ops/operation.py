"""What an operation is. The CLI, the run socket, MCP and HTTP are all derived from this."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import cleandoc, signature
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from swarm.core.showings import Look

Json = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

DECLARED: dict[str, "Operation"] = {}


class Access(enum.Enum):
    ANYONE = "anyone"
    NODE = "node"  # the operator takes a node's part for it
    OPERATOR = "operator"


class Param(NamedTuple):
    """Describes a parameter: `text: Annotated[str, Param("What is wanted.", stdin=True)]`."""

    help: str
    name: str | None = None  # the public name, where the Python one differs
    metavar: str | None = None
    positional: bool = False
    stdin: bool = False  # on a command line, `-` reads it from stdin
    file: bool = False  # `list[str | Upload]`: a path or URL or, from afar, content or a URL
    board: bool = False  # listed apart, since a plain swarm never needs it


class Parameter(NamedTuple):
    name: str  # public: the JSON field, and with dashes the flag
    argument: str  # the function's
    type: type  # str, int, float or bool
    choices: tuple[str, ...]
    repeats: bool
    required: bool
    default: Any
    about: Param


@dataclass(frozen=True)
class Operation:
    name: str
    function: Callable[..., Any]
    access: Access
    transaction: Literal["read", "write", "own"]
    example: str
    local: bool
    only_reads: bool
    board: bool
    looks_for_work: bool
    lists_questions: bool
    shows: Look | None

    @property
    def help(self) -> str:
        return cleandoc(self.function.__doc__ or "")

    @cached_property
    def parameters(self) -> list[Parameter]:
        _, *declared = signature(self.function).parameters.values()
        return [_parameter(each) for each in declared]


def operation(
    name: str,
    transaction: Literal["read", "write", "own"],
    *,
    access: Access = Access.ANYONE,
    example: str,
    local: bool = False,
    only_reads: bool = False,
    board: bool = False,
    looks_for_work: bool = False,
    lists_questions: bool = False,
    shows: Look | None = None,
) -> Callable[[Function], Function]:
    """Declares an operation. Its docstring is its help, and its return type its schema.

    The function's first argument is the `Tx` or, where it opens its `own`, the `Caller`; such
    a one says that it `only_reads`, or ends in `retries.write_once`.
    A `local` one cannot be reached over HTTP or MCP.
    Before an outside agent calls one that `looks_for_work`, leases that have run out are ended.
    Before the operator calls one that `lists_questions`, those that have gone stale are closed.
    What one `shows` is noted, so that an answer does not land on what has replaced it.
    """

    def declare(function: Function) -> Function:
        DECLARED[name] = Operation(
            name,
            function,
            access,
            transaction,
            example,
            local,
            only_reads or transaction == "read",
            board,
            looks_for_work,
            lists_questions,
            shows,
        )
        return function

    return declare


def _parameter(declared: Any) -> Parameter:
    kind, about = get_args(declared.annotation)
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (each for each in get_args(kind) if each is not NoneType)
    repeats = get_origin(kind) is list
    if repeats:
        (kind,) = get_args(kind)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    required = declared.default is declared.empty
    return Parameter(
        name=about.name or declared.name,
        argument=declared.name,
        type=str if choices or about.file else kind,
        choices=choices,
        repeats=repeats,
        required=required,
        default=None if required else declared.default,
        about=about,
    )
