"""Routes from a site's own description of its API: an OpenAPI document, or the answer to a GraphQL introspection."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from trodden.engine.jsonpath import Json
from trodden.engine.templates import match
from trodden.indexer.specs.openapi import declared_by_openapi
from trodden.model.declared import Declared, SeenCall

MAX_ROUTES = 5000


def declared_by_document(url: str, document: Json) -> list[Declared]:
    """Empty for any other JSON."""
    match document:
        case {"paths": dict()} if "openapi" in document or "swagger" in document:
            return declared_by_openapi(url, document)[:MAX_ROUTES]
        case {"data": {"__schema": {"types": list()}}}:
            from trodden.indexer.specs.introspection import declared_by_introspection  # graphql-core is slow to import.

            return declared_by_introspection(url, document["data"])[:MAX_ROUTES]
    return []


def at_seen_origins(declared: Iterable[Declared], seen: Collection[SeenCall]) -> Iterator[Declared]:
    """The routes, at origins that the site was seen to call: no credential may follow a document to another.

    The routes of any other server go where a recorded call fits one of them, and failing that are left out.
    """
    origins, by_origin = {call.origin for call in seen}, defaultdict(list)
    for route in declared:
        by_origin[route.origin].append(route)
    for origin, routes in by_origin.items():
        if origin in origins:
            yield from routes
            continue
        fitting = (call.origin for call in sorted(seen) for route in routes if _fits(route, call))
        if stand_in := next(fitting, None):
            yield from (replace(route, origin=stand_in) for route in routes)


def _fits(route: Declared, call: SeenCall) -> bool:
    return route.method == call.method and not route.path.startswith("/{") and match(route.path, call.path) is not None
