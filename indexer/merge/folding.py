"""What becomes of an earlier route that the evidence no longer gives: it stays, and points at its successor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from msgspec.structs import replace

from trodden.content.calls import call_hash, recorded_paths, split_path
from trodden.content.selectors import sends
from trodden.engine.jsonpath import with_value
from trodden.engine.templates import PLACEHOLDER, match
from trodden.model.route import ANY_METHOD, Inputs, Route


class Uncovered(Exception):
    """A call that had a live route would be left without one."""


def carried_over(previous: Iterable[Route], live: Sequence[Route], dismissed: Set[int]) -> list[Route]:
    """The earlier routes that are not live. Raises Uncovered if one's calls have no live route."""
    ids, names = {route.id for route in live}, {route.name for route in live}
    neighbours: dict[str, list[Route]] = defaultdict(list)
    for route in sorted(live, key=_specificity):
        neighbours[route.origin].append(route)
    kept = []
    for route in previous:
        if route.id in ids:
            continue
        heirs = _heirs(route, neighbours[route.origin], dismissed)
        name = route.name if route.name not in names else f"{route.name}_{route.id.removeprefix('r_')}"
        names.add(name)
        carried = replace(route, name=name, folded_into=heirs[-1].id if heirs else None, withdrawn=not heirs)
        kept.append(_with_role_of(carried, heirs))
    return kept


def _with_role_of(route: Route, heirs: Sequence[Route]) -> Route:
    """The route with the most careful of its heirs' roles, since its calls are now their evidence."""
    heir = max(heirs, key=lambda each: (each.role == "write", each.role == "sign_in", not each.proven), default=None)
    # A route that was split can still be asked for any of its actions, so its heirs cannot show it to be a read.
    if heir is None or (heir.role != "write" and any(each.operation != route.operation for each in heirs)):
        return route
    return replace(route, role=heir.role, proven=heir.proven, reasons=(*route.reasons[:-1], *heir.reasons[-1:]))


def _specificity(route: Route) -> tuple[bool, int, int]:
    return not route.seen, -len(PLACEHOLDER.sub("", route.path)), route.path.count("+}")


def _heirs(route: Route, neighbours: Sequence[Route], dismissed: Set[int]) -> list[Route]:
    """The live routes that now take the route's recorded calls. That of its latest call comes last."""
    candidates = [
        each for each in neighbours if route.method in (each.method, ANY_METHOD) and (each.seen or not route.seen)
    ]
    heirs = []
    calls = zip(recorded_paths(route), route.examples, strict=True)
    for path, inputs in list(calls) or [(PLACEHOLDER.sub("-", route.path), {})]:
        covering = [each for each in candidates if _covers(each, path, route)]
        heirs += sorted(covering, key=lambda each: _likeness(each, route, inputs))[:1]
        is_noise_now = call_hash(route.method, route.origin, split_path(path)) in dismissed
        if not covering and route.seen and not route.withdrawn and not is_noise_now:
            raise Uncovered(f"Route {route.id} would lose recorded calls that no other route covers.")
    return heirs


def _covers(heir: Route, path: str, route: Route) -> bool:
    if heir.encoding == "trpc":  # A batch's path names all its procedures.
        folder, _, procedures = path.rpartition("/")
        return any(match(heir.path, f"{folder}/{name}") is not None for name in procedures.split(","))
    may_be_regrouped = route.operation is None or bool(route.selectors) or route.encoding == "xml"
    return (may_be_regrouped or heir.operation == route.operation) and match(heir.path, path) is not None


def _likeness(heir: Route, route: Route, inputs: Inputs) -> tuple[bool, int]:
    """Sorts first the heir whose selectors the call sent, and of those the one with the most."""
    for each in route.selectors:
        inputs = with_value(inputs, (each.slot.place, each.slot.name), each.value)
    is_selected = sends(inputs, heir.selectors) if heir.selectors else heir.operation == route.operation
    return not is_selected, -len(heir.selectors)
