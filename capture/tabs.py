"""Which page made a request."""

from dataclasses import dataclass

from msgspec.structs import replace

from trodden.engine.http import header
from trodden.model.exchange import Exchange
from trodden.model.urls import is_web_url


@dataclass
class Tab:
    """Follows the documents of one browser tab, or of one HAR page, in the order in which they were recorded."""

    url: str = ""
    main_frame: str = ""
    loaded: bool = False

    def place(self, exchange: Exchange, frame: str = "") -> Exchange:
        if self._navigates(exchange, frame):
            self.url, self.main_frame = exchange.url, frame
            self.loaded = exchange.status not in (301, 302, 303, 307, 308)
        return replace(exchange, page_url=self.url or _referring_page(exchange))

    def _navigates(self, exchange: Exchange, frame: str) -> bool:
        headers = exchange.request_headers
        if exchange.resource_type != "document" and not _looks_like_navigation(exchange):
            return False
        if destination := header(headers, "sec-fetch-dest"):
            return destination == "document"
        if frame and self.main_frame:
            return frame == self.main_frame
        # Nothing says whether this is a frame. A frame comes after its page, and names it.
        return not self.loaded or not header(headers, "referer")


def with_page_from_headers(exchange: Exchange) -> Exchange:
    """The exchange with the page that its headers name, for one that belongs to no known tab."""
    return Tab().place(exchange)


def _looks_like_navigation(exchange: Exchange) -> bool:
    return not exchange.resource_type and header(exchange.request_headers, "accept").startswith("text/html")


def _referring_page(exchange: Exchange) -> str:
    named = (header(exchange.request_headers, name) for name in ("referer", "origin"))
    return next((url for url in named if is_web_url(url)), "")
