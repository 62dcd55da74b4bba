"""Searching: within a learned site by its own search, and otherwise through SearXNG."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from urllib.parse import urljoin

from trodden.content.markdown import markdown_of_data
from trodden.engine.binding import bind
from trodden.engine.errors import CallError
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key, values_at
from trodden.engine.paging import rows_path
from trodden.engine.recipe import Input
from trodden.engine.templates import fill
from trodden.model.errors import BadInput
from trodden.model.urls import host_of, is_web_url, site_of
from trodden.model.words import split_words, word_set
from trodden.replay.searxng import search_the_web
from trodden.service.failures import CallFailed
from trodden.service.web.documents import Document
from trodden.service.web.known import Known, page_templates
from trodden.service.web.reading import Reader, refusal
from trodden.sites.catalog import Located
from trodden.store.sites import StoredSite

MAX_HITS = 100
MAX_DOMAINS = 20
SEARCHES_IN_A_SITE = 4

_SEARCH_FIELDS = word_set("keyword keywords q query s search term")
_LINK_FIELDS = ("html_url", "web_url", "permalink", "link", "href", "url")
_TITLE_FIELDS = ("title", "full_name", "name", "label", "subject", "text")
_NO_WAY = (
    "trodden has no index of the web. Name a site whose own search it has learned, "
    "or set a search engine with `trodden config set searxng_url URL`."
)


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str
    reader: Reader | None
    """What may open it. None for a row that has no address of its own."""

    def document(self) -> Document | None:
        """None if it cannot be read."""
        with suppress(CallFailed):
            return self.reader.read(self.url) if self.reader else None
        return None


def search(
    reader: Reader, query: str, *, within: Sequence[str] = (), without: Sequence[str] = (), limit: int
) -> list[Hit]:
    """`site:DOMAIN` in the query counts as `within`. Raises CallFailed rather than claim that nothing exists."""
    words = [word for word in query.split() if not word.startswith("site:")]
    domains = [*within, *(word.removeprefix("site:") for word in query.split() if word.startswith("site:"))]
    if not words or len(domains) > MAX_DOMAINS:
        raise BadInput(f"A search takes some words, and {MAX_DOMAINS} domains at most.")
    found = [_hits_in(reader, " ".join(words), domain) for domain in domains or [""]]
    hits = {hit.url: hit for hit in _interleaved(found) if not any(_is_under(hit.url, each) for each in without)}
    return list(hits.values())[: min(limit, MAX_HITS)]


def _hits_in(reader: Reader, words: str, domain: str) -> list[Hit]:
    site = reader.site_at(domain) if domain else None
    if searches := list(_searches(site, words))[:SEARCHES_IN_A_SITE] if site else []:
        results = [reader.call(each) for each in searches]
        if not any(result.ok for result in results):
            raise CallFailed(results[0])
        answered = ((each.located, result.data) for each, result in zip(searches, results, strict=True) if result.ok)
        return _interleaved([list(_hits_of(reader, located, data)) for located, data in answered])
    try:
        found = search_the_web(
            reader.workspace, words, domain and site_of(domain), time.monotonic() + reader.options.timeout
        )
    except CallError as error:
        raise refusal(error.problem.code, error.problem.message) from None
    if found is None:
        raise refusal("no_capability", _NO_WAY)
    # A stranger chose these, so they get no login, and no private address unless the caller named its domain.
    opener = reader.anonymous(public_only=not domain)
    fitting = (each for each in found if is_web_url(each.url) and (not domain or _is_under(each.url, domain)))
    return [Hit(each.url, each.title, each.content or "", opener) for each in fitting]


def _searches(site: StoredSite, words: str) -> Iterator[Known]:
    """The reads that take words to search for and need nothing else, the most used first."""
    for route in sorted(site.map.listed_routes, key=lambda route: -route.seen):
        recipe = site.map.recipes[route.id]
        field = next(filter(_takes_words, recipe.inputs), None)
        if field and route.only_reads and not route.disabled:
            draft = bind(recipe, {field.slot: words})
            if not draft.missing and not any(each.slot[0] == "path" for each in draft.open_inputs("recorded")):
                yield Known(Located(site, route), {field.name: words})


def _takes_words(field: Input) -> bool:
    is_named = bool(field.name) and field.slot[0] in ("query", "body") and EACH_ITEM not in field.slot
    return is_named and "".join(split_words(last_key(field.slot))[-1:]) in _SEARCH_FIELDS


def _hits_of(reader: Reader, search: Located, data: Json) -> Iterator[Hit]:
    site, route = search
    path = rows_path(site.map.recipes[route.id], data)
    for number, row in enumerate(values_at(data, (*path, EACH_ITEM)) if path is not None else (), 1):
        fields = row if isinstance(row, dict) else {"text": row}
        title = next((fields[name] for name in _TITLE_FIELDS if isinstance(fields.get(name), str)), "")
        if url := next(_addresses(search, (*(path or ()), EACH_ITEM), fields), None):
            is_own = site_of(url) == route.site
            yield Hit(url, title, markdown_of_data(fields), reader if is_own else reader.anonymous(public_only=True))
        else:
            yield Hit(f"{route.origin}/#{route.name}-{number}", title, markdown_of_data(fields), None)


def _addresses(search: Located, rows: JsonPath, row: dict[str, Json]) -> Iterator[str]:
    """The row's own link, or else the page or the route that the site shows such a row with."""
    site, route = search
    for link in (row.get(name) for name in _LINK_FIELDS):
        if isinstance(link, str) and link.startswith(("/", "http")) and is_web_url(url := urljoin(route.origin, link)):
            yield url
    for detail in (each for each in site.map.listed_routes if each.only_reads):
        values = {
            field.name: as_text(value)
            for field in site.map.recipes[detail.id].inputs
            for listing in field.lists
            if listing.route == route.id and listing.path[: len(rows)] == rows
            for value in values_at(row, listing.path[len(rows) :])
        }
        own = [(detail.origin, detail.path)] if detail.method == "GET" else []
        for origin, template in [*page_templates(site, detail), *own] if values else ():
            with suppress(KeyError, ValueError):
                if (path := fill(template, values)) != template:
                    yield origin + path


def _is_under(url: str, domain: str) -> bool:
    return f".{host_of(url)}".endswith(f".{host_of(site_of(domain))}")


def _interleaved(lists: Sequence[Sequence[Hit]]) -> list[Hit]:
    return [hit for hit in chain.from_iterable(zip_longest(*lists)) if hit]
