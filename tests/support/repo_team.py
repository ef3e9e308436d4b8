"""The `repo` template in a project, with the real Claude Code and a stand-in model."""

import json
import re
import shlex
import subprocess
import tarfile
from typing import NamedTuple

import yaml

from tests.support.git import commit_all
from tests.support.model_server import Shell
from tests.support.package_index import fetch_with_pip
from tests.support.programs import require


class Project(NamedTuple):
    source: str  # a file of its code
    addition: str  # a line that may be added to that, with {} for a name
    breakage: str  # one that fails its tests
    passed: str  # what its tests print


def python_project(folder, index):
    index.add_python("pytest", "setuptools", "wheel")
    return inflection(folder, index.folder / "sdists")


def inflection(folder, sdists):
    """A real package, as its authors published it."""
    fetch_with_pip(sdists, "--no-deps", "--no-binary", "inflection", "inflection==0.5.1")
    with tarfile.open(sdists / "inflection-0.5.1.tar.gz") as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if member.isfile() and not re.search("egg-info|__pycache__", name):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(archive.extractfile(member).read())
    commit_all(folder)  # an sdist has no .gitignore
    return Project("inflection/__init__.py", "{} = 1", "pluralize = str", "455 passed")


def node_project(folder, index):
    index.add_node("ms@2.1.3")
    package = {"name": "waits", "scripts": {"test": "node --test"}, "dependencies": {"ms": "2.1.3"}}
    test = """require("node:test")("seconds", () =>
    require("node:assert").equal(require("..").seconds("2m"), 120));\n"""
    files = {"package.json": json.dumps(package), "test/seconds.js": test}
    files["index.js"] = 'exports.seconds = (text) => require("ms")(text) / 1000;\n'
    commit_all(folder, files | {".gitignore": "node_modules\n"})
    lock = ["install", "--package-lock-only", "--no-audit", f"--registry={index.url}/npm"]
    subprocess.run([require("npm"), *lock, "--noproxy=localhost"], cwd=folder, check=True)
    commit_all(folder)
    return Project("index.js", "exports.{} = 1;", "exports.seconds = String;", "pass 1")


def use_stand_ins(path, model, index, **defaults):
    """Points a swarm.yaml that `init` wrote at them."""
    settings = yaml.safe_load(path.read_text())
    settings["backends"] = {"claude": model.backend("claude")}
    settings["defaults"] |= {"network": [index.host], "env": index.env, **defaults}
    path.write_text(yaml.safe_dump(settings, sort_keys=False))


class Players:
    """A script for `ModelServer`. The lead relays, the reviewer accepts, the fixer does `fix`."""

    def __init__(self, *fix):
        self.fix = list(fix)
        self.review = []  # what the reviewer does first
        self.last = {}  # each node's latest request

    def __call__(self, request):
        found = re.search(r"You are (\w+), one agent", request.prompt)
        if not found:  # the doctor's trial
            return ["OK"]
        self.last[found[1]] = request
        if "## Your task" not in request.prompt:
            return ["Nothing to do."]
        if found[1] == "lead":
            send = "cron-swarm handoff send --to fixer --relay --title 'A change' --text 'Make it'"
            return [Shell(f"{send} --criteria 'The tests pass'"), "Sent to the fixer."]
        if found[1] == "reviewer":
            accept = re.search(r"cron-swarm handoff accept \d+", request.prompt)[0]
            return [*self.review, Shell(f"{accept} --text 'I tried it'"), "Accepted."]
        return self.fix


def as_typed(commands):
    """Proposed commands, without the shell around them or the line that sets PATH."""
    texts = (
        each if isinstance(each, str) else each[2] if each[1] == "-ec" else shlex.join(each)
        for each in commands
    )
    return [re.sub(r"^(\. \S+/activate|PATH=\S+); ", "", text) for text in texts]
