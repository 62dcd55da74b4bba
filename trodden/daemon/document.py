"""The daemon's own OpenAPI document."""

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from core.model.jsonpath import Json
from trodden.daemon.errors import Refusal
from trodden.daemon.routing import COMPONENTS, schema_of
from trodden.daemon.walls import is_open_to_all

SECURITY_SCHEMES = {"key": {"type": "http", "scheme": "bearer"}}


def openapi_document(app: FastAPI) -> dict[str, Json]:
    document = get_openapi(title=app.title, version=app.version, routes=app.routes)
    refusal, schemas = schema_of(Refusal, as_answer=True)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            schemas |= operation.pop(COMPONENTS, {})
            operation["responses"].pop("422", None)  # FastAPI's own shape is never sent.
            operation["responses"]["default"] = {"description": "A refusal", "content": refusal}
            operation["security"] = [] if is_open_to_all(method.upper(), path) else [{"key": []}]
    return document | {"components": {"schemas": dict(sorted(schemas.items())), "securitySchemes": SECURITY_SCHEMES}}
