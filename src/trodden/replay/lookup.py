"""Finding an input in the list that feeds it: the choices for one that is missing, or the id for a name."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from trodden.model.jsonpath import Json
from trodden.model.route import Route, Slot
from trodden.model.words import split_words
from trodden.replay.answers.listed import Listed, listed
from trodden.replay.asking.checking import as_text
from trodden.replay.asking.fields import Given, whole
from trodden.replay.asking.settling import settle
from trodden.replay.asking.ties import Supply
from trodden.replay.caller import Caller
from trodden.replay.outcome import Choice
from trodden.replay.paging import Pager, Step

MAX_CHOICES = 50
PAGES_SEARCHED = 20
_LISTS_TRIED = 3


@dataclass(slots=True)
class Matches:
    slot: Slot
    exact: list[Listed] = field(default_factory=list)
    partial: list[Listed] = field(default_factory=list)

    @property
    def choices(self) -> tuple[Choice, ...]:
        found = (self.exact or self.partial)[:MAX_CHOICES]
        return tuple(Choice(each.values[self.slot], each.label or as_text(each.values[self.slot])) for each in found)


def all_listed(caller: Caller, route: Route, slot: Slot, given: Given) -> Matches:
    """The first page of the first list that offers anything."""
    offers = (_distinct(list(objects), slot) for objects in _lists(caller, route, slot, given, max_pages=1))
    return Matches(slot, partial=next(filter(None, offers), []))


def named(caller: Caller, route: Route, slot: Slot, given: Given, name: Json) -> Matches:
    """The listed objects that go by that name, and those whose name has all of its words."""
    wanted, words = as_text(name).casefold().strip(), set(split_words(as_text(name)))
    matches = Matches(slot)
    for objects in _lists(caller, route, slot, given, PAGES_SEARCHED):
        for each in objects:
            if as_text(each.values[slot]) == as_text(name):
                return Matches(slot, exact=[each])
            if any(text.casefold().strip() == wanted for text in each.names):
                matches.exact.append(each)
            elif words and any(words <= set(split_words(text)) for text in each.names):
                matches.partial.append(each)
        if matches.exact:
            break
    return Matches(slot, _distinct(matches.exact, slot), _distinct(matches.partial, slot))


def _lists(caller: Caller, route: Route, slot: Slot, given: Given, max_pages: int) -> Iterator[Iterator[Listed]]:
    others = {other: value for other, value in given.items() if other != slot}
    callable_lists = []
    for supply in caller.courier.ties(route).listings:
        if any(whole(binding.slot) == slot for binding in supply.bindings):
            inputs = caller.inputs_for(supply.giver, others)
            settled = settle(supply.giver, caller.courier.ties(supply.giver), inputs)
            if not settled.missing:
                callable_lists.append((len(settled.assumed), supply, Step(supply.giver, settled.values), inputs))
    # A list that a recorded value narrows, such as one search's results, may lack the object.
    for _, supply, step, inputs in sorted(callable_lists, key=lambda each: each[0] > 0)[:_LISTS_TRIED]:
        objects = _objects(caller, route, supply, step, inputs, max_pages)
        yield (each for each in objects if slot in each.values and _agrees(each, others))


def _objects(
    caller: Caller, taker: Route, supply: Supply, step: Step, inputs: Given, max_pages: int
) -> Iterator[Listed]:
    first = caller.read(step.route, step.values, inputs)
    for reading, _ in Pager(caller, first, step, inputs, max_pages) if first.problem is None else ():
        yield from listed(taker, supply.bindings, reading.data, reading.page.links if reading.page else ())


def _agrees(candidate: Listed, given: Given) -> bool:
    return all(as_text(value) == as_text(given[slot]) for slot, value in candidate.values.items() if slot in given)


def _distinct(objects: list[Listed], slot: Slot) -> list[Listed]:
    by_value: dict[str, Listed] = {}
    for each in objects:
        key = as_text(each.values[slot])
        if key not in by_value or not by_value[key].label:
            by_value[key] = each
    return list(by_value.values())
