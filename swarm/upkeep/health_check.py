"""Judges health, sends alerts, asks again for lost wakes and prunes."""

from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.base.errors import SwarmError
from swarm.base.instants import is_within
from swarm.channels.notify import notify
from swarm.core import problems, runs, wakes
from swarm.core.outbox import payload_of
from swarm.core.problems import SWARM
from swarm.health.alerts import raise_alerts, target_id
from swarm.health.problems import find_problems
from swarm.health.summary import summarise_if_due
from swarm.health.survey import Survey
from swarm.holds import holds
from swarm.session import Swarm
from swarm.store.tables.outbox import Outbox
from swarm.tasks import queue
from swarm.tasks.queue import has_work
from swarm.upkeep.config_faults import note_config_fault
from swarm.upkeep.leftovers import free_leftovers
from swarm.upkeep.periodic import HEALTH_CHECK, is_due, last_done, note_done, others_at_work
from swarm.upkeep.retention import prune

WAKE_LOST_AFTER = 3 * MINUTE
_RETENTION = "retention"
# After so long a gap the clock may be wrong, and everything would look old: pruning waits a round.
_LEAP = 180 * DAY


def check_health(swarm: Swarm, row: Outbox) -> None:
    swarm = swarm.as_it_is_now()
    free_leftovers(swarm)
    note_config_fault(swarm)
    with swarm.store.write() as tx:
        problems.tidy(tx)
        survey = Survey(tx, swarm.fault_text)
        symptoms = find_problems(survey)
        raise_alerts(tx, symptoms, others_at_work(tx, HEALTH_CHECK))
        summarise_if_due(survey, symptoms)
        _ask_for_lost_wakes(survey)
        has_leapt = tx.now - (last_done(tx, _RETENTION) or tx.now) > _LEAP
        if prunes := is_due(tx, _RETENTION, HOUR):
            note_done(tx, _RETENTION)
    if swarm.config.heartbeat_url and not symptoms:
        _beat(swarm)
    if prunes and not has_leapt:
        prune(swarm)


def send_notification(swarm: Swarm, row: Outbox) -> None:
    """Dropped if its entry has since left `notify:`."""
    config, message = swarm.as_it_is_now().config, payload_of(row)["notify"]
    for target in dict.fromkeys(config.notify):
        if target_id(target) == message["target"]:
            notify(config, target, f"[{config.name}] {message['subject']}", message["text"])


def _ask_for_lost_wakes(survey: Survey) -> None:
    tx = survey.tx
    for name, since in survey.waiting_since.items():
        node = survey.nodes.get(name)
        if not (node and node.wake) or name in survey.live or tx.now - since < WAKE_LOST_AFTER:
            continue
        latest = runs.list_runs(tx, node=name, status=None, after=None, limit=1)
        is_fresh = latest and is_within(latest[0].ended_at, tx.now, WAKE_LOST_AFTER)
        if is_fresh or wakes.wake_asked_for(tx, name) or holds.pause_of(tx, name):
            continue
        if has_work(tx, name) and queue.is_worth_a_wake(tx, node):
            wakes.request_wake(tx, name)


def _beat(swarm: Swarm) -> None:
    """A ping is never retried: a late ping would vouch for a time of which it knows nothing."""
    # This loads the HTTP library, which most swarms do without.
    from swarm.channels.heartbeat import ping  # noqa: PLC0415

    assert swarm.config.heartbeat_url is not None
    fault = None
    try:
        ping(swarm.config, swarm.config.heartbeat_url)
    except SwarmError as error:
        fault = swarm.redact(str(error))
    with swarm.store.write() as tx:
        if fault:
            problems.report(tx, "heartbeat", SWARM, fault)
        else:
            problems.end(tx, "heartbeat", SWARM)
