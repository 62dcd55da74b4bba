"""Path segments of which only a part is a value: `Kilns(4101)`, `boats;berth=A4`, `Tag:Tea` and `blue-teapot.json`."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from trodden.content.spelling import id_kind
from trodden.engine.templates import encode_segment

_KEY = r"(?:\w+=)?(?:[a-z]*'(?:[^']|'')*'|[\w:.+-]+)"
_BRACKETS = re.compile(rf"(?P<name>[A-Za-z][\w.]*(?<!_))\((?P<keys>{_KEY}(?:,{_KEY})*)\)")
_KEY_VALUE = re.compile(r"(?:\w+=)?(?:[a-z]*'(?P<quoted>(?:[^']|'')*)'|(?P<bare>[\w:.+-]+))")
_MATRIX = re.compile(r"(?P<base>[^;=\s]*)(?:;[A-Za-z][\w.-]*=[^;]+)+")
_MATRIX_VALUE = re.compile(r";[\w.-]+=([^;]+)")
_FORMAT = re.compile(r"(?P<value>.+)\.(?:json|xml|s?html?|rss|atom|csv|ics|pdf)")
_CUSTOM_METHOD = re.compile(r"(?P<value>[^:]+):[a-z][A-Za-z]+")
_NAMESPACED = re.compile(r"[A-Z][a-z]+:(?P<value>\w[^:]*)")
_LONGEST_SEGMENT = 500


class Parts(NamedTuple):
    """A decoded segment: `fixed` has the text before, between and after the `values`."""

    fixed: tuple[str, ...]
    values: tuple[str, ...]

    def template(self, names: tuple[str, ...]) -> str:
        """The segment, percent-encoded, with a placeholder of each name."""
        placeholders = (*(f"{{{name}}}" for name in names), "")
        return "".join(encode_segment(text) + each for text, each in zip(self.fixed, placeholders, strict=True))

    @property
    def has_keys(self) -> bool:
        """Whether its grammar says that the parts are values. What stands before an extension may be a fixed word."""
        return any("(" in text or ";" in text for text in self.fixed)


@lru_cache(maxsize=4096)
def parts_of(segment: str) -> Parts | None:
    """The parts that may be values. None for a segment that can only be one as a whole."""
    spans = list(_spans(segment)) if len(segment) <= _LONGEST_SEGMENT else []
    if not spans:
        return None
    edges = [0, *(edge for span in spans for edge in span), len(segment)]
    pieces = [segment[start:end] for start, end in pairwise(edges)]
    is_quoted = segment.endswith(")")
    return Parts(tuple(pieces[::2]), tuple(each.replace("''", "'") if is_quoted else each for each in pieces[1::2]))


def _spans(segment: str) -> list[tuple[int, int]]:
    if found := _BRACKETS.fullmatch(segment):
        keys = list(_KEY_VALUE.finditer(segment, *found.span("keys")))
        # A bare word in brackets is prose, as in `Mercury(planet)`.
        are_literals = all(key["quoted"] or id_kind(key["bare"] or "") or "=" in key[0] for key in keys)
        return [key.span(key.lastgroup or 0) for key in keys if key[key.lastgroup or 0]] if are_literals else []
    if found := _MATRIX.fullmatch(segment):
        base = [found.span("base")] if id_kind(found["base"]) else []
        return [*base, *(each.span(1) for each in _MATRIX_VALUE.finditer(segment))]
    if found := _FORMAT.fullmatch(segment) or _NAMESPACED.fullmatch(segment):
        return [found.span("value")]
    if (found := _CUSTOM_METHOD.fullmatch(segment)) and id_kind(found["value"]) in ("number", "uuid"):
        return [found.span("value")]
    return []
