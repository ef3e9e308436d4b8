"""Fills in the template's swarm.yaml. It is edited as text, so that its comments stay."""

import json
import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from swarm.base.text import one_line, storable
from swarm.install.repo_template.environment import Command, Proposed
from swarm.install.repo_template.forges import Ask, confirmed, kind_of, origins_page, page_of
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.proposals import Found, propose
from swarm.install.repo_template.services import Service
from swarm.repo.partial_clones import fetch_missing_files
from swarm.system.git.command import Git
from swarm.system.git.places import git_folders
from swarm.system.paths import real, repository_top

USUAL_TOKEN = "~/.config/cron-swarm/forge"


class Fitted(NamedTuple):
    text: str
    base: str | None
    found: Found
    forge: str | None
    warnings: list[str]


def fitted(
    text: str, folder: Path, forge: str | None, token: Path | None, ask: Ask, *, sandbox: bool
) -> Fitted:
    folder = real(folder)
    top = repository_top(folder)
    git = Git(top) if top else None
    base = _base(git) if git else None
    found = Found()
    if git and base:
        if folders := git_folders(git.top):
            fetch_missing_files(None, folders.common, f"refs/heads/{base}")
        below = "".join(f"{part}/" for part in folder.relative_to(git.top).parts)
        found = propose(Project(git, f"refs/heads/{base}", below), base, sandbox=sandbox)
    text = with_commands(text, base, found, "")

    named = page_of(forge) if forge else origins_page(git) if git else None
    page = named.url if named and named.is_certain else None
    has_forge = bool(forge or token)
    if has_forge:
        page = confirmed(named, ask)
        text = for_pull_requests(text, "reviewer")
    token = token or Path(USUAL_TOKEN).expanduser()
    if page:
        line = forge_line(page, token)
        text = _with(text, "# forge:", line if has_forge else f"# {line}")
    warnings = warnings_about(base, found) + (missing_token(token) if has_forge else [])
    return Fitted(text, base, found, page if has_forge else None, warnings)


def with_commands(text: str, base: str | None, found: Found, anchor: str) -> str:
    """Fills in the fixer. What the reviewer shares has an anchor that starts with `anchor`."""
    if base:
        text = _with(text, "# base:", f"base: {_scalar(base)}")
        text = text.replace("{ci: main}", f"{{ci: {_scalar(base)}}}")
    own, shared = [], []
    for key, lines in (
        ("env", [f"{name}: {_json(value)}" for name, value in found.env.items()]),
        ("services", [line for each in found.services for line in _service(each)]),
        ("setup", _items(found.setup)),
    ):
        if lines:
            own.append("\n  ".join((f"{key}: &{anchor}{key}", *lines)))
            shared.append(f"{key}: *{anchor}{key}")
    checks = ["\n  ".join(("checks:", *_items(found.checks)))] if found.checks else []
    tests = [f"tests: [{', '.join(map(_scalar, found.tests))}]"] if found.tests else []
    if checks:
        text = _with(text, "# checks:", "\n".join(checks + tests))
    if own:
        text = _with(text, "# setup:", "\n".join(own))
        text = _with(text, "# setup:", "\n".join(("# So that it can try a change:", *shared)))
    return text


def for_pull_requests(text: str, reviewer: str) -> str:
    text = re.sub(r"(?m)^# For pull requests.*\n", "", text)
    return _with(text, "reviewer: [", f"reviewer: {reviewer}\nland: pull_request")


def missing_token(token: Path) -> list[str]:
    return (
        [] if token.is_file() else [f"put a token that may push and open pull requests in {token}"]
    )


def name_for(folder: Path) -> str:
    """Two repositories on one machine must not both have a swarm named `repo`."""
    return "-".join(re.findall(r"[A-Za-z0-9_]+", folder.name))[:64].strip("-_") or "repo"


def _base(git: Git) -> str | None:
    """The project's main branch, even while another is checked out."""
    origins, current = (
        git.attempt("symbolic-ref", "--quiet", name, accept=(0, 1, 128))[1]
        for name in ("refs/remotes/origin/HEAD", "HEAD")
    )
    names = (
        origins.removeprefix("refs/remotes/origin/"),
        current.removeprefix("refs/heads/"),
        *("main", "master"),
    )
    return next((name for name in names if name and git.commit_at(f"refs/heads/{name}")), None)


def warnings_about(base: str | None, found: Found) -> list[str]:
    warnings = list(found.warnings)
    if base is None:
        warnings.append("there is no git branch with a commit here, and no task can start without")
    if not found.checks:
        warnings.append(
            "no committed tests were found, in a workflow, a task runner or a manifest: "
            "write the fixer's `checks`, where it says FILL IN"
        )
    return warnings


def forge_line(page: str, token: Path) -> str:
    kind = "" if page.startswith("https://github.com/") else f", kind: {kind_of(page)}"
    return (
        f"forge: {{url: {json.dumps(page)}{kind}, token: {{file: {_scalar(_from_home(token))}}}}}"
    )


def _from_home(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _with(text: str, start: str, lines: str) -> str:
    """Those lines in place of the first that starts so, and indented as it was."""
    return re.sub(
        rf"(?m)^( *){re.escape(start)}.*",
        lambda old: "\n".join(old[1] + line for line in lines.split("\n")),
        text,
        count=1,
    )


def _items(commands: list[Proposed]) -> list[str]:
    lines = []
    for source, group in groupby(commands, lambda each: each.source):
        lines += [_comment(source), *(f"- {_command(each.command)}" for each in group)]
    return lines


def _service(service: Service) -> list[str]:
    settings = f"{{command: {_json(service.command)}, port: {service.port}}}"
    return [_comment(service.source), f"{_scalar(service.name)}: {settings}"]


def _comment(source: str) -> str:
    """The brackets keep a stranger's words from looking like a line of the template."""
    return f"# ({''.join(filter(str.isprintable, one_line(source)))})"


def _command(command: Command) -> str:
    return _scalar(command) if isinstance(command, str) else _json(command)


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"(?!null$)(?:~/|[A-Za-z./])[\w ./=-]*", text, re.ASCII | re.IGNORECASE)
    return text if is_plain else _json(text)


def _json(value: Command) -> str:
    """YAML reads JSON, but for its pairs of surrogates, and takes no raw control character."""
    text = storable(json.dumps(value, ensure_ascii=False))
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)
