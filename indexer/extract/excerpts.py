"""Keeping what a visit's answers showed: the names and ids in JSON, and a page's links and first rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import msgspec
from msgspec.structs import replace

from trodden.content.names import names_an_id, secret_kind
from trodden.content.pages import Page
from trodden.content.spelling import id_kind, string_format
from trodden.engine.jsonpath import Json
from trodden.indexer.evidence import latest_excerpts
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.extract.shapes import keepable
from trodden.model.excerpt import Excerpt, pack
from trodden.model.route import Inputs

MAX_CALLS = 1500
MAX_ALIKE_CALLS = 3
MAX_ROWS = 200
MAX_VALUES = 4000
MAX_LINKS = 600
MAX_CELLS = 600
_LONGEST_NAME = 160
_DEEPEST = 10


class Excerpts:
    """Of calls that differ only in numbers and ids, such as the pages of a list, it keeps the first few."""

    def __init__(self) -> None:
        self._kept: dict[ObservedCall, Excerpt] = {}
        self._alike: Counter[object] = Counter()
        self._menus: set[tuple[str, str]] = set()

    def note(self, observed: ObservedCall, data: Json, page: Page | None, size: int) -> None:
        call = observed.call
        words = {(slot, _word(value)) for slot, value in call.slots() if slot.place in ("query", "body")}
        kind = observed.key, frozenset(words)
        if observed.succeeded and len(self._kept) < MAX_CALLS and self._alike[kind] < MAX_ALIKE_CALLS:
            self._alike[kind] += 1
            answer = self._of_page(page) if page else _outline(data, iter(range(MAX_VALUES)), _DEEPEST)
            self._kept[observed] = Excerpt(call.started, (), {}, size, pack(answer))

    def by_shape(self, calls: Iterable[ObservedCall], secrets: Collection[str]) -> dict[str, tuple[Excerpt, ...]]:
        """Those of these calls, once their secrets are known."""
        secret = re.compile("|".join(map(re.escape, list(secrets)[-2000:])) or "(?!)")
        found: dict[str, tuple[Excerpt, ...]] = {}
        for observed in calls:
            if excerpt := self._kept.get(observed):
                inputs: Inputs = {"query": observed.call.inputs["query"], "body": observed.call.inputs["body"]}
                excerpt = replace(excerpt, segments=observed.call.segments, inputs=keepable(inputs))
                if secret.search(msgspec.json.encode(answer := excerpt.answer).decode()):
                    excerpt = replace(excerpt, packed=pack(_without(answer, secret)))
                found[observed.key] = (*found.get(observed.key, ()), excerpt)
        return {key: latest_excerpts(found[key]) for key in sorted(found)}

    def _of_page(self, page: Page) -> Json:
        links = [link for link in page.links if link.is_anchor and link.text and not link.paging]
        new = [link for link in links if link.listing or "?" in link.url or (link.text, link.url) not in self._menus]
        self._menus.update((link.text, link.url) for link in new if not link.listing)
        kept = [[link.text, link.url, link.listing, link.navigation] for link in new[:MAX_LINKS]]
        records = _outline(page.records, iter(range(MAX_CELLS)), _DEEPEST)
        return {"title": page.title, "headings": page.headings, "links": kept, "records": records}


def _word(value: Json) -> Json:
    is_word = isinstance(value, str) and not id_kind(value)
    return value if is_word or isinstance(value, bool) else None


def _outline(value: Json, budget: Iterator[int], depth: int, key: str = "id") -> Json:
    """The value with only its short texts, ids and flags. None if nothing is left of it."""
    if next(budget, None) is None or not depth:
        return None
    if isinstance(value, dict):
        children = ((name, child) for name, child in value.items() if child and not secret_kind(name))
        kept = ((name, _outline(child, budget, depth - 1, name)) for name, child in children)
        return {name: child for name, child in kept if child is not None} or None
    if isinstance(value, list):
        inner = min(depth - 1, 3) if len(value) > 1 else depth - 1
        return [each for item in value[:MAX_ROWS] if (each := _outline(item, budget, inner, key)) is not None] or None
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_NAME and string_format(value) not in ("date-time", "date") else None
    return value if value is True or (isinstance(value, int) and names_an_id(key)) else None


def _without(value: Json, secret: re.Pattern[str]) -> Json:
    if isinstance(value, dict):
        return {key: _without(child, secret) for key, child in value.items() if not secret.search(key)}
    if isinstance(value, list):
        return [_without(child, secret) for child in value]
    return "" if isinstance(value, str) and secret.search(value) else value
