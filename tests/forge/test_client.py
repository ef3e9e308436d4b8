"""The client, against a real Gitea and the GitHub stand-in."""

import time

import pytest

from swarm.config.model import Forge
from swarm.forge import api
from swarm.forge.client import open_forge
from swarm.forge.shapes import Failure, ForgeError
from tests.support.github import DOWN, rate_limited
from tests.support.waiting import wait_for

COMMIT = "abcd" * 10


def failures_of(client, commit):
    found = client.ci(commit)
    assert found.fault is None
    return found.failures


@pytest.fixture
def config(make_swarm, forge):
    return make_swarm({"fixer": {}}, **forge.config()).config


def test_a_pull_request_from_its_opening_to_its_merge(forge, config):
    forge.commit("main", {"a.py": "1\n2\n3\n"})
    head = forge.commit("swarm/fix", {"a.py": "1\n2\nthree\n"}, start="main")
    with open_forge(config, config.forge) as client:
        assert client.project() == ("main", True)
        assert client.pull_from("swarm/fix") is None
        assert (client.tip("swarm/fix"), client.tip("none")) == (head, None)
        addresses = {"gitea": "bot@example.com", "github": "2+bot@users.noreply.127.0.0.1"}
        assert client.address() == addresses[forge.kind]
        opened = client.open_pull("swarm/fix", "main", "Fix", "Why")
        assert opened[:4] == (1, forge.pulls()[0]["html_url"], "open", head)
        assert client.pull_from("swarm/fix").number == 1
        assert client.pull_from("fix") is None

        ours = client.issues.comment(1, "ours")
        forge.comment(1, "drive-by", by="stranger")
        forge.review(1, "no", lines=[("a.py", 3, "why?")])
        forge.review(1, "fine", "APPROVE", by="owner")
        forge.review(1, "unsent", "PENDING", by="owner", lines=[("a.py", 3, "unsent")])
        remarks = client.comments(1) + client.reviews(1)
        assert remarks[0][:3] == (f"comment-{ours.id}", "bot", "ours")
        assert [each[1:5] for each in remarks[1:]] == [
            ("stranger", "drive-by", "comment", ""),
            ("writer", "no", "changes", ""),
            ("owner", "fine", "approval", ""),
            ("writer", "why?", "comment", "a.py:3"),
        ]
        people = ("owner", "writer", "bot", "stranger", "helper[bot]", "")
        assert [name for name in people if client.can_write(name)] == ["owner", "writer", "bot"]

        assert failures_of(client, head) == []
        forge.status(head, "failure", "flaky", "lint")
        forge.status(head, "success", "", "lint")
        forge.status(head, "pending", "", "slow")
        forge.status(head, "error", "2 failed", "tests")
        assert failures_of(client, head) == [Failure("tests", "2 failed")]

        wait_for(lambda: not client.pull(1).may_conflict)
        forge.merge(1)
        assert client.pull(1)[2:5] == ("merged", head, forge.tip("main"))
        assert client.pull_from("swarm/fix").state == "merged"

        forge.commit("other", {"b.py": ""}, start="main")
        client.close_pull(client.open_pull("other", "main", "Other", "").number)
        assert client.pull(2).state == "closed"
        for context in range(55):
            forge.status(head, "failure", context=f"job {context}")
        assert len(failures_of(client, head)) == 56


def test_a_refused_token_is_named_and_not_shown(forge, config):
    forge.token_file.write_text("not-the-right-token")
    with (
        open_forge(config, config.forge) as client,
        pytest.raises(ForgeError, match="refuses the token") as got,
    ):
        client.project()
    assert "not-the-right-token" not in str(got.value)


@pytest.mark.parametrize(
    ("url", "kind", "root"),
    [
        ("https://github.com/me/app", "github", "https://api.github.com"),
        ("https://acme.ghe.com/me/app", "github", "https://api.acme.ghe.com"),
        ("https://git.example.com/me/app", "github", "https://git.example.com/api/v3"),
        ("https://example.com:3000/git/me/app", "gitea", "https://example.com:3000/git/api/v1"),
    ],
)
def test_where_the_api_is(url, kind, root):
    assert api.api_root(Forge(url, kind, None)) == root


@pytest.mark.parametrize("forge", ["github"], indirect=True)
class TestOnGitHub:
    def test_unchanged_pages_cost_nothing_and_a_new_one_is_found(self, forge, config):
        def read():
            forge.server.requests.clear()
            with open_forge(config, config.forge) as client:
                return len(client.comments(1)), [each[2] for each in forge.server.requests]

        [repository] = forge.server.repositories.values()
        for _ in range(200):
            repository.comment("writer", {"body": "more"}, "1")
        assert read() == (200, [200, 200, 200])
        assert read() == (200, [304, 304, 304])
        forge.comment(1, "the last")
        assert read() == (201, [304, 304, 200])

    def test_check_runs_count_beside_statuses(self, forge, config):
        for name in ("failure", "timed_out", "success", "skipped", "cancelled", None):
            run = {"name": str(name), "conclusion": name, "output": {"summary": "why"}}
            forge.api("POST", "/check-runs", head_sha=COMMIT, **run)
        forge.status(COMMIT, "failure")
        with open_forge(config, config.forge) as client:
            failures = failures_of(client, COMMIT)
        assert [each.name for each in failures] == ["ci", "failure", "timed_out"]
        assert failures[1].text.startswith("why\nhttp")

    @pytest.mark.parametrize("may_read_checks", [True, False])
    def test_a_failed_job_brings_its_log_up_to_the_error(self, forge, config, may_read_checks):
        lines = [*["noise"] * 9999, "\x1b[31mE  1 != 2\x1b[0m", "##[error]Exit 1", "Cleaning up"]
        log = "".join(f"2026-01-01T00:00:00.1234567Z {line}\n" for line in lines)
        forge.api("POST", "/check-runs", head_sha=COMMIT, name="a", conclusion="failure", log=log)
        refusal = (403, {}, b'{"message": "Resource not accessible by personal access token"}')
        if not may_read_checks:
            forge.server.interfere = lambda _, path: refusal if "check-runs" in path else None
        with open_forge(config, config.forge) as client:
            [failure] = failures_of(client, COMMIT)
            assert client.details(failure).endswith("noise\nE  1 != 2\n##[error]Exit 1")
            forge.server.interfere = lambda *_: refusal
            assert client.details(failure) == failure.text

    @pytest.mark.parametrize(
        ("answer", "words", "wait"),
        [
            (lambda: DOWN, "cannot reach", None),
            (lambda: (502, {}, b"<html>"), "502: Bad Gateway", None),
            (lambda: (200, {}, b"<html>"), "did not answer as a forge does", None),
            (lambda: (200, {}, b'"up"'), "did not answer as a forge does", None),
            (lambda: (200, {}, b" " * (api.ANSWER_BYTES + 1)), "over 10 MiB", None),
            (lambda: (301, {"Location": "/elsewhere"}, b""), "has moved", None),
            (lambda: (403, {}, b'{"message": "No\\u001b"}'), r"403: No\\x1b", None),
            (lambda: rate_limited(time.time() + 900), "rate limit", 900),
            (lambda: (429, {"Retry-After": "120"}, b""), "rate limit", 120),
            (lambda: (403, {}, b'{"message": "a secondary rate limit"}'), "rate limit", 60),
        ],
    )
    def test_each_way_to_fail(self, forge, config, answer, words, wait):
        forge.server.interfere = lambda *_: answer()
        with (
            pytest.raises(ForgeError, match=words) as got,
            open_forge(config, config.forge) as client,
        ):
            client.project()
        assert got.value.retry_after == (wait and pytest.approx(wait, abs=30))
        with pytest.raises(ForgeError), open_forge(config, config.forge) as client:
            client.project()
        assert len(forge.server.requests) == (1 if wait else 2)

    def test_a_list_without_end_is_refused(self, forge, config):
        dates = b'"created_at": "2030-01-31T17:00:00Z", "updated_at": "2030-01-31T17:00:00Z"'
        pages = (b'[{"id": %d, "user": null, "body": null, %b}]' % (n, dates) for n in range(99))
        forge.server.interfere = lambda *_: (200, {"Link": '</more>; rel="next"'}, next(pages))
        with (
            open_forge(config, config.forge) as client,
            pytest.raises(ForgeError, match="more than is read"),
        ):
            client.comments(1)
