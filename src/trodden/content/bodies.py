"""A request's query and body, as named fields."""

import email.parser
import email.policy
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from trodden.content.names import secret_kind
from trodden.engine.exact import parse_exactly
from trodden.engine.http import STATED_CHARSET, charset_of, header
from trodden.engine.jsonpath import Json, last_key, leaves
from trodden.engine.xmldata import XmlElement, parse_xml, xml_fields
from trodden.model.exchange import MAX_NESTING, Exchange
from trodden.model.route import Encoding

NOT_JSON = object()
UPLOADED_FILE = "\0file"
"""Stands for the content of a multipart file field, which is not kept."""

_STORABLE_INTEGERS = range(-(2**63), 2**63)
_SIGNS_IN = re.compile(r"log.?[io]n|sign.?in|auth", re.IGNORECASE)
_LONGEST_NAME = 60


class Body(NamedTuple):
    encoding: Encoding | None = None
    value: Json = None
    xml: XmlElement | None = None


class FieldDecoder:
    """Decodes the names and values of one request's forms, and notes the charset if it is not UTF-8."""

    def __init__(self, exchange: Exchange, page_charset: str) -> None:
        stated = STATED_CHARSET.search(header(exchange.request_headers, "content-type"))
        is_scripted = exchange.resource_type in ("xhr", "fetch") or header(exchange.request_headers, "x-requested-with")
        # A browser sends a form in its page's charset. Scripts mostly send UTF-8, whatever the page is in.
        self.charset = legacy_charset(stated[1]) if stated else "" if is_scripted else page_charset
        self._is_certain = bool(stated) or exchange.resource_type == "document"
        self._fallback = self.charset or page_charset or declared_charset(exchange) or "cp1252"

    def text(self, raw: bytes) -> str:
        if raw.isascii():
            return raw.decode()
        try:
            text = raw.decode(self.charset if self.charset and self._is_certain else "utf-8")
        except UnicodeError:
            self.charset = self._fallback
            return raw.decode(self.charset, "replace")
        if not self._is_certain:
            self.charset = ""
        return text

    def pairs(self, form: bytes) -> Iterator[tuple[str, str]]:
        for pair in filter(None, form.replace(b"+", b" ").split(b"&")):
            name, _, value = pair.partition(b"=")
            yield self.text(unquote_to_bytes(name)), self.text(unquote_to_bytes(value))


def declared_charset(exchange: Exchange) -> str:
    """The legacy charset that an answer declares, in its header or its markup."""
    return legacy_charset(charset_of(header(exchange.response_headers, "content-type"), exchange.response_body))


def legacy_charset(label: str) -> str:
    """The codec for a label, if a form can be sent in it and it is not UTF-8. Otherwise the empty string."""
    name = charset_of(f"charset={label}", b"")
    return name if not name.startswith("utf") and "a=1".encode(name, "replace") == b"a=1" else ""


def read_body(body: bytes, content_type: str, decoder: FieldDecoder) -> Body:
    if not body:
        return Body()
    # Before the declared type: scripts send JSON as text/plain or as a form, to spare a preflight.
    if (value := storable_json(body)) is not NOT_JSON:
        return Body("json", value)
    if content_type.startswith("multipart/"):
        return Body("multipart", grouped(_parts(body, content_type, decoder)))
    text = body.decode(errors="replace")
    if text.lstrip().startswith("<") and "html" not in content_type and (root := parse_xml(text)):
        fields = xml_fields(root)
        return Body("text", text, root) if _hides_a_secret(root, fields) else Body("xml", fields, root)
    if content_type.startswith("application/x-www-form-urlencoded"):
        return Body("form", grouped(decoder.pairs(body)))
    return Body("text", text)


def _hides_a_secret(root: XmlElement, fields: dict[str, Json]) -> bool:
    """Whether it may hold a secret that no field is named for: `<field name="password">`, or a positional one."""
    if root.name == "methodCall" and _SIGNS_IN.search(str(fields.get("methodName"))):
        return True
    names = (value for path, value in leaves(fields) if last_key(path).lstrip("@").lower() in ("name", "key", "id"))
    return any(secret_kind(name) for name in names if name and len(name) <= _LONGEST_NAME)


def grouped(pairs: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """The values by name, with those of a repeated name as a list."""
    groups: dict[str, list[Json]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items() if name}


def _parts(body: bytes, content_type: str, decoder: FieldDecoder) -> Iterator[tuple[str, str]]:
    parser = email.parser.BytesParser(policy=email.policy.HTTP)
    for part in parser.parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).walk():
        name = part.get_param("name", header="content-disposition")
        content = part.get_payload(decode=True)
        if isinstance(name, str) and isinstance(content, bytes) and part.get_filename() != "":  # No file was chosen.
            yield name, UPLOADED_FILE if part.get_filename() is not None else decoder.text(content)


def storable_json(text: bytes | str) -> Json:
    """The value, cut to a depth and to numbers that can be stored. `NOT_JSON` if it is no JSON."""
    try:
        return _bounded(parse_exactly(text if isinstance(text, str) else text.decode()), MAX_NESTING)
    except ValueError:
        return NOT_JSON


def _bounded(value: Json, depth: int) -> Json:
    if isinstance(value, dict):
        return {key: _bounded(child, depth - 1) for key, child in value.items()} if depth else {}
    if isinstance(value, list):
        return [_bounded(child, depth - 1) for child in value] if depth else []
    if isinstance(value, Decimal):
        return float(value)
    return str(value) if isinstance(value, int) and value not in _STORABLE_INTEGERS else value
