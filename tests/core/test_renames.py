import pytest

from swarm.core.keys import set_key
from swarm.runner.admission import admit_run


def test_a_renamed_node_takes_over_the_queue_the_keys_and_the_history(make_swarm):
    swarm = make_swarm({"old": {}})
    task = swarm.send("old")
    swarm.call("ctx set", "old", key="k", value="v")
    swarm.configure({"new": {"renamed_from": "old"}})
    assert swarm.call("handoff claim", "new")["id"] == task
    assert swarm.call("ctx get", "new", key="k")["updated_by"] == "new"
    assert {event["node"] for event in swarm.call("events")} == {"new"}


def test_handoffs_of_a_node_that_left_are_kept_and_shown(make_swarm):
    swarm = make_swarm({"gone": {}})
    task = swarm.send("gone")
    swarm.configure({"other": {}})
    assert [each["id"] for each in swarm.call("handoff list", node="gone")] == [task]
    assert swarm.call("handoff cancel", id=task)["status"] == "cancelled"


def test_the_new_name_neither_overlaps_a_run_of_the_old_nor_escapes_its_pause(make_swarm):
    swarm = make_swarm({"old": {"command": "true"}})
    _, lock = admit_run(swarm.opened, swarm.config.node("old"), "manual", None)
    swarm.call("pause", node="old")
    swarm.configure({"new": {"command": "true", "renamed_from": "old"}})
    assert swarm.run("new")["reason"] == "run 1 is still going, as old"
    lock.release()  # its runner dies
    assert "paused" in swarm.run("new")["reason"]


@pytest.mark.parametrize(
    ("fate", "history"),
    [
        ("live", ["old", "new"]),
        ("expired", ["new", "old"]),
        ("deleted", ["new", None, "old"]),
    ],
)
def test_a_key_of_both_names_stays_live_and_keeps_every_version(make_swarm, fate, history):
    swarm = make_swarm({"old": {}, "new": {}})
    with swarm.store.write() as tx:
        set_key(tx, "old", "k", "old")
        set_key(tx, "new", "k", "new", ttl=-1 if fate == "expired" else None)
    if fate == "deleted":
        swarm.call("ctx delete", "new", key="k")
    swarm.configure({"new": {"renamed_from": "old"}})
    key = swarm.call("ctx get", "new", key="k")
    assert (key["value"], key["version"]) == (history[-1], len(history))
    swarm.call("ctx set", "new", key="k", value="next", if_version=key["version"])
    versions = swarm.call("ctx history", "new", key="k")
    assert [(v["version"], v["value"]) for v in versions] == [*enumerate([*history, "next"], 1)]
