"""The formats in which Next.js and Nuxt embed a page's data."""

import re
from collections.abc import Iterator, Sequence

from trodden.content.pages.literals import bracketed, json_value
from trodden.model.jsonpath import Json
from trodden.model.words import word_set

MAX_VALUES = 100_000
MAX_DEPTH = 40

_FLIGHT_CHUNK = re.compile(r"self\.__next_f\.push\(")
_FLIGHT_ROW = re.compile(rb"[0-9a-f]*:(?:T(?P<length>[0-9a-f]{1,8}),|(?P<json>[^\n]*)\n?)")
_RENDERING_PROPS = word_set("""
    children dangerouslySetInnerHTML errorStyles initialHead initialSeedData initialTree loading notFound notFoundStyles
    parallelRouterKey segmentPath style styles template urlParts
""")


def flight_props(scripts: Sequence[str]) -> dict[str, Json]:
    """The objects and lists that Next.js's server hands to components in the browser, by the name of the prop."""
    props: dict[str, Json] = {}
    for row in _flight_rows(_flight_stream(scripts)):
        for name, value in _props_within(row):
            props.setdefault(name, value)
    return props


def _flight_stream(scripts: Sequence[str]) -> bytes:
    chunks = []
    for script in scripts:
        if call := _FLIGHT_CHUNK.search(script):
            match json_value(bracketed(script, call.end()) or ""):
                case [1, str(chunk)]:
                    chunks.append(chunk)
    return "".join(chunks).encode()


def _flight_rows(stream: bytes) -> Iterator[Json]:
    """A row is an id and a line of JSON, or an id and so many bytes of text."""
    position = 0
    while row := _FLIGHT_ROW.match(stream, position):
        position = row.end() + int(row["length"] or b"0", 16)
        yield json_value((row["json"] or b"").decode())


def _props_within(node: Json) -> Iterator[tuple[str, Json]]:
    match node:
        case ["$", _, _, dict(props), *_]:
            for name, value in props.items():
                if name not in _RENDERING_PROPS and _is_plain_data(value):
                    yield name, value
                else:
                    yield from _props_within(value)
        case list() | dict():
            for child in node.values() if isinstance(node, dict) else node:
                yield from _props_within(child)


def _is_plain_data(value: Json) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(first)


def unflattened(table: list[Json]) -> Json:
    """Nuxt lists every value once, and writes a member as its index. An entry can refer to itself."""
    values_left = MAX_VALUES

    def value_at(index: Json, depth: int) -> Json:
        nonlocal values_left
        values_left -= 1
        if not isinstance(index, int) or not 0 <= index < len(table) or depth > MAX_DEPTH or values_left < 0:
            return None
        match table[index]:
            case ["Date" | "BigInt", str(text)]:
                return text
            case ["Set", *members]:
                return [value_at(member, depth + 1) for member in members if values_left > 0]
            case [str(), wrapped, *_]:
                return value_at(wrapped, depth + 1)
            case list(members):
                return [value_at(member, depth + 1) for member in members if values_left > 0]
            case dict(members):
                return {name: value_at(member, depth + 1) for name, member in members.items() if values_left > 0}
            case scalar:
                return scalar

    return value_at(0, 0)
