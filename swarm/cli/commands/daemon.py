import click

from swarm.base.errors import BadInput
from swarm.cli import frame
from swarm.cli.foreground import run_daemon
from swarm.cli.invocation import Invocation
from swarm.cli.unattended import open_unattended
from swarm.daemon import loop
from swarm.triggers.polls import poll_triggers


@frame.command("daemon", example="--once")
@click.option("--once", is_flag=True, help="Handle what is waiting, and exit.")
@click.option("--keep", is_flag=True, help="Start one in the background if needed, and exit.")
@click.option("--kept", is_flag=True, hidden=True)
@click.option("--poll", is_flag=True, hidden=True)
def command(invocation: Invocation, once: bool, keep: bool, kept: bool, poll: bool) -> int:
    """Listen for the operator's replies, by mail and Telegram, and poll the triggers.

    The crontab keeps one running with --keep. It follows config edits and upgrades by itself.
    """
    if once and keep:
        raise BadInput("--once and --keep do not go together", "give one of them")
    if poll:
        poll_triggers(invocation.use_last_good_config())
        return 0
    if not (once or keep):
        open_unattended(invocation)
        arguments = ["daemon", "--kept"] if kept else ["daemon"]
        run_daemon(invocation, arguments, kept=kept)
        return 0
    faults = []
    if once:
        swarm = invocation.use_last_good_config()
        faults = [swarm.redact(str(fault)) for fault in loop.once(swarm)]
    else:
        loop.keep(open_unattended(invocation, quietly=True))
    if invocation.wants_json:
        invocation.screen.json({"problems": faults})
    for fault in () if invocation.wants_json else faults:
        invocation.screen.note(f"error: {fault}")
    return 1 if faults else 0
