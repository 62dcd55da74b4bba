"""An answer's body as data."""

from collections.abc import Sequence
from typing import NamedTuple

from trodden.content.bodies import NOT_JSON
from trodden.content.calls import Call
from trodden.content.pages import Page, jsonp_payload, read_page
from trodden.content.triage import is_html, jsonp_callback
from trodden.engine.answers import data_in
from trodden.engine.embedded import with_called_rows
from trodden.engine.jsonpath import Json
from trodden.engine.protocols import trpc_result, trpc_status
from trodden.model.exchange import Exchange


class Content(NamedTuple):
    data: Json = NOT_JSON
    page: Page | None = None


def content_of(exchange: Exchange) -> Content:
    if not (text := exchange.text):
        return Content()
    if is_html(exchange):
        page = read_page(text, exchange.url)
        return Content(page.data(), page)
    if jsonp_callback(exchange):
        payload = jsonp_payload(text)
        return Content() if payload is None else Content(payload)
    try:  # Of lines that were cut short, all but the last are whole.
        data = data_in(text.rpartition("\n")[0] if exchange.truncated else text, exchange.media_type)
    except ValueError:
        return Content()
    return Content(with_called_rows(data))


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
        return [(trpc_status(answer, status), answer) for answer in map(trpc_result, members)]
    return [(status, member) for member in members]
