"""From the inputs that a caller gave to a value for everything that the request needs."""

from collections.abc import Mapping

from trodden.content.spelling import string_format
from trodden.model.errors import BadInput
from trodden.model.jsonpath import WILDCARDS, Json
from trodden.model.route import Route, Slot
from trodden.model.words import split_words
from trodden.replay import lookup
from trodden.replay.asking.checking import Misfit, as_text, checked
from trodden.replay.asking.fields import Field, Given, field_at, field_named, key_of, missing_at, unknown_input, whole
from trodden.replay.asking.settling import Settled, put, recorded_values, settle, values_in
from trodden.replay.caller import TO_BE_FETCHED, Caller
from trodden.replay.outcome import Choice, Halt, input_required


class Filling:
    """With `offline` nothing is sent, so nothing is looked up."""

    def __init__(self, caller: Caller, route: Route, *, offline: bool) -> None:
        self.given: Given = {}
        self.found: Given = {}
        """What was looked up."""
        self.takes_names = True
        self._caller, self._route, self._offline = caller, route, offline
        self._ties = caller.courier.ties(route)
        self._names: Given = {}

    def take(self, inputs: Mapping[str, Json]) -> None:
        """Raises BadInput before anything is sent."""
        for name, value in inputs.items():
            field = field_named(self._route, name)
            if field is None:
                self._names[self._slot_described_by(name)] = value
            elif field.slot in self._ties.listed and not self._offline and self._is_a_name(field, value):
                self._names[field.slot] = value
            else:
                self.given[field.slot] = checked(self._route, field, value)

    def complete(self) -> Settled:
        """Raises Halt for what the caller has yet to supply."""
        for slot in sorted(self._names, key=self._order):
            self._look_up(slot, self._names.pop(slot))
        while missing := (settled := settle(self._route, self._ties, self.given)).missing:
            fetchable = set(missing) & self._ties.fetched
            if fetchable == set(missing) and (self._offline or self._route.role == "write"):
                for slot in missing:
                    settled.values = put(settled.values, slot, TO_BE_FETCHED)
                return settled
            if not self._fetch(fetchable):
                self._choose(sorted(set(missing) - fetchable or missing, key=self._order))
        return settled

    def take_ids_for_names(self) -> bool:
        """After the site found no such object: whether a value turned out to be an object's name."""
        if not self.takes_names:
            return False
        before = dict(self.given)
        for slot in sorted(before.keys() & self._ties.listed - self.found.keys(), key=self._order):
            if isinstance(before[slot], str) and not before[slot].isdecimal():
                matches = lookup.named(self._caller, self._route, slot, self.given, before[slot])
                if len(matches.exact) != 1 and matches.choices:
                    raise self._ambiguous(matches)
                if matches.exact and matches.exact[0].values[slot] != before[slot]:
                    self._adopt(slot, matches.exact[0].values)
        return self.given != before

    def lacking(self, slots: list[Slot], reason: str = "") -> Halt:
        missing = tuple(missing_at(self._route, slot, self._recorded_choices(slot)) for slot in slots)
        return input_required(missing, reason)

    def _is_a_name(self, field: Field, value: Json) -> bool:
        try:
            checked(self._route, field, value)
        except Misfit:
            return isinstance(value, str)
        if not isinstance(value, str):
            return False
        if field.schema.format == "uuid":
            return string_format(value) != "uuid" and " " in value
        return " " in value and not any(" " in as_text(each) for each in recorded_values(self._route, field.slot))

    def _slot_described_by(self, name: str) -> Slot:
        """`product` for `product_id`, or `title` where the list's rows have one."""
        for supply in self._ties.listings if not self._offline else ():
            for binding in reversed(supply.bindings):
                slot, path = whole(binding.slot), binding.source.path
                rows = supply.giver.success.schema if supply.giver.success else None
                for step in path[:-1]:
                    rows = rows and (rows.items or rows.values if step in WILDCARDS else rows.properties.get(step))
                if split_words(key_of(slot))[:-1] == split_words(name) or (rows and name in rows.properties):
                    return slot
        raise unknown_input(self._route, name)

    def _look_up(self, slot: Slot, name: Json) -> None:
        matches = lookup.named(self._caller, self._route, slot, self.given, name)
        # Part of a name is enough to read by, but not to write by.
        fitting = matches.exact or (matches.partial if self._route.role != "write" else [])
        if len(fitting) == 1:
            self._adopt(slot, fitting[0].values)
        elif matches.choices:
            raise self._ambiguous(matches)
        else:
            field = field_at(self._route, slot)
            try:
                self.given[slot] = self.found[slot] = checked(self._route, field, name)
            except Misfit as misfit:
                raise BadInput(f"{misfit} Nothing in the list that feeds it goes by that name, either.") from None

    def _fetch(self, slots: set[Slot]) -> bool:
        values = self._caller.fetched(self._route, {}, self.given, slots) if slots and not self._offline else {}
        fetched = {slot: value for slot in slots for value in values_in(values, slot)}
        self.given |= fetched
        return bool(fetched)

    def _choose(self, slots: list[Slot]) -> None:
        """A read takes the only object that there is. Otherwise the caller is asked, and given the choices."""
        missing = []
        for slot in slots:
            if slot not in self._ties.listed or self._offline:
                missing.append(missing_at(self._route, slot, self._recorded_choices(slot)))
                continue
            matches = lookup.all_listed(self._caller, self._route, slot, self.given)
            if len(matches.partial) == 1 and self._route.role != "write":
                self._adopt(slot, matches.partial[0].values)
                return
            missing.append(missing_at(self._route, slot, matches.choices))
        raise input_required(missing)

    def _adopt(self, slot: Slot, values: Given) -> None:
        """An object may be named by several inputs, such as an owner and a repository."""
        news = {other: value for other, value in values.items() if other == slot or other not in self.given}
        self.given |= news
        self.found |= news

    def _ambiguous(self, matches: lookup.Matches) -> Halt:
        return input_required(
            (missing_at(self._route, matches.slot, matches.choices),), "That name does not pick out one object. "
        )

    def _recorded_choices(self, slot: Slot) -> tuple[Choice, ...]:
        recorded = recorded_values(self._route, slot)
        return tuple(Choice(value, label) for label, value in {as_text(each): each for each in recorded}.items())

    def _order(self, slot: Slot) -> tuple[int, Slot]:
        """An outer object first, since the list of the inner ones needs it."""
        return self._route.path.find(f"{{{slot.name}") if slot.place == "path" else len(self._route.path), slot
