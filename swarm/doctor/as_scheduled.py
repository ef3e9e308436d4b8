"""Starts cron-swarm the way that its scheduler does, so that a trial meets what a tick will."""

import contextlib
import os
import pwd
import re
import shlex
from pathlib import Path

from swarm.config.installed import read_installed, this_host
from swarm.config.model import Config
from swarm.config.state import STATE_DIR_VARIABLE
from swarm.install.blocks import find_blocks
from swarm.install.change import Owner
from swarm.install.crontabs import open_crontab
from swarm.install.invocation import invocation_for
from swarm.system.network_settings import in_this_shell, read_saved, settings_file

_SETTING = re.compile(r"""(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(["']?)(.*?)\2[ \t]*$""")
_KEEPER_LINE = re.compile(r"(?m)^(?:\S+ ){5}(.*) daemon --keep$")


def as_scheduled(config: Config, *args: str) -> tuple[list[str], dict[str, str]]:
    """The command and its environment: the installed line's, or what `install` would write."""
    installed = read_installed(config)
    env = {"HOME": str(Path.home()), "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    with contextlib.suppress(KeyError):
        env["LOGNAME"] = pwd.getpwuid(os.geteuid()).pw_name
    if installed and installed.target == "systemd":
        env |= _settings_in(config.state_dir / "environment")
    else:
        env |= _settings_in(Path("/etc/environment")) | _settings_in(Path("/etc/default/locale"))
    if installed and installed.target == "cron":
        crontab = open_crontab(Path(installed.where) if installed.where else None).read()
        owner = Owner(config.name, config.path)
        for block in find_blocks(crontab):
            line = _KEEPER_LINE.search(os.fsdecode(crontab[block.start : block.end]))
            # The line of a draft's or a copy's original would try that file in its place.
            if block.name == config.name and line and not owner.is_rival(block.config):
                env |= _settings(crontab[: block.start])
                return ["/bin/sh", "-c", f"{line[1]} {shlex.join(args)}"], env
    invocation = invocation_for(config, installed.host if installed else this_host())
    env |= invocation.env
    env |= read_saved(settings_file(config)) if installed else in_this_shell()
    del env[STATE_DIR_VARIABLE]  # with it, a swarm that is only tried would count as left running
    return [*invocation.argv, *args], env


def _settings_in(file: Path) -> dict[str, str]:
    try:
        return _settings(file.read_bytes())
    except OSError:
        return {}


def _settings(content: bytes) -> dict[str, str]:
    return {name: value for name, _, value in _SETTING.findall(os.fsdecode(content))}
