"""Sites as sets of tools. Anyone may read those of the registry; with a key, the workspace's own are among them."""

from typing import Annotated

import msgspec
from fastapi import Query, Request
from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.server.api.authentication import Caller, Viewer
from trodden.server.api.document import tools_document
from trodden.server.api.errors import RunTimeout
from trodden.server.api.routes.runs import IdempotencyKey
from trodden.server.api.routing import Reply, Router
from trodden.server.api.unbrowse import DeadlineMilliseconds
from trodden.service.runs.lifecycle import start_run
from trodden.service.runs.requests import RunRequest
from trodden.service.runs.views import Run
from trodden.service.tools import Tool, callable_routes, find_tool, tools_of, visible_site, visible_sites
from trodden.sites.catalog import capability_id
from trodden.store.sites import StoredSite

router = Router(prefix="/api/v1/sites", tags=["sites"])


class SiteRow(Struct, frozen=True, kw_only=True):
    host: str
    title: str
    public: bool
    tools: int
    searches: int
    """How many of its tools are reads that take a query."""


class Sites(Struct, frozen=True):
    total: int
    """Of tools."""
    sites: list[SiteRow]


class Site(Struct, frozen=True, kw_only=True):
    host: str
    title: str
    tools: list[Tool]
    mcp: str
    openapi: str


@router.get("")
def list_sites(
    request: Request,
    viewer: Viewer,
    q: Annotated[str, Query(max_length=2000)] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Sites:
    """List the sites that offer tools.

    Without a key, those of the registry. With `q`, those whose host, title or tools have each of its words.
    """
    rows = [_row(site) for site in visible_sites(request.app.state.store, viewer) if _mentions(site, q)]
    return Sites(sum(row.tools for row in rows), rows[:limit])


@router.get("/{host}")
def get_site(request: Request, viewer: Viewer, host: str) -> Site:
    """List a site's tools, with their schemas."""
    site = visible_site(request.app.state.store, viewer, host)
    url, name, title = _url_of(request, site), site.map.site, site.map.title
    return Site(host=name, title=title, tools=tools_of(site), mcp=f"{url}/mcp", openapi=f"{url}/openapi.json")


@router.get("/{host}/openapi.json")
def get_site_openapi(request: Request, viewer: Viewer, host: str) -> dict[str, Json]:
    """Describe a site's tools as OpenAPI.

    It has one operation for each tool, and describes the daemon's call routes, not the site's own paths.
    """
    site = visible_site(request.app.state.store, viewer, host)
    return tools_document(site, _url_of(request, site))


@router.post("/{host}/call/{tool}", responses={202: {"description": "The run waits for its caller"}})
def call_tool(
    principal: Caller,
    host: str,
    tool: str,
    body: dict[str, Json],
    idempotency_key: IdempotencyKey = None,
    deadline: DeadlineMilliseconds = 60_000,
) -> Reply[Run]:
    """Call one of a site's tools.

    The body is the inputs themselves, with `select` beside them. A write pauses for its approval. Past the
    deadline the answer is a 504 that names the run, which goes on.
    """
    located = find_tool(visible_site(principal.workspace.store, principal.workspace.name, host), tool)
    select = (
        ()
        if any(each.name == "select" for each in located.site.map.recipes[located.route.id].inputs)
        else _paths(body.pop("select", ()))
    )
    request = RunRequest(capability=capability_id(located), input=body, select=select, idempotency_key=idempotency_key)
    run = start_run(principal, request, located=located, wait=deadline / 1000)
    if run.status == "working":
        raise RunTimeout(run.run_id)
    return Reply(run, 200 if run.phase == "finished" else 202)


def _row(site: StoredSite) -> SiteRow:
    routes = callable_routes(site)
    reads = (route for route in routes if route.effect == "read")
    return SiteRow(
        host=site.map.site,
        title=site.map.title,
        public=site.source == "pulled",
        tools=len(routes),
        searches=sum(any(param.place == "query" for param in route.params) for route in reads),
    )


def _mentions(site: StoredSite, words: str) -> bool:
    tools = (f"{route.name} {route.description}" for route in callable_routes(site))
    text = " ".join((site.map.site, site.map.title, *tools)).casefold()
    return all(word in text for word in words.casefold().split())


def _paths(select: Json) -> tuple[str, ...]:
    try:
        return msgspec.convert({"select": select}, RunRequest).paths
    except msgspec.ValidationError:
        raise BadInput("`select` is a list of paths, such as items[].name.") from None


def _url_of(request: Request, site: StoredSite) -> str:
    return f"{str(request.base_url).rstrip('/')}{router.prefix}/{site.map.site}"
