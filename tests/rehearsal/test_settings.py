"""What of the config and the store goes into a rehearsal."""

import ast
import inspect
import json

import pytest

from swarm.config.load import load_config
from swarm.config.model import Backend, Config, Node
from swarm.rehearsal import rows, settings
from swarm.rehearsal.files import Mirror
from swarm.store.schema import all_tables
from tests.support.homes import furnish
from tests.support.model_nodes import ROLE, model

# No run gets a path, a command or a secret by way of these, or we only read the real one.
UNCHANGED = {
    Node: """name parent children kind prompt vars schedule hours wake wake_gap wake_cap catch_up
        description owns_the_rest timeout max_attempts handoff_limit idle max_idle budget run_budget
        max_repeats max_memory stale_after renamed_from private workspace commit base land reviewers
        deploys triggers offers open_team rubric closed_by_default forge_workdir""",
    Backend: "name cli model acp price",
    Config: """digest name timezone shared_storage operator_emails operator_tasks daily_summary
        retention open_team top_level renames private_nodes triggered_nodes""",
}
# A rehearsal's runs must not use these, or do not read them.
LEFT_BEHIND = """Credential Receipt Deploy Arrival UnconfirmedTask Hold Outbox Thread ThreadToken
    Reply Showing LastUpkeep Machine Problem Usage HandoffWords"""


@pytest.mark.parametrize(
    ("record", "variable"), [(Node, "node"), (Backend, "bare"), (Config, "config")]
)
def test_each_setting_is_changed_for_a_rehearsal_or_listed_as_harmless(record, variable):
    source = inspect.getsource(settings.scratch_config) + inspect.getsource(settings._scratch_node)
    calls = (each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.Call))
    changed = {
        keyword.arg
        for call in calls
        if ast.unparse(call.func) in (f"{variable}._replace", f"{record.__name__.lower()}._replace")
        for keyword in call.keywords
    }
    assert set(record._fields) - changed == set(UNCHANGED[record].split())


def test_each_table_is_copied_or_listed_as_left_behind():
    left = {table.__name__ for table in all_tables()} - vars(rows).keys()
    assert left == set(LEFT_BEHIND.split())


CODEX = 'model_provider = "p"\n[model_providers.p]\nbase_url = "http://p.test"\nenv_key = "LOGIN"'
OPENCODE = {"model": "p/m", "provider": {"p": {"options": {"apiKey": "{env:LOGIN}"}}}}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.mark.parametrize("holder", ["node", "backend"])
@pytest.mark.parametrize(
    ("backend", "home", "login"),
    [
        ({"cli": "claude"}, {}, "ANTHROPIC_API_KEY"),
        ({"cli": "claude", "env": BEDROCK}, {}, "AWS_BEARER_TOKEN_BEDROCK"),
        ({"cli": "codex"}, {".codex/config.toml": CODEX}, "LOGIN"),
        ({"cli": "opencode", "model": "google/m"}, {}, "GEMINI_API_KEY"),
        ({"cli": "opencode"}, {".config/opencode/opencode.json": OPENCODE}, "LOGIN"),
        (
            {"cli": "opencode", "env": {"OPENCODE_CONFIG_CONTENT": json.dumps(OPENCODE)}},
            {},
            "LOGIN",
        ),
    ],
)
def test_only_the_models_login_goes_along(make_swarm, tmp_path, holder, backend, home, login):
    furnish(home)
    secrets = {name: {"file": "key"} for name in (login, "GITHUB_TOKEN", "STRIPE_API_KEY")}
    node, backend = model("it"), dict(backend)
    settings_of = node if holder == "node" else backend
    settings_of["env"] = settings_of.get("env", {}) | secrets
    swarm = make_swarm({"a": node}, ROLE | {"key": "hush-hush"}, backends={"it": backend})
    config = load_config(swarm.path)

    found = settings.scratch_config(config, Mirror(config, tmp_path), tmp_path).nodes["a"]

    assert secrets.keys() & {*found.env, *found.backends[0].env} == {login}


def test_a_nodes_key_that_codex_overlooks_is_no_login(make_swarm, tmp_path):
    node = model("codex", env={"OPENAI_API_KEY": {"file": "key"}})
    config = load_config(make_swarm({"a": node}, ROLE | {"key": "hush-hush"}).path)
    found = settings.scratch_config(config, Mirror(config, tmp_path), tmp_path).nodes["a"]
    assert {**found.env, **found.backends[0].env} == {}
