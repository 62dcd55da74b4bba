"""The rungs, cheapest first. The climb ends at the first that answers, or that needs something of the caller."""

import dataclasses
import time
from collections.abc import Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from trodden.capture.browser.installed import BrowserFailed
from trodden.content.intents import read_intent
from trodden.engine.errors import Problem
from trodden.replay.call import Call
from trodden.replay.result import Result
from trodden.replay.select import read_paths, select
from trodden.store import cache
from trodden.store.sites import load_site
from trodden.store.workspace import Workspace
from trodden.tasks import documents, memory, registry, routes
from trodden.tasks.race import Runner, race
from trodden.tasks.routes import Choice

_NO_BROWSER_HELPS = frozenset(
    {"login_required", "credential_required", "forbidden", "payment_required", "challenge", "rate_limited"}
    | {"not_in_scope", "over_budget", "cancelled", "private_address"}
)
_NOTHING_FITS = "Nothing that is known fits the task. "
_NEXT_STEPS = {
    "no URL": "Give the URL of a page on the site, so that it can be explored.",
    "no browser": "Upload a recording of the site, or name a route.",
    "explored": "Show trodden the way with `trodden record URL`, or name a route.",
}


def answer_task(workspace: Workspace, call: Call) -> Result:
    """Raises BadInput for words, a URL or inputs that cannot be used. Whatever the site does ends in an answer."""
    started, _ = time.perf_counter(), (read_intent(call.task), call.site)
    selected, call = read_paths(call.options.select), _unselected(call)
    workspace.store.open()
    climb = _Climb(workspace, call)
    answer = climb.to_the_end()
    memory.remember(workspace, call, answer)
    if answer.rung in ("fetch", "probe") and answer.ok:
        climb.learn_in_the_background()
    milliseconds = round(1000 * (time.perf_counter() - started), 1)
    if answer.ok or answer.pages:
        data, unmatched = select(answer.data, selected)
        answer = replace(answer, data=data, select_missing=unmatched)
    return replace(answer, site=answer.site or call.site, milliseconds=milliseconds)


class _Climb:
    def __init__(self, workspace: Workspace, call: Call) -> None:
        self._workspace, self._call = workspace, call
        self._called: set[str] = set()
        self._may_browse = call.options.may_browse and bool(call.url)

    def to_the_end(self) -> Result:
        failures: list[Result] = []
        for answer in self._answers():
            if _is_final(answer):
                return replace(answer, tried=_told(failures))
            failures.append(answer)
        # What the site said of a route that fits tells more than that nothing else was found.
        problems = (each for each in failures if each.error and each.error.code != "no_capability")
        telling = next((each for each in problems if each.route or each.rung != "web_search"), None)
        return replace(telling or self._nothing_fits(), tried=_told(failures))

    def learn_in_the_background(self) -> None:
        if self._may_browse and load_site(self._workspace, self._call.site) is None:
            from trodden.workers.discovery.queueing import (
                queue_discovery,  # Here, because most tasks never get this far.
            )

            queue_discovery(
                self._workspace, self._call.url, self._call.task, public_only=self._call.options.public_only
            )

    def _answers(self) -> Iterator[Result]:
        workspace, call = self._workspace, self._call
        if call.options.force_capture and self._may_browse:
            cache.drop_site(workspace, call.site)
        else:
            yield from self._at_hand()
            yield from self._raced()
            yield from self._searched()
        if self._may_browse:
            yield from self._browsed()

    def _at_hand(self) -> Iterator[Result]:
        workspace, call = self._workspace, self._call
        if self._may_browse and not call.inputs and (shown := documents.from_session(workspace, call)):
            yield shown
        if call.url and documents.looks_like_an_api(call.url):
            known = routes.route_at(workspace, call)
            yield self._run(known, "fetch") if known else documents.probe(workspace, call, "fetch")
        if self._site and (result := memory.recall_result(workspace, call, self._site)):
            yield result
        if self._recalled and self._recalled.is_recent:
            yield self._run(self._recalled.choice, "route_cache")
        best = self._untried(self._choices.best)
        if best and best.located.site.source == "pulled" and not registry.is_stale(best.located.site):
            yield self._run(best, "pulled_site")

    def _raced(self) -> Iterator[Result]:
        """A question or a refusal waits for the race's end, since another runner may yet bring the data."""
        call, best = self._call, self._untried(self._choices.best)
        is_ours = best is not None and best.located.site.source == "learned"
        if best and is_ours and (best.is_sure or not call.options.may_race or not best.located.route.only_reads):
            yield self._run(best, "local")
        runners = list(self._runners())
        answers = (
            race(runners, call.options.race_seconds)
            if call.options.may_race
            else filter(None, (run() for run in runners))
        )
        waiting = []
        for answer in answers:
            if answer.ok:
                yield answer
            waiting.append(answer)
        yield from sorted(waiting, key=lambda each: (_is_final(each), not each.route))

    def _runners(self) -> Iterator[Runner]:
        workspace, call = self._workspace, self._call
        seconds = call.options.race_seconds if call.options.may_race else None
        recipe = self._recalled and self._recalled.choice
        known: dict[str, Choice | None] = {"recipe": recipe, "local": self._choices.best}
        for rung, choice in known.items():
            if choice and self._may_race(choice) and not registry.is_stale(choice.located.site):
                self._called.add(choice.located.route.id)
                yield partial(routes.run_choice, workspace, call, choice, rung, seconds=seconds)
        if recipe and recipe.located.site.source == "pulled":
            yield lambda: self._pulled(registry.pull_by_id(workspace, call, recipe.located.route.id))
        elif call.url:
            yield lambda: self._pulled(registry.pull_by_host(workspace, call))
        if (
            call.url
            and not call.inputs
            and read_intent(call.task).wish != "change"
            and not documents.looks_like_an_api(call.url)
        ):
            yield partial(documents.probe, workspace, call, "probe", seconds=seconds)

    def _pulled(self, is_new: bool) -> Result | None:
        choice = routes.choose(self._workspace, self._call).best if is_new else None
        return self._run(choice, "registry") if choice and self._may_race(choice) else None

    def _searched(self) -> Iterator[Result]:
        """This is also where a site that the race pulled gets its turn, if it is not trusted."""
        workspace, call = self._workspace, self._call
        if choice := self._chosen_anew():
            yield self._run(choice, "registry")
        if registry.pull_by_search(workspace, call) and (choice := self._chosen_anew()):
            yield self._run(choice, "registry_search")
        if not call.inputs and read_intent(call.task).wish != "change":
            found = documents.from_web_search(workspace, call, time.monotonic() + call.options.race_seconds)
            yield from filter(None, [found])

    def _browsed(self) -> Iterator[Result]:
        from trodden.learn.discovery import discover  # Here, because most tasks never get this far.

        call = self._call
        try:
            found = discover(self._workspace, call.url, call.task, rescue=True, public_only=call.options.public_only)
        except BrowserFailed as error:
            yield Result.of(rung="browser", problem=Problem("unreachable", _NOTHING_FITS + str(error)))
            return
        if found.problem:
            yield Result.of(rung="browser", problem=found.problem)
        # What the page showed is the answer only if the task asks for nothing that takes a call of its own.
        is_plain = not call.inputs and not call.options.all_pages and read_intent(call.task).wish != "change"
        if found.answer and is_plain:
            yield Result.of(found.answer.data, rung="browser", http_status=200)
        if choice := self._chosen_anew():
            yield self._run(choice, "browser")
        if found.document_fits and is_plain:
            yield Result.of(found.document, rung="browser", http_status=200)

    def _run(self, choice: Choice, rung: str) -> Result:
        self._called.add(choice.located.route.id)
        return routes.run_choice(self._workspace, self._call, choice, rung)

    def _chosen_anew(self) -> Choice | None:
        self._choices = routes.choose(self._workspace, self._call)
        return self._untried(self._choices.best)

    def _untried(self, choice: Choice | None) -> Choice | None:
        return choice if choice and choice.located.route.id not in self._called else None

    def _may_race(self, choice: Choice) -> bool:
        return self._untried(choice) is not None and choice.located.site.trusted and choice.located.route.only_reads

    def _nothing_fits(self) -> Result:
        step = "no URL" if not self._call.url else "explored" if self._may_browse else "no browser"
        answer = Result.of(rung=None, problem=Problem("no_capability", _NOTHING_FITS + _NEXT_STEPS[step]))
        return replace(answer, nearest=self._choices.nearest)

    @cached_property
    def _choices(self) -> routes.Choices:
        return routes.choose(self._workspace, self._call)

    @cached_property
    def _site(self) -> str:
        """Without a URL, the site of the route that fits."""
        return self._call.site or (best.located.route.site if (best := self._choices.best) else "")

    @cached_property
    def _recalled(self) -> memory.Recalled | None:
        return memory.recall_route(self._workspace, self._call, self._site) if self._site else None


def _unselected(call: Call) -> Call:
    """An answer is judged, and kept, whole."""
    return dataclasses.replace(call, options=dataclasses.replace(call.options, select=()))


def _is_final(result: Result) -> bool:
    """Whether it answers, or the caller has to act, so that no later rung could do better."""
    return (
        result.status != "failed"
        or bool(result.pages)
        or (result.error is not None and result.error.code in _NO_BROWSER_HELPS)
    )


def _told(failures: list[Result]) -> tuple[str, ...]:
    return tuple(f"{each.rung}: {each.error.message}" for each in failures if each.error)
