"""Which fields select the action, on a path that serves several.

A field is a selector if calls that differ in it are different kinds of call: they are answered with other data, or
they are only acknowledged and take other inputs. It is a filter if they are answered with the same kind of rows. Where
the calls show neither, it is a selector if it is one elsewhere on the site, or has a selector's customary name.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from msgspec.structs import replace

from trodden.content import schemas
from trodden.content.selectors import XML_ROOT, is_dispatcher, is_structural, operation_of, presumed
from trodden.engine.templates import anonymous
from trodden.indexer.templating import Lexicon, Template
from trodden.indexer.templating.siblings import ALIKE, UNLIKE, answer_of, are_different_screens, overlap
from trodden.model.evidence import Shape
from trodden.model.route import Inputs, Place, Selector, Slot
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import word_set

_MOST_COMPARED = 60
_MOST_SELECTORS = 4
_ENOUGH_SUPPORT = 0.5
_EDITS = ("PUT", "PATCH")
_ABOUT_A_FAILURE = word_set("detail err error errors")


def with_actions(shapes: Sequence[Shape], templates: Mapping[str, Template], words: Lexicon) -> dict[str, Shape]:
    """By key, each shape with its selectors as its operation, and no longer among its inputs."""
    paths: dict[tuple[str, str], list[Shape]] = defaultdict(list)
    for shape in shapes:
        if shape.operation is None:
            paths[shape.origin, anonymous(templates[shape.key].path)].append(shape)
    proven = {path: _selecting(group, frozenset(), words) for path, group in paths.items()}
    dispatchers = [path for path, group in paths.items() if is_dispatcher(group[0].segments)]
    elsewhere = {name for path in dispatchers for name in proven[path]}
    proven |= {path: _selecting(paths[path], elsewhere, words) for path in dispatchers if elsewhere - proven[path]}
    chosen = {shape.key: _selected(shape, proven[path]) for path, group in paths.items() for shape in group}
    return {shape.key: chosen.get(shape.key, shape) for shape in shapes}


def _selecting(shapes: Sequence[Shape], elsewhere: Set[str], words: Lexicon) -> set[str]:
    """The names of the fields that select among the shapes of one path."""
    values: dict[str, set[Selector]] = defaultdict(set)
    for each in itertools.chain.from_iterable(shape.variant for shape in shapes):
        values[each.slot.name].add(each)
    names = {name for name in values if _is_presumed(name, values[name], shapes, elsewhere)}
    open_names = [name for name in sorted(values) if _are_the_sites_words(values[name], words)]
    while len(names) < _MOST_SELECTORS:
        support = {name: _support(name, names, shapes) for name in open_names if name not in names}
        best = max(support, key=lambda name: support[name], default=None)
        if best is None or support[best][0] < _ENOUGH_SUPPORT:
            break
        names.add(best)
    return names


def _is_presumed(name: str, values: Set[Selector], shapes: Sequence[Shape], elsewhere: Set[str]) -> bool:
    """Whether the field selects although no two of its values are seen to mark different kinds of call."""
    having = [shape for shape in shapes if _value(shape, name)]
    if any(is_structural(each.slot) for each in values):
        methods = {shape.method for shape in having}
        return name == "_method" or len({_value(shape, name) for shape in shapes if shape.method in methods}) > 1
    segments = having[0].segments
    if name not in elsewhere and not presumed(values, segments):
        return False
    if all(shape.method in _EDITS for shape in having):
        return False
    if any(shape.method != "GET" or shape.kind == "page" for shape in having):
        return True
    # An audit log's `?action=login` picks rows that have an `action`, or at least rows of one kind.
    is_a_column = all(name in _columns(answer_of(shape)) for shape in having)
    verdicts = {verdict for pair, found in _verdicts(name, (), having).items() if len(pair) == 2 for verdict in found}
    return not is_a_column and (is_dispatcher(segments) or verdicts != {False})


def _are_the_sites_words(values: Set[Selector], words: Lexicon) -> bool:
    """Whether there are several values, and none is known to be someone's data and not the site's own word."""
    texts = {each.value for each in values}
    return len(texts) > 1 and not any(words.is_data(text) for text in texts)


def _verdicts(name: str, chosen: Iterable[str], shapes: Sequence[Shape]) -> dict[frozenset[object], set[bool | None]]:
    """For each pair of the field's values, whether the calls that the chosen selectors leave together differ."""
    cells: dict[object, list[Shape]] = defaultdict(list)
    for shape in shapes:
        if _value(shape, name) and shape.method not in _EDITS and _worked(shape):
            cells[shape.method, *(_value(shape, each) for each in sorted(chosen))].append(shape)
    verdicts: dict[frozenset[object], set[bool | None]] = defaultdict(set)
    for cell in cells.values():
        for one, other in itertools.combinations(cell[:_MOST_COMPARED], 2):
            verdicts[frozenset(_value(shape, name) for shape in (one, other))].add(_differ(one, other, name))
    return verdicts


def _support(name: str, chosen: Set[str], shapes: Sequence[Shape]) -> tuple[float, int]:
    """The share of the pairs of values that speak for the field's being a selector, and their number."""
    verdicts = _verdicts(name, chosen, shapes)
    differing = sum(len(pair) == 2 and found - {None} == {True} for pair, found in verdicts.items())
    # Against it are two values that mark one kind of call, and one value that marks two kinds.
    against = sum((len(pair) == 1) in found for pair, found in verdicts.items())
    return differing / max(1, differing + against), differing


def _differ(one: Shape, other: Shape, name: str) -> bool | None:
    """Whether they are different kinds of call. None where nothing tells."""
    if one.skeleton and other.skeleton:
        if overlap(one.skeleton, other.skeleton) >= ALIKE:
            return False
        # A path that names its screen may still have tabs, and those are inputs.
        return True if is_dispatcher(one.segments) and are_different_screens(one, other) else None
    if one.kind != other.kind:
        leads_back = any(each.sign == "redirected" for each in one.signs | other.signs)
        return True if is_dispatcher(one.segments) or leads_back else None
    by_answer = _differ_in_data(answer_of(one), answer_of(other))
    if by_answer is not None or one.method == "GET":
        return by_answer
    mine, theirs = ({*shape.inputs["body"].properties} - {name} for shape in (one, other))
    has_own_inputs = mine - theirs and theirs - mine
    return True if has_own_inputs and overlap(mine, theirs) < UNLIKE else None


def _differ_in_data(one: Schema, other: Schema) -> bool | None:
    """Compares what is inside any envelope that the two answers share."""
    types = [each.types - {"null"} for each in (one, other)]
    if not all(types) or any(each.properties and each.properties.keys() <= _ABOUT_A_FAILURE for each in (one, other)):
        return None
    if types[0].isdisjoint(types[1]):
        return True if any(map(schemas.says_something, (one, other))) else None
    if one.items and other.items:
        return _differ_in_data(one.items, other.items)
    if not one.properties or not other.properties:
        return None
    if overlap(one.properties.keys(), other.properties.keys()) < UNLIKE:
        return True
    shared = one.properties.keys() & other.properties.keys()
    payloads = [key for key in shared if any(_is_nested(each.properties[key]) for each in (one, other))]
    inner = {_differ_in_data(one.properties[key], other.properties[key]) for key in payloads}
    is_an_envelope = len(shared) - len(payloads) <= 4 and payloads
    if is_an_envelope:
        return False if False in inner else True if True in inner else None
    return False if schemas.says_something(one) and schemas.says_something(other) else None


def _is_nested(schema: Schema) -> bool:
    return not schema.types.isdisjoint(("array", "object"))


def _columns(schema: Schema, depth: int = 3) -> Iterator[str]:
    yield from (schema.items or UNKNOWN).properties
    for child in schema.properties.values() if depth else ():
        yield from _columns(child, depth - 1)


def _worked(shape: Shape) -> bool:
    return not shape.calls or any(status < 400 for status in shape.answers)


def _value(shape: Shape, name: str) -> str | None:
    return operation_of(each for each in shape.variant if each.slot.name == name) or None


def _selected(shape: Shape, names: Set[str]) -> Shape:
    found = [each for each in shape.variant if each.slot.name in names]
    if not found:
        return shape
    selectors = tuple(each for each in found if each.slot != XML_ROOT)
    slots = {each.slot for each in selectors}
    return replace(
        shape,
        operation=operation_of(found),
        message=replace(shape.message, selectors=selectors),
        inputs={place: _without_fields(fields, place, slots) for place, fields in shape.inputs.items()},
        constants=_without_values(shape.constants, slots),
        samples=tuple(replace(sample, inputs=_without_values(sample.inputs, slots)) for sample in shape.samples),
    )


def _without_fields(fields: Schema, place: Place, slots: Set[Slot]) -> Schema:
    gone = {each.name for each in slots if each.place == place}
    kept = {name: schema for name, schema in fields.properties.items() if name not in gone}
    return replace(fields, properties=kept, required=fields.required - gone)


def _without_values(inputs: Inputs, slots: Set[Slot]) -> Inputs:
    kept = {
        place: {name: value for name, value in fields.items() if Slot(place, name) not in slots}
        for place, fields in inputs.items()
    }
    return {place: fields for place, fields in kept.items() if fields}
