"""Finding the read that shows an edit's object, so that the fields which the caller leaves out keep their values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from trodden.engine.jsonpath import JsonPath
from trodden.engine.recipe import Producer
from trodden.engine.templates import anonymous
from trodden.graph.dependencies import producer_for
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema

IF_MATCH = ("header", "if-match")

_WRAPPERS = 2
_ALIKE = 0.8


def current_values(
    write: Route, reads: Iterable[Route], subjects_of: Callable[[Route], list[JsonPath]]
) -> dict[JsonPath, Producer]:
    """By slot, where the object has the value that the write would replace. Empty unless the write is an edit."""
    body = Schema(properties={param.name: param.schema for param in write.params if param.place == "body"})
    best: dict[JsonPath, Producer] = {}
    for read in reads if body.properties and write.method != "DELETE" else ():
        if read.kind != "api" or read.method == "OPTIONS" or read.origin != write.origin or not read.success:
            continue
        subjects = subjects_of(read)
        producer = producer_for(read, subjects, write, "body", ())
        ids = {ours for _, ours in producer.passes}
        is_same_path = not read.operation and _address(read) == _address(write)
        in_path = {("path", param.name) for param in write.params if param.place == "path"}
        if len(ids) < len(subjects) or not in_path <= ids or not (ids or is_same_path):
            continue
        for slot, fields in _records(body, ("body",)):
            for path, held in _records(read.success.schema, ()):
                found = {(*slot, key): (*path, *at) for key, at in _shared(fields, held) if (*slot, key) not in ids}
                is_edit = is_same_path or _answers_with(write, held) or _replaces(write, read, len(found), fields)
                if is_edit and len(found) > len(best):
                    is_sent_back_whole = len(found) >= _ALIKE * len(held.properties) and "id" in fields.properties
                    whole = {slot: path} if is_sent_back_whole and write.encoding == "json" else {}
                    best = {each: replace(producer, path=at) for each, at in (whole | found).items()}
    return best


def version_tag(
    write: Route, reads: Iterable[Route], subjects_of: Callable[[Route], list[JsonPath]]
) -> Producer | None:
    """Where a write's `If-Match` comes from: the `ETag` of what a GET of the same address gives now (RFC 9110)."""
    is_conditional = any((each.place, each.name) == IF_MATCH and each.default != "*" for each in write.params)
    for read in reads if is_conditional else ():
        if (read.method, read.origin, _address(read), read.operation) == ("GET", write.origin, _address(write), None):
            producer = producer_for(read, subjects_of(read), write, "header", ("etag",))
            return producer if len(producer.passes) == len(subjects_of(read)) else None
    return None


def _records(schema: Schema, path: JsonPath, depth: int = _WRAPPERS) -> Iterator[tuple[JsonPath, Schema]]:
    """The object itself, and those that it may only be a wrapper of. One that has an id is no wrapper."""
    if schema.properties:
        yield path, schema
    for key, child in (
        schema.properties.items() if depth and (path[:1] == ("body",) or "id" not in schema.properties) else ()
    ):
        yield from _records(child, (*path, key), depth - 1)


def _shared(sent: Schema, held: Schema) -> Iterator[tuple[str, JsonPath]]:
    """The fields that the object has in the form in which they are sent. `owner_id` may be `owner.id` there."""
    for key, schema in sent.properties.items():
        owner = held.properties.get(key.removesuffix("_id").removesuffix("Id"), UNKNOWN)
        if key in held.properties and _is_compatible(schema, held.properties[key]):
            yield key, (key,)
        elif key not in held.properties and "id" in owner.properties:
            yield key, (key.removesuffix("_id").removesuffix("Id"), "id")


def _is_compatible(sent: Schema, held: Schema) -> bool:
    one, other = (each.types & {"object", "array"} for each in (sent, held))
    if not sent.types - {"null"} or not held.types - {"null"}:
        return True
    return one == other and _is_compatible(sent.items or UNKNOWN, held.items or UNKNOWN)


def _answers_with(write: Route, held: Schema) -> bool:
    """Whether the write answers with the object that the read shows, and is not one that makes a copy of it."""
    answers = _records(write.success.schema, ()) if write.success and 201 not in write.answers else ()
    keys = held.properties.keys()
    return any(len(keys & each.properties) >= _ALIKE * len(keys | each.properties) for _, each in answers)


def _replaces(write: Route, read: Route, shared: int, sent: Schema) -> bool:
    """Whether its method replaces, at the read's address or below it, or it sends several of the object's fields."""
    is_below = _address(write).startswith(_address(read)) and not read.operation
    makes_one = 201 in write.answers or (write.success is not None and "id" in write.success.schema.properties)
    sends_most = shared >= 2 and shared + 1 >= _ALIKE * len(sent.properties) and not makes_one
    return (write.method in ("PUT", "PATCH") and is_below) or sends_most


def _address(route: Route) -> str:
    return anonymous(route.path).rstrip("/")
