"""Fetching the details of the objects in a list that was just read."""

from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from trodden.engine.binding import bind
from trodden.engine.jsonpath import Json
from trodden.model.route import Route
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute_exactly
from trodden.replay.inputs import name_at
from trodden.replay.lookup import Listed, listed
from trodden.replay.result import Result
from trodden.sites.catalog import Located
from trodden.store.workspace import Workspace

_AT_ONCE = 4


class Detail(Struct, frozen=True):
    label: str
    inputs: dict[str, Json]
    outcome: Result


def prefetch_details(
    workspace: Workspace, listing: Located, data: Json, inputs: dict[str, Json], *, limit: int, options: CallOptions
) -> list[Detail]:
    """Fetch the first objects in `data`, which the list answered to `inputs`. Empty if no read shows one of them."""
    site, recipes = listing.site, listing.site.map.recipes
    reads = (route for route in site.map.live_routes if route.only_reads and not route.disabled)
    # The object itself comes before its own lists, such as its reviews.
    ranked = sorted(
        reads, key=lambda each: (recipes[each.id].pagination is not None, each.kind == "page", len(each.path))
    )
    offers = ((route, _objects(listing, route, data, inputs)) for route in ranked)
    route, objects = next((offer for offer in offers if offer[1]), (listing.route, []))

    def fetch(each: Listed) -> Detail:
        named = {name_at(recipes[route.id], slot): value for slot, value in each.values.items()}
        return Detail(each.label, named, execute_exactly(workspace, Located(site, route), each.values, options))

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(fetch, objects[:limit]))


def _objects(listing: Located, route: Route, data: Json, inputs: dict[str, Json]) -> list[Listed]:
    """The list's objects that the route can be called for. A run's page needs the pipeline that was listed, too."""
    recipe = listing.site.map.recipes[route.id]
    shared = {each.slot: inputs[each.name] for each in recipe.inputs if each.slot[0] == "path" and each.name in inputs}
    objects = {
        str(each.values): Listed(shared | each.values, each.names) for each in listed(recipe, listing.route.id, data)
    }
    return [each for each in objects.values() if not bind(recipe, each.values).missing]
