"""Comparing an answer with the schema that was learned for it."""

from dataclasses import dataclass, field
from itertools import islice

from trodden.model.jsonpath import EACH_ITEM, EACH_VALUE, Json, JsonPath, spell
from trodden.model.schema import Schema, type_of

_ITEMS_CHECKED = 20
_NUMBERS = frozenset({"integer", "number"})


@dataclass(slots=True)
class Fit:
    held: set[JsonPath] = field(default_factory=set)
    """Fields that are as they were learned."""
    broken: dict[JsonPath, str] = field(default_factory=dict)

    @property
    def fits(self) -> bool:
        """A site changes a field now and then. With most of them gone, this is some other answer."""
        return len(self.held) >= len(self.broken)

    @property
    def drift(self) -> tuple[str, ...]:
        return tuple(f"{spell(path) or 'the answer'} {change}" for path, change in sorted(self.broken.items()))


def compare(value: Json, schema: Schema) -> Fit:
    fit = Fit()
    _compare(value, schema, (), fit)
    return fit


def _compare(value: Json, schema: Schema, path: JsonPath, fit: Fit) -> None:
    expected = schema.types - {"null"}
    # A few samples cannot show that a field is never null.
    if not expected or (value is None and (path or "null" in schema.types)):
        return
    found = type_of(value)
    if found not in expected and not (found in _NUMBERS and expected & _NUMBERS):
        fit.broken[path] = f"was {' or '.join(sorted(expected))}, and is now {found}"
    elif isinstance(value, dict):
        _compare_object(value, schema, path, fit)
    elif isinstance(value, list) and value and schema.items:
        for item in value[:_ITEMS_CHECKED]:
            _compare(item, schema.items, (*path, EACH_ITEM), fit)
    else:
        fit.held.add(path)


def _compare_object(value: dict[str, Json], schema: Schema, path: JsonPath, fit: Fit) -> None:
    if schema.values:
        for child in islice(value.values(), _ITEMS_CHECKED):
            _compare(child, schema.values, (*path, EACH_VALUE), fit)
    for key, child_schema in schema.properties.items():
        if key in value:
            _compare(value[key], child_schema, (*path, key), fit)
        elif key in schema.required:
            fit.broken[(*path, key)] = "is gone"
