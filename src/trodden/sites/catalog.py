"""Finding sites and routes by the names that people and agents give them."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from msgspec import Struct

from trodden.model.errors import BadInput, NotFound
from trodden.model.route import Effect, Kind, Role, Route
from trodden.model.urls import host_of, site_of
from trodden.store.sites import Source, StoredSite, load_sites, site_names
from trodden.store.workspace import Workspace


class Located(NamedTuple):
    site: StoredSite
    route: Route


class SiteSummary(Struct, frozen=True, kw_only=True):
    site: str
    title: str
    source: Source
    trusted: bool
    routes: int
    seen_routes: int
    edges: int
    updated_at: float


class RouteSummary(Struct, frozen=True, kw_only=True):
    """A route in a listing. It has none of the route's private fields."""

    id: str
    site: str
    name: str
    kind: Kind
    method: str
    origin: str
    path: str
    operation: str | None
    effect: Effect
    role: Role
    seen: int
    folded_into: str | None
    description: str


def summarize(route: Route) -> RouteSummary:
    return RouteSummary(**{name: getattr(route, name) for name in RouteSummary.__struct_fields__})


def list_sites(workspace: Workspace) -> list[SiteSummary]:
    return [
        SiteSummary(
            site=stored.map.site,
            title=stored.map.title,
            source=stored.source,
            trusted=stored.trusted,
            routes=len(stored.map.listed_routes),
            seen_routes=sum(route.seen > 0 for route in stored.map.listed_routes),
            edges=len(stored.map.graph.edges),
            updated_at=stored.updated_at,
        )
        for stored in load_sites(workspace)
    ]


def list_routes(workspace: Workspace, site: str | None = None, *, with_folded: bool = False) -> list[Route]:
    """List the routes of one site, or of all. A pulled route is listed unless the same one was learned here."""
    routes: dict[str, Route] = {}
    for stored in _sites_named(workspace, site) if site else load_sites(workspace):
        routes |= {route.id: route for route in stored.map.routes if route.id not in routes}
    return in_order(route for route in routes.values() if route.listed or with_folded)


def in_order(routes: Iterable[Route]) -> list[Route]:
    return sorted(routes, key=lambda route: (route.site, route.origin, route.path, route.operation or "", route.method))


def find_site(workspace: Workspace, host_or_url: str) -> StoredSite:
    """The learned site, or else the pulled one."""
    return _sites_named(workspace, host_or_url)[0]


def find_route(workspace: Workspace, reference: str) -> Located:
    """Find a route, also a folded one: by id, by `site/name`, as a capability, or by a name that only one site has."""
    site, _, name = reference.strip().rpartition("/")
    candidates = _sites_named(workspace, site) if site else load_sites(workspace)
    if name.startswith(("learned.", "public.")):
        candidates = [stored for stored in candidates if name.startswith(_capability_prefix(stored))]
        name = name.rpartition(".")[2]
    found = [Located(each, route) for each in candidates for route in each.map.routes if name in (route.id, route.name)]
    if not found:
        names = (route.name for stored in candidates for route in stored.map.listed_routes)
        raise NotFound(f"There is no such route. {_suggestion(name, names)}`trodden routes` lists them.")
    if len({each.route.site for each in found}) > 1:
        choices = ", ".join(sorted({f"{each.route.site}/{name}" for each in found}))
        raise BadInput(f"Several sites have a route of that name. Choose one of: {choices}.")
    return min(found, key=lambda each: (each.site.source != "learned", not each.route.live))


def capability_id(located: Located) -> str:
    """`learned.shop_example.get_item`, or `public.…` for a route that was pulled."""
    return _capability_prefix(located.site) + located.route.name


def unknown_site(workspace: Workspace, site: str) -> NotFound:
    known = site_names(workspace)
    same_host = [other for other in known if host_of(other) == host_of(site)]
    hint = f"Did you mean {same_host[0]}? " if same_host else _suggestion(site, known)
    return NotFound(f"Nothing is known of {site}. {hint}`trodden sites` lists the sites, and `trodden learn` adds one.")


def _capability_prefix(stored: StoredSite) -> str:
    host = stored.map.site.replace(".", "_").replace(":", "_")
    return f"{'learned' if stored.source == 'learned' else 'public'}.{host}."


def _sites_named(workspace: Workspace, host_or_url: str) -> list[StoredSite]:
    site = site_of(host_or_url)
    if found := load_sites(workspace, site):
        return found
    raise unknown_site(workspace, site)


def _suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f"Did you mean {close}? " for close in get_close_matches(name, known, n=1, cutoff=0.75))
