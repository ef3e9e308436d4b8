"""Signing in, reviewing and approving in Firefox and WebKitGTK, by WebDriver."""

import contextlib
import os
import signal
import subprocess

import httpx2
import pytest

from tests.repo.team import Team
from tests.support.programs import free_port, require
from tests.support.waiting import wait_for


def firefox(port):
    options = {"binary": str(require("firefox-esr")), "args": ["-headless"]}
    options["prefs"] = {"network.dns.disabled": True}  # it would call its maker
    return [require("geckodriver"), f"--port={port}"], {"moz:firefoxOptions": options}


def webkit(port):
    return [
        require("xvfb-run"),
        "--auto-servernum",
        require("WebKitWebDriver"),
        f"--port={port}",
    ], {}


class Browser:
    """The few commands of the W3C's protocol that this test needs."""

    def __init__(self, http, capabilities):
        self._http, self._session = http, ""
        opened = self.post("", capabilities={"alwaysMatch": capabilities})
        self._session = f"/{opened['sessionId']}"

    def post(self, path, **body):
        answer = self._http.post(f"/session{self._session}{path}", json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def run(self, script, *args):
        return self.post("/execute/sync", script=script, args=args)

    def find(self, selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])].find((it) =>
            it.checkVisibility() && (it.value || it.textContent).includes(arguments[1]))"""
        return wait_for(lambda: self.run(script, selector, text), f"{selector} with {text!r}")

    def use(self, selector, text, command, /, **body):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        self.post(f"/element/{next(iter(element.values()))}/{command}", **body)

    def click(self, selector, text=""):
        self.use(selector, text, "click")

    def confirm(self, scope, button, outcome):
        self.click(f"{scope} button", button)
        self.click("#dialog:not(.settling) [type=submit]")
        self.find("#toast", outcome)

    def close(self):
        self._http.delete(f"/session{self._session}")


@pytest.fixture(params=[firefox, webkit])
def other(request, tmp_path):
    command, capabilities = request.param(port := free_port())
    env = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    with contextlib.ExitStack() as stack:
        driver = stack.enter_context(subprocess.Popen(command, env=env, start_new_session=True))
        stack.callback(os.killpg, driver.pid, signal.SIGTERM)
        address = f"http://127.0.0.1:{port}"
        http = stack.enter_context(httpx2.Client(base_url=address, trust_env=False, timeout=120))

        def answers():
            with contextlib.suppress(httpx2.TransportError):
                return http.get("/status").is_success

        wait_for(answers, "the driver to listen")
        yield stack.enter_context(contextlib.closing(Browser(http, capabilities)))


def test_signing_in_reviewing_and_approving(other, make_swarm, serve):
    shipper = {"external": True, "deploys": {"post": {"command": "true"}}}
    team = Team(make_swarm, others={"shipper": shipper}, reviewer="operator", checks=["true"])
    task = team.do("seq 400 > a/größe.py")
    request = team.swarm.call("deploy request", "shipper", target="post", summary="A post")["id"]
    serve(team.swarm)
    other.post("/url", url=team.swarm.call("login")["url"])
    other.click("#menu a", "Inbox")
    other.click("#main a", "Review the change")
    other.find("#findings", "Its checks passed")
    other.click(".file summary", "a/größe.py")
    other.click("[data-line='300'] button")
    other.use(".remark textarea", "", "value", text="Too many")
    other.post("/refresh")
    other.find(".remark textarea", "Too many")
    is_in_sight = """const { top, bottom } = arguments[0].getBoundingClientRect();
        return top >= 0 && bottom <= innerHeight"""
    for selector in ("[data-line='300']", "#verdict"):
        wait_for(lambda: other.run(is_in_sight, other.find(selector)), selector)  # noqa: B023
    other.confirm("#verdict", "Return", "is queued")
    assert "on a/größe.py:300\n> Too many" in team.why(task)

    team.run("seq 399 > a/größe.py")
    other.click("#verdict button", "Read it")
    other.click("#versions a", "Since you last read it")
    other.find(".row.out", "400")
    other.confirm("#verdict", "Accept", "Accepted")
    assert team.settled(task) == "done"
    other.click("#menu a", "Inbox")
    other.confirm(f"#approval-{request}", "Approve", "Approved")
    assert team.swarm.call("approval show", id=request)["status"] == "approved"
