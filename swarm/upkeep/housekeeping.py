"""The housekeeping that every tick, run and daemon does, in place of a resident scheduler."""

from swarm.base.durations import MINUTE
from swarm.config.installed import this_host
from swarm.core.machines import note_sighting, sighting_is_due
from swarm.core.outbox import due_of_kind
from swarm.deploys.upkeep import tend_deploys
from swarm.holds.holds import request_health_check
from swarm.questions.answers import tend_questions
from swarm.session import Swarm, take_over_old_names
from swarm.system.disk import disk_fault
from swarm.upkeep.config_faults import note_config_fault
from swarm.upkeep.deadlines import bring_deadlines_back
from swarm.upkeep.leftovers import free_leftovers
from swarm.upkeep.periodic import HEALTH_CHECK, is_due, note_done
from swarm.upkeep.recovery import recover
from swarm.upkeep.timers import open_due

# The daemon, or the line that keeps it, comes by every five minutes; a tick only stands in for it.
CHECK_HEALTH_EVERY = 4 * MINUTE
TICK_CHECKS_HEALTH_AFTER = 9 * MINUTE


def upkeep(swarm: Swarm, check_health_every: float = CHECK_HEALTH_EVERY) -> None:
    """It only reads when there is nothing to do. The caller drains the outbox afterwards."""
    if disk_fault(swarm.config.state_dir):
        free_leftovers(swarm)
    recover(swarm)
    take_over_old_names(swarm.store, swarm.config)  # a dead run may have held one back
    note_config_fault(swarm)
    note_this_machine(swarm)
    with swarm.store.read() as tx:
        timers = due_of_kind(tx, "time")
        checks_health = is_due(tx, HEALTH_CHECK, check_health_every)
    if checks_health:  # it reads whole tables, which is too much for every tick
        bring_deadlines_back(swarm.store)
    tend_questions(swarm)
    tend_deploys(swarm)
    if timers:  # here and not by the outbox, so that a tick finds the task of its own minute
        open_due(swarm, timers)
    if not checks_health:
        return
    with swarm.store.write() as tx:
        if is_due(tx, HEALTH_CHECK, check_health_every):
            note_done(tx, HEALTH_CHECK)
            request_health_check(tx)


def note_this_machine(swarm: Swarm) -> None:
    if not swarm.store.engine.is_shared:
        return
    with swarm.store.read() as tx:
        is_due = sighting_is_due(tx, this_host())
    if is_due:
        with swarm.store.write() as tx:
            note_sighting(tx, this_host())
