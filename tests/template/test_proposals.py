"""What `init --template repo` makes of a repository, and that it harms nothing there."""

import json
from pathlib import Path

import pytest

from swarm.config.load import load_config
from swarm.doctor.forges import try_forge
from tests.support.git import commit_all, git, write_files
from tests.support.programs import require
from tests.support.repo_team import as_typed as shown

PIP, PYTEST = "pip install -q", "python -m pytest -q"
UV_PYTEST = f"uv run --no-sync {PYTEST}"
NAMED = '[project]\nname = "a"\n'
EXTRAS = NAMED + "[project.optional-dependencies]\ndocs = []\ndev = []\ntests = []\n"
GROUPS = NAMED + "[dependency-groups]\ndev = []\n"
POETRY = "[build-system]\nrequires = []\n[tool.poetry.group.test.dependencies]\nmock = '*'\n"
WITH_POETRY = "export POETRY_VIRTUALENVS_IN_PROJECT=true; poetry"
NODE = {"package.json": '\ufeff{\r\n"scripts": {"test": "vitest"}}'}


@pytest.fixture
def init(make_swarm):
    swarm = make_swarm({"none": {}})
    swarm.path.unlink()

    def init(files, *options, origin=None):
        if files is not None:
            commit_all(swarm.root, files)
        if origin:
            git(swarm.root, "remote", "add", "origin", origin)
        return swarm.cli("init", "--template", "repo", *options)

    init.swarm = swarm
    return init


@pytest.fixture
def aliases(init, tmp_path, monkeypatch):
    """The real ssh, with a config of the test's own: it does not look for one under HOME."""
    hosts = {"github-emu.com": "github.com", "tunnel": "ssh.github.com", "box": "git.example.com"}
    config, ssh = tmp_path / "ssh_config", tmp_path / "ssh-bin/ssh"
    config.write_text("".join(f"Host {name}\n  HostName {at}\n" for name, at in hosts.items()))
    ssh.parent.mkdir()
    ssh.write_text(f'#!/bin/sh\nexec {require("ssh")} -F {config} "$@"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", str(ssh.parent), prepend=":")
    rules = {"git@github-emu.com:": "work:", "https://mirror.example.com/": "https://example.org/"}
    text = "".join(f'[url "{to}"]\ninsteadOf = {start}\n' for to, start in rules.items())
    with (Path.home() / ".gitconfig").open("a") as file:
        file.write(text)


def fixer_of(init, folder="."):
    assert init.swarm.cli("--config", folder, "validate", "--strict").code == 0
    return load_config(init.swarm.root / folder / "swarm.yaml").node("fixer")


@pytest.mark.parametrize(
    ("files", "install", "check"),
    [
        ({"pyproject.toml": NAMED}, f"{PIP} -e . pytest", PYTEST),
        ({"pyproject.toml": "\ufeff" + EXTRAS}, f"{PIP} -e '.[tests]' pytest", PYTEST),
        ({"pyproject.toml": GROUPS}, f"{PIP} -e . --group dev pytest", PYTEST),
        ({"pyproject.toml": GROUPS, "uv.lock": ""}, "uv sync --locked --group dev", UV_PYTEST),
        ({"pyproject.toml": EXTRAS, "uv.lock": ""}, "uv sync --locked --extra tests", UV_PYTEST),
        ({"pyproject.toml": POETRY}, f"{WITH_POETRY} install", f"{WITH_POETRY} run {PYTEST}"),
        ({"setup.py": "extras_require={'test': []}"}, f"{PIP} -e '.[test]' pytest", PYTEST),
        (
            {"setup.py": "", "setup.cfg": "[options.extras_require]\ntesting =\n[x]\ntest = 1"},
            f"{PIP} -e '.[testing]' pytest",
            PYTEST,
        ),
        (
            {"pyproject.toml": "[tool.ruff]", "requirements.txt": "", "requirements/dev.txt": ""},
            f"{PIP} -r requirements.txt -r requirements/dev.txt pytest",
            PYTEST,
        ),
        (
            {"requirements.txt": "", "manage.py": ""},
            f"{PIP} -r requirements.txt pytest",
            "python manage.py test",
        ),
        (NODE, "npm install --no-package-lock", "npm run test"),
        (NODE | {"package-lock.json": ""}, "npm ci", "npm run test"),
        (NODE | {"pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run test"),
        (NODE | {"yarn.lock": ""}, "yarn install --frozen-lockfile", "yarn run test"),
        (NODE | {"yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable", "yarn run test"),
        ({"go.mod": ""}, "go mod download", "go test ./..."),
        ({"Cargo.toml": ""}, "cargo fetch", "cargo test --workspace"),
        (
            {"the api/go.mod": ""},
            "cd './the api'; go mod download",
            "cd './the api'; go test ./...",
        ),
    ],
)
def test_setup_and_checks_fit_the_project(init, files, install, check):
    assert init(files).code == 0
    fixer = fixer_of(init)
    assert install in shown(fixer.setup)
    assert shown(fixer.checks) == [check]
    assert init.swarm.config.node("reviewer").setup == fixer.setup
    assert (fixer.base, fixer.reviewers, fixer.network) == ("main", ("reviewer", "operator"), ())


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        (None, "no git branch"),
        ({"README": ""}, "FILL IN"),
        ({"package.json": json.dumps({"scripts": {"test": "no test specified"}})}, "FILL IN"),
        ({"package.json": "[]"}, "FILL IN"),
        ({"package.json": "{"}, "package.json cannot be read"),
        ({"pyproject.toml": "#" * (1 << 20) + "\n"}, "pyproject.toml is over 1 MiB"),
    ],
)
def test_with_nothing_to_propose_it_leaves_a_placeholder_and_says_so(init, files, warning):
    made = init(files)
    assert (made.code, fixer_of(init).checks) == (0, ())
    assert warning in made.err
    assert "# checks: [make test]" in init.swarm.path.read_text()


def test_only_what_is_committed_on_the_main_branch_counts(init):
    root = init.swarm.root
    commit_all(root, {f"web/{name}": text for name, text in NODE.items()})
    git(root, "update-ref", "refs/remotes/origin/main", "main")
    git(root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    git(root, "switch", "-c", "experiment")
    commit_all(root, {"web/yarn.lock": ""})
    write_files(root, {"web/package-lock.json": "", "web/prompts/lead.md.j2": "Mine"})
    assert init(None, "web").code == 0
    fixer = fixer_of(init, "web")
    assert (fixer.base, shown(fixer.setup)) == ("main", ["npm install --no-package-lock"])
    assert (root / "web/prompts/lead.md.j2").read_text() == "Mine"
    assert git(root, "diff", "HEAD") == ""


def test_nothing_is_written_over_or_beside_a_file_that_is_in_the_way(init):
    assert init({".swarm-prompts/fixer.md.j2": "Mine"}).code == 3
    assert git(init.swarm.root, "status", "--short") == ""


@pytest.mark.parametrize(
    ("origin", "url", "kind"),
    [
        ("git@github.com:me/app.git", "https://github.com/me/app", "github"),
        ("https://me:hunter2@github.com/me/app/", "https://github.com/me/app", "github"),
        ("https://example.com/me/app.git", "https://example.com/me/app", "gitea"),
        ("git@github-emu.com:me/app", "https://github.com/me/app", "github"),
        ("ssh://git@tunnel:443/me/app.git", "https://github.com/me/app", "github"),
        ("work:me/app", "https://github.com/me/app", "github"),
    ],
)
def test_a_token_makes_pull_requests_at_origin_the_gate(init, aliases, origin, url, kind):
    made = init({"go.mod": ""}, "--forge-token", "~/my token", origin=origin)
    assert "put a token" in made.err
    forge, fixer = init.swarm.config.forge, init.swarm.config.node("fixer")
    assert (forge.url, forge.kind) == (url, kind)
    assert (fixer.land, fixer.reviewers) == ("pull_request", ("reviewer",))
    assert "hunter2" not in init.swarm.path.read_text() + made.out


@pytest.mark.parametrize(
    ("origin", "guess"),
    [
        ("git@box:me/app", "https://git.example.com/me/app"),
        ("git@github-other.example:me/app", "https://github-other.example/me/app"),
        ("https://example.org/me/app", "https://example.org/me/app"),  # fetched from a mirror
    ],
)
def test_a_host_that_is_only_a_guess_is_asked_about(init, aliases, monkeypatch, origin, guess):
    refused = init({"go.mod": ""}, "--forge-token", "t", origin=origin)
    assert (refused.code, init.swarm.path.exists()) == (2, False)
    assert guess in refused.err
    assert init(None, "plain").code == 0
    assert guess not in (init.swarm.root / "plain/swarm.yaml").read_text()

    monkeypatch.setattr("swarm.cli.invocation.Invocation.can_ask", True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: "https://forge.example.com/me/app")
    assert init(None, "--forge-token", "t", "--no-sandbox").code == 0
    assert init.swarm.config.forge.url == "https://forge.example.com/me/app"


def test_doctor_sends_no_token_to_an_alias_that_was_written_as_the_forge(
    init, aliases, monkeypatch
):
    init({"go.mod": ""}, "--forge", "https://github-emu.com/me/app")
    monkeypatch.setattr("swarm.doctor.forges.open_forge", lambda *_: pytest.fail("it was sent"))
    [finding] = try_forge(init.swarm.config)
    assert "github-emu.com is your SSH alias for github.com" in str(finding)


@pytest.mark.parametrize("options", [("--forge-token", "t"), ("--forge", "nowhere")])
def test_a_forge_that_is_not_known_is_refused(init, options):
    assert init({}, *options, origin="/srv/app.git").code == 2
    assert not init.swarm.path.exists()


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_the_commented_forge_and_trigger_work_once_uncommented(init, forge):
    init({"go.mod": ""}, origin=forge.url)
    text = init.swarm.path.read_text().replace("~/.config/cron-swarm/forge", str(forge.token_file))
    for start in ("forge:", "triggers:", "  issues:"):
        text = text.replace(f"# {start}", start)
    init.swarm.path.write_text(text.replace("kind: gitea", f"kind: {forge.kind}"))
    label = forge.api("POST", "/labels", name="agent", color="#00aabb")
    forge.api("POST", "/issues", title="It crashes", body="Often", labels=[label["id"]])
    assert init.swarm.cli("daemon", "--once").code == 0
    [task] = init.swarm.call("handoff list", kind="task")
    assert (task["to"], "It crashes" in task["text"]) == ("lead", True)
