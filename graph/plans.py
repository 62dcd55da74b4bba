"""For each route, the calls that must come first. They are stored as data, so that replay needs no graph library."""

from collections.abc import Iterable, Iterator, Mapping

import networkx

from trodden.model.edges import Edge
from trodden.model.route import Route, Slot


def plans(routes: Mapping[str, Route], edges: Iterable[Edge]) -> dict[str, tuple[str, ...]]:
    needs: networkx.DiGraph[str] = networkx.DiGraph()
    filled: set[tuple[str, Slot]] = set()
    for edge in edges:
        if edge.type == "pagination" or routes[edge.giver].role == "write":
            continue
        needed = set(_needed_slots(routes[edge.taker]))
        slots = {
            (edge.taker, each.slot) for each in edge.bindings if Slot(each.slot.place, each.slot.name) in needed
        } - filled
        needs.add_nodes_from((edge.giver, edge.taker))
        # Edges come best first, so each slot takes the first that makes no circle.
        if slots and not networkx.has_path(needs, edge.taker, edge.giver):
            needs.add_edge(edge.giver, edge.taker)
            filled |= slots
    order = {id_: place for place, id_ in enumerate(networkx.lexicographical_topological_sort(needs))}
    return {
        id_: tuple(sorted(networkx.ancestors(needs, id_), key=order.__getitem__))
        for id_ in order
        if needs.in_degree(id_)
    }


def _needed_slots(route: Route) -> Iterator[Slot]:
    yield from (Slot(param.place, param.name) for param in route.params if param.required)
    yield from (Slot(credential.slot.place, credential.slot.name) for credential in route.credentials)
