"""Putting each value in its place in a request, so that none can change the route or add a header."""

import base64
import re
import secrets
from collections.abc import Iterator
from urllib.parse import quote, urlencode

from trodden.engine.errors import InvalidInput
from trodden.engine.exact import as_text, to_json
from trodden.engine.http import Request
from trodden.engine.jsonpath import Json
from trodden.engine.protocols import rpc_message, trpc_input
from trodden.engine.recipe import Recipe
from trodden.engine.rison import to_rison
from trodden.engine.templates import fill
from trodden.engine.xmldata import write_xml

WHOLE_BODY = "$body"
"""The name of the one body field where the body is not an object: a list, a scalar or plain text."""
NO_FILE = {"filename": "", "base64": "", "content_type": "application/octet-stream"}
"""What a browser sends for a file input that was left empty."""

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SET_BY_THE_TRANSPORT = frozenset({"host", "content-length", "transfer-encoding", "connection", "accept-encoding"})


def encode(recipe: Recipe, values: dict[str, Json]) -> Request:
    """Build the request from values by place and name. The jar's cookies are added when it is sent."""
    fields, query = values.get("body", {}), _pairs(recipe, "query", values)
    method = recipe.method if recipe.method != "*" else "POST" if fields or recipe.message else "GET"
    if recipe.encoding == "trpc" and recipe.message.get("batch"):
        query.append(("batch", "1"))
    if recipe.encoding in ("graphql", "jsonrpc") and method in ("GET", "HEAD"):
        query += [(name, as_text(value)) for name, value in rpc_message(recipe, _arguments(values)).items()]
        content_type, body = "", b""
    elif recipe.encoding == "trpc" and method == "GET":
        sent = trpc_input(recipe, _arguments(values))
        query += [] if sent is None else [("input", to_json(sent))]
        content_type, body = "", b""
    else:
        content_type, body = _body(recipe, values)
    encoded = urlencode(query, quote_via=quote, encoding=recipe.charset, errors="xmlcharrefreplace")
    headers = _headers(recipe, method, values) | ({"content-type": content_type} if content_type else {})
    return Request(
        method=method,
        url=recipe.origin + filled_path(recipe, values) + (f"?{encoded}" if query else ""),
        headers=tuple(headers.items()),
        body=body,
        repeatable=recipe.role == "read",
    )


def filled_path(recipe: Recipe, values: dict[str, Json]) -> str:
    named = values.get("path", {})
    for name, value in named.items():
        if value is None or isinstance(value, list | dict):
            raise InvalidInput(f"{name} is part of the path, so it takes one value.")
    try:
        path = fill(recipe.path, {name: as_text(value) for name, value in named.items()})
    except ValueError as error:
        raise InvalidInput(f"{error} is part of the path, so it cannot be empty, '.' or '..'.") from None
    return path if path.startswith("/") else f"/{path}"


def is_upload(value: Json) -> bool:
    """Whether it is a file: `{"filename": …, "base64": …}`, optionally with `content_type`."""
    return isinstance(value, dict) and isinstance(value.get("filename"), str) and "base64" in value


def _items(recipe: Recipe, place: str, values: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    """The fields of a query or a form, where a list is a repeated key and null is left out."""
    holds_json = {each.slot for each in recipe.inputs if each.json_encoded}
    holds_rison = {each.slot for each in recipe.inputs if each.rison_encoded}
    for name, value in values.get(place, {}).items():
        if (place, name) in holds_json and value is not None:
            yield name, to_json(value)
        elif (place, name) in holds_rison and isinstance(value, dict | list):  # Text is the caller's own Rison.
            yield name, to_rison(value)
        else:
            yield from ((name, item) for item in (value if isinstance(value, list) else [value]) if item is not None)


def _pairs(recipe: Recipe, place: str, values: dict[str, Json]) -> list[tuple[str, str]]:
    return [(name, as_text(item)) for name, item in _items(recipe, place, values)]


def _body(recipe: Recipe, values: dict[str, Json]) -> tuple[str, bytes]:
    fields = values.get("body", {})
    match recipe.encoding:
        case "" if not fields:
            return "", b""
        case "form":
            form = urlencode(_pairs(recipe, "body", values), encoding=recipe.charset, errors="xmlcharrefreplace")
            return "application/x-www-form-urlencoded", form.encode()
        case "multipart":
            boundary = f"----trodden{secrets.token_hex(12)}"
            parts = (_part(boundary, name, item, recipe.charset) for name, item in _items(recipe, "body", values))
            return f"multipart/form-data; boundary={boundary}", b"".join(parts) + f"--{boundary}--\r\n".encode()
        case "text":
            return recipe.content_type or "text/plain", as_text(fields.get(WHOLE_BODY, "")).encode()
        case "xml":
            return _xml_body(recipe, fields)
        case "graphql" | "jsonrpc":
            content = rpc_message(recipe, _arguments(values))
        case "trpc":
            if (content := trpc_input(recipe, _arguments(values))) is None:
                return "application/json", b""
        case _:
            content = _arguments(values)
    return recipe.content_type or "application/json", to_json(content).encode()


def _arguments(values: dict[str, Json]) -> Json:
    fields = values.get("body", {})
    return fields.get(WHOLE_BODY, fields)


def _xml_body(recipe: Recipe, fields: dict[str, Json]) -> tuple[str, bytes]:
    try:
        text = write_xml(recipe.message["layout"], fields)
    except ValueError as error:
        raise InvalidInput(f"The message cannot be written as XML: {error}.") from None
    action = f'; action="{recipe.message["action"]}"' if "action" in recipe.message else ""  # SOAP 1.2's.
    return _header_value("action", f"{recipe.content_type or 'text/xml'}; charset=utf-8{action}"), text.encode()


def _part(boundary: str, name: str, value: Json, charset: str) -> bytes:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\r\n]', lambda found: quote(found[0]), text) + '"'

    head = f"--{boundary}\r\nContent-Disposition: form-data; name={quoted(name)}"
    if not is_upload(value):
        return f"{head}\r\n\r\n{as_text(value)}\r\n".encode(charset, errors="xmlcharrefreplace")
    try:
        content = base64.b64decode(value["base64"], validate=True)
    except (ValueError, TypeError):
        raise InvalidInput(f"The content of {name} is not valid base64.") from None
    import mimetypes  # Here, because few calls send a file.

    media_type = value.get("content_type") or mimetypes.guess_type(value["filename"])[0] or NO_FILE["content_type"]
    head += f"; filename={quoted(value['filename'])}\r\nContent-Type: {_header_value(name, as_text(media_type))}"
    return f"{head}\r\n\r\n".encode(charset, errors="xmlcharrefreplace") + content + b"\r\n"


def _headers(recipe: Recipe, method: str, values: dict[str, Json]) -> dict[str, str]:
    expected, page_origin = recipe.success.media_type, recipe.page_origin or recipe.origin
    # A site's CSRF check may compare `Origin` or `Referer` with its own address.
    headers = {"accept": f"{expected}, */*;q=0.5" if expected else "*/*", "referer": f"{page_origin}/"}
    if method not in ("GET", "HEAD") or recipe.page_origin:
        headers["origin"] = page_origin
    for name, text in _pairs(recipe, "header", values):
        if _HEADER_NAME.fullmatch(name) and name.lower() not in (*_SET_BY_THE_TRANSPORT, "cookie"):
            headers[name.lower()] = text
    if cookies := _pairs(recipe, "cookie", values):
        headers["cookie"] = "; ".join(f"{name}={quote(text)}" for name, text in cookies)
    return {name: _header_value(name, text) for name, text in headers.items()}


def _header_value(name: str, text: str) -> str:
    if _CONTROL_CHARACTER.search(text):
        raise InvalidInput(f"{name} is sent in a header, so it cannot hold a line break or another control character.")
    return text.strip()
