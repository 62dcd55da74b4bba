"""Waiting until a page has done what an action set off."""

import time

from playwright.sync_api import BrowserContext, Page, Request

_QUIET_SECONDS = 0.3
_LONGEST_WAIT_SECONDS = 5


class NetworkActivity:
    """Tracks open requests. Playwright's `networkidle` comes once for each navigation, so it misses a click's."""

    def __init__(self, context: BrowserContext) -> None:
        self._started: dict[Request, float] = {}
        self._changed_at = 0.0
        context.on("request", self._begin)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._end)

    def wait_until_idle(self, page: Page) -> None:
        """Wait for the requests to end. One that stays open, as a long poll does, is waited for only once."""
        began = self._changed_at = time.monotonic()
        while not page.is_closed() and (now := time.monotonic()) < began + _LONGEST_WAIT_SECONDS:
            self._started = {key: at for key, at in self._started.items() if now < at + _LONGEST_WAIT_SECONDS}
            if not self._started and now > self._changed_at + _QUIET_SECONDS:
                return
            page.wait_for_timeout(50)

    def _begin(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):
            self._started[request] = self._changed_at = time.monotonic()

    def _end(self, request: Request) -> None:
        if self._started.pop(request, None):
            self._changed_at = time.monotonic()
