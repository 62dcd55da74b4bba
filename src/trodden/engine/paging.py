"""Following a list from page to page, until the site's own total, end mark or last link says that it is whole."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, Protocol, TypeAlias
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft, bind
from trodden.engine.errors import CallError, Problem
from trodden.engine.exact import as_text, to_json
from trodden.engine.http import header, same_origin
from trodden.engine.jsonpath import Json, JsonPath, last_key, leaves, values_at
from trodden.engine.page import Link, Page
from trodden.engine.recipe import Pagination, Recipe
from trodden.engine.truncation import may_be_cut, next_link

Stop: TypeAlias = Literal["end", "enough", "bound", "loop", "error", "unknown"]
"""Only `end` means that the list is whole. `enough`: the caller wanted no more rows.
`unknown`: there may be more, and no way to ask for it is known."""

_TOTAL_HEADER = re.compile(r"x-(?:[a-z]+-)?total(?:-count|-results|-items)?")
_NEXT_LABEL = re.compile(
    r"(?:next|siguiente|suivant|weiter\b|nächste|successiv|avanti|próxim|seguinte|volgende|następn|nästa|далее|следующ"
    r"|次[のへ]|下一页|다음)|[\u203a\u00bb\u2192>]$",
    re.IGNORECASE,
)
_OFF_THE_ORIGIN = Problem("redirected", "The next page is on another origin, where the route's secrets may not go.")


class Reader(Protocol):
    """What paging needs of a session."""

    recipes: Mapping[str, Recipe]

    def read(self, draft: Draft) -> Reply: ...


class Pager:
    """Iterate over it once, for each page's reply and new rows. Then `stopped` says why it ended."""

    def __init__(self, session: Reader, draft: Draft, first: Reply, max_pages: int) -> None:
        self.fetched = 1
        self.stopped: Stop = "end"
        self.problem: Problem | None = None
        self._session, self._draft, self._reply, self.max_pages = session, draft, first, max_pages
        self._pagination = draft.recipe.pagination or Pagination()
        self._count = self._longest = 0
        start = re.sub(r"^\D*|-\d+$", "", self._position()) if self._pagination.style == "range" else self._position()
        self._starts_at_first = start in ("", str(self._pagination.first)) and draft.url is None

    def __iter__(self) -> Iterator[tuple[Reply, list[Json]]]:
        rows, digests = self._rows(), set[int]()
        new_rows = rows
        while True:
            digests.add(self._digest(rows))
            self._count, self._longest = self._count + len(new_rows), max(self._longest, len(rows))
            yield self._reply, new_rows
            more = self._says_more(rows)
            following = None if more is False else self._following(rows)
            if following is None:
                self.stopped = "unknown" if more or self._falls_short() or self._is_in_doubt(rows, more) else "end"
                return
            if self.fetched >= self.max_pages:
                self.stopped = "bound"
                return
            previous, is_last = rows, more is None and len(rows) < self._longest
            if not self._fetch(following, () if more else self._signs_of_the_end(rows)):
                return
            rows = self._rows()
            if (rows or not more) and self._digest(rows) in digests:
                self.stopped = "end" if is_last else "loop"  # Past its end, a site may give the last page again.
                return
            # A cursor may be the last row's own id, and a list that grows meanwhile pushes rows on.
            new_rows = [row for n, row in enumerate(rows) if row not in previous or not self._is_unique(row, n)]
            self.fetched += bool(rows or more)

    def is_whole(self) -> bool:
        """Whether the first page is, by the site's own word, all of the list. Nothing is sent."""
        rows = self._rows()
        self._count = self._longest = len(rows)
        more = self._says_more(rows)
        if more or self._falls_short() or not self._starts_at_first:
            return False
        return (more is False or self._following(rows) is None) and not self._is_in_doubt(rows, more)

    def _says_more(self, rows: list[Json]) -> bool | None:
        """What the site says of whether there is more. None if it says nothing."""
        pagination, reply = self._pagination, self._reply
        flag, total, pages = self._at(pagination.more), self._total(), _whole_number(self._at(pagination.page_count))
        if isinstance(flag, bool):
            return flag
        if self._next_url():
            return True
        if total is not None and self._starts_at_first and (self._count >= total or rows):
            return self._count < total
        if pages is not None and pagination.style == "page":
            return (_whole_number(self._position()) or pagination.first) - pagination.first + 1 < pages
        if pagination.next and "[]" not in pagination.next:
            return next(reply.values(pagination.next[0], pagination.next[1:]), None) not in (None, False)
        is_linked = reply.page is not None or any(map(reply.response.link, ("first", "last", "prev")))
        return False if is_linked or not rows else None

    def _following(self, rows: list[Json]) -> Draft | None:
        pagination, draft = self._pagination, self._draft
        if url := self._next_url():
            return replace(draft, url=url)
        if pagination.style == "cursor" and pagination.next:
            cursors = list(self._reply.values(pagination.next[0], pagination.next[1:]))
            position = cursors and (f"{cursors[-1]}{pagination.suffix}" if pagination.suffix else cursors[-1])
        elif pagination.style == "range":
            position = len(rows) and re.sub(r"\d+", lambda bound: str(int(bound[0]) + len(rows)), self._position())
        elif pagination.style in ("offset", "page"):
            step = 1 if pagination.style == "page" else len(rows) or self._longest
            position = step and (_whole_number(self._position()) or pagination.first) + step
        else:
            return None
        if not position:
            return None
        if (later := pagination.continues_at) and later.route != draft.recipe.id:
            recipe = self._session.recipes.get(later.route)
            following = recipe and bind(recipe, draft.passed_to(later) | {pagination.slot: position})
            return following if following and following.recipe.role == "read" and not following.missing else None
        given = draft.given | {pagination.slot: position}
        if pagination.usual_size and not any(values_at(draft.values(), pagination.size)):
            given[pagination.size] = pagination.usual_size
        return replace(draft, given=given, url=None)

    def _signs_of_the_end(self, rows: list[Json]) -> tuple[str, ...]:
        """The problems with which a site may answer the page after these rows, if they were its last."""
        is_short = len(rows) < (self._size() or self._longest)
        return ("not_found", "rejected") if is_short else ("not_found",)

    def _fetch(self, draft: Draft, past_the_end: tuple[str, ...]) -> bool:
        try:
            if draft.url and not same_origin(draft.url, draft.recipe.origin):
                raise CallError(_OFF_THE_ORIGIN.code, _OFF_THE_ORIGIN.message)
            self._draft, self._reply = draft, self._session.read(draft)
            self.problem = self._reply.problem
            if self._reply.code in past_the_end and self._pagination.style in ("offset", "page"):
                beyond = self._following([])  # A page that is merely lost has others after it.
                self.problem = self.problem if beyond and self._session.read(beyond).code != self._reply.code else None
        except CallError as error:
            self.problem = error.problem
        self.stopped = "error" if self.problem else "end"
        return self.problem is None and self._reply.problem is None

    def _falls_short(self) -> bool:
        total = self._total()
        return self._starts_at_first and total is not None and self._count < total

    def _is_in_doubt(self, rows: list[Json], more: bool | None) -> bool:
        """Whether a list that cannot be paged shows signs of having been cut."""
        if self._pagination.is_scripted and not self._count:
            return True
        is_said = more is not None and not self._reply.page  # A page says it only by lacking a link that we know.
        if is_said or self._pagination.style != "link" or self._pagination.slot or self.fetched > 1:
            return False
        size = self._size()
        asked = {last_key(slot) for slot, _ in leaves(self._draft.values())}
        path = rows_path(self._draft.recipe, self._reply.data) or ()
        return (size is not None and 0 < size <= len(rows)) or may_be_cut(self._reply, path, rows, asked)

    def _next_url(self) -> str | None:
        pagination, reply = self._pagination, self._reply
        link = reply.response.link("next") or (reply.page and _pager_link(reply.page, pagination, self._position()))
        if pagination.style == "link" and pagination.next[:1] == ("body",):
            link = next((each for each in reply.values("body", pagination.next[1:]) if {*str(each)} & {*"/?"}), link)
        elif pagination.style == "link" and not reply.page:
            link = link or next_link(reply.data, rows_path(self._draft.recipe, reply.data) or ())
        try:
            return urljoin(reply.response.url, str(link)) if link else None
        except ValueError:
            return None

    def _total(self) -> int | None:
        headers = self._reply.response.headers
        in_headers = (value for name, value in headers if _TOTAL_HEADER.fullmatch(name))
        stated = (self._at(self._pagination.total), *in_headers, header(headers, "content-range").rpartition("/")[2])
        return next((number for number in map(_whole_number, stated) if number is not None), None)

    def _size(self) -> int | None:
        return _whole_number(next(values_at(self._draft.values(), self._pagination.size or ("",)), None))

    def _position(self) -> str:
        slot = self._pagination.slot
        if self._draft.url and slot[:1] == ("query",):
            return dict(parse_qsl(urlsplit(self._draft.url).query)).get(slot[1], "")
        value = next(values_at(self._draft.values(), slot), None) if slot else None
        return "" if value is None else as_text(value)

    def _at(self, path: JsonPath) -> Json:
        return next(values_at(self._reply.data, path), None) if path else None

    def _rows(self) -> list[Json]:
        path = rows_path(self._draft.recipe, self._reply.data)
        return [] if path is None else [row for rows in values_at(self._reply.data, path) for row in rows]

    def _digest(self, rows: list[Json]) -> int:
        return hash(self._reply.page.text if self._reply.page and not rows else to_json(rows))

    def _is_unique(self, row: Json, number: int) -> bool:
        return (isinstance(row, dict) and "id" in row) or (number == 0 and self._pagination.style == "cursor")


def rows_path(recipe: Recipe, data: Json) -> JsonPath | None:
    """Where an answer's list is: where it was learned to be, or else its longest."""
    learned = recipe.pagination.rows if recipe.pagination else None
    if learned is not None:
        return learned if isinstance(next(values_at(data, learned), None), list) else None
    return max(_lists_in(data, ()), default=(0, None))[1]


def _pager_link(page: Page, pagination: Pagination, position: str) -> str | None:
    """The pager's link to the next page: by its relation, its number, or else its label."""
    here, current = urlsplit(page.url), _whole_number(position) or pagination.first
    name = pagination.slot[1] if pagination.slot[:1] == ("query",) else ""

    def is_labelled(link: Link) -> bool:
        return bool(_NEXT_LABEL.match(link.text)) or link.text == str(current + 1) != "1"

    def is_likely(link: Link) -> bool:
        return "next" in link.rel or is_labelled(link) or bool(name and f"{name}=" in unquote(link.url))

    to_here = "a[href]" if pagination.slot[:1] == ("path",) else _links_to(here.path)
    likely = page.links_at(f":is({to_here}, a[rel~=next i], link[rel~=next i])[href]", is_likely)
    links = [link for link in likely if link.url != page.url and same_origin(link.url, page.url)]
    pagers = [link for link in links if urlsplit(link.url).path == here.path or pagination.slot[:1] == ("path",)]
    by_relation = (link.url for link in links if "next" in link.rel.split())
    numbered = ((_whole_number(dict(parse_qsl(urlsplit(link.url).query)).get(name)), link.url) for link in pagers)
    later = sorted((number, url) for number, url in numbered if number is not None and number > current)
    by_number = (url for number, url in later if number == current + 1 or pagination.style == "offset")
    by_label = (link.url for link in pagers if is_labelled(link))
    return next((url for found in (by_relation, by_number, by_label) for url in found), None)


def _links_to(path: str) -> str:
    """A selector for the few of a page's links that could have its own path, however they spell it."""
    last = re.search(r"([\w.-]+)/*$", path, re.ASCII)
    return f'a[href*="{last[1]}"], a[href^="?"], a[href^="."]' if last else "a[href]"


def _lists_in(value: Json, path: JsonPath) -> Iterator[tuple[int, JsonPath]]:
    if isinstance(value, list):
        yield len(value), path
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _lists_in(child, (*path, key))


def _whole_number(value: Json) -> int | None:
    return int(value) if re.fullmatch(r"[0-9]{1,18}", str(value)) else None
