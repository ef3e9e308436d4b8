"""Gate files decide what `setup`, `checks` and CI run. A change to one needs the operator."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from swarm.base.text import storable
from swarm.config.scripts import named_scripts, read_manifest
from swarm.repo.manifests import changes_only_dependencies, manifest_text
from swarm.repo.scope import Places, places_in
from swarm.system.git.repository import Repository
from swarm.system.paths import PlantedLink, lineage, real, resolve, within

# A push runs them, with the repository's secrets.
_CI = (
    *(".github/workflows", ".github/actions", ".gitea/workflows", ".forgejo/workflows"),
    *(".gitlab-ci.yml", ".circleci", ".buildkite", ".woodpecker", ".woodpecker.yml"),
    *(".drone.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile"),
)
# Programs that run the scripts in a manifest, besides those that `named_scripts` knows.
_MANIFEST_OF = {
    **dict.fromkeys(("poe", "pdm", "hatch", "rye", "tox"), "pyproject.toml"),
    "pipenv": "Pipfile",
    "composer": "composer.json",
}
_FOLDER, _LINK = "040000", "120000"  # git's modes
_MOST_LINKS = 40


class Gates:
    """Less those that the node's `domain` or `shares` names itself."""

    def __init__(self, repository: Repository, base: str | None = None) -> None:
        """`base` is the commit whose manifests count. Without it, the checkout's do."""
        top, node = repository.top, repository.node
        paths = [top / name for name in _CI]
        for script in set(_scripts(repository, base)):
            if node.forge_top and base:
                paths += _on_the_forge(repository, base, script)
                continue
            paths.append(script)
            # Whoever changes a link on the way chooses the file.
            with suppress(PlantedLink):  # links in a circle
                target, links = resolve(script, lambda _: False)
                paths += [target, *links]
        self._all = places_in(top, paths)
        named = places_in(top, (*node.domain, *node.shares))
        self._granted = Places(filter(self._all.hold, named.names))
        self.names = sorted(filter(self.hold, self._all.names))

    def hold(self, name: str) -> bool:
        return self._all.meet(name) and not self._granted.hold(name)


def gate_files(repository: Repository, onto: str, tip: str) -> list[str]:
    """Those that a change holds."""
    gates = Gates(repository, onto)
    return [
        storable(name)
        for name in repository.differences(onto, tip)
        if gates.hold(name) and not changes_only_dependencies(repository, name, onto, tip)
    ]


def _on_the_forge(repository: Repository, base: str, script: Path) -> Iterator[Path]:
    """With no checkout, the base tells a script from a folder, and where its links lead."""
    top, git = repository.top, repository.git
    for _ in range(_MOST_LINKS):
        if not within(script, top):
            return
        steps = [each for each in reversed([*lineage(script)]) if top in each.parents]
        entries = ((each, git("ls-tree", base, "--", str(each.relative_to(top)))) for each in steps)
        step, entry = next(
            ((p, e) for p, e in entries if not e.startswith(_FOLDER)), (script, None)
        )
        if entry is None:  # a folder, as in `node --test test/`
            return
        if not entry.startswith(_LINK):
            yield script
            return
        yield step
        target = step.parent / git("cat-file", "blob", entry.split()[2])
        script = Path(os.path.normpath(target / script.relative_to(step)))


def _scripts(repository: Repository, base: str | None) -> Iterator[Path]:
    def read(path: Path) -> str | bytes:
        if base and within(path := real(path), repository.top):
            with suppress(ValueError):
                return manifest_text(repository, base, str(path.relative_to(repository.top)))
        return read_manifest(path)

    author = repository.node
    for node in repository.config.nodes.values():
        # A reviewer's `setup` runs in a checkout of the author's.
        folder = (
            author if author.forge_top and node.name in author.reviewers else node
        ).worktree_workdir
        # A service is often the code under test, and has no more say in a check than that has.
        for command in (*node.setup, *node.checks):
            yield from map(Path, named_scripts(command, folder, read))
            # The command may go to a folder first, as in `cd api && composer test`.
            words = re.findall(r"[\w./-]+", " ".join(command))
            for name in filter(None, (_MANIFEST_OF.get(Path(word).name) for word in words)):
                yield from (folder / each / name for each in (".", *words))
