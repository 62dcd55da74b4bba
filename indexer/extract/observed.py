"""A call of the capture, with what extraction has found out about it so far."""

from dataclasses import dataclass, field
from itertools import combinations

from trodden.content.calls import Call
from trodden.content.selectors import operation_of, presumed
from trodden.content.spelling import id_kind, is_api_prefix
from trodden.model.evidence import Clue, Trait, shape_key
from trodden.model.jsonpath import JsonPath
from trodden.model.route import Answer, Credential, Kind, Selector
from trodden.model.templates import encode_segment

_LONGEST_SPAN = 12
_LONGEST_SPANNED_PATH = 24


@dataclass(slots=True, eq=False)
class Observed:
    call: Call
    kind: Kind
    status: int
    order: tuple[float, int]
    page_url: str
    """The page that the tab had loaded."""
    screen_url: str
    """What the address bar showed, which a single-page app changes without loading anything."""
    masked: tuple[str, ...] = ()
    variant: tuple[Selector, ...] = ()
    answer: Answer = field(default_factory=Answer)
    skeleton: frozenset[int] = frozenset()
    holds_data: bool = True
    clues: set[Clue] = field(default_factory=set)
    traits: set[Trait] = field(default_factory=set)
    credentials: set[Credential] = field(default_factory=set)
    pager_params: frozenset[str] = frozenset()
    telling_fields: dict[JsonPath, str] = field(default_factory=dict, repr=False)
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

    def runs(self) -> dict[tuple[int, int], str]:
        """Each segment, and each run of segments that could be one value with slashes, by position and length."""
        segments = self.call.segments
        longest = _LONGEST_SPAN if len(segments) <= _LONGEST_SPANNED_PATH else 1
        return {
            (start, end - start): "/".join(segments[start:end])
            for start, end in combinations(range(min(len(segments), 2 * _LONGEST_SPANNED_PATH) + 1), 2)
            if end - start == 1 or (start > 0 and end - start <= longest)
        }

    def subject(self) -> str:
        """What the call says that it is about: its operation, or the words at the end of its path."""
        words = [text for text, mask in zip(self.call.segments, self.masked, strict=True) if not is_mask(mask)]
        action = self.call.operation or operation_of(self.variant)
        return action or " ".join(word for word in words[-2:] if not is_api_prefix(word))


def mask_ids(segments: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        f"{{{kind}}}" if (kind := id_kind(text)) and not _is_version(segments, position) else encode_segment(text)
        for position, text in enumerate(segments)
    )


def is_mask(segment: str) -> bool:
    return segment.startswith("{")


def _is_version(segments: tuple[str, ...], position: int) -> bool:
    """The 2 of `/rest/api/2/issue`, or the date of `/2010-04-01/Accounts`."""
    text, before, after = segments[position], segments[:position], segments[position + 1 :]
    in_prefix = bool(after) and (not before or (is_api_prefix(before[-1]) and before[-1].isalpha()))
    return in_prefix and not id_kind(after[0]) and (len(text) == 1 or (len(text) == 10 and id_kind(text) == "date"))
