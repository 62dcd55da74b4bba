"""Following a list from page to page."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urljoin

import msgspec

from trodden.model.edges import Paging
from trodden.model.jsonpath import Json, JsonPath, values_at, with_value
from trodden.model.route import Inputs, Route
from trodden.model.urls import origin_of
from trodden.replay.answers.reading import Reading
from trodden.replay.asking.fields import Given
from trodden.replay.asking.settling import put, settle, values_in
from trodden.replay.caller import Caller
from trodden.replay.outcome import Halt, Pages, Problem

MAX_BYTES = 64 * 1024 * 1024

_OFF_THE_ORIGIN = Problem("redirected", "The next page is on another origin, where the route's secrets may not go.")
_HAS_MORE = ("hasNextPage", "has_next_page", "hasMore", "has_more", "hasNext", "has_next")


@dataclass(frozen=True, slots=True)
class Step:
    route: Route
    values: Inputs
    url: str | None = None


class Pager:
    """Iterate over it once, for the first page and each one after. Then `pages` says why it stopped."""

    def __init__(self, caller: Caller, first: Reading, step: Step, given: Given, max_pages: int) -> None:
        self.pages = Pages(1, "end")
        self.problem: Problem | None = None
        self._caller, self._first, self._start, self._given, self._max_pages = caller, first, step, given, max_pages

    def __iter__(self) -> Iterator[tuple[Reading, list[Json]]]:
        reading, step, size = self._first, self._start, 0
        items = self._items(step.route, reading)
        seen, longest = {_digest(items)}, len(items)
        yield reading, items
        while following := self._next(step, reading, items, longest):
            size += len(reading.response.body)
            if len(seen) >= self._max_pages or size > MAX_BYTES:
                self.pages = Pages(len(seen), "bound")
                return
            step, previous = following, items
            if (answer := self._fetch(step)) is None:
                self.pages = Pages(len(seen), "error" if self.problem else "end")
                return
            reading, items = answer, self._items(step.route, answer)
            news = items[1:] if self._is_cursor(step.route) and items[:1] == previous[-1:] else items
            if not news:
                return
            if _digest(items) in seen:
                self.pages = Pages(len(seen), "loop")
                return
            seen.add(_digest(items))
            longest, self.pages = max(longest, len(items)), Pages(len(seen), "end")
            yield reading, news

    def joined(self) -> Json:
        """The first page's answer, with the items of every page in its list."""
        items = [item for _, page in self for item in page]
        path = self._path(self._start.route, self._first)
        return (
            self._first.data if path is None or self.pages.fetched == 1 else with_value(self._first.data, path, items)
        )

    def _fetch(self, step: Step) -> Reading | None:
        if step.url and origin_of(step.url) != step.route.origin:
            self.problem = _OFF_THE_ORIGIN
            return None
        try:
            reading = self._caller.read(step.route, step.values, self._given, url=step.url)
        except Halt as halt:
            self.problem = halt.problem
            return None
        # Some sites answer the page after the last with a 404.
        self.problem = None if reading.problem is None or reading.problem.code == "not_found" else reading.problem
        return None if reading.problem else reading

    def _next(self, step: Step, reading: Reading, items: list[Json], longest: int) -> Step | None:
        paging = self._paging(step.route)
        if not items:
            return None
        if paging is None or paging.style == "link" or paging.slot is None:
            return _linked(step, reading, paging)
        if _says_no_more(reading.data, paging):
            return None
        if paging.style == "cursor":
            cursors = list(reading.values(paging.next)) if paging.next else []
            if not cursors:
                return None
            return self._moved(step, paging, f"{cursors[-1]}{paging.suffix}" if paging.suffix else cursors[-1])
        if len(items) < longest:
            return None
        current = str(next(values_in(step.values, paging.slot), ""))
        position = int(current) if current.isdecimal() else paging.first
        return self._moved(step, paging, position + (len(items) if paging.style == "offset" else 1))

    def _moved(self, step: Step, paging: Paging, position: Json) -> Step | None:
        assert paging.slot is not None
        route, values = step.route, step.values
        if paging.continues_at not in (None, route.id):
            later = self._caller.courier.ties(route).related(paging.continues_at or "")
            if later is None or not later.only_reads:
                return None
            inputs = self._caller.inputs_for(later, self._given) | {paging.slot: position}
            settled = settle(later, self._caller.courier.ties(later), inputs)
            return None if settled.missing else Step(later, settled.values)
        return Step(route, put(values, paging.slot, position))

    def _paging(self, route: Route) -> Paging | None:
        courier = self._caller.courier
        return courier.ties(route).paging or courier.ties(self._start.route).paging

    def _is_cursor(self, route: Route) -> bool:
        """A cursor may be the last item's own id, with which the next page then begins."""
        paging = self._paging(route)
        return paging is not None and paging.style == "cursor"

    def _path(self, route: Route, reading: Reading) -> JsonPath | None:
        ties = self._caller.courier.ties(route)
        if ties.items is not None and any(isinstance(each, list) for each in values_at(reading.data, ties.items)):
            return ties.items
        return _longest_list(self._first.data if route is self._start.route else reading.data)

    def _items(self, route: Route, reading: Reading) -> list[Json]:
        path = self._path(route, reading)
        lists = values_at(reading.data, path) if path is not None else ()
        return [item for each in lists if isinstance(each, list) for item in each]


def _linked(step: Step, reading: Reading, paging: Paging | None) -> Step | None:
    link = reading.response.next_link or (reading.page.next_url if reading.page else None)
    if paging and paging.next and paging.next.place == "body":
        link = next(reading.values(paging.next), link)
    try:
        url = urljoin(reading.response.url, str(link))
        return Step(step.route, step.values, url) if link and origin_of(url) else None
    except ValueError:
        return None


def _says_no_more(data: Json, paging: Paging) -> bool:
    beside = paging.next.path[:-1] if paging.next and paging.next.place == "body" else ()
    holders = [each for path in ((), beside) for each in values_at(data, path) if isinstance(each, dict)]
    return any(holder.get(key) is False for holder in holders for key in _HAS_MORE)


def _longest_list(data: Json) -> JsonPath | None:
    def lists(value: Json, path: JsonPath) -> Iterator[tuple[int, JsonPath]]:
        if isinstance(value, list):
            yield len(value), path
        elif isinstance(value, dict):
            for key, child in value.items():
                yield from lists(child, (*path, key))

    return max(lists(data, ()), default=(0, None))[1]


def _digest(items: list[Json]) -> bytes:
    return hashlib.sha256(msgspec.json.encode(items)).digest()
