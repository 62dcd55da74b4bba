"""How a list goes on: by cursor, by link, or by counting pages or items."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from trodden.engine.jsonpath import EACH_ITEM, JsonPath, last_key, values_at
from trodden.model.edges import CURSOR_WITH_SUFFIX, Binding, Edge, Paging, Source
from trodden.model.evidence import Flow, Merge
from trodden.model.route import Route, Slot
from trodden.model.schema import Schema
from trodden.model.words import split_words, word_set

_CURSORS = word_set(
    "after afterid before beforeid bookmark continuation continuationtoken continue cursor endingbefore lastid"
    " marker maxid next nextcursor nextpagetoken nexttoken pagecursor pagetoken scrollid sinceid startcursor"
    " startingafter startkey"
)
_PAGES = word_set("currentpage p page paged pageindex pageno pagenum pagenumber pg")
_OFFSETS = word_set("firstresult from offset pageoffset skip start startat startindex")
SIZES = word_set("count first hitsperpage limit maxresults pagelimit pagesize perpage rows size take top")
NEXT_CURSORS = _CURSORS - {"before", "startcursor"} | {"endcursor", "nextpage"}
NEXT_LINKS = word_set("href next nextlink nextpage nextpageurl nexturl odatanextlink")
_DEEPEST = 4


def paging_edges(routes: Mapping[str, Route], flows: Iterable[Flow], merge: Merge) -> Iterator[Edge]:
    cursor_flows: dict[str, list[Flow]] = defaultdict(list)
    for flow in flows:
        if _called(flow.slot) in _CURSORS or plain_name(last_key(flow.source.path)) in NEXT_CURSORS:
            cursor_flows[flow.producer].append(flow)
    for route in routes.values():
        answer = route.success
        if answer is None or route.effect != "read" or (not route.seen and route.provenance != "spec"):
            continue
        slots = list(_slots(route))
        items = _items(answer.schema)
        paging = (
            _by_seen_cursor(route, cursor_flows[route.id])
            or _by_count(route, slots, merge.pager_params.get(route.id, frozenset()), has_list=items is not None)
            or (_by_named_cursor(slots, answer.schema) if route.kind == "api" else None)
            or _by_range(route)
            or _by_link(route, answer.schema, has_header="link_header" in merge.traits.get(route.id, ()))
        )
        if paging is not None:
            size = next((each for each in slots if _called(each) in SIZES), None)
            bindings = (Binding(paging.next, paging.slot),) if paging.next and paging.slot else ()
            paging = replace(paging, size=size, items=items)
            yield Edge(type="pagination", producer=route.id, consumer=route.id, bindings=bindings, paging=paging)


def _by_seen_cursor(route: Route, flows: Sequence[Flow]) -> Paging | None:
    """A value of one answer asked for the next, of the same route or of one that serves the later pages."""

    def is_passed_on(flow: Flow) -> bool:
        return EACH_ITEM not in flow.source.path and plain_name(last_key(flow.source.path)) in NEXT_CURSORS

    usable = [
        flow
        for flow in flows
        if flow.slot.place != "path"
        and flow.source.place != "request"
        and _called(flow.slot) not in _PAGES | _OFFSETS
        and (flow.consumer == route.id or is_passed_on(flow))
    ]
    best = min(
        usable,
        key=lambda flow: (flow.consumer != route.id, not is_passed_on(flow), len(flow.source.path)),
        default=None,
    )
    if best is None:
        return None
    decorated = filter(None, map(CURSOR_WITH_SUFFIX.fullmatch, _recorded(route, best.slot)))
    suffix = next((each["suffix"] for each in decorated if EACH_ITEM in best.source.path), "")
    continues_at = None if best.consumer == route.id else best.consumer
    return Paging(style="cursor", slot=best.slot, next=best.source, suffix=suffix, continues_at=continues_at)


def _by_count(route: Route, slots: Sequence[Slot], pager_params: frozenset[str], *, has_list: bool) -> Paging | None:
    for slot in slots if has_list or route.kind == "page" else ():
        numbers = _numbers(route, slot)
        if numbers is None:
            continue
        name = _called(slot)
        if name in _PAGES or (slot.name in pager_params and name not in _OFFSETS and numbers):
            return Paging(style="page", slot=slot, first=0 if 0 in numbers else 1)
        if name in _OFFSETS and max(numbers, default=0) < 1_000_000:  # A larger `from` or `start` is a time.
            return Paging(style="offset", slot=slot, first=1 if min(numbers, default=0) == 1 else 0)
    return None


def _by_range(route: Route) -> Paging | None:
    """The `Range` header asks for rows, as in `0-9` or `items=0-9`."""
    slot = Slot("header", "range")
    is_counted = any(re.fullmatch(r"(?:\w+=)?\d{1,9}-\d{1,9}", text) for text in _recorded(route, slot))
    return Paging(style="range", slot=slot) if is_counted else None


def _by_named_cursor(slots: Sequence[Slot], schema: Schema) -> Paging | None:
    """The recording stopped at the first page, but the request and the answer both have a cursor."""
    slot = next((each for each in slots if _called(each) in _CURSORS - {"before"}), None)
    path = next((path for path, _ in fields_in(schema) if plain_name(path[-1]) in NEXT_CURSORS), None)
    return Paging(style="cursor", slot=slot, next=Source("body", path)) if slot and path else None


def _by_link(route: Route, schema: Schema, *, has_header: bool) -> Paging | None:
    if has_header:
        return Paging(style="link", next=Source("header", ("link",)))
    for path, field in fields_in(schema):
        says_next = any("next" in step.lower() for step in path[-2:]) and plain_name(path[-1]) in NEXT_LINKS
        if says_next and field.format == "uri":
            return Paging(style="link", next=Source("body", path))
    return None


def _slots(route: Route) -> Iterator[Slot]:
    for param in route.params:
        if param.place != "header":
            yield Slot(param.place, param.name)
            yield from (Slot(param.place, param.name, path) for path, _ in fields_in(param.schema))


def _recorded(route: Route, slot: Slot) -> list[str]:
    found = (values_at(example.get(slot.place, {}), (slot.name, *slot.inner)) for example in route.examples)
    return [str(value) for value in itertools.chain.from_iterable(found) if value not in (None, "")]


def _numbers(route: Route, slot: Slot) -> set[int] | None:
    """The slot's recorded values; None unless they are whole numbers."""
    texts = _recorded(route, slot)
    return {int(text) for text in texts} if all(text.isdecimal() and len(text) < 19 for text in texts) else None


def fields_in(schema: Schema) -> Iterator[tuple[JsonPath, Schema]]:
    """Those outside any list, the shallowest first."""
    level: list[tuple[JsonPath, Schema]] = [((), schema)]
    for _ in range(_DEEPEST):
        level = [((*path, key), child) for path, parent in level for key, child in parent.properties.items()]
        yield from level


def _items(schema: Schema) -> JsonPath | None:
    """The list that is paged: the one with the richest rows."""
    lists = [(path, each) for path, each in (((), schema), *fields_in(schema)) if "array" in each.types]
    best = max(lists, key=lambda found: len(found[1].items.properties) + 1 if found[1].items else 0, default=None)
    return best and best[0]


def _called(slot: Slot) -> str:
    """`page[number]` and `{"page": {"number": 2}}` are both `pagenumber`."""
    *outer, name = (plain_name(step) for step in (slot.name, *slot.inner))
    return f"page{name}" if outer[-1:] == ["page"] and name in ("number", "size") else name


def plain_name(name: str) -> str:
    return "".join(split_words(name))
