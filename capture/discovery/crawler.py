"""One crawl, from the first page to the last chunk."""

import time
from contextlib import suppress

from msgspec.structs import replace
from playwright.sync_api import Error, Page

from trodden.capture.browser.driver import Driver
from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.browser.proxied import proxied_browser
from trodden.capture.browser.state import restore_state, save_state
from trodden.capture.discovery.chunks import Chunks
from trodden.capture.discovery.controls import Control, Controls, scroll_to_the_end
from trodden.capture.discovery.crawl import START_SECONDS, Crawl, CrawlReport
from trodden.capture.discovery.fit import BestFit
from trodden.capture.discovery.frontier import Frontier
from trodden.capture.discovery.robots import fetch_robots
from trodden.capture.proxy.read_only import ReadOnlyAddon
from trodden.capture.recorder import Recorder
from trodden.content.intents import read_intent
from trodden.indexer.roles.known import KnownRoutes
from trodden.model.exchange import MAX_BODY_BYTES, Exchange
from trodden.model.urls import site_of
from trodden.store.captures import CaptureKind
from trodden.store.sites import load_sites
from trodden.store.workspace import Workspace

_SHARE_FOR_PAGES = 2 / 3
"""The rest of the time is for the chunks."""
_REFUSALS = (401, 402, 403, 429, 503)
_FETCH = """([urls, milliseconds]) => Promise.allSettled(urls.map(
  (url) => fetch(url, { mode: "no-cors", signal: AbortSignal.timeout(milliseconds) }).then((answer) => answer.blob())
))"""
_CHUNKS_AT_ONCE = 6


class Crawler:
    """Runs one crawl. A page can hang the browser, so the caller watches `deadline`, and may abandon it."""

    def __init__(self, workspace: Workspace, crawl: Crawl) -> None:
        self.deadline = time.monotonic() + START_SECONDS
        self._workspace, self._crawl, self._site = workspace, crawl, site_of(crawl.url)
        intent = read_intent(crawl.intent) if crawl.intent.strip() else None
        self._wanted = set(intent.terms if intent else ())
        known = KnownRoutes(
            route for each in load_sites(workspace, self._site) if each.trusted for route in each.map.live_routes
        )
        self._frontier = Frontier(self._site, known, intent, crawl.pages)
        self._answers, self._documents, self._chunks = BestFit(intent), BestFit(intent), Chunks(workspace)
        # What a signed-out browser was handed must never pass for a session's login, so if killed it is thrown away.
        kind: CaptureKind = "session" if crawl.signed_in else "upload"
        self.recorder = Recorder(workspace, [self._site], "discovery", kind=kind, on_exchange=self._note)
        self._guard = ReadOnlyAddon(self.recorder, known)
        self._report = CrawlReport()
        self._has_state = False

    def run(self) -> None:
        crawl = self._crawl
        with proxied_browser(self._workspace.environment, self._guard, public_only=crawl.public_only) as context:
            self._has_state = crawl.signed_in and restore_state(context, self._workspace, self._site)
            if crawl.obeys_robots:
                self._obey_robots(context.new_page())
                context.new_page()  # That tab may still be navigating, and to close or reuse it then can hang.
            driver = Driver(context, accepts_dialogs=False)
            self.deadline = time.monotonic() + crawl.seconds
            if self._open_first_page(driver):
                self._crawl_pages(driver, until=self.deadline - crawl.seconds * (1 - _SHARE_FOR_PAGES))
                if not (crawl.stops_at_answer and self._has_fit()):
                    self._read_chunks(driver)

    def report(self) -> CrawlReport:
        return replace(
            self._report,
            chunks=len(self._chunks.asked),
            refused=self._guard.refused,
            unopened=self._frontier.unopened,
            answer=self._answers.exchange,
            document=self._documents.exchange,
        )

    def _obey_robots(self, page: Page) -> None:
        self._guard.phase = "robots"
        self._frontier.robots = robots = fetch_robots(page, self._crawl.url)
        if not robots.allows(self._crawl.url):
            raise BrowserFailed("The site's robots.txt does not allow that page to be explored in the background.")
        self._guard.phase, self._guard.allows = "first page", robots.allows

    def _open_first_page(self, driver: Driver) -> bool:
        """Open the crawl's URL. Returns False if the site turned the browser away."""
        url = self._crawl.url
        try:
            status = self._open(driver, url)
        except BrowserFailed:
            if not self._guard.off_site_url:
                raise
            elsewhere = (("location", self._guard.off_site_url),)
            self._report.landing = Exchange(started=0, method="GET", url=url, status=302, response_headers=elsewhere)
            return False
        with suppress(BrowserFailed):  # The page is between two documents.
            self._report.landing = _rendered(driver, status)
        return status not in _REFUSALS

    def _crawl_pages(self, driver: Driver, *, until: float) -> None:
        scrolled = 0
        while time.monotonic() + self._frontier.robots.delay < until:
            with suppress(Error, BrowserFailed):  # One page or control that fails does not end the visit.
                if self._guard.phase != "pressing":  # What a button sets off may come late.
                    self._guard.phase = "navigating"
                self.recorder.seal()
                self._documents.offer(_rendered(driver))
                if scrolled < self._report.pages and not self._has_fit():
                    scrolled = self._report.pages
                    with driver.acting("The page was not scrolled"):
                        scroll_to_the_end(driver.page)
                    continue
            if not self._take_step(driver):
                return

    def _take_step(self, driver: Driver) -> bool:
        """Follow the next link, or use the next control. Returns False if there is none."""
        sought, controls = self._wanted - self._answers.asked, None
        with suppress(Error, ValueError):  # A page's scripts can spoil what ours returns.
            controls = Controls(driver.page)
        url, found = (controls.url, controls.all) if controls else ("", ())
        step = self._frontier.choose(url, found, sought, any_will_do=not self._has_fit())
        if step is None:
            return False
        control = step.control
        time.sleep(self._frontier.robots.delay)
        with suppress(Error, BrowserFailed):
            if control.kind == "link":
                driver.page.goto("about:blank")  # So that nothing which the last page still sends passes for loading.
                self._guard.phase = "later page"
                return self._open(driver, control.url) != 429
            assert controls
            self._guard.phase = "navigating" if step.navigates else "pressing"
            self._use(driver, controls, control, sought)
        return True

    def _open(self, driver: Driver, url: str) -> int:
        self._report.pages += 1
        self._frontier.note_page(url)
        status = driver.go(url)
        self._frontier.note_address(driver.page.url)
        # A page may renew its login as it loads. Once it was refused something, it may have dropped it instead.
        if self._has_state and not self._guard.refused:
            with suppress(Error):
                save_state(driver.context, self._workspace, [self._site])
        return status

    def _use(self, driver: Driver, controls: Controls, control: Control, sought: set[str]) -> None:
        self._report.clicks += 1
        page = driver.page
        try:
            with driver.acting("The control was not used"):
                if control.kind == "search":
                    controls.search(control, self._frontier.words_for(control, sought))
                else:
                    controls.press(control)
        finally:
            for popup in (other for other in driver.context.pages if other is not page):
                popup.close()

    def _read_chunks(self, driver: Driver) -> None:
        """Fetch and parse the lazy chunks, without running them."""
        self._guard.phase = "pressing"
        missing: list[str] = []
        while (left := self.deadline - time.monotonic()) > 0 and self.recorder.seal():
            if missing:
                with suppress(Error):
                    driver.page.evaluate(_FETCH, [missing[:_CHUNKS_AT_ONCE], int(left * 1000)])
                del missing[:_CHUNKS_AT_ONCE]
            elif not self._chunks.read_one() and not (missing := self._chunks.take_missing()):
                return

    def _has_fit(self) -> bool:
        return bool(self._answers.exchange or self._documents.exchange)

    def _note(self, exchange: Exchange) -> None:
        self._answers.offer(exchange)
        self._chunks.offer(exchange)


def _rendered(driver: Driver, status: int = 200) -> Exchange:
    url = driver.page.url
    if not url.startswith("http"):
        raise BrowserFailed("The page did not open.")
    return Exchange(
        started=0,
        method="GET",
        url=url,
        status=status,
        response_headers=(("content-type", "text/html; charset=utf-8"),),
        response_body=driver.html().encode(errors="replace")[:MAX_BODY_BYTES],
    )
