"""What becomes of an earlier route that the evidence no longer gives: it stays, and points at its successor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from msgspec.structs import replace

from trodden.content.calls import call_hash, recorded_paths, split_path
from trodden.model.route import ANY_METHOD, Route
from trodden.model.templates import PLACEHOLDER, match


class Uncovered(Exception):
    """A call that had a live route would be left without one."""


def carried_over(previous: Iterable[Route], live: Sequence[Route], dismissed: Set[int]) -> list[Route]:
    ids, names = {route.id for route in live}, {route.name for route in live}
    neighbours: dict[tuple[str, str | None], list[Route]] = defaultdict(list)
    for route in sorted(live, key=_specificity):
        neighbours[route.origin, route.operation].append(route)
    kept = []
    for route in previous:
        if route.id in ids:
            continue
        successor = _successor(route, neighbours[route.origin, route.operation], dismissed)
        name = route.name if route.name not in names else f"{route.name}_{route.id.removeprefix('r_')}"
        names.add(name)
        kept.append(replace(route, name=name, folded_into=successor and successor.id, withdrawn=successor is None))
    return kept


def _specificity(route: Route) -> tuple[bool, int, int]:
    return not route.seen, -len(PLACEHOLDER.sub("", route.path)), route.path.count("+}")


def _successor(route: Route, neighbours: Sequence[Route], dismissed: Set[int]) -> Route | None:
    candidates = [
        each for each in neighbours if route.method in (each.method, ANY_METHOD) and (each.seen or not route.seen)
    ]
    successor = None
    for path in recorded_paths(route) or [PLACEHOLDER.sub("-", route.path)]:
        heir = next((each for each in candidates if match(each.path, path) is not None), None)
        is_noise_now = call_hash(route.method, route.origin, split_path(path)) in dismissed
        if heir is None and route.seen and not route.withdrawn and not is_noise_now:
            raise Uncovered(f"Route {route.id} would lose recorded calls that no other route covers.")
        successor = heir or successor
    return successor
