"""What the graph's edges say of each route: who produces its values, and for which object."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from trodden.content.names import names_an_id
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, WILDCARDS, Json, JsonPath, last_key, leaves, values_at
from trodden.engine.recipe import Producer
from trodden.engine.templates import PLACEHOLDER, anonymous
from trodden.model.edges import Binding, Edge, Paging
from trodden.model.route import Route
from trodden.model.site import SiteMap

_OF_A_SCREEN = ("form", "request", "row", "cell")


class Dependencies:
    """A folded route has the edges of its successor."""

    def __init__(self, site: SiteMap, *, across_origins: bool) -> None:
        self.routes = {route.id: route for route in site.routes}
        self._across_origins = across_origins
        self._edges = site.graph.edges
        self._into: dict[str, list[Edge]] = defaultdict(list)
        for edge in self._edges:
            self._into[edge.consumer].append(edge)

    def into(self, route: Route) -> Iterator[tuple[Edge, Route]]:
        """The edges from other routes that it may use, best first, each with the producing route."""
        for edge in self._into[route.folded_into or route.id]:
            if edge.producer != edge.consumer and (producer := self.usable(edge.producer, route)):
                yield edge, producer

    def out_of(self, route: Route) -> list[tuple[Edge, Route]]:
        """The edges that it produces values for, each with the consuming route."""
        edges = self._out_of.get(route.folded_into or route.id, ())
        return [(edge, consumer) for edge in edges if (consumer := self.usable(edge.consumer, route))]

    def usable(self, route_id: str, by: Route) -> Route | None:
        other = self.routes.get(route_id)
        return other if other and not other.disabled and (self._across_origins or other.origin == by.origin) else None

    def paging(self, route: Route) -> Paging | None:
        return next((edge.paging for edge in self._into[route.folded_into or route.id] if edge.paging), None)

    def bindings(self, route: Route, *, listed: bool) -> dict[JsonPath, list[tuple[Route, Binding]]]:
        """By slot, the reads that list the objects it can name, or else those that hand out one value for it."""
        secret = {credential.slot for credential in route.credentials}
        found = defaultdict(list)
        for edge, producer in self.into(route):
            for binding in (each for each in edge.bindings if each.source.place not in _OF_A_SCREEN):
                source = binding.source
                in_a_list = edge.type == "list_detail" or source.place == "link" or WILDCARDS.intersection(source.path)
                is_listed = bool(in_a_list) and edge.type != "auth" and binding.slot not in secret
                if is_listed == listed and (producer.only_reads or source.place == "cookie"):
                    found[whole(binding.slot.path)].append((producer, binding))
        return found

    @cached_property
    def _out_of(self) -> dict[str, list[Edge]]:
        edges = defaultdict(list)
        for edge in self._edges:
            edges[edge.producer].append(edge)
        return edges


def producer_for(route: Route, subjects: list[JsonPath], consumer: Route, place: str, path: JsonPath) -> Producer:
    """Name a route as a producer. `subjects` are its slots that say which object it is called for."""
    passes = tuple((slot, ours) for slot in subjects if (ours := counterpart(route, slot, consumer)))
    return Producer(route.id, place, path, passes)


def counterpart(route: Route, slot: JsonPath, other: Route) -> JsonPath | None:
    """The other route's slot for the same thing: by its place in the path, its name, or an id that both were sent."""
    for mine, theirs in zip(PLACEHOLDER.finditer(route.path), PLACEHOLDER.finditer(other.path), strict=False):
        if ("path", mine[1]) == slot and anonymous(route.path[: mine.end()]) == anonymous(other.path[: theirs.end()]):
            return "path", theirs[1]
    slots = sorted(scalar_slots(other), key=lambda each: (each[0] != "path", len(each)))
    name, values = last_key(slot), set(map(as_text, recorded_values(route, slot)))
    # Any kind of thing has an `id`, so that name alone shows nothing.
    by_name = (each for each in slots if last_key(each) == name and (name != "id" or route.operation or not values))
    ids = (each for each in slots if names_an_id(last_key(each)) or each[0] == "path")
    values = values if may_be_an_id(slot) else set()
    by_value = (each for each in ids if not values.isdisjoint(map(as_text, recorded_values(other, each))))
    return next(by_name, None) or next(by_value, None)


def may_be_an_id(slot: JsonPath) -> bool:
    """A date's day, or a page's number, equals some id by chance."""
    return last_key(slot) not in ("year", "month", "day", "page")


def scalar_slots(route: Route) -> Iterator[JsonPath]:
    for param in route.params:
        if param.place != "header":
            yield param.place, param.name
            yield from ((param.place, param.name, key) for key in param.schema.properties)


def recorded_values(route: Route, slot: JsonPath) -> list[Json]:
    """Oldest first."""
    values = (value for example in route.examples for value in values_at(example, slot))
    return [value for value in values if not any(str(leaf).startswith("\0") for _, leaf in leaves(value))]


def whole(slot: JsonPath) -> JsonPath:
    """The input that a slot belongs to. A value flows into `ids[]`, but the input is the list `ids`."""
    return slot[:-1] if slot[-1] == EACH_ITEM else slot
