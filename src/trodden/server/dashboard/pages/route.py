"""One route: looking at it, trying it, and correcting it."""

from typing import NamedTuple

from fastapi import Request, Response

from trodden.model.errors import Conflict, NotAllowed
from trodden.model.route import Effect
from trodden.model.site import RouteEdit
from trodden.replay.inputs import offered_inputs, schema_at
from trodden.server.dashboard.drawing import draw_neighbours
from trodden.server.dashboard.forms import Form, changed, prefixed
from trodden.server.dashboard.pages.answers import answer_of, send
from trodden.server.dashboard.pages.columns import columns_form
from trodden.server.dashboard.rendering import page_router, render, route_url, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.service.principals import Principal
from trodden.service.runs.requests import RunRequest
from trodden.sites import detail_rows
from trodden.sites.catalog import Located, capability_id, find_route
from trodden.sites.details import edges_of
from trodden.sites.editing import edit_route, is_pinned
from trodden.store import route_stats

_PATH = "/ui/sites/{host}/routes/{route_id}"
_EFFECTS: dict[str, Effect] = {"read": "read", "write": "write"}

router = page_router()


class _Input(NamedTuple):
    name: str
    type: str
    required: bool


@router.get(_PATH)
def show_route(request: Request, principal: SignedIn, host: str, route_id: str, run: str = "") -> Response:
    located = find_route(principal.workspace, f"{host}/{route_id}")
    return render(request, "route", 200, **_context(principal, located), answer=answer_of(request, principal, run))


@router.post(f"{_PATH}/try")
def try_route(request: Request, principal: SignedIn, form: Form, host: str, route_id: str) -> Response:
    located = find_route(principal.workspace, f"{host}/{route_id}")
    if located.route.role != "read" or located.route.kind == "socket":
        raise NotAllowed("The dashboard only tries reads. `trodden execute` runs the others.")
    run_request = RunRequest(capability=capability_id(located), input=dict(prefixed(form, "input.")))
    return send(request, principal, run_request, route_url(located.route))


@router.post(f"{_PATH}/edit")
def correct_route(principal: SignedIn, form: Form, host: str, route_id: str) -> Response:
    """Make what the person changed a correction. The rest goes on being learned."""
    workspace, changes, action = principal.workspace, changed(form), form.get("action", "")
    route = find_route(workspace, f"{host}/{route_id}").route
    if not route.live and action != "unfold":
        raise Conflict("This page is out of date: the route was folded into another. Load it again.")
    edit = RouteEdit(
        name=changes.get("name"),
        description=changes.get("description"),
        effect=_EFFECTS.get(changes.get("effect", "")),
        disabled={"disable": True, "enable": False}.get(action),
    )
    edit_route(
        workspace,
        f"{host}/{route.id}",
        edit,
        template=changes.get("path"),
        unfold=action == "unfold",
        unpin=action == "unpin",
        may_fold_others="fold" in form or "path" not in changes,
    )
    route = find_route(workspace, f"{host}/{route.id}").route
    return see(route_url(find_route(workspace, f"{host}/{route.folded_into or route.id}").route))


def _context(principal: Principal, located: Located) -> dict[str, object]:
    site, route = located
    routes = {each.id: each for each in site.map.routes}
    recipe = site.map.recipes[route.id]
    inputs = [
        _Input(each.name, detail_rows.type_name(schema_at(route, each.slot)), each.source == "caller")
        for each in offered_inputs(route, recipe)
    ]
    return {
        "site": site,
        "route": route,
        "facts": list(detail_rows.facts(located)),
        "stats": route_stats.of_route(principal.workspace, route.site, route.id),
        "parameters": detail_rows.parameter_rows(route),
        "answers": [(status, each, detail_rows.answer_rows(each)) for status, each in sorted(route.answers.items())],
        "drawing": draw_neighbours(site.map, route),
        "edges": list(detail_rows.edge_rows(site.map, edges_of(located))),
        "successor": routes.get(route.folded_into or ""),
        "folded": [each for each in routes.values() if each.folded_into == route.id],
        "inputs": sorted(inputs, key=lambda each: not each.required)
        if route.role == "read" and route.kind != "socket"
        else None,
        "columns": columns_form(principal.workspace, route),
        "pinned": is_pinned(principal.workspace, route),
    }
