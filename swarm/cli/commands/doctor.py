from collections.abc import Iterator

import click

from swarm.base.hosts import parse_entry
from swarm.cli import frame
from swarm.cli.invocation import Invocation
from swarm.cli.progress import elapsed
from swarm.doctor.findings import Finding


@frame.command("doctor", example="--quick")
@click.option(
    "--quick", is_flag=True, help="Call no model, send no mail, and do not wait for cron."
)
@click.option(
    "--current-env",
    is_flag=True,
    help="Use this shell's environment and leave cron out, as for `up` or in a pod.",
)
@click.option("--json-lines", is_flag=True, hidden=True)
@click.option("--worktrees", is_flag=True, hidden=True)
def command(
    invocation: Invocation, quick: bool, current_env: bool, json_lines: bool, worktrees: bool
) -> int:
    """Try cron, the sandbox, the store, each backend and mail, and say how to mend what fails.

    On a terminal, it offers to allow the hosts that `setup` and `checks` were refused.
    """
    # This loads every library that we use, which `--help` does without.
    from swarm.doctor.examination import examine, examine_worktrees  # noqa: PLC0415

    config, screen = invocation.config, invocation.screen
    if worktrees:
        trials = examine_worktrees(config, current_env=current_env)
    else:
        trials = examine(config, quick=quick, current_env=current_env)
    if json_lines:
        for finding in trials:
            screen.json(finding._asdict(), one_line=True)
            screen.out.flush()
        return 0
    findings = _shown(invocation, trials, "Trying" if quick else "Trying (this can take minutes)")
    offered: set[tuple[str, str]] = set()
    while _allows_hosts(invocation, findings, offered):  # an index may lead on to another host
        findings = [each for each in findings if each.check != "worktree"]
        findings += _shown(invocation, examine_worktrees(config, current_env=current_env), "Trying")
    ok = all(finding.status != "failed" for finding in findings)
    if invocation.wants_json:
        checks = [{k: v for k, v in each._asdict().items() if v is not None} for each in findings]
        screen.json({"ok": ok, "checks": checks})
    return 0 if ok else 1


def _shown(invocation: Invocation, trials: Iterator[Finding], doing: str) -> list[Finding]:
    screen, findings = invocation.screen, list["Finding"]()
    while True:
        with elapsed(screen, doing):
            finding = next(trials, None)
        if finding is None:
            return findings
        findings.append(finding)
        if not invocation.wants_json:
            headline, *output = finding.message.split("\n")
            screen.say(f"{finding.status:9}{finding.check:13}{headline}", hang=22)
            for line in output:  # a program's own lines, which are not ours to break
                screen.line(line)
            if finding.fix and not (finding.wanted and invocation.can_ask):
                screen.say(f"{'':22}fix: {finding.fix}")
        screen.out.flush()


def _allows_hosts(
    invocation: Invocation, findings: list[Finding], offered: set[tuple[str, str]]
) -> bool:
    """Offers only the hosts that the base's own commands wanted just now, never an agent's
    request.
    """
    wanted = [each for finding in findings for each in (finding.wanted or {}).items()]
    pairs = {(node, host) for node, hosts in wanted for host in hosts} - offered
    if not pairs or not invocation.can_ask:
        return False
    offered |= pairs
    invocation.screen.note("\nAn agent can send all that it reads to a host that it may reach.")
    for node, hosts in wanted:
        invocation.screen.note(f"  {node} needs {', '.join(map(_labelled, hosts))}")
    if not click.confirm("Allow these, and try again?", default=False, err=True):
        return False
    for node, hosts in wanted:
        invocation.call("network allow", {"host": hosts, "node": node})
    return True


def _labelled(host: str) -> str:
    return host if parse_entry(host).is_public_name else f"{host} (on your private network)"
