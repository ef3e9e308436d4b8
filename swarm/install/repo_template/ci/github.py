"""The jobs that GitHub, Gitea or Forgejo would run for a pull request."""

import dataclasses
import posixpath
import re
from collections.abc import Iterator
from typing import Any, Literal

from swarm.base.errors import BadInput
from swarm.base.limits import MIB
from swarm.base.nested import Table, table
from swarm.install.repo_template.ci.actions import script_of
from swarm.install.repo_template.ci.documents import document
from swarm.install.repo_template.ci.expressions import (
    Context,
    Open,
    filled,
    holds,
    resolved,
    text_of,
)
from swarm.install.repo_template.ci.filters import admits
from swarm.install.repo_template.ci.matrices import entries, listed
from swarm.install.repo_template.jobs import (
    DEPLOYS,
    MAY_FAIL,
    NOT_FOR_A_CHANGE,
    SECRET,
    TOP,
    UNKNOWN,
    Container,
    Job,
    Step,
    Variants,
)
from swarm.install.repo_template.project import Project
from swarm.install.repo_template.toolchain import Toolchain

MOST_WORKFLOWS = 100
LARGEST_EXPANDED = 4 * MIB  # of one workflow, with its matrices and all that it calls
_FOLDERS = (".forgejo/workflows", ".gitea/workflows", ".github/workflows")
_DEEPEST = 4  # local actions and workflows that call one another
_TASK_BRANCH = "swarm/task"

Event = Literal["pull_request", "push"]


class Workflows:
    def __init__(self, project: Project, base: str, toolchain: Toolchain) -> None:
        self._project, self._base, self._toolchain = project, base, toolchain
        self._room = 0
        self._documents: dict[str, Table] = {}
        self.warnings: list[str] = []
        names = [
            name
            for folder in _FOLDERS
            for name in project.names
            if posixpath.dirname(name) == folder and name.endswith((".yml", ".yaml"))
        ]
        self._names = names[:MOST_WORKFLOWS]
        if names[MOST_WORKFLOWS:]:
            self.warnings.append(f"of {len(names)} workflows, only {MOST_WORKFLOWS} are read")

    def jobs(self, event: Event) -> Iterator[Variants]:
        """With `push`, those of the workflows that run only once a change is on the base."""
        for name in self._names:
            self._room = LARGEST_EXPANDED
            try:
                workflow = self._read(name)
                if (cause := self._cause(workflow.get("on"))) and cause[0] == event:
                    yield from list(self._of_workflow(name, self._context(*cause[1:]), 0))
            except BadInput as error:
                self.warnings.append(f"{name} is passed over: {error.message.replace(name, 'it')}")

    def _read(self, name: str) -> Table:
        if name not in self._documents:
            self._documents[name] = document(self._project, name)
        return self._documents[name]

    def _cause(self, on: Any) -> tuple[Event, str, str] | None:
        """When the workflow runs, and the event and the ref that it then sees."""
        events = on if isinstance(on, dict) else dict.fromkeys(map(text_of, listed(on)))
        pull, push = table(events, "pull_request"), table(events, "push")
        types = listed(pull.get("types")) or ["opened"]
        is_on_change = "opened" in types or "synchronize" in types
        if "pull_request" in events and is_on_change and admits(pull, self._base):
            return "pull_request", "pull_request", "refs/pull/1/merge"
        # `*` is meant for every branch, though it matches none with a slash, as ours have.
        if "push" in events and (admits(push, _TASK_BRANCH) or admits(push, "some-work")):
            return "pull_request", "push", f"refs/heads/{_TASK_BRANCH}"
        if "push" in events and admits(push, self._base):
            return "push", "push", f"refs/heads/{self._base}"
        return None

    def _context(self, event: str, ref: str) -> Context:
        pull = Open(draft=False, labels=[], title="", body="", merged=False)
        github = Open(
            event_name=event,
            ref=ref,
            ref_name=ref.split("/", 2)[2],
            ref_type="branch",
            head_ref=_TASK_BRANCH,
            actor="someone",
            token=SECRET,
            workspace=TOP,
            event=Open(None, pull_request=pull, repository=Open(fork=False), action="synchronize"),
        )
        return {
            **dict.fromkeys(("github", "gitea", "forgejo"), github),
            **{name: {} for name in ("env", "inputs", "matrix", "vars")},
            "runner": Open(os="Linux", arch="X64", temp="/tmp", debug=""),
            "secrets": Open(SECRET),
            "steps": Open(
                Open(outputs=Open(**{"cache-hit": ""}), outcome="success", conclusion="success")
            ),
        }

    def _of_workflow(self, name: str, context: Context, depth: int) -> Iterator[Variants]:
        workflow = self._read(name)
        context = _with_env(context | {"env": {}}, workflow)
        jobs = {key: table(job) for key, job in table(workflow, "jobs").items()}
        if not jobs:
            raise BadInput(f"{name} has no jobs")
        read: dict[str, Variants] = {}
        skipped = _skipped(jobs, context)
        for key, job in jobs.items():
            source = f"{name}: {key}"
            matrix = resolved(table(job, "strategy").get("matrix"), context)
            contexts = [context | {"matrix": entry} for entry in entries(matrix, self._toolchain)]
            if key in skipped or not holds(job.get("if"), contexts[0]):
                yield [Job(source, fault=NOT_FOR_A_CHANGE)]
            elif "uses" in job:
                yield from self._called(source, job, contexts, depth)
            else:
                defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
                read[key] = [self._job(source, job, defaults, each) for each in contexts]
        for key, variants in read.items():
            if "download-artifact" in str(jobs[key]):
                needed = map(text_of, listed(jobs[key].get("needs")))
                makers = [n for n in needed if n in read and "upload-artifact" in str(jobs[n])]
                for each in variants:
                    each.steps[:0] = [
                        dataclasses.replace(step, is_borrowed=True)
                        for n in makers
                        for step in read[n][0].steps
                    ]
            yield variants

    def _called(
        self, source: str, job: Table, contexts: list[Context], depth: int
    ) -> Iterator[Variants]:
        name = posixpath.normpath(text_of(job["uses"]))
        if not self._project.has(name) or depth == _DEEPEST:
            yield [Job(source, fault=f"it calls {name}, which is not read")]
            return
        declared = table(self._read(name), "on", "workflow_call", "inputs")
        together: dict[str, Variants] = {}
        for context in contexts:
            self._count(job)
            defaults = {key: _default_of(table(each)) for key, each in declared.items()}
            inputs = resolved(defaults | table(job, "with"), context)
            for variants in self._of_workflow(name, context | {"inputs": inputs}, depth + 1):
                together.setdefault(variants[0].source, []).extend(variants)
        yield from together.values()

    def _job(self, source: str, job: Table, defaults: Table, context: Context) -> Job:
        of_container = _with_env(context | {"env": {}}, table(job, "container"))["env"]
        context = context | {"env": of_container | context["env"]}
        context = _with_env(context, job)
        self._count(context["env"])
        found = Job(source, fault=_job_fault(job, context))
        values = map(text_of, (*context["matrix"].values(), *context["inputs"].values()))
        found.parts = tuple(each for each in values if self._project.has_part(each))
        for name, service in table(job, "services").items():
            settings = table(service) or {"image": service}
            if image := filled(settings.get("image"), context):
                env = {k: filled(v, context) for k, v in table(settings, "env").items()}
                ports = [filled(each, context) for each in listed(settings.get("ports"))]
                found.containers.append(Container(name, image, env, ports))
        services = {each.name: _ports_of(each) for each in found.containers}
        context["job"] = Open(services=services, status="success")
        found.steps = list(self._steps(job.get("steps"), found, defaults, context, 0))
        # The project may be checked out into a folder, beside others.
        for step in map(table, listed(job.get("steps"))):
            if "/checkout@" in text_of(step.get("uses")):
                inputs = table(step, "with")
                if UNKNOWN not in (other := filled(inputs.get("repository"), context)) and other:
                    found.fault = found.fault or f"it checks out {other}"
                elif path := filled(inputs.get("path"), context).removeprefix("./").strip("/"):
                    found.steps = [_moved(each, path) for each in found.steps]
        return found

    def _steps(
        self, steps: Any, job: Job, defaults: Table, outer: Context, depth: int
    ) -> Iterator[Step]:
        written = str(steps)
        for step in map(table, listed(steps)):
            context = _with_env(outer, step)
            self._count((step, context["env"]))
            if not holds(step.get("if"), context):
                continue
            settings = defaults | step
            if f"steps.{step.get('id')}.outcome" in written:  # a later step fails in its place
                settings.pop("continue-on-error", None)
            folder = filled(settings.get("working-directory"), context) if "run" in step else ""
            found = Step(
                filled(step.get("run"), context),
                filled(step.get("name"), context),
                _plain_folder(folder),
                context["env"],
                _step_fault(settings, context),
            )
            self._count(found.script)
            if "run" in step:
                yield found
                continue
            action = text_of(step.get("uses"))
            inputs = {key: filled(each, context) for key, each in table(step, "with").items()}
            folder = posixpath.normpath(action)
            files = (posixpath.normpath(f"{folder}/action.{end}") for end in ("yml", "yaml"))
            local = self._project.has(*files) if action.startswith("./") else []
            if local and depth < _DEEPEST and not found.fault:
                read = self._read(local[0])
                if runs := table(read, "runs").get("steps"):
                    usual = table(read, "inputs").items()
                    inputs = {
                        k: filled(table(v).get("default"), context) for k, v in usual
                    } | inputs
                    github = Open(**context["github"] | {"action_path": f"{TOP}/{folder}"})
                    inner = context | {"inputs": inputs, "github": github}
                    yield from self._steps(runs, job, {}, inner, depth + 1)
                    continue
            script = None if local else script_of(action, inputs, job, self._project)
            if script is None:
                name = action.partition("@")[0]
                yield Step(name, found.name, fault="it is an action, which only CI can run")
            else:
                folder = _plain_folder(inputs.get("working-directory", ""))
                yield dataclasses.replace(found, script=script, folder=folder)

    def _count(self, read: object) -> None:
        self._room -= len(str(read)) + 100
        if self._room < 0:
            raise BadInput("with its matrices and actions it comes to over 4 MiB")


def _skipped(jobs: dict[str, Table], context: Context) -> set[str]:
    """A job is skipped with one that it needs, unless its condition asks how that ended."""
    context = context | {"matrix": Open()}
    found = [key for key, job in jobs.items() if not holds(job.get("if"), context)]
    waiting = {
        key: set(map(text_of, listed(job.get("needs"))))
        for key, job in jobs.items()
        if not re.search(r"\b(always|cancelled|failure)\(", text_of(job.get("if")))
    }
    for skipped in found:  # which grows meanwhile
        for key in [key for key, needed in waiting.items() if skipped in needed]:
            found.append(key)
            del waiting[key]
    return set(found)


def _default_of(declared: Table) -> Any:
    return declared.get(
        "default", {"boolean": False, "number": 0}.get(text_of(declared.get("type")))
    )


def _ports_of(container: Container) -> Table:
    """Where CI would choose a port, it is here the one that its server has anyway."""
    mappings = (each.partition("/")[0].split(":")[-2:] for each in container.ports)
    return {"ports": {ports[-1]: ports[0] or ports[-1] for ports in mappings}}


def _with_env(context: Context, settings: Table) -> Context:
    own = {name: filled(each, context) for name, each in table(settings, "env").items()}
    return context | {"env": context["env"] | own}


def _job_fault(job: Table, context: Context) -> str:
    if re.search("windows|macos", str(resolved(job.get("runs-on"), context)), re.IGNORECASE):
        return "it does not run on Linux"
    if job.get("environment"):
        return DEPLOYS
    return _may_fail(job, context)


def _step_fault(step: Table, context: Context) -> str:
    shell = filled(step.get("shell"), context).strip() if "run" in step else ""
    if shell and not re.match(r"\S*\b(ba)?sh\b", shell):
        return f"it is written for {shell.split()[0]}"
    for name, value in table(step, "env").items():
        # Tests do without a token that only lifts a rate limit or uploads their coverage.
        if SECRET in filled(value, context) and not re.match("GITHUB_|GH_|CODECOV_|TURBO_", name):
            return "it needs a secret"
    return _may_fail(step, context)


def _may_fail(settings: Table, context: Context) -> str:
    is_allowed = text_of(resolved(settings.get("continue-on-error"), context)) == "true"
    return MAY_FAIL if is_allowed else ""


def _plain_folder(folder: str) -> str:
    plain = posixpath.normpath(folder.replace(TOP, "."))
    return "" if plain == "." else plain


def _moved(step: Step, path: str) -> Step:
    folder = f"{step.folder}/".removeprefix(f"{path}/").rstrip("/")
    return dataclasses.replace(step, folder=folder)
