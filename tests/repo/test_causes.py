"""`doctor` gives each failure of `setup`, a service or a check its own cause and way forward."""

import json
import sys

import pytest

from swarm.base.hosts import Host
from swarm.doctor.causes import Failure, cause_of
from swarm.doctor.lacking_files import Lacking
from swarm.doctor.toolchains import lowest_version
from swarm.gateway.traffic import Calls
from swarm.runner.checks import Ending
from tests.support.git import write_files
from tests.support.internet import PRIVATE, internet_fixture
from tests.support.programs import require
from tests.support.swarms import script

ONE_STORE = pytest.mark.databases("sqlite")
internet = pytest.fixture(internet_fixture)

CLOSED = {"sandbox": True, "network": [], "setup": ["true"]}
DOCTOR = ("doctor", "--current-env", "--worktrees", "--json")


def findings(team):
    return [each for each in team.swarm.cli(*DOCTOR).json["checks"] if each["check"] == "worktree"]


def assert_told(found, expected):
    for finding, (cause, fix) in zip(found, expected, strict=True):
        assert finding["status"] == "failed"
        assert cause in finding["message"].partition("\n")[0].partition("Cause: ")[2]
        assert fix in finding["fix"]


@ONE_STORE
def test_each_failing_check_gets_its_own_cause(make_team, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "data.csv"
    elsewhere.touch()
    connect = (
        "import socket; print('localhost:6379'); socket.create_connection(('127.0.0.1', 6379))"
    )
    cases = [
        ("no-such-linter", "no-such-linter is not on a run's PATH", "have `setup` install it"),
        (script("no-such-tool -v"), "no-such-tool is not on a run's PATH", "cron-swarm install"),
        ("./plain", "./plain cannot be run as it is", "chmod +x"),
        ("bin/never-made", "a fresh checkout has no bin/never-made", "`setup`"),
        ("cat local.ini", "local.ini, which your checkout has and main does not", "commit that"),
        ("cat .env.test", ".env.test: a credential", "/.env.test]`"),
        (f"cat {elsewhere}", "which the sandbox hides", f"`read: [{elsewhere}]`"),
        ([sys.executable, "-c", connect], "a server on port 6379", "`services: {NAME"),
        ([sys.executable, "-c", "import left_pad"], "left_pad is not installed", "in `setup`"),
        (script("echo 'assert 1 == 2'; exit 1"), "fail on main itself", "out of `checks`"),
    ]
    team = make_team({"plain": "true\n"}, **CLOSED, checks=[case[0] for case in cases])
    write_files(team.root, {"local.ini": "", ".env.test": "KEY=1\n"})
    assert_told(findings(team), [case[1:] for case in cases])


@ONE_STORE
def test_a_timeout_is_told_from_a_watch_mode(make_team):
    watching = script("echo 'Waiting for file changes...'; sleep 60")
    team = make_team(setup=["true"], checks=["sleep 60", watching], timeout="2s")
    assert_told(findings(team), [("in time", "`timeout` of a"), ("watch mode", "a single run")])


@ONE_STORE
def test_a_service_that_does_not_start_is_not_taken_for_setup(make_team):
    service = {"command": script("echo 'bad directive'; exit 1"), "port": 6379}
    (found,) = findings(make_team(**CLOSED | {"setup": []}, services={"cache": service}))
    assert_told([found], [("the service does not come up", "foreground")])
    assert "bad directive" in found["message"]


@ONE_STORE
def test_a_failure_on_a_toolchain_that_the_project_rules_out_names_both_versions(make_team):
    require("node")
    files = {"package.json": json.dumps({"engines": {"node": "^998.1 || >=999"}})}
    team = make_team(files, setup=["true"], checks=["true", "false"])
    assert_told(findings(team), [("^998.1 || >=999, and a run's node is ", "first on your PATH")])


@ONE_STORE
def test_each_kind_of_host_gets_its_own_way_forward_and_that_one_works(make_team, internet):
    require("curl")
    mirror, other = (f"curl -fsS https://{each}.example.com/hello" for each in ("private", "other"))
    telemetry = script(f"{other} 2>/dev/null || echo 'AssertionError: 1 != 2'; exit 1")
    checks = [mirror, other, "curl -fsS https://far.example.com:81", telemetry]
    listed = ["private.example.com", "far.example.com:81"]
    team = make_team(**CLOSED | {"network": listed}, checks=checks)

    def tried():
        env = {"HOME": str(team.root.parent), "PATH": "/usr/bin:/bin"}
        return internet.run(team.swarm.command(*DOCTOR), env).json["checks"]

    found = tried()
    expected = [
        (
            f"is allowed, but leads to the private address {PRIVATE}",
            f"network allow {PRIVATE} --node a",
        ),
        ("refused other.example.com", "network allow other.example.com --node a"),
        ("does not answer (cannot reach far.example.com:81", "network and proxy"),
        ("fail on main itself", "fresh clone"),
    ]
    assert_told(found, expected)
    assert [each.get("wanted") for each in found] == [
        {"a": [PRIVATE]},
        {"a": ["other.example.com"]},
        None,
        None,
    ]
    team.set(checks=[mirror])
    team.swarm.call("network allow", host=PRIVATE, node="a")
    assert [each["status"] for each in tried()] == ["ok"]


@ONE_STORE
def test_with_no_setup_only_a_failure_that_a_task_could_mend_is_a_mere_warning(make_team):
    team = make_team(checks=["test -f a/to-be-made", "no-such-linter"])
    assert [each["status"] for each in findings(team)] == ["warning", "failed"]


@ONE_STORE
def test_npm_asks_once_for_a_registry_that_cannot_be_allowed_yet(make_team):
    require("npm")
    fetch = "npm view --loglevel=http --registry=https://packages.example.com left-pad"
    (found,) = findings(team := make_team(**CLOSED | {"setup": [fetch]}))
    assert found["wanted"] == {"a": ["packages.example.com"]}
    once = script('test "${npm_config_fetch_retries-}" = 0')
    team.set(setup=[once])
    assert [each["status"] for each in findings(team)] == ["ok"]
    team.set(network=["packages.example.com"])
    assert [each["status"] for each in findings(team)] == ["failed"]


@ONE_STORE
def test_a_reviewers_setup_is_run_again_only_where_it_could_end_otherwise(make_team):
    setup = [script('test -z "${BROKEN-}"')]
    same = {"command": "true", "setup": setup}
    others = {"same": same, "other": same | {"env": {"BROKEN": "1"}}}
    found = findings(make_team(others=others, setup=setup, reviewer=["same", "other"]))
    assert [each["status"] for each in found] == ["ok", "ok", "failed"]
    assert "of same are those of a, which pass" in found[1]["message"]


OUTPUTS = {
    "ERROR: Package 'app' requires a different Python: 3.11.7 not in '>=3.13'": "wrong version",
    "error: No interpreter found for Python 3.13 in managed installations": "wrong version",
    " ERR_PNPM_UNSUPPORTED_ENGINE  Unsupported environment": "wrong version",
    'error app@1: The engine "node" is incompatible with this module.': "wrong version",
    "ERROR: This version of pnpm requires at least Node.js v22.13": "wrong version",
    "ERROR  Refusing to run pnpm@10.28.0: its signature could not be verified": "wrong version",
    "ERR_PNPM_CI_NOT_IMPLEMENTED  The ci command is not implemented yet": "wrong version",
    "E   locale.Error: unsupported locale setting": "a locale",
    "bash: line 1: no-such-tox: command not found": "no-such-tox is not on",
    "make: no-such-ruff: No such file or directory": "no-such-ruff is not on",
    "/usr/bin/env: 'no-such-bun': No such file or directory": "no-such-bun is not on",
    "error: Failed to spawn: `no-such-mypy`": "no-such-mypy is not on",
    'sudo: The "no new privileges" flag is set': "changes the machine",
    "npm error EROFS: read-only file system, mkdir '/usr/lib/node_modules/x'": "the machine",
    "Cannot connect to the Docker daemon at unix:///var/run/docker.sock.": "needs Docker",
    "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed": "certificate",
    "npm error code E401": "wants a login",
    "Because the current Python version (3.11.7) does not satisfy Python>=3.12": "wrong version",
    "npm warn EBADENGINE Unsupported engine\nnpm error code E404": "does not have a package",
    "ERROR: Could not find a version that satisfies a (from versions: none)": "does not have",
    "Error: connect ECONNREFUSED 127.0.0.1:5432": "port 5432",
    "ssh: Could not resolve hostname example.org: Temporary failure in name resolution": "proxy",
    "Error: Cannot find module 'left-pad'": "left-pad is not installed",
    # These only resemble the ones above.
    "npm warn EBADENGINE Unsupported engine\nnpm error code ERESOLVE": "on main itself",
    "KeyError: user: not found": "on main itself",
    "Error: Cannot find module './missing'": "on main itself",
}


@ONE_STORE
def test_the_usual_tools_own_words_are_understood(make_team):
    node, calls = make_team(**CLOSED).swarm.opened.config.nodes["a"], Calls()
    calls.reached_any = True

    def cause(output, **more):
        ending = Ending("setup", ("sh",), calls, output, **more)
        return cause_of(Failure(node, "main", ending, Lacking([], [], []), None))

    assert {out: want for out, want in OUTPUTS.items() if want not in cause(out).what} == {}
    assert cause("", blamed=[Host("nexus.corp", 443)]).hosts == ("nexus.corp",)
    local = cause("", blamed=[Host("localhost", 8081)])
    assert "`network: [localhost:8081]`" in local.fix
    assert not local.hosts


def test_the_lowest_version_of_a_range():
    wishes = ["^22.13.0 || >=24", ">= 0.10", ">=3.9,!=3.8.1,<4", "<20", "*"]
    assert [*map(lowest_version, wishes)] == [(22, 13, 0), (0, 10), (3, 9), None, None]
