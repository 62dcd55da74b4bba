"""What the user had on the screen when a call was made: its words, and what it cost to load."""

from collections import defaultdict
from urllib.parse import urlsplit

from trodden.content.calls import split_path
from trodden.content.pages import Page
from trodden.content.spelling import id_kind
from trodden.indexer.costs import page_cost
from trodden.model.exchange import Exchange
from trodden.model.route import PageCost
from trodden.model.words import split_words

MAX_PAGES_COSTED = 200
MAX_REQUESTS_PER_PAGE = 1000


class Screens:
    def __init__(self) -> None:
        self._requests: dict[str, list[Exchange]] = defaultdict(list)
        self._costs: dict[str, PageCost] = {}
        self._shown: dict[str, list[str]] = {}

    def note_request(self, exchange: Exchange) -> None:
        page = exchange.page_url
        if not page or (page not in self._requests and len(self._requests) >= MAX_PAGES_COSTED):
            return
        if len(self._requests[page]) < MAX_REQUESTS_PER_PAGE:
            timing = Exchange(
                started=exchange.started,
                method=exchange.method,
                url="",
                status=exchange.status,
                response_headers=(("content-type", exchange.media_type),),
                duration_ms=exchange.duration_ms,
                transferred_bytes=exchange.transferred_bytes,
                page_load_ms=exchange.page_load_ms,
            )
            self._requests[page].append(timing)

    def note_page(self, url: str, page: Page) -> None:
        self._shown[url] = split_words(" ".join((page.title, *page.headings[:5])))

    def words(self, url: str) -> frozenset[str]:
        """Those of its address too, which is all that a single-page app's recording holds of a screen."""
        path = " ".join(segment for segment in split_path(urlsplit(url).path) if not id_kind(segment))
        return frozenset(word for word in (*split_words(path), *self._shown.get(url, ())) if word.isalpha())

    def cost(self, page_url: str) -> PageCost | None:
        if page_url in self._requests and page_url not in self._costs:
            self._costs[page_url] = page_cost(self._requests[page_url])
        return self._costs.get(page_url)
