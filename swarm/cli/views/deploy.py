import shlex

from swarm.base.text import plain_text
from swarm.cli.screen import Screen, local_time
from swarm.core.approvals import ApprovalRecord
from swarm.deploys.auto import how_to_resume_auto
from swarm.deploys.deploys import DeployRecord
from swarm.ops.catalog.deploy import DeployDetails, DeployLogPage, Rollback, RollbackPreview


def default(screen: Screen, deploy: DeployRecord) -> None:
    waits = f", and waits: {deploy['waiting_on']}" if deploy["waiting_on"] else ""
    screen.line(f"deploy {deploy['id']} is {deploy['status']}{waits}")
    if deploy["status"] == "queued":
        screen.note(f"To see how it goes: cron-swarm deploy show {deploy['id']}")


def request(screen: Screen, approval: ApprovalRecord) -> None:
    screen.line(str(approval["id"]))
    if approval["warning"]:
        screen.note(f"warning: {approval['warning']}")
    if approval["status"] == "pending":
        screen.note("It waits for the operator. The outcome will come as a notice.")
    else:
        screen.note("It is approved, and runs by itself. The outcome will come as a notice.")


def rollback(screen: Screen, deploy: Rollback) -> None:
    screen.line(f"shipping the copy of deploy {deploy['repeats']}: {shlex.join(deploy['command'])}")
    default(screen, deploy)
    if node := deploy["auto_suspended_on"]:
        screen.line(f"AUTO is suspended. To turn it on again: {how_to_resume_auto(node)}")


def preview(screen: Screen, it: RollbackPreview) -> None:
    screen.fields(
        [
            ("command", shlex.join(it["command"])),
            ("commit", it["commit"]),
            ("replaces", it["compared_with"] and f"deploy {it['compared_with']}"),
            ("ships over", None if it["over"] == it["compared_with"] else f"deploy {it['over']}"),
            ("warning", it["doubt"]),
            ("suspends AUTO on", it["suspends_auto_on"]),
            ("commits", "\n".join(it["commits"])),
            ("changes", "\n".join(it["changes"]) or "none"),
            ("diff", it["diff"] or None),
        ]
    )


def log(screen: Screen, page: DeployLogPage) -> None:
    screen.out.write(plain_text(page["text"]))
    if page["more"]:
        screen.note(f"There is more: add --offset {page['next_offset']}")
    elif page["missing"]:
        screen.note("It has no log here: it has not started, it was pruned, or it ran elsewhere.")


def list_(screen: Screen, deploys: list[DeployRecord]) -> None:
    screen.table(
        ("id", "node", "target", "status", "via", "started", "command"),
        (
            (
                *(each["id"], each["node"], each["target"], _state(each), each["via"]),
                *(local_time(each["started_at"]), shlex.join(each["command"])),
            )
            for each in deploys
        ),
        "No deploys.",
    )


def _state(deploy: DeployRecord) -> str:
    mark = ", last good" if deploy["doubt"] else ", live" if deploy["is_latest"] else ""
    return deploy["status"] + mark


def show(screen: Screen, deploy: DeployDetails) -> None:
    screen.fields(
        [
            ("deploy", deploy["id"]),
            ("node", deploy["node"]),
            ("target", deploy["target"]),
            ("status", _state(deploy)),
            ("warning", deploy["doubt"]),
            ("reason", deploy["reason"]),
            ("via", deploy["via"]),
            ("waits", deploy["waiting_on"]),
            ("repeats", deploy["repeats"] and f"deploy {deploy['repeats']}"),
            ("command", shlex.join(deploy["command"])),
            ("commit", deploy["commit"]),
            ("started", local_time(deploy["started_at"])),
            ("ended", local_time(deploy["ended_at"])),
            ("exit code", deploy["exit_code"]),
            ("log", deploy["log"]),
            ("output", deploy["output"]),
        ]
    )
