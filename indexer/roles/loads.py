"""Which calls a page or a screen made as it loaded, and so before the person could act."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from trodden.indexer.roles.requests import SAFE_METHODS
from trodden.model.exchange import Exchange

_LONGEST_PAUSE = 0.5
"""Seconds without traffic after which a person may have acted."""
_LONGEST_WAIT = 1
"""A request that stays open for longer does not keep a person from acting."""
_LONGEST_LOAD = 10


class Timing(NamedTuple):
    started: float
    number: int
    ended: float
    screen: str
    """What the address bar showed, if the request says."""
    is_document: bool
    is_safe: bool
    redirects: bool


def timing_of(number: int, exchange: Exchange, *, is_document: bool, is_call: bool) -> Timing:
    screen = exchange.url if is_document else exchange.referer if is_call else ""
    ended = exchange.started + min(exchange.duration_ms / 1000, _LONGEST_WAIT)
    is_safe, redirects = exchange.method in SAFE_METHODS, exchange.status in (301, 302, 303, 307, 308)
    return Timing(exchange.started, number, ended, screen, is_document, is_safe, redirects)


def sent_amid_others(timings: Iterable[Timing]) -> Iterator[int]:
    """The numbers of a page's calls that came with no pause after other traffic, or that others overlapped."""
    for one, other in pairwise(sorted(timings)):
        if other.screen and not other.is_document and one.started < other.started < one.ended + _LONGEST_PAUSE:
            yield other.number
        if one.screen and not one.is_document and one.started < other.started < one.ended:
            yield one.number


def sent_on_load(timings: Iterable[Timing]) -> Iterator[int]:
    """The numbers of the requests that follow a new document, or a new address in one, without a pause."""
    ordered = sorted(timings)
    screen, began, busy_until = "", None, 0.0
    for each, following in zip(ordered, [*ordered[1:], None], strict=False):
        if each.is_document:
            began = each.started
        elif screen and each.screen not in ("", screen):
            # A screen that loads nothing is first heard of when its form is sent, and that call goes out alone.
            has_company = following is not None and following.started < each.ended
            began = each.started if each.is_safe or has_company else None
            if began is not None and has_company:
                yield each.number
        elif began is not None and (each.started > min(busy_until + _LONGEST_PAUSE, began + _LONGEST_LOAD)):
            began = None
        elif began is not None and each.started > began:  # Equal times are those of a recording that has none.
            yield each.number
        if each.redirects and following is not None and following.is_document:
            yield following.number
        screen = each.screen or screen
        busy_until = each.ended if began == each.started else max(busy_until, each.ended)
