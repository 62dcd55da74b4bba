"""The fields of a request that may select its action. Which of them do is decided from all of a site's calls."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from trodden.content.names import names_a_cursor, names_an_id, secret_kind
from trodden.content.spelling import id_kind, is_api_prefix, names_a_program
from trodden.model.route import WHOLE_BODY, Inputs, Selector, Slot
from trodden.model.words import split_words, word_set

XML_ROOT = Slot("body", "$root")
"""Stands for the name of an XML body's root element."""

_CUSTOMARY_NAMES = word_set("act action cmd do op")
_NAMES_OF_DATA_TOO = word_set("command controller fn func function operation task")
_AMBIGUOUS_NAMES = word_set("method route")
_METHOD_HEADERS = word_set("x-http-method x-http-method-override x-method-override")
_TYPED_IN = word_set("filter keyword keywords q query s search term text title")
_IDENTIFIER = re.compile(r"[/$_]?[^\W\d_][\w./:\\-]{0,79}")
_SMALL_NUMBER = re.compile(r"[1-9]\d{0,4}")
_MOST_CANDIDATES = 12


def candidates(inputs: Inputs) -> tuple[Selector, ...]:
    """The fields whose values are spelled as a programmer would name an action."""
    found = sorted(_spelled_so(inputs), key=lambda each: (not is_customary(each, ()), each))
    return tuple(sorted(found[:_MOST_CANDIDATES]))


def _spelled_so(inputs: Inputs) -> Iterator[Selector]:
    for place in ("query", "header", "body"):
        for name, value in inputs.get(place, {}).items():
            if not isinstance(value, str) or not _may_select(name) or value in ("true", "false", "null", "on", "off"):
                continue
            is_a_word = _IDENTIFIER.fullmatch(value) and not id_kind(value)
            if is_a_word or (_SMALL_NUMBER.fullmatch(value) and _plain(name) in _CUSTOMARY_NAMES):
                yield Selector(Slot(place, name), value)


@lru_cache(maxsize=4096)
def _may_select(name: str) -> bool:
    if name in (WHOLE_BODY, "accept") or secret_kind(name) or _plain(name) in _TYPED_IN:
        return False
    is_an_id = names_an_id(name) and (_CUSTOMARY_NAMES | _NAMES_OF_DATA_TOO | {"method"}).isdisjoint(split_words(name))
    return not is_an_id and (not names_a_cursor(name) or _plain(name) == "page")


def is_customary(selector: Selector, segments: tuple[str, ...]) -> bool:
    """Whether frameworks select by a field of that name, so that one value is enough unless the calls disprove it."""
    name, value = _plain(selector.slot.name), selector.value
    if selector.slot.place == "header" or value.isdecimal():
        return False
    if name in _AMBIGUOUS_NAMES:  # `method=card` is data, and `method=notes.delete` is not.
        return selector.slot.name == "_method" or (len(split_words(value)) > 1 and is_dispatcher(segments))
    return name in _CUSTOMARY_NAMES or (name in _NAMES_OF_DATA_TOO and is_dispatcher(segments))


def presumed(values: Iterable[Selector], segments: tuple[str, ...]) -> tuple[Selector, ...]:
    """Those of a call's candidates that have a customary name."""
    return tuple(each for each in values if is_customary(each, segments))


def is_dispatcher(segments: tuple[str, ...]) -> bool:
    """Whether the path names a program, or nothing at all, and so not what is asked of it."""
    return not segments or names_a_program(segments[-1]) or is_api_prefix(segments[-1])


def is_structural(slot: Slot) -> bool:
    """Whether calls that differ in the slot are different operations, however alike they are."""
    return slot == XML_ROOT or slot.name == "_method" or (slot.place == "header" and slot.name in _METHOD_HEADERS)


def operation_of(selectors: Iterable[Selector]) -> str:
    """The values in the order of their fields' names. One that is in both the query and the body counts once."""
    return ".".join(value for _, value in sorted({(each.slot.name, each.value) for each in selectors}))


def sends(inputs: Inputs, selectors: Iterable[Selector]) -> bool:
    """Whether a request has those values, in whichever place."""
    return all(any(fields.get(each.slot.name) == each.value for fields in inputs.values()) for each in selectors)


def _plain(name: str) -> str:
    """Without the marks by which frameworks keep their own fields apart, as in `_action` and `@action`."""
    return name.strip("_@:$.").lower()
