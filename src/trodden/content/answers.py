"""An answer's body as data."""

from typing import NamedTuple

from trodden.content.calls import NOT_JSON, parse_json
from trodden.content.pages import Page, jsonp_payload, read_page
from trodden.content.triage import is_html, jsonp_callback
from trodden.model.exchange import Exchange
from trodden.model.jsonpath import Json

_HIJACKING_GUARDS = (b")]}',", b")]}'", b"for (;;);", b"while(1);", b"\xef\xbb\xbf")


class Content(NamedTuple):
    data: Json = NOT_JSON
    page: Page | None = None


def content_of(exchange: Exchange) -> Content:
    body = exchange.response_body
    if not body:
        return Content()
    if is_html(exchange):
        page = read_page(body.decode(errors="replace"), exchange.url)
        return Content(page.data(), page)
    if jsonp_callback(exchange):
        payload = jsonp_payload(body.decode(errors="replace"))
        return Content() if payload is None else Content(payload)
    if exchange.media_type.endswith(("ndjson", "jsonl", "jsonlines")):
        return Content([line for line in map(parse_json, body.splitlines()) if line is not NOT_JSON])
    for guard in _HIJACKING_GUARDS:
        body = body.removeprefix(guard)
    return Content(parse_json(body))
