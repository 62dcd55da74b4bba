"""Names and descriptions, from a route's structure alone: never from its examples, defaults or pages."""

from collections.abc import Sequence

from msgspec.structs import replace

from trodden.indexer.describe.names import unique_names
from trodden.indexer.describe.phrases import phrase_for
from trodden.indexer.describe.sentences import description
from trodden.model.route import Route


def describe(routes: Sequence[Route]) -> list[Route]:
    """One site's routes, in the same order, each with a name of its own and a description. Those it has are kept."""
    phrases = {route.id: phrase_for(route) for route in routes}
    names = unique_names(routes, phrases)
    return [
        replace(route, name=names[route.id], description=route.description or description(route, phrases[route.id]))
        for route in routes
    ]
