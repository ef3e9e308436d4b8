"""Where a forge, or the way to it, does not behave as one would guess."""

import contextlib
from pathlib import Path

import pytest

from swarm.forge.api import Api
from swarm.forge.client import open_forge
from swarm.forge.remote import Remote
from swarm.forge.shapes import ForgeError
from tests.support.forges import PEOPLE
from tests.support.gateways import Recorder, recording
from tests.support.git import use_newest_git, write_files

on_github = pytest.mark.parametrize("forge", ["github"], indirect=True)
on_gitea = pytest.mark.parametrize("forge", ["gitea"], indirect=True)


@pytest.fixture
def config(make_swarm, forge):
    return make_swarm({"fixer": {}}, **forge.config()).config


@on_gitea
def test_a_team_that_only_reads_has_no_say(forge, config):
    call = forge.server._call
    call("POST", "/orgs", username="firm")
    call("POST", "/orgs/firm/repos", name="app")
    config = config._replace(forge=config.forge._replace(url=f"{forge.server.url}/firm/app"))

    def add_team(right, *people):
        units = {"repo.code": right, "repo.pulls": right, "repo.wiki": "read"}
        made = call("POST", "/orgs/firm/teams", name=right, permission="read", units_map=units)
        team = f"/teams/{made.json()['id']}"
        for part in ("repos/firm/app", *(f"members/{name}" for name in people)):
            call("PUT", f"{team}/{part}")
        return team

    def writers(user, *more):
        scopes = ["write:repository", "write:issue", *more]
        name = f"token-{next(numbers)}"
        token = call("POST", f"/users/{user}/tokens", user, name=name, scopes=scopes)
        forge.token_file.write_text(token.json()["sha1"])
        with open_forge(config, config.forge) as client:
            return [name for name in PEOPLE if client.can_write(name)]

    numbers, all_but_the_stranger = iter(range(9)), ["owner", "writer", "bot"]
    add_team("write", "writer", "bot")
    assert writers("bot") == writers("owner") == all_but_the_stranger
    readers = add_team("read", "stranger", "writer")
    for scopes in ((), ("read:organization",)):
        with pytest.raises(ForgeError, match="the team read is hidden"):
            writers("bot", *scopes)
    call("PUT", f"{readers}/members/bot")
    for user in ("bot", "owner"):
        assert writers(user, "read:organization") == all_but_the_stranger


@on_gitea
def test_a_hidden_mention_does_not_end_an_issues_history(forge, config):
    forge.api("POST", "/issues", title="One")
    forge.server._call("POST", "/user/repos", "stranger", name="hidden", private=True)
    mention = f"See {forge.url.removeprefix(forge.server.url + '/')}#1"
    forge.server._call("POST", "/repos/stranger/hidden/issues", "stranger", title="x", body=mention)
    for title in ("Two", "Three"):
        forge.api("PATCH", "/issues/1", title=title)
    with open_forge(config, config.forge) as client:
        client.api._page_size = {"limit": 2}
        assert [step.kind for step in client.issues.steps(1)] == ["retitled"] * 2


@on_github
def test_an_apps_token_is_not_taken_for_a_readers(forge, config):
    [repository] = forge.server.repositories.values()
    repository.bot_is_an_app = True
    with open_forge(config, config.forge) as client:
        assert client.project().can_push


@on_github
@pytest.mark.parametrize(
    ("said", "hint"),
    [
        ("refusing to allow a Personal Access Token to create or update workflow", "workflows"),
        ("error: GH013: Repository rule violations found", "change the rule"),
    ],
)
def test_a_push_that_will_never_be_taken_says_what_to_do(forge, config, said, hint):
    forge.commit("main", {"a": "1"})
    write_files(forge.bare, {"hooks/pre-receive": f"#!/bin/sh\necho {said}; exit 1"})
    remote = Remote(config, config.forge)
    with pytest.raises(ForgeError, match=said) as got:
        remote.push(remote.fetch_base("main"), "work")
    assert hint in got.value.hint


@on_github
def test_the_copy_has_the_forges_hashes_whatever_git_prefers(forge, config, monkeypatch):
    head = forge.commit("main", {"a": "1"})
    use_newest_git(monkeypatch)
    defaults = "[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n"
    write_files(Path.home(), {".gitconfig": defaults})
    assert Remote(config, config.forge).fetch_base("main") == head


@on_github
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("all_proxy", "socks://me:hunter2@127.0.0.1:1"),
        ("https_proxy", "http://me:hunter2#@127.0.0.1:1"),
        ("SSL_CERT_FILE", "/nowhere"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_named(config, monkeypatch, name, value):
    # Only opening is tried, which connects to nothing. This machine is reached with no proxy.
    config = config._replace(forge=config.forge._replace(url="https://forge.invalid/me/app"))
    monkeypatch.setenv(name, value)
    with (
        pytest.raises(ForgeError, match="proxy or certificates") as got,
        open_forge(config, config.forge),
    ):
        pass
    assert "hunter2" not in str(got.value)


@on_github
def test_a_token_in_plain_http_goes_through_no_proxy(config, monkeypatch):
    with recording() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with open_forge(config, config.forge) as client:
            assert client.project().can_push
        Remote(config, config.forge).try_pushing()
    assert proxy.seen == []


@on_github
def test_the_token_follows_no_redirect_and_no_link_to_another_site(config):
    class Moved(Recorder):
        def do_GET(self):  # noqa: N802
            is_list = self.path.endswith("page=1")
            self.send_response(200 if is_list else 302)
            self.send_header("location", f"{elsewhere.url}/moved")
            self.send_header("link", f'<{elsewhere.url}/next>; rel="next"')
            self.send_header("content-length", "3")
            self.end_headers()
            self.wfile.write(b"[1]")

    with recording() as site, recording() as elsewhere:
        site.RequestHandlerClass = Moved
        config = config._replace(forge=config.forge._replace(url=f"{site.url}/me/app"))
        with contextlib.closing(Api(config, config.forge)) as api:
            with pytest.raises(ForgeError, match="302"):
                list(api.each("/issues"))
            assert api.download("/log") == "first,"
        with pytest.raises(ForgeError, match="302"):
            Remote(config, config.forge).default_branch()
    [(line, headers, _)] = elsewhere.seen
    assert line.startswith("GET /moved")
    assert "authorization" not in map(str.lower, headers)


COMMIT = "c" * 40


def without_the_right_to_checks(forge):
    refusal = (403, {}, b'{"message": "Resource not accessible by personal access token"}')
    forge.server.interfere = lambda method, path: (
        refusal if method == "GET" and "check-runs" in path else None
    )


@on_github
@pytest.mark.parametrize("may_read_checks", [True, False])
def test_only_the_newest_run_of_a_workflow_counts_and_no_chore(forge, config, may_read_checks):
    def failures_after(run, conclusion, **fields):
        forge.api("POST", "/actions/runs", head_sha=COMMIT, run=run, **fields)
        job = {"name": "tests", "conclusion": conclusion, "log": ""}
        forge.api("POST", "/check-runs", head_sha=COMMIT, run=run, **job)
        with open_forge(config, config.forge) as client:
            ci = client.ci(COMMIT)
        assert ci.fault is None
        return [each.name for each in ci.failures]

    if not may_read_checks:
        without_the_right_to_checks(forge)
    assert failures_after(1, "failure") == ["tests"]
    assert failures_after(2, "success", workflow_id=2) == ["tests"]
    assert failures_after(3, "success", event="schedule") == ["tests"]
    assert failures_after(4, "skipped") == ["tests"]
    failures_after(5, "cancelled")
    forge.api("POST", "/actions/runs", head_sha=COMMIT, run=6)
    with open_forge(config, config.forge) as client:
        assert client.ci(COMMIT).running == ["CI"]
    assert failures_after(6, "success") == []
    dependabot = {"event": "dynamic", "path": "dynamic/dependabot/dependabot-updates"}
    assert failures_after(7, "failure", workflow_id=3, **dependabot) == []
    assert failures_after(8, "failure", workflow_id=4, event="issue_comment") == []


@on_github
def test_a_run_that_has_no_jobs_is_not_taken_for_silence(forge, config):
    without_the_right_to_checks(forge)
    with open_forge(config, config.forge) as client:
        forge.api("POST", "/actions/runs", head_sha=COMMIT, run=1)
        assert client.ci(COMMIT).running == ["CI"]
        forge.api("POST", "/actions/runs", head_sha=COMMIT, run=1, conclusion="startup_failure")
        assert [each.name for each in client.ci(COMMIT).failures] == ["CI"]
