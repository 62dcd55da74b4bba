"""Firecrawl's `/v2`. Its Python client drops any prefix, so these routes are at the root."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Request
from msgspec import field

from trodden.content.terms import terms_of
from trodden.engine.errors import Problem
from trodden.engine.jsonpath import Json
from trodden.learn.sessions.client import page_url
from trodden.model.errors import Conflict, NotFound
from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.server.vendors.callers import Reading, documents_of, matcher, read_all
from trodden.server.vendors.firecrawl_formats import ScrapeOptions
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
from trodden.service.principals import Principal
from trodden.service.web.crawling import MAX_LINKS, MAX_PAGES, Bounds, Crawl
from trodden.service.web.documents import Document
from trodden.service.web.searching import search
from trodden.store.cache import HOUR, Cache
from trodden.store.rows import new_id

router = Router(prefix="/v2", include_in_schema=False)

_PAGES_READ_FOR_A_MAP = 30
_JOBS = Cache[dict[str, Json]]("firecrawl job", dict[str, Json], HOUR)

Sitemap = Annotated[Any, unserved("the first page's links are always followed", "include", "skip")]
Webhook = Annotated[Any, unserved("trodden calls no address but the site's")]
OtherSites = Annotated[Any, unserved("a crawl keeps to one site")]


class ScrapeRequest(ScrapeOptions, frozen=True, kw_only=True, rename="camel"):
    url: str


class BatchRequest(ScrapeOptions, frozen=True, kw_only=True, rename="camel"):
    urls: Urls
    webhook: Webhook = None
    append_to_id: Annotated[Any, unserved("a batch has ended by the time it has an id")] = None


class MapRequest(Options, frozen=True):
    url: str
    search: Query = ""
    limit: Count = MAX_LINKS
    sitemap: Sitemap = None


class CrawlRequest(Options, frozen=True, rename="camel"):
    url: str
    limit: Count = MAX_PAGES
    max_discovery_depth: Depth = MAX_PAGES
    include_paths: list[str] | None = None
    exclude_paths: list[str] | None = None
    regex_on_full_url: bool = field(default=False, name="regexOnFullURL")
    crawl_entire_domain: bool = False
    ignore_query_parameters: bool = False
    delay: Seconds = 0
    scrape_options: ScrapeOptions = ScrapeOptions()
    sitemap: Sitemap = None
    prompt: NeedsModel = None
    webhook: Webhook = None
    allow_external_links: OtherSites = None
    allow_subdomains: OtherSites = None
    ignore_robots_txt: Annotated[Any, unserved("a crawl keeps to robots.txt")] = None

    def bounds(self) -> Bounds:
        """As with Firecrawl, a crawl goes only below its first page unless it is told otherwise."""
        fits, root = matcher(self.include_paths, self.exclude_paths), urlsplit(page_url(self.url)).path.rstrip("/")

        def covers(url: str) -> bool:
            parts = urlsplit(url)
            is_below = self.crawl_entire_domain or f"{parts.path}/".startswith(f"{root}/")
            is_variant = self.ignore_query_parameters and bool(parts.query)
            return is_below and not is_variant and fits(url if self.regex_on_full_url else parts.path)

        depth, sitemap = self.max_discovery_depth, self.sitemap != "skip"
        return Bounds(pages=self.limit, depth=depth, pause=self.delay, sitemap=sitemap, covers=covers)


class SearchRequest(Options, frozen=True, rename="camel"):
    query: Query
    limit: Count = 5
    include_domains: list[str] | None = None
    exclude_domains: list[str] | None = None
    scrape_options: ScrapeOptions | None = None
    sources: Annotated[Any, unserved(NO_INDEX, ["web"], [{"type": "web"}])] = None
    categories: NeedsIndex = None
    tbs: NeedsIndex = None


@router.post("/scrape")
def firecrawl_scrape(reader: Reading, body: ScrapeRequest) -> dict[str, Json]:
    return {"success": True, "data": body.render(reader.read(page_url(body.url)), body.url)}


@router.post("/map")
def firecrawl_map(reader: Reading, body: MapRequest) -> dict[str, Json]:
    crawl = Crawl(reader, page_url(body.url), Bounds(pages=_PAGES_READ_FOR_A_MAP, sitemap=body.sitemap != "skip"))
    sought = set(terms_of(body.search))
    found = crawl.map(MAX_LINKS if sought else body.limit).items()
    links = [{"url": url, "title": title} for url, title in found if sought <= {*terms_of(f"{url} {title}")}]
    return {"success": True, "links": links[: body.limit], "warning": crawl.warning or None}


@router.post("/search")
def firecrawl_search(reader: Reading, body: SearchRequest) -> dict[str, Json]:
    within, without = body.include_domains or (), body.exclude_domains or ()
    hits = search(reader, body.query, within=within, without=without, limit=body.limit)
    web = [{"url": hit.url, "title": hit.title, "description": hit.snippet} for hit in hits]
    if options := body.scrape_options:
        for result, document in zip(web, documents_of(hits), strict=True):
            result |= options.render(document, result["url"]) if document else {}
    return {"success": True, "data": {"web": web}}


@router.post("/crawl")
def firecrawl_crawl(request: Request, caller: Caller, reader: Reading, body: CrawlRequest) -> dict[str, Json]:
    crawl = Crawl(reader, page_url(body.url), body.bounds())
    data = [body.scrape_options.render(document, document.url) for document in crawl]
    return _keep_job(request, caller, data, crawl.failures, crawl.warning, sorted(crawl.disallowed))


@router.post("/batch/scrape")
def firecrawl_batch(request: Request, caller: Caller, reader: Reading, body: BatchRequest) -> dict[str, Json]:
    outcomes = read_all(reader, body.urls)
    data = [body.render(each, url) for url, each in outcomes.items() if isinstance(each, Document)]
    failures = {url: each.problem for url, each in outcomes.items() if not isinstance(each, Document)}
    return _keep_job(request, caller, data, failures, "Some URLs could not be read." if failures else "", [])


@router.get("/crawl/{job_id}")
@router.get("/batch/scrape/{job_id}")
def firecrawl_job(caller: Caller, job_id: str) -> dict[str, Json]:
    return dict(_job(caller, job_id)["status"])


@router.get("/crawl/{job_id}/errors")
@router.get("/batch/scrape/{job_id}/errors")
def firecrawl_job_errors(caller: Caller, job_id: str) -> dict[str, Json]:
    return dict(_job(caller, job_id)["errors"])


@router.delete("/crawl/{job_id}")
@router.delete("/batch/scrape/{job_id}")
def firecrawl_cancel(caller: Caller, job_id: str) -> dict[str, Json]:
    _job(caller, job_id)
    raise Conflict("The job has ended, so there is nothing to cancel.")


@router.api_route("/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
def firecrawl_rest(rest: str) -> dict[str, Json]:
    raise Unsupported("That call", "trodden serves Firecrawl's scrape, batch scrape, map, crawl and search")


def _keep_job(
    request: Request,
    caller: Principal,
    data: list[Json],
    failures: dict[str, Problem],
    warning: str,
    blocked: list[str],
) -> dict[str, Json]:
    """The work is bounded, and is done before the job gets its id. So any daemon of a fleet can answer for it."""
    job_id, state = new_id("c"), "completed" if data else "failed"
    status = {"status": state, "total": len(data) + len(failures), "completed": len(data), "warning": warning or None}
    errors = [
        {"id": url, "url": url, "code": each.code.upper(), "error": each.message} for url, each in failures.items()
    ]
    job = {"status": {"success": True, "data": data, **status}, "errors": {"errors": errors, "robotsBlocked": blocked}}
    _JOBS.put(caller.workspace, "", f"{caller.id} {job_id}", job)
    return {"success": True, "id": job_id, "url": f"{request.url}/{job_id}"}


def _job(caller: Principal, job_id: str) -> dict[str, Json]:
    """Only the key that started a job sees it, since another may lack the right to logins."""
    if kept := _JOBS.get(caller.workspace, "", f"{caller.id} {job_id}"):
        return kept.value
    raise NotFound("This key has no such job. A job is kept for an hour.")
