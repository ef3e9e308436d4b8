"""The rules of a repository that the swarm's commits and branches cannot meet."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from swarm.config.model import Forge
from swarm.forge.api import Api
from swarm.forge.shapes import unless_answered


class Obstacle(NamedTuple):
    rule: str  # completes a sentence that starts with the branch's name
    way_out: str
    is_certain: bool = True  # or else it depends on what we cannot see


_UNSIGNED = Obstacle(
    "takes only signed commits, and the swarm's are not signed",
    "lift that rule, or have a person sign each change before it is merged",
)
_LOCKED = Obstacle("is locked, so no pull request can be merged", "unlock it, or change `base`")
_OWN_APPROVAL = Obstacle(
    "needs an approval, which the token's account cannot give to a pull request that it opened",
    "give the swarm an account of its own, unless someone else reviews",
    is_certain=False,
)
_HIDDEN = Obstacle(
    "is protected by rules that only an admin's token may read",
    "see that they do not ask for signed commits",
    is_certain=False,
)
_PATTERNS = {
    "commit_message_pattern": "commit messages",
    "commit_author_email_pattern": "authors' addresses",
    "committer_email_pattern": "committers' addresses",
    "branch_name_pattern": "branch names",
}
_AGAINST_PUSHES = ("creation", "update", "pull_request", "required_status_checks")


def obstacles_on_base(api: Api, forge: Forge, base: str) -> Iterator[Obstacle]:
    branch, name = api.get(f"/branches/{quote(base)}"), quote(base, safe="")
    approvals = 0
    if forge.kind == "gitea":
        approvals = branch["required_approvals"]
        rule = quote(branch["effective_branch_protection_name"], safe="") or name
        protection = branch["protected"] and _if_shown(api, f"/branch_protections/{rule}")
        if protection and protection["require_signed_commits"]:
            yield _UNSIGNED
    else:
        for rule in _if_shown(api, f"/rules/branches/{name}") or ():
            yield from _against_commits(rule)
            approvals += (rule.get("parameters") or {}).get("required_approving_review_count", 0)
        is_classic = (branch.get("protection") or {}).get("enabled", False)
        protection = is_classic and _if_shown(api, f"/branches/{name}/protection")
        if protection:
            for key, obstacle in (("required_signatures", _UNSIGNED), ("lock_branch", _LOCKED)):
                if protection.get(key, {}).get("enabled"):
                    yield obstacle
            reviews = protection.get("required_pull_request_reviews", {})
            approvals += reviews.get("required_approving_review_count", 0)
    if protection is None:
        yield _HIDDEN
    if approvals and (api.get("").get("permissions") or {}).get("admin"):
        yield _OWN_APPROVAL


def obstacles_on_work(api: Api, forge: Forge, branch: str) -> Iterator[Obstacle]:
    """`branch` need not exist. Gitea tells only of those that do."""
    path = f"/rules/branches/{quote(branch, safe='')}"
    for rule in (forge.kind == "github" and _if_shown(api, path)) or ():
        yield from _against_commits(rule)
        if rule["type"] in _AGAINST_PUSHES:
            yield Obstacle(
                f"is under a `{rule['type']}` rule, which refuses the swarm's pushes",
                "leave `swarm/**` out of that ruleset, or let the token's account bypass it",
            )


def _against_commits(rule: Any) -> Iterator[Obstacle]:
    if rule["type"] == "required_signatures":
        yield _UNSIGNED
    elif what := _PATTERNS.get(rule["type"]):
        given = rule.get("parameters") or {}
        how = f"{'not ' if given.get('negate') else ''}{given.get('operator')}"
        yield Obstacle(
            f"has a rule for {what} ({how} {given.get('pattern')})",
            "see that the swarm's meet it: the agent writes the message, so say it in its prompt",
            is_certain=False,
        )


def _if_shown(api: Api, path: str) -> Any:
    with unless_answered(403, 404):
        return api.get(path)
    return None
