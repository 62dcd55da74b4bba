"""Finding routes in the manifests that a registry holds."""

from collections.abc import Sequence

from trodden import ranking
from trodden.model.route import Route
from trodden.ranking.directory import Directory
from trodden.sharing.registry.entries import Entry
from trodden.sharing.registry.listings import Match

SITES_SEARCHED = 5


def search(entries: Sequence[Entry], intent: str, *, shadow: bool, limit: int) -> list[Match]:
    """Rank the entries' routes for an intent. One that several publishers have is taken from the first entry."""
    shown = [(entry, entry.shown(shadow=shadow)) for entry in reversed(entries)]
    known = {route.id: (route, entry) for entry, site_map in shown for route in site_map.routes}
    if intent in known:
        return [_match(*known[intent], score=1)]
    wanted = ranking.read_intent(intent)
    matches = (
        match
        for site in Directory([site_map for _, site_map in shown]).likely_sites(wanted, SITES_SEARCHED)
        for match in ranking.RouteIndex(r for r, _ in known.values() if r.site == site).rank(wanted, limit=limit)
    )
    return [_match(*known[match.route.id], score=match.score) for match in ranking.best_of(matches, limit)]


def _match(route: Route, entry: Entry, *, score: float) -> Match:
    return Match(
        site=route.site,
        publisher=entry.listing.publisher,
        id=route.id,
        name=route.name,
        signature=route.signature,
        description=route.description,
        effect=route.effect,
        score=score,
        shadow=route.id in entry.listing.shadow_routes,
    )
