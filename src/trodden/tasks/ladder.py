"""The rungs, cheapest first. The climb ends at the first that answers, or that needs something of the caller."""

import time
from collections.abc import Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from trodden.capture.browser.installed import BrowserFailed
from trodden.replay.outcome import Problem
from trodden.store import cache
from trodden.store.sites import load_site
from trodden.store.workspace import Workspace
from trodden.tasks import documents, memory, registry, routes
from trodden.tasks.race import Runner, race
from trodden.tasks.routes import Choice
from trodden.tasks.task import Answer, Rung, Task, routeless

_NOTHING_FITS = "Nothing that is known fits the task. "
_NEXT_STEPS = {
    "no URL": "Give the URL of a page on the site, so that it can be explored.",
    "no browser": "Upload a recording of the site, or name a route.",
    "explored": "Show trodden the way with `trodden record URL`, or name a route.",
}


def answer_task(workspace: Workspace, task: Task) -> Answer:
    """Raises BadInput for words, a URL or inputs that cannot be used. Whatever the site does ends in an answer."""
    started, _ = time.perf_counter(), (task.intent, task.site)
    workspace.store.open()
    climb = _Climb(workspace, task)
    answer = climb.to_the_end()
    memory.remember(workspace, task, answer)
    if answer.rung in ("fetch", "probe") and answer.outcome.ok:
        climb.learn_in_the_background()
    milliseconds = round(1000 * (time.perf_counter() - started), 1)
    return replace(answer, site=answer.site or task.site, milliseconds=milliseconds)


class _Climb:
    def __init__(self, workspace: Workspace, task: Task) -> None:
        self._workspace, self._task = workspace, task
        self._called: set[str] = set()
        self._may_browse = task.may_browse and bool(task.url)

    def to_the_end(self) -> Answer:
        failures: list[Answer] = []
        for answer in self._answers():
            if answer.is_final:
                return replace(answer, tried=_told(failures))
            failures.append(answer)
        # What the site said of a route that fits tells more than that nothing else was found.
        problems = (each for each in failures if each.outcome.error and each.outcome.error.code != "no_capability")
        telling = next((each for each in problems if each.outcome.route or each.rung != "web_search"), None)
        return replace(telling or self._nothing_fits(), tried=_told(failures))

    def learn_in_the_background(self) -> None:
        if self._may_browse and load_site(self._workspace, self._task.site) is None:
            from trodden.workers.discovery.queueing import (
                queue_discovery,  # Here, because most tasks never get this far.
            )

            queue_discovery(self._workspace, self._task.url, self._task.words, public_only=self._task.terms.public_only)

    def _answers(self) -> Iterator[Answer]:
        workspace, task = self._workspace, self._task
        if task.force_capture and self._may_browse:
            cache.drop_site(workspace, task.site)
        else:
            yield from self._at_hand()
            yield from self._raced()
            yield from self._searched()
        if self._may_browse:
            yield from self._browsed()

    def _at_hand(self) -> Iterator[Answer]:
        workspace, task = self._workspace, self._task
        if self._may_browse and not task.inputs and (shown := documents.from_session(workspace, task)):
            yield shown
        if task.url and documents.looks_like_an_api(task.url):
            known = routes.route_at(workspace, task)
            yield self._call(known, "fetch") if known else documents.probe(workspace, task, "fetch")
        if not task.fresh and self._site and (result := memory.recall_result(workspace, task, self._site)):
            yield result
        if self._recalled and self._recalled.is_recent:
            yield self._call(self._recalled.choice, "route_cache")
        best = self._untried(self._choices.best)
        if best and best.located.site.source == "pulled" and not registry.is_stale(best.located.site):
            yield self._call(best, "pulled_site")

    def _raced(self) -> Iterator[Answer]:
        """A question or a refusal waits for the race's end, since another runner may yet bring the data."""
        task, best = self._task, self._untried(self._choices.best)
        is_ours = best is not None and best.located.site.source == "learned"
        if best and is_ours and (best.is_sure or not task.may_race or not best.located.route.only_reads):
            yield self._call(best, "local")
        runners = list(self._runners())
        answers = race(runners, task.race_seconds) if task.may_race else filter(None, (run() for run in runners))
        waiting = []
        for answer in answers:
            if answer.outcome.ok:
                yield answer
            waiting.append(answer)
        yield from sorted(waiting, key=lambda each: (each.is_final, not each.outcome.route))

    def _runners(self) -> Iterator[Runner]:
        workspace, task = self._workspace, self._task
        seconds = task.race_seconds if task.may_race else None
        recipe = self._recalled and self._recalled.choice
        known: dict[Rung, Choice | None] = {"recipe": recipe, "local": self._choices.best}
        for rung, choice in known.items():
            if choice and self._may_race(choice) and not registry.is_stale(choice.located.site):
                self._called.add(choice.located.route.id)
                yield partial(routes.call, workspace, task, choice, rung, seconds=seconds)
        if recipe and recipe.located.site.source == "pulled":
            yield lambda: self._pulled(registry.pull_by_id(workspace, task, recipe.located.route.id))
        elif task.url:
            yield lambda: self._pulled(registry.pull_by_host(workspace, task))
        if task.url and not task.inputs and task.intent.wish != "change" and not documents.looks_like_an_api(task.url):
            yield partial(documents.probe, workspace, task, "probe", seconds=seconds)

    def _pulled(self, is_new: bool) -> Answer | None:
        choice = routes.choose(self._workspace, self._task).best if is_new else None
        return self._call(choice, "registry") if choice and self._may_race(choice) else None

    def _searched(self) -> Iterator[Answer]:
        """This is also where a site that the race pulled gets its turn, if it is not trusted."""
        workspace, task = self._workspace, self._task
        if choice := self._chosen_anew():
            yield self._call(choice, "registry")
        if registry.pull_by_search(workspace, task) and (choice := self._chosen_anew()):
            yield self._call(choice, "registry_search")
        if not task.inputs and task.intent.wish != "change":
            found = documents.from_web_search(workspace, task, time.monotonic() + task.race_seconds)
            yield from filter(None, [found])

    def _browsed(self) -> Iterator[Answer]:
        from trodden.learn.discovery import discover  # Here, because most tasks never get this far.

        task = self._task
        try:
            found = discover(self._workspace, task.url, task.words, rescue=True, public_only=task.terms.public_only)
        except BrowserFailed as error:
            yield routeless("browser", None, Problem("unreachable", _NOTHING_FITS + str(error)))
            return
        if found.problem:
            yield routeless("browser", None, found.problem)
        # What the page showed is the answer only if the task asks for nothing that takes a call of its own.
        is_plain = not task.inputs and not task.terms.all_pages and task.intent.wish != "change"
        if found.answer and is_plain:
            yield routeless("browser", found.answer.data, http_status=200)
        if choice := self._chosen_anew():
            yield self._call(choice, "browser")
        if found.document_fits and is_plain:
            yield routeless("browser", found.document, http_status=200)

    def _call(self, choice: Choice, rung: Rung) -> Answer:
        self._called.add(choice.located.route.id)
        return routes.call(self._workspace, self._task, choice, rung)

    def _chosen_anew(self) -> Choice | None:
        self._choices = routes.choose(self._workspace, self._task)
        return self._untried(self._choices.best)

    def _untried(self, choice: Choice | None) -> Choice | None:
        return choice if choice and choice.located.route.id not in self._called else None

    def _may_race(self, choice: Choice) -> bool:
        return self._untried(choice) is not None and choice.located.site.trusted and choice.located.route.only_reads

    def _nothing_fits(self) -> Answer:
        step = "no URL" if not self._task.url else "explored" if self._may_browse else "no browser"
        answer = routeless(None, None, Problem("no_capability", _NOTHING_FITS + _NEXT_STEPS[step]))
        return replace(answer, nearest=self._choices.nearest)

    @cached_property
    def _choices(self) -> routes.Choices:
        return routes.choose(self._workspace, self._task)

    @cached_property
    def _site(self) -> str:
        """Without a URL, the site of the route that fits."""
        return self._task.site or (best.located.route.site if (best := self._choices.best) else "")

    @cached_property
    def _recalled(self) -> memory.Recalled | None:
        return memory.recall_route(self._workspace, self._task, self._site) if self._site else None


def _told(failures: list[Answer]) -> tuple[str, ...]:
    return tuple(f"{each.rung}: {each.outcome.error.message}" for each in failures if each.outcome.error)
