"""Answering a task from one site's known routes: try the likeliest plans, look up what is named, or decline."""

import dataclasses
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from trodden.content.intents import read_intent
from trodden.content.spelling import id_kind
from trodden.engine.errors import Problem
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, WILDCARDS, Json, JsonPath
from trodden.engine.rows import Condition
from trodden.lookup.index import SiteIndex
from trodden.lookup.indexes import index_of
from trodden.lookup.inputs import scope_key
from trodden.lookup.sources import Source
from trodden.lookup.things import Thing, thing_of
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.model.words import split_words
from trodden.ranking.routes import rank_routes
from trodden.replay.call import Call
from trodden.replay.execute import execute
from trodden.replay.other_lists import is_main
from trodden.replay.result import Result
from trodden.sites.catalog import Located
from trodden.store import route_stats
from trodden.store.sites import StoredSite
from trodden.store.workspace import Workspace
from trodden.tasks.commands import command_for, offer_of
from trodden.tasks.costs import ONLY_TO_OFFER
from trodden.tasks.drafting import Drafter
from trodden.tasks.judge import judge
from trodden.tasks.lookups import lookups
from trodden.tasks.mentions import mentions_in
from trodden.tasks.offers import nearest_calls
from trodden.tasks.parsing import parse
from trodden.tasks.plans import Plan
from trodden.tasks.question import INNER, Question
from trodden.tasks.shaping import shaped
from trodden.tasks.verdict import Partial, Unanswered, Verdict

MAX_REQUESTS = 16
MAX_PAGES = 10
MAX_OFFERS = 3
_WORTH_TRYING = 1.2
"""How much more than the best plan another may cost, and still be tried once that one has failed."""
_TIED = 0.1
_MOST_SOLVED = 200
_FAULTS_OF_THE_PLAN = frozenset({"input_required", "not_found", "rejected", "graphql_error", "rpc_error", "redirected"})
_FAULTS_OF_THE_ROUTE = frozenset({"forbidden", "schema_mismatch", "upstream_error"})


class Hint(Struct, frozen=True):
    """What is remembered of a plan that worked, so that the next time needs no look-up and no second try."""

    route: str
    things: tuple[Thing, ...] = ()


class _Solved(NamedTuple):
    hint: Hint
    question: Question
    plan: Plan


_solved: WeakKeyDictionary[SiteIndex, dict[str, _Solved]] = WeakKeyDictionary()
"""The plans that answered this process's latest tasks. A task that comes again is then neither parsed nor planned."""


class Planner:
    """It sends only proven reads, and at most about `MAX_REQUESTS` of them."""

    def __init__(self, workspace: Workspace, site: StoredSite, call: Call, hint: Hint | None = None) -> None:
        self.hint: Hint | None = None
        """Set once a plan has answered."""
        self._workspace, self._site, self._call, self._hint = workspace, site, call, hint
        index = index_of(workspace, site)
        self._index, self._solved = index.fork(), _solved.setdefault(index, {})
        self._index.add(hint.things if hint else ())
        self._drafter = Drafter(self._index, call.url)
        self._requests = 0
        self._reasons: dict[str, None] = {}
        self._fetched: dict[str, Result] = {}
        self._refused: set[str] = set()
        self._judged: dict[str, Sequence[Condition]] = {}
        self._unread: list[tuple[Plan, Json]] = []
        self._found: list[Thing] = []
        self._failure: _Stopped | None = None
        """Of the first route that fitted and did not work. Another may yet answer."""

    def answer(self) -> Result:
        """The answer, what the site wants of the caller, or `no_capability` with the calls that come nearest."""
        call, wish = self._call, read_intent(self._call.task).wish
        if wish == "change":
            return self._propose() or self._decline()
        try:
            question, plan, result, verdict = self._repeat() or self._solve(call.task, call.inputs)
        except _Stopped as stop:
            return self._with_plan(stop.result, stop.plan)
        except Unanswered as why:
            if self._failure and not (self._failure.plan.left or self._failure.plan.guessed):
                failure = self._with_plan(self._failure.result, self._failure.plan)
                return replace(failure, offers=self._decline().offers)
            self._reasons[str(why)] = None
            return (self._propose() if wish == "either" else None) or self._decline()
        things = (each for each in plan.things if INNER not in each.names and not each.is_label)
        self.hint = Hint(self._index.id_called(plan.source.route.id), tuple(things))
        if not (question.inner or any(each.is_time for each in question.bounds)):  # Those mean something else later.
            if len(self._solved) >= _MOST_SOLVED:
                self._solved.clear()
            self._solved[self._task_key] = _Solved(self.hint, question, plan)
        if result.pages and not call.options.all_pages:
            result = replace(result, status="succeeded", error=None)  # The caller did not ask for all of the list.
        narrowed = (f"Only {each.name}={as_text(plan.inputs[each.name])} was looked in." for each in plan.assumed)
        result = replace(result, warnings=(*result.warnings, *narrowed))
        is_aside = self._other_list(plan, verdict.path) is not None
        result, flags = shaped(question, plan.source, verdict, result, call.options, is_aside=is_aside)
        return self._with_plan(result, plan, flags)

    def _with_plan(self, result: Result, plan: Plan, flags: Sequence[str] = ()) -> Result:
        route, inputs = self._index.as_called(plan.source.route, plan.inputs)
        command = command_for(route, inputs, flags)
        return replace(result, inputs=inputs, command=command, requests=max(self._requests, result.requests))

    def _propose(self) -> Result | None:
        """Fill the inputs of the write that fits, and ask for approval. Nothing that changes the site is sent."""
        route = next((each for each in self._ranked(must_fit=True)[:1] if each.role == "write"), None)
        if route is None:
            return None
        plan = self._drafter.plan_to_write(route, self._parse(self._call.task), self._call.inputs)
        try:
            return self._with_plan(self._execute(plan), plan)
        except BadInput:
            if plan.inputs == self._call.inputs:
                raise
            return None

    def _decline(self) -> Result:
        self._note_things()
        question = self._parse(self._call.task)
        plans = self._plans(question, self._call.inputs, dearest=2 * ONLY_TO_OFFER)
        nearest = nearest_calls(self._drafter, question, plans, self._judged, self._refused)
        offers = [offer for plan, offer in nearest[: 2 * MAX_OFFERS] if self._is_usable(plan.source.route.id)]
        if len(offers) < MAX_OFFERS:
            known = {each.route for each in offers}
            offers += [offer for route in self._ranked() if (offer := offer_of(route, {})).route not in known]
        why = "; ".join(filter(None, self._reasons)) or "no known route gives that kind of thing"
        return Result.of(
            problem=Problem("no_capability", f"{why}."),
            offers=tuple(offers[:MAX_OFFERS]),
            requests=self._requests,
        )

    def _ranked(self, *, must_fit: bool = False) -> list[Route]:
        matches = rank_routes(self._workspace, self._call.task, self._call.url or self._site.map.site).matches
        routes = (each.route for each in matches if (each.fits or not must_fit) and each.route.role != "sign_in")
        return [each for each in routes if each.id in self._site.map.recipes and self._is_usable(each.id)]

    def _execute(self, plan: Plan, pages: int = 0) -> Result:
        """Call the plan's route, and follow its list over that many pages."""
        options = dataclasses.replace(self._call.options, other_list=self._other_list(plan, plan.source.rows_path))
        if pages and not options.all_pages:
            options = dataclasses.replace(options, all_pages=True, max_pages=pages)
        route, inputs = self._index.as_called(plan.source.route, plan.inputs)
        return execute(self._workspace, Located(self._site, route), inputs, options)

    def _other_list(self, plan: Plan, rows: JsonPath) -> JsonPath | None:
        """The list that has those rows, unless it is the answer's main one or lies within another's rows."""
        recipe, path = self._site.map.recipes[self._index.id_called(plan.source.route.id)], rows[:-1]
        is_a_list = rows[-1:] == (EACH_ITEM,) and WILDCARDS.isdisjoint(path)
        return path if is_a_list and not is_main(recipe, path) else None

    @property
    def _task_key(self) -> str:
        return repr((self._call.task, self._call.url, self._call.inputs))

    def _repeat(self) -> tuple[Question, Plan, Result, Verdict] | None:
        known = self._solved.get(self._task_key)
        if known is None or known.hint != self._hint or not self._is_usable(known.hint.route):
            return None
        found = self._try(known.question, known.plan)
        return found and (known.question, known.plan, *found)

    def _solve(self, words: str, given: Mapping[str, Json]) -> tuple[Question, Plan, Result, Verdict]:
        """Raises Unanswered, or _Stopped where the caller has to act."""
        question = self._parse(words)
        if question.inner:
            self._name_the_answer_to(question.inner)
        tried: set[tuple[str, int]] = set()
        looked_in: set[str] = set()
        while self._requests < MAX_REQUESTS:
            self._note_things()
            question = self._parse(words)
            plans = self._remembered_plans(question, given) or self._plans(question, given)
            known = len(mentions_in(question, self._index))  # A plan is worth judging again once a name is known.
            ready = [each for each in plans if not each.missing]
            ready = [
                each
                for each in ready
                if each.cost <= ready[0].cost + _WORTH_TRYING and (_key(each), known) not in tried
            ]
            lookup = next(
                (each for each in lookups(self._drafter, question, plans) if _key(each) not in looked_in), None
            )
            # Finding the thing is cheaper, and surer, than going through a list for rows that mention it.
            if lookup and (not ready or (lookup.cost == 0 and _lacks_a_thing(ready[0]))):
                looked_in.add(_key(lookup))
                self._fetch(lookup, MAX_PAGES)
            elif ready:
                tried.add((_key(ready[0]), known))
                _check_it_is_the_only_one(ready[0], ready[1:])
                if found := self._try(question, ready[0]):
                    return question, ready[0], *found
            else:
                if plans and _lacks_only_an_input(plans[0]) and not (tried or question.shapes_rows):
                    self._ask_for_inputs(plans[0])
                break
        raise Unanswered

    def _try(self, question: Question, plan: Plan) -> tuple[Result, Verdict] | None:
        is_whole_needed = plan.wants_rows and bool(plan.left or question.bounds or question.counts)
        for pages in (MAX_PAGES,) if is_whole_needed else (0, MAX_PAGES):
            result = self._fetch(plan, pages)
            try:
                if not _has_data(result):
                    self._refused.add(plan.call)
                    self._doubt(plan)
                    raise Unanswered(result.error.message if result.error else "")
                if plan.left:  # The rest of the words may name things that the answer shows.
                    self._note_things()
                mentions = mentions_in(question, self._index) if plan.left else ()
                verdict = judge(question, plan, mentions, result.data, complete=result.complete is not False)
            except Unanswered as why:
                if isinstance(why, Partial) and not pages:
                    continue
                self._judged.setdefault(plan.call, why.where)
                self._reasons[f"{plan.source.route.name}: {str(why).rstrip('.')}"] = None
                break
            return result, verdict
        return None

    def _doubt(self, plan: Plan) -> None:
        """A thing that was deleted and made again has a new id, which a look-up will find."""
        for thing in (each for each in plan.things if plan.is_own and each not in self._found):
            if any(id_kind(as_text(value)) and value in plan.inputs.values() for value in thing.ids.values()):
                self._index.forget(thing)

    def _fetch(self, plan: Plan, pages: int) -> Result:
        """Call the plan's route, once."""
        key = f"{plan.call} {pages} {self._other_list(plan, plan.source.rows_path)}"
        if key not in self._fetched:
            try:
                result = self._execute(plan, pages)
            except BadInput:
                if self._call.inputs and not plan.applied:
                    raise
                result = Result.of(problem=Problem("rejected", "it takes no such value"))
            self._fetched[key] = result
            self._requests += result.requests
            if _has_data(result):
                self._unread.append((plan, result.data))
            elif result.error and result.error.code in _FAULTS_OF_THE_ROUTE:
                self._failure = self._failure or (_Stopped(plan, result) if plan.head or plan.is_own else None)
            elif result.error and result.error.code not in _FAULTS_OF_THE_PLAN:
                raise _Stopped(plan, result)
        return self._fetched[key]

    def _note_things(self) -> None:
        """Add to the index the things in the answers that have come."""
        while self._unread:
            plan, data = self._unread.pop(0)
            self._found += (things := self._index.things_of(plan.source.route, data, plan.inputs))
            self._index.add(things)

    def _ask_for_inputs(self, plan: Plan) -> None:
        """The call itself says what is missing, and has the choices."""
        if (result := self._execute(plan)).status == "input_required":
            raise _Stopped(plan, result)

    def _name_the_answer_to(self, words: str) -> None:
        _, plan, _, verdict = self._solve(words, {})
        row, route = (verdict.rows or [None])[0], plan.source.route
        if route.kind == "page":
            own = {key: cell for key, cell in (row or {}).items() if not key.endswith("_url")}
            things = self._index.things_of(route, {"records": {"rows": [own]}}, plan.inputs)
        else:
            scope = {scope_key(each.key): plan.inputs[each.name] for each, _ in plan.applied}
            things = [thing for thing in [thing_of(plan.source, row, scope)] if thing]
        if not things:
            raise Unanswered
        self._index.add([replace(things[0], names=(INNER,))])

    def _parse(self, words: str) -> Question:
        question = parse(self._index.respelled(words), self._index.has_a_thing_named, datetime.now().astimezone())
        for noun, term in pairwise(tuple(question.terms)):  # "The user ines" has no plural.
            things = self._index.named(term.words) if term.is_plural and noun.phrase == term.phrase else ()
            if any(term.text in each.names and noun.word in each.kinds for each in things):
                question.terms[term.at] = term._replace(is_name=True)
        return question

    def _remembered_plans(self, question: Question, given: Mapping[str, Json]) -> list[Plan]:
        """Before anything is sent, the complete plans of the route that worked last time. They spare planning all."""
        if self._hint is None or self._fetched or not self._is_usable(self._hint.route):
            return []
        mentions = mentions_in(question, self._index)
        sources = (each for each in self._index.sources if self._is_remembered(each) and each.route.only_reads)
        plans = (plan for source in sources for plan in self._drafter.plans_of(source, question, mentions, given))
        return sorted((each for each in plans if each.cost <= ONLY_TO_OFFER and not each.missing), key=_cost)

    def _plans(self, question: Question, given: Mapping[str, Json], dearest: float = ONLY_TO_OFFER) -> list[Plan]:
        """The cheapest first, and before those the one that worked last time."""
        mentions = mentions_in(question, self._index)
        plans = [
            plan for source in self._index.sources for plan in self._drafter.plans_of(source, question, mentions, given)
        ]
        plans = sorted(
            (
                each
                for each in plans
                if each.cost <= dearest and (each.source.route.only_reads or dearest > ONLY_TO_OFFER)
            ),
            key=_cost,
        )
        usable = {id_ for id_ in {each.source.route.id for each in plans} if self._is_usable(id_)}
        known = next((each for each in plans if self._is_remembered(each.source)), None)
        return sorted((each for each in plans if each.source.route.id in usable), key=lambda each: each is not known)

    def _is_remembered(self, source: Source) -> bool:
        return self._hint is not None and self._index.id_called(source.route.id) == self._hint.route

    def _is_usable(self, route: str) -> bool:
        return route_stats.of_route(self._workspace, self._site.map.site, self._index.id_called(route)).usable


class _Stopped(Exception):
    """The site wants something of the caller, or is failing, so no other plan would do better."""

    def __init__(self, plan: Plan, result: Result) -> None:
        self.plan, self.result = plan, result


def _check_it_is_the_only_one(plan: Plan, others: Sequence[Plan]) -> None:
    """Raises Unanswered if the words fit another thing of the same name, or another kind of thing, as well."""
    for other in (each for each in others if abs(each.cost - plan.cost) <= _TIED):
        named = [{each.name: split_words(as_text(p.inputs[each.name])) for each, _ in p.applied} for p in (plan, other)]
        is_an_alias = _is_numbered(plan) != _is_numbered(other)  # `/12/` and `/opening-hours/`
        if (
            other.source is plan.source
            and named[0] != named[1]
            and named[0].keys() == named[1].keys()
            and not is_an_alias
        ):
            raise Unanswered("several things go by that name")
        kinds = plan.source.kind, other.source.kind
        are_kin = kinds[0] != kinds[1] and kinds[0][-1:] == kinds[1][-1:] and min(map(len, kinds)) > 1
        if are_kin and not (plan.is_own or plan.source.route.document):
            raise Unanswered(f"it could mean {' '.join(kinds[0])}s or {' '.join(kinds[1])}s")


def _is_numbered(plan: Plan) -> list[bool]:
    return [as_text(plan.inputs[each.name]).isdecimal() for each, _ in plan.applied]


def _lacks_only_an_input(plan: Plan) -> bool:
    """One thing is no answer to a plural, whichever the caller would choose."""
    gives_rows = plan.source.is_list or (
        plan.source.is_page and (bool(plan.source.row_routes) or not plan.source.is_item)
    )
    return bool(plan.missing) and not plan.left and (gives_rows or not plan.wants_rows)


def _lacks_a_thing(plan: Plan) -> bool:
    """Whether it leaves a name over, or sends one as an id that is written as a person's or a title is."""
    return any(term.is_name for term in plan.left) or any(term.text.istitle() for term in plan.guessed)


def _has_data(result: Result) -> bool:
    return result.ok or (result.pages is not None and result.error is not None and result.error.code == "incomplete")


def _cost(plan: Plan) -> float:
    return plan.cost


def _key(plan: Plan) -> str:
    return repr((plan.source.route.id, plan.source.path, plan.inputs, [term.text for term in plan.left]))
