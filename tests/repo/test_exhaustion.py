"""A run that fills the disk, or leaves a huge file or a very deep folder."""

import json
import resource
import shlex
import subprocess

import pytest

from bench.faults.__main__ import in_namespaces
from swarm.base.limits import MIB
from swarm.system.paths import remove_tree
from tests.support.git import files_of, git
from tests.support.programs import require
from tests.support.swarms import script

DEEP = "d/" * 1100


def run_on_a_small_disk(team, source=None):
    """Runs a task with the swarm on a real disk that has 10 MiB above the floor."""
    require("unshare")
    if subprocess.run(in_namespaces("mount", "-t", "tmpfs", "none", "/dev/shm")).returncode:
        pytest.skip("cannot make a private namespace here")
    team.swarm.send("a")
    if source:
        team.set(command=script(source))
    root, copy = team.root, team.root.with_name("copy")
    steps = f"""
        cp -a {root} {copy}; mount -t tmpfs -o size=220m none {root}; cp -a {copy}/. {root}
        {shlex.join(team.swarm.command("run", "a", "--json"))} || true
        rm -r {copy}; cp -a {root} {copy}"""
    done = subprocess.run(in_namespaces("sh", "-ec", steps), capture_output=True, timeout=100)
    assert done.returncode == 0, done.stderr
    assert not list(copy.glob(".swarm/work/a/*"))
    return json.loads(done.stdout), copy


def fill(name):
    """To the last block, even if the runner looks meanwhile."""
    room = "$(($(stat -f -c '%a * %S' .) - 8192))"
    return f"trap '' TERM; fallocate -l {room} {name}; cat /dev/zero >>{name} || true"


@pytest.mark.parametrize("name", ["a/data/build", "a/two"])
def test_a_run_that_fills_the_disk_frees_it_keeps_its_work_and_settles(team, name):
    run, after = run_on_a_small_disk(team, f"echo good >a/good; mkdir a/data; {fill(name)}; exit 1")
    assert run["status"] == "failed"
    assert files_of(after, "swarm/test/task-1") == ["a/good"]
    assert name.removesuffix("build") in git(after, "log", "--glob=refs/swarm-left-out")


def test_a_model_run_is_recorded_on_a_disk_that_it_has_filled_outside_a_worktree(team):
    backends = {"mine": {"command": script(f"{fill('a/build')}; exit 1")}}
    node = {"prompt": "notes", "domain": ["a"], "backend": "mine"}
    team.swarm.configure({"a": node}, backends=backends)
    run, after = run_on_a_small_disk(team)
    assert (run["status"], (after / "a/build").stat().st_size > 200 * MIB) == ("failed", True)


def test_a_change_does_not_land_without_a_file_that_found_no_room(team):
    run, after = run_on_a_small_disk(team, "echo good >a/good; truncate -s 1G a/huge")
    assert "no room" in run["reason"]
    assert "a/huge" in run["reason"]
    assert files_of(after, "swarm/test/task-1") == ["a/good"]


def test_a_file_that_is_larger_than_the_memory_cap_lands(team):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (150 * MIB, 150 * MIB))

    task = team.swarm.send("a")
    team.set(command=script("yes 'A line of text' | head -c 160M >a/large; echo small >a/one"))
    done = team.swarm.process("run", "a", preexec_fn=cap)
    assert (done.code, team.settled(task)) == (0, "done"), done
    assert (team.root / "a/large").stat().st_size == 160 * MIB
    diff = team.swarm.call("handoff diff", id=task)["diff"]
    assert "a/large | too large to show: was 0 bytes, is 160 MiB" in diff
    assert "+small" in diff


def test_a_deep_folder_lands_and_a_path_past_the_limit_is_refused(team):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))  # as cron leaves it
    try:
        task = team.do(f"mkdir -p a/{DEEP}; echo deep >a/{DEEP}file")
        assert (team.state(task), team.read(f"a/{DEEP}file")) == ("done", "deep\n")
        assert team.state(team.do("rm -r a/d; echo flat >a/d")) == "done"
        step = f"mkdir {'e' * 200}; cd -P {'e' * 200};"
        task = team.do(f"echo good >a/good; cd a; {step * 22} echo lost >file")
        assert "over the limit of 3,000 bytes" in team.last_run["reason"]
        assert files_of(team.root, team.swarm.handoff(task)["branch"]) == ["a/good"]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        remove_tree(team.root / "a/d")  # pytest's own removal would fail
