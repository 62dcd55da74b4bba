"""Filling a caller's JSON Schema from data, by the names of its fields alone. Nothing is guessed."""

from collections.abc import Iterator

from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.engine.rows import as_number
from trodden.model.errors import BadInput
from trodden.model.words import split_words, word_set

_DEEPEST = 12
_ENVELOPES = word_set("data fields records result state")
_ABSENT = object()


def fill_schema(schema: dict[str, Json], data: Json) -> tuple[Json, list[str]]:
    """What the data has for the schema, and the names of the fields that it lacks, or has several values for."""
    filler = _Filler(schema)
    value = filler.value(schema, data, "", 0)
    return (None, [*filler.missing] or ["$"]) if value is _ABSENT else (value, [*filler.missing])


class _Filler:
    def __init__(self, root: dict[str, Json]) -> None:
        self._root = root
        self.missing: dict[str, None] = {}

    def value(self, schema: Json, data: Json, path: str, depth: int) -> Json:
        if depth > _DEEPEST:
            return _ABSENT
        schema = self._resolved(schema)
        if "properties" in schema:
            return self._object(schema, data, path, depth)
        if "array" not in _types(schema):
            return _scalar(schema, data)
        rows = data if isinstance(data, list) else self._only_list(schema, data)
        if rows is None:
            return _ABSENT
        items = [self.value(schema.get("items"), row, f"{path}[]", depth + 1) for row in rows]
        return _ABSENT if any(item is _ABSENT for item in items) else items

    def _object(self, schema: dict[str, Json], data: Json, path: str, depth: int) -> Json:
        filled = {}
        for name, member in _mapping(schema["properties"]).items():
            place, named = f"{path}.{name}".lstrip("."), _nearest(data, name)
            if not named and "array" in _types(self._resolved(member)):
                named = [rows] if (rows := self._only_list(self._resolved(member), data)) is not None else []
            is_plain = bool(named) and all(each == named[0] for each in named)
            value = self.value(member, named[0], place, depth + 1) if is_plain else _ABSENT
            if value is _ABSENT:
                self.missing[place] = None
            else:
                filled[name] = value
        return filled or _ABSENT

    def _only_list(self, schema: dict[str, Json], data: Json) -> list[Json] | None:
        """The one list whose rows have every field that the schema's items name."""
        names = _mapping(self._resolved(schema.get("items")).get("properties", {}))
        lists = (value for level in _levels(data) for value in level if isinstance(value, list) and value)
        fitting = [rows for rows in lists if names and all(_nearest(rows[0], name) for name in names)]
        return fitting[0] if len(fitting) == 1 else None

    def _resolved(self, schema: Json) -> dict[str, Json]:
        """Without a reference, and of an optional type the type itself."""
        schema = schema if isinstance(schema, dict) else {}
        if isinstance(choices := schema.get("anyOf"), list):
            schema = _mapping(next((each for each in choices if each != {"type": "null"}), {}))
        if isinstance(reference := schema.get("$ref"), str):
            schema = self._root
            for step in reference.split("/")[1:]:
                schema = _mapping(schema.get(step))
        return _mapping(schema)


def _mapping(value: Json) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise BadInput("That is not a JSON Schema, or it refers to a definition that it lacks.")
    return value


def _types(schema: dict[str, Json]) -> list[Json]:
    kind = schema.get("type")
    return kind if isinstance(kind, list) else [kind] if kind else []


def _levels(data: Json) -> Iterator[list[Json]]:
    """The data, then what it wraps, and so on. The `name` of a thing's owner, or of a row, is not the thing's."""
    level = [data]
    while level:
        yield level
        level = [child for value in level if isinstance(value, dict) for child in _wrapped(value)]


def _wrapped(fields: dict[str, Json]) -> list[Json]:
    only_wraps = all(isinstance(value, dict | list) for value in fields.values())
    return [value for key, value in fields.items() if only_wraps or key in _ENVELOPES or isinstance(value, list)]


def _nearest(data: Json, name: str) -> list[Json]:
    """The values of the fields with that name that lie least deep. `unitPrice` is `unit_price`."""
    for level in _levels(data):
        fields = (field for value in level if isinstance(value, dict) for field in value.items())
        if named := [value for key, value in fields if split_words(key) == split_words(name)]:
            return named
    return []


def _scalar(schema: dict[str, Json], value: Json) -> Json:
    types = _types(schema)
    kinds = {"string": str, "boolean": bool, "object": dict, "null": type(None)}
    if not types or any(isinstance(value, kind) for name, kind in kinds.items() if name in types):
        return value
    number = as_number(value)
    if number is not None and number == int(number) and ("integer" in types or "number" in types):
        return int(number)
    if number is not None and "number" in types:
        return number if isinstance(value, str) else value
    return as_text(value) if number is not None and "string" in types else _ABSENT
