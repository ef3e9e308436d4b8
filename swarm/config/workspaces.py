"""Which workspace a node gets, and the rules of the settings that need a worktree."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from swarm.base.actor import OPERATOR
from swarm.base.text import listing
from swarm.config.drafts import Draft
from swarm.config.faults import Findings
from swarm.config.model import Config, Node, names_a_file

_OF_A_WORKTREE = ("base", "land", "setup", "shares", "tests")


def real_paths(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(os.path.realpath(path)) for path in paths))


def workspace_of(
    draft: Draft, root: Path, findings: Findings
) -> Literal["shared", "worktree", "temp"]:
    given = draft.settings
    needs = _what_needs_a_worktree(draft, root)
    if given.external:
        for setting in draft.own.intersection(needs) - {"reviewer"}:
            findings.fault(
                draft.line_of(setting),
                f"{draft.name} is external, so it gets no worktree for its `{setting}`",
                "name the folders that it writes" if setting == "domain" else "remove that",
            )
        return given.workspace or "shared"
    if needs:
        if given.workspace not in (None, "worktree"):
            findings.fault(
                draft.line_of("workspace"),
                f"{draft.name} has workspace: {given.workspace}, but its `{needs[0]}` needs a "
                "worktree",
                "write workspace: worktree on the node",
            )
        return "worktree"
    if given.concurrency == 1:
        return given.workspace or "shared"
    if given.workspace == "shared":
        findings.fault(
            draft.line_of("workspace"),
            f"{draft.name} runs {given.concurrency} tasks at once, so they cannot share",
            "write workspace: worktree or temp",
        )
    elif given.workspace == "temp" and given.commit and given.domain:
        findings.fault(
            draft.line_of("workspace"),
            f"{draft.name} runs {given.concurrency} tasks at once in one domain, so each commit "
            "would hold half of another task's work",
            "write workspace: worktree",
        )
    return given.workspace or ("worktree" if given.domain else "temp")


def changes_files(draft: Draft) -> bool:
    """Whether it takes up `shares` and the like from the defaults. A lead does not."""
    return bool(draft.settings.domain or (draft.settings.shares and "shares" in draft.own))


def _what_needs_a_worktree(draft: Draft, root: Path) -> list[str]:
    given = draft.settings
    if not changes_files(draft):
        return []
    whole = ["domain"] if real_paths([root])[0] in real_paths(given.domain) else []
    return whole + [name for name in (*_OF_A_WORKTREE, "reviewer") if getattr(given, name)]


def on_the_forge(node: Node, draft: Draft, root: Path, findings: Findings) -> Node:
    """Moves the paths of a node that has no checkout from the config's folder to its repository."""
    if (top := node.forge_top) is None:
        return node

    def moved(setting: str, paths: Iterable[Path]) -> tuple[Path, ...]:
        inside = []
        for path in dict.fromkeys(paths):
            if path.is_relative_to(root):
                inside.append(top / path.relative_to(root))
            else:
                findings.fault(
                    draft.line_of(setting),
                    f"{draft.subject(setting)}: {path} is not in the repository of {node.name}",
                    "under a node's `forge`, write a path from the repository's top, such as src",
                )
        return tuple(inside)

    given = draft.settings
    domain = moved("domain", given.domain)
    return node._replace(
        domain=tuple(path for path in domain if path != top),
        owns_the_rest=top in domain,
        shares=moved("shares", given.shares if node.shares else ()),
        tests=moved("tests", given.tests),
        workdir=root,
        forge_workdir=next(iter(moved("workdir", [given.workdir or root])), top),
    )


def has_faulty_forge(config: Config, node: Node, drafts: Mapping[str, Draft]) -> bool:
    """Whether the forge that would cover it has been reported already."""
    return any("forge" in drafts[each].faulty for each in (node.name, *config.ancestors(node.name)))


def check_repository_work(
    config: Config, node: Node, drafts: Mapping[str, Draft], findings: Findings
) -> None:
    draft = drafts[node.name]
    for name in node.reviewers:
        if name == node.name and "reviewer" in draft.own:
            problem, hint = "nobody reviews their own work", "name another node, or operator"
        elif name != OPERATOR and name not in config.nodes:
            problem = f"there is no node {name}"
            hint = findings.suggestion(name, config.nodes) or f"write {listing(config.nodes)}"
        else:
            continue
        findings.fault(draft.line_of("reviewer"), f"{draft.subject('reviewer')}: {problem}", hint)
    if (
        node.land == "pull_request"
        and node.forge is None
        and not has_faulty_forge(config, node, drafts)
    ):
        findings.fault(
            draft.line_of("land"),
            f"{node.name} has land: pull_request, but no forge is set up",
            "add `forge: {url: https://github.com/me/app, token: {file: PATH}}`",
        )
    if node.private and (node.owns_the_rest or node.shares or node.forge_top):
        findings.fault(
            draft.line_of("private"),
            f"{node.name} is private, but what it changes is in everyone's sight",
            "give it a folder of its own, with neither `.` nor `shares`, and on no forge",
        )
    if node.workspace != "worktree" and node.kind != "external":
        for setting in sorted(draft.own.intersection(("base", "land", "tests"))):
            if getattr(draft.settings, setting):
                findings.warn(
                    draft.line_of(setting),
                    f"{node.name} has no domain, so its `{setting}` does nothing",
                    "give it a domain, or remove that",
                )
        if node.sandbox:
            _check_single_files(node, draft, findings)


def _check_single_files(node: Node, draft: Draft, findings: Findings) -> None:
    for path in filter(names_a_file, node.domain):
        problem = "can be written but not replaced, so `sed -i` and most editors fail"
        findings.warn(
            draft.line_of("domain"),
            f"{node.name}.domain: {path.name} "
            + (problem if os.path.lexists(path) else "does not exist, and would be made a folder"),
            "for a file, write workspace: worktree; for a folder, create it",
        )
