"""Takes exchanges from the proxy without making it wait, and seals them into a capture."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from trodden.capture.messages import UnusableEntry
from trodden.capture.tabs import with_page_from_headers
from trodden.content.triage import slimmed
from trodden.model.exchange import Exchange
from trodden.model.urls import is_web_url, origin_of, site_of
from trodden.store.captures import CaptureKind, CaptureWriter, Labels
from trodden.store.workspace import Workspace

MAX_BACKLOG_BYTES = 256 * 2**20
_BYTES_BESIDE_BODIES = 4096


class Recorder:
    """Buffers exchanges. The proxy's thread calls `covers`, `offer` and `note_navigation`, which never block.

    Another thread must call `seal` often.
    """

    def __init__(
        self,
        workspace: Workspace,
        sites: Iterable[str],
        name: str,
        *,
        kind: CaptureKind = "session",
        account: str = "",
        on_exchange: Callable[[Exchange], None] = lambda _: None,
    ) -> None:
        self.sites, self.account = frozenset(sites), account
        self.recorded = self.in_capture = 0
        self.recorded_at = time.monotonic()
        self.left_out: Counter[str] = Counter()
        self.page_left = False
        self._page = ""
        self._new_writer = partial(CaptureWriter, workspace, kind, Labels(name=name, account=account))
        self._on_exchange = on_exchange
        self._writer = self._new_writer()
        self._backlog: deque[tuple[Callable[[], Exchange], int]] = deque()
        self._offered_bytes = self._taken_bytes = 0
        self._sealing = threading.RLock()

    def covers(self, url: str) -> bool:
        return is_web_url(url) and site_of(url) in self.sites

    def offer(self, make_exchange: Callable[[], Exchange], size: int) -> None:
        size += _BYTES_BESIDE_BODIES
        if self._offered_bytes - self._taken_bytes + size > MAX_BACKLOG_BYTES:
            self.left_out["came faster than it could be stored"] += 1
        else:
            self._offered_bytes += size
            self._backlog.append((make_exchange, size))

    def note_navigation(self) -> None:
        self.page_left = bool(self._page)

    def seal(self) -> str | None:
        """Store all that was offered so far. Gives the capture's id, if it holds anything."""
        with self._sealing:
            self._writer.flush()  # While the store refuses, the backlog stays where it is bounded.
            for _ in range(len(self._backlog)):
                make_exchange, size = self._backlog.popleft()
                self._taken_bytes += size
                if exchange := self._made(make_exchange):
                    self._add(exchange)
            self._writer.flush()
            return self._writer.id if self.in_capture else None

    def end_capture(self) -> str | None:
        """Seal, and put whatever follows in a new capture."""
        with self._sealing:
            capture_id = self.seal()
            self._writer, self.in_capture = self._new_writer(), 0
            return capture_id

    def _made(self, make_exchange: Callable[[], Exchange]) -> Exchange | None:
        try:
            return with_page_from_headers(slimmed(make_exchange()))
        except UnusableEntry as reason:
            self.left_out[str(reason)] += 1
            return None

    def _add(self, exchange: Exchange) -> None:
        if not self.covers(exchange.page_url):
            exchange = replace(exchange, page_url=f"{origin_of(exchange.url)}/")
        elif exchange.resource_type in ("document", "fetch", "") and exchange.page_url != self._page:
            # A single-page application leaves a page by changing its address, which shows in the Referer.
            self.page_left, self._page = self.page_left or bool(self._page), exchange.page_url
        self.recorded, self.in_capture, self.recorded_at = self.recorded + 1, self.in_capture + 1, time.monotonic()
        self._writer.add(exchange)
        self._on_exchange(exchange)
