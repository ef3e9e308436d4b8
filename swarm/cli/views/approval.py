import shlex
from base64 import b64decode

from swarm.base.limits import format_size
from swarm.base.text import count_of
from swarm.cli.screen import Screen, local_time
from swarm.cli.views import deploy
from swarm.core.approvals import NOTHING_FROZEN, ApprovalRecord
from swarm.ops.catalog.approval import (
    ApprovalDetails,
    ApprovalWithDeploy,
    CopyEntry,
    ExportedCopy,
    FetchedCopy,
    StandingApproval,
)


def default(screen: Screen, approval: ApprovalWithDeploy) -> None:
    screen.line(f"request {approval['id']} is {approval['status']}")
    if approval["deploy"]:
        deploy.default(screen, approval["deploy"])


def reopen(screen: Screen, approval: ApprovalWithDeploy) -> None:
    screen.line(f"it is pending again, as request {approval['id']}")
    screen.note(f"To read it: cron-swarm approval show {approval['id']}")


def export(screen: Screen, copy: ExportedCopy) -> None:
    screen.line(f"wrote {count_of(copy['files'], 'file')} to {copy['folder']}")


def files(screen: Screen, copy: list[CopyEntry]) -> None:
    rows = (
        (f["change"], format_size(f["size"]), "commit" if f["in_commit"] else "copy", f["path"])
        for f in copy
    )
    screen.table(("change", "size", "in", "path"), rows, "It has no files, or its copy is gone.")


def fetch(screen: Screen, file: FetchedCopy) -> None:
    screen.content(b64decode(file["base64"]))


def list_(screen: Screen, approvals: list[StandingApproval]) -> None:
    screen.table(
        ("id", "kind", "node", "status", "asked", "what"),
        (
            (a["id"], a["kind"], a["node"], _state(a), local_time(a["created_at"]), _what(a))
            for a in approvals
        ),
        "No requests.",
    )


def _state(approval: StandingApproval) -> str:
    return ", now ".join(filter(None, (approval["status"], approval["standing"])))


def _what(approval: ApprovalRecord) -> str:
    return approval["title"] + (f" ({NOTHING_FROZEN})" if approval["warning"] else "")


def show(screen: Screen, approval: ApprovalDetails) -> None:
    is_pending = approval["status"] == "pending"
    against = approval["compared_with"]
    screen.fields(
        [
            ("request", f"{approval['id']}: {approval['kind']} {approval['title']}"),
            ("node", approval["node"]),
            ("status", approval["status"] if approval["deploy"] else _state(approval)),
            ("decided by", approval["decided_by"]),
            ("via", approval["via"]),
            ("reason", approval["reason"]),
            ("summary", approval["summary"]),
            ("command", shlex.join(approval["command"] or ())),
            ("commit", approval["commit"]),
            ("warning", approval["warning"] or approval["doubt"]),
            ("expires", local_time(approval["expires_at"]) if is_pending else None),
            ("deploy", approval["deploy"] and approval["deploy"]["status"]),
            ("compared with", against and f"deploy {against}"),
            ("commits", "\n".join(approval["commits"])),
            ("files", "\n".join(approval["changes"])),
        ]
    )
    if approval["diff"]:
        screen.line(f"\n{approval['diff']}")
