"""A person's corrections, which outrank the evidence."""

from msgspec.structs import asdict, replace

from trodden.content.calls import recorded_paths
from trodden.engine.templates import PLACEHOLDER, canonical_segment, match, parameter_names
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.model.site import Edits, Pin


def with_edit(route: Route, edits: Edits) -> Route:
    edit = edits.routes.get(route.id)
    if edit is None:
        return route
    changes = {key: value for key, value in asdict(edit).items() if value is not None}
    # Called a read, a sign-in still signs in: it needs no approval as it is.
    if (effect := changes.pop("effect", None)) and (effect, route.role) != ("read", "sign_in"):
        reason = f"You marked it as a {effect}."
        changes |= {"role": effect, "proven": True, "reasons": tuple(dict.fromkeys((*route.reasons, reason)))}
    return replace(route, **changes)


def pin(edits: Edits, route: Route, template: str) -> Edits:
    """Give the route's calls, and all others that fit, this template."""
    path = _tidied(template)
    paths = recorded_paths(route)
    if not paths:
        raise BadInput("That route was never called, so it has no calls to give another template.")
    if all(match(path, each) is None for each in paths):
        raise BadInput(f"None of the route's recorded calls fits that template. It is now {route.path}.")
    # The new pin takes over from any that held the same calls.
    others = (
        each
        for each in edits.pins
        if (each.method, each.origin) != (route.method, route.origin)
        or (each.path.rstrip("/") != route.path.rstrip("/") and match(path, each.path) is None)
    )
    return replace(edits, pins=tuple(sorted({*others, Pin(route.method, route.origin, path)})))


def unfold(edits: Edits, route: Route) -> Edits:
    """Bring a folded route back to life, with its own template."""
    if route.live:
        raise BadInput("That route is not folded. `trodden routes --all` lists those that are.")
    return replace(edits, pins=tuple(sorted({*edits.pins, Pin(route.method, route.origin, route.path)})))


def pin_of(edits: Edits, route: Route) -> Pin | None:
    """The pin that gave the route its template, if one did."""
    own = (route.method, route.origin, route.path.rstrip("/"))
    return next((each for each in edits.pins if (each.method, each.origin, each.path.rstrip("/")) == own), None)


def unpin(edits: Edits, route: Route) -> Edits:
    """Let the evidence decide the templates of the route's calls again."""
    if (own := pin_of(edits, route)) is None:
        raise BadInput("That route's template is not pinned.")
    return replace(edits, pins=tuple(each for each in edits.pins if each != own))


def _tidied(template: str) -> str:
    pieces = template.strip().strip("/").split("/")
    names = parameter_names(template)
    is_sound = all(map(_is_sound, pieces))
    if (
        "://" in template
        or not is_sound
        or not all(name.isidentifier() for name in names)
        or len(set(names)) < len(names)
    ):
        raise BadInput("A template is a path whose parameters have distinct names: /users/{name} or /users/{id}.json.")
    if template.count("+}") > 1:
        raise BadInput("Only one parameter of a template may hold slashes.")
    return "/" + "/".join(map(canonical_segment, pieces))


def _is_sound(segment: str) -> bool:
    """Whether its parameters can be told apart. One that may hold slashes must be the whole segment."""
    is_plain = set(PLACEHOLDER.sub("", segment)).isdisjoint("{}?#") and "}{" not in segment and "+}" not in segment
    return is_plain or PLACEHOLDER.fullmatch(segment) is not None
