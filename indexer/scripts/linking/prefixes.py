"""What goes before a script's paths. A seen call with the same ending shows it, for every call of that client."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.model.declared import SeenCall
from trodden.model.route import ANY_METHOD
from trodden.model.scripts import ScriptCall

API_ROOT = re.compile(r"api|rest|v\d[\w.]*")

type Segments = tuple[str, ...]


class Prefix(NamedTuple):
    origin: str
    segments: Segments = ()


class Match(NamedTuple):
    call: ScriptCall
    prefix: Prefix
    method: str
    """That of the seen call."""


def segments_of(path: str) -> Segments:
    return tuple(filter(None, path.split("/")))


def literals_of(path: str) -> Segments:
    return tuple(segment for segment in segments_of(path) if segment[0] != "{")


@dataclass(slots=True)
class _Ending:
    """A tree of templates, read from their last segment."""

    before: dict[str, "_Ending"] = field(default_factory=dict)
    calls: list[ScriptCall] = field(default_factory=list)


def matches(calls: Iterable[ScriptCall], seen: Collection[SeenCall]) -> Iterator[Match]:
    root = _Ending()
    for call in calls:
        ending = root
        for segment in reversed(segments_of(call.address.path)):
            ending = ending.before.setdefault("{}" if segment[0] == "{" else segment, _Ending())
        ending.calls.append(call)
    for method, origin, path in {(call.method, call.origin, call.path) for call in seen}:
        found = [
            (literals, Match(call, Prefix(origin, prefix), method))
            for ending, prefix, literals in _endings(root, segments_of(path))
            for call in ending.calls
            if call.method in (method, "", ANY_METHOD)
        ]
        # `/api/runs/count` says nothing about a `/count` or a `/runs/{id}` where some script has `/runs/count`.
        best = max((literals for literals, match in found if match.call.sign != "none"), default=0)
        whole = [match for _, match in found if not match.prefix.segments and match.call.sign == "transport"]
        yield from {*whole, *(match for literals, match in found if literals >= best)}


def _endings(root: _Ending, segments: Segments) -> Iterator[tuple[_Ending, Segments, int]]:
    """Each ending that fits, with what is left before it and the number of its literal segments."""
    reached = [(root, 0)]
    for index in reversed(range(len(segments))):
        reached = [
            (following, literals + (key != "{}"))
            for ending, literals in reached
            for key in dict.fromkeys((segments[index], "{}"))
            if (following := ending.before.get(key))
        ]
        if not reached:
            return
        yield from ((ending, segments[:index], literals) for ending, literals in reached if ending.calls)


def best_prefix(found: Iterable[Match]) -> tuple[Prefix, list[Match]]:
    """The prefix under which most templates were seen, and the matches that speak for it."""
    by_prefix: dict[Prefix, list[Match]] = defaultdict(list)
    for match in found:
        by_prefix[match.prefix].append(match)
    support = Counter({prefix: len(paths_of(each)) for prefix, each in by_prefix.items()})
    best = min(support, key=lambda prefix: (-support[prefix], len(prefix.segments), prefix))
    return best, by_prefix[best]


def paths_of(found: Iterable[Match]) -> set[Segments]:
    return {literals_of(match.call.address.path) for match in found}
