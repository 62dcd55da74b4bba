"""Routes as REST and MCP callers see them: each with its inputs, and with how it has fared."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from trodden.engine.jsonpath import Json
from trodden.model.route import Effect, Route
from trodden.replay.inputs import input_schema
from trodden.sites.catalog import Located, capability_id, in_order
from trodden.store import route_stats
from trodden.store.route_stats import RouteStats
from trodden.store.sites import StoredSite, load_sites
from trodden.store.workspace import Workspace

type Lifecycle = Literal["observed", "candidate", "validated", "published", "quarantined", "retired"]
type Health = Literal["healthy", "degraded", "failing", "cooling_down", "excluded", "needs_sign_in", "untested"]


class Hints(Struct, frozen=True, kw_only=True, rename="camel"):
    health: Health
    state: Literal["warm", "cold"]
    success_rate: float | None


class Capability(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    route_id: str
    site: str
    title: str
    description: str
    origin: str
    signature: str
    effect: Effect
    inputs: list[str]
    """What a call must give, or will be asked for."""
    parameters: list[str]
    """What it may give."""
    input_schema: dict[str, Json]
    lifecycle: Lifecycle
    version: str
    hints: Hints


def offered_by(site: StoredSite) -> list[Located]:
    return [Located(site, route) for route in in_order(site.map.listed_routes) if route.kind != "socket"]


def list_capabilities(workspace: Workspace, site: str | None = None) -> list[Capability]:
    """Those that were learned here."""
    learned = [stored for stored in load_sites(workspace, site) if stored.source == "learned"]
    return describe_all(workspace, (each for stored in learned for each in offered_by(stored)))


def describe_all(workspace: Workspace, routes: Iterable[Located]) -> list[Capability]:
    known = route_stats.of_site(workspace, None)
    return [_capability(each, known) for each in routes]


def describe(workspace: Workspace, located: Located) -> Capability:
    return _capability(located, route_stats.of_site(workspace, located.route.site))


def title_of(route: Route) -> str:
    return route.name.replace("_", " ").capitalize()


def _capability(located: Located, known: Mapping[str, RouteStats]) -> Capability:
    route, schema = located.route, input_schema(located.site.map, located.route)
    stats = known.get(route.id, RouteStats())
    return Capability(
        id=capability_id(located),
        route_id=route.id,
        site=route.site,
        title=title_of(route),
        description=route.description,
        origin=route.origin,
        signature=route.signature,
        effect=route.effect,
        inputs=schema["required"],
        parameters=[name for name in schema["properties"] if name not in schema["required"]],
        input_schema=schema,
        lifecycle=_lifecycle(located, stats),
        version=located.site.revision,
        hints=Hints(
            health=_health(route, stats),
            state="warm" if stats.confirmed else "cold",
            success_rate=stats.successes / stats.calls if stats.calls else None,
        ),
    )


def _lifecycle(located: Located, stats: RouteStats) -> Lifecycle:
    route = located.route
    if route.disabled:
        return "quarantined"
    if route.withdrawn or not route.live:
        return "retired"
    if located.site.source == "pulled":
        return "published"
    return "validated" if stats.confirmed else "candidate" if route.seen else "observed"


def _health(route: Route, stats: RouteStats) -> Health:
    if route.disabled or stats.reliability < route_stats.LEAST_RELIABILITY:
        return "excluded"
    if not stats.usable:
        return "cooling_down" if stats.last_code == "rate_limited" else "failing"
    if stats.last_code == "login_required":
        return "needs_sign_in"
    if not stats.calls:
        return "untested"
    return "degraded" if stats.failures_in_a_row or stats.drift else "healthy"
