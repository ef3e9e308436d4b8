"""What can be wrong with the swarm as a whole, or with its machine."""

from collections.abc import Iterator

from swarm.base.days import clock_time
from swarm.base.durations import MINUTE
from swarm.base.instants import past
from swarm.base.limits import FREE_DISK_FLOOR_BYTES, format_size
from swarm.base.text import count_of, listing, one_line
from swarm.config.installed import needs_install, this_host
from swarm.core.machines import differing_configs, this_machine
from swarm.core.marks import DAEMON_SEEN
from swarm.core.outbox import task_of
from swarm.health.survey import Survey, Symptom
from swarm.holds import cooldowns, holds
from swarm.holds.obstacles import is_unresolved
from swarm.store.prepared import prepared
from swarm.store.tables.outbox import Outbox
from swarm.system.disk import free_bytes
from swarm.tasks.waits import why_it_cannot_land

DAEMON_SILENCE = 15 * MINUTE
LOW_DISK = 2 * FREE_DISK_FLOOR_BYTES  # so that the alert can still be written
_OUTBOX_FAILURES = 3

_failing = prepared(
    lambda: Outbox.select().where(Outbox.failures >= _OUTBOX_FAILURES).order_by(Outbox.id)
)
_BACKEND_HINTS = {
    cooldowns.LIMIT: "handoffs wait, or go to the next backend; to try it now: {resume}",
    cooldowns.LOGIN: "log in to it as the user who runs the swarm, then: {resume}",
    cooldowns.OUTAGE: "handoffs wait, or go to the next backend; to try it now: {resume}",
}


def backends(survey: Survey) -> Iterator[Symptom]:
    for hold in survey.holds:
        if hold.kind == holds.COOL_DOWN and is_unresolved(survey.tx, hold):
            account = cooldowns.account_in(hold)
            yield Symptom(
                "backend",
                cooldowns.describe(survey.tx, hold),
                _BACKEND_HINTS[hold.cause or cooldowns.OUTAGE].format(
                    resume=f"cron-swarm resume --backend {account}"
                ),
                topic=f"{account} {hold.cause}",
            )


def config(survey: Survey) -> Iterator[Symptom]:
    if survey.config_fault:
        yield Symptom(
            "config",
            f"{survey.config.path.name} is broken, so its last good version runs and deploys wait: "
            + one_line(survey.config_fault, 300),
            "see every fault with: cron-swarm validate",
            host=this_machine(survey.tx),
            is_mailed=True,
        )
    elif needs_install(survey.config, survey.tx.now):
        message = f"the installed schedule{_where(survey)} no longer fits the config"
        yield Symptom("drift", message, "run: cron-swarm install")


def disk(survey: Survey) -> Iterator[Symptom]:
    if (free := free_bytes(survey.config.state_dir)) < LOW_DISK:
        yield Symptom(
            "disk",
            f"the state folder's disk{_where(survey)} has {format_size(free)} free",
            f"free some space; nothing starts below {format_size(FREE_DISK_FLOOR_BYTES)}",
        )


def daemon(survey: Survey) -> Iterator[Symptom]:
    settings, now = survey.config, survey.tx.now
    if not settings.reply_channels:
        return
    sign = DAEMON_SEEN.get(survey.tx) or {"at": 0, "host": "", "error": None}
    signs = (sign["at"], survey.installed.since if survey.installed else 0)
    since = max(past(at, now) for at in signs)
    if any(signs) and now - since > DAEMON_SILENCE:
        for_long = f" since {clock_time(since, settings.timezone)}" if since else ""
        yield Symptom(
            "daemon",
            f"the daemon has been silent{for_long}, so your replies wait",
            "see why with: cron-swarm daemon --once",
        )
    elif sign["error"]:
        message = f"the daemon cannot read your replies: {one_line(sign['error'], 300)}"
        yield Symptom("daemon", message, "check the settings with: cron-swarm doctor")


def outbox(survey: Survey) -> Iterator[Symptom]:
    by_kind: dict[str, list[Outbox]] = {}
    for row in survey.tx.all(_failing()):
        task = task_of(row) if row.kind == "merge" else None
        if task and (why := why_it_cannot_land(survey.tx, task)):
            message = f"task {task} of {row.node} cannot land: {one_line(why.message, 300)}"
            hint = "; ".join(
                filter(None, (why.hint, f"to try now: cron-swarm handoff retry {task}"))
            )
            yield Symptom("outbox", message, hint, row.node, topic=f"merge-{task}")
        else:
            by_kind.setdefault(row.kind, []).append(row)
    for kind, rows in by_kind.items():
        yield Symptom(
            "outbox",
            f"{count_of(len(rows), f'`{kind}` item')} of the outbox cannot be carried out: "
            + one_line(rows[0].error or "", 300),
            "nothing is lost; each is tried again at least hourly",
            rows[0].node,
            topic=kind,
        )


def _where(survey: Survey) -> str:
    return f" on {this_host()}" if survey.tx.engine.is_shared else ""


def configs_differ(survey: Survey) -> Iterator[Symptom]:
    if groups := differing_configs(survey.tx):
        newest, *older = groups
        yield Symptom(
            "machines",
            f"machines run different configs: the newest is on {listing(newest)}, "
            f"another on {listing(host for group in older for host in group)}",
            f"give each the same {survey.config.path.name}, and run `cron-swarm install` there",
        )
