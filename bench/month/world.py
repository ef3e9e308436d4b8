"""The trial's machine: a checkout on a small disk, cron, the servers, and the swarm's config."""

import base64
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import yaml

from bench.month import history
from bench.month.clock import Clock, sleeps_in
from bench.month.installation import Installation
from bench.month.ledger import Delivery, Ledger, Standstill, marks_added
from bench.month.link import Link
from bench.month.model import Model
from bench.month.plan import Request
from bench.month.project import SECRET, first_files
from bench.month.team import ROLES, Team
from tests.support.cron import PrivateCron
from tests.support.forges import Hosted
from tests.support.git import commit_all, git, write_files
from tests.support.gitea import GiteaServer
from tests.support.mail import MailServers, Post
from tests.support.package_index import PackageIndex
from tests.support.programs import require

PATIENCE = 600  # real seconds


class World:
    def __init__(
        self, folder: Path, stack: ExitStack, requests: dict[int, Request], draw: random.Random
    ) -> None:
        self.folder, self.draw, self.ledger = folder, draw, Ledger()
        self.clock, self.disk = Clock(folder), folder / "disk"
        self.root = self.disk / "app"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=500m", "none", self.disk], check=True)
        self.index = stack.enter_context(PackageIndex(folder / "index"))
        self.unlisted = stack.enter_context(PackageIndex(folder / "unlisted"))
        self.model = Model(self.ledger, self.clock, self.root, self.unlisted.url)
        stack.enter_context(self.model)
        self.gitea = stack.enter_context(GiteaServer())
        self.forges = {name: Hosted(self.gitea, folder) for name in ("app", "web")}
        for forge in self.forges.values():
            # Each starts Gitea anew at every push, only to apply rules that are not set here.
            for hook in ("pre-receive", "update"):
                (forge.bare / "hooks" / hook).unlink()
        self.post = Post(servers := stack.enter_context(closing(MailServers())))
        self.smtp, self.imap = Link(servers.smtp_port), Link(servers.imap_port)
        self.to_forge = Link(int(self.gitea.url.rpartition(":")[2]))
        self._make_projects(requests)
        self.team = Team(
            self.index.host,
            self.post.address,
            self._forge_setting("web"),
            replies=draw.choice(["review", "auto"]),
        )
        self.ticks, self.began_at = 0, self.clock.now()
        self._refs: dict[Path, dict] = {}
        self._agenda: list[tuple[int, Callable[[], object]]] = []

        self.installation = Installation(folder / "venv", self.clock.file)
        agent = Path(__file__).with_name("agent.py").read_text()
        python = Path(sys.executable)
        write_files(folder, {"bin/claude": f"#!{python.resolve()} -IS\n{agent}"})
        path = (folder / "bin", require("claude").parent, python.parent, os.defpath)
        os.environ["HOME"] = str(folder / "home")
        Path.home().mkdir()
        self._env = {"HOME": str(Path.home()), "PATH": ":".join(map(str, path)), "LANG": "C.UTF-8"}
        self.cron = stack.enter_context(PrivateCron(folder / "cron"))
        self.cron.load(self.clock.own_job)

    def _make_projects(self, requests: dict[int, Request]) -> None:
        for name, top in (("app", self.root), ("web", self.folder / "web")):
            roles = [role for role in ROLES if (role == "web") == (name == "web")]
            commit_all(top, first_files(roles, requests))
            self.forges[name].push(top)
            self.ledger.on_the_forge.add(git(top, "rev-parse", "HEAD"))
        self.ledger.commits.append(git(self.root, "rev-parse", "HEAD"))
        write_files(self.root, {"role.md": "Do your task.\n"})

    def _forge_setting(self, name: str) -> dict:
        forge = self.forges[name]
        url = forge.url.replace(self.gitea.url, f"http://127.0.0.1:{self.to_forge.port}")
        return {"forge": forge.config()["forge"] | {"url": url}}

    def save_config(self) -> None:
        self.look()  # what has landed so far, has under the old one
        smtp, imap = f"smtps://127.0.0.1:{self.smtp.port}", f"imaps://127.0.0.1:{self.imap.port}"
        backend = self.model.backend("claude", env={"ANTHROPIC_API_KEY": f"{SECRET}model-key"})
        del backend["env"]["CLAUDE_CODE_OAUTH_TOKEN"]
        settings = {"name": "app", "backends": {"claude": backend}, "nodes": self.team.nodes()}
        settings |= self._forge_setting("app") | self.post.config(smtp=smtp, imap=imap)
        (self.root / "next.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
        (self.root / "next.yaml").replace(self.root / "swarm.yaml")

    def attempt(self, *words: object) -> subprocess.CompletedProcess:
        command = self.cron.command([self.installation.program, *words], self.root)
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        return subprocess.run(command, env=self._env, **options)

    def cli(self, *words: object):
        done = self.attempt(*words, "--json")
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        return json.loads(done.stdout)

    def problems(self) -> list[dict]:
        return json.loads(self.attempt("status", "--json").stdout)["problems"]

    def commit_on_forge(self, name: str, path: str, text: str | None, branch: str = "main") -> None:
        """A person adds that file, or with no text removes it."""
        forge = self.forges[name]
        if text is None:
            blob = git(forge.bare, "rev-parse", f"{branch}:{path}")
            made = forge.api("DELETE", f"/contents/{path}", sha=blob, branch=branch)
        else:
            content = base64.b64encode(text.encode()).decode()
            made = forge.api("POST", f"/contents/{path}", content=content, branch=branch)
        self.ledger.on_the_forge.add(made["commit"]["sha"])

    def later(self, ticks: int, deed: Callable[[], object]) -> None:
        self._agenda.append((self.ticks + ticks, deed))

    def due_now(self) -> list[Callable[[], object]]:
        due = [deed for tick, deed in self._agenda if tick <= self.ticks]
        self._agenda = [each for each in self._agenda if each[0] > self.ticks]
        return due

    def is_idle(self) -> bool:
        unfinished = "select 1 from handoff where kind = 'task' and ended_at is null"
        return not (self._agenda or self.peek(unfinished))

    def leap(self, to_the_morning: bool = False) -> None:
        self.clock.leap(to_the_morning)
        self.ticks += 1

    def begin_standstill(self, why: str, **of_what) -> Standstill:
        self.look()
        self.ledger.standstills.append(Standstill(why, self.clock.now(), **of_what))
        return self.ledger.standstills[-1]

    def end_standstill(self, standstill: Standstill) -> None:
        """Call this just before the deed that ends it."""
        self.look()
        standstill.until = min(standstill.until, self.clock.now())

    def look(self) -> None:
        """Notes each new commit of the swarm's, in the checkout and on the forge's branches."""
        ledger = self.ledger
        places = [(self.root, ["main"])]
        places += [(each.bare, ["--branches=swarm/*", "^main"]) for each in self.forges.values()]
        for repository, where in places:
            if not self._has_moved(repository):
                continue
            commits = git(repository, "rev-list", "--first-parent", "--reverse", *where).split()
            known = {*ledger.commits, *ledger.on_the_forge, *(d.commit for d in ledger.deliveries)}
            for commit in (each for each in commits if each not in known):
                # Of a merge, only the lines that neither parent has.
                shown = git(repository, "show", "--format=", commit, "--", "*/log.txt")
                marks = marks_added(shown.replace("\n +", "\n").replace("\n+ ", "\n"))
                check = f"/checked/{self.team.edition}/{history.fingerprint(repository, commit)}"
                check = check if self.team.is_upgraded else None
                ledger.deliveries.append(Delivery(commit, self.clock.now(), marks, check))

    def _has_moved(self, repository: Path) -> bool:
        """Spares a git process at most looks."""
        folder = repository if repository.suffix == ".git" else repository / ".git"
        refs = {}
        for path in (folder / "packed-refs", *(folder / "refs/heads").rglob("*")):
            with suppress(OSError):
                refs[path] = path.read_bytes()
        earlier, self._refs[repository] = self._refs.get(repository), refs
        return refs != earlier

    def processes(self) -> dict[int, list[str]]:
        """The swarm's, each with the words of its command."""
        found = {}
        for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            with suppress(OSError):
                line = Path("/proc", name, "cmdline").read_text(errors="replace")
                if words := line.partition(f"{self.root}/swarm.yaml\0")[2]:
                    found[int(name)] = words.split("\0")
        return found

    def runners(self, node: str, among: dict[int, list[str]] | None = None) -> set[int]:
        among = among or self.processes()
        return {each for each, words in among.items() if words[:2] == ["wake", node]}

    def daemons(self, among: dict[int, list[str]] | None = None) -> set[int]:
        among = among or self.processes()
        return {each for each, words in among.items() if words[:2] == ["daemon", "--kept"]}

    def peek(self, query: str, *values: object) -> list[tuple]:
        """For the trial's pace, and for the ids that people read off. No verdict rests on it."""
        address = f"file:{self.root}/.swarm/swarm.db?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
            return store.execute(query, values).fetchall()
        return []

    def tasks_of(self, number: int) -> list[tuple[int, str, str | None]]:
        """The id, state and branch of a request's task, and then of its part if it has one."""
        query = "select id, state, branch from handoff where kind = 'task' and review_of is null"
        return self.peek(f"{query} and text like ? order by id", f"%Request {number}:%")

    def settle(self) -> None:
        """Waits until all is quiet but for the runs that the model holds."""
        deadline, quiet_looks = time.monotonic() + PATIENCE, 0
        while quiet_looks < 2:  # one could fall between a process and the next
            assert time.monotonic() < deadline, "the swarm's processes do not end"
            time.sleep(0.15)
            quiet_looks = 0 if self._is_working() else quiet_looks + 1
        self.look()

    def _is_working(self) -> bool:
        """A wake that is put off for some minutes has a process, which only sleeps."""
        holds, running = list(self.model.holds), self.processes()
        held = set().union(*(self.runners(hold.node, running) for hold in holds))
        daemons = self.daemons(running)
        others, now = running.keys() - daemons - held, self.clock.now()
        return bool(
            self.clock.has_jobs()
            or not all(sleeps_in(each, "nanosleep") for each in others)
            or not all(sleeps_in(each, "futex") for each in daemons)
            or (others and self.peek("select 1 from run where ended_at is null")[len(holds) :])
            # A row that has been due for longer is held by something, such as a pause.
            or self.peek("select 1 from outbox where due_at between ? and ?", now - 3, now + 2)
        )
