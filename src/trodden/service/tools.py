"""Each site as a set of tools: those that this daemon's registry offers to all, and a workspace's own."""

import re
from contextlib import suppress

from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.errors import NotFound
from trodden.model.route import Route
from trodden.model.schema import json_schema
from trodden.model.urls import site_of
from trodden.ranking.routes import rank_routes
from trodden.replay.inputs import input_schema
from trodden.service.capabilities import offered_by, title_of
from trodden.sharing.registry.local import LocalRegistry
from trodden.sites.catalog import Located, capability_id, find_route
from trodden.store.sites import StoredSite, load_sites
from trodden.store.workspace import Store, Workspace


class Tool(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    capability_id: str
    title: str
    description: str
    input_schema: dict[str, Json]
    result_schema: dict[str, Json]
    read_only: bool
    version: str
    public: bool
    browserless: bool


def visible_sites(store: Store, viewer: str | None, site: str | None = None) -> list[StoredSite]:
    """One version of each: the viewer's own before the registry's. None stands for a caller without a key."""
    own = load_sites(store.workspace(viewer), site) if viewer else []
    best = {each.map.site: each for each in reversed([*own, *published_sites(store, viewer, site)])}
    return [best[name] for name in sorted(best)]


def published_sites(store: Store, viewer: str | None, site: str | None = None) -> list[StoredSite]:
    """They can be called without being pulled, as a stranger's word."""
    return [
        StoredSite(
            map=entry.shown(),
            source="pulled",
            revision=entry.listing.digest,
            trusted=False,
            updated_at=entry.listing.signed_at,
        )
        for entry in LocalRegistry(store, viewer).entries(site)
    ]


def visible_site(store: Store, viewer: str | None, host: str) -> StoredSite:
    if found := visible_sites(store, viewer, site_of(host)):
        return found[0]
    raise NotFound("This daemon offers no such site. GET /api/v1/sites lists them.")


def locate(workspace: Workspace, reference: str, *, site: str | None = None) -> Located:
    """The workspace's own route, or else one that the registry offers."""
    with suppress(NotFound):
        return find_route(workspace, f"{site}/{reference}" if site else reference)
    for version in published_sites(workspace.store, workspace.name, site):
        for each in offered_by(version):
            if reference in (each.route.id, capability_id(each)):
                return each
    raise NotFound("There is no such capability. GET /api/v1/learned lists those of this workspace.")


def search_routes(workspace: Workspace, intent: str, url: str | None = None, *, limit: int = 10) -> list[Located]:
    """Those that fit, best first: the workspace's own, then the registry's."""
    own = [match.route for match in rank_routes(workspace, intent, url, limit=limit).matches if match.fits]
    found = {route.id: locate(workspace, route.id, site=route.site) for route in own}
    registry, site = LocalRegistry(workspace.store, workspace.name), site_of(url) if url else None
    for match in registry.search(intent, site, limit=limit):
        found.setdefault(match.id, locate(workspace, match.id, site=match.site))
    return list(found.values())[:limit]


def tools_of(site: StoredSite) -> list[Tool]:
    return [_tool(Located(site, route)) for route in callable_routes(site)]


def callable_routes(site: StoredSite) -> list[Route]:
    return [route for _, route in offered_by(site) if not route.disabled]


def find_tool(site: StoredSite, name: str) -> Located:
    """By its whole name, or by the part after the host. A folded route stays callable."""
    for route in sorted(site.map.routes, key=lambda route: not route.live):
        if name.removeprefix("my__") in (tool_name(site, route.name), route.name, route.id):
            return Located(site, route)
    raise NotFound("The site has no such tool. GET /api/v1/sites/HOST lists them.")


def tool_name(site: StoredSite, route_name: str) -> str:
    return f"{re.sub(r'[^a-z0-9]', '_', site.map.site)}__{route_name}"


def _tool(located: Located) -> Tool:
    site, route = located
    return Tool(
        name=tool_name(site, route.name),
        capability_id=capability_id(located),
        title=title_of(route),
        description=route.description,
        input_schema=input_schema(site.map, route),
        result_schema=json_schema(route.success.schema) if route.success else {},
        read_only=route.only_reads,
        version=site.revision,
        public=site.source == "pulled",
        browserless=True,
    )
