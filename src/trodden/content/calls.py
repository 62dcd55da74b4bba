"""A recorded request, taken apart: one call, or several where it is a batch."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import unquote, urlsplit

import msgspec

from trodden.content.bodies import NOT_JSON, Body, FieldDecoder, grouped, read_body, storable_json
from trodden.content.operations import Operation, operations_in, soap_operation
from trodden.content.selectors import XML_ROOT, candidates, sends
from trodden.content.trpc import Procedure, procedures_in
from trodden.engine.cookies import cookies_sent
from trodden.engine.http import header
from trodden.engine.jsonpath import Json, leaves
from trodden.engine.rison import RISON_OPENERS, rison_as_json
from trodden.engine.templates import PLACEHOLDER, encode_segment, match
from trodden.engine.xmldata import XmlElement, xml_fields, xml_layout
from trodden.model.evidence import Message
from trodden.model.exchange import Exchange
from trodden.model.route import WHOLE_BODY, Encoding, Inputs, Route, Selector, Slot
from trodden.model.urls import origin_of

type Notation = Literal["json", "rison"]

_BROWSER_HEADER = re.compile(
    r"sec-.*|proxy-.*|access-control-.*|accept-(encoding|language|charset)|x-forwarded-.*|x-b3-.*"
    r"|if-(modified-since|range)|content-(type|length|encoding|md5|digest)"
    r"|host|connection|cookie|origin|referer|user-agent|cache-control|pragma|priority|dnt|te|upgrade.*|keep-alive"
    r"|transfer-encoding|expect|via|purpose|x-client-data|traceparent|tracestate|baggage|sentry-trace|alt-used"
)
_CACHE_BUSTER = re.compile(r"1\d{12}|0\.\d{10,}")
_SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid|sessionid|sid)=[^;/]*", re.IGNORECASE)
_SOAP_ACTION = re.compile(r"""action\s*=\s*("[^"]*"|[^;\s]+)""")


@dataclass(slots=True, kw_only=True)
class Call:
    fingerprint: int
    started: float
    method: str
    origin: str
    segments: tuple[str, ...]
    """Decoded."""
    trailing_slash: bool
    inputs: Inputs = field(repr=False)
    notations: dict[Slot, Notation]
    """Of the query and form values that are structures written as text."""
    message: Message
    operation: str | None = None
    """What its protocol calls it. An action that a field selects is found later, among `candidates`."""
    message_id: Json = None

    def slots(self) -> Iterator[tuple[Slot, Json]]:
        """Every scalar that the call sent outside its path."""
        for place, values in self.inputs.items():
            for name, value in values.items():
                for inner, leaf in leaves(value):
                    yield Slot(place, name, inner), leaf

    def written_in(self, notation: Notation) -> set[Slot]:
        return {slot for slot, each in self.notations.items() if each == notation}

    def candidates(self) -> tuple[Selector, ...]:
        """The values that may select its action, where no protocol does."""
        if self.operation or self.message.encoding == "trpc":
            return ()
        root = [Selector(XML_ROOT, self.message.envelope["layout"][0])] if self.message.encoding == "xml" else []
        return (*root, *candidates(self.inputs))

    def fits(self, route: Route) -> bool:
        """Whether the route could have sent it. Of several that could, the one with the most selectors is meant."""
        if (self.method, self.origin) != (route.method, route.origin):
            return False
        is_selected = not self.operation and bool(route.selectors) and sends(self.inputs, route.selectors)
        is_the_operation = is_selected or self.operation == route.operation
        return is_the_operation and match(route.path, encoded_path(self.segments)) is not None


def calls_in(exchange: Exchange, page_charset: str = "") -> list[Call]:
    """`page_charset` is that of the page that sent the request, if it is not UTF-8."""
    url = urlsplit(exchange.url)
    content_type = header(exchange.request_headers, "content-type")
    decoder = FieldDecoder(exchange, page_charset)
    body = read_body(exchange.request_body, content_type, decoder)
    query = grouped(pair for pair in decoder.pairs(url.query.encode()) if not _busts_caches(*pair))
    media_type = content_type.partition(";")[0].strip() if body.encoding else ""
    call = Call(
        fingerprint=_fingerprint(exchange),
        started=exchange.started,
        method=exchange.method,
        origin=origin_of(exchange.url),
        segments=split_path(url.path),
        trailing_slash=url.path.endswith("/"),
        inputs={"query": query, "header": _headers(exchange), "cookie": _cookies(exchange), "body": _named(body.value)},
        notations={},
        message=Message(body.encoding, media_type, charset=decoder.charset),
    )
    call.notations = _open_structures(call.inputs, body.encoding)
    if body.xml:
        return [_as_xml(call, body.xml, content_type)]
    if "next-action" in call.inputs["header"]:
        return [_selected_by(call, Slot("header", "next-action"), call.inputs["header"]["next-action"])]
    return _members(call, body, url.path) or [call]


def _members(call: Call, body: Body, path: str) -> list[Call]:
    """The calls of a GraphQL, JSON-RPC or tRPC request."""
    query, in_query = call.inputs["query"], call.method == "GET"
    if operations := operations_in(query if in_query else body.value, path):
        return [_as_operation(call, each, number, in_query) for number, each in enumerate(operations)]
    if body.encoding not in (None, "json"):
        return []
    procedures = procedures_in(call.segments, query.get("batch") == "1", _trpc_input(query) if in_query else body.value)
    return [_as_procedure(call, each, number) for number, each in enumerate(procedures)]


def _trpc_input(query: dict[str, Json]) -> Json:
    sent = query.get("input")
    return value if isinstance(sent, str) and (value := storable_json(sent)) is not NOT_JSON else sent


def split_path(path: str) -> tuple[str, ...]:
    """The decoded segments. A session id after a `;` is a secret that the cookie also carries, so it is left out."""
    path = _SESSION_IN_PATH.sub("", path).strip("/")
    return tuple(unquote(segment) for segment in path.split("/")) if path else ()


def encoded_path(segments: Iterable[str]) -> str:
    return "/" + "/".join(map(encode_segment, segments))


def recorded_paths(route: Route) -> list[str]:
    """The URL paths of its examples. A parameter that is sealed, and so has no example, gets a stand-in."""
    return [_filled(route.path, example.get("path", {})) for example in route.examples]


def _filled(template: str, values: dict[str, object]) -> str:
    def value(name: str, spans: str) -> str:
        text = str(values.get(name, "-"))
        return "/".join(map(encode_segment, text.split("/"))) if spans else encode_segment(text)

    return PLACEHOLDER.sub(lambda found: value(*found.groups()), template)


def call_hash(method: str, origin: str, segments: tuple[str, ...]) -> int:
    return zlib.crc32(f"{method} {origin}/{'/'.join(segments)}".encode())


def _as_operation(call: Call, operation: Operation, number: int, in_query: bool) -> Call:
    query = {
        name: value for name, value in call.inputs["query"].items() if not in_query or name not in operation.members
    }
    return replace(
        call,
        fingerprint=call.fingerprint ^ number,
        operation=operation.name,
        inputs=call.inputs | {"query": query, "body": _named(operation.arguments)},
        notations=_of_the_query(call.notations, query),
        message=Message(operation.protocol, "application/json", operation.document, operation.envelope),
        message_id=operation.message_id,
    )


def _as_procedure(call: Call, procedure: Procedure, number: int) -> Call:
    query = {name: value for name, value in call.inputs["query"].items() if name not in ("batch", "input")}
    # A procedure is replayed alone, so its answer must not be asked for as a batch's stream.
    headers = {name: value for name, value in call.inputs["header"].items() if name != "trpc-accept"}
    return replace(
        call,
        fingerprint=call.fingerprint ^ number,
        segments=(*call.segments[:-1], procedure.name),
        inputs=call.inputs | {"query": query, "header": headers, "body": _named(procedure.input)},
        notations=_of_the_query(call.notations, query),
        message=Message("trpc", "application/json", envelope=procedure.envelope),
    )


def _as_xml(call: Call, root: XmlElement, content_type: str) -> Call:
    """SOAP 1.1 names the action in a header, and SOAP 1.2 in the content type."""
    in_type = _SOAP_ACTION.search(content_type)
    envelope: dict[str, Json] = {"layout": xml_layout(root)} | ({"action": in_type[1].strip('"')} if in_type else {})
    if call.message.encoding == "xml":
        call.message = Message("xml", call.message.content_type, envelope=envelope)
    if root.name == "methodCall" and isinstance(method := xml_fields(root).get("methodName"), str):  # XML-RPC.
        return _selected_by(call, Slot("body", "methodName"), method)
    call.operation = soap_operation(root, call.inputs["header"].get("soapaction") or envelope.get("action", ""))
    has_header = call.operation and "soapaction" in call.inputs["header"]
    return _selected_by(call, Slot("header", "soapaction"), call.operation) if has_header else call


def _selected_by(call: Call, slot: Slot, operation: str | None) -> Call:
    value = call.inputs[slot.place].pop(slot.name, None)
    selectors = () if value is None else (Selector(slot, value),)
    return replace(call, operation=operation, message=msgspec.structs.replace(call.message, selectors=selectors))


def _fingerprint(exchange: Exchange) -> int:
    identity = f"{exchange.started} {exchange.method} {exchange.url} ".encode() + exchange.request_body
    return int.from_bytes(hashlib.blake2b(identity, digest_size=7).digest())


def _busts_caches(name: str, value: str) -> bool:
    return bool((_CACHE_BUSTER.fullmatch(value) and len(name) <= 2) or (not value and _CACHE_BUSTER.fullmatch(name)))


def _headers(exchange: Exchange) -> dict[str, Json]:
    """Those that the page's own code set, but for any that only repeats the page's address."""
    own = ((name, value) for name, value in exchange.request_headers if not _BROWSER_HEADER.fullmatch(name))
    headers = {name: value for name, value in own if not _is_the_pages_address(value, exchange)}
    if "*/*" in headers.get("accept", "") and not headers["accept"].startswith("application/"):
        del headers["accept"]
    if exchange.method in ("GET", "HEAD"):  # The browser's cache and its media player set these.
        headers.pop("if-none-match", None)
        if headers.get("range", "").startswith("bytes="):
            del headers["range"]
    return headers


def _is_the_pages_address(value: str, exchange: Exchange) -> bool:
    """A page may turn `Referer` off. A site's root then does not count, since it is as likely a constant."""
    if referer := exchange.referer:
        return value == referer
    return value == exchange.page_url and len(urlsplit(value).path) > 1


def _cookies(exchange: Exchange) -> dict[str, Json]:
    return dict(pair for name, value in exchange.request_headers if name == "cookie" for pair in cookies_sent(value))


def _named(body: Json) -> dict[str, Json]:
    return body if isinstance(body, dict) else {} if body is None else {WHOLE_BODY: body}


def _open_structures(inputs: Inputs, encoding: Encoding | None) -> dict[Slot, Notation]:
    """Open query and form values that hold JSON or Rison, so that the ids inside them are slots like any other."""
    notations: dict[Slot, Notation] = {}
    for place in inputs.keys() & ({"query", "body"} if encoding in ("form", "multipart") else {"query"}):
        for name, text in inputs[place].items():
            if isinstance(text, str) and text.startswith(("{", "[", *RISON_OPENERS)):
                is_json = text[0] in "{["
                if (value := storable_json(text if is_json else rison_as_json(text))) is not NOT_JSON:
                    inputs[place][name], notations[Slot(place, name)] = value, "json" if is_json else "rison"
    return notations


def _of_the_query(notations: dict[Slot, Notation], query: dict[str, Json]) -> dict[Slot, Notation]:
    return {slot: each for slot, each in notations.items() if slot.place == "query" and slot.name in query}
