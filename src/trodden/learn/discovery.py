"""Discovery for a caller who waits: `trodden discover`, and the rescue of a task that no known route answers."""

import time

from msgspec import Struct

from trodden.capture.discovery.crawl import PAGES, SECONDS, Crawl, CrawlReport
from trodden.content.answers import content_of
from trodden.engine import judging
from trodden.engine.answers import Reply, read_reply
from trodden.engine.errors import Problem
from trodden.engine.http import Response
from trodden.engine.jsonpath import Json
from trodden.engine.page import Page
from trodden.learn.sessions.protocol import LearnedRoute
from trodden.model.exchange import Exchange
from trodden.model.urls import site_of
from trodden.replay.masking import Mask, shown_of
from trodden.store import vault
from trodden.store.sites import load_site
from trodden.store.workspace import Workspace
from trodden.workers.discovery.process import run_crawl
from trodden.workers.indexing.queueing import Indexed
from trodden.workers.queue.running import result_of

_OTHER_SITE = "The page leads to another site, {site}. Give an address there, if that is the one that you mean."


class Answer(Struct, frozen=True):
    method: str
    url: str
    data: Json


class Discovery(Struct, frozen=True, kw_only=True):
    """The result of a discovery, with the vault's values masked throughout."""

    site: str
    routes: int
    new_routes: tuple[LearnedRoute, ...]
    pages: int
    clicks: int
    chunks: int
    refused: int
    """Requests that were kept from the site, since they might have changed something."""
    unopened: int
    """Links that were not shown to be navigation."""
    seconds: float
    answer: Answer | None
    """The response that fits the intent best, if any does."""
    document: Json
    """The data of the rendered page that fits the intent best, or else of the first."""
    document_fits: bool
    problem: Problem | None
    """Why the first page was not the site's content."""


def discover(
    workspace: Workspace,
    url: str,
    intent: str = "",
    *,
    rescue: bool = False,
    seconds: float = SECONDS,
    pages: int = PAGES,
    public_only: bool = False,
) -> Discovery:
    """Explore with the site's saved login, and index what was seen. It is never published by itself."""
    started, site = time.monotonic(), site_of(url)
    crawl = Crawl(
        url=url,
        intent=intent,
        seconds=seconds,
        pages=pages,
        signed_in=True,
        stops_at_answer=rescue,
        public_only=public_only,
    )
    held_before = vault.of_site(workspace, site)
    crawled = run_crawl(workspace, crawl, "rescue" if rescue else "learn")
    changes = result_of(workspace, crawled.index_job, Indexed).sites if crawled.index_job else ()
    new = {route_id for change in changes for route_id in change.new_routes}
    stored, found = load_site(workspace, site, "learned"), crawled.report
    routes = stored.map.live_routes if stored else ()
    mask, problem = Mask([*held_before, *vault.of_site(workspace, site)]), _problem(url, found)
    answer, document = found.answer, found.document or (None if problem else found.landing)
    return Discovery(
        site=site,
        routes=len(routes),
        new_routes=tuple(LearnedRoute.of(route) for route in routes if route.id in new),
        pages=found.pages,
        clicks=found.clicks,
        chunks=found.chunks,
        refused=found.refused,
        unopened=found.unopened,
        seconds=round(time.monotonic() - started, 1),
        answer=Answer(answer.method, mask(answer.url), mask(_data(answer))) if answer else None,
        document=mask(_data(document)) if document else None,
        document_fits=found.document is not None,
        problem=problem,
    )


def _data(exchange: Exchange) -> Json:
    data, page = content_of(exchange)
    if page is None:
        return data
    return shown_of(Reply([], data, Page(exchange.url, exchange.text))) if page.has_data else None


def _problem(url: str, found: CrawlReport) -> Problem | None:
    if found.answer or found.document or not (landing := found.landing):
        return None
    response = Response(
        url=landing.url, status=landing.status, headers=landing.response_headers, body=landing.response_body
    )
    reply = read_reply([response] if landing.url == url else [Response(url=url, status=302), response])
    if not ((page := content_of(landing).page) and page.records):
        if judging.is_login_page(reply):
            return judging.LOGIN_PAGE
        if judging.is_challenge(response):
            return judging.CHALLENGE
    if response.status == 302:
        return Problem("redirected", _OTHER_SITE.format(site=site_of(dict(response.headers)["location"])))
    return judging.problem_by_status(reply)
