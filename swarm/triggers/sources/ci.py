"""`ci: BRANCH`: one task each time that the branch turns red, however long it stays so."""

from swarm.base.actor import AS_SYSTEM
from swarm.base.durations import HOUR, MINUTE
from swarm.base.instants import is_within
from swarm.base.text import excerpt, one_line
from swarm.config.model import Config, Forge, Node, Trigger
from swarm.core.arrivals import unfinished_tasks
from swarm.core.marks import BRANCH_CI, BranchCi, Colour
from swarm.forge.branch_heads import Head, head_of
from swarm.forge.client import Client, forge_at, open_forge
from swarm.forge.remote import Remote
from swarm.forge.token import forge_of
from swarm.store.tables.handoffs import Handoff
from swarm.tasks import cards, conversations, lifecycle
from swarm.triggers.contents import Contents
from swarm.triggers.intake import Event, Intake

MOST_COMMITS, MOST_JOBS = 20, 10
_LONGEST_FAILURE = 10_000  # characters
_JOBS_START_WITHIN = 10 * MINUTE  # of a push, so that what is green at first may not stay so
_RUNS_AT_MOST = 6 * HOUR  # after which a job that never ends is asked about only hourly


def poll(intake: Intake) -> None:
    swarm, branch = intake.swarm, intake.trigger.watches
    forge = forge_of(swarm.config, intake.node.name)
    with open_forge(swarm.config, forge) as client:
        head = head_of(client.api, forge, branch)
        with swarm.store.read() as tx:
            tasks = unfinished_tasks(tx, intake.node.name, intake.trigger.name)
        state = _state_now(intake, client, forge, head, has_task=bool(tasks))
        if state["colour"] == "green":
            for task in tasks:
                _cancel_unless_it_was_the_fix(intake, task, head)
        elif state["colour"] == "red":
            identity = f"{forge.url} {branch} {state['turn']}"
            if tasks:  # one from an earlier turn will meet this failure too
                return
            if intake.unseen([identity]):
                text = _account(swarm.config, client, forge, branch, head.commit)
                intake.take(Event(head.commit, Contents(text), identity))


def trial(config: Config, node: Node, trigger: Trigger) -> str:
    forge = forge_of(config, node.name)
    with open_forge(config, forge) as client:
        commit = head_of(client.api, forge, trigger.watches).commit
        colour = _colour(client, commit)
    said = {"running": "is being tested", "untested": "has no CI result"}.get(
        colour, f"is {colour}"
    )
    return f"{trigger.watches} {said} at {commit[:12]}"


def _state_now(
    intake: Intake, client: Client, forge: Forge, head: Head, *, has_task: bool
) -> BranchCi:
    """Asks the forge only if the colour may have changed."""
    mark = BRANCH_CI.of(f"{forge.url} {intake.trigger.watches}")
    with intake.swarm.store.read() as tx:
        last, now = mark.get(tx), tx.now
    changed_at = now
    if last and last["stamp"] == head.stamp:
        changed_at = last["changed_at"]
        unsettled_for = _RUNS_AT_MOST if last["colour"] == "running" else _JOBS_START_WITHIN
        # The stamp misses GitHub's check runs. One that passes when it is run again saves a task.
        may_have_changed = forge.kind == "github" and (
            has_task or is_within(changed_at, now, unsettled_for)
        )
        if not may_have_changed and is_within(last["asked_at"], now, HOUR):
            return last
    colour = _colour(client, head.commit)
    with intake.swarm.store.write() as tx:
        turn = (mark.get(tx) or {"turn": None})["turn"]
        if colour == "green":
            turn = None
        elif colour == "red" and turn is None:
            turn = f"{head.commit} {tx.now:.6f}"
        state: BranchCi = {
            "stamp": head.stamp,
            "colour": colour,
            "turn": turn,
            "changed_at": changed_at,
            "asked_at": now,
        }
        mark.set(tx, state)
    return state


def _colour(client: Client, commit: str) -> Colour:
    ci = client.ci(commit)
    if ci.failures:
        return "red"
    if ci.fault:  # what could not be read may be red
        raise ci.fault
    return "running" if ci.running else "untested" if ci.is_silent else "green"


def _account(config: Config, client: Client, forge: Forge, branch: str, commit: str) -> str:
    failures = client.ci(commit).failures
    names = one_line(", ".join(each.name for each in failures), 200)
    parts = [
        f"CI fails on {branch}: {names}",
        f"Find the cause and make it pass. It fails at {forge.url}/commit/{commit}",
        _commits_since_green(config, client, forge, branch, commit),
    ]
    for each in failures[:MOST_JOBS]:
        parts.append(f"{each.name} failed:\n{excerpt(client.details(each), _LONGEST_FAILURE)}")
    if over := len(failures[MOST_JOBS:]):
        parts.append(f"[{over} more failed jobs are left out: {MOST_JOBS} are the most.]")
    return "\n\n".join(parts)


def _commits_since_green(
    config: Config, client: Client, forge: Forge, branch: str, commit: str
) -> str:
    remote = Remote(config, forge)
    remote.fetch_base(branch)
    if remote.git.commit_at(commit) is None:
        return f"{branch} has just been rewritten, so its commits are not listed."
    options = ("--first-parent", f"--max-count={MOST_COMMITS + 1}", "--format=%H %an: %s", "-z")
    lines: list[str] = []
    for entry in remote.git.names("log", *options, commit):
        sha, _, words = entry.partition(" ")
        if lines and _colour(client, sha) == "green":
            return "\n".join(
                [f"The commits since it was green at {sha[:12]}, newest first:", *lines]
            )
        lines.append(f"{sha[:12]} {one_line(words, 200)}")
    return "\n".join(["None of its last commits was green. Newest first:", *lines[:MOST_COMMITS]])


def _cancel_unless_it_was_the_fix(intake: Intake, task: Handoff, head: Head) -> None:
    """A task goes on if its change or a part's has landed, even if we have not seen the merge."""
    with intake.swarm.store.read() as tx:
        tree = conversations.tree_of(tx, task)
    if any(map(conversations.has_landed, tree)):
        return
    config = intake.swarm.config
    for link in filter(None, (cards.of(each).get("pull_request") for each in tree)):
        if forge := forge_at(config, link["url"], link["number"]):  # a part may be another team's
            with open_forge(config, forge) as client:
                if client.pull(link["number"]).state == "merged":
                    return
    why = f"Cancelled: {intake.trigger.watches} is green again, at {head.commit[:12]}."
    with intake.swarm.store.write(AS_SYSTEM) as tx:
        if (current := tx.get(Handoff, task.id)) and current.ended_at is None:
            lifecycle.apply(tx, current, "withdrawn", why)
