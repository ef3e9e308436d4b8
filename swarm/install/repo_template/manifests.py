"""Jobs for a project whose CI does not say: its task runners' gates, or else its manifests'."""

from collections.abc import Callable, Iterator

from swarm.base.errors import BadInput
from swarm.base.nested import table
from swarm.install.repo_template import purposes, python
from swarm.install.repo_template.jobs import Job, Step
from swarm.install.repo_template.project import Project, Proposal
from swarm.install.repo_template.task_runners import tasks

MOST_FOLDERS = 5


def _node(project: Project) -> Proposal:
    package = table(project.json("package.json"))
    if project.has("pnpm-lock.yaml"):
        install = "pnpm install --frozen-lockfile"
    elif project.has("yarn.lock"):
        is_classic = not project.has(".yarnrc.yml") and not str(
            package.get("packageManager", "yarn@1.")
        ).startswith(("yarn@2.", "yarn@3.", "yarn@4."))
        install = f"yarn install {'--frozen-lockfile' if is_classic else '--immutable'}"
    elif project.has("bun.lock", "bun.lockb"):
        install = "bun install --frozen-lockfile"
    elif project.has("package-lock.json", "npm-shrinkwrap.json"):
        install = "npm ci"
    else:
        install = "npm install --no-package-lock"
    return Proposal([install], [])


def _go(_: Project) -> Proposal:
    return Proposal(["go mod download"], ["go test ./..."])


def _rust(project: Project) -> Proposal:
    locked = " --locked" if project.has("Cargo.lock") else ""
    return Proposal([f"cargo fetch{locked}"], [f"cargo test --workspace{locked}"])


_KINDS: dict[str, tuple[tuple[str, ...], Callable[[Project], Proposal]]] = {
    "Python": (python.MANIFESTS, python.propose),
    "Node": (("package.json",), _node),
    "Go": (("go.mod",), _go),
    "Rust": (("Cargo.toml",), _rust),
}
_MANIFESTS = [name for manifests, _ in _KINDS.values() for name in manifests]


class Manifests:
    def __init__(self, top: Project) -> None:
        self.kinds: list[str] = []
        self.warnings: list[str] = []
        self.installs: list[Step] = []
        self.checks: list[Step] = []
        for project in self._projects(top):
            self._read(project, project.folder.removeprefix(top.folder))

    def job(self) -> Job:
        return Job("", steps=self.installs + self.checks)

    def _projects(self, top: Project) -> list[Project]:
        """With no manifest at the top, looks in folders such as `backend` and `frontend`."""
        below = [] if top.has(*_MANIFESTS) else top.holding(*_MANIFESTS)
        if below[MOST_FOLDERS:]:
            self.warnings.append(
                f"of {len(below)} projects, only the first {MOST_FOLDERS} are checked"
            )
        return below[:MOST_FOLDERS] or [top]

    def _read(self, project: Project, below: str) -> None:
        def step(command: str, file: str) -> Step:
            return Step(command, folder=project.folder.rstrip("/"), source=below + file)

        proposals = dict(self._proposals(project, below))
        node = proposals.get("package.json")
        found = list(tasks(project, node.setup[0].split()[0] if node else None))
        for file, (setup, checks) in proposals.items():
            self.installs += [step(each, file) for each in setup]
            is_tested = any(
                "tests" in purposes.gates_named(command) and source != "package.json"
                for command, source in found
            )
            found += [] if is_tested else [(each, file) for each in checks]
        runner = "poetry run " if python.uses_poetry(project) else ""
        runner = "uv run --no-sync " if project.has("uv.lock") else runner
        for command, file in found:
            # A task's tools are among the project's own packages.
            needs_venv = command.startswith(("make ", "poe "))
            self.checks.append(step(runner + command if needs_venv else command, file))

    def _proposals(self, project: Project, below: str) -> Iterator[tuple[str, Proposal]]:
        for kind, (manifests, proposer) in _KINDS.items():
            for file in project.has(*manifests)[:1]:
                try:
                    yield file, proposer(project)
                except BadInput as error:
                    self.warnings.append(f"nothing is proposed for {kind}: {error.message}")
                else:
                    self.kinds.append(f"{kind} in {below.rstrip('/')}" if below else kind)
