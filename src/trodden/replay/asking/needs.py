"""What a route needs from its caller, told without sending anything."""

from collections.abc import Collection
from itertools import islice
from typing import Literal

from msgspec import Struct

from trodden.model.jsonpath import Json
from trodden.model.route import Route, Slot
from trodden.model.schema import json_schema
from trodden.model.site import SiteMap
from trodden.replay.asking.fields import field_at, field_named, fields_of, whole
from trodden.replay.asking.settling import settle
from trodden.replay.asking.ties import Ties

_LONGEST_CHAIN = 3
_LISTS_TRIED = 4


class Reach(Struct, frozen=True):
    state: Literal["ready", "lookup", "needs_input"]
    """`lookup`: whatever is missing can be chosen from a list that is itself within reach."""
    missing: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    """The ids of those lists."""
    assumed: tuple[str, ...] = ()
    """Inputs that would keep their recorded value."""


def reach(site: SiteMap, route: Route, at_hand: Collection[str] = ()) -> Reach:
    """How near the route is to being callable with inputs of those names. Names that it does not take are ignored."""
    return _reach(site, route, at_hand, (route.id,))


def _reach(site: SiteMap, route: Route, at_hand: Collection[str], through: tuple[str, ...]) -> Reach:
    ties = Ties(site, route)
    fields = (field_named(route, name) for name in at_hand)
    settled = settle(route, ties, {field.slot: None for field in fields if field})
    missing = [slot for slot in settled.missing if slot not in ties.fetched]
    names, assumed = (tuple(field_at(route, slot).name for slot in slots) for slots in (missing, settled.assumed))
    lists = [_list_for(site, ties, slot, at_hand, through) for slot in missing]
    if not all(lists):
        return Reach("needs_input", names, assumed=assumed)
    return Reach("lookup" if missing else "ready", names, tuple(dict.fromkeys(filter(None, lists))), assumed)


def _list_for(site: SiteMap, ties: Ties, slot: Slot, at_hand: Collection[str], through: tuple[str, ...]) -> str | None:
    if len(through) > _LONGEST_CHAIN:
        return None
    givers = (each.giver for each in ties.listings if any(whole(binding.slot) == slot for binding in each.bindings))
    for giver in islice((giver for giver in givers if giver.id not in through), _LISTS_TRIED):
        if _reach(site, giver, at_hand, (*through, giver.id)).state != "needs_input":
            return giver.id
    return None


def input_schema(site: SiteMap, route: Route) -> dict[str, Json]:
    """The JSON Schema of `execute`'s inputs. It holds no recorded value, and nothing that replay fills in by itself."""
    ties = Ties(site, route)
    missing = {Slot(slot.place, slot.name) for slot in settle(route, ties, {}).missing if slot not in ties.fetched}
    params = {Slot(param.place, param.name) for param in route.params if param.place != "header"} | missing
    fields = [field for field in fields_of(route).values() if field.slot in params]
    return {
        "type": "object",
        "properties": {field.name: json_schema(field.schema) for field in fields},
        "required": [field.name for field in fields if field.slot in missing],
    }
