"""Each right that the token needs, tried by a request that changes nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from swarm.config.model import Forge
from swarm.forge.api import Api
from swarm.forge.shapes import ForgeError, unless_answered


class Right(NamedTuple):
    what: str  # completes "the token may not …"
    on_github: str  # its name in a fine-grained token
    on_gitea: str
    attempt: Callable[[], object]


def missing_rights(api: Api, forge: Forge, base: str, *, takes_issues: bool) -> Iterator[Right]:
    """Each is tried whatever became of the others. An outage is raised."""
    for right in _rights(api, forge, base, takes_issues=takes_issues):
        try:
            right.attempt()
        except ForgeError as error:
            # Gitea answers 404 where a repository has pull requests or issues turned off.
            if error.status not in (403, 404, 410):
                raise
            yield right


def _rights(api: Api, forge: Forge, base: str, *, takes_issues: bool) -> Iterator[Right]:
    read, code, issue = partial(partial, api.get), "write:repository", "write:issue"
    yield Right("read pull requests", "Pull requests: write", code, read("/pulls"))
    empty_pull = partial(_refused_as_empty, api, "/pulls", head=base, base=base)
    yield Right("open pull requests", "Pull requests: write", code, empty_pull)
    yield Right("read issues and comments", "Issues: read", issue, read("/issues"))
    if takes_issues or forge.kind == "gitea":  # where a pull request's comments are an issue's
        empty_issue = partial(_refused_as_empty, api, "/issues")
        yield Right("comment on issues and close them", "Issues: write", issue, empty_issue)
    statuses = read(f"/commits/{quote(base, safe='')}/status")
    yield Right("read CI's statuses", "Commit statuses: read", code, statuses)
    if forge.kind == "github":
        yield Right("read CI's jobs and logs", "Actions: read", code, read("/actions/runs"))
    yield Right("ask who has write access", "Metadata: read", code, partial(_writers, api, forge))


def _refused_as_empty(api: Api, path: str, **fields: object) -> None:
    """Nothing is made without a title, and a forge checks the token's rights before that."""
    with unless_answered(422):
        api.send("POST", path, title="", body="", **fields)


def _writers(api: Api, forge: Forge) -> None:
    if forge.kind == "gitea":
        api.get("/assignees")
        return
    with unless_answered(404):  # an organization is no user
        api.get(f"/collaborators/{forge.url.split('/')[-2]}/permission")
