"""One route: looking at it, trying it, and correcting it."""

from typing import NamedTuple

from fastapi import Request, Response

from trodden.model.errors import BadInput, Conflict, NotAllowed
from trodden.model.route import Effect
from trodden.model.site import RouteEdit
from trodden.replay.inputs import offered_inputs, schema_at
from trodden.server.dashboard.admission import OwnForm, Visitor
from trodden.server.dashboard.drawing import draw_neighbours
from trodden.server.dashboard.rendering import page_router, render, route_url, see
from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import start_run
from trodden.service.runs.orders import Order
from trodden.sites import sheets
from trodden.sites.catalog import Located, capability_id, find_route
from trodden.sites.details import edges_of
from trodden.sites.editing import edit_route
from trodden.store import route_stats

_PATH = "/ui/sites/{host}/routes/{route_id}"
_INPUT = "input."
_EFFECTS: dict[str, Effect] = {"read": "read", "write": "write"}

router = page_router()


class _Input(NamedTuple):
    name: str
    type: str
    required: bool


@router.get(_PATH)
def show_route(request: Request, principal: Visitor, host: str, route_id: str) -> Response:
    return _page(request, principal, find_route(principal.workspace, f"{host}/{route_id}"))


@router.post(f"{_PATH}/try")
def try_route(request: Request, principal: Visitor, form: OwnForm, host: str, route_id: str) -> Response:
    located = find_route(principal.workspace, f"{host}/{route_id}")
    if located.route.role != "read" or located.route.kind == "socket":
        raise NotAllowed("The dashboard only tries reads. `trodden execute` runs the others.")
    typed = {name.removeprefix(_INPUT): value for name, value in form.items() if name.startswith(_INPUT) and value}
    order = Order(capability=capability_id(located), input=dict(typed), interaction_mode="unattended")
    try:
        return _page(request, principal, located, typed=typed, run=start_run(principal, order, located=located))
    except (BadInput, Conflict) as error:
        return _page(request, principal, located, typed=typed, try_problem=str(error))


@router.post(f"{_PATH}/edit")
def correct_route(request: Request, principal: Visitor, form: OwnForm, host: str, route_id: str) -> Response:
    """Only what was changed becomes a correction, so the rest goes on being learned."""
    located = find_route(principal.workspace, f"{host}/{route_id}")
    route = located.route
    shown = {"name": route.name, "description": route.description, "effect": route.effect, "path": route.path}
    changed = {name: value.strip() for name, value in form.items() if value.strip() != shown.get(name)}
    edit = RouteEdit(
        name=changed.get("name"),
        description=changed.get("description"),
        effect=_EFFECTS.get(changed.get("effect", "")),
        disabled={"disable": True, "enable": False}.get(form.get("action", "")),
    )
    try:
        unfold = form.get("action") == "unfold"
        edit_route(principal.workspace, f"{host}/{route_id}", edit, template=changed.get("path"), unfold=unfold)
    except (BadInput, Conflict) as error:
        return _page(request, principal, located, edit_problem=str(error))
    return see(route_url(route))


def _page(request: Request, principal: Principal, located: Located, **news: object) -> Response:
    site, route = located
    routes = {each.id: each for each in site.map.routes}
    recipe = site.map.recipes[route.id]
    inputs = [
        _Input(each.name, sheets.type_name(schema_at(route, each.slot)), each.source == "caller")
        for each in offered_inputs(route, recipe)
    ]
    context: dict[str, object] = {
        "site": site,
        "route": route,
        "facts": list(sheets.facts(located)),
        "standing": route_stats.of_route(principal.workspace, route.site, route.id),
        "parameters": sheets.parameter_rows(route),
        "answers": [(status, each, sheets.answer_rows(each)) for status, each in sorted(route.answers.items())],
        "drawing": draw_neighbours(site.map, route),
        "edges": list(sheets.edge_rows(site.map, edges_of(located))),
        "successor": routes.get(route.folded_into or ""),
        "folded": [each for each in routes.values() if each.folded_into == route.id],
        "inputs": sorted(inputs, key=lambda each: not each.required)
        if route.role == "read" and route.kind != "socket"
        else None,
        "typed": {},
        **dict.fromkeys(("run", "try_problem", "edit_problem")),
    }
    return render(request, "route", 200, **context | news)
