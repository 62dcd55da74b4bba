"""React's Flight format, in which Next.js sends a page's components and a server action's result."""

import re
from collections.abc import Iterator
from contextlib import suppress

from trodden.engine.exact import parse_exactly
from trodden.engine.jsonpath import Json

FLIGHT_MEDIA_TYPE = "text/x-component"

_FLIGHT_ROW = re.compile(rb"(?P<id>[0-9a-f]*):(?:T(?P<length>[0-9a-f]{1,8}),|(?P<json>[^\n]*)\n?)")
_FLIGHT_REFERENCE = re.compile(r"\$@?([0-9a-f]+)")
_RENDERING_PROPS = re.compile(
    "children|dangerouslySetInnerHTML|errorStyles|initial(?:Head|SeedData|Tree)|loading|notFound(?:Styles)?"
    "|parallelRouterKey|segmentPath|styles?|template|urlParts"
)
_DEEPEST_VALUE = 90


def flight_answer(stream: str) -> Json:
    """What a server action returned, or `{"error": …}` if it threw. For a page, the data of its components."""
    rows = _flight_rows(stream)
    match rows.get("0"):
        case {"a": str(result)} | [str(result), list()] if result.startswith("$@"):
            return _resolved(result, rows, _DEEPEST_VALUE)
    return flight_props(stream)


def flight_props(stream: str) -> dict[str, Json]:
    """The objects and lists that the server hands to components in the browser, by the name of the prop."""
    props: dict[str, Json] = {}
    for row in _flight_rows(stream).values():
        for name, value in _props_within(row, _DEEPEST_VALUE):
            props.setdefault(name, value)
    return props


def _flight_rows(stream: str) -> dict[str, Json]:
    """A row is an id and a line of JSON, or an id and so many bytes of text."""
    rows, raw, position = dict[str, Json](), stream.encode(errors="replace"), 0
    while row := _FLIGHT_ROW.match(raw, position):
        position, line = row.end() + int(row["length"] or b"0", 16), (row["json"] or b"").decode(errors="replace")
        with suppress(ValueError):  # Other rows name the scripts and styles to load.
            if row["length"]:
                rows[row["id"].decode()] = raw[row.end() : position].decode(errors="replace")
            else:
                rows[row["id"].decode()] = (
                    {"error": parse_exactly(line[1:])} if line[:2] == "E{" else parse_exactly(line)
                )
    return rows


def _resolved(value: Json, rows: dict[str, Json], depth: int) -> Json:
    """The value with the rows that it refers to. Each is taken once, so that a cycle ends."""
    if isinstance(value, dict | list) and not depth:
        return None
    if isinstance(value, dict):
        return {key: _resolved(child, rows, depth - 1) for key, child in value.items()}
    if isinstance(value, list):
        return [_resolved(child, rows, depth - 1) for child in value]
    if not isinstance(value, str) or not value.startswith("$"):
        return value
    if (reference := _FLIGHT_REFERENCE.fullmatch(value)) and reference[1] in rows and depth:
        return _resolved(rows.pop(reference[1]), rows, depth - 1)
    # A date and a big number are marked, and a dollar sign is doubled.
    return None if value == "$undefined" else re.sub(r"^\$(?:[Dn](?=[\d-])|(?=\$))", "", value)


def _props_within(node: Json, depth: int) -> Iterator[tuple[str, Json]]:
    match node:
        case ["$", _, _, dict(props), *_] if depth:
            for name, value in props.items():
                if not _RENDERING_PROPS.fullmatch(name) and _is_plain_data(value):
                    yield name, value
                else:
                    yield from _props_within(value, depth - 1)
        case list() | dict() if depth:
            for child in node.values() if isinstance(node, dict) else node:
                yield from _props_within(child, depth - 1)


def _is_plain_data(value: Json) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(first)
