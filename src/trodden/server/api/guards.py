"""Middleware that checks each request's Host, Origin, size and key. Every path needs a key unless it is listed."""

import re
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trodden.capture.readers.limits import MAX_FILE_BYTES, megabytes
from trodden.config import logs
from trodden.model.errors import BadInput, NotAllowed, TooLarge
from trodden.server.api.authentication import NO_KEY, authenticate
from trodden.server.api.errors import Unauthorized, refusal
from trodden.server.api.rate_limit import RateLimit
from trodden.server.oauth.discovery import resource_metadata_url
from trodden.server.options import Options
from trodden.service.principals import Principal
from trodden.store.workspace import Store

OPEN_TO_ALL = (
    r"GET (/api/v1|/v1)?/health",
    r"GET (/api)?/v1/contract/surface",
    r"GET /openapi\.json",
    r"GET /api/v1/registry/.+",
    r"GET /api/v1/sites(/[^/]+(/openapi\.json)?)?",
)
MAX_BODY_BYTES = 2**20
LARGER_BODIES = {
    r"/api/v1/learn|/ui/learn": MAX_FILE_BYTES,
    r"/api/v1/(egress/.+|registry/statements|runs|runs/.+/responses|sites/.+|cookies)|(/api)?/mcp": 16 * 2**20,
}

_OPEN_TO_ALL = re.compile("|".join(OPEN_TO_ALL))
_SELF_GUARDED = re.compile(r"/|/ui/.*|/\.well-known/oauth-.+|/(register|authorize|token|revoke)")
"""The dashboard and OAuth's endpoints authenticate their callers by themselves."""
_HEADERS = {"x-content-type-options": "nosniff", "cache-control": "no-store"}


def is_open_to_all(method: str, path: str) -> bool:
    return _OPEN_TO_ALL.fullmatch(f"{method} {path}") is not None


@dataclass(frozen=True)
class Guards:
    """Checks a request, and puts its caller in `request.state.principal`: None on an open path without a key."""

    app: ASGIApp
    store: Store
    options: Options
    rate_limit: RateLimit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                _complete_headers(MutableHeaders(scope=message), Request(scope))
            await send(message)

        try:
            await self._admit(Request(scope, _limited(scope, receive)), answer)
        except Exception as error:
            if status:
                raise
            await refusal(error)(scope, receive, answer)
        route = getattr(scope.get("route"), "name", None)  # The path itself is the caller's text.
        return logs.event(
            "request", route=route, status=status, milliseconds=round(1000 * (time.perf_counter() - began))
        )

    async def _admit(self, request: Request, send: Send) -> None:
        scope = request.scope
        if request.method == "HEAD" and is_open_to_all("GET", scope["path"]):
            scope = {**scope, "method": "GET"}  # The server, which has the first scope, leaves out the body.
        self._check_names(request.headers)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise BadInput("The URL holds a NUL character. Leave it out.")
        if _SELF_GUARDED.fullmatch(scope["path"]):
            return await self.app(scope, request.receive, send)
        key, receive = await authenticate(self.store, request)
        if key is None and not is_open_to_all(scope["method"], scope["path"]):
            raise Unauthorized(NO_KEY)
        if key:
            self.rate_limit.count(key.id)
        principal = key and Principal(self.store.workspace(key.workspace), key.id, key.rights, self.options.policy)
        request.state.principal = principal
        return await self.app(scope, receive, send)

    def _check_names(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self.options.answers_to(_name_in(host)):
            raise NotAllowed("The daemon does not go by that Host. Its operator can add the name with --allow-host.")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            raise NotAllowed("A page of another origin may not call the daemon. Call it from a program.")


def _complete_headers(headers: MutableHeaders, request: Request) -> None:
    for name, value in _HEADERS.items():
        headers.setdefault(name, value)
    if headers.get("www-authenticate", "").startswith("Bearer"):
        headers["www-authenticate"] += f', resource_metadata="{resource_metadata_url(request)}"'


def _name_in(host: str) -> str:
    try:
        return "" if re.search(r"[@/?#\\]", host) else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _limited(scope: Scope, receive: Receive) -> Receive:
    limit = next((size for path, size in LARGER_BODIES.items() if re.fullmatch(path, scope["path"])), MAX_BODY_BYTES)
    declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

    def check(size: int) -> None:
        if size > limit:
            raise TooLarge(f"A body at this path may have {megabytes(limit)} at most. Send less at a time.")

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        check(received := received + len(message.get("body", b"")))
        return message

    check(declared)
    return counted
