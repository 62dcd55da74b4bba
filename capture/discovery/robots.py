"""A site's robots.txt, as RFC 9309 has a crawler read it."""

from typing import TYPE_CHECKING
from urllib.parse import urljoin

from protego import Protego

from trodden.capture.browser.installed import BrowserFailed

if TYPE_CHECKING:
    from playwright.sync_api import Page

_AGENT = "trodden"
_LONGEST = 512 * 1024


class Robots:
    def __init__(self, text: str = "") -> None:
        self._rules = Protego.parse(text[:_LONGEST].removeprefix("\ufeff"))
        self.delay: float = self._rules.crawl_delay(_AGENT) or 0
        """Seconds between two pages."""
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, _AGENT))


def fetch_robots(page: "Page", url: str) -> Robots:
    """Fetch the site's rules. A site that has none allows everything, and one that fails allows nothing."""
    from playwright.sync_api import Error  # Here, because a crawl without a browser reads the rules too.

    address = urljoin(url, "/robots.txt")
    try:
        with page.expect_response(lambda each: not 300 <= each.status < 400) as arrival:
            page.evaluate("address => { location.href = address }", address)
        response = arrival.value
        if response.status == 200:
            return Robots(response.body().decode(errors="replace"))
        if 400 <= response.status < 500 and response.status != 429:
            return Robots()
    except Error:
        pass
    raise BrowserFailed("The site's robots.txt could not be read, so it was not explored in the background.")
