"""One job as the lines of `setup` and `checks` that would do its work here."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field, replace

from swarm.base.nested import table
from swarm.config.check_purposes import Gate
from swarm.install.repo_template import purposes
from swarm.install.repo_template.job_shell import JobShell, Statement
from swarm.install.repo_template.jobs import UNKNOWN, Job, Omission, Step
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.purposes import Commands
from swarm.install.repo_template.recipes import commands_behind
from swarm.install.repo_template.services import fault_of_containers
from swarm.install.repo_template.shell import commands
from swarm.install.repo_template.unfolding import unfolded

NO_GATES = "it runs no tests, lint, format or types"
CHOOSE_TASKS = ("TOXENV", "TOX_ENV", "NOXSESSION")
_HOLDS_UP_TESTS = (purposes.NEEDS_DOCKER, purposes.NEEDS_BROWSER, purposes.NEEDS_SERVER)
_BUILT = re.compile(r"\bdist[/ ]|\.whl\b|\.tgz\b")
_BUILT_WORD = r"""(\"?\$\([^()]*\bdist\b[^()]*\)|\S*\bdist/[^\s\[]*)(\[[\w,-]*\])?[\"']?"""
_STAMPS = re.compile(r"(?i)\b(set|bump|write|stamp) (?!up)(?!.*(python|node|tox)).*\bversion")
_PREPARES = re.compile(r"(?i)\b(set ?up|install|build|creat|prepar|upload|report|migrat)")


@dataclass(frozen=True)
class Line:
    """A `Statement`, with what it is for."""

    text: str
    folder: str
    env: dict[str, str]
    prelude: tuple[str, ...]
    source: str
    behind: Commands
    gates: frozenset[Gate]
    is_install: bool

    @property
    def identity(self) -> tuple[str, ...]:
        """Two lines with the same one do the same work."""
        chosen = (self.env.get(name, "") for name in CHOOSE_TASKS)
        return re.sub(r"^(\w+) run ", r"\1 ", self.text), self.folder, *chosen


@dataclass
class Reading:
    job: Job
    setup: list[Line] = field(default_factory=list)
    checks: list[Line] = field(default_factory=list)
    left_out: list[Omission] = field(default_factory=list)

    @property
    def gates(self) -> set[Gate]:
        return {gate for line in self.checks for gate in line.gates}


def read_job(job: Job, project: Project, within: str = "") -> Reading:
    """`project` is the whole repository, and only the gates of its folder `within` count."""
    if job.fault:
        return Reading(job, left_out=[Omission("the job", job.source, job.fault)])
    reader = _Reader(job, project, within)
    for step in job.steps:
        reader.read(step)
    return reader.finished()


class _Reader:
    def __init__(self, job: Job, project: Project, within: str) -> None:
        self.job, self.project, self.within = job, project, within
        self.lines: list[Line] = []
        self.left_out: list[Omission] = []
        self.shell = JobShell(self.leave_out)
        self.plain_env: dict[str, str] | None = None
        self.tests_fault = fault_of_containers(job.containers)

    def leave_out(self, what: str, reason: str) -> None:
        self.left_out.append(Omission(what, self.job.source, reason))
        if reason in _HOLDS_UP_TESTS:
            self.tests_fault = self.tests_fault or reason

    def read(self, step: Step) -> None:
        if step.fault:
            if step.script:
                self.leave_out(step.script, step.fault)
            return
        first = len(self.lines)
        python = self.job.versions.get("python", "")
        statements = (
            each
            for written in self.shell.statements(step)
            for each in unfolded(written, self.project, python, self.leave_out)
        )
        for statement in statements:
            line = self.line_of(statement, step)
            if step.is_borrowed and line.gates and not purposes.builds(line.behind):
                continue
            if not (line.gates or line.is_install) and _STAMPS.search(step.name):
                self.leave_out(line.text, "it rewrites the project's files")
            elif line.is_install and ".tgz" in line.text:
                self.test_the_code_instead(line)
            elif reason := self.fault_of(line):
                self.leave_out(line.text, reason)
            else:
                self.lines.append(replace(line, gates=frozenset()) if step.is_borrowed else line)
        if not step.is_borrowed:
            self.name_the_gate(step, first)

    def test_the_code_instead(self, install: Line) -> None:
        """The job tests its packed package, and its later steps' variables point them at that."""
        self.leave_out(install.text, "the code is tested, and not its packed package")
        self.lines = [each for each in self.lines if not re.fullmatch(r"\w+ pack( .*)?", each.text)]
        self.plain_env = install.env

    def line_of(self, statement: Statement, step: Step) -> Line:
        text, folder, env, prelude = statement
        env = env if self.plain_env is None else self.plain_env
        if self.lacks_a_package(text, folder):  # the code itself will do
            text = re.sub(rf" --installpkg[= ]{_BUILT_WORD}", "", text)
            if re.search(r"pip3? install", text):
                text = re.sub(_BUILT_WORD, lambda found: shlex.quote(f".{found[2] or ''}"), text)
        own, behind = list(commands(text)), commands_behind(text, self.project, folder)
        chosen = " ".join(env.get(name, "") for name in CHOOSE_TASKS)
        gates = purposes.gates_of(behind, chosen)
        if purposes.is_other_work(own) or (purposes.installs(own) and not purposes.gates_of(own)):
            gates = frozenset()
        is_install = not gates and purposes.installs(own if purposes.builds(behind) else behind)
        source = step.source or self.job.source
        return Line(text, folder, env, prelude, source, behind, gates, is_install)

    def fault_of(self, line: Line) -> str:
        own = list(commands(line.text))
        if reason := purposes.fault_of(line.text, own, line.behind):
            return reason
        if line.folder.startswith(("/", "..", "$", "~")) or UNKNOWN in line.folder:
            return "it runs outside the checkout"
        if line.gates and not self.is_within(line):
            return f"it runs outside {self.within}"
        if self.swaps_a_dependency(own, line.folder) or self.removes_files(own, line.folder):
            return "it rewrites the project's files"
        if self.lacks_a_package(line.text, line.folder) and not purposes.builds(line.behind):
            return "it needs a package that another job builds"
        is_tested = any("tests" in each.gates for each in self.lines)
        if purposes.reports_coverage(line.behind) and not is_tested:
            return "it only passes on the coverage"
        if self.tests_fault == purposes.NEEDS_BROWSER and "unit" in line.text:
            return ""
        return self.tests_fault if "tests" in line.gates else ""

    def is_within(self, line: Line) -> bool:
        return f"{line.folder}/".startswith(self.within)

    def lacks_a_package(self, text: str, folder: str) -> bool:
        return (
            bool(_BUILT.search(text))
            and not self.project.has_folder(posixpath.join(folder, "dist"))
            and not any(purposes.builds(line.behind) for line in self.lines)
        )

    def swaps_a_dependency(self, own: Commands, folder: str) -> bool:
        """As a matrix does, to try other versions. All jobs share one checkout here."""
        package = self.project.settings(posixpath.join(folder, "package.json"))
        declared = table(package, "dependencies") | table(package, "devDependencies")
        return any(
            word[:1] + word[1:].partition("@")[0] in declared
            for words in own
            if words[0] in ("npm", "pnpm", "yarn", "bun") and purposes.installs([words])
            for word in words[2:]
        )

    def removes_files(self, own: Commands, folder: str) -> bool:
        paths = (
            posixpath.normpath(posixpath.join(folder, word))
            for words in own
            if words[0] in ("rm", "mv")
            for word in words[1:]
        )
        return any(self.project.has(path) or self.project.has_folder(path) for path in paths)

    def name_the_gate(self, step: Step, first: int) -> None:
        """A step that is called "Run tests" does so, whatever its script is called."""
        own = self.lines[first:]
        if not own or any(line.gates for line in own) or _PREPARES.search(step.name):
            return
        last = own[-1]
        is_other = purposes.is_plumbing(last.behind) or purposes.is_other_work(last.behind[:1])
        if self.is_within(last) and not (last.is_install or is_other or self.is_spelt_out(last)):
            self.lines[-1] = replace(last, gates=purposes.gates_named(step.name))

    def is_spelt_out(self, line: Line) -> bool:
        """A matrix runs many of tox's environments under one name, and each says what it does."""
        inner = [word for words in line.behind[1:] for word in words]
        is_tox = bool(inner) and "tox" in line.behind[0]
        return is_tox and len(list(commands(line.text))) == 1 and not self.project.has(*inner)

    def finished(self) -> Reading:
        lines = self.without_rewrites()
        gates = [at for at, line in enumerate(lines) if line.gates]
        if not gates:
            nothing = Omission("the job", self.job.source, NO_GATES)
            return Reading(self.job, left_out=self.left_out or [nothing])
        reading = Reading(self.job, left_out=self.left_out)
        # The agent and the reviewer need the database's tables too.
        installs = [
            at
            for at, line in enumerate(lines[: gates[0]])
            if line.is_install or purposes.fills_a_database(line.behind)
        ]
        for at, line in enumerate(lines):
            # What is built after the installs is built from the change, so that is a check.
            is_built = _BUILT.search(line.text)
            if at > gates[-1]:
                self.leave_out(line.text, "no test, lint, format or type check follows it")
            elif at <= max(installs, default=-1) or (line.is_install and not is_built):
                reading.setup.append(line)
            else:
                reading.checks.append(line)
        return reading

    def without_rewrites(self) -> list[Line]:
        """A formatter that mends files is a gate only where `git diff` then looks at them."""
        kept: list[Line] = []
        is_compared = False
        for line in reversed(self.lines):
            own = list(commands(line.text))
            # A task that lints with `--fix` still fails on all that it cannot mend.
            mends = purposes.rewrites(line.behind if line.gates == {"format"} else own)
            if purposes.compares_files(own):
                is_compared = True
                is_gate = any(purposes.rewrites(each.behind) for each in self.lines)
                kept.append(replace(line, gates=frozenset(["format"])) if is_gate else line)
            elif mends and not is_compared and not purposes.compares_files(line.behind):
                self.leave_out(line.text, "it rewrites the project's files")
            else:
                kept.append(line)
        return kept[::-1]
