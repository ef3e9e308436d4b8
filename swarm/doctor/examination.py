"""All the trials, in order."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import assert_never, get_args

from swarm.base.actor import ChannelName
from swarm.base.errors import SwarmError
from swarm.base.text import one_line
from swarm.config.installed import nodes_here
from swarm.config.model import Config
from swarm.doctor import (
    agents,
    credentials,
    data,
    forges,
    leaks,
    network,
    scheduler,
    servers,
    services,
    worktrees,
)
from swarm.doctor.as_scheduled import as_scheduled
from swarm.doctor.findings import Finding, tried
from swarm.system.secrets import redactor_for

_Trials = dict[str, Callable[[], Iterator[Finding]]]


def examine(config: Config, *, quick: bool, current_env: bool) -> Iterator[Finding]:
    if current_env:
        yield from _examine_here(config, quick)
    else:
        options = ["--quick"] if quick else []
        yield from tried("environment", lambda: _examine_as_scheduled(config, *options))
        yield from tried(agents.SETUP_CHECK, lambda: agents.try_shell(config, nodes_here(config)))
        yield from tried(scheduler.CHECK, lambda: scheduler.try_scheduler(config, quick=quick))


def examine_worktrees(config: Config, *, current_env: bool) -> Iterator[Finding]:
    """That trial alone, once more."""
    if current_env:
        yield from _examine_here(config, False, only=worktrees.CHECK)
    else:
        yield from tried("environment", lambda: _examine_as_scheduled(config, "--worktrees"))


def _examine_here(config: Config, quick: bool, only: str | None = None) -> Iterator[Finding]:
    nodes = nodes_here(config)
    trials: _Trials = {
        "store": lambda: data.try_store(config),
        "secrets": lambda: data.try_secrets(config),
        credentials.CHECK: lambda: credentials.try_hidden(config, nodes),
        "sandbox": lambda: agents.try_sandbox(config, nodes),
        "network": lambda: network.try_network(config, nodes),
        "programs": lambda: agents.try_programs(config, nodes),
        "git": lambda: data.try_git(config, nodes),
        leaks.CHECK: lambda: leaks.try_leaks(config),
        forges.CHECK: lambda: forges.try_forge(config),
        worktrees.CHECK: lambda: worktrees.try_worktrees(config, nodes, quick=quick),
        services.CHECK: lambda: services.try_services(config, nodes, quick=quick),
        "credentials": lambda: network.try_credentials(config, nodes),
        agents.SETUP_CHECK: lambda: agents.try_setups(config, nodes),
        "triggers": lambda: servers.try_triggers(config),
        "backend": lambda: agents.try_backends(config, nodes, quick=quick),
    }
    for channel in get_args(ChannelName):
        trials |= _channel_trials(config, channel, quick)
    redactor = redactor_for(config)
    for check, trial in ({only: trials[only]} if only else trials).items():
        for finding in tried(check, trial):
            message, fix = redactor.text(finding.message), redactor.text(finding.fix)
            yield finding._replace(message=message, fix=fix)
            if (finding.check, finding.status) == ("sandbox", "failed"):
                nodes[:] = [node for node in nodes if not node.sandbox]  # they would all repeat it


def _channel_trials(config: Config, channel: ChannelName, quick: bool) -> _Trials:
    match channel:
        case "mail":
            return {
                "mail-out": lambda: servers.try_sending(config, quick=quick),
                "mail-in": lambda: servers.try_receiving(config, quick=quick),
            }
        case "telegram":
            return {"telegram": lambda: servers.try_telegram(config)}
        case _:
            assert_never(channel)


def _examine_as_scheduled(config: Config, *options: str) -> Iterator[Finding]:
    argv, env = as_scheduled(config, "doctor", "--current-env", "--json-lines", *options)
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(  # each trial in it has a timeout of its own
            argv,
            env=env,
            cwd=Path.home() if Path.home().is_dir() else "/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=complaints,
        ) as process,
    ):
        for line in process.stdout or ():
            yield Finding(**json.loads(line))
        if process.wait() != 0:
            complaints.seek(0)
            complaint = one_line(complaints.read()[-400:].decode(errors="replace"), 400)
            raise SwarmError(
                f"cron-swarm fails when it is started as cron starts it: {complaint}",
                "if it was moved or upgraded, run `cron-swarm install`",
            )
