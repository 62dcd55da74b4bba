"""Replaying a site's reads, to see which still work and how their answers have drifted."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from trodden.engine.errors import Problem
from trodden.engine.recipe import Given
from trodden.model.errors import BadInput
from trodden.model.route import Inputs, Route
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute_exactly
from trodden.replay.result import Result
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


def verify(workspace: Workspace, site: StoredSite, options: CallOptions | None = None) -> Iterator[Verdict]:
    """No write is sent, other than to sign in. The sign-in page is left out, since it turns a user who is in away."""
    sign_ins = {(route.origin, route.path) for route in site.map.routes if route.role == "sign_in"}
    for route in in_order(filter(is_verifiable, site.map.live_routes)):
        if route.kind != "page" or (route.origin, route.path) not in sign_ins:
            yield _verdict(workspace, Located(site, route), options or CallOptions())


def is_verifiable(route: Route) -> bool:
    """Whether it is a read that has a recorded success to live up to."""
    was_seen = route.seen > 0 or route.provenance == "registry"
    return was_seen and route.only_reads and not route.disabled and not route.withdrawn and route.success is not None


def recorded_inputs(located: Located, example: Inputs) -> Given:
    """A recorded call's inputs, but for those that the recipe makes or chooses itself."""
    own = {each.slot for each in located.site.map.recipes[located.route.id].inputs if each.source == "generated"}
    given: Given = {(place, name): value for place, named in example.items() for name, value in named.items()}
    return {slot: value for slot, value in given.items() if slot not in (*own, ("header", "accept"))}


def _verdict(workspace: Workspace, located: Located, options: CallOptions) -> Verdict:
    last, *earlier = list(reversed(located.route.examples)) or [{}]
    result = _replay(workspace, located, last, options)
    for example in earlier[:_EARLIER_INPUTS_TRIED] if result.error and result.error.code == "not_found" else ():
        if (other := _replay(workspace, located, example, options)).ok:
            return _as_verdict(located.route, other, "earlier")
    return _as_verdict(located.route, result, "last")


def _replay(workspace: Workspace, located: Located, example: Inputs, options: CallOptions) -> Result:
    try:
        return execute_exactly(workspace, located, recorded_inputs(located, example), options)
    except BadInput as error:
        return Result.of(None, Problem("rejected", str(error)), route=located.route.id)


def _as_verdict(route: Route, result: Result, which: Literal["last", "earlier"]) -> Verdict:
    return Verdict(
        id=route.id,
        name=route.name,
        ok=result.ok,
        http_status=result.http_status,
        drift=result.drift,
        input=which,
        error=result.error,
        milliseconds=result.milliseconds,
    )
