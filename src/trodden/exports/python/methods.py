"""The client's methods: one for each route, and an iterator for each that has pages."""

from collections import defaultdict
from typing import NamedTuple

from trodden.engine.jsonpath import EACH_ITEM, JsonPath
from trodden.exports.inputs import arguments_of
from trodden.exports.python.source import INDENT, Bracketed, Code, Names, call, docstring, lines, mapping, string
from trodden.exports.python.table import Table, answers_html, is_event_stream
from trodden.exports.python.types import AnswerTypes, argument_type
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema


class Parameter(NamedTuple):
    name: str
    slot: JsonPath
    annotation: str
    required: bool


def methods(table: Table, route: Route, types: AnswerTypes) -> list[str]:
    name, arguments = table.names[route.id], parameters_of(table, route)
    summary = [route.description, route.signature + _remarks(route)]
    if is_event_stream(route):
        events = _delegation("self._connection.events", name, arguments)
        return [_method(name, arguments, "Iterator[str]", summary, events)]
    schema = route.success.schema if route.success else UNKNOWN
    answer = "Page" if answers_html(route) else types.annotation(schema, _answer_name(name, route, schema), name)
    asking = _delegation("self._connection.call", name, arguments)
    written = [_method(name, arguments, answer, summary, asking if answer == "Any" else call("cast", answer, asking))]
    if route.id in table.iterators and (paging := table.site.recipes[route.id].pagination):
        path = None if answers_html(route) else paging.rows
        item = answer if path is None else types.annotation(_at(schema, (*path, EACH_ITEM)), name)
        others = [argument for argument in arguments if argument.slot != paging.slot]
        about = f"Every page of `{name}`." if path is None else f"Every item of `{name}`, a page at a time."
        each = _delegation("self._connection.each_item", name, others)
        written.append(_method(table.iterators[route.id], others, f"Iterator[{item}]", [about], each))
    return written


def parameters_of(table: Table, route: Route) -> list[Parameter]:
    names = Names(["self", "cast", "extra"])
    return [
        Parameter(names.snake(each.input.slot[1], "value"), each.input.slot, argument_type(each.schema), each.required)
        for each in arguments_of(route, table.site.recipes[route.id])
    ]


def _remarks(route: Route) -> str:
    changes = ". It changes something" if route.role == "write" else ""
    return changes + ("." if route.seen else ". It was never seen called, so it may take more than is listed.")


def _answer_name(method: str, route: Route, schema: Schema) -> str:
    """`get_order` gives an `Order` and `list_orders` a list of them; any other answer is named for its method."""
    verb, _, noun = method.partition("_")
    is_the_thing = not route.operation and (verb == "get" or (verb == "list" and "array" in schema.types))
    return noun if noun and is_the_thing else f"{method} answer"


def _at(schema: Schema, path: JsonPath) -> Schema:
    for step in path:
        schema = (schema.items if step == EACH_ITEM else schema.properties.get(step, schema.values)) or UNKNOWN
    return schema


def _method(name: str, arguments: list[Parameter], returns: str, about: list[str], result: Bracketed) -> str:
    by_position = [_declared(argument) for argument in arguments if argument.slot[0] == "path"]
    by_name = [_declared(argument) for argument in arguments if argument.slot[0] != "path"]
    signature = Bracketed(
        f"def {name}(", ["self", *by_position, "*", *by_name, "extra: Extra = None"], f") -> {returns}:"
    )
    returning = result._replace(opening=f"return {result.opening}")
    return "\n".join([*lines(signature, INDENT), *docstring(about, 2 * INDENT), *lines(returning, 2 * INDENT)])


def _declared(argument: Parameter) -> str:
    optional = " = None" if argument.annotation == "Any" else " | None = None"
    return f"{argument.name}: {argument.annotation}{'' if argument.required else optional}"


def _delegation(function: str, route_name: str, arguments: list[Parameter]) -> Bracketed:
    places: defaultdict[str, list[tuple[str, Code]]] = defaultdict(list)
    for argument in arguments:
        places[argument.slot[0]].append((argument.slot[1], argument.name))
    by_place = {place: mapping(entries) for place, entries in places.items()}
    return call(function, string(route_name), "extra", **by_place)
