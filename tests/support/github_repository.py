"""A repository's routes in the GitHub stand-in, with the fields that GitHub publishes for them."""

import itertools
import re
import threading
import time
from collections import defaultdict
from urllib.parse import unquote

from tests.support.git import git

_PERMISSIONS = {"owner": "admin", "writer": "write", "bot": "write", "stranger": "read"}
_REVIEW_STATES = {
    "APPROVE": "APPROVED",
    "REQUEST_CHANGES": "CHANGES_REQUESTED",
    "COMMENT": "COMMENTED",
    None: "PENDING",
}
_ROUTES = []


class Refusal(Exception):
    """A status and its message."""


def route(method, pattern):
    return lambda function: _ROUTES.append((method, pattern, function)) or function


def _now():
    # Left to itself, gmtime reads a coarse clock that is some milliseconds behind.
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time()))


class GitHubRepository:
    def __init__(self, bare, url):
        self.bare, self.url = bare, url
        bare.mkdir(parents=True)
        git(bare, "init", "--quiet", "--bare", "--initial-branch=main", "--template=")
        self.bot_is_an_app = False
        self.pulls, self.issues = {}, {}
        self.comments, self.reviews, self.lines = (defaultdict(list) for _ in range(3))
        self.issue_events, self.edited_at = defaultdict(list), {}
        self.statuses, self.check_runs = defaultdict(dict), defaultdict(dict)
        self.workflow_runs = {}
        self._ids = itertools.count(1000)
        self._turn = threading.Lock()

    def answer(self, method, path, user, given):
        for verb, pattern, function in _ROUTES:
            if verb == method and (found := re.fullmatch(pattern, path)):
                with self._turn:
                    return function(self, user, given, *found.groups())
        raise Refusal(404, "Not Found")

    @route("GET", "")
    def repository(self, user, _):
        permissions = {"admin": user == "owner", "push": user != "stranger", "pull": True}
        if self.bot_is_an_app and user == "bot":
            permissions = dict.fromkeys(permissions, False)
        return {"id": 1, "default_branch": "main", "permissions": permissions}

    @route("GET", r"collaborators/([^/]+)/permission")
    def permission(self, user, _, login):
        if user == "stranger":
            raise Refusal(403, "Must have push access to view collaborator permission.")
        if login not in _PERMISSIONS:
            raise Refusal(404, f"{login} is not a user")
        return {"permission": _PERMISSIONS[login], "role_name": _PERMISSIONS[login]}

    @route("GET", "pulls")
    def list_pulls(self, _, given):
        return [
            self._current(pull)
            for pull in reversed(self.pulls.values())
            if given.get("state", "open") in ("all", pull["state"])
            and given.get("head") in (None, pull["head"]["label"])
        ]

    @route("POST", "pulls")
    def open_pull(self, user, given):
        head, base, label = given["head"], given["base"], f"owner:{given['head']}"
        is_too_long = len(given["title"]) > 256 or len(given["body"]) > 65536
        if is_too_long or not (given["title"] and self._tip(head) and self._tip(base)):
            raise Refusal(422, "Validation Failed")
        if self.list_pulls(user, {"head": label}):
            raise Refusal(422, f"A pull request already exists for {label}.")
        if git(self.bare, "rev-list", "--count", f"{base}..{head}") == "0":
            raise Refusal(422, f"No commits between {base} and {head}")
        number = str(len(self.pulls) + len(self.issues) + 1)
        self.pulls[number] = {
            **self._said(user, given),
            "number": int(number),
            "html_url": f"{self.url}/pull/{number}",
            "title": given["title"],
            "state": "open",
            "merged_at": None,
            "merge_commit_sha": None,
            "labels": [],
            "head": {"ref": head, "label": label, "repo": {"id": 1}},
            "base": {"ref": base, "label": f"owner:{base}", "repo": {"id": 1}},
        }
        return {**self._current(self.pulls[number]), "merged": False, "mergeable": None}

    @route("GET", r"pulls/(\d+)")
    def pull(self, user, given, number):
        if number not in self.pulls:
            raise Refusal(404, "Not Found")
        pull = self._current(self.pulls[number])
        mergeable = bool(self._merged_tree(pull)) if pull["state"] == "open" else None
        return {**pull, "merged": bool(pull["merged_at"]), "mergeable": mergeable}

    @route("PATCH", r"pulls/(\d+)")
    def change_pull(self, user, given, number):
        if self._current(self.pulls[number])["merged_at"]:
            raise Refusal(422, "Validation Failed")
        if "base" in given:
            given["base"] = {**self.pulls[number]["base"], "ref": given["base"]}
        self.pulls[number] |= given | {"updated_at": _now()}
        return self.pull(user, {}, number)

    @route("PUT", r"pulls/(\d+)/merge")
    def merge(self, _, given, number):
        pull = self._current(self.pulls[number])
        if pull["state"] != "open" or not (tree := self._merged_tree(pull)):
            raise Refusal(405, "Pull Request is not mergeable")
        base, head = pull["base"]["ref"], pull["head"]["sha"]
        parents = ["-p", base, *(["-p", head] if given["merge_method"] == "merge" else [])]
        sha = git(self.bare, "commit-tree", tree, *parents, "-m", f"{pull['title']} (#{number})")
        git(self.bare, "update-ref", f"refs/pull/{number}/head", head)
        git(self.bare, "update-ref", f"refs/heads/{pull['base']['ref']}", sha)
        pull |= {"state": "closed", "merged_at": "2026-01-01T00:00:00Z", "merge_commit_sha": sha}
        self._touch(number)
        return {"sha": sha, "merged": True}

    @route("GET", "issues")
    def list_issues(self, _, given):
        pulls = (
            self._current(each) | {"pull_request": {"url": ""}} for each in self.pulls.values()
        )
        label = given.get("labels", "").lower()
        return [
            each
            for each in (*pulls, *reversed(self.issues.values()))
            if given.get("state", "open") in ("all", each["state"])
            and (not label or label in (known["name"].lower() for known in each["labels"]))
            and each["updated_at"] >= given.get("since", "")
        ]

    @route("POST", "issues")
    def open_issue(self, user, given):
        if not given["title"]:
            raise Refusal(422, "Validation Failed")
        number = len(self.pulls) + len(self.issues) + 1
        issue = {**self._said(user, given), "number": number, "title": given["title"], "labels": []}
        issue |= {"html_url": f"{self.url}/issues/{number}", "state": "open", "updated_at": _now()}
        return self.issues.setdefault(str(number), issue)

    @route("GET", r"issues/(\d+)")
    def issue(self, user, given, number):
        return self.issues[number]

    @route("PATCH", r"issues/(\d+)")
    def change_issue(self, user, given, number):
        if "title" in given:
            self._did(user, number, "renamed")
        if "body" in given:
            self.edited_at[number] = _now()
        self.issues[number] |= given | {"updated_at": _now()}
        return self.issues[number]

    @route("POST", r"issues/(\d+)/labels")
    def add_labels(self, user, given, number):
        labels = [{"name": name} for name in given["labels"]]
        for label in labels:
            self._did(user, number, "labeled", label=label)
        return self.change_issue(user, {"labels": labels}, number)["labels"]

    @route("DELETE", r"issues/(\d+)/labels")
    def remove_labels(self, user, given, number):
        for label in self.issues[number]["labels"]:
            self._did(user, number, "unlabeled", label=label)
        return self.change_issue(user, {"labels": []}, number)["labels"]

    @route("GET", r"issues/(\d+)/events")
    def list_issue_events(self, user, given, number):
        return self.issue_events[number]

    @route("POST", "graphql")
    def last_edit(self, user, given):
        issue = {"lastEditedAt": self.edited_at.get(str(given["variables"]["number"]))}
        return {"data": {"repository": {"issue": issue}}}

    def _did(self, user, number, event, **more):
        done = {"id": next(self._ids), "event": event, "actor": {"login": user}}
        self.issue_events[number].append(done | {"created_at": _now(), **more})

    @route("GET", r"issues/(\d+)/comments")
    def list_comments(self, user, given, number):
        return self.comments[number]

    @route("POST", r"issues/(\d+)/comments")
    def comment(self, user, given, number):
        self.comments[number].append(self._said(user, given))
        self._touch(number)
        return self.comments[number][-1]

    @route("GET", r"pulls/(\d+)/reviews")
    def list_reviews(self, user, given, number):
        return self.reviews[number]

    @route("POST", r"pulls/(\d+)/reviews")
    def review(self, user, given, number):
        review = {**self._said(user, given), "state": _REVIEW_STATES[given.get("event")]}
        self.reviews[number].append(review)
        self._touch(number)
        for line in given.get("comments", ()):
            place = {"side": "RIGHT", "position": 99, "diff_hunk": "@@ -1 +1 @@\n+one"} | line
            self.lines[number].append(
                {**self._said(user, line), **place, "pull_request_review_id": review["id"]}
            )
        return review

    @route("GET", r"pulls/(\d+)/comments")
    def list_lines(self, user, given, number):
        return self.lines[number]

    @route("POST", r"pulls/(\d+)/comments/(\d+)/replies")
    def reply(self, user, given, number, first):
        [line] = (each for each in self.lines[number] if each["id"] == int(first))
        place = {key: line[key] for key in ("path", "line", "side", "diff_hunk")}
        place["start_line"] = line.get("start_line")
        reply = place | given | {"in_reply_to_id": line["id"]}
        self.review(user, {"event": "COMMENT", "comments": [reply]}, number)
        return self.lines[number][-1]

    @route("GET", r"branches/([^?]+?)(?<!/protection)")
    def branch(self, user, given, name):
        if not (tip := self._tip(name)):
            raise Refusal(404, "Branch not found")
        return {"name": name, "commit": {"sha": tip}}

    @route("GET", r"check-runs/(\d+)/annotations")
    def list_annotations(self, user, given, job):
        runs = (run for each in self.check_runs.values() for run in each.values())
        said = next(run["output"].get("annotations", []) for run in runs if run["id"] == int(job))
        return [{"annotation_level": "failure"} | each for each in said]

    @route("POST", r"statuses/(\w+)")
    def set_status(self, _, given, sha):
        status = {"id": next(self._ids), "description": None, "target_url": None, **given}
        self.statuses[sha][given["context"]] = status
        return status

    @route("GET", r"commits/(.+)/status")
    def combined_status(self, user, given, ref):
        sha = ref if re.fullmatch(r"[0-9a-f]{40}", ref) else self._tip(unquote(ref))
        if not sha:
            raise Refusal(404, "Ref not found")
        statuses = list(self.statuses[sha].values())
        states = {each["state"] for each in statuses}
        state = "success" if states == {"success"} else "pending"
        state = "failure" if states & {"failure", "error"} else state
        return {"sha": sha, "state": state, "total_count": len(statuses), "statuses": statuses}

    @route("POST", "check-runs")
    def set_check_run(self, _, given):
        output = {"title": None, "summary": None, "text": None, **given.get("output", {})}
        run = {"id": next(self._ids), "html_url": f"{self.url}/runs/1", "conclusion": None}
        run["app"] = {"slug": "github-actions" if "log" in given else "another"}
        suite = self.workflow_run(given["head_sha"], given.pop("run", 1)) if "log" in given else {}
        run["check_suite"] = {"id": suite.get("check_suite_id", 0)}
        key = run["check_suite"]["id"], given["name"]
        self.check_runs[given["head_sha"]][key] = run | given | {"output": output}
        return run

    @route("GET", r"commits/(\w+)/check-runs")
    def list_check_runs(self, user, given, sha):
        runs = list(self.check_runs[sha].values())
        return {"total_count": len(runs), "check_runs": runs}

    def workflow_run(self, sha, number, **fields):
        """A check run that was given a `log` stands for a job, in the run with its `run` number."""
        new = {"id": next(self._ids), "check_suite_id": next(self._ids), "head_sha": sha}
        new |= {"run_number": number, "workflow_id": 1, "event": "pull_request", "name": "CI"}
        new |= {"path": ".github/workflows/ci.yml", "html_url": f"{self.url}/runs/{number}"}
        run = self.workflow_runs.setdefault((sha, number), new)
        run.update(fields)
        return run

    @route("POST", "actions/runs")
    def set_workflow_run(self, _, given):
        """GitHub has no such route. Tests make a run with it."""
        return self.workflow_run(given.pop("head_sha"), given.pop("run"), **given)

    @route("GET", "actions/runs")
    def list_workflow_runs(self, user, given):
        runs = []
        for run in reversed(self.workflow_runs.values()):
            if given.get("head_sha") in (None, run["head_sha"]):
                ends = {job["conclusion"] for job in self.list_jobs(user, {}, run["id"])["jobs"]}
                worst = (each for each in (None, "failure", "cancelled", *ends) if each in ends)
                runs.append({"conclusion": next(worst, None)} | run)
        return {"total_count": len(runs), "workflow_runs": runs}

    @route("GET", r"actions/runs/(\d+)/jobs")
    def list_jobs(self, user, given, run_id):
        [run] = (each for each in self.workflow_runs.values() if each["id"] == int(run_id))
        jobs = [
            {"run_id": run["id"]} | {k: job[k] for k in ("id", "name", "conclusion", "html_url")}
            for job in self.check_runs[run["head_sha"]].values()
            if job["check_suite"]["id"] == run["check_suite_id"]
        ]
        return {"total_count": len(jobs), "jobs": jobs}

    @route("GET", r"actions/jobs/(\d+)/logs")
    def log(self, user, given, job):
        runs = (run for each in self.check_runs.values() for run in each.values())
        return next(run["log"] for run in runs if run["id"] == int(job))

    def _said(self, user, given):
        account = {"login": user, "type": "Bot" if user.endswith("[bot]") else "User"}
        dates = {"created_at": _now(), "updated_at": _now()}
        return {"id": next(self._ids), "user": account, "body": given.get("body"), **dates}

    def _touch(self, number):
        if found := self.pulls.get(number) or self.issues.get(number):
            found["updated_at"] = _now()

    def _tip(self, branch):
        file = self.bare / "refs/heads" / branch
        return file.is_file() and file.read_text().strip()

    def _current(self, pull):
        if pull["state"] == "open":
            if tip := self._tip(pull["head"]["ref"]):
                if tip != pull["head"].get("sha"):
                    pull["head"]["sha"], pull["updated_at"] = tip, _now()
            else:
                pull |= {"state": "closed", "updated_at": _now()}
        return pull

    def _merged_tree(self, pull):
        sides = (pull["base"]["ref"], pull["head"]["sha"])
        tree, *conflicts = git(self.bare, "merge-tree", *sides, check=False).splitlines()
        return None if conflicts else tree
