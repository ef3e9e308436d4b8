"""What a forge tells us, the same for every kind."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple, TypedDict

from swarm.base.errors import SwarmError


class ForgeError(SwarmError):
    """The forge cannot be reached, or refuses us. No agent is to blame."""

    code = "forge"

    def __init__(
        self, message: str, hint: str, *, status: int = 0, retry_after: float | None = None
    ) -> None:
        super().__init__(message, hint)
        self.status = status
        self.retry_after = retry_after  # set by a rate limit


class BranchQueued(ForgeError):
    """A branch takes no push while it is in a merge queue."""


@contextlib.contextmanager
def unless_answered(*statuses: int) -> Iterator[None]:
    """Leaves the block if the forge answers with one of these."""
    try:
        yield
    except ForgeError as error:
        if error.status not in statuses:
            raise


class Project(NamedTuple):
    default_branch: str
    can_push: bool


class Pull(NamedTuple):
    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    head: str  # a commit
    merged_as: str | None  # a commit on the base
    may_conflict: bool  # Gitea says so of a draft too, and while it is still finding out
    branch: str
    base: str
    body: str = ""


class Remark(NamedTuple):
    """A comment, a review, or a review's comment on a line."""

    key: str  # unique in its repository
    author: str
    text: str
    kind: Literal["comment", "approval", "changes"] = "comment"
    place: str = ""  # a file, its lines, and their side if that is the old one
    thread: str = ""  # shared by a comment on a line and the replies to it
    hunk: str = ""  # the diff that ends at those lines
    at: float = 0
    edited_at: float = 0
    is_bot: bool = False


def place_of(path: str, first: int | None, last: int | None, *, is_old: bool) -> str:
    lines = "-".join(str(each) for each in dict.fromkeys((first, last)) if each)
    return f"{path}:{lines}{', before the change' if is_old else ''}" if lines else path


class Failure(NamedTuple):
    """A commit status or a check run that failed."""

    name: str
    text: str
    job: int | None = None  # of GitHub Actions, which has a log


class Ci(NamedTuple):
    """What CI says of a commit."""

    failures: list[Failure]
    running: list[str]  # names
    is_silent: bool  # nothing has reported yet, if anything ever will
    fault: ForgeError | None = None  # why a part of it could not be read


class Cursor(TypedDict):
    """How far the changes on a forge have been read, by the forge's clock."""

    at: float
    seen: dict[str, float]  # the date of each issue or pull request that changed just before


def instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()
