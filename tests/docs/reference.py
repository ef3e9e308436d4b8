"""Writes docs/commands.md from the commands' own help: `make docs`."""

import re
import shlex

import click

from swarm.cli.root import SECTIONS, root
from tests.support.programs import REPO

PAGE = REPO / "docs" / "commands.md"
_INTRO = """# Commands

This page lists every command with its options. For more about one, run it with `--help`, which
explains each option and gives an example.

```text
cron-swarm handoff send --to worker --text "Write a post" --json
```

Every command also takes `--json` for output that a program can read, `--config` to name the swarm's
file, and `--as-node` to act as a node. [Concepts](concepts.md#who-acts) has the exit codes.

For completion in bash, put `eval "$(_CRON_SWARM_COMPLETE=bash_source cron-swarm)"` in its start-up
file. For zsh, write `zsh_source` instead. For fish, use
`_CRON_SWARM_COMPLETE=fish_source cron-swarm | source`.

<!-- `make docs` writes this page from the commands' own help. -->
"""


def contexts(command=root, name="cron-swarm", parent=None):
    """Every shown command, parents first. `memory` only repeats two groups."""
    context = click.Context(command, parent, name, terminal_width=96)
    yield context
    if isinstance(command, click.Group) and name != "memory":
        for word in command.list_commands(context):
            if not (below := command.get_command(context, word)).hidden:
                yield from contexts(below, word, context)


def parse(line):
    """Raises unless the command line is well formed. It runs nothing."""
    command, words = root, shlex.split(re.split(r" [|>&]+(?: |$)", line)[0], comments=True)[1:]
    while isinstance(command, click.Group):
        context = command.make_context(command.name, words)
        _, command, words = command.resolve_command(context, context._protected_args + context.args)
    command.make_context(command.name, words)


def entry(context):
    """The command's arguments and options, and the first sentence of its help."""
    command = context.command
    words = context.command_path.split()[1:]
    for each in command.params:
        if isinstance(each, click.Argument):
            words += each.get_usage_pieces(context)
    for each in command.params:
        if isinstance(each, click.Option) and not each.hidden and "--help" not in each.opts:
            words.append(each.opts[0] if each.required else f"[{each.opts[0]}]")
    summary = re.split(r"(?<=\.)\s", command.help)[0]
    return f"- `{' '.join(words)}`: {summary}\n"


def page():
    shown = {each.command_path.removeprefix("cron-swarm "): each for each in contexts()}
    groups = {each.parent for each in shown.values()}
    lines = [_INTRO]
    for title, names in SECTIONS.items():
        lines.append(f"\n## {title}\n\n")
        for name in names.split():
            lines += [
                entry(each)
                for path, each in shown.items()
                if path.split()[0] == name and each not in groups
            ]
    return "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
