"""Answers that need no route: an open session's page, a URL that is fetched, and what a web search leads to."""

import dataclasses
import re
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Struct

from trodden.capture.discovery.fit import BestFit, says
from trodden.indexer.roles.requests import may_change
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.model.errors import TroddenError
from trodden.model.exchange import Exchange
from trodden.model.urls import host_of, site_of
from trodden.replay.fetch import Fetched, fetch
from trodden.replay.outcome import Halt, Problem
from trodden.replay.wire.direct import DirectSender
from trodden.replay.wire.messages import Request, Response, Sender
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace
from trodden.tasks.task import Answer, Rung, Task, routeless

RESULTS_OPENED = 3

_API_PATH = re.compile(r"/(api|rest|v\d+)(/|$)|\.json$")
_MAY_CHANGE = Problem("no_capability", "Opening that address might change something, so it was left alone.")
_DOES_NOT_FIT = Problem("no_capability", "The page does not hold what the task asks for.")


def from_session(workspace: Workspace, task: Task) -> Answer | None:
    address = SessionAddress(workspace.environment, workspace.name)
    for session in client.sessions(address):
        if session.kind != "proxy" and task.site in session.sites:
            with suppress(TroddenError):  # It may be closing.
                page = client.markdown(dataclasses.replace(address, name=session.name))
                if page.url.rstrip("/") == task.url.rstrip("/") and says(f"{page.title} {page.content}", task.intent):
                    return routeless("session", {"url": page.url, "title": page.title, "markdown": page.content})
    return None


def looks_like_an_api(url: str) -> bool:
    return host_of(url).startswith("api.") or _API_PATH.search(urlsplit(url).path) is not None


def probe(workspace: Workspace, task: Task, rung: Rung, *, seconds: float | None = None) -> Answer:
    """JSON answers as it is. A page answers with its data, if that fits."""
    if may_change(Exchange(started=0, method="GET", url=task.url, status=200)):
        return routeless(rung, None, _MAY_CHANGE)
    fetched = fetch(workspace, task.url, dataclasses.replace(task.terms, timeout=seconds or task.terms.timeout))
    problem = fetched.problem or (None if _fits(fetched, task) else _DOES_NOT_FIT)
    return routeless(rung, None if problem else fetched.data, problem, fetched.http_status)


def _fits(fetched: Fetched, task: Task) -> bool:
    if fetched.page is None:
        return isinstance(fetched.data, list | dict) and "json" in fetched.media_type
    best, headers = BestFit(task.intent), (("content-type", "text/html; charset=utf-8"),)
    response = Response(url=fetched.url, status=200, headers=headers)
    best.offer(response.as_exchange(body=fetched.html.encode()))
    return best.exchange is not None


class _Result(Struct):
    url: str


class _Results(Struct):
    results: list[_Result]


@dataclasses.dataclass(frozen=True)
class _WithoutCredentials:
    sender: Sender
    may_use_vault: bool = False

    def send(self, request: Request, deadline: float) -> Response:
        return self.sender.send(request, deadline)


def from_web_search(workspace: Workspace, task: Task, deadline: float) -> Answer | None:
    """A stranger chose the results, so they get no credentials, and no private address but the task's own site."""
    engine = "" if workspace.environment.local_only else load_settings(workspace).searxng_url
    if not engine:
        return None
    query = f"{task.words} site:{host_of(task.site)}" if task.site else task.words
    request = Request(method="GET", url=f"{engine}/search?{urlencode({'q': query, 'format': 'json'})}")
    try:
        results = msgspec.json.decode(DirectSender().send(request, deadline).body, type=_Results).results
    except (Halt, msgspec.DecodeError):
        return routeless("web_search", None, Problem("unreachable", "The search engine at searxng_url gave no JSON."))
    terms = dataclasses.replace(
        task.terms, sender=_WithoutCredentials(task.terms.sender), public_only=task.terms.public_only or not task.site
    )
    for url in [each.url for each in results if _is_on(each.url, task.site)][:RESULTS_OPENED]:
        answer = probe(
            workspace, dataclasses.replace(task, url=url, terms=terms), "web_search", seconds=task.race_seconds
        )
        if answer.outcome.ok:
            return answer
    return routeless("web_search", None, Problem("no_capability", "No result holds what the task asks for."))


def _is_on(url: str, site: str) -> bool:
    with suppress(TroddenError):
        return url.startswith(("http://", "https://")) and site in ("", site_of(url))
    return False
