"""Routes from a site's own description of its API: an OpenAPI document, or the answer to a GraphQL introspection."""

from urllib.parse import urlsplit

from core.model.declared import Declared
from core.model.jsonpath import Json


def declared_by_document(url: str, document: Json) -> list[Declared]:
    """Empty for any other JSON."""
    if not isinstance(document, dict) or not isinstance(document.get("paths"), dict) or "openapi" not in document:
        return []
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(url))
    return [
        Declared(provenance="spec", method=method.upper(), origin=origin, path=path)
        for path, item in document["paths"].items()
        if isinstance(item, dict)
        for method in ("get", "post", "put", "patch", "delete")
        if method in item
    ]
