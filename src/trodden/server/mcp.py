"""MCP in the daemon. The host, the origin, the size and the key have been checked before a request comes here."""

import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import msgspec
from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import JSONResponse
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, REQUEST_CANCELLED
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from msgspec import Struct
from starlette.types import Message, Receive, Scope, Send

from trodden.mcp.learn_tools import learn_from_har
from trodden.mcp.runs import offers_elicitation
from trodden.mcp.servers import Context, site_server, workspace_server
from trodden.service.principals import Principal

SESSION_IDLE_SECONDS = 24 * 3600
_STATELESS = "stateless-"


class _Params(Struct, rename="camel"):
    capabilities: dict[str, Any] = {}
    request_id: int | str | None = None


class _Envelope(Struct):
    """As much of a JSON-RPC message as it takes to route it."""

    method: str = ""
    id: int | str | None = None
    params: _Params | None = None


def mcp_router() -> APIRouter:
    whole, one_site = _Endpoint(workspace_server(_caller, learn_from_har)), _Endpoint(site_server(_caller, _host))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            for manager in (whole.stateless, whole.stateful, one_site.stateless, one_site.stateful):
                await running.enter_async_context(manager.run())
            yield

    router = APIRouter(lifespan=lifespan)
    for path, endpoint in {"/mcp": whole, "/api/mcp": whole, "/api/v1/sites/{host}/mcp": one_site}.items():
        router.add_route(path, endpoint, ["POST", "DELETE"], name="mcp", include_in_schema=False)  # type: ignore[arg-type]
    return router


class _Endpoint:
    """Serves MCP without sessions where it can, so that any daemon of a fleet can answer.

    Clients of the revisions before 2026 need more. One that offers elicitation gets a real session, which carries the
    question. The others get a session id that nothing is kept for, and that only tells whose call is being cancelled.
    """

    def __init__(self, server: Server[Any]) -> None:
        self.stateless = StreamableHTTPSessionManager(
            server,
            stateless=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=sys.maxsize,
        )
        self.stateful = StreamableHTTPSessionManager(
            server, session_idle_timeout=SESSION_IDLE_SECONDS, max_request_body_size=sys.maxsize
        )
        self._calls: dict[tuple[str, str, int | str | None], anyio.CancelScope] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body, session = await request.body(), request.headers.get(MCP_SESSION_ID_HEADER, "")
        message, receive = _envelope(body), _replaying(body, receive)
        if (session and not session.startswith(_STATELESS)) or _wants_a_session(message):
            return await self.stateful.handle_request(scope, receive, send)
        client = request.state.principal.id, session
        if message.method == "initialize":
            send = _with_session_id(send)
        elif message.method == "notifications/cancelled" and message.params:
            with suppress(KeyError):
                self._calls[*client, message.params.request_id].cancel()
        if not session or message.method != "tools/call":
            return await self.stateless.handle_request(scope, receive, send)
        try:
            with anyio.CancelScope() as self._calls[*client, message.id]:
                return await self.stateless.handle_request(scope, receive, send)
        finally:
            self._calls.pop((*client, message.id), None)
        error = {"code": REQUEST_CANCELLED, "message": "Request cancelled"}
        return await JSONResponse({"jsonrpc": "2.0", "id": message.id, "error": error})(scope, receive, send)


def _envelope(body: bytes) -> _Envelope:
    try:
        return msgspec.json.decode(body, type=_Envelope)
    except (ValueError, RecursionError):
        return _Envelope()  # The SDK says what is wrong with it.


def _wants_a_session(message: _Envelope) -> bool:
    if message.method != "initialize" or message.params is None:
        return False
    try:
        return offers_elicitation(types.ClientCapabilities.model_validate(message.params.capabilities))
    except ValueError:
        return False


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_session_id(send: Send) -> Send:
    async def add(message: Message) -> None:
        if message["type"] == "http.response.start":
            session = MCP_SESSION_ID_HEADER.encode(), (_STATELESS + secrets.token_hex()).encode()
            message["headers"] = [*message["headers"], session]
        await send(message)

    return add


def _caller(context: Context) -> Principal:
    assert context.request
    principal: Principal = context.request.state.principal
    return principal


def _host(context: Context) -> str:
    assert context.request
    return str(context.request.path_params["host"])
