"""Laying a graph out. Hundreds of edges in one picture say nothing, so a site is drawn as trees: each route hangs
from the one that is best called before it. All of a route's edges are in the drawing of its neighbours."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.engine.templates import parameter_names
from trodden.model.edges import Edge, EdgeType
from trodden.model.route import Route
from trodden.model.site import SiteMap

BOX_WIDTH, BOX_HEIGHT = 250, 26
_COLUMN, _ROW, _MARGIN = BOX_WIDTH + 56, BOX_HEIGHT + 6, 4
_GAP_BETWEEN_TREES = 0.5


class Box(NamedTuple):
    route: Route
    x: float
    y: float
    pages: bool


class Line(NamedTuple):
    type: EdgeType
    curve: str


@dataclass
class Drawing:
    site: SiteMap
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT

    @property
    def width(self) -> float:
        return max(box.x for box in self.boxes) + BOX_WIDTH + _MARGIN

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + BOX_HEIGHT + _MARGIN

    @property
    def left_out(self) -> list[Route]:
        drawn = {box.route.id for box in self.boxes}
        return sorted((each for each in self.site.listed_routes if each.id not in drawn), key=lambda each: each.name)

    def place(self, route: Route, column: int, row: float) -> Box:
        pages = any(edge.paging and edge.consumer == route.id for edge in self.site.graph.edges)
        self.boxes.append(Box(route, _MARGIN + column * _COLUMN, _MARGIN + row * _ROW, pages))
        return self.boxes[-1]

    def join(self, producer: Box, consumer: Box, kind: EdgeType) -> None:
        start, end, middle = producer.x + BOX_WIDTH, consumer.x, (producer.x + BOX_WIDTH + consumer.x) / 2
        high, low = producer.y + BOX_HEIGHT / 2, consumer.y + BOX_HEIGHT / 2
        self.lines.append(Line(kind, f"M{start},{high} H{middle} V{low} H{end}"))


def draw_site(site: SiteMap) -> Drawing:
    routes, drawing = {route.id: route for route in site.routes}, Drawing(site)
    parents = _best_producers(_value_edges(site))
    children: dict[str, list[Edge]] = defaultdict(list)
    for edge in sorted(parents.values(), key=lambda edge: routes[edge.consumer].name):
        children[edge.producer].append(edge)
    row = 0.0
    for root in sorted(children.keys() - parents.keys(), key=lambda id_: (-len(children[id_]), routes[id_].name)):
        pending: list[tuple[str, int, Box | None]] = [(root, 0, None)]
        while pending:
            id_, column, parent = pending.pop()
            box = drawing.place(routes[id_], column, row)
            if parent:
                drawing.join(parent, box, parents[id_].type)
            pending += [(edge.consumer, column + 1, box) for edge in reversed(children[id_])]
            row += not children[id_]  # A first child stands beside its parent.
        row += _GAP_BETWEEN_TREES
    return drawing


def draw_neighbours(site: SiteMap, route: Route) -> Drawing:
    routes, drawing, edges = {each.id: each for each in site.routes}, Drawing(site), _value_edges(site)[::-1]
    producers = {edge.producer: edge.type for edge in edges if edge.consumer == route.id}
    consumers = {edge.consumer: edge.type for edge in edges if edge.producer == route.id}
    if producers or consumers:
        column = int(bool(producers))
        middle = drawing.place(route, column, 0)
        for row, id_ in enumerate(reversed(producers)):
            drawing.join(drawing.place(routes[id_], 0, row), middle, producers[id_])
        for row, id_ in enumerate(reversed(consumers)):
            drawing.join(middle, drawing.place(routes[id_], column + 1, row), consumers[id_])
    return drawing


def _value_edges(site: SiteMap) -> list[Edge]:
    """The edges that carry values. First come those that pick out the route's own object, and not its parents."""
    routes = {route.id: route for route in site.routes}

    def parameters_after(edge: Edge) -> int:
        names = parameter_names(routes[edge.consumer].path)[::-1]
        bound = {binding.slot.name for binding in edge.bindings if binding.slot.place == "path"}
        return next((count for count, name in enumerate(names) if name in bound), len(names))

    edges = (
        edge for edge in site.graph.edges if edge.type in ("list_detail", "feeds") and edge.producer != edge.consumer
    )
    return sorted(edges, key=lambda edge: (parameters_after(edge), edge.type != "list_detail"))


def _best_producers(edges: Iterable[Edge]) -> dict[str, Edge]:
    """For each route, the first edge into it that makes no circle."""
    parents: dict[str, Edge] = {}
    for edge in edges:
        root = edge.producer
        while root in parents:
            root = parents[root].producer
        if edge.consumer not in parents and root != edge.consumer:
            parents[edge.consumer] = edge
    return parents
