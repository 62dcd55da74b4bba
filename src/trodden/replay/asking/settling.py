"""Deciding what to send for each input that the caller did not give.

- What never varied keeps its recorded value, but a list starts at its first page.
- A read takes a knob, such as a page size or a sort order, from the last recorded call. It leaves out a list's filters.
- Anything else that every recorded call had is missing. So are the object that a write acts on, and the data of a
  write that was seen only once.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from trodden.content.bodies import UPLOADED_FILE
from trodden.indexer.extract.credentials import BLANK
from trodden.model.jsonpath import EACH_ITEM, Json, leaves, values_at, with_value
from trodden.model.route import Inputs, Route, Slot
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set
from trodden.replay.asking.fields import Given, inside, is_within, key_of
from trodden.replay.asking.ties import Ties

_ABSENT: Final = object()
_ACCEPT = Slot("header", "accept")
_KNOB_WORDS = word_set(
    "asc callback desc dir direction expand fields format include lang language limit locale offset order ordering "
    "page size sort timezone tz view"
)
_SUBJECT_WORDS = word_set("id key keyword keywords q query search slug term uid uuid")
_BLANKS: Final[tuple[Json, ...]] = ("", [], {}, None)


@dataclass(slots=True)
class Settled:
    values: Inputs = field(default_factory=dict)
    missing: list[Slot] = field(default_factory=list)
    assumed: Given = field(default_factory=dict)
    """Recorded values that bear on the answer."""
    left_out: list[Slot] = field(default_factory=list)
    """Filters that every recorded call had."""


def put(values: Inputs, slot: Slot, value: Json) -> Inputs:
    """A copy of the values with that slot filled."""
    filled: Inputs = with_value(values, (slot.place, slot.name, *slot.inner), value)
    return filled


def values_in(values: Inputs, slot: Slot) -> Iterator[Json]:
    return values_at(values, (slot.place, slot.name, *slot.inner))


def holds(values: Inputs, slot: Slot) -> bool:
    return any(True for _ in values_in(values, slot))


def recorded_values(route: Route, slot: Slot) -> list[Json]:
    """Oldest first."""
    return [value for example in route.examples for value in values_in(example, slot) if was_kept(value)]


def was_kept(value: Json) -> bool:
    """False where learning put a mark in the place of a secret or a file."""
    return not any(leaf in (BLANK, UPLOADED_FILE) for _, leaf in leaves(value))


def as_given(values: Inputs) -> Given:
    slots = {Slot(place, name): value for place, named in values.items() for name, value in named.items()}
    return {slot: value for slot, value in slots.items() if was_kept(value) and slot != _ACCEPT}


def last_recorded(route: Route) -> Given:
    return as_given(route.examples[-1]) if route.examples else {}


def settle(route: Route, ties: Ties, given: Given) -> Settled:
    return _Settler(route, ties, given).settle()


@dataclass(slots=True)
class _Settler:
    route: Route
    ties: Ties
    given: Given
    settled: Settled = field(default_factory=Settled)

    def settle(self) -> Settled:
        for param in self.route.params:
            slot = Slot(param.place, param.name)
            required = param.required or param.place == "path"
            value = self._value(slot, param.schema, _ABSENT if param.default is None else param.default, required)
            if value is not _ABSENT:
                self.settled.values = put(self.settled.values, slot, value)
        for slot in sorted(self.given):  # An outer value comes before those inside it.
            self.settled.values = put(self.settled.values, slot, self.given[slot])
        return self.settled

    def _value(self, slot: Slot, schema: Schema, constant: Json, required: bool) -> Json:
        if slot in self.given:
            return self.given[slot]
        wanted = any(is_within(other, slot) for other in self.given)
        if not required and not wanted:
            # A header says how the app's own client talks, even if a page load or two went without it.
            return constant if slot.place == "header" and was_kept(constant) else _ABSENT
        if schema.properties:
            return self._record(slot, schema, constant, wanted=wanted)
        if wanted and (schema.items or UNKNOWN).properties:
            first = constant[0] if isinstance(constant, list) and constant else _ABSENT
            return [self._record(inside(slot, EACH_ITEM), schema.items or UNKNOWN, first, wanted=True)]
        return constant if wanted else self._required(slot, schema, constant)

    def _record(self, slot: Slot, schema: Schema, constant: Json, *, wanted: bool) -> Json:
        if not wanted and "null" in schema.types and self.route.role != "write":
            return None
        before = len(self.settled.left_out)
        record = {}
        for key, child in schema.properties.items():
            inner = inside(slot, key)
            fixed = constant.get(key, _ABSENT) if isinstance(constant, dict) else self._constant(inner)
            if (value := self._value(inner, child, fixed, key in schema.required)) is not _ABSENT:
                record[key] = value
        return record if record or len(self.settled.left_out) == before else _ABSENT

    def _constant(self, slot: Slot) -> Json:
        recorded = recorded_values(self.route, slot)
        return recorded[0] if recorded and all(value == recorded[0] for value in recorded) else _ABSENT

    def _required(self, slot: Slot, schema: Schema, constant: Json) -> Json:
        is_read = self.route.role != "write"
        paging = self.ties.paging
        if is_read and paging and slot == paging.slot:
            return paging.first if paging.style in {"offset", "page"} else self._blank(slot)
        if constant is not _ABSENT and was_kept(constant) and (is_read or self._is_settled(slot, constant)):
            return self._assume(slot, constant)
        if schema.types == {"null"}:
            return None
        recorded = recorded_values(self.route, slot)
        if slot == _ACCEPT:  # Where a route answers with JSON or with markup as asked, JSON is the data.
            return max(recorded, key=lambda accepted: "json" in str(accepted), default=_ABSENT)
        if recorded and (is_read or slot.place == "header") and self._is_knob(slot, schema):
            return recorded[-1]
        if is_read and slot.place != "path":
            if (blank := self._blank(slot)) is not _ABSENT:
                return blank
            # A pulled route comes with no values, so its knobs are left to the site.
            is_optional = self.ties.lists if recorded else self._is_knob(slot, schema)
            if is_optional and not self._is_subject(slot):
                self.settled.left_out.append(slot)
                return _ABSENT
        self.settled.missing.append(slot)
        return _ABSENT

    def _is_settled(self, slot: Slot, constant: Json) -> bool:
        """Whether a write may repeat the value. One call cannot tell a constant from what was typed that day."""
        says_nothing = slot.place == "header" or isinstance(constant, bool) or constant in _BLANKS
        return not self._names_an_object(slot) and (self.route.seen != 1 or says_nothing or slot in self.ties.fetched)

    def _assume(self, slot: Slot, value: Json) -> Json:
        matters = self.route.role == "write" or not (_words(slot) & _KNOB_WORDS or self._sizes_pages(slot))
        if matters and value not in _BLANKS and slot.place != "header":
            self.settled.assumed[slot] = value
        return value

    def _blank(self, slot: Slot) -> Json:
        """The empty value with which the site's own pages ask for everything."""
        return next((value for value in recorded_values(self.route, slot) if value in _BLANKS), _ABSENT)

    def _names_an_object(self, slot: Slot) -> bool:
        return slot.place == "path" or any(is_within(fed, slot) for fed in self.ties.listed)

    def _is_subject(self, slot: Slot) -> bool:
        return self._names_an_object(slot) or slot in self.ties.fetched or bool(_words(slot) & _SUBJECT_WORDS)

    def _is_knob(self, slot: Slot, schema: Schema) -> bool:
        if slot.place == "header":
            return not self._names_an_object(slot) and slot not in self.ties.fetched
        if self._is_subject(slot):
            return False
        # A name with no letters, such as `_`, is there to defeat caches.
        return (
            not _words(slot)
            or bool(_words(slot) & _KNOB_WORDS)
            or self._sizes_pages(slot)
            or _is_switch(schema, self.ties)
        )

    def _sizes_pages(self, slot: Slot) -> bool:
        return self.ties.paging is not None and slot == self.ties.paging.size


def _is_switch(schema: Schema, ties: Ties) -> bool:
    """On one object a flag chooses how much is told of it. On a list it is as likely a filter."""
    return schema.types == {"boolean"} and not ties.lists


def _words(slot: Slot) -> set[str]:
    return set(split_words(key_of(slot)))
