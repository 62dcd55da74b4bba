"""Replaying a site's reads, to see which still work and how their answers have drifted."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from trodden.model.errors import BadInput
from trodden.model.route import Inputs, Route
from trodden.replay.asking.settling import as_given
from trodden.replay.execute import execute_exactly
from trodden.replay.outcome import Outcome, Problem
from trodden.replay.terms import Terms
from trodden.sites.catalog import Located, in_order
from trodden.store.sites import StoredSite
from trodden.store.workspace import Workspace

_EARLIER_INPUTS_TRIED = 3


class Verdict(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    ok: bool
    http_status: int | None
    drift: tuple[str, ...]
    input: Literal["last", "earlier"]
    """Which recorded input it was called with: an earlier one where the last one's object is gone."""
    error: Problem | None
    milliseconds: float


def verify(workspace: Workspace, site: StoredSite, terms: Terms | None = None) -> Iterator[Verdict]:
    """No write is sent, other than to sign in. The sign-in page is left out, since it turns a user who is in away."""
    sign_ins = {(route.origin, route.path) for route in site.map.routes if route.role == "sign_in"}
    for route in in_order(filter(is_verifiable, site.map.live_routes)):
        if route.kind != "page" or (route.origin, route.path) not in sign_ins:
            yield _verdict(workspace, Located(site, route), terms or Terms())


def is_verifiable(route: Route) -> bool:
    """Whether it is a read that has a recorded success to live up to."""
    was_seen = route.seen > 0 or route.provenance == "registry"
    return was_seen and route.only_reads and not route.disabled and not route.withdrawn and route.success is not None


def _verdict(workspace: Workspace, located: Located, terms: Terms) -> Verdict:
    last, *earlier = list(reversed(located.route.examples)) or [{}]
    outcome = _replay(workspace, located, last, terms)
    for example in earlier[:_EARLIER_INPUTS_TRIED] if outcome.error and outcome.error.code == "not_found" else ():
        if (other := _replay(workspace, located, example, terms)).ok:
            return _as_verdict(located.route, other, "earlier")
    return _as_verdict(located.route, outcome, "last")


def _replay(workspace: Workspace, located: Located, example: Inputs, terms: Terms) -> Outcome:
    try:
        return execute_exactly(workspace, located, as_given(example), terms)
    except BadInput as error:
        problem = Problem("rejected", str(error))
        return Outcome(status="failed", route=located.route.id, http_status=None, data=None, error=problem)


def _as_verdict(route: Route, outcome: Outcome, which: Literal["last", "earlier"]) -> Verdict:
    return Verdict(
        id=route.id,
        name=route.name,
        ok=outcome.ok,
        http_status=outcome.http_status,
        drift=outcome.drift,
        input=which,
        error=outcome.error,
        milliseconds=outcome.milliseconds,
    )
