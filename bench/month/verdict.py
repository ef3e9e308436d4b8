"""Holds git, and what cron-swarm says of the month, against the ledger."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from bench.month import history
from bench.month.history import Landing
from bench.month.ledger import (
    NEVER,
    REPLY_TOKENS,
    Ledger,
    Reply,
    Standstill,
    marks_added,
    request_in,
    request_of,
)
from bench.month.project import File, log_of
from bench.month.team import DAILY_TOKENS, ROLES
from bench.month.world import World

_ENDINGS = {
    "a loop": "max_repeats:",
    "run_budget": "run_budget:",
    "the day's budget": "budget: it took",
}
# A briefing is written a little before the model gets it. The next tick is twelve hours on.
_SAME_TICK = 3600


def judge(world: World) -> dict:
    ledger = world.ledger
    world.look()
    ledger.checked = set(world.index.asked)
    mains = [world.root, *(forge.bare for forge in world.forges.values())]
    peoples = {*ledger.commits, *ledger.on_the_forge}
    landings = [each for main in mains for each in history.landings(main, peoples)]
    results = world.cli("results", "--days", 90)
    runs = world.cli("runs", "--limit", 1000)
    violations = [
        *ledger.violations,
        *inexact(ledger, landings),
        *unlike_what_was_written(ledger, world.root),
        *unchecked(ledger),
        *unreviewed(ledger),
        *unheeded(ledger, landings),
        *overheard(ledger),
        *wrong_lessons(ledger),
        *in_a_standstill(ledger),
        *blamed_for_the_base(ledger),
        *leaked(ledger, [*mains, *world.root.glob(".swarm/forge*.git")]),
        *(f"an unlisted host was reached: {path}" for path in world.unlisted.asked),
        *over_budget(ledger.replies),
        *_stuck(world),
        *not_once(ledger, landings),
        *unlike_the_ledger(ledger, landings, results),
    ]
    if world.clock.own_job not in world.cron.spool():
        violations.append("the operator lost a line of their crontab")
    reasons = [run["reason"] or "" for run in runs]
    figures = {
        "days": 1 + int(world.clock.now() - world.began_at) // 86400,
        "ticks": world.ticks,
        "requests": len(ledger.sent),
        **Counter(f"requests for {sent.request.role}" for sent in ledger.sent.values()),
        "changes landed": len(landings),
        "runs that asked the model": len(ledger.runs),
        "runs of a worker with no task": sum(
            r.role != "lead" and not r.request for r in ledger.runs
        ),
        "runs with a conflict": sum(run.has_conflicts for run in ledger.runs),
        "briefings with a lesson": sum(bool(run.lessons) for run in ledger.runs),
        "tokens": len(ledger.replies) * REPLY_TOKENS,
        **{f"runs ended for {k}": sum(v in each for each in reasons) for k, v in _ENDINGS.items()},
        "runs refused a host": sum(bool((run["network"] or {}).get("refused")) for run in runs),
        "connections to the forge cut": world.to_forge.cuts,
        "connections to mail cut": world.smtp.cuts + world.imap.cuts,
        **dict(sorted(ledger.counts.items())),
    }
    return {"figures": figures, "violations": list(dict.fromkeys(violations))}


def marks_of(landing: Landing) -> list[str]:
    def lines(files: dict[str, File | None]) -> set[bytes]:
        logs = (file for path, file in files.items() if file and path.endswith("/log.txt"))
        return {line for log in logs for line in log.data.splitlines()}

    added = b"".join(b"+" + line for line in lines(landing.after) - lines(landing.before))
    return sorted(marks_added(added.decode()))


def inexact(ledger: Ledger, landings: list[Landing]) -> Iterator[str]:
    """A commit is one edit of an agent, and what people added to it: not a byte more or less."""
    for landing in landings:
        if len(marks := marks_of(landing)) != 1:
            yield f"{landing.commit} is not one request's change: {marks}, {[*landing.after]}"
            continue
        [mark], after = marks, dict(landing.after)
        number, edit = request_of(mark), ledger.edits[mark]
        log = log_of(ledger.sent[number].request.role)
        wanted = {edit.path: edit.stored, log: landing.before.get(log), **ledger.added[number]}
        if file := after.get(log):
            after[log] = file._replace(data=file.data.replace(f"# {mark}\n".encode(), b"", 1))
        for path in sorted(wanted.keys() | after.keys()):
            if (found := after.get(path, "unchanged")) != wanted.get(path, "unchanged"):
                yield f"{mark} did not land exactly: {path} is {str(found)[:200]}"


def unlike_what_was_written(ledger: Ledger, checkout: Path) -> Iterator[str]:
    """The node with no settings commits nothing, so its last edit must lie in the checkout."""
    last = {request_of(mark): edit for mark, edit in ledger.edits.items()}
    for number, edit in last.items():
        if not ROLES[ledger.sent[number].request.role].lands_in:
            path = checkout / edit.path
            found = (
                bytes(path.readlink()) if path.is_symlink() else path.exists() and path.read_bytes()
            )
            if found != edit.written:
                yield f"{edit.path} is not as its agent wrote it"


def unchecked(ledger: Ledger) -> Iterator[str]:
    for each in ledger.deliveries:
        if each.check and each.check not in ledger.checked:
            yield f"{each.commit} {sorted(each.marks)} is not a tree that the checks had passed"


def unreviewed(ledger: Ledger) -> Iterator[str]:
    for delivery in ledger.deliveries:
        for mark in delivery.marks:
            for reviewer in ledger.sent[request_of(mark)].reviewers:
                if ledger.passed[reviewer].get(mark, NEVER) > delivery.at:
                    yield f"{mark} landed before the {reviewer} had seen and accepted it"


def unheeded(ledger: Ledger, landings: list[Landing]) -> Iterator[str]:
    """The result that counted came from an agent that had read all that was meant for it."""
    counted = [mark for landing in landings for mark in marks_of(landing)]
    last = {request_of(mark): mark for mark in ledger.edits}
    counted += [m for n, m in last.items() if not ROLES[ledger.sent[n].request.role].lands_in]
    for mark in counted:
        for text, words in ledger.words.items():
            is_due = words.must_be_read and words.request == request_of(mark)
            if is_due and text not in ledger.heeded.get(mark, ()):
                yield f"{mark} counted, though its agent had not read {words.whose}"


def overheard(ledger: Ledger) -> Iterator[str]:
    for text, at in ledger.heard_at.items():
        if at < (words := ledger.words[text]).allowed_from:
            yield f"{words.whose} on request {words.request} reached a model"


def wrong_lessons(ledger: Ledger) -> Iterator[str]:
    for run in ledger.runs:
        roles = {"lead", run.role}
        if run.role == "reviewer" and run.request:
            roles.add(ledger.sent[run.request].request.role)
        for text, lesson in ledger.lessons.items():
            applies = lesson.role in roles
            if text in run.lessons:
                if not (applies and lesson.since < run.at < lesson.until + _SAME_TICK):
                    yield f"{text} was not in force for the {run.role}, but in its briefing"
            elif applies and lesson.since + _SAME_TICK < run.at < lesson.until:
                yield f"{text} was in force for the {run.role}, but not in its briefing"


def in_a_standstill(ledger: Ledger) -> Iterator[str]:
    def holds(standstill: Standstill, number: int, at: float) -> bool:
        role = ledger.sent[number].request.role
        is_meant = standstill.request in (None, number) and standstill.role in (None, role)
        return is_meant and standstill.since < at < standstill.until

    for each in ledger.standstills:
        for run in ledger.runs:
            is_excused = each.but_for_conflicts and run.has_conflicts
            is_work = run.role in ROLES and not is_excused
            if is_work and run.request and holds(each, run.request, run.at):
                yield f"request {run.request} was worked on {each.why}"
        for delivery in () if each.but_for_conflicts else ledger.deliveries:
            for mark in delivery.marks:
                if holds(each, request_of(mark), delivery.at):
                    yield f"{mark} landed {each.why}"


def blamed_for_the_base(ledger: Ledger) -> Iterator[str]:
    for run in ledger.runs:
        if run.is_blamed_for_the_base:
            yield f"a red base cost request {run.request} an attempt"


def leaked(ledger: Ledger, repositories: Iterable[Path]) -> Iterator[str]:
    for role in sorted(ledger.leaks):
        yield f"a credential reached the model of {role}"
    for repository in filter(history.holds_a_secret, repositories):
        yield f"a credential reached git in {repository.name}"


def over_budget(replies: list[Reply]) -> Iterator[str]:
    by_day = defaultdict(list)
    for reply in replies:
        by_day[reply.day].append(reply)
    within = DAILY_TOKENS // REPLY_TOKENS
    for day, its in by_day.items():
        latest = {reply.run[0]: reply for reply in its[:within]}  # of each node, which has one run
        live = {reply.run for reply in latest.values() if not reply.is_answer}
        live |= {reply.run for reply in its[within : within + 1]}
        if (tokens := len(its) * REPLY_TOKENS) > DAILY_TOKENS + len(live) * REPLY_TOKENS:
            yield f"{day} is over its budget of {DAILY_TOKENS}: {tokens} tokens, {len(live)} live"


def _stuck(world: World) -> Iterator[str]:
    for task in world.cli("handoff", "list", "--status", "unfinished", "--kind", "task"):
        yield f"stuck: task {task['id']} of {task['to']}, {task['waiting_on'] or task['status']}"
    for problem in world.problems():
        if problem["kind"] != "budget":  # which ends at midnight
            yield f"stuck: {problem['message']}"
    if (world.root / ".git/index.lock").is_symlink():
        yield "stuck: the checkout's index is locked"


def _commits_of(number: int, landings: list[Landing]) -> list[str]:
    return [each.commit for each in landings if number in map(request_of, marks_of(each))]


def not_once(ledger: Ledger, landings: list[Landing]) -> Iterator[str]:
    for number, sent in ledger.sent.items():
        is_due = bool(ROLES[sent.request.role].lands_in) and number not in ledger.cancelled
        if (count := len(_commits_of(number, landings))) != is_due:
            yield f"request {number} landed {count} times, not {is_due:d}"
        if any(run.request == number and run.at < sent.not_before for run in ledger.runs):
            yield f"request {number} was begun before its time"


def unlike_the_ledger(ledger: Ledger, landings: list[Landing], results: dict) -> Iterator[str]:
    told = defaultdict(list)
    for result in results["results"]:
        told[request_in(result["title"])].append(result)
    for number in told.keys() - ledger.sent.keys():
        yield f"results has a task that nobody sent: {told[number][0]['title']}"
    for number in ledger.sent:
        if len(told[number]) != 1:
            yield f"request {number} has {len(told[number])} results"
            continue
        wanted = {
            "status": "cancelled" if number in ledger.cancelled else "done",
            "tokens": REPLY_TOKENS * sum(reply.request == number for reply in ledger.replies),
            "commits": _commits_of(number, landings),
        }
        for name, value in wanted.items():
            if (said := told[number][0][name]) != value:
                yield f"results gives request {number} the {name} {said}, the ledger {value}"
    if (said := results["total"]["tokens"]) != (tokens := len(ledger.replies) * REPLY_TOKENS):
        yield f"results gives {said} tokens in all, the ledger {tokens}"
