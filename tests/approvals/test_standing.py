"""What is shown of a deploy, a host or a lesson is how it stands now."""

from base64 import b64decode

import pytest

from swarm.base.errors import NotFound
from swarm.core import approvals
from swarm.network.requests import make_part
from swarm.runner.briefing import preview
from swarm.store.tables.approvals import Deploy
from swarm.store.tables.handoffs import Handoff
from tests.support.deploys import Site


def marks(site):
    listed = site.call("deploy list")
    return [(each["is_live"], each["is_latest"], bool(each["doubt"])) for each in listed]


@pytest.fixture
def broken(make_swarm):
    """Versions 1 and 2 have shipped, and the script fails from now on."""
    site = Site(make_swarm)
    site.publish(text="v1"), site.publish(text="v2")
    (site.root / "break").touch()
    return site


@pytest.mark.databases("sqlite", "postgres")
def test_after_a_failure_nothing_is_live_and_the_preview_undoes_it(broken):
    broken.publish(text="v3")
    assert marks(broken) == [(False, False, False), (False, False, True), (False, False, False)]
    preview = broken.call("deploy preview", id=2)
    assert preview["diff"].splitlines()[-2:] == ["-v3", "+v2"]
    assert "deploy 3 has failed" in preview["doubt"]
    assert "succeeded, last good" in broken.swarm.cli("deploy", "list").out
    assert "deploy 3 has failed" in broken.approval(broken.request(text="v4"))["doubt"]
    (broken.root / "break").unlink()
    back = broken.ship(broken.call("deploy rollback", target="post")["id"])
    assert (back["repeats"], broken.shipped()[-1]) == (2, "hello v2")
    assert marks(broken) == [*[(False, False, False)] * 3, (True, True, False)]
    assert not broken.deploy(3)["has_copy"]


def test_the_preview_has_all_that_any_of_several_failures_may_have_left(broken):
    stray = broken.write("hello", "stray", "extra.html")
    broken.publish(text="v2")
    stray.unlink()
    broken.publish(text="v4")
    changes = broken.call("deploy preview", id=2)["changes"]
    assert changes == ["removed posts/hello/extra.html", "changed posts/hello/index.html"]


def test_a_failure_that_shipped_the_old_version_may_not_have_put_it_back(broken):
    broken.publish(text="v1")
    assert broken.call("deploy preview", id=1)["diff"].splitlines()[-2:] == ["-v2", "+v1"]


def test_a_failure_of_other_files_leaves_these_live_but_not_the_latest(broken):
    broken.publish("other")
    assert marks(broken)[1] == (True, False, True)


@pytest.mark.parametrize("status", ["running", "unknown"])
def test_a_deploy_that_has_started_and_not_ended_puts_the_last_in_doubt(broken, status):
    broken.approve(third := broken.request(text="v3"))
    assert marks(broken)[1] == (True, True, False)
    with broken.swarm.store.write() as tx:
        tx.update(tx.need(Deploy, third), status=status, started_at=tx.now, turn=10**6)
    assert marks(broken)[1] == (False, False, True)
    assert broken.call("deploy preview", id=2)["diff"].splitlines()[-2:] == ["-v3", "+v2"]


def test_frozen_files_are_listed_and_fetched_as_they_were_frozen(make_swarm):
    site = Site(make_swarm)
    site.write("hello", b"\x89old", "a.png"), site.write("hello", b"same", "b.png")
    site.publish()
    site.write("hello", b"\x89new", "a.png"), site.write("hello", b"more", "c.png")
    request = site.request()
    site.write("hello", b"later", "a.png")
    listed = {f["path"][12:]: f["change"] for f in site.call("approval files", id=request)}
    assert listed == {"a.png": "changed", "b.png": "same", "c.png": "added", "index.html": "same"}
    fetched = site.call("approval fetch", id=request, path="posts/hello/a.png")
    assert b64decode(fetched["base64"]) == b"\x89new"
    with pytest.raises(NotFound, match="has no file"):
        site.call("approval fetch", id=request, path="swarm.yaml")


def test_a_revoked_host_and_a_removed_lesson_say_so(make_swarm):
    swarm = make_swarm({"job": {"command": "true", "sandbox": True, "network": []}})

    def standing():
        return [each["standing"] for each in swarm.call("approval list")]

    swarm.call("network request", "job", host="example.org", summary="To install pytest")
    swarm.call("lesson add", "job", text="Pin each version")
    assert standing() == [None, None]
    swarm.call("approval approve", id=1), swarm.call("approval approve", id=2)
    assert standing() == ["allowed", "in force"]
    swarm.call("network revoke", host="example.org", node="job"), swarm.call("lesson remove", id=1)
    assert standing() == ["revoked", "removed"]
    assert "approved, now revoked" in swarm.cli("approval", "show", 1).out
    swarm.call("network allow", host=["example.org"], node="job")
    assert standing()[0] == "allowed"


def test_a_host_among_the_parts_of_a_task_says_that_it_is_revoked(make_swarm):
    swarm = make_swarm({"job": {"command": "true", "sandbox": True, "network": []}})
    task = swarm.send("job")
    with swarm.store.write() as tx:
        request = approvals.ask(tx, "network", "job", "example.org", "To install pytest")
        make_part(tx, tx.need(Handoff, task), request)
    swarm.call("approval approve", id=request.id)
    assert "[allowed] reach example.org" in swarm.cli("handoff", "show", task).out
    swarm.call("network revoke", host="example.org", node="job")
    assert "[revoked] reach example.org" in swarm.cli("handoff", "show", task).out
    (part,) = swarm.handoff(task)["parts"]
    assert (part["status"], part["standing"]) == ("approved", "revoked")
    (briefed,) = preview(swarm.opened, "job")["briefing"]["task"]["parts"]
    assert briefed["standing"] == "revoked"
