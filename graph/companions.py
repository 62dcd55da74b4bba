"""Fields that only work together, such as a filter's value, its operator, and the flag that turns filters on.

Being sent together shows nothing: a person may have picked two filters at once. Their names or their form must say so.
"""

import re
from collections.abc import Iterator

from trodden.content.spelling import id_kind
from trodden.engine.jsonpath import Json, JsonPath
from trodden.model.route import Param, Route
from trodden.model.words import split_words, word_set

_NAME_PIECE = re.compile(r"[^\[\].]+")
_OPERATOR_WORDS = word_set("cmp comparator comparison cond condition op oper operator")
_PART_WORDS = _OPERATOR_WORDS | word_set("col column field string text val value")
_TOKEN = re.compile(r"[a-z_.-]{1,40}|[^\w\s]{1,3}")


def companions_of(route: Route, param: Param) -> tuple[tuple[JsonPath, Json], ...]:
    """The optional fields that every call with this one also had, and that it needs. None stands for: ask."""
    calls = [each[param.place] for each in route.examples if param.name in each.get(param.place, {})]
    others = (each for each in route.params if each.place == param.place and each is not param and not each.required)
    if not calls or param.place not in ("query", "body") or (param.field and route.role == "write"):
        return ()
    always = (each for each in others if all(each.name in fields for fields in calls))
    return tuple(found for each in always for found in _as_companion(route, param, each, calls))


def _as_companion(
    route: Route, param: Param, other: Param, calls: list[dict[str, Json]]
) -> Iterator[tuple[JsonPath, Json]]:
    slot, values = (other.place, other.name), [fields[other.name] for fields in calls]
    key = _pieces(param.name)[1:][-1:]
    if key and all(key[0] in (each if isinstance(each, list) else [each]) for each in values):
        yield slot, key  # As `fields[]=status` goes with `values[status]`.
    elif _are_of_one_condition(param.name, other.name):
        is_fixed = all(each == values[0] for each in values) and _is_syntax(other.name, values[0])
        yield slot, values[0] if is_fixed and route.role == "read" else None
    elif other.field and other.field.type == "flag" and len(recorded := _values(route, other)) == 1:
        yield slot, recorded.pop()


def _are_of_one_condition(name: str, other: str) -> bool:
    """As are `op[status]` and `v[status][]`, `where[0][field]` and `where[0][value]`, or `price` and `price_op`."""
    mine, theirs = _pieces(name), _pieces(other)
    if len(mine) == len(theirs) == 2 and mine[1] == theirs[1] and not mine[1].isdecimal():
        return not _OPERATOR_WORDS.isdisjoint((mine[0], theirs[0]))
    words = [split_words(each) for each in (name, other)]
    stems = [[word for word in each if word not in _PART_WORDS] for each in words]
    is_numbered = len(mine) > 2 and mine[:-1] == theirs[:-1] and mine[-2].isdecimal()
    return is_numbered or (stems[0] == stems[1] != [] and words[0] != words[1])


def _is_syntax(name: str, value: Json) -> bool:
    """Whether it says how to compare, or which field, and is not what the person looked for."""
    says_how = not (_OPERATOR_WORDS | {"col", "column", "field"}).isdisjoint(split_words(name))
    return says_how and isinstance(value, str) and _TOKEN.fullmatch(value) is not None and not id_kind(value)


def _values(route: Route, param: Param) -> set[str]:
    return {str(fields[param.name]) for each in route.examples if param.name in (fields := each.get(param.place, {}))}


def _pieces(name: str) -> list[str]:
    return _NAME_PIECE.findall(name)
