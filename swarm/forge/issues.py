"""A forge's issues, and who did what to them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from swarm.forge.api import Api
from swarm.forge.shapes import ForgeError, instant, unless_answered

_LAST_EDIT = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}"""


class Issue(NamedTuple):
    number: int
    url: str
    author: str
    title: str
    body: str
    is_open: bool
    labels: frozenset[str]  # in lower case
    updated_at: float
    is_locked: bool


class Comment(NamedTuple):
    id: int  # a later one has a higher id
    author: str
    text: str
    at: float
    edited_at: float

    def says(self, text: str) -> bool:
        """A forge may trim a text, or change its line endings."""
        return self.text.split() == text.split()


class Step(NamedTuple):
    """Something that was done to an issue."""

    id: int
    kind: Literal["labelled", "retitled"]
    by: str
    at: float
    label: str = ""  # in lower case


class Issues(ABC):
    def __init__(self, api: Api) -> None:
        self._api = api

    def is_settled(self, issue: Issue) -> bool:
        """Whether its date's second is over on the forge, so that any new change gets another."""
        return issue.updated_at < self._api.answered_at

    def labelled(self, label: str) -> list[Issue]:
        """The open ones, oldest first."""
        # Commas part the labels of the filter, and Gitea drops one that it does not know.
        wanted = {} if "," in label else {"labels": label}
        listed = self._api.each("/issues", None, state="open", **wanted)
        issues = (_issue(each) for each in listed if not each.get("pull_request"))
        return sorted(each for each in issues if label.lower() in each.labels)

    def find(self, number: int) -> Issue | None:
        """Returns None if it was deleted, or moved to another repository."""
        with unless_answered(301, 404, 410):
            return _issue(self._api.get(f"/issues/{number}"))
        return None

    def comments(self, number: int) -> list[Comment]:
        return sorted(map(_comment, self._api.each(f"/issues/{number}/comments")))

    def comment(self, number: int, text: str) -> Comment:
        return _comment(self._api.send("POST", f"/issues/{number}/comments", body=text))

    def close(self, number: int) -> None:
        self._api.send("PATCH", f"/issues/{number}", state="closed")

    def stood_at(self, comment: Comment, step: Step) -> bool:
        """Whether it read as it does now when that step was taken, to the second."""
        return comment.edited_at <= step.at

    @abstractmethod
    def steps(self, number: int) -> Iterator[Step]:
        """Lists them oldest first."""

    @abstractmethod
    def was_edited_since(self, issue: Issue, at: float) -> bool:
        """Asks about its body. Times are whole seconds, so an edit in that very second counts."""


class GitHubIssues(Issues):
    def steps(self, number: int) -> Iterator[Step]:
        for each in self._api.each(f"/issues/{number}/events"):
            if each["event"] in ("labeled", "renamed"):
                yield _step(each, each["actor"])

    def was_edited_since(self, issue: Issue, at: float) -> bool:
        """Only the GraphQL API tells."""
        found = self._api.graphql(_LAST_EDIT, number=issue.number)
        edited_at = found["repository"]["issue"]["lastEditedAt"]
        return bool(edited_at) and instant(edited_at) >= at


class GiteaIssues(Issues):
    def stood_at(self, comment: Comment, step: Step) -> bool:
        """Its steps are numbered among its comments."""
        return comment.id < step.id and super().stood_at(comment, step)

    def steps(self, number: int) -> Iterator[Step]:
        has_gaps = True  # where a repository that we may not see has mentioned the issue
        for each in self._api.each(f"/issues/{number}/timeline", None, has_gaps):
            is_labelling = each["type"] == "label" and each["body"] == "1" and each["label"]
            if is_labelling or each["type"] == "change_title":
                yield _step(each, each["user"])

    def was_edited_since(self, issue: Issue, at: float) -> bool:
        """Only its web pages tell, and of a private repository they take no token."""
        try:
            found = self._api.get_from_site(f"/issues/{issue.number}/content-history/list")
        except ForgeError as error:
            if not 300 <= error.status < 500:
                raise
            return issue.updated_at > at
        versions = [re.findall(r'datetime="([^"]+)"', v["name"]) for v in found["results"] or ()]
        if not all(versions):
            return issue.updated_at > at
        return any(instant(times[-1]) >= at for times in versions)


def _issue(found: Any) -> Issue:
    return Issue(
        number=found["number"],
        url=found["html_url"],
        author=_login(found["user"]),
        title=found["title"],
        body=found["body"] or "",
        is_open=found["state"] == "open",
        labels=frozenset(label["name"].lower() for label in found["labels"] or ()),
        updated_at=instant(found["updated_at"]),
        is_locked=bool(found.get("locked") or found.get("is_locked")),
    )


def _comment(found: Any) -> Comment:
    at, edited_at = instant(found["created_at"]), instant(found["updated_at"])
    return Comment(found["id"], _login(found["user"]), found["body"] or "", at, edited_at)


def _step(found: Any, user: Any) -> Step:
    label = found["label"]["name"].lower() if found.get("label") else ""
    at = instant(found["created_at"])
    return Step(found["id"], "labelled" if label else "retitled", _login(user), at, label)


def _login(user: Any) -> str:
    return str((user or {}).get("login", ""))
