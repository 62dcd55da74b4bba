"""Which of the things that scripts give paths to are HTTP clients of this site, and where each one sends them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from trodden.indexer.scripts.linking.prefixes import (
    API_ROOT,
    Match,
    Prefix,
    Segments,
    best_prefix,
    literals_of,
    matches,
    paths_of,
    segments_of,
)
from trodden.model.declared import SeenCall
from trodden.model.route import ANY_METHOD
from trodden.model.scripts import Address, ScriptCall
from trodden.model.urls import origin_of

_LAST_PROPERTY = re.compile(r"^.*(?=\.\w*(?:[Uu]rl|URL)$)")
_DEVELOPMENT = re.compile(r"https?://(localhost|127\.0\.0\.1|0\.0\.0\.0)\b")
_TEMPLATES_TO_SHOW_A_PREFIX = 3

type _Client = tuple[str, tuple[str, ...], bool, str]


def placed_calls(
    calls: Iterable[ScriptCall], seen: Collection[SeenCall], page_origin: str
) -> Iterator[tuple[Prefix, ScriptCall]]:
    """Each call that is the site's, with its method settled."""
    origins = {page_origin, *(call.origin for call in seen)}
    clients: dict[_Client, list[ScriptCall]] = defaultdict(list)
    for call in calls:
        if "//" in call.address.path:
            yield from _absolute(call, origins, page_origin)
        elif literals_of(call.address.path):
            clients[_client_of(call)].append(call)
    evidence: dict[_Client, list[Match]] = defaultdict(list)
    for match in matches((call for calls in clients.values() for call in calls), seen):
        evidence[_client_of(match.call)].append(match)
    spoken_for = {literals_of(call.address.path) for calls in clients.values() for call in calls if call.sign != "none"}

    placed: list[tuple[Prefix, ScriptCall]] = []
    unplaced = []
    for client, own in clients.items():
        prefix, support = _shown_prefix(own, evidence[client], page_origin)
        if prefix is None:
            if not _is_a_vendors(own[0], origins):
                unplaced += [[call] for call in own] if _has_nameless_base(own[0]) or not own[0].client else [own]
            placed += [
                (each.prefix, each.call)
                for each in evidence[client]
                if _has_nameless_base(each.call) and each.call.method and len(literals_of(each.call.address.path)) > 1
            ]
            continue
        is_sender = any(call.sign != "none" for call in own)
        repeats = {call for call in own if not is_sender and literals_of(call.address.path) in spoken_for}
        method = "GET" if is_sender else ANY_METHOD if repeats else _agreed_method(support)
        placed += [(prefix, _with_method(call, method)) for call in own if call not in repeats]
    yield from placed
    yield from _placed_by_similar_paths(unplaced, placed)


def _client_of(call: ScriptCall) -> _Client:
    """What tells a call's client from others. `fetch("a")` and `fetch("/a")` have different prefixes."""
    base = tuple(_LAST_PROPERTY.sub("", reference) for reference in call.address.base)
    return call.client, base, _is_complete(call), call.default_origin


def _is_complete(call: ScriptCall) -> bool:
    return call.sign == "transport" and not call.address.base and call.address.path.startswith("/")


def _has_nameless_base(call: ScriptCall) -> bool:
    """Whether its base URL has no name, so that another such call may have another."""
    return "" in call.address.base


def _is_a_vendors(call: ScriptCall, origins: set[str]) -> bool:
    """Whether it goes by default to a host that the site was never seen to use, and that is no developer's own."""
    origin = call.default_origin
    return bool(origin) and origin not in origins and not _DEVELOPMENT.match(origin)


def _with_method(call: ScriptCall, default: str) -> ScriptCall:
    return call if call.method else replace(call, method=default)


def _agreed_method(support: list[Match]) -> str:
    methods = {match.method for match in support}
    is_sent = any(match.call.awaited for match in support) or not support[0].call.client.startswith("{")
    return methods.pop() if len(methods) == 1 and is_sent else ANY_METHOD


def _absolute(call: ScriptCall, origins: set[str], page_origin: str) -> Iterator[tuple[Prefix, ScriptCall]]:
    """Place a call with a whole URL. One to an origin that the site was never seen to use is some library's."""
    scheme, _, rest = call.address.path.partition("//")
    host, _, path = rest.partition("/")
    try:
        origin = origin_of(f"{scheme or page_origin.partition('//')[0]}//{host}")
    except ValueError:
        return
    if origin in origins and call.sign != "none":
        yield Prefix(origin), _with_method(replace(call, address=Address((), f"/{path}")), "GET")


def _shown_prefix(calls: list[ScriptCall], found: list[Match], page_origin: str) -> tuple[Prefix | None, list[Match]]:
    prefix, support = best_prefix(found) if found else (None, [])
    templates = len(paths_of(support))
    if _is_complete(calls[0]):
        # Something may rewrite every URL, but one chance match does not show that.
        return (prefix if prefix and (templates > 1 or not prefix.segments) else Prefix(page_origin)), support
    if prefix is None or (_has_nameless_base(calls[0]) and templates < _TEMPLATES_TO_SHOW_A_PREFIX):
        return None, []
    if any(call.sign != "none" for call in calls):
        is_client = any(
            "/" in call.address.path or call.awaited or call.method != "GET" or call.sign == "transport"
            for call in calls
        )
    else:
        # A router's `/users` also ends as `/api/users` does. Nobody awaits it, though.
        is_awaited = any(call.awaited for call in calls)
        share = templates / len({literals_of(call.address.path) for call in calls})
        is_client = is_awaited or (templates > 1 and not prefix.segments) or (templates > 4 and share > 0.15)
    return (prefix if is_client else None), support


def _placed_by_similar_paths(
    clients: list[list[ScriptCall]], placed: list[tuple[Prefix, ScriptCall]]
) -> Iterator[tuple[Prefix, ScriptCall]]:
    """Place a client that was never seen at work where other paths go that start as most of its own do."""
    homes: dict[Segments, set[Prefix]] = defaultdict(set)
    for prefix, call in placed:
        whole = (*prefix.segments, *segments_of(call.address.path))
        for length in {0, len(prefix.segments)}:
            homes[_start(whole[length:])].add(Prefix(prefix.origin, whole[:length]))
    for calls in clients:
        sent = [call for call in calls if call.sign != "none" and "/" in call.address.path]
        starts = {call: _start(segments_of(call.address.path)) for call in sent}
        distinct = set(starts.values()) - {()}
        votes = Counter(prefix for start in distinct for prefix in homes.get(start, ()))
        home = min(votes, key=lambda each: (-votes[each], each), default=None)
        if home:
            is_at_home = 2 * votes[home] > len(distinct)
            similar = (call for call, start in starts.items() if is_at_home or (start and home in homes.get(start, ())))
            yield from ((home, _with_method(call, "GET")) for call in similar)


def _start(segments: Segments) -> Segments:
    """A path up to its first word of its own, since any API may start with `/api` or `/v1`. Empty if it has none."""
    for count, segment in enumerate(segments, 1):
        if not API_ROOT.fullmatch(segment):
            return () if segment[0] == "{" else segments[:count]
    return ()
