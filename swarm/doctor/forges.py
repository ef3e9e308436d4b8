"""Whether each forge's token has the rights that are needed, and its rules can be met."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import urlsplit

from swarm.base.text import listing, one_line
from swarm.config.model import Config, Forge, Node
from swarm.doctor.findings import Finding, tried
from swarm.forge.api import Api
from swarm.forge.branch_rules import Obstacle, obstacles_on_base, obstacles_on_work
from swarm.forge.client import Client, open_forge
from swarm.forge.remote import Remote
from swarm.forge.rights import missing_rights
from swarm.forge.token import BAD_TOKEN
from swarm.repo.branches import branch_name
from swarm.repo.destinations import destination_of
from swarm.runner.base_checkout import author_led_by
from swarm.system.git.ssh_hosts import is_public_forge, real_host

CHECK = "forge"


def try_forge(config: Config) -> Iterator[Finding]:
    for forge in config.forges:
        yield from tried(CHECK, partial(_try_one, config, forge))


def _try_one(config: Config, forge: Forge) -> Iterator[Finding]:
    host = urlsplit(forge.url).hostname or ""
    if not is_public_forge(host) and is_public_forge(meant := real_host(host)):
        fault = f"{host} is your SSH alias for {meant}, so the token was not sent there"
        hint = f"write {meant} in forge.url, and replace the token if it has been tried before"
        yield Finding(CHECK, "failed", fault, hint)
        return
    with open_forge(config, forge) as client:
        yield from _try_token(config, forge, client)


def _try_token(config: Config, forge: Forge, client: Client) -> Iterator[Finding]:
    project, api = client.project(), client.api
    if not project.can_push:
        fault = f"the token may read {forge.url}, but not push to it"
        yield Finding(CHECK, "failed", fault, BAD_TOKEN)
        return
    nodes = [node for node in config.nodes.values() if node.forge == forge]
    others = (node for node in nodes if node.workspace != "worktree")
    if leads := [node.name for node in others if author_led_by(config, node)]:
        yield Finding(CHECK, "ok", f"each run of {listing(leads)} gets the base from {forge.url}")
    if authors := [node.name for node in nodes if node.land == "pull_request"]:
        how = "bear the token's address, and an approval of one reopens no task"
        yield Finding(CHECK, "ok", f"the pull requests of {listing(authors)} {how}")
    if readers := [node.name for node in nodes if _takes_issues(node)]:
        what = "read their issue's comments, can reply there, and close it once merged"
        yield Finding(CHECK, "ok", f"the issue tasks of {listing(readers)} {what}")
    yield from tried(CHECK, partial(_try_pushing, config, forge))
    if Remote(config, forge).default_branch() is None:
        return  # an empty repository answers as if the rights were missing
    yield from tried(CHECK, partial(_try_rights, api, forge, nodes, project.default_branch))
    yield from tried(CHECK, partial(_try_rules, config, api, forge, nodes))


def _takes_issues(node: Node) -> bool:
    return any(each.kind == "issues" for each in node.triggers.values())


def _try_pushing(config: Config, forge: Forge) -> Iterator[Finding]:
    Remote(config, forge).try_pushing()
    yield Finding(CHECK, "ok", f"the token may push to {forge.url}")


def _try_rights(api: Api, forge: Forge, nodes: list[Node], branch: str) -> Iterator[Finding]:
    takes_issues = any(map(_takes_issues, nodes))
    for right in missing_rights(api, forge, branch, takes_issues=takes_issues):
        name = right.on_github if forge.kind == "github" else right.on_gitea
        fix = f"give forge.token `{name}`, and see that the repository has that turned on"
        yield Finding(CHECK, "failed", f"the token may not {right.what} at {forge.url}", fix)


def _try_rules(config: Config, api: Api, forge: Forge, nodes: list[Node]) -> Iterator[Finding]:
    def findings(branch: str, obstacles: Iterator[Obstacle]) -> Iterator[Finding]:
        for each in dict.fromkeys(obstacles):
            message = f"{branch} at {forge.url} {one_line(each.rule, 300)}"
            yield Finding(CHECK, "failed" if each.is_certain else "warning", message, each.way_out)

    authors = {node.base: node for node in nodes if node.land == "pull_request"}.values()
    for base in dict.fromkeys(destination_of(config, each).base_for(None) for each in authors):
        yield from findings(base, obstacles_on_base(api, forge, base))
    if authors:
        work = branch_name(config, "task-1")
        yield from findings(work, obstacles_on_work(api, forge, work))
