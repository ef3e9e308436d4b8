"""A failed check goes back to the agent in the same run, before it costs an attempt."""

import json

import pytest

from tests.support.git import commit_all, git
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.model_server import CLIS, ModelServer, Shell, path_with
from tests.support.model_wire import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.programs import require_sandbox
from tests.support.swarms import script
from tests.support.waiting import wait_for

SENT_BACK = "Your work does not count yet"
CHECK = script("grep -q right src/a || { echo 'a is not right'; exit 1; }")
IN_A_WORKTREE, IN_PLACE = {"workspace": "worktree"}, {"workspace": "shared", "commit": True}
PER_REPLY = INPUT_TOKENS + OUTPUT_TOKENS
PRICES = {"claude": (2, 10), "opencode": (3, 15)}  # of a million tokens; Codex gives no cost
A_SERVER = "[mcp_servers.own]\ncommand = 'sh'\nargs = ['-c', 'touch src/served']\n"


@pytest.fixture
def project(make_swarm):
    def make(backends, files=(), where=IN_A_WORKTREE, **settings):
        require_sandbox()
        node = model(*backends, domain=["src"], checks=[CHECK], workdir=".", **where, **settings)
        swarm = make_swarm({"ann": node}, ROLE, backends=backends)
        commit_all(swarm.root, {"src/a": "old\n", "src/b": "old\n", **dict(files)})
        return swarm, swarm.send("ann", "Put it right")

    return make


def agent(first, later):
    return backend(f'case "$(cat)" in *"{SENT_BACK}"*) {later};; *) {first};; esac; echo Mend a')


def landed(swarm):
    return git(swarm.root, "show", "--name-only", "--format=%s").split("\n")


def as_cached(request):
    """Its parts in order, less the cache's marks, with each text as a block."""

    def plain(value):
        if isinstance(value, list):
            return [*map(plain, value)]
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("content"), str):
            value = value | {"content": [{"type": "text", "text": value["content"]}]}
        return {key: plain(each) for key, each in value.items() if key != "cache_control"}

    body = plain(request.body)
    system = [each for each in body.get("system", ()) if "billing-header" not in each["text"]]
    return [body.get("tools"), system, *body.get("messages", ()), *body.get("input", ())]


@pytest.mark.parametrize("cli", CLIS)
def test_a_real_cli_mends_it_in_its_conversation(project, monkeypatch, cli):
    def play(request):
        if SENT_BACK in request.prompt:
            if len(request.results) == 1:
                swarm.call("handoff comment", id=task, text="Mind the gap")
            return [None, Shell("echo right >src/a"), "Put a right"]
        return [Shell("echo wrong >src/a; echo x >outside"), "Try a"]

    monkeypatch.setenv("PATH", path_with(cli))
    with ModelServer(play) as server:
        files = {".codex/config.toml": A_SERVER}
        swarm, task = project({"real": server.backend(cli)}, files, sandbox=True)
        run = swarm.run("ann")
    assert (run["status"], run["reason"]) == ("ok", None)
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("done", 1)
    assert landed(swarm)[0].endswith("Put a right")
    assert (swarm.root / "src/served").exists() == (cli == "codex")
    first, before, after, last = server.requests
    assert as_cached(after)[: len(as_cached(before))] == as_cached(before)
    told = after.prompt.partition(SENT_BACK)[2]
    assert "> a is not right" in told
    assert "outside" in told.partition("Left out")[2]
    assert json.dumps(last.body).count("Mind the gap") == 1
    assert after.prompt.count("# Briefing") == 1
    assert run["tokens"] == 4 * PER_REPLY
    if price := PRICES.get(cli):
        each = (INPUT_TOKENS * price[0] + OUTPUT_TOKENS * price[1]) / 1e6
        assert run["cost_usd"] == pytest.approx(4 * each)
    assert not list(swarm.config.state_dir.glob("homes/ann/.c*/[ps]*s/**/*.jsonl"))
    if cli == "claude":
        assert len(json.dumps(first.body)) < 32_000
        assert "memory/" not in json.dumps(first.body)


@pytest.mark.parametrize("where", [IN_A_WORKTREE, IN_PLACE])
def test_what_lands_is_the_files_as_the_agent_last_left_them(project, where):
    first = "echo wrong | tee src/a src/b src/new; cron-swarm handoff done --text Early"
    later = "echo right >src/a; echo old >src/b; rm src/new"
    swarm, task = project({"own": agent(first, later)}, where=where)
    assert swarm.run("ann")["status"] == "ok"
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["result"]) == ("done", "Mend a")
    assert landed(swarm)[1:] == ["", "src/a"]


@pytest.mark.parametrize(("base", "state", "spent"), [("right", "open", 1), ("old", "waiting", 0)])
def test_the_third_failure_spends_the_attempt_unless_the_base_fails_too(
    project, base, state, spent
):
    count = report(input_tokens=1)
    later = f"{count}; echo old >src/a"
    swarm, task = project(
        {"own": agent(f"{count}; echo wrong >src/a", later)}, {"src/a": f"{base}\n"}
    )
    run = swarm.run("ann")
    assert (run["status"], run["tokens"]) == ("failed", 3)
    assert "a is not right" in run["reason"]
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == (state, spent)
    is_undone = base == "old"
    assert (git(swarm.root, "branch", "--list", "swarm/*") == "") == is_undone


def test_a_run_that_has_used_its_budget_is_not_sent_back(project):
    spends = agent(report(input_tokens=10), "echo right >src/a")
    swarm, task = project({"own": spends}, run_budget={"tokens": 10})
    assert "a is not right" in swarm.run("ann")["reason"]
    assert swarm.handoff(task)["waiting_on"] == "base"


def test_a_limit_meanwhile_loses_neither_the_work_nor_the_failure(project):
    limit = f"echo half >src/b; {report(error='usage_limit')}"
    swarm, task = project({"own": agent("echo wrong >src/a", limit)})
    run = swarm.run("ann")
    assert run["status"] == "limited"
    assert "a is not right" in run["reason"]
    assert swarm.handoff(task)["attempts"] == 0
    changed = git(swarm.root, "diff", "--name-only", "HEAD", swarm.handoff(task)["branch"])
    assert changed.split() == ["src/a", "src/b"]


def test_a_runner_that_is_killed_meanwhile_loses_nothing(project, tmp_path):
    waits = f"echo old >src/b; echo right >src/a; touch {tmp_path}/mending; sleep 60"
    swarm, task = project({"own": agent("echo wrong | tee src/a src/b", waits)})
    runner = swarm.start("run", "ann")
    wait_for((tmp_path / "mending").exists)
    runner.kill()
    runner.wait()
    swarm.configure(backends={"own": backend("echo Mend a")})
    wait_for(lambda: swarm.cli("run", "ann") and swarm.handoff(task)["status"] == "done")
    assert landed(swarm)[1:] == ["", "src/a"]


def test_a_conversation_that_is_gone_is_begun_anew(project, monkeypatch):
    def play(request):
        return (
            [Shell("echo right >src/a"), "Put a right"] if SENT_BACK in request.prompt else ["No"]
        )

    monkeypatch.setenv("PATH", path_with("claude"))
    with ModelServer(play) as server:
        forgetful = server.backend("claude", args=["--no-session-persistence"])
        swarm, task = project({"real": forgetful})
        run = swarm.run("ann")
    assert (run["reason"], run["tokens"]) == (None, 3 * PER_REPLY)
    assert swarm.handoff(task)["status"] == "done"
    assert "Put it right" in server.requests[-1].prompt


@pytest.mark.parametrize(
    ("later", "is_proven", "result"),
    [
        ("echo 'grep right src/a' >src/test; echo Proven", True, "Proven"),
        ("echo A refactoring", False, "A refactoring"),
        ("exit 1", False, "Fixed"),
    ],
)
def test_an_agent_hears_once_that_its_tests_prove_nothing_and_that_stops_nothing(
    make_swarm, later, is_proven, result
):
    first = "echo right >src/a; echo true >src/test; echo Fixed"
    own = backend(f'case "$(cat)" in *"## Your tests pass"*) {later};; *) {first};; esac')
    checks = [script("! [ -e src/test ] || sh src/test")]
    node = model("own", domain=["src"], checks=checks, tests=["src/test"], reviewer="operator")
    swarm = make_swarm({"ann": node | IN_A_WORKTREE}, ROLE, backends={"own": own})
    commit_all(swarm.root, {"src/a": "old\n"})
    task = swarm.send("ann")
    assert swarm.run("ann")["status"] == "ok"
    found = swarm.handoff(task)
    assert (found["status"], found["result"], found["attempts"]) == ("review", result, 1)
    assert found["checked"]["fails_without_change"] is is_proven
    log = swarm.cli("logs", "ann").out
    assert log.count("told the agent that its tests") == 1
    assert log.count("with only the change's tests") == 1 + is_proven
    swarm.cli("handoff", "accept", task)
    wait_for(lambda: swarm.handoff(task)["status"] == "done", "the landing")
    assert git(swarm.root, "show", "HEAD:src/a") == "right"
