"""What an answer is about, once its wrappers are taken off."""

from typing import NamedTuple

from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set

_ENVELOPE_WORDS = word_set("""
    cursor extensions has jsonrpc limit links meta next offset ok page pages pagination per prev previous success
    total typename
""")
_ENVELOPE_FIELDS = word_set("code count error errors id message size status")


class Content(NamedTuple):
    record: Schema
    """The one thing in the answer, or each of the things that it lists."""
    is_list: bool = False


def content_of(route: Route) -> Content:
    schema = route.success.schema if route.success else UNKNOWN
    return _page_content(schema) if route.kind == "page" else _unwrapped(schema)


def _unwrapped(schema: Schema) -> Content:
    if "array" in schema.types or schema.values is not None:
        item = schema.items or schema.values or UNKNOWN
        return Content(item.properties.get("node", item), is_list=True)
    payload = {name: child for name, child in schema.properties.items() if not _is_envelope(name)}
    nested = [child for child in payload.values() if not child.types.isdisjoint(("array", "object"))]
    return _unwrapped(nested[0]) if len(payload) == len(nested) == 1 else Content(schema)


def _is_envelope(name: str) -> bool:
    return name in _ENVELOPE_FIELDS or not _ENVELOPE_WORDS.isdisjoint(split_words(name))


def _page_content(schema: Schema) -> Content:
    fields = schema.properties.get("fields", UNKNOWN)
    lists = schema.properties.get("records", UNKNOWN).properties.values()
    row = max((each.items or UNKNOWN for each in lists), key=lambda each: len(each.properties), default=UNKNOWN)
    return Content(row, is_list=True) if len(row.properties) > len(fields.properties) else Content(fields)
