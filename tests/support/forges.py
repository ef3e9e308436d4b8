"""A repository on a forge, and the people there. The `forge` fixture gives one of each kind.

`owner` and `writer` may write, as may `bot`, whose token the swarm gets. `stranger` may not.
"""

import itertools

import httpx2

from tests.support.git import commit_all, git
from tests.support.waiting import wait_for

PEOPLE = ("owner", "writer", "bot", "stranger")
HTTP = httpx2.Client(timeout=60, trust_env=False)
_numbers = itertools.count(1)


class Hosted:
    def __init__(self, server, folder):
        self.server, self.kind = server, server.kind
        name = f"app{next(_numbers)}"
        self.bare = server.create(name)  # for reading with git
        self.url = f"{server.url}/owner/{name}"
        self._api = f"{server.api_url}/repos/owner/{name}"
        self._folder = folder
        self.token = server.tokens["bot"]
        self.token_file = folder / "forge-token"
        self.token_file.write_text(self.token + "\n")
        self.token_file.chmod(0o600)

    def config(self):
        token = {"file": str(self.token_file)}
        return {"forge": {"url": self.url, "kind": self.kind, "token": token}}

    def request(self, method, path, /, by="owner", **fields):
        headers = {"Authorization": f"Bearer {self.server.tokens[by]}"}
        return HTTP.request(method, self._api + path, json=fields or None, headers=headers)

    def api(self, method, path, /, by="owner", **fields):
        response = self.request(method, path, by, **fields)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def push(self, folder, what="HEAD:refs/heads/main", *options):
        """As the owner, from a checkout."""
        login = f"://owner:{self.server.tokens['owner']}@"
        git(folder, "push", "--quiet", *options, self.url.replace("://", login) + ".git", what)

    def commit(self, branch, files, start=None):
        """A person's commit, on a new branch if `start` names the one that it comes from."""
        clone = self._folder / f"person{next(_numbers)}"
        git(self._folder, "init", "--quiet", "--template=", clone)
        if start or self.tip(branch):
            bundle = clone / ".git/bundle"
            git(self.bare, "bundle", "create", "--quiet", bundle, start or branch)
            git(clone, "pull", "--quiet", bundle, start or branch)
        commit_all(clone, files, "A person's commit")
        self.push(clone, f"HEAD:refs/heads/{branch}")
        return git(clone, "rev-parse", "HEAD")

    def tip(self, branch):
        return git(self.bare, "rev-parse", "-q", "--verify", f"refs/heads/{branch}", check=False)

    def branches(self):
        return git(self.bare, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split()

    def file(self, branch, name):
        return git(self.bare, "show", f"{branch}:{name}")

    def pulls(self):
        return sorted(self.api("GET", "/pulls?state=all"), key=lambda pull: pull["number"])

    def comment(self, number, text, by="writer"):
        self.api("POST", f"/issues/{number}/comments", by, body=text)

    def review(self, number, text, verdict="REQUEST_CHANGES", by="writer", lines=()):
        """`verdict` may be COMMENT, APPROVE or PENDING too. A line is `(path, number, text)`."""
        is_gitea = self.kind == "gitea"
        at = "new_position" if is_gitea else "line"
        comments = [{"path": path, at: line, "body": body} for path, line, body in lines]
        event = {"APPROVE": "APPROVED"} if is_gitea else {"PENDING": None}
        fields = {"body": text, "event": event.get(verdict, verdict), "comments": comments}
        self.api("POST", f"/pulls/{number}/reviews", by, **fields)

    def status(self, commit, state, text="", context="ci"):
        self.api("POST", f"/statuses/{commit}", state=state, description=text, context=context)

    def merge(self, number, how="squash"):
        method, field = ("POST", "Do") if self.kind == "gitea" else ("PUT", "merge_method")
        path = f"/pulls/{number}/merge"
        wait_for(lambda: self.request(method, path, **{field: how}).is_success, "the merge")

    def close(self, number):
        self.api("PATCH", f"/pulls/{number}", state="closed")
