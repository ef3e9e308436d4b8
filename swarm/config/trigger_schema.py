"""An entry of a node's `triggers:`."""

import os
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import Field, model_validator

from swarm.base.durations import MINUTE
from swarm.config import values as v
from swarm.config.model import ReplyMode, SourceKind
from swarm.config.section import Section

_KINDS: tuple[SourceKind, ...] = get_args(SourceKind)


def _glob(value: Any, root: Path) -> str:
    """The pattern is not joined to the config's folder, whose name may hold `[` or `*`."""
    v.path(value, root)
    return os.path.normpath(os.path.expanduser(v.text(value).strip()))  # noqa: PTH111


class TriggerSection(Section):
    issues: Annotated[v.Line, Field(max_length=100)] | None = None
    """A label. Each open issue of the `forge` becomes a task once someone with write access gives
    it that label."""
    ci: v.Branch | None = None
    """A branch of the `forge`. A task is made each time that its CI turns red."""
    mail: v.Email | None = None
    """An address. Each new mail to it in the swarm's mailbox becomes a task."""
    files: Annotated[str, v.reader(_glob)] | None = None
    """A pattern such as `inbox/*.pdf`. Each new or changed file becomes a task."""
    webhook: v.Secret | None = None
    """A secret. Each `POST /hooks/NODE/TRIGGER` to `serve` that is signed with it, or bears it,
    becomes a task."""
    command: v.Command | None = None
    """A command that runs in the node's sandbox. Each line `{"key": …, "text": …}` that it prints
    becomes a task."""
    task: Annotated[v.Text, Field(max_length=20_000)] | None = None
    """The text of a task of yours. It is sent at each time of `schedule`, unless the last one is
    unfinished."""
    schedule: v.When | None = None
    """When a `task` is sent, written as a node's schedule is."""
    every: v.Duration = 5 * MINUTE
    """How often the source is polled. Default: `5m`."""
    replies: v.Word[ReplyMode] = "review"
    """What becomes of a `handoff reply` to an issue or a mail: you approve each (`review`), it is
    sent at once (`auto`), or it is refused (`never`)."""

    @property
    def kinds(self) -> list[SourceKind]:
        return [kind for kind in _KINDS if getattr(self, kind)]

    @model_validator(mode="after")
    def _one_source(self) -> "TriggerSection":
        if len(self.kinds) != 1:
            has = " and ".join(self.kinds) or "no source"
            raise ValueError(f"it has {has}", f"give it exactly one of {', '.join(_KINDS)}")
        if self.webhook and "every" in self.model_fields_set:
            raise ValueError("a webhook is not polled", "remove `every`")
        if self.task and not self.schedule:
            raise ValueError("a `task` needs a `schedule`", "add one such as: every monday 9am")
        if self.task and "every" in self.model_fields_set:
            raise ValueError("a `task` is sent by its `schedule`", "remove `every`")
        if self.schedule and not self.task:
            raise ValueError("only a `task` takes a `schedule`", "say how often with `every`")
        if "replies" in self.model_fields_set and not (self.issues or self.mail):
            raise ValueError("only an issue or a mail can be replied to", "remove `replies`")
        if self.every < 1:
            raise ValueError("`every` is under a second", "write one such as 1m")
        return self
