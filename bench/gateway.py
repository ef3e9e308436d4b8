"""What a closed network adds to a run, beside Anthropic's sandbox-runtime.

Each counts what it adds to `true`; the peer needs npm, socat and ripgrep. The first byte is that
of 200 kB requests to a stand-in over TLS. The tunnel carries 1 GB over loopback.
"""

import contextlib
import json
import os
import shutil
import ssl
import sys
import threading
from collections.abc import Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import trustme

from bench.measure import CRON_SWARM, Row, ms, peak_mib, run, scratch_swarm, sized
from bench.runs import in_runs
from swarm.system.sandbox import sandbox_fault

PEER = "@anthropic-ai/sandbox-runtime@0.0.78"
PEER_FOLDER = Path(__file__).parents[1] / ".tools" / "sandbox-runtime"
DOWNLOAD = sized(10**9, 10**7)

# In the place of Claude Code: it times 200 kB requests on one connection, and answers the median.
_CLI = """#!{python} -I
import http.client, json, os, statistics, time, urllib.parse
url = urllib.parse.urlsplit(os.environ["ANTHROPIC_BASE_URL"])
kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
connection, times = kind(url.netloc), []
said = [{{"role": "user", "content": [{{"type": "text", "text": "word " * 400}}]}}] * 100
body, key = json.dumps({{"messages": said}}).encode(), os.environ["ANTHROPIC_API_KEY"]
for _ in range(101):
    started = time.perf_counter()
    connection.request("POST", url.path + "/v1/messages", body, {{"x-api-key": key}})
    reply = connection.getresponse()
    assert reply.read(1) == b"e"
    times.append(time.perf_counter() - started)
    reply.read()
print(json.dumps({{"type": "result", "result": str(statistics.median(times))}}))
"""


class _StandIn(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self._send(b'event: ping\ndata: {"type": "ping"}\n\n', 3)

    def do_GET(self) -> None:
        self._send(bytes(10**6), DOWNLOAD // 10**6)

    def _send(self, part: bytes, times: int) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(part) * times))
        self.end_headers()
        for _ in range(times):
            self.wfile.write(part)

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def _stand_in(authority: trustme.CA | None = None) -> Iterator[int]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _StandIn) as server:
        if authority:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def measure() -> Iterator[Row]:
    if fault := sandbox_fault():
        yield Row("added to a run by a closed network", f"not run: {fault.message}")
        return
    yield _start()
    yield from _inference()
    yield _tunnel()


def _run_of(path: Path, node: str) -> list[object]:
    return [CRON_SWARM, "--config", path, "run", node, "--json"]


def _start() -> Row:
    work, node = "added to a run by a closed sandbox", {"command": "true"}
    if missing := [each for each in ("npm", "socat", "rg") if not shutil.which(each)]:
        fix = "sudo apt-get install npm socat ripgrep"
        return Row(work, f"not run: the peer needs {', '.join(missing)} ({fix})")
    peer = PEER_FOLDER / "node_modules/.bin/srt"
    if not peer.exists():
        print(f"Installing {PEER} into {PEER_FOLDER}", file=sys.stderr)
        run(["npm", "install", "--silent", "--prefix", PEER_FOLDER, PEER])
    with (
        scratch_swarm({"a": node | {"sandbox": False}}) as bare,
        scratch_swarm({"a": node | {"network": []}}) as closed,
    ):
        settings = closed.with_name("peer.json")
        network = {"allowedDomains": [], "deniedDomains": []}
        files = {"denyRead": [], "allowWrite": [], "denyWrite": []}
        settings.write_text(json.dumps({"network": network, "filesystem": files}))
        commands = [_run_of(bare, "a"), _run_of(closed, "a"), ["true"]]
        commands.append([peer, "--settings", settings, "true"])
        without, within, alone, wrapped = in_runs(
            *(partial(run, each, cwd=closed.parent) for each in commands), rounds=5
        )
    ours, theirs = within - without, wrapped - alone
    # Ours is a small difference, which noise can take to zero, so it is not the divisor.
    share = ours / theirs
    measured = f"{ours.ms}; {share.times(3)} the {theirs.ms} that sandbox-runtime adds"
    return Row(work, measured, "within 0.1×", share.median <= 0.1)


def _inference() -> Iterator[Row]:
    authority = trustme.CA()
    with _stand_in(authority) as port, authority.cert_pem.tempfile() as trusted:
        env = {"ANTHROPIC_BASE_URL": f"https://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "dummy"}
        node = {"prompt": "role.md", "env": env | {"SSL_CERT_FILE": trusted}}
        with scratch_swarm({"open": node | {"network": "open"}, "closed": node}) as path:
            path.with_name("role.md").write_text("Work.")
            path.with_name("bin").mkdir()
            (path.parent / "bin/claude").write_text(_CLI.format(python=sys.executable))
            (path.parent / "bin/claude").chmod(0o755)
            runs = [_run_of(path, name) for name in ("open", "closed")]
            shell = {"HOME": str(path.with_name("home")), "PATH": f"{path.parent}/bin:{os.defpath}"}
            direct, through = (float(json.loads(run(each, env=shell))["answer"]) for each in runs)
            less, more = (peak_mib(each, env=shell) for each in runs)
    added = f"{ms(through - direct)} ({ms(through)} against {ms(direct)})"
    yield Row(
        "added to a reply's first byte by the gateway",
        added,
        "at most 5 ms",
        through - direct <= 0.005,
    )
    added = f"{more - less:.1f} MiB ({more:.1f} against {less:.1f})"
    yield Row(
        "added to a runner's memory by its gateway", added, "at most 15 MiB", more - less <= 15
    )


def _tunnel() -> Row:
    with _stand_in() as port:
        fetch = ["curl", "-fsS", "--proxytunnel", "--noproxy", "", "-o", "/dev/null"]
        fetch += ["-w", "%{speed_download}", f"http://127.0.0.1:{port}/"]
        with scratch_swarm({"a": {"command": fetch, "network": [f"localhost:{port}"]}}) as path:
            speed = float(json.loads(run(_run_of(path, "a")))["answer"]) / 10**6
    return Row("a tunnel through the gateway", f"{speed:,.0f} MB/s", "100 MB/s", speed >= 100)
