"""`setup` links packages from a lasting store, which the agent and its checks do not share."""

import json
import os
import shlex
import subprocess
import sys
import tarfile
import zipfile

import pytest

from swarm.system.locks import try_lock
from swarm.upkeep.homes import prune_homes
from tests.support.git import commit_all, files_of, write_files
from tests.support.programs import require
from tests.support.waiting import wait_for

LINKING = ["sh", "-c", "touch ../packages/file; mkdir .venv; ln ../packages/file .venv/ || true"]
INSTALLED = ".venv/lib/python*/site-packages/lib.py"


def use(program, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{require(program).parent}")


def test_uv_links_and_an_edited_package_reaches_no_later_checkout(make_team, monkeypatch):
    use("uv", monkeypatch)
    setup = ["uv venv", "uv pip install --offline --no-index --find-links wheels lib"]
    is_whole = f"grep -x good {INSTALLED} && test $(stat -c %h {INSTALLED}) = 2"
    spoiling = f"echo bad | tee {INSTALLED}"
    checks = [["sh", "-c", f"{is_whole} && {spoiling}"]]
    team = make_team(setup=setup, checks=checks, sandbox=True, read=["wheels"])
    (team.root / "wheels").mkdir()
    with zipfile.ZipFile(team.root / "wheels/lib-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("lib.py", "good\n")
        wheel.writestr("lib-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: lib\nVersion: 1\n")
        wheel.writestr("lib-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("lib-1.dist-info/RECORD", "lib.py,,\n")
    commit_all(team.root)
    for number in range(2):
        task = team.do(f"{is_whole} || exit 1; {spoiling}; echo {number} >a/one")
        assert team.state(task) == "done", team.last_run["reason"]


def test_pnpm_links_in_a_subfolder_and_the_agent_can_add_to_it(make_team, monkeypatch, tmp_path):
    use("pnpm", monkeypatch)
    manifest = {"dependencies": {"lib": "file:lib.tgz"}}
    files = {"a/package.json": json.dumps(manifest), "a/.gitignore": "node_modules\n"}
    team = make_team(files, setup=["pnpm --dir a install --offline"], sandbox=True)
    write_files(tmp_path, {"package/package.json": '{"name": "lib", "version": "1.0.0"}'})
    with tarfile.open(team.root / "a/lib.tgz", "w:gz") as archive:
        archive.add(tmp_path / "package", "package")
    locking = ["pnpm", "install", "--offline", "--lockfile-only", f"--store-dir={tmp_path}/store"]
    subprocess.run(locking, cwd=team.root / "a", check=True, capture_output=True)
    commit_all(team.root)
    task = team.do(
        "test $(stat -Lc %h a/node_modules/lib/package.json) = 2; test ! -e .pnpm-store; "
        "pnpm --dir a add --offline other@file:lib.tgz"
    )
    assert team.state(task) == "done", team.swarm.cli("logs", "a").out
    assert files_of(team.root) == ["a/package.json", "a/pnpm-lock.yaml"]


def test_the_checks_see_nothing_that_the_agent_or_an_earlier_setup_left_above(make_team):
    setup = ["sh", "-c", "test ! -e ../conftest.py && touch ../conftest.py"]
    team = make_team(setup=[setup, setup], checks=["test ! -e ../packages/mine"], sandbox=True)
    task = team.do("touch ../packages/mine a/new; test ! -e ../conftest.py")
    assert team.state(task) == "done", team.last_run["reason"]
    assert team.run("ls ../packages")["answer"] == "mine"


@pytest.mark.parametrize("swapped", ["repo", "packages"])
def test_a_link_in_place_of_the_checkout_or_the_store_is_not_followed(make_team, swapped):
    team = make_team({"private/key": "k"}, sandbox=True, hide=["private"], workdir=".")
    team.git("rm", "-rq", "--cached", "private")
    team.git("commit", "-qm", "Untrack it")
    swap = f"cd ..; mv {swapped} old; ln -s {team.root}/private {swapped}"
    team.set(setup=[["sh", "-c", swap]])
    assert team.run("find .. -name key; echo looked")["answer"] == "looked"
    assert team.read("private/key") == "k"


def test_files_are_copied_while_another_setup_has_the_store(make_team):
    team = make_team(setup=[LINKING], sandbox=True)
    assert team.run("ls .venv")["answer"] == "file"
    with try_lock(team.root / ".swarm/records/a+packages/in-use.lock"):
        assert team.run("ls .venv; echo none")["answer"] == "none"


def test_a_kill_during_setup_leaves_nothing_for_the_next_run(make_team):
    slow = ["sh", "-c", "touch a/half ../packages/started; sleep 300"]
    team = make_team(setup=[slow], sandbox=True)
    run = team.swarm.start("run", "a")
    wait_for((team.root / ".swarm/homes/a+packages/packages/started").exists)
    run.kill()
    run.wait()
    team.set(setup=[LINKING])
    wait_for(lambda: team.run("ls a .venv | xargs")["answer"] == ".venv: file a: one two")
    team.assert_tidy()


def test_caches_follow_a_rename_and_those_that_were_set_aside_are_freed(make_team):
    team = make_team(setup=[LINKING], checks=["true"], sandbox=True)
    team.run("true")
    state = team.swarm.config.state_dir
    write_files(state, {"former-homes/a+checks-0a1b2c/big": "", "former-homes/gone-0a1b2c/x": ""})
    team.swarm.configure({"b": team.node | {"renamed_from": ["a"]}})
    prune_homes(team.swarm.store)
    homes = sorted(each.name for each in state.glob("*homes/*"))
    assert homes == ["b", "b+checks", "b+checks+packages", "b+packages", "gone-0a1b2c"]


def test_a_service_that_starts_during_setup_keeps_its_checkout(make_team):
    serving = {"web": {"command": [sys.executable, "-m", "http.server", "8123"], "port": 8123}}
    fetching = [require("curl"), "-sf", "--noproxy", "*", "http://127.0.0.1:8123/a/one"]
    setup = [[*map(str, fetching)]]
    team = make_team(setup=setup, services=serving, network=[], sandbox=True)
    assert team.run(f"echo 2 >a/one; {shlex.join(setup[0])}")["answer"] == "2"
