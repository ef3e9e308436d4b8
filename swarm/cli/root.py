"""The top command. A command is imported only when it is used, to keep ticks cheap."""

import importlib

import click

from swarm import __version__
from swarm.base.packages import modules_in
from swarm.cli import commands
from swarm.cli.frame import Command, Group

SECTIONS = {
    "Set up": "init validate tree plan doctor install uninstall demo schema",
    "Watch": "status inbox runs logs events trigger results usage",
    "Steer": "handoff lesson ctx deploy network approval stop pause resume throttle run rehearse",
    "Keep it running": "tick daemon up backup restore",
    "The board": "propose nodes audit",
    "Other ways in": "serve login logout token mcp whoami memory",
}


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A tick does without the operations, which load most of the package.
        from swarm.ops.registry import first_words  # noqa: PLC0415

        return sorted({*modules_in(commands), *first_words()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> Command | None:
        if cmd_name in modules_in(commands):
            found: Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
            return found
        # A tick does without the operations, which load most of the package.
        from swarm.cli.generated import command_for_word  # noqa: PLC0415

        return command_for_word(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        in_a_run = ctx.obj and ctx.obj.inside
        left = {
            name: found.summary
            for name in self.list_commands(ctx)
            if (found := self.get_command(ctx, name))
            and not found.hidden
            and (found.for_nodes or not in_a_run)
        }
        for title, names in (*SECTIONS.items(), ("More", " ".join(left))):
            if rows := [(name.ljust(9), left.pop(name)) for name in names.split() if name in left]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        context.obj.screen.line(f"cron-swarm {__version__}")
        context.exit()


root = Root(
    "cron-swarm",
    top=True,
    help="Run a tree of AI agents from cron. The options below also work after any command.",
    example="init --template minimal",
    params=[
        click.Option(
            ["--version"],
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_show_version,
            help="Show the version.",
        )
    ],
)
