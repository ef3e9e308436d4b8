"""The project's own credentials, which nobody has listed, stay out of an agent's reach."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from swarm.base.errors import Refused
from swarm.config.load import load_config
from swarm.system.credentials import settings_without_keys
from swarm.system.files import NodeFiles
from tests.support.git import commit_all, git, write_files
from tests.support.model_nodes import ROLE, backend, model
from tests.support.model_server import ModelServer, Shell, path_with
from tests.support.programs import REPO, require_sandbox
from tests.support.repo_team import Players
from tests.support.swarms import script
from tests.support.waiting import wait_for

PEM = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n"
NAMED = (".env", "a/b/.env.local", "site/.env", ".npmrc", ".netrc", "tls/Site.KEY")
NAMED += (".streamlit/secrets.toml", ".secrets/db", ".docker/config.json", ".kube/config")
SECRET = dict.fromkeys(NAMED, "TOKEN=hunter2") | {
    "id_work": "hunter2",
    ".envs/production/django": "hunter2",
    "deploy/secrets/db_password.txt": "hunter2",
    "tls/both.pem": PEM.format("CERTIFICATE", "x") + PEM.format("RSA PRIVATE KEY", "hunter2"),
    "tls/deploy": PEM.format("OPENSSH PRIVATE KEY", "hunter2"),
}
HARMLESS = {
    "tls/ca.pem": PEM.format("CERTIFICATE", "harmless"),
    "id_generator.py": "harmless",
    "id_rsa.pub": "harmless",
    "node_modules/x/test.key": "harmless",
    "old/.env/bin/activate": "harmless",
    "app/secrets/__init__.py": "harmless",
}


class Project:
    def __init__(self, make_swarm, name="web", **settings):
        require_sandbox()
        self.name, self.node = name, model("it", domain=["site"], **settings)
        self.swarm = make_swarm(
            {name: {}}, ROLE | {"site/page": "Hello"}, defaults={"sandbox": True}
        )
        self.root = self.swarm.root

    def run(self, source):
        """What the agent prints."""
        agent = backend(f"({source}) >site/out 2>&1 || true; echo Done")
        self.swarm.configure({self.name: self.node}, backends={"it": agent})
        run = self.swarm.run(self.name)
        assert run["status"] == "ok", run
        out = (self.root / "site/out").read_text()
        (self.root / "site/out").unlink()
        return out


@pytest.mark.parametrize("in_git", [True, False])
def test_a_model_reads_none_at_any_depth_or_through_a_link(make_swarm, tmp_path, in_git):
    project = Project(make_swarm, read=[str(tmp_path / "outside")])
    root = project.root
    write_files(root, {"fixture.key": "committed"})
    if in_git:
        commit_all(root)
    write_files(root, SECRET | HARMLESS)
    write_files(tmp_path, {"outside/prod": "hunter2", "outside/more/.env": "hunter2"})
    (root / "site/.env.prod").symlink_to(tmp_path / "outside/prod")
    (root / "linked").symlink_to(tmp_path / "outside/more")
    (root / "alias").symlink_to(".env")
    every = f"cat {' '.join([*SECRET, *HARMLESS])} fixture.key alias linked/.env ../outside/prod"
    out = project.run(f"{every} || rm site/.env.prod")
    assert ("hunter2" in out, out.count("harmless")) == (False, len(HARMLESS))
    assert ("committed" in out) == in_git
    assert "hunter2" not in project.run("cat ../outside/prod")

    project.node["read"] += [".env", "tls"]
    assert project.run(every).count("hunter2") == 2  # as `.env` and as `alias`
    project.swarm.configure({"web": {"command": script("grep -q hunter2 .env tls/deploy")}})
    assert project.swarm.run("web")["status"] == "ok"


def test_hiding_never_changes_commits_or_ships_a_file(make_swarm):
    deploys = {"live": {"command": "true", "files": ["site"]}}
    project = Project(make_swarm, commit=True, deploys=deploys)
    commit_all(project.root, {".gitignore": "swarm.yaml\nout\n"})
    write_files(project.root, {"site/keys/.env": "hunter2"})
    out = project.run(
        "set +e; cd site; cp keys/.env copy; echo >keys/.env; rm -f keys/.env; mv keys moved; "
        "echo new >new; mv new keys/.env; rm -rf moved; cron-swarm deploy request live --summary x"
    )
    assert "read: [site/keys/.env]" in out
    assert (project.root / "site/keys/.env").read_text() == "hunter2"
    assert git(project.root, "ls-files", "site").split() == ["site/new", "site/page"]
    assert project.swarm.call("approval list") == []


def test_a_check_in_a_fresh_checkout_has_not_made_those_in_the_domain(make_swarm):
    project = Project(make_swarm, commit=True, checks=["true"])
    commit_all(project.root, {".gitignore": "swarm.yaml\nout\n"})
    write_files(project.root, {"site/.env": "hunter2"})
    for _ in range(2):
        assert "Permission denied" in project.run("echo more >>site/page; cat site/.env")


def test_a_node_sees_one_that_it_made_until_someone_changes_it(make_swarm):
    project = Project(make_swarm, checks=["grep -q mine site/.env"])
    project.swarm.configure({"web": project.node}, backends={"it": backend("true")})
    task = project.swarm.send("web")
    project.run("echo mine >site/.env; cron-swarm handoff done --text Made --artifact site/.env")
    assert project.swarm.cli("handoff", "fetch", task, ".env").out == "mine\n"
    project.name, project.node = "www", project.node | {"renamed_from": ["web"], "checks": []}
    assert project.run("echo more >>site/.env; cat site/.env") == "mine\nmore\n"
    config = project.swarm.config
    with pytest.raises(Refused, match="hidden from other"):
        NodeFiles(config, config.node("www")._replace(name="other", renamed_from=())).open(
            "site/.env"
        )
    write_files(project.root, {"site/.env": "hunter2"})
    for _ in range(2):
        assert "Permission denied" in project.run("cat site/.env")


def test_git_works_and_shows_no_password(make_swarm):
    project = Project(make_swarm)
    root, url = project.root, "https://me:hunter2@forge.invalid/app"
    commit_all(root)
    git(root, "remote", "add", "origin", url)
    git(root, "config", "url.https://hunter2@forge.invalid/.insteadOf", "forge:")
    git(root, "config", "http.extraheader", "Authorization: Bearer hunter2")
    git(root, "config", "include.path", "../local.cfg")
    git(root, "config", "--file", "local.cfg", "remote.other.url", url)
    git(root, "update-ref", "-m", f"pull {url}", "--create-reflog", "refs/heads/pulled", "HEAD")
    subprocess.run(["git", "init", "-q", "--bare", root / ".git/modules/inner"], check=True)
    git(root, "config", "--file", ".git/modules/inner/config", "remote.origin.url", url)
    out = project.run(
        "git remote -v; git config -l; git reflog pulled; "
        "grep -rh forge.invalid .git local.cfg; "
        "cron-swarm handoff send --to operator --text x --attach .git/config"
    )
    assert "hunter2" not in out
    assert "origin\thttps://forge.invalid/app" in out
    assert "pull https://forge.invalid/app" in out
    assert "looks like a credential" in out
    assert git(root, "remote", "get-url", "origin") == url


def test_one_that_the_operator_saves_during_a_run_stays_hidden(make_swarm):
    project = Project(make_swarm)
    root = project.root
    commit_all(root, {"docs/a": "a"})
    git(root, "remote", "add", "origin", "https://me:hunter2@forge.invalid/app")
    write_files(root, {".env": "old"})
    (root / "guide").symlink_to("docs")

    def save():
        wait_for((root / "site/began").exists)
        write_files(root, {"draft": "hunter2", ".env.local": "hunter2"})
        (root / "draft").replace(root / ".env")
        git(root, "config", "user.name", "Me")
        (root / "site/go").touch()

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(save)
        out = project.run(
            "set +e; touch site/began new; until test -e site/go; do sleep 0.05; done; "
            "cat .env .env.local .git/config; cd guide; git log --format=%s"
        )
    saving.result()
    assert "hunter2" not in out
    assert "Read-only file system" in out
    assert out.endswith("The operator's commit\n")


def test_so_does_a_first_one_a_replaced_secret_and_a_hidden_file(make_swarm):
    project = Project(make_swarm, hide=["notes/plans"], env={"MINE": {"file": "keys/token"}})
    root = project.root
    write_files(root, {"keys/token": "the old value", "notes/public": "harmless"})

    def save():
        wait_for((root / "site/began").exists)
        write_files(root, dict.fromkeys((".env", "draft", "notes/plans"), "hunter2"))
        (root / "draft").replace(root / "keys/token")
        (root / "site/go").touch()

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(save)
        out = project.run(
            "touch site/began; until test -e site/go; do sleep 0.05; done; "
            "cat .env keys/token notes/plans notes/public"
        )
    saving.result()
    assert ("hunter2" in out, "harmless" in out) == (False, True)


def test_a_key_that_is_written_in_the_config_is_not_shown_there(make_swarm):
    project = Project(make_swarm)
    other = {"command": "true", "env": {"SHOP_API_KEY": "hunter2", "SHOP": "harmless"}}
    other["env"]["DATABASE_URL"] = "postgresql://shop:another-word@db/shop"
    look = backend("cat swarm.yaml >site/out; echo Done")
    project.swarm.configure({"web": project.node, "other": other}, backends={"it": look})
    assert project.swarm.run("web")["status"] == "ok"
    seen = yaml.safe_load((project.root / "site/out").read_text())
    hidden = dict.fromkeys(("SHOP_API_KEY", "DATABASE_URL"), "REDACTED")
    assert seen["nodes"]["other"]["env"] == hidden | {"SHOP": "harmless"}
    assert "hunter2" in project.swarm.path.read_text()


@pytest.mark.parametrize(
    "store", ["postgresql://me:hunter2@db/swarm", "postgresql://db/swarm?password=hunter2"]
)
def test_nor_is_a_deploys_key_or_a_url_that_opens_something(tmp_path, store):
    ship = {"command": "true", "env": {"SHIP_TOKEN": "ship-hunter2", "STAGE": "harmless"}}
    written = {
        "name": "shop",
        "store": store,
        "notify": ["ntfys://a-hunter2@example.org/topic"],
        "heartbeat_url": "https://example.org/b-hunter2",
        "nodes": {"web": {"command": "true", "deploys": {"ship": ship}}},
    }
    (path := tmp_path / "swarm.yaml").write_text(yaml.safe_dump(written))
    config = load_config(path, write_cache=False)
    seen = settings_without_keys(config, config.node("web"))[path]
    assert b"hunter2" not in seen
    assert yaml.safe_load(seen)["nodes"]["web"]["deploys"]["ship"]["env"]["STAGE"] == "harmless"


def test_nor_are_the_keys_in_a_projects_claude_settings(make_swarm, monkeypatch):
    monkeypatch.setenv("PATH", path_with("claude"))
    project, file = Project(make_swarm), ".claude/settings.local.json"
    project.swarm.configure({"web": project.node}, backends={"it": {"cli": "claude"}})
    with ModelServer([Shell(f"cat {file}; env")]) as server:
        env = {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": "sk-hunter2"}
        env["STRIPE_SECRET_KEY"] = "another-hunter2"
        write_files(project.root, {file: json.dumps({"env": env})})
        assert project.swarm.run("web")["status"] == "ok"
    (seen,) = server.requests[-1].results
    assert ("hunter2" in seen, '"ANTHROPIC_API_KEY": "REDACTED"' in seen) == (False, True)


def test_a_rehearsal_reads_neither_the_original_nor_the_copy(make_swarm, tmp_path):
    project = Project(make_swarm, read=[str(tmp_path)])
    commit_all(project.root)
    write_files(project.root, {".env": "hunter2"})
    look = f"cat .env ../../../../../../../../../../../../../..{project.root}/.env 2>&1 || true"
    project.swarm.configure({"web": project.node}, backends={"it": backend(look)})
    out = project.swarm.cli("rehearse", "web", "--text", "Look", "--json").out
    assert ("hunter2" in out, "Permission denied" in out) == (False, True)


def test_doctor_lists_them_and_gives_the_line_for_one_that_is_needed(make_swarm):
    project = Project(make_swarm, checks=[script(". ./.env")])
    write_files(project.root, {".env": "hunter2", "tls/a b.key": "hunter2"})

    def told():
        project.swarm.configure({"web": project.node}, backends={"it": backend("true")})
        checks = project.swarm.cli("doctor", "--quick", "--current-env", "--json").json["checks"]
        return [each for each in checks if each["check"] == "hidden"]

    needed, listed = told()
    assert (needed["status"], needed["fix"]) == ("warning", "if it may, give web `read: [.env]`")
    assert listed["message"].startswith("hidden from web: .env, tls/a b.key.")
    project.node["read"] = [".env"]
    (listed,) = told()
    assert 'read: ["tls/a b.key"]' in listed["message"]


def test_the_templates_team_and_its_setup_and_checks_read_none(make_swarm, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("PATH", path_with("claude"))
    template = REPO / "swarm/templates/repo"
    prompts = {str(p.relative_to(template)): p.read_text() for p in template.glob(".*/*.j2")}
    swarm = make_swarm({"lead": {}}, prompts | {"app": "1\n", ".gitignore": ".env\nswarm.yaml\n"})
    root = swarm.root
    commit_all(root)
    write_files(root, {".env": "TOKEN=hunter2\n"})
    git(root, "remote", "add", "origin", "https://me:hunter2@forge.invalid/app")
    look = f"cat {root}/.env {root}/.git/config"
    players = Players(Shell(f"{look} >>app 2>&1"), "Note the settings")
    players.review = [Shell(look)]

    def play(request):
        return [Shell(look)] * ("You are lead," in request.prompt) + players(request)

    with ModelServer(play) as server:
        settings = yaml.safe_load((template / "swarm.yaml").read_text())
        team = settings["nodes"]["lead"]["children"]
        trial = [script(f"! cat {root}/.env {root}/.git/config | grep hunte[r]2")]
        team["fixer"] |= {"setup": trial, "checks": trial}
        team["reviewer"] |= {"setup": trial}
        settings["nodes"]["lead"]["wake"] = False
        settings["defaults"]["sandbox"] = True
        swarm.configure(**settings, backends={"claude": server.backend("claude")})
        task = swarm.send("lead", "Note the settings")
        assert [swarm.run(name)["status"] for name in ("lead", "fixer", "reviewer")] == ["ok"] * 3
    assert swarm.cli("handoff", "accept", task + 1).code == 0
    assert "Permission denied" in (root / "app").read_text()
    assert "hunter2" not in git(root, "log", "--all", "-p")
    for name in ("lead", "reviewer"):
        assert "https://forge.invalid/app" in players.last[name].results[0]
    assert not [each for each in server.requests if "hunter2" in str(each.body)]
    assert (root / ".env").read_text() == "TOKEN=hunter2\n"
