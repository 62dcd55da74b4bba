"""What a recorded page cost the browser: the baseline for the savings that a replay reports."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from trodden.model.exchange import Exchange
from trodden.model.jsonpath import Json
from trodden.model.route import PageCost

QUIET_SECONDS = 0.5
"""A page has loaded once the network is quiet for this long. What comes later is polling, or the user's doing."""
STREAM_MILLISECONDS = 20_000
"""A request that stays open for longer is a stream or a long poll, which nobody waits for."""


def page_cost(exchanges: Iterable[Exchange]) -> PageCost:
    """The cost of loading one page, from the exchanges that it made. Their bodies are not read."""
    from haralyzer import HarPage  # Here, because only learning needs it.

    loading = list(_until_quiet(exchanges))
    if not loading:
        return PageCost(0, 0, 0)
    # haralyzer's own `get_load_time` builds a list for each millisecond, so the load event is worked out here.
    milliseconds = (max(map(_ended, loading)) - loading[0].started) * 1000
    timed = {"id": "page", "startedDateTime": _timestamp(loading[0]), "pageTimings": {"onLoad": milliseconds}}
    page = HarPage("page", har_data={"log": {"pages": [timed], "entries": [_entry(each) for each in loading]}})
    return PageCost(round(page.page_load_time), len(page.entries), page.page_size_trans)


def _until_quiet(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    awaited = (each for each in exchanges if each.duration_ms <= STREAM_MILLISECONDS and not _is_stream(each))
    busy_until: float | None = None
    for exchange in sorted(awaited, key=lambda each: each.started):
        if busy_until is not None and exchange.started > busy_until + QUIET_SECONDS:
            return
        busy_until = max(busy_until or exchange.started, _ended(exchange))
        yield exchange


def _is_stream(exchange: Exchange) -> bool:
    return exchange.status == 101 or exchange.media_type == "text/event-stream"


def _ended(exchange: Exchange) -> float:
    return exchange.started + max(exchange.duration_ms, 0) / 1000


def _timestamp(exchange: Exchange) -> str:
    return datetime.fromtimestamp(exchange.started, UTC).isoformat()


def _entry(exchange: Exchange) -> Json:
    return {
        "pageref": "page",
        "startedDateTime": _timestamp(exchange),
        "request": {"url": exchange.url},
        "response": {"_transferSize": exchange.transferred_bytes},
    }
