"""Routes from a site's own description of its API: an OpenAPI document, or the answer to a GraphQL introspection."""

from trodden.indexer.specs.openapi import declared_by_openapi
from trodden.model.declared import Declared
from trodden.model.jsonpath import Json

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
