"""Tavily's `/extract`, `/search`, `/map` and `/crawl`."""

import time
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from trodden.engine.jsonpath import Json
from trodden.learn.sessions.client import page_url
from trodden.model.urls import host_of
from trodden.server.api.routing import Router
from trodden.server.vendors.callers import Reading, documents_of, matcher, read_all
from trodden.server.vendors.options import (
    NO_INDEX,
    Count,
    Depth,
    NeedsIndex,
    NeedsModel,
    Options,
    Query,
    Seconds,
    Unsupported,
    Urls,
    unserved,
)
from trodden.service.web.crawling import MAX_SECONDS, Bounds, Crawl
from trodden.service.web.documents import Document, passages
from trodden.service.web.reading import Reader
from trodden.service.web.searching import search
from trodden.store.rows import new_id

router = Router(prefix="/tavily", include_in_schema=False)

Format = Literal["markdown", "text"]
Images = Annotated[Any, unserved("trodden reads text and data")]


class ExtractRequest(Options, frozen=True):
    urls: str | Urls
    format: Format | None = None
    query: Query | None = None
    chunks_per_source: Count | None = None
    include_images: Images = None


class SearchRequest(Options, frozen=True):
    query: Query
    max_results: Count | None = None
    include_domains: list[str] | None = None
    exclude_domains: list[str] | None = None
    include_raw_content: bool | Format | None = None
    include_answer: NeedsModel = None
    include_images: Images = None
    topic: Annotated[Any, unserved(NO_INDEX, "general")] = None
    time_range: NeedsIndex = None
    start_date: NeedsIndex = None
    end_date: NeedsIndex = None
    days: NeedsIndex = None
    exact_match: NeedsIndex = None
    filter_by_language: NeedsIndex = None


class CrawlRequest(Options, frozen=True):
    url: str
    limit: Count | None = None
    max_depth: Depth | None = None
    max_breadth: Count | None = None
    timeout: Seconds | None = None
    select_paths: list[str] | None = None
    exclude_paths: list[str] | None = None
    select_domains: list[str] | None = None
    exclude_domains: list[str] | None = None
    format: Format | None = None
    instructions: NeedsModel = None
    include_images: Images = None

    def crawl(self, reader: Reader) -> Crawl:
        """The defaults are Tavily's."""
        paths, hosts = (
            matcher(self.select_paths, self.exclude_paths),
            matcher(self.select_domains, self.exclude_domains),
        )
        bounds = Bounds(
            pages=self.limit or 50,
            depth=1 if self.max_depth is None else self.max_depth,
            breadth=self.max_breadth or 20,
            seconds=self.timeout or MAX_SECONDS,
            covers=lambda url: paths(urlsplit(url).path) and hosts(host_of(url)),
        )
        return Crawl(reader, page_url(self.url), bounds)


@router.post("/extract")
def tavily_extract(reader: Reading, body: ExtractRequest) -> dict[str, Json]:
    began, results, failed = time.monotonic(), [], []
    for url, outcome in read_all(reader, [body.urls] if isinstance(body.urls, str) else body.urls).items():
        if not isinstance(outcome, Document):
            failed.append({"url": url, "error": str(outcome)})
            continue
        content = _content(outcome, body.format)
        if body.query:
            content = " [...] ".join(passages(content, body.query, body.chunks_per_source or 3))
        results.append({"url": url, "title": outcome.title, "raw_content": content, "images": []})
    return _answer(began, results=results, failed_results=failed)


@router.post("/search")
def tavily_search(reader: Reading, body: SearchRequest) -> dict[str, Json]:
    began, within, without = time.monotonic(), body.include_domains or (), body.exclude_domains or ()
    hits = search(reader, body.query, within=within, without=without, limit=body.max_results or 5)
    documents = documents_of(hits) if body.include_raw_content else [None] * len(hits)
    results = [
        {"url": hit.url, "title": hit.title, "content": hit.snippet, "score": round(1 / rank, 3)}
        | {"raw_content": document and _content(document, body.include_raw_content)}
        for rank, (hit, document) in enumerate(zip(hits, documents, strict=True), 1)
    ]
    return _answer(began, query=body.query, results=results, images=[], answer=None)


@router.post("/map")
def tavily_map(reader: Reading, body: CrawlRequest) -> dict[str, Json]:
    began, crawl = time.monotonic(), body.crawl(reader)
    return _answer(began, base_url=body.url, results=[*crawl.map(body.limit or 50)], warning=crawl.warning or None)


@router.post("/crawl")
def tavily_crawl(reader: Reading, body: CrawlRequest) -> dict[str, Json]:
    began, crawl = time.monotonic(), body.crawl(reader)
    results = [{"url": each.url, "raw_content": _content(each, body.format), "images": []} for each in crawl]
    return _answer(began, base_url=body.url, results=results, warning=crawl.warning or None)


@router.api_route("/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def tavily_rest(rest: str) -> dict[str, Json]:
    raise Unsupported("That call", "trodden serves Tavily's /extract, /search, /map and /crawl")


def _content(document: Document, form: object) -> str:
    return document.text if form == "text" else document.markdown


def _answer(began: float, **fields: Json) -> dict[str, Json]:
    return fields | {"response_time": round(time.monotonic() - began, 2), "request_id": new_id("q")}
