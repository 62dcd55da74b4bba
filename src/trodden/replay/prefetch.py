"""Fetching the details of the objects in a list that was just read."""

from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from trodden.model.jsonpath import Json
from trodden.model.route import Route
from trodden.replay.answers.listed import Listed, links_in, listed
from trodden.replay.asking.fields import field_at, field_named
from trodden.replay.asking.settling import settle
from trodden.replay.asking.ties import Ties
from trodden.replay.execute import execute_exactly
from trodden.replay.outcome import Outcome
from trodden.replay.terms import Terms
from trodden.sites.catalog import Located
from trodden.store.workspace import Workspace

DEFAULT_LIMIT = 5
_AT_ONCE = 4


class Detail(Struct, frozen=True):
    label: str
    inputs: dict[str, Json]
    outcome: Outcome


def prefetch_details(
    workspace: Workspace,
    listing: Located,
    data: Json,
    inputs: dict[str, Json],
    *,
    limit: int = DEFAULT_LIMIT,
    terms: Terms | None = None,
) -> list[Detail]:
    """For the first objects in `data`, which the list answered to `inputs`. Empty if no read shows one of them."""
    taker, objects = _best_detail(listing, data, inputs, limit)
    if taker is None:
        return []

    def fetch(each: Listed) -> Detail:
        outcome = execute_exactly(workspace, Located(listing.site, taker), each.values, terms or Terms())
        return Detail(each.label, {field_at(taker, slot).name: value for slot, value in each.values.items()}, outcome)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(fetch, objects))


def _best_detail(
    listing: Located, data: Json, inputs: dict[str, Json], limit: int
) -> tuple[Route | None, list[Listed]]:
    """The object itself comes before its sub-lists, such as its reviews."""
    site = listing.site
    taker_ids = {
        edge.taker for edge in site.map.graph.edges if edge.giver == listing.route.id and edge.type == "list_detail"
    }
    reads = (route for route in site.map.live_routes if route.id in taker_ids and route.only_reads)
    candidates = [Ties(site.map, route, same_origin_only=not site.trusted) for route in reads]
    for ties in sorted(candidates, key=lambda ties: (ties.lists, ties.route.kind == "page", len(ties.route.path))):
        if not ties.route.disabled and (objects := _objects(ties, listing.route, data, inputs)):
            return ties.route, objects[:limit]
    return None, []


def _objects(ties: Ties, listing: Route, data: Json, inputs: dict[str, Json]) -> list[Listed]:
    """A run's page needs the pipeline that the list of runs was asked for."""
    taker = ties.route
    bindings = [binding for supply in ties.listings if supply.giver.id == listing.id for binding in supply.bindings]
    in_path = (field_named(taker, f"path.{name}") for name in inputs)
    shared = {field.slot: inputs[field.slot.name] for field in in_path if field}
    links = links_in(data) if listing.kind == "page" else []
    distinct = {
        str(each.values): Listed(shared | each.values, each.names) for each in listed(taker, bindings, data, links)
    }
    return [each for each in distinct.values() if not settle(taker, ties, each.values).missing]
