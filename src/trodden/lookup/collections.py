"""Routes that serve many kinds of thing, such as `/items/{collection}`, taken as one route for each kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from trodden.content.names import singular
from trodden.content.spelling import id_kind
from trodden.engine.jsonpath import Json, leaves
from trodden.engine.templates import parameter_names
from trodden.lookup.inputs import Call
from trodden.lookup.sources import is_item, kind_of
from trodden.lookup.words import Words, nouns
from trodden.model.route import Route
from trodden.model.words import word_set

_CONTAINERS = word_set("collection content document entity entry item model object record resource row table")
_MOST_IN_COMMON = 0.7


class Collection(NamedTuple):
    route: Route
    """With the collection's name in its path, and an id of its own."""
    shared: Route
    """The route that is called."""
    inputs: dict[str, Json]
    """The input that picks the collection."""
    kind: Words
    calls: list[Call]


def collections_of(route: Route, calls: Sequence[Call]) -> Iterator[Collection]:
    """None unless the visit shows that it gives several kinds, which are plurals or the address's only nouns."""
    for name in parameter_names(route.path)[:1] if route.only_reads else ():
        by_value: dict[str, list[Call]] = defaultdict(list)
        for call in calls:
            by_value[str(call.inputs.get("path", {}).get(name, ""))].append(call)
        are_words = all(value[:1].isalpha() and not id_kind(value) for value in by_value)
        are_kinds = _CONTAINERS.issuperset(kind_of(route)) or all(singular(value) != value for value in by_value)
        is_whole_segment = f"{{{name}}}" in route.path
        are_several = _differ(route, name, by_value) if len(by_value) > 1 else _is_a_section(route)
        if are_words and are_kinds and is_whole_segment and by_value and are_several:
            for value, own in by_value.items():
                path = route.path.replace(f"{{{name}}}", value)
                named = replace(route, id=f"{route.id} {value}", path=path)
                yield Collection(named, route, {name: value}, _kind(route, value, own), own)


def _differ(route: Route, name: str, by_value: dict[str, list[Call]]) -> bool:
    """Data differs in its fields. A page's name comes before an action, as in `/{name}/list`, and not last."""
    if route.kind == "page":
        following = route.path.partition(f"{{{name}}}/")[2].partition("/")[0]
        return following.isalpha()
    fields = [{path for call in calls for path, _ in leaves(call.answer)} for calls in by_value.values()]
    return any(a and b and len(a & b) <= _MOST_IN_COMMON * min(len(a), len(b)) for a, b in combinations(fields, 2))


def _is_a_section(route: Route) -> bool:
    """Whether it is a table below a word that is no plural, as `/ipam/vlans` is and `/tags/recipes` is not."""
    before = route.path.rstrip("/").rpartition("/")[0].rpartition("/")[2]
    layouts = route.wrapper.layouts if route.wrapper else ()
    is_a_table = any(listing and listing.headings for each in layouts for listing in (each.rows, *each.lists))
    return (
        is_a_table and route.path.count("{") == 1 and is_item(route) and before.isalpha() and singular(before) == before
    )


def _kind(route: Route, value: str, calls: Sequence[Call]) -> Words:
    """A page's heading may part what the address runs together: "List Vehicle" for `vehicleview`."""
    headings = (call.answer["headings"] for call in calls if route.kind == "page" and call.answer)
    words = (word for each in headings for word in nouns(" ".join(each[:1])))
    return next(((word,) for word in words if len(word) > 3 and value.lower().startswith(word)), nouns(value))
