"""What a route's recipe expects of an answer: what success looks like, and where a list says that it ends."""

from collections.abc import Iterable, Iterator

from trodden.engine.body_errors import STATUS_NAME
from trodden.engine.jsonpath import EACH_VALUE, Json, JsonPath, last_key
from trodden.engine.protocols import has_an_id
from trodden.engine.recipe import Pagination, Success
from trodden.engine.templates import PLACEHOLDER, anonymous, match
from trodden.graph.dependencies import recorded_values, scalar_slots
from trodden.graph.paging import NEXT_CURSORS, NEXT_LINKS, SIZES, fields_in, plain_name
from trodden.model.edges import Paging
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set

_WRAPPERS_ROUND_A_LIST = 3
_TOTALS = word_set("""
    total totalcount totalentries totalitems totalresults totalrecords totalelements totalrows totalhits totalsize
    numfound nbhits odatacount recordsfiltered
""")
_PAGE_COUNTS = word_set("pages totalpages pagecount lastpage numpages nbpages")
_MORE = word_set("hasmore hasnext hasnextpage more moreresults istruncated truncated")


def success_of(route: Route, pages: Iterable[Route], pagination: Pagination | None) -> Success:
    worked = {status: answer for status, answer in route.answers.items() if 200 <= status < 400}
    answer = route.success
    if answer is None:
        return Success()
    redirects = {_generalised(each, route, pages) for answer in worked.values() for each in answer.redirects}
    marks = answer.marks or ()
    if route.kind != "page" and "html" not in answer.media_type:
        marks = tuple(mark for mark in marks if _is_status(route, answer.schema, mark[0], pagination))
    is_a_page = route.wrapper and not route.wrapper.within
    shape = None if "null" in answer.schema.types or is_a_page else shape_of(answer.schema)
    signs = tuple(sorted(answer.login_signs)) if route.role == "read" and route.carries_login else ()
    confirmed = {digest for each in worked.values() for digest in each.confirmations}
    wordings = tuple(sorted(answer.wordings if route.role == "read" else confirmed))
    return Success(tuple(sorted(worked)), answer.media_type, shape, marks, tuple(sorted(redirects)), signs, wordings)


def shape_of(schema: Schema) -> Json:
    """The schema as `Success.shape` writes it."""
    types = schema.types - {"null"}
    if types == {"array"}:
        return [shape_of(schema.items or UNKNOWN)]
    if types != {"object"}:
        return " or ".join(sorted(types)) or None
    is_sure = {key for key, child in schema.properties.items() if key in schema.required and "null" not in child.types}
    fields = {key + "?" * (key not in is_sure): shape_of(child) for key, child in schema.properties.items()}
    return fields | ({EACH_VALUE: shape_of(schema.values)} if schema.values else {})


def pagination_of(route: Route, paging: Paging | None) -> Pagination | None:
    """None unless the route answers with a list."""
    schema = route.success.schema if route.success else UNKNOWN
    if route.role != "read":
        return None
    rows = paging.items if paging and paging.items is not None else _list_in(schema, _WRAPPERS_ROUND_A_LIST)
    if route.wrapper:
        rows = route.wrapper.rows_path or (rows if paging else None)
    elif route.kind == "page" and not paging:
        rows = None
    if paging is None and rows is None:
        return None
    beside = dict(_beside(schema, rows)) if route.kind != "page" else {}

    def named(names: frozenset[str], kind: str) -> JsonPath:
        fitting = (path for path, each in beside.items() if plain_name(path[-1]) in names and kind in each.types)
        return next(fitting, ())

    slots = {plain_name(last_key(slot)): slot for slot in scalar_slots(route)}
    known: dict[str, Json] = {
        "rows": rows,
        "size": paging.size.path if paging and paging.size else _size_slot(route, slots),
        "total": named(_TOTALS, "integer"),  # Not a bare `count`, which may be that of one page.
        "page_count": named(_PAGE_COUNTS, "integer"),
        "more": named(_MORE, "boolean"),
    }
    if paging:
        following = (paging.next.place, *paging.next.path) if paging.next else ()
        slot = paging.slot.path if paging.slot else ()
        if paging.style == "offset" and known["size"]:
            sizes = (each for each in recorded_values(route, known["size"]) if str(each).isdecimal())
            known["usual_size"] = max(sizes, key=int, default=None)
        return Pagination(
            style=paging.style, slot=slot, first=paging.first, next=following, suffix=paging.suffix, **known
        )
    return _unturned(route, beside, slots, known)


def fills_the_table_of(page: Route, read: Route) -> bool:
    """Whether the page made that call, and its rows have most of what the page's table has headings for."""
    if read.kind != "api" or read is page or read.success is None or set(page.page_urls).isdisjoint(read.page_urls):
        return False
    layouts, schema = page.wrapper.layouts if page.wrapper else (), read.success.schema
    headings = {plain_name(column.heading) for each in layouts if each.rows for column in each.rows.columns} - {""}
    rows = (each.items for each in (schema, *(child for _, child in fields_in(schema))) if each.items)
    return any(2 * len(headings & {*map(plain_name, each.properties)}) > max(len(headings) - 1, 2) for each in rows)


def _unturned(route: Route, beside: dict[JsonPath, Schema], slots: dict[str, JsonPath], known: Json) -> Pagination:
    """Paging that the visit never used. A cursor is tried under its own name, and counts only if new rows come."""
    for path, schema in beside.items():
        name, words = plain_name(path[-1]), [word for word in split_words(path[-1]) if word not in ("next", "end")]
        is_a_link = schema.format == "uri" or (not words and "object" not in schema.types)
        if name in NEXT_LINKS and "next" in "".join(path[-2:]).lower() and is_a_link:
            return Pagination(next=("body", *path), **known)
        if name in NEXT_CURSORS and schema.types & {"string", "integer", "null"} and words:
            is_camel = "_" not in path[-1]
            asked_as = words[0] + "".join(map(str.title, words[1:])) if is_camel else "_".join(words)
            slot = slots.get("".join(words), ("body" if route.encoding else "query", asked_as))
            return Pagination(style="cursor", slot=slot, next=("body", *path), **known)
    return Pagination(**known)


def _size_slot(route: Route, slots: dict[str, JsonPath]) -> JsonPath:
    sizes = (slot for name, slot in slots.items() if name in SIZES)
    return next((slot for slot in sizes if all(str(each).isdecimal() for each in recorded_values(route, slot))), ())


def _beside(schema: Schema, rows: JsonPath | None) -> Iterator[tuple[JsonPath, Schema]]:
    """The fields outside the list, those nearest to it first. What is inside another object with an id is its own."""
    others = [path for path, each in fields_in(schema) if "id" in each.properties and path != (rows or ())[: len(path)]]
    fields = ((path, each) for path, each in fields_in(schema) if not any(path[: len(o)] == o for o in others))
    return iter(sorted(fields, key=lambda found: found[0][:-1] != (rows or ())[:-1]))


def _list_in(schema: Schema, depth: int) -> JsonPath | None:
    """The one list of a wrapper such as `{"data": {"items": […], "total": 3}}`. A record with an id is no wrapper."""
    if "array" in schema.types:
        return ()
    if not depth or has_an_id(schema.properties):
        return None
    fields = {key: child for key, child in schema.properties.items() if key not in ("errors", "warnings")}
    if any(child.lists_objects for child in fields.values()):  # Bare words beside them say something of the rows.
        fields = {key: child for key, child in fields.items() if not (child.items and child.items.types == {"string"})}
    found = [(key, *path) for key, child in fields.items() if (path := _list_in(child, depth - 1)) is not None]
    return found[0] if len(found) == 1 else None


def _is_status(route: Route, schema: Schema, path: JsonPath, pagination: Pagination | None) -> bool:
    """Whether a field that never varied speaks of the call, and not of an object that was there before it."""
    if not path or path[-1] == "__typename":
        return route.role == "write" or bool(path)
    holders = [schema]
    for key in path[:-1]:
        holders.append(holders[-1].properties.get(key, UNKNOWN))
    if route.role == "write":
        is_of_an_object = any("id" in each.properties for each in holders) or len(holders[-1].properties) > 6
        is_an_edit = route.method != "POST" or route.path.rstrip("/").endswith("}") or route.encoding == "graphql"
        return not (is_of_an_object and is_an_edit)
    carries_more = any(each.properties.keys() - {key} for each, key in zip(holders, path, strict=True))
    is_in_an_envelope = not any("id" in each.properties for each in holders) and len(schema.properties) <= 8
    is_outermost = all(len(each.properties) == 1 for each in holders[:-1])
    is_plain = is_outermost or (STATUS_NAME.search(path[-1]) is not None and len(holders[-1].properties) <= 4)
    return carries_more and is_in_an_envelope and is_plain and route.encoding != "graphql"


def _generalised(redirect: str, route: Route, pages: Iterable[Route]) -> str:
    """A recorded redirect with the template of the page that it led to, or with the write's own parameters open."""
    path, _, query = redirect.partition("?")
    concrete = PLACEHOLDER.sub("0", path)
    fitting = [page.path for page in pages if match(page.path, concrete) is not None]
    if fitting:
        return f"{anonymous(min(fitting, key=lambda each: (each.count('+}'), each.count('{'))))}?{query}"
    own = {str(value) for example in route.examples for value in example.get("path", {}).values()}
    return "/".join("{}" if segment in own else segment for segment in path.split("/")) + f"?{query}"
