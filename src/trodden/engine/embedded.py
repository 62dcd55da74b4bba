"""Rows that a JSON answer holds within a string, as HTML or as calls for the page's script to run."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from html import unescape
from typing import NamedTuple

from trodden.engine.exact import exact_number
from trodden.engine.jsonpath import Json
from trodden.engine.wrapper import unused_name

_CALL_START = re.compile(r"\s*(?:[\w$]+\.)*([A-Za-z_$][\w$]*)\(\s*")
_NEXT_ARGUMENT = re.compile(r"\s*,\s*")
_CALL_END = re.compile(r"\s*\)\s*;")
_WHOLE_ELEMENT = re.compile(r"\s*<([a-z]+)[\s>].*</\1>\s*", re.DOTALL)
_ANY_TAG = re.compile(r"<[^<>]*>")
_LEAST_PLAIN_ROWS = 3


class ScriptCall(NamedTuple):
    function: str
    arguments: list[Json]
    source: str


def as_document(fragment: str) -> str:
    """A parser drops the rows of a table that come without one."""
    return f"<table>{fragment}</table>" if re.match(r"\s*<t(?:r|body|head)[\s>]", fragment) else fragment


def with_called_rows(data: Json, functions: Collection[str] | None = None) -> Json:
    """The data with the calls of these functions moved into `records`, or of those that look as if they add rows.

    `{"run": "list.add(7, {\\"to\\": \\"Ann\\"});"}` gives `{"run": "", "records": {"add": [{"id": 7, "to": "Ann"}]}}`.
    """
    if not isinstance(data, dict) or "records" in data or "id" in data:
        return data
    for key, text in data.items():
        if isinstance(text, str) and (calls := list(_script_calls(text))) and _is_whole(text, calls):
            names = _adding_rows(calls) if functions is None else functions
            records = {
                name: [row for call in calls if call.function == name for row in _rows_in(call.arguments)]
                for name in names
            }
            rest = "".join(call.source for call in calls if call.function not in names).strip()
            return data | {key: rest, "records": records} if records else data
    return data


def _script_calls(text: str) -> Iterator[ScriptCall]:
    """The calls at the start of the text, as far as all their arguments are JSON."""
    decoder, position = json.JSONDecoder(parse_float=exact_number), 0
    while start := _CALL_START.match(text, position):
        arguments, position = [], start.end()
        while not (end := _CALL_END.match(text, position)):
            try:
                argument, position = decoder.raw_decode(text, position)
            except (ValueError, RecursionError):
                return
            arguments.append(argument)
            position = comma.end() if (comma := _NEXT_ARGUMENT.match(text, position)) else position
        position = end.end()
        yield ScriptCall(start[1], arguments, text[start.start() : position])


def _is_whole(text: str, calls: list[ScriptCall]) -> bool:
    return sum(len(call.source) for call in calls) == len(text.rstrip())


def _adding_rows(calls: list[ScriptCall]) -> list[str]:
    """The functions that take a key and an object, or a list of objects, or else the same values for several keys."""
    by_function = defaultdict(list)
    for call in calls:
        by_function[call.function].append(call.arguments)

    def adds_rows(each_call: list[list[Json]]) -> bool:
        keys = {each[0] for each in each_call if each[1:] and isinstance(each[0], str | int)}
        if len(keys) == len(each_call):
            return len(keys) >= _LEAST_PLAIN_ROWS or all(isinstance(each[1], dict) for each in each_call)
        return any(each and each[0] and _is_list_of_objects(each[0]) for each in each_call) or (
            len(each_call) > 1 and all(each and isinstance(each[0], dict) for each in each_call)
        )

    return [function for function, each_call in by_function.items() if adds_rows(each_call)]


def _is_list_of_objects(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _rows_in(arguments: list[Json]) -> list[Json]:
    if not arguments or _is_list_of_objects(arguments[0]):
        return arguments[0] if arguments else []
    row: dict[str, Json] = {}
    for position, argument in enumerate(arguments):
        named = argument if isinstance(argument, dict) else {f"value_{position}" if position else "id": argument}
        for name, value in named.items():
            if name not in row or row[name] != _shown(value):
                row[unused_name(name, row)] = _shown(value)
    return [row]


def _shown(value: Json) -> Json:
    """A cell is written into the page as HTML, so this is what a person sees of it."""
    if not isinstance(value, str):
        return value
    text = " ".join(_ANY_TAG.sub(" ", value).split()) if _WHOLE_ELEMENT.fullmatch(value) else value
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)
