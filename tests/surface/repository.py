"""A team on a repository: landings, pull requests, triggers, a closed network and rehearsals."""

import os
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.support.forges import Hosted
from tests.support.git import commit_all, write_files
from tests.support.github import GitHubStandIn
from tests.support.waiting import wait_for
from tests.surface.scenario import note_what_scripts_got, wait_for_background
from tests.surface.server import visit_hook

_HOOK_SECRET = "the-secret-of-the-webhook"


def play(do):
    folder = do.root.parent
    with closing(GitHubStandIn(folder / "forge")) as server:
        forge = Hosted(server, folder)
        config = (do.root / "swarm.yaml").read_text().replace("FORGE_URL", forge.url)
        # The record has a node that is off-hours, so its hours must never be now.
        config = config.replace("ANOTHER_DAY", f"{datetime.now(UTC) + timedelta(days=3):%A}")
        write_files(folder, {"hook-secret": _HOOK_SECRET})
        (folder / "hook-secret").chmod(0o600)
        commit_all(do.root, {"swarm.yaml": config})
        forge.push(do.root)
        (do.root / "inbox").mkdir()
        try:
            for act in (_landing, _network, _deploys, _timed_tasks, _notices):
                act(do)
            _pull_request(do, forge)
            _reading(do)
        finally:
            wait_for_background(do)
    note_what_scripts_got(do)


def _show_once(do, task, **wanted):
    def has_come():
        do.look("daemon --once")
        return wanted.items() <= do.look(f"handoff show {task}").items()

    wait_for(has_come, f"task {task} to have {wanted}")
    return do(f"handoff show {task}")


def _landing(do):
    do("rehearse lead --text 'Add a line' --tree")
    task = do("handoff send --to lead --text 'Add a line'")["id"]
    do("run lead")
    do("run fixer")
    [part] = do(f"handoff show {task}")["parts"]
    do(f"handoff show {part['id']} --wait")
    do(f"handoff diff {part['id']}")
    do("inbox")
    do(f"handoff accept {part['id']}")
    _show_once(do, task, status="done")
    do(f"handoff diff {part['id']}")
    _show_once(do, do(f"handoff revert {part['id']} --text Unwanted")["id"], status="done")
    do("run lead")


def _network(do):
    request = do("network request example.org --summary Packages", "fixer")["id"]
    do(f"approval show {request}")
    do("network list")
    do("network allow example.org --node fixer")
    do("network list --node fixer")
    do("network revoke example.org --node fixer")
    do.fails("network allow example.org --node lead")


def _deploys(do):
    def request(words):
        commit_all(do.root, {"NEWS": words}, words)
        return do(f"deploy request live --summary {words} --detach", "lead")["id"]

    first = request("First")
    do(f"approval reject {first} --text No")
    reopened = do(f"approval reopen {first}")["id"]
    do(f"approval approve {reopened}")
    wait_for_background(do)
    do(f"approval show {(second := request('Second'))}")
    do(f"approval approve {second}")
    wait_for_background(do)
    for line in (f"deploy show {second}", f"deploy log {second}", f"deploy preview {reopened}"):
        do(line)


def _timed_tasks(do):
    task = do("handoff send --to fixer --text Later --at 2d")["id"]
    do(f"handoff show {task}")
    do(f"handoff promote {task}")
    do(f"handoff cancel {task}")


def _notices(do):
    report = do("handoff send --to operator --text 'All is well'", "lead")["id"]
    do(f"handoff read --through {report}")
    do(f"handoff unread --id {report}")


def _pull_request(do, forge):
    issue = forge.api("POST", "/issues", title="Say more", body="Please.")["number"]
    forge.api("POST", f"/issues/{issue}/labels", labels=["agent"])
    write_files(do.root, {"inbox/crash.log": "It broke.\n"})
    os.utime(do.root / "inbox/crash.log", (0, 0))  # left alone for long enough
    do("daemon --once")
    visit_hook(do, "/hooks/reader/calls", _HOOK_SECRET)
    do("rehearse writer")
    task = do("run writer")["task"]
    assert _show_once(do, task, waiting_on="pull_request")["pull_request"]
    do(f"handoff reply {task} --text Thanks")

    def is_sent():
        do.look("daemon --once")
        return do.look(f"handoff show {task}")["replies"][0]["status"] == "sent"

    wait_for(is_sent, "the reply to be sent")
    do("trigger show writer bugs")
    do("run reader")


def _reading(do):
    write_files(do.root, {".swarm/homes/departed/notes": "Of a node that is gone.\n"})
    for line in ("status", "plan --crontab ../crontab --next 2", "results", "runs", "usage"):
        do(line)
    for line in ("deploy list", "approval list", "events --limit 1000", "logs fixer --briefing"):
        do(line)
    for each in do("handoff list --limit 1000"):
        do(f"handoff show {each['id']}")
