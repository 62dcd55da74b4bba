"""Comparing JSON with the shape that was learned for it. `Success.shape` says how one is written."""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

from trodden.engine.jsonpath import EACH_ITEM, EACH_VALUE, Json, JsonPath, spell

_ITEMS_CHECKED = 20
_TYPES = {bool: "boolean", int: "integer", float: "number", Decimal: "number", str: "string", list: "array"}


@dataclass
class Fit:
    is_xml: bool = False
    """Any element may then be repeated."""
    held: set[JsonPath] = field(default_factory=set)
    """Fields that are as they were learned."""
    broken: dict[JsonPath, str] = field(default_factory=dict)

    @property
    def fits(self) -> bool:
        """Whether most of it held. A site changes a field now and then, but with most gone it is another answer."""
        return len(self.held) >= len(self.broken)

    @property
    def drift(self) -> tuple[str, ...]:
        return tuple(f"{spell(path) or 'the answer'} {change}" for path, change in sorted(self.broken.items()))

    def compare(self, value: Json, shape: Json, path: JsonPath = ()) -> "Fit":
        if shape is None or (value is None and path):  # A few samples cannot show that a field is never null.
            return self
        if self.is_xml and isinstance(value, list) and not isinstance(shape, list):
            shape = [shape]
        expected = shape if isinstance(shape, str) else "array" if isinstance(shape, list) else "object"
        found = "null" if value is None else _TYPES.get(type(value), "object")
        if found != expected and _loosely(found) not in _loosely(expected).split(" or "):
            self.broken[path] = f"was {expected}, and is now {found}"
        elif isinstance(shape, dict):
            self._compare_fields(value, shape, path)
        elif isinstance(shape, list) and value and shape[0] is not None:
            for item in value[:_ITEMS_CHECKED]:
                self.compare(item, shape[0], (*path, EACH_ITEM))
        else:
            self.held.add(path)
        return self

    def _compare_fields(self, value: dict[str, Json], shape: dict[str, Json], path: JsonPath) -> None:
        for name, child in shape.items():
            if name == EACH_VALUE:
                for each in islice(value.values(), _ITEMS_CHECKED):
                    self.compare(each, child, (*path, name))
            elif (key := name.removesuffix("?")) in value:
                self.compare(value[key], child, (*path, key))
            elif key == name:
                self.broken[(*path, key)] = "is gone"


def _loosely(type_name: str) -> str:
    return type_name.replace("integer", "number")


def is_hollow(value: Json, shape: Json) -> bool:
    """Whether it is like `{"data": {"order": null}}` or `{"id": null}`, where there was always an order."""
    if value is None:
        return isinstance(shape, dict | list)
    if not isinstance(value, dict) or not isinstance(shape, dict) or value.get("id") is not None:
        return False
    if "id" in value and "id" in shape:
        return True
    parts = [(value[key], child) for key, child in shape.items() if key in value and isinstance(child, dict)]
    has_rows = any(value.get(key) for key, child in shape.items() if isinstance(child, list))
    return bool(parts) and not has_rows and len(value) <= len(parts) + 2 and all(is_hollow(*part) for part in parts)
