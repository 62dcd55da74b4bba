"""Schemas as Python types. Records of the same structure share one `TypedDict`."""

import keyword
from collections.abc import Iterable

import inflection

from trodden.exports.python.source import INDENT, TYPE_NAMES, Names, call, lines, mapping, pascal_case, string
from trodden.model.schema import UNKNOWN, Schema

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


def argument_type(schema: Schema) -> str:
    """An object may be any mapping, since a recording seldom shows all the fields that a site takes."""
    if schema.format == "binary":
        return "tuple[str, bytes]"
    members = _scalars(schema)
    if "array" in schema.types:
        members.append(f"list[{argument_type(schema.items or UNKNOWN)}]")
    if "object" in schema.types:
        members.append("Mapping[str, Any]")
    return " | ".join(members) or "Any"


class AnswerTypes:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.definitions: list[str] = []
        """Each comes after those that it uses."""
        self._names = Names(reserved)
        self._records: dict[tuple[tuple[str, str], ...], str] = {}

    def annotation(self, schema: Schema, name: str, owner: str = "") -> str:
        """A field that was only ever null may hold anything."""
        members = _scalars(schema)
        if "array" in schema.types:
            members.append(f"list[{self.annotation(schema.items or UNKNOWN, inflection.singularize(name), owner)}]")
        if "object" in schema.types:
            members.append(self._object(schema, name, owner))
        return " | ".join([*members, "None"] if "null" in schema.types else members) if members else "Any"

    def _object(self, schema: Schema, name: str, owner: str) -> str:
        if schema.values or not schema.properties:
            values = UNKNOWN if schema.properties else schema.values or UNKNOWN
            return f"dict[str, {self.annotation(values, inflection.singularize(name), owner)}]"
        fields = {key: self.annotation(child, key, name) for key, child in schema.properties.items()}
        fields |= {key: f"NotRequired[{fields[key]}]" for key in fields.keys() - schema.required}
        structure = tuple(sorted(fields.items()))
        if structure not in self._records:
            longer = f"{owner} record" if name in owner else f"{owner} {name}"
            chosen = self._names.take(pascal_case(name, "record"), pascal_case(longer, "record"))
            self._records[structure] = chosen
            self.definitions.append("\n".join(_definition(chosen, fields)))
        return self._records[structure]


def _scalars(schema: Schema) -> list[str]:
    types = schema.types - {"integer"} if "number" in schema.types else schema.types
    return [python for name, python in _SCALARS.items() if name in types]


def _definition(name: str, fields: dict[str, str]) -> list[str]:
    if all(map(_suits_a_class, fields)):
        return [f"class {name}(TypedDict):", *(f"{INDENT}{key}: {annotation}" for key, annotation in fields.items())]
    return lines(call(f"{name} = TypedDict", string(name), mapping(fields.items())))


def _suits_a_class(key: str) -> bool:
    """In a class, `__typename` would be mangled, and `Order` or `list` would hide a type."""
    plain = key.isascii() and key.isidentifier() and key.removeprefix("_")[:1].islower()
    return plain and not keyword.iskeyword(key) and key not in TYPE_NAMES
