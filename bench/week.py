"""What results cost: one fixed week on the repo template.

Claude Code, git, the sandbox and the wakes are real. The model and GitHub are stand-ins.
"""

import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from bench.measure import Row
from tests.support.forges import Hosted
from tests.support.git import commit_all
from tests.support.github import GitHubStandIn
from tests.support.model_server import ModelServer, Request, Shell, path_with
from tests.support.waiting import processes_naming, wait_for

# Each issue's title, and the changes that it takes.
WEEK = {
    "clean-1": ["clean-1"],
    "failing": ["failing"],
    "clean-2": ["clean-2"],
    "returned": ["returned"],
    "feature": ["part-1", "part-2", "part-3"],
}
_FILES = {"src/app.txt": "app\n", "check.sh": "#!/bin/sh\n! grep -r broken src\n"}
_SEND = "cron-swarm handoff send --to fixer --criteria 'The tests pass' --json"


class Cost(NamedTuple):
    runs: int
    without_a_task: int  # runs that only read news
    requests: int
    characters: int
    waits: int  # times that work lay until a tick
    seconds: dict[str, float]  # from each issue's label to its first pull request


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        cost = play(Path(name).resolve())
    runs = f"{cost.runs}, of which {cost.without_a_task} only read news"
    yield Row("a week of five issues: model runs", runs, "none for news", not cost.without_a_task)
    yield Row("its requests to the model", f"{cost.requests}, with {cost.characters:,} characters")
    yield Row("the times that its work waited for a tick", str(cost.waits))
    seconds = (
        statistics.mean(s for issue, s in cost.seconds.items() if issue.startswith(kind))
        for kind in ("clean", "failing", "returned")
    )
    yield Row(
        "from a label to its pull request: a clean fix / a failed check / a review round",
        " / ".join(f"{each:.1f} s" for each in seconds),
    )


def play(folder: Path) -> Cost:
    with contextlib.closing(GitHubStandIn(folder)) as github, ModelServer(_steps) as model:
        team = _Team(folder, Hosted(github, folder), model)
        seconds = {title: team.see_through(title, len(parts)) for title, parts in WEEK.items()}
    begun = [each for each in model.requests if not _has_replied(each)]
    return Cost(
        len(begun),
        sum("## Your task" not in each.prompt for each in begun),
        len(model.requests),
        sum(len(json.dumps(each.body, ensure_ascii=False)) for each in model.requests),
        team.waits,
        seconds,
    )


def _has_replied(request: Request) -> bool:
    return any(message["role"] == "assistant" for message in request.body["messages"])


def _steps(request: Request) -> list[Any]:
    """The model reads, acts and answers."""
    node = re.findall(r"You are (\w+), one agent", request.prompt)[0]
    task = request.prompt.partition("## Your task")[2]
    if not task or (node == "lead" and "Its parts" in task):
        return ["Noted."]
    name, read = re.findall(r"work:([\w-]+)", task)[0], Shell("cat src/*")
    if node == "lead":
        return [read, Shell(_sends(WEEK[name])), "Sent to the fixer."]
    if node == "reviewer":
        subject = re.findall(r"cron-swarm handoff accept (\d+)", request.prompt)[0]
        is_lacking = name == "returned" and "+tested" not in task
        verdict = f"return {subject} --text 'Add a test'" if is_lacking else f"accept {subject}"
        return [read, Shell(f"cron-swarm handoff {verdict}"), "Reviewed."]
    has_failed = "the check `" in task
    content = "broken" if name == "failing" and not has_failed else "fixed"
    edit = Shell(f"echo {'tested' if 'Add a test' in task else content} >src/{name}.txt")
    earlier = [None, None] if has_failed and "does not count yet" in task else []
    return [*earlier, read, edit, f"Mend {name}\n\nIt was wrong."]


def _sends(parts: list[str]) -> str:
    if len(parts) == 1:
        return f"{_SEND} --relay --title {parts[0]} --text work:{parts[0]}"
    its_id = """grep -om1 '"id": *[0-9]*' | head -1 | tr -dc 0-9"""
    return "; ".join(
        f"id=$({_SEND} --relay --title {part} --text work:{part}"
        f"{' --depends-on $id' if number else ''} | {its_id})"
        for number, part in enumerate(parts)
    )


class _Team:
    def __init__(self, folder: Path, forge: Hosted, model: ModelServer) -> None:
        self.waits = 0
        self._forge, self._root = forge, folder / "project"
        self._path = self._root / "swarm.yaml"
        (home := folder / "home").mkdir()
        self._env = {"PATH": path_with("claude"), "HOME": str(home)}
        self._env["LANG"] = os.environ.get("LANG", "C.UTF-8")
        commit_all(self._root, _FILES)
        forge.push(self._root)
        self._cli("init", "--template", "repo")
        settings = yaml.safe_load(self._path.read_text()) | forge.config()
        settings["backends"] = {"claude": model.backend("claude")}
        settings["defaults"]["wake_gap"] = "0.01s"  # the week passes in minutes
        lead = settings["nodes"]["lead"]
        lead["wake"] = True  # in place of its hourly ticks, which read whatever waits for it
        lead["triggers"] = {"issues": {"issues": "agent"}}
        to_forge = {"checks": ["./check.sh"], "reviewer": "reviewer", "land": "pull_request"}
        lead["children"]["fixer"] |= to_forge
        self._path.write_text(yaml.safe_dump(settings, sort_keys=False))

    def see_through(self, title: str, parts: int) -> float:
        """A maintainer labels an issue, and merges each pull request. Returns the first's wait."""
        forge, waits = self._forge, []
        issue = forge.api("POST", "/issues", "writer", title=title, body=f"work:{title}")
        forge.api("POST", f"/issues/{issue['number']}/labels", "writer", labels=["agent"])
        labelled = time.monotonic()
        for _ in range(parts):
            pull = wait_for(self._open_pull_request, f"a pull request for {title}", 300)
            waits.append(time.monotonic() - labelled)
            forge.merge(pull["number"])
        wait_for(self._is_all_done, f"the end of {title}", 300)
        print(f"{title} took {time.monotonic() - labelled:.0f} s", file=sys.stderr)
        return waits[0]

    def _open_pull_request(self) -> dict[str, Any] | None:
        self._work()
        return next((pull for pull in self._forge.pulls() if pull["state"] == "open"), None)

    def _is_all_done(self) -> bool:
        self._work()
        return all(task["status"] == "done" for task in self._tasks())

    def _work(self) -> None:
        """One poll and all that it wakes. Then work that waits for a tick gets it at once."""
        self._cli("daemon", "--once")
        while True:
            wait_for(lambda: not processes_naming(str(self._path)), "the runs to end", 300)
            waiting = [task["to"] for task in self._tasks() if task["status"] == "open"]
            if not waiting:
                return
            self.waits += 1
            self._cli("run", waiting[0], check=False)  # it fails if its check does

    def _tasks(self) -> list[dict[str, Any]]:
        listed = json.loads(self._cli("handoff", "list", "--json"))
        return [each for each in listed if each["kind"] == "task"]

    def _cli(self, *arguments: str, check: bool = True) -> str:
        command = [sys.executable, "-P", "-m", "swarm", *arguments]
        done = subprocess.run(command, cwd=self._root, env=self._env, stdout=subprocess.PIPE)
        if check:
            done.check_returncode()
        return done.stdout.decode()
