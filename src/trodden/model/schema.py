"""The structure of JSON values, without any of their data."""

from decimal import Decimal

from msgspec import Struct

from trodden.engine.jsonpath import Json


class Schema(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """No types means that nothing is known, so anything fits."""

    types: frozenset[str] = frozenset()
    """JSON Schema's names: null, boolean, integer, number, string, array, object."""
    format: str | None = None
    properties: dict[str, "Schema"] = {}
    required: frozenset[str] = frozenset()
    items: "Schema | None" = None
    values: "Schema | None" = None
    """Set for a map, whose keys are data. A record has `properties` instead."""

    @property
    def lists_objects(self) -> bool:
        return self.items is not None and bool(self.items.properties)


UNKNOWN = Schema()
STRING = Schema(types=frozenset({"string"}))
INTEGER = Schema(types=frozenset({"integer"}))

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    str: "string",
    list: "array",
}


def json_schema(schema: Schema) -> dict[str, Json]:
    """The schema in JSON Schema 2020-12, as OpenAPI 3.1 and MCP take it."""
    document: dict[str, Json] = {}
    if types := sorted(schema.types):
        document["type"] = types[0] if len(types) == 1 else types
    if schema.format:
        document["format"] = schema.format
    if schema.properties:
        document["properties"] = {name: json_schema(child) for name, child in schema.properties.items()}
    if schema.required:
        document["required"] = sorted(schema.required)
    if "array" in schema.types:
        document["items"] = json_schema(schema.items or UNKNOWN)
    if schema.values is not None:
        document["additionalProperties"] = json_schema(schema.values)
    return document


def type_of(value: Json) -> str:
    """JSON Schema's name for the value's type."""
    return _TYPE_NAMES.get(type(value), "object")
