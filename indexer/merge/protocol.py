"""Which values of a call no person chose: the protocol's constants, and what the page makes afresh for each call."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind, string_format
from trodden.engine.binding import pattern_of
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key, leaves
from trodden.engine.templates import anonymous
from trodden.model.declared import Declared
from trodden.model.evidence import Flow, Sample
from trodden.model.route import Automatic, Route, Slot
from trodden.model.words import split_words

_CALL_ID = re.compile(
    r"idempoten|nonce|dedup|(?:request|correlation|trace|transaction|mutation|operation|message|msg) (?:id|key|token)$"
    r"|client (?:\w+ )?(?:token|uuid)$"
)
_NOT_PER_CALL = re.compile(r"^if-|version|build|release|revision|hash|digest|checksum|md5|action|boundary")
_CLOCK_SLACK_SECONDS = 30
_ROUTES_OF_A_CONSTANT = 3


def with_automatic_values(
    routes: Sequence[Route], samples: Mapping[str, list[Sample]], declared: Iterable[Declared], flows: Iterable[Flow]
) -> Iterator[Route]:
    """The routes, each with its `automatic` values. `samples` are by route id."""
    literals = {(each.method, anonymous(each.path), each.operation): each.literals for each in declared}
    produced = {(flow.consumer, flow.slot) for flow in flows if flow.source.place not in ("request", "row")}
    senders: dict[JsonPath, dict[str, list[Route]]] = defaultdict(lambda: defaultdict(list))
    sent = {route.id: _sent(samples.get(route.id, ())) for route in routes}
    for route in routes:
        for slot, values in sent[route.id].items():
            for text in {as_text(value) for value, _ in values}:
                senders[_field(slot)][text].append(route)
    for route in routes:
        spelled = literals.get((route.method, anonymous(route.path), route.operation), {})
        found = {Slot(*spot): Automatic(Slot(*spot), "constant", value) for spot, value in spelled.items()}
        for slot, values in sent[route.id].items():
            if slot in found and any(as_text(value) != as_text(found[slot].value) for value, _ in values):
                del found[slot]
            is_alone = all(len(senders[_field(slot)][as_text(value)]) == 1 for value, _ in values)
            if (route.id, slot) in produced or slot in found:
                continue
            if pattern := _pattern(slot, values, is_alone=is_alone, is_read=route.role == "read"):
                found[slot] = Automatic(slot, "generated", pattern)
            elif _goes_with_every_call(slot, senders[_field(slot)]):
                found[slot] = Automatic(slot, "constant", values[0][0])
        yield replace(route, automatic=tuple(found[slot] for slot in sorted(found)))


def _field(slot: Slot) -> JsonPath:
    """A client puts its own fields in the query of a GET, and in the body of a POST."""
    return slot.path if slot.place == "header" else slot.path[1:]


def _sent(samples: Iterable[Sample]) -> dict[Slot, list[tuple[Json, float]]]:
    """The values outside any list, each with when it was sent."""
    sent: dict[Slot, list[tuple[Json, float]]] = defaultdict(list)
    for sample in samples:
        for place, fields in sample.inputs.items():
            for path, value in leaves(fields):
                if EACH_ITEM not in path:
                    sent[Slot(place, path[0], path[1:])].append((value, sample.started))
    return sent


def _pattern(slot: Slot, values: list[tuple[Json, float]], *, is_alone: bool, is_read: bool) -> str | None:
    """How the page makes the value for each call, if it does."""
    name = last_key(slot.path)
    is_named = _CALL_ID.search(" ".join(split_words(name))) is not None
    if not is_read and len(clocks := {_clock(value, at) for value, at in values}) == 1 and None not in clocks:
        return clocks.pop()
    if len(labels := {_timed_label(value, at) for value, at in values}) == 1 and None not in labels:
        return labels.pop()
    texts = [value for value, _ in values if isinstance(value, str) and value]
    if len(texts) < len(values):
        return None
    is_random = all(id_kind(text) in ("uuid", "hash") or (text.isdecimal() and len(text) > 11) for text in texts)
    if re.search("idempoten|dedup", name.lower()) or (is_named and slot.place == "header"):
        return pattern_of(texts[-1]) if is_random else "uuid"
    is_per_call = is_random and is_alone and len(set(texts)) == len(texts) and not is_read
    is_the_pages = slot.place == "header" and not _NOT_PER_CALL.search(name)
    # An id in a body that nothing handed out may have been pasted, so only its name can tell.
    return pattern_of(texts[-1]) if is_per_call and (is_the_pages or is_named) else None


def _timed_label(value: Json, at: float) -> str | None:
    """The pattern of a word with the time after it, by which a script tells its calls apart."""
    found = re.fullmatch(r"([A-Za-z_-]{1,20})(\d+)", value) if isinstance(value, str) else None
    return f"{found[1]}+{clock}" if found and (clock := _clock(found[2], at)) else None


def _clock(value: Json, at: float) -> str | None:
    """The form in which the value gives the time at which it was sent."""
    if type(value) is int or (isinstance(value, str) and re.fullmatch(r"[0-9]{10,13}", value)):
        readings = {"seconds": int(value), "milliseconds": int(value) / 1000}
    elif isinstance(value, str) and string_format(value) == "date-time" and value.endswith("Z"):
        try:
            readings = {"date-time": datetime.fromisoformat(value).timestamp()}
        except ValueError:
            return None
    else:
        return None
    is_a_date = at > 1e9  # A recording may give no times.
    return next((form for form, when in readings.items() if is_a_date and abs(when - at) < _CLOCK_SLACK_SECONDS), None)


def _goes_with_every_call(slot: Slot, senders: Mapping[str, list[Route]]) -> bool:
    """Whether several routes, a read among them, all send one value there, as they do `?api-version=2`."""
    [(text, routes), *others] = senders.items()
    is_an_id = names_an_id(last_key(slot.path)) or id_kind(text) in ("uuid", "hash")
    is_common = len(routes) >= _ROUTES_OF_A_CONSTANT and any(route.role == "read" for route in routes)
    return is_common and not others and not is_an_id and not slot.inner and slot.place != "header"
