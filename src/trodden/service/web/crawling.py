"""Walking a site from one page, within bounds, by the links that are shown to be navigation."""

import mimetypes
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from itertools import islice
from urllib.parse import parse_qsl, urljoin, urlsplit

from trodden.capture.discovery.robots import Robots
from trodden.content.pages import Link, Page
from trodden.content.spelling import looks_random
from trodden.engine.errors import CallError, Problem
from trodden.engine.http import Request
from trodden.indexer.roles.requests import may_change
from trodden.model.exchange import Exchange
from trodden.model.urls import is_web_url, site_of
from trodden.replay.session import WorkspaceSession
from trodden.service.failures import CallFailed
from trodden.service.web import known
from trodden.service.web.documents import Document
from trodden.service.web.reading import Reader
from trodden.sites.formatting import counted
from trodden.store import vault

MAX_PAGES = 200
MAX_SECONDS = 120
MAX_LINKS = 5000

_SITEMAPS_READ = 5
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\s\]]+)")
_ENDS_THE_CRAWL = ("rate_limited", "challenge")


@dataclass(frozen=True, kw_only=True)
class Bounds:
    pages: int = MAX_PAGES
    depth: int = MAX_PAGES
    """In links from the first page."""
    breadth: int = MAX_LINKS
    """The links that are followed from one page."""
    seconds: float = MAX_SECONDS
    pause: float = 0
    """Seconds between two pages."""
    sitemap: bool = False
    """Whether the site's sitemap counts as links of the first page."""
    covers: Callable[[str], bool] = lambda _: True


class Crawl:
    """Iterate over it once, for the pages. It keeps to the first page's site, and to what robots.txt allows."""

    def __init__(self, reader: Reader, start: str, bounds: Bounds) -> None:
        self._reader, self._start, self._bounds = reader, start, bounds
        self._site = reader.site_at(start)
        self._waiting = deque([(start, 0)])
        self._stop = ""
        self._passed_over: set[str] = set()
        self.found = {start: ""}
        """The URLs that may be opened, with their titles."""
        self.failures: dict[str, Problem] = {}
        self.disallowed: set[str] = set()

    def __iter__(self) -> Iterator[Document]:
        """Raises CallFailed if the first page cannot be read."""
        bounds, read = self._bounds, set[str]()
        deadline = time.monotonic() + min(bounds.seconds, MAX_SECONDS)
        while self._waiting and not self._stop:
            url, depth = self._waiting.popleft()
            if (document := self._read(url)) and document.url not in read:
                read.add(document.url)
                self.found[url] = document.title or self.found[url]
                if depth < bounds.depth:
                    self._note(document, depth + 1)
                yield document
            if len(read) + len(self.failures) >= min(bounds.pages, MAX_PAGES):
                self._stop = f"its bound of {counted(min(bounds.pages, MAX_PAGES), 'page')}"
            elif time.monotonic() + bounds.pause >= deadline:
                self._stop = "its time limit"
            elif self._waiting:
                time.sleep(bounds.pause)

    def map(self, most: int) -> dict[str, str]:
        """URLs with their titles. It reads only the pages that it needs for finding so many."""
        for _ in self:
            if len(self.found) >= most:
                self._stop = f"its bound of {counted(most, 'link')}"
        return dict(islice(self.found.items(), most))

    @property
    def warning(self) -> str:
        """In which ways the pages are not all of the site. Empty if they are."""
        left_out = {
            f"The crawl stopped at {self._stop}, and left {{}} unread.": len(self._waiting) if self._stop else 0,
            "{} could not be read.": len(self.failures),
            "robots.txt disallows {}.": len(self.disallowed),
            "Not shown to be navigation, and so not followed: {}.": len(self._passed_over - self.found.keys()),
        }
        return " ".join(note.format(counted(count, "link")) for note, count in left_out.items() if count)

    def _read(self, url: str) -> Document | None:
        try:
            document = self._reader.read(url)
        except CallFailed as failure:
            if url == self._start:
                raise
            self.failures[url] = failure.problem
            self._stop = "the site's request" if failure.problem.code in _ENDS_THE_CRAWL else ""
            return None
        return document if url == self._start or self._is_on_site(document.url) else None

    def _note(self, document: Document, depth: int) -> None:
        links = {link.url: link.text for link in self._navigation(document.page)} if document.page else {}
        if depth == 1 and self._bounds.sitemap:
            links |= {url: "" for url in self._sitemap() if url not in links and self._is_harmless(url)}
        new = [url for url in links if url not in self.found and url != document.url]
        self.disallowed.update(url for url in new if not self._robots.allows(url))
        room = min(self._bounds.breadth, MAX_LINKS - len(self.found))
        for url in [url for url in new if url not in self.disallowed][:room]:
            self.found[url] = links[url]
            self._waiting.append((url, depth))

    def _navigation(self, page: Page) -> Iterator[Link]:
        """Links to known reads, the pager, the menus, and each row's own title, as against the actions rows repeat."""
        own = {row.get("url") for rows in page.records.values() for row in rows}
        repeats = Counter((link.listing, link.text) for link in page.links)
        for link in (link for link in page.links if link.is_anchor and self._is_in_scope(link.url)):
            is_title = bool(link.listing) and link.url in own and repeats[link.listing, link.text] == 1
            is_shown = link.paging or is_title or (link.navigation and not self._is_signed_in)
            if (is_shown or self._is_known(link.url)) and self._is_harmless(link.url):
                yield link
            else:
                self._passed_over.add(link.url)

    def _is_known(self, url: str) -> bool:
        return bool(self._site and (known.read_at(self._site, url) or known.reads_of_page(self._site, url)))

    def _is_harmless(self, url: str) -> bool:
        has_token = any(looks_random(value) for _, value in parse_qsl(urlsplit(url).query))
        sounds_safe = not has_token and not may_change(Exchange(started=0, method="GET", url=url))
        return self._is_in_scope(url) and sounds_safe and self._reader.may_open(url)

    def _is_in_scope(self, url: str) -> bool:
        media_type = mimetypes.guess_type(urlsplit(url).path)[0] or ""
        is_file = media_type.startswith(("image/", "audio/", "video/")) or media_type.endswith(("pdf", "zip", "tar"))
        return self._is_on_site(url) and not is_file and self._bounds.covers(url)

    def _is_on_site(self, url: str) -> bool:
        return is_web_url(url) and site_of(url) == site_of(self._start)

    @cached_property
    def _is_signed_in(self) -> bool:
        """Then a menu may hold "sign out" in any language, so its entries count only if they are known reads."""
        return self._reader.has_logins and bool(vault.of_site(self._reader.workspace, site_of(self._start)))

    @cached_property
    def _robots(self) -> Robots:
        return Robots(self._text_at(urljoin(self._start, "/robots.txt")))

    def _sitemap(self) -> Iterator[str]:
        files = deque(self._robots.sitemaps or [urljoin(self._start, "/sitemap.xml")])
        for _ in range(_SITEMAPS_READ):
            text = self._text_at(file) if files and self._is_on_site(file := files.popleft()) else ""
            urls = map(unescape, _LOCATION.findall(text))
            if "<sitemapindex" in text:
                files.extend(urls)
            else:
                yield from urls

    def _text_at(self, url: str) -> str:
        """Empty if there is none."""
        options = self._reader.anonymous().options
        session = WorkspaceSession(self._reader.workspace, site_of(url), {}, options, trusted=True)
        with suppress(CallError):
            response = session.follow(Request(method="GET", url=url)).response
            return response.text if response.status == 200 else ""
        return ""
