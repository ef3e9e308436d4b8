"""A node's `services` start afresh for the agent, the checks and a reviewer, and end with them."""

import sys

import pytest
import yaml

from tests.support.configs import faults_of
from tests.support.git import files_of
from tests.support.model_nodes import ROLE, backend, model
from tests.support.programs import REPO, require, require_sandbox
from tests.support.swarms import script
from tests.support.waiting import processes_naming, wait_for

CLOSED = {"sandbox": True, "network": []}
REDIS = {"command": "redis-server --port 6379", "port": 6379}
SQL = "psql -h localhost -U postgres -v ON_ERROR_STOP=1 -Atq"
MIGRATE = f"{SQL} -c 'create table orders (item text)'"
TESTS = f"""#!/bin/sh -e
test "$(redis-cli dbsize) $({SQL} -c 'select count(*) from orders')" = "0 0"
redis-cli set item "$(cat a/one)"
{SQL} -c "insert into orders values ('$(redis-cli get item)')"
redis-cli save
test "$({SQL} -c 'select item from orders')" = right
"""


def from_the_manual(name):
    """The service as the manual writes it."""
    example = (REPO / "docs/services.md").read_text().split("```yaml\n")[1].partition("```")[0]
    return next(iter(yaml.safe_load(example)["nodes"].values()))["services"][name]


@pytest.fixture
def redis():
    require("redis-server")
    require_sandbox()
    return REDIS


def test_real_databases_are_fresh_for_the_agent_the_checks_and_the_reviewer(make_team, redis):
    require("postgres")
    services = {name: from_the_manual(name) for name in ("cache", "db")}
    prepared = CLOSED | {"services": services, "setup": [MIGRATE]}
    reviewer = prepared | {"command": script("./tests.sh; cron-swarm handoff accept 1")}
    team = make_team(
        {"tests.sh": TESTS},
        {"b": reviewer},
        domain=["."],
        checks=["./tests.sh"],
        reviewer="b",
        **prepared,
    )
    task = team.do("echo right >a/one; ./tests.sh; redis-cli dbsize")
    assert (team.last_run["reason"], team.last_run["answer"]) == (None, "OK\nOK\n1")
    assert team.swarm.run("b")["reason"] is None
    assert (team.settled(task), files_of(team.root)) == ("done", ["a/one"])  # and no dump.rdb
    assert team.last_run["network"] == {"reached": [], "refused": []}


def test_a_service_may_come_from_setup_and_reach_another(make_team, redis):
    app = "#!/bin/sh\nredis-cli set app up; exec redis-server --port 7000 --daemonize yes\n"
    team = make_team(
        {"app.in": app},
        services={"app": {"command": ".venv/app", "port": 7000}, "cache": redis},
        setup=[script("mkdir .venv; install app.in .venv/app")],
        checks=[script('redis-cli -p 7000 ping; test "$(redis-cli get app)" = up')],
        **CLOSED,
    )
    assert team.state(team.do("echo new >a/one")) == "done"
    checks = team.swarm.cli("doctor", "--current-env", "--json").json["checks"]
    assert [each["status"] for each in checks if each["check"] == "worktree"] == ["ok"]


def test_a_setup_that_gave_up_on_a_slow_service_is_run_again(make_team, redis):
    slow = {"command": script(f"sleep 1; {redis['command']}"), "port": 6379}
    team = make_team(services={"cache": slow}, setup=["timeout 0.5 redis-cli set a 1"], **CLOSED)
    team.do("redis-cli get a")
    assert (team.last_run["reason"], team.last_run["answer"]) == (None, "1")


def test_one_that_opens_its_port_early_is_left_to_finish_starting(make_team):
    serve = """import socket, time
server, end = socket.create_server(("", 7000)), time.time() + 0.5
while True:
    server.setblocking(is_up := time.time() > end)
    try:
        with server.accept()[0] as client:
            client.sendall(b"up" if is_up else b"starting")
    except BlockingIOError:
        pass"""
    ask = "import socket; assert socket.create_connection(('localhost', 7000)).recv(9) == b'up'"
    services = {"db": {"command": [sys.executable, "-c", serve], "port": 7000}}
    team = make_team(services=services, setup=[[sys.executable, "-c", ask]], **CLOSED)
    team.do("true")
    assert team.last_run["reason"] is None


def test_other_ports_and_ipv6_are_reached_and_a_home_keeps_nothing(make_swarm, redis):
    both = "redis-server --port 7001 --bind '-::1' 127.0.0.1 --daemonize yes --pidfile /tmp/pid"
    both += "; until redis-cli -p 7001 ping; do sleep 0.1; done; cd; exec redis-server"
    uses = script("redis-cli incr n; redis-cli save; redis-cli -p 7001 incr n")
    node = {"services": {"cache": {"command": script(both), "port": 6379}}, "command": uses}
    swarm = make_swarm({"a": CLOSED | node | {"checks": [script("test $(redis-cli dbsize) = 0")]}})
    for _ in range(2):
        task = swarm.send("a")
        assert swarm.run("a")["answer"] == "1\nOK\n1"
        assert swarm.handoff(task)["status"] == "done"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "echo '\033[31mbad config'; exit 3",
            "exit code 3 before it opened port 7000:\nbad config",
        ),
        ("no-such-server", "no-such-server: not found"),
        ("echo warming up; sleep 600", "db did not open port 7000 in 1s:\nwarming up"),
    ],
)
def test_one_that_does_not_start_is_a_failed_setup(make_team, command, said):
    waits = [sys.executable, "-c", "import os\nwhile 1: os.system('curl -s localhost:7000')"]
    service = {"command": script(command), "port": 7000, "timeout": "1s"}
    team = make_team(
        services={"db": service}, setup=[waits] if "sleep" in command else [], **CLOSED
    )
    task = team.do("echo the agent ran")
    assert said in team.last_run["reason"]
    assert (team.last_run["answer"], team.swarm.handoff(task)["attempts"]) == (None, 0)


def test_a_change_that_breaks_a_service_goes_back_to_its_agent(make_team, redis):
    service = {"command": "redis-server a/one", "port": 6379}
    team = make_team(
        {"a/one": "port 6379\n"}, services={"cache": service}, checks=["true"], **CLOSED
    )
    task = team.do("echo 'no such option' >a/one")
    assert "the service cache ended with exit code 1" in team.why(task)
    assert "Bad directive" in team.why(task)
    team.run("grep -o 'ended with exit code 1 before' | head -1; echo 'port 6379 ' >a/one")
    assert team.state(task) == "done"


def test_the_app_that_a_service_runs_is_no_gate_file(make_team):
    app = "import signal, socket; s = socket.create_server(('', 7000)); signal.pause()\n"
    service = {"command": "python3 app.py", "port": 7000}
    team = make_team({"app.py": app}, services={"app": service}, domain=["."], **CLOSED)
    assert team.state(team.do("echo pass >>app.py")) == "done"


@pytest.mark.parametrize("end", ["kill", "stop", "timeout"])
def test_it_ends_with_its_run(make_swarm, tmp_path, end):
    require_sandbox()
    mark = f"serves-{tmp_path.name}"
    serve = "import signal, socket; s = socket.create_server(('', 7000)); signal.signal(15, 1)"
    service = {"command": [sys.executable, "-c", f"{serve}; signal.pause()", mark], "port": 7000}
    node = {"services": {"db": service}, "command": script("echo working; sleep 600")}
    swarm = make_swarm({"a": CLOSED | node | {"timeout": "1s" if end == "timeout" else "10m"}})
    runner, log = swarm.start("run", "a"), swarm.root / ".swarm/logs/1.log"
    wait_for(lambda: log.exists() and "working" in log.read_text())
    if end != "timeout":
        assert processes_naming(mark)
        runner.kill() if end == "kill" else swarm.cli("stop", 1)
    runner.wait(60)
    wait_for(lambda: not processes_naming(mark), timeout=0 if end != "kill" else 30)


def test_a_model_is_told_of_them_and_has_them_again_after_a_failed_check(make_team, redis):
    first = "redis-cli set junk 1; echo \"$told\" | grep 'cache on localhost:6379' >a/two"
    later = "redis-cli keys '*' >a/one"
    agent = f'told=$(cat); case "$told" in *"have started"*) {later};; *) {first};; esac; echo Do'
    node = model("it", command=None, services={"cache": redis}, **CLOSED)
    team = make_team(
        ROLE,
        top={"backends": {"it": backend(agent)}},
        setup=["redis-cli set schema 1", script("mkdir .venv")],
        checks=["grep schema a/one"],
        **node,
    )
    task = team.swarm.send("a")
    assert team.swarm.run("a")["reason"] is None
    assert (team.state(task), team.read("a/one")) == ("done", "schema\n")
    assert "cache on localhost:6379" in team.read("a/two")


def test_what_setup_writes_when_it_is_run_again_is_no_part_of_the_change(make_team, redis):
    agent = 'case "$(cat)" in *"have started"*) echo right >a/one;; *) echo new >a/new;; esac'
    team = make_team(
        ROLE,
        top={"backends": {"it": backend(f"{agent}; echo Do")}},
        setup=[script("redis-cli ping | tee a/two a/made outside >a/made$(date +%N)")],
        checks=["grep right a/one"],
        **model("it", command=None, services={"cache": redis}, **CLOSED),
    )
    task = team.swarm.send("a")
    assert team.swarm.run("a")["reason"] is None
    assert (team.state(task), files_of(team.root)) == ("done", ["a/new", "a/one"])
    assert team.swarm.handoff(task)["result"] == "Do"


def test_it_sees_and_changes_no_more_than_its_agent(make_swarm):
    require_sandbox()
    look = "cat .env .swarm/* hidden a/link seen >a/saw 2>/dev/null; echo x >>seen; touch new"
    serve = "import socket, time; s = socket.create_server(('', 7000)); time.sleep(600)"
    service = {"command": ["sh", "-c", f'{look}; exec python3 -c "{serve}"'], "port": 7000}
    node = model("it", sandbox=True, domain=["a"], hide=["hidden"], services={"app": service})
    files = ROLE | {".env": "KEY=secret\n", "hidden": "secret\n", "seen": "seen\n", "a/saw": ""}
    swarm = make_swarm({"a": node}, files, backends={"it": backend("echo done")})
    (swarm.root / "a/link").symlink_to("../.env")
    assert swarm.run("a")["reason"] is None
    assert [(swarm.root / name).read_text() for name in ("a/saw", "seen")] == ["seen\n"] * 2
    assert not (swarm.root / "new").exists()


def test_a_changed_service_has_a_waiting_change_checked_again(make_team, redis):
    check = script("test $(redis-cli config get databases | tail -1) = 16")
    team = make_team(services={"cache": redis}, checks=[check], reviewer="operator", **CLOSED)
    task = team.do("echo new >a/one")
    team.set(services={"cache": redis | {"command": "redis-server --databases 2"}})
    team.accept(task)
    assert (team.settled(task), team.read("a/one")) == ("base", "1\n")  # it fails there too


def test_doctor_tries_those_of_a_node_with_no_worktree(make_swarm, redis):
    ports = {"a": 6379, "b": 7000}
    services = {
        name: {"cache": redis | {"port": port, "timeout": "2s"}} for name, port in ports.items()
    }
    swarm = make_swarm({n: CLOSED | {"command": "true", "services": services[n]} for n in ports})
    checks = swarm.cli("doctor", "--current-env", "--json").json["checks"]
    works, fails = (each for each in checks if each["check"] == "services")
    assert (works["status"], fails["status"]) == ("ok", "failed")
    assert "did not open port 7000 in 2s, but only 6379" in fails["message"]


def test_a_rehearsal_has_them(make_swarm, redis):
    node = {"services": {"cache": redis}, "command": "redis-cli ping"}
    (run,) = make_swarm({"a": CLOSED | node}).cli("rehearse", "a", "--json").json["runs"]
    assert run["answer"] == "PONG"


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("services: {db: {command: x, port: 5432}}", "a has services, but has an open network"),
        ("network: [], services: {db: {command: x, port: 80}}", "cannot listen on port 80"),
        ("network: [], services: {db: {command: x}}", "a.services.db: port is missing"),
        ("network: [], services: [redis]", "a.services: this is not a map"),
        (
            "network: ['localhost:5432'], services: {db: {command: x, port: 5432}}",
            "port 5432 both for its service db and under `network`",
        ),
        (
            "network: [], services: {b: {command: x, port: 2000}, c: {command: y, port: 2000}}",
            "b and c both have port 2000",
        ),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, settings, fault):
    (found,) = faults_of(tmp_path, f"name: s\nnodes:\n  a: {{command: 'true', {settings}}}\n")
    assert fault in found
