"""Inferring schemas from samples, joining them, and comparing them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce

from msgspec.structs import replace

from trodden.content.spelling import is_field_name, string_format
from trodden.engine.jsonpath import EACH_ITEM, EACH_KEY, EACH_VALUE, Json, JsonPath
from trodden.model.schema import UNKNOWN, Schema, type_of

MAX_DEPTH = 16
MAX_SAMPLES = 300
MAX_FIELDS = 200
_ALIKE_VALUES_OF_A_MAP = 8
_ACKNOWLEDGEMENT = frozenset({"ok", "success", "status", "result", "message", "error", "errors", "code", "detail"})


def infer(samples: Sequence[Json], is_data: Callable[[str], bool] = lambda _: False, depth: int = 0) -> Schema:
    """The schema that all samples fit. `is_data` knows keys that are data, which make their object a map."""
    samples = samples[:MAX_SAMPLES]
    types = _without_subsumed(frozenset(map(type_of, samples)))
    formats = {string_format(sample) for sample in samples if type(sample) is str and sample}
    text_format = formats.pop() if len(formats) == 1 else None
    if depth >= MAX_DEPTH or types.isdisjoint(("array", "object")):
        return _leaf(types, text_format)

    def child(values: Sequence[Json]) -> Schema:
        return infer(values, is_data, depth + 1)

    items = [item for sample in samples if type(sample) is list for item in sample[:MAX_SAMPLES]]
    objects = [sample for sample in samples if type(sample) is dict]
    fields = _by_key(objects)
    is_map = _is_map(fields, is_data)
    return Schema(
        types=types,
        format=text_format,
        items=child(items) if items else None,
        values=child([value for values in fields.values() for value in values]) if is_map else None,
        properties={} if is_map else {key: child(fields[key]) for key in sorted(fields)},
        required=frozenset(() if is_map else (key for key, values in fields.items() if len(values) == len(objects))),
    )


@cache
def _leaf(types: frozenset[str], text_format: str | None) -> Schema:
    """There are few, and a long capture would hold millions of copies."""
    return Schema(types=types, format=text_format)


def _by_key(objects: Iterable[dict[str, Json]]) -> dict[str, list[Json]]:
    fields: dict[str, list[Json]] = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            fields[key].append(value)
    return fields


def _is_map(fields: dict[str, list[Json]], is_data: Callable[[str], bool]) -> bool:
    if not fields:
        return False
    if len(fields) > MAX_FIELDS or 2 * sum(not is_field_name(key) for key in fields) > len(fields):
        return True
    firsts = {key: values[0] for key, values in fields.items()}
    if len({type(value) for value in firsts.values()}) > 1:
        return False
    if any(map(is_data, fields)):
        return True
    if not all(type(value) is dict and value for value in firsts.values()):
        return False
    # {"ann": {"login": "ann"}}: each object is filed under its own id.
    if all(key in value.values() for key, value in firsts.items()):
        return True
    return len(fields) >= _ALIKE_VALUES_OF_A_MAP and len({frozenset(value) for value in firsts.values()}) == 1


def _without_subsumed(types: frozenset[str]) -> frozenset[str]:
    return types - {"integer"} if "number" in types else types


def join(one: Schema, other: Schema) -> Schema:
    """The schema that fits what either fits. The order of joins makes no difference."""
    if one == other or not other.types:
        return one
    if not one.types:
        return other
    formats = {schema.format for schema in (one, other) if "string" in schema.types}
    objects = [schema for schema in (one, other) if "object" in schema.types]
    properties = {
        key: join(one.properties.get(key, UNKNOWN), other.properties.get(key, UNKNOWN))
        for key in sorted(one.properties.keys() | other.properties.keys())
    }
    values = _join_optional(one.values, other.values)
    is_map = values is not None
    return Schema(
        types=_without_subsumed(one.types | other.types),
        format=formats.pop() if len(formats) == 1 else None,
        items=_join_optional(one.items, other.items),
        values=None if values is None else reduce(join, properties.values(), values),
        properties={} if is_map else properties,
        required=frozenset.intersection(*(each.required for each in objects)) if objects else frozenset(),
    )


def with_repeats(schema: Schema) -> Schema:
    """The schema of XML, where what was ever repeated is always a list, and an empty element is no text."""
    properties = {key: with_repeats(child) for key, child in schema.properties.items()}
    if "array" not in schema.types:
        return replace(schema, types=schema.types - ({"string"} if properties else set()), properties=properties)
    alone = replace(schema, types=schema.types - {"array"}, items=None)
    return Schema(types=frozenset({"array"}), items=with_repeats(join(schema.items or UNKNOWN, alone)))


def _join_optional(one: Schema | None, other: Schema | None) -> Schema | None:
    return (one or other) if one is None or other is None else join(one, other)


def columns(values: Sequence[Json], schema: Schema, path: JsonPath = ()) -> Iterator[tuple[JsonPath, list[Json]]]:
    """The strings and integers at each path, map keys among them."""
    if scalars := [value for value in values if type(value) is str or type(value) is int]:
        yield path, scalars
    if schema.items is not None:
        items = [item for value in values if type(value) is list for item in value]
        yield from columns(items, schema.items, (*path, EACH_ITEM))
    if "object" not in schema.types:
        return
    objects = [value for value in values if type(value) is dict]
    if schema.values is not None:
        yield (*path, EACH_KEY), [key for each in objects for key in each]
        yield from columns([value for each in objects for value in each.values()], schema.values, (*path, EACH_VALUE))
    for key, child in schema.properties.items():
        yield from columns([each[key] for each in objects if key in each], child, (*path, key))


def outline(schema: Schema, depth: int = 2, path: JsonPath = ()) -> frozenset[JsonPath]:
    """The paths of the fields near the top, by which answers are compared."""
    found: set[JsonPath] = set()
    for step, child in ((EACH_ITEM, schema.items), (EACH_VALUE, schema.values)):
        if child is not None:
            found |= outline(child, depth, (*path, step))
    for key, child in schema.properties.items() if depth else ():
        found |= {(*path, key)} | outline(child, depth - 1, (*path, key))
    return frozenset(found)


def says_something(schema: Schema) -> bool:
    """`{"ok": true}` and `{"items": [], "total": 0}` could have come from any route."""
    lists = [child for child in (schema, *schema.properties.values()) if "array" in child.types]
    if lists and len(schema.properties) <= len(lists) + 3 and all(each.items is None for each in lists):
        own_fields = [child for child in schema.properties.values() if "string" in child.types]
        if not own_fields:
            return False
    return sum(path[-1].lower() not in _ACKNOWLEDGEMENT for path in outline(schema)) >= 2
