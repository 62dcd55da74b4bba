"""A site as an OpenAPI 3.1 document."""

import json
from collections import Counter, defaultdict

import yaml

from trodden.engine.jsonpath import Json
from trodden.exports.openapi.combining import combined
from trodden.exports.openapi.links import links_of
from trodden.exports.openapi.operations import operation_of
from trodden.exports.openapi.positions import Position, positions_of
from trodden.exports.openapi.security import Schemes
from trodden.model.edges import Edge
from trodden.model.site import SiteMap
from trodden.sharing.manifest import manifest_of


def openapi_document(screened: SiteMap) -> dict[str, Json]:
    positions, schemes = positions_of(screened.routes), Schemes()
    origins = [origin for origin, _ in Counter(route.origin for route in screened.routes).most_common(1)]
    edges: dict[str, list[Edge]] = defaultdict(list)
    for edge in screened.graph.edges:
        edges[edge.producer].append(edge)
    slots: dict[str, list[tuple[Position, Json]]] = defaultdict(list)
    for position in positions.values():
        operation = operation_of(position, links_of(edges[position.route.id], positions))
        if required := schemes.required_by(position.route):
            operation["security"] = [required]
        if position.route.origin not in origins:
            operation["servers"] = [{"url": position.route.origin}]
        slots[position.operation_id].append((position, operation))
    paths: dict[str, Json] = {}
    schemas: dict[str, Json] = {}
    for operation_id, sharing in slots.items():
        position, operation = sharing[0]
        if len(sharing) > 1:
            if any("servers" in each for _, each in sharing):
                for other, each in sharing:
                    each["servers"] = [{"url": other.route.origin}]
            operation = combined(operation_id, [each for _, each in sharing], schemas)
        _put(paths.setdefault(position.path, {}), position, operation)
    components = {name: each for name, each in (("schemas", schemas), ("securitySchemes", schemes.by_name)) if each}
    return {
        "openapi": "3.1.0",
        "info": _info(screened),
        "servers": [{"url": origin} for origin in origins],
        "paths": paths,
        **({"components": components} if components else {}),
    }


def as_json(screened: SiteMap) -> str:
    return f"{json.dumps(openapi_document(screened), indent=2, ensure_ascii=False)}\n"


def as_yaml(screened: SiteMap) -> str:
    unshared = json.loads(json.dumps(openapi_document(screened)))  # An object used twice would become a YAML anchor.
    return yaml.safe_dump(unshared, sort_keys=False, allow_unicode=True, width=120)


def _info(screened: SiteMap) -> dict[str, Json]:
    return {
        "title": screened.title or screened.site,
        "description": f"The API of {screened.site}, as trodden learned it from visits.",
        "version": f"0+{manifest_of(screened).digest()[-12:]}",
    }


def _put(path_item: dict[str, Json], position: Position, operation: dict[str, Json]) -> None:
    """A method that 3.1 has no slot for goes into the extension that stands for 3.2's `additionalOperations`."""
    if position.has_slot:
        path_item[position.route.method.lower()] = operation
    else:
        path_item.setdefault("x-oai-additionalOperations", {})[position.route.method] = operation
