"""Exa's `/contents` and `/search`."""

from typing import Annotated, Any

from trodden.engine.jsonpath import Json
from trodden.server.api.routing import Router
from trodden.server.vendors.callers import Reading, documents_of, read_all
from trodden.server.vendors.options import (
    NO_INDEX,
    NO_MODEL,
    Count,
    NeedsIndex,
    NeedsModel,
    Options,
    Query,
    Unsupported,
    Urls,
    unserved,
)
from trodden.service.failures import CallFailed
from trodden.service.web.documents import Document, passages
from trodden.service.web.searching import search
from trodden.store.rows import new_id

router = Router(prefix="/exa", include_in_schema=False)


class Text(Options, frozen=True, rename="camel"):
    max_characters: Count | None = None
    include_html_tags: Annotated[Any, unserved("the text is Markdown")] = None


class Highlights(Options, frozen=True, rename="camel"):
    query: Query = ""
    highlights_per_url: Count = 3


class Contents(Options, frozen=True, rename="camel"):
    text: bool | Text | None = None
    highlights: bool | Highlights | None = None
    summary: NeedsModel = None
    snapshot_as_of: NeedsIndex = None
    livecrawl: Annotated[Any, unserved(NO_INDEX, "always", "auto", "fallback", "preferred")] = None
    subpages: Annotated[Any, unserved("a crawl is served at /v2/crawl and /tavily/crawl")] = None
    extras: Annotated[Any, unserved("a page's links are served at /v2/scrape")] = None

    def taken_from(self, markdown: str, query: str) -> dict[str, Json]:
        taken: dict[str, Json] = {}
        if self.text or (self.text is None and not self.highlights):
            taken["text"] = markdown[: self.text.max_characters if isinstance(self.text, Text) else None]
        if self.highlights:
            wanted = self.highlights if isinstance(self.highlights, Highlights) else Highlights()
            taken["highlights"] = passages(markdown, wanted.query or query, wanted.highlights_per_url)
        return taken


class ContentsRequest(Contents, frozen=True, kw_only=True, rename="camel"):
    urls: Urls


class SearchRequest(Options, frozen=True, rename="camel"):
    query: Query
    num_results: Count = 10
    include_domains: list[str] | None = None
    exclude_domains: list[str] | None = None
    contents: bool | Contents | None = None
    type: Annotated[Any, unserved(NO_MODEL, "auto", "fast", "instant", "keyword", "neural", "hybrid")] = None
    output_schema: NeedsModel = None
    system_prompt: NeedsModel = None
    stream: NeedsModel = None
    category: NeedsIndex = None
    include_text: NeedsIndex = None
    exclude_text: NeedsIndex = None
    start_published_date: NeedsIndex = None
    end_published_date: NeedsIndex = None
    start_crawl_date: NeedsIndex = None
    end_crawl_date: NeedsIndex = None


@router.post("/contents")
def exa_contents(reader: Reading, body: ContentsRequest) -> dict[str, Json]:
    outcomes = read_all(reader, body.urls)
    results = [
        {"id": url, "url": each.url, "title": each.title, **body.taken_from(each.markdown, each.title)}
        for url, each in outcomes.items()
        if isinstance(each, Document)
    ]
    statuses = [{"id": url, **_status(each)} for url, each in outcomes.items()]
    return {"requestId": new_id("q"), "results": results, "statuses": statuses}


@router.post("/search")
def exa_search(reader: Reading, body: SearchRequest) -> dict[str, Json]:
    within, without = body.include_domains or (), body.exclude_domains or ()
    hits = search(reader, body.query, within=within, without=without, limit=body.num_results)
    results = [{"id": hit.url, "url": hit.url, "title": hit.title} for hit in hits]
    if body.contents:
        contents = body.contents if isinstance(body.contents, Contents) else Contents()
        for result, hit, document in zip(results, hits, documents_of(hits), strict=True):
            result |= contents.taken_from(document.markdown if document else hit.snippet, body.query)
    return {"requestId": new_id("q"), "results": results}


@router.api_route("/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def exa_rest(rest: str) -> dict[str, Json]:
    reason = {"answer": NO_MODEL, "findSimilar": NO_INDEX}.get(rest, "trodden serves Exa's /contents and /search")
    raise Unsupported("That call", reason)


def _status(outcome: Document | CallFailed) -> dict[str, Json]:
    if isinstance(outcome, Document):
        return {"status": "success", "source": "crawled"}
    error = {"tag": outcome.problem.code.upper(), "httpStatusCode": outcome.result.http_status, "message": str(outcome)}
    return {"status": "error", "error": error}
