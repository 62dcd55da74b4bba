"""All that is known about one site, and a person's corrections to it."""

from msgspec import Struct

from trodden.engine.recipe import Recipe
from trodden.engine.wrapper import Wrapper
from trodden.model.edges import Graph
from trodden.model.excerpt import Excerpt
from trodden.model.route import Effect, Route

INDEXER_VERSION = 5
"""Raised when evidence, roles or recipes change. A site stored under a lower one is learned again before it is used."""


class SiteMap(Struct, frozen=True, kw_only=True, omit_defaults=True):
    site: str
    title: str = ""
    routes: tuple[Route, ...] = ()
    """Folded ones too."""
    graph: Graph = Graph()
    recipes: dict[str, Recipe] = {}
    """By route id."""
    lazy_chunks: tuple[str, ...] = ()
    """URLs of scripts that the site's bundles name, and that no capture has held."""
    excerpts: dict[str, tuple[Excerpt, ...]] = {}
    """By route, oldest first. Private."""
    lacks_credentials: bool = False
    """It is known only from recordings whose cookies and `Authorization` headers were taken out."""
    indexer_version: int = 0
    """Set when it is stored."""

    @property
    def is_outdated(self) -> bool:
        return self.indexer_version < INDEXER_VERSION

    @property
    def live_routes(self) -> list[Route]:
        return [route for route in self.routes if route.live]

    @property
    def listed_routes(self) -> list[Route]:
        return [route for route in self.routes if route.listed]


class RouteEdit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None leaves a field as it was learned."""

    name: str | None = None
    description: str | None = None
    effect: Effect | None = None
    disabled: bool | None = None
    wrapper: Wrapper | None = None


class Pin(Struct, frozen=True, order=True):
    """A template that a person chose. It takes every call that fits it, whatever the evidence says."""

    method: str
    origin: str
    path: str


class Edits(Struct, frozen=True, kw_only=True, omit_defaults=True):
    routes: dict[str, RouteEdit] = {}
    pins: tuple[Pin, ...] = ()

    @property
    def pinned_paths(self) -> set[str]:
        """Without a trailing slash."""
        return {pin.path.rstrip("/") for pin in self.pins}
