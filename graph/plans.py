"""The order in which a route's recipe, and those that it leans on, would be run."""

from collections.abc import Iterator, Mapping

import networkx

from trodden.engine.recipe import Recipe


def plan_for(recipes: Mapping[str, Recipe], route_id: str) -> list[str]:
    """The ids of the routes to call before that one, in order: its logins, and the producers of what it needs."""
    needs: networkx.DiGraph[str] = networkx.DiGraph()
    needs.add_node(route_id)
    needs.add_edges_from((id_, needed) for id_, recipe in recipes.items() for needed in _needed_by(recipe))
    return list(networkx.dfs_postorder_nodes(needs, route_id))[:-1]


def _needed_by(recipe: Recipe) -> Iterator[str]:
    yield from reversed(recipe.logins)
    yield from (form.route for form in recipe.forms[:1])
    for each in recipe.inputs:
        producers = each.lists if each.source in ("caller", "recorded") else each.producers
        yield from (producer.route for producer in producers[:1] if each.source != "optional")
