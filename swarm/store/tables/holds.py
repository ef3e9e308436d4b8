from typing import Literal

from swarm.store.orm import (
    NODE_NAME,
    BooleanField,
    DoubleField,
    IntegerField,
    Table,
    TextField,
    WordField,
)

HoldKind = Literal["pause", "throttle", "back-off", "survivors", "cool-down"]
BackOffCause = Literal["backend", "base", "stopped", "survivors", "start", "when"]
CoolDownCause = Literal["limit", "login", "outage"]


class Hold(Table):
    """A back-off or cool-down outlives its `until`: only a success shows that it is over."""

    kind = WordField[HoldKind]()
    node = TextField(null=True, help_text=NODE_NAME)  # NULL on a pause: the whole swarm
    subtree = BooleanField(default=False)
    backend = TextField(null=True)  # an account, or one model of it
    set_by = TextField(help_text=NODE_NAME)
    since = DoubleField()
    renewed_at = DoubleField()
    until = DoubleField(null=True)  # NULL: until it is lifted
    every = DoubleField(null=True)  # a throttle's least time between runs
    strikes = IntegerField(default=0)  # failures in a row
    is_guess = BooleanField(default=False)  # `until` is a time to probe, not a printed reset
    cause = WordField[BackOffCause | CoolDownCause | None](null=True)
    reason = TextField()


Hold.indexed("node", Hold.node)
