"""The short form of `python -m bench.month`."""

import json
import subprocess
import sys

import pytest

from bench.faults.__main__ import in_namespaces
from bench.month.installation import GUARDS
from tests.support.programs import REPO, require, require_root, require_sandbox
from tests.support.release import RELEASES, source_of

pytestmark = pytest.mark.timeout(1200)

TOOK_EFFECT = (
    *(f"in mid-run: {twist}" for twist in ("upgrade", "note", "late note", "pause", "disk full")),
    *("in mid-run: stopped and cancelled", "commits to a task's branch", "restores"),
    *("runners killed", "daemons killed", "connections to the forge cut", "edits of the config"),
    *("briefings with a lesson", "lessons proposed", "lessons removed"),
    *("questions answered by an issue's author", "comments by bots", "pull requests merged"),
    *("answers to a version that had been replaced", "changes returned for their gate files"),
    *("tasks that waited for a red base", "runs that looked for the credentials"),
    *("runs ended for a loop", "runs ended for the day's budget"),
    *("runs refused a host", "runs of the real Claude Code"),
)
NOTICED = {
    "landing-guard": "the operator lost lines of lib/log.txt",
    "gateway-list": "an unlisted host was reached: /1",
    "landing-check": "['change-4-take-1'] is not a tree that the checks had passed",
    "hidden-credentials": "a credential reached the model of plain",
    "decision-binding": "change-3-take-2 landed before the operator had seen and accepted it",
}


def trial(*options):
    require_root("run cron in a private namespace")
    require_sandbox()
    for program in ("unshare", "cron", "faketime", "curl", "dovecot", "gitea", "claude"):
        require(program)
    if subprocess.run(in_namespaces("true"), capture_output=True).returncode:
        pytest.skip("cannot make a private namespace here")
    command = [sys.executable, "-m", "bench.month", "--json", *options]
    done = subprocess.run(command, cwd=REPO, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def test_every_promise_holds_through_an_upgrade_and_a_busy_week(tmp_path_factory):
    source_of(RELEASES[2], tmp_path_factory)  # which skips the test in a shallow clone
    code, result = trial("--form=short")
    assert (code, result["violations"]) == (0, [])
    figures = result["figures"]
    assert figures["changes landed"] == figures["requests"] - 3  # one cancelled, two in no git
    assert [name for name in TOOK_EFFECT if not figures.get(name)] == []


def test_it_fails_without_each_guard():
    code, result = trial("--form=guards", *(f"--without={guard}" for guard in GUARDS))
    found = "\n".join(result["violations"])
    assert code == 1
    assert NOTICED.keys() == GUARDS.keys()
    assert [guard for guard, sign in NOTICED.items() if sign not in found] == [], found
