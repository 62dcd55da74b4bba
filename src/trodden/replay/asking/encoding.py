"""Putting each value in its place in a request, so that none can change the route or add a header."""

import base64
import re
from importlib.metadata import version
from urllib.parse import quote, urlencode

import httpx2
import msgspec

from trodden.content.xmldata import write_xml
from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json, with_value
from trodden.model.route import ANY_METHOD, WHOLE_BODY, Inputs, Place, Route
from trodden.model.templates import fill
from trodden.model.urls import origin_of
from trodden.replay.asking.checking import as_text, is_upload
from trodden.replay.wire.messages import Request

USER_AGENT = f"trodden/{version('trodden')}"

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SENDERS_OWN = frozenset({"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "cookie"})
_WITHOUT_BODY = frozenset({"GET", "HEAD"})


def encode(route: Route, values: Inputs) -> Request:
    """The request, without the cookies of the jar."""
    for each in route.selectors:
        values = with_value(values, (each.slot.place, each.slot.name), each.value)
    method = _method(route, values)
    query = _pairs(route, "query", values)
    if route.encoding == "graphql" and method in _WITHOUT_BODY:
        query += [(name, as_text(value)) for name, value in _message(route, values.get("body", {})).items()]
        content_type, body = "", b""
    else:
        content_type, body = _body(route, values)
    url = route.origin + _path(route, values) + (f"?{urlencode(query, quote_via=quote)}" if query else "")
    headers = _headers(route, method, values) | ({"content-type": content_type} if content_type else {})
    return Request(method=method, url=url, headers=tuple(headers.items()), body=body, repeatable=route.only_reads)


def _method(route: Route, values: Inputs) -> str:
    if route.method != ANY_METHOD:
        return route.method
    return "POST" if values.get("body") or route.document else "GET"


def _path(route: Route, values: Inputs) -> str:
    named = values.get("path", {})
    for name, value in named.items():
        if value is None or isinstance(value, list | dict):
            raise BadInput(f"{name} is part of the path, so it takes one value.")
    try:
        path = fill(route.path, {name: as_text(value) for name, value in named.items()})
    except ValueError as error:
        raise BadInput(f"{error} is part of the path, so it cannot be empty, '.' or '..'.") from None
    return path if path.startswith("/") else f"/{path}"


def _pairs(route: Route, place: Place, values: Inputs) -> list[tuple[str, str]]:
    holds_json = {param.name for param in route.params if param.place == place and param.json_encoded}
    pairs = []
    for name, value in values.get(place, {}).items():
        if name in holds_json and value is not None:
            pairs.append((name, msgspec.json.encode(value).decode()))
        else:
            pairs += [
                (name, as_text(item)) for item in (value if isinstance(value, list) else [value]) if item is not None
            ]
    return pairs


def _body(route: Route, values: Inputs) -> tuple[str, bytes]:
    fields = values.get("body", {})
    match route.encoding:
        case None if not fields:
            return "", b""
        case "form":
            return "application/x-www-form-urlencoded", urlencode(_pairs(route, "body", values)).encode()
        case "multipart":
            return _multipart(route, fields)
        case "text":
            return route.content_type or "text/plain", as_text(fields.get(WHOLE_BODY, "")).encode()
        case "xml":
            return f"{route.content_type}; charset=utf-8", write_xml(route.envelope["layout"], fields).encode()
        case "graphql" | "jsonrpc":
            content = _message(route, fields)
        case _:
            content = fields.get(WHOLE_BODY, fields)
    return route.content_type or "application/json", msgspec.json.encode(content)


def _message(route: Route, fields: dict[str, Json]) -> dict[str, Json]:
    arguments = fields.get(WHOLE_BODY, fields)
    if route.encoding == "jsonrpc":
        message = {"jsonrpc": "2.0", "id": 1, **route.envelope, "method": route.operation}
        return message | {"params": arguments} if fields else message
    message = {"variables": arguments, **route.envelope}
    if route.document:
        message["query"] = route.document
    # An operation with no name is listed under one that its document does not know.
    if route.operation and (not route.document or _declares(route.document, route.operation)):
        message["operationName"] = route.operation
    return message


def _declares(document: str, operation: str) -> bool:
    return re.search(rf"\b(?:query|mutation|subscription)\s+{re.escape(operation)}\b", document) is not None


def _multipart(route: Route, fields: dict[str, Json]) -> tuple[str, bytes]:
    plain = {name: value for name, value in fields.items() if not is_upload(value)}
    parts: list[tuple[str, tuple[str | None, bytes, str | None]]]
    parts = [(name, (None, text.encode(), None)) for name, text in _pairs(route, "body", {"body": plain})]
    parts += [(name, _file(name, value)) for name, value in fields.items() if name not in plain]
    request = httpx2.Request("POST", route.origin, files=parts)
    return request.headers.get("content-type", ""), request.read()


def _file(name: str, upload: dict[str, Json]) -> tuple[str, bytes, str | None]:
    try:
        content = base64.b64decode(upload["base64"], validate=True)
    except (ValueError, TypeError):
        raise BadInput(f"The content of {name} is not valid base64.") from None
    media_type = upload.get("content_type")
    return upload["filename"], content, _header_value(name, as_text(media_type)) if media_type else None


def _headers(route: Route, method: str, values: Inputs) -> dict[str, str]:
    """A site's CSRF check may compare `Origin` or `Referer` with its own address."""
    expected = route.success.media_type if route.success else ""
    page_origin = origin_of(route.page_urls[-1]) if route.page_urls else route.origin
    headers = {"user-agent": USER_AGENT, "accept": f"{expected}, */*;q=0.5" if expected else "*/*"}
    headers["referer"] = f"{page_origin}/"
    if method not in _WITHOUT_BODY or page_origin != route.origin:
        headers["origin"] = page_origin
    for name, text in _pairs(route, "header", values):
        if _HEADER_NAME.fullmatch(name) and name.lower() not in _SENDERS_OWN:
            headers[name.lower()] = text
    if cookies := _pairs(route, "cookie", values):
        headers["cookie"] = "; ".join(f"{name}={quote(text)}" for name, text in cookies)
    return {name: _header_value(name, text) for name, text in headers.items()}


def _header_value(name: str, text: str) -> str:
    if _CONTROL_CHARACTER.search(text):
        raise BadInput(f"{name} is sent in a header, so it cannot hold a line break or another control character.")
    return text.strip()
