"""The ways to answer a task, cheapest first. The first that answers, or needs something of the caller, ends it."""

import dataclasses
import shlex
import time
from collections.abc import Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from trodden.capture.browser.installed import BrowserFailed
from trodden.content.intents import read_intent
from trodden.engine.errors import Problem
from trodden.model import gaps
from trodden.ranking.routes import rank_routes
from trodden.replay.call import Call
from trodden.replay.result import Result
from trodden.replay.select import read_paths, select
from trodden.store import cache
from trodden.store.sites import StoredSite, load_site, load_sites
from trodden.store.workspace import Workspace
from trodden.tasks import documents, memory, registry
from trodden.tasks.planner import Hint, Planner
from trodden.tasks.race import Runner, race

_NO_BROWSER_HELPS = frozenset(
    {"login_required", "credential_required", "forbidden", "payment_required", "challenge", "rate_limited"}
    | {"not_in_scope", "over_budget", "cancelled", "private_address"}
)
_NOTHING_FITS = "Nothing that is known fits the task. "
_NEXT_STEPS = {
    "offers": "One of the offered calls may do.",
    "no URL": "Give the URL of a page on the site, so that it can be explored.",
    "no browser": "Upload a recording of the site, or name a route.",
    "explored": "Show trodden the way with `trodden record URL`, or name a route.",
}


def answer_task(workspace: Workspace, call: Call) -> Result:
    """Raises BadInput for words, a URL or inputs that cannot be used. Whatever the site does ends in an answer."""
    started, _ = time.perf_counter(), (read_intent(call.task), call.site)
    paths, selected = call.options.select, read_paths(call.options.select)
    # An answer is judged, and kept, whole.
    options = dataclasses.replace(call.options, select=(), approve=False, trim=call.options.trim and not paths)
    call = dataclasses.replace(call, options=options)
    workspace.store.open()
    climb = _Climb(workspace, call)
    answer = climb.to_the_end()
    memory.remember(workspace, call, answer, climb.hints.get(answer.route or ""))
    if answer.rung in ("fetch", "probe") and answer.ok:
        climb.learn_in_the_background()
    milliseconds = round(1000 * (time.perf_counter() - started), 1)
    if paths and (answer.ok or answer.pages):
        data, unmatched = select(answer.data, selected)
        command = answer.command and f"{answer.command} {shlex.join(['--select', ','.join(paths)])}"
        answer = replace(answer, data=data, select_missing=unmatched, command=command)
    return replace(answer, site=answer.site or call.site, milliseconds=milliseconds)


class _Climb:
    def __init__(self, workspace: Workspace, call: Call) -> None:
        self.hints: dict[str, Hint] = {}
        """By route, what to remember of each plan that answered."""
        self._workspace, self._call = workspace, call
        self._planned: set[tuple[str, str]] = set()
        self._may_browse = call.options.may_browse and bool(call.url)
        self._only_looks = not call.inputs and read_intent(call.task).wish != "change"

    def to_the_end(self) -> Result:
        failures: list[Result] = []
        for answer in self._answers():
            if _is_final(answer):
                return replace(answer, tried=_told(failures))
            failures.append(answer)
        # What the site said of a route that fits tells more than that nothing else was found.
        problems = (each for each in failures if each.error and each.error.code != "no_capability")
        telling = next((each for each in problems if each.route or each.rung != "web_search"), None)
        offers = next((each.offers for each in reversed(failures) if each.offers), ())
        failure = self._with_gaps(telling or self._nothing_fits(failures))
        return replace(failure, offers=offers, tried=_told(failures))

    def learn_in_the_background(self) -> None:
        if self._may_browse and load_site(self._workspace, self._call.site) is None:
            from trodden.workers.discovery.queueing import queue_discovery  # Few tasks get this far.

            call = self._call
            queue_discovery(self._workspace, call.url, call.task, public_only=call.options.public_only)

    def _answers(self) -> Iterator[Result]:
        if self._call.options.force_capture and self._may_browse:
            cache.drop_site(self._workspace, self._call.site)
        else:
            yield from self._at_hand()
            yield from self._raced()
            yield from self._searched()
        if self._may_browse:
            yield from self._browsed()

    def _at_hand(self) -> Iterator[Result]:
        workspace, call = self._workspace, self._call
        if self._may_browse and self._only_looks and (shown := documents.from_session(workspace, call)):
            yield shown
        if call.url and documents.looks_like_an_api(call.url):
            yield documents.from_api(workspace, call)
        if self._site and (result := memory.recall_result(workspace, call, self._site)):
            yield result
        recalled = self._recalled
        for site in (each for each in self._sites() if not registry.is_stale(each)):
            if recalled and recalled.hint.route in site.map.recipes:
                yield self._plan(site, "route_cache" if recalled.is_recent else "recipe", recalled.hint)
            else:
                yield self._plan(site, "local" if site.source == "learned" else "pulled_site")
            if self._only_looks and site.source == "learned":
                yield from filter(None, [documents.from_menu(workspace, call, site)])

    def _raced(self) -> Iterator[Result]:
        """A question or a refusal waits for the race's end, since another runner may yet bring the data."""
        options, runners = self._call.options, list(self._runners())
        answers = race(runners, options.race_seconds) if options.may_race else filter(None, (run() for run in runners))
        waiting = []
        for answer in answers:
            if answer.ok:
                yield answer
            waiting.append(answer)
        yield from sorted(waiting, key=lambda each: (_is_final(each), not each.route))

    def _runners(self) -> Iterator[Runner]:
        workspace, call, recalled = self._workspace, self._call, self._recalled
        if recalled and any(
            each.source == "pulled" and recalled.hint.route in each.map.recipes for each in self._sites()
        ):
            yield lambda: self._pulled(registry.pull_by_id(workspace, call, recalled.hint.route))
        elif call.url:
            yield lambda: self._pulled(registry.pull_by_host(workspace, call))
        if call.url and self._only_looks and not documents.looks_like_an_api(call.url):
            seconds = call.options.race_seconds if call.options.may_race else None
            yield partial(documents.probe, workspace, call, "probe", seconds=seconds)

    def _pulled(self, is_new: bool) -> Result | None:
        site = load_site(self._workspace, self._site, "pulled") if is_new else None
        return self._plan(site, "registry") if site and site.trusted else None

    def _searched(self) -> Iterator[Result]:
        """This is also where a site that the race pulled gets its turn, if it is not trusted."""
        workspace, call = self._workspace, self._call
        yield from (self._plan(site, "registry") for site in self._sites())
        if registry.pull_by_search(workspace, call):
            self._site = self._find_site()
            yield from (self._plan(site, "registry_search") for site in self._sites())
        if self._only_looks:
            found = documents.from_web_search(workspace, call, time.monotonic() + call.options.race_seconds)
            yield from filter(None, [found])

    def _browsed(self) -> Iterator[Result]:
        from trodden.learn.discovery import discover  # Here, because most tasks never get this far.

        call = self._call
        if refusal := documents.refusal_to_open(self._workspace, call.url, "browser"):
            yield refusal
            return
        try:
            found = discover(self._workspace, call.url, call.task, rescue=True, public_only=call.options.public_only)
        except BrowserFailed as error:
            yield Result.of(rung="browser", problem=Problem("unreachable", _NOTHING_FITS + str(error)))
            return
        if found.problem:
            yield Result.of(rung="browser", problem=found.problem)
        # A route that was just learned can be paged and filtered, which a response that was only seen cannot.
        planned = [self._plan(site, "browser") for site in self._sites()]
        yield from (each for each in planned if each.status != "sign_in_required")
        if self._only_looks and not call.options.all_pages:
            shown = [(found.answer.url, found.answer.data)] if found.answer else []
            for url, data in shown + [(call.url, found.document)] * found.document_fits:
                yield documents.judged(call, url, Result.of(data, rung="browser", http_status=200))
        yield from planned

    def _plan(self, site: StoredSite, rung: str, hint: Hint | None = None) -> Result:
        self._planned.add((site.source, site.revision))
        planner = Planner(self._workspace, site, self._call, hint)
        result = planner.answer()
        if planner.hint:
            self.hints[planner.hint.route] = planner.hint
        return replace(result, rung=rung)

    def _sites(self) -> list[StoredSite]:
        """What is known of the site, learned before pulled, and has not been tried as it now is."""
        known = load_sites(self._workspace, self._site) if self._site else []
        return [each for each in known if (each.source, each.revision) not in self._planned]

    def _nothing_fits(self, failures: list[Result]) -> Result:
        offers = any(each.offers for each in failures)
        step = "no URL" if not self._call.url else "explored" if self._may_browse else "no browser"
        problem = Problem("no_capability", _NOTHING_FITS + _NEXT_STEPS["offers" if offers and self._call.url else step])
        requests = sum(each.requests for each in failures)
        return Result.of(rung=None, problem=problem, requests=requests)

    def _with_gaps(self, failure: Result) -> Result:
        """Add to a failure that no route gave that the site's recordings lack bodies, if they do."""
        sites = load_sites(self._workspace, self._site) if self._site and not failure.route else []
        lacks_bodies = any(route.success and route.success.missing for site in sites for route in site.map.live_routes)
        if not (failure.error and lacks_bodies):
            return failure
        message = f"{failure.error.message} {gaps.SOME_ANSWERS}"
        return replace(failure, error=dataclasses.replace(failure.error, message=message))

    def _find_site(self) -> str:
        """Without a URL, the site of the route that comes nearest."""
        matches = () if self._call.url else rank_routes(self._workspace, self._call.task, limit=1).matches
        return next((each.route.site for each in matches), self._call.site)

    @cached_property
    def _site(self) -> str:
        return self._find_site()

    @cached_property
    def _recalled(self) -> memory.Recalled | None:
        return memory.recall_plan(self._workspace, self._call, self._site) if self._site else None


def _is_final(result: Result) -> bool:
    """Whether it answers, or the caller has to act, so that no later way could do better."""
    return (
        result.status != "failed"
        or bool(result.pages)
        or (result.error is not None and result.error.code in _NO_BROWSER_HELPS)
    )


def _told(failures: list[Result]) -> tuple[str, ...]:
    return tuple(f"{each.rung}: {each.error.message}" for each in failures if each.error)
