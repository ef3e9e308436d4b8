"""The swarm's nodes, and the operator's edits to them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bench.month.clock import SCHEDULE

DAILY_TOKENS, RUN_TOKENS = 4200, 2400


class Role(NamedTuple):
    folder: str
    lands_in: str | None  # the operator's checkout, or a repository on the forge
    reviewers: tuple[str, ...] = ()


ROLES = {
    "fixer": Role("src", "checkout", ("reviewer", "operator")),
    "tidier": Role("lib", "checkout"),
    "scribe": Role("notes", "checkout"),
    "plain": Role("drafts", None),
    "writer": Role("docs", "app", ("reviewer",)),
    "web": Role("site", "web"),
}


def role_of(node: str) -> str:
    """A node that is renamed keeps the first word of its name."""
    return node.partition("-")[0]


@dataclass
class Team:
    index: str  # the listed host
    mailbox: str
    web_forge: dict
    replies: str
    is_upgraded: bool = False
    edition: int = 1  # of the checks
    with_setup: set[str] = field(default_factory=lambda: {"fixer", "writer", "reviewer"})
    renames: dict[str, int] = field(default_factory=dict)

    def name(self, role: str, renames_ago: int = 0) -> str:
        count = self.renames.get(role, 0) - renames_ago
        return f"{role}-{count}" if count else role

    def nodes(self) -> dict:
        own = {
            "fixer": {"domain": ["."]},
            "tidier": {"base": "main"},
            "scribe": {"commit": True},
            "plain": {},
            "writer": {"land": "pull_request"},
            "reviewer": {},
        }
        issues = {"issues": "agent"}
        if self.is_upgraded:
            issues["replies"] = self.replies
            own["web"] = {"domain": ["."], "land": "pull_request", "triggers": {"issues": issues}}
            own["web"] |= self.web_forge
        lead = {"schedule": SCHEDULE, "wake": True, "idle": "skip", "max_idle": "30d"}
        lead["budget"] = {"tokens": DAILY_TOKENS}
        lead["triggers"] = {"issues": dict(issues), "mail": {"mail": self.mailbox}}
        lead["children"] = {self.name(role): self._node(role) | own[role] for role in own}
        return {"lead": self._node("lead") | lead}

    def _node(self, role: str) -> dict:
        node = {"prompt": "role.md"}
        if role in self.renames:
            node["renamed_from"] = self.name(role, renames_ago=1)
        if role in ROLES:
            node["domain"] = [ROLES[role].folder]
        if role == "plain":  # it has no settings at all
            return node
        # A loop ends at ten calls, before its run_budget does.
        node |= {"network": [self.index], "wake_gap": "1s", "max_repeats": 5}
        node["run_budget"] = {"tokens": RUN_TOKENS}
        if role in self.with_setup:
            node["setup"] = [f"curl -sf --create-dirs -o .venv/fetched http://{self.index}/files/"]
        if role in ROLES:
            node["checks"] = [f"./check.sh http://{self.index}/checked/{self.edition}"]
            if reviewers := ROLES[role].reviewers:
                node["reviewer"] = [*map(self.name, reviewers)]
        return node
