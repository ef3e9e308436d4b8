from tests.support.git import commit_all, git
from tests.support.swarms import script

LEAKS = """
all="$FILE $VARIABLE $COMMAND"
echo "$all"; echo "$all" >&2; printf %s "$FILE" | base64
cron-swarm ctx set --key "$FILE" --value "$all"
cron-swarm handoff progress --text "$all"
echo "$all" | cron-swarm handoff send --to operator --text -
cron-swarm handoff show "$FILE" || true
echo "$COMMAND" >out/dump; if cron-swarm handoff done --artifact out/dump; then exit 1; fi
touch "out/$VARIABLE" "stray-$COMMAND"
"""
VALUES = ("file-value-1", "variable-value-2", "command-value-3")


def test_no_known_value_reaches_a_log_an_event_or_the_store(make_swarm, monkeypatch, tmp_path):
    (tmp_path / "file").write_text(VALUES[0])
    monkeypatch.setenv("OUTER", VALUES[1])
    (tmp_path / "command").write_text(VALUES[2])
    env = {
        "FILE": {"file": str(tmp_path / "file")},
        "VARIABLE": {"env": "OUTER"},
        "COMMAND": {"command": ["cat", str(tmp_path / "command")]},
    }
    check = script(f'echo "$FILE $COMMAND"; test ! -e out/clean || test -e {tmp_path}/pass')
    node = {"command": script(LEAKS), "env": env, "checks": [check], "commit": True}
    swarm = make_swarm({"a": node | {"domain": ["out"]}})
    commit_all(swarm.root)
    swarm.send("a", f"Use {VALUES[0]}")
    assert "holds the value of a secret" in swarm.run("a")["reason"]
    assert git(swarm.root, "log", "-1", "--format=%s") == "The operator's commit"  # out/ has some
    tidy = script('echo "$FILE $VARIABLE $COMMAND"; rm out/*; touch out/clean')
    swarm.configure({"a": node | {"domain": ["out"], "command": tidy}})
    assert "[redacted] [redacted]\n" in swarm.run("a")["reason"]  # the check's output
    (tmp_path / "pass").touch()
    assert swarm.run("a")["status"] == "ok"
    assert git(swarm.root, "log", "-1", "--format=%s") == "[redacted] [redacted] [redacted]"

    swarm.close()
    state = swarm.root / ".swarm"
    kept = [*state.glob("swarm.db*"), *state.glob("logs/*")]
    assert len(kept) >= 3
    for file in kept:
        assert [value for value in VALUES if value.encode() in file.read_bytes()] == [], file
