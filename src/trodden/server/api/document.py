"""OpenAPI documents: the daemon's own, and one for each site's tools."""

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from trodden.engine.jsonpath import Json
from trodden.server.api.errors import Refusal
from trodden.server.api.guards import is_open_to_all
from trodden.server.api.routing import COMPONENTS, schema_of
from trodden.service.runs.views import Run
from trodden.service.tools import tools_of
from trodden.store.sites import StoredSite

_WITH_A_KEY: Json = [{"key": []}]


def openapi_document(app: FastAPI) -> dict[str, Json]:
    document = get_openapi(title=app.title, version=app.version, routes=app.routes)
    refusal, schemas = schema_of(Refusal, as_answer=True)
    schemas |= document.get("components", {}).get("schemas", {})
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            schemas |= operation.pop(COMPONENTS, {})
            summary, _, details = operation.pop("description", "").partition("\n\n")
            operation |= {"summary": summary.rstrip(".")} | ({"description": details} if details else {})
            operation["responses"].pop("422", None)  # FastAPI's own shape is never sent.
            operation["responses"]["default"] = {"description": "A refusal", "content": refusal}
            operation["security"] = [] if is_open_to_all(method.upper(), path) else _WITH_A_KEY
    return document | {"components": _components(schemas)}


def tools_document(site: StoredSite, url: str) -> dict[str, Json]:
    (run, schemas), (refusal, more) = (schema_of(kind, as_answer=True) for kind in (Run, Refusal))
    responses = {
        "200": {"description": "The run has ended", "content": run},
        "202": {"description": "The run waits for its caller", "content": run},
        "default": {"description": "A refusal", "content": refusal},
    }
    paths = {
        f"/call/{tool.name}": {
            "post": {
                "operationId": tool.name,
                "summary": tool.title,
                "description": tool.description,
                "requestBody": {"content": {"application/json": {"schema": tool.input_schema}}},
                "responses": responses,
                "x-read-only": tool.read_only,
            }
        }
        for tool in tools_of(site)
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": f"Tools of {site.map.site}", "version": site.revision},
        "servers": [{"url": url}],
        "security": _WITH_A_KEY,
        "paths": paths,
        "components": _components(schemas | more),
    }


def _components(schemas: dict[str, Json]) -> dict[str, Json]:
    return {"schemas": dict(sorted(schemas.items())), "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
