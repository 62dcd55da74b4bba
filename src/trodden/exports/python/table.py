"""A route's entry in the client's table: all that the runtime needs to call it."""

import json

from msgspec.structs import replace

from trodden.exports.access import Need
from trodden.exports.python.plan import Plan
from trodden.exports.python.source import (
    Bracketed,
    Code,
    Names,
    call,
    lines,
    literal,
    mapping,
    prefixed,
    snake_case,
    string,
)
from trodden.model.edges import Source
from trodden.model.jsonpath import Json
from trodden.model.route import ANY_METHOD, Route, Slot
from trodden.replay.asking.encoding import encode


def route_table(plan: Plan) -> str:
    """Many routes share a need, so each is spelled out once, under a name."""
    names = Names()
    needs = {route.id: plan.needs(route) for route in plan.routes}
    distinct = dict.fromkeys(need for own in needs.values() for need in own)
    constants = {need: names.take(f"_NEEDS_{variable_for(need)}") for need in distinct}
    statements = [prefixed(f"{name} = ", _need(plan, need)) for need, name in constants.items()]
    entries = [
        (plan.names[each.id], _entry(plan, each, [constants[need] for need in needs[each.id]])) for each in plan.routes
    ]
    statements.append(prefixed("_ROUTES: dict[str, _Route] = ", mapping(entries)))
    return "\n".join(line for statement in statements for line in lines(statement))


def variable_for(need: Need) -> str:
    """What follows the site's prefix in the name of the environment variable that gives the value."""
    return (need.kind if need.kind in ("username", "password") else snake_case(need.slot.name, "secret")).upper()


def _entry(plan: Plan, route: Route, needs: list[str]) -> Code:
    has_message = route.encoding in ("graphql", "jsonrpc")
    return call(
        "_Route",
        string(route.method if route.method != ANY_METHOD else "POST" if route.encoding else "GET"),
        string(route.path),
        **_those_set(
            origin="" if route.origin == plan.base_url else route.origin,
            writes=route.role == "write",
            answers_json=bool(route.success and "json" in route.success.media_type),
            encoding=route.encoding,
            content_type=_unusual_content_type(route),
            message=_message(route) if has_message else None,
            holds_json=[param.name for param in route.params if param.json_encoded],
            constants=_constants(route),
        ),
        needs=Bracketed("[", needs, "]") if needs else None,
        paging=_paging(plan, route),
    )


def _unusual_content_type(route: Route) -> str:
    usual = route.encoding in (None, "form", "multipart") or route.content_type == "application/json"
    return "" if usual else route.content_type


def _constants(route: Route) -> dict[str, dict[str, Json]]:
    constants: dict[str, dict[str, Json]] = {}
    for param in route.params:
        if param.default is not None and (param.name, param.default) != ("accept", "application/json"):
            constants.setdefault(param.place, {})[param.name] = param.default
    return constants


def _need(plan: Plan, need: Need) -> Code:
    giver, source = (plan.names[need.handout.giver], need.handout.source) if need.handout else ("", None)
    details = _those_set(
        variable="" if need.kind in ("hidden", "own_id") else variable_for(need),
        prefix=need.prefix,
        giver=giver,
        source=_source(source),
        fresh=bool(giver) and need.kind in ("csrf", "hidden"),
        made_up=need.kind == "own_id",
    )
    return call("_Need", literal(_slot(need.slot)), **details)


def _paging(plan: Plan, route: Route) -> Code | None:
    paging = plan.ties(route).paging
    if paging is None:
        return None
    items = plan.items(route)
    return call(
        "_Paging",
        string(paging.style),
        **_those_set(slot=_slot(paging.slot), first=paging.first, source=_source(paging.next)),
        items=None if items is None else literal(items),
        **_those_set(continues_at=plan.names.get(paging.continues_at or "")),
    )


def _slot(slot: Slot | None) -> tuple[str, ...]:
    return (slot.place, slot.name, *slot.inner) if slot else ()


def _source(source: Source | None) -> tuple[str, ...]:
    return (source.place, *source.path) if source else ()


def _message(route: Route) -> dict[str, Json]:
    """What replay would post, less the arguments."""
    message = json.loads(encode(replace(route, method="POST", path="/"), {}).body)
    return {name: value for name, value in message.items() if name != "variables"}


def _those_set(**values: Json) -> dict[str, Code]:
    return {name: literal(value) for name, value in values.items() if value}
