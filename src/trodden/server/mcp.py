"""MCP in the daemon. Its walls have checked the host, the origin, the size and the key before a request comes here."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager

from trodden.mcp.servers import Context, site_server, workspace_server
from trodden.mcp.teaching import learn_from_har
from trodden.service.principals import Principal


def mcp_router() -> APIRouter:
    whole, one_site = _manager(workspace_server(_caller, learn_from_har)), _manager(site_server(_caller, _host))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with whole.run(), one_site.run():
            yield

    router = APIRouter(lifespan=lifespan)
    for path, manager in {"/mcp": whole, "/api/mcp": whole, "/api/v1/sites/{host}/mcp": one_site}.items():
        router.add_route(path, StreamableHTTPASGIApp(manager), ["POST"], name="mcp", include_in_schema=False)  # type: ignore[arg-type]
    return router


def _manager(server: Server[Any]) -> StreamableHTTPSessionManager:
    """Without sessions each request shows its own key, and any daemon of a fleet can answer it."""
    return StreamableHTTPSessionManager(server, stateless=True, json_response=True, max_request_body_size=sys.maxsize)


def _caller(context: Context) -> Principal:
    assert context.request
    principal: Principal = context.request.state.principal
    return principal


def _host(context: Context) -> str:
    assert context.request
    return str(context.request.path_params["host"])
