"""Names that their place shows to be the site's structure, for sites whose scripts the captures do not hold.

`"sort": "vessel"` makes `vessel` a data value, and `"owner": "ann"` does the same for `ann`. What tells them apart is
that `vessel` is one field among others of a record, while `ann` is a key in `{"ann": 3, "bob": 5}`.
"""

import re
from collections.abc import Iterator, Sequence

from trodden.model.route import Route
from trodden.model.schema import Schema
from trodden.sharing.screening.documents import selected_fields
from trodden.sharing.screening.screen import Screen
from trodden.sharing.validity import slots_of

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_CAMEL_CASE = re.compile(r"[a-z]+(?:[A-Z][a-z]+)+")
_PLURAL = re.compile(r"[a-z_-]{3,}[^aiosu]s")
_BEFORE_A_COLLECTION = re.compile(r"|api|rest|v\d+|\{.*\}")


def own_names(routes: Sequence[Route], screen: Screen) -> set[str]:
    names: set[str] = set()
    for route in routes:
        names.update(_collection_name(route), _written_by_code(route))
        names.update(_record_fields({p.name: p.schema for p in route.params if p.place != "path"}, screen))
        for schema in (*(param.schema for param in route.params), *(a.schema for a in route.answers.values())):
            names.update(_field_names(schema, screen, in_list=False))
    return names


def _written_by_code(route: Route) -> Iterator[str]:
    yield from (slot.name for slot in slots_of(route) if slot.place == "header")
    yield from filter(None, [route.operation])
    yield from selected_fields(route.document)


def is_uniform(schema: Schema) -> bool:
    """All fields have one type, as the values of a map do."""
    return len({field.types - {"null"} for field in schema.properties.values()} - {frozenset()}) <= 1


def _field_names(schema: Schema, screen: Screen, *, in_list: bool) -> Iterator[str]:
    fields = schema.properties
    repeats = in_list and len(schema.required) > 1
    in_code_style = len(fields) > 1 and all(_CAMEL_CASE.fullmatch(name) or screen.is_structure(name) for name in fields)
    if repeats or in_code_style or not is_uniform(schema):
        yield from _record_fields(fields, screen)
    if repeats:
        yield from (name for name in fields if " " in name and not screen.hits_name(name))
    for child in (*fields.values(), *filter(None, [schema.values])):
        yield from _field_names(child, screen, in_list=False)
    if schema.items:
        yield from _field_names(schema.items, screen, in_list=True)


def _record_fields(fields: dict[str, Schema], screen: Screen) -> Iterator[str]:
    """Several bare values with one schema are the columns of a pivot: `{"day": "Mon", "ann": 3, "bob": 5}`."""
    names = [name for name in fields if _IDENTIFIER.fullmatch(name)]
    doubtful = {name: fields[name] for name in names if screen.hits_name(name) and not _CAMEL_CASE.fullmatch(name)}
    schemas = list(doubtful.values())
    for name in names:
        schema = doubtful.get(name)
        if schema is None or (name.islower() and ("string" in schema.types or schemas.count(schema) == 1)):
            yield name


def _collection_name(route: Route) -> Iterator[str]:
    """`ferries`, where `/v2/ferries` answers with a list whose records each say `"type": "ferries"`."""
    *_, before, last = ["", *route.path.rstrip("/").split("/")]
    if route.kind == "api" and route.success and _PLURAL.fullmatch(last) and _BEFORE_A_COLLECTION.fullmatch(before):
        answer = route.success.schema
        if any("array" in schema.types for schema in (answer, *answer.properties.values())):
            yield last
