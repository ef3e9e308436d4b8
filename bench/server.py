"""`serve` under 200 clients, and the board's pages as history grows."""

import asyncio
import contextlib
import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.history import NODES, write_history
from bench.measure import CRON_SWARM, Row, growth_row, medians, ms, scratch_swarm, sized
from swarm.base.actor import Actor
from swarm.base.durations import MINUTE
from swarm.config.load import load_config
from swarm.deploys.process import ship
from swarm.ops.invoke import invoke
from swarm.session import open_swarm

WORKERS = STREAMS = sized(100, 2)
ROUNDS = 10  # of four requests, by each worker, with no pause
PAGES = (
    *("", "inbox", "handoffs", "handoffs?node=w1", "handoffs?kind=all", "handoffs?kind=report"),
    *("handoffs/501", "runs", "runs?status=failed", "runs/501", "deploys", "approvals/1"),
    *("keys", "usage", "results", "runs?hours=0", "runs/501?briefing=1", "deploys/1/rollback"),
    *("handoffs?search=words", "handoffs?search=501", "handoffs?search=absent"),
    *("handoffs?kind=task&status=done", f"handoffs?since={time.strftime('%Y-%m-%d')}"),
)


def measure() -> Iterator[Row]:
    yield from _crowd()
    yield from _pages()


@contextlib.contextmanager
def served(path: Path) -> Iterator[int]:
    command = [CRON_SWARM, "--config", str(path), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield int(process.stdout.readline().rpartition(b":")[2])
        finally:
            process.terminate()


def operations(path: Path) -> Callable[..., Any]:
    swarm = open_swarm(load_config(path))
    return lambda name, by="operator", **given: invoke(swarm, Actor(by), name, given)


def _crowd() -> Iterator[Row]:
    names = [f"client-{number}" for number in range(WORKERS + STREAMS)]
    with scratch_swarm({name: {"external": True} for name in names}) as path:
        call = operations(path)
        tokens = [call("token create", node=name)["token"] for name in names]
        for name in names[:WORKERS]:
            for number in range(ROUNDS):
                call("handoff send", to=name, text=f"job {number}")
        start = call("events", limit=1)[0]["seq"]
        with served(path) as port:
            crowd = _Crowd(port, start)
            asyncio.run(crowd.run(tokens, lambda: call("events", limit=1)[0]["seq"]))
        stored = [event["seq"] for event in call("events", after=start, limit=10**6)]
    whole = sum(seen == stored for seen in crowd.streams)
    count, ranked = len(crowd.seconds), sorted(crowd.seconds)
    yield Row(
        f"`serve` with {WORKERS} working and {STREAMS} streaming clients",
        f"{crowd.errors} errors in {count:,} requests; {count / crowd.took:.0f} a second; "
        f"median {ms(statistics.median(ranked))}, p99 {ms(ranked[count * 99 // 100])}",
        "no error",
        crowd.errors == 0,
    )
    yield Row(
        "their streams, each dropped and resumed twice",
        f"{whole} of {STREAMS} got all {len(stored):,} events, once and in order",
        "no lost event",
        whole == STREAMS,
    )


class _Crowd:
    """It speaks HTTP itself, since a client library would cost more than the server does."""

    def __init__(self, port: int, start: int) -> None:
        self.port, self.start = port, start
        self.errors, self.took = 0, 0.0
        self.seconds: list[float] = []
        self.streams: list[list[int]] = [[] for _ in range(STREAMS)]

    async def run(self, tokens: list[str], last_seq: Callable[[], int]) -> None:
        following = map(self._follow, tokens[WORKERS:], self.streams)
        followers = [asyncio.create_task(each) for each in following]
        started = time.perf_counter()
        await asyncio.gather(*map(self._work, tokens[:WORKERS]))
        self.took, last = time.perf_counter() - started, last_seq()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(60):
                while any(seen[-1:] != [last] for seen in self.streams):
                    await asyncio.sleep(0.1)
        self.errors += sum(not follower.cancel() for follower in followers)

    async def _work(self, token: str) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for number in range(ROUNDS):
            for line in (
                "POST /api/v1/handoff/claim",
                f"POST /api/v1/ctx/set?key=round&value={number}",
                "GET /api/v1/handoff/list?limit=10",
                "POST /api/v1/handoff/done?text=done",
            ):
                started = time.perf_counter()
                writer.write(_head(f"{line} HTTP/1.1", token))
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                self.errors += head.split()[1] != b"200"
                self.seconds.append(time.perf_counter() - started)
        writer.close()

    async def _follow(self, token: str, seen: list[int]) -> None:
        for drop_at in (777, 1999, None):
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            resume = f"Last-Event-ID: {seen[-1] if seen else self.start}"
            writer.write(_head("GET /api/v1/events/stream HTTP/1.1", token, resume))
            with contextlib.closing(writer):
                while len(seen) != drop_at:
                    if (line := await reader.readuntil()).startswith(b"data: "):
                        seen.append(json.loads(line[6:])["seq"])


def _head(line: str, token: str, *more: str) -> bytes:
    lines = (line, "Host: localhost", f"Authorization: Bearer {token}", *more, "", "")
    return "\r\n".join(lines).encode()


def _pages() -> Iterator[Row]:
    with _board(1_000) as small, _board(sized(100_000, 1_000)) as large:
        pairs = {f"`/{page}`": medians(small(page), large(page)) for page in PAGES}
    yield growth_row(f"{len(PAGES)} board pages at 100,000 handoffs, against 1,000", pairs, 2)


@contextlib.contextmanager
def _board(history: int) -> Iterator[Callable[[str], Callable[[], None]]]:
    """Both boards have the same pace of work and as much unfinished: only their age differs."""
    shipper = {"external": True, "deploys": {"post": {"command": "true"}}}
    with scratch_swarm(NODES | {"shipper": shipper}) as path:
        with open_swarm(load_config(path)).store.write() as tx:
            write_history(tx, history, history * 5 * MINUTE)
            tx.engine.execute("UPDATE handoff SET kind = 'report' WHERE id % 2 = 0")
            tx.engine.execute("UPDATE run SET status = 'failed' WHERE id <= 60")
        call = operations(path)
        call("deploy request", "shipper", target="post", summary="A post")
        call("approval approve", id=1)
        ship(open_swarm(load_config(path)), 1)
        for number in range(50):
            call("handoff send", to=f"w{number % 11}", text=f"job {number}")
            call("ctx set", node=f"w{number % 11}", key=f"key{number}", value="a value")
        headers = {"Authorization": f"Bearer {call('token create', node='operator')['token']}"}
        with served(path) as port:
            connection = http.client.HTTPConnection("127.0.0.1", port)

            def get(page: str) -> None:
                connection.request("GET", f"/pages/{page}", headers=headers)
                with connection.getresponse() as response:
                    body = response.read()
                    if response.status != 200:
                        raise RuntimeError(f"/{page} answered {response.status}: {body[-300:]}")

            yield lambda page: lambda: get(page)
