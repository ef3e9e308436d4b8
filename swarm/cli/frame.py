"""What every command shares: the common options, and help that ends with an example."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from swarm.base.actor import OPERATOR
from swarm.base.errors import Refused, SwarmError, only_the_operator
from swarm.base.linux import require_linux
from swarm.base.text import nearest, quoted
from swarm.cli.invocation import Invocation
from swarm.config.load import find_config, load_config


def _show_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        context.obj.screen.line(context.get_help())
        context.exit()


def _note(context: click.Context, option: click.Parameter, value: Any) -> None:
    invocation: Invocation | None = context.obj
    if invocation is None or value in (None, False, ()):
        return
    if option.name == "json":
        invocation.wants_json = True
    elif option.name == "config":
        invocation.config_option = value
    else:
        invocation.named_actors.update(value)


def _common_options(*, shown: bool) -> list[click.Parameter]:
    """Taken before or after any word of a command, and listed in the top help alone."""
    noted: dict[str, Any] = {"expose_value": False, "callback": _note, "hidden": not shown}
    return [
        click.Option(["--json"], is_flag=True, is_eager=True, help="Print JSON.", **noted),
        click.Option(
            ["--config"],
            type=click.Path(readable=False),
            help="The swarm.yaml; else $SWARM_CONFIG, else the nearest one upward.",
            **noted,
        ),
        click.Option(
            ["--as-node", "--from"],
            metavar="NODE",
            multiple=True,
            help="Take this node's part, under its rules.",
            **noted,
        ),
        click.Option(
            ["--help", "-h"],
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_show_help,
            help="Show this help.",
        ),
    ]


class BoardOption(click.Option):
    """Listed under a heading of its own, since a plain swarm never needs it."""


class Command(click.Command):
    """`for_nodes`: it acts only through operations, so a run or `--as-node` may use it."""

    of_the_board = False
    needs_linux = False

    def __init__(
        self, name: str, *, example: str, for_nodes: bool = False, top: bool = False, **rest: Any
    ) -> None:
        super().__init__(name, add_help_option=False, **rest)
        self.example = example
        self.for_nodes = for_nodes
        self.params += _common_options(shown=top)
        for each in self.params:
            if "NODE" in (each.metavar or each.human_readable_name):
                each._custom_shell_complete = node_names

    @property
    def summary(self) -> str:
        """The help's first sentence, whole: a list of commands wraps it."""
        return self.get_short_help_str(limit=200)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.obj and ctx.obj.inside and not self.for_nodes:
            ctx.obj.wants_json |= "--json" in args
            raise _not_for_nodes(ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if ctx.obj.named_actors - {OPERATOR} and not self.for_nodes:
            raise _not_for_nodes(ctx)
        if self.needs_linux:
            require_linux(f"`{self.name}`")
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, of_the_board in (("Options", False), ("Board options", True)):
            options = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
            listed = (each for each in options if isinstance(each, BoardOption) == of_the_board)
            if rows := [row for each in listed if (row := each.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_epilog(ctx, formatter)
        with formatter.section("Example"):
            formatter.write(f"  {ctx.command_path} {self.example}".rstrip() + "\n")


# Words that the docs or a neighbouring command use for what a verb does.
_SAME_SENSE = {
    "note": "comment",
    "answer": "unblock",
    "ask": "block",
    "approve": "accept",
    "accept": "approve",
    "reject": "return",
    "close": "done",
}


class Group(Command, click.Group):
    """`makers` build its commands on demand, so that one call does not pay for all."""

    def __init__(
        self, name: str, makers: dict[str, Callable[[], Command | None]] | None = None, **rest: Any
    ) -> None:
        super().__init__(name, for_nodes=True, **rest)
        self._makers = makers or {}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._makers)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Command | None:
        return self._makers[cmd_name]() if cmd_name in self._makers else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        found = self.get_command(ctx, args[0])
        if found is None and not ctx.resilient_parsing:
            guess = self._meant_by(ctx, args[0])
            ctx.fail(
                f"there is no command {quoted(args[0])}"
                + (f" (did you mean {guess}?)" if guess else "")
            )
        return args[0], found, args[1:]

    def _meant_by(self, ctx: click.Context, word: str) -> str | None:
        """A verb without its group, as in `cron-swarm approve`; another word for one; a slip."""
        names = self.list_commands(ctx)
        groups = ((name, self.get_command(ctx, name)) for name in names if name != "memory")
        homes = [n for n, g in groups if isinstance(g, Group) and word in g.list_commands(ctx)]
        if homes:
            return " or ".join(f"{home} {word}" for home in homes)
        return _SAME_SENSE[word] if _SAME_SENSE.get(word) in names else nearest(word, names)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        self.format_commands(ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        for title, of_the_board in (("Commands", False), ("Board commands", True)):
            rows = [
                (name.ljust(8), each.summary)
                for name, each in commands.items()
                if each and not each.hidden and each.of_the_board == of_the_board
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def command(
    name: str,
    *,
    example: str = "",
    for_nodes: bool = False,
    portable: bool = False,
    **settings: Any,
) -> Callable[[Callable[..., Any]], Command]:
    """Works like `click.command`; the function's first argument is the `Invocation`.

    A `portable` one works without Linux, as one `for_nodes` does until it opens the store.
    """

    def declare(function: Callable[..., Any]) -> Command:
        make = click.command(name, Command, example=example, for_nodes=for_nodes, **settings)
        made = make(click.pass_obj(function))
        made.needs_linux = not (portable or for_nodes)
        return made

    return declare


def _not_for_nodes(context: click.Context) -> Refused:
    return only_the_operator(context.command_path.partition(" ")[2])


def node_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        config = load_config(find_config(None, Path.cwd(), os.environ), write_cache=False)
    except SwarmError:
        return []
    return [name for name in config.nodes if name.startswith(typed)]
