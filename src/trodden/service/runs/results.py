"""A site's data as a run's result: always an object, and bounded."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, islice

import msgspec

from trodden.engine.formats import Format, format_rows
from trodden.engine.jsonpath import Json
from trodden.replay.select import read_paths, select
from trodden.service.runs.requests import RunRequest
from trodden.service.runs.views import Run

_CHARACTERS_FOR_AN_ITEM = 200
_KEYS_FOR_AN_ITEM = 20


def set_result(run: Run, data: Json, request: RunRequest) -> None:
    """Make the data the run's result. A list goes under `items`, and paths to select may begin there or in the list."""
    if request.format not in (None, "json") and isinstance(data, list):
        return _set_text(run, data, request.format, request.max_characters)
    if not request.rows and (paths := read_paths(request.paths)):
        from_outside = all(keys[:1] == ("items",) for keys in paths.values())
        data, unmatched = select(as_object(data) if from_outside else data, paths)
        run.select_missing = list(unmatched) or None
    whole = as_object(data)
    run.result = bounded(whole, request.max_characters)
    run.truncated = run.result is not whole or None
    return None


def _set_text(run: Run, rows: list[Json], form: Format, characters: int) -> None:
    """Make the formatted rows the result. Text that is too long is cut between two rows."""
    lines = list(format_rows(rows, form))
    fitting = bisect_right(list(accumulate(map(len, lines))), characters)
    run.result, run.truncated = {"value": "".join(lines[:fitting])}, fitting < len(lines) or None


def as_object(data: Json) -> dict[str, Json] | None:
    if data is None or isinstance(data, dict):
        return data
    return {"items": data} if isinstance(data, list) else {"value": data}


def bounded(value: Json, characters: int) -> Json:
    """The value itself if it fits. Otherwise its lists, maps and texts are cut, so that it keeps its shape."""
    if _length(value) <= characters:
        return value
    too_many = bisect_left(range(characters), True, key=lambda items: _length(_cut(value, items)) > characters)
    return _cut(value, too_many - 1)


def _cut(value: Json, items: int) -> Json:
    match value:
        case str():
            return value[: items * _CHARACTERS_FOR_AN_ITEM]
        case list():
            return [_cut(item, items) for item in value[:items]]
        case dict():
            return {key: _cut(item, items) for key, item in islice(value.items(), items * _KEYS_FOR_AN_ITEM)}
    return value


def _length(value: Json) -> int:
    return len(msgspec.json.encode(value).decode())
