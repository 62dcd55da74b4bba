"""Paths into JSON values: a tuple of keys, with wildcards for lists and maps."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Json: TypeAlias = Any
JsonPath: TypeAlias = tuple[str, ...]

EACH_ITEM = "[]"
EACH_VALUE = "{*}"
EACH_KEY = "{key}"
WILDCARDS = frozenset({EACH_ITEM, EACH_VALUE, EACH_KEY})

_HOLDERS = (dict, list)


def values_at(value: Json, path: JsonPath) -> Iterator[Json]:
    """Everything that the path leads to, in document order."""
    if not path:
        yield value
        return
    for child in _children(value, path[0]):
        yield from values_at(child, path[1:])


def _children(value: Json, step: str) -> list[Json]:
    if isinstance(value, list):
        return value if step == EACH_ITEM else []
    if not isinstance(value, dict):
        return []
    if step == EACH_VALUE:
        return list(value.values())
    if step == EACH_KEY:
        return list(value)
    return [value[step]] if step in value else []


def leaves(value: Json, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Json]]:
    """Every scalar in the value, with its path."""
    if isinstance(value, dict):
        for key, child in value.items():
            if isinstance(child, _HOLDERS):
                yield from leaves(child, (*path, key))
            else:  # A generator for each scalar would take most of the time.
                yield (*path, key), child
    elif isinstance(value, list):
        item_path = (*path, EACH_ITEM)
        for child in value:
            yield from leaves(child, item_path)
    else:
        yield path, value


def with_value(holder: Json, path: JsonPath, value: Json) -> Json:
    """A copy of the holder with the value put at the path. A list on the way ends up with that one item."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if step == EACH_ITEM:
        first = holder[0] if isinstance(holder, list) and holder else None
        return [with_value(first, rest, value)]
    fields = holder if isinstance(holder, dict) else {}
    return fields | {step: with_value(fields.get(step), rest, value)}


def with_map_as_rows(data: Json, path: JsonPath) -> Json:
    """Where the path leads to a map of objects, they become rows that each have their `key`."""
    held = next(values_at(data, path), None)
    if isinstance(held, dict) and all(isinstance(row, dict) for row in held.values()):
        return with_value(data, path, [{"key": key} | row for key, row in held.items()])
    return data


def last_key(path: JsonPath) -> str:
    """The nearest field name: `id` for both `items[].id` and `id[]`."""
    for step in reversed(path):
        if step not in WILDCARDS:
            return step
    return ""


def spell(path: JsonPath) -> str:
    """The path as people write it: `items[].owner.id`."""
    return "".join(step if step == EACH_ITEM else f".{step}" for step in path).removeprefix(".")
