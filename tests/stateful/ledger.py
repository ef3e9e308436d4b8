"""What the test itself has done and seen, and the promises that it judges by that.

It reads rows, git and the checks' own notes, and asks the product for no judgement.
"""

from collections import Counter, defaultdict

from swarm.store.tables.approvals import Approval
from swarm.store.tables.board import Dependency
from swarm.store.tables.handoffs import Claim, Handoff
from swarm.store.tables.outbox import Outbox
from swarm.store.tables.problems import Problem
from swarm.store.tables.pull_requests import PullRequest
from tests.stateful.world import DOMAINS, LIMIT
from tests.support.git import git

ENDED = ("done", "failed", "cancelled", "shelved")
# Whether a problem of this kind still has its cause, by the state of its task.
CAUSES = {
    "merge": lambda state: state == "merge",
    "pull-request": lambda state: state not in ENDED,
    "checked-out": lambda state: state not in ENDED,
    "cancelled": lambda state: state == "cancelled",
    "kept-branch": lambda state: state in ENDED,
}


class Ledger:
    def __init__(self, world):
        self.world = world
        self.tasks = {}
        self.paused = set()  # roles, and "swarm"
        self.written = defaultdict(set)  # the files that each task's runs were told to write
        self.accepted = set()  # those files that were written before an acceptance of their task
        self.asking = {}  # the latest result or blocker, by kind and task
        self.shown = {}  # the one that the operator last looked at
        self.endings = Counter()
        self.landings = Counter()
        self._commits = set(git(world.root, "rev-list", "main").split())
        self._tips = {"coder": None, "fixer": None}

    def check(self):
        before, self.tasks = self.tasks, self.world.tasks()
        handoffs = self.world.rows(Handoff)
        self.check_that_each_task_can_move()
        self.check_outcomes(before, handoffs)
        self.check_problems(handoffs)
        self.check_landings()

    def check_that_each_task_can_move(self):
        rows, tasks = self.world.rows, self.tasks
        live = [each for each in tasks.values() if each.state not in ENDED]
        claims = Counter(each.handoff_id for each in rows(Claim) if each.ended_at is None)
        asked = Counter(each.handoff_id for each in rows(Approval) if each.status == "pending")
        queued = {(each.kind, each.payload.get("task")) for each in rows(Outbox)}
        followed = {each.task_id for each in rows(PullRequest)}
        needs = defaultdict(set)
        for edge in rows(Dependency):
            needs[edge.dependent].add(edge.prerequisite)
        placed = Counter(t.receiver for t in live if t.status in ("open", "in-progress"))
        for task in tasks.values():
            what = f"stuck: task {task.id} in {task.state}"
            assert (task.state in ENDED) == (task.ended_at is not None), what
            assert claims[task.id] == (task.state == "in-progress"), what
            asks = task.state in ("review", "blocked", "stranded", "approval")
            assert asked[task.id] == asks, what
            can_move = {
                "new": False,
                "capacity": placed[task.receiver] >= LIMIT,
                "relayed-capacity": placed[task.receiver] >= LIMIT,
                "prerequisites": any(each.id in needs[task.id] for each in live),
                "parts": any(each.whole == task.id for each in live),
                "time": ("time", task.id) in queued,
                "merge": {("merge", task.id), ("recheck", task.id)} & queued,
                "base": ("recheck", task.id) in queued,
                "pull_request": task.id in followed,
            }
            assert can_move.get(task.state, True), what

    def check_outcomes(self, before, handoffs):
        told = _outcomes(handoffs)
        for task in self.tasks.values():
            if not _is_asked_for(task):
                continue
            if task.id not in before or before[task.id].state != task.state:
                self.endings[task.id, task.state] += 1
            for outcome in ("done", "failed"):
                heard, owed = told[task.id, outcome, task.sender], self.endings[task.id, outcome]
                assert heard == owed, f"outcome: {heard} of {owed} {outcome} of task {task.id}"

    def check_problems(self, handoffs):
        unread = {each.id for each in handoffs if each.ended_at is None}
        for problem in self.world.rows(Problem):
            stands = problem.gone_at is None or problem.notice_id in unread
            if stands and problem.task and problem.kind in CAUSES:
                task = self.tasks.get(problem.task)
                has_cause = task and CAUSES[problem.kind](task.state)
                assert has_cause, f"outlived: {problem.kind}: {problem.message}"

    def check_landings(self):
        """A change lands when it reaches the base or, for a pull request, the forge."""
        for role, folder, refs in (
            ("coder", self.world.root, self.world.root / ".git/refs/heads/main"),
            ("fixer", self.world.forge.bare, self.world.forge.bare / "refs/heads"),
        ):
            files = sorted(refs.rglob("*")) if refs.is_dir() else [refs]
            tips = [each.read_text().strip() for each in files if each.is_file()]
            if tips == self._tips[role]:
                continue
            self._tips[role] = tips
            for line in git(folder, "log", "--format=%H %s", *tips).splitlines():
                sha, _, subject = line.partition(" ")
                if sha not in self._commits and sha in (tips if role == "fixer" else [sha]):
                    self._check_landing(role, folder, sha, subject)
                self._commits.add(sha)

    def by_a_person(self, sha):
        self._commits.add(sha)

    def _check_landing(self, role, folder, sha, subject):
        self.landings[role] += 1
        lines = git(folder, "grep", "", sha, "--", DOMAINS[role]).splitlines()
        tree = {line.removeprefix(f"{sha}:") for line in lines}
        passed = [set(each.split()) for each in (self.world.folder / "passed").open()]
        assert tree in passed, f"unchecked: {subject}"
        if "revert" not in subject.lower():  # The operator's own revert goes on in a pause.
            assert not self.is_paused(role), f"paused: {subject}"
        if role == "coder":
            work = {line.partition(":")[0] for line in tree if "/work" in line}
            assert work <= self.accepted, f"unreviewed: {work - self.accepted}"

    def is_paused(self, role):
        return bool(self.paused & {"swarm", role})

    def note_decision(self, kind, task, by):
        """An answer without a look is allowed, and an answer uses up the look before it."""
        key = (kind, task.id)
        if by == "operator" and key in self.shown:
            shown = self.shown.pop(key)
            assert shown == self.asking.get(key), f"not shown: {kind} of task {task.id}"

    def note_restore(self):
        """The board goes back with the store. What has happened in git is not forgotten."""
        before, self.tasks = self.tasks, self.world.tasks()
        self.paused.add("swarm")
        self.shown.clear()
        told = _outcomes(self.world.rows(Handoff))
        self.endings.clear()
        for task in filter(_is_asked_for, self.tasks.values()):
            for outcome in ("done", "failed"):
                owed = int(task.state == outcome)
                self.endings[task.id, outcome] = max(told[task.id, outcome, task.sender], owed)
        for task in before.values():
            if task.commits:
                kept = self.tasks.get(task.id)
                assert (kept and kept.commits) == task.commits, f"forgotten: task {task.id}"


def _is_asked_for(task):
    return task.sender not in (task.receiver, "system")


def _outcomes(handoffs):
    return Counter((each.reply_to, each.outcome, each.receiver) for each in handoffs)
