"""One job as the lines of `setup` and `checks` that would do its work here."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from swarm.base.nested import table
from swarm.config.check_purposes import Gate
from swarm.install.repo_template import purposes
from swarm.install.repo_template.jobs import SECRET, UNKNOWN, Job, Omission, Step
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.purposes import Commands
from swarm.install.repo_template.recipes import commands_behind
from swarm.install.repo_template.services import fault_of_containers
from swarm.install.repo_template.shell import commands, statements

LONGEST_STATEMENT = 4000
_SETS_STATE = re.compile(
    r"(export|unset|set|shopt|source|\.|ulimit|umask|cd|pushd) |\w+ *\(\) *\{|"
    r"""\w+=("[^"]*"|'[^']*'|\$\(.*\)|\S*)$"""
)
_FOR_LATER_STEPS = re.compile(r"""echo (["']?)(.+)\1 *>> *"?\$\{?GITHUB_(ENV|PATH)\}?"?""")
_SHARD = re.compile(r" --(shard|splits|shard-id|num-shards)[= ]\S+( --group[= ]\d+)?")
_HOLDS_UP_TESTS = (purposes.NEEDS_DOCKER, purposes.NEEDS_BROWSER, purposes.NEEDS_SERVER)
_DISPLAY_VARIABLES = re.compile(r".*COLOR.*|CI|TERM|UV_SYSTEM_PYTHON|UV_PYTHON\w*|\w*CACHE_DIR")


@dataclass(frozen=True)
class Line:
    text: str
    source: str
    folder: str  # from the top of the repository
    env: dict[str, str]
    prelude: tuple[str, ...]  # the statements before it that set its shell up
    behind: Commands
    gates: frozenset[Gate]
    is_install: bool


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
        self.exported: list[str] = []  # what steps have set for all later ones
        self.lacking: set[str] = set()  # variables whose values we do not have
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
        lacking = {name for name, value in step.env.items() if SECRET in value or UNKNOWN in value}
        env = {
            name: value
            for name, value in step.env.items()
            if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in lacking
            if not _DISPLAY_VARIABLES.fullmatch(name) and len(value) <= LONGEST_STATEMENT
        }
        first, folders, prelude = len(self.lines), [step.folder], list(self.exported)
        for whole in statements(step.script):
            text = _SHARD.sub("", whole)
            passed_on = _FOR_LATER_STEPS.fullmatch(text[:LONGEST_STATEMENT])
            if len(text) > LONGEST_STATEMENT or "\0" in text:
                self.leave_out(text, f"it is over {LONGEST_STATEMENT:,} characters, or is no text")
            elif purposes.only_shows(text) or self.lacks_a_value(
                passed_on[2] if passed_on else text, lacking, step
            ):
                continue
            elif passed_on:
                self.pass_on(passed_on[2], is_path=passed_on[3] == "PATH")
            elif text in ("popd", "cd -"):
                folders = folders[:-1] or folders
            elif moved := re.fullmatch(r"""(?:cd|pushd) (["']?)([\w./ @-]+)\1""", text):
                folders.append(posixpath.normpath(posixpath.join(folders[-1], moved[2])))
            elif _SETS_STATE.match(text):
                prelude += [] if re.match(r"set -[eux]+$", text) else [text]
            else:
                self.add(text, step, "" if folders[-1] == "." else folders[-1], env, prelude)
        self.name_the_gate(step, first)

    def lacks_a_value(self, text: str, of_step: set[str], step: Step) -> bool:
        """Leaves it out if so, and then what it would have set is lacking too."""
        used = set(re.findall(r"\$\{?(\w+)", text))
        if SECRET in text or any(SECRET in step.env[name] for name in used & of_step):
            reason = "it needs a secret"
        elif UNKNOWN in text or used & (of_step | self.lacking) or _names_a_ci_variable(used):
            reason = "it needs a value that only CI has"
        else:
            return False
        self.lacking.update(re.findall(r"^(?:export )?(\w+)=", text))
        if not text.startswith(("echo ", "printf ")):
            self.leave_out(text, reason)
        return True

    def pass_on(self, value: str, *, is_path: bool) -> None:
        name, _, rest = value.replace('"', "").partition("=")
        if is_path:
            folder = name if name.startswith(("/", "$")) else f"$GITHUB_WORKSPACE/{name}"
            self.exported.append(f'PATH="{folder}:$PATH"')
        elif re.fullmatch(r"\w+", name) and "$(" not in rest.replace("$(pwd)", ""):
            self.exported.append(f'export {name}="{rest}"')
        else:
            self.lacking.add(name)

    def add(
        self, text: str, step: Step, folder: str, env: dict[str, str], prelude: list[str]
    ) -> None:
        own, behind = list(commands(text)), commands_behind(text, self.project, folder)
        is_install = purposes.installs(own) and not purposes.gates_of(own)
        gates = frozenset() if is_install else purposes.gates_of(behind)
        reason = purposes.fault_of(text, own, behind)
        if folder.startswith(("/", "..", "$", "~")) or UNKNOWN in folder:
            reason = reason or "it runs outside the checkout"
        elif gates and not f"{folder}/".startswith(self.within):
            reason = reason or f"it runs outside {self.within}"
        elif "tests" in gates:
            reason = reason or self.tests_fault
        elif self.swaps_a_dependency(own, folder) or self.removes_files(own, folder):
            reason = reason or "it rewrites the project's files"
        if reason:
            self.leave_out(text, reason)
        else:
            source = step.source or self.job.source
            line = Line(text, source, folder, env, (*prelude,), behind, gates, is_install)
            self.lines.append(line)

    def swaps_a_dependency(self, own: Commands, folder: str) -> bool:
        """As a matrix does, to try other versions. All jobs share one checkout here."""
        package = self.project.settings(posixpath.join(folder, "package.json"))
        declared = table(package, "dependencies") | table(package, "devDependencies")
        return any(
            word.endswith(".tgz") or word[:1] + word[1:].partition("@")[0] in declared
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
        if (
            not own
            or any(line.gates for line in own)
            or not f"{own[-1].folder}/".startswith(self.within)
        ):
            return
        last = own[-1]
        prepares = re.search(
            r"(?i)\b(set ?up|install|build|creat|prepar|upload|report|migrat)", step.name
        )
        if not (prepares or last.is_install or purposes.is_plumbing(last.behind)):
            self.lines[-1] = replace(last, gates=purposes.gates_named(step.name))

    def finished(self) -> Reading:
        lines = self.without_rewrites()
        gates = [at for at, line in enumerate(lines) if line.gates]
        if not gates:
            nothing = Omission(
                "the job", self.job.source, "it runs no tests, lint, format or types"
            )
            return Reading(self.job, left_out=self.left_out or [nothing])
        reading = Reading(self.job, left_out=self.left_out)
        installs = [at for at in range(gates[0]) if lines[at].is_install]
        for at, line in enumerate(lines):
            # What is built after the installs is built from the change, so that is a check.
            is_built = re.search(r"dist/|\.whl", line.text)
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


def _names_a_ci_variable(names: set[str]) -> bool:
    return any(re.match(r"(GITHUB|RUNNER|CI)_(?!WORKSPACE$)", name) for name in names)
