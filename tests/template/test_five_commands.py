"""A newcomer's way from `pipx install` to a first change, with no file edited on the way."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.install.test_package import REAL_HOME, commit_a_copy, run
from tests.support.git import commit_all, git, write_files
from tests.support.internet import PRIVATE, internet_fixture
from tests.support.model_server import ModelServer, Shell, path_with
from tests.support.package_index import PackageIndex
from tests.support.programs import REPO, require, require_root, require_sandbox
from tests.support.repo_team import Players, node_project
from tests.support.waiting import processes_naming, wait_for

internet = pytest.fixture(internet_fixture)
ON_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"


@pytest.fixture
def programs():
    require_root("give the stand-in hosts their names")
    require("ip"), require("unshare"), require_sandbox()
    return path_with("claude", "npm")


@pytest.fixture(scope="module")
def pipx_install(tmp_path_factory):
    """Installs from a `wheel` or a `git` URL, once each, and returns the folder for PATH."""
    folder = tmp_path_factory.mktemp("pipx")
    env = os.environ | {"HOME": str(REAL_HOME)}  # pip's settings and cache
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", folder, "pipx", env=env)
    env |= {"PIPX_MAN_DIR": str(folder / "man"), "PIPX_DEFAULT_BACKEND": "pip"}
    env |= {"PIPX_SHARED_LIBS": str(folder / "shared"), "PIP_COMPILE": "0"}
    pipx = "import sys; sys.path.insert(0, '.'); from pipx.main import cli; sys.exit(cli())"

    @functools.cache
    def install(kind):
        place = tmp_path_factory.mktemp(kind)
        commit_a_copy(source := place / "source")
        package = f"git+file://{source}"
        if kind == "wheel":
            run(sys.executable, "-m", "build", "--wheel", "--outdir", place, source, env=env)
            [package] = place.glob("*.whl")
        places = {"PIPX_HOME": str(place / "pipx"), "PIPX_BIN_DIR": str(place / "bin")}
        run(sys.executable, "-c", pipx, "install", package, cwd=folder, env=env | places)
        shutil.rmtree(source)
        return place / "bin"

    return install


def log_in(home, url):
    login = {"ANTHROPIC_API_KEY": "dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    settings = {"env": login | {"ANTHROPIC_BASE_URL": url}}
    write_files(home, {".claude/settings.json": json.dumps(settings)})


GREETER = {
    "greet.py": 'def greet(name):\n    return f"Hello, {name}"\n',
    "tests/__init__.py": "",
    "tests/test_greet.py": """import unittest
from greet import greet

class Greet(unittest.TestCase):
    def test_a_name(self):
        self.assertEqual(greet("Ada"), "Hello, Ada")
""",
    ".gitignore": "__pycache__\n",
    ".github/workflows/test.yml": """on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: python3 -m unittest
""",
}
REJECT_AN_EMPTY_NAME = (
    r"sed -i '1a\    if not name: raise ValueError(name)' greet.py; "
    """echo '    def test_none(self): self.assertRaises(ValueError, greet, "")' """
    ">>tests/test_greet.py"
)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_readmes_commands_lead_to_a_pull_request(kind, pipx_install, forge, tmp_path):
    require_sandbox()
    section = (REPO / "README.md").read_text().partition("## Your first pull request")[2]
    commands, findings = re.findall(r"```text\n(.*?)```", section, re.DOTALL)[:2]
    install, *others = commands.splitlines()
    assert (shlex.split(install)[:2], len(others)) == (["pipx", "install"], 4)

    home = tmp_path / "home"
    (project := home / "my-project").mkdir(parents=True)
    commit_all(project, GREETER)
    git(project, "remote", "add", "origin", f"{forge.url}.git")
    forge.push(project)
    write_files(home, {".config/cron-swarm/forge": forge.token + "\n"})
    env = {"HOME": str(home), "PATH": f"{pipx_install(kind)}:{path_with('claude')}"}
    with ModelServer(Players(Shell(REJECT_AN_EMPTY_NAME), "Reject an empty name")) as model:
        log_in(home, model.url)
        shown = run("bash", "-ec", "\n".join(others), cwd=home, env=env, stdin=subprocess.DEVNULL)
        wait_for(lambda: not processes_naming(f"{project}/swarm.yaml\0"), "its runs to end")

    [pull] = forge.pulls()
    assert pull["html_url"] in shown.splitlines()[-1]
    for line in findings.splitlines():
        assert re.sub(r"\b[0-9a-f]{12}\b", pull["head"]["sha"][:12], line) in pull["body"]
    assert "raise ValueError" in forge.file(pull["head"]["ref"], "greet.py")
    assert git(project, "status", "--short") == "?? .swarm-prompts/\n?? swarm.yaml"


@pytest.mark.timeout(600)
def test_five_commands_lead_to_a_reviewed_change(programs, pipx_install, internet, tmp_path):
    home = tmp_path / "home"
    repository = home / "my project"
    repository.mkdir(parents=True)
    with PackageIndex(internet.files) as index:
        project = node_project(repository, index)
        index.url = "http://private.example.com"  # an index that keeps its files on the LAN
        index.add_node("ms@2.1.3", "isarray@2.0.5")
    (repository / "package-lock.json").unlink()
    npmrc = "registry=http://packages.example.com/npm\naudit=false\nupdate-notifier=false\n"
    commit_all(repository, {".npmrc": npmrc, "NOTES": "Mine\n"})
    write_files(repository, {"NOTES": "Half a thought\n"})
    log_in(home, "http://localhost:8080")  # the stand-in's machine

    def typed(*words, answers=""):
        shell = ["sh", "-c", 'cd "$1"; keys=$2; shift 2; printf %s "$keys" | "$@"', "sh"]
        terminal = [sys.executable, "-c", ON_A_TERMINAL]
        env = {"HOME": str(home), "PATH": f"{pipx_install('wheel')}:{programs}"}
        done = internet.run([*shell, repository, answers, *terminal, "cron-swarm", *words], env)
        print(done.out)
        assert done.code == 0, done.out + done.err
        return " ".join(done.out.split())

    lines = f"""'require("isarray");' '{project.addition.format("one")}'"""
    fix = Shell(f"npm install isarray && printf '%s\\n' {lines} >>{project.source}")
    with ModelServer(Players(fix, "Add one\n\nIt was missing.")) as internet.model:
        assert "npm run test" in typed("init", "--template", "repo")
        offers = typed("doctor", answers="y\ny\ny\n")
        hosts = ["packages.example.com", "private.example.com", PRIVATE]
        assert re.findall(r"reviewer needs (\S+)", offers) == hosts
        assert f"{PRIVATE} (on your private network)" in offers
        asked = len(internet.model.requests)
        before = git(repository, "rev-parse", "main")
        send = ("handoff", "send", "--to", "lead", "--priority", "high", "--wait")
        shown = typed(*send, "--text", "Add a constant")
        assert "+exports.one = 1;" in shown
        assert "reviewer has accepted it. I tried it" in shown
        assert git(repository, "rev-parse", "main") == before
        typed(*re.search(r"cron-swarm (handoff accept \d+)", shown)[1].split())

        assert len(internet.model.requests) - asked == 6  # one run each, of two turns
        assert git(repository, "log", "--format=%s", f"{before}..main") == "Add one"
        assert (repository / project.source).read_text().endswith("exports.one = 1;\n")
        assert "isarray" in json.loads(git(repository, "show", "main:package.json"))["dependencies"]
        left = git(repository, "status", "--short").splitlines()
        assert left == [" M NOTES", "?? .swarm-prompts/", "?? swarm.yaml"]
        assert "It was missing." in typed("handoff", "show", "1", "--wait")
        wait_for(lambda: not processes_naming(f"{repository}/swarm.yaml\0"), "its runs to end")
