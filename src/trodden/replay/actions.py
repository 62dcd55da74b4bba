"""Inputs that select one of a path's actions, as in a script that was written before the actions were known."""

from collections.abc import Mapping

from trodden.engine.jsonpath import Json, spell
from trodden.engine.templates import anonymous, parameter_names
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.replay.inputs import input_named
from trodden.sites.catalog import Located


def selected_action(located: Located, inputs: Mapping[str, Json]) -> tuple[Located, Mapping[str, Json]]:
    """The route whose request the inputs make, and the inputs by its names. It knows what to expect of the answer.

    Raises BadInput where that would send a write in the name of a read.
    """
    site, route = located
    actions = [each for each in site.map.routes if _is_action_of(each, route)] if inputs and route.live else []
    if not actions:
        return located, inputs
    found = {name: input_named(route, site.map.recipes[route.id], name) for name in inputs}
    slots = {name: each.slot for name, each in found.items() if each}
    # Many servers take a field from the query and from the body alike.
    sent = {(slot[1], str(inputs[name])) for name, slot in slots.items() if len(slot) == 2 and slot[0] != "path"}
    selected = (each for each in actions if _selectors(each) - _selectors(route) <= sent)
    if (action := max(selected, key=lambda each: len(each.selectors), default=None)) is None:
        return located, inputs
    if action.role != "read" and route.role != "write":
        raise BadInput(f"Those inputs select {action.name}, which is no read. Call that route.")
    in_path = dict(zip(parameter_names(route.path), parameter_names(action.path), strict=True))

    def renamed(name: str) -> str:
        if (slot := slots.get(name)) is None:
            return name
        return f"path.{in_path[slot[1]]}" if slot[0] == "path" else f"{slot[0]}.{spell(slot[1:])}"

    fixed = {name for name, slot in slots.items() if (slot[-1], str(inputs[name])) in _selectors(action)}
    return Located(site, action), {renamed(name): value for name, value in inputs.items() if name not in fixed}


def _is_action_of(other: Route, route: Route) -> bool:
    return (
        bool(other.selectors)
        and other.live
        and (other.method, other.origin) == (route.method, route.origin)
        and _selectors(other) > _selectors(route)
        and anonymous(other.path) == anonymous(route.path)
    )


def _selectors(route: Route) -> set[tuple[str, str]]:
    return {(each.slot.name, each.value) for each in route.selectors}
