"""Each vendor's way to show a key, and its shape for a refusal."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trodden.engine.jsonpath import Json
from trodden.server.api.errors import Fault, Refusal


@dataclass(frozen=True)
class Dialect:
    refusal: Callable[[Fault], Json]
    key_header: str = "authorization"
    spent_quota_status: int = 402


DIALECTS = {
    "exa": Dialect(lambda fault: {"error": fault.message, "tag": fault.code.upper()}, key_header="x-api-key"),
    "tavily": Dialect(lambda fault: {"detail": {"error": fault.message}}, spent_quota_status=429),
    "v2": Dialect(lambda fault: {"success": False, "error": fault.message, "code": fault.code.upper()}),
}
"""By the path's first segment."""


@dataclass(frozen=True)
class VendorDialects:
    """Wraps the whole daemon, so that its guards' refusals are translated too."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        dialect = DIALECTS.get(scope["path"][1:].partition("/")[0]) if scope["type"] == "http" else None
        if dialect is None:
            return await self.app(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        if "authorization" not in headers and dialect.key_header in headers:
            headers["authorization"] = f"Bearer {headers[dialect.key_header]}"
        refused: Message = {}

        async def answer(message: Message) -> None:
            if message.get("status", 0) >= 400:
                return refused.update(message)
            if refused:
                fault = msgspec.json.decode(message["body"], type=Refusal).error
                message["body"] = msgspec.json.encode(dialect.refusal(fault))
                MutableHeaders(scope=refused)["content-length"] = str(len(message["body"]))
                await send({**refused, "status": dialect.spent_quota_status} if refused["status"] == 402 else refused)
            return await send(message)

        return await self.app(scope, receive, answer)
