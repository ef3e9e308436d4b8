import pytest

from swarm.base.errors import SwarmError
from swarm.config.clis import cli_named
from swarm.gateway.clis import claude
from swarm.gateway.clis.start import Start
from swarm.gateway.closed import ClosedNetwork
from swarm.gateway.routes import Routing
from tests.support.model_nodes import ROLE, model


@pytest.mark.parametrize(("switch", "is_routed"), [("1", False), ("0", True), ("False", True)])
def test_claude_goes_through_the_gateway_unless_a_cloud_is_switched_on(switch, is_routed):
    start, routing = (
        Start(["claude"], {"CLAUDE_CODE_USE_BEDROCK": switch}, "claude", []),
        Routing({}),
    )
    claude.reroute(start, routing)
    assert bool(routing.routes) == is_routed


@pytest.mark.parametrize(
    "url", ["https://[your-host]/v1", "example.org", "https://me:pw@example.org", "http://a.org/?k"]
)
def test_a_base_url_that_cannot_be_used_is_named_as_the_fault(url):
    with pytest.raises(SwarmError, match="base URL"):
        Routing({}).route(url, [])


def test_an_agent_identity_is_given_to_codex_and_to_no_other_command(make_swarm, tmp_path):
    config = make_swarm({"a": model("codex", sandbox=True)}, ROLE).config
    network = ClosedNetwork(config, config.node("a"), print, tmp_path, tmp_path)
    identity = {"CODEX_ACCESS_TOKEN": "header.claims-with-a-private-key.signature"}

    def seen_by(program):
        start = network.start_of([program, "-"], identity, cli_named("codex").login, tmp_path)
        network.run(start, lambda *_: None, None, None, can_ask=False)
        return start.env["CODEX_ACCESS_TOKEN"] == identity["CODEX_ACCESS_TOKEN"]

    assert [seen_by(each) for each in ("setup", "codex", "check")] == [False, True, False]
