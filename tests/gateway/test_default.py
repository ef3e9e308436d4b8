"""A model node's network is closed with no setting, and its backend still finds its model."""

import re
from pathlib import Path

import pytest

from swarm.config.load import load_config
from swarm.gateway.clis.start import Start
from swarm.gateway.closed import _rerouter
from swarm.gateway.routes import Routing
from tests.support.gateways import recording
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.programs import require, require_sandbox
from tests.support.swarms import script

HOST = "models.example.com"


@pytest.fixture
def site(monkeypatch):
    """Every name that the gateway resolves leads to it."""
    require_sandbox()
    require("curl")
    monkeypatch.setattr("swarm.gateway.upstream._resolve", lambda _: ["127.0.0.1"])
    monkeypatch.setenv("no_proxy", "*")
    with recording() as started:
        yield started


def swarm_on(make_swarm, *backends, **settings):
    named = {f"b{number}": each for number, each in enumerate(backends)}
    return make_swarm({"a": model(*named, sandbox=True, **settings)}, ROLE, backends=named)


def requested(swarm):
    return swarm.call("network list", node="a")[0]["requested"]


def cool_downs(swarm):
    return [hold for hold in swarm.call("status")["holds"] if hold["kind"] == "cool-down"]


def test_only_a_sandboxed_model_node_is_closed_with_no_setting(make_swarm):
    nodes = {
        "plain": model("claude", sandbox=True),
        "blank": model("claude", sandbox=True, network=None),
        "opened": model("claude", sandbox=True, network="open"),
        "bare": model("claude"),
        "script": {"command": "true", "sandbox": True},
        "outside": {"sandbox": True},
    }
    swarm = make_swarm(nodes, ROLE)
    closed = [name for name, node in swarm.config.nodes.items() if node.network == ()]
    assert closed == ["plain", "blank"]
    assert swarm.cli("validate", "--json").json["closed_by_default"] == closed
    assert re.search(r'plain.*blank.*`network: \["\*"\]`', swarm.cli("validate").out)
    swarm.configure(defaults={"network": "open"})
    assert swarm.config.nodes["plain"].network is None
    assert swarm.cli("validate", "--json").json["closed_by_default"] == ["blank"]


def test_the_readmes_first_example_is_closed_and_does_not_say_so(tmp_path):
    example = (Path(__file__).parents[2] / "README.md").read_text().split("```yaml")[1]
    (tmp_path / "swarm.yaml").write_text(example.partition("```")[0])
    (tmp_path / "prompts").mkdir()
    for name in ("lead", "worker"):
        (tmp_path / f"prompts/{name}.md.j2").write_text("Work.")
    nodes = load_config(tmp_path / "swarm.yaml").nodes.values()
    assert [(node.network, node.closed_by_default) for node in nodes] == [((), True)] * 2


def test_doctor_warns_a_node_that_has_run_on_an_open_network(make_swarm):
    require_sandbox()
    swarm = swarm_on(make_swarm, backend("echo done"), network="open")
    assert swarm.run("a")["network"] is None
    swarm.configure({"a": model("b0", sandbox=True), "new": model("b0", sandbox=True)})
    checks = swarm.cli("doctor", "--current-env", "--quick", "--json").json["checks"]
    old, new = (each for each in checks if "closed by default" in each["message"])
    assert (old["status"], old["message"].endswith(": a"), new["status"]) == ("warning", True, "ok")
    assert '`network: ["*"]`' in old["fix"]


def test_the_provider_in_a_backends_entry_is_open_to_it_and_not_to_a_check(make_swarm, site):
    far = f"http://gpu.lan:{site.server_port}"
    ask = backend('curl -fsS "$MODEL_URL/1"; curl -fsS "$0/2"; ! curl -fs "$SHOP_URL"; echo done')
    ask |= {"env": {"MODEL_URL": site.url}, "args": [far]}
    check = script(f"! curl -fs {site.url}/3 && ! curl -fs {far}/4")
    shop = {"SHOP_URL": f"http://shop.lan:{site.server_port}"}
    swarm = swarm_on(make_swarm, ask, checks=[check], env=shop)
    swarm.send("a")
    assert (swarm.run("a")["status"], len(site.seen)) == ("ok", 2)


def test_a_backend_that_is_refused_its_model_asks_and_costs_nothing(make_swarm, site):
    host = f"{HOST}:{site.server_port}"
    fails = report(error="auth", message="status 403")
    ask = backend(f"curl -fsS http://{host}/ >&2 || {{ {fails}; exit 1; }}; echo done")
    swarm = swarm_on(make_swarm, ask, network=[f"localhost:{site.server_port}"])
    task = swarm.send("a")
    run = swarm.run("a")
    assert f"cron-swarm network allow {host} --node a" in run["reason"]
    assert (requested(swarm), cool_downs(swarm)) == ([host], [])
    assert [swarm.handoff(task)[each] for each in ("status", "attempts")] == ["waiting", 0]

    assert swarm.cli("network", "allow", host, "https://x.example.com", "--node", "a").code == 2
    assert requested(swarm) == [host]  # all or none
    allowed = swarm.cli("network", "allow", host, "x.example.com", "--node", "a", "--json")
    assert allowed.json["allowed"] == [host, "x.example.com"]
    assert swarm.run("a")["status"] == "ok"
    assert swarm.handoff(task)["result"] == "done"


def test_a_local_model_is_given_its_line_and_a_fallback_its_turn(make_swarm, site):
    local = backend(f"curl -sS {site.url}")
    swarm = swarm_on(make_swarm, local)
    task = swarm.send("a")
    assert f"add `network: [localhost:{site.server_port}]` to a" in swarm.run("a")["reason"]
    assert [swarm.handoff(task)[each] for each in ("status", "attempts")] == ["open", 0]

    backends = {"far": backend(f"curl -sS https://{HOST}"), "spare": backend("echo spared")}
    swarm.configure({"a": model(*backends, sandbox=True)}, backends=backends)
    assert swarm.run("a")["answer"] == "spared"
    assert (requested(swarm), cool_downs(swarm), site.seen) == ([HOST], [], [])


def test_a_failure_of_the_provider_is_not_put_down_to_a_refusal_beside_it(make_swarm, site):
    calls = f'curl -s http://{HOST}; curl -s "$MODEL_URL"; {report(error="network")}'
    swarm = swarm_on(make_swarm, backend(calls) | {"env": {"MODEL_URL": site.url}})
    swarm.run("a")
    assert (requested(swarm), len(cool_downs(swarm))) == ([], 1)


def test_a_when_that_is_refused_its_host_is_not_taken_for_a_no(make_swarm, site):
    when = script(f"curl -fs http://{HOST}/ | grep -q news")
    swarm = swarm_on(make_swarm, backend("echo done"), when=when)
    run = swarm.run("a")
    assert (run["status"], f"it was refused {HOST}" in run["reason"]) == ("failed", True)
    assert requested(swarm) == [HOST]


def test_a_triggers_command_asks_for_its_host(make_swarm, site):
    node = model("claude", sandbox=True, budget={"usd": 1})
    node["triggers"] = {"feed": {"command": f"curl -fs http://{HOST}/"}}
    swarm = make_swarm({"a": node}, ROLE)
    swarm.cli("daemon", "--once")
    assert requested(swarm) == [HOST]


def test_a_machine_with_no_network_namespaces_is_told_the_line(make_swarm, monkeypatch):
    denies = f"""#!/bin/sh
        [ "$1" = --args ] && {{ echo 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1; }}
        exec {require("bwrap")} "$@"
    """
    require_sandbox()
    swarm = make_swarm({"a": model("claude", sandbox=True)}, ROLE | {"bin/bwrap": denies})
    monkeypatch.setenv("PATH", f"{swarm.root}/bin:/usr/bin:/bin")
    run = swarm.run("a")
    assert (run["excused"], "`network: open`" in run["reason"]) == (True, True)


@pytest.mark.parametrize(
    ("argv", "env", "host"),
    [
        (
            "claude",
            {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1"},
            "bedrock-runtime.eu-west-1.amazonaws.com:443",
        ),
        (
            "claude",
            {"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "global"},
            "aiplatform.googleapis.com:443",
        ),
        (
            "claude",
            {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "mine"},
            "mine.services.ai.azure.com:443",
        ),
        ("codex --oss -", {}, "localhost:11434"),
        ("codex --oss --local-provider lmstudio -", {}, "localhost:1234"),
        ("codex --oss -", {"CODEX_OSS_BASE_URL": "http://gpu.lan:8000/v1"}, "gpu.lan:8000"),
        ("opencode -m google/gemini", {}, "generativelanguage.googleapis.com:443"),
        ("opencode -m azure/gpt", {"AZURE_RESOURCE_NAME": "mine"}, "mine.openai.azure.com:443"),
    ],
)
def test_a_cli_is_let_through_to_the_provider_that_its_settings_name(argv, env, host):
    cli, routing = argv.split()[0], Routing({})
    _rerouter(cli).reroute(Start(argv.split(), dict(env), cli, []), routing)
    assert (str(routing.direct[0]), routing.routes) == (host, {})
