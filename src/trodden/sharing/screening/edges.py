"""The graph between the routes that are shared."""

from collections.abc import Mapping

from msgspec.structs import replace

from trodden.model.edges import Binding, Edge, Graph, Paging
from trodden.sharing.screening.copying import RouteCopier


def shared_graph(graph: Graph, ids: Mapping[str, str], copiers: Mapping[str, RouteCopier]) -> Graph:
    """The graph with the routes' shared ids, which `ids` gives, and with only the names that may be shared."""
    between = (edge for edge in graph.edges if edge.producer in ids and edge.consumer in ids)
    edges = filter(None, (_edge(edge, ids, copiers) for edge in between))
    return Graph(edges=tuple(dict.fromkeys(edges)))


def _edge(edge: Edge, ids: Mapping[str, str], copiers: Mapping[str, RouteCopier]) -> Edge | None:
    producer, consumer = copiers[edge.producer], copiers[edge.consumer]
    ends = ((producer.source(binding.source), consumer.slot(binding.slot)) for binding in edge.bindings)
    bindings = tuple(Binding(source, slot) for source, slot in ends if source and slot)
    paging = _paging(edge.paging, ids, consumer) if edge.paging else None
    if (edge.bindings and not bindings) or (edge.paging and not paging):
        return None
    return Edge(
        type=edge.type, producer=ids[edge.producer], consumer=ids[edge.consumer], bindings=bindings, paging=paging
    )


def _paging(paging: Paging, ids: Mapping[str, str], copier: RouteCopier) -> Paging | None:
    slot = copier.slot(paging.slot) if paging.slot else None
    following = copier.source(paging.next) if paging.next else None
    if (paging.slot and not slot) or (paging.next and not following):
        return None
    return replace(
        paging,
        slot=slot,
        next=following,
        size=copier.slot(paging.size) if paging.size else None,
        items=None if paging.items is None else copier.json_path(paging.items),
        continues_at=ids.get(paging.continues_at or ""),
    )
