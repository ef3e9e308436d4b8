"""For a folder that is no repository: the template's team once for each forge, under one lead."""

import re
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from swarm.base.actor import RESERVED_NAMES
from swarm.base.errors import BadInput, SwarmError
from swarm.base.text import listing
from swarm.config.compiler import compile_config
from swarm.forge.remote import Remote
from swarm.install.repo_template.forges import Ask, confirmed, page_of
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.proposals import Found, propose
from swarm.install.repo_template.swarm_file import (
    USUAL_TOKEN,
    Fitted,
    for_pull_requests,
    forge_line,
    missing_token,
    name_for,
    warnings_about,
    with_commands,
)

MOST_TEAMS = 50
_ROOT_PROMPT = Path(__file__).with_name("root.md.j2")
_ROLES = ("", "-fixer", "-reviewer")
_HEAD = """\
# A team for each repository: its lead plans, its fixer makes each change, and its reviewer reads
# that before it becomes a pull request. Give one of them, or the lead of them all, something to do:
#   cron-swarm handoff send --to lead --priority high --wait --text "Fix …"
"""
_ROOT = """\
nodes:
  lead:
    description: Hands each request to the team of its repository
    prompt: .swarm-prompts/root.md.j2
    budget: {usd: 25}                # a day, for all the teams
    children:
"""


def write_teams(
    files: dict[Path, bytes],
    path: Path,
    forges: Sequence[str],
    tokens: Sequence[Path],
    ask: Ask,
    *,
    sandbox: bool,
) -> dict[str, Fitted]:
    """Rewrites the template's `files`, of which `path` is the config. Returns each team by name."""
    if len(forges) > MOST_TEAMS:
        raise BadInput(f"there are over {MOST_TEAMS} repositories", "split them into swarms")
    pages = [confirmed(page_of(each), ask) for each in forges]
    lowered = [page.lower() for page in pages]
    if twice := {page for page in lowered if lowered.count(page) > 1}:
        raise BadInput(f"{listing(sorted(twice))} is named twice", "give each --forge once")
    top, _, team = files[path].decode().partition("nodes:\n")
    wanted = map(_Wanted, _names(pages), pages, _tokens_for(pages, tokens))
    teams = {each.name: _fitted_team(team, each, sandbox) for each in wanted}
    body = "".join(textwrap.indent(each.text, "    ") for each in teams.values())
    files[path] = (_HEAD + re.sub(r"(?m)^#.*\n", "", top) + _ROOT + body).encode()
    prompts = path.parent / ".swarm-prompts"
    lead = prompts / "lead.md.j2"
    files[lead] = files[lead].replace(b"--to fixer ", b"--to {{ fixer }} ")
    files[prompts / _ROOT_PROMPT.name] = _ROOT_PROMPT.read_bytes()
    return teams


class _Wanted(NamedTuple):
    name: str
    page: str
    token: Path


def _names(pages: list[str]) -> Iterator[str]:
    """A repository's own name, with its owner's or a number where that is taken."""
    taken = {"lead", "null", "true", "false", *RESERVED_NAMES}
    for page in pages:
        owner, name = (name_for(Path(each))[:24].strip("-_") for each in page.split("/")[-2:])
        choices = (name, f"{owner}-{name}", *(f"{name}-{n}" for n in range(2, 3 * MOST_TEAMS)))
        name = next(c for c in choices if taken.isdisjoint(c.lower() + role for role in _ROLES))
        taken.update(name.lower() + role for role in _ROLES)
        yield name


def _tokens_for(pages: list[str], tokens: Sequence[Path]) -> Sequence[Path]:
    """One site's token is never sent to another."""
    sites = [urlsplit(page).netloc for page in pages]
    if len(tokens) == len(pages):
        return tokens
    usual = Path(USUAL_TOKEN).expanduser()
    if len(set(sites)) == 1 and len(tokens) < 2:
        return [tokens[0] if tokens else usual] * len(pages)
    if not tokens:
        return [usual.with_name(f"{usual.name}-{site.replace(':', '-')}") for site in sites]
    fault = f"there are {len(tokens)} tokens for {len(pages)} repositories"
    if len(tokens) == 1:
        fault = f"one token would go to {listing(dict.fromkeys(sites))}"
    raise BadInput(fault, "give one --forge-token for each --forge, in the same order")


def _fitted_team(text: str, team: _Wanted, sandbox: bool) -> Fitted:
    name, page, token = team
    line = forge_line(page, token)
    base, found = None, Found()
    if not (warnings := missing_token(token)):
        try:
            base, found = _proposed_for(line, sandbox)
            warnings = warnings_about(base, found)
        except SwarmError as error:
            warnings = [f"{page} cannot be read: {error}"]
    if base is None:
        warnings.append("write the fixer's `setup` and `checks`, where it says FILL IN")
    text = re.sub(r"(?m)^    budget:.*\n", "", text)
    text = re.sub(r"(?m)^( +)(fixer|reviewer):$", rf"\g<1>{name}-\2:", text)
    text = text.replace("  lead:\n", f"  {name}:\n    {line}\n    vars: {{fixer: {name}-fixer}}\n")
    text = re.sub(r"(?m)^(    description:).*", rf"\1 Leads the work on {page[-250:]}", text)
    text = with_commands(for_pull_requests(text, f"{name}-reviewer"), base, found, f"{name}-")
    return Fitted(text, base, found, page, [f"{name}: {each}" for each in warnings])


def _proposed_for(line: str, sandbox: bool) -> tuple[str | None, Found]:
    """Reads the default branch as a run would, in a swarm that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="cron-swarm-init-") as folder:
        source = f"name: init\n{line}\nnodes: {{none: {{external: true}}}}\n"
        config = compile_config(Path(folder) / "swarm.yaml", source.encode()).config
        config.state_dir.mkdir(mode=0o700)
        remote = Remote(config, config.forges[0])
        base = remote.default_branch()
        if not (head := base and remote.fetch_base(base)):
            return None, Found()
        return base, propose(Project(remote.git, head, ""), base, sandbox=sandbox)
