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
    images: Context = {"images": images_of(visit, request["id"])}
    if not request["deploy"]:
        proposal = proposal_of(visit, dict(request))
        return images | {"a": request, "deploy": None, "proposal": proposal}
    offset = visit.number("offset")
    return images | {
        "a": request,
        "deploy": visit.call("deploy show", id=request["id"]),
        "log": visit.call("deploy log", id=request["id"], offset=offset, tail=offset is None),
    }


def rollback(visit: Visit) -> Context:
    it: RollbackPreview = visit.call("deploy preview", id=visit.number("id"))
    return {
        "it": it,
        "over": visit.call("deploy show", id=it["over"]),
        "images": images_of(visit, it["id"], it["compared_with"]),
    }
