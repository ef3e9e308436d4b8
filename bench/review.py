"""Opening a change of 1,000 files on the board, against one of 10."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from bench.measure import CRON_SWARM, Row, medians, ms, run, scratch_swarm, sized
from bench.server import operations, served
from tests.support.git import commit_all

SIZES = sized((10, 1_000), (2, 3))
MOST_RATIO = 2
_FILE = "".join(f"value_{number} = {number}  # of FILE\n" for number in range(100))
_NODE = {"domain": ["code"], "workspace": "worktree", "reviewer": "operator", "sandbox": False}
# It changes 20 of each file's 100 lines, so that both changes start with their files folded.
_AGENT = {"command": ["sh", "-c", "sed -i '41,60s/value/amount/' code/*"], "network": "open"}
Steps = dict[str, Callable[[], object]]


def measure() -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        yield Row("opening a change", "not measured: install chromium")
        return
    with sync_playwright() as playwright, contextlib.ExitStack() as stack:
        browser = playwright.chromium.launch(executable_path=chromium)
        few, many = (stack.enter_context(_review(browser, size)) for size in SIZES)
        for step in few:
            small, large = medians(few[step], many[step])
            yield Row(
                f"a change of {SIZES[0]} and of {SIZES[1]:,} files: {step}",
                f"{ms(small)} and {ms(large)} ({large / small:.1f}×)",
                f"within {MOST_RATIO}×",
                large <= MOST_RATIO * small,
            )


@contextlib.contextmanager
def _review(browser: Browser, size: int) -> Iterator[Steps]:
    """The server keeps nothing of a change between requests, so each round is a first visit."""
    with _in_review(size) as path, served(path) as port:
        page = browser.new_page(viewport={"width": 390, "height": 780})
        page.goto(operations(path)("login")["url"])
        page.locator("#main").wait_for()
        token = operations(path)("token create", node="operator")["token"]

        def answer() -> None:
            address = f"http://127.0.0.1:{port}/pages/handoffs/1"
            text = page.request.get(address, headers={"Authorization": f"Bearer {token}"}).text()
            if f"{size:,} files" not in text:
                raise RuntimeError(f"the page lacks the change: {text[-300:]}")

        def read() -> None:
            page.goto(f"http://127.0.0.1:{port}/board/handoffs/1")
            page.wait_for_function("() => document.querySelector('.file')")
            page.evaluate("""() => {
                const file = document.querySelector(".file");
                file.open = true;
                file.scrollIntoView();
            }""")
            page.wait_for_function("() => document.querySelector('.row')")
            page.evaluate("document.getElementById('main').remove(); sessionStorage.clear()")

        yield {"the server's answer": answer, "in Chromium, up to its first file's lines": read}
        page.close()


@contextlib.contextmanager
def _in_review(size: int) -> Iterator[Path]:
    with scratch_swarm({"dev": _NODE | _AGENT}, defaults={"wake": False}) as path:
        files = {f"code/file_{n}.py": _FILE.replace("FILE", str(n)) for n in range(size)}
        commit_all(path.parent, files)
        operations(path)("handoff send", to="dev", text="Rename the values")
        run([CRON_SWARM, "--config", path, "run", "dev"])
        yield path
