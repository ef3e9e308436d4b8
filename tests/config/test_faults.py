"""What a wrong file is told."""

import random
import shutil

import pytest

from swarm.config.compiler import compile_config
from swarm.config.faults import FaultyConfig
from tests.support.configs import faults_of, write_config
from tests.support.programs import REPO

FILES = {
    "role.j2": "Work.",
    "broken.j2": "one\n{% if %}",
    "needy.j2": "{{ titel }}",
    "bin/ship.sh": "#!/bin/sh\n",
    "bin/plain.sh": "echo",
    "rubric.yaml": "weights: {a: 0}\nthreshold: 5",
}


def test_every_fault_comes_at_once_with_its_line(tmp_path):
    text = """
    name: s
    timezone: Berlin
    nodes:
      a:
        shedule: hourly
        prompt: missing.j2
        domain: [work]
      b:
        command: "true"
        schedule: every 7h
        domain: [work/b]
        timeout: 1m
        timeout: 2m
    """
    assert faults_of(tmp_path, text) == [
        "swarm.yaml:2: timezone: 'Berlin' is not a time zone; write one such as Europe/Berlin",
        "swarm.yaml:5: a: unknown key 'shedule'; did you mean schedule?",
        "swarm.yaml:6: a.prompt: missing.j2 does not exist; create it, or correct the path",
        "swarm.yaml:10: b.schedule: cron cannot keep 'every 7h' evenly; write every 6h or every 8h",
        "swarm.yaml:11: b.domain: work/b overlaps work, the domain of a (line 7); "
        "give each path to one node",
        "swarm.yaml:13: 'timeout' is written twice (first on line 12); remove or rename one",
    ]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("{}", "a has nothing to run"),
        ("{prompt: role.j2, command: x}", "a has command and prompt"),
        ("{external: true, schedule: hourly}", "never starts it"),
        ("{external: true, checks: [make test]}", "runs no checks on its work; remove them"),
        ("{prompt: broken.j2}", "broken.j2:2"),
        ("{prompt: needy.j2, vars: {title: x}}", "did you mean title?"),
        ("{prompt: role.j2, backend: cluade}", "did you mean claude?"),
        ("{prompt: role.j2, idle: sleep}", "write work or skip"),
        ("{prompt: role.j2, max_attempts: 0}", "a.max_attempts"),
        ("{prompt: role.j2, budget: {run: 1}}", "did you mean runs?"),
        ("{prompt: role.j2, concurrency: 2, workspace: shared}", "cannot share"),
        ("{prompt: role.j2, rubric: rubric.yaml}", "every weight is 0"),
        ("{prompt: role.j2, workdir: nowhere}", "nowhere does not exist"),
        ("{prompt: role.j2, renamed_from: a}", "a is still in use"),
        ("{prompt: role.j2, domain: role.j2}", "holds a prompt"),
        ("{command: x, domain: .swarm/homes}", "cron-swarm's or git's own"),
        ("{command: x, domain: swarm.yaml}", "holds the config"),
        ("{command: x, domain: 'src/*'}", "is a pattern"),
        ("{command: x, domain: keys, env: {K: {file: keys/k}}}", "holds a secret"),
        ("{command: x, domain: bin, deploys: {d: {command: bin/ship.sh}}}", "a deploy script"),
        ("{command: x, deploys: {d: {command: 'bin/ship.sh {{ p }}'}}}", "not one of its params"),
        ("{command: x, deploys: {d: {command: '{{ p }}', params: {p: a}}}}", "choose what runs"),
        ("{command: x, deploys: {d: {command: x, params: {p: '('}}}}", "regular expression"),
        ("{command: x, deploys: {d: {command: x, files: ../up}}}", "not inside"),
        ("{command: x, deploys: {d: {files: a}}}", "command is missing"),
        ("{command: bin/plain.sh}", "chmod +x bin/plain.sh"),
        ("{command: python3 gone.py}", "gone.py does not exist"),
        ("{command: a | b}", "no shell runs a command"),
        ("{command: 'echo \"a'}", "unclosed quote"),
        ("{command: x, children: {A: {command: x}}}", "already a node A"),
        ("{command: x, children: {system: {command: x}}}", "reserved"),
        ("{command: x, children: {'a b': {command: x}}}", "cannot name a node"),
        ("{command: x, children: [b]}", "without dashes"),
        ("!!python/object/apply:os.getpid {command: x}", "YAML tag"),
    ],
)
def test_one_mistake_gives_one_fault(tmp_path, settings, fault):
    (found,) = faults_of(tmp_path, f"name: s\nnodes:\n  a: {settings}\n", FILES)
    assert found.startswith("swarm.yaml:3: ")
    assert fault in found


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("    schedule: */5 * * * *", "in quotes"),
        ("\tschedule: hourly", "spaces, not tabs"),
        ("    when:\xa0x\n    # then\n    timeout: 1m", "no-break space"),
        ("```", "from Markdown"),
        ("    when: test a: b", "holds a colon"),
    ],
)
def test_broken_yaml_names_the_usual_cause(tmp_path, line, advice):
    (found,) = faults_of(tmp_path, f"name: s\nnodes:\n  a:\n    command: x\n{line}\n")
    assert found.startswith("swarm.yaml:5: ")
    assert advice in found


def test_a_secret_written_in_the_file_is_refused_without_being_shown(tmp_path):
    text = "name: s\ntelegram: {token: hunter2, chat_id: 1}\nnodes: {a: {external: true}}"
    (found,) = faults_of(tmp_path, text)
    assert "{file: PATH}" in found
    assert "hunter2" not in found


def test_a_fault_in_the_defaults_is_reported_once(tmp_path):
    text = "name: s\ndefaults:\n  prompt: gone.j2\nnodes: {a: {}, b: {}, c: {}}"
    (found,) = faults_of(tmp_path, text)
    assert found.startswith("swarm.yaml:3: defaults.prompt")


def test_a_domain_may_not_hold_a_prompt_reached_by_a_link_or_an_include(tmp_path):
    (tmp_path / "linked.j2").symlink_to("work/role.j2")
    files = {"work/role.j2": "Work.", "outer.j2": "{% include 'work/role.j2' %}"}
    for prompt in ("linked.j2", "outer.j2"):
        text = f"name: s\nnodes:\n  a: {{prompt: {prompt}, domain: work}}"
        assert "holds a prompt" in faults_of(tmp_path, text, files)[0]


def test_a_domain_may_not_hold_a_folder_on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/work/bin")
    (found,) = faults_of(tmp_path, "name: s\nnodes: {a: {command: x, domain: work}}")
    assert "a folder on PATH" in found


def test_on_several_machines_a_node_with_files_needs_a_host(tmp_path):
    text = """
    name: s
    store: {env: URL}
    nodes: {a: {command: x, host: one}, b: {command: x, domain: work}}
    """
    (found,) = faults_of(tmp_path, text)
    assert "b has a domain" in found


def test_an_external_node_inherits_no_checks_and_is_warned_of_it(tmp_path):
    nodes = "  a: {external: true}\n  b: {external: true, checks: []}\n  c: {command: x}\n"
    path = write_config(tmp_path, "name: s\ndefaults: {checks: [make]}\nnodes:\n" + nodes)
    compiled = compile_config(path, path.read_bytes())
    (warning,) = compiled.warnings
    assert str(warning).startswith("swarm.yaml:4: a is external, so cron-swarm runs no checks")
    assert [bool(node.checks) for node in compiled.config.nodes.values()] == [False, False, True]


def test_a_slow_orchestrator_is_a_warning(tmp_path):
    text = """
    name: s
    defaults: {command: x}
    nodes:
      lead: {schedule: daily, children: {worker: {schedule: hourly}}}
    """
    path = write_config(tmp_path, text)
    (warning,) = compile_config(path, path.read_bytes()).warnings
    assert str(warning).startswith("swarm.yaml:4: lead is slower than its child worker")


def test_a_damaged_file_gives_faults_and_never_a_crash(tmp_path):
    shutil.copytree(REPO / "swarm/templates/studio", tmp_path, dirs_exist_ok=True)
    path, chance = tmp_path / "swarm.yaml", random.Random(5)
    lines = [line.removeprefix("# ") for line in path.read_text().splitlines()[2:]]
    lines = [line for line in lines if not line.startswith("Without")]
    oddities = ["", "[]", "{}", "[[a]]", "{a: [b]}", "~", "-1", "1e999", "''", '"\\0"', "*x", "é"]
    oddities += ["[~]", "{file: ~}", "{~: ~}", "x" * 300, '"\\ud800"', "~nobody/x", "/", "{{ a }}"]
    keys = ["domain", "prompt", "command", "checks", "model", "children", "workdir", "rubric"]
    keys += ["state_dir", "retention", "backends", "store", "when", "read", "defaults", "<<"]
    faults = []
    for _ in range(150):
        damaged = list(lines)
        for index in chance.sample(range(len(lines)), 2):
            key = lines[index].partition(":")[0]
            if chance.random() < 0.5:
                key = " " * (len(key) - len(key.lstrip())) + chance.choice(keys)
            damaged[index] = f"{key}: {chance.choice(oddities)}"
        try:
            compile_config(path, "\n".join(damaged).encode())
        except FaultyConfig as error:
            faults += error.faults
    assert len(faults) > 150
    assert all(fault.hint and 1 <= fault.line <= len(lines) for fault in faults)


@pytest.mark.parametrize(
    ("setting", "slip", "meant"),
    [
        ("retention: {log: 3d}", "log", "logs"),
        ("backends: {claude: {price: {inputs: 1}}}", "inputs", "input"),
        ("defaults: {budget: {token: 1}}", "token", "tokens"),
        ("defaults: {services: {db: {command: db, ports: 5000}}}", "ports", "port"),
    ],
)
def test_a_slip_in_a_nested_key_is_named(tmp_path, setting, slip, meant):
    text = f"name: s\nnodes: {{a: {{command: 'true'}}}}\n{setting}\n"
    wanted = f"unknown key '{slip}'; did you mean {meant}?"
    assert any(fault.endswith(wanted) for fault in faults_of(tmp_path, text))
