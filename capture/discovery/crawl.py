"""What a crawl is asked, and what it brings back. Quick to import."""

from msgspec import Struct

from trodden.model.exchange import Exchange

SECONDS, MOST_SECONDS = 60, 1200
PAGES, MOST_PAGES = 12, 500
START_SECONDS = 120
"""For the proxy and the browser. A crawl's own time begins once they are up."""


class Crawl(Struct, frozen=True, kw_only=True):
    url: str
    intent: str = ""
    seconds: float = SECONDS
    pages: int = PAGES
    signed_in: bool = False
    """The browser gets the site's saved login."""
    stops_at_answer: bool = False
    """Somebody waits for the answer, so once there is one the chunks are left unread."""
    public_only: bool = False
    obeys_robots: bool = False


class CrawlReport(Struct, kw_only=True):
    """What a crawl did and found. Nothing in it is masked."""

    pages: int = 0
    clicks: int = 0
    chunks: int = 0
    refused: int = 0
    """Requests that were kept from the site, since they might have changed something."""
    unopened: int = 0
    """Links that were not shown to be navigation."""
    landing: Exchange | None = None
    """The first page as it was rendered, or a redirect if it led off the site."""
    answer: Exchange | None = None
    """The response that fits the intent best, if any does."""
    document: Exchange | None = None
    """The rendered page that does."""
