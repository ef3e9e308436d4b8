"""The studio as `init` writes it, with scripted agents, a real mail server and no tick."""

import time

import yaml

from swarm.system.launch import start_detached
from swarm.system.sandbox import sandbox_fault
from tests.support.mail import mail_servers, post  # noqa: F401
from tests.support.model_nodes import backend
from tests.support.patches import replace_everywhere

AGENT = """
briefing=$(cat)
case "$SWARM_NODE:$briefing" in
meta-agent:*) cron-swarm handoff send --to web-orchestrator --text 'Publish a post' --relay;;
web-content:*) mkdir staging/content/hi; echo Hi >staging/content/hi/index.html; echo Written;;
*"> Written"*) cron-swarm deploy request post --param slug=hi --summary Ready --relay;;
*) cron-swarm handoff send --to web-content --text 'Write a post';;
esac
"""


def studio(swarm, **more):
    swarm.path.unlink()
    assert swarm.cli("init", "--template", "studio").code == 0
    settings = yaml.safe_load(swarm.path.read_text()) | more | {"backends": {"sh": backend(AGENT)}}
    settings["defaults"]["backend"] = "sh"
    if sandbox_fault():
        settings["defaults"] |= {"sandbox": False, "network": "open"}
    swarm.path.write_text(yaml.safe_dump(settings))
    return swarm


def test_a_high_request_reaches_the_approval_mail_in_two_minutes_and_ends_in_four_runs(
    make_swarm,
    clock,
    serve,
    post,  # noqa: F811
    monkeypatch,
):
    swarm = studio(make_swarm({"none": {}}), **post.config())
    replace_everywhere(start_detached, lambda *_: None, monkeypatch.setattr)
    sent_at = time.time()
    task = swarm.send("meta-agent", "Announce the studio", priority="high")
    serve(swarm)
    clock.shift(60)  # the editor's `wake_gap`
    serve(swarm)
    post.wait_for("web-orchestrator asks to deploy post")
    assert time.time() - sent_at < 120

    assert swarm.cli("approval", "approve", 1).code == swarm.cli("ship", 1).code == 0
    clock.shift(3600)
    serve(swarm)
    assert (swarm.root / "public/posts/hi/index.html").read_text() == "Hi\n"
    done = swarm.handoff(task)
    assert (done["status"], done["result"]) == ("done", "Deploy 1 (post slug=hi) succeeded.")
    nodes = ["meta-agent", "web-orchestrator", "web-content", "web-orchestrator"]
    assert [run["node"] for run in swarm.call("runs")] == nodes
    unread = swarm.call("handoff list", status="unfinished")
    assert [each["to"] for each in unread] == ["operator"]  # so no tick runs a fifth


def test_the_web_team_skips_its_ticks_while_it_has_nothing_to_do(make_swarm):
    nodes = studio(make_swarm({"none": {}})).config.nodes
    for name in nodes["web-orchestrator"].children:
        assert (nodes[name].idle, nodes[name].max_idle) == ("skip", 7 * 86400)
