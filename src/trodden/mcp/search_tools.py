"""Tools that find routes. None of them sends anything to a site."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from trodden.engine.jsonpath import Json
from trodden.mcp.tools import fitted, hints, tool
from trodden.model.errors import NotFound
from trodden.model.route import Route
from trodden.ranking.routes import rank_routes, within_reach
from trodden.replay.inputs import input_schema
from trodden.service import search as searching
from trodden.service.principals import Principal
from trodden.service.tools import locate
from trodden.sites import catalog
from trodden.sites.catalog import Located
from trodden.store.workspace import Workspace

PAGE_SIZE = 100

Intent = Annotated[str, Meta(description='What you want, in plain words: "open orders".')]
Url = Annotated[str, Meta(max_length=8000, description="A page on the site, or its host.")]
RouteName = Annotated[str, Meta(max_length=8000, description="SITE/NAME, as `resolve` and `sites` give it, or an id.")]
_Limit = Annotated[int, Meta(ge=1, le=50)]


@tool(hints(read_only=True))
def resolve(
    principal: Principal,
    intent: Intent,
    url: Url = "",
    at_hand: Annotated[tuple[str, ...], Meta(description="The names of the inputs that you have.")] = (),
    limit: _Limit = 5,
) -> dict[str, Json]:
    """Rank the known routes for an intent, best first, each with its inputs. Then call one with `execute`.
    `fit` is sure, fits or none. Without a URL every site is searched."""
    workspace = principal.workspace
    if url:
        catalog.find_site(workspace, url)
    ranking = rank_routes(workspace, intent, url or None, limit=limit)
    routes = [
        outline(match.route)
        | {"score": match.score, "reach": reach.state, "input_schema": input_schema(located.site.map, located.route)}
        for match, located, reach in within_reach(workspace, ranking, at_hand)
    ]
    return {"fit": ranking.fit, "routes": routes}


@tool(hints(read_only=True, open_world=True))
def search(principal: Principal, intent: Intent, url: Url = "", limit: _Limit = 10) -> dict[str, Json]:
    """Find routes that fit an intent, here and in the registry, where others have published sites.
    To use one from the registry, call `get` with its site as the URL."""
    return asdict(searching.search(principal.workspace, intent, url or None, limit=limit))


@tool(hints(read_only=True))
def sites(principal: Principal, site: Url = "", offset: Annotated[int, Meta(ge=0)] = 0) -> dict[str, Json]:
    """List the sites that were learned or, given a site, its routes: first those that were seen working."""
    workspace = principal.workspace
    if not site:
        return _page("sites", [asdict(each) for each in catalog.list_sites(workspace)], offset)
    routes = sorted(catalog.list_routes(workspace, site), key=lambda route: not route.seen)
    return _page("routes", [outline(route) for route in routes if not route.disabled], offset)


def outline(route: Route) -> dict[str, Json]:
    about = {"description": route.description, "effect": route.effect, "role": route.role, "seen": route.seen}
    return {"route": f"{route.site}/{route.name}", **about}


def route_named(workspace: Workspace, reference: str) -> Located:
    try:
        return locate(workspace, reference)
    except NotFound:
        raise NotFound("There is no such route. The tool `resolve` finds one, and `sites` lists them.") from None


def _page(name: str, items: list[Json], offset: int) -> dict[str, Json]:
    """Take a page of routes that ends before it would be cut, so that the next one skips nothing."""
    page = items[offset : offset + PAGE_SIZE]
    end = offset + max(1, len(fitted({name: page, "total": len(items), "next_offset": len(items)})[name]))
    return {name: items[offset:end], "total": len(items)} | ({"next_offset": end} if end < len(items) else {})
