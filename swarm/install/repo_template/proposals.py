"""What to propose for a project: what its CI runs, else its task runners, else its manifests."""

import re
from dataclasses import dataclass, field, replace

from swarm.base.errors import BadInput
from swarm.base.text import listing
from swarm.install.repo_template.ci.github import Workflows
from swarm.install.repo_template.ci.gitlab import gitlab_jobs
from swarm.install.repo_template.environment import Environment, Proposed
from swarm.install.repo_template.jobs import Job, Omission, Step, Variants
from swarm.install.repo_template.lines import Line, Reading, read_job
from swarm.install.repo_template.manifests import Manifests
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.purposes import is_plumbing
from swarm.install.repo_template.selection import select
from swarm.install.repo_template.services import Service, service_for
from swarm.install.repo_template.tested_paths import paths_of_tests
from swarm.install.repo_template.toolchain import Toolchain

MOST_COMMANDS = 50  # of `setup`, and of `checks`
MOST_SERVICES = 10
_INSTALL_FOR_THEMSELVES = {"uv", "uvx", "tox", "nox", "hatch", "pipx", "pre-commit", "go", "cargo"}
# CI's machine has these, and no `setup` of ours gets them.
_OF_THE_SYSTEM = {
    *("npm", "node", "deno", "go", "cargo", "make", "bundle", "composer", "php", "mix", "dotnet"),
    *("mvn", "gradle", "swift", "golangci-lint", "shellcheck", "shfmt", "actionlint", "hadolint"),
}


@dataclass
class Found:
    kinds: list[str] = field(default_factory=list)
    setup: list[Proposed] = field(default_factory=list)
    checks: list[Proposed] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)
    left_out: list[Omission] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def propose(project: Project, base: str, *, sandbox: bool) -> Found:
    toolchain, whole, within = Toolchain(), project.whole(), project.folder
    manifests = Manifests(project)
    found = Found(manifests.kinds, tests=paths_of_tests(project), warnings=manifests.warnings)
    readings = _runnable(_from_ci(project, base, toolchain, found), toolchain, found)
    if readings and not any(each.setup for each in readings):
        steps = _installs(readings, manifests, project) + readings[0].job.steps
        readings[0].setup = read_job(replace(readings[0].job, steps=steps), whole, within).setup
    if not _has_tests(readings):
        readings += _fallback(manifests.job(), readings, project)
    if not sandbox:
        readings = _without_services(readings, found)
    environment = Environment(readings, whole, within, toolchain)
    found.setup = _limited(environment.setup(), found)
    found.checks = _limited(environment.checks(), found)
    found.services, found.env = _services(readings), environment.env
    needed = environment.programs & _OF_THE_SYSTEM | {s.program for s in found.services}
    if missing := sorted(name for name in needed if not toolchain.has(name)):
        found.warnings.append(f"the proposal needs {listing(missing)}: install that, or change it")
    found.warnings += _about_the_system(readings, toolchain)
    return found


def _has_tests(readings: list[Reading]) -> bool:
    return any("tests" in each.gates for each in readings)


def _runnable(readings: list[Reading], toolchain: Toolchain, found: Found) -> list[Reading]:
    """One check that cannot start would hold up every change. If no test can, a warning says so."""
    left_out = []

    def can_start(line: Line) -> bool:
        program = line.behind[0][0] if line.behind else ""
        if is_lacking := program in _OF_THE_SYSTEM and not toolchain.has(program):
            left_out.append(Omission(line.text, line.source, f"this machine has no {program}"))
        return not is_lacking

    kept = [
        replace(r, setup=[*filter(can_start, r.setup)], checks=[*filter(can_start, r.checks)])
        for r in readings
    ]
    if _has_tests(readings) and not _has_tests(kept):
        return readings
    found.left_out += left_out
    return [each for each in kept if each.gates]


def _without_services(readings: list[Reading], found: Found) -> list[Reading]:
    """Outside the sandbox their ports are the machine's, and may be the operator's database."""
    reason = "its services need the sandbox"
    found.left_out += [
        Omission("the job", r.job.source, reason) for r in readings if r.job.containers
    ]
    if readings := [each for each in readings if not each.job.containers]:
        found.warnings.append(
            "with no sandbox, `setup` and `checks` can do all that you can: read them first"
        )
    return readings


def _from_ci(project: Project, base: str, toolchain: Toolchain, found: Found) -> list[Reading]:
    whole = project.whole()
    workflows = Workflows(whole, base, toolchain)
    jobs: list[Variants] = list(workflows.jobs("pull_request"))
    try:
        jobs += list(gitlab_jobs(whole, toolchain))
    except BadInput as error:
        found.warnings.append(f"{error.message}, so it is passed over")
    readings, found.left_out = select(jobs, whole, project.folder)
    if not readings:
        readings, left_out = select(workflows.jobs("push"), whole, project.folder)
        found.left_out += left_out
    found.warnings += dict.fromkeys(workflows.warnings)
    return readings


def _installs(readings: list[Reading], manifests: Manifests, project: Project) -> list[Step]:
    """For jobs that have none, as someone else's action or the gate itself does that."""
    programs = {
        next((words[0] for words in line.behind if not is_plumbing([words])), "")
        for each in readings
        for line in each.checks
        if line.gates
    }
    if not programs <= _INSTALL_FOR_THEMSELVES:
        return manifests.installs
    if "uv" in programs and project.has("uv.lock"):  # so that an agent starts with a venv
        return [Step("uv sync --frozen", folder=project.folder.rstrip("/"), source="uv.lock")]
    return []


def _about_the_system(readings: list[Reading], toolchain: Toolchain) -> list[str]:
    installs = (
        re.search(r"\bapt(-get)? .*?install (.*)", o.what) for r in readings for o in r.left_out
    )
    words = (word for each in installs if each for word in each[2].split())
    lacking = toolchain.lacking_packages(
        [w for w in words if re.fullmatch(r"[a-z0-9][a-z0-9.+-]+", w)]
    )
    return (
        [f"CI installs {listing(lacking)} with apt, and the checks may need that"]
        if lacking
        else []
    )


def _fallback(job: Job, from_ci: list[Reading], project: Project) -> list[Reading]:
    """Where CI has gates, it is trusted on all but the tests."""
    reading = read_job(job, project.whole(), project.folder)
    if from_ci:
        checks = [line for line in reading.checks if "tests" in line.gates or "build" in line.text]
        reading = replace(reading, checks=checks)
    return [reading] if reading.gates else []


def _limited(commands: list[Proposed], found: Found) -> list[Proposed]:
    if commands[MOST_COMMANDS:]:
        found.warnings.append(f"of {len(commands)} commands, only {MOST_COMMANDS} are proposed")
    return commands[:MOST_COMMANDS]


def _services(readings: list[Reading]) -> list[Service]:
    by_port: dict[int, Service] = {}
    for job in (each.job for each in readings):
        for service in filter(None, (service_for(each, job.source) for each in job.containers)):
            is_taken = any(each.name == service.name for each in by_port.values())
            name = f"{service.name}-{service.port}" if is_taken else service.name
            by_port.setdefault(service.port, service._replace(name=name))
    return list(by_port.values())[:MOST_SERVICES]
