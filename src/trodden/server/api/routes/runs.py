"""Runs, and client egress."""

from typing import Annotated, Literal

from fastapi import Header, Query
from msgspec import Struct

from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Reply, Router
from trodden.server.api.unbrowse import RunBody
from trodden.service.principals import Principal
from trodden.service.runs import egress, lifecycle
from trodden.service.runs.egress import Report, Step
from trodden.service.runs.requests import Responses
from trodden.service.runs.views import Event, Run

router = Router(prefix="/api/v1", tags=["runs"])

IdempotencyKey = Annotated[str | None, Header(max_length=8000)]

_GOES_ON: dict[int | str, dict[str, str]] = {202: {"description": "The run works on, or waits for its caller"}}


class Events(Struct, frozen=True):
    events: list[Event]


class Closed(Struct, frozen=True):
    egress_id: str
    status: Literal["closed"]


@router.post("/runs", responses=_GOES_ON)
def start_run(principal: Caller, body: RunBody, idempotency_key: IdempotencyKey = None) -> Reply[Run | Step]:
    """Start a run, of a task in words or of a capability.

    Answers when the run ends or pauses, or after 25 s. A run that failed is no HTTP error. With `egress` set to
    `client`, the answer may be a step: requests for the caller to send.
    """
    return _told(principal, lifecycle.start_run(principal, body.as_request(idempotency_key), notes=body.notes))


@router.get("/runs/{run_id}")
def get_run(principal: Caller, run_id: str, wait: Annotated[float, Query(ge=0, le=60)] = 0) -> Run:
    """Read a run.

    While it works, the answer is held back for up to `wait` seconds.
    """
    return lifecycle.get_run(principal, run_id, wait=wait)


@router.post("/runs/{run_id}/responses", responses=_GOES_ON)
def respond(principal: Caller, run_id: str, body: Responses) -> Reply[Run | Step]:
    """Answer a paused run's requirements.

    The run goes on, and the answer is as for starting it. A stale revision gets a 409.
    """
    return _told(principal, lifecycle.respond(principal, run_id, body))


@router.post("/runs/{run_id}/cancel")
def cancel_run(principal: Caller, run_id: str) -> Run:
    """Cancel a run.

    `knownEffects` tells what was sent, what is uncertain and what was not started.
    """
    return lifecycle.cancel_run(principal, run_id)


@router.get("/runs/{run_id}/events")
def list_events(principal: Caller, run_id: str) -> Events:
    """List what has happened in a run."""
    return Events(lifecycle.get_run(principal, run_id).events)


@router.get("/egress/{egress_id}", responses=_GOES_ON)
def get_egress(principal: Caller, egress_id: str) -> Reply[Run | Step]:
    """Wait for a request to send, or for the run to end or pause."""
    return _with_status(egress.next_step(principal, egress_id))


@router.post("/egress/{egress_id}", responses=_GOES_ON)
def report_egress(principal: Caller, egress_id: str, body: Report) -> Reply[Run | Step]:
    """Post the response to one of a run's requests.

    Answers with the next step, or with the run. A request that is no longer awaited gets a 409.
    """
    return _with_status(egress.take_report(principal, egress_id, body))


@router.delete("/egress/{egress_id}")
def close_egress(principal: Caller, egress_id: str) -> Closed:
    """Stop sending a run's requests.

    It cancels the run. If a write was handed out, its outcome is unknown.
    """
    egress.close(principal, egress_id)
    return Closed(egress_id, "closed")


def _told(principal: Principal, run: Run) -> Reply[Run | Step]:
    return _with_status(egress.step_of(principal, run))


def _with_status(answer: Run | Step) -> Reply[Run | Step]:
    return Reply(answer, 200 if isinstance(answer, Run) and answer.phase == "finished" else 202)
