"""The routes that a site's scripts declare."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Set

from trodden.engine.templates import PLACEHOLDER, anonymous, parameter_names
from trodden.indexer.scripts.linking.clients import placed_calls
from trodden.indexer.scripts.linking.imports import linked_calls
from trodden.indexer.scripts.linking.operations import declared_operations
from trodden.indexer.scripts.linking.prefixes import API_ROOT, Prefix, literals_of
from trodden.model.declared import Declared, SeenCall
from trodden.model.route import ANY_METHOD, WHOLE_BODY, Param, Place
from trodden.model.schema import Schema
from trodden.model.scripts import ScriptCall, ScriptFindings
from trodden.model.words import word_hash

_EXTENSION = re.compile(r"\.(m?js|css|json|html?|wasm|map|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|md|txt|mp[34])$")


def declared_routes(
    findings: ScriptFindings, seen: Collection[SeenCall], page_origin: str, values: Set[str]
) -> list[Declared]:
    """The scripts' routes, called or not. `values` are the segments that traffic has shown to be data."""
    operations = list(declared_operations(findings, seen))
    endpoints = {each.path for each in operations}
    pages = [
        Declared(provenance="script", kind="page", method="GET", origin=page_origin, path=path)
        for path in sorted(findings.pages)
    ]
    return [
        *(route for route in _api_routes(findings, seen, page_origin, values) if route.path not in endpoints),
        *operations,
        *pages,
    ]


def _api_routes(
    findings: ScriptFindings, seen: Collection[SeenCall], page_origin: str, values: Set[str]
) -> Iterator[Declared]:
    extensions = {found[1] for call in seen if (found := _EXTENSION.search(call.path))} & {"json", "html"}
    spelled: dict[Prefix, str] = {}
    bases: dict[str, str] = {}
    routes: dict[tuple[str, str, str], list[tuple[str, ScriptCall]]] = defaultdict(list)
    for prefix, call in placed_calls(linked_calls(findings), seen, page_origin):
        is_file = (found := _EXTENSION.search(call.address.path)) and found[1] not in extensions
        if is_file or call.method == "OPTIONS" or all(map(API_ROOT.fullmatch, literals_of(call.address.path))):
            continue
        if prefix not in spelled:
            spelled[prefix] = _template(prefix, findings, seen, values)
        path = f"{spelled[prefix]}/{call.address.path.lstrip('/')}"
        routes[prefix.origin, anonymous(path).replace("{+}", "{}").rstrip("/"), call.method].append((path, call))
        bases[path] = "".join(f"/{segment}" for segment in prefix.segments)
    with_a_method = {(origin, shape) for origin, shape, method in routes if method != ANY_METHOD}
    for (origin, shape, method), calls in sorted(routes.items()):
        if method != ANY_METHOD or (origin, shape) not in with_a_method:
            yield _declared(origin, method, calls, bases)


def _template(prefix: Prefix, findings: ScriptFindings, seen: Collection[SeenCall], values: Set[str]) -> str:
    """Write a prefix as a template. It comes from traffic, so a word that no script has may be an account's."""
    template = path = ""
    for segment in prefix.segments:
        path += f"/{segment}"
        is_root = segment.isalpha() and all(call.path.startswith(path) for call in seen if call.origin == prefix.origin)
        is_literal = is_root or word_hash(segment) in findings.words or API_ROOT.fullmatch(segment)
        template += f"/{segment}" if is_literal and segment not in values else "/{}"
    return template


def _declared(origin: str, method: str, found: list[tuple[str, ScriptCall]], bases: dict[str, str]) -> Declared:
    """One route from all the places that call it."""
    path = min((path for path, _ in found), key=lambda each: (-each.count("+}"), parameter_names(each).count(""), each))
    calls = [call for _, call in found]
    types: dict[tuple[Place, str], set[str]] = defaultdict(set)
    for field in (field for call in calls for field in call.fields):
        types[field.place, field.name].add(field.type)
    if sum(place == "body" for place, _ in types) > 1:
        types.pop(("body", WHOLE_BODY), None)
    return Declared(
        provenance="script",
        method=method,
        origin=origin,
        path=_with_distinct_names(path),
        base_path=bases[path],
        params=tuple(
            Param(place=place, name=name, schema=Schema(types=frozenset(() if "" in each else each)))
            for (place, name), each in sorted(types.items())
        ),
        encoding=min((call.encoding for call in calls if call.encoding), default=None),
        name=min((call.name for call in calls if call.name), key=lambda name: (len(name), name), default=""),
        literals_as_json=_literals(calls),
    )


def _literals(calls: list[ScriptCall]) -> tuple[tuple[Place, str, str], ...]:
    """The fields that all the calls send with the same literal value, and none with another."""
    given = [{(field.place, field.name, field.literal) for field in call.fields} for call in calls]
    values = Counter((place, name) for place, name, _ in set.union(*given))
    return tuple(sorted(each for each in set.intersection(*given) if each[2] and values[each[:2]] == 1))


def _with_distinct_names(path: str) -> str:
    """Drop the names that repeat. In `/teams/{id}/users/{id}`, neither says which is which."""
    names = parameter_names(path)
    return PLACEHOLDER.sub(lambda found: found[0] if names.count(found[1]) == 1 else f"{{{found[2]}}}", path)
