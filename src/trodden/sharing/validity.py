"""What a route in a manifest must be like. The writer withholds a route that is not, and the reader refuses it."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from trodden.content.bodies import legacy_charset
from trodden.engine.jsonpath import Json
from trodden.engine.templates import PLACEHOLDER, parameter_names
from trodden.engine.wrapper import PageLayout
from trodden.model.route import Route, Selector, Slot, route_id
from trodden.model.schema import Schema
from trodden.model.urls import origin_of
from trodden.sites.selectors import is_css_selector

MEDIA_TYPE = re.compile(r"[\w.+-]{1,64}/[\w.+-]{1,128}", re.ASCII)
SCHEME_PREFIX = re.compile(r"(?:[A-Za-z][A-Za-z-]{0,19}[ =:]){1,2}")
HOST_AND_PORT = re.compile(r"(?:[\w-][\w.-]{0,252}|\[[0-9a-f:.]{2,45}\])(?::\d{1,5})?")

_METHOD = re.compile(r"\*|[A-Z][A-Z_-]{0,31}")
_PATH_TEXT = re.compile(r"/(?!/)[^\x00-\x20\x7f?#\\{}]{0,4000}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,200}", re.ASCII)
_COOKIE_NAME = re.compile(r"[^\x00-\x20\x7f;=]{1,400}")
_XML_NAME = re.compile(r"[^\W\d][\w.:-]{0,199}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SET_BY_THE_CLIENT = frozenset({"host", "connection", "content-length", "cookie", "transfer-encoding", "upgrade"})
_JSON_TYPES = frozenset({"null", "boolean", "integer", "number", "string", "array", "object"})
_PERSISTED_QUERY_IDS = ("doc_id", "documentId", "queryId")
_LONGEST_PROSE = 4000
_DEEPEST_SCHEMA = 110


def fault_in(route: Route) -> str | None:
    """The first thing wrong with the route, in words that repeat none of it."""
    return next((fault for is_sound, fault in _checks(route) if not is_sound), None)


def is_prose(text: str) -> bool:
    return len(text) <= _LONGEST_PROSE and not _CONTROL_CHARACTER.search(text)


def slots_of(route: Route) -> list[Slot]:
    inputs = (Slot(param.place, param.name) for param in route.params)
    return [*inputs, *(each.slot for each in route.credentials), *(each.slot for each in route.selectors)]


def protocol_members(envelope: dict[str, Json]) -> dict[str, Json]:
    """Of a message's other members, those that are the protocol's: a version, a query's id, or how it is laid out."""
    kept = {
        name: envelope[name]
        for name in ("jsonrpc", "action", *_PERSISTED_QUERY_IDS)
        if isinstance(envelope.get(name), str)
    }
    match envelope:
        case {"extensions": {"persistedQuery": {"version": int(version), "sha256Hash": str(digest)}}}:
            kept["extensions"] = {"persistedQuery": {"version": version, "sha256Hash": digest}}
    kept |= {flag: True for flag in ("batch", "json", "void") if envelope.get(flag) is True}
    if _is_layout(envelope.get("layout"), _DEEPEST_SCHEMA):
        kept["layout"] = envelope["layout"]
    return kept


def _is_layout(layout: Json, depth: int) -> bool:
    match layout:
        case [str(tag), dict(attributes), list(children)] if depth:
            has_names = all(_XML_NAME.fullmatch(name) for name in (tag, *attributes))
            has_texts = all(isinstance(value, str) and is_prose(value) for value in attributes.values())
            return has_names and has_texts and all(_is_layout(child, depth - 1) for child in children)
    return False


def _is_selector(selector: Selector, route: Route) -> bool:
    """Whether a selector is valid and named by the route's operation, by which the role is judged."""
    slot, is_soap = selector.slot, route.encoding == "xml" and selector.slot == Slot("header", "soapaction")
    is_stated = is_soap or f".{selector.value}." in f".{route.operation}."
    return is_stated and is_prose(selector.value) and slot.place in ("query", "header", "body") and not slot.inner


def _checks(route: Route) -> Iterator[tuple[object, str]]:
    yield _METHOD.fullmatch(route.method), "its method is not a word"
    yield _is_origin(route.origin), "its origin is not a web origin"
    yield _is_template(route.path), "its path is not a template"
    yield route.id == route_id(route.site, route.method, route.origin, route.path, route.operation), "its id is wrong"
    yield is_prose(route.description) and is_prose(route.operation or ""), "its text is too long, or is not text"
    yield all(_is_slot(slot, route.path) for slot in slots_of(route)), "it has an input that cannot be sent"
    yield all(not c.prefix or SCHEME_PREFIX.fullmatch(c.prefix) for c in route.credentials), "a prefix is not a scheme"
    media_types = filter(None, (route.content_type, *(answer.media_type for answer in route.answers.values())))
    yield all(map(MEDIA_TYPE.fullmatch, media_types)), "a media type is not one"
    yield all(_is_selector(each, route) for each in route.selectors), "a selector is not its operation's"
    yield route.charset == legacy_charset(route.charset), "its charset is unknown"
    yield ("layout" in route.envelope) == (route.encoding == "xml"), "its XML has no layout"
    yield not route.document or route.encoding == "graphql", "it has a document and is not GraphQL"
    yield route.envelope == protocol_members(route.envelope), "its message has members that are not the protocol's"
    schemas = (*(param.schema for param in route.params), *(answer.schema for answer in route.answers.values()))
    yield all(_is_schema(schema, _DEEPEST_SCHEMA) for schema in schemas), "a schema is not valid, or is too deep"
    yield all(map(_is_page_layout, route.wrapper.layouts if route.wrapper else ())), "a CSS selector is not one"


def _is_page_layout(layout: PageLayout) -> bool:
    lists = [*filter(None, [layout.rows]), *layout.lists]
    columns = [*layout.fields, *(column for each in lists for column in each.columns)]
    selectors = [layout.root, *layout.ignored, *layout.marks, *(each.rows for each in lists)]
    selectors += [each.headings for each in lists if each.headings] + [f"p {each.selector}" for each in columns]
    names = [each.name for each in lists] + [each.name for each in columns]
    return all(map(is_prose, [*selectors, *names])) and all(map(is_css_selector, selectors))


def _is_origin(origin: str) -> bool:
    try:
        return origin_of(origin) == origin and HOST_AND_PORT.fullmatch(origin.partition("://")[2]) is not None
    except ValueError:
        return False


def _is_template(path: str) -> bool:
    names = parameter_names(path)
    filled = PLACEHOLDER.sub("x", path)
    has_names = all(names) and len(set(names)) == len(names) and all(map(is_prose, names))
    climbs = not {".", ".."}.isdisjoint(map(unquote, filled.split("/")))
    return has_names and not climbs and _PATH_TEXT.fullmatch(filled) is not None


def _is_slot(slot: Slot, path: str) -> bool:
    place, name = slot.place, slot.name
    if place == "header":
        return _HEADER_NAME.fullmatch(name) is not None and name.lower() not in _SET_BY_THE_CLIENT
    if place == "cookie":
        return _COOKIE_NAME.fullmatch(name) is not None
    return name in parameter_names(path) if place == "path" else is_prose(name)


def _is_schema(schema: Schema, depth: int) -> bool:
    children = (*schema.properties.values(), *filter(None, (schema.items, schema.values)))
    is_sound = depth > 0 and schema.types <= _JSON_TYPES and is_prose(schema.format or "")
    return is_sound and all(_is_schema(child, depth - 1) for child in children)
