"""Finding the calls worth a look, and following a URL through the wrappers that it passes.

Most of a bundle has nothing to do with HTTP, so the search starts where a regular expression finds a path or a method.
From a request it spreads to the other calls of the same client and, if its URL or method comes from a parameter, to
the callers of the function around it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tree_sitter import Node

from trodden.indexer.scripts.javascript.calls import entered
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.source import CALLS, FUNCTIONS, arguments_of, callee_of, contains, size
from trodden.indexer.scripts.javascript.values import Frame, Function, Record, Text, only
from trodden.indexer.scripts.patterns import Patterns
from trodden.indexer.scripts.reading.addresses import address_of, literal_segments
from trodden.indexer.scripts.reading.context import consumer_of, holder_name, is_awaited, name_node_of
from trodden.indexer.scripts.reading.requests import (
    Request,
    is_transport,
    requests_of_call,
    requests_of_options,
    verb_in,
)
from trodden.indexer.scripts.reading.tables import table_entries
from trodden.model.route import ANY_METHOD

MAX_WRAPPER_DEPTH = 4
MAX_WRAPPER_BYTES = 8_000
MAX_CALLERS = 1_500

PATH = re.compile(
    rb"""["'`}](?:(?:GET|POST|PUT|PATCH|DELETE)(?: |: ?)|https?://[\w.:-]+|[\w.-]{0,40})/(?:[A-Za-z_{:$]|["'`]\s?[+,)])"""
)
_OPTIONS = Patterns(
    *(key + rb"""["']?:""" for key in (b"ur[li]", b"endpoint", b"method")),
    rb"""["'`](?:GET|POST|PUT|PATCH|DELETE)["'`]""",
)
_CLIENT_CALLS = Patterns(
    rb"fetch\(",
    rb"""\.(?:ajax|getJSON|sendBeacon|request|\$?post|\$?put|\$?patch|\$get|\$delete)\("""
    rb"""|\.(?:(?<=[Hh]ttp\.)|(?<=[Aa]pi\.)|(?<=[Cc]lient\.)|(?<=axios\.)|(?<=\$\.))(?:get|delete)\("""
    rb"""|\.(?:get|delete)\((?=[^()]{0,80}\)\.(?:then|pipe|json|subscribe|done)\()""",
    rb"""await [\w$.]{1,40}\.(?:get|delete)\(""",
)
_NEVER_CLIENTS = frozenset(
    """
    concat join split replace replaceAll startsWith endsWith includes indexOf lastIndexOf match test has set add append
    push unshift RegExp Error TypeError URL Worker WebSocket EventSource Symbol String require define import log
    warn error
    info debug setAttribute attr prop css html text emit on commit dispatch navigate navigateByUrl redirect assign
    getScript importScripts pushState replaceState jsx jsxs createElement createElementNS setAttributeNS
    encodeURIComponent encodeURI stringify
    """.split()  # noqa: SIM905 - a list literal would take a screen.
)


class RequestFinder:
    def __init__(self, js: Evaluator) -> None:
        self._js = js
        self._source = js.source
        self.requests: dict[Node, list[Request]] = {}
        """By the call or object that makes them."""
        self.wrappers: dict[Node, list[Node]] = defaultdict(list)
        """For each function, the calls in it whose request depends on its parameters."""
        self._pending: deque[Node] = deque()
        self._queued: set[Node] = set()
        self._clients: set[str] = set()
        self._callers: deque[tuple[Node, Node]] = deque()
        self._searched: set[tuple[bytes, Node]] = set()
        self._exported_as: dict[str, list[str]] = defaultdict(list)
        for reference, node in js.exports.items():
            if node.type == "identifier" and not reference.startswith("#"):
                self._exported_as[self._source.text(node)].append(reference.partition("#")[2])

    def run(self) -> None:
        for pattern in (PATH, _OPTIONS):
            for position in self._source.matches(pattern):
                with self._source.attempt():
                    if consumer := consumer_of(self._source, self._source.at(position)):
                        self._queue(consumer)
        for found in _CLIENT_CALLS.finditer(self._source.data):
            with self._source.attempt():
                self._queue(self._source.parent(self._source.parent(self._source.at(found.end() - 1))))
        while (self._pending or self._callers) and not self._source.exhausted:
            if self._pending:
                self._look_at(self._pending.popleft())
            elif self._calls(*(pair := self._callers.popleft())):
                self._look_at(pair[0])

    def _queue(self, node: Node) -> None:
        if node not in self._queued:
            self._queued.add(node)
            self._pending.append(node)

    def _calls_named(self, name: str, within: Node, spelling: bytes = b"") -> Iterator[Node]:
        """The calls whose callee ends in that name and spelling."""
        places = self._source.called(name, within)
        for place in islice(
            (each for each in places if self._source.data.endswith(spelling, 0, each + len(name))), MAX_CALLERS
        ):
            word = self._source.at(place)
            call = self._source.enclosing(word, CALLS)
            if call and callee_of(call).end_byte == word.end_byte:
                yield call

    def _queue_namesakes(self, callee: Node) -> None:
        """Queue the other calls that are spelled as this one is, up to the object's name."""
        is_on_an_object = callee.type == "member_expression" and bool(verb_in(self._js.name_of(callee)))
        name, scope = self._js.name_of(callee), self._scope_of(callee)
        spelling = ".".join(self._source.text(callee).split(".")[-1 - is_on_an_object :])[-40:].encode()
        if (spelling, scope) not in self._searched:
            self._searched.add((spelling, scope))
            for call in self._calls_named(name, scope, spelling):
                self._queue(call)

    def _queue_callers(self, function: Node, name: str, within: Node) -> None:
        """Queue a wrapper's callers, even those that were looked at before it was known to be one."""
        self._callers.extend((call, function) for call in self._calls_named(name, within))

    def _calls(self, call: Node, function: Node) -> bool:
        with self._source.attempt():
            return any(each.node == function for each in only(Function, self._js.of(callee_of(call))))
        return False

    def _look_at(self, node: Node) -> None:
        found: list[Request] = []
        with self._source.attempt():
            found = self._of_call(node, self._js.top, 0) if node.type in CALLS else self._of_object(node)
            found = [request for request in found if self._is_plausible(node, request)]
        if not found:
            return
        self.requests[node] = found
        with self._source.attempt():
            self._spread(node, found)

    def _of_object(self, node: Node) -> list[Request]:
        (record,) = only(Record, self._js.of(node)) or [Record({}, node)]
        client = Request(f"{{{holder_name(self._source, node)}}}", Text(()))
        return [*requests_of_options(self._js, record, client)] or [*table_entries(self._js, record)]

    def _of_call(self, call: Node, frame: Frame, depth: int) -> list[Request]:
        callee = callee_of(call)
        name = self._js.name_of(callee)
        if name in _NEVER_CLIENTS or callee.type in ("import", "super"):
            return []
        apparent = requests_of_call(self._js, call, frame)
        if depth >= MAX_WRAPPER_DEPTH or any(request.sign == "transport" for request in apparent):
            return apparent
        passed_on = [
            replace(request, through=inner, sender=request.sender or inner)
            for function in only(Function, self._js.of(callee, frame))
            for inner in self.wrappers.get(function.node, ())[:4]
            if not contains(function.node, call)
            for request in self._of_call(inner, entered(function, self._js.each(arguments_of(call), frame)), depth + 1)
        ]
        return _reconciled(apparent, passed_on)

    def _is_plausible(self, node: Node, request: Request) -> bool:
        """Whether it may be a request. `a.get(b)` is nearly always a map, and `a("b")` anything at all."""
        if (address := address_of(request.url)) is None:
            return False
        if "/" in address.path and literal_segments(address):
            return True
        if request.through or request.sign == "transport" or (request.client in self._clients and request.client):
            return True
        if request.sign == "none":
            return False
        is_a_map = request.method in ("GET", "DELETE") and node.type in CALLS and len(arguments_of(node)) == 1
        return request.has_base or not is_a_map or is_awaited(self._source, node)

    def _spread(self, node: Node, found: list[Request]) -> None:
        for request in found:
            owners = [hole.owner for hole in request.url.holes]
            if request.method == ANY_METHOD:
                owners.append(self._source.enclosing(node, FUNCTIONS))
            if node.type in CALLS and request.sign != "none" and request.method != "HEAD":
                for owner in dict.fromkeys(owner for owner in owners if owner and contains(owner, node)):
                    if not self._calls(node, owner):  # A client that calls itself, as to log in, passes nothing on.
                        self._note_wrapper(owner, node)
        if node.type in CALLS and any(request.sign != "none" or is_awaited(self._source, node) for request in found):
            self._clients.update(request.client for request in found if "/" in request.url.known)
            callee = callee_of(node)
            if not is_transport(self._js.name_of(callee)) and any("/" in request.url.known for request in found):
                self._queue_namesakes(callee)

    def _note_wrapper(self, function: Node, call: Node) -> None:
        if call in self.wrappers[function] or size(function) > MAX_WRAPPER_BYTES:
            return
        self.wrappers[function].append(call)
        if name := name_node_of(self._source, function):
            spelled = self._source.key(name)
            if name.type == "identifier" or (len(spelled) > 3 and not verb_in(spelled)):
                self._queue_callers(function, spelled.lstrip("#"), self._scope_of(name))
            for alias in self._exported_as.get(spelled, ())[:8]:
                self._queue_callers(function, alias, self._source.root)

    def _scope_of(self, name: Node) -> Node:
        binding = self._js.scopes.binding(name) if name.type == "identifier" else None
        return binding.scope if binding else self._source.root


def _reconciled(apparent: list[Request], passed_on: list[Request]) -> list[Request]:
    """Combine the whole URL, which a wrapper knows, with the method and fields, which its caller knows best."""
    if not apparent:
        return passed_on
    outer = apparent[0]
    given = address_of(outer.url)
    words = literal_segments(given) if given and ("/" in given.path or outer.sign != "none") else []
    kept = [request for request in passed_on if all(word in request.url.known for word in words)]
    if not kept:
        return apparent
    methods = {request.method for request in apparent} - {"", ANY_METHOD}
    return [
        replace(inner, method=method, fields=inner.fields or outer.fields, encoding=inner.encoding or outer.encoding)
        for inner in kept
        for method in sorted(methods) or [inner.method]
    ]
