"""An answer's body as data."""

from collections.abc import Sequence
from typing import NamedTuple

from trodden.content.bodies import NOT_JSON, parse_json
from trodden.content.calls import Call
from trodden.content.pages import Page, jsonp_payload, read_page
from trodden.content.triage import HIJACKING_GUARD, is_html, jsonp_callback
from trodden.content.trpc import trpc_answer
from trodden.content.xmldata import parse_xml, xml_answer
from trodden.model.exchange import Exchange
from trodden.model.jsonpath import Json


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
    body = HIJACKING_GUARD.sub(b"", body, count=1)
    if exchange.media_type.endswith("xml") and (root := parse_xml(body.decode(errors="replace"))):
        return Content(xml_answer(root))
    return Content(parse_json(body))


def answers_to(calls: Sequence[Call], data: Json, status: int) -> list[tuple[int, Json]]:
    """The status and the data for each call of one request."""
    encoding, is_list = calls[0].message.encoding, isinstance(data, list)
    if encoding == "jsonrpc" and is_list:  # A batch may be answered in any order, and a notification is not at all.
        by_id = {repr(each.get("id")): each for each in data if isinstance(each, dict) and each.get("id") is not None}
        return [(status, by_id.get(repr(call.message_id), NOT_JSON)) for call in calls]
    if encoding not in ("graphql", "trpc") or not is_list:
        members = [data] * len(calls)
    else:
        members = data if len(data) == len(calls) else [NOT_JSON] * len(calls)
    if encoding == "trpc":
        return [(_trpc_status(answer, status), answer) for answer in map(trpc_answer, members)]
    return [(status, member) for member in members]


def _trpc_status(answer: Json, of_batch: int) -> int:
    match answer:
        case {"error": {"data": {"httpStatus": int(status)}}}:
            return status
        case {"error": {"code": int()}}:
            return 400
    return 200 if of_batch == 207 else of_batch
