"""Keeping apart the calls of one path that may be different actions, without a shape for every search and filter."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from trodden.content.selectors import is_structural, presumed
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.extract.outputs import OutputIndex
from trodden.model.evidence import Shape
from trodden.model.route import Selector, Slot

MAX_VARIANTS = 64
"""Of one path and presumed action, in one capture."""


def set_variants(calls: Sequence[ObservedCall], outputs: OutputIndex) -> None:
    """Give each call the values that may select its action. Its secrets must have been taken out."""
    groups: dict[str, dict[ObservedCall, set[Selector]]] = defaultdict(dict)
    for observed in calls:
        groups[observed.key][observed] = set(observed.call.candidates())
    for group in groups.values():
        data = {each.slot for call, values in group.items() for each in values if _names_a_row(call, each, outputs)}
        while len({frozenset(_without(values, data)) for values in group.values()}) > MAX_VARIANTS:
            data.add(_most_varied(each for values in group.values() for each in _without(values, data)))
        for observed, values in group.items():
            observed.variant = tuple(sorted(_without(values, data)))


def _without(values: set[Selector], slots: set[Slot]) -> set[Selector]:
    return {each for each in values if each.slot not in slots}


def _names_a_row(observed: ObservedCall, value: Selector, outputs: OutputIndex) -> bool:
    if value in observed.variant or is_structural(value.slot):
        return False
    return any(each.identifies and each.producer.kind == "api" for each in outputs.before(observed, value.value))


def _most_varied(values: Iterable[Selector]) -> Slot:
    by_slot: dict[Slot, set[str]] = defaultdict(set)
    for each in values:
        by_slot[each.slot].add(each.value)
    return max(by_slot, key=lambda slot: (len(by_slot[slot]), slot))


def sent_as(form: Shape, sent: Iterable[Shape]) -> Shape | None:
    """The shape of the calls that sent the form, if there were any."""
    fixed = {each.slot.name: each.value for each in form.variant}
    needed = {each.slot.name for each in presumed(form.variant, form.segments)}
    for shape in sent:
        if (shape.method, shape.origin, shape.segments) == (form.method, form.origin, form.segments):
            theirs = {each.slot.name: each.value for each in shape.variant}
            agrees = all(theirs[name] == fixed[name] for name in fixed.keys() & theirs.keys())
            if agrees and (needed <= theirs.keys() or shape.message.encoding is None):
                return shape
    return None
