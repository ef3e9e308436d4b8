"""People follow the task that they sent, while the change is made by a part of it."""

from tests.support.git import commit_all
from tests.support.swarms import script


def test_each_answer_leads_to_the_part_with_the_change(make_swarm):
    fixer = {"command": script("echo node >a/one; echo Fix it"), "domain": ["a"], "base": "main"}
    relay = script("cron-swarm handoff send --to a --relay --text Mend")
    children = {"a": fixer | {"reviewer": "operator"}}
    swarm = make_swarm({"lead": {"command": relay, "children": children}})
    commit_all(swarm.root, {"a/one": "1\n"})
    sent = swarm.send("lead")
    swarm.run("lead"), swarm.run("a")
    (part,) = (each["id"] for each in swarm.handoff(sent)["parts"])
    assert "1 review in the inbox" in swarm.cli("status").out
    assert f"task {part} among its parts" in swarm.cli("handoff", "accept", sent).err
    assert swarm.call("handoff diff", id=sent) == swarm.call("handoff diff", id=part)
    swarm.cli("handoff", "accept", part)
    refused = swarm.cli("handoff", "revert", sent)
    assert (refused.code, f"cron-swarm handoff revert {part}" in refused.err) == (3, True)
    swarm.call("handoff revert", id=part)
    assert 'Revert "Fix it" — landed' in swarm.cli("results").out


def test_a_second_init_points_to_the_swarm_that_is_there(make_swarm):
    swarm = make_swarm({"a": {"command": "true"}})
    refused = swarm.cli("init", "--template", "repo").err
    assert ("cron-swarm status" in refused, "empty folder" in refused) == (True, False)
