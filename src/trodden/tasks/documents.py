"""Answers that need no route: an open session's page, a URL that is fetched, and what a web search leads to."""

import dataclasses
import re
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Struct

from trodden.capture.discovery.fit import BestFit, says
from trodden.content.intents import read_intent
from trodden.engine.errors import CallError, Problem
from trodden.engine.http import Request, Response
from trodden.engine.page import Page
from trodden.indexer.roles.requests import may_change
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.model.errors import TroddenError
from trodden.model.exchange import Exchange
from trodden.model.urls import host_of, site_of
from trodden.replay.call import Call
from trodden.replay.fetch import fetch
from trodden.replay.result import Result
from trodden.replay.session import as_exchange
from trodden.replay.transport import DirectTransport, Transport
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace

RESULTS_OPENED = 3

_API_PATH = re.compile(r"/(api|rest|v\d+)(/|$)|\.json$")
_MAY_CHANGE = Problem("no_capability", "Opening that address might change something, so it was left alone.")
_DOES_NOT_FIT = Problem("no_capability", "The page does not hold what the task asks for.")


def from_session(workspace: Workspace, call: Call) -> Result | None:
    address = SessionAddress(workspace.environment, workspace.name)
    for session in client.sessions(address):
        if session.kind != "proxy" and call.site in session.sites:
            with suppress(TroddenError):  # It may be closing.
                page = client.markdown(dataclasses.replace(address, name=session.name))
                if page.url.rstrip("/") == call.url.rstrip("/") and says(
                    f"{page.title} {page.content}", read_intent(call.task)
                ):
                    return Result.of({"url": page.url, "title": page.title, "markdown": page.content}, rung="session")
    return None


def looks_like_an_api(url: str) -> bool:
    return host_of(url).startswith("api.") or _API_PATH.search(urlsplit(url).path) is not None


def probe(workspace: Workspace, call: Call, rung: str, *, seconds: float | None = None) -> Result:
    """JSON answers as it is. A page answers with its data, if that fits."""
    if may_change(Exchange(started=0, method="GET", url=call.url, status=200)):
        return Result.of(rung=rung, problem=_MAY_CHANGE)
    fetched, page = fetch(
        workspace, call.url, dataclasses.replace(call.options, timeout=seconds or call.options.timeout)
    )
    problem = fetched.error or (None if _fits(fetched, page, call) else _DOES_NOT_FIT)
    return Result.of(None if problem else fetched.data, problem, rung=rung, http_status=fetched.http_status)


def _fits(fetched: Result, page: Page | None, call: Call) -> bool:
    if page is None:
        return isinstance(fetched.data, list | dict) and "json" in fetched.media_type
    best, headers = BestFit(read_intent(call.task)), (("content-type", "text/html; charset=utf-8"),)
    response = Response(url=fetched.url, status=200, headers=headers, body=page.html.encode())
    best.offer(as_exchange(response))
    return best.exchange is not None


class _Result(Struct):
    url: str


class _Results(Struct):
    results: list[_Result]


@dataclasses.dataclass(frozen=True)
class _WithoutCredentials:
    transport: Transport
    may_use_vault: bool = False

    def send(self, request: Request, deadline: float) -> Response:
        return self.transport.send(request, deadline)


def from_web_search(workspace: Workspace, call: Call, deadline: float) -> Result | None:
    """A stranger chose the results, so they get no credentials, and no private address but the task's own site."""
    engine = "" if workspace.environment.local_only else load_settings(workspace).searxng_url
    if not engine:
        return None
    query = f"{call.task} site:{host_of(call.site)}" if call.site else call.task
    request = Request(method="GET", url=f"{engine}/search?{urlencode({'q': query, 'format': 'json'})}")
    try:
        results = msgspec.json.decode(DirectTransport().send(request, deadline).body, type=_Results).results
    except (CallError, msgspec.DecodeError):
        return Result.of(
            rung="web_search", problem=Problem("unreachable", "The search engine at searxng_url gave no JSON.")
        )
    terms = dataclasses.replace(
        call.options,
        transport=_WithoutCredentials(call.options.transport),
        public_only=call.options.public_only or not call.site,
    )
    for url in [each.url for each in results if _is_on(each.url, call.site)][:RESULTS_OPENED]:
        answer = probe(
            workspace,
            dataclasses.replace(call, url=url, options=terms),
            "web_search",
            seconds=call.options.race_seconds,
        )
        if answer.ok:
            return answer
    return Result.of(rung="web_search", problem=Problem("no_capability", "No result holds what the task asks for."))


def _is_on(url: str, site: str) -> bool:
    with suppress(TroddenError):
        return url.startswith(("http://", "https://")) and site in ("", site_of(url))
    return False
