import json
import os
import time

from swarm.config.installed import record_install, this_host
from swarm.doctor import data, servers
from tests.support.cron import PrivateCron
from tests.support.git import commit_all, write_files
from tests.support.mail import mail_servers, post
from tests.support.model_server import Fail, ModelServer, path_with
from tests.support.programs import require, require_sandbox

__all__ = ["mail_servers", "post"]


def findings(result):
    return {(each["check"], each["status"]): each for each in result.json["checks"]}


def test_it_meets_the_environment_that_cron_gives_not_the_shells(make_swarm, monkeypatch):
    monkeypatch.setenv("TOKEN", "from-the-shell")
    swarm = make_swarm({"a": {"command": "true", "env": {"KEY": {"env": "TOKEN"}}}})
    here = swarm.cli("doctor", "--current-env", "--json")
    assert here.code == 0
    assert findings(here).keys() >= {("secrets", "ok"), ("store", "ok"), ("sandbox", "warning")}
    scheduled = swarm.cli("doctor")
    assert scheduled.code == 1
    assert "fix: cron does not pass on your shell's variables" in scheduled.out

    write_files(swarm.root, {"crontab": "TOKEN = 'from-the-crontab'\n"})
    assert swarm.cli("install", "--crontab", swarm.root / "crontab").code == 0
    assert ("secrets", "ok") in findings(swarm.cli("doctor", "--json"))


def test_it_uses_the_path_that_was_installed(make_swarm, monkeypatch, tmp_path):
    swarm = make_swarm({"a": {"command": "new-tool"}})
    swarm.cli("install", "--crontab", tmp_path / "crontab")
    write_files(tmp_path, {"bin/new-tool": "#!/bin/sh\n"})
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.defpath}")
    assert "new-tool" in findings(swarm.cli("doctor", "--json"))["programs", "failed"]["message"]
    swarm.cli("install", "--crontab", tmp_path / "crontab")
    assert swarm.cli("doctor").code == 0


def test_a_draft_beside_an_installed_swarm_is_itself_tried(make_swarm, tmp_path):
    swarm = make_swarm({"a": {"command": "uname"}})
    swarm.cli("install", "--crontab", tmp_path / "crontab")
    draft = swarm.path.with_name("draft.yaml")
    draft.write_text(swarm.path.read_text().replace("uname", "new-tool"))
    found = findings(swarm.cli("doctor", "--json", "--config", draft))
    assert "new-tool" in found["programs", "failed"]["message"]


def test_it_has_real_cron_start_a_job_and_leaves_the_crontab_as_it_was(make_swarm, tmp_path):
    require("faketime")
    swarm = make_swarm({"a": {"command": "true", "schedule": "0 0 1 1 *"}})
    with PrivateCron(tmp_path / "cron") as cron:

        def verdict():
            done = cron.run(swarm.command("doctor", "--json"), check=False)
            last = json.loads(done.stdout)["checks"][-1]
            return last["status"], last["message"]

        cron.run(swarm.command("install"))
        installed = cron.spool()
        assert verdict() == ("failed", "cron is not running")
        cron.start(at=time.time(), speed=30, jobs_share_clock=False)
        assert verdict() == ("ok", "cron started a trial job from your crontab")
        assert cron.spool() == installed
        cron.load(b"")
        assert verdict() == ("failed", "the swarm's lines are gone from your crontab")


def test_each_backend_is_asked_once_from_inside_the_sandbox(make_swarm, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("PATH", path_with("claude"))
    with ModelServer(["ready"]) as good, ModelServer([Fail("auth")]) as expired:
        backends = {"good": good.backend("claude"), "expired": expired.backend("claude")}
        node = {"prompt": "role.md", "backend": ["good", "expired"], "sandbox": True}
        swarm = make_swarm({"a": node, "b": node}, {"role.md": "Work."}, backends=backends)
        found = findings(swarm.cli("doctor", "--json"))
    assert ("sandbox", "ok") in found
    assert found["backend", "ok"]["message"].startswith("good")
    assert "claude auth login" in found["backend", "failed"]["fix"]
    assert len(good.requests) == 1
    assert swarm.call("runs") == []


def test_it_finds_what_git_would_give_away_or_cannot_do(make_swarm):
    money = {"command": "true", "domain": ["money"], "private": True, "env": {"K": {"file": "key"}}}
    swarm = make_swarm({"money": money | {"commit": True}}, {"key": "a-secret", "money/f": "42"})
    commit_all(swarm.root)
    found = findings(swarm.cli("doctor", "--current-env", "--json"))
    assert "git's history" in found["secrets", "failed"]["message"]
    assert "git's history" in found["git", "warning"]["message"]
    assert "repository of its own" in found["git", "failed"]["fix"]


def test_it_warns_of_a_secret_that_would_show_when_it_is_replaced(
    make_swarm, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path))
    env = {"NEAR": {"file": "near"}, "FAR": {"file": "~/far"}}
    swarm = make_swarm({"a": {"command": "true", "env": env, "sandbox": True}})
    for file in (swarm.root / "near", tmp_path / "far"):
        file.write_text("a-secret")
        file.chmod(0o600)
    assert [each.status for each in data.try_secrets(swarm.config)] == ["ok"]
    for number in range(500):  # too many for a run to be shown the folder as it first was
        (swarm.root / str(number)).touch()
    (finding,) = data.try_secrets(swarm.config)
    assert f"when you replace {swarm.root}/near" in finding.message


def test_a_damaged_store_is_a_finding_and_the_other_trials_go_on(make_swarm):
    swarm = make_swarm({"a": {}}, {".swarm/swarm.db": "not a database" * 100})
    found = findings(swarm.cli("doctor", "--current-env", "--json"))
    assert found["store", "failed"]["fix"]
    assert ("mail-out", "skipped") in found


def test_mail_goes_out_to_the_operator_and_comes_in_to_the_swarm(make_swarm, post):
    swarm = make_swarm({"a": {}}, **post.config())
    assert swarm.cli("doctor", "--quick").code == 0
    assert post.received() == []
    assert findings(swarm.cli("doctor", "--json")).keys() >= {("mail-out", "ok"), ("mail-in", "ok")}
    assert [mail["Subject"] for mail in post.received()] == ["[test] Test mail"]


def test_a_wrong_mailbox_and_a_wrong_password_each_come_with_a_fix(make_swarm, post, monkeypatch):
    monkeypatch.setattr(servers, "PATIENCE", 0.3)
    post.servers.maildir("other@example.com")
    swarm = make_swarm({"a": {}}, {"wrong": "wrong-one"}, **post.config(user="other@example.com"))
    found = findings(swarm.cli("doctor", "--current-env", "--json"))
    assert "mail.user" in found["mail-in", "failed"]["fix"]
    swarm.configure(**post.config(password={"file": "wrong"}))
    found = findings(swarm.cli("doctor", "--current-env", "--json"))
    assert "password" in found["mail-out", "failed"]["fix"]
    assert "password" in found["mail-in", "failed"]["fix"]


def test_under_systemd_it_asks_for_the_swarms_own_units(make_swarm, monkeypatch, tmp_path):
    systemctl = f'#!/bin/sh\necho "$@" >{tmp_path}/asked; cat {tmp_path}/units\n'
    write_files(tmp_path, {"bin/systemctl": systemctl, "units": ""})
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.defpath}")
    swarm = make_swarm({"a": {"command": "true", "env": {"KEY": {"env": "TOKEN"}}}})
    record_install(swarm.config, "systemd", None, this_host(), time.time())
    write_files(swarm.root, {".swarm/environment": "TOKEN=from-the-file\n"})
    assert findings(swarm.cli("doctor", "--json")).keys() >= {("cron", "failed"), ("secrets", "ok")}
    assert "cron-swarm-test@*.timer" in (tmp_path / "asked").read_text()
    write_files(tmp_path, {"units": "cron-swarm-test.target loaded active\n"})
    assert swarm.cli("doctor").code == 0
