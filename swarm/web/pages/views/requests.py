"""Requests with their deploys, and what a rollback would ship."""

from swarm.deploys.deploys import DeployRecord
from swarm.ops.catalog.approval import ApprovalDetails
from swarm.ops.catalog.deploy import RollbackPreview
from swarm.web.pages.pagination import ROWS, latest
from swarm.web.pages.views.images import images_of
from swarm.web.pages.views.work import proposal_of
from swarm.web.pages.visit import Context, Visit


def deploys(visit: Visit) -> Context:
    page = latest(visit, "approval list")
    first = page["rows"][-1]["id"] if page["rows"] else 1
    shipped: list[DeployRecord] = visit.call("deploy list", after=first - 1, limit=ROWS)
    return page | {"deploys": {deploy["id"]: deploy for deploy in shipped}}


def approval(visit: Visit) -> Context:
    request: ApprovalDetails = visit.call("approval show", id=visit.number("id"))
    shown = {**request, "images": images_of(visit, f"approvals/{request['id']}", request["id"])}
    if not request["deploy"]:
        return {"a": shown, "deploy": None, "proposal": proposal_of(visit, shown)}
    return {
        "a": shown,
        "last_good": _last_good(visit, request["deploy"], request["compared_with"]),
        "deploy": visit.call("deploy show", id=request["id"]),
        "log": visit.call("deploy log", id=request["id"], **visit.place_in_log),
    }


def _last_good(visit: Visit, deploy: DeployRecord, replaced: int | None) -> DeployRecord | None:
    """The way back from a failed deploy, until another has succeeded."""
    if deploy["status"] != "failed" or not (started := deploy["started_at"]):
        return None
    of_target = {"node": deploy["node"], "target": deploy["target"], "status": "succeeded"}
    found: list[DeployRecord] = (
        [visit.call("deploy show", id=replaced)]
        if replaced
        else visit.call("deploy list", limit=1, **of_target)
    )
    before_it = (each for each in found if (each["started_at"] or "") <= started)
    return next((each for each in before_it if each["doubt"] and each["has_copy"]), None)


def rollback(visit: Visit) -> Context:
    it: RollbackPreview = visit.call("deploy preview", id=visit.number("id"))
    images = images_of(visit, f"deploys/{it['id']}/rollback", it["id"], it["compared_with"])
    return {"it": {**it, "images": images}, "over": visit.call("deploy show", id=it["over"])}
