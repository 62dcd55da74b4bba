"""Observed calls to shapes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import msgspec

from trodden.content import schemas
from trodden.content.bodies import UPLOADED_FILE
from trodden.engine.jsonpath import Json
from trodden.indexer.evidence import MAX_PAGE_URLS, MAX_PAGE_WORDS, choose_samples, join_answers, join_messages, lowest
from trodden.indexer.extract.credentials import BLANK
from trodden.indexer.extract.observed import ObservedCall, is_mask
from trodden.indexer.extract.screens import Screens
from trodden.model.evidence import Sample, Shape
from trodden.model.route import Answer, Inputs, Place
from trodden.model.schema import Schema

CROWD = 40
"""So many words in one spot of a path, all answered alike, are ids. Masking them keeps the evidence small."""
MAX_KEPT_VALUE_BYTES = 32_768
_PLACES: tuple[Place, ...] = ("query", "header", "body")
_OBJECT = frozenset({"object"})
_FILE = Schema(types=frozenset({"string"}), format="binary")


def mask_crowds(calls: Sequence[ObservedCall]) -> None:
    for position in range(max(len(each.masked) for each in calls)):
        spots: dict[object, list[ObservedCall]] = defaultdict(list)
        for each in calls:
            if position < len(each.masked) and not is_mask(each.masked[position]):
                around = (each.masked[:position], each.masked[position + 1 :], each.call.origin)
                spots[around, each.call.method, each.call.operation].append(each)
        for crowd in spots.values():
            if len(crowd) > CROWD:
                _mask_alike(crowd, position)


def _mask_alike(crowd: list[ObservedCall], position: int) -> None:
    alike: dict[object, list[ObservedCall]] = defaultdict(list)
    for each in crowd:
        if each.succeeded and each.kind == "api" and schemas.says_something(each.answer.schema):
            alike[schemas.outline(each.answer.schema)].append(each)
    for group in alike.values():
        if len({each.masked[position] for each in group}) > CROWD:
            for each in group:
                each.mask(position, "word")


def shapes_of(calls: Iterable[ObservedCall], screens: Screens) -> dict[str, Shape]:
    groups: dict[str, list[ObservedCall]] = defaultdict(list)
    for observed in calls:
        groups[observed.key].append(observed)
    return {key: _shape(group, screens) for key, group in groups.items()}


def _shape(group: list[ObservedCall], screens: Screens) -> Shape:
    first = group[0]
    samples = choose_samples(
        Sample(each.call.fingerprint, each.call.started, each.succeeded, each.call.segments, each.call.inputs)
        for each in group
    )
    screen_urls = {each.screen_url for each in group if each.screen_url}
    return Shape(
        kind=min(each.kind for each in group),
        method=first.call.method,
        origin=first.call.origin,
        segments=first.masked,
        operation=first.call.operation,
        variant=first.variant,
        trailing_slash=all(each.call.trailing_slash for each in group),
        calls=frozenset(each.call.fingerprint for each in group),
        samples=tuple(msgspec.structs.replace(sample, inputs=keepable(sample.inputs)) for sample in samples),
        clues=frozenset(clue for each in group for clue in each.clues),
        traits=frozenset(trait for each in group for trait in each.traits),
        message=reduce(join_messages, (each.call.message for each in group)),
        signs=frozenset(sign for each in group if each.note for sign in each.note.call_signs()),
        inputs={place: _fields_schema([each.call.inputs[place] for each in group]) for place in _PLACES},
        constants=keepable({place: _constants([each.call.inputs[place] for each in group]) for place in _PLACES}),
        json_encoded=frozenset(slot for each in group for slot in each.call.written_in("json")),
        rison_encoded=frozenset(slot for each in group for slot in each.call.written_in("rison")),
        credentials=frozenset(credential for each in group for credential in each.credentials),
        pager_params=frozenset(name for each in group for name in each.pager_params),
        answers=dict(_answers(group)),
        skeleton=max((each.skeleton for each in group), key=len),
        page_urls=lowest((url.partition("?")[0] for url in screen_urls), MAX_PAGE_URLS),
        page_words=lowest((word for url in sorted(screen_urls)[:20] for word in screens.words(url)), MAX_PAGE_WORDS),
        browser_cost=max(filter(None, map(screens.cost, {each.page_url for each in group})), default=None),
    )


def _answers(group: list[ObservedCall]) -> Iterator[tuple[int, Answer]]:
    for status in sorted({each.status for each in group}):
        yield status, reduce(join_answers, (each.answer for each in group if each.status == status))


def _fields_schema(sent: list[dict[str, Json]]) -> Schema:
    """Always a record: parameter names are never data, however they are spelled."""
    properties = {}
    for name in sorted({name for fields in sent for name in fields})[: schemas.MAX_FIELDS]:
        values = [fields[name] for fields in sent if name in fields]
        properties[name] = _FILE if UPLOADED_FILE in values else schemas.infer(values)
    required = frozenset(name for name in properties if all(name in fields for fields in sent))
    return Schema(types=_OBJECT, properties=properties, required=required)


def _constants(sent: list[dict[str, Json]]) -> dict[str, Json]:
    return {name: value for name, value in sent[0].items() if all(fields.get(name) == value for fields in sent)}


def keepable(inputs: Inputs) -> Inputs:
    """Without the parameters that hold a secret, a file or a whole document."""
    marks = [msgspec.json.encode(mark) for mark in (BLANK, UPLOADED_FILE)]

    def is_keepable(value: Json) -> bool:
        text = msgspec.json.encode(value)
        return len(text) <= MAX_KEPT_VALUE_BYTES and not any(mark in text for mark in marks)

    kept = {
        place: {name: value for name, value in fields.items() if is_keepable(value)} for place, fields in inputs.items()
    }
    return {place: fields for place, fields in kept.items() if fields}
