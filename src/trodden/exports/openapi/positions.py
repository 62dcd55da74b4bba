"""Where each route goes in `paths`, which has room for one operation for each template and method."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from trodden.engine.templates import PLACEHOLDER, parameter_names
from trodden.model.route import Route
from trodden.model.words import split_words

_METHODS_WITH_A_SLOT = frozenset({"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE"})


@dataclass(frozen=True)
class Position:
    route: Route
    path: str
    """The key in `paths`."""
    operation_id: str
    """The route's name or, where routes share a path and a method, that of the operation which stands for them all."""
    names: dict[str, str]
    """What the route's path parameters are called there."""

    @property
    def has_slot(self) -> bool:
        return self.route.method in _METHODS_WITH_A_SLOT


def positions_of(routes: Iterable[Route]) -> dict[str, Position]:
    """By route id. Templates that differ only in their parameters' names are one path to OpenAPI: the first one."""
    ordered = sorted(routes, key=lambda route: (route.path, not route.seen, route.operation or "", route.id))
    templates: dict[str, str] = {}
    paths = [
        templates.setdefault(PLACEHOLDER.sub("{}", each.path), PLACEHOLDER.sub(r"{\1}", each.path)) for each in ordered
    ]
    sharing = Counter((route.method, path) for route, path in zip(ordered, paths, strict=True))
    taken = {route.name for route in ordered}
    shared_ids = {slot: _operation_id(*slot, taken) for slot, count in sharing.items() if count > 1}
    return {
        route.id: Position(
            route,
            path,
            shared_ids.get((route.method, path), route.name),
            dict(zip(parameter_names(route.path), parameter_names(path), strict=True)),
        )
        for route, path in zip(ordered, paths, strict=True)
    }


def _operation_id(method: str, path: str, taken: set[str]) -> str:
    name = "_".join(split_words(f"{method} {path}")) or "call"
    while name in taken:
        name += "_any"
    taken.add(name)
    return name
