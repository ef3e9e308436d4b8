"""Format 2's marks of trouble, its alerts and its unread notices become rows of `problem`.

A notice had no subject but its words, so this is the one place that reads them.
"""

import re
from typing import Any

from swarm.store.migrations.changes import Changes

_MARKS = ("trouble:", "commit-fault:", "config-broken ", "heartbeat-fault", "alerts")
_TOPICS = {
    "left-out": "left-out",
    "leftovers": "kept-work",
    "run.quarantined": "quarantined",
    "run.strayed": "strayed",
}
# The notices that had no mark. A named group is a column of the subject.
_WORDINGS = (
    ("pull-request", r"Task (?P<task>\d+) of \S+ has a pull request: "),
    ("cancelled", r"Task (?P<task>\d+)(: Cancelled by | is cancelled\. )"),
    ("landed-anyway", r"Task (?P<task>\d+) (had landed, as |is cancelled, but )"),
    ("set-aside", r"The \w+ (?P<task>\d+) from \S+ is set aside: "),
    ("checked-out", r"\S+/task-(?P<task>\d+) is checked out, so it stays "),
    ("kept-branch", r"The work on \S+/task-(?P<task>\d+) is over, "),
    ("refused-event", r"(?P<node>\S+) got no task: "),
    ("deploy-failed", r"(?s).*\nSee: cron-swarm deploy show (?P<deploy>\d+)$"),
)


def migrate(store: Changes) -> None:
    store.define_table(
        "problem",
        kind="TEXT NOT NULL",
        node="TEXT",
        task="BIGINT",
        deploy="BIGINT",
        trigger="TEXT",
        host="TEXT",
        topic="TEXT",
        message="TEXT NOT NULL",
        hint="TEXT NOT NULL",
        since="DOUBLE NOT NULL",
        seen_at="DOUBLE NOT NULL",
        gone_at="DOUBLE",
        notice_id="BIGINT",
        alert="TEXT",
        alerted_by="TEXT",
        alerted_at="TEXT NOT NULL",
    )
    marks = [row for row in store.rows("mark", json=["value"]) if row["name"].startswith(_MARKS)]
    values = {row["name"]: row["value"] for row in marks}
    found = _Found(store)
    for name, value in values.items():
        _from_mark(found, name, value)
    _from_alerts(found, values.get("alerts", {}), values.get("alerts:starts", []))
    _from_notices(found)
    for row in found.rows:
        store.insert("problem", **row)
    for row in marks:
        store.sql("DELETE FROM mark WHERE id = ?", row["id"])
    _number_deploys(store)


def _number_deploys(store: Changes) -> None:
    """Each start has made an event, so these turns come before any that is yet to be given."""
    store.define_column("deploy", "turn", "BIGINT NOT NULL DEFAULT 0")
    started = store.rows("deploy", "started_at IS NOT NULL")
    for turn, (_, each) in enumerate(sorted((row["started_at"], row["id"]) for row in started)):
        store.update("deploy", each, turn=turn)
    store.define_index("deploy", "history", "node target turn")


class _Found:
    def __init__(self, store: Changes) -> None:
        self.store = store
        self.rows: list[dict[str, Any]] = []
        unread = "kind = 'notice' AND receiver = 'operator' AND status = 'open'"
        self.notices = list(store.rows("handoff", unread))  # those that no row has yet

    def add(self, kind: str, message: str, told: str = "", **columns: Any) -> dict[str, Any]:
        """`told` is how its notice began."""
        notice = next((n for n in self.notices[::-1] if told and n["text"].startswith(told)), None)
        now = self.store.now
        row = {"kind": kind, "message": message, "hint": "", "since": now, "seen_at": now}
        if notice:
            self.notices.remove(notice)
            row |= {"notice_id": notice["id"], "since": notice["created_at"]}
        self.rows.append(row | {"alerted_at": []} | columns)
        return self.rows[-1]


def _from_mark(found: _Found, name: str, value: Any) -> None:
    family, _, rest = name.replace("config-broken ", "config-broken:").partition(":")
    topic, _, node = rest.rpartition(":")
    is_shared = found.store.engine.is_shared
    if family == "commit-fault":
        start = "The work of "
        told = [n["text"] for n in found.notices if n["text"].startswith(f"{start}{rest} is not ")]
        found.add("git", value["message"], *told[-1:], node=rest, hint=value["hint"])
    elif family == "heartbeat-fault":
        found.add("heartbeat", value)
    elif family == "config-broken":
        told = [n["text"] for n in found.notices if " is broken. Runs go on " in n["text"]]
        found.add("config", "The config is broken.", *told[:1], host=rest if is_shared else "")
    elif topic.startswith("merge-"):
        found.add("merge", value, value, task=int(topic.removeprefix("merge-")))
    elif topic.startswith("refused-"):
        found.add("refused-address", value, value, topic=topic.removeprefix("refused-"))
    elif topic == "backup":
        found.add("backup", value, value, host=None if is_shared else "")
    elif topic in _TOPICS:
        found.add(_TOPICS[topic], value, value, node=node)


def _from_alerts(found: _Found, alerts: dict[str, Any], starts: list[list[Any]]) -> None:
    for key, alert in alerts.items():
        kind, node, topic = alert["kind"], alert["node"], alert["topic"] or None
        subject: dict[str, Any] = {"node": node, "topic": topic}
        if kind == "deploy":
            subject = {"node": node, "deploy": int(alert["topic"])}
        elif kind == "trigger":
            subject = {"node": node, "trigger": alert["topic"].rpartition(":")[0]}
        reported = (row for row in found.rows if (row["kind"], row.get("node")) == (kind, node))
        row = next(reported, None) if kind in ("config", "git") else None
        if row is None:
            told = f"The backend {alert['message']};" if kind == "backend" else ""
            row = found.add(kind, alert["message"], told, hint=alert["hint"], **subject)
            has_mended = kind in ("config", "git")  # and its all-clear has yet to be sent
            row["gone_at"] = alert.get("gone_at") or (row["seen_at"] if has_mended else None)
        times = [at for each, at in starts if each == key] or [alert["since"]]
        if alert.get("is_unsteady"):  # three starts are what says so
            times = ([alert["since"]] * 3 + times)[-3:]
        row |= {
            "since": alert["since"],
            "alert": alert["message"],
            "alerted_by": alert["host"],
            "alerted_at": times,
        }


def _from_notices(found: _Found) -> None:
    for notice in list(found.notices):
        text = notice["text"]
        for kind, wording in _WORDINGS:
            if match := re.match(wording, text):
                subject = {k: v if k == "node" else int(v) for k, v in match.groupdict().items()}
                found.add(_kind_of(found.store, kind, subject), text, text, **subject)
                break


def _kind_of(store: Changes, kind: str, subject: dict[str, Any]) -> str:
    if "deploy" not in subject:
        return kind
    succeeded = store.rows("deploy", "id = ? AND status = 'succeeded'", subject["deploy"])
    return "deployed" if list(succeeded) else kind
