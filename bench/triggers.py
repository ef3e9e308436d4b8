"""A webhook's way to its run, and a poll that finds nothing new.

A poll is a whole process. Mail is Dovecot's, and issues come from a stand-in for GitHub.
"""

import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx2

from bench.commands import idle_tick_of
from bench.measure import CRON_SWARM, Row, ms, run, scratch_swarm, sized, timed
from bench.runs import self_timed_in_runs
from swarm.config.load import load_config
from swarm.core.arrivals import note_state, state_of
from swarm.core.runs import live_runs
from swarm.session import Swarm, open_swarm
from swarm.store.tables.arrivals import Arrival
from swarm.store.tables.handoffs import Handoff
from swarm.system.sandbox import sandbox_fault
from swarm.triggers.contents import Contents
from swarm.triggers.intake import Event, Intake
from tests.support.forges import HTTP, Hosted
from tests.support.github import GitHubStandIn
from tests.support.mail import MailServers, Post
from tests.support.programs import free_port
from tests.support.waiting import wait_for

PAST_EVENTS = sized(100_000, 10)
IDLE = {"command": "true", "schedule": "hourly", "idle": "skip", "sandbox": False}


def measure() -> Iterator[Row]:
    yield _webhook()
    yield from _polls()


def _desk(trigger: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {
        "command": "true",
        "sandbox": sandbox_fault() is None,
        "triggers": {"in": trigger},
    } | more


def _webhook() -> Row:
    stamp = ["sh", "-c", "date +%s.%N >> work/starts"]
    desk = _desk({"webhook": {"file": "secret"}}, command=stamp, domain="work", wake_gap="0.01s")
    with scratch_swarm({"desk": desk}) as path:
        (path.parent / "secret").write_text("a-secret")
        starts, port, times = path.parent / "work/starts", free_port(), []
        swarm = open_swarm(load_config(path))

        def is_over() -> bool:
            with swarm.store.read() as tx:
                return starts.exists() and not live_runs(tx)

        def is_up() -> bool:
            with contextlib.suppress(httpx2.TransportError):
                return HTTP.get(f"http://127.0.0.1:{port}/healthz").is_success
            return False

        argv = [CRON_SWARM, "--config", path, "serve", "--port", str(port)]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(is_up, "the server")
                for number in range(sized(10, 2)):
                    sent = time.time()
                    url = f"http://127.0.0.1:{port}/hooks/desk/in"
                    HTTP.post(
                        url, content=str(number), headers={"Authorization": "Bearer a-secret"}
                    )
                    time.sleep(1)  # looking sooner would take processor time from it
                    wait_for(is_over, "the run")
                    times.append(float(starts.read_text()) - sent)
                    starts.unlink()
            finally:
                server.terminate()
        swarm.store.close()
    took = statistics.median(times[1:])
    return Row("from a webhook's request to its agent's start", ms(took), "500 ms", took <= 0.5)


def _polls() -> Iterator[Row]:
    with contextlib.ExitStack() as stack:
        post = Post(stack.enter_context(contextlib.closing(MailServers())))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        github = stack.enter_context(contextlib.closing(GitHubStandIn(folder / "github")))

        def swarm_with(trigger: dict[str, Any], **top: Any) -> Path:
            nodes = {"idle": IDLE, "desk": _desk(trigger, wake=False)}
            return stack.enter_context(scratch_swarm(nodes, **top))

        swarms = {
            "files": swarm_with({"files": "inbox/*"}),
            "a command": swarm_with({"command": "cat events"}),
            "mail": swarm_with({"mail": post.address}, **post.config()),
            "issues": swarm_with({"issues": "agent"}, **Hosted(github, folder).config()),
        }
        tick, aged, *polls = self_timed_in_runs(
            idle_tick_of(swarms["files"], "idle"),
            _poll_of(swarm_with({"files": "inbox/*"}), PAST_EVENTS),
            *map(_poll_of, swarms.values()),
            rounds=5,
        )
    for name, took in zip(swarms, polls, strict=True):
        measured = f"{took.ms}; {(took / tick).times()} an idle tick"
        work = f"an empty poll of {name}"
        if name == "issues":  # most of its time is the HTTP library's, so it has no target
            yield Row(work, measured)
        else:
            yield Row(work, measured, "within 2×", (took / tick).median <= 2)
    yield Row(
        f"an empty poll of files after {PAST_EVENTS:,} events",
        f"{aged.ms}; {(aged / polls[0]).times()} a new store's",
        "within 1.25×",
        (aged / polls[0]).median <= 1.25,
    )


def _poll_of(path: Path, past_events: int = 0) -> Callable[[], float]:
    """The source still shows 20 events that have been taken."""
    (path.parent / "inbox").mkdir(exist_ok=True)
    lines = (json.dumps({"key": number, "text": "Old"}) for number in range(20))
    (path.parent / "events").write_text("\n".join(lines))
    for number in range(20):
        (file := path.parent / f"inbox/{number}").write_text("Old")
        os.utime(file, (0, 0))
    swarm = open_swarm(load_config(path))
    if past_events:
        _fill(swarm, past_events)

    def poll() -> float:
        with swarm.store.write() as tx:
            note_state(tx, "desk", "in", began_at=0)
        seconds = timed(partial(run, [CRON_SWARM, "--config", path, "daemon", "--poll"]))
        with swarm.store.read() as tx:
            state = state_of(tx, "desk", "in")
        assert state.began_at, state
        assert state.error is None, state
        return seconds

    return poll


def _fill(swarm: Swarm, count: int) -> None:
    """One real event, and copies of its rows with its task done."""
    node = swarm.config.node("desk")
    Intake(swarm, node, node.triggers["in"]).take(Event("first", Contents("Old")))
    with swarm.store.write() as tx:
        task = vars(tx.need(Handoff, 1)) | {"state": "done", "ended_at": tx.now, "ages_at": None}
        del task["id"]
        for _ in range(count):
            row = {"digest": os.urandom(16).hex(), "task_id": tx.insert(Handoff, **task).id}
            tx.insert(Arrival, node="desk", trigger="in", **row)
