"""One repository on a forge. `open_forge` gives the client for its kind."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, urlsplit

from swarm.base.failures import what_failed
from swarm.config.model import Config, Forge, ForgeKind
from swarm.forge.activity import Activity, activity_since
from swarm.forge.api import Api
from swarm.forge.issues import GiteaIssues, GitHubIssues, Issues
from swarm.forge.shapes import (
    Ci,
    Cursor,
    Failure,
    ForgeError,
    Project,
    Pull,
    Remark,
    instant,
    place_of,
    unless_answered,
)
from swarm.forge.workflow_runs import workflow_runs

_VERDICTS: dict[str, Literal["comment", "approval", "changes"]] = {
    "APPROVED": "approval",
    "CHANGES_REQUESTED": "changes",
    "REQUEST_CHANGES": "changes",
    "COMMENTED": "comment",
    "COMMENT": "comment",
}
_WRITING = ("write", "admin", "owner")
_FAILED_RUNS = ("failure", "timed_out", "startup_failure")
_UNSUCCESSFUL = (*_FAILED_RUNS, "cancelled")
_TIMED_OUT = "exceeded the maximum execution time"
_LOG_KEPT = 6000  # characters
_LOG_SEARCHED = 1_000_000
_LOG_TIMES = r"(?m)^\d{4}-[\d-]+T[\d:.]+Z "


class _Job(NamedTuple):
    name: str
    is_running: bool
    failure: Failure | None


class Client(ABC):
    def __init__(self, api: Api, owner: str) -> None:
        self.api = api
        self._owner = owner
        self._writers: dict[str, bool] = {}

    def project(self) -> Project:
        found = self.api.get("")
        rights = found.get("permissions") or {}
        # GitHub tells an app's token that it has none, not even to read what it has just read.
        return Project(found["default_branch"], rights["push"] if rights.get("pull") else True)

    def address(self) -> str | None:
        """An address of the token's account, for commits. An app's token has no account."""
        with unless_answered(403, 404):
            return self._address_of(self.api.get(f"{self.api.root}/user"))
        return None

    def activity(self, cursor: Cursor | None) -> Activity:
        return activity_since(self.api, cursor)

    def tip(self, branch: str) -> str | None:
        with unless_answered(404):
            commit = self.api.get(f"/branches/{quote(branch)}")["commit"]
            return str(commit.get("sha") or commit["id"])
        return None

    def pull(self, number: int) -> Pull:
        return _pull(self.api.get(f"/pulls/{number}"))

    def pull_from(self, branch: str) -> Pull | None:
        """The newest one from that branch of this repository, open or not."""
        ours = (
            _pull(each)
            for each in self._pulls_near(branch)
            if (each["head"]["repo"] or {}).get("id") == each["base"]["repo"]["id"]
        )
        return next((pull for pull in ours if pull.branch == branch), None)

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        return _pull(
            self.api.send("POST", "/pulls", head=branch, base=base, title=title, body=body)
        )

    def describe_pull(self, number: int, body: str) -> None:
        self.api.send("PATCH", f"/pulls/{number}", body=body)

    def close_pull(self, number: int) -> None:
        self.api.send("PATCH", f"/pulls/{number}", state="closed")

    def comments(self, number: int) -> list[Remark]:
        """Those in a pull request's conversation, which a forge keeps as an issue's."""
        said = self.issues.comments(number)
        return [Remark(f"comment-{each.id}", each.author, each.text) for each in said]

    def reviews(self, number: int) -> list[Remark]:
        """Reviews and their comments on lines, less those that are drafts or were dismissed."""
        reviews = [
            each
            for each in self.api.each(f"/pulls/{number}/reviews")
            if each["state"] in _VERDICTS and not each.get("dismissed")
        ]
        approvals = {each["id"] for each in reviews if each["state"] == "APPROVED"}
        return [
            *(_remark("review", each)._replace(kind=_VERDICTS[each["state"]]) for each in reviews),
            *(
                _line_remark(each, is_approval=each["pull_request_review_id"] in approvals)
                for each in self._line_comments(number, reviews)
            ),
        ]

    def ci(self, commit: str) -> Ci:
        """A list that cannot be read hides no other."""
        jobs: list[_Job] = []
        fault = None
        for read in self._job_lists():
            try:
                jobs += read(commit)
            except ForgeError as error:
                fault = error
        failures = [each.failure for each in jobs if each.failure]
        return Ci(failures, [each.name for each in jobs if each.is_running], not jobs, fault)

    def _job_lists(self) -> list[Callable[[str], Iterator[_Job]]]:
        return [self._statuses]

    def _statuses(self, commit: str) -> Iterator[_Job]:
        for each in self.api.each(f"/commits/{commit}/status", "statuses"):
            name, state = each["context"], each.get("state", each.get("status"))
            failure = Failure(name, _lines(each["description"], each["target_url"]))
            yield _Job(name, state == "pending", failure if state in ("failure", "error") else None)

    def details(self, failure: Failure) -> str:
        return failure.text

    def can_write(self, login: str) -> bool:
        if login not in self._writers:
            self._writers[login] = bool(login) and self._has_write_access(login)
        return self._writers[login]

    def _permission_allows(self, login: str) -> bool:
        with unless_answered(404):  # not a user, as a bot is not
            found = self.api.get(f"/collaborators/{quote(login, safe='')}/permission")
            return found["permission"] in _WRITING
        return False

    @property
    @abstractmethod
    def issues(self) -> Issues: ...

    @abstractmethod
    def _address_of(self, user: Any) -> str: ...

    @abstractmethod
    def _has_write_access(self, login: str) -> bool: ...

    @abstractmethod
    def _pulls_near(self, branch: str) -> Iterator[Any]:
        """Lists pull requests, newest first. Those from the branch are among them."""

    @abstractmethod
    def _line_comments(self, number: int, reviews: list[Any]) -> Iterator[Any]: ...


class GitHub(Client):
    @property
    def issues(self) -> Issues:
        return GitHubIssues(self.api)

    def _job_lists(self) -> list[Callable[[str], Iterator[_Job]]]:
        return [self._statuses, self._check_runs]

    def _check_runs(self, commit: str) -> Iterator[_Job]:
        try:
            runs = [*self.api.each(f"/commits/{commit}/check-runs", "check_runs", filter="latest")]
        except ForgeError as error:
            if error.status != 403:
                raise
            runs = [*self._jobs(commit)]  # a fine-grained token cannot be given the right to those
        else:
            runs = self._that_count(commit, runs)
        another_failed = any(run["conclusion"] in _FAILED_RUNS for run in runs)
        for run in runs:
            failure = _failed_run(run) if run["conclusion"] in _FAILED_RUNS else None
            if run["conclusion"] == "cancelled" and (why := self._timeout(run, another_failed)):
                failure = _failed_run(run, why)
            yield _Job(run["name"], run["conclusion"] is None, failure)

    def _that_count(self, commit: str, runs: list[Any]) -> list[Any]:
        """`filter=latest` drops only the earlier attempts of one run."""
        if any(_is_a_job(run) and run["conclusion"] in _UNSUCCESSFUL for run in runs):
            with unless_answered(403):
                standing, passed_over = workflow_runs(self.api, commit)
                past = {run["check_suite_id"] for run in passed_over}
                kept = [run for run in runs if (run["check_suite"] or {}).get("id") not in past]
                # The run that replaces one may have no jobs yet.
                return kept + [run for run in standing if past and run["conclusion"] is None]
        return runs

    def _timeout(self, run: Any, another_failed: bool) -> str | None:
        """Actions calls a job that ran out of time cancelled, and says so only in an annotation."""
        if not _is_a_job(run):
            return None
        with unless_answered(403):
            said = (
                each["message"] for each in self.api.each(f"/check-runs/{run['id']}/annotations")
            )
            return next((each for each in said if _TIMED_OUT in (each or "")), None)
        # A failure cancels the other jobs of its matrix.
        return None if another_failed else "The job was cancelled, perhaps at its time limit."

    def details(self, failure: Failure) -> str:
        """Includes a job's log, up to its last error. A log may have expired, or be too long."""
        log = ""
        with contextlib.suppress(ForgeError):
            log = self.api.download(f"/actions/jobs/{failure.job}/logs") if failure.job else ""
        before, marker, after = log.rpartition("##[error]")
        log = before + marker + after.partition("\n")[0] if marker else log
        log = re.sub(_LOG_TIMES, "", log[-_LOG_SEARCHED:])
        return _lines(failure.text, what_failed(log, _LOG_KEPT))

    def _jobs(self, commit: str) -> Iterator[Any]:
        """A run has none while it waits for its turn, or if its workflow cannot be read."""
        for run in workflow_runs(self.api, commit).standing:
            jobs = []
            if run["conclusion"] in (*_UNSUCCESSFUL, None):
                jobs = [*self.api.each(f"/actions/runs/{run['id']}/jobs", "jobs")]
            yield from jobs or [run]

    def _address_of(self, user: Any) -> str:
        """Every account has this one, and it gives no private address away."""
        host = (urlsplit(self.api.root).hostname or "").removeprefix("api.")
        return f"{user['id']}+{user['login']}@users.noreply.{host}"

    def _has_write_access(self, login: str) -> bool:
        return self._permission_allows(login)

    def _pulls_near(self, branch: str) -> Iterator[Any]:
        return self.api.each("/pulls", state="all", head=f"{self._owner}:{branch}")

    def _line_comments(self, number: int, reviews: list[Any]) -> Iterator[Any]:
        standing = {review["id"] for review in reviews}
        for each in self.api.each(f"/pulls/{number}/comments"):
            if each["pull_request_review_id"] in standing | {None}:
                yield each


class Gitea(Client):
    @property
    def issues(self) -> Issues:
        return GiteaIssues(self.api)

    def address(self) -> str | None:
        """Without `read:user`, the asker is the one assignee who is shown as `active`."""
        if found := super().address():
            return found
        shown = [user for user in self.api.get("/assignees") if user.get("active")]
        return self._address_of(shown[0]) if len(shown) == 1 else None

    def _address_of(self, user: Any) -> str:
        return str(user["email"])

    def _has_write_access(self, login: str) -> bool:
        """Who can be assigned may write, or is in one of an organization's teams."""
        if all(user["login"] != login for user in self.api.get("/assignees")):
            return False
        with unless_answered(403):  # only an admin may ask, and a team's rights are left out
            if self._permission_allows(login):
                return True
        teams = []
        with unless_answered(405):  # a person's repository
            teams = self.api.get("/teams")
        readers = [each for each in teams if each["units_map"].get("repo.code") not in _WRITING]
        if not readers:
            return True
        for team in (each for each in teams if each not in readers):
            with unless_answered(403):
                if self._is_in(team, login):
                    return True
        return not any(self._is_in(team, login) for team in readers)

    def _is_in(self, team: Any, login: str) -> bool:
        try:
            members = self.api.each(f"{self.api.root}/teams/{team['id']}/members")
            return any(user["login"] == login for user in members)
        except ForgeError as error:
            if error.status != 403:
                raise
            raise ForgeError(
                f"it is not known if {login} may write, since the team {team['name']} is hidden",
                "give forge.token `read:organization`, and add its user to that team",
                status=403,
            ) from None

    def _pulls_near(self, branch: str) -> Iterator[Any]:
        # It cannot filter by branch. What we opened and failed to note is open, or closed lately.
        yield from self.api.each("/pulls", state="open")
        yield from self.api.get("/pulls", state="closed", sort="recentupdate", limit=50)

    def _line_comments(self, number: int, reviews: list[Any]) -> Iterator[Any]:
        for review in reviews:
            if review["comments_count"]:
                for each in self.api.get(f"/pulls/{number}/reviews/{review['id']}/comments"):
                    yield each | {"pull_request_review_id": review["id"]}


_CLIENTS: dict[ForgeKind, type[Client]] = {"github": GitHub, "gitea": Gitea}


@contextlib.contextmanager
def open_forge(config: Config, forge: Forge) -> Iterator[Client]:
    owner = forge.url.split("/")[-2]
    with contextlib.closing(Api(config, forge)) as api:
        yield _CLIENTS[forge.kind](api, owner)


def forge_at(config: Config, url: str, number: int) -> Forge | None:
    """The one that holds the issue or pull request with that address and number."""
    for forge in config.forges:
        if url.lower().startswith(f"{forge.url.lower()}/"):
            return forge
    # A forge writes its public address, which need not be the one by which we reach it.
    for forge in config.forges:
        with open_forge(config, forge) as client:
            if (found := client.issues.find(number)) and found.url == url:
                return forge
    return None


def _pull(found: Any) -> Pull:
    is_merged = bool(found["merged_at"])
    return Pull(
        number=found["number"],
        url=found["html_url"],
        state="merged" if is_merged else found["state"],
        head=found["head"]["sha"],
        merged_as=found.get("merge_commit_sha") if is_merged else None,
        may_conflict=found.get("mergeable") is False,
        # Not by `ref`, which Gitea changes when the branch is deleted.
        branch=found["head"]["label"].rpartition(":")[2],
        base=found["base"]["ref"],
        body=found.get("body") or "",
    )


def _remark(sort: str, found: Any) -> Remark:
    user, at = found["user"] or {}, found.get("created_at") or found.get("submitted_at")
    return Remark(
        key=f"{sort}-{found['id']}",
        author=user.get("login", ""),
        text=found["body"] or "",
        at=instant(at) if at else 0,
        edited_at=instant(found["updated_at"]) if found.get("updated_at") else 0,
        is_bot=user.get("type") == "Bot",
    )


def _line_remark(found: Any, *, is_approval: bool) -> Remark:
    if "line" in found:  # GitHub, which keeps only the original numbers of an outdated comment
        prefix = "" if found["line"] else "original_"
        first, last = found.get(f"{prefix}start_line"), found.get(f"{prefix}line")
        is_old, thread = found.get("side") == "LEFT", found.get("in_reply_to_id") or found["id"]
    else:  # Gitea, where a thread is all that was said on one line
        first, last = None, found["position"] or found["original_position"]
        is_old = not found["position"]
        thread = f"{found['path']} {last} {is_old}"
    return _remark("line", found)._replace(
        kind="approval" if is_approval else "comment",
        place=place_of(found["path"], first, last, is_old=is_old),
        thread=str(thread),
        hunk=found.get("diff_hunk") or "",
    )


def _is_a_job(run: Any) -> bool:
    return "run_id" in run or (run.get("app") or {}).get("slug") == "github-actions"


def _failed_run(run: Any, why: str | None = None) -> Failure:
    said = map(run.get("output", {}).get, ("title", "summary", "text"))
    job = run["id"] if _is_a_job(run) else None
    return Failure(run["name"], _lines(why, *said, run["html_url"]), job)


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
