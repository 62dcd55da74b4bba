"""Names and descriptions, from a route's structure alone: never from its examples, defaults or pages."""

from collections.abc import Sequence, Set

from msgspec.structs import replace

from trodden.indexer.describe.names import unique_names
from trodden.indexer.describe.phrases import phrase_for
from trodden.indexer.describe.sentences import description
from trodden.model.route import Route


def describe(routes: Sequence[Route], reserved: Set[str] = frozenset()) -> list[Route]:
    """One site's routes, in the same order, each with a name of its own and a description. Those it has are kept.

    A route that needs a name is given none of the `reserved` ones.
    """
    phrases = {route.id: phrase_for(route) for route in routes}
    names = unique_names(routes, phrases, reserved)
    return [
        replace(route, name=names[route.id], description=route.description or description(route, phrases[route.id]))
        for route in routes
    ]
