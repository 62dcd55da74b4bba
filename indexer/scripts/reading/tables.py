"""Objects that list routes: an API's endpoints by name, and the pages of a client-side router."""

import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from trodden.indexer.scripts.javascript.calls import returned
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.values import Function, Record, Text, Values, as_text, either, only
from trodden.indexer.scripts.reading.addresses import address_of, split_method
from trodden.indexer.scripts.reading.requests import Request

MAX_TABLE_ENTRIES = 400
MAX_ROUTER_DEPTH = 8

PAGE_PATH = re.compile(rb"""path["']?:\s?["'`]""")
_PAGE_KEYS = frozenset(
    {
        *("element", "component", "Component", "components", "children", "lazy", "loadChildren", "loadComponent"),
        *("redirect", "redirectTo", "getParentRoute", "render", "exact"),
    }
)
_OBJECT = frozenset({"object"})


def table_entries(js: Evaluator, record: Record) -> Iterator[Request]:
    """The URLs of `{users: "/api/users", user: id => …}`. Only traffic can show that they are an API's."""
    if _is_page(record):
        return
    if "query" in record.fields:  # An endpoint of RTK Query, which reads unless it says otherwise.
        for text in only(Text, urls_in(js, js.field(record, "query"))):
            yield Request("{query}", text, "GET", "verb")
        return
    outermost = record.node
    while js.source.parent(outermost).type == "pair":
        outermost = js.source.parent(js.source.parent(outermost))
    for key in islice(record.fields, MAX_TABLE_ENTRIES):
        if key not in ("to", "href", "src", "link") and b"/" in _spelling(js, record.fields[key][0]):
            for text in only(Text, urls_in(js, js.field(record, key))):
                method, url = split_method(text)
                yield Request(f"{{{js.source.reference(outermost)}}}", url, method, "verb" if method else "none")


def urls_in(js: Evaluator, values: Values) -> Values:
    """The values themselves, and what those that are functions return."""
    return either(returned(js, value, None) if isinstance(value, Function) else (value,) for value in values)


def _spelling(js: Evaluator, node: Node) -> bytes:
    return js.source.data[node.start_byte : min(node.end_byte, node.start_byte + 300)]


def page_templates(js: Evaluator) -> set[str]:
    """The routes of React Router, Vue Router, Angular and their like, with nested paths joined."""
    pages = set()
    for position in js.source.matches(PAGE_PATH):
        with js.source.attempt():
            node = js.source.enclosing(js.source.at(position), _OBJECT)
            if node and any(map(_is_page, only(Record, js.of(node)))) and (page := _page_path(js, node)):
                pages.add(page)
    return pages


def _is_page(record: Record) -> bool:
    return "path" in record.fields and "method" not in record.fields and not _PAGE_KEYS.isdisjoint(record.fields)


def _page_path(js: Evaluator, node: Node) -> str | None:
    path = ""
    holders = (above for above in (node, *js.source.ancestors(node)) if above.type == "object")
    for holder in islice(holders, MAX_ROUTER_DEPTH):
        for record in filter(_is_page, only(Record, js.of(holder))):
            address = address_of(as_text(next(iter(js.field(record, "path")), Text(()))))
            if address is None or address.base or "//" in address.path:
                return None
            path = f"{address.path.rstrip('/')}/{path}" if address.path else path
        if path.startswith("/"):
            break
    return "/" + path.strip("/")
