"""Uses every command that answers in JSON, so that the optional fields are filled too."""

import json
import os
import signal
import subprocess

from tests.support.waiting import processes_naming, wait_for
from tests.surface.stage import PROGRAM

LINK = "https://example.com/proof"
FILES = f"work/notes.txt {LINK}".split()
ATTACH = " ".join(f"--attach {each}" for each in FILES)
ARTIFACTS = " ".join(f"--artifact {each}" for each in FILES)
CONTRACT = "--title Guide --scope docs --exclude code --criteria short --evidence links --due 2d"
_PROMISED = ("SWARM_", "HOME=", "PATH=", "LANG=")  # of a script's variables


def play(do):
    for act in (_setting_up, _keys, _tasks, _board, _proposals, _lessons, _deploys, _runs):
        act(do)
    for act in (_stopping, _holds, _reading, _failures):
        act(do)
    note_what_scripts_got(do)


def finish(do):
    """Last, since a restore ends every token and lease."""
    do("logout")
    do("backup ../backup")
    do("restore ../backup")
    do("uninstall --crontab ../crontab")


def wait_for_background(do):
    config = do.root / "swarm.yaml"
    wait_for(lambda: not processes_naming(f"--config\0{config}\0"), "the deploy's process to end")


def _setting_up(do):
    do("init ../new --no-sandbox")
    for line in ("validate", "tree", "doctor --quick --current-env", "login", "daemon --once"):
        do(line)
    do("plan --crontab ../crontab")
    do("install --crontab ../crontab")
    do("token create critic --ttl 1h")
    do("token rotate critic --ttl 1h --grace 1m")
    do("token list")
    do("token revoke critic")


def _keys(do):
    do("ctx set --key theme --value dark --ttl 1h", "lead")
    do("ctx set --node lead --key mood --value calm")
    do("ctx get --key theme", "lead")
    do("ctx set --key spare --value one --ttl 1h", "lead")
    do("ctx delete --key spare", "lead")
    do("ctx history --key spare", "lead")


def _take(do, text, terms="", by="lead"):
    task = do(f"handoff send --to maker --text '{text}' {terms}", by)["id"]
    do(f"handoff claim {task} --for 1h", "maker")
    return task


def _tasks(do):
    task = _take(do, "Paint the door", "--priority high")
    do(f"handoff progress {task} --text Half", "maker")
    do(f"handoff block {task} --text Colour? --owner operator", "maker")
    do("inbox")
    do(f"handoff unblock {task} --text Blue")
    do(f"handoff claim {task}", "maker")
    do(f"handoff release {task} --text Later", "maker")
    do(f"handoff cancel {task} --text Enough", "lead")
    do(f"handoff retry {task} --text Again", "lead")
    do(f"handoff claim {task}", "maker")
    do(f"handoff done {task} --text Painted", "maker")
    do("handoff send --to operator --text 'All is well'", "lead")
    do("handoff send --to maker --to critic --text 'Read the news'", "lead")


def _board(do):
    terms = f"{CONTRACT} {ATTACH} --expect notes.txt --reviewer critic"
    result = f"--text Written {ARTIFACTS} --confidence 0.5 --data '{{\"pages\": 2}}'"
    task = _take(do, "Write the guide", terms)
    do(f"handoff watch {task}")
    do(f"handoff comment {task} --text Soon --keep", "maker")
    review = do(f"handoff done {task} {result}", "maker")["review_task"]
    do(f"handoff claim {review}", "critic")
    do(f"handoff return {task} --text Longer", "critic")
    do(f"handoff claim {task}", "maker")
    do(f"handoff done {task} {result}", "maker")
    do(f"handoff accept {task} --text Good", "critic")
    do(f"handoff verify {task} --evidence Read {ARTIFACTS}", "critic")
    do(f"handoff refute {task} --evidence Wrong {ARTIFACTS}", "lead")
    do(f"handoff fetch {task} 1")
    do("handoff similar --text 'Write the guide'")
    later = f"--text 'Write the guide now' {CONTRACT} {ATTACH} --backlog --depends-on {task}"
    kept = do(f"handoff send --to script {later}", "lead")["id"]
    do(f"handoff promote {kept}", "lead")
    twin = do("handoff send --to maker --text 'Write the guide' --title Guide", "lead")["id"]
    do(f"handoff merge {twin} --into {kept} --text Same", "lead")
    do("handoff send --needs prose --text 'Name the product'", "lead")
    do(f"handoff pass {_take(do, 'Judge the logo')} --to critic --text Yours", "maker")
    do(f"handoff done {_take(do, 'Draw a map', by='operator')} --text Drawn --review", "maker")
    first = do("handoff send --to critic --text 'Buy paper'", "lead")["id"]
    do(f"handoff send --to critic --text 'Print it' --depends-on {first}", "lead")
    do(f"handoff cancel {first}", "lead")


def _proposals(do):
    do("propose --title 'A dull plan' --score worth=10", "lead")
    for verb in ("approve", "reject", "tweak"):
        idea = f"--title 'A plan to {verb}' --text 'A dull plan' --score worth=90 {ATTACH}"
        do(f"handoff submit {do(f'propose {idea}', 'lead')['id']} --text Worthy", "lead")
        request = do("approval list --status pending")[-1]["id"]
        do(f"approval show {request}")
        do(f"approval {verb} {request} --text So")


def _lessons(do):
    lesson = do("lesson add --node lead --text 'Write plainly'")["id"]
    do("lesson add --text 'Check each link'", "maker")
    do("lesson add --node lead --text 'Name the source'")
    do("lesson list")
    do(f"lesson remove {lesson}")


def _deploys(do):
    def request(words, how="--detach"):
        (do.root / "site/index.txt").write_text(f"{words}\n")
        return do(f"deploy request post --param slug=a --summary {words} {how}", "lead")["id"]

    def ship(deploy):
        do(f"approval approve {deploy} --text Go")
        wait_for_background(do)
        do(f"deploy show {deploy}")
        do(f"approval show {deploy}")
        return deploy

    whole = do("handoff send --to lead --text Launch")["id"]
    do(f"handoff claim {whole}", "lead")
    part = do("handoff send --to maker --text Proofread", "lead")["id"]
    first = request("First", "")
    do(f"handoff done {whole} --text Delegated", "lead")
    do(f"approval export {first} ../export")
    [frozen, *_] = do(f"approval files {first}")
    do(f"approval fetch {first} {frozen['path']}")
    do(f"handoff claim {part}", "maker")
    do(f"handoff done {part} --text Fine {ARTIFACTS}", "maker")
    ship(first)
    ship(request("Second"))
    do("deploy rollback post")
    wait_for_background(do)
    stuck = _interrupted_deploy(do)
    do("inbox")
    do("status")
    do(f"deploy resolve {stuck} --outcome succeeded")
    do(f"approval reject {request('Third')} --text No")
    held = request("Fourth")
    do("pause lead --alone")
    do(f"approval approve {held}")
    do(f"deploy show {held}")
    do(f"deploy cancel {held}")
    do("resume lead")
    request("Fifth")


def _interrupted_deploy(do):
    deploy = do("deploy request stuck --summary Slow", "lead")["id"]
    do(f"approval approve {deploy}")
    wait_for((do.root / "seen/stuck").exists, "the deploy to start")
    for shipper in processes_naming(f"{do.root / 'swarm.yaml'}\0ship\0{deploy}\0"):
        os.kill(shipper, signal.SIGKILL)

    def is_noticed():
        do.look("daemon --once")
        return do.look(f"deploy show {deploy}")["status"] == "unknown"

    wait_for(is_noticed, "the deploy to be given up")
    do(f"deploy show {deploy}")
    return deploy


def _runs(do):
    for node in ("thinker", "brancher", "limited"):
        do(f"handoff send --to {node} --text 'Think it over'", "lead")
    for node in ("script", "thinker"):
        do(f"run {node}")
        do(f"logs {node}")
    for node in ("broken", "brancher", "limited"):
        do.fails(f"run {node}")
    do("tick clock")
    do("pause critic --for 1h --reason Away")
    for node in ("lead", "lead", "lead", "script"):
        do(f"run {node} --dry-run")
        do(f"run {node}")


def _stopping(do):
    def live_runs():
        return [run["id"] for run in do.look("runs --node slow") if run["status"] == "running"]

    do("handoff send --to slow --text 'Take your time'", "lead")
    with subprocess.Popen([*PROGRAM, "run", "slow"], cwd=do.root, stdout=subprocess.DEVNULL):
        [run] = wait_for(live_runs, "the run to start")
        do(f"stop {run}")


def _holds(do):
    do("throttle clock --every 6h --for 1d --reason Costly")
    do("pause --all --kill")
    do("status")
    do("resume critic")
    do("resume --all")


def _reading(do):
    for line in ("status", "inbox", "runs", "usage", "audit", "nodes", "whoami", "ctx list"):
        do(line)
    for line in ("approval list", "deploy list", "events --limit 1000"):
        do(line)
    for line in ("whoami", "status", "nodes", "handoff list --queue"):
        do(line, "maker")
    for each in do("handoff list --limit 1000"):
        do(f"handoff show {each['id']}")


def _failures(do):
    (do.root / "../faulty.yaml").write_text("name: faulty\nnodes: {a: {timeout: soon}}\n")
    for line in (
        "no-such-command",
        "status --no-such-flag",
        "handoff send --text Nobody",
        "handoff show 9999",
        "handoff claim --as-node diary",
        "handoff send --to diary --text Hello --as-node maker",
        "approval approve 1 --as-node lead",
        "ctx get --node lead --key missing",
        "ctx set --node lead --key theme --value light --if-version 9",
        "validate --config ../faulty.yaml",
        "status --config ../missing.yaml",
        "tick nobody",
        "restore ../missing",
    ):
        do.fails(line)


def note_what_scripts_got(do):
    seen = do.root / "seen"
    for path in seen.glob("briefing-*.json"):
        do.shapes["briefing"].add(json.loads(path.read_text()))
    for path in seen.glob("whoami.json"):
        do.shapes["json whoami"].add(json.loads(path.read_text()))
    for path in seen.glob("environment-*"):
        kind, lines = path.name.split("-")[1], path.read_text().splitlines()
        given = dict(line.split("=", 1) for line in lines if line.startswith(_PROMISED))
        typed = {name: int(value) if value.isdigit() else value for name, value in given.items()}
        do.shapes[f"environment of a {kind}"].add(typed)
