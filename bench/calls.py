"""Reads on a live application through REST and MCP, beside the bare request and beside a warm, signed-in browser.

The browser opens pages of the learned visit, those with the longest answers first. Of each, the read with the longest
answer is timed. The bare request is the browser's own. The browser's time runs from opening the page again until that
answer has come and a frame has been drawn.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx2
from playwright.sync_api import Error, Page, Request, Response

from bench.apps import App
from bench.clients import login_of
from bench.replay.cases import Case, exchanges_in, inputs_for, reads_in, route_for
from bench.timing import Daemon, Row, milliseconds, serving, side_by_side
from testbed.cli import Trodden
from trodden.capture.browser.launch import open_browser
from trodden.engine.http import header
from trodden.model.exchange import Exchange
from trodden.model.route import Route
from trodden.sites.catalog import list_routes
from trodden.store import vault
from trodden.store.workspace import Workspace, open_workspace

READS, MOST_PAGES, CALLS = 3, 6, 9
QUIET_MILLISECONDS = 700
LEAST_SHARE, MOST_ADDED_TO_A_PAGE = 0.8, 10
_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Times(NamedTuple):
    kind: str
    browser: float
    bare: float
    rest: float
    mcp: float


def measure(app: App, har: Path) -> list[Times]:
    """The recording's session is unknown to the fresh application, so trodden signs in at its first call."""
    workspace = open_workspace()
    if not workspace.store.exists:
        Trodden()("learn", har)
    routes = list_routes(workspace)
    with serving(workspace) as daemon, app.running():
        with open_browser(workspace.environment) as context:
            page = context.new_page()
            _sign_in(page, app, workspace, routes)
            loaded = list(islice(_page_loads(page, app, _pages_in(app, har, routes), routes), READS))
        return [times for each in loaded if (times := _call_times(daemon, *each))]


def rows(times: dict[str, list[Times]]) -> Iterator[Row]:
    for name in ("gitea", "wordpress"):
        if pages := [each for each in times.get(name, ()) if each.kind == "page"]:
            added = median(each.rest - each.bare for each in pages)
            baseline = f"The bare request: {median(each.bare for each in pages):.0f} ms"
            what, most = f"A page route through REST: {name}, {len(pages)} pages", MOST_ADDED_TO_A_PAGE
            yield Row(what, baseline, f"{added:.1f} ms more", f"{most} ms more", added <= most)
    for name, reads in times.items():
        yield _against_the_browser(name, reads)


def _against_the_browser(name: str, reads: list[Times]) -> Row:
    what, target = f"Reads through REST and MCP: {name}, {len(reads)} reads", f"{LEAST_SHARE:.0%} of that"
    if not reads:
        return Row(what, "", "none could be timed", target, holds=False)
    browser, bare = median(each.browser for each in reads), median(each.browser / each.bare for each in reads)
    rest, mcp = (median(each.browser / getattr(each, way) for each in reads) for way in ("rest", "mcp"))
    baseline = f"The browser: {browser:.0f} ms. The bare request is {bare:.1f} times as fast"
    result = f"{rest:.1f} and {mcp:.1f} times: {rest / bare:.0%} and {mcp / bare:.0%}"
    return Row(what, baseline, result, target, min(rest, mcp) >= LEAST_SHARE * bare)


def _sign_in(page: Page, app: App, workspace: Workspace, routes: list[Route]) -> None:
    login = login_of(routes, {secret.pointer: secret.value for secret in vault.of_site(workspace, None)})
    posted_to = {route.path for route in routes if any(each.kind == "password" for each in route.credentials)}
    page.goto(
        app.origin + next((route.path for route in routes if route.kind == "page" and route.path in posted_to), "")
    )
    if login:
        (password := page.locator("input[type=password]:visible")).wait_for()
        user = page.locator("input:is([type=text], :not([type])):visible")
        if user.count():
            user.first.fill(login["USERNAME"])
        password.fill(login["PASSWORD"] if user.count() else ":".join(login.values()))
        password.press("Enter")
        password.wait_for(state="detached")


def _pages_in(app: App, har: Path, routes: list[Route]) -> list[str]:
    """For each read of the recording, the page that made it."""
    pages = {}
    for case in sorted(reads_in(app, exchanges_in(har)), key=lambda each: -len(each.exchange.response_body)):
        if (route := route_for(case, routes)) and route.role == "read":
            exchange = case.exchange
            pages.setdefault(
                route.id, exchange.url if route.kind == "page" else header(exchange.request_headers, "referer")
            )
    return list(dict.fromkeys(filter(None, pages.values())))[:MOST_PAGES]


def _page_loads(page: Page, app: App, urls: list[str], routes: list[Route]) -> Iterator[tuple[Case, Route, float]]:
    """A page gives more than one read only if there are too few pages."""
    done: set[str] = set()
    for url in urls * READS if len(urls) < READS else urls:
        with suppress(Error):
            made = sorted(reads_in(app, _exchanges_of(page, url)), key=lambda each: -len(each.exchange.response_body))
            for case in made:
                if (route := route_for(case, routes)) and route.role == "read" and route.id not in done:
                    done.add(route.id)
                    page.goto("about:blank")
                    yield case, route, milliseconds(partial(_load, page, url, case))
                    break


def _exchanges_of(page: Page, url: str) -> list[Exchange]:
    """Open the page, which warms the browser's cache, and wait until it asks for nothing more."""
    finished: list[Request] = []
    page.goto("about:blank")
    page.on("requestfinished", listener := lambda request: finished.append(request))
    page.goto(url)
    for _ in range(10):
        known = len(finished)
        page.wait_for_timeout(QUIET_MILLISECONDS)
        if len(finished) == known:
            break
    page.remove_listener("requestfinished", listener)
    answers = (each.response() for each in finished if each.resource_type in ("document", "xhr", "fetch"))
    return [_exchange(answer) for answer in answers if answer and answer.status == 200]


def _exchange(answer: Response) -> Exchange:
    request = answer.request
    return Exchange(
        started=0,
        method=request.method,
        url=request.url,
        request_headers=tuple(pair for pair in request.all_headers().items() if not pair[0].startswith("if-")),
        request_body=request.post_data_buffer or b"",
        status=answer.status,
        response_body=answer.body(),
    )


def _load(page: Page, url: str, case: Case) -> None:
    def is_the_read(response: Response) -> bool:
        request, operation = response.request, case.call.operation or ""
        is_alike = (request.method, urlsplit(request.url).path) == (case.call.method, case.path)
        return is_alike and operation in f"{request.url} {request.post_data}"

    with page.expect_response(is_the_read) as awaited:
        page.goto(url, wait_until="commit")
    awaited.value.body()
    page.evaluate(_NEXT_FRAME)


def _call_times(daemon: Daemon, case: Case, route: Route, browser: float) -> Times | None:
    sent, inputs = case.exchange, inputs_for(case, route)
    request = httpx2.Request(sent.method, sent.url, headers=sent.request_headers, content=sent.request_body)
    with httpx2.Client(trust_env=False, timeout=60) as client:
        ways = (partial(way, route.id, inputs) for way in (daemon.rest, daemon.mcp))
        try:
            times = side_by_side(lambda: client.send(request).raise_for_status(), *ways, rounds=CALLS)
        except (AssertionError, httpx2.HTTPStatusError) as error:
            print(f"  {route.name} failed, and is left out: {error}", file=sys.stderr)
            return None
    size = f"{len(sent.response_body) // 1000} kB"
    print(f"  {route.name}, {size}: {browser:.0f} ms;", ", ".join(f"{each:.1f}" for each in times), file=sys.stderr)
    return Times(route.kind, browser, *times)
