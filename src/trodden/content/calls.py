"""A recorded request, taken apart: one call, or several where it is a GraphQL or JSON-RPC batch."""

import email.parser
import email.policy
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

from trodden.content.operations import Operation, operations_in
from trodden.model.evidence import Message
from trodden.model.exchange import MAX_NESTING, Exchange, header
from trodden.model.jsonpath import Json, leaves
from trodden.model.route import WHOLE_BODY, Encoding, Inputs, Route, Slot
from trodden.model.templates import PLACEHOLDER, encode_segment
from trodden.model.urls import origin_of

NOT_JSON = object()
UPLOADED_FILE = "\0file"
"""Stands for the content of a multipart file field, which is not kept."""

_BROWSER_HEADER = re.compile(
    r"sec-.*|if-.*|proxy-.*|access-control-.*|content-.*|accept-(encoding|language|charset)|x-forwarded-.*|x-b3-.*"
    r"|host|connection|cookie|origin|referer|user-agent|cache-control|pragma|priority|dnt|te|range|upgrade.*|keep-alive"
    r"|transfer-encoding|expect|via|purpose|x-client-data|traceparent|tracestate|baggage|sentry-trace|alt-used"
)
_CACHE_BUSTER = re.compile(r"1\d{12}|0\.\d{10,}")
_STORABLE_INTEGERS = range(-(2**63), 2**63)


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
    json_encoded: frozenset[Slot]
    message: Message
    operation: str | None = None

    def slots(self) -> Iterator[tuple[Slot, Json]]:
        """Every scalar that the call sent outside its path."""
        for place, values in self.inputs.items():
            for name, value in values.items():
                for inner, leaf in leaves(value):
                    yield Slot(place, name, inner), leaf


def calls_in(exchange: Exchange) -> list[Call]:
    url = urlsplit(exchange.url)
    content_type = header(exchange.request_headers, "content-type")
    encoding, body = _body(exchange.request_body, content_type)
    query = _fields(pair for pair in parse_qsl(url.query, keep_blank_values=True) if not _busts_caches(*pair))
    inputs: Inputs = {"query": query, "header": _headers(exchange), "cookie": _cookies(exchange), "body": _named(body)}
    call = Call(
        fingerprint=_fingerprint(exchange),
        started=exchange.started,
        method=exchange.method,
        origin=origin_of(exchange.url),
        segments=split_path(url.path),
        trailing_slash=url.path.endswith("/"),
        inputs=inputs,
        json_encoded=frozenset(),
        message=Message(encoding, content_type.partition(";")[0].strip() if encoding else ""),
    )
    call.json_encoded = _decode_json_values(inputs, encoding)
    in_query = exchange.method == "GET"
    operations = operations_in(query if in_query else body)
    return [_as_operation(call, each, number, in_query) for number, each in enumerate(operations)] or [call]


def split_path(path: str) -> tuple[str, ...]:
    return tuple(unquote(segment) for segment in path.strip("/").split("/")) if path.strip("/") else ()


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


def parse_json(text: bytes | str) -> Json:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def _as_operation(call: Call, operation: Operation, number: int, in_query: bool) -> Call:
    query = {
        name: value for name, value in call.inputs["query"].items() if not in_query or name not in operation.members
    }
    return replace(
        call,
        fingerprint=call.fingerprint ^ number,
        operation=operation.name,
        inputs=call.inputs | {"query": query, "body": _named(operation.arguments)},
        json_encoded=frozenset(slot for slot in call.json_encoded if slot.place == "query" and slot.name in query),
        message=Message(operation.protocol, "application/json", operation.document, operation.envelope),
    )


def _fingerprint(exchange: Exchange) -> int:
    identity = f"{exchange.started} {exchange.method} {exchange.url} ".encode() + exchange.request_body
    return int.from_bytes(hashlib.blake2b(identity, digest_size=7).digest())


def _busts_caches(name: str, value: str) -> bool:
    return bool((_CACHE_BUSTER.fullmatch(value) and len(name) <= 2) or (not value and _CACHE_BUSTER.fullmatch(name)))


def _headers(exchange: Exchange) -> dict[str, Json]:
    """Those that the page's own code set."""
    headers = {name: value for name, value in exchange.request_headers if not _BROWSER_HEADER.fullmatch(name)}
    if "*/*" in headers.get("accept", "") and not headers["accept"].startswith("application/"):
        del headers["accept"]
    return headers


def _cookies(exchange: Exchange) -> dict[str, Json]:
    pairs = (pair for name, value in exchange.request_headers if name == "cookie" for pair in value.split(";"))
    return {name.strip(): value.strip() for name, equals, value in (pair.partition("=") for pair in pairs) if equals}


def _fields(pairs: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    grouped: dict[str, list[Json]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in grouped.items() if name}


def _named(body: Json) -> dict[str, Json]:
    return body if isinstance(body, dict) else {} if body is None else {WHOLE_BODY: body}


def _body(body: bytes, content_type: str) -> tuple[Encoding | None, Json]:
    if not body:
        return None, None
    # Before the declared type: scripts send JSON as text/plain or as a form, to spare a preflight.
    if (value := _storable_json(body)) is not NOT_JSON:
        return "json", value
    if content_type.startswith("multipart/"):
        return "multipart", _fields(_parts(body, content_type))
    text = body.decode(errors="replace")
    if content_type.startswith("application/x-www-form-urlencoded"):
        return "form", _fields(parse_qsl(text, keep_blank_values=True))
    return "text", text


def _parts(body: bytes, content_type: str) -> Iterator[tuple[str, str]]:
    parser = email.parser.BytesParser(policy=email.policy.HTTP)
    for part in parser.parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).walk():
        name = part.get_param("name", header="content-disposition")
        content = part.get_payload(decode=True)
        if isinstance(name, str) and isinstance(content, bytes):
            yield name, UPLOADED_FILE if part.get_filename() is not None else content.decode(errors="replace")


def _decode_json_values(inputs: Inputs, encoding: Encoding | None) -> frozenset[Slot]:
    """Open query and form values that hold JSON, so that the ids inside them are slots like any other."""
    decoded = set()
    for place in inputs.keys() & ({"query", "body"} if encoding in ("form", "multipart") else {"query"}):
        for name, text in inputs[place].items():
            if (
                isinstance(text, str)
                and text.startswith(("{", "["))
                and (value := _storable_json(text)) is not NOT_JSON
            ):
                inputs[place][name] = value
                decoded.add(Slot(place, name))
    return frozenset(decoded)


def _storable_json(text: bytes | str) -> Json:
    value = parse_json(text)
    return value if value is NOT_JSON else _bounded(value, MAX_NESTING)


def _bounded(value: Json, depth: int) -> Json:
    if isinstance(value, dict):
        return {key: _bounded(child, depth - 1) for key, child in value.items()} if depth else {}
    if isinstance(value, list):
        return [_bounded(child, depth - 1) for child in value] if depth else []
    return str(value) if isinstance(value, int) and value not in _STORABLE_INTEGERS else value
