"""A HAR file, entry by entry."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from trodden.capture.messages import UnusableEntry
from trodden.capture.readers.attachments import Attachments
from trodden.capture.readers.har_entry import exchange_without_page, timestamp
from trodden.capture.readers.json_cursor import JsonCursor
from trodden.capture.readers.loose import number, record, records, text
from trodden.capture.tabs import Tab, with_page_from_headers
from trodden.model.errors import BadInput
from trodden.model.exchange import Exchange
from trodden.model.urls import is_web_url

_LONGEST_LOAD_MILLISECONDS = 120_000
_NEXT_STEP = "Save a HAR from the browser's network panel, or flows with `mitmdump -w`."


def read_har(source: io.BufferedReader, left_out: Counter[str], attachments: Attachments) -> Iterator[Exchange]:
    encoding = json.detect_encoding(source.peek(4)[:4])
    cursor = JsonCursor(io.TextIOWrapper(source, encoding, errors="replace", newline=""))
    if cursor.peek() != "{":
        raise BadInput(f"The file is neither HAR (a JSON object) nor a mitmproxy flow dump. {_NEXT_STEP}")
    while cursor.peek():  # `cat` makes one stream of several files.
        log = _Log(cursor, left_out, attachments)
        yield from log.read()
        if not log.has_entries:
            raise BadInput(f"The file is JSON, but not HAR: it has no list at log.entries. {_NEXT_STEP}")


class _Log:
    def __init__(self, cursor: JsonCursor, left_out: Counter[str], attachments: Attachments) -> None:
        self._cursor = cursor
        self._left_out = left_out
        self._attachments = attachments
        self._tabs: defaultdict[str, Tab] = defaultdict(Tab)
        self._load_events: dict[str, float] = {}
        self._is_from_devtools = False
        self._last_started = 0.0
        self.has_entries = False

    def read(self, *, inside_log: bool = False) -> Iterator[Exchange]:
        for key in self._cursor.keys():  # noqa: SIM118 - not a dict.
            match key, self._cursor.peek():
                case "log", "{" if not inside_log:
                    yield from self.read(inside_log=True)
                case "entries", "[":
                    self.has_entries = True
                    yield from self._entries()
                case "creator", _:
                    self._is_from_devtools = record(self._cursor.value()).get("name") == "WebInspector"
                case "pages", _:
                    self._note_pages(self._cursor.value())
                case _:
                    self._cursor.value()

    def _note_pages(self, pages: object) -> None:
        """Note when each page had loaded, and its URL, which Chrome and Safari give as its title."""
        for page in records(pages):
            if is_web_url(title := text(page.get("title"))):
                self._tabs[text(page.get("id"))].url = title
            started = timestamp(page.get("startedDateTime"))
            milliseconds = number(record(page.get("pageTimings")).get("onLoad"))
            if started and 0 < milliseconds <= _LONGEST_LOAD_MILLISECONDS:
                self._load_events[text(page.get("id"))] = started + milliseconds / 1000

    def _entries(self) -> Iterator[Exchange]:
        for entry in map(record, self._cursor.items()):
            try:
                exchange = exchange_without_page(entry, self._attachments)
            except UnusableEntry as reason:
                self._left_out[str(reason)] += 1
                continue
            if not exchange.started:
                exchange = replace(exchange, started=self._last_started)
            self._last_started = exchange.started
            if self._is_from_devtools:
                exchange = replace(exchange, may_be_sanitized=True)
            if page := text(entry.get("pageref")):
                # Playwright's "page" is a whole tab, and its load event that of the tab's last document.
                if (loaded := self._load_events.pop(page, 0)) > exchange.started and "_frameref" not in entry:
                    exchange = replace(exchange, page_load_ms=(loaded - exchange.started) * 1000)
                yield self._tabs[page].place(exchange, text(entry.get("_frameref")))
            else:
                yield with_page_from_headers(exchange)
