"""A call of the capture, with what extraction has found out about it so far."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from trodden.content.calls import Call
from trodden.content.segments import parts_of
from trodden.content.selectors import operation_of, presumed
from trodden.content.spelling import id_kind, is_api_prefix, names_a_program
from trodden.engine.jsonpath import JsonPath
from trodden.engine.templates import encode_segment
from trodden.indexer.roles.signs import CallNote
from trodden.model.evidence import WHOLE, Clue, Trait, shape_key
from trodden.model.route import Answer, Credential, Kind, Selector

_LONGEST_SPAN = 12
_LONGEST_SPANNED_PATH = 24


class Run(NamedTuple):
    """A stretch of a path."""

    position: int
    span: int
    part: int = WHOLE


@dataclass(slots=True, eq=False)
class ObservedCall:
    call: Call
    kind: Kind
    status: int
    order: tuple[float, int]
    page_url: str
    """The page that the tab had loaded."""
    screen_url: str
    """What the address bar showed, which a single-page app changes without loading anything."""
    referer: str = ""
    masked: tuple[str, ...] = ()
    variant: tuple[Selector, ...] = ()
    answer: Answer = field(default_factory=Answer)
    skeleton: frozenset[int] = frozenset()
    holds_data: bool = True
    has_empty_table: bool = False
    is_completed: bool = False
    """A page that the site redirected to itself with more in its query, such as the id of a new draft."""
    clues: set[Clue] = field(default_factory=set)
    traits: set[Trait] = field(default_factory=set)
    note: CallNote | None = None
    credentials: set[Credential] = field(default_factory=set)
    pager_params: frozenset[str] = frozenset()
    identity_fields: dict[JsonPath, str] = field(default_factory=dict, repr=False)
    """The fields of its answer that may hold the visitor's name, or a token."""

    def __post_init__(self) -> None:
        self.masked = mask_ids(self.call.segments)
        self.variant = presumed(self.call.candidates(), self.call.segments)

    @property
    def key(self) -> str:
        return shape_key(self.call.method, self.call.origin, self.masked, self.call.operation, self.variant)

    @property
    def succeeded(self) -> bool:
        return 0 < self.status < 400

    def mask(self, position: int, label: str) -> None:
        self.masked = (*self.masked[:position], f"{{{label}}}", *self.masked[position + 1 :])

    def runs(self) -> dict[Run, str]:
        """Each segment, each part of one, and each run of segments that could be one value with slashes."""
        segments = self.call.segments[: 2 * _LONGEST_SPANNED_PATH]
        longest = _LONGEST_SPAN if len(segments) <= _LONGEST_SPANNED_PATH else 1
        runs = {
            Run(start, end - start): "/".join(segments[start:end])
            for start, end in combinations(range(len(segments) + 1), 2)
            if end - start <= (longest if start else min(longest, 2))
        }
        for position, parts in enumerate(map(parts_of, segments)):
            runs |= {Run(position, 1, part): value for part, value in enumerate(parts.values if parts else ())}
        return runs

    def subject(self) -> str:
        """What the call says that it is about: its operation, or the words at the end of its path."""
        words = [text for text, mask in zip(self.call.segments, self.masked, strict=True) if not is_mask(mask)]
        words = [words[-1].rpartition(".")[0]] if words and names_a_program(words[-1]) else words
        action = self.call.operation or operation_of(self.variant)
        return action or " ".join(word for word in words[-2:] if not is_api_prefix(word))


def mask_ids(segments: tuple[str, ...]) -> tuple[str, ...]:
    """The segments, percent-encoded, with a mask such as `{number}` for all that is plainly an id."""
    return tuple(
        encode_segment(text) if _is_version(segments, position) else _masked(text)
        for position, text in enumerate(segments)
    )


def _masked(segment: str) -> str:
    parts = parts_of(segment)
    if parts and (parts.has_keys or all(map(id_kind, parts.values))):
        return parts.template(tuple(id_kind(value) or "key" for value in parts.values))
    return f"{{{kind}}}" if (kind := id_kind(segment)) else encode_segment(segment)


def is_mask(segment: str) -> bool:
    return segment.startswith("{")


def _is_version(segments: tuple[str, ...], position: int) -> bool:
    """The 2 of `/rest/api/2/issue`, or the date of `/2010-04-01/Accounts`."""
    text, before, after = segments[position], segments[:position], segments[position + 1 :]
    in_prefix = bool(after) and (not before or (is_api_prefix(before[-1]) and before[-1].isalpha()))
    return in_prefix and not id_kind(after[0]) and (len(text) == 1 or (len(text) == 10 and id_kind(text) == "date"))
