"""A node that takes a removed node's name gets nothing that was granted to that one."""

import pytest

from swarm.config.clis import CLAUDE_LOGIN, Loan
from swarm.deploys.auto import auto_granted_on
from swarm.network.allowed import allow, allowed_hosts
from swarm.session import open_swarm
from swarm.system.folders import home_folder, logins_folder
from swarm.system.logins import LentFile, take_back_logins
from swarm.system.redaction import Redactor


def grant(swarm, node):
    swarm.call("ctx set", node=node, key="deploy_mode", value="AUTO")
    with swarm.store.write() as tx:
        allow(tx, node, "example.com")


def grants_of(swarm, node):
    with swarm.store.read() as tx:
        return auto_granted_on(tx, node), allowed_hosts(tx, node)


def test_grants_and_the_home_end_with_a_node_and_follow_a_rename(make_swarm):
    swarm = make_swarm({"web": {}, "old": {}, "stays": {}})
    state = swarm.config.state_dir
    for name in ("web", "old", "stays"):
        grant(swarm, name)
        (state / "homes" / name).mkdir(parents=True)
        (state / "homes" / name / ".netrc").write_text(name)
    swarm.configure({"new": {"renamed_from": "old"}, "stays": {}})
    swarm.cli("status")
    swarm.configure({"new": {}, "stays": {}, "web": {}, "old": {}})
    for name in ("web", "old"):
        assert grants_of(swarm, name) == (None, [])
    for name in ("new", "stays"):
        assert grants_of(swarm, name) == (name, ["example.com"])
    homes = {file.parent.name: file.read_text() for file in state.glob("homes/*/.netrc")}
    assert homes == {"new": "old", "stays": "stays"}
    assert [file.read_text() for file in state.glob("former-homes/*/.netrc")] == ["web"]
    (notice,) = swarm.call("handoff list", node="operator", kind="notice")
    assert "web has left" in notice["text"]
    assert "deploy_mode=AUTO and its allowed hosts (example.com)" in notice["text"]


@pytest.mark.databases("postgres")
def test_a_machine_with_an_older_config_spares_the_grants_of_a_new_node(make_swarm):
    swarm = make_swarm({"ann": {}})
    older = swarm.config
    swarm.configure({"ann": {}, "web": {}})
    grant(swarm, "web")
    open_swarm(older).store.close()
    assert grants_of(swarm, "web") == ("web", ["example.com"])


def test_a_login_that_a_killed_run_refreshed_comes_back_after_a_rename(make_swarm, tmp_path):
    swarm = make_swarm({"old": {}})

    def places(node):
        return home_folder(swarm.config, node), logins_folder(swarm.config, node), Redactor()

    (original := tmp_path / "login.json").write_text('{"token": "spent"}')
    LentFile(Loan(CLAUDE_LOGIN, original, ("token",)), *places("old")).lend()
    (home_folder(swarm.config, "old") / CLAUDE_LOGIN).write_text('{"token": "fresh"}')
    swarm.configure({"new": {"renamed_from": "old"}})
    swarm.cli("status")
    take_back_logins(*places("new"), lambda: True)
    assert "fresh" in original.read_text()
    assert not (home_folder(swarm.config, "new") / CLAUDE_LOGIN).exists()
