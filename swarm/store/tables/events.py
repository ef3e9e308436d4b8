from typing import Annotated, Any

from swarm.store.orm import (
    NODE_NAME,
    SQL,
    BigIntegerField,
    DoubleField,
    JsonField,
    Table,
    TextField,
)
from swarm.store.shapes.strings import Opaque, Text


def _with_parties_renamed(data: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    """An event's data names nodes under these keys only."""
    return data | {key: new for key in ("from", "to") if data.get(key) == old}


class Event(Table):
    """Writers take turns, so `id` is the order of commits."""

    at = DoubleField()
    kind = TextField()
    actor = TextField(help_text=NODE_NAME)
    node = TextField(null=True, help_text=NODE_NAME)
    other = TextField(null=True, help_text=NODE_NAME)  # a second party, such as the sender
    handoff_id = BigIntegerField(null=True)
    root = BigIntegerField(null=True)
    run_id = BigIntegerField(null=True)
    data = JsonField[Annotated[dict[Text, Opaque], _with_parties_renamed]]()


# A handoff's own history is found through its root, which spares each write an index.
Event.indexed("root", Event.root, Event.id, where=Event.root.is_null(False))
OF_A_SKIP = Event.kind == SQL("'run.skipped'")
Event.indexed("skips", Event.run_id, where=OF_A_SKIP)
OF_A_REFUSAL = Event.kind == SQL("'trigger.refused'")
Event.indexed("refusals", Event.node, Event.id, where=OF_A_REFUSAL)
