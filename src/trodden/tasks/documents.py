"""Answers that need no route: an open session's page, a URL that is fetched, and what a web search leads to."""

import dataclasses
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec.structs import replace

from trodden.capture.discovery.fit import BestFit, says
from trodden.capture.markdown import markdown_of
from trodden.content.intents import read_intent
from trodden.content.pages import read_page
from trodden.content.terms import stem
from trodden.engine.errors import CallError, Problem
from trodden.engine.http import Response
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, leaves, values_at
from trodden.engine.page import Page
from trodden.engine.paging import rows_path
from trodden.engine.protocols import has_an_id
from trodden.engine.recipe import Recipe
from trodden.engine.templates import match
from trodden.indexer.roles.known import KnownRoutes
from trodden.indexer.roles.requests import may_change
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.lookup.indexes import index_of
from trodden.lookup.sources import Source
from trodden.lookup.words import GRAMMAR, nouns
from trodden.model.errors import TroddenError
from trodden.model.exchange import Exchange
from trodden.model.route import Route
from trodden.model.urls import host_of, origin_of, site_of
from trodden.replay.call import Call
from trodden.replay.execute import execute
from trodden.replay.fetch import fetch
from trodden.replay.inputs import name_at
from trodden.replay.result import Result
from trodden.replay.searxng import search_the_web
from trodden.replay.session import as_exchange
from trodden.replay.transport import WithoutLogins
from trodden.sites.catalog import Located
from trodden.store.sites import StoredSite, load_sites
from trodden.store.workspace import Workspace
from trodden.tasks.commands import command_for
from trodden.tasks.fitting import head_of
from trodden.tasks.judge import judge
from trodden.tasks.menus import menu_urls
from trodden.tasks.parsing import parse
from trodden.tasks.plans import Plan
from trodden.tasks.shaping import shaped
from trodden.tasks.verdict import Unanswered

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
                    data = {"url": page.url, "title": page.title, "markdown": page.content}
                    return judged(call, page.url, Result.of(data, rung="session"))
    return None


def from_menu(workspace: Workspace, call: Call, site: StoredSite) -> Result | None:
    """Open a page that was never visited, if the task is just what a menu calls it."""
    urls = menu_urls(index_of(workspace, site), call.task)
    if len(urls) != 1:
        return None
    [url] = urls
    if may_change(Exchange(started=0, method="GET", url=url, status=200)):
        return None
    fetched, page = fetch(workspace, url, call.options)
    if not (fetched.ok and page and (content := read_page(page.html, page.url)).has_data):
        return None
    opening = nouns(" ".join((content.title, *content.headings, content.text[:200])))
    if {*map(stem, opening)}.isdisjoint(map(stem, set(nouns(call.task)) - GRAMMAR)):
        return None  # It is a warning or an error, and not what the menu promised.
    return Result.of(
        markdown_of(page.html, page.url, content),
        rung="menu",
        http_status=fetched.http_status,
        command=shlex.join(["trodden", "fetch", url]),
        requests=1,
        complete=False if _goes_on(page) else None,
    )


def looks_like_an_api(url: str) -> bool:
    return host_of(url).startswith("api.") or _API_PATH.search(urlsplit(url).path) is not None


def from_api(workspace: Workspace, call: Call) -> Result:
    """Get an API's URL: by the known read that it is a call of, which brings its login, or else as it is."""
    known = next(_calls_of(workspace, call), None)
    if known is None:
        return probe(workspace, call, "fetch")
    located, inputs = known
    result = replace(execute(workspace, located, inputs, call.options), rung="fetch", inputs=inputs)
    return judged(call, call.url, replace(result, command=command_for(located.route, inputs)))


def _calls_of(workspace: Workspace, call: Call) -> Iterator[tuple[Located, dict[str, Json]]]:
    url = urlsplit(call.url)
    for site in load_sites(workspace, call.site):
        for route in sorted(site.map.listed_routes, key=lambda each: each.path.count("{")):
            is_plain = (route.method, route.origin, route.kind) == ("GET", origin_of(call.url), "api")
            in_path = match(route.path, url.path) if is_plain and not route.operation and not route.disabled else None
            if in_path is not None and route.role == "read":
                recipe = site.map.recipes[route.id]
                slots = {("path", name): value for name, value in in_path.items()}
                slots |= {("query", name): value for name, value in parse_qsl(url.query)}
                yield Located(site, route), {name_at(recipe, slot): v for slot, v in slots.items()} | dict(call.inputs)


def judged(call: Call, url: str, result: Result) -> Result:
    """Narrow what came from the URL by the task's words, or fail it. The URL and a title may account for some."""
    if not result.ok:
        return result
    question, data = parse(call.task, lambda _: False, datetime.now().astimezone()), result.data
    is_page = isinstance(data, dict) and "title" in data and not data.keys().isdisjoint(("records", "text", "markdown"))
    said = {stem(word) for word in nouns(f"{unquote(url)} {data['title'] if is_page else ''}")}
    left = [term for term in question.terms if term.negated or not said.issuperset(map(stem, term.words))]
    head = head_of([term for term in question.terms if not term.phrase and not term.is_name])
    spelled = {f"{name}={value}" for name, value in question.given.items()}
    is_one = head is not None and not head.is_plural and not question.shapes_rows
    is_a_thing = isinstance(data, dict) and has_an_id(data) and not (head and head.is_plural)
    path = None if is_a_thing else rows_path(Recipe(id="", origin="", path=""), data)
    route = Route(id="", site=call.site, method="GET", origin=origin_of(url), path="/")
    # That it is the kind of thing asked for is settled: the caller chose the URL, or it was found to fit.
    rest = tuple(term for term in left if term is not head)
    asked = (head,) if head and is_one and head in left and any(term.phrase for term in question.terms) else ()
    plans = [] if path is None else [Plan(Source(route, (*path, EACH_ITEM), ()), rest, head=head, asked=asked)]
    if is_one or path is None:
        plans.append(Plan(Source(route, (), ()), rest, head=head, is_own=is_page))
    if question.inner or any(each not in url for each in spelled):
        plans.clear()
    why = "it takes a call of its own"
    for plan in plans:
        try:
            verdict = judge(question, plan, (), data, complete=_is_whole(result, path))
        except Unanswered as error:
            why = str(error)
        else:
            result, flags = shaped(question, plan.source, verdict, result, call.options, is_aside=False)
            return replace(result, command=result.command and " ".join([result.command, *map(shlex.quote, flags)]))
    return Result.of(rung=result.rung, problem=Problem("no_capability", f"That is not what the task asks for: {why}."))


def _is_whole(result: Result, path: JsonPath | None) -> bool:
    """With no route to go by, a list is whole only if nothing beside it speaks of more."""
    if result.complete is not None or not path:
        return result.complete is not False
    rows = len(next(values_at(result.data, path)))
    beside = [(nouns(" ".join(at)), leaf) for at, leaf in leaves(result.data) if EACH_ITEM not in at and leaf]
    totals = (leaf for words, leaf in beside if type(leaf) is int and {"total", "count"}.intersection(words))
    return max(totals, default=0) <= rows and not any({"next", "more", "cursor"}.intersection(w) for w, _ in beside)


def refusal_to_open(workspace: Workspace, url: str, rung: str) -> Result | None:
    """A failure, if the URL's words or the site's known writes say that opening it may change something."""
    request = Exchange(started=0, method="GET", url=url, status=200)
    known = KnownRoutes(route for site in load_sites(workspace, site_of(url)) for route in site.map.live_routes)
    # One `/?add=7` makes a write of `/`, but a site's bare address is where any visit starts.
    is_home = urlsplit(url)[2:4] in (("", ""), ("/", ""))
    is_risky = may_change(request) or (known.is_write(request) and not is_home)
    return Result.of(rung=rung, problem=_MAY_CHANGE) if is_risky else None


def probe(workspace: Workspace, call: Call, rung: str, *, seconds: float | None = None) -> Result:
    """JSON answers as it is. A page answers with its data, if that fits."""
    if refusal := refusal_to_open(workspace, call.url, rung):
        return refusal
    fetched, page = fetch(
        workspace, call.url, dataclasses.replace(call.options, timeout=seconds or call.options.timeout)
    )
    problem = fetched.error or (None if _fits(fetched, page, call) else _DOES_NOT_FIT)
    result = Result.of(None if problem else fetched.data, problem, rung=rung, http_status=fetched.http_status)
    return judged(call, fetched.url, replace(result, requests=1, complete=False if page and _goes_on(page) else None))


def _goes_on(page: Page) -> bool:
    return page.tree.css_first("[rel~=next]") is not None


def _fits(fetched: Result, page: Page | None, call: Call) -> bool:
    if page is None:
        return isinstance(fetched.data, list | dict) and "json" in fetched.media_type
    best, headers = BestFit(read_intent(call.task)), (("content-type", "text/html; charset=utf-8"),)
    response = Response(url=fetched.url, status=200, headers=headers, body=page.html.encode())
    best.offer(as_exchange(response))
    return best.exchange is not None


def from_web_search(workspace: Workspace, call: Call, deadline: float) -> Result | None:
    """A stranger chose the results, so they get no credentials, and no private address but the task's own site."""
    try:
        results = search_the_web(workspace, call.task, call.site, deadline)
    except CallError as error:
        return Result.of(rung="web_search", problem=error.problem)
    if results is None:
        return None
    terms = dataclasses.replace(
        call.options,
        transport=WithoutLogins(call.options.transport),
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
