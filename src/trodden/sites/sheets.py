"""A route and its edges as rows of text, for the terminal and the dashboard alike."""

from collections.abc import Iterable, Iterator

from trodden.model.edges import Edge
from trodden.model.route import Answer, Param, Route
from trodden.model.schema import Schema
from trodden.model.site import SiteMap
from trodden.sites.catalog import Located
from trodden.sites.wording import counted

type Row = tuple[str, ...]


def parameter_rows(route: Route) -> list[Row]:
    return [row for param in route.params for row in _parameter_rows(param)]


def answer_rows(answer: Answer) -> list[Row]:
    rows: list[Row] = [(name, type_name(schema), need) for name, schema, need in _fields(answer.schema, "")]
    return rows or [("the whole answer", type_name(answer.schema), "")]


def edge_rows(site_map: SiteMap, edges: Iterable[Edge], arrow: str = "") -> Iterator[Row]:
    """A credential goes to most of a site's routes, so its edges share one row."""
    names = {route.id: route.name for route in site_map.routes}
    takers: dict[Row, list[str]] = {}
    for edge in edges:
        takers.setdefault((edge.type, names[edge.giver], _spell_values(edge)), []).append(names[edge.taker])
    for (kind, giver, values), each in sorted(takers.items()):
        for taker in [counted(len(each), "route")] if kind == "auth" and len(each) > 2 else sorted(each):
            yield kind, giver, arrow + taker, values


def _spell_values(edge: Edge) -> str:
    flows = [f"{binding.source} -> {binding.slot}" for binding in edge.bindings]
    if paging := edge.paging:
        moves = flows or [str(spot) for spot in (paging.slot or paging.next,) if spot]
        return f"by {paging.style}: {', '.join(moves)}".removesuffix(": ")
    return ", ".join(flows)


def facts(located: Located) -> Iterator[str]:
    route, names = located.route, {each.id: each.name for each in located.site.map.routes}
    yield f"{route.kind} {route.role.replace('_', '-')}"
    if route.role == "read" and not route.proven:
        yield "sent only when named"
    yield f"seen {counted(route.seen, 'time')}" if route.seen else f"never called, known from a {route.provenance}"
    if route.encoding:
        yield f"{route.encoding} body"
    if route.folded_into:
        yield f"folded into {names.get(route.folded_into, route.folded_into)}"
    if route.disabled:
        yield "disabled"
    if route.withdrawn:
        yield "no longer supported by the evidence"


def _parameter_rows(param: Param) -> Iterator[Row]:
    need = "has a recorded default" if param.default is not None else "required" if param.required else "optional"
    yield param.name, param.place, type_name(param.schema), need
    for name, schema, inner_need in _fields(param.schema, param.name):
        yield name, param.place, type_name(schema), inner_need


def _fields(schema: Schema, path: str) -> Iterator[tuple[str, Schema, str]]:
    if schema.items:
        yield from _fields(schema.items, f"{path}[]")
    if schema.values:
        yield from _fields(schema.values, f"{path}.*".removeprefix("."))
    for name, child in schema.properties.items():
        child_path = f"{path}.{name}" if path else name
        yield child_path, child, "" if name in schema.required else "optional"
        yield from _fields(child, child_path)


def type_name(schema: Schema) -> str:
    def spelled(kind: str) -> str:
        if kind == "array" and schema.items and schema.items.types:
            return f"array of {type_name(schema.items)}"
        if kind == "object" and schema.values:
            return f"map of {type_name(schema.values)}"
        return f"string ({schema.format})" if kind == "string" and schema.format else kind

    return " | ".join(map(spelled, sorted(schema.types, key=lambda kind: (kind == "null", kind)))) or "any"
