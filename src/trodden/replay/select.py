"""Trimming an answer to the paths that a caller wants: `total`, `items[].owner.name`, `items[].{id,price}`."""

import re
from collections.abc import Iterable

from trodden.engine.jsonpath import EACH_ITEM, Json
from trodden.model.errors import BadInput

type Selection = dict[str, Selection]
"""The keys to keep, each with what to keep of its value. An empty one keeps all."""

_PATH = re.compile(r"(?P<stem>[^{},]*)(?:\{(?P<keys>[^{}]+)\})?")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*\})")


def read_paths(texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each single path, with its keys. Lists need no `[]`: a key is looked for in each of their items."""
    paths = {}
    for text in (part.strip() for each in texts for part in _COMMA_OUTSIDE_BRACES.split(each)):
        found = _PATH.fullmatch(text)
        if not text or not found:
            raise BadInput("A path to select looks like total, items[].name or items[].{id,name}.")
        stem, keys = found.groups()
        for path in [f"{stem}{key.strip()}" for key in keys.split(",")] if keys else [stem]:
            paths[path] = tuple(key for key in path.replace(EACH_ITEM, ".").split(".") if key)
    return paths


def select(data: Json, paths: dict[str, tuple[str, ...]]) -> tuple[Json, tuple[str, ...]]:
    """The data in its own shape with only those paths, and the paths that matched nothing."""
    unmatched = tuple(text for text, keys in paths.items() if not _matches(data, keys))
    return _kept(data, _selection(list(paths.values()))), unmatched


def _selection(paths: list[tuple[str, ...]]) -> Selection:
    if () in paths:
        return {}
    return {key: _selection([path[1:] for path in paths if path[0] == key]) for key, *_ in paths}


def _kept(value: Json, selection: Selection) -> Json:
    if selection and isinstance(value, list):
        return [_kept(item, selection) for item in value]
    if selection and isinstance(value, dict):
        return {key: _kept(value[key], inner) for key, inner in selection.items() if key in value}
    return value


def _matches(value: Json, keys: tuple[str, ...]) -> bool:
    if not keys:
        return True
    if isinstance(value, list):
        return not value or any(_matches(item, keys) for item in value)
    return isinstance(value, dict) and keys[0] in value and _matches(value[keys[0]], keys[1:])
