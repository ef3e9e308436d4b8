"""Why a `setup` command, a service or a check failed on the base, and the way forward.

What we saw ourselves, such as a refusal, comes before what the command's output says.
"""

import errno
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from swarm.base.hosts import Host
from swarm.base.text import listing, one_line
from swarm.config.model import Node
from swarm.doctor.lacking_files import Lacking
from swarm.gateway.lockout import adding, allowing, can_be_allowed, local_ports
from swarm.runner.checks import Ending

_MOST_LINES, _LONGEST_LINE = 2000, 1000


class Failure(NamedTuple):
    """All that is known of one."""

    node: Node
    base: str
    ending: Ending
    lacking: Lacking
    old_toolchain: str | None

    def says(self, pattern: str) -> re.Match[str] | None:
        """Looks from the end, where a program says why it gave up."""
        lines = reversed(self.ending.output.splitlines()[-_MOST_LINES:])
        found = (re.search(pattern, line[:_LONGEST_LINE], re.IGNORECASE) for line in lines)
        return next(filter(None, found), None)


class Cause(NamedTuple):
    what: str
    fix: str
    hosts: tuple[str, ...] = ()  # which the operator may allow on the spot
    is_in_the_code: bool = False  # so a task could be what mends it

    def told_in(self, fault: str) -> str:
        """A command that was refused a host seldom says as much, so its output is left out."""
        headline, _, output = fault.partition("\n")
        told = f"{headline.rstrip(':')}. Cause: {self.what}."
        return told if self.hosts else f"{told}\n{output}".rstrip()


def cause_of(failure: Failure) -> Cause:
    found = (tell(failure) for tell in _KINDS)
    return next(filter(None, found), None) or _of_the_project(failure)


def _needed_hosts(failure: Failure) -> Cause | None:
    return _refused(failure, failure.ending.blamed)


def _suspected_hosts(failure: Failure) -> Cause | None:
    """With no other cause in sight. A check is often refused a host that it can do without."""
    ending = failure.ending
    if ending.step == "check" and ending.output:
        return None
    return _refused(failure, [*ending.calls.refused])


def _refused(failure: Failure, hosts: Sequence[Host]) -> Cause | None:
    calls, node = failure.ending.calls, failure.node
    entries = {host: calls.entry_for(host) or host.entry for host in hosts}
    offered = {host: each for host, each in entries.items() if can_be_allowed(each)}
    if not (told := offered or entries):
        return None
    names = ", ".join(host.entry for host in told if host not in calls.private)
    reasons = [f"it was refused {names}"] if names else []
    reasons += (
        f"{host.entry} is allowed, but leads to the private address {entry}"
        for host, entry in told.items()
        if host in calls.private
    )
    what, lacking = listing(dict.fromkeys(reasons), 5), [*dict.fromkeys(told.values())]
    if offered:
        fix = f"{allowing(node.name, lacking)}, then `cron-swarm doctor` again"
        return Cause(what, fix, tuple(lacking))
    fix = f"if it may reach that, {adding(node.name, lacking)}, beside any entries that it has"
    return Cause(f"{what}, which only swarm.yaml can allow", fix)


def _silent_host(failure: Failure) -> Cause | None:
    ending = failure.ending
    silent = ending.calls.unanswered
    is_told = any(host.name in ending.output for host in silent) or failure.says(r"\b502\b")
    if not silent or (ending.step == "check" and not is_told):
        return None
    return Cause(
        f"an allowed host does not answer ({listing(dict.fromkeys(silent.values()), 5)})",
        "check the name, and this machine's network and proxy; then `cron-swarm doctor` again",
    )


def _timeout(failure: Failure) -> Cause | None:
    if not failure.ending.timed_out:
        return None
    if failure.says(r"watch usage|wa(?:it|tch)ing for (?:file )?changes|press \S+ to"):
        return Cause("it waits for changes, in watch mode", "give it its flag for a single run")
    return Cause(
        "it did not end in time",
        f"if it needs longer, raise the `timeout` of {failure.node.name}; "
        "if it is a server, move it to `services`",
    )


_NOT_FOUND = (
    r"(?:sh|line \d+|: \d+): ([\w.+/-]+): (?:command )?not found$"
    r"|(?:sh|line \d+): ([\w.+/-]+): No such file|env: .?([\w.+-]+).?: No such file"
    r"|make(?:\[\d+\])?: ([\w.+-]+): No such file|spawn(?:Sync)? ([\w.+-]+) ENOENT"
    r"|Failed to spawn: `([^`]+)`|command not found: ([\w.+-]+)|Command \"([\w.+-]+)\" not found"
)


def _missing_program(failure: Failure) -> Cause | None:
    launch, name = failure.ending.launch, failure.ending.command[0]
    if launch and launch.number != errno.ENOENT:
        return Cause(f"{name} cannot be run as it is", launch.hint)
    if found := failure.says(_NOT_FOUND):
        name = next(filter(None, found.groups()))
    elif not launch:
        return None
    if "/" in name:
        return _lacking_file(failure) or Cause(
            f"a fresh checkout has no {name}, or lacks the interpreter on its #! line",
            "have `setup` install it, or correct its name",
            is_in_the_code=True,
        )
    if outside := shutil.which(name):
        return Cause(
            f"a run cannot start {name}, though this machine has {outside}",
            "check the command's own PATH; if the program is in your home, "
            f"give {failure.node.name} `read: [{Path(outside).parent}]`",
        )
    return Cause(
        f"{name} is not on a run's PATH",
        "have `setup` install it, or install it on your PATH and run `cron-swarm install`",
    )


def _rights_of_the_machine(failure: Failure) -> Cause | None:
    if failure.says(r"Docker daemon|docker\.sock|docker API"):
        return Cause(
            "it needs Docker, which no sandbox reaches",
            "start its servers under `services`, and run the rest without a container",
        )
    if failure.says(r"^sudo: |are you root\?|read-only file system"):
        return Cause(
            "it changes the machine, which a run may only read",
            "install that yourself, once, and take it out of `setup`; or install into the checkout",
        )
    return None


_WRONG_VERSION = (
    r"requires a different Python|No interpreter found for|InterpreterNotFound"
    r"|could not find python interpreter|Python interpreter \S+ not found|UNSUPPORTED_ENGINE"
    r"|(?:error|ERR!) code EBADENGINE|engine \"\w+\" is incompatible|requires at least Node"
    r"|Python version \S+ is not supported|incompatible with the project's Python requirement"
    r"|defines \"packageManager\"|Required uv version|go\.mod requires go|requires rustc \d"
    r"|current Python version \S+ does not satisfy"
    r"|Refusing to run pnpm@|ERR_PNPM_(?:CI_NOT_IMPLEMENTED|BAD_PM_VERSION)"
)
_OTHER_VERSION = (
    "put the version that it needs first on your PATH, then run `cron-swarm install`; "
    "a run has the PATH that `install` saw"
)


def _missing_locale(failure: Failure) -> Cause | None:
    if not failure.says(r"unsupported locale setting|invalid locale (?:settings|name)"):
        return None
    return Cause(
        "it asks for a locale that this machine lacks",
        "set its LANG and LC_ALL to C.UTF-8, or generate that locale",
    )


def _wrong_version(failure: Failure) -> Cause | None:
    if found := failure.says(_WRONG_VERSION):
        return Cause(
            f"a tool has the wrong version ({one_line(found.string, 200)})", _OTHER_VERSION
        )
    return None


def _old_toolchain(failure: Failure) -> Cause | None:
    """Many a project passes on a version that it does not promise to, so this comes late."""
    if failure.old_toolchain:
        return Cause(f"probably a version: {failure.old_toolchain}", _OTHER_VERSION)
    return None


_NOT_IN_THE_REGISTRY = (
    r"code (?:E404|ETARGET)|ERR_PNPM_(?:FETCH_404|NO_MATCHING_VERSION)|Request failed .{,2}404"
    r"|\(from versions: none\)|was not found in the package registry"
)


def _registry(failure: Failure) -> Cause | None:
    if not failure.ending.calls.reached_any:
        return None
    if failure.says(r"certificate.verify.failed|UnknownIssuer|self.signed.cert|local.issuer"):
        return Cause(
            "it does not trust its host's certificate",
            "name your CA's file in SSL_CERT_FILE, REQUESTS_CA_BUNDLE and NODE_EXTRA_CA_CERTS, "
            "then run `cron-swarm install`",
        )
    if failure.ending.step == "setup" and failure.says(r"\bE?401\b|ENEEDAUTH|FETCH_401|^User for "):
        return Cause(
            "its host wants a login, and your own pip, npm and git settings stay outside",
            f"give {failure.node.name} a token that only reads, under `env`, as {{file: PATH}}",
        )
    is_absent = failure.says(_NOT_IN_THE_REGISTRY) and not failure.says("a different python")
    if failure.ending.step == "setup" and is_absent:
        return Cause(
            "its registry does not have a package that it asks for",
            f"if that is a private one, name your index under the `env` of {failure.node.name}; "
            "if you use a mirror, see that it serves that version",
        )
    return None


def _lacking_file(failure: Failure) -> Cause | None:
    lacking, name = failure.lacking, failure.node.name
    if lacking.credentials:
        file = lacking.credentials[0]
        return Cause(
            f"it names {listing(each.name for each in lacking.credentials)}: "
            "a credential that is not committed, and is hidden",
            f"if {name} may read it, give it `read: [{file}]`, "
            "and have `setup` copy it into the checkout by that path",
        )
    if lacking.uncommitted:
        return Cause(
            f"it names {listing(lacking.uncommitted, 5)}, which your checkout has "
            f"and {failure.base} does not",
            "a worktree holds only what is committed: commit that, or make it in `setup`",
        )
    if lacking.hidden:
        paths = [os.fspath(each) for each in lacking.hidden[:5]]
        return Cause(
            f"it names {listing(paths)}, which the sandbox hides",
            f"if {name} may read that, give it `read: [{', '.join(paths)}]`",
        )
    return None


def _missing_server(failure: Failure) -> Cause | None:
    if not failure.says(r"connection refused|ECONNREFUSED|Could(?:n't| not) connect to server"):
        return None
    served = {service.port for service in failure.node.services}
    ports = [port for port in local_ports(failure.ending.output) if port not in served]
    if not ports:
        return None
    closed = "" if failure.node.network is not None else ", with `network: []`"
    return Cause(
        f"it needs a server on port {ports[0]}, and a run has none there",
        f"give {failure.node.name} `services: {{NAME: {{command: …, port: {ports[0]}}}}}`{closed}",
    )


def _no_gateway(failure: Failure) -> Cause | None:
    unresolved = r"EAI_AGAIN|\bENOTFOUND\b|failure in name resolution|Could not resolve host"
    if failure.node.network is None or not failure.says(f"{unresolved}|Network is unreachable"):
        return None
    return Cause(
        "it calls out without the proxy variables, and a closed network has no other way",
        "use an https:// address, or tell the program to use `https_proxy`; "
        "leave out a test that needs the internet",
    )


def _missing_package(failure: Failure) -> Cause | None:
    found = failure.says(r"(?:No module named|Cannot find (?:module|package)) '?([\w@][\w@./-]*)")
    if not found:
        return None
    return Cause(
        f"{found[1]} is not installed in a fresh checkout",
        "a worktree holds only what is committed: install or build that in `setup`",
        is_in_the_code=True,
    )


def _of_the_project(failure: Failure) -> Cause:
    base = failure.base
    if failure.ending.step == "service":
        return Cause(
            "the service does not come up",
            "its `command` must stay in the foreground, listen on its `port`, "
            "and keep its files in /tmp; raise its `timeout` if it is only slow",
        )
    fix = (
        f"try it in a fresh clone of {base}. If it fails there, mend {base}, or take it out of "
        f"`{'checks' if failure.ending.step == 'check' else 'setup'}`. "
        "If not, it needs a variable of your shell's under `env`, or a step in `setup`"
    )
    return Cause(f"it seems to fail on {base} itself", fix, is_in_the_code=True)


_KINDS: tuple[Callable[[Failure], Cause | None], ...] = (
    _needed_hosts,
    _silent_host,
    _timeout,
    _wrong_version,
    _missing_locale,
    _rights_of_the_machine,
    _missing_program,
    _registry,
    _missing_server,
    _no_gateway,
    _lacking_file,
    _suspected_hosts,
    _old_toolchain,
    _missing_package,
)
