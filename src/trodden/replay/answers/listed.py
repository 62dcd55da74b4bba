"""The objects that a list's answer offers to another route, each with the names that a person knows it by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from trodden.content.pages import Link
from trodden.model.edges import Binding
from trodden.model.jsonpath import EACH_ITEM, EACH_KEY, WILDCARDS, Json, JsonPath, last_key, leaves, values_at
from trodden.model.route import Route, Slot
from trodden.model.templates import match
from trodden.model.words import split_words, word_set
from trodden.replay.asking.fields import Given, whole

_NAMING_WORDS = word_set("name title label subject slug username login email key number sku code path")
_LONGEST_LABEL = 120


@dataclass(frozen=True, slots=True)
class Listed:
    values: Given
    names: tuple[str, ...]
    """The most telling first."""

    @property
    def label(self) -> str:
        return self.names[0][:_LONGEST_LABEL] if self.names else ""


def listed(taker: Route, bindings: Sequence[Binding], data: Json, links: Sequence[Link] = ()) -> Iterator[Listed]:
    if in_links := [binding for binding in bindings if binding.source.place == "link"]:
        return _linked(taker, in_links, links)
    in_body = [binding for binding in bindings if binding.source.place == "body"]
    return _in_rows(in_body, data) if in_body else iter(())


def links_in(data: Json) -> list[Link]:
    """The URLs in a page's records, for where the page itself is no longer at hand."""
    return [
        Link(url=cell, text=next(iter(_names(row)), ""), listing=name)
        for name, rows in next(values_at(data, ("records",)), {}).items()
        for row in rows
        for cell in row.values()
        if cell.startswith("http")
    ]


def _in_rows(bindings: list[Binding], data: Json) -> Iterator[Listed]:
    rows = max((_rows_path(binding) for binding in bindings), key=len)
    for row, about in _rows(data, rows):
        values = {}
        for binding in bindings:
            path = binding.source.path
            inside_row = path[: len(rows)] == rows
            found = list(values_at(row, path[len(rows) :]) if inside_row else values_at(data, path))
            if found and found[0] is not None and (inside_row or len(found) == 1):
                values[whole(binding.slot)] = found if whole(binding.slot) != binding.slot else found[0]
        if values:
            yield Listed(values, _names(about))


def _rows_path(binding: Binding) -> JsonPath:
    """Up to the last list. Where a list fills a list, as `assets[].key.path[]` does, the last one is the id itself."""
    path = binding.source.path
    ends = [index + 1 for index, step in enumerate(path) if step in WILDCARDS]
    if len(ends) > 1 and path[-1] == EACH_ITEM and binding.slot.inner[-1:] == (EACH_ITEM,):
        ends.pop()
    return path[: ends[-1]] if ends else ()


def _rows(data: Json, path: JsonPath) -> Iterator[tuple[Json, Json]]:
    """Each row, and what describes it: for the keys of a map, their values."""
    if path[-1:] == (EACH_KEY,):
        return (pair for holder in values_at(data, path[:-1]) if isinstance(holder, dict) for pair in holder.items())
    return ((row, row) for row in values_at(data, path))


def _names(row: Json) -> tuple[str, ...]:
    texts = [(path, text) for path, text in leaves(row) if isinstance(text, str) and text and len(path) <= 2]
    naming = [(path, text) for path, text in texts if _NAMING_WORDS.intersection(split_words(last_key(path))[-1:])]
    if own := [each for each in naming if len(each[0]) == 1]:
        naming = own  # The name of an order's customer stands in only where the order has none.
    ranked = sorted(naming or texts, key=lambda each: split_words(last_key(each[0]))[-1:] not in (["name"], ["title"]))
    return tuple(text for _, text in ranked)


def _linked(taker: Route, bindings: list[Binding], links: Sequence[Link]) -> Iterator[Listed]:
    listings = {binding.source.path[0] for binding in bindings if binding.source.path}
    fitting = [link for link in links if link.url.startswith(f"{taker.origin}/") and not link.paging]
    for link in [link for link in fitting if link.listing in listings] or [link for link in fitting if link.listing]:
        url = urlsplit(link.url)
        if (in_path := match(taker.path, url.path)) is not None:
            values: Given = {Slot("path", name): value for name, value in in_path.items()}
            values |= {Slot("query", name): value for name, value in parse_qsl(url.query)}
            wanted = {binding.slot for binding in bindings}
            yield Listed({slot: value for slot, value in values.items() if slot in wanted}, (link.text,))
