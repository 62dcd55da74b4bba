"""Choosing a known route for a task, and calling it."""

import dataclasses
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from trodden.content.terms import terms_of
from trodden.engine.errors import Problem
from trodden.model.errors import BadInput
from trodden.model.templates import match
from trodden.model.urls import origin_of
from trodden.model.words import split_words
from trodden.ranking import judge_fit
from trodden.ranking.routes import rank_routes
from trodden.replay.call import Call
from trodden.replay.execute import execute
from trodden.replay.inputs import input_named, reach
from trodden.replay.result import Result
from trodden.sites.catalog import Located, find_route
from trodden.store import route_stats
from trodden.store.sites import load_sites
from trodden.store.workspace import Workspace
from trodden.tasks.inputs import Taken, filters_shown_by, take_inputs

CONSIDERED = 5
_CLOSE = 0.7
"""A route that scores this share of the best may take its place, if it suits the task's values better."""


class Choice(NamedTuple):
    located: Located
    taken: Taken
    is_sure: bool = True
    rests_on_inputs: bool = False
    """It fits only if the words that were taken for inputs really are such."""


class Choices(NamedTuple):
    best: Choice | None
    nearest: tuple[str, ...]


def choose(workspace: Workspace, call: Call) -> Choices:
    ranked = rank_routes(workspace, call.task, call.url or None, limit=2 * CONSIDERED).matches
    located = {each.route.id: find_route(workspace, f"{each.route.site}/{each.route.id}") for each in ranked}
    usable = [each for each in ranked if is_usable(workspace, located[each.route.id])][:CONSIDERED]
    nearest = tuple(f"{each.route.site}/{each.route.id}" for each in usable)
    close = [each for each in usable if each.score >= _CLOSE * usable[0].score]
    choices = {each.route.id: choice_of(located[each.route.id], call) for each in close}

    fitting = [each for each in close if each.fits or _fits_but_for_its_inputs(workspace, call, choices[each.route.id])]
    best = min(fitting, key=lambda each: _awkwardness(choices[each.route.id]), default=None)
    if best is None:
        return Choices(None, nearest)
    is_sure = best is usable[0] and judge_fit(usable) == "sure"
    return Choices(choices[best.route.id]._replace(is_sure=is_sure, rests_on_inputs=not best.fits), nearest)


def _fits_but_for_its_inputs(workspace: Workspace, call: Call, choice: Choice) -> bool:
    """The name in "reviews of the cirrus stove" is in no route, and must not count against this one."""
    spent = {word for value in choice.taken.inputs.values() for word in split_words(str(value))}
    rest = " ".join(word for word in split_words(call.task) if word not in spent)
    if not (spent and terms_of(rest)):
        return False
    matches = rank_routes(workspace, rest, call.url or choice.located.route.site, limit=CONSIDERED).matches
    return any(each.fits and each.route.id == choice.located.route.id for each in matches)


def _awkwardness(choice: Choice) -> tuple[int, int, bool, int]:
    (site, route), taken = choice.located, choice.taken
    unknown = sum(input_named(route, site.map.recipes[route.id], name) is None for name in taken.inputs)
    return unknown, len(taken.unused), reach(site.map, route, taken.inputs).state == "needs_input", -taken.filters


def choice_of(located: Located, call: Call) -> Choice:
    return Choice(located, take_inputs(located.site.map, located.route, call.task, call.url, dict(call.inputs)))


def route_at(workspace: Workspace, call: Call) -> Choice | None:
    """The read that the task's URL is a call of."""
    path = urlsplit(call.url).path
    fitting = (
        Located(site, route)
        for site in load_sites(workspace, call.site)
        for route in site.map.live_routes
        if (route.method, route.origin, route.effect) == ("GET", origin_of(call.url), "read")
        if route.kind == "api" and not route.operation and match(route.path, path) is not None
    )
    usable = (each for each in fitting if is_usable(workspace, each))
    located = min(usable, key=lambda each: each.route.path.count("{"), default=None)
    return located and Choice(located, take_inputs(located.site.map, located.route, "", call.url, dict(call.inputs)))


def is_usable(workspace: Workspace, located: Located) -> bool:
    route = located.route
    is_offered = route.listed and not route.disabled and route.role != "sign_in"
    return is_offered and route_stats.of_route(workspace, route.site, route.id).usable


def run_choice(workspace: Workspace, call: Call, choice: Choice, rung: str, *, seconds: float | None = None) -> Result:
    located, taken = choice.located, choice.taken
    terms = dataclasses.replace(call.options, approve=False, timeout=seconds or call.options.timeout)
    try:
        outcome = execute(workspace, located, taken.inputs, terms)
    except BadInput:
        if taken.inputs == call.inputs:
            raise
        if choice.rests_on_inputs:
            return Result.of(
                rung=rung, problem=Problem("no_capability", f"{located.route.name} knows of no such thing.")
            )
        # The words were misread, which is no fault of the caller's.
        taken = Taken(dict(call.inputs), [*taken.unused, *map(str, taken.inputs.values())])
        outcome = execute(workspace, located, taken.inputs, terms)
    if outcome.ok and (filters := filters_shown_by(located, call.task, taken.inputs, outcome.data)):
        taken = taken._replace(inputs=taken.inputs | filters)
        outcome = execute(workspace, located, taken.inputs, terms)
    if outcome.ok and not _mentions(outcome, taken.unused):
        problem = Problem("no_capability", f"{located.route.name} answered, but not about what the task names.")
        outcome = replace(outcome, status="failed", data=None, error=problem)
    return replace(outcome, rung=rung, inputs=taken.inputs)


def _mentions(outcome: Result, values: list[str]) -> bool:
    if not values:
        return True
    said = f" {' '.join(split_words(msgspec.json.encode(outcome.data).decode()))} "
    return all(f" {' '.join(split_words(value))} " in said for value in values)
