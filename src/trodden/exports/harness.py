"""The harness: what it takes to call each route, declared in YAML. It holds placeholders, and no code."""

import yaml

from trodden.exports.access import Access, Need
from trodden.exports.inputs import inputs_of
from trodden.model.edges import Paging
from trodden.model.jsonpath import Json, spell
from trodden.model.route import Route
from trodden.model.schema import json_schema
from trodden.model.site import SiteMap
from trodden.replay.asking.fields import field_at
from trodden.replay.asking.ties import Ties

API_VERSION = "unbrowse/v1alpha1"


def as_harness(screened: SiteMap, route: Route | None = None) -> str:
    """Of the whole site, or of one of its routes with those that it depends on."""
    access = Access(screened)
    routes = _with_givers(screened, access, route) if route else list(screened.routes)
    document = {
        "apiVersion": API_VERSION,
        "kind": "Harness",
        "metadata": {"site": screened.site} | ({"capability": route.name} if route else {}),
        "operations": {each.name: _operation(Ties(screened, each), access) for each in routes},
    }
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)


def _with_givers(site: SiteMap, access: Access, route: Route) -> list[Route]:
    """The route comes last."""
    routes = [route]
    for taker in routes:
        ties = Ties(site, taker)
        givers = [access.routes[need.handout.giver] for need in access.needs(taker) if need.handout]
        givers += [access.login] if access.login and ties.may_need_login else []
        givers += [supply.giver for supply in ties.listings] if taker is route else []
        routes += {giver.id: giver for giver in givers if giver not in routes}.values()
    return routes[::-1]


def _operation(ties: Ties, access: Access) -> dict[str, Json]:
    route = ties.route
    inputs, needs = inputs_of(route, access), access.needs(route)
    slots = {
        field_at(route, each.slot).name: {"at": str(each.slot), "required": each.required, **json_schema(each.schema)}
        for each in inputs
    }
    listed = [
        {"to": str(binding.slot), "from": supply.giver.name, "source": str(binding.source), "choose": True}
        for supply in ties.listings
        for binding in supply.bindings
    ]
    return _filled(
        id=route.id,
        description=route.description,
        request=_filled(
            method=route.method,
            url=route.origin + route.path,
            encoding=route.encoding,
            operation=route.operation,
            document=route.document,
        ),
        slots=slots,
        bindings=[*(_binding(need, access) for need in needs), *listed],
        paging=_paging(ties.paging) if ties.paging else None,
        guards=_filled(
            effect=route.effect,
            approval=route.role == "write",
            login=ties.may_need_login and route != access.login and (access.login.name if access.login else True),
        ),
        outcome=_outcome(route),
    )


def _binding(need: Need, access: Access) -> dict[str, Json]:
    if need.handout is None:
        return {"to": str(need.slot), "value": f"{need.prefix}{{{{{need.kind}}}}}"}
    giver, source = need.handout
    return {
        "to": str(need.slot),
        "from": access.routes[giver].name,
        "source": str(source),
        **_filled(prefix=need.prefix),
    }


def _paging(paging: Paging) -> dict[str, Json]:
    spots = {"slot": paging.slot, "size": paging.size, "next": paging.next}
    counted = {"first": paging.first} if paging.style in ("offset", "page") else {}
    items = {} if paging.items is None else {"items": spell((*paging.items, "[]"))}
    return {"style": paging.style} | {name: str(spot) for name, spot in spots.items() if spot} | counted | items


def _outcome(route: Route) -> dict[str, Json]:
    """What an answer must be like to count as a success."""
    success = route.success
    return _filled(
        status=[status for status in sorted(route.answers) if 200 <= status < 400],
        mediaType=success and success.media_type,
        present=success and sorted(success.schema.required),
        absent={"graphql": ["errors"], "jsonrpc": ["error"]}.get(route.encoding or ""),
    )


def _filled(**members: Json) -> dict[str, Json]:
    return {name: value for name, value in members.items() if value}
