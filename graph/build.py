"""The graph of a site's live routes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from trodden.graph.auth import auth_edges, is_credential
from trodden.graph.paging import paging_edges
from trodden.model.edges import Binding, Edge, EdgeType, Graph
from trodden.model.evidence import Flow, Merge
from trodden.model.route import Route


def build_graph(merge: Merge) -> Graph:
    routes = {route.id: route for route in merge.routes if route.live and not route.withdrawn}
    flows = sorted(merge.flows)
    paging = list(paging_edges(routes, flows, merge))
    cursors = {(edge.paging.continues_at or edge.consumer, edge.paging.slot) for edge in paging if edge.paging}
    data_flows = (
        flow for flow in flows if (flow.consumer, flow.slot) not in cursors and not is_credential(flow, routes)
    )
    edges = (*auth_edges(routes, flows, merge.traits), *_data_edges(data_flows, routes), *paging)
    return Graph(edges=edges)


def _data_edges(flows: Iterable[Flow], routes: Mapping[str, Route]) -> Iterator[Edge]:
    bindings: dict[tuple[str, str, EdgeType], set[Binding]] = defaultdict(set)
    for flow in flows:
        producer = routes[flow.producer]
        # A tree leads to itself: a folder lists folders. Any other list that repeats its own filter does not.
        if flow.producer != flow.consumer or (flow.identifies and flow.slot.place == "path"):
            is_listed = flow.identifies and producer.effect == "read"
            bindings[flow.producer, flow.consumer, "list_detail" if is_listed else "feeds"].add(
                Binding(flow.source, flow.slot)
            )

    def effort(pair: tuple[str, str, EdgeType]) -> tuple[object, ...]:
        producer, consumer, kind = routes[pair[0]], pair[1], pair[2]
        nesting = min(len(binding.source.path) for binding in bindings[pair])
        return consumer, producer.role == "write", kind, producer.path.count("{"), nesting, -producer.seen, producer.id

    for pair in sorted(bindings, key=effort):
        producer_id, consumer_id, kind = pair
        nearest_first = sorted(
            bindings[pair], key=lambda binding: (binding.slot, len(binding.source.path), binding.source)
        )
        yield Edge(type=kind, producer=producer_id, consumer=consumer_id, bindings=tuple(nearest_first))
