"""`results`, against a ledger that the test keeps for itself."""

import json
import time
from collections import defaultdict

import pytest

from swarm.base.durations import DAY, HOUR, from_iso
from swarm.board.retention import prune_handoffs
from swarm.rehearsal.spending import SharedSpending
from swarm.store.tables.runs import Run
from swarm.upkeep.retention import prune
from tests.operating.steps import HOURLY, daemon_round, tick
from tests.support.dates import FAR_AHEAD
from tests.support.deploys import Site
from tests.support.git import commit_all, git
from tests.support.model_nodes import ROLE, backend, model, report
from tests.support.release import release, released_source  # noqa: F401

FATES = ("done", "failed", "unfinished", "idle", "rehearsals")
FIGURES = ("runs", "tokens", "cost_usd")


class Office:
    """Model nodes that do, and cost, what each step says."""

    def __init__(self, make_swarm, nodes, files=None, **top):
        self.swarm = make_swarm({"none": {}}, ROLE | (files or {}))
        backends = {name: backend(f". {self.swarm.root}/{name}.step") for name in ("one", "two")}
        self.swarm.configure(nodes, backends=backends, **top)
        self.ledger = defaultdict(list)

    def prepare(self, usd, source="echo Done", tokens=100, first=""):
        priced = report(output_tokens=tokens, **{} if usd is None else {"cost_usd": usd})
        (self.swarm.root / "one.step").write_text(first or f"{priced}; {source}")
        (self.swarm.root / "two.step").write_text(f"{priced}; {source}")

    def step(self, node, account, usd, source="echo Done", tokens=100, first="", extra=(0, 0)):
        self.prepare(usd, source, tokens, first)
        run = self.swarm.run(node)
        took = from_iso(run["ended_at"]) - from_iso(run["started_at"])
        self.ledger[account].append((1, tokens + extra[0], (usd or 0) + extra[1], took))
        return run["id"]

    def expected(self, *accounts):
        rows = [row for account in accounts for row in self.ledger[account]]
        return pytest.approx([sum(row[n] for row in rows) for n in range(3)])


def figures(spend):
    return [spend[name] or 0 for name in FIGURES]


def assert_adds_up(swarm, by="operator", **period):
    found, used = swarm.call("results", by, **period), swarm.call("usage", by, **period)["total"]
    assert tuple(found["spending"]) == FATES
    for name in (*FIGURES, "estimated_usd"):
        parts = [each[name] or 0 for each in found["spending"].values()]
        assert sum(parts) == pytest.approx(used[name] or 0), name
        assert found["total"][name] == used[name]
    return found


def test_a_week_equals_the_tests_own_ledger(make_swarm, clock):
    clock.move_to(FAR_AHEAD + HOUR, tick=True)
    coder = model("one", "two", domain=["src"], workspace="worktree")
    nodes = {"lead": model("one", children={"coder": coder, "judge": model("one")})}
    files = {"src/a": "1\n", ".gitignore": "*.step\nswarm.yaml\n"}
    office = Office(make_swarm, nodes, files, defaults={"max_attempts": 2})
    swarm, step = office.swarm, office.step
    commit_all(swarm.root)

    feature = swarm.send("lead", "Add the feature")
    step("lead", "before", 0.5, "cron-swarm handoff send --to coder --text Code --reviewer judge")
    clock.shift(DAY)
    step("coder", "feature", 0.25, "exit 1", extra=(100, 0.25))  # on both backends
    cut_off = f"{report(output_tokens=7, cost_usd=0.125, error='usage_limit', retry_after=1)}"
    step("coder", "feature", 1, "echo 2 > src/a; echo Add it", first=cut_off, extra=(7, 0.125))
    clock.shift(DAY)
    accept = f"cron-swarm handoff show {feature + 1}; cron-swarm handoff accept {feature + 1}"
    step("judge", "feature", 0.0625, accept)
    step("lead", "feature", 2)
    landed = git(swarm.root, "rev-parse", "HEAD")
    clock.shift(DAY)
    hopeless = swarm.send("judge", "Square the circle")
    step("judge", "hopeless", 3, "exit 1"), step("judge", "hopeless", 4, "exit 1", tokens=30)
    clock.shift(DAY)
    revert = swarm.cli("handoff", "revert", feature + 1, "--json").json["id"]
    undone = git(swarm.root, "rev-parse", "HEAD")
    quiet = [step("judge", "quiet", 0.0031), step("judge", "quiet", 0.002)]
    step("judge", "busy", 5, "cron-swarm ctx set --key k --value v")
    step("coder", "busy", 6, "echo 3 > src/b; echo Tidy")
    clock.shift(3 * DAY)
    swarm.send("judge", "Go on")
    step("judge", "open", 7, "cron-swarm handoff release --text Later")

    found = assert_adds_up(swarm)
    accounts = (["feature"], ["hopeless"], ["open"], ["quiet", "busy"], [])
    for fate, paid in zip(FATES, accounts, strict=True):
        assert figures(found["spending"][fate]) == office.expected(*paid), fate
    assert figures(found["untraced"]) == [0, 0, 0]
    told = ("id", "status", "commits", "deploys", "reverted_by")
    assert [[task[name] for name in told] for task in found["results"]] == [
        [feature, "done", [landed], [], revert],
        [hopeless, "failed", [], [], None],
        [revert, "done", [undone], [], None],
    ]
    for task, paid in zip(found["results"], (["before", "feature"], ["hopeless"], []), strict=True):
        assert figures(task) == office.expected(*paid)
        seconds = sum(row[3] for account in paid for row in office.ledger[account])
        assert task["seconds"] == pytest.approx(seconds, abs=0.01)
    (fruitless,) = found["changed_nothing"]
    assert (fruitless["ids"], figures(fruitless)) == (quiet, office.expected("quiet"))

    shown = swarm.handoff(feature)
    assert (len(shown["runs"]), shown["commits"]) == (5, [landed])
    assert figures(shown["cost"]) == office.expected("before", "feature")
    assert "5 runs, 607 tokens, cost $4.19" in swarm.cli("handoff", "show", feature).out
    assert "$0.0031" in swarm.cli("runs").out
    (part, *_) = assert_adds_up(swarm, node="coder")["results"]
    assert (part["id"], figures(part)) == (feature + 1, [2, 307, 1.625])

    text = swarm.cli("results").out
    line = f"Add the feature — landed {landed[:8]}; reverted by task {revert}; 5 runs"
    places = [text.index(each) for each in (line, "Square the circle", "Where it went", "$0.0051")]
    assert places == sorted(places)
    office.step("lead", "quiet", 0)
    assert line in swarm.cli("logs", "lead", "--briefing").out
    assert "last 7 days" not in swarm.cli("logs", "judge", "--briefing").out


def test_only_a_deploy_that_succeeded_is_a_result(make_swarm):
    site = Site(make_swarm)
    task = site.swarm.send("web", "Publish")
    site.call("handoff claim", "web")
    shipped, refused = site.request("one"), site.request("two")
    site.approve(shipped), site.ship(shipped), site.call("approval reject", id=refused)
    site.call("handoff done", "web")
    if site.swarm.handoff(task)["status"] != "done":
        site.call("handoff claim", "web"), site.call("handoff done", "web")
    assert [each["deploys"] for each in site.call("results")["results"]] == [[shipped]]


def test_runs_that_the_release_wrote_add_up(make_swarm, release):  # noqa: F811
    office = Office(make_swarm, {"ann": model("one")})
    swarm = office.swarm
    assert release.run(swarm, "handoff", "send", "--to", "ann", "--text", "Old work")[0] == 0
    for usd in (2, None):
        office.prepare(usd)
        assert release.run(swarm, "run", "ann")[0] == 0
    spending = assert_adds_up(swarm)["spending"]
    assert figures(spending["done"]) == [1, 100, 2]
    assert (spending["idle"]["cost_usd"], spending["idle"]["cost_is_unknown"]) == (None, True)


def test_the_summary_leads_with_yesterdays_results(make_swarm, clock, monitor):
    office = Office(make_swarm, {"ann": model("one")}, **monitor.settings | {"daily_summary": True})
    task = office.swarm.send("ann", "Write the post")
    office.step("ann", "done", 0.0031), daemon_round(office.swarm)
    clock.shift(DAY + 8 * HOUR)
    daemon_round(office.swarm)
    (body,) = monitor.bodies
    assert body.startswith("1 task done. 1 run")
    assert f"Done\n- task {task} (ann) Write the post — 1 run, 100 tokens, cost $0.0031" in body


def test_what_is_pruned_or_unpriced_still_adds_up(make_swarm, clock):
    office = Office(make_swarm, {"ann": model("one")})
    swarm = office.swarm
    swarm.send("ann")
    office.step("ann", "pruned", 2)
    gone = office.step("ann", "pruned", 1)
    with swarm.store.write() as tx:
        tx.delete(tx.need(Run, gone))
    prune_handoffs(swarm.store, tx.now + 1)
    swarm.send("ann", "Free?")
    office.step("ann", "unpriced", None)
    found = assert_adds_up(swarm)
    assert figures(found["untraced"]) == figures(found["spending"]["idle"]) == [2, 200, 3]
    for spend in (*found["results"], found["spending"]["done"]):
        assert (spend["cost_usd"], spend["cost_is_unknown"]) == (None, True)
    assert "1 run, 100 tokens, cost unknown" in swarm.cli("results").out


@pytest.mark.databases("sqlite", "postgres")
def test_a_private_nodes_work_and_briefing_stay_private(make_swarm, clock):
    nodes = {"lead": {"children": {"vault": model("one", private=True), "ann": model("one")}}}
    office = Office(make_swarm, nodes)
    swarm = office.swarm
    secret, own = swarm.send("vault", "Buy the rival"), swarm.send("ann", "Buy milk")
    hidden = office.step("vault", "hidden", 5)
    office.step("vault", "hidden", 5), office.step("ann", "own", 1)
    found = assert_adds_up(swarm, "ann")
    assert ([t["id"] for t in found["results"]], found["total"]["cost_usd"]) == ([own], 1)
    assert "vault" not in json.dumps(found)
    assert [t["id"] for t in assert_adds_up(swarm, "lead")["results"]] == [secret, own]
    assert [h["id"] for h in swarm.call("handoff list", "ann", search="buy")] == [own]
    assert swarm.call("handoff list", "ann", search=f"#{secret}") == []
    for asked in (("results", "--node", "vault"), ("logs", "--run", hidden, "--briefing")):
        assert swarm.cli(*asked, "--as-node", "ann").code != 0


@pytest.mark.databases("sqlite", "postgres")
def test_a_rehearsal_counts_for_budgets_and_leaves_no_run(make_swarm, clock):
    nodes = {"lead": {"budget": {"usd": 5, "runs": 9}, "children": {"ann": model("one")}}}
    live, scratch = Office(make_swarm, nodes), Office(make_swarm, nodes)
    live.step("ann", "live", 0.0031), scratch.step("ann", "copied", 9, "true")
    scratch.swarm.configure({"ann": model("one")})
    shared = SharedSpending(scratch.swarm.store, live.swarm.store)
    for _ in range(2):
        scratch.step("ann", "tried", 1, "exit 1")
        shared.square()
    shared.square()
    swarm = live.swarm
    assert figures(assert_adds_up(swarm)["spending"]["rehearsals"]) == [2, 200, 2]
    assert (len(swarm.call("runs")), swarm.call("usage")["total"]["failed"]) == (1, 0)
    caps = swarm.call("usage", node="ann")["budgets"]
    assert [(c["node"], c["measure"], c["left"], c["inherited"]) for c in caps] == [
        ("lead", "usd", 2.9969, True),
        ("lead", "runs", 6, True),
    ]
    assert "lead (inherited): 3 of 9 runs, 6 left" in swarm.cli("usage", "--node", "ann").out


def test_a_briefing_is_kept_redacted_and_goes_with_its_log(make_swarm, time_machine, monkeypatch):
    monkeypatch.setenv("WORD", "hunter2-hunter2")
    office = Office(make_swarm, {"ann": model("one", env={"WORD": {"env": "WORD"}})})
    swarm = office.swarm
    (swarm.root / "role.md").write_text("Say hunter2-hunter2.")
    run = office.step("ann", "idle", 1, f"cat > {swarm.root}/heard; echo Done")
    page = swarm.call("logs", run=run, briefing=True)
    heard = (swarm.root / "heard").read_text()
    assert page["text"] == heard.replace("hunter2-hunter2", "[redacted]") != heard
    time_machine.move_to(time.time() + 31 * DAY)
    prune(swarm.opened)
    gone = swarm.cli("logs", "--run", run, "--briefing")
    assert (gone.code != 0, "pruned" in gone.err) == (True, True)
    assert "there is no run 99" in swarm.cli("logs", "--run", 99, "--briefing").err


@pytest.mark.databases("sqlite", "postgres")
def test_since_and_search(make_swarm, clock):
    swarm = make_swarm({"ann": {"command": "true"}, "bob": {}})
    old = swarm.send("ann", "Fix the login pages")
    swarm.run("ann")
    stale, late = swarm.send("bob", "Error 1 at login"), swarm.send("ann", "Paint")
    clock.shift(3 * DAY)
    run, new = swarm.run("ann")["id"], swarm.send("bob", 'A "login" page: OR NOT*')

    def listed(**given):
        return [each["id"] for each in swarm.call("handoff list", kind="task", **given)]

    assert listed(since="1d") == [late, new]
    assert [each["id"] for each in swarm.call("runs", since="1d")] == [run]
    assert {event["at"][:10] for event in swarm.call("events", since="1d")} == {"2055-03-26"}
    assert swarm.call("runs", since="2099-01-01") == []
    assert listed(search="LOGIN page") == listed(search='"page* login(') == [old, new]
    assert listed(search="login", status="unfinished") == [stale, new]
    assert listed(search="login", since="1d") == listed(search="login", limit=1) == [new]
    assert listed(search="login", after=old, limit=1) == [stale]
    assert listed(search="login", before=new, node="bob") == [stale]
    assert (listed(search="1"), listed(search="#1")) == ([old, stale], [old])
    assert "cannot search" in swarm.cli("handoff", "list", "--search", "a " * 300).err
    assert "not a date" in swarm.cli("runs", "--since", "lately").err


def test_plan_says_so_when_no_cost_is_known(make_swarm):
    office = Office(make_swarm, {"bob": model("one")})
    office.step("bob", "unpriced", None)
    assert "cost cannot be forecast" in office.swarm.cli("plan", "--crontab", "tab").out


@pytest.mark.parametrize(("idle", "usd"), [("work", 48), ("skip", 2)])
def test_plan_does_not_charge_for_ticks_that_will_be_skipped(make_swarm, idle, usd):
    office = Office(make_swarm, {"ann": model("one", schedule=HOURLY, idle=idle)})
    office.swarm.send("ann"), office.prepare(2), office.swarm.run("ann")
    found = office.swarm.cli("plan", "--crontab", "tab", "--json").json
    assert found["cost_a_day"]["cost_usd"] == pytest.approx(usd)


def test_plan_forecasts_from_history_and_todays_schedule(make_swarm, clock):
    nodes = {"ann": model("one", schedule=HOURLY), "bob": model("one")}
    office = Office(make_swarm, nodes)
    swarm, plan = office.swarm, ("plan", "--crontab", "tab")
    assert "No cost is forecast for ann, bob" in swarm.cli(*plan).out
    for usd in (1, 2):
        office.prepare(usd), clock.shift(HOUR), tick(swarm, "ann")
    swarm.configure(nodes | {"ann": model("one", schedule="0 */6 * * *")})
    found = swarm.cli(*plan, "--json").json
    assert (found["cost_a_day"]["cost_usd"], found["no_history"]) == (pytest.approx(6), ["bob"])
    office.step("bob", "unpriced", None)
    assert "a day will cost $6.00 + unknown" in swarm.cli(*plan).out
