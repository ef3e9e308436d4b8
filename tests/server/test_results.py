"""Every operation has a schema for its answer, and its real answers fit it."""

import json
from typing import NotRequired, TypedDict, get_type_hints

import pytest
from jsonschema import Draft202012Validator

from swarm.cli.generated import _plain_view, _view_of
from swarm.core.runs import queue_run
from swarm.ops.invoke import invoke
from swarm.ops.operation import DECLARED, operation
from swarm.ops.registry import all_operations, find_operation
from swarm.ops.results import ResultSchemas
from swarm.runner.briefing import preview
from swarm.runner.briefing_records import Briefing
from swarm.store.tables.approvals import Deploy
from swarm.tasks import follow_ups
from swarm.tasks.sends import send_from_outside
from swarm.web.api.openapi import describe
from swarm.web.api.operations import path_of
from tests.repo.team import Team
from tests.support.deploys import Site
from tests.support.swarms import script


def faults(schema, components, value):
    """Stricter than what is published: a field that its type does not name is a fault."""
    closed = {name: each | {"additionalProperties": False} for name, each in components.items()}
    validator = Draft202012Validator(schema | {"components": {"schemas": closed}})
    found = validator.iter_errors(json.loads(json.dumps(value)))
    return [f"{each.json_path}: {each.message}" for each in found]


def published(description, declared):
    (entry,) = description["paths"][path_of(declared)].values()
    return entry["responses"]["200"]["content"]["application/json"]["schema"]


def named_records(schema):
    """The components that an answer consists of; None for a part that is anything else."""
    if "anyOf" in schema:
        return [name for each in schema["anyOf"] for name in named_records(each)]
    if "items" in schema:
        return named_records(schema["items"])
    return [schema.get("$ref", "").rpartition("/")[2] or None]


def test_no_answer_is_a_bare_object():
    schemas, description = ResultSchemas(), describe()
    for each in all_operations():
        schema = schemas.of(each)
        for name in named_records(schema):
            assert name, f"give `{each.name}` a TypedDict to return"
            assert schemas.components[name]["required"]
            assert each.local or description["components"]["schemas"][name]["required"]
        assert each.local or published(description, each) == schema


def test_a_view_takes_only_what_its_operation_returns():
    """A view is found by its name, which mypy cannot follow."""
    schemas = ResultSchemas()
    for each in all_operations():
        if (view := _view_of(each.name)) is _plain_view:
            continue
        taken = named_records(schemas.of_type(list(get_type_hints(view).values())[1]))
        for name in named_records(schemas.of(each)):
            given = set(schemas.components[name]["required"])
            assert any(given >= set(schemas.components[t]["required"]) for t in taken), each.name


def test_a_new_operation_is_described_by_its_annotation_alone():
    class Weather(TypedDict):
        degrees: float | None
        winds: NotRequired[list[str]]

    @operation("status weather", "read", example="")
    def weather(tx) -> Weather: ...

    try:
        description = describe()
    finally:
        declared = DECLARED.pop("status weather")
    schema, components = published(description, declared), description["components"]["schemas"]
    assert not faults(schema, components, {"degrees": None})
    for wrong in ({}, {"degrees": "3"}, {"degrees": 3, "winds": [1]}, {"degrees": 3, "wind": []}):
        assert faults(schema, components, wrong)


def test_what_cannot_be_described_is_refused():
    schemas = ResultSchemas()
    with pytest.raises(TypeError, match="is not JSON"):
        schemas.of_type(set[str])
    schemas.of_type(TypedDict("Twin", {"a": int}))
    with pytest.raises(TypeError, match="two records are named Twin"):
        schemas.of_type(TypedDict("Twin", {"b": int}))


@pytest.mark.databases("sqlite", "postgres")
def test_real_answers_of_every_operation_fit_their_schemas(make_swarm, monkeypatch):
    schemas, answered = ResultSchemas(), set()

    def checked(swarm, actor, name, given):
        answer = invoke(swarm, actor, name, given)
        assert not faults(schemas.of(find_operation(name)), schemas.components, answer), name
        if answer:
            answered.add(name)
        return answer

    def check_briefing(swarm, node):
        briefing = preview(swarm.opened, node)["briefing"]
        assert not faults(schemas.of_type(Briefing), schemas.components, briefing)

    monkeypatch.setattr("tests.support.swarms.invoke", checked)
    site, team = Site(make_swarm), make_swarm(TEAM, FILES, name="team")
    deploys(site)
    landing(Team(make_swarm, reviewer="operator"))
    for story in (plain_work, board_work, proposals, steering, hosts, replies):
        story(team)
        for node in ("lead", "ann"):
            check_briefing(team, node)
    for swarm in (site.swarm, team):
        for each in all_operations():
            needs_more = each.name == "logs" or any(p.required for p in each.parameters)
            if each.only_reads and not needs_more:
                swarm.call(each.name)
        for handoff in swarm.call("handoff list"):
            swarm.handoff(handoff["id"])
    team.call("status", "ann")
    left_out = {each.name for each in all_operations()} - answered
    assert not left_out, "call these in one of the stories below"


FILES = {"notes.md": "Notes", "rubric.yaml": "{weights: {value: 1}, threshold: 50}"}
TEAM = {
    "lead": {
        "budget": {"runs": 1},
        "rubric": "rubric.yaml",
        "children": {
            "ann": {"offers": ["python"]},
            "bob": {},
            "job": {"command": script("echo done"), "schedule": "0 * * * *"},
        },
    },
    "vault": {"private": True},
}


def deploys(site):
    call = site.call
    site.swarm.send("web"), call("handoff claim", "web")
    site.publish(text="v1"), site.publish(text="v2")
    call("deploy preview", id=1), call("deploy log", id=1)
    call("deploy cancel", id=call("deploy rollback", target="post")["id"])
    request = site.request(text="v3")
    call("approval show", id=request), call("approval files", id=request)
    call("approval fetch", id=request, path="posts/hello/index.html")
    call("approval export", id=request, folder=str(site.root / "copy"))
    call("approval reject", id=request)
    call("approval reopen", id=request)
    site.approve(lost := site.request(text="v4"))
    with site.swarm.store.write() as tx:
        tx.update(tx.need(Deploy, lost), status="unknown", started_at=tx.now)
    call("inbox"), call("status"), call("deploy resolve", id=lost)
    call("deploy show", id=1)


def plain_work(swarm):
    call = swarm.call
    task, other = (each["id"] for each in call("handoff send", to=["ann", "bob"], text="Sweep"))
    call("handoff claim", "ann"), call("handoff progress", "ann", text="Half")
    call("handoff release", "ann"), call("handoff claim", "ann")
    call("handoff block", "ann"), call("inbox"), call("handoff unblock", id=task)
    call("handoff claim", "ann"), call("handoff done", "ann", text="Swept")
    call("handoff unread", id=[each["id"] for each in call("handoff read", through=100)])
    call("handoff cancel", id=other), call("handoff retry", id=other)
    call("handoff merge", id=other, into=swarm.send("bob", "Sweep again"))
    call("ctx set", "lead", key="k", value="v", ttl="1h"), call("ctx get", "lead", key="k")
    call("ctx delete", "lead", key="k"), call("ctx history", "lead", key="k")
    call("ctx set", "lead", key="kept", value="v")
    swarm.run("job"), call("logs", node="job")


def board_work(swarm):
    call, notes = swarm.call, [str(swarm.root / "notes.md"), "https://example.com/a"]
    terms = {"title": "Login times out", "scope": "auth", "due": "2d", "attach": notes}
    terms |= {name: ["notes.md"] for name in ("exclude", "criteria", "evidence", "expect")}
    task = swarm.send("ann", "Login times out", "lead", reviewer="lead", backlog=True, **terms)
    later = swarm.send("ann", "Login times out", "lead", depends_on=[task], attach=notes)
    call("handoff promote", id=task), call("handoff watch", id=task)
    call("handoff comment", id=task, text="It is DNS", keep=True)
    call("handoff similar", text="Login times out"), call("handoff fetch", id=task, name="notes.md")
    for verdict in ("return", "accept"):
        call("handoff claim", "ann", id=task)
        call("handoff done", "ann", artifact=notes, confidence=0.5, data='{"rows": [1]}')
        swarm.handoff(swarm.handoff(task)["review_task"])
        call(f"handoff {verdict}", "lead", id=task, text="Looked")
    call("handoff verify", id=task, evidence="I ran it", artifact=notes)
    call("handoff refute", "lead", id=task, evidence="Row 12 is wrong")
    call("handoff send", "lead", text="Port it", needs=["python"])
    call("handoff claim", "ann", id=later), call("handoff pass", "ann", to="lead", text="Yours")
    swarm.send("ann", "Read these", priority="urgent", attach=notes)


def proposals(swarm):
    call = swarm.call
    call("propose", "lead", title="A weak idea", score=["value=10"])
    idea = call("propose", "lead", title="A CSV differ", score=["value=80"])["id"]
    call("handoff submit", "lead", id=idea, text="Three teams would pay")
    call("approval tweak", id=call("approval list")[-1]["id"], text="Only for CSV")


def replies(swarm):
    with swarm.store.write() as tx:
        card = {"issue": {"number": 1, "url": "https://example.com/me/app/issues/1"}}
        task = send_from_outside(tx, "bob", "It breaks", (), card)
        follow_ups.keep(tx, task, [follow_ups.Words("1", "writer", "ann", tx.now, "On Linux")])
    swarm.call("handoff reply", id=task.id, text="Which version?")


def steering(swarm):
    call = swarm.call
    call("pause", node="bob", for_="1h"), call("throttle", node="job", every="1h")
    call("resume", node="bob")
    with swarm.store.write() as tx:
        run = queue_run(tx, "job", "manual", None, "elsewhere")
    call("stop", run=run.id)
    call("token create", node="ann"), call("token rotate", node="ann"), call("token list")
    call("token revoke", node="ann"), call("login"), call("logout")


def landing(team):
    task = team.do("echo node >a/one")
    team.swarm.handoff(task), team.swarm.call("handoff diff", id=task)
    team.accept(task)
    team.swarm.handoff(task), team.swarm.call("handoff revert", id=task)


def hosts(swarm):
    closed = {"command": "true", "sandbox": True, "network": ["a.example.com"]}
    closed["triggers"] = {"drop": {"files": "inbox/*"}}
    swarm.configure(swarm.settings["nodes"] | {"closed": closed})
    swarm.call("trigger show", node="closed", name="drop")
    swarm.call("network request", "closed", host="b.example.com", summary="Needed")
    swarm.call("network allow", host="b.example.com", node="closed")
    swarm.call("network revoke", host="b.example.com", node="closed")
    swarm.call("lesson add", "closed", text="Pin each version")
    lesson = swarm.call("lesson add", node="closed", text="Name each host")
    swarm.call("lesson list")
    swarm.call("lesson remove", id=lesson["id"])
