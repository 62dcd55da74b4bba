"""The harness: each route's recipe, declared in YAML. It holds placeholders, and no code."""

from collections.abc import Iterator

import yaml

from trodden.engine.jsonpath import Json, JsonPath, spell
from trodden.engine.recipe import Pagination, Producer, Recipe
from trodden.exports.inputs import arguments_of, password_login
from trodden.graph.plans import plan_for
from trodden.model.route import Route
from trodden.model.schema import json_schema
from trodden.model.site import SiteMap

API_VERSION = "unbrowse/v1alpha1"


def as_harness(screened: SiteMap, route: Route | None = None) -> str:
    """Write the harness of the whole site, or of one of its routes with those that it depends on."""
    routes, login = {each.id: each for each in screened.routes}, password_login(screened)
    ids = [*plan_for(screened.recipes, route.id), route.id] if route else list(routes)
    document = {
        "apiVersion": API_VERSION,
        "kind": "Harness",
        "metadata": {"site": screened.site} | ({"capability": route.name} if route else {}),
        "operations": {routes[id_].name: _operation(screened, routes[id_], login) for id_ in ids},
    }
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)


def _operation(site: SiteMap, route: Route, login: Recipe | None) -> dict[str, Json]:
    recipe = site.recipes[route.id]
    needs_login = recipe != login and any(each.kind != "csrf" for each in recipe.secrets())
    about = {"encoding": route.encoding, "operation": route.operation, "document": route.document}
    is_paged = recipe.pagination and (recipe.pagination.slot or recipe.pagination.next)
    return _filled(
        id=route.id,
        description=route.description,
        request=_filled(method=route.method, url=route.origin + route.path, **about),
        slots={
            each.input.name: {"at": _spelled(each.input.slot), "required": each.required, **json_schema(each.schema)}
            for each in arguments_of(route, recipe)
        },
        bindings=list(_bindings(site, recipe)),
        paging=_paging(recipe.pagination) if recipe.pagination and is_paged else None,
        guards=_filled(
            effect=route.effect, approval=route.role == "write", login=needs_login and (login.name if login else True)
        ),
        outcome=_filled(
            status=list(recipe.success.statuses),
            mediaType=recipe.success.media_type,
            present=route.success and sorted(route.success.schema.required),
            absent=["error"] if recipe.encoding == "jsonrpc" else None,
            equals={spell(path): value for path, value in recipe.success.marks if path},
        ),
    )


def _bindings(site: SiteMap, recipe: Recipe) -> Iterator[dict[str, Json]]:
    def origin(producer: Producer) -> dict[str, Json]:
        return {"from": site.recipes[producer.route].name, "source": _spelled((producer.place, *producer.path))}

    for each in recipe.inputs:
        to, secret = {"to": _spelled(each.slot)}, each.secret
        issuers = (
            Producer(id_, issued.place, issued.path)
            for id_ in reversed(recipe.logins)
            for issued in site.recipes[id_].issues
            if issued.secret == secret
        )
        producer = next(iter(recipe.forms if each.source == "form" else each.producers), None) or next(issuers, None)
        if producer and each.source != "optional":
            yield to | origin(producer) | _filled(prefix=secret and secret.prefix)
        elif secret and not secret.is_cookie:
            yield to | {"value": f"{secret.prefix}{{{{{secret.kind}}}}}"}
        elif each.source == "generated":
            yield to | {"value": "{{own_id}}"}
        yield from (to | origin(listing) | {"choose": True} for listing in each.lists)


def _paging(pagination: Pagination) -> dict[str, Json]:
    spots = {"slot": pagination.slot, "size": pagination.size, "next": pagination.next}
    counted = {"first": pagination.first} if pagination.style in ("offset", "page") else {}
    items = {} if pagination.rows is None else {"items": spell((*pagination.rows, "[]"))}
    return {"style": pagination.style} | {name: _spelled(at) for name, at in spots.items() if at} | counted | items


def _spelled(spot: JsonPath) -> str:
    return f"{spot[0]} {spell(spot[1:])}".rstrip()


def _filled(**members: Json) -> dict[str, Json]:
    return {name: value for name, value in members.items() if value}
