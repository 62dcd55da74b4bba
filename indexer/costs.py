"""What a recorded page cost the browser: the baseline for the savings that a replay reports."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from trodden.engine.jsonpath import Json
from trodden.model.exchange import Exchange
from trodden.model.route import PageCost

QUIET_SECONDS = 0.5
"""After its load event, a page is done once the network is quiet for this long. Then come polling and the user."""
STREAM_MILLISECONDS = 20_000
"""A request that stays open for longer is a stream or a long poll, which nobody waits for."""


def page_cost(exchanges: Iterable[Exchange]) -> PageCost:
    """The cost of loading one page, from the exchanges that it made. Their bodies are not read."""
    from haralyzer import HarPage  # Here, because only learning needs it.

    awaited = sorted((each for each in exchanges if not _is_stream(each)), key=lambda each: each.started)
    if not awaited:
        return PageCost(0, 0, 0)
    first = awaited[0]
    recorded = {"id": "page", "startedDateTime": _timestamp(first), "pageTimings": {"onLoad": first.page_load_ms}}
    entries = [_entry(each) for each in _until_quiet(awaited)]
    page = HarPage("page", har_data={"log": {"pages": [recorded], "entries": entries}})
    began = page.entries[0].startTime
    last_answer = max((each.startTime - began).total_seconds() * 1000 + each.time for each in page.entries)
    return PageCost(round(max(page.page_load_time, last_answer)), len(page.entries), page.page_size_trans)


def _until_quiet(exchanges: list[Exchange]) -> Iterator[Exchange]:
    busy_until = exchanges[0].started + exchanges[0].page_load_ms / 1000
    for exchange in exchanges:
        if exchange.started > busy_until + QUIET_SECONDS:
            return
        busy_until = max(busy_until, exchange.started + exchange.duration_ms / 1000)
        yield exchange


def _is_stream(exchange: Exchange) -> bool:
    is_open_ended = exchange.status == 101 or exchange.media_type == "text/event-stream"
    return is_open_ended or exchange.duration_ms > STREAM_MILLISECONDS


def _timestamp(exchange: Exchange) -> str:
    return datetime.fromtimestamp(exchange.started, UTC).isoformat()


def _entry(exchange: Exchange) -> Json:
    return {
        "pageref": "page",
        "startedDateTime": _timestamp(exchange),
        "time": max(exchange.duration_ms, 0),
        "request": {"url": exchange.url},
        "response": {"_transferSize": exchange.transferred_bytes},
    }
