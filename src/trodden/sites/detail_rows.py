"""A route and its edges as rows of text, for the terminal and the dashboard alike."""

from collections.abc import Iterable, Iterator

from trodden.engine.jsonpath import spell
from trodden.engine.wrapper import PageColumn, PageLayout
from trodden.model.edges import Edge
from trodden.model.route import Answer, Param, Route
from trodden.model.schema import Schema
from trodden.model.site import SiteMap
from trodden.sites.catalog import Located
from trodden.sites.formatting import counted

type Row = tuple[str, ...]


def parameter_rows(route: Route) -> list[Row]:
    return [row for param in route.params for row in _parameter_rows(param)]


def answer_rows(answer: Answer) -> list[Row]:
    rows: list[Row] = [(name, type_name(schema), need) for name, schema, need in _fields(answer.schema, "")]
    return rows or [("the whole answer", type_name(answer.schema), "")]


def edge_rows(site_map: SiteMap, edges: Iterable[Edge], arrow: str = "") -> Iterator[Row]:
    """A row for each edge. A credential goes to most of a site's routes, so its edges share one."""
    names = {route.id: route.name for route in site_map.routes}
    consumers: dict[Row, list[str]] = {}
    for edge in edges:
        consumers.setdefault((edge.type, names[edge.producer], _spell_values(edge)), []).append(names[edge.consumer])
    for (kind, producer, values), each in sorted(consumers.items()):
        for consumer in [counted(len(each), "route")] if kind == "auth" and len(each) > 2 else sorted(each):
            yield kind, producer, arrow + consumer, values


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


_SOURCES = {
    "caller": "you give it",
    "optional": "left out",
    "filter": "left out, though it was always recorded",
    "recorded": "as recorded",
    "constant": "protocol",
    "selector": "protocol",
    "copied": "the same as another input",
    "secret": "from the vault",
    "fetched": "fetched from",
    "current": "as the object has it now, from",
    "form": "as the form has it now, from",
    "generated": "made afresh",
}


def recipe_rows(site: SiteMap, route: Route) -> Iterator[Row]:
    """Where each input comes from unless it is given, how a list goes on, and what a success looks like."""
    recipe = site.recipes[route.id]
    for each in (each for each in recipe.inputs if each.source != "optional" or len(each.slot) == 2):
        producer = next(iter(recipe.forms if each.source == "form" else each.producers), None)
        origin = site.recipes[producer.route].name if producer and _SOURCES[each.source].endswith("from") else ""
        yield f"{each.slot[0]} {spell(each.slot[1:])}", f"{_SOURCES[each.source]} {origin}"
    if recipe.logins:
        yield "signs in by", ", then ".join(site.recipes[each].name for each in recipe.logins)
    if paging := recipe.pagination:
        ends = (spell(path) for path in (paging.total, paging.page_count, paging.more) if path)
        yield (
            "pages",
            ", ".join([f"by {paging.style} {spell(paging.slot[1:])}".rstrip(), *(f"ends by {end}" for end in ends)]),
        )
    if (success := recipe.success).statuses:
        marks = (f"{spell(path) or 'its text'} as recorded" for path, _ in success.marks)
        redirects = ["a redirect as recorded"] * bool(success.redirects)
        yield "success", ", ".join([f"HTTP {' or '.join(map(str, success.statuses))}", *marks, *redirects])


def selector_rows(layout: PageLayout) -> Iterator[Row]:
    """Each list's rows and each column, under the name that `edit` takes."""
    yield from ((column.name, spell_column(column)) for column in layout.fields if column.name)
    for listing in filter(None, (layout.rows, *layout.lists)):
        prefix = "" if listing is layout.rows else f"{listing.name}."
        yield f"rows of {listing.name}", listing.rows
        yield from ((prefix + column.name, spell_column(column)) for column in listing.columns if column.name)


def spell_column(column: PageColumn) -> str:
    parts = (
        column.selector + f"@{column.attribute}" * bool(column.attribute),
        column.url_part and f"part {column.url_part} of the URL",
        column.heading and f"under the heading {column.heading}",
        column.label and f"after the label {column.label}",
    )
    return ", ".join(filter(None, parts)) or "its own text"
