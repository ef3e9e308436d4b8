"""The board's routes: an empty shell for anyone, and the pages in it for the operator.

The session is a bearer token, not a cookie: a browser sends a cookie to every port of its host,
and agents can listen on this one.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from swarm.base.actor import AS_OPERATOR
from swarm.base.errors import NotFound, Refused, SwarmError
from swarm.base.limits import KIB
from swarm.core import credentials
from swarm.store.transaction import Tx
from swarm.web.api.arguments import json_object, limited_body
from swarm.web.pages.html import render
from swarm.web.pages.views import nodes, requests, review, runs, swarm, work
from swarm.web.pages.visit import Context, Visit
from swarm.web.responses import json_response, status_of
from swarm.web.site import actor_of, bearer, site_of

_STATIC = Path(__file__).parent.parent / "static"
View = Callable[[Visit], Context]


def _missing(_: Visit) -> Context:
    raise NotFound("there is no such page", "choose one from the menu")


PAGES: dict[str, View] = {
    "": swarm.overview,
    "inbox": work.inbox,
    "handoffs": work.handoffs,
    "handoffs/{id}": work.handoff,
    "results": swarm.results,
    "runs": runs.runs,
    "runs/{id}": runs.run,
    "deploys": requests.deploys,
    "deploys/{id}/rollback": requests.rollback,
    "approvals/{id}": requests.approval,
    "nodes/{name}": nodes.node,
    "nodes/{name}/triggers/{trigger}": nodes.trigger,
    "keys": swarm.keys,
    "usage": swarm.usage,
    "{other:path}": _missing,
}
# A page's script fetches these into it, so they have no frame.
_PIECES: dict[str, View] = {
    "handoffs/{id}/files": review.change_files,
    "handoffs/{id}/lines": review.change_lines,
}


def add_board(app: FastAPI) -> None:
    shell = (_STATIC / "index.html").read_text()

    async def empty_shell() -> Response:
        return HTMLResponse(shell)

    for path in ("/", "/login", "/board/{page:path}"):
        app.add_api_route(path, empty_shell, methods=["GET", "HEAD"])
    for path, view in _PIECES.items():
        app.add_api_route(f"/pages/{path}", _route(view, _piece))
    for path, view in PAGES.items():
        app.add_api_route(f"/pages/{path}", _route(view, _page))
    app.add_api_route("/login", _login, methods=["POST"])
    app.add_api_route("/logout", _logout, methods=["POST"])
    app.mount("/static", StaticFiles(directory=_STATIC))


def _route(
    view: View, rendered: Callable[[View, Visit], Response]
) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        actor, workers = actor_of(request), site_of(request).workers
        if not actor.is_operator:
            raise Refused("the board is only for the operator", "use the API under /api/v1")
        query = {name: value for name, value in request.query_params.items() if value}
        query |= request.path_params
        return await workers.run(
            "own", lambda: rendered(view, Visit(workers.resident, actor, query))
        )

    return answer


def _piece(view: View, visit: Visit) -> Response:
    return HTMLResponse(render(view.__name__, view(visit)))


def _page(view: View, visit: Visit) -> Response:
    frame = swarm.frame(visit)
    try:
        return HTMLResponse(render(view.__name__, frame | view(visit)))
    except SwarmError as error:
        return HTMLResponse(render("error", frame | {"error": error}), status_of(error))


async def _login(request: Request) -> Response:
    link = str(json_object(await limited_body(request, KIB)).get("link"))
    workers = site_of(request).workers
    await workers.read(lambda tx: credentials.open_link(tx, link))  # a stranger takes no lock
    _, secret = await workers.write(AS_OPERATOR, lambda tx: credentials.start_session(tx, link))
    return json_response({"session": secret})


async def _logout(request: Request) -> Response:
    def end(tx: Tx) -> None:
        if session := credentials.find_credential(tx, bearer(request), "session"):
            credentials.revoke(tx, session)

    await site_of(request).workers.write(actor_of(request), end)
    return json_response({})
