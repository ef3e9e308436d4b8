"""A host that a failing command was refused takes the blame only when it is the cause."""

import pytest

from swarm.base.hosts import Host
from swarm.gateway.blame import hosts_it_speaks_of, shows_another_fault
from tests.support.git import commit_all
from tests.support.model_nodes import ROLE, backend, model
from tests.support.programs import require, require_sandbox
from tests.support.swarms import script

API, TELEMETRY = Host("api.example.com", 443), Host("stats.example.org", 443)
TUNNEL = "Tunnel connection failed: 403 cron-swarm: api.example.com is not allowed"
PING = "curl -fsS https://stats.example.org"


@pytest.mark.parametrize(
    ("output", "blamed"),
    [
        (f"E   requests.exceptions.ProxyError: {TUNNEL}\nFAILED t.py::test_it", [API]),
        (f"WARNING: Retrying after OSError('{TUNNEL}')\nERROR: No matching distribution", [API]),
        ("error: Failed to fetch: `https://api.example.com/simple/`", [API]),
        ("page.goto: net::ERR_TUNNEL_CONNECTION_FAILED at https://api.example.com/", [API]),
        ("TypeError: fetch failed\n  Proxy response (403) !== 200", [API, TELEMETRY]),
        ("curl: (56) CONNECT tunnel failed, response 403", [API, TELEMETRY]),
        ("", []),
        ("the total is wrong", []),
        ("warning: could not reach stats.example.org\nthe total is wrong", []),
        ("[12:34:0101/120000.1:ERROR:a.cc(1)] net::ERR_TUNNEL_CONNECTION_FAILED\nwrong", []),
        ("cannot send to stats.example.org\nAssertionError: 2 != 3", []),
        ("cannot send to stats.example.org\nE   KeyError: 'total'", []),
        ("cannot send to stats.example.org\na.ts(1,2): error TS2322: not assignable", []),
        ("E   assert 'api.example.com' == 'example.com'", []),
        ("no page at myapi.example.com", []),
    ],
)
def test_the_output_must_give_it_as_the_cause(output, blamed):
    refused = [API, TELEMETRY]
    is_innocent = shows_another_fault(refused, output)
    assert ([] if is_innocent else hosts_it_speaks_of(refused, output, 1)) == blamed


def test_a_browsers_telemetry_does_not_keep_a_failure_from_the_agent(make_swarm):
    require_sandbox()
    browse = f"{require('chromium')} --headless --no-sandbox --dump-dom http://localhost:8000/"
    failure = r"{ printf '\033[31mAssertionError: no welcome\033[0m\n'; exit 1; }"
    check = script(f"curl -s https://stats.example.org || :; {browse} | grep Welcome || {failure}")
    agent = (
        'case "$(cat)" in *"> AssertionError: no welcome\n"*) echo Welcome;; esac >site/index.html'
    )
    site = {"command": "python3 -m http.server 8000 --directory site", "port": 8000}
    node = model("it", sandbox=True, domain=["site"], workspace="worktree", checks=[check])
    swarm = make_swarm(
        {"a": node | {"services": {"site": site}}},
        ROLE,
        backends={"it": backend(f"{agent}; echo Greet")},
    )
    commit_all(swarm.root, {"site/index.html": "Soon\n"})
    task = swarm.send("a")
    assert "stats.example.org" in swarm.run("a")["network"]["refused"]
    assert (swarm.handoff(task)["status"], swarm.call("approval list")) == ("done", [])


def test_a_request_that_is_pending_anyway_holds_no_other_failure(make_swarm):
    require_sandbox()
    node = {"command": "true", "sandbox": True, "network": [], "checks": [PING]}
    swarm = make_swarm({"a": node})
    first = swarm.send("a", "Needs the host")
    assert "because the closed network refused it stats.example.org" in swarm.run("a")["reason"]
    check = script(f"{PING} || :; echo 'AssertionError: 2 != 3'; exit 1")
    swarm.configure({"a": node | {"checks": [check]}})
    second = swarm.send("a", "Is wrong")
    assert "refused it stats.example.org, but" in swarm.run("a")["reason"]
    states = [
        (swarm.handoff(each)["status"], swarm.handoff(each)["attempts"]) for each in (first, second)
    ]
    assert states == [("waiting", 0), ("open", 1)]
