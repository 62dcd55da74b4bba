"""Calling one route. The CLI, REST, MCP and the resolve ladder all come through `execute`."""

import dataclasses
import math
import time
from collections.abc import Mapping

from msgspec.structs import replace

from trodden.model.errors import BadInput, NotAllowed
from trodden.model.jsonpath import Json
from trodden.model.route import Route
from trodden.replay.answers.masking import shown_of
from trodden.replay.answers.reading import Reading
from trodden.replay.answers.select import read_paths, select
from trodden.replay.asking.fields import Given, field_at
from trodden.replay.asking.settling import Settled
from trodden.replay.auth.keyring import Keyring
from trodden.replay.caller import Caller
from trodden.replay.courier import Courier
from trodden.replay.endings import status_for, told
from trodden.replay.filling import Filling
from trodden.replay.line import Line
from trodden.replay.outcome import Choice, Halt, Outcome, Pages, Preview, Problem
from trodden.replay.paging import Pager, Step
from trodden.replay.records import ledger
from trodden.replay.terms import Terms
from trodden.replay.wire.messages import NotSent
from trodden.sites.catalog import Located
from trodden.store import route_stats
from trodden.store.workspace import Workspace


def execute(workspace: Workspace, located: Located, inputs: Mapping[str, Json], terms: Terms | None = None) -> Outcome:
    """Inputs go by the names of `asking.fields.fields_of`, as JSON values or as a person types them.

    Raises BadInput for an input that is unknown or cannot be sent, and NotAllowed for a disabled route. Whatever the
    site does ends in an outcome. One that says what is missing has changed nothing: call again with it.
    """
    call = Call(workspace, located, terms or Terms())
    call.filling.take(inputs)
    return call.run()


def execute_exactly(workspace: Workspace, located: Located, given: Given, terms: Terms) -> Outcome:
    """With values that were recorded or that the site handed out, which need no checking and are no names."""
    call = Call(workspace, located, terms)
    call.filling.given = dict(given)
    call.filling.takes_names = False
    return call.run()


class Call:
    def __init__(self, workspace: Workspace, located: Located, terms: Terms) -> None:
        site, route = located
        _check_callable(route)
        self._started = time.perf_counter()
        self._workspace, self._site, self._route, self._terms = workspace, site, route, terms
        self._selected = read_paths(terms.select)
        self._keyring = Keyring(workspace, route.site, opened=site.trusted and terms.sender.may_use_vault)
        self._line = Line(self._keyring, terms if site.trusted else dataclasses.replace(terms, public_only=True))
        self._courier = Courier(site.map, self._line, trusted=site.trusted)
        self._caller = Caller(workspace, self._courier)
        self.filling = Filling(self._caller, route, offline=terms.dry_run)
        self._settled = Settled()
        self._reading: Reading | None = None
        self._pages: Pages | None = None
        self._preview: Preview | None = None
        self._dispatched = False

    def run(self) -> Outcome:
        try:
            outcome = self._outcome(self._perform())
        except Halt as halt:
            self._dispatched &= not isinstance(halt, NotSent)
            masked = [replace(each, choices=self._masked_choices(each.choices)) for each in halt.missing]
            outcome = replace(self._outcome(halt.problem), missing=tuple(masked))
        if not self._line.requests:
            return outcome
        route = self._route
        receipt = ledger.record(
            self._workspace,
            route,
            outcome,
            self._keyring,
            request=self._courier.sent.get(route.id),
            response=self._reading.response if self._reading else None,
            had_inputs=bool(self.filling.given) or "{" in route.path,
        )
        return replace(outcome, receipt=receipt)

    def _perform(self) -> Problem | None:
        route, terms = self._route, self._terms
        if not terms.dry_run:
            self._check_way_is_clear()
        self._settled = self.filling.complete()
        if terms.dry_run or (route.role == "write" and not terms.approve):
            self._preview = self._courier.preview(route, self._settled.values)
            if terms.dry_run:
                return None
            raise Halt("approval_required", "This changes something on the site. Check the request, then approve it.")
        if route.role == "read":
            return self._read()
        self._reading = self._caller.write(route, self._settled.values, self.filling.given, self._dispatch)
        return self._reading.problem

    def _check_way_is_clear(self) -> None:
        route = self._route
        if not self._terms.sender.may_use_vault and self._site.trusted and self._courier.ties(route).surely_needs_login:
            raise Halt("login_required", "The route needs a login.")
        wait = route_stats.of_route(self._workspace, route.site, route.id).retry_at - time.time()
        if wait > 0:
            seconds = math.ceil(wait)
            raise Halt("rate_limited", f"The site asked not to be called for another {seconds} s.", retry_after=seconds)

    def _read(self) -> Problem | None:
        route, filling = self._route, self.filling
        self._reading = self._caller.read(route, self._settled.values, filling.given)
        code = self._reading.problem.code if self._reading.problem else None
        if code in {"not_found", "rejected", "graphql_error", "redirected"} and filling.take_ids_for_names():
            self._settled = filling.complete()
            self._reading = self._caller.read(route, self._settled.values, filling.given)
        elif code in {"rejected", "graphql_error"} and self._settled.left_out:
            raise filling.lacking(self._settled.left_out, "The site rejected the call without its usual filters. ")
        if self._reading.problem or not self._terms.all_pages:
            return self._reading.problem
        step = Step(route, self._settled.values)
        pager = Pager(self._caller, self._reading, step, filling.given, self._terms.max_pages)
        self._reading.data = pager.joined()
        self._pages = pager.pages
        return pager.problem

    def _dispatch(self) -> None:
        if self._terms.before_write:
            self._terms.before_write()
        self._dispatched = True

    def _outcome(self, problem: Problem | None) -> Outcome:
        reading = self._reading
        if problem:
            problem = told(problem, self._site, self._route, self._keyring, self._caller.sign_in)
        status = status_for(problem, reading, dispatched=self._dispatched) if problem else "succeeded"
        if status == "outcome_unknown" and problem:
            problem = replace(
                problem, message=f"{problem.message} The write may have been made: look before you repeat it."
            )
        mask = self._keyring.mask()
        data = mask(_shown(reading, failed=problem is not None and self._pages is None))
        data, unmatched = select(data, self._selected if reading and not problem else {})
        return Outcome(
            status="dry_run" if self._terms.dry_run and not problem else status,
            route=self._route.id,
            http_status=reading.response.status if reading else None,
            data=data,
            error=problem,
            request=self._preview,
            assumed=mask(self._assumed()),
            verified=bool(reading and reading.verified and not problem),
            drift=reading.drift if reading else (),
            pages=self._pages,
            select_missing=unmatched,
            requests=self._line.requests,
            milliseconds=round(1000 * (time.perf_counter() - self._started), 1),
            transferred_bytes=self._line.transferred_bytes,
        )

    def _assumed(self) -> dict[str, Json]:
        settled, fetched = self._settled, self._courier.ties(self._route).fetched
        recorded = {slot: value for slot, value in settled.assumed.items() if slot not in fetched}
        assumed = recorded | dict.fromkeys(settled.left_out) | self.filling.found
        return {field_at(self._route, slot).name: value for slot, value in assumed.items()}

    def _masked_choices(self, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
        mask = self._keyring.mask()
        return tuple(Choice(*mask([choice.value, choice.label])) for choice in choices)


def _check_callable(route: Route) -> None:
    if route.disabled:
        raise NotAllowed(f"{route.name} is disabled. Turn it on with `trodden edit {route.id} --enable`.")
    if route.kind == "socket":
        raise BadInput(f"{route.name} is a WebSocket or an event stream, which trodden lists but does not call.")


def _shown(reading: Reading | None, *, failed: bool) -> Json:
    """Of an error page, only what it says."""
    if reading is None or reading.page is None:
        return reading.data if reading else None
    if failed:
        return {"title": reading.page.title, "text": reading.page.text}
    return shown_of(reading.page, reading.data)
