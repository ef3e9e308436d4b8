"""Whether a node's `setup` and `checks` work, in a real worktree of its base."""

import contextlib
import re
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from swarm.base.errors import SwarmError
from swarm.base.hosts import parse_entry
from swarm.base.text import listing
from swarm.config.model import Config, Node
from swarm.doctor.agents import trial_place
from swarm.doctor.causes import Failure, cause_of
from swarm.doctor.findings import Finding, tried
from swarm.doctor.lacking_files import lacking_files
from swarm.doctor.toolchains import old_toolchain
from swarm.gateway.lockout import allowing
from swarm.network.requests import request_refused
from swarm.repo.destinations import destination_of
from swarm.repo.gates import Gates
from swarm.repo.scope import Scope
from swarm.runner.checks import Fault, failing_checks, setup_fault
from swarm.runner.fresh_checkouts import fresh_checkout
from swarm.runner.run_place import RunPlace
from swarm.runner.traffic import recording_traffic
from swarm.store.database import open_store
from swarm.system.git.command import Git

CHECK = "worktree"


class _Setup(NamedTuple):
    """How an author's `setup` ended."""

    conditions: object  # what that depended on
    refused: list[str]  # the hosts for want of which it failed; none if it passed


_Prepared = dict[str, _Setup]


def try_worktrees(config: Config, nodes: list[Node], *, quick: bool) -> Iterator[Finding]:
    authors = [node for node in config.nodes.values() if node.workspace == "worktree"]
    prepared: _Prepared = {}
    trial = partial(_try_worktree, config, prepared, quick=quick)
    for node in nodes:
        reviewed = [author for author in authors if node.name in author.reviewers]
        if node.workspace == "worktree":
            yield from _name_gate_files(config, node)
        if node.workspace == "worktree" and node.commands_of_a_checkout:
            yield from tried(CHECK, partial(trial, node, node))
        elif node.setup and reviewed:  # it prepares a checkout of their changes
            reviewer = node._replace(checks=())
            yield from tried(CHECK, partial(trial, reviewer, reviewed[0]))


def _name_gate_files(config: Config, node: Node) -> Iterator[Finding]:
    try:
        destination = destination_of(config, node)
        head = destination.head(destination.base_for(None)) if node.forge_top else None
    except SwarmError:  # the trial of git says so
        return
    repository = destination.repository
    scope, top = Scope(repository), repository.top
    gates = (name for name in Gates(repository, head).names if scope.allows(name))
    if head:
        tracked = (name for name in gates if repository.git("ls-tree", head, "--", name))
    else:
        tracked = (name for name in gates if (top / name).exists() and _is_tracked(top, name))
    if names := listing(tracked):
        yield Finding("gates", "ok", f"you review each change that {node.name} makes to {names}")


def _is_tracked(top: Path, name: str) -> bool:
    return bool(Git(top).attempt("ls-files", "--", name)[1])


def _try_worktree(
    config: Config, prepared: _Prepared, node: Node, author: Node, *, quick: bool
) -> Iterator[Finding]:
    destination = destination_of(config, author)
    top = destination.repository.top
    if not node.sandbox and (program := _imports_the_checkout(node, top)):
        message = (
            f"{program} imports the code in {top}, so no check would test {node.name}'s change"
        )
        yield Finding(CHECK, "failed", message, "make a venv in `setup`, and name that in `checks`")
        return
    steps = _steps_of(node)
    if quick:
        yield Finding(CHECK, "skipped", f"the {steps} of {node.name} were not run")
        return
    base = destination.base_for(None)
    head = destination.head(base)
    with (
        contextlib.closing(open_store(config)) as store,
        trial_place(config, node) as place,
        recording_traffic(store, place),
    ):
        domain = tuple(path for path in node.domain if path.is_relative_to(top))
        network = place.node.network
        conditions = _conditions_of(node, network)
        known = prepared.get(author.name)
        if node.name != author.name and known and known.conditions == conditions:
            if public := [each for each in known.refused if parse_entry(each).is_public_name]:
                with store.write() as tx:  # as its own trial would have
                    request_refused(tx, node, public, for_model=False)
            yield _like_its_author(node, author, base, known.refused)
            return
        env = {**_without_retries(network), **node.env}
        place.node = node._replace(domain=domain, network=network, env=env)
        with fresh_checkout(place, destination, head, base, head):
            unprepared = setup_fault(place)
            faults = [unprepared] if unprepared else failing_checks(place)
            findings = [_explained(place, top, base, fault) for fault in faults]
        refused = (findings[0].wanted or {}).get(node.name, []) if unprepared else []
        if node.name == author.name and (refused or not unprepared):
            prepared[node.name] = _Setup(conditions, refused)
    yield from findings or [Finding(CHECK, "ok", f"the {steps} of {node.name} pass on {base}")]


def _like_its_author(node: Node, author: Node, base: str, refused: list[str]) -> Finding:
    same = f"the {_steps_of(node)} of {node.name} are those of {author.name}"
    if not refused:
        return Finding(CHECK, "ok", f"{same}, which pass on {base}")
    message = f"{same}, so it needs {', '.join(refused)} too"
    return Finding(CHECK, "failed", message, allowing(node.name, refused), {node.name: refused})


def _conditions_of(node: Node, network: Sequence[str] | None) -> object:
    """A reviewer that shares all these with its author need not install everything again."""
    rights = node.sandbox, node.read, node.hide, network and set(network)
    return node.setup, node.services, node.env, node.timeout, node.max_memory, rights


def _steps_of(node: Node) -> str:
    parts = {"setup": node.setup, "services": node.services, "checks": node.checks}
    *others, last = (name for name, commands in parts.items() if commands)
    if others:
        return f"{', '.join(others)} and {last}"
    return "setup commands" if node.setup else last


def _without_retries(network: Sequence[str] | None) -> dict[str, str]:
    """pip, npm and pnpm try a refused host again, for up to a minute, while the operator waits."""
    if network is None or not all(parse_entry(each).is_address for each in network):
        return {}
    return {"npm_config_fetch_retries": "0", "PIP_RETRIES": "0"}


def _explained(place: RunPlace, top: Path, base: str, fault: Fault) -> Finding:
    node, ending = place.node, fault.ending
    assert ending
    lacking = lacking_files(place, top, fault.text + ending.output)
    cause = cause_of(Failure(node, base, ending, lacking, old_toolchain(place)))
    message = f"for {node.name}, on {base}: {cause.told_in(fault.text)}"
    if cause.hosts:
        return Finding(CHECK, "failed", message, cause.fix, {node.name: [*cause.hosts]})
    # Without `setup`, a check may be for something that the agent is to make.
    is_expected = ending.step == "check" and not node.setup and cause.is_in_the_code
    status: Literal["failed", "warning"] = "warning" if is_expected else "failed"
    return Finding(CHECK, status, message, cause.fix)


def _imports_the_checkout(node: Node, top: Path) -> str | None:
    """A check's program from a venv into which the checkout is installed as editable."""
    inside = re.compile(re.escape(str(top)) + r"(?![\w.-])")
    for word, *_ in node.checks:
        program = Path(word if "/" in word else shutil.which(word) or word)
        for pattern in ("*.pth", "*.egg-link", "__editable__*.py") if program.is_absolute() else ():
            for file in program.parent.parent.glob(f"lib/python*/site-packages/{pattern}"):
                with contextlib.suppress(OSError):
                    if inside.search(file.read_text(errors="replace")):
                        return str(program)
    return None
