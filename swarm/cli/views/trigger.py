import time

from swarm.cli.screen import Screen, local_time
from swarm.cli.views import handoff
from swarm.cli.views.triggers import show_triggers
from swarm.ops.catalog.trigger import TriggerDetails


def show(screen: Screen, trigger: TriggerDetails) -> None:
    show_triggers(screen, [trigger], time.time())
    screen.line()
    handoff.list_(screen, trigger["tasks"])
    screen.line()
    refused = (f"{local_time(each['at'])}  {each['reason']}" for each in trigger["refused"])
    screen.fields([("refused", "\n".join(refused) or "nothing")])
