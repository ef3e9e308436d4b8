"""`network:` in swarm.yaml, and what `doctor` says of it."""

import json
from pathlib import Path

import pytest

from swarm.base.errors import BadConfig
from swarm.config.compiler import compile_config
from swarm.config.load import load_config
from swarm.system import sandbox
from tests.support.gateways import recording
from tests.support.git import commit_all
from tests.support.model_nodes import ROLE, backend, model
from tests.support.programs import require_sandbox
from tests.support.swarms import script

CLOSED = {"sandbox": True, "network": []}


def written(tmp_path, settings):
    text = f"name: t\ndefaults:\n  network: [a.com]\nnodes:\n  a:\n    command: 'true'\n{settings}"
    (tmp_path / "swarm.yaml").write_text(text)
    return tmp_path / "swarm.yaml"


@pytest.mark.parametrize(
    ("settings", "network"),
    [
        ("", ("a.com",)),
        ("    network: Open", None),
        ("    network: []", ()),
        ("    network: ['*', '*:22']", ("*", "*:22")),
        ("    network: B.com", ("b.com",)),
        ("    network: ['*.B.com', 'b.com:22', b.com., b.com]", ("*.b.com", "b.com:22", "b.com")),
    ],
)
def test_its_forms(tmp_path, settings, network):
    assert load_config(written(tmp_path, settings)).nodes["a"].network == network


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("    network:\n      - b.com\n      - https://c.com/x", r":9: .*not a host.*write c\.com"),
        ("    network: closed", r":7: .*`\[\]` to close it"),
        ("    network: ['*:http']", ":7: .*not a host"),
        ("    network: [localhost]", ":7: .*needs a port"),
        ("    sandbox: false", ":3: .*nothing can close its network"),
        ("  b: {external: true, network: []}", ":7: b is external"),
    ],
)
def test_a_fault_has_its_line(tmp_path, settings, fault):
    path = written(tmp_path, settings)
    with pytest.raises(BadConfig, match=f"(?s){fault}"):
        compile_config(path, path.read_bytes())


def test_a_missing_program_is_no_fault_of_the_task(make_swarm):
    require_sandbox()
    run = make_swarm({"a": CLOSED | {"command": "no-such-program"}}).run("a")
    assert run["excused"]
    assert run["reason"].startswith("cannot start no-such-program: No such file")


def doctor(swarm, check):
    checks = swarm.cli("doctor", "--current-env", "--quick", "--json").json["checks"]
    return [(each["status"], each["message"]) for each in checks if each["check"] == check]


def test_doctor_proves_it_closed_and_names_the_open_nodes(make_swarm, monkeypatch):
    require_sandbox()
    swarm = make_swarm(
        {"shut": CLOSED | {"command": "true"}, "wide": {"command": "true", "sandbox": True}}
    )
    (warning, wide), (ok, shut) = doctor(swarm, "network")
    assert (warning, wide.split()[0], ok, "shut" in shut) == ("warning", "wide", "ok", True)
    monkeypatch.setattr(sandbox, "_OWN_NETWORK", ())
    assert doctor(swarm, "network")[1] == ("failed", "a run of shut can reach this machine's ports")


def test_doctor_expects_no_name_to_be_refused_where_every_public_host_is_listed(make_swarm):
    require_sandbox()
    swarm = make_swarm({"a": CLOSED | {"command": "true", "network": ["*"]}})
    assert doctor(swarm, "network") == [("ok", "a run of a is refused this machine's ports")]


def test_doctor_names_the_credentials_that_stay_inside(make_swarm):
    require_sandbox()
    login = Path.home() / ".claude/.credentials.json"
    login.parent.mkdir()
    login.write_text(json.dumps({"claudeAiOauth": {"accessToken": "dummy-token"}}))
    backends = {"keyed": {"cli": "codex", "env": {"CODEX_API_KEY": {"file": "~/key"}}}}
    backends["bare"] = {"cli": "codex", "env": {"CODEX_API_KEY": "dummy-key"}}
    (Path.home() / "key").write_text("another-dummy-key")
    swarm = make_swarm({"a": model("claude", "keyed", "bare", **CLOSED)}, ROLE, backends=backends)
    assert doctor(swarm, "credentials") == [
        ("warning", "a closed run of claude can read its subscription login"),
        ("ok", "a closed run of keyed holds no model's key"),
        ("ok", "a closed run of bare holds no model's key"),
    ]
    commit_all(swarm.root)
    told = "a closed run of bare can read CODEX_API_KEY in swarm.yaml, once committed"
    assert doctor(swarm, "credentials")[-1] == ("warning", told)


def test_the_briefing_says_how_to_ask_only_on_a_closed_network(make_swarm):
    nodes = {"shut": model("claude", sandbox=True, network=["a.com"]), "wide": model("claude")}
    swarm = make_swarm(nodes, ROLE)
    assert "closed but for a.com." in swarm.cli("run", "shut", "--dry-run").out
    assert "network" not in swarm.cli("run", "wide", "--dry-run").out


def test_a_fallback_reaches_the_listed_provider_of_the_cli_before_it(make_swarm, monkeypatch):
    require_sandbox()
    with recording() as provider:
        fetch = f"curl -fsS {provider.url}/hello"
        first = {"cli": "claude", "env": {"ANTHROPIC_BASE_URL": provider.url}}
        node = model("first", "second", sandbox=True, checks=[script(f"! {fetch}")])
        node["network"] = [f"localhost:{provider.server_port}"]
        files = ROLE | {"bin/claude": f"#!/bin/sh\n{fetch}; exit 1"}
        swarm = make_swarm({"a": node}, files, backends={"first": first, "second": backend(fetch)})
        (swarm.root / "bin/claude").chmod(0o755)
        monkeypatch.setenv("PATH", f"{swarm.root}/bin:/usr/bin:/bin")
        swarm.send("a")
        run = swarm.run("a")
    assert (run["status"], run["backend"], len(provider.seen)) == ("ok", "second", 1)
