"""Naming a route's inputs, so that a name which was once shown keeps its meaning whatever is learned later."""

import dataclasses
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from trodden.engine.jsonpath import JsonPath, spell
from trodden.engine.recipe import Input, Recipe
from trodden.engine.templates import parameter_names
from trodden.model.route import FormerInput, Route
from trodden.model.site import Edits, SiteMap


def named_inputs(route: Route, inputs: Iterable[Input]) -> Iterator[Input]:
    """Name the inputs: `id`, `filter.status`, or `body.id` where `id` is or was the name of another."""
    meant = {each.name: each.slot for each in route.former_inputs}
    selectors = {each.slot.path for each in route.selectors}
    for each in inputs:
        is_typed = each.secret is None or each.secret.kind in ("username", "password")
        if len(each.slot) > 1 and is_typed and each.slot not in selectors:
            plain = spell(each.slot[1:])
            is_free = plain and meant.setdefault(plain, each.slot) == each.slot
            each = dataclasses.replace(each, name=plain if is_free else f"{each.slot[0]}.{plain}")
        yield each


def with_former_inputs(site: SiteMap, before: SiteMap, edits: Edits) -> SiteMap:
    """The site, in which each route still takes its inputs by the names that they had `before`.

    Only a person, by pinning a template, can give such a name to another input.
    """
    earlier, recipes, routes = {route.id: route for route in before.routes}, dict(site.recipes), []
    for route in site.routes:
        if route.id in before.recipes:
            was = _shown(earlier[route.id], before.recipes[route.id])
            chosen = parameter_names(route.path) if route.path.rstrip("/") in edits.pinned_paths else ()
            changed = _no_longer_shown(was, earlier[route.id], route, recipes[route.id])
            former = tuple(each for each in changed if each.name not in chosen or each.slot == ("path", each.name))
            if former or route.former_inputs:
                route = replace(route, former_inputs=former)
                inputs = tuple(named_inputs(route, recipes[route.id].inputs))
                recipes[route.id] = dataclasses.replace(recipes[route.id], inputs=inputs)
        routes.append(route)
    return replace(site, routes=tuple(routes), recipes=recipes)


def _no_longer_shown(
    was: dict[str, FormerInput], earlier: Route, route: Route, recipe: Recipe
) -> Iterator[FormerInput]:
    # A route's id fixes the places of its path's parameters, though not their names.
    renamed = zip(parameter_names(earlier.path), parameter_names(route.path), strict=True)
    moved: dict[JsonPath, JsonPath] = {("path", old): ("path", new) for old, new in renamed}
    now = _shown(route, recipe)
    for name, each in sorted(was.items()):
        each, today = replace(each, slot=moved.get(each.slot, each.slot)), now.get(name)
        if today is None or today.slot != each.slot or each.took_text > today.took_text:
            yield each


def _shown(route: Route, recipe: Recipe) -> dict[str, FormerInput]:
    """All that the route's inputs go by: their forms' labels, their names, and their former names."""
    labelled = [(each.field.label, (each.place, each.name)) for each in route.params if each.field]
    labels = [label for label, _ in labelled]
    names: dict[str, JsonPath] = {label: slot for label, slot in labelled if labels.count(label) == 1}
    names |= {each.name: each.slot for each in recipe.inputs}
    in_url = (each for each in route.params if each.place in ("path", "query"))
    textual = {(each.place, each.name) for each in in_url if "string" in each.schema.types or not each.schema.types}
    shown = {name: FormerInput(name, slot, slot in textual) for name, slot in names.items() if name}
    for each in route.former_inputs:
        shown[each.name] = replace(each, took_text=each.took_text or each.slot in textual)
    return shown
