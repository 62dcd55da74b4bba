"""Starting, reading, answering and cancelling runs. Those that take `wait` return early once the run ends or pauses."""

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from trodden.auth.logins import list_logins
from trodden.model.errors import BadInput, Conflict, NotFound, TroddenError
from trodden.model.urls import site_of
from trodden.replay.select import read_paths
from trodden.service.principals import Principal
from trodden.service.runs import questions
from trodden.service.runs.attempts import Attempt, attempt_at, attempts_in
from trodden.service.runs.records import Record, StaleRevision, find_record, load_record, save
from trodden.service.runs.requests import Responses, RunRequest
from trodden.service.runs.transports import CANCELLED
from trodden.service.runs.views import Run, RunError, new_run, now
from trodden.service.tools import locate
from trodden.sites.catalog import Located
from trodden.store import runs
from trodden.store.holders import has_died
from trodden.store.rows import new_id
from trodden.store.workspace import Workspace

WAIT_SECONDS = 25
MOST_AT_ONCE = 200
"""For one workspace in one process. Each working run has a thread."""
MOST_RESTARTS = 2

_LOOK_SECONDS = 0.05
_INTERRUPTED = RunError("interrupted", "The daemon stopped while the run worked. Nothing was changed: start it again.")
_LOST = RunError("interrupted", "The daemon stopped while the write was on its way. Look before you repeat it.")
_EXPIRED = RunError("expired", "The run's question went unanswered for a day. Start it again.")


class QuotaExceeded(TroddenError):
    code = "quota_exceeded"
    http_status = 402


class TooManyRuns(TroddenError):
    code = "too_many_runs"
    http_status = 429


class KeyReused(Conflict):
    code = "idempotency_conflict"


class Quarantined(Conflict):
    code = "tool_quarantined"


def start_run(
    principal: Principal,
    request: RunRequest,
    *,
    located: Located | None = None,
    wait: float = WAIT_SECONDS,
    notes: Mapping[str, str] = {},
) -> Run:
    """Start a run, or return the one that has its idempotency key. `notes` go into its first event.

    `located` saves looking up the capability.
    """
    workspace, key = principal.workspace, request.idempotency_key
    record = _new_record(principal, request, notes)
    if key and (twin := find_record(workspace, record.run.run_id)):
        return _same_run(principal, twin, record, wait)
    if located := _checked(workspace, request, located):
        record.pin(located)
    attempt = Attempt(principal, record)
    if key or runs.quota_of(workspace) is not None:
        with workspace.transaction():
            if not (twin := find_record(workspace, record.run.run_id)):
                check_quota(workspace)
                save(workspace, record)
        if twin:
            return _same_run(principal, twin, record, wait)
    attempt.start(located)
    return _awaited(attempt, wait)


def get_run(principal: Principal, run_id: str, *, wait: float = 0) -> Run:
    deadline = time.monotonic() + wait
    while (run := _current(principal, run_id).run).status == "working" and (left := deadline - time.monotonic()) > 0:
        if attempt := attempt_at(principal.workspace, run_id):
            attempt.wait(left, until=lambda: attempt.client.pending)
            return load_record(principal.workspace, run_id).run
        time.sleep(_LOOK_SECONDS)
    return run


def respond(principal: Principal, run_id: str, responses: Responses, *, wait: float = WAIT_SECONDS) -> Run:
    """Answer a paused run, which then goes on. Of two callers who answer at once, one gets StaleRevision."""
    workspace, record = principal.workspace, _current(principal, run_id)
    with workspace.transaction():
        answered = questions.take_responses(workspace, record, responses, principal.id)
        if record.run.status != "working":
            save(workspace, record)
            return record.run
        check_quota(workspace)
        attempt = Attempt(principal, record, answered=answered)
        save(workspace, record)
    attempt.start()
    return _awaited(attempt, wait)


def cancel_run(principal: Principal, run_id: str) -> Run:
    """Cancel a run. One whose write is on its way goes on, to say what became of that."""
    workspace = principal.workspace
    with workspace.transaction():
        record = load_record(workspace, run_id)
        if record.run.phase != "finished" and not record.run.effect_in_flight:
            record.run.finish("cancelled", RunError("cancelled", CANCELLED))
            save(workspace, record)
    if attempt := attempt_at(workspace, run_id):
        attempt.stop()
    return get_run(principal, run_id, wait=1)


def _new_record(principal: Principal, request: RunRequest, notes: Mapping[str, str]) -> Record:
    name, key = principal.workspace.name, request.idempotency_key
    request = replace(request, idempotency_key=None)
    run = new_run(f"run_{_hash([name, key])[:32]}" if key else new_id("run"), name, principal.id)
    run.note("RunAccepted", actor=principal.id, **notes)
    inputs = dict(request.input)
    return Record(
        run=run,
        request=replace(request, input={}),
        request_hash=_hash(request),
        inputs=inputs,
        approved=request.approve,
    )


def _checked(workspace: Workspace, request: RunRequest, located: Located | None) -> Located | None:
    """Raises for what can be refused before a run exists. Returns the route, where the request names one."""
    if bool(request.task) == bool(request.capability):
        raise BadInput("Give a `task` in words or a `capability` by its id, and not both.")
    read_paths(request.paths)
    for url in filter(None, (request.target_url, *(request.allowed_destinations or ()))):
        site_of(url)
    if request.account_refs and not set(request.account_refs) <= {login.ref for login in list_logins(workspace)}:
        raise NotFound("The vault has no login under one of `accountRefs`. GET /api/v1/logins lists them.")
    if sum(each.principal.workspace is workspace for each in attempts_in(workspace.store)) >= MOST_AT_ONCE:
        raise TooManyRuns(f"This workspace has {MOST_AT_ONCE} runs at work. Wait for one to end, or cancel it.")
    located = located or (locate(workspace, request.capability) if request.capability else None)
    if located and located.route.disabled:
        raise Quarantined(f"{located.route.name} is disabled. `trodden edit {located.route.id} --enable` turns it on.")
    return located


def check_quota(workspace: Workspace) -> None:
    """Raise if the quota is used up. Runs at work count too, so that many at once cannot overdraw it."""
    remaining = runs.usage_of(workspace).remaining
    if remaining is not None and remaining <= runs.count_working(workspace):
        raise QuotaExceeded("This month's quota is used up. The operator can raise it with `trodden keys quota`.")


def _same_run(principal: Principal, earlier: Record, later: Record, wait: float) -> Run:
    if earlier.request_hash != later.request_hash:
        raise KeyReused("That idempotency key belongs to a different request. Give each request a key of its own.")
    return get_run(principal, earlier.run.run_id, wait=wait)


def _awaited(attempt: Attempt, seconds: float) -> Run:
    attempt.wait(seconds, until=lambda: attempt.client.pending)
    if attempt.refusal:
        raise attempt.refusal
    if attempt.was_saved:
        return attempt.record.run
    return load_record(attempt.principal.workspace, attempt.record.run.run_id).run


def _current(principal: Principal, run_id: str) -> Record:
    """The run, after what time or a crash has done to it."""
    record = load_record(principal.workspace, run_id)
    if any(requirement.expiration < now() for requirement in record.run.open_requirements):
        record.run.finish("expired", _EXPIRED)
    elif record.run.status != "working" or not (has_died(record.holder) or record.due_at < time.time()):
        return record
    elif record.run.effect_in_flight or record.restarts >= MOST_RESTARTS:
        record.run.finish("failed", _LOST if record.run.effect_in_flight else _INTERRUPTED)
    with suppress(StaleRevision):
        if record.run.status == "working":
            _restart(principal, record)
        else:
            save(principal.workspace, record)
    return load_record(principal.workspace, run_id)


def _restart(principal: Principal, record: Record) -> None:
    """Start an abandoned run again. Its approval lapses, since that may have been given long ago."""
    record.restarts, record.approved = record.restarts + 1, False
    record.run.note("DecisionRecorded", decision="restarted")
    attempt = Attempt(principal, record)
    save(principal.workspace, record)
    attempt.start()


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
