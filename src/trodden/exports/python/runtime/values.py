"""Reading and writing values by path. `[]` stands for each item of a list, and `{*}` for each value of a map."""

import json
from typing import Any, NamedTuple

import httpx2

from trodden.exports.python.runtime.pages import Page


class _Answer(NamedTuple):
    response: httpx2.Response
    data: Any

    def value(self, source: tuple[str, ...]) -> Any:
        """The last value at that spot, or None."""
        place, *path = source
        if place == "header":
            return self.response.headers.get(path[0])
        if isinstance(self.data, Page):
            return self.data.value_named(path[-1]) if path else None
        return next(reversed(_values_at(self.data, tuple(path))), None)


def _values_at(value: Any, path: tuple[str, ...]) -> list[Any]:
    if not path:
        return [value]
    if isinstance(value, dict):
        children = [child for key, child in value.items() if path[0] in (key, "{*}")]
    else:
        children = value if isinstance(value, list) and path[0] == "[]" else []
    return [found for child in children for found in _values_at(child, path[1:])]


def _with_value(holder: Any, path: tuple[str, ...], value: Any) -> Any:
    if not path:
        return value
    if path[0] == "[]":
        return [_with_value(holder[0] if holder else None, path[1:], value)]
    fields = dict(holder or {})
    return fields | {path[0]: _with_value(fields.get(path[0]), path[1:], value)}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
