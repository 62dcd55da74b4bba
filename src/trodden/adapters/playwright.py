"""Learning from the traffic of a Playwright script's own context, and answering its known reads."""

import asyncio
import atexit
import inspect
import threading
import time
import warnings
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakSet

from playwright import async_api, sync_api

from trodden.capture.messages import clean_headers, plain_body, request_line
from trodden.engine.cookies import cookies_sent
from trodden.engine.exact import to_json
from trodden.engine.http import header
from trodden.learn.sessions.indexing import SessionIndexer
from trodden.learn.sessions.protocol import Checkpoint
from trodden.model.errors import BadInput, TroddenError
from trodden.model.exchange import MAX_BODY_BYTES, Exchange
from trodden.model.urls import is_web_url, site_of
from trodden.replay.call import CallOptions
from trodden.replay.masking import MASK
from trodden.service.web import known
from trodden.service.web.reading import Reader
from trodden.store import vault
from trodden.store.workspace import DEFAULT_WORKSPACE, open_store

type Context = sync_api.BrowserContext | async_api.BrowserContext
type Request = sync_api.Request | async_api.Request
type Response = sync_api.Response | async_api.Response
type Route = sync_api.Route | async_api.Route

_WITHOUT_DATA = frozenset({"font", "image", "media", "stylesheet"})
_BODILESS = frozenset({204, 301, 302, 303, 307, 308})
_PARTS: dict[str, Callable[[Response], Any]] = {
    "sent": lambda response: response.request.headers_array(),
    "received": lambda response: response.headers_array(),
    "body": lambda response: b"" if response.request.resource_type in _WITHOUT_DATA else response.body(),
}
"""Each has a listener of its own, so that all are asked for at once, before the script can close the page."""


def teach(context: Context, *sites: str, account: str = "") -> "Lesson":
    """Learn those sites from what the context's pages do, until it closes. Nothing is published."""
    if not sites:
        raise BadInput('Name the sites to learn, as in teach(context, "shop.example").')
    return Lesson(context, [site_of(site) for site in sites], account)


def answer_reads(context: Context, *, account: str = "") -> Any:
    """Answer the pages' known reads with the stored login, where they bring none. Await it for an async context."""
    reader = Reader(open_store().workspace(), CallOptions(account=account))
    return context.route("**/*", _listener(context, partial(_answer, reader)))


class Lesson:
    """One context's recording."""

    def __init__(self, context: Context, sites: list[str], account: str) -> None:
        self._store = open_store()
        self._indexer = SessionIndexer(self._store, "playwright", sites)
        self._recorder = self._indexer.of(DEFAULT_WORKSPACE, account).recorder
        self._parts: dict[Response, dict[str, Any]] = {}
        self._learned: Checkpoint | None = None
        self._finishing = threading.Lock()
        self._indexer.__enter__()
        atexit.register(self._recorder.seal)  # What a script that never closes its context saw is indexed later.
        events: Any = context
        for part in _PARTS:
            events.on("response", _listener(context, partial(self._take, part)))
        events.on("close", self._closed)

    def finish(self) -> Checkpoint:
        """Stop recording, and say what was learned. Closing the context does the same."""
        with self._finishing:
            if self._learned is None:
                self._recorder.sites = frozenset()
                atexit.unregister(self._recorder.seal)
                self._learned = self._indexer.finish("shutdown")[DEFAULT_WORKSPACE]
                self._store.close()
            return self._learned

    def _closed(self, context: Context) -> None:
        if isinstance(context, async_api.BrowserContext):
            # The end of `asyncio.run` would cancel a task, but it waits for its executor.
            asyncio.get_running_loop().run_in_executor(None, self._finish_or_warn)
        else:
            self._finish_or_warn()

    def _finish_or_warn(self) -> None:
        try:
            self.finish()
        except TroddenError as error:  # The script's own work is done, and must not fail for this.
            warnings.warn(f"trodden did not learn from this context. {error}", stacklevel=1)

    async def _take(self, part: str, response: Response) -> None:
        request = response.request
        named = () if request.is_navigation_request() else (request.headers.get("referer", ""),)
        if request in _answered or not any(map(self._recorder.covers, (request.url, *named))):
            return
        parts, value = self._parts.setdefault(response, {}), None
        try:
            with suppress(sync_api.Error):  # A redirect has no body, and a closed page has nothing.
                value = await _settled(_PARTS[part](response))
        finally:
            parts[part] = value
            if len(parts) == len(_PARTS):
                self._offer(response, **self._parts.pop(response))

    def _offer(self, response: Response, sent: Any, received: Any, body: bytes | None) -> None:
        if sent is None or received is None:
            self._recorder.left_out["its page was closed first"] += 1
            return
        request, timing = response.request, response.request.timing
        posted, status, method, url = request.post_data_buffer or b"", response.status, request.method, request.url
        started, resource_type = timing["startTime"] / 1000 or time.time(), request.resource_type

        def exchange() -> Exchange:
            line, headers = request_line(method, url), clean_headers((each["name"], each["value"]) for each in received)
            return Exchange(
                started=started,
                method=line[0],
                url=line[1],
                request_headers=clean_headers((each["name"], each["value"]) for each in sent),
                request_body=posted[:MAX_BODY_BYTES],
                status=status,
                response_headers=headers,
                response_body=_in_utf8(body or b"", header(headers, "content-type"))[:MAX_BODY_BYTES],
                truncated=status not in _BODILESS if body is None else len(body) > MAX_BODY_BYTES,
                resource_type=resource_type,
                duration_ms=max(timing["responseEnd"], timing["responseStart"], 0),
            )

        self._recorder.offer(exchange, len(posted) + len(body or b""))


_answered: WeakSet[Request] = WeakSet()
"""The requests that trodden answered itself. The site never saw them as they are, so they teach nothing."""


async def _answer(reader: Reader, route: Route) -> None:
    request, body = route.request, None
    if request.method == "GET" and request.resource_type in ("fetch", "xhr") and _is_from_its_own_site(request):
        find = partial(_known_answer, reader, request.url, await _settled(request.all_headers()))
        body = await asyncio.to_thread(find) if isinstance(route, async_api.Route) else find()
    if body is None:
        await _settled(route.fallback())
    else:
        _answered.add(request)
        await _settled(route.fulfill(body=body, content_type="application/json"))


def _is_from_its_own_site(request: Request) -> bool:
    """Another site's page must not read what the stored login opens."""
    page_url = "" if request.service_worker else request.frame.url
    return is_web_url(page_url) and is_web_url(request.url) and site_of(page_url) == site_of(request.url)


def _known_answer(reader: Reader, url: str, headers: dict[str, str]) -> str | None:
    """The JSON that the site gives, where trodden has all of it, and the request has no login of its own."""
    site = reader.site_at(url)
    read = site and known.read_at(site, url)
    if not read or not _is_plain_json(read):
        return None
    brought = {*headers, *(name.lower() for name, _ in cookies_sent(headers.get("cookie", "")))}
    secrets = vault.of_all_accounts(reader.workspace, site_of(url))
    if brought & {"authorization", *(secret.name.lower() for secret in secrets)}:
        return None
    result = reader.call(read)
    body = to_json(result.data)
    return body if result.ok and MASK not in body else None


def _is_plain_json(read: known.Known) -> bool:
    """Whether the call's data is the site's answer as it was sent, and not something taken out of it."""
    site, route = read.located
    answer = route.answers.get(200)
    return bool(answer and answer.media_type == "application/json") and not (
        route.operation or site.map.recipes[route.id].wrapper
    )


def _in_utf8(body: bytes, content_type: str) -> bytes:
    """Chromium has mostly decoded text already, whatever charset the header names."""
    try:
        body.decode()
    except UnicodeDecodeError:
        return plain_body(body, "", content_type)
    return body


def _listener(context: Context, handle: Callable[[Any], Coroutine[Any, Any, None]]) -> Callable[[Any], Any]:
    """One handler serves both of Playwright's APIs. With the sync one it never suspends, so one step runs it all."""

    async def awaiting(event: Any) -> None:
        await handle(event)

    def blocking(event: Any) -> None:
        with suppress(StopIteration):
            handle(event).send(None)

    return awaiting if isinstance(context, async_api.BrowserContext) else blocking


async def _settled[Value](outcome: Value | Awaitable[Value]) -> Any:
    return await outcome if inspect.isawaitable(outcome) else outcome
