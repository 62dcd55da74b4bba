"""The graph between the routes that are shared."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.jsonpath import EACH_VALUE, WILDCARDS, JsonPath
from trodden.sharing.screening.parts import Parts


def shared_graph(graph: Graph, ids: Mapping[str, str], parts: Mapping[str, Parts]) -> Graph:
    """`ids` gives each shared route's id in the manifest, and `parts` how it was copied."""
    between = (edge for edge in graph.edges if edge.giver in ids and edge.taker in ids)
    edges = filter(None, (_edge(edge, ids, parts) for edge in between))
    plans = {ids[route]: _known(plan, ids) for route, plan in graph.plans.items() if route in ids}
    return Graph(edges=tuple(dict.fromkeys(edges)), plans={route: plan for route, plan in plans.items() if plan})


def _known(routes: Iterable[str], ids: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids[route] for route in routes if route in ids))


def _edge(edge: Edge, ids: Mapping[str, str], parts: Mapping[str, Parts]) -> Edge | None:
    giver, taker = parts[edge.giver], parts[edge.taker]
    ends = ((_source(binding.source, giver), taker.slot(binding.slot)) for binding in edge.bindings)
    bindings = tuple(Binding(source, slot) for source, slot in ends if source and slot)
    paging = _paging(edge.paging, ids, taker) if edge.paging else None
    if (edge.bindings and not bindings) or (edge.paging and not paging):
        return None
    return Edge(type=edge.type, giver=ids[edge.giver], taker=ids[edge.taker], bindings=bindings, paging=paging)


def _paging(paging: Paging, ids: Mapping[str, str], parts: Parts) -> Paging | None:
    slot = parts.slot(paging.slot) if paging.slot else None
    following = _source(paging.next, parts) if paging.next else None
    if (paging.slot and not slot) or (paging.next and not following):
        return None
    return replace(
        paging,
        slot=slot,
        next=following,
        size=parts.slot(paging.size) if paging.size else None,
        items=None if paging.items is None else _path(paging.items, parts),
        continues_at=ids.get(paging.continues_at or ""),
    )


def _source(source: Source, giver: Parts) -> Source | None:
    path = _path(source.path, giver)
    return Source(source.place, path) if source.place == "body" or path == source.path else None


def _path(path: JsonPath, giver: Parts) -> JsonPath:
    return tuple(EACH_VALUE if step not in WILDCARDS and giver.is_left(step) else step for step in path)
