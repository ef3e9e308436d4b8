from typing import Literal

from swarm.store.orm import (
    NODE_NAME,
    BigIntegerField,
    DoubleField,
    JsonField,
    Table,
    TextField,
    WordField,
)

# What the health check finds. These words are public: they are the `kind` in `status`.
FoundKind = Literal[
    "backend",
    "base",
    "budget",
    "daemon",
    "deploy",
    "disk",
    "drift",
    "failing",
    "forge",
    "hung",
    "lost",
    "machines",
    "orphaned",
    "outbox",
    "overdue",
    "stuck",
    "trigger",
]
ReportedKind = Literal[
    "backup",
    "cancelled",
    "checked-out",
    "config",
    "deploy-failed",
    "deployed",
    "forge-call",
    "git",
    "heartbeat",
    "kept-branch",
    "kept-work",
    "landed-anyway",
    "lapsed",
    "left-out",
    "letter-refused",
    "lost-grants",
    "merge",
    "pull-request",
    "quarantined",
    "refused-address",
    "refused-event",
    "set-aside",
    "strayed",
    "unsaved-worktree",
    "undelivered",
]
ProblemKind = Literal[FoundKind, ReportedKind]


class Problem(Table):
    """Something that the operator is told of. See `swarm.core.problems`."""

    kind = WordField[ProblemKind]()
    # Its subject.
    node = TextField(null=True, help_text=NODE_NAME)
    task = BigIntegerField(null=True)
    deploy = BigIntegerField(null=True)
    trigger = TextField(null=True)
    host = TextField(null=True)
    topic = TextField(null=True)

    message = TextField()
    hint = TextField()
    since = DoubleField()
    seen_at = DoubleField()  # when it was last reported
    gone_at = DoubleField(null=True)  # NULL while it stands
    notice_id = BigIntegerField(null=True)
    alert = TextField(null=True)  # the words of an alert whose all-clear has yet to be sent
    alerted_by = TextField(null=True)  # a machine
    alerted_at = JsonField[list[float]]()  # the alerts of the 24 hours up to its last one
