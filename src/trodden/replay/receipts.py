"""Writing down a call in one transaction: its receipt, what it says of the route, and what the vault gave and got."""

import hashlib
import time
from functools import partial

from msgspec.structs import replace

from trodden.engine.answers import Reply
from trodden.engine.http import Request
from trodden.model.route import Route
from trodden.replay.credentials import VaultCredentials
from trodden.replay.result import Result
from trodden.store import cache, receipts, route_stats, vault
from trodden.store.route_stats import RouteStats
from trodden.store.workspace import Workspace

WEIGHT_OF_A_CALL = 0.25
WEIGHT_OF_FEEDBACK = 0.4
SCORE_WITH_DRIFT = 0.6

_ROUTES_FAULT = frozenset(
    {"unreachable", "timeout", "connection_lost", "redirect_loop", "challenge", "upstream_error", "schema_mismatch"}
)
_ROUTES_OR_INPUTS_FAULT = frozenset({"not_found", "rejected", "graphql_error", "rpc_error", "redirected", "too_large"})


def record(
    workspace: Workspace,
    route: Route,
    result: Result,
    credentials: VaultCredentials,
    request: Request | None,
    reply: Reply | None,
    *,
    had_inputs: bool,
) -> str:
    """Write the call down, and return its receipt's id. `request` is the route's own, if it came to that."""
    cost = route.browser_cost
    call = receipts.Call(
        at=time.time(),
        site=route.site,
        route=route.id,
        status=result.status,
        code=result.error.code if result.error else "",
        http_status=result.http_status or 0,
        request_hash=_hash(workspace, f"{request.method} {request.url}\n".encode() + request.body) if request else "",
        answer_hash=_hash(workspace, reply.response.body) if reply else "",
        pointers=" ".join(sorted(secret.pointer for secret in credentials.used.values())),
        requests=result.requests,
        milliseconds=result.milliseconds,
        transferred_bytes=result.transferred_bytes,
        browser_milliseconds=cost.milliseconds if cost else 0,
        browser_bytes=cost.transferred_bytes if cost else 0,
    )
    with workspace.transaction(durable=route.role != "read"):
        # The cookies that come with a refusal are a stranger's, and must not replace a login.
        if result.status != "sign_in_required":
            credentials.save(route.id)
        vault.note_use(workspace, credentials.used.values(), route.id)
        if request:
            after = partial(_after, route=route, result=result, had_inputs=had_inputs)
            route_stats.change(workspace, route.site, route.id, after)
        if request and route.role == "write":
            cache.drop_answers(workspace, route.site)
        return receipts.append(workspace, call)


def give_feedback(workspace: Workspace, route: Route, *, good: bool) -> RouteStats:
    """Rate a route. A wrong answer also leaves the cache, so that it is not given again."""

    def rated(old: RouteStats) -> RouteStats:
        return replace(old, reliability=_averaged(old.reliability, float(good), WEIGHT_OF_FEEDBACK))

    with workspace.transaction():
        if not good:
            cache.drop_answers(workspace, route.site)
        return route_stats.change(workspace, route.site, route.id, rated)


def _after(old: RouteStats, route: Route, result: Result, *, had_inputs: bool) -> RouteStats:
    now, problem = time.time(), result.error
    new = replace(old, calls=old.calls + 1, last_called_at=now, last_code=problem.code if problem else "")
    if problem is None:
        reliability = _averaged(old.reliability, SCORE_WITH_DRIFT if result.drift else 1, WEIGHT_OF_A_CALL)
        new = replace(new, successes=old.successes + 1, reuses=old.reuses + (route.provenance == "registry"))
        return replace(new, reliability=reliability, failures_in_a_row=0, drift=result.drift)
    if problem.retry_after:
        new = replace(new, retry_at=now + problem.retry_after)
    if _is_the_routes_fault(route, problem.code, had_inputs=had_inputs):
        reliability = _averaged(old.reliability, 0, WEIGHT_OF_A_CALL)
        return replace(new, reliability=reliability, failures_in_a_row=old.failures_in_a_row + 1, drift=result.drift)
    return new


def _is_the_routes_fault(route: Route, code: str, *, had_inputs: bool) -> bool:
    is_a_pages_complaint = route.wrapper is not None and code == "schema_mismatch"  # It may come with status 200.
    if code in _ROUTES_OR_INPUTS_FAULT or is_a_pages_complaint:
        return not had_inputs
    return code in _ROUTES_FAULT


def _averaged(average: float, score: float, weight: float) -> float:
    return round(average + weight * (score - average), 4)


def _hash(workspace: Workspace, content: bytes) -> str:
    """Keyed, because a plain hash of a short request gives it away to anyone who guesses."""
    return workspace.digest(hashlib.sha256(content).hexdigest())
