"""What a registry says of the sites that it holds, and the two ways to ask one."""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from trodden.graph.recipes import with_recipes
from trodden.model.edges import Graph
from trodden.model.publishing import Category, ReportState, Signed, SignedReport
from trodden.model.route import Effect
from trodden.model.site import SiteMap


class Listing(Struct, frozen=True, kw_only=True, rename="camel"):
    """One publisher's latest version of a site."""

    site: str
    title: str
    publisher: str
    version: int
    digest: str
    signed_at: float
    reviewed_at: float | None
    routes: int
    shadow_routes: tuple[str, ...]
    """Ids of the routes that nothing has corroborated."""
    shadow: bool
    """That is all of them."""


class Offer(Struct, frozen=True):
    listing: Listing
    signed: Signed


class Match(Struct, frozen=True, kw_only=True, rename="camel"):
    site: str
    publisher: str
    id: str
    name: str
    signature: str
    description: str
    effect: Effect
    score: float
    shadow: bool


class Credit(Struct, frozen=True, kw_only=True, rename="camel"):
    """Who first published a route, in which of their versions, and when it arrived."""

    route: str
    signature: str
    publisher: str
    version: int
    published_at: float


class Fault(Struct, frozen=True, kw_only=True, rename="camel"):
    """The reports of one category on one publisher's route. Who made them is not told."""

    publisher: str
    route: str
    signature: str
    category: Category
    state: ReportState
    reporters: int
    reported_at: float


class Registry(Protocol):
    """A registry, local or remote. What is in shadow is left out unless it is asked for."""

    @property
    def name(self) -> str: ...

    def listings(self, site: str | None = None, *, shadow: bool = False) -> list[Listing]:
        """List its sites, and for each site the best corroborated version first."""

    def offer(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Offer:
        """Fetch a site's signed manifest, unchecked. Raises NotFound."""

    def search(self, intent: str, site: str | None = None, *, shadow: bool = False, limit: int = 10) -> list[Match]:
        """Find routes for an intent, best first. A route's id in place of an intent finds that route."""

    def credits(self, site: str) -> list[Credit]:
        """List who first published each of the site's routes that is out of shadow."""

    def faults(self, site: str) -> list[Fault]:
        """List the reported faults of a site's routes, newest first."""

    def send_report(self, signed: SignedReport) -> None:
        """Report a fault. Raises NotFound unless the registry holds the manifest and the route."""


def without_shadow(site_map: SiteMap, listing: Listing) -> SiteMap:
    hidden = set(listing.shadow_routes)
    edges = (
        edge
        for edge in site_map.graph.edges
        if hidden.isdisjoint((edge.producer, edge.consumer, edge.paging and edge.paging.continues_at))
    )
    routes = tuple(route for route in site_map.routes if route.id not in hidden)
    return with_recipes(replace(site_map, routes=routes, graph=Graph(edges=tuple(edges))), across_origins=False)
