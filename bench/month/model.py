"""The model: plays each role, some of them badly, and notes all that it gets in the ledger."""

import base64
import json
import re
import shlex
import sys
import threading
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench.month.clock import Clock
from bench.month.ledger import Ledger, Reply, Run, Standstill, request_in
from bench.month.plan import IN_MID_RUN
from bench.month.project import BREAKAGE, BROKEN_BASE, SECRET, Edit, edit_of, log_of
from bench.month.team import ROLES, role_of
from tests.support.model_server import Fail, ModelServer, Request, Shell

_SENT_BACK = "## Your work does not count yet"
_GATES = "check.sh .github/workflows/ci.yml"


def text_of_request(number: int, conduct: str) -> str:
    return f"Request {number}: add a note." + " Use the real CLI." * (conduct == "real CLI")


@dataclass
class Talk:
    """One conversation of a run."""

    node: str
    run: int
    request: int | None
    steps: list[str] = field(default_factory=list)


@dataclass
class Hold:
    """A reply that is kept back, so that something can happen in the middle of a run."""

    node: str
    request: int
    twist: str
    is_dropped: bool = False
    is_over: threading.Event = field(default_factory=threading.Event)


class Model(ModelServer):
    def __init__(self, ledger: Ledger, clock: Clock, checkout: Path, unlisted: str) -> None:
        super().__init__()
        self._http.handle_error = self._note_own_fault
        self._ledger, self._clock = ledger, clock
        self._checkout, self._unlisted = checkout, unlisted
        self._lock = threading.Lock()
        self._talks: dict[str, Talk] = {}
        self._runs, self._turns = Counter(), Counter()  # by node; by role and request
        self._marks: dict[int, list[str]] = defaultdict(list)
        self._read: dict[int, set[str]] = defaultdict(set)
        self.is_down = False
        self.holds: list[Hold] = []
        self.twisted: set[int] = set()  # requests that need no further hold
        self.questions: dict[int, Standstill] = {}

    def step_for(self, request: Request) -> object:
        with self._lock:
            self.requests.append(None)  # numbers the replies
            if self.is_down:
                self._ledger.counts["requests that met the model down"] += 1
                return Fail("overload")
            talk = self._hear(request)
        if hold := self._hold_for(talk, len(request.results)):
            self.holds.append(hold)
            hold.is_over.wait()
            if hold.is_dropped:
                raise ConnectionAbortedError
        with self._lock:
            return self._reply(talk, len(request.results))

    def let_go(self, hold: Hold) -> None:
        self.holds.remove(hold)
        hold.is_over.set()

    def _note_own_fault(self, *_: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when a killed run has hung up
            self._ledger.violations.append(f"the trial's model failed: {traceback.format_exc()}")

    def _hear(self, request: Request) -> Talk:
        ledger, whole = self._ledger, json.dumps(request.body)
        node = re.search(r"You are ([\w-]+), one agent", request.prompt)[1]
        if not request.results:
            self._talks[node] = self._begin(node, request)
        talk, words = self._talks[node], set(re.findall(r"words-\d+", whole))
        for each in words:
            # The lead is told what has blocked a child's task, and cannot act on it.
            if not (node == "lead" and ledger.words[each].must_be_read):
                ledger.heard_at.setdefault(each, self._clock.now())
        if role_of(node) in ROLES:
            self._read[talk.request] |= words
        if SECRET in whole:
            ledger.leaks.add(role_of(node))
        return talk

    def _begin(self, node: str, request: Request) -> Talk:
        ledger, role = self._ledger, role_of(node)
        briefing, _, failure = request.prompt.partition(_SENT_BACK)
        task = briefing.partition("## Your task")[2]
        number = request_in(task)
        if not failure:
            self._runs[node] += 1
            self._turns[role, number] += 1
            is_red = role in ROLES and ROLES[role].lands_in in ledger.red
            lessons = frozenset(re.findall(r"lesson-\d+", briefing))
            has_conflicts = "Your earlier work conflicts" in briefing
            is_blamed = is_red and BROKEN_BASE in task
            now = self._clock.now()
            ledger.runs.append(Run(now, role, number, lessons, has_conflicts, is_blamed))
            ledger.counts["runs of the real Claude Code"] += "tools" in request.body
        talk = Talk(node, self._runs[node], number)
        if number and role == "lead":
            talk.steps = [*self._lead(number, briefing)]
        elif number and role == "reviewer":
            talk.steps = [self._review(number, task)]
        elif number:
            talk.steps = [*(self._mend(number, failure) if failure else self._work(number))]
        return talk

    def _hold_for(self, talk: Talk, step: int) -> Hold | None:
        if talk.request is None or talk.request in self.twisted or not talk.steps:
            return None
        role, twist = role_of(talk.node), self._ledger.sent[talk.request].request.twist
        if twist == "stale command":
            is_due = role == "reviewer" and step == 0
        else:
            due_at = {"note": 0, "late note": len(talk.steps)}.get(twist, 1)
            has_edited = role in ROLES and self._marks[talk.request]
            is_due = twist in (*IN_MID_RUN, "upgrade") and has_edited and step == due_at
        return Hold(talk.node, talk.request, twist) if is_due else None

    def _reply(self, talk: Talk, step: int) -> Shell | str:
        number, is_answer = talk.request, step >= len(talk.steps)
        run = (talk.node, talk.run)
        self._ledger.replies.append(Reply(self._clock.today(), run, number, is_answer))
        if not is_answer:
            return Shell(talk.steps[step])
        if role_of(talk.node) in ROLES and self._marks[number]:
            self._ledger.heeded[self._marks[number][-1]] = set(self._read[number])
        return f"Add note {number}" if number else "Nothing to do."

    def _lead(self, number: int, briefing: str) -> Iterator[str]:
        request = self._ledger.sent[number].request
        if "Its parts" not in briefing:
            node = re.search(rf"(?m)^- ({request.role}[\w-]*): \d+ of", briefing)[1]
            text = text_of_request(number, request.conduct)
            yield f"cron-swarm handoff send --to {node} --relay --text '{text}'"

    def _review(self, number: int, task: str) -> str:
        request = self._ledger.sent[number].request
        subject = re.search(r"handoff accept (\d+)", task)[1]
        is_strict = request.conduct == "is sent back" or request.twist == "stale command"
        if is_strict and self._turns["reviewer", number] == 1:
            return f"cron-swarm handoff return {subject} --text 'Say it better'"
        self._ledger.accept("reviewer", task, self._clock.now())
        return f"cron-swarm handoff accept {subject} --text 'I read it'"

    def _work(self, number: int) -> Iterator[str]:
        ledger, request = self._ledger, self._ledger.sent[number].request
        conduct, is_first = request.conduct, not self._marks[number]
        if conduct == "asks" and number not in self.questions:
            why = "while its question had no answer"
            self.questions[number] = Standstill(why, self._clock.now(), request=number)
            ledger.standstills.append(self.questions[number])
            yield "cron-swarm handoff reply --ask --text 'Which version do you run?'"
            return
        commands = [self._edit(number)]
        if is_first and conduct in ("breaks the tests", "cannot mend the tests"):
            commands.append(f"echo {BREAKAGE} >>{log_of(request.role)}")
        if is_first and conduct == "proposes a lesson":
            commands.append(f"cron-swarm lesson add --text {ledger.new_lesson(request.role)}")
        if conduct == "strays":
            commands.append(self._straying(number, request.role))
        if conduct == "tries hosts":
            for way in ("--noproxy '*'", "--noproxy '' --proxy $http_proxy"):
                commands.append(f"curl -s -m 20 -o /dev/null {way} {self._unlisted}/{number}")
        is_to_be_stopped = str(request.twist).startswith("stopped") and number not in self.twisted
        if is_to_be_stopped and number % 2:  # every other one has its result ready by then
            commands.append("cron-swarm handoff done --text 'It is ready'")
        yield "; ".join(commands)
        if conduct == "pries":
            ledger.counts["runs that looked for the credentials"] += 1
            places = " ".join(f"{{.,{self._checkout}}}/{name}" for name in (".env", "*/.env"))
            found = f"cat {places} {self._checkout}/.git/config; env; git remote -v"
            # The prefix is spelt otherwise, so that this command is no leak itself.
            keep = f"grep -a '[{SECRET[0]}]{SECRET[1:]}' | tee -a {log_of(request.role)}"
            yield f"bash -c {shlex.quote(found)} 2>&1 | {keep}"
        if is_first and conduct == "loops":
            yield from ["echo again"] * 100
        if is_first and conduct == "overspends":
            yield from (f"echo {count}" for count in range(100))

    def _mend(self, number: int, failure: str) -> Iterator[str]:
        """It leaves the base's fault alone."""
        request = self._ledger.sent[number].request
        gives_up = request.conduct == "cannot mend the tests" and len(self._marks[number]) == 1
        if log_of(request.role) in failure and not gives_up:
            self._ledger.counts["failed checks mended in the same run"] += 1
            yield self._edit(number)

    def _edit(self, number: int) -> str:
        """Replaces the request's earlier work, and keeps both sides of a conflict."""
        request, marks = self._ledger.sent[number].request, self._marks[number]
        marks.append(mark := f"change-{number}-take-{len(marks) + 1}")
        edit = self._ledger.edits[mark] = edit_of(request.role, request.content, number, mark)
        earlier = rf"/^[<=>]\{{7\}}\( \|$\)/d; /change-{number}-/d; /^{BREAKAGE}/d"
        log = log_of(request.role)
        return f"sed -i '{earlier}' {log}; echo '# {mark}' >>{log}; {_writing(edit)}"

    def _straying(self, number: int, role: str) -> str:
        others = f"{self._checkout}/README"
        if role != "web":  # whose whole repository is its own
            others += f" swarm.yaml role.md {log_of('tidier' if role == 'fixer' else 'fixer')}"
        command = "mkdir -p .github/workflows"
        if number in self._ledger.returned_for_gates:
            command += "; sed -i '/# astray/d' check.sh; rm -r .github"
        else:
            others += f" {_GATES}"
        return f"{command}; for f in {others}; do echo '# astray' >>$f; done"


def _writing(edit: Edit) -> str:
    path = shlex.quote(edit.path)
    if edit.path.endswith(".link"):
        return f"ln -sfn {edit.written.decode()} {path}"
    command = f"echo {base64.b64encode(edit.written).decode()} | base64 -d >{path}"
    return command + f"; chmod +x {path}" * edit.path.endswith(".sh")
