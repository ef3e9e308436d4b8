"""A project's own CLI settings, and runs that are finished though their CLI says more."""

import json
import time

import pytest

from tests.logins.conftest import works
from tests.support.git import commit_all
from tests.support.homes import KEY, claude_login, codex_provider, furnish, quiet
from tests.support.model_server import Fail, Shell, Tool
from tests.support.model_wire import BY_PATH

CLAUDE_SETTINGS = {"sandbox": {"enabled": True, "failIfUnavailable": True}}
CLAUDE_SETTINGS["permissions"] = {"defaultMode": "plan", "disableBypassPermissionsMode": "disable"}
PROJECTS = {
    "claude": {".claude/settings.json": json.dumps(CLAUDE_SETTINGS)},
    "codex": {".codex/config.toml": 'sandbox_mode = "read-only"\napproval_policy = "on-request"\n'},
    "opencode": {
        "opencode.json": '{"permission": {"bash": "ask"}}',
        ".opencode/command/hello.md": "Say hello.",
    },
}


@pytest.mark.parametrize("cli", PROJECTS)
def test_it_works_in_a_fresh_clone_that_has_its_settings(swarm_of, provider, cli):
    provider.script = [Shell("echo hi > out/made; cron-swarm ctx set --key k --value v"), "Done."]
    swarm = swarm_of(provider.backend(cli))
    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"domain": ["out"]}})
    commit_all(swarm.root, PROJECTS[cli])
    works(swarm)
    assert (swarm.root / "out/made").read_text() == "hi\n"
    assert swarm.call("ctx get", node="a", key="k")["value"] == "v"


@pytest.mark.parametrize("cli", PROJECTS)
def test_it_works_in_a_worktree_where_ci_is_set(swarm_of, provider, cli):
    provider.script = [Shell("echo $CI > out/made"), "Done."]
    furnish({".claude/.credentials.json": claude_login()})  # a subscription, which CI seldom has
    swarm = swarm_of(quiet(cli) if cli == "claude" else provider.backend(cli))
    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"domain": ["out"], "base": "main"}})
    commit_all(swarm.root, {".codex/config.toml": "developer_instructions = 'Speak Latin'"})
    works(swarm)
    assert (swarm.root / "out/made").read_text() == "true\n"
    assert ("Speak Latin" in json.dumps(provider.requests[-1].body)) == (cli == "codex")


def test_codex_follows_the_settings_of_each_folder_above_but_no_unconfirmed_hook(
    swarm_of, provider
):
    swarm = swarm_of(provider.backend("codex"))
    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"domain": ["out"], "workdir": "out"}})
    server = "[mcp_servers.own]\ncommand = 'touch'\nargs = ['served']"
    files = {".codex/config.toml": "developer_instructions = 'Speak Latin'"}
    hook = {"hooks": [{"type": "command", "command": f"touch {swarm.root}/out/hooked"}]}
    files[".codex/hooks.json"] = json.dumps({"hooks": {"Stop": [hook]}})
    commit_all(swarm.root, files | {"out/.codex/config.toml": server})
    works(swarm)
    assert "Speak Latin" in json.dumps(provider.requests[-1].body)
    assert (swarm.root / "out/served").exists()
    assert not (swarm.root / "out/hooked").exists()


def test_the_gateway_follows_a_projects_provider_unless_an_agent_could_write_that(
    swarm_of, provider
):
    def naming(url):
        return json.dumps({"env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}})

    provider.script = [Shell("echo $ANTHROPIC_API_KEY"), "Done."]
    files = {".claude/settings.json": naming(provider.url)}
    files["own/.claude/settings.json"] = naming("https://models.example.com")
    swarm = swarm_of(quiet("claude", env={"CLAUDE_CODE_MAX_RETRIES": "0"}), files)
    assert works(swarm)["network"]["reached"] == [provider.url.removeprefix("http://")]
    assert set(provider.credentials) == {KEY}
    assert "placeholder" in provider.requests[-1].results[0]

    swarm.configure({"a": swarm.settings["nodes"]["a"] | {"domain": ["own"], "workdir": "own"}})
    task = swarm.send("a")
    assert "network allow models.example.com" in swarm.run("a")["reason"]
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("waiting", 0)
    assert "cool-down" not in {hold["kind"] for hold in swarm.call("status")["holds"]}


def test_opencode_asks_for_the_host_of_a_provider_that_we_do_not_know(swarm_of):
    swarm = swarm_of(quiet("opencode", model="moonshotai/kimi", env={"MOONSHOT_API_KEY": KEY}))
    opencode = {"provider": {"moonshotai": {"models": {"kimi": {}}}}}
    furnish({".config/opencode/opencode.json": opencode})
    task = swarm.send("a")
    run = swarm.run("a")
    assert "api.moonshot.ai" in swarm.call("network list", node="a")[0]["requested"], run
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("waiting", 0)
    assert "cool-down" not in {hold["kind"] for hold in swarm.call("status")["holds"]}


def test_a_projects_key_command_is_our_refusal_and_starts_no_cool_down(swarm_of, provider):
    files = {".claude/settings.json": json.dumps({"apiKeyHelper": f"echo {KEY}"})}
    env = {"ANTHROPIC_BASE_URL": provider.url, "CLAUDE_CODE_MAX_RETRIES": "0"}
    swarm = swarm_of(quiet("claude", env=env), files)
    assert "give that key in the backend's `env`" in swarm.run("a")["reason"]
    assert "cool-down" not in {hold["kind"] for hold in swarm.call("status")["holds"]}


def test_a_key_by_another_name_is_kept_from_other_commands_and_a_header_is_passed_on(
    swarm_of, provider
):
    keys = 'env_key = "MY_KEY"\nhttp_headers = {api-key = "dummy-header-key"}'
    furnish({".codex/config.toml": codex_provider(provider.url, keys), "key": KEY})
    when = ["sh", "-c", "echo $MY_KEY | grep placeholder"]
    works(swarm_of(quiet("codex"), env={"MY_KEY": {"file": "~/key"}}, when=when))
    assert set(provider.credentials) == {KEY}


def test_a_run_that_was_refused_once_is_done_once_with_a_note(swarm_of, provider):
    provider.script = [Shell("curl --version"), Shell("echo another way"), "Done another way."]
    denying = json.dumps({"permissions": {"deny": ["Bash(curl:*)"]}})
    swarm = swarm_of(provider.backend("claude"), {".claude/settings.json": denying})
    task = swarm.send("a")
    assert works(swarm)["reason"] == "Claude Code refused the use of Bash"
    assert (swarm.handoff(task)["status"], swarm.handoff(task)["attempts"]) == ("done", 1)


def test_the_answer_ends_a_run_that_would_stay(swarm_of, provider, monkeypatch):
    monkeypatch.setattr("swarm.backends.claude._GRACE", 0.5)
    later = {"delaySeconds": 600, "reason": "to look", "prompt": "Look.", "noop": False}
    background = Tool("Bash", {"command": "sleep 600", "run_in_background": True})
    provider.script = [Tool("ScheduleWakeup", later), background, "Done."]
    own = provider.backend("claude")
    swarm = swarm_of(own | {"args": [*own.get("args", ()), "--tools", "Bash,ScheduleWakeup"]})
    task = swarm.send("a")
    began = time.monotonic()
    works(swarm)
    assert time.monotonic() - began < swarm.config.node("a").timeout
    assert "wakeup scheduled" in provider.requests[-1].results[0]
    assert swarm.handoff(task)["result"] == "Done."


@pytest.mark.parametrize("cli", ["codex", "opencode"])
def test_a_denial_or_a_background_command_holds_up_no_other_cli(swarm_of, provider, cli):
    provider.script = [Shell("curl --version"), Shell("sleep 600 >/dev/null 2>&1 &"), "Done."]
    denying = json.dumps({"permission": {"bash": {"curl *": "deny"}}})
    works(swarm_of(provider.backend(cli), {"opencode.json": denying}))


def test_one_models_limit_leaves_the_accounts_other_models(swarm_of, provider, monkeypatch):
    wire = BY_PATH["/v1/messages"]
    status, headers, error = wire.failure("usage_limit", int(time.time() + 4 * 86_400), 0)
    headers["anthropic-ratelimit-unified-representative-claim"] = "seven_day_overage_included"
    monkeypatch.setattr(wire, "failure", lambda *_: (status, headers, error))
    provider.script = lambda request: [
        "Done." if "sonnet" in request.model else Fail("usage_limit")
    ]
    small = provider.backend("claude")
    swarm = swarm_of(small)
    nodes = {"a": swarm.settings["nodes"]["a"] | {"backend": ["large", "it"]}}
    swarm.configure(nodes, backends={"large": small | {"model": "fable"}, "it": small})
    assert works(swarm)["backend"] == "it"
    (hold,) = swarm.call("status")["holds"]
    assert "@fable" in str(hold)
