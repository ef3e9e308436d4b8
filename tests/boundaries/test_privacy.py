"""Outsiders call every operation in the registry, so a new one is covered as it is added."""

import itertools
import json

import pytest

from swarm.base.errors import SwarmError
from swarm.ops.operation import Access
from swarm.ops.registry import all_operations
from swarm.tasks.sends import send_from_outside
from tests.support.git import git
from tests.support.swarms import script
from tests.support.waiting import wait_for

SECRET = "canary"  # in every word that the private node gives or gets
IDS = range(1, 21)
WORK = f"""
echo {SECRET}; echo {SECRET} >&2; echo {SECRET} >money/{SECRET}; touch stray-{SECRET}
cron-swarm ctx set --key balance --value {SECRET}; cron-swarm ctx set --key {SECRET} --value 1
cron-swarm handoff progress --text {SECRET}
cron-swarm handoff send --to clerk --text "quarterly ledger {SECRET}" --detach
cron-swarm deploy request books --param name={SECRET} --summary {SECRET} --detach
cron-swarm handoff comment $SWARM_HANDOFF --text "quarterly ledger {SECRET}" --keep
test ! -e fail
cron-swarm handoff done --text {SECRET} --artifact money/{SECRET} --data '"{SECRET}"'
"""
# What to try for a parameter, where its type and choices do not say.
VALUES = {
    "node": ["money", "clerk"],
    "key": ["balance"],
    "text": ["quarterly ledger"],
    "to": ["boss"],
    "target": ["books"],
    "after": [0],
    "limit": [100],
}


@pytest.fixture
def swarm(make_swarm):
    money = {"command": script(WORK), "domain": ["money"], "private": True, "max_attempts": 1}
    books = {"command": "echo {{ name }}", "params": {"name": "[a-z]+"}, "files": ["money"]}
    money["deploys"] = {"books": books}
    money["commit"] = True
    money["children"] = {"clerk": {}}
    swarm = make_swarm({"top": {"children": {"boss": {"children": {"money": money, "peer": {}}}}}})
    git(swarm.root, "init", "-q", "--template=", "money")
    with swarm.store.write() as tx:
        issue = {"number": 1, "url": "https://example.com/me/app/issues/1"}
        send_from_outside(tx, "boss", "a whole", (), {"issue": issue})
    swarm.call("handoff claim", "boss")
    for sender in ("boss", "operator"):
        swarm.send("money", f"quarterly ledger {SECRET}", by=sender)
    assert swarm.run("money")["status"] == "ok"
    assert swarm.cli("approval", "approve", 1).code == 0
    wait_for(lambda: [each["status"] for each in swarm.call("deploy list")] == ["succeeded"])
    (swarm.root / "fail").touch()
    assert swarm.run("money")["status"] == "failed"
    for ending in ("block", "done"):
        task = swarm.send("money", f"quarterly {ending} {SECRET}", by="boss", reviewer="boss")
        swarm.call("handoff claim", "money", id=task)
        swarm.call(f"handoff {ending}", "money", text=SECRET)
    swarm.call("propose", "money", title=SECRET, text=SECRET)
    swarm.send("money", f"quarterly ledger, again {SECRET}", by="boss", title=SECRET)
    return swarm


def values_for(parameter):
    if parameter.name in VALUES:
        return VALUES[parameter.name]
    if parameter.choices:
        return parameter.choices
    return {int: IDS, bool: [True], float: [1.0], str: ["1h"]}[parameter.type]


def argument_sets(operation):
    """Every combination of the required parameters, alone and with each optional one."""
    usual = [p for p in operation.parameters if p.required or p.name in ("to", "text")]
    required = {p.name: values_for(p) for p in usual}
    extras = [
        {p.name: value} for p in operation.parameters if not p.required for value in values_for(p)
    ]
    for chosen in itertools.product(*required.values()):
        for extra in ({}, *extras):
            yield dict(zip(required, chosen, strict=True)) | extra


def answers(swarm, operation, actor):
    """What each call gave back or was refused with, and whether it succeeded."""
    for arguments in argument_sets(operation):
        try:
            yield arguments, json.dumps(swarm.call(operation.name, actor, **arguments)), True
        except SwarmError as error:
            yield arguments, str(error), False


def open_to_nodes():
    operations = [each for each in all_operations() if each.access is not Access.OPERATOR]
    return sorted(operations, key=lambda each: each.transaction == "write")


@pytest.mark.parametrize("outsider", ["peer", "top"])
def test_no_operation_shows_a_private_nodes_words_to_an_outsider(swarm, outsider):
    leaks = {
        operation.name: (arguments, said)
        for operation in open_to_nodes()
        for arguments, said, _ in answers(swarm, operation, outsider)
        if SECRET in said
    }
    assert leaks == {}


def test_the_same_calls_work_for_the_parent_and_show_it_those_words(swarm):
    shown, never_worked = set(), set()
    for operation in open_to_nodes():
        if operation.transaction != "write" and operation.access is Access.ANYONE:
            results = list(answers(swarm, operation, "boss"))
            if not any(worked for _, _, worked in results):
                never_worked.add(operation.name)
            if any(SECRET in said for _, said, _ in results):
                shown.add(operation.name)
    never_worked.discard("handoff return")  # `accept` has by then ended the only review
    assert never_worked == set(), "give these something to read, in the fixture or in VALUES"
    assert shown >= {
        "approval show",
        "handoff diff",
        "handoff fetch",
        "handoff similar",
        "logs",
        "ctx get",
        "ctx history",
        "ctx list",
        "events",
        "handoff list",
        "handoff show",
        "runs",
    }


def test_briefings_hold_those_words_for_the_parent_alone(swarm):
    def briefing(node):
        return swarm.cli("run", node, "--dry-run", "--json").out

    assert SECRET in briefing("boss")
    assert [node for node in ("peer", "top") if SECRET in briefing(node)] == []
    assert all(
        key["node"] != "money" for key in json.loads(briefing("clerk"))["briefing"]["context"]
    )
