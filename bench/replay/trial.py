"""The checks on one running application, with a workspace that has learned its first visit."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

from bench.apps import App
from bench.replay.cases import Case, inputs_for, route_for
from bench.replay.oracle import Oracle, agrees, is_empty
from trodden.config.settings import Environment
from trodden.content.spelling import string_format
from trodden.engine.errors import Problem
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute, execute_exactly
from trodden.replay.result import Result
from trodden.replay.verify import is_verifiable, recorded_inputs, verify
from trodden.sites.catalog import Located, find_site
from trodden.store import sites
from trodden.store.workspace import Store, Workspace

TIMED_CALLS = 15


@dataclass
class Tally:
    passed: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}" if self.total else "-"


@dataclass
class Trial:
    app: App
    home: Path
    tallies: dict[str, Tally] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    added_milliseconds: list[float] = field(default_factory=list)
    private_routes: list[Route] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.workspace = Store(Environment(home=self.home)).workspace()
        self.site = find_site(self.workspace, self.app.origin)

    def replay_reads(self) -> None:
        for verdict in verify(self.workspace, self.site):
            self._count("reads", verdict.ok, f"{verdict.name}: {verdict.error}")

    def open_new_objects(self, cases: dict[str, list[Case]], oracle: Oracle) -> None:
        for operation, found in cases.items():
            faults = [self._fault_with(case, oracle) for case in found]
            if checked := [fault for fault in faults if fault is not None]:
                self._count("new objects", not any(checked), f"{operation}: {max(checked)}")
            else:
                self.notes.append(f"not counted: {operation}: the visit removed its objects again")

    def ask_for_nonsense(self, cases: dict[str, list[Case]]) -> None:
        for operation, (case, *_) in cases.items():
            if route := route_for(case, self.site.map.live_routes):
                outcome = self._execute(route, _with_nonsense(inputs_for(case, route), case.ids))
                self._count(
                    "nonsense", not outcome.ok or is_empty(outcome.data), f"{operation}: {str(outcome.data)[:200]}"
                )

    def call_signed_out(self) -> None:
        """A success is false unless it is the answer that a signed-in user gets too."""
        stranger = self.workspace.store.workspace("stranger")
        sites.save_site(stranger, self.site.map)
        for route in filter(is_verifiable, self.site.map.live_routes):
            before, outcome, after = (self._replay(who, route) for who in (self.workspace, stranger, self.workspace))
            if before.ok:
                is_true = not outcome.ok or agrees(outcome.data, before.data, after.data)
                self._count("signed out", is_true, f"{route.signature}: {str(outcome.data)[:200]}")
            if before.ok and outcome.status == "sign_in_required":
                self.private_routes.append(route)

    def call_after_wipe(self) -> None:
        """The application has started afresh, so the call must be one that names none of its old objects."""
        if self.private_routes:
            route = min(self.private_routes, key=lambda each: (self._ids(each), each.method == "GET", len(each.params)))
            outcome = self._replay(self.workspace, route)
            self._count("signs in", outcome.ok and outcome.requests > 1, f"{route.signature}: {outcome}"[:400])

    def _ids(self, route: Route) -> int:
        return sum(each.names_object for each in self.site.map.recipes[route.id].inputs)

    def _fault_with(self, case: Case, oracle: Oracle) -> str | None:
        """Empty if there is none, and None if the case cannot be judged."""
        if (request := oracle.request(case.exchange)) is None:
            return None
        if (route := route_for(case, self.site.map.live_routes)) is None:
            return f"no learned route covers {case.path}"
        inputs = inputs_for(case, route)
        right = partial(oracle.data, self.site.map.recipes[route.id], request, inputs.values())
        before, outcome = right(), self._execute(route, inputs)
        if not outcome.ok:
            return f"{case.path} as {route.signature}: {outcome.error}"
        if not agrees(outcome.data, before, right()):
            return f"{case.path} as {route.signature}: another answer than the application's own"
        if route.kind == "api":
            pairs = [
                (_timed(lambda: self._execute(route, inputs)), _timed(lambda: oracle.client.send(request)))
                for _ in range(TIMED_CALLS)
            ]
            self.added_milliseconds.append(median(ours - bare for ours, bare in pairs))
        return ""

    def _execute(self, route: Route, inputs: dict[str, Json]) -> Result:
        try:
            return execute(self.workspace, Located(self.site, route), inputs)
        except BadInput as error:
            return Result(
                status="failed", route=route.id, http_status=None, data=None, error=Problem("rejected", str(error))
            )

    def _replay(self, workspace: Workspace, route: Route) -> Result:
        located = Located(self.site, route)
        return execute_exactly(workspace, located, recorded_inputs(located, route.examples[-1]), CallOptions())

    def _count(self, check: str, passed: bool, fault: str) -> None:
        tally = self.tallies.setdefault(check, Tally())
        tally.passed, tally.total = tally.passed + passed, tally.total + 1
        if not passed:
            self.notes.append(f"{check}: {fault}")


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def _has_parts(value: Json) -> bool:
    return isinstance(value, str) and "/" in value


def _with_nonsense(value: Json, ids: frozenset[str]) -> Json:
    """Each id keeps its type and format, so that it reaches the application."""
    if isinstance(value, dict):
        return {key: _with_nonsense(child, ids) for key, child in value.items()}
    if isinstance(value, list):
        return [_with_nonsense(child, ids) for child in value]
    if str(value) not in ids:  # A learned parameter may span several of the server's.
        return "/".join(_with_nonsense(part, ids) for part in value.split("/")) if _has_parts(value) else value
    if str(value).removeprefix("-").isdecimal():
        return type(value)(987_654)
    return "00000000-0000-4000-8000-000000000000" if string_format(str(value)) == "uuid" else "no-such-thing"
