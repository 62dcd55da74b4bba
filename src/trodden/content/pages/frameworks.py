"""The formats in which Next.js and Nuxt embed a page's data."""

import re
from collections.abc import Sequence

from trodden.content.pages.literals import bracketed, json_value
from trodden.engine.jsonpath import Json

MAX_VALUES = 100_000
MAX_DEPTH = 40

_FLIGHT_CHUNK = re.compile(r"self\.__next_f\.push\(")


def flight_stream(scripts: Sequence[str]) -> str:
    """What Next.js's inline scripts push, piece by piece."""
    chunks = []
    for script in scripts:
        if call := _FLIGHT_CHUNK.search(script):
            match json_value(bracketed(script, call.end()) or ""):
                case [1, str(chunk)]:
                    chunks.append(chunk)
    return "".join(chunks)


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
