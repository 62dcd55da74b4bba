"""Where each route goes in `paths`, which has room for one operation for each template and method."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from trodden.model.route import Route
from trodden.model.templates import PLACEHOLDER, parameter_names

_METHODS_WITH_A_SLOT = frozenset({"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE"})


@dataclass(frozen=True)
class Position:
    route: Route
    path: str
    """The key in `paths`. Routes that would share a slot differ in a fragment, which no client sends."""
    names: dict[str, str]
    """What the route's path parameters are called there."""

    @property
    def has_slot(self) -> bool:
        return self.route.method in _METHODS_WITH_A_SLOT


def positions_of(routes: Iterable[Route]) -> dict[str, Position]:
    """By route id. Templates that differ only in their parameters' names are one path to OpenAPI: the first one."""
    templates: dict[str, str] = {}
    taken: set[tuple[str, str]] = set()
    positions = {}
    for route in sorted(routes, key=lambda route: (route.path, not route.seen, route.operation or "", route.id)):
        template = templates.setdefault(PLACEHOLDER.sub("{}", route.path), PLACEHOLDER.sub(r"{\1}", route.path))
        path = f"{template}#{re.sub(r'[^\w.-]', '_', route.operation)}" if route.operation else template
        if (path, route.method) in taken:
            path = f"{template}#{route.name}.{route.id}"
        taken.add((path, route.method))
        names = dict(zip(parameter_names(route.path), parameter_names(template), strict=True))
        positions[route.id] = Position(route, path, names)
    return positions
