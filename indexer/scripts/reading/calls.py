"""From the requests that were found to the calls and exports that are kept."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace
from tree_sitter import Node

from trodden.engine.templates import PLACEHOLDER, anonymous
from trodden.indexer.scripts.javascript.evaluator import Evaluator
from trodden.indexer.scripts.javascript.objects import member
from trodden.indexer.scripts.javascript.source import CLASSES, size
from trodden.indexer.scripts.javascript.values import Function, Hole, Instance, Record, Text, Value, as_text, only
from trodden.indexer.scripts.reading.addresses import address_of, literal_segments, split_method
from trodden.indexer.scripts.reading.context import descriptive_name, is_awaited
from trodden.indexer.scripts.reading.finder import RequestFinder
from trodden.indexer.scripts.reading.literals import literal_field, literal_in_url
from trodden.indexer.scripts.reading.requests import GivenField, Request
from trodden.indexer.scripts.reading.tables import MAX_TABLE_ENTRIES, urls_in
from trodden.model.route import ANY_METHOD
from trodden.model.scripts import Address, Export, Field, ScriptCall

MAX_EXPORT_NESTING = 4
MAX_URL_FUNCTION_BYTES = 400

type _Found = dict[Node, list[tuple[Request, Address]]]


def calls_of(js: Evaluator, finder: RequestFinder) -> list[ScriptCall]:
    found: _Found = {node: _paired(_general_alternatives(requests)) for node, requests in finder.requests.items()}
    calls = []
    for node, request, address in _without_duplicates(found):
        if literal_segments(address) or (address.base and "#" in address.base[-1] and request.sign != "none"):
            with js.source.attempt():
                is_duplicate = request.through and any(
                    _same(address, inner) for _, inner in found.get(request.through, ())
                )
                call = ScriptCall(
                    client=_client(js, request, address),
                    address=address,
                    method=request.method,
                    sign="transport" if request.has_base and request.sign == "verb" else request.sign,
                    awaited=is_awaited(js.source, node),
                    fields=tuple(sorted({_with_literal(js, node, given) for given in request.fields})),
                    encoding=request.encoding,
                    name="" if is_duplicate else descriptive_name(js.source, node),
                    default_origin=_default_origin(address, found[node]),
                )
                calls.append(call)
    return calls


def _client(js: Evaluator, request: Request, address: Address) -> str:
    """Name a request's client. Two classes with a `this.baseUrl` each are two clients, though both call `fetch`."""
    is_own_base = any(reference.startswith(".") for reference in address.base)
    owner = js.source.enclosing(request.sender, CLASSES) if request.sender and is_own_base else None
    return js.source.reference(owner) if owner and request.client == "fetch" else request.client


def _default_origin(address: Address, alternatives: list[tuple[Request, Address]]) -> str:
    urls = (other.path for _, other in alternatives if address.base and "://" in other.path)
    return min(("/".join(url.split("/")[:3]) for url in urls if url.endswith(address.path)), default="")


def _with_literal(js: Evaluator, call: Node, given: GivenField) -> Field:
    field, value = given
    if value is not None:
        return replace(field, literal=literal_field(js, call, field.name, value))
    return replace(field, literal=literal_in_url(js, call, field.name)) if field.place == "query" else field


def _general_alternatives(requests: list[Request]) -> list[tuple[Request, Address]]:
    """Keep the most general of a call's URLs: of `/users/${id || "me"}`, only `/users/{id}`."""
    pairs = [(request, address) for request in requests if (address := address_of(request.url))]
    return [
        (request, address)
        for request, address in pairs
        if not any(request.method == other.method and _is_instance(address, general) for other, general in pairs[:16])
    ]


def _paired(alternatives: list[tuple[Request, Address]]) -> list[tuple[Request, Address]]:
    """Of `fetch(id ? "/users/" + id : "/users", {method: id ? "PUT" : "POST"})`, keep the two that can happen."""
    methods = {request.method for request, _ in alternatives}
    paths = sorted({anonymous(address.path).rstrip("/") for _, address in alternatives})
    if methods not in ({"POST", "PUT"}, {"POST", "PATCH"}) or len(paths) != 2 or paths[1] != paths[0] + "/{}":
        return alternatives
    made = [(r, a) for r, a in alternatives if (r.method == "POST") == (anonymous(a.path).rstrip("/") == paths[0])]
    return made if {request.method for request, _ in made} == methods else alternatives


def _same(one: Address, other: Address) -> bool:
    return anonymous(one.path) == anonymous(other.path)


def _is_instance(address: Address, general: Address) -> bool:
    own, theirs = (anonymous(each.path).split("/") for each in (address, general))
    fits = len(own) == len(theirs) and all(b in (a, "{}") for a, b in zip(own, theirs, strict=True))
    return fits and (own != theirs or (not address.base and "" in general.base)) and bool(literal_segments(general))


def _without_duplicates(found: _Found) -> Iterator[tuple[Node, Request, Address]]:
    """Keep either a wrapper's request or its callers', as they show its parameter to be an id or not.

    `/users/${id}` stands though one caller asks for "me". `/api/${what}` gives way to what its callers make of it.
    """
    callers: dict[Node, list[tuple[Request, Address]]] = defaultdict(list)
    for request, address in (pair for pairs in found.values() for pair in pairs):
        if request.through:
            callers[request.through].append((request, address))
    generic = {node for node, made in callers.items() if _is_generic(found.get(node, []), made)}
    for node, pairs in found.items():
        for request, address in pairs if node not in generic else ():
            inner = [each for _, each in found.get(request.through, ())] if request.through else []
            if request.through in generic:
                if request.method != ANY_METHOD and not any(_same(address, each) for each in inner if _is_open(each)):
                    yield node, request, address
            elif not any(_is_instance(address, each) for each in inner):
                yield node, request, address


def _is_open(address: Address) -> bool:
    return len(literal_segments(address)) < 3 and bool(PLACEHOLDER.search(address.path))


def _is_generic(own: list[tuple[Request, Address]], made: list[tuple[Request, Address]]) -> bool:
    shapes = {anonymous(address.path) for _, address in own}
    changed = [address for _, address in made if anonymous(address.path) not in shapes]
    if any(not any(_is_instance(address, general) for _, general in own) for address in changed):
        return True
    return len(set(changed)) > max(1, len(made) - len(changed))


def exports_of(js: Evaluator, finder: RequestFinder) -> list[Export]:
    exports: list[Export] = []
    for reference, node in js.exports.items():
        with js.source.attempt():
            for value in js.of(node)[:2]:
                exports += _exported_clients(js, finder, reference, value)
                exports += _exported_urls(js, reference, value, MAX_EXPORT_NESTING)
    return exports


def _exported_clients(js: Evaluator, finder: RequestFinder, reference: str, value: Value) -> Iterator[Export]:
    if isinstance(value, Hole):
        addresses = (address_of(as_text(base)) for base in value.base[:1])
        yield from (Export(reference, address, is_client=True) for address in addresses if address)
        return
    is_object = isinstance(value, Record | Instance)
    for function in only(Function, member(js, value, "get") if is_object else (value,)):
        for request in (
            each for call in finder.wrappers.get(function.node, ())[:1] for each in finder.requests[call][-1:]
        ):
            given = [index for index, piece in enumerate(request.url.parts) if isinstance(piece, Hole) and piece.owner]
            before, after = (
                (request.url.parts[: given[0]], request.url.parts[given[0] + 1 :]) if given else ((), ("/",))
            )
            address = address_of(Text(before))
            if address and "/" not in Text(after).known:
                yield Export(reference, address, is_client=True, method="" if is_object else request.method)


def _exported_urls(js: Evaluator, reference: str, value: Value, depth: int) -> Iterator[Export]:
    if isinstance(value, Record) and depth:
        for key, (node, _) in islice(value.fields.items(), MAX_TABLE_ENTRIES):
            if js.source.data.find(b"/", node.start_byte, node.end_byte) >= 0:
                for inner in js.field(value, key)[:1]:
                    yield from _exported_urls(js, f"{reference}.{key}", inner, depth - 1)
    elif isinstance(value, Text) or (isinstance(value, Function) and size(value.node) <= MAX_URL_FUNCTION_BYTES):
        for text in only(Text, urls_in(js, (value,)))[-1:]:
            method, url = split_method(text)
            if "/" in url.known and (address := address_of(url)) and literal_segments(address):
                yield Export(reference + "()" * isinstance(value, Function), address, method=method)
