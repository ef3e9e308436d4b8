"""The services of an agent. They end before its work is looked at, since they run its code."""

from swarm.runner.briefing_records import ServiceBriefing
from swarm.runner.checks import failed_setup
from swarm.runner.fresh_checkouts import SetupFailed
from swarm.runner.run_place import RunPlace


def start_services(place: RunPlace) -> list[ServiceBriefing]:
    """Where a change has broken `setup` or a service, the agent gets those that do start."""
    if place.services is None and (fault := failed_setup(place, ())):
        raise SetupFailed(fault)
    assert place.services is not None
    place.services.start_the_rest()
    endings = {each.service: each.ending for each in place.services.breakdowns}
    return [
        {"name": each.name, "port": each.port, "failure": endings.get(each)}
        for each in place.node.services
    ]


def restart_services(place: RunPlace) -> str:
    """For an agent that goes on after a failed check. Returns what to tell it."""
    if place.services is None:
        return ""
    commands = place.services.prepared_by
    fault = failed_setup(place, commands)
    place.services.prepared_by = commands
    place.services.start_the_rest()
    if fault:
        return f"Your services were to start afresh, but {fault.splitlines()[0].rstrip(':')}."
    return "Your services have started afresh, as `setup` leaves them."
