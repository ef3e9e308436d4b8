"""Which files a command names."""

import json
import os

import pytest

from swarm.base.errors import BadConfig
from swarm.config.scripts import named_scripts
from swarm.config.words import split_command

MAKEFILES = ["GNUmakefile", "makefile", "Makefile"]


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("make deploy", MAKEFILES),
        ("sudo make -C site deploy", [f"site/{name}" for name in MAKEFILES]),
        ("make --directory=site -fship.mk", ["site/ship.mk"]),
        ("npm run ship", ["package.json", ".npmrc", "tools/build.js", "tools/ship.sh"]),
        ("yarn --cwd app ship", ["app/package.json", "app/.npmrc"]),
        ("sh -c ./ship", ["ship"]),
        (
            "bash -ec 'A=1 python3 a.py >log 2>&1 && . lib/b.sh; exec c/d'",
            ["a.py", "lib/b.sh", "c/d"],
        ),
        ("sh -c '(cd a && ./b) | sh c\n# it is ./d\nif ./e; then ./f; fi'", ["a/b", "c", "e", "f"]),
        ("""sh -c 'cd "$SWARM_FILES" && make; "$SWARM_FILES/x"'""", []),
        ("""sh -c '"$PWD/x" $(./y)'""", ["x", "y"]),
        ("sh -c 'cp -R posts/a public/ > out/log'", []),
        ("""sh -c "./a; echo it's" """, ["a"]),
        ("python3 -m ops.ship", ["ops/ship.py", "ops/ship/__init__.py", "ops/ship/__main__.py"]),
        ("uv run --locked --group dev make test", MAKEFILES),
        ("uv run --no-sync bash ci/test.sh", ["ci/test.sh"]),
        ("uvx --with tox-uv tox -e py", ["tox.ini", "tox.toml"]),
        ("python -m nox", ["noxfile.py", "nox.py", "nox/__init__.py", "nox/__main__.py"]),
        ("uv run --locked pytest tests/test_a.py", []),
        ("pre-commit run -a", [".pre-commit-config.yaml"]),
        ("npx tsx ship.ts data.js", ["ship.ts"]),
        ("bundle exec rake -f ship.rake", ["ship.rake"]),
        ("docker compose -f live.yml up", ["live.yml"]),
        ("sh -c 'node --test ./; node --test test/*.js'", []),
        ("git push live main", []),
    ],
)
def test_what_a_command_names(tmp_path, command, scripts):
    entries = {"preship": "node tools/build.js", "ship": "sh tools/ship.sh && npm run ship"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": entries | {"test": "./t"}}))
    found = named_scripts(split_command(command), tmp_path)
    assert [os.path.relpath(path, tmp_path) for path in found] == scripts


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("setting", ["domain", "shares"])
@pytest.mark.parametrize(
    "command", ["make -C site", "sh -c 'cd site && npm run ship'", "sh -c 'true; sh site/ship.sh'"]
)
def test_a_deploy_runs_nothing_that_an_agent_may_change(make_swarm, setting, command):
    node = {"command": "true", "domain": ["own"], setting: ["site"]}
    with pytest.raises(BadConfig, match=f"{setting}: site holds a deploy script") as refusal:
        make_swarm({"web": node | {"deploys": {"it": {"command": command}}}}).call("status")
    assert str(refusal.value).count("holds a deploy script") == 1


@pytest.mark.databases("sqlite")
def test_the_whole_folder_as_a_domain_leaves_out_what_a_deploy_runs(make_swarm):
    node = {"command": "true", "domain": ["."], "deploys": {"it": {"command": "make ship"}}}
    swarm = make_swarm({"web": node})
    assert {swarm.root / name for name in MAKEFILES} <= set(swarm.config.node("web").off_limits)
