"""A person's corrections follow a route's calls when another route takes them over, by a pin, a fold or a split."""

from collections.abc import Sequence

from msgspec.structs import replace

from trodden.content.calls import recorded_paths
from trodden.engine.templates import match
from trodden.model.route import Route
from trodden.model.site import Edits, RouteEdit


def carry_corrections(edits: Edits, before: Sequence[Route], after: Sequence[Route], *, with_names: bool) -> Edits:
    """The edits, with those of each route given to the routes that took over its calls.

    A route that stands for exactly one earlier route gets all of its corrections. Otherwise it gets those that make
    trodden more careful, and a name or description only if it has none and no other is on offer. Names move only
    `with_names`, when a person makes the change: scripts call the earlier route by its name, and with its inputs.
    """
    was, now = ({route.id: route for route in routes} for routes in (before, after))
    corrections = dict(edits.routes)
    for heir in (route for route in after if route.live) if corrections else ():
        earlier = was.get(heir.id)
        is_new = earlier is None or not earlier.live
        sources = [route for route in before if route.live and _takes_over(heir, earlier, now.get(route.id, route))]
        own = corrections.get(heir.id, RouteEdit())
        inherited = [edits.routes.get(route.id, RouteEdit()) for route in sources]
        replaced = [route.id for route in sources if now[route.id].folded_into == heir.id and route.id in edits.routes]
        if is_new and len(sources) == len(replaced) == 1:
            own = replace(own, effect=inherited[0].effect, disabled=inherited[0].disabled)
        if any(edit.effect == "write" for edit in inherited):
            own = replace(own, effect="write")
        if any(edit.disabled for edit in inherited):
            own = replace(own, disabled=True)
        if is_new and len(replaced) == 1:
            source = corrections[replaced[0]]
            moved, kept = (source.name, None) if with_names else (None, source.name)
            own = replace(own, name=own.name or moved, description=own.description or source.description)
            corrections[replaced[0]] = replace(source, name=kept, description=None)
        if own != corrections.get(heir.id, RouteEdit()):
            corrections[heir.id] = own
    return replace(edits, routes=corrections)


def _takes_over(heir: Route, earlier: Route | None, source: Route) -> bool:
    """Whether the heir, which was `earlier` before this merge, now has calls that the source had."""
    if source.id == heir.id or (source.method, source.origin) != (heir.method, heir.origin):
        return False
    if source.folded_into == heir.id or (earlier and earlier.folded_into == source.id):
        return True
    is_split_off = (earlier is None or not earlier.live) and source.operation in (None, heir.operation)
    return is_split_off and any(match(source.path, path) is not None for path in recorded_paths(heir))
