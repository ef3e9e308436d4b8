import os
import shlex
import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import click

from swarm.base.errors import BadInput
from swarm.base.text import as_typed, count_of, one_line
from swarm.cli import frame
from swarm.cli.invocation import Invocation
from swarm.cli.screen import Screen
from swarm.config.load import CONFIG_NAME
from swarm.install.repo_template.swarm_file import Fitted, fitted, name_for
from swarm.install.repo_template.teams import write_teams
from swarm.install.scaffold import (
    adapted,
    refuse_what_is_there,
    template_files,
    template_names,
    write_files,
)
from swarm.system.paths import real, repository_top
from swarm.system.sandbox import sandbox_fault

T = TypeVar("T")

_MOST_LEFT_OUT = 40
_STEPS = (
    "tree       who does what",
    "plan       when each would run",
    "install    start it",
    "doctor     whether its agents can run",
)
_REPO_STEPS = (
    "doctor     tries all that, and offers the hosts that it needs",
    'handoff send --to lead --priority high --wait --text "Fix …"',
    "install    keeps the team going while you are away",
)


@frame.command("init", example="--template studio my-studio")
@click.argument("folder", required=False, type=click.Path(readable=False))
@click.option(
    "--template",
    type=click.Choice(template_names(), case_sensitive=False),
    default="minimal",
    show_default=True,
    help="The swarm to start from.",
)
@click.option(
    "--name", help="The swarm's name.  [default: the template's, or for repo the folder's]"
)
@click.option(
    "--forge",
    metavar="URL",
    multiple=True,
    help="For repo: end in pull requests there, not in your review. Outside a repository, repeat "
    "it for a team on each.  [default: origin's]",
)
@click.option(
    "--forge-token",
    metavar="FILE",
    multiple=True,
    help="For repo: the forge's token, for all or for each --forge; implies --forge.  "
    "[default: ~/.config/cron-swarm/forge]",
)
@click.option(
    "--no-sandbox", is_flag=True, help="Write `sandbox: false`, for a machine without bubblewrap."
)
def command(
    invocation: Invocation,
    folder: str | None,
    template: str,
    name: str | None,
    forge: tuple[str, ...],
    forge_token: tuple[str, ...],
    no_sandbox: bool,
) -> None:
    """Write a new swarm, here or in FOLDER.

    No file is replaced, and nothing runs on a schedule until `install`. The repo template is for a
    git repository of yours, and proposes `setup` and `checks` from what its CI runs. In a
    folder that is no repository, it writes a team for each --forge, which needs no checkout.
    """
    path = _config_path(invocation, folder)
    files = template_files(template, path)
    warnings: list[str] = []
    proposed: dict[str, Any] = {}
    if not no_sandbox and (fault := sandbox_fault()):
        no_sandbox = _agrees_to_go_without(invocation, str(fault))
        warnings += [] if no_sandbox else [f"no agent can run yet: {fault}"]
    if template == "repo":
        tokens = [_absolute(invocation, each) for each in forge_token]
        ask = partial(_ask_page, invocation)
        if forge and repository_top(real(path.parent)) is None:
            teams = write_teams(files, path, forge, tokens, ask, sandbox=not no_sandbox)
            refuse_what_is_there(template, path, files)
            warnings += [each for team in teams.values() for each in team.warnings]
            # `proposed` has one shape, whether there is one team or several.
            first = _proposal(next(iter(teams.values())))
            proposed = {"proposed": first, "teams": {n: _proposal(t) for n, t in teams.items()}}
        else:
            fit = fitted(
                files[path].decode(),
                path.parent,
                _sole(forge),
                _sole(tokens),
                ask,
                sandbox=not no_sandbox,
            )
            files[path] = fit.text.encode()
            warnings += fit.warnings
            proposed = {"proposed": _proposal(fit)}
        name = name_for(path.parent) if name is None else name
    elif forge or forge_token:
        raise BadInput(f"the {template} template opens no pull requests", "add --template repo")
    files[path] = adapted(files[path], name, sandbox=not no_sandbox)
    write_files(files)
    record = {
        "config": str(path),
        "template": template,
        "files": [str(file.relative_to(path.parent)) for file in files],
        "sandbox": not no_sandbox,
        "warnings": warnings,
        **proposed,
    }
    invocation.show(record, lambda screen, _: _show(screen, record, invocation.cwd))


def _sole(given: Sequence[T]) -> T | None:
    if len(given) > 1:
        raise BadInput(
            "a team inside a repository has one forge and one token",
            "for several, name a folder that is in no repository, and each with --forge",
        )
    return given[0] if given else None


def _proposal(fit: Fitted) -> dict[str, Any]:
    found = fit.found
    return {
        "found": found.kinds,
        "setup": [each.command for each in found.setup],
        "checks": [each.command for each in found.checks],
        "services": {s.name: {"command": s.command, "port": s.port} for s in found.services},
        "env": found.env,
        "tests": found.tests,
        "sources": {
            "setup": [each.source for each in found.setup],
            "checks": [each.source for each in found.checks],
            "services": [each.source for each in found.services],
        },
        "left_out": [each._asdict() for each in found.left_out],
        "base": fit.base,
        "forge": fit.forge,
    }


def _absolute(invocation: Invocation, named: str) -> Path:
    return Path(os.path.normpath(invocation.cwd / os.path.expanduser(named)))  # noqa: PTH111


def _config_path(invocation: Invocation, folder: str | None) -> Path:
    path = _absolute(invocation, folder or invocation.config_option or ".")
    return path if not folder and path.suffix in (".yaml", ".yml") else path / CONFIG_NAME


def _ask_page(invocation: Invocation, guess: str) -> str | None:
    if not invocation.can_ask:
        return None
    question = "The token will be sent to the forge. What is the repository's page there?"
    return str(click.prompt(question, default=guess, err=True))


def _agrees_to_go_without(invocation: Invocation, fault: str) -> bool:
    if not invocation.can_ask:
        return False
    invocation.screen.note(fault)
    question = "Write `sandbox: false`, so that agents can read and write all that you can?"
    return click.confirm(question, default=False, err=True)


def _show(screen: Screen, record: dict[str, Any], cwd: Path) -> None:
    path = Path(record["config"])
    others = count_of(len(record["files"]) - 1, "other file")
    screen.say(f"Wrote {path} and {others}, from the {record['template']} template.")
    for name, team in record.get("teams", {}).items():
        screen.line(f"{name}:")
        _show_proposed(screen, team)
    if "proposed" in record and "teams" not in record:
        _show_proposed(screen, record["proposed"])
    screen.line("Next:")
    if path.parent != cwd:
        screen.line(f"  cd {shlex.quote(os.path.relpath(path.parent, cwd))}")
    if path.name != CONFIG_NAME:
        screen.line(f"  export SWARM_CONFIG={shlex.quote(str(path))}")
    for step in _REPO_STEPS if "proposed" in record else _STEPS:
        screen.line(f"  cron-swarm {step}")
    for warning in record["warnings"]:
        screen.note(f"warning: {warning}")


def _show_proposed(screen: Screen, proposed: dict[str, Any]) -> None:
    if proposed["found"]:
        screen.say(f"Found {', '.join(proposed['found'])}. Change these if they are not right:")
    services = [each["command"] for each in proposed["services"].values()]
    for setting in ("services", "setup", "checks"):
        commands = services if setting == "services" else proposed[setting]
        pairs = zip(commands, proposed["sources"][setting], strict=True)
        for source, group in groupby(pairs, lambda pair: pair[1]):
            screen.line(f"  {setting:10}({one_line(source)})")
            for each, _ in group:
                screen.line(textwrap.indent(as_typed(each), " " * 4))
    for name, value in proposed["env"].items():
        screen.line(f"  {'env':10}{name}={one_line(value)}")
    if proposed["tests"]:
        screen.line(f"  {'tests':10}{', '.join(proposed['tests'])}")
    _show_left_out(screen, proposed["left_out"])
    base, forge = proposed["base"] or "your branch", proposed["forge"]
    if forge:
        screen.say(f"A reviewed change becomes a pull request for {base} at {forge}.")
        screen.say("The token is sent to that site and its API, and nowhere else.")
    else:
        screen.say(f"A reviewed change lands on {base} once you accept it.")


def _show_left_out(screen: Screen, left_out: list[dict[str, str]]) -> None:
    for source, group in groupby(left_out[:_MOST_LEFT_OUT], lambda each: each["source"]):
        screen.line(f"  {'left out':10}({one_line(source)})")
        for each in group:
            screen.line(f"    {one_line(each['what'], 60)}: {one_line(each['reason'], 100)}")
    if more := len(left_out[_MOST_LEFT_OUT:]):
        screen.line(f"    … and {more} more, which --json would list")
