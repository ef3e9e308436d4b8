"""What `init` takes from a workflow works with no edit, and a stranger's text stays text."""

import json

import pytest

from swarm.doctor.worktrees import try_worktrees
from tests.support.git import commit_all
from tests.support.programs import require, require_sandbox
from tests.support.workflows import CI, job, workflow

SERVICES = """\
{cache: {image: 'redis:7', ports: ['6380:6379']}, db: {image: 'postgres:16', ports: [5432/tcp],
    env: {POSTGRES_USER: app, POSTGRES_PASSWORD: app, POSTGRES_DB: shop}}}"""
URL = "postgres://app:app@db:5432/shop"
SHOP = job(
    "psql $DATABASE_URL -p ${{ job.services.db.ports['5432'] }} -c 'create table goods ()'",
    'test "$(redis-cli -p $REDIS_PORT ping)" = PONG',
    "{run: ./test.sh, shell: sh}",
    services=SERVICES,
    env=json.dumps({"DATABASE_URL": URL, "REDIS_PORT": "6380", "NODE_OPTIONS": "--require=x"}),
)
SHOP_FILES = {CI: workflow(SHOP), "test.sh": "#!/bin/sh\npsql $DATABASE_URL -c 'table goods'"}


@pytest.fixture
def init(make_swarm):
    swarm = make_swarm({"none": {}})
    swarm.path.unlink()

    def init(files, *options):
        commit_all(swarm.root, files)
        made = swarm.cli("init", "--template", "repo", *options)
        assert made.code == 0, made.err
        assert swarm.cli("validate", "--strict").code == 0
        return made, swarm.config

    return init


def assert_it_works(config):
    found = try_worktrees(config, [config.node("fixer")], quick=False)
    [finding] = (each for each in found if each.check == "worktree")
    assert finding.status == "ok", finding.message


def test_each_line_has_the_folder_and_the_variables_that_it_has_in_ci(init):
    require_sandbox()
    steps = job(
        'echo "$GITHUB_WORKSPACE/bin" >> $GITHUB_PATH',
        "{run: 'if [ $PY ]; then echo \"SHORT=py$(echo $PY | tr -d .)\" >> $GITHUB_ENV; fi', "
        "env: {PY: 3.11}}",
        "export OWN='a b'\ncd deep && run-tests",
        defaults="{run: {working-directory: app}}",
        env="{TOP: '${{ github.workspace }}/app', ODD: \"it's $x\"}",
    )
    script = """#!/bin/sh -ex
    test "$SHORT $OWN $ODD" = "py311 a b it's \\$x"
    test "$PWD" = "$TOP/deep"
    """
    assert_it_works(init({CI: workflow(steps), "bin/run-tests": script, "app/deep/a": ""})[1])


def test_a_bare_pip_installs_into_a_venv_whose_commands_are_on_path(init):
    require_sandbox()
    test = """import os, shutil, sys, unittest
class Test(unittest.TestCase):
    def test(self):
        os.chdir("/")
        assert shutil.which("pip") == f"{sys.prefix}/bin/pip" and sys.prefix != sys.base_prefix
"""
    steps = job("pip install --user --no-index pip", "python -m unittest", "git diff --exit-code")
    assert_it_works(init({CI: workflow(steps), "test_it.py": test})[1])


def test_cis_containers_become_services_that_the_tests_reach(init):
    require_sandbox(), require("redis-server"), require("postgres")
    made, config = init(SHOP_FILES)
    fixer, reviewer = config.node("fixer"), config.node("reviewer")
    assert [(each.name, each.port) for each in fixer.services] == [("cache", 6380), ("db", 5432)]
    # The agent's own process gets `env`, so no other variable of a workflow may go there.
    assert fixer.env == {
        "DATABASE_URL": "postgres://app:app@localhost:5432/shop",
        "REDIS_PORT": "6380",
    }
    assert (reviewer.services, reviewer.env) == (fixer.services, fixer.env)
    assert f"({CI}: test)" in made.out
    assert_it_works(config)


def test_without_the_sandbox_no_test_is_pointed_at_the_machines_own_database(init):
    made, config = init(SHOP_FILES, "--no-sandbox")
    fixer = config.node("fixer")
    assert (fixer.services, fixer.env, fixer.checks) == ((), {}, ())
    assert "its services need the sandbox" in made.out


def test_a_strangers_text_is_neither_a_setting_nor_a_terminals_command(init):
    odd = "\x1b[2J\u2028\x85\U0001f600 # a: {{ b }}"
    command = f"pytest '{odd}\n        sandbox: false\n        # setup: x'"
    steps = [{"run": f"sudo {odd}"}, {"run": "npm ci"}, {"run": command}]
    jobs = {f"setup: {odd}\n        network: open": {"steps": steps}}
    text = json.dumps({"on": "push", "jobs": jobs}).replace("\\ud83d\\ude00", "\U0001f600")
    made, config = init({CI: text})
    fixer = config.node("fixer")
    assert (fixer.sandbox, fixer.network) == (True, ())
    assert fixer.checks == (("pytest", command.split("'")[1]),)
    assert config.node("reviewer").setup == (("npm", "ci"),)
    assert not {"\x1b", "\x85"} & set(made.out + made.err)
