"""A read through REST and MCP, beside the bare request and beside a warm, signed-in browser.

Visit a is recorded and learned. Of each page that it showed, the read with the longest answer is timed. The browser's
time runs from opening the page until that answer has come and a frame has been drawn.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx2
from playwright.sync_api import Error, Page, Response

from bench.apps import App, apps_in
from bench.clients import login_of
from bench.replay.cases import Case, exchanges_in, inputs_for, reads_in, route_for
from bench.replay.oracle import Oracle
from testbed.browser import LOOPBACK_ONLY
from testbed.cli import COMMAND, Trodden
from testbed.sessions import running
from trodden.capture.browser.launch import open_browser
from trodden.model.exchange import header
from trodden.model.route import Route
from trodden.sites.catalog import list_routes
from trodden.store import vault
from trodden.store.keys import create_key
from trodden.store.workspace import Workspace, open_workspace

PAGES, LOADS, CALLS = 6, 3, 25
LEAST_SPEED_UP, MOST_ADDED_MILLISECONDS, MOST_MILLISECONDS = 20, 10, 200
_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Times(NamedTuple):
    browser: float
    bare: float
    rest: float
    mcp: float


def measure(app: App, folder: Path) -> Iterator[Times]:
    har = app.record("a", folder / "a.har")
    Trodden()("learn", har)
    workspace, exchanges = open_workspace(), exchanges_in(har)
    routes, oracle = list_routes(workspace), Oracle(exchanges)
    headers = {"authorization": f"Bearer {create_key(workspace)}", "accept": "application/json"}
    with (
        running([*COMMAND, "serve", "--port", "0"], r"listening on (\S+)", quiet_afterwards=True) as daemon,
        httpx2.Client(base_url=daemon.announced[1], headers=headers, trust_env=False, timeout=60) as api,
    ):
        with open_browser(workspace.environment) as context:
            page = context.new_page()
            _sign_in(page, app, workspace, routes)
            loaded = list(_page_loads(page, reads_in(app, exchanges), routes))
        for case, route, browser in loaded:
            if request := oracle.request(case.exchange):
                yield Times(
                    browser, *_call_times(api, route, case, lambda request=request: oracle.client.send(request))
                )


def _sign_in(page: Page, app: App, workspace: Workspace, routes: list[Route]) -> None:
    login = login_of(routes, {secret.pointer: secret.value for secret in vault.of_site(workspace, None)})
    posted_to = {route.path for route in routes if any(each.kind == "password" for each in route.credentials)}
    page.goto(
        app.origin + next((route.path for route in routes if route.kind == "page" and route.path in posted_to), "")
    )
    if login:
        (password := page.locator("input[type=password]:visible")).wait_for(timeout=30_000)
        user = page.locator("input:is([type=text], :not([type])):visible")
        if user.count():
            user.first.fill(login["USERNAME"])
        password.fill(login["PASSWORD"] if user.count() else ":".join(login.values()))
        password.press("Enter")
        password.wait_for(state="detached", timeout=30_000)


def _page_loads(page: Page, cases: list[Case], routes: list[Route]) -> Iterator[tuple[Case, Route, float]]:
    """A read that a page makes only after a click is passed over."""
    done: set[str] = set()
    for case in sorted(cases, key=lambda each: -len(each.exchange.response_body)):
        route = route_for(case, routes)
        if route is None or route.effect != "read" or len(done) >= 2 * PAGES:
            continue
        url = case.exchange.url if route.kind == "page" else header(case.exchange.request_headers, "referer")
        if url and done.isdisjoint((url, route.id)):
            done |= {url, route.id}
            with suppress(Error):
                yield case, route, median([_load_time(page, url, case) for _ in range(1 + LOADS)][1:])


def _load_time(page: Page, url: str, case: Case) -> float:
    def is_the_read(response: Response) -> bool:
        request, operation = response.request, case.call.operation or ""
        is_alike = (request.method, urlsplit(request.url).path) == (case.call.method, case.path)
        return is_alike and operation in f"{request.url} {request.post_data}"

    page.goto("about:blank")
    started = time.perf_counter()
    with page.expect_response(is_the_read, timeout=8000) as awaited:
        page.goto(url, wait_until="commit")
    awaited.value.body()
    page.evaluate(_NEXT_FRAME)
    return 1000 * (time.perf_counter() - started)


def _call_times(api: httpx2.Client, route: Route, case: Case, bare: Callable[[], object]) -> list[float]:
    inputs = inputs_for(case, route)
    tool = {"name": "execute", "arguments": {"route": route.id, "inputs": inputs}}

    def rest() -> None:
        assert api.post("/api/v1/runs", json={"capability": route.id, "input": inputs}).json()["status"] == "succeeded"

    def mcp() -> None:
        answer = api.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}).json()
        assert answer["result"]["structuredContent"]["status"] == "succeeded"

    rounds = [[_milliseconds(way) for way in (bare, rest, mcp)] for _ in range(1 + CALLS)]
    return [median(column) for column in zip(*rounds[1:], strict=True)]


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def report(name: str, times: list[Times]) -> bool:
    browser, bare = median(each.browser for each in times), median(each.bare for each in times)
    print(f"{name}: {len(times)} reads; browser {browser:.0f} ms, bare {bare:.1f} ms")
    held = []
    for door in ("rest", "mcp"):
        own = [getattr(each, door) for each in times]
        faster = median(each.browser / time for each, time in zip(times, own, strict=True))
        added = median(time - each.bare for each, time in zip(times, own, strict=True))
        print(f"  {door}: {median(own):.1f} ms, {faster:.1f} times faster, {added:.1f} ms over bare", flush=True)
        held.append(faster >= LEAST_SPEED_UP and added <= MOST_ADDED_MILLISECONDS and median(own) < MOST_MILLISECONDS)
    return all(held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    arguments, everything = parser.parse_args(), []
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps):
        with (
            app.running(),
            tempfile.TemporaryDirectory() as folder,
            patch.dict(os.environ, TRODDEN_HOME=f"{folder}/home", TRODDEN_BROWSER_ARGS=LOOPBACK_ONLY),
        ):
            report(app.name, times := list(measure(app, Path(folder))))
        everything += times
    sys.exit(not report("all", everything))


if __name__ == "__main__":
    main()
